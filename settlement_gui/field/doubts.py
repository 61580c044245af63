"""What a survey's own figures say against it, apart from any forecast."""

from collections.abc import Iterator
from datetime import datetime
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.language import _, listed
from settlement_gui.domain.readings import Status
from settlement_gui.domain.survey import Constants, Method
from settlement_gui.field import formulas
from settlement_gui.field.archive import Archive
from settlement_gui.field.observations import Observations, figures_of, method_of, spans_of
from settlement_gui.field.reduction import Reduced, gauge_constants, gauge_forces_kn

# One face misread by this many counts per unit sine bends a 0.5 m step by 0.3 mm: 30 counts on a classic probe.
_CHECKSUM_SINE = 0.0012
# Bending loads a strut's gauges unevenly. One that is further than this from the rest, as a share of them, and by
# more than a light load, is more likely to be faulty.
_STRAY_GAUGE_SHARE = 1.0
_LIGHT_LOAD_KN = 200
# Two good measurements of one thing agree this well.
_REPEATABILITY: dict[Method, dict[str, float]] = {
    Method.LEVEL: {"level_m": 0.001},
    Method.PROBE: {"depth_m": 0, "a0": 30, "a180": 30},
    Method.GAUGE: {"frequency_hz": 2},
    Method.WATER: {"water_depth_m": 0.02},
    Method.COORDINATES: {"easting_m": 0.002, "northing_m": 0.002},
}
REACH_M = 2.0  # a mark that has moved further than this since its last survey is no longer there to be read
_DEEPEST_WATER_M = 150  # deeper than any pit's pipes


_Doubts = Iterator[tuple[int, str]]  # each with its survey's place among the times


def doubts_about(archive: Archive, point_id: int, reduced: Reduced, time: np.datetime64) -> list[str]:
    return [doubt for _time, doubt in doubts_between(archive, point_id, reduced, time, time)]


def doubts_between(
    archive: Archive, point_id: int, reduced: Reduced, first: np.datetime64, last: np.datetime64
) -> list[tuple[datetime, str]]:
    """Each with the time of its survey, in order."""
    every = reduced.observations
    earlier_time = every["time"][: every["time"].searchsorted(first)][-1:]
    rows = _between(every, earlier_time[0] if len(earlier_time) else first, last)
    times, surveys = np.unique(rows["time"], return_inverse=True)
    is_read = np.bincount(surveys, rows["status"] == Status.OK) > 0
    is_unreadable = np.bincount(surveys, rows["status"] == Status.UNREADABLE) > 0
    found: list[tuple[int, str]] = []
    match method_of(archive.points[point_id].item):
        case Method.PROBE if is_read.any():
            found += _of_hole(archive, point_id, rows, surveys, _between(reduced.sources, times[0], last))
        case Method.GAUGE if is_read.any():
            found += _of_gauges(archive, point_id, rows, surveys)
    found = [(survey, doubt) for survey, doubt in found if is_read[survey]]
    for survey in np.flatnonzero(is_unreadable & ~is_read).tolist():
        found.append((survey, _("Its figures cannot be read, or disagree.")))
    found.sort(key=itemgetter(0))
    return [(times[survey].item(), doubt) for survey, doubt in found if times[survey] >= first]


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
    """Whether the point was measured twice for that time, with the same result. The very same figures are a copy."""
    method = method_of(archive.points[point_id].item)
    rows = archive.every_observation(point_id)
    rows = rows[(rows["time"] == time) & (rows["status"] == Status.OK)]
    if method is None or not len(rows):
        return False
    *earlier, last = (rows[span] for span in spans_of(rows["survey_id"]))
    limits = _REPEATABILITY[method]
    return any(
        all((np.abs(survey[name] - last[name]).round(9) <= most).all() for name, most in limits.items())
        for survey in earlier
        if len(survey) == len(last) and figures_of(method, survey) != figures_of(method, last)
    )


def _between(rows: Observations, first: np.datetime64, last: np.datetime64) -> Observations:
    return rows[rows["time"].searchsorted(first) : rows["time"].searchsorted(last, "right")]


def _marked(is_marked: NDArray[np.bool_], labels: NDArray[Any]) -> Iterator[tuple[int, str]]:
    """Of a grid of surveys by depths or gauges: each survey that has a mark, with the labels of its marks."""
    for survey in np.flatnonzero(is_marked.any(axis=1)).tolist():
        texts = [
            label if isinstance(label, str) else f"{label:g}" for label in labels[is_marked[survey]].tolist()
        ]
        yield survey, listed(texts, most=6)


def _of_hole(
    archive: Archive, point_id: int, rows: Observations, surveys: NDArray[np.intp], used: Observations
) -> _Doubts:
    """`used` has a row for each reading that these surveys gave."""
    times = np.unique(rows["time"])
    used = used[~np.isnan(used["depth_m"])]
    is_read = rows["status"] == Status.OK
    read = rows[is_read]
    depths_m = np.union1d(read["depth_m"], used["depth_m"])
    a0, a180 = np.full((2, len(times), len(depths_m)), np.nan)
    cells = surveys[is_read], depths_m.searchsorted(read["depth_m"])
    a0[cells] = read["a0"]
    a180[cells] = read["a180"]
    is_used = np.zeros(a0.shape, bool)
    is_used[times.searchsorted(used["time"]), depths_m.searchsorted(used["depth_m"])] = True

    departures = np.abs(formulas.checksum_departures(a0, a180))
    most = _CHECKSUM_SINE * abs(archive.constants(point_id).probe_constant or np.inf)
    for survey, depths in _marked(departures > most, depths_m):
        message = _("A0 + A180 departs from the hole's usual sum by up to {counts:.0f}, at {depths} m.")
        yield survey, message.format(counts=np.nanmax(departures[survey]), depths=depths)
    for survey, depths in _marked(is_used & np.isnan(a0), depths_m):
        message = _("Not read at {depths} m, where the hole is taken to lean as it last did.")
        yield survey, message.format(depths=depths)
    for survey, depths in _marked(~is_used & ~np.isnan(a0), depths_m):
        message = _("The reference survey has no depth of {depths} m, so those counts are not used.")
        yield survey, message.format(depths=depths)


def _of_gauges(archive: Archive, point_id: int, rows: Observations, surveys: NDArray[np.intp]) -> _Doubts:
    names, gauges = np.unique(rows["gauge"], return_inverse=True)
    statuses = np.full((surveys[-1] + 1, len(names)), Status.NOT_MEASURED)
    forces_kn, temperatures_c = np.full((2, *statuses.shape), np.nan)
    statuses[surveys, gauges] = rows["status"]
    forces_kn[surveys, gauges] = gauge_forces_kn(archive, point_id, rows)
    temperatures_c[surveys, gauges] = rows["temperature_c"]
    is_read = statuses == Status.OK
    forces_kn[~is_read] = np.nan

    is_expected = statuses != Status.NOT_MEASURED
    is_expected[1:] |= is_read[:-1]
    for survey, missing in _marked(is_expected & ~is_read & (names != ""), names):
        message = _("Gauge {gauges} gave no reading, so the force is the mean of the others.")
        yield survey, message.format(gauges=missing)
    constants = np.array([gauge_constants(archive, point_id, name) for name in names.tolist()])
    *_others, thermal_kn_per_c, zero_c = constants.T
    is_corrected = (np.nan_to_num(thermal_kn_per_c) != 0) & ~np.isnan(zero_c)
    for survey, _names in _marked(is_read & is_corrected & np.isnan(temperatures_c), names):
        yield survey, _("No temperature was read, so the force is not corrected for it.")
    middle_kn = formulas.medians(forces_kn)
    is_stray = np.abs(forces_kn - middle_kn) > np.maximum(
        _STRAY_GAUGE_SHARE * np.abs(middle_kn), _LIGHT_LOAD_KN
    )
    is_stray[is_read.sum(axis=1) < 3] = False  # of two, neither is the stray
    for survey, strays in _marked(is_stray, names):
        yield survey, _("Gauge {gauges} is far from the others.").format(gauges=strays)
