"""Setting what raw observations are reduced with: constants, benchmarks, names and reference surveys."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import Status
from settlement_gui.domain.record import Record
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.site import Point, natural_order
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.survey import (
    NEVER_ZERO,
    Benchmark,
    Constants,
    Gauge,
    HoleDatum,
    MarkName,
    Method,
    Reference,
    constants_of,
)
from settlement_gui.field.archive import STANDARD_SETTING, Archive
from settlement_gui.field.cells import Unclear, spelling
from settlement_gui.field.formulas import steel_force_kn
from settlement_gui.field.levelling.standards import DEFAULT_STANDARD, STANDARDS, Standard
from settlement_gui.field.naming import Names
from settlement_gui.field.observations import method_of
from settlement_gui.field.revising import carried_on

__all__ = ["STANDARDS", "method_of"]

HEADINGS = {
    Method.LEVEL: {"initial_level_m": N_("Initial level (m)")},
    Method.PROBE: {"probe_constant": N_("Probe constant (negative reverses the hole)")},
    Method.GAUGE: {
        "gauge_factor_kn": N_("Factor\n(kN/Hz²)"),
        "zero_hz": N_("Zero\n(Hz)"),
        "thermal_kn_per_c": N_("Thermal\n(kN/°C)"),
        "zero_temperature_c": N_("Zero\n(°C)"),
    },
    Method.WATER: {"collar_level_m": N_("Collar level (m)")},
    Method.COORDINATES: {"inward_bearing_deg": N_("Bearing into the pit (° from north)")},
}


class Calibration(NamedTuple):
    """A row of constants: a point's own, or those of one of its gauges."""

    name: str
    record: Constants | Gauge


def load_observations(site: Snapshot) -> None:
    """Reading a long history the first time takes a moment, which the window leaves to a worker."""
    archive = Archive(site)
    for point in {method_of(point.item): point for point in site.points.values()}.values():
        archive.every_observation(point.id)


def calibrations(site: Snapshot, points: Iterable[Point]) -> list[Calibration]:
    archive = Archive(site)
    rows = []
    for point in points:
        rows.append(Calibration(point.name, archive.constants(point.id)))
        if method_of(point.item) is Method.GAUGE:
            names = {gauge.name for gauge in archive.of_point(Gauge, point.id)}
            names |= set(np.unique(archive.observations(point.id)["gauge"]).tolist()) - {""}
            for name in sorted(names, key=natural_order):
                gauge = archive.one(Gauge, point.id, name) or Gauge(point.id, name)
                rows.append(Calibration(f"{point.name} › {name}", gauge))
    return rows


def calibrated(row: Calibration, values: Mapping[str, float | None]) -> Constants | Gauge:
    if any(values.get(name) == 0 for name in NEVER_ZERO):
        raise Refusal(
            _("{point}: a probe constant, a factor or a frequency cannot be 0.").format(point=row.name)
        )
    return replace(row.record, **values)  # type: ignore[arg-type]


def steel_factor_kn(microstrain_per_hz2: float, diameter_mm: float, wall_mm: float) -> float:
    """The factor of a strain gauge on a steel tube, as a force."""
    if not 0 < 2 * wall_mm <= diameter_mm:
        raise Refusal(_("The wall must be thinner than half the diameter."))
    return steel_force_kn(microstrain_per_hz2, diameter_mm, wall_mm)


def standard_of(site: Snapshot) -> Standard:
    return STANDARDS.get(site.stored.get(STANDARD_SETTING, ""), DEFAULT_STANDARD)


def distinct(benchmarks: Iterable[Benchmark]) -> dict[str, Benchmark]:
    """By the spelling of their names. One with two heights is refused."""
    found: dict[str, Benchmark] = {}
    for benchmark in benchmarks:
        if found.setdefault(spelling(benchmark.name), benchmark).level_m != benchmark.level_m:
            raise Refusal(_("{name} is given twice.").format(name=benchmark.name))
    return found


def benchmarks_set(
    site: Snapshot, benchmarks: Sequence[Benchmark], standard_key: str | None = None, are_all: bool = False
) -> Edit:
    """A name in another letter case is the same benchmark. If these `are_all`, the others are removed."""
    held = {spelling(benchmark.name): benchmark for benchmark in site.records(Benchmark)}
    given = {
        key: replace(held.get(key, benchmark), level_m=benchmark.level_m)
        for key, benchmark in distinct(benchmarks).items()
    }
    records: list[Record] = list(given.values())
    if standard_key and standard_key != standard_of(site).key:
        records.append(Setting(STANDARD_SETTING, standard_key))
    removed = [benchmark for key, benchmark in held.items() if are_all and key not in given]
    return Edit(_("Set benchmarks"), records, removed)


TURNING_POINT = "-"  # typed for a name that is to mean nothing


def meanings(site: Snapshot) -> dict[str, str]:
    """What each remembered name stands for."""
    return {
        match.name: site.points[match.point_id].name if match.point_id else match.benchmark or TURNING_POINT
        for match in site.records(MarkName)
    }


def names_matched(
    site: Snapshot, meant: Mapping[str, str], methods: Mapping[str, Method], pit: str, new_item: Item | None
) -> Edit:
    """`meant` is a point's or a benchmark's name for each name in a file, or blank to forget the match.

    Points that do not exist are made in `pit` if there is a `new_item`.
    """
    archive = Archive(site)
    names = Names(archive)
    forgotten: list[MarkName] = []
    for name, meaning in meant.items():
        method = methods.get(name)
        found = names.named(meaning, method, pit) or names.named(meaning, method)
        if not meaning:
            forgotten += filter(None, [names.match_of(name)])
        elif meaning == TURNING_POINT or spelling(meaning) in archive.benchmarks_m:
            names.made.append(MarkName(spelling(name), benchmark=meaning.removeprefix(TURNING_POINT)))
        elif found or (new_item and method in (None, method_of(new_item))):
            try:
                point = (
                    names.add(meaning, new_item, pit)
                    if new_item and not found
                    else names.one(meaning, found, new_item)
                )
            except Unclear as problem:
                raise Refusal(str(problem)) from None
            if spelling(name) != spelling(meaning) or len(names.named(name, method)) > 1:
                names.remember(name, point)
        else:
            message = _("There is no such point or benchmark as {name}. To add it, choose its item.")
            raise Refusal(message.format(name=meaning))
    return Edit(_("Match names"), names.made, forgotten)


def survey_times(site: Snapshot, point_id: int) -> list[datetime]:
    """Of its raw surveys that were read."""
    rows = Archive(site).observations(point_id)
    return np.unique(rows["time"][rows["status"] == Status.OK]).tolist()


def references_of(site: Snapshot, point_id: int) -> list[Reference]:
    return [reference for reference in site.records(Reference) if reference.point_id == point_id]


def datum_set(
    site: Snapshot,
    point_id: int,
    datum: HoleDatum,
    top_point_id: int | None,
    reference_times: Sequence[datetime],
) -> Edit:
    """A reference that carries a report's totals on is never removed here, since nothing could replace it."""
    held = references_of(site, point_id)
    held_times = {reference.time for reference in held}
    constants = replace(
        constants_of(site, point_id),
        datum=datum,
        top_point_id=top_point_id if datum is HoleDatum.TOP else None,
    )
    added = [Reference(point_id, time) for time in reference_times if time not in held_times]
    removed = [
        reference for reference in held if reference.time not in reference_times and not reference.totals_mm
    ]
    return Edit(_("Set the datum"), [constants, *added], removed)


def totals_carried_on(site: Snapshot, point_ids: Iterable[int]) -> Edit | None:
    """For raw surveys that are stored already. None if these points have none."""
    archive = Archive(site)
    records = [carried_on(archive, point_id) for point_id in point_ids if point_id in site.points]
    return Edit(_("Carry totals on"), list(filter(None, records))) if any(records) else None
