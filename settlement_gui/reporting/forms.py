"""The tables of GB 50497's appendix E: each point's reading, change, total and rate."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import paced
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import DAY, Readings, Status, end_of, time_text
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.standing import Standing
from settlement_gui.domain.table import Table, Value

_AS_READ = (Item.STRUT_FORCE, Item.ANCHOR_FORCE, Item.CRACK, Item.TILT)
_SIGN_NOTES = {
    Item.WALL_TOP_HORIZONTAL: N_("Note: positive is into the pit."),
    Item.WALL_DEFLECTION: N_("Note: positive is into the pit."),
    Item.STRUT_FORCE: N_("Note: positive is compression."),
    Item.ANCHOR_FORCE: N_("Note: positive is tension."),
}


def sign_note(site: Snapshot, item: Item) -> str:
    if not item.is_vertical:
        return _(_SIGN_NOTES[item]) if item in _SIGN_NOTES else ""
    if site.settings.settlement_positive:
        return _("Note: positive is settlement, negative is heave.")
    return _("Note: negative is settlement, positive is heave.")


def reading_table(
    site: Snapshot, points: Sequence[Point], first: date, last: date, standings: Mapping[int, Standing]
) -> Table:
    """One item's points. For one day, every reading; for a period, the last, with the change over the period."""
    item, unit = points[0].item, points[0].item.limit_unit
    rows = [
        row for point in paced(points) for row in _rows(site, point, first, last, standings.get(point.id))
    ]
    rows = rows if any(row["time"] for row in rows) else []
    is_timed = any(row["time"] not in (None, str(last)) for row in rows)
    has_levels = any(row.get("level") is not None for row in rows)
    is_as_read = item in _AS_READ
    places = 0 if unit == "kN" else 2
    columns = [
        ("pit", _("Pit"), 0, True),
        ("point", _("Point"), 0, True),
        ("time", _("Survey time"), 0, is_timed),
        ("depth", _("Depth (m)"), 1, item is Item.WALL_DEFLECTION),
        ("initial", _("Initial level (m)"), 5 if item.is_vertical else 3, has_levels),
        ("level", _("Current level (m)"), 5 if item.is_vertical else 3, has_levels),
        ("previous_level", _("Previous level (m)"), 5 if item.is_vertical else 3, has_levels),
        ("total", _("Current reading ({unit})").format(unit=unit), places, is_as_read),
        ("change", _("Change ({unit})").format(unit=unit), places, True),
        ("total", _("Total ({unit})").format(unit=unit), places, not is_as_read),
        ("rate", _("Rate ({unit}/d)").format(unit=unit), places, True),
        ("state", _("Alert level"), 0, bool(standings)),
        ("remark", _("Remarks"), 0, True),
    ]
    keys, headings, decimals, _shown = zip(*(column for column in columns if column[3]), strict=True)
    return Table(item.label, headings, [[row.get(key) for key in keys] for row in rows], decimals)


def _rows(
    site: Snapshot, point: Point, first: date, last: date, standing: Standing | None
) -> Iterator[dict[str, Value]]:
    own, sign = site.readings_of(point.id), site.shown_sign(point.item)
    start, stop = own.time.searchsorted(np.datetime64(first)), own.time.searchsorted(end_of(last), "right")
    named: dict[str, Value] = {
        "pit": site.pits[point.pit_id].name,
        "point": point.name,
        "time": None,
        "state": standing.state.label if standing else None,
    }
    if start == stop:
        if start:
            yield named | {
                "remark": _("No entry since {day}").format(day=own.time[start - 1].astype("datetime64[D]"))
            }
        return
    is_water, is_usable = point.item is Item.WATER_LEVEL, own.status == Status.OK
    track = site.movement(point.id)
    # Water is read in m, and its movement is counted in mm from its first level.
    datum = (
        float(site.track(point.id).value[0] - track.value[0] / 1000) if is_water and len(track.time) else 0.0
    )
    totals, levels = ((own.value - datum) * 1000, own.value) if is_water else (own.value, own.level_m)
    shown = range(start, stop)
    if first != last:  # the last survey that gave a value
        when = [own.time[stop - 1], *own.time[start:stop][is_usable[start:stop]][-1:]][-1]
        shown = range(own.time.searchsorted(when), own.time.searchsorted(when, "right"))
    for row in shown:
        is_same_series = (
            is_usable if np.isnan(own.depth_m[row]) else is_usable & (own.depth_m == own.depth_m[row])
        )
        earlier = np.flatnonzero(is_same_series[: row if first == last else start])
        before = (
            earlier[-1]
            if len(earlier)
            else None
            if first == last
            else next(iter(np.flatnonzero(is_same_series[:row])), None)
        )
        found = named | {
            "time": time_text(own.time[row].item()),
            "depth": _number(own.depth_m[row]),
            "remark": _remark(site, own, row),
        }
        found |= {
            "initial": round(datum, 6) if is_water else _number(own.initial_level_m[row]),
            "previous_level": None if before is None else _number(levels[before]),
        }
        if np.isnan(own.value[row]):
            yield found | {"total": "/"} | ({"level": "/"} if is_water else {})
            continue
        found |= {"level": _number(levels[row]), "total": _number(sign * totals[row])}
        if before is not None and is_usable[row]:
            change, days = totals[row] - totals[before], (own.time[row] - own.time[before]) / DAY
            if first == last and days < 1:  # the rate is the movement over the last 24 hours
                series = np.append(earlier, row)
                rate = totals[row] - np.interp(-1, (own.time[series] - own.time[row]) / DAY, totals[series])
            else:
                rate = change / max(days, 1)
            found |= {"change": _number(sign * change), "rate": _number(sign * rate)}
        yield found


def _remark(site: Snapshot, own: Readings, row: int) -> str | None:
    if own.status[row] != Status.OK:
        return Status(own.status[row]).label
    offset = site.offsets(own[row : row + 1])[0] if site.corrections else 0
    return (
        _("Includes a correction of {offset:+g}").format(
            offset=site.shown_sign(site.points[int(own.point_id[row])].item) * offset
        )
        if offset
        else None
    )


def _number(value: float) -> float | None:
    return None if value != value else round(float(value), 7) + 0.0
