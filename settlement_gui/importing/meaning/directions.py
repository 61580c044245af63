"""Gives their signs to totals that are written as sizes, beside a column of directions."""

import numpy as np
from msgspec.structs import replace

from settlement_gui.domain.language import N_, _
from settlement_gui.importing.findings import Question
from settlement_gui.importing.meaning.interpretation import Interpretation
from settlement_gui.importing.words.marks import CellMark
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.sign_notes import POSITIVE_AND_NEGATIVE
from settlement_gui.importing.words.units import kind_of
from settlement_gui.importing.words.vocabulary import mentions, says

PUT_SIGNS = N_(
    "The figures have no signs, and other cells give their directions. Put the signs in the figures."
)


def with_directions(table: Interpretation) -> Interpretation:
    """Figures that have signs of their own stand as they are."""
    item = table.item
    if not (table.has(Role.DIRECTION) and item.is_total):
        _require_one_way(table)
        return table
    sizes = table.figures[table.source]
    column = table.figures[Role.DIRECTION]
    positive, negative = (
        (CellMark.UP, CellMark.DOWN) if item.is_vertical else (CellMark.INWARD, CellMark.OUTWARD)
    )
    is_negative = column.mark == negative
    is_directed = is_negative | (column.mark == positive)
    is_of_other_axis = (column.mark >= CellMark.UP).any() and not is_directed.any()
    if is_negative.any() and says("legend_positive", column.heading.text):
        message = _("The positive direction differs from row to row, or from the usual one.")
        raise Question(message, "columns", [(table.extract.outline.band.stop - 1, column.last_column)])
    words = column.heading.text
    lacks_one = ((sizes.number > 0) & ~is_directed).any()
    is_one_way = is_directed.any() and not (
        is_negative.any() or (lacks_one and says("only_direction", words))
    )
    if (sizes.known < 0).any() or is_of_other_axis or is_one_way:
        return table
    may_be_of_changes = table.has(Role.CHANGE) and not mentions(words, "total")
    if may_be_of_changes or lacks_one or not says("direction_heading", words):
        if table.source is Role.LEVEL:
            return table
        raise Question(_(PUT_SIGNS), "columns", [(table.extract.outline.band.stop - 1, column.last_column)])
    is_figure = ~np.isnan(sizes.number)
    signed = replace(
        sizes,
        number=np.where(is_negative, -sizes.number, sizes.number),
        mark=np.where(is_figure, np.int8(CellMark.ARROW), sizes.mark),
    )
    return replace(table, figures={**table.figures, table.source: signed})


def _require_one_way(table: Interpretation) -> None:
    """Wherever they stand, words for both ways show that unsigned figures are only sizes."""
    ways = POSITIVE_AND_NEGATIVE.get(table.item.direction)
    if not (ways and table.extract.ways.issuperset(ways)) or table.extract.choices.columns:
        return
    has_own_direction = table.source is Role.LEVEL and kind_of(table.item.unit) == "mm"  # a level or a width
    if not (has_own_direction or (table.figures[table.source].known < 0).any()):
        raise Question(_(PUT_SIGNS), "columns", table.cells.among(slice(1)))
