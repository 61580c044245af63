"""Gives each observation its point, adding pits and points to the roster as needed."""

from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, Readings, Status
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.findings import Question
from settlement_gui.importing.history import History
from settlement_gui.importing.layout.observations import Observations, nothing
from settlement_gui.importing.meaning.extract import Extract
from settlement_gui.importing.meaning.interpretation import Interpretation
from settlement_gui.importing.reconcile.pits import pit_by_points, pit_in_file_name, pits_named_by_sheets
from settlement_gui.importing.reconcile.roster import Roster, Seating, cover_the_same
from settlement_gui.importing.report import Report
from settlement_gui.importing.words.names import clean_name
from settlement_gui.importing.words.vocabulary import folded, pattern, says


class Placement(NamedTuple):
    where: Readings  # the point, time and depth of each observation, with no value yet
    seating: Seating


class Placer:
    def __init__(self, report: Report, roster: Roster, pit_names: Set[str]) -> None:
        """`pit_names` are those that other files of this import name."""
        self._roster = roster
        self._sheet_pits = pits_named_by_sheets(report.extracts, roster)
        self._file_pit = pit_in_file_name(
            report.path.stem, pit_names | {pit.name for pit in roster.pits.values()}
        )

    def place(self, table: Interpretation) -> Placement:
        if table.observations.runs_by_depth and not table.item.is_by_depth:
            raise Question(
                _("The table runs by depth, which only wall deflection and layered settlement do."), "item"
            )
        return self._place(table.extract, table.item, table.observations, self._roster)

    def held_before(
        self, history: History, extract: Extract, item: Item, observations: Observations
    ) -> Floats:
        """The project's last value before each observation. It adds no point."""
        if history:
            try:
                return history.before(
                    self._place(extract, item, observations, self._roster.copy()).where
                ).value
            except Question:  # which is asked in its turn
                pass
        return nothing(len(observations))

    def _place(self, extract: Extract, item: Item, observations: Observations, roster: Roster) -> Placement:
        choices = extract.choices
        unnamed_pit = self._sheet_pits.get(extract.sheet) or self._file_pit
        building = _building_in(extract.titles) if item is Item.BUILDING else ""
        key = (observations.roll, item, choices.pit, unnamed_pit, building, *choices.same_as.items())
        seatings = roster.seatings
        seating = seatings.get(key) or _seating(extract, item, observations, unnamed_pit, building, roster)
        if roster.seatings is seatings:  # else seating them added a pit or a point
            seatings[key] = seating
        blank = nothing(len(observations))
        depth_m = observations.depth_m if item.is_by_depth else blank
        status = np.zeros(len(observations), np.int8)
        point_ids = seating.point_id_of_label[observations.label_code]
        where = Readings(point_ids, observations.time, depth_m, blank, status, blank, blank)
        return Placement(where, seating)

    def has_totals_elsewhere(
        self, table: Interpretation, stated: Sequence[Interpretation], site: Snapshot
    ) -> bool:
        """Among the file's stated readings, or in the project without levels to tie these to."""
        pit = self._sheet_pits.get(table.sheet)
        time = table.observations.time
        names = table.observations.point_names
        for other in stated:
            is_of_then = (
                self._sheet_pits.get(other.sheet) == pit and np.isin(time, other.observations.time).any()
            )
            if is_of_then and cover_the_same(names, other.observations.point_names):
                return True
        if not table.runs_on:
            return False
        held = site.readings
        is_untied = np.isin(held.time, time) & np.isnan(held.level_m) & (held.status == Status.OK)
        points = [site.points[point_id] for point_id in set(held.point_id[is_untied].tolist())]
        return cover_the_same(names, {point.name for point in points if point.item is table.item})


def _seating(
    extract: Extract, item: Item, observations: Observations, unnamed_pit: str, building: str, roster: Roster
) -> Seating:
    choices = extract.choices
    named = {
        code: (choices.pit or label.pit or unnamed_pit, choices.same_as.get(label.name, label.name))
        for code, label in observations.roll.labels.items()
    }
    pits = {pit: roster.pit(pit) for pit in dict(named.values()) if pit}
    holders = pit_by_points([name for pit, name in named.values() if not pit], item, roster)
    points = {}
    respelled = {}
    for code, (pit, name) in named.items():
        point = roster.point(pits[pit] if pit else holders[name], item, name, building or extract.sheet)
        if building and _is_another(building, point.structure):
            point = roster.point(roster.pits[point.pit_id], item, f"{building}-{name}", building)
        if point.name != name:
            respelled[name] = point.name
        points[code] = point
    return Seating(points, respelled)


def _building_in(titles: Sequence[str]) -> str:
    """The one numbered building that a table of building settlement is titled or named for."""
    for title in titles:
        numbers = set(pattern("building_number").findall(folded(title)))
        if says("several_buildings", title):
            return ""
        if len(numbers) == 1 and not says("project_name", title):
            found = pattern("numbered_building").search(clean_name(title))
            return found[0] if found else ""
    return ""


def _is_another(building: str, structure: str) -> bool:
    numbers = [pattern("building_number").findall(folded(name)) for name in (building, structure)]
    return all(numbers) and numbers[0] != numbers[1]
