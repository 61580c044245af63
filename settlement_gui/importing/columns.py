"""What the headings above a column say of its cells."""

import re
from dataclasses import dataclass

from settlement_gui.importing.dates import Stamp, clock_of, heading_stamp
from settlement_gui.importing.sheets import Cell, Sheet, any_in_row
from settlement_gui.importing.text import clean_name, code_in, typed_number, without_codes
from settlement_gui.importing.vocabulary import (
    AXES,
    LIMITS,
    QUANTITIES,
    Role,
    pattern,
    remembered,
    role_of,
    says,
    unit_in,
    without_unit,
)


@dataclass(frozen=True)
class Column:
    index: int
    role: Role | None = None
    unit: str = ""
    stamp: Stamp | None = None
    name: str = ""  # a point's, perhaps
    number: float | None = None  # a depth, perhaps
    texts: tuple[str, ...] = ()  # its headings, from the top down

    @property
    def words(self) -> str:
        return " ".join(self.texts)

    @property
    def is_bare(self) -> bool:
        """Headed only "this" or "previous", which may be a level or a change."""
        return bool(self.texts) and _is_bare(self.texts[-1])


def columns_under(sheet: Sheet, band: range, span: range) -> list[Column]:
    """A heading with others beneath it also covers the blanks to its right, as a merged cell would."""
    paths: dict[int, list[Cell]] = {column: [] for column in span}
    fresh: set[int] = set()  # columns where a higher heading starts, which a lower one cannot spill into
    for row in (row for row in band if row == band.start or not _is_of_figures(sheet, row)):
        is_headed_below = any_in_row(sheet.filled[row + 1 : band.stop].T)
        carried, reach = None, -1
        for column in span:
            if (cell := sheet.cells[row][column]) is not None:
                spills = is_headed_below[column] and not (isinstance(cell, str) and role_of(cell) in AXES)
                carried, reach = cell, sheet.merge_ends.get((row, column), span.stop) if spills else column
                fresh.add(column)
            elif column > reach or column in fresh or not is_headed_below[column]:
                carried = None
            if carried is not None:
                paths[column].append(carried)
    return [_column(index, tuple(path)) for index, path in paths.items()]


def label_of_row(sheet: Sheet, row: int) -> Role | None:
    """The role that its first filled cell names."""
    label = next((cell for cell in sheet.cells[row] if cell is not None), None)
    return role_of(label) if isinstance(label, str) else None


def _is_of_figures(sheet: Sheet, row: int) -> bool:
    """A row of initial levels or limits among the headings."""
    return label_of_row(sheet, row) in LIMITS | {Role.INITIAL} and bool(sheet.is_number[row].any())


@remembered
def _column(index: int, path: tuple[Cell, ...]) -> Column:
    stamp, number, texts = None, None, list[str]()
    for cell in path:
        if dated := heading_stamp(cell):
            # What stands above a date is its label, unless it names the quantity.
            stamp, texts = dated, [text for text in texts if role_of(text) in QUANTITIES | {None}]
            rest = pattern("in_heading", "date").sub(" ", cell) if isinstance(cell, str) else ""
            texts += [rest] if role_of(rest) in QUANTITIES else []
        elif stamp and (clock := clock_of(cell)) is not None:
            stamp = stamp.at_clock(clock)
        elif isinstance(cell, float):
            number = cell
        elif isinstance(cell, str) and (typed := typed_number(cell)) and typed.unit in ("", "m"):
            number = typed.value
        elif isinstance(cell, str):
            texts.append(cell)
    role = _role(texts)
    name = next(filter(None, map(_name, reversed(texts))), "")
    if role in AXES and (number is not None or (code_in(texts[-1]) and not role_of(texts[-1]))):
        # "Point" or "Depth" stands over the first of a row of them.
        role, texts = None, [text for text in texts if role_of(text) not in AXES]
    unit = next(filter(None, map(_unit, reversed(texts))), "")
    if role is Role.CHANGE and unit == "m" and _is_bare(texts[-1]):
        role = Role.LEVEL
    return Column(index, role, unit, stamp, name, number, tuple(texts))


def axes_in_corner(text: str) -> list[Role]:
    """A corner may name both axes: "depth \\ date"."""
    return [
        role for part in re.split(r"[\n\\/＼／╲╱]|\s{2,}", text) if (role := role_of(part)) and role in AXES
    ]


def _is_bare(text: str) -> bool:
    return says("bare_period", without_unit(text))


def _unit(text: str) -> str:
    return unit_in(without_codes(text))


def _name(text: str) -> str:
    """The point that a heading names, alone or beside other words: DB1, "DB1 (mm)", DB1累计."""
    if role_of(text):
        return code_in(text)
    if not without_unit(without_codes(text)):
        return ""
    return clean_name(re.sub(r"\s*[(（\[].*?[)）\]]\s*$", "", text) if _unit(text) else text)


def _role(texts: list[str]) -> Role | None:
    """The lowest heading decides, unless it is vague or one above it says "previous" or "limit"."""
    worded = [text for text in texts if role_of(text)]
    if len(worded) > 1 and role_of(worded[-1]) is Role.UNIT:  # it labels a row of units
        worded.pop()
    leaf = role_of(worded[-1]) if worded else None
    axes = axes_in_corner(texts[-1]) if texts else []
    if (axes and leaf is None) or (len(axes) > 1 and leaf is Role.OTHER):
        return axes[-1]
    if leaf is Role.TIME and any(says("other_survey", text) for text in texts[:-1]):
        return Role.OTHER
    if leaf not in QUANTITIES:
        return leaf
    above = {role_of(text) for text in worded[:-1]}
    if any(says("summary", text) for text in texts[:-1]):
        return Role.OTHER
    if leaf in LIMITS or above & LIMITS:
        return Role.LIMIT_RATE if leaf in (Role.RATE, Role.CHANGE, Role.LIMIT_RATE) else Role.LIMIT_TOTAL
    is_qualified = leaf is Role.VALUE or _is_bare(worded[-1]) or above & {Role.PREVIOUS_LEVEL, Role.INITIAL}
    return (role_of(" ".join(map(without_unit, worded))) if is_qualified else None) or leaf
