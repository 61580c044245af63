"""Moved."""

from settlement_gui.importing.words.dates import clock_of, day_first_in, moments, stamp_of

__all__ = ["clock_of", "day_first_in", "moments", "stamp_of"]
