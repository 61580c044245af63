"""Moved."""

from settlement_gui.importing.words.items import item_hinted_by, item_named
from settlement_gui.importing.words.marks import status_in
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.units import unit_in, without_unit
from settlement_gui.importing.words.vocabulary import folded, says

__all__ = ["Role", "folded", "item_hinted_by", "item_named", "says", "status_in", "unit_in", "without_unit"]
