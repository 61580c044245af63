"""Sets a file's readings against each other and against those already held: new, the same, or revised."""

import numpy as np

from settlement_gui.domain.edit import Batch, ReadingKey
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import NO_READINGS, Readings, Source
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.findings import Weight, address
from settlement_gui.importing.history import History, keys_of
from settlement_gui.importing.observations import Figures
from settlement_gui.importing.part import Part
from settlement_gui.importing.sheets import Flags

_SAME_VALUE = 1e-6


class Intake:
    """What one file adds to the project's readings."""

    def __init__(self, site: Snapshot, history: History, is_repeat: bool) -> None:
        """A file that was imported before revises nothing, so it cannot undo its own reissue."""
        self.history = history
        self.batches: list[Batch] = []
        self.point_ids: set[int] = set()
        self.new_count = self.unchanged_count = 0
        self.revised_from: list[Readings] = []
        self.revised_to: list[Readings] = []
        self._site, self._is_repeat = site, is_repeat
        self._in_file, self._last = History(), NO_READINGS  # the last table joins only if another follows

    def without_repeats(self, part: Part, readings: Readings, cells: Figures) -> tuple[Readings, Figures]:
        """The first value for a point and time stands. A mark such as "/" yields to a value."""
        order = np.argsort(np.isnan(readings.value), kind="stable")
        _keys, firsts, inverse = np.unique(keys_of(readings)[order], return_index=True, return_inverse=True)
        standing = np.empty(len(readings), np.int64)
        standing[order] = order[firsts][inverse]
        self._in_file = self._in_file.including(self._last)
        earlier = self._in_file.at(readings)
        has_earlier = ~np.isnan(earlier.value) | (~np.isnat(earlier.time) & np.isnan(readings.value))
        is_second = has_earlier | (standing != np.arange(len(readings)))
        if is_second.any():
            first_value = np.where(np.isnan(earlier.value), readings.value[standing], earlier.value)
            reason = _("This is a second value for the same point and time in this file. The first was kept.")
            part.tell(
                Weight.LEFT_OUT,
                reason,
                is_second & (np.abs(readings.value - first_value) > _SAME_VALUE),
                cells,
            )
            readings, cells = readings[~is_second], cells[~is_second]
        self._last = readings
        return readings, cells

    def add(self, part: Part, readings: Readings, cells: Figures, source: Source) -> None:
        held = self.history.at(readings)
        is_new = np.isnat(held.time)
        is_chosen = is_new if is_new.all() else is_new | self._changes(part, held, readings, cells)
        self.new_count += int(is_new.sum())
        self.point_ids.update(readings.point_id.tolist())
        if is_chosen.any():
            chosen = readings if is_chosen.all() else readings[is_chosen]
            addresses = list(map(address, cells.row[is_chosen].tolist(), cells.column[is_chosen].tolist()))
            self.batches.append(Batch(chosen, source, addresses))
            self.history = self.history.including(chosen)

    def _changes(self, part: Part, held: Readings, readings: Readings, cells: Figures) -> Flags:
        """Which of the held readings are revised, or gain a level."""
        # An export prints corrected values, and an excluded reading stays so when its report comes again.
        gaps = [
            np.abs(value - readings.value)
            for value in (held.value, held.value + self._site.offsets(readings))
        ]
        is_alike = (np.minimum(*gaps) <= _SAME_VALUE) & (readings.status <= held.status)
        is_held = ~np.isnat(held.time)
        is_same = is_held & np.where(np.isnan(readings.value), held.status == readings.status, is_alike)
        self.unchanged_count += int(is_same.sum())

        differs = is_held & ~is_same
        is_stale = differs if self._is_repeat else self._was_overruled(readings, differs)
        reason = _("This value was imported before and has been corrected since. The correction stands.")
        part.tell(Weight.LEFT_OUT, reason, is_stale, cells)
        is_revised = differs & ~is_stale
        self.revised_from.append(held[is_revised])
        self.revised_to.append(readings[is_revised])

        is_identical = (held.status == readings.status) & (held.value == readings.value)
        gains_level = is_identical & ~np.isnan(readings.level_m) & (readings.level_m != held.level_m)
        return is_revised | (gains_level & (not self._is_repeat))

    def _was_overruled(self, readings: Readings, among: Flags) -> Flags:
        """Which of these values someone has typed over since they were imported."""
        found = np.zeros(len(readings), bool)
        for row in np.flatnonzero(among) if self._site.overruled else ():
            depth_m, value = _or_none(readings.depth_m[row]), _or_none(readings.value[row])
            key = ReadingKey(int(readings.point_id[row]), readings.time[row].item(), depth_m)
            found[row] = (key, value) in self._site.overruled
        return found


def _or_none(number: float) -> float | None:
    return None if np.isnan(number) else float(number)
