"""Estimates for the days on which a pit was read and one of its settlement points was not."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from settlement_gui.domain.forecast import Estimates
from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.estimate.neighbours import LEAST_READINGS, PitRecord, follow_neighbours
from settlement_gui.prediction.options import Estimator, IndirectSettings, Scaling
from settlement_gui.prediction.panel import Integers
from settlement_gui.prediction.papers.equivalents import equivalents
from settlement_gui.prediction.papers.indirect import LEAST_PAIRS, IndirectModel

MOST_PAIRS = 200  # the latest
_LEAST_HALF_BAND_MM = 0.05


@dataclass(frozen=True, eq=False)
class Pairs:
    """A pit's equivalent variables and one target, day by day, NaN where not yet read."""

    x: Floats
    y: Floats
    notes: Sequence[str]

    @classmethod
    def of(
        cls,
        site: Snapshot,
        record: PitRecord,
        target: Floats,
        unit: float,
        hidden: Sequence[Point],
        scaling: Scaling,
    ) -> "Pairs":
        """The target is divided by `unit`. The `hidden` points have no part in the variables."""
        found = equivalents(
            site, record, hidden, site.last_day if scaling is Scaling.CONTROL_VALUES else None
        )
        if not found.values:
            message = _("{pit} has none of the seven items that this model needs.")
            raise Refusal(message.format(pit=site.pits[hidden[0].pit_id].name))
        return cls(np.array(list(found.values.values())).T, target / unit, found.notes)

    def usable(self, stop: int) -> tuple[Integers, Integers]:
        """The days before `stop` to train on, and the variables that were read on most of them."""
        days = np.flatnonzero(~np.isnan(self.y[:stop]))[-MOST_PAIRS:]
        variables = np.flatnonzero((~np.isnan(self.x[days])).sum(axis=0) >= max(LEAST_PAIRS, len(days) / 2))
        days = days[~np.isnan(self.x[days][:, variables]).any(axis=1)]
        if len(days) < LEAST_PAIRS or not len(variables):
            message = _(
                "Too little data: this model needs {count} days on which the point and the instruments were both read."
            )
            raise Refusal(message.format(count=LEAST_PAIRS))
        return days, variables


def control_value(site: Snapshot, point: Point, scaling: Scaling, of_tilt: bool = False) -> float:
    """What a target is divided by: one, unless the scaling is by control values."""
    if scaling is not Scaling.CONTROL_VALUES:
        return 1.0
    limit = site.limit(point.id, site.last_day or site.today)
    amount = limit.tilt_mm_per_m if of_tilt else limit.total.below
    if amount == np.inf:
        raise Refusal(_("Normalising by control values needs one for {point}.").format(point=point.name))
    return amount


def estimate_gap(
    site: Snapshot,
    record: PitRecord,
    row: int,
    gap: range,
    estimator: Estimator,
    settings: IndirectSettings = IndirectSettings(),
) -> Floats:
    """(value, lower, upper) by the gap's days. The model is fitted to the days before the gap."""
    if estimator is Estimator.AUTO:
        found = follow_neighbours(record, row, gap)
        if found is None:
            message = _("Too little data: an estimate needs {count} earlier readings.")
            raise Refusal(message.format(count=LEAST_READINGS))
        return found
    point = record.points[row]
    unit_mm = control_value(site, point, settings.scaling)
    pairs = Pairs.of(site, record, record.values[row], unit_mm, [point], settings.scaling)
    days, variables = pairs.usable(gap.start)
    model = IndirectModel(pairs.x[days][:, variables], pairs.y[days], settings)
    value = model.predict(pairs.x[gap.start : gap.stop, variables])[estimator] * unit_mm
    half = model.half_band(estimator) * unit_mm + _LEAST_HALF_BAND_MM
    return np.array([value, value - half, value + half])


def estimate_gaps(
    site: Snapshot,
    estimator: Estimator = Estimator.AUTO,
    point_ids: Collection[int] | None = None,
    progress: Progress = quietly,
    settings: IndirectSettings = IndirectSettings(),
) -> tuple[dict[int, Estimates], list[str]]:
    """For these settlement points, or all of them. Also says why any gap has no estimate."""
    wanted = [point for point in site.settlement_points if point_ids is None or point.id in point_ids]
    records = {pit_id: PitRecord.of(site, pit_id) for pit_id in {point.pit_id for point in wanted}}
    found = {}
    reasons = {}
    for done, point in enumerate(wanted):
        record = records[point.pit_id]
        row = record.points.index(point)
        days: list[int] = []
        parts = []
        for gap in record.gaps(row):
            progress(done / len(wanted))
            try:
                parts.append(estimate_gap(site, record, row, gap, estimator, settings))
                days += gap
            except Refusal as refusal:
                reasons[point.id] = f"{site.pits[point.pit_id].name} {point.name}: {refusal}"
        if parts:
            found[point.id] = Estimates(record.days[days], *np.hstack(parts))
    return found, list(reasons.values())
