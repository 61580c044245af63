"""Moved."""

from settlement_gui.importing.native.site_workbook import log_value, typed_soils

__all__ = ["log_value", "typed_soils"]
