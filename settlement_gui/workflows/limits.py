"""Setting control values, and the standard's suggestions for them."""

import math
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _, listed
from settlement_gui.domain.limits import AMOUNTS, ControlValue
from settlement_gui.domain.snapshot import Snapshot


@dataclass(frozen=True)
class Preset:
    item: Item
    source: str
    ranges: dict[str, tuple[float, float]]  # by the field of ControlValue, or "capacity_percent"

    def suggestions(self, site: Snapshot) -> Iterator[ControlValue]:
        """The strict end of each range. A share of capacity gives a value to each strut whose level has one."""
        lows = {name: float(low) for name, (low, _high) in self.ranges.items()}
        if "capacity_percent" not in lows:
            yield ControlValue(self.item, **lows, source=self.source)  # type: ignore[arg-type]
            return
        design_kn = {(level.pit_id, level.number): level.design_kn for level in site.strut_levels}
        for point in site.points.values():
            if point.item is self.item and (
                capacity := design_kn.get((point.pit_id, point.strut_level or 0))
            ):
                yield ControlValue(
                    self.item,
                    None,
                    point.id,
                    total=capacity * lows["capacity_percent"] / 100,
                    source=self.source,
                )


def presets(grade: int) -> dict[Item, Preset]:
    table = tomllib.loads((files("settlement_gui.resources") / "presets.toml").read_text(encoding="utf-8"))
    found = {}
    for entry in table["preset"]:
        item, source = Item(entry.pop("item")), entry.pop("standard")
        if "table" in entry:
            source = _("{standard}, table {number}").format(standard=source, number=entry.pop("table"))
        found[item] = Preset(
            item, source, {name: tuple(by.get("any") or by[str(grade)]) for name, by in entry.items()}
        )
    return found


def items_without_limits(site: Snapshot) -> list[Item]:
    unlimited = {point.item for point in site.points.values()} - {value.item for value in site.control_values}
    return sorted(unlimited, key=lambda item: item.rank)


def overridden_note(site: Snapshot, value: ControlValue) -> str:
    """Names the narrower scopes whose own, looser values keep this one from applying."""
    names = []
    for each in site.control_values:
        pit_id = site.points[each.point_id].pit_id if each.point_id else each.pit_id
        is_within = each.point_id and value.pit_id == pit_id if value.pit_id else pit_id
        is_looser = any((getattr(each, name) or 0) > (getattr(value, name) or math.inf) for name in AMOUNTS)
        if each.item is value.item and pit_id and is_within and is_looser and not value.point_id:
            names.append(site.points[each.point_id].name if each.point_id else site.pits[pit_id].name)
    names = list(dict.fromkeys(names))
    message = _("These keep looser control values of their own, which come first ({count}): {names}")
    return message.format(count=len(names), names=listed(names)) if names else ""


def scope_named(
    site: Snapshot, item: Item, pit: str | None, point: str | None
) -> tuple[int | None, int | None]:
    """The pit and point ids of a control value. A name that matches nothing is refused, lest a limit guard nothing."""
    pit_ids = [each.id for each in site.pits.values() if pit in (None, each.name)]
    if pit is not None and not pit_ids:
        names = ", ".join(each.name for each in site.pits.values())
        raise Refusal(_("There is no pit {pit}. The pits are: {names}.").format(pit=pit, names=names))
    if point is None:
        return None if pit is None else pit_ids[0], None
    found = [
        each
        for each in site.points.values()
        if (each.name, each.item) == (point, item) and each.pit_id in pit_ids
    ]
    if not found:
        raise Refusal(_("There is no point {point} of the item {item}.").format(point=point, item=item.value))
    if len(found) > 1:
        raise Refusal(_("More than one pit has a point {point}. Give the pit too.").format(point=point))
    return None, found[0].id
