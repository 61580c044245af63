"""Whether a row heads a table, judged by what stands below it."""

from itertools import pairwise

from settlement_gui.importing.files.sheet import Cell, Entries, Sheet
from settlement_gui.importing.layout.cells import is_code, is_words
from settlement_gui.importing.layout.columns import (
    axes_in_corner,
)
from settlement_gui.importing.layout.row_kinds import (
    NEARBY,
    is_dates_row,
    is_remark_row,
    labelled_cells,
    names_columns,
    roles_in,
    texts_in,
)
from settlement_gui.importing.words.dates import heading_stamp, stamp_of
from settlement_gui.importing.words.headings import role_of
from settlement_gui.importing.words.names import has_digit, is_labelled
from settlement_gui.importing.words.roles import AXES, QUANTITIES, Role
from settlement_gui.importing.words.units import unit_in
from settlement_gui.importing.words.vocabulary import says

MOST_FACT_ROWS = 8
_LEAST_UNKNOWN_HEADINGS = 4  # a name, and the three columns that any arithmetic needs


def names_one_point(sheet: Sheet, row: int) -> bool:
    """Such as "Hole" beside CX1, among other labels and their values. Over figures, or in a run, names are headings."""
    entries = [*sheet.entries(row), (0, None)]
    for (_left, label), (column, name), (_right, after) in zip(
        entries, entries[1:], entries[2:], strict=False
    ):
        is_one_name = _is_a_name(name) and not _is_a_name(after)
        if is_one_name and isinstance(label, str) and role_of(label) in (Role.POINT, Role.LABEL):
            _column, side = next_entries(sheet, row)[0]
            is_over_figures = sheet.is_number[row + 1 : row + 2, column].any()
            return not is_over_figures or (is_words(side) and not has_digit(str(side)))
    return False


def _is_a_name(cell: Cell) -> bool:
    if not isinstance(cell, str) or not is_words(cell):
        return False
    return is_code(cell.lstrip(":： ")) or (has_digit(cell) and not role_of(cell) and not unit_in(cell))


def heads_table(sheet: Sheet, row: int) -> bool:
    entries = sheet.entries(row)
    if len(entries) == 1:
        return _heads_names(sheet, row) and not is_remark_row(entries)
    if is_remark_row(entries):
        return False
    if is_dates_row(entries):
        return not (
            says("date_decoy", str(entries[0][1]))
            or _has_figures_like_dates(sheet, row)
            or dates_one_survey(sheet, row)
        )
    roles = roles_in(entries)
    has_quantities = sum(role in QUANTITIES for role in roles) >= 2
    has_key = len(entries) >= 2 and not (AXES | {Role.LABEL}).isdisjoint(roles)
    return has_quantities or has_key or _heads_names(sheet, row) or _heads_figures(sheet, row)


def dates_one_survey(sheet: Sheet, row: int) -> bool:
    """Labelled dates head columns only if the headings below them come round again."""
    entries = sheet.entries(row)
    below = next_entries(sheet, row)
    labels = [
        label for label, value in labelled_cells(entries) if heading_stamp(value) and not heading_stamp(label)
    ]
    above = [
        str(sheet.cell(row - 1, column) or "") for column, cell in entries if row and heading_stamp(cell)
    ]
    has_labels_above = all(above) and any(says("date_label", text) for text in above)
    has_labels = len(labels) > 1 or has_labels_above or any(map(is_labelled, texts_in(entries)))
    return (
        is_dates_row(entries)
        and has_labels
        and names_columns(below)
        and len(set(texts_in(below))) == len(below)
    )


def _has_figures_like_dates(sheet: Sheet, row: int) -> bool:
    """A force may be the size of a serial date. Its row starts with a point's name, or is one of a run of dates."""
    entries = sheet.entries(row)
    column = next(column for column, cell in entries if heading_stamp(cell))
    if not sheet.is_number[row, column]:
        neighbours = [other for other in (row - 1, row + 1) if 0 <= other < sheet.height]
        is_in_a_run = any(stamp_of(sheet.cell(other, column)) for other in neighbours)
        return is_in_a_run and bool(sheet.is_number[row].any())
    first = str(entries[0][1])
    return column == entries[1][0] and not role_of(first) and is_code(first)


def _heads_names(sheet: Sheet, row: int) -> bool:
    """Names across, under an empty or unknown corner, with dates or quantities down the side."""
    if last_over_dates(sheet, row) is not None:
        return True
    side, below = next_entries(sheet, row)[0]
    has_corner = sheet.cell(row, side) is not None
    texts = texts_in(sheet.entries(row)[1:] if has_corner else sheet.entries(row))
    name_count = sum(has_digit(text) and not stamp_of(text) for text in texts)
    if name_count < (2 if has_corner else 1):
        return False
    return bool(stamp_of(below)) or (isinstance(below, str) and role_of(below) in QUANTITIES)


def _heads_figures(sheet: Sheet, row: int) -> bool:
    """Words over a point's name and its figures, though few or none of the words are known."""
    entries = sheet.entries(row)
    has_a_quantity = not QUANTITIES.isdisjoint(roles_in(entries))
    least = 2 if has_a_quantity else _LEAST_UNKNOWN_HEADINGS
    if len(entries) < least or row + 1 == sheet.height or is_code(entries[0][1]):
        return False
    if not all(is_words(cell) for _column, cell in entries):
        return False
    columns = [column for column, _cell in entries]
    has_name = any(is_code(sheet.cell(row + 1, column)) for column in columns[:2])
    date_count = sum(bool(stamp_of(sheet.cell(row + 1, column))) for column in columns)
    return has_name and sheet.is_number[row + 1, columns].sum() + date_count >= least - 1


def heads_depths(sheet: Sheet, row: int) -> bool:
    """Depths across, under an empty corner or one such as "date", with dates down the side."""
    labels = [role_of(str(entries[0][1])) for entries in (sheet.entries(row), next_entries(sheet, row))]
    has_corner_below = labels == [Role.DEPTH, Role.TIME]
    first_entries = next_entries(sheet, row + has_corner_below)[:NEARBY]
    side = next((column for column, cell in first_entries if stamp_of(cell)), None)
    if side is None or stamp_of(sheet.cell(row, side)):
        return False
    if not sheet.is_number[row + 1 : row + 1 + NEARBY].any():  # it is the date of a signature
        return False
    corner = sheet.cell(row, side)
    if corner is None:
        is_in_a_run = any(stamp_of(sheet.cell(above, side)) for above in range(max(row - NEARBY, 0), row))
        return side == first_entries[0][0] and not is_in_a_run
    return isinstance(corner, str) and bool(axes_in_corner(corner))


def has_depths_below(sheet: Sheet, row: int) -> bool:
    """Whether the next row has only a run of figures, which one heading of depth covers."""
    below = sheet.entries(row + 1) if row + 1 < sheet.height else ()
    if len(below) < NEARBY or below[0][0] <= sheet.entries(row)[0][0]:
        return False
    columns = [column for column, _cell in below]
    above, *others = (sheet.cell(row, column) for column in columns)
    return says("depth", str(above)) and not any(others) and bool(sheet.is_number[row + 1, columns].all())


def next_entries(sheet: Sheet, row: int) -> Entries:
    """Of the first of the next few rows that has any."""
    later = map(sheet.entries, range(row + 1, min(row + 1 + NEARBY, sheet.height)))
    return next(filter(None, later), ((0, None),))


def last_over_dates(sheet: Sheet, names_row: int) -> int | None:
    """Between a row of points' names and the first date may stand facts of each point, and more headings."""
    entries = sheet.entries(names_row)
    first_name = next(
        (left for (left, name), (_right, later) in pairwise(entries) if is_code(name) and is_code(later)), 0
    )
    for row in range(names_row + 1, min(names_row + 1 + MOST_FACT_ROWS, sheet.height) if first_name else 0):
        side = [cell for column, cell in sheet.entries(row) if column < first_name]
        if any(map(stamp_of, side)) and len(sheet.entries(row)) > len(side):
            return row - 1
        if not sheet.entries(row) or any(map(is_code, side)):
            break
    return None
