"""Which of a table's rows can give readings. The figures of the others are listed, or asked about."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import Floats, Times
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.groups import read_columns_of
from settlement_gui.importing.layout.row_keys import KeyColumn
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.places import Cells, Flags, any_in_row
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.vocabulary import says

Reporter = Callable[[str, Cells], None]


class RowKeys(Struct, frozen=True, eq=False):
    """What the key cells say of each row."""

    subjects: KeyColumn[tuple[str, str, str]]
    time: Times
    depth_m: Floats


def is_usable_row(table: SheetTable, rows: RowKeys, leave_out: Reporter) -> Flags:
    """Rows whose keys can be read. The figures of the others are listed."""
    is_unnamed = np.array([not name for name, _pit, _item in rows.subjects.values])[rows.subjects.codes]
    if Role.POINT in table.keys and is_unnamed.any():
        _require_one_row_each(table, is_unnamed)
    _require_labels_at_top(table)
    faults = [
        (Role.POINT, is_unnamed, N_("The row has no point name, or Excel has turned the name into a date.")),
        (Role.TIME, np.isnat(rows.time), N_("The row has no date that can be read.")),
    ]
    if Role.POINT not in table.keys:
        faults.append((Role.DEPTH, np.isnan(rows.depth_m), N_("The row has no depth.")))
    if not table.is_exact:
        reason = N_("The row was forecast or estimated, and not read.")
        faults.append((next(iter(table.keys)), _is_foreseen(table), reason))
    for role in table.keys if table.sheet.struck else ():
        struck_rows = [row for row, column in table.sheet.struck if column == table.keys[role]]
        faults.insert(
            0, (role, np.isin(table.rows, struck_rows), N_("The row's name or date is struck through."))
        )
    is_usable = np.ones(len(table.rows), bool)
    for role, is_bad, reason in faults:
        if role in table.keys and is_bad.any():
            bad_rows = table.rows[is_bad & is_usable]
            columns = np.array(table.figure_columns)
            found = Cells.where(table.sheet.is_number[np.ix_(bad_rows, columns)])
            cells = Cells(bad_rows[found.row], columns[found.column])
            is_most = 2 * len(cells) > table.sheet.is_number[np.ix_(table.rows, columns)].sum()
            if is_most and role is not Role.POINT and not table.sheet.struck:
                raise Question(_(reason), "marks", cells)  # it is the table that is not understood
            leave_out(_(reason), cells)
            is_usable &= ~is_bad
    return is_usable


def _require_labels_at_top(table: SheetTable) -> None:
    """One that was centred by hand does not show which rows it covers."""
    for column in (table.keys[role] for role in (Role.ITEM, Role.SET, Role.PIT) if role in table.keys):
        is_filled = table.sheet.filled[table.rows, column]
        if (
            not (table.is_exact or is_filled[0])
            and is_filled.sum() > 1
            and not (is_filled[1:] & is_filled[:-1]).any()
        ):
            message = _("It is unclear which rows these labels cover. Put each in its first row.")
            raise Question(message, "", [(row, column) for row in table.rows[is_filled].tolist()])


def _is_foreseen(table: SheetTable) -> Flags:
    """In a row with no figures, such a word may be of any of the others."""
    sheet = table.sheet
    words = [text for text in sheet.texts if says("not_observed", text)]
    if not words:
        return np.zeros(len(table.rows), bool)
    says_so = sheet.having(words)
    inside = slice(table.band.stop, table.rows[-1] + 2)
    is_loose = any_in_row(says_so[inside, table.span]) & ~any_in_row(sheet.is_number[inside, table.span])
    if loose := [(inside.start + row, table.span.start) for row in np.flatnonzero(is_loose).tolist()]:
        raise Question(_("Some of the figures are forecasts. Take them out of the table."), "", loose)
    return any_in_row(says_so[table.rows][:, table.unkeyed_columns])


def _require_one_row_each(table: SheetTable, is_unnamed: Flags) -> None:
    """A second full row of figures under most names is a second axis or gauge, and either row could be the reading."""
    sheet = table.sheet
    read = [column.index for column in read_columns_of(table.groups)]
    numbers = sheet.number_of_code[sheet.codes[table.rows][:, read]]
    is_in_use = ~np.isnan(numbers).all(axis=0)
    has_figures = any_in_row(np.abs(numbers) > 0) & ~any_in_row(np.isnan(numbers[:, is_in_use]))
    is_second = is_unnamed & has_figures & ~sheet.filled[table.rows, table.keys[Role.POINT]]
    is_second &= np.append(False, ~is_unnamed[:-1])
    if is_second.sum() >= 2 and 2 * is_second.sum() > (~is_unnamed).sum():
        message = _(
            "Each point has two rows of figures, such as X and Y, and nothing says which is the reading."
        )
        raise Question(
            message, "marks", [(int(row), table.keys[Role.POINT]) for row in table.rows[is_second]]
        )
