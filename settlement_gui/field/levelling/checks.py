"""What can be said of one line by itself: its records against the instrument's, its sights and its typed heights."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from settlement_gui.domain.language import _, listed
from settlement_gui.field.cells import spelling
from settlement_gui.field.levelling.lines import LevelLine, SetUp, Sight
from settlement_gui.field.levelling.marks import Book
from settlement_gui.field.levelling.standards import Standard

_ROUNDING_MM = 0.25  # four figures, each recorded to 0.1 mm at worst, and a little more
_TYPING_MM = 0.1  # a typed height may leave off the last decimal


def record_faults(line: LevelLine, standard: Standard) -> tuple[list[str], list[str]]:
    """Signs that records are missing or altered: those that spoil the line, and those too small to."""
    faults = []
    remarks = []
    for row, step_mm in _unexplained_steps(line):
        message = _("Row {row}: the instrument's height differs by {step:.2f} mm from what the sights give.")
        text = message.format(row=row, step=abs(step_mm))
        if standard.allows(step_mm, len(line.set_ups)):
            remarks.append(text)
        else:
            faults.append(text + " " + _("Records are missing or were altered."))
    for before, set_up in pairwise(line.set_ups):
        fore = before.fores[0]
        back = set_up.backs[0]
        if fore.name and back.name and spelling(fore.name) != spelling(back.name):
            message = _("Row {row}: the backsight is to {back}, and the foresight before it was to {fore}.")
            remarks.append(message.format(row=back.row, back=back.name, fore=fore.name))
    if line.stated_set_ups not in (None, len(line.set_ups)):
        message = _("The instrument counted {stated} set-ups, and the file has {found}.")
        faults.append(message.format(stated=line.stated_set_ups, found=len(line.set_ups)))
    return faults, remarks


def _unexplained_steps(line: LevelLine) -> Iterator[tuple[int, float]]:
    """Rows at which the instrument's running height moves by other than the sights, and by how many mm."""
    height_m = line.start_m
    for set_up in line.set_ups:
        if height_m is None:
            height_m = set_up.stated_m
            continue
        sighted = [
            (sight.row, sight.stated_m, height_m + set_up.back_m - sight.staff_m)
            for sight in set_up.intermediates
        ]
        height_m += set_up.rise_m
        for row, stated_m, worked_m in [*sighted, (set_up.stated_row, set_up.stated_m, height_m)]:
            if stated_m is not None and abs(stated_m - worked_m) * 1000 > _ROUNDING_MM:
                yield row, (stated_m - worked_m) * 1000
        if set_up.stated_m is not None:
            height_m = set_up.stated_m


def sight_remarks(line: LevelLine, standard: Standard) -> Iterator[str]:
    long_rows = [
        sight.row
        for set_up in line.set_ups
        for sight in (*set_up.backs, *set_up.intermediates, *set_up.fores)
        if (sight.length_m or 0) > standard.longest_sight_m
    ]
    if long_rows:
        message = _("Sights longer than {most:g} m, in rows {rows}.")
        yield message.format(most=standard.longest_sight_m, rows=_rows(long_rows))
    uneven = [set_up for set_up in line.set_ups if _imbalance_m(set_up) > standard.back_less_fore_m]
    if uneven:
        message = _("Back and fore sights differ in length by more than {most:g} m, in rows {rows}.")
        yield message.format(most=standard.back_less_fore_m, rows=_rows(list(map(_first_row, uneven))))
    # A set-up that is read twice is a loop of two.
    unsteady = [set_up for set_up in line.set_ups if not standard.allows(_station_difference_mm(set_up), 2)]
    if unsteady:
        message = _("A set-up's two rises differ by more than {most:.2f} mm, in rows {rows}.")
        yield message.format(most=standard.allowed_mm(2), rows=_rows(list(map(_first_row, unsteady))))


def _imbalance_m(set_up: SetUp) -> float:
    back_m = _length_m(set_up.backs)
    fore_m = _length_m(set_up.fores)
    return abs(back_m - fore_m) if back_m and fore_m else 0


def _length_m(sights: list[Sight]) -> float:
    return fmean([sight.length_m or 0 for sight in sights])


def _station_difference_mm(set_up: SetUp) -> float:
    first_m = set_up.backs[0].staff_m - set_up.fores[0].staff_m
    last_m = set_up.backs[-1].staff_m - set_up.fores[-1].staff_m
    return (first_m - last_m) * 1000


def _first_row(set_up: SetUp) -> int:
    return min(set_up.backs[0].row, set_up.fores[0].row)


def _rows(rows: list[int]) -> str:
    return listed([str(row) for row in sorted(rows)], most=6)


def typing_remarks(line: LevelLine, book: Book) -> Iterator[str]:
    """Typed heights that are not the benchmarks'. A line may start from 0 and close on 0."""
    for name, typed_m in dict.fromkeys([(line.marks[0], line.start_m), (line.marks[-1], line.end_m)]):
        known_m = book.benchmarks_m.get(book.keys[name])
        if typed_m and known_m is not None and abs(typed_m - known_m) * 1000 > _TYPING_MM:
            message = _("{mark} was typed as {typed:.4f} m. Its known height of {known:.4f} m is used.")
            yield message.format(mark=name, typed=typed_m, known=known_m)
