"""From a reading back to what was observed, and to the file that brought it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PureWindowsPath

import numpy as np

from settlement_gui.domain.edit import ReadingKey
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import Status, time_text
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.survey import HoleDatum, Method, Reference, Survey
from settlement_gui.domain.table import Table, Value
from settlement_gui.field.archive import Archive
from settlement_gui.field.doubts import doubts_about
from settlement_gui.field.levelling.closure import Closure, level
from settlement_gui.field.observations import Observations
from settlement_gui.field.reduction import gauge_constants, gauge_forces_kn, reduce

_COLUMNS = {  # each figure's heading and decimals
    "level_m": (N_("Level (m)"), 5),
    "sigma_mm": (N_("Standard error (mm)"), 2),
    "depth_m": (N_("Depth (m)"), 1),
    "a0": ("A0", 1),
    "a180": ("A180", 1),
    "gauge": (N_("Gauge"), 0),
    "frequency_hz": (N_("Frequency (Hz)"), 1),
    "temperature_c": (N_("Temperature (°C)"), 1),
    "water_depth_m": (N_("Depth to water (m)"), 3),
    "easting_m": (N_("Easting (m)"), 4),
    "northing_m": (N_("Northing (m)"), 4),
}


@dataclass(frozen=True)
class Trace:
    survey: Survey
    summary: str  # the file, the row and the figures of this one reading
    working: str  # how they became the reading
    observations: Table  # of the point at that time
    doubts: list[str]


def trace(site: Snapshot, key: ReadingKey) -> Trace | None:
    """None for a reading that has no raw observation."""
    archive = Archive(site)
    every = archive.observations(key.point_id)
    time = np.datetime64(key.time, "s")
    rows = every[every["time"] == time]
    own = rows[rows["depth_m"] == key.depth_m] if "depth_m" in (rows.dtype.names or ()) else rows
    survey = archive.one(Survey, int((own if len(own) else rows)["survey_id"][0])) if len(rows) else None
    if survey is None:
        return None
    reduced = reduce(archive, key.point_id)
    where = [survey.file, survey.sheet, *(_("row {row}").format(row=row) for row in own["row"][:1].tolist())]
    summary = " › ".join(filter(None, where)) + "".join(f" · {_figures(row)}" for row in own[:4])
    doubts = doubts_about(archive, key.point_id, reduced, time)
    if survey.accepted:
        doubts.append(_("A line that failed was accepted: {reason}").format(reason=survey.accepted))
    if reduced.lack:
        doubts.append(reduced.lack.label)
    initial_m = reduced.readings.initial_level_m[0]
    working = _working(archive, survey.method, key, every, initial_m)
    return Trace(survey, summary, working, _table(archive, survey.method, key.point_id, rows), doubts)


def _figures(row: np.void) -> str:
    names = [name for name in row.dtype.names or () if name in _COLUMNS and name != "depth_m"]
    texts = []
    for name in names:
        heading, decimals = _COLUMNS[name]
        if name != "gauge" and not np.isnan(row[name]):
            texts.append(f"{_(heading)} {round(float(row[name]), decimals):.12g}")
    return ", ".join(texts) or Status(row["status"]).label


def _table(archive: Archive, method: Method, point_id: int, rows: Observations) -> Table:
    columns: dict[str, tuple[list[Value], int]] = {_("Row"): (rows["row"].tolist(), 0)}
    for name in rows.dtype.names or ():
        if name in _COLUMNS:
            heading, decimals = _COLUMNS[name]
            columns[_(heading)] = rows[name].tolist(), decimals
    if method is Method.PROBE:
        columns["A0 + A180"] = (rows["a0"] + rows["a180"]).tolist(), 1
    if method is Method.GAUGE:
        constants = [gauge_constants(archive, point_id, name) for name in rows["gauge"].tolist()]
        columns["K"] = [f"{factor_kn:g}" for factor_kn, *_others in constants], 0
        columns["f₀"] = [zero_hz for _factor_kn, zero_hz, *_others in constants], 1
        columns[archive.points[point_id].item.unit] = gauge_forces_kn(archive, point_id, rows).tolist(), 1
    lines = list(zip(*(values for values, _decimals in columns.values()), strict=True))
    return Table(
        _("Raw observations"), list(columns), lines, [decimals for _values, decimals in columns.values()]
    )


def _working(archive: Archive, method: Method, key: ReadingKey, every: Observations, initial_m: float) -> str:
    constants = archive.constants(key.point_id)
    if method is Method.LEVEL:
        return _("Total = (level − initial level {initial} m) × 1000").format(initial=_shown(initial_m))
    if method is Method.WATER:
        return _("Level = collar {collar} m − depth").format(collar=_shown(constants.collar_level_m))
    if method is Method.GAUGE:
        return _("The mean over the gauges of K (f² − f₀²) + b (T − T₀)")
    since = time_text(_reference_time(archive, key, every))
    if method is Method.COORDINATES:
        message = _("Movement along the bearing {bearing}°, since the reference survey of {since}")
        return message.format(bearing=_shown(constants.inward_bearing_deg), since=since)
    if constants.datum is HoleDatum.TOP:
        message = _(
            "(A0 − A180) / 2 / {constant} × step, summed from the top, since the reference survey of {since}"
        )
    else:
        message = _(
            "(A0 − A180) / 2 / {constant} × step, summed from the toe, since the reference survey of {since}"
        )
    return message.format(constant=_shown(constants.probe_constant), since=since)


def _reference_time(archive: Archive, key: ReadingKey, every: Observations) -> datetime:
    first = every["time"][np.argmax(every["status"] == Status.OK)].item()
    times = [reference.time for reference in archive.of_point(Reference, key.point_id)]
    return max([first, *(time for time in times if time <= key.time)])


def _shown(constant: float | None) -> str:
    return "?" if constant is None or np.isnan(constant) else f"{constant:.10g}"


def closures_of(site: Snapshot, survey: Survey) -> list[Closure]:
    """Of the lines that a survey stored."""
    archive = Archive(site)
    return level(archive.book(survey), archive.standard).closures if survey.book_digest else []


def raw_file_name(survey: Survey) -> str:
    """Never a path, whoever made the project."""
    return "".join(
        char for char in PureWindowsPath(survey.file).name if char.isprintable() and char not in ':*?"<>|'
    )


def save_raw_file(site: Snapshot, survey: Survey, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(site.attachment(survey.file_digest))
    except OSError as error:
        raise Refusal(
            _("{path} cannot be written: {cause}").format(path=path, cause=error.strerror)
        ) from error


def save_raw_files(site: Snapshot, surveys: Iterable[Survey], folder: Path) -> None:
    """Instruments use one name day after day, so each name is led by its day and the start of its digest."""
    for survey in {survey.file_digest: survey for survey in surveys}.values():
        mark = "".join(filter(str.isalnum, survey.file_digest[:8]))
        save_raw_file(site, survey, folder / f"{survey.last:%Y-%m-%d} {mark} {raw_file_name(survey)}")
