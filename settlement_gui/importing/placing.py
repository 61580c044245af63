"""Gives each observation its point, adding pits and points to the register as needed."""

from collections.abc import Sequence, Set

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Readings, Status
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.findings import Question, Weight
from settlement_gui.importing.part import Part
from settlement_gui.importing.pit_choice import pit_by_points, pit_in_file_name, pits_named_by_sheets
from settlement_gui.importing.register import Register, cover_the_same
from settlement_gui.importing.report import Report
from settlement_gui.importing.text import clean_name
from settlement_gui.importing.vocabulary import folded, pattern, says


class Placer:
    def __init__(self, report: Report, register: Register, pit_names: Set[str]) -> None:
        """`pit_names` are those that other files of this import name."""
        self._register = register
        self._sheet_pits = pits_named_by_sheets(report.extracts, register)
        self._file_pit = pit_in_file_name(
            report.path.stem, pit_names | {pit.name for pit in register.pits.values()}
        )

    def where(self, part: Part) -> Readings:
        """The point, time and depth of each observation, with no value yet."""
        seen, is_by_depth = part.seen, part.item is Item.WALL_DEFLECTION
        if not is_by_depth and len(set(seen.depth_m[~np.isnan(seen.depth_m)].tolist())) > len(seen.observed):
            raise Question(_("The table runs by depth, which only wall deflection does."), "item")
        point_ids = np.zeros(len(seen.labels), np.int64)
        point_ids[list(seen.observed)] = self._point_ids(part)
        part.pit_id = self._register.points[int(point_ids[seen.who[0]])].pit_id
        return Readings.of(
            point_ids[seen.who], seen.time, np.nan, depth_m=seen.depth_m if is_by_depth else np.nan
        )

    def _point_ids(self, part: Part) -> list[int]:
        """For each label in use."""
        sheet, choices, register = part.extract.sheet, part.extract.choices, self._register
        whole = self._sheet_pits.get(sheet) or self._file_pit
        named = [
            (choices.pit or label.pit or whole, choices.same_as.get(label.name, label.name))
            for label in part.seen.observed.values()
        ]
        pits = {pit: register.pit(pit) for pit in dict(named) if pit}
        holders = pit_by_points([name for pit, name in named if not pit], part.item, register)
        building, point_ids = _building_of(part), []
        for pit, name in named:
            point = register.point(pits[pit] if pit else holders[name], part.item, name, building or sheet)
            if building and _is_another(building, point.structure):
                point = register.point(register.pits[point.pit_id], part.item, f"{building}-{name}", building)
            if point.name != name:
                message = _("{name} was read as the point {known}.")
                part.tell(Weight.NOTE, message.format(name=name, known=point.name))
            point_ids.append(point.id)
        return point_ids

    def has_totals_elsewhere(self, part: Part, stated: Sequence[Part], site: Snapshot) -> bool:
        """Among the file's stated readings, or in the project without levels to tie these to."""
        pit, names = self._sheet_pits.get(part.extract.sheet), part.seen.names
        if any(
            self._sheet_pits.get(other.extract.sheet) == pit
            and np.isin(part.seen.time, other.seen.time).any()
            and cover_the_same(names, other.seen.names)
            for other in stated
        ):
            return True
        if not part.runs_on:
            return False
        held = site.readings
        is_untied = np.isin(held.time, part.seen.time) & np.isnan(held.level_m) & (held.status == Status.OK)
        points = [site.points[point_id] for point_id in set(held.point_id[is_untied].tolist())]
        return cover_the_same(names, {point.name for point in points if point.item is part.item})


def _building_of(part: Part) -> str:
    """The one numbered building that a table of building settlement is titled or named for."""
    for title in part.extract.titles if part.item is Item.BUILDING else ():
        numbers = set(pattern("building_number").findall(folded(title)))
        if says("several_buildings", title):
            return ""
        if len(numbers) == 1 and not says("project_name", title):
            return found[0] if (found := pattern("numbered_building").search(clean_name(title))) else ""
    return ""


def _is_another(building: str, structure: str) -> bool:
    numbers = [pattern("building_number").findall(folded(name)) for name in (building, structure)]
    return all(numbers) and numbers[0] != numbers[1]
