"""Every time that one rule was broken, so that none goes unraised, in whatever order the readings arrived."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from settlement_gui.domain.alert import Alert, AlertEvent, Peaks
from settlement_gui.domain.readings import Floats, Times

WORSE_BY_SHARE = 0.1  # a red alarm is raised again each time it grows by this much of its limit


def worst_row(shares: Floats, start: int, stop: int | None = None) -> int:
    """The latest of equals."""
    chosen = shares[start:stop]
    return start + len(chosen) - 1 - int(chosen[::-1].argmax())


@dataclass(frozen=True, eq=False)
class Breaches:
    """A breach is a run of readings at or past the limit. It is known by the time of its peak."""

    time: Times
    shares: Floats
    alert_at: Callable[[int], Alert]

    @cached_property
    def _runs(self) -> list[tuple[int, int, int]]:
        """The first row, the peak and the last row of each."""
        edges = np.flatnonzero(np.diff(self.shares >= 1, prepend=False, append=False)).reshape(-1, 2)
        return [(start, worst_row(self.shares, start, stop), stop - 1) for start, stop in edges.tolist()]

    @property
    def peaks(self) -> Peaks:
        return tuple((self.time[peak].item(), float(self.shares[peak])) for _first, peak, _last in self._runs)

    def still_showing(self, event: AlertEvent) -> Alert | None:
        """The alarm that this event raised, unless its reading has been corrected since."""
        rows = np.flatnonzero((self.time == np.datetime64(event.reading_time)) & (self.shares == event.share))
        return self.alert_at(int(rows[0])) if len(rows) else None

    def unseen(self, turns: Sequence[AlertEvent]) -> tuple[Alert | None, bool]:
        """The worst red reading that none of these events knew of, and whether it is a breach of its own."""
        known = dict(
            sorted(peak for each in turns for peak in ((each.reading_time, each.share), *each.peaks))
        )
        seen = max((each.reading_time for each in turns), default=datetime.min)
        separate = []
        for rows in self._runs:
            first, peak, last = self.time[list(rows)].tolist()
            is_known = round(self.shares[rows[1]] - known.get(peak, 0), 9) < WORSE_BY_SHARE
            if not is_known and (peak <= seen or not any(first <= time <= last for time in known)):
                separate.append(rows[1])
        if separate:
            return self.alert_at(max(reversed(separate), key=self.shares.__getitem__)), True
        later = int(self.time.searchsorted(np.datetime64(seen), "right"))
        is_red = self.shares[later:].max(initial=0) >= 1
        return self.alert_at(worst_row(self.shares, later)) if is_red else None, False
