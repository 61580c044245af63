"""Reads the Pits, Points and Log sheets of the site workbook. Its Readings sheet is an ordinary table."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Soil, SupportType
from settlement_gui.domain.works import EXCAVATION_FIELDS, STAGE_FIELDS, Stage, Weather
from settlement_gui.importing.dates import stamp_of
from settlement_gui.importing.observing import Reporter, Resolver
from settlement_gui.importing.sheets import Sheet
from settlement_gui.importing.text import clean_name, typed_number
from settlement_gui.importing.vocabulary import (
    READ,
    WORDS,
    folded,
    item_named,
    pattern,
    remembered,
    role_of,
    says,
    without_unit,
)

MOST_TITLE_ROWS = 12


class SiteSheet(Enum):
    """Each sheet's columns, in order. `soil` stands for soil_1, soil_2 and so on."""

    PITS = (
        "pit",
        "start",
        "length_m",
        "width_m",
        "depth_m",
        "grade",
        "support_type",
        "support_stiffness",
        "support_depth_m",
        "soil",
    )
    POINTS = (
        "pit",
        "point",
        "item",
        "distance_m",
        "chainage_m",
        "x_m",
        "y_m",
        "structure",
        "total_limit",
        "rate_limit_per_day",
        "strut_level",
    )
    LOG = ("pit", "date", *EXCAVATION_FIELDS, *STAGE_FIELDS, "weather", "planned", "note")


@dataclass(frozen=True)
class SiteRows:
    kind: SiteSheet
    rows: list[dict[str, Any]]  # the fields that each row gives


class SiteHeading(NamedTuple):
    kind: SiteSheet
    row: int
    fields: dict[int, str]  # by column


def site_heading(sheet: Sheet) -> SiteHeading | None:
    """Which sheet of the site workbook this is. None for a table of readings, which may share some headings."""
    for row in range(min(len(sheet.cells), MOST_TITLE_ROWS)):
        entries = sheet.entries(row)
        if not any(isinstance(cell, str) and _is_headed(cell, "pit") for _column, cell in entries):
            continue
        fields = {
            column: field for column, cell in entries if isinstance(cell, str) and (field := _field(cell))
        }
        given = set(fields.values())
        others = [cell for column, cell in entries if column not in fields]
        if len(given) < 2 or len(others) > len(fields):
            continue
        has_figures = any(
            stamp_of(cell) or (isinstance(cell, str) and role_of(cell) in READ) for cell in others
        )
        has_points_across = "date" in given and others and given <= {"pit", "date", "item", "weather", "note"}
        if has_figures or has_points_across or {"point", "date"} <= given:
            return None
        kind = SiteSheet.POINTS if "point" in given else SiteSheet.LOG if "date" in given else SiteSheet.PITS
        return SiteHeading(
            kind, row, {column: field for column, field in fields.items() if field in kind.value}
        )
    return None


def read_site_sheet(sheet: Sheet, heading: SiteHeading, resolve: Resolver, leave_out: Reporter) -> SiteRows:
    body = range(heading.row + 1, len(sheet.cells))
    by_field = [
        (column, field, _values(sheet, body, column, field, resolve))
        for column, field in heading.fields.items()
    ]
    required = heading.kind.value[: 1 if heading.kind is SiteSheet.PITS else 2]
    rows = []
    for row in body:
        given = [(column, field, values[row]) for column, field, values in by_field if row in values]
        invalid = {field: column for column, field, value in given if value is None}
        fields = {field: value for _column, field, value in given if value is not None and field != "soil"}
        if soils := tuple(value for _column, field, value in given if field == "soil" and value):
            fields["soils"] = soils
        for field, column in invalid.items():
            leave_out(_("This is not a valid {field}.").format(field=field), [(row, column)])
        if fields.keys() >= set(required) and "item" not in invalid:
            rows.append(fields)
        elif len(given) > 1:
            needed = ", ".join(dict.fromkeys([*required, *invalid.keys() & {"item"}]))
            leave_out(
                _("The row needs its {fields}.").format(fields=needed), [(row, each[0]) for each in given]
            )
    return SiteRows(heading.kind, rows)


def _values(sheet: Sheet, body: range, column: int, field: str, resolve: Resolver) -> dict[int, Any]:
    """What each filled cell of a column gives, by row. None where it is not valid."""
    cells = {row: cell for row in body if (cell := sheet.cells[row][column]) is not None}
    texts = {row: clean_name(cell) if isinstance(cell, str | float) else "" for row, cell in cells.items()}
    texts = {row: text for row, text in texts.items() if not says("empty_mark", text)}
    if field in ("start", "date"):
        stamps = {row: stamp for row in texts if (stamp := stamp_of(cells[row], bare=True))}
        days = [moment.date() for moment in resolve(list(stamps.values()), (body.start - 1, column))]
        return dict.fromkeys(texts) | dict(zip(stamps, days, strict=True))
    if field == "note":
        return {row: str(cells[row]).strip() for row in texts}
    return {
        row: _READERS.get(field, _amount)(text, sheet.numbers[row, column]) for row, text in texts.items()
    }


@remembered
def _is_headed(heading: str, field: str) -> bool:
    words = without_unit(heading)
    return words == without_unit(field) or pattern(field, "site_heading").fullmatch(words) is not None


def _field(heading: str) -> str | None:
    return next((field for field in WORDS["site_heading"] if _is_headed(heading, field)), None)


def _is(name: str, text: str) -> bool:
    return folded(text) == name.replace("_", " ") or bool(pattern(name, "site_value").fullmatch(folded(text)))


def _choice(kind: type[Choice], first_code: int, text: str, number: float) -> Choice | None:
    """By its English or Chinese name, or by the first paper's code."""
    return next(
        (each for code, each in enumerate(kind, first_code) if number == code or _is(each.value, text)), None
    )


def log_value(field: str, text: str) -> Any:
    """One cell of the log, typed in the window."""
    if field == "note":
        return text.strip()
    if not text.strip():
        return None
    number = typed_number(text)
    value = _READERS.get(field, _amount)(clean_name(text), number.value if number else math.nan)
    if value is None:
        raise Refusal(_("“{text}” is not a valid entry here.").format(text=text))
    return value


def typed_soils(names: Sequence[str]) -> tuple[Soil, ...]:
    return tuple(log_value("soil", name) for name in names)


def _amount(text: str, number: float) -> float | None:
    return float(number) if number >= 0 else None


def _any_number(text: str, number: float) -> float | None:
    return None if math.isnan(number) else float(number)


_READERS: dict[str, Callable[[str, float], Any]] = {
    **dict.fromkeys(("pit", "point", "structure"), lambda text, number: text or None),
    **dict.fromkeys(("chainage_m", "x_m", "y_m"), _any_number),
    **dict.fromkeys(
        ("total_limit", "rate_limit_per_day"),
        lambda text, number: abs(float(number)) if abs(number) > 0 else None,
    ),
    **dict.fromkeys(STAGE_FIELDS, partial(_choice, Stage, 0)),
    "support_type": partial(_choice, SupportType, 1),
    "soil": partial(_choice, Soil, 1),
    "weather": partial(_choice, Weather, 1),
    "item": lambda text, number: item_named(text),
    "grade": lambda text, number: next(
        (n for n in (1, 2, 3) if number == n or _is(f"grade_{n}", text)), None
    ),
    "strut_level": lambda text, number: int(number) if number in range(1, 100) else None,
    "planned": lambda text, number: next((word == "yes" for word in ("yes", "no") if _is(word, text)), None),
}
