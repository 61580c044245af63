"""What an import has to tell the user, and what the user can tell it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum, auto
from functools import cache, lru_cache

from settlement_gui.domain.items import Item
from settlement_gui.importing.vocabulary import Role

Place = tuple[int, int]  # row and column, from 0


class Weight(Enum):
    QUESTION = auto()  # the file cannot be imported until it is answered
    LEFT_OUT = auto()
    WARNING = auto()  # imported, but worth a look
    NOTE = auto()


@dataclass(frozen=True)
class Finding:
    weight: Weight
    sheet: str
    text: str
    places: tuple[Place, ...] = ()
    option: str = ""  # the field of Choices that answers a question
    near_misses: tuple[tuple[str, str], ...] = ()  # new names, each with the known one that it resembles
    is_of_readings: bool = False  # as against a cover sheet or a row of maxima, which every day's report has

    @property
    def where(self) -> str:
        return " ".join(filter(None, (self.sheet, ranges(self.places))))


@dataclass(frozen=True)
class Marks:
    """Columns that the user marked, for a form that was not recognised."""

    first_row: int  # of the readings
    roles: dict[int, Role]


@dataclass(frozen=True)
class Choices:
    """Answers and corrections for a sheet. A blank leaves it to the file."""

    pit: str | None = None
    item: Item | None = None
    date: datetime | None = None
    day_first: bool | None = None
    unit: str | None = None
    down_sign: int | None = None  # the sign that the file gives to settlement
    inward_sign: int | None = None  # to movement into the pit
    load_sign: int | None = None  # to a strut's compression and an anchor's tension
    marks: Marks | None = None
    skip: bool | None = None
    same_as: dict[str, str] = field(default_factory=dict)  # the known point that a name in the file means

    def over(self, fallback: "Choices") -> "Choices":
        given = {name: value for name, value in vars(self).items() if value is not None}
        given["same_as"] = fallback.same_as | self.same_as
        return replace(fallback, **given)


@dataclass(frozen=True)
class Request:
    """What the user asked of one file."""

    choices: Choices = field(default_factory=Choices)
    by_sheet: Mapping[str, Choices] = field(default_factory=dict)
    only_sheets: tuple[str, ...] = ()

    def for_sheet(self, name: str) -> Choices:
        return self.by_sheet.get(name, Choices()).over(self.choices)


class Question(Exception):
    """The file leaves something open that must not be guessed."""

    def __init__(self, text: str, option: str, places: Iterable[Place] = ()) -> None:
        super().__init__(text)
        self.option, self.places = option, tuple(places)

    def about(self, sheet: str) -> Finding:
        return Finding(Weight.QUESTION, sheet, str(self), self.places, self.option)


@cache
def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


@lru_cache(maxsize=50_000)
def address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row + 1}"


def ranges(places: Iterable[Place]) -> str:
    """Cells as a spreadsheet names them, with neighbours joined: "B2:F3, H7"."""
    runs: list[list[int]] = []  # first row, first column, last row, last column
    for row, column in sorted(set(places)):
        if runs and runs[-1][2:] == [row, column - 1]:
            runs[-1][3] = column
        else:
            runs.append([row, column, row, column])
    boxes: dict[tuple[int, int, int], int] = {}  # the first row, by last row and columns
    for row, left, _row, right in runs:
        boxes[row, left, right] = boxes.pop((row - 1, left, right), row)
    corners = sorted(((top, left), (bottom, right)) for (bottom, left, right), top in boxes.items())
    return ", ".join(address(*a) if a == b else f"{address(*a)}:{address(*b)}" for a, b in corners)
