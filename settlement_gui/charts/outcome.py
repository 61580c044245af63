"""The result of a study or a comparison."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from settlement_gui.charts.chart import Chart
from settlement_gui.domain.table import Table, Value

_PRINTED_DECIMALS = 4


@dataclass(frozen=True)
class Outcome:
    table: Table
    charts: Sequence[Chart]
    summary: str
    headline: str = ""

    def plain_table(self) -> tuple[list[str], list[list[Value]]]:
        """Headings on one line, and rows with their numbers rounded, for a command to print."""
        headings = [heading.replace("\n", " ") for heading in self.table.headings]
        return headings, [[_plain(value) for value in row] for row in self.table.rows]


def _plain(value: Value) -> Value:
    if not isinstance(value, float):
        return value
    return None if math.isnan(value) else round(float(value), _PRINTED_DECIMALS)
