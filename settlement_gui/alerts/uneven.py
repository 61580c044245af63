"""Differential settlement and tilt between the points of a structure."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from settlement_gui.alerts.breaches import Breaches, Exceedance, Exceedances
from settlement_gui.alerts.pairs import Comparison, PairedReadings, comparable
from settlement_gui.alerts.rules import NO_LEVEL, TILT_RATE_MM_PER_M, Judged, Measurement, on_three_days
from settlement_gui.alerts.wording import amount_text, measured_alert, moment_text
from settlement_gui.domain.alert import Alert, AlertKey, Kind, Level, Rule
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, counted, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.limits import Triggers, share_of
from settlement_gui.domain.rates import Timeline
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.schedules import limit_in_force
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot

RULES = Rule.DIFFERENTIAL, Rule.TILT


def structure_limit(site: Snapshot, rule: Rule, point: Point, day: date) -> float:
    """Tilt that is computed shares the control value of tilt that is read, unless it has its own."""
    own = site.limit(point.id, day)
    if rule is Rule.DIFFERENTIAL:
        return own.differential_mm
    if own.tilt_mm_per_m < np.inf or point.item is not Item.BUILDING:
        return own.tilt_mm_per_m
    for_tilt = (
        value for value in site.control_values if value.item is Item.TILT and value.scope.covers(point)
    )
    return limit_in_force(for_tilt, day, None).total.below


class _Inputs(NamedTuple):
    """All that a structure's judgement rests on, in a form that compares."""

    rule: Rule
    points: tuple[Point, ...]
    readings: tuple[bytes, ...]
    starts: tuple[date, ...]
    limits: tuple[tuple[float, ...], ...]  # for each point: from each start, then today
    triggers: Triggers


class _Finding(NamedTuple):
    """The worst pair in which one point is the one that has moved further. That point carries the alert."""

    row: int
    history: Exceedances | None
    partners: NDArray[np.int64]  # at each time
    holding: tuple[Exceedance, int] | None  # with its partner
    unpaired: (
        tuple[float, int] | None
    )  # a level that only an older reading of a partner shows: amount, partner


@dataclass(frozen=True, eq=False)
class _Structure:
    """One structure under one rule. As for a single point, a last day is also held to today's limit."""

    inputs: _Inputs
    surveys: PairedReadings

    @cached_property
    def _limits(self) -> tuple[Floats, Floats]:
        """Points by times: of each day, and for a last day."""
        limits = np.array(self.inputs.limits)
        periods = np.array(self.inputs.starts, "datetime64[s]").searchsorted(self.surveys.time, "right") - 1
        return limits[:, periods], np.minimum(limits[:, periods], limits[:, -1:])

    def _worst_partner(self, amounts: Floats, limits: Floats) -> tuple[Judged, NDArray[np.int64]]:
        partners = np.nan_to_num(amounts / limits).argmax(axis=0)
        times = np.arange(len(partners))
        limit = limits[partners, times]
        gauge = Measurement(
            self.inputs.rule,
            amounts[partners, times],
            lambda amount: (limit, share_of(amount, limit)),
            self.inputs.triggers,
        )
        return gauge.as_read, partners

    def _table(self, columns: NDArray[np.int64], judged: Judged) -> Floats:
        return np.column_stack([columns, self.surveys.time.view(np.int64)[columns], *judged.at(columns)])

    @cached_property
    def findings(self) -> tuple[list[_Finding], dict[int, Exceedances]]:
        """For each point that has any; and by point, the readings at which a building was tilting too fast."""
        findings = []
        greatest = np.zeros(self.surveys.values_mm.shape)
        for row in self._rows_to_judge():
            comparison = self.surveys.compared(self.inputs.rule, row)
            amounts = np.where(comparison.is_mover, np.abs(comparison.above), np.nan)
            greatest[row] = np.fmax.reduce(amounts, axis=0, initial=0)
            then, for_last_day = (np.minimum(limits, limits[row]) for limits in self._limits)
            judged, partners = self._worst_partner(amounts, then)
            columns = np.flatnonzero(judged.rank > NO_LEVEL)
            history = Exceedances(self._table(columns, judged)) if len(columns) else None
            holding = self._holding(comparison, np.where(comparison.is_latest, amounts, np.nan), for_last_day)
            unpaired = None if holding else self._unpaired(row, for_last_day[:, -1])
            if history or holding or unpaired:
                findings.append(_Finding(row, history, partners, holding, unpaired))
        is_building_tilt = self.inputs.rule is Rule.TILT and self.surveys.points[0].item is Item.BUILDING
        return findings, self._tilting(greatest) if is_building_tilt else {}

    def _rows_to_judge(self) -> list[int]:
        """A point that is never far from the structure's highest or lowest is in no differential worth the work."""
        values_mm = self.surveys.values_mm
        if self.inputs.rule is Rule.TILT:
            return list(range(len(values_mm)))
        spread_mm = np.fmax(np.fmax.reduce(values_mm) - values_mm, values_mm - np.fmin.reduce(values_mm))
        shares = share_of(np.fmax.reduce(spread_mm, axis=1), np.min(self.inputs.limits))
        return np.flatnonzero(shares >= min(self.inputs.triggers)).tolist()

    def _holding(
        self, comparison: Comparison, amounts: Floats, limits: Floats
    ) -> tuple[Exceedance, int] | None:
        judged, partners = self._worst_partner(amounts, limits)
        column = np.lexsort([judged.share])[-1:]
        if judged.rank[column[0]] == NO_LEVEL:
            return None
        partner = int(partners[column[0]])
        read_at = self.surveys.time.view(np.int64)[comparison.column[partner, column[0]]]
        return Exceedance(*self._table(column, judged)[0].tolist())._replace(time_s=float(read_at)), partner

    def _unpaired(self, row: int, limits: Floats) -> tuple[float, int] | None:
        """A point may have moved far from one that is no longer read. Whether that one followed it is not known."""
        amounts = self.surveys.apart_from_unread(self.inputs.rule, row)
        shares = np.nan_to_num(share_of(amounts, limits))
        partner = int(shares.argmax())
        return (float(amounts[partner]), partner) if shares[partner] >= min(self.inputs.triggers) else None

    def _tilting(self, tilts: Floats) -> dict[int, Exceedances]:
        timeline = Timeline.of_one(self.surveys.time)
        rate = timeline.rates_per_day(tilts.max(axis=0))
        columns = np.flatnonzero(on_three_days(timeline, share_of(rate, TILT_RATE_MM_PER_M) > 1))
        limit = np.full(len(rate), TILT_RATE_MM_PER_M)
        judged = Measurement(Rule.TILT_RATE, rate, lambda _rate: (limit, np.ones(len(rate)))).as_read
        owners = tilts.argmax(axis=0)[columns]
        return {row: Exceedances(self._table(columns[owners == row], judged)) for row in set(owners.tolist())}

    def _key(self, row: int, rule: Rule) -> AlertKey:
        return AlertKey(self.surveys.points[row].id, Kind.MEASURED, rule)

    def holding(self, site: Snapshot) -> Iterator[Alert]:
        findings, tilting = self.findings
        for finding in findings:
            if finding.holding:
                yield self._alert(site, finding, *finding.holding)
            if finding.unpaired:
                yield self._unpaired_alert(site, finding.row, *finding.unpaired)
        last_day = self.surveys.time[-1].astype("datetime64[D]").astype("datetime64[s]").item()
        for row, readings in tilting.items():
            if reading := readings.worst_red(last_day):
                yield self._tilt_rate_alert(site, row, reading)

    def breaches(self, site: Snapshot) -> Iterator[tuple[AlertKey, Breaches]]:
        findings, tilting = self.findings
        for finding in findings:
            if finding.history and finding.history.has_red:
                key = self._key(finding.row, self.inputs.rule)
                yield key, Breaches(finding.history, partial(self._alert, site, finding))
        for row, readings in tilting.items():
            yield (
                self._key(row, Rule.TILT_RATE),
                Breaches(readings, partial(self._tilt_rate_alert, site, row)),
            )

    @property
    def _unit(self) -> str:
        return "mm/m" if self.inputs.rule is Rule.TILT else "mm"

    def _unpaired_alert(self, site: Snapshot, row: int, amount: float, partner: int) -> Alert:
        point = self.surveys.points[row]
        other = self.surveys.points[partner]
        words = _("{structure}: {amount} from {other}, which was last read on {day}.")
        reason = words.format(
            structure=point.structure,
            amount=amount_text(amount, self._unit),
            other=other.name,
            day=moment_text(site, site.track(other.id).time[-1].item()),
        )
        time = site.track(point.id).time[-1].item()
        return Alert(AlertKey(point.id, Kind.DATA, Rule.UNPAIRED), Level.YELLOW, reason, time)

    def _tilt_rate_alert(self, site: Snapshot, row: int, reading: Exceedance) -> Alert:
        return measured_alert(site, self._key(row, Rule.TILT_RATE), reading)

    def _alert(
        self, site: Snapshot, finding: _Finding, reading: Exceedance, partner: int | None = None
    ) -> Alert:
        point = self.surveys.points[finding.row]
        other = self.surveys.points[finding.partners[int(reading.row)] if partner is None else partner]
        unit = self._unit
        words = _(
            "{structure}: {amount} between {lower} and {higher} on {day}, against a limit of {limit:g} {unit}."
        )
        reason = words.format(
            structure=point.structure,
            amount=amount_text(reading.amount, unit),
            lower=point.name,
            higher=other.name,
            day=moment_text(site, reading.time),
            limit=reading.limit,
            unit=unit,
        )
        onset = finding.history.onset(reading) if finding.history else None
        return reading.alert(self._key(finding.row, self.inputs.rule), reason, unit, onset)


@dataclass(frozen=True, eq=False)
class Structures:
    """The structures that have a limit. One whose points, readings and limits are as before is not judged again."""

    judged: Mapping[_Inputs, _Structure] = field(default_factory=dict)

    def of(self, site: Snapshot, progress: Progress = quietly) -> Self:
        starts = (date.min, *sorted({value.start for value in site.control_values if value.start}))
        days = (*starts, site.today)
        judged = {}
        for members in counted(site.structures.values(), progress):
            points = comparable(site, members)
            if len(points) < 2:
                continue
            for rule in RULES:
                limits = tuple(
                    tuple(structure_limit(site, rule, point, day) for day in days) for point in points
                )
                if np.min(limits) < np.inf:
                    readings = tuple(column.tobytes() for point in points for column in site.track(point.id))
                    inputs = _Inputs(rule, points, readings, starts, limits, site.usual_triggers)
                    judged[inputs] = self.judged.get(inputs) or _Structure(
                        inputs, PairedReadings.of(site, points)
                    )
        return type(self)(judged)

    def holding(self, site: Snapshot) -> list[Alert]:
        return [alert for structure in self.judged.values() for alert in structure.holding(site)]

    def breaches(self, site: Snapshot) -> dict[AlertKey, Breaches]:
        return dict(pair for structure in self.judged.values() for pair in structure.breaches(site))
