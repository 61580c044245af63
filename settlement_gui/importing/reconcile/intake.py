"""Sets a file's readings against each other and against those already held: new, the same, or revised."""

from collections.abc import Sequence

import numpy as np

from settlement_gui.domain.addresses import Addresses
from settlement_gui.domain.edit import Batch, ReadingKey
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import NO_READINGS, Readings, Source, Status
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.convert.conversion import Conversion
from settlement_gui.importing.findings import Question, Weight
from settlement_gui.importing.history import History, keys_of
from settlement_gui.importing.meaning.signs import Placed
from settlement_gui.importing.places import Flags
from settlement_gui.importing.reconcile.issues import Issues

_SAME_VALUE = 1e-6
_MOST_ROUNDING = 0.5  # as a summary's figures may have
_LEAST_REVISED = 2
_MOST_RIVALS = 1 / 3  # of a table's values: more are another axis, gauge, pit or survey, and no slip


def overshadowed(placed: Sequence[Placed]) -> list[Flags]:
    """For each table of one item, its hidden observations whose point and time also stand in plain view."""
    if not any(entry.table.is_hidden.any() for entry in placed):
        return [entry.table.is_hidden for entry in placed]
    shown = [keys_of(where)[~table.is_hidden & table.is_written] for table, where, _usual in placed]
    return [
        table.is_hidden & np.isin(keys_of(where), np.concatenate(shown)) for table, where, _usual in placed
    ]


class Intake:
    """What one file adds to the project's readings."""

    def __init__(self, site: Snapshot, history: History, issues: Issues, is_repeat: bool) -> None:
        """A file that was imported before revises nothing, so it cannot undo its own reissue."""
        self.history = history
        self.batches: list[Batch] = []
        self.new_count = 0
        self.unchanged_count = 0
        self.revised_from: list[Readings] = []
        self.revised_to: list[Readings] = []
        self._site = site
        self._issues = issues
        self._is_repeat = is_repeat
        self.start_item()

    def start_item(self) -> None:
        """Tables of different items share no point, so the earlier ones need not be searched."""
        self._in_file = History()
        self._last = NO_READINGS  # it joins the others only if another table follows

    def without_repeats(self, conversion: Conversion, readings: Readings, is_kept: Flags) -> Flags:
        """The first value for a point and time stands. A mark such as "/" yields to a value, as an excluded one does."""
        self._in_file = self._in_file.including(self._last)
        earlier = self._in_file.at(readings)
        is_blank = np.isnan(readings.value)
        is_second = ~np.isnan(earlier.value) | (~np.isnat(earlier.time) & is_blank)
        first_value = earlier.value
        if _has_repeats(readings):
            order = np.argsort(
                (readings.status != Status.OK) + is_blank.astype(int) + 3 * ~is_kept, kind="stable"
            )
            _keys, firsts, inverse = np.unique(
                keys_of(readings)[order], return_index=True, return_inverse=True
            )
            standing = np.empty(len(readings), np.int64)
            standing[order] = order[firsts][inverse]
            is_second |= standing != np.arange(len(readings))
            first_value = np.where(np.isnan(first_value), readings.value[standing], first_value)
        is_second &= is_kept
        if is_second.any():
            differs = (np.abs(readings.value - first_value) > _SAME_VALUE) & (readings.status == Status.OK)
            rival_count = (is_second & differs).sum()
            if rival_count > 1 and rival_count >= _MOST_RIVALS * (is_kept & ~is_blank).sum():
                message = _(
                    "Most points have two values for one time, and nothing says which is the reading."
                )
                raise Question(message, "marks", conversion.table.cells.among(is_second & differs))
            reason = _("This is a second value for the same point and time in this file. The first was kept.")
            conversion.tell(Weight.LEFT_OUT, reason, is_second & differs)
            conversion.tell(
                Weight.NOTE,
                _("This repeats a reading of the same file."),
                is_second & ~differs & (readings.status == Status.OK),
            )
        is_kept = is_kept & ~is_second
        self._last = readings if is_kept.all() else readings[is_kept]
        return is_kept

    def add(self, conversion: Conversion, readings: Readings, is_kept: Flags, source: Source) -> None:
        held = conversion.known.history.at(readings)
        is_chosen = is_kept & np.isnat(held.time)
        self.new_count += int(is_chosen.sum())
        if (is_chosen != is_kept).any():
            is_chosen |= self._changes(conversion, held, readings, is_kept & ~is_chosen)
        if is_chosen.any():
            cells = conversion.table.cells
            rows = slice(None) if is_chosen.all() else is_chosen
            self.batches.append(Batch(readings[rows], source, Addresses(cells.row[rows], cells.column[rows])))
            self.history = self.history.including(readings[rows])

    def _changes(self, conversion: Conversion, held: Readings, readings: Readings, is_held: Flags) -> Flags:
        """Which of the held readings are revised, or gain a level."""
        # An export prints corrected values, and an excluded reading stays so when its report comes again.
        is_alike = np.abs(held.value - readings.value) <= _SAME_VALUE
        if self._site.corrections:
            is_alike |= np.abs(held.value + self._site.offsets(readings) - readings.value) <= _SAME_VALUE
        is_alike &= readings.status <= held.status
        is_same = is_held & np.where(np.isnan(readings.value), held.status == readings.status, is_alike)
        self.unchanged_count += int(is_same.sum())

        is_lost = _is_unsaid(conversion, held, readings) & is_held
        differs = is_held & ~is_same & ~is_lost
        is_stale = differs if self._is_repeat else self._was_overruled(readings, differs)
        conversion.tell(
            Weight.LEFT_OUT,
            _("This value was imported before and has been corrected since. The correction stands."),
            is_stale,
        )
        is_older = differs & ~is_stale
        if is_older.any():
            is_older &= self._issues.are_superseded(readings)
        conversion.tell(
            Weight.LEFT_OUT, _("A file that was saved later gives another value, which stands."), is_older
        )
        is_revised = differs & ~is_stale & ~is_older
        _require_reissue(conversion, held, readings, is_held, is_revised)
        self.revised_from.append(held[is_revised])
        self.revised_to.append(readings[is_revised])

        is_identical = is_held & (held.status == readings.status) & (held.value == readings.value)
        gains_level = ~np.isnan(readings.level_m) & (readings.level_m != held.level_m)
        gains_level |= ~np.isnan(readings.initial_level_m) & (
            readings.initial_level_m != held.initial_level_m
        )
        gains_level &= is_identical & (not self._is_repeat)
        if gains_level.any():
            gains_level &= ~self._issues.are_superseded(readings)
        return is_revised | gains_level

    def _was_overruled(self, readings: Readings, among: Flags) -> Flags:
        """Which of these values someone has typed over since they were imported."""
        found = np.zeros(len(readings), bool)
        for row in np.flatnonzero(among) if self._site.overruled else ():
            key = ReadingKey(
                int(readings.point_id[row]), readings.time[row].item(), _or_none(readings.depth_m[row])
            )
            found[row] = (key, _or_none(readings.value[row])) in self._site.overruled
        return found


def _is_unsaid(conversion: Conversion, held: Readings, readings: Readings) -> Flags:
    """A word or a broken formula does not unsay a reading of an earlier day, nor a dash one of another form."""
    extract = conversion.table.extract
    is_blanked = np.isnan(readings.value) & ~np.isnan(held.value)
    is_earlier = readings.time < readings.time.max()
    is_broken = is_earlier & (readings.status == Status.UNREADABLE)
    if extract.is_reissue or extract.is_exact:
        return is_blanked & is_broken
    is_skipped = (readings.status == Status.NOT_MEASURED) & (not conversion.known.is_known_form)
    is_unsaid = is_blanked & (is_earlier | is_skipped)
    message = _("This has no figure, where the project has a reading. The reading stands.")
    conversion.tell(Weight.LEFT_OUT, message, is_unsaid & ~is_broken)
    return is_unsaid


def _require_reissue(
    conversion: Conversion, held: Readings, readings: Readings, is_held: Flags, is_revised: Flags
) -> None:
    """A report that differs in every reading may be of another pit, firm or day. In a new form, it probably is."""
    extract = conversion.table.extract
    is_compared = is_held & ~np.isnan(held.value) & ~np.isnan(readings.value)
    if extract.is_reissue or extract.is_exact or not extract.observations.is_one_time:
        return
    if is_compared.sum() < _LEAST_REVISED or not is_revised[is_compared].all():
        return
    message = _(
        "Every reading differs from the one held for this time. The report may be of another pit, firm or day."
    )
    is_answered = extract.choices.pit or extract.choices.date
    is_rounded = np.abs(held.value - readings.value)[is_compared].max() <= _MOST_ROUNDING
    if not (conversion.known.is_known_form or is_answered or is_rounded):
        advice = _("Give its pit or its date.")
        raise Question(f"{message} {advice}", "pit", conversion.table.cells.among(slice(1)))
    conversion.tell(Weight.WARNING, message, is_compared)


def _has_repeats(readings: Readings) -> bool:
    """Keys that differ may collide here, which only costs a closer look."""
    depths = np.fmax(readings.depth_m * 1000, 0).astype(np.int64)
    mixed = np.sort(readings.point_id + readings.time.view(np.int64) + (depths << 36))
    return bool((mixed[1:] == mixed[:-1]).any())


def _or_none(number: float) -> float | None:
    return None if np.isnan(number) else float(number)
