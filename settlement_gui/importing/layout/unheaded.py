"""Asks about columns of figures whose headings are missing, or cannot be read."""

from collections.abc import Mapping, Sequence

from settlement_gui.domain.language import _
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.body import Body
from settlement_gui.importing.layout.columns import Column
from settlement_gui.importing.layout.groups import ColumnGroup, figure_columns_of, read_columns_of
from settlement_gui.importing.words.roles import Role


def require_no_further_headings(
    body: Body, keys: Mapping[Role, int], groups: Sequence[ColumnGroup], columns: Sequence[Column]
) -> None:
    """Dates such as 11.3 and 11.5 look like figures. They stand where one heading covers several columns."""
    if Role.POINT not in keys or not body.rows:
        return
    row = body.rows.start
    is_number = body.sheet.is_number[row]
    if body.sheet.filled[row, keys[Role.POINT]] or not is_number.any():
        return
    headed = figure_columns_of(groups)
    unheaded = [column.index for column in columns if not column.texts and is_number[column.index]]
    if any(index - 1 in headed for index in unheaded):
        message = _("The first row has figures but names no point. If they are dates, write them in full.")
        raise Question(message, "marks", [(row, index) for index in unheaded])


def require_headings(body: Body, groups: Sequence[ColumnGroup], columns: Sequence[Column]) -> None:
    """Full columns with no heading may be more readings, or the decimals of figures that were cut at their commas."""
    read = read_columns_of(groups)
    bare = {column.index: column for column in columns if _is_bare(column, body)}
    if not (bare and read):
        return
    runs = [column.index + 1 for column in read if {column.index + 1, column.index + 2} <= bare.keys()]
    later = [column for column in bare.values() if column.index > read[-1].index]
    is_cut = not any((body.figures(column) % 1).any() for column in (*read, *later))
    if starts := runs or [column.index for column in later if is_cut]:
        places = [(body.rows.start, index) for index in starts]
        raise Question(_("These columns have figures but no heading."), "marks", places)


def _is_bare(column: Column, body: Body) -> bool:
    is_headed = column.texts or column.stamp or column.number is not None
    return not is_headed and 2 * len(body.figures(column)) > len(body.sampled(column))


def require_dates(body: Body, columns: Sequence[Column]) -> None:
    """Among columns of dates, one whose month is not known would be lost."""
    years = {str(column.stamp.year) for column in columns if column.stamp and column.stamp.year}
    undated = [
        column
        for column in columns
        if years and not (column.stamp or column.role) and body.has_figures(column)
        if years.intersection(column.words.split())
    ]
    if undated:
        places = [(body.rows.start - 1, column.index) for column in undated]
        raise Question(_("These dates cannot be read. Write them in figures."), "", places)
