"""Reads the Pits, Points and Log sheets of the site workbook. Its Readings sheet is an ordinary table."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from enum import Enum
from functools import partial
from typing import Any

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Soil, SupportType
from settlement_gui.domain.works import EXCAVATION_FIELDS, STAGE_FIELDS, Stage, Weather
from settlement_gui.importing.dates import stamp_of
from settlement_gui.importing.findings import Place
from settlement_gui.importing.observations import Reporter, Resolver
from settlement_gui.importing.sheets import Sheet
from settlement_gui.importing.text import clean_name, typed_number
from settlement_gui.importing.vocabulary import (
    READ,
    WORDS,
    folded,
    items_in,
    pattern,
    role_of,
    says,
    without_unit,
)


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


def site_heading(sheet: Sheet) -> tuple[SiteSheet, int, dict[int, str]] | None:
    """Which sheet of the site workbook this is, with its heading row and the field in each column."""
    for row in range(min(len(sheet.cells), 12)):
        entries = sheet.entries(row)
        fields = {
            column: field for column, cell in entries if isinstance(cell, str) and (field := _field(cell))
        }
        given = set(fields.values())
        others = [cell for column, cell in entries if column not in fields]
        if "pit" not in given or len(given) < 2 or len(others) > len(fields):
            continue
        if any(stamp_of(cell) or (isinstance(cell, str) and role_of(cell) in READ) for cell in others):
            return None
        if {"point", "date"} <= given or (
            "date" in given and others and given <= {"pit", "date", "item", "weather", "note"}
        ):
            return None
        kind = SiteSheet.POINTS if "point" in given else SiteSheet.LOG if "date" in given else SiteSheet.PITS
        return kind, row, {column: field for column, field in fields.items() if field in kind.value}
    return None


def read_site_sheet(
    sheet: Sheet, kind: SiteSheet, top: int, fields: dict[int, str], resolve: Resolver, leave_out: Reporter
) -> SiteRows:
    body = range(top + 1, len(sheet.cells))
    days: dict[Place, date] = {}
    for column in (column for column, field in fields.items() if field in ("start", "date")):
        stamps = {(row, column): stamp for row in body if (stamp := stamp_of(sheet.cells[row][column]))}
        days |= zip(
            stamps, (moment.date() for moment in resolve(list(stamps.values()), (top, column))), strict=True
        )
    return SiteRows(kind, list(_rows(sheet, kind, body, fields, days, leave_out)))


def _rows(
    sheet: Sheet,
    kind: SiteSheet,
    body: range,
    fields: dict[int, str],
    days: dict[Place, date],
    leave_out: Reporter,
) -> Iterator[dict[str, Any]]:
    required = kind.value[:1] if kind is SiteSheet.PITS else kind.value[:2]
    for row in body:
        values: dict[str, Any] = {}
        entries = [(column, cell) for column, cell in sheet.entries(row) if column in fields]
        for column, cell in entries:
            field, text = fields[column], clean_name(cell) if isinstance(cell, str | float) else ""
            if field not in required and says("empty_mark", text):
                continue
            value = (
                days.get((row, column))
                if field in ("start", "date")
                else _READERS.get(field, _amount)(text, sheet.numbers[row, column])
            )
            if value is None:
                leave_out(_("This is not a valid {field}.").format(field=field), [(row, column)])
                values["item_is_bad"] = values.get("item_is_bad") or field == "item"
            elif field == "soil":
                values["soils"] = (*values.get("soils", ()), value)
            else:
                values[field] = cell.strip() if field == "note" and isinstance(cell, str) else value
        if all(field in values for field in required) and not values.pop("item_is_bad", False):
            yield values
        elif len(entries) > 1:
            leave_out(
                _("The row needs its {fields}.").format(fields=", ".join(required)),
                [(row, column) for column, _cell in entries],
            )


def _field(heading: str) -> str | None:
    for field in WORDS["site_heading"]:
        plain = field.replace("_", " ")
        if (
            plain == folded(heading)
            or without_unit(plain) == without_unit(heading)
            or pattern(field, "site_heading").fullmatch(without_unit(heading))
        ):
            return field
    return None


def _is(name: str, text: str) -> bool:
    return folded(text) == name.replace("_", " ") or bool(pattern(name, "site_value").fullmatch(folded(text)))


def _choice(kind: type[Choice], first_code: int, text: str, number: float) -> Choice | None:
    """By its English or Chinese name, or by the first paper's code."""
    return next(
        (each for code, each in enumerate(kind, first_code) if number == code or _is(each.value, text)), None
    )


def item_named(text: str) -> Item | None:
    exact = folded(text).strip(".").replace(" ", "_")
    found = (Item(exact),) if exact in tuple(Item) else items_in(text)
    return found[0] if len(found) == 1 else None


def log_value(field: str, text: str) -> Any:
    """One cell of the log, typed in the window."""
    if field == "note" or not text.strip():
        return text.strip() if field == "note" else None
    number = typed_number(text)
    value = _READERS.get(field, _amount)(
        clean_name(text), math.nan if not number else number[math.isnan(number.with_point)]
    )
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
    **dict.fromkeys(("pit", "point", "structure", "note"), lambda text, number: text or None),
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
        (n for n, word in enumerate("一二三", 1) if number == n or text.startswith(word)), None
    ),
    "strut_level": lambda text, number: int(number) if number in range(1, 100) else None,
    "planned": lambda text, number: next((word == "yes" for word in ("yes", "no") if _is(word, text)), None),
}
