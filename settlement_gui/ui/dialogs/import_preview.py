"""Moved."""

from settlement_gui.ui.import_preview.dialog import ImportPreview

__all__ = ["ImportPreview"]
