"""A table as plain data, for showing, copying and exporting."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

Value = str | int | float | date | None


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Value]]
    decimals: int = 2


def inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula when it arrives by CSV or the clipboard."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
