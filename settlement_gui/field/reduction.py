"""One point's readings, worked out from all its observations and its constants."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.language import N_
from settlement_gui.domain.readings import Floats, Readings, Status, Times
from settlement_gui.domain.survey import Constants, Gauge, HoleDatum, Method, Reference
from settlement_gui.field import formulas
from settlement_gui.field.archive import Archive
from settlement_gui.field.observations import Observations, method_of, observations_of, spans_of

GAUGE_CONSTANTS = ("gauge_factor_kn", "zero_hz", "thermal_kn_per_c", "zero_temperature_c")
_NONE = observations_of(Method.LEVEL)
_DECIMALS = 4  # finer than any instrument reads, and coarser than the arithmetic's own error


class Lack(Choice):
    """Why observations give no reading."""

    INITIAL_LEVEL = "initial_level_m", N_("It has totals, but no initial level to count this level from")
    REFERENCE = "reference", N_("It has totals, but no earlier raw survey to count this one from")
    PROBE_CONSTANT = "probe_constant", N_("It has no probe constant")
    TOP = "top_point_id", N_("The point that surveys its top was not read that day")
    GAUGE_FACTOR = "gauge_factor_kn", N_("It has no gauge factor or no zero frequency")
    COLLAR = "collar_level_m", N_("It has no collar level")
    BEARING = "inward_bearing_deg", N_("It has no bearing into the pit, and the pit has no outline")


CARRIED = (Lack.INITIAL_LEVEL, Lack.REFERENCE)  # what carrying a point's last total on makes up for


@dataclass(frozen=True)
class Reduced:
    """An observation that lacks a constant gives an unreadable reading, so that its point is not shown as normal."""

    readings: Readings  # by time and depth
    sources: Observations  # for each reading, its first observation
    lack: Lack | None = None
    observations: Observations = field(default_factory=lambda: _NONE)  # all that are in force


def reduce(archive: Archive, point_id: int) -> Reduced:
    rows = archive.observations(point_id)
    method = method_of(archive.points[point_id].item)
    if method is None or not len(rows):
        return Reduced(Readings.of(), rows)
    return replace(_REDUCERS[method](archive, archive.constants(point_id), rows), observations=rows)


def _reduced(rows: Observations, value: Any, lack: Lack | None = None, **columns: Any) -> Reduced:
    """A reading for each row."""
    is_read = rows["status"] == Status.OK
    value = np.where(is_read, np.round(value, _DECIMALS) + 0.0, np.nan)
    is_lacking = is_read & np.isnan(value)
    status = np.where(is_lacking, Status.UNREADABLE, rows["status"])
    readings = Readings.of(rows["point_id"], rows["time"], value, status, **columns)
    return Reduced(readings, rows, lack if is_lacking.any() else None)


def _given(constant: float | None) -> float:
    return np.nan if constant is None else constant


def has_moved_by(archive: Archive, point_id: int, time: np.datetime64) -> bool:
    """Whether reports give the point a total by then, so that a survey of that time cannot be its zero."""
    held = archive.readings(point_id)
    return bool(np.nan_to_num(held.value[held.time <= time]).any())


# Levels, water and gauges


def _settlements(archive: Archive, constants: Constants, rows: Observations) -> Reduced:
    initial_m = _given(constants.initial_level_m)
    if constants.initial_level_m is None:
        first = rows[rows["status"] == Status.OK][:1]
        if len(first) and not has_moved_by(archive, constants.point_id, first["time"][0]):
            initial_m = first["level_m"][0]
    total_mm = (rows["level_m"] - initial_m) * 1000
    return _reduced(rows, total_mm, Lack.INITIAL_LEVEL, level_m=rows["level_m"], initial_level_m=initial_m)


def _water_levels(archive: Archive, constants: Constants, rows: Observations) -> Reduced:
    return _reduced(rows, _given(constants.collar_level_m) - rows["water_depth_m"], Lack.COLLAR)


def gauge_constants(archive: Archive, point_id: int, name: str) -> list[float]:
    """As `GAUGE_CONSTANTS` names them: the gauge's own, else its point's, else NaN."""
    gauge = archive.one(Gauge, point_id, name)
    constants = archive.constants(point_id)
    own = [getattr(gauge, constant, None) for constant in GAUGE_CONSTANTS]
    shared = [getattr(constants, constant) for constant in GAUGE_CONSTANTS]
    return [_given(wider if value is None else value) for value, wider in zip(own, shared, strict=True)]


def gauge_forces_kn(archive: Archive, point_id: int, rows: Observations) -> Floats:
    """What each row's gauge gives by itself. Temperature counts where it and both its constants are known."""
    names, which = np.unique(rows["gauge"], return_inverse=True)
    by_gauge = np.array([gauge_constants(archive, point_id, name) for name in names.tolist()])
    factor_kn, zero_hz, thermal_kn_per_c, zero_c = by_gauge[which].T
    thermal_kn = np.nan_to_num(thermal_kn_per_c * (rows["temperature_c"] - zero_c))
    return formulas.wire_force_kn(rows["frequency_hz"], zero_hz, factor_kn) + thermal_kn


def _forces(archive: Archive, constants: Constants, rows: Observations) -> Reduced:
    """The mean of the gauges that were read."""
    is_read = rows["status"] == Status.OK
    force_kn = np.where(is_read, gauge_forces_kn(archive, constants.point_id, rows), 0)
    starts = [span.start for span in spans_of(rows["time"])]
    counts = np.add.reduceat(is_read.astype(int), starts)
    firsts = rows[starts]
    firsts["status"][counts > 0] = Status.OK
    return _reduced(firsts, np.add.reduceat(force_kn, starts) / np.maximum(counts, 1), Lack.GAUGE_FACTOR)


# Holes and prisms, which are counted from a reference survey

_Counter = Callable[[Archive, Constants, Observations], Reduced]


def _from_references(archive: Archive, constants: Constants, rows: Observations, count: _Counter) -> Reduced:
    """Each reference survey starts again from zero, on top of the last totals before it."""
    references = sorted(archive.of_point(Reference, constants.point_id), key=lambda reference: reference.time)
    parts = []
    carried: tuple[Floats, Floats] | None = None  # depths and totals
    for epoch in _epochs(rows, np.array([reference.time for reference in references], "datetime64[s]")):
        counted = count(archive, constants, epoch)
        read_times = epoch["time"][epoch["status"] == Status.OK]
        if not len(read_times):
            parts.append(counted)
            continue
        carried = carried or _first_totals(archive, constants.point_id, references, read_times[0])
        carried_mm = np.interp(np.nan_to_num(counted.readings.depth_m), *carried)
        total_mm = counted.readings.value + carried_mm
        parts.append(_reduced(counted.sources, total_mm, counted.lack or Lack.REFERENCE))
        readings = replace(parts[-1].readings, depth_m=counted.readings.depth_m)
        parts[-1] = replace(parts[-1], readings=readings)
        carried = last_totals(readings) or carried
    readings = Readings.joined([part.readings for part in parts])
    lack = next((part.lack for part in parts if part.lack), None)
    return Reduced(readings, np.concatenate([part.sources for part in parts]), lack)


def _epochs(rows: Observations, starts: Times) -> Iterator[Observations]:
    return (epoch for epoch in np.split(rows, rows["time"].searchsorted(starts)) if len(epoch))


def _first_totals(
    archive: Archive, point_id: int, references: list[Reference], time: np.datetime64
) -> tuple[Floats, Floats]:
    """What a point's first raw survey stands for: zero, the totals that were carried on, or NaN if unknown."""
    for reference in reversed(references):
        if reference.totals_mm and np.datetime64(reference.time) <= time:
            return np.array(reference.depths_m), np.array(reference.totals_mm)
    return np.zeros(1), np.full(1, np.nan if has_moved_by(archive, point_id, time) else 0)


def last_totals(readings: Readings) -> tuple[Floats, Floats] | None:
    """The depths of the latest survey that has values, and those values. A prism's one depth is 0."""
    read = readings[readings.status == Status.OK]
    if not len(read):
        return None
    last = read[read.time == read.time[-1]]
    return np.nan_to_num(last.depth_m), last.value


def _movements(archive: Archive, constants: Constants, rows: Observations) -> Reduced:
    zero = rows[np.argmax(rows["status"] == Status.OK)]
    east_m = rows["easting_m"] - zero["easting_m"]
    north_m = rows["northing_m"] - zero["northing_m"]
    moved_mm = formulas.towards_pit_mm(east_m, north_m, _given(constants.inward_bearing_deg))
    return _reduced(rows, moved_mm, Lack.BEARING)


def _deflections(archive: Archive, constants: Constants, rows: Observations) -> Reduced:
    """At the depths of the reference survey. A step that was not read is taken to lean as it last did."""
    times = np.unique(rows["time"][rows["status"] == Status.OK])
    unread = rows[~np.isin(rows["time"], times)]
    unread = unread[np.unique(unread["time"], return_index=True)[1]]
    if not len(times):
        return _reduced(unread, np.nan)
    surveyed = rows[np.isin(rows["time"], times) & ~np.isnan(rows["depth_m"])]
    reference_m = np.unique(surveyed["depth_m"][surveyed["time"] == times[0]])
    grid = _grid(surveyed, times, _extended(reference_m, surveyed["depth_m"]))
    lengths_m = formulas.step_lengths_m(grid["depth_m"][0])
    offsets_mm = formulas.step_offsets_mm(
        grid["a0"], grid["a180"], constants.probe_constant or np.nan, lengths_m
    )
    change_mm = _change_since_first(offsets_mm, grid["status"] == Status.OK)
    if constants.datum is HoleDatum.TOP:
        top_mm = _top_movements_mm(archive, constants.top_point_id, times)
        total_mm = formulas.summed_from_top_mm(change_mm, top_mm[:, None])
    else:
        total_mm = formulas.summed_from_toe_mm(change_mm)
    # A depth that the reference survey lacks has no reading until it is first reached.
    is_reached = np.logical_or.accumulate(grid["status"] == Status.OK) | np.isin(grid["depth_m"], reference_m)
    unread["depth_m"] = np.nan
    sources = np.concatenate([grid[is_reached], unread])
    order = np.argsort(sources["time"], kind="stable")
    total_mm = np.append(total_mm[is_reached], np.full(len(unread), np.nan))
    lack = Lack.TOP if constants.probe_constant else Lack.PROBE_CONSTANT
    return _reduced(sources[order], total_mm[order], lack, depth_m=sources["depth_m"][order])


def _extended(reference_m: Floats, surveyed_m: Floats) -> Floats:
    """With the further steps that later surveys reached at either end. Each counts from its own first reading."""
    lengths_m = formulas.step_lengths_m(reference_m)
    others_m = set(np.setdiff1d(surveyed_m, reference_m).tolist())
    further_m = []
    for depth_m, step_m in ((reference_m[0], -lengths_m[0]), (reference_m[-1], lengths_m[-1])):
        while (depth_m := round(float(depth_m + step_m), formulas.DEPTH_DECIMALS)) in others_m:
            further_m.append(depth_m)
    return np.union1d(reference_m, further_m)


def _grid(rows: Observations, times: Times, depths_m: Floats) -> Observations:
    """Times by depths."""
    grid = np.repeat(rows[rows["time"].searchsorted(times), None], len(depths_m), axis=1)
    grid["depth_m"] = depths_m
    grid["status"] = Status.NOT_MEASURED
    grid["a0"] = grid["a180"] = np.nan
    rows = rows[np.isin(rows["depth_m"], depths_m)]
    grid[times.searchsorted(rows["time"]), depths_m.searchsorted(rows["depth_m"])] = rows
    return grid


def _change_since_first(offsets_mm: Floats, is_read: NDArray[np.bool_]) -> Floats:
    """Times by depths: each step's latest offset that was read, less its first."""
    first = is_read.argmax(axis=0)
    latest = np.maximum.accumulate(np.where(is_read, np.arange(len(is_read))[:, None], first), axis=0)
    depths = np.arange(is_read.shape[1])
    return np.where(is_read.any(axis=0), offsets_mm[latest, depths] - offsets_mm[first, depths], 0)


def _top_movements_mm(archive: Archive, top_point_id: int | None, times: Times) -> Floats:
    """Since the first of these times, by the same days' readings. With no point to survey it, the top is fixed."""
    if top_point_id is None:
        return np.zeros(len(times))
    top = archive.readings(top_point_id)
    top = top[top.status == Status.OK]
    totals_mm = top.value + archive.site.offsets(top)
    by_day = dict(zip(top.time.astype("datetime64[D]").tolist(), totals_mm.tolist(), strict=True))
    top_mm = np.array([by_day.get(day, np.nan) for day in times.astype("datetime64[D]").tolist()])
    return top_mm - top_mm[0]


_REDUCERS: dict[Method, _Counter] = {
    Method.LEVEL: _settlements,
    Method.WATER: _water_levels,
    Method.GAUGE: _forces,
    Method.PROBE: lambda archive, constants, rows: _from_references(archive, constants, rows, _deflections),
    Method.COORDINATES: lambda archive, constants, rows: _from_references(
        archive, constants, rows, _movements
    ),
}
