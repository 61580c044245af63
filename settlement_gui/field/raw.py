"""What comes in from the field, what the user can say about it, and what is made of it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.record import digest_of
from settlement_gui.domain.site import Pit, Point
from settlement_gui.domain.survey import Method
from settlement_gui.field.cells import Cells
from settlement_gui.field.levelling.dini import is_dini, read_dini
from settlement_gui.field.levelling.gsi import is_gsi, read_gsi
from settlement_gui.field.levelling.lines import LevelFile
from settlement_gui.field.raw_tables import RawTable
from settlement_gui.field.recognising import Known, find_table

if TYPE_CHECKING:  # importing a plain report need not load these
    from settlement_gui.field.levelling.closure import Closure
    from settlement_gui.field.reduction import Lack

LEVEL_SUFFIXES = (".dat", ".gsi", ".m5")


@dataclass(frozen=True, eq=False)
class Raw:
    """A level's file, or one sheet's table."""

    file: str  # the name, without its folder
    data: bytes
    sheet: str
    content: LevelFile | RawTable

    @cached_property
    def digest(self) -> str:
        return digest_of(self.data)


def raw_file(name: str, data: bytes) -> Raw | None:
    """A level's file, known by its content. One that is cut off or damaged is refused."""
    if is_dini(data):
        return Raw(name, data, "", read_dini(data))
    return Raw(name, data, "", read_gsi(data)) if is_gsi(data) else None


def raw_sheet(
    name: str,
    data: bytes,
    sheet: str,
    cells: Cells,
    is_expected: bool = False,
    hidden_rows: Collection[int] = (),
    known: Known | None = None,
) -> Raw | None:
    table = find_table(cells, is_expected, hidden_rows, known or Known())
    return Raw(name, data, sheet, table) if table else None


@dataclass(frozen=True)
class Asked:
    """A blank leaves it to the file."""

    pit: str | None = None
    item: Item | None = None
    date: datetime | None = None  # for observations that have none
    likely_date: datetime | None = None  # the same, unless a table's title or its file's name has one
    day_first: bool | None = None
    accept_reason: str | None = None  # why lines that fail, and figures far from the last, are to be stored
    carry_on: bool | None = None  # a first raw survey stands for the last total that reports gave
    likely_pit: str | None = None  # for names that several pits use, where the file names no pit
    same_as: Mapping[str, str] = field(default_factory=dict)  # the point that a name in the file means


Weight = Literal["question", "held_back", "left_out", "warning", "note"]


class RawFinding(NamedTuple):
    weight: Weight
    sheet: str
    text: str
    option: str = ""  # the field of Asked that answers a question

    @property
    def is_loss(self) -> bool:
        """Whether something in the file gives no reading."""
        return self.weight in ("held_back", "left_out")


class UnknownName(NamedTuple):
    """A name in the file that means nothing to the project."""

    name: str
    method: Method


@dataclass
class Taken:
    """What importing one file's raw observations would do."""

    edit: Edit | None = None  # none if nothing of the file can be stored
    lines: list[str] = field(default_factory=list)  # for the receipt
    findings: list[RawFinding] = field(default_factory=list)
    new_count: int = 0
    revised_count: int = 0
    unchanged_count: int = 0
    closures: list["Closure"] = field(default_factory=list)
    strangers: list[UnknownName] = field(default_factory=list)
    wants_names: bool = False  # some of those are surely points, and no mere turning points
    lacks: dict[int, "Lack"] = field(default_factory=dict)  # by point id
    held_back: dict[int, str] = field(
        default_factory=dict
    )  # by point id: why it is not stored unless someone accepts it
    own_day: date | None = None  # of its latest observation, unless it had to be given a date
    new_records: list[Pit | Point] = field(default_factory=list)  # even if nothing of the file can be stored

    @property
    def is_whole(self) -> bool:
        """Whether the edit has all that the file could give."""
        return self.edit is not None and not any(finding.is_loss for finding in self.findings)
