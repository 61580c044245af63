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
from settlement_gui.prediction.equivalents import equivalents
from settlement_gui.prediction.indirect import LEAST_PAIRS, IndirectModel
from settlement_gui.prediction.neighbours import LEAST_READINGS, PitRecord, follow_neighbours
from settlement_gui.prediction.options import Estimator, IndirectSettings, Scaling

MOST_PAIRS = 200  # the latest


@dataclass(frozen=True, eq=False)
class Pairs:
    """A pit's equivalent variables and one target, day by day, NaN where not yet read."""

    x: Floats
    y: Floats
    unit_mm: float  # what the target was divided by
    notes: Sequence[str]

    @classmethod
    def of(
        cls, site: Snapshot, record: PitRecord, target_mm: Floats, point: Point, scaling: Scaling
    ) -> "Pairs":
        by_limits_on = site.last_day if scaling is Scaling.CONTROL_VALUES else None
        unit_mm = site.limit(point.id, by_limits_on).total.below if by_limits_on else 1.0
        if unit_mm == np.inf:
            raise Refusal(_("Normalising by control values needs one for {point}.").format(point=point.name))
        found = equivalents(site, record, point, by_limits_on)
        if not found.values:
            raise Refusal(
                _("{pit} has none of the seven items that this model needs.").format(
                    pit=site.pits[point.pit_id].name
                )
            )
        return cls(np.array(list(found.values.values())).T, target_mm / unit_mm, unit_mm, found.notes)

    def usable(self, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """The days before `stop` to train on, and the variables that were read on most of them."""
        days = np.flatnonzero(~np.isnan(self.y[:stop]))[-MOST_PAIRS:]
        variables = np.flatnonzero((~np.isnan(self.x[days])).sum(axis=0) >= max(LEAST_PAIRS, len(days) / 2))
        days = days[~np.isnan(self.x[days][:, variables]).any(axis=1)]
        if len(days) < LEAST_PAIRS or not len(variables):
            raise Refusal(
                _(
                    "Too little data: this model needs {count} days on which the point and the instruments were both read."
                ).format(count=LEAST_PAIRS)
            )
        return days, variables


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
            raise Refusal(
                _("Too little data: an estimate needs {count} earlier readings.").format(count=LEAST_READINGS)
            )
        return found
    pairs = Pairs.of(site, record, record.values[row], record.points[row], settings.scaling)
    days, variables = pairs.usable(gap.start)
    model = IndirectModel(pairs.x[days][:, variables], pairs.y[days], settings)
    value = model.predict(pairs.x[gap.start : gap.stop, variables])[estimator] * pairs.unit_mm
    half = model.half_band(estimator) * pairs.unit_mm + 0.05
    return np.array([value, value - half, value + half])


def estimate_gaps(
    site: Snapshot,
    estimator: Estimator = Estimator.AUTO,
    point_ids: Collection[int] | None = None,
    progress: Progress = quietly,
) -> tuple[dict[int, Estimates], list[str]]:
    """For these settlement points, or all of them. Also says why any gap has no estimate."""
    wanted = [point for point in site.settlement_points if point_ids is None or point.id in point_ids]
    records = {pit_id: PitRecord.of(site, pit_id) for pit_id in {point.pit_id for point in wanted}}
    found, reasons = {}, {}
    for done, point in enumerate(wanted):
        progress(done / len(wanted))
        record, days, parts = records[point.pit_id], list[int](), []
        row = record.points.index(point)
        for gap in record.gaps(row):
            try:
                parts.append(estimate_gap(site, record, row, gap, estimator))
                days += gap
            except Refusal as refusal:
                reasons[point.id] = f"{site.pits[point.pit_id].name} {point.name}: {refusal}"
        if parts:
            found[point.id] = Estimates(record.days[days], *np.hstack(parts))
    return found, list(reasons.values())
