"""What the user can tell an import."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from functools import cached_property

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import N_
from settlement_gui.importing.words.roles import Role

CHOOSABLE_UNITS = (
    "mm",
    "cm",
    "m",
    "in",
    "ft",
    "kN",
    "MN",
    "t",
    "kip",
    "kPa",
    "MPa",
    "psi",
    "mm/m",
    "%",
    "ratio",
)
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "gb18030": "GB18030",
    "cp1252": "Windows-1252",
    "cp950": "Big5",
}


class Restart(Choice):
    """What to do with figures that count from a new zero."""

    CARRY = "carry", N_("Carry the earlier total on")
    KEEP = "keep", N_("Store the figures as written")


@dataclass(frozen=True)
class Marks:
    """Columns that the user marked, for a form that was not recognised."""

    first_row: int  # of the readings
    roles: dict[int, Role]


@dataclass(frozen=True)
class Choices:
    """Answers and corrections for a sheet. A blank leaves it to the file.

    Projects know an import by the `repr` of its request, so a field that is added stays out of that: see `wording`.
    """

    pit: str | None = None
    item: Item | None = None
    date: datetime | None = None
    day_first: bool | None = None
    unit: str | None = None
    down_sign: int | None = None  # the sign that the file gives to settlement
    inward_sign: int | None = None  # to movement into the pit
    load_sign: int | None = None  # to compression, and to an anchor's tension
    marks: Marks | None = None
    skip: bool | None = None
    same_as: dict[str, str] = field(default_factory=dict)  # the known point that a name in the file means
    columns: dict[int, Role] | None = field(default=None, repr=False)  # in a table that was found
    restart: Restart | None = field(default=None, repr=False)
    encoding: str | None = field(default=None, repr=False)  # one of ENCODINGS
    accept_reason: str | None = field(default=None, repr=False)  # for a level line that does not close

    def over(self, fallback: "Choices") -> "Choices":
        if self == _NONE:
            return fallback
        given = {name: value for name, value in vars(self).items() if value is not None}
        given["same_as"] = fallback.same_as | self.same_as
        return replace(fallback, **given)


_NONE = Choices()


@dataclass(frozen=True)
class Request:
    """What the user asked of one file."""

    choices: Choices = field(default_factory=Choices)
    by_sheet: Mapping[str, Choices] = field(default_factory=dict)
    only_sheets: tuple[str, ...] = ()

    def for_sheet(self, name: str) -> Choices:
        return self.by_sheet[name].over(self.choices) if name in self.by_sheet else self.choices

    @cached_property
    def wording(self) -> str:
        """Alike for requests that are alike, from one version of the program to the next."""
        added = [
            f"{choice.name}={value}"
            for choices in (self.choices, *self.by_sheet.values())
            for choice in fields(choices)
            if not choice.repr and (value := getattr(choices, choice.name)) is not None
        ]
        return repr(self) + "".join(added)
