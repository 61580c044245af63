"""Readings that leapt away and came straight back. Once they have come back, no model sees them."""

from dataclasses import dataclass

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.panel import Integers

_LONGEST_SPIKE = 2  # readings
_LEAST_LEAP = 1.5  # scaled units
_LEAP_IN_USUAL_STEPS = 6  # the leap, out and back, against the median of the steps before
_STEPS_COMPARED = 9
_LEAST_STEPS = 3


@dataclass(frozen=True, eq=False)
class Spikes:
    rows: Integers
    columns: Integers
    ended_columns: Integers  # of the reading that came back, before which nobody could tell

    @classmethod
    def found_in(cls, values: Floats) -> "Spikes":
        """`values` is points by days, in scaled units."""
        cells = np.flatnonzero(~np.isnan(values))
        read = values.ravel()[cells]
        steps = np.diff(read, prepend=np.nan)
        leaps = np.flatnonzero(np.abs(steps) >= _LEAST_LEAP)
        leaps = leaps[leaps > _LEAST_STEPS]

        def row_at(places: Integers) -> Integers:
            return cells.take(places, mode="clip") // values.shape[1]

        leaps = leaps[row_at(leaps - _LEAST_STEPS - 1) == row_at(leaps)]
        earlier = leaps[:, None] - np.arange(1, _STEPS_COMPARED + 1)
        is_own = (earlier > 0) & (row_at(earlier - 1) == row_at(leaps)[:, None])
        sizes = np.sort(np.where(is_own, np.abs(steps.take(earlier, mode="clip")), np.inf), axis=1)
        usual = sizes[np.arange(len(leaps)), is_own.sum(axis=1) // 2]
        least = np.maximum(_LEAP_IN_USUAL_STEPS * usual, _LEAST_LEAP)

        spiked = []
        ended = []
        is_open = np.abs(steps[leaps]) >= least
        for length in range(1, _LONGEST_SPIKE + 1):
            ends = leaps + length
            is_open &= (ends < len(read)) & (row_at(ends) == row_at(leaps))
            back = -steps.take(ends, mode="clip") * np.sign(steps[leaps])
            left = np.abs(read.take(ends, mode="clip") - read[leaps - 1])
            has_ended = is_open & (back >= least) & (left < back / 2)
            is_open &= ~has_ended
            for offset in range(length):
                spiked.append(leaps[has_ended] + offset)
                ended.append(ends[has_ended])
        rows, columns = np.divmod(cells[np.concatenate(spiked)], values.shape[1])
        return cls(rows, columns, cells[np.concatenate(ended)] % values.shape[1])

    def removed_from(self, values: Floats, today: int) -> Floats:
        """The values up to a column, without the spikes that had ended by then."""
        known = values[:, : today + 1].copy()
        has_ended = self.ended_columns <= today
        known[self.rows[has_ended], self.columns[has_ended]] = np.nan
        return known
