"""Setting control values, and the standards' suggestions for them."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import pairwise
from typing import Any

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _, listed
from settlement_gui.domain.limits import AMOUNTS, LOWER_LEVELS, ControlValue, Scope
from settlement_gui.domain.site import Point, distance_between_m
from settlement_gui.domain.snapshot import Snapshot

_SIGNED = "minimum", "maximum"  # a water level may lie below the site's datum


@dataclass(frozen=True)
class Preset:
    item: Item
    source: str
    # By the field of ControlValue, or by a share that presets.toml explains.
    ranges: dict[str, tuple[float, float]]

    def suggestions(self, site: Snapshot) -> Iterator[ControlValue]:
        """The strict end of each range. A share of capacity gives a value to each strut level that has one."""
        lows = {name: float(low) for name, (low, _high) in self.ranges.items()}
        amounts: dict[str, Any] = {name: low for name, low in lows.items() if name in AMOUNTS}
        if amounts:
            yield ControlValue(self.item, **amounts, source=self.source)
        if percent := lows.get("capacity_percent"):
            for level in site.strut_levels:
                total = level.design_kn * percent / 100
                yield ControlValue(
                    self.item, level.pit_id, strut_level=level.number, total=total, source=self.source
                )


def presets(grade: int) -> dict[Item, Preset]:
    table = tomllib.loads((files("settlement_gui.resources") / "presets.toml").read_text(encoding="utf-8"))
    found = {}
    for entry in table["preset"]:
        item = Item(entry.pop("item"))
        source = entry.pop("standard")
        if "table" in entry:
            source = _("{standard}, table {number}").format(standard=source, number=entry.pop("table"))
        if "after" in entry:
            source = _("as for {item}, {source}").format(item=Item(entry.pop("after")).label, source=source)
        ranges = {
            name: tuple(by_grade.get("any") or by_grade[str(grade)]) for name, by_grade in entry.items()
        }
        found[item] = Preset(item, source, ranges)
    return found


def items_without_limits(site: Snapshot) -> list[Item]:
    monitored = {point.item for point in site.points.values() if site.is_monitored(point.id)}
    return sorted(monitored - {value.item for value in site.control_values}, key=lambda item: item.rank)


def amounts_for(item: Item) -> list[str]:
    """The fields of a control value that mean something for an item."""
    applies = {
        "depth_percent": item.unit == "mm",
        "heave_total": item.is_vertical,
        "heave_rate_per_day": item.is_vertical,
        "differential_mm": item.is_settlement,
        "tilt_mm_per_m": item.is_settlement,
        "minimum": item.is_force or item.is_limited_by_change or item.unit == "kPa",
        "maximum": item.is_limited_by_change,
        "loss_percent": item.is_force,
    }
    return [name for name in AMOUNTS if applies.get(name, True)]


def checked(value: ControlValue) -> ControlValue:
    """Refuses a control value that could not guard what it seems to."""
    given = {name: amount for name in AMOUNTS if (amount := getattr(value, name)) is not None}
    if not given:
        raise Refusal(_("Give at least one control value, such as --total 30."))
    if any(amount <= 0 for name, amount in given.items() if name not in _SIGNED):
        raise Refusal(_("A control value must be above zero."))
    for red, lower_levels in LOWER_LEVELS.items():
        levels = [given[name] for name in (*lower_levels, red) if name in given]
        if levels and (red not in given or any(lower >= higher for lower, higher in pairwise(levels))):
            raise Refusal(_("The levels must rise from yellow through orange to red, and red must be given."))
    if any(name in given and name not in amounts_for(value.item) for name in (*_SIGNED, "loss_percent")):
        raise Refusal(
            _("A minimum is for forces, pressures and water, a maximum for water, and a loss for forces.")
        )
    highest = given.get("maximum" if value.item.is_limited_by_change else "total")
    if highest is not None and "minimum" in given and given["minimum"] >= highest:
        raise Refusal(_("The minimum must be below the greatest value allowed."))
    if given.get("loss_percent", 0) > 100:
        raise Refusal(_("A loss cannot be more than 100%."))
    return value


def in_scope(value: ControlValue, scope: Scope) -> ControlValue:
    return replace(value, **scope._asdict())


def scope_text(site: Snapshot, scope: Scope) -> str:
    point = site.points.get(scope.point_id or 0)
    pit = site.pits.get(point.pit_id if point else scope.pit_id or 0)
    if (scope.point_id and not point) or (scope.pit_id and not pit):
        return "?"  # removed since
    level = "" if scope.strut_level is None else _("Strut level {number}").format(number=scope.strut_level)
    names = point.name if point else "", scope.structure, level, pit.name if pit else ""
    return " · ".join(filter(None, names)) or _("Whole site")


def scopes_of(site: Snapshot, item: Item) -> list[Scope]:
    """All that a control value of the item could be set for, widest first."""
    points = [point for point in site.points.values() if point.item is item]
    levels = sorted({point.strut_level for point in points if point.strut_level is not None})
    scopes = [Scope(), *(Scope(pit_id) for pit_id in site.pits)]
    scopes += [Scope(strut_level=level) for level in levels if len(site.pits) > 1]
    scopes += [Scope(point.pit_id, structure=point.structure) for point in points if point.structure]
    scopes += [
        Scope(point.pit_id, strut_level=point.strut_level)
        for point in points
        if point.strut_level is not None
    ]
    return list(dict.fromkeys([*scopes, *(Scope(point_id=point.id) for point in points)]))


def caveats(site: Snapshot, value: ControlValue) -> list[str]:
    """Why a control value would guard less than it seems to."""
    notes = _overridden_note(site, value), _depth_note(site, value), _pairs_note(site, value)
    return [note for note in notes if note]


def _depth_note(site: Snapshot, value: ControlValue) -> str:
    pits = [pit.name for pit in site.pits.values() if not pit.depth_m and value.pit_id in (None, pit.id)]
    if not (value.depth_percent and pits):
        return ""
    words = _("A share of the depth has no effect until these pits have a design depth: {pits}")
    return words.format(pits=", ".join(pits))


def _pairs_note(site: Snapshot, value: ControlValue) -> str:
    if not (value.differential_mm or value.tilt_mm_per_m):
        return ""
    unpaired = [
        point.name
        for point in site.points.values()
        if point.item is value.item and value.scope.covers(point) and not _has_partner(site, point, value)
    ]
    if not unpaired:
        return ""
    words = _(
        "A limit between points needs a structure with two points, and their positions for tilt. These have none ({count}): {names}"
    )
    return words.format(count=len(unpaired), names=listed(unpaired))


def _has_partner(site: Snapshot, point: Point, value: ControlValue) -> bool:
    others = (
        other for other in site.structures.get((point.pit_id, point.structure), ()) if other is not point
    )
    return any(not value.tilt_mm_per_m or distance_between_m(point, other) for other in others)


def _overridden_note(site: Snapshot, value: ControlValue) -> str:
    """Names the narrower scopes whose own, looser values keep this one from applying."""
    scopes = {
        other.scope: None
        for point in site.points.values()
        if point.item is value.item and value.scope.covers(point)
        for other in site.control_values_of(point.id)
        if other.scope.narrowness > value.scope.narrowness and _is_looser(other, value)
    }
    if not scopes:
        return ""
    words = _("These keep looser control values of their own, which come first ({count}): {names}")
    return words.format(count=len(scopes), names=listed([scope_text(site, scope) for scope in scopes]))


def _is_looser(value: ControlValue, than: ControlValue) -> bool:
    for name in AMOUNTS:
        own = getattr(value, name)
        other = getattr(than, name)
        if own is None or other is None:
            continue
        is_looser = own < other if name == "minimum" else own > other
        if is_looser:
            return True
    return False


def pit_ids_named(site: Snapshot, name: str | None) -> list[int]:
    """Every pit's, if no name is given."""
    found = [pit.id for pit in site.pits.values() if name in (None, pit.name)]
    if name is not None and not found:
        names = ", ".join(pit.name for pit in site.pits.values())
        raise Refusal(_("There is no pit {pit}. The pits are: {names}.").format(pit=name, names=names))
    return found


def scope_named(
    site: Snapshot,
    item: Item,
    pit: str | None,
    point: str | None,
    structure: str = "",
    strut_level: int | None = None,
) -> Scope:
    """A name that matches nothing is refused, lest a limit guard nothing."""
    pit_ids = pit_ids_named(site, pit)
    scope = Scope(None if pit is None else pit_ids[0], None, structure, strut_level)
    covered = [known for known in site.points.values() if known.item is item and scope.covers(known)]
    if (structure or strut_level is not None) and not covered:
        words = _(
            "No point of the item {item} belongs to {scope}. Give the points their structure or strut level first."
        )
        raise Refusal(words.format(item=item.value, scope=scope_text(site, scope)))
    if point is None:
        return scope
    found = [known for known in covered if known.name == point]
    if not found:
        raise Refusal(_("There is no point {point} of the item {item}.").format(point=point, item=item.value))
    if len(found) > 1:
        raise Refusal(_("More than one pit has a point {point}. Give the pit too.").format(point=point))
    return Scope(point_id=found[0].id)
