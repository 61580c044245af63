"""What a survey's own figures say against it, apart from any forecast."""

from bisect import bisect_left, bisect_right

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.language import _, listed
from settlement_gui.domain.readings import Status
from settlement_gui.domain.survey import Constants, Method
from settlement_gui.field import formulas
from settlement_gui.field.archive import Archive
from settlement_gui.field.observations import Observations, method_of
from settlement_gui.field.reduction import Reduced, gauge_constants, gauge_forces_kn

# One face misread by this many counts per unit sine bends a 0.5 m step by 0.3 mm: 30 counts on a classic probe.
_CHECKSUM_SINE = 0.0012
# Bending loads a strut's gauges unevenly. One that is further than this from the rest, as a share of them, and by
# more than a light load, is more likely to be faulty.
_STRAY_GAUGE_SHARE = 1.0
_LIGHT_LOAD_KN = 200
_SAME_LEVEL_MM = 1.0  # two good levellings of one point agree this well
REACH_M = 2.0  # a mark that has moved further than this since its last survey is no longer there to be read
_DEEPEST_WATER_M = 150  # deeper than any pit's pipes


def doubts_about(archive: Archive, point_id: int, reduced: Reduced, time: np.datetime64) -> list[str]:
    every = reduced.observations
    rows = _at(every, time)
    if not (rows["status"] == Status.OK).any():
        is_unreadable = (rows["status"] == Status.UNREADABLE).any()
        return [_("Its figures cannot be read, or disagree.")] if is_unreadable else []
    match method_of(archive.points[point_id].item):
        case Method.PROBE:
            return _of_hole(archive, point_id, rows, _at(reduced.sources, time))
        case Method.GAUGE:
            return _of_gauges(archive, point_id, rows, every[: bisect_left(every["time"], time)])
    return []


def are_out_of_reach(
    held: Archive, constants: Constants, method: Method, rows: Observations
) -> NDArray[np.bool_]:
    """For one point's new rows. A point with no past is judged by the middle of these."""
    if method is Method.WATER:
        return np.abs(rows["water_depth_m"]) > _DEEPEST_WATER_M
    if method is Method.LEVEL:
        places_m = rows["level_m"]
        known_m = [*last_level_m(held, constants.point_id), constants.initial_level_m]
    elif method is Method.COORDINATES:
        places_m = rows["easting_m"] + 1j * rows["northing_m"]
        earlier = held.observations(constants.point_id) if constants.point_id in held.points else rows[:0]
        last = earlier[earlier["status"] == Status.OK][-1:]
        known_m = (last["easting_m"] + 1j * last["northing_m"]).tolist()
    else:
        return np.zeros(len(rows), bool)
    is_read = ~np.isnan(places_m)
    is_far = is_read
    middle_m = np.sort(places_m[is_read])[np.count_nonzero(is_read) // 2 :][:1]
    for anchor_m in [place_m for place_m in known_m if place_m is not None] or middle_m:
        is_far = is_far & (np.abs(places_m - anchor_m) > REACH_M)
    return is_far


def last_level_m(archive: Archive, point_id: int) -> list[float]:
    """One, or none if the point has never been levelled."""
    levels_m = archive.readings(point_id).level_m
    return levels_m[~np.isnan(levels_m)][-1:].tolist()


def is_confirmed(archive: Archive, point_id: int, time: np.datetime64) -> bool:
    """Whether the point's level was measured twice for that time, with the same result."""
    if method_of(archive.points[point_id].item) is not Method.LEVEL:
        return False
    rows = archive.every_observation(point_id)
    levels_m = rows["level_m"][rows["time"] == time]
    apart_mm = np.abs(levels_m[:-1] - levels_m[-1:]) * 1000
    return bool(((apart_mm > 0) & (apart_mm <= _SAME_LEVEL_MM)).any())  # the very same figure is a copy


def _at(rows: Observations, time: np.datetime64) -> Observations:
    return rows[bisect_left(rows["time"], time) : bisect_right(rows["time"], time)]


def _of_hole(archive: Archive, point_id: int, rows: Observations, used: Observations) -> list[str]:
    doubts = []
    read = rows[rows["status"] == Status.OK]
    departures = formulas.checksum_departures(read["a0"], read["a180"])
    most = _CHECKSUM_SINE * abs(archive.constants(point_id).probe_constant or np.inf)
    if len(unsteady := read[np.abs(departures) > most]):
        message = _("A0 + A180 departs from the hole's usual sum by up to {counts:.0f}, at {depths} m.")
        doubts.append(message.format(counts=np.abs(departures).max(), depths=_depths(unsteady)))
    if len(unread := used[used["status"] != Status.OK]):
        message = _("Not read at {depths} m, where the hole is taken to lean as it last did.")
        doubts.append(message.format(depths=_depths(unread)))
    if len(extra := read[~np.isin(read["depth_m"], used["depth_m"])]):
        message = _("The reference survey has no depth of {depths} m, so those counts are not used.")
        doubts.append(message.format(depths=_depths(extra)))
    return doubts


def _depths(rows: Observations) -> str:
    return listed([f"{depth_m:g}" for depth_m in rows["depth_m"].tolist()], most=6)


def _of_gauges(archive: Archive, point_id: int, rows: Observations, earlier: Observations) -> list[str]:
    doubts = []
    read = rows[rows["status"] == Status.OK]
    last = _at(earlier, earlier["time"][-1]) if len(earlier) else earlier
    last = last[last["status"] == Status.OK]
    expected = {*last["gauge"].tolist(), *rows["gauge"][rows["status"] != Status.NOT_MEASURED].tolist()}
    if missing := sorted(expected - {"", *read["gauge"].tolist()}):
        message = _("Gauge {gauges} gave no reading, so the force is the mean of the others.")
        doubts.append(message.format(gauges=listed(missing)))
    for row in read[np.isnan(read["temperature_c"])][:1]:
        *_others, thermal_kn_per_c, zero_c = gauge_constants(archive, point_id, str(row["gauge"]))
        if np.nan_to_num(thermal_kn_per_c) and not np.isnan(zero_c):
            doubts.append(_("No temperature was read, so the force is not corrected for it."))
    if len(read) > 2:
        forces_kn = gauge_forces_kn(archive, point_id, read)
        middle_kn = np.median(forces_kn)
        is_stray = np.abs(forces_kn - middle_kn) > max(_STRAY_GAUGE_SHARE * abs(middle_kn), _LIGHT_LOAD_KN)
        if is_stray.any():
            message = _("Gauge {gauges} is far from the others.")
            doubts.append(message.format(gauges=listed(read["gauge"][is_stray].tolist())))
    return doubts
