"""Reads the Pits, Points and Log sheets of the site workbook."""

import math
from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

from msgspec import Struct

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Soil, SupportType
from settlement_gui.domain.survey import CONSTANT_COLUMNS
from settlement_gui.domain.works import EXCAVATION_FIELDS, STAGE_FIELDS, Stage, Weather
from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.moments import Resolver
from settlement_gui.importing.layout.usable_rows import Reporter
from settlement_gui.importing.places import Cells
from settlement_gui.importing.words.dates import stamp_of
from settlement_gui.importing.words.headings import role_of
from settlement_gui.importing.words.items import item_named
from settlement_gui.importing.words.names import clean_name, is_labelled
from settlement_gui.importing.words.numbers import typed_number
from settlement_gui.importing.words.roles import READ, Role
from settlement_gui.importing.words.units import without_unit
from settlement_gui.importing.words.vocabulary import WORDS, folded, pattern, remembered, says

_MOST_STRUT_LEVELS = 99


class SiteSheet(Enum):
    """Each sheet's columns, in order. `soil` stands for soil_1, soil_2 and so on."""

    PITS = (
        *("pit", "start", "length_m", "width_m", "depth_m", "grade"),
        *("support_type", "support_stiffness", "support_depth_m", "soil"),
    )
    POINTS = (
        *("pit", "point", "item", "distance_m", "chainage_m", "x_m", "y_m", "structure"),
        *("total_limit", "rate_limit_per_day", "strut_level", *CONSTANT_COLUMNS),
    )
    LOG = ("pit", "date", *EXCAVATION_FIELDS, *STAGE_FIELDS, "weather", "planned", "note")


class SiteRows(Struct, frozen=True):
    kind: SiteSheet
    rows: list[dict[str, Any]]  # the fields that each row gives


class SiteHeading(NamedTuple):
    kind: SiteSheet
    row: int
    fields: dict[int, str]  # by column


def site_heading(sheet: Sheet) -> SiteHeading | None:
    """Which sheet of the site workbook this is. None for a table of readings, which may share some headings."""
    for row in sheet.worded_rows:
        entries = sheet.entries(row)
        texts = {column: cell for column, cell in entries if isinstance(cell, str)}
        if not any(_is_headed(text, "pit") for text in texts.values() if not is_labelled(text)):
            continue
        if sum(says("programme_heading", text) for text in texts.values()) > 1:
            raise Question(_("This is a programme of works. Import it on the Works page."), "")
        fields = {column: field for column, text in texts.items() if (field := _field(text))}
        given = set(fields.values())
        others = [cell for column, cell in entries if column not in fields]
        if len(given) < 2 or len(others) > len(fields):
            continue
        has_figures = any(stamp_of(cell) or role_of(str(cell)) in READ | {Role.TIME} for cell in others)
        has_points_across = "date" in given and others and given <= {"pit", "date", "item", "weather", "note"}
        if has_figures or has_points_across or {"point", "date"} <= given:
            return None
        kind = _kind(given)
        return SiteHeading(
            kind, row, {column: field for column, field in fields.items() if field in kind.value}
        )
    return None


def _kind(fields: set[str]) -> SiteSheet:
    if "point" in fields:
        return SiteSheet.POINTS
    return SiteSheet.LOG if "date" in fields else SiteSheet.PITS


def read_site_sheet(sheet: Sheet, heading: SiteHeading, resolve: Resolver, leave_out: Reporter) -> SiteRows:
    body = range(heading.row + 1, sheet.height)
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
            leave_out(_("This is not a valid {field}.").format(field=field), Cells.of([(row, column)]))
        if fields.keys() >= set(required) and "item" not in invalid:
            rows.append(fields)
        elif len(given) > 1:
            needed = ", ".join(dict.fromkeys([*required, *invalid.keys() & {"item"}]))
            cells = Cells.of((row, column) for column, _field, _value in given)
            leave_out(_("The row needs its {fields}.").format(fields=needed), cells)
    return SiteRows(heading.kind, rows)


def _values(sheet: Sheet, body: range, column: int, field: str, resolve: Resolver) -> dict[int, Any]:
    """What each filled cell of a column gives, by row. None where it is not valid."""
    cells = {row: cell for row in body if (cell := sheet.cell(row, column)) is not None}
    texts = {row: clean_name(cell) if isinstance(cell, str | float) else "" for row, cell in cells.items()}
    if field not in ("pit", "point"):  # which may be named anything
        texts = {row: text for row, text in texts.items() if not says("empty_mark", text)}
    if field in ("start", "date"):
        stamps = {row: stamp for row in texts if (stamp := stamp_of(cells[row], bare=True))}
        days = [moment.date() for moment in resolve(list(stamps.values()), (body.start - 1, column))]
        return dict.fromkeys(texts) | dict(zip(stamps, days, strict=True))
    if field == "note":
        return {row: str(cells[row]).strip() for row in texts}
    read = _READERS.get(field, _amount)
    return {row: read(text, sheet.numbers[row, column]) for row, text in texts.items()}


@remembered
def _is_headed(heading: str, field: str) -> bool:
    words = without_unit(heading)
    return words == without_unit(field) or pattern(field, "site_heading").fullmatch(words) is not None


def _field(heading: str) -> str | None:
    return next((field for field in WORDS["site_heading"] if _is_headed(heading, field)), None)


def _is(name: str, text: str) -> bool:
    return folded(text) == name.replace("_", " ") or bool(pattern(name, "site_value").fullmatch(folded(text)))


def _choice(kind: type[Choice], first_code: int, text: str, number: float) -> Choice | None:
    """By its English or Chinese name, or by its code."""
    coded = enumerate(kind, first_code)
    return next((choice for code, choice in coded if number == code or _is(choice.value, text)), None)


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


def _name(text: str, number: float) -> str | None:
    return text or None


def _amount(text: str, number: float) -> float | None:
    return float(number) if number >= 0 else None


def _any_number(text: str, number: float) -> float | None:
    return None if math.isnan(number) else float(number)


def _limit(text: str, number: float) -> float | None:
    return abs(float(number)) if abs(number) > 0 else None


def _grade(text: str, number: float) -> int | None:
    return next((grade for grade in (1, 2, 3) if number == grade or _is(f"grade_{grade}", text)), None)


def _strut_level(text: str, number: float) -> int | None:
    return int(number) if number in range(1, _MOST_STRUT_LEVELS + 1) else None


def _yes_or_no(text: str, number: float) -> bool | None:
    return next((word == "yes" for word in ("yes", "no") if _is(word, text)), None)


_READERS: dict[str, Callable[[str, float], Any]] = {
    **dict.fromkeys(("pit", "point", "structure"), _name),
    **dict.fromkeys(("chainage_m", "x_m", "y_m", *CONSTANT_COLUMNS), _any_number),
    **dict.fromkeys(("total_limit", "rate_limit_per_day"), _limit),
    **dict.fromkeys(STAGE_FIELDS, partial(_choice, Stage, 0)),
    "support_type": partial(_choice, SupportType, 1),
    "soil": partial(_choice, Soil, 1),
    "weather": partial(_choice, Weather, 1),
    "item": lambda text, number: item_named(text),
    "grade": _grade,
    "strut_level": _strut_level,
    "planned": _yes_or_no,
}
