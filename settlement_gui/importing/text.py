"""Moved."""

from settlement_gui.importing.words.names import clean_name, likeness, spelling
from settlement_gui.importing.words.numbers import numbers_among, typed_number

__all__ = ["clean_name", "likeness", "numbers_among", "spelling", "typed_number"]
