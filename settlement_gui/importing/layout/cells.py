"""What kind of text a single cell holds."""

import re

from settlement_gui.importing.files.sheet import Cell
from settlement_gui.importing.words.dates import clock_of, stamp_of
from settlement_gui.importing.words.marks import is_mark
from settlement_gui.importing.words.names import clean_name, code_in
from settlement_gui.importing.words.numbers import typed_number
from settlement_gui.importing.words.vocabulary import remembered


@remembered
def is_words(cell: Cell) -> bool:
    return isinstance(cell, str) and not typed_number(cell) and not stamp_of(cell) and not is_mark(cell)


def is_clock(cell: Cell) -> bool:
    return not stamp_of(cell) and clock_of(cell) is not None


@remembered
def is_code(cell: Cell) -> bool:
    return (
        isinstance(cell, str)
        and cell != ""
        and is_words(cell)
        and _closed_up(cell) == code_in(_closed_up(cell))
    )


def _closed_up(name: str) -> str:
    """BSM 1 is a code, as BSM1 is."""
    return re.sub(r"^([A-Z]{1,4}) (?=\d)", r"\1", clean_name(name))
