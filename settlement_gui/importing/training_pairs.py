"""Moved."""

from settlement_gui.importing.native.training_pairs import read_pairs

__all__ = ["read_pairs"]
