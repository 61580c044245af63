"""Each point's exceedances through the whole job, kept between refreshes and redone only from what changed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from settlement_gui.alerts.automated import AUTOMATED_READINGS
from settlement_gui.alerts.breaches import Exceedances
from settlement_gui.alerts.rules import NO_LEVEL, Judged, RowLimits, gauges
from settlement_gui.alerts.series import Series
from settlement_gui.alerts.stretch import Stretch, first_row_needed
from settlement_gui.domain.alert import Rule
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, counted, part_of, quietly
from settlement_gui.domain.rates import Rows
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot

# This bounds the memory that a cold start takes, and the time between two reports of progress.
_BATCH_ROWS = 100_000


class _Redo(NamedTuple):
    series: Series
    row: int  # the first to be judged again
    start: int  # of the stretch that this takes


def rule_for(rule: Rule, point: Point) -> Rule:
    """The total of a tilt that is read goes by the name of tilt."""
    return Rule.TILT if rule is Rule.TOTAL and point.item is Item.TILT else rule


def table_of(stretch: Stretch, rows: Rows, judged: Judged) -> Floats:
    """These rows, as judged, with the columns of `Exceedance`."""
    return np.column_stack([stretch.row[rows], stretch.timeline.time_s[rows], *judged])


@dataclass(frozen=True, eq=False)
class LevelHistory:
    """Every reading against the control values of its own day."""

    series: Mapping[int, Series] = field(default_factory=dict)  # of the points that have been read
    exceedances: Mapping[int, Mapping[Rule, Exceedances]] = field(default_factory=dict)
    rows_judged: int = 0  # in making this one from the one before

    def of(self, site: Snapshot, progress: Progress = quietly) -> Self:
        """The history of that site, with as much of this one as still stands."""
        all_series: dict[int, Series] = {}
        exceedances: dict[int, Mapping[Rule, Exceedances]] = {}
        redos = []
        for point in counted(site.points.values(), part_of(progress, 0, 0.3)):
            old = self.series.get(point.id)
            if not (series := Series.of(site, point, old)):
                continue
            all_series[point.id] = series
            common = series.rows_in_common(old) if old else 0
            if old and common == len(old.time_s) == len(series.time_s):
                exceedances[point.id] = self.exceedances[point.id]
            else:
                # A reading can show those before it to be automated.
                row = max(common - AUTOMATED_READINGS, 0)
                redos.append(_Redo(series, row, first_row_needed(series, row)))
        batches = list(_batches(redos))
        for done, batch in enumerate(batches):
            progress(0.3 + 0.7 * done / len(batches))
            exceedances |= self._redone(batch)
        return type(self)(all_series, exceedances, sum(len(redo.series.time_s) - redo.row for redo in redos))

    def _redone(self, redos: list[_Redo]) -> dict[int, Mapping[Rule, Exceedances]]:
        stretch = Stretch.of([redo.series for redo in redos], [redo.start for redo in redos])
        is_redone = stretch.row >= stretch.by_point(redo.row for redo in redos)
        fresh: dict[int, dict[Rule, Floats]] = defaultdict(dict)
        for gauge in gauges(stretch, RowLimits.of(stretch), is_history=True):
            judged = gauge.confirmed(stretch)
            rows = np.flatnonzero(is_redone & (judged.rank > NO_LEVEL))
            table = table_of(stretch, rows, judged.at(rows))
            places, starts = np.unique(stretch.place[rows], return_index=True)
            edges = [*starts.tolist(), len(rows)]
            for number, place in enumerate(places.tolist()):
                rule = rule_for(gauge.rule, redos[place].series.point)
                fresh[place][rule] = table[edges[number] : edges[number + 1]]
        return {redo.series.point.id: self._joined(redo, fresh[place]) for place, redo in enumerate(redos)}

    def _joined(self, redo: _Redo, fresh: Mapping[Rule, Floats]) -> dict[Rule, Exceedances]:
        """What was known of the rows before those redone, and what has been found in the rest."""
        joined = {rule: Exceedances(table) for rule, table in fresh.items()}
        for rule, old in self.exceedances.get(redo.series.point.id, {}).items():
            kept = old.before(redo.row)
            if rule in fresh:
                joined[rule] = Exceedances(np.concatenate([kept, fresh[rule]]))
            elif len(kept):
                joined[rule] = old if len(kept) == len(old.table) else Exceedances(kept)
        return joined


def _batches(redos: Iterable[_Redo]) -> Iterator[list[_Redo]]:
    batch: list[_Redo] = []
    rows = 0
    for redo in redos:
        batch.append(redo)
        rows += len(redo.series.time_s) - redo.start
        if rows >= _BATCH_ROWS:
            yield batch
            batch = []
            rows = 0
    if batch:
        yield batch
