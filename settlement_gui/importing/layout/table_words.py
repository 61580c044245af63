"""What the words inside a table say of it as a whole."""

import numpy as np

from settlement_gui.importing.layout.row_kinds import NEARBY
from settlement_gui.importing.layout.surroundings import Surroundings
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.places import Place
from settlement_gui.importing.words.dates import heading_stamp
from settlement_gui.importing.words.marks import way_named
from settlement_gui.importing.words.roles import REMARKS, Role
from settlement_gui.importing.words.sign_notes import signs_in
from settlement_gui.importing.words.vocabulary import first_said

_MOST_SEARCHED_REMARKS = 200


def date_over_columns(table: SheetTable) -> Place | None:
    stamps = {group.head.stamp for group in table.groups}
    if len(stamps) > 1:
        return None
    places = ((row, column) for row in table.band for column in table.span)
    return next((place for place in places if heading_stamp(table.sheet.cell(*place)) in stamps), None)


def sign_notes_inside(table: SheetTable) -> list[str]:
    """A note may stand in a heading, among the remarks or the items, or beside the table."""
    if table.is_exact:
        return []
    texts = [text for column in table.columns for text in column.texts]
    for column in table.columns:
        if column.role in REMARKS | {Role.ITEM, None}:
            codes = table.sheet.codes[table.rows, column.index]
            texts += map(str, table.sheet.decoded(codes[np.flatnonzero(codes)[:_MOST_SEARCHED_REMARKS]]))
    return list(filter(signs_in, dict.fromkeys(texts)))


def ways_inside(table: SheetTable) -> frozenset[str]:
    """In its rows, or in those of words just below them."""
    sheet = table.sheet
    if table.is_exact or not any(map(way_named, sheet.texts)):
        return frozenset()
    codes = sheet.codes[table.band.stop : table.rows[-1] + 1 + NEARBY, table.unkeyed_columns]
    return frozenset(filter(None, map(way_named, sheet.decoded(np.unique(codes)))))


def words_down_the_side(table: SheetTable) -> list[str]:
    """The heading of the points, and the labels of any rows of quantities."""
    words = [column.words for column in table.columns if column.role is Role.POINT]
    if Role.QUANTITY in table.keys:
        codes = np.unique(table.sheet.codes[table.rows, table.keys[Role.QUANTITY]])
        words += map(str, table.sheet.decoded(codes))
    return words


def item_of_points(table: SheetTable, around: Surroundings) -> list[str]:
    """Under another table and with no title of its own, a column of "crack gauges" says what they measure."""
    words = (column.words for column in table.columns if column.role is Role.POINT)
    return [text for text in words if around.is_untitled and first_said("item", text)]
