"""The result of a study or a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass

from settlement_gui.charts.chart import Chart
from settlement_gui.domain.table import Table


@dataclass(frozen=True)
class Outcome:
    table: Table
    charts: Sequence[Chart]
    summary: str
    headline: str = ""
