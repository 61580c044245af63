"""Moved."""

from settlement_gui.importing.files.opening import read_sheets

__all__ = ["read_sheets"]
