"""A report as plain data, which the xlsx and PDF writers both lay out."""

from collections.abc import Sequence
from dataclasses import dataclass

from settlement_gui.charts.chart import Chart
from settlement_gui.domain.table import Table


@dataclass(frozen=True)
class Facts:
    """Labelled values, several to a line."""

    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Passage:
    label: str
    text: str


@dataclass(frozen=True)
class Signatures:
    """Always blank: people sign them."""

    labels: Sequence[str]


Block = Facts | Passage | Table | Chart | Signatures


@dataclass(frozen=True)
class Part:
    """A sheet of the workbook, and a run of pages in the PDF."""

    name: str
    title: str
    subtitle: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    parts: Sequence[Part]
