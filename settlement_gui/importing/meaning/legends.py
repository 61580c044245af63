"""A table with a row for each item, that gives its sign, its unit or its control values."""

from collections.abc import Iterator, Mapping

from msgspec import Struct, field

from settlement_gui.domain.items import Item
from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.layout.surroundings import COVER_ROWS
from settlement_gui.importing.words.headings import heading_of, role_of
from settlement_gui.importing.words.items import items_in
from settlement_gui.importing.words.names import clean_name
from settlement_gui.importing.words.roles import LIMITS, Role
from settlement_gui.importing.words.sign_notes import Signs
from settlement_gui.importing.words.units import unit_in, without_unit
from settlement_gui.importing.words.vocabulary import first_said, says


class Convention(Struct, frozen=True):
    signs: Signs = field(default_factory=dict)
    unit: str = ""


Legend = Mapping[Item, Convention]


def _rows_of_items(sheet: Sheet) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each row that names an item, with its other cells and the heading of each."""
    headings: dict[int, str] = {}
    for row in range(min(sheet.height, COVER_ROWS)):
        entries = sheet.entries(row)
        texts = {column: clean_name(cell) for column, cell in entries if isinstance(cell, str | float)}
        if any(map(_heads_a_legend, texts.values())) and not sheet.is_number[row].any():
            headings = texts
        elif subject := next((text for text in list(texts.values())[:2] if items_in(text)), ""):
            yield subject, [(headings[column], text) for column, text in texts.items() if column in headings]


def _heads_a_legend(text: str) -> bool:
    return says("legend_positive", text) or says("legend_negative", text) or role_of(text) in LIMITS


def legend_in(sheet: Sheet) -> dict[Item, Convention]:
    legend: dict[Item, Convention] = {}
    for subject, cells in _rows_of_items(sheet):
        if not any(
            says("legend_positive", heading) or says("legend_negative", heading) for heading, _text in cells
        ):
            continue
        signs: Signs = {}
        unit = ""
        for heading, text in cells:
            way = first_said("direction", text)
            if way and says("legend_positive", heading):
                signs[way] = 1
            elif way and says("legend_negative", heading):
                signs[way] = -1
            elif role_of(heading) is Role.UNIT:
                unit = unit_in(text)
        legend |= {item: Convention(signs, unit) for item in items_in(subject) if item}
    return legend


def limit_lines_in(sheet: Sheet) -> list[str]:
    """Each row of a table of control values, put as a sentence would put it."""
    lines = []
    for subject, cells in _rows_of_items(sheet):
        amounts = []
        for heading, text in cells:
            if role_of(heading) in LIMITS:
                unit = "" if unit_in(text) else heading_of(heading).unit
                amounts.append(f"{without_unit(heading)} {text} {unit}")
        if amounts:
            lines.append(f"{subject}: {', '.join(amounts)}")
    return lines
