"""A table as plain data, for showing, copying and exporting."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from settlement_gui.domain.readings import time_text

Value = str | int | float | date | None


class Slight(float):
    """A figure that would print as 0, but is not."""


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Value]]
    decimals: int | Sequence[int] = 2  # for all columns, or for each

    def places(self, column: int) -> int:
        return self.decimals if isinstance(self.decimals, int) else self.decimals[column]

    def text(self, value: Value, column: int) -> str:
        if isinstance(value, Slight):
            return "<1"
        if isinstance(value, float):
            return "" if math.isnan(value) else f"{value:z.{self.places(column)}f}"
        if isinstance(value, datetime):
            return time_text(value)
        return "" if value is None else str(value)


def inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula when it arrives by CSV or the clipboard."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
