"""The base of every closed list that is stored by name and shown translated."""

from enum import StrEnum
from functools import cached_property
from typing import Self

from settlement_gui.domain.language import _


class Choice(StrEnum):
    """Members are declared as `NAME = "stored_name", N_("Label")`."""

    _label: str

    def __new__(cls, value: str, label: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_ = value
        member._label = label
        return member

    @cached_property
    def rank(self) -> int:
        """Its place in the list, from 0."""
        return list(type(self)).index(self)

    @property
    def label(self) -> str:
        return _(self._label)
