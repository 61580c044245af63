"""A simulated day as its instruments would record it: a level's file, and sheets of counts and frequencies."""

import csv
import io
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Readings, Status, end_of, time_text
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.survey import Method
from settlement_gui.field.formulas import step_lengths_m
from settlement_gui.field.observations import method_of
from settlement_gui.workflows.demo import next_day

_BENCHMARK_M = 4.215
_PROBE_CONSTANT = 25_000  # a classic metric probe's
_PROBE_BIAS = 6  # counts
_GAUGE_FACTOR_KN = -0.002  # a wire slackens as its strut is squeezed
_ZERO_HZ = 2400.0
_COLLAR_M = 4.0
_SET_UP_ERROR_M = 0.00006
_BLUNDER_M = 0.006  # the staff stood on a pebble
_SIGHT_M = 18.0

_Row = Sequence[object]


class RawDay(NamedTuple):
    day: date
    paths: list[Path]
    again: Path  # the level's file that measures the blunder again
    works: Edit  # the simulated engineer's log for that day


def next_raw_day(site: Snapshot, project_path: Path) -> RawDay:
    """Writes the demo's next day beside its project."""
    truth, day, works = next_day(site)
    *paths, again = write_raw_day(truth, day, project_path.parent / "raw")
    return RawDay(day, paths, again, works)


def write_raw_day(truth: Snapshot, day: date, folder: Path) -> list[Path]:
    """Every file of that day's survey. One level in them is a blunder, and a last file measures it again."""
    rng = np.random.default_rng(day.toordinal())
    read = {
        point: readings for point in truth.points.values() if len(readings := _read_on(truth, point, day))
    }
    levels_m = {
        point: float(readings.level_m[0])
        for point, readings in read.items()
        if method_of(point.item) is Method.LEVEL and not np.isnan(readings.level_m[0])
    }
    blundered = list(levels_m)[len(levels_m) // 2 :][:1]
    misread_m = levels_m | {point: levels_m[point] + _BLUNDER_M for point in blundered}
    files = {
        "levels.dat": _level_file(truth, misread_m, rng),
        "probes.csv": _sheet(_probe_rows(truth, read)),
        "gauges.csv": _sheet(_gauge_rows(truth, read)),
        "water.csv": _sheet(_water_rows(truth, read)),
        "prisms.csv": _sheet(_prism_rows(truth, read)),
        "then-again/levels.dat": _level_file(truth, {point: levels_m[point] for point in blundered}, rng),
    }
    paths = []
    for name, data in files.items():
        path = (folder / name).with_name(f"simulated-{day}-{Path(name).name}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        except OSError as error:
            raise Refusal(
                _("{path} cannot be written: {cause}").format(path=path, cause=error.strerror)
            ) from error
        paths.append(path)
    return paths


def _read_on(truth: Snapshot, point: Point, day: date) -> Readings:
    own = truth.readings_of(point.id)
    return own[(own.time >= np.datetime64(day)) & (own.time <= end_of(day)) & (own.status == Status.OK)]


def _with_last_survey(truth: Snapshot, point: Point, readings: Readings) -> list[Readings]:
    """The survey before these ties the raw figures to the totals that the project has."""
    own = truth.readings_of(point.id)
    earlier = own[(own.time < readings.time[0]) & (own.status == Status.OK)]
    return [survey for survey in (earlier[earlier.time == earlier.time[-1:]], readings) if len(survey)]


def _where(truth: Snapshot, point: Point, readings: Readings) -> _Row:
    return truth.pits[point.pit_id].name, point.name, time_text(readings.time[0].item())


def _of(method: Method, read: dict[Point, Readings]) -> list[tuple[Point, Readings]]:
    return [(point, readings) for point, readings in read.items() if method_of(point.item) is method]


def _probe_rows(truth: Snapshot, read: dict[Point, Readings]) -> Iterator[_Row]:
    yield "pit", "point", "time", "depth_m", "a0", "a180", "probe_constant"
    for point, readings in _of(Method.PROBE, read):
        for survey in _with_last_survey(truth, point, readings):
            offsets_mm = -np.diff(survey.value, append=0)
            sines = offsets_mm / 1000 / step_lengths_m(survey.depth_m) + 0.01 * np.sin(survey.depth_m / 5)
            for depth_m, counts in zip(
                survey.depth_m.tolist(), (sines * _PROBE_CONSTANT).tolist(), strict=True
            ):
                faces = round(_PROBE_BIAS + counts, 1), round(_PROBE_BIAS - counts, 1)
                yield *_where(truth, point, survey), depth_m, *faces, _PROBE_CONSTANT


def _gauge_rows(truth: Snapshot, read: dict[Point, Readings]) -> Iterator[_Row]:
    yield "pit", "point", "time", "gauge", "frequency_hz", "gauge_factor_kn", "zero_hz"
    for point, readings in _of(Method.GAUGE, read):
        for gauge, share in (("A", 1.1), ("B", 0.9)):  # the strut bends a little
            frequency_hz = round((_ZERO_HZ**2 + share * readings.value[0] / _GAUGE_FACTOR_KN) ** 0.5, 2)
            yield *_where(truth, point, readings), gauge, frequency_hz, _GAUGE_FACTOR_KN, _ZERO_HZ


def _water_rows(truth: Snapshot, read: dict[Point, Readings]) -> Iterator[_Row]:
    yield "pit", "point", "time", "water_depth_m", "collar_level_m"
    for point, readings in _of(Method.WATER, read):
        yield *_where(truth, point, readings), round(_COLLAR_M - readings.value[0], 3), _COLLAR_M


def _prism_rows(truth: Snapshot, read: dict[Point, Readings]) -> Iterator[_Row]:
    """Each prism is taken to stand north of its pit."""
    yield "pit", "point", "time", "easting_m", "northing_m", "inward_bearing_deg"
    for point, readings in _of(Method.COORDINATES, read):
        for survey in _with_last_survey(truth, point, readings):
            northing_m = round((point.y_m or 0) - survey.value[0] / 1000, 5)
            yield *_where(truth, point, survey), round(point.x_m or 0, 3), northing_m, 180


def _sheet(rows: Iterator[_Row]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def _level_file(truth: Snapshot, levels_m: dict[Point, float], rng: np.random.Generator) -> bytes:
    """A loop for each pit, from its own benchmark through its points, in the DiNi's format M5."""
    records = []
    for number, pit_id in enumerate(truth.pits, 1):
        marks = [(point.name, level_m) for point, level_m in levels_m.items() if point.pit_id == pit_id]
        records += _loop(number, marks, rng) if marks else []
    rows = (f"For M5|Adr {address:5}|{record}| \r\n" for address, record in enumerate(records, 1))
    return "".join(rows).encode("ascii", "replace")


def _loop(number: int, marks: list[tuple[str, float]], rng: np.random.Generator) -> list[str]:
    def record(kind: str, text: str, *slots: tuple[str, float] | None) -> str:
        values = [
            f"{slot[0]:2} {slot[1]:14.5f} m   " if slot else " " * 22 for slot in (*slots, None, None, None)
        ]
        return "|".join([f"{kind:3} {text:23}{number:4}", *values[:3]])

    name = benchmark = f"BM{number}"
    true_m = height_m = _BENCHMARK_M
    records = [
        record("TO", "Start-Line         BF"),
        record("KD1", f"{name:>8}", None, None, ("Z", height_m)),
    ]
    for next_name, next_m in [*marks, (benchmark, _BENCHMARK_M)]:
        rise_m = next_m - true_m + rng.normal(0, _SET_UP_ERROR_M)
        back_m = round(1.5 + rise_m / 2, 5)
        fore_m = round(1.5 - rise_m / 2, 5)
        height_m += back_m - fore_m
        records += [
            record("KD1", f"{name:>8}", ("Rb", back_m), ("HD", _SIGHT_M)),
            record("KD1", f"{next_name:>8}", ("Rf", fore_m), ("HD", _SIGHT_M)),
            record("KD1", f"{next_name:>8}", None, None, ("Z", height_m)),
        ]
        name = next_name
        true_m = next_m
    rise_m = height_m - _BENCHMARK_M
    closing = record("KD1", f"{name:>8}", ("Sh", rise_m), ("dz", -rise_m), ("Z", _BENCHMARK_M))
    return [*records, closing, record("TO", "End-Line")]
