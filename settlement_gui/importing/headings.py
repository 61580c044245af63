"""Finds the heading rows of a sheet, and says what each column under them holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from settlement_gui.importing.dates import SERIALS, Stamp, clock_of, stamp_of, stamps_in
from settlement_gui.importing.sheets import Cell, Sheet
from settlement_gui.importing.text import clean_name
from settlement_gui.importing.vocabulary import AXES, QUANTITIES, Role, role_of, says, unit_in, without_unit

_MOST_HEADING_ROWS = 5
_CODE = re.compile(r"(?<![A-Za-z\d])[A-Za-z][A-Za-z-]*\d+(?:[-.]\d+)*[A-Za-z]?(?![A-Za-z\d])|\d+-\d+")
_LIMITS = (Role.LIMIT_TOTAL, Role.LIMIT_RATE)


@dataclass(frozen=True)
class Column:
    """What the headings above a column say of its cells."""

    index: int
    role: Role | None = None
    unit: str = ""
    stamp: Stamp | None = None
    name: str = ""  # a point's, perhaps
    number: float | None = None  # a depth, perhaps
    words: str = ""  # all its headings, which may name the item or the sign


def heading_bands(sheet: Sheet) -> Iterator[range]:
    """Each run of rows that heads a table."""
    numbers = sheet.numbers
    is_date = ((numbers >= SERIALS[0]) & (numbers <= SERIALS[1])) | (
        (numbers > 19900100) & (numbers < 20991232)
    )
    has_figures = (~np.isnan(numbers) & ~is_date).any(axis=1)
    # Depths run across under a corner such as "date", evenly enough to tell them from readings.
    with np.errstate(invalid="ignore"):
        rising = (
            (np.diff(numbers, axis=1) > 0).sum(axis=1) + 1 == (~np.isnan(numbers)).sum(axis=1)
        ) & has_figures
    rising &= (~np.isnan(numbers)).sum(axis=1) >= 2

    def joins(row: int) -> bool:
        entries = sheet.entries(row)
        counts = bool(entries) and isinstance(entries[0][1], str) and says("counter", entries[0][1])
        return counts or (bool(entries) and not has_figures[row] and not _is_remark_row(entries))

    end = 0
    for row in np.flatnonzero(sheet.filled.any(axis=1) & (~has_figures | rising)).tolist():
        if row < end or not (_heads_depths(sheet, row) if has_figures[row] else _heads_table(sheet, row)):
            continue
        first, last = row, row
        while (
            last + 1 < min(len(sheet.cells), row + _MOST_HEADING_ROWS)
            and joins(last + 1)
            and _continues(sheet, row, last + 1)
        ):
            last += 1
        while first > max(end, row - 2) and joins(first - 1) and _groups(sheet, first - 1, first):
            first -= 1
        end = last + 1
        yield range(first, end)


def _roles(entries: list[tuple[int, Cell]]) -> list[Role | None]:
    return [role_of(cell) for _column, cell in entries if isinstance(cell, str) and not stamps_in(cell)]


def _is_dates_row(entries: list[tuple[int, Cell]]) -> bool:
    """Several dates of one standing, unlike "previous survey" beside "this survey"."""
    dated = [cell for _column, cell in entries if stamp_of(cell)]
    leads = {
        re.sub(r"\d", "", stamps_in(cell)[0][1]) if isinstance(cell, str) and stamps_in(cell) else ""
        for cell in dated
    }
    labels = {
        cell
        for _column, cell in entries
        if isinstance(cell, str) and not stamp_of(cell) and says("date_label", cell)
    }
    return len(dated) >= 2 and len(leads) == 1 and len(labels) <= 1


def _is_remark_row(entries: list[tuple[int, Cell]]) -> bool:
    """A row of the report's head or foot, such as "Weather: fine" or a date beside its label."""
    if _is_dates_row(entries):
        return False
    texts = [cell for _column, cell in entries if isinstance(cell, str)]
    roles = set(_roles(entries))
    if roles & AXES and roles & QUANTITIES and not any(re.search(r"[:：].", text) for text in texts):
        return False
    if any(stamp_of(cell) for _column, cell in entries):
        return not roles & {Role.POINT, Role.DEPTH} or any(re.search(r"\D[:：]", text) for text in texts)
    labelled = sum(bool(re.search(r"\D[:：]", text)) or says("head_label", text) for text in texts)
    return labelled > 0 and not (roles & AXES and labelled * 3 <= len(texts))


def _heads_table(sheet: Sheet, row: int) -> bool:
    entries = sheet.entries(row)
    if _is_remark_row(entries):
        return False
    roles = _roles(entries)
    if _is_dates_row(entries) or sum(role in QUANTITIES for role in roles) >= 2:
        return True
    if len(entries) >= 2 and (AXES | {Role.LABEL}).intersection(roles):
        return True
    # Names across, under an empty or unknown corner, with dates down the side.
    side, cell = _next_entry(sheet, row)
    names = [
        cell for column, cell in entries if column > side and isinstance(cell, str) and re.search(r"\d", cell)
    ]
    if sheet.cells[row][side] is None and len(entries) == 1 and stamp_of(entries[0][1]):
        return False
    is_side = stamp_of(cell) or (isinstance(cell, str) and role_of(cell) in QUANTITIES)
    return bool(is_side) and len(names) >= (1 if sheet.cells[row][side] is None else 2)


def _heads_depths(sheet: Sheet, row: int) -> bool:
    side, cell = _next_entry(sheet, row)
    corner = sheet.cells[row][side]
    if stamp_of(corner) or not stamp_of(cell) or not np.isnan(sheet.numbers[row, side]):
        return False
    if corner is None:
        return not any(stamp_of(above[side]) for above in sheet.cells[max(row - 3, 0) : row])
    return isinstance(corner, str) and any(role_of(part) in AXES for part in re.split(r"[\n\\/]", corner))


def _next_entry(sheet: Sheet, row: int) -> tuple[int, Cell]:
    """The first filled cell below a row."""
    below = (
        entries
        for later in range(row + 1, min(row + 4, len(sheet.cells)))
        if (entries := sheet.entries(later))
    )
    return next(below, [(0, None)])[0]


def _continues(sheet: Sheet, top: int, row: int) -> bool:
    """Whether a row without figures is more heading, and not a first point that went unread."""
    entries = sheet.entries(row)
    column, first = entries[0]
    if isinstance(first, str) and (role_of(first) or (unit_in(first) and not without_unit(first))):
        return True
    corner = sheet.entries(top)[0]
    return len(entries) >= 2 and column > corner[0] - (stamp_of(corner[1]) is not None)


def _groups(sheet: Sheet, row: int, below: int) -> bool:
    """Whether a row above the headings groups them, and is not a title."""
    entries = sheet.entries(row)
    if any(isinstance(cell, str) and says("title", cell) for _column, cell in entries):
        return False
    column, cell = entries[0]
    return len(entries) >= 2 or (
        column > sheet.entries(below)[0][0] and isinstance(cell, str) and len(cell) < 24
    )


def columns_under(sheet: Sheet, band: range, span: range) -> list[Column]:
    """A heading above the last row also covers the blanks to its right, as a merged cell would."""
    paths: dict[int, list[Cell]] = {column: [] for column in span}
    fresh: set[int] = set()  # columns where a higher heading starts, which a lower one cannot spill into
    for row in band:
        carried, reach = None, -1
        for column in span:
            cell = sheet.cells[row][column]
            is_headed_below = sheet.filled[row + 1 : band.stop, column].any()
            if cell is not None:
                carried, reach = cell, sheet.merge_ends.get((row, column), span.stop)
                if isinstance(cell, str) and role_of(cell) in AXES:
                    reach = column
                fresh.add(column)
            elif column > reach or column in fresh or not is_headed_below:
                carried = None
            if carried is not None:
                paths[column].append(carried)
    return [_column(index, path) for index, path in paths.items()]


def _column(index: int, path: list[Cell]) -> Column:
    column = Column(index)
    texts = []
    for cell in path:
        if stamp := stamp_of(cell):
            column = replace(column, stamp=stamp)
            if isinstance(cell, str) and stamps_in(cell):
                texts.append(re.sub(r"[\d./:：\-年月日 ]{4,}|.*(日期|时间|[Dd]ate)", " ", cell))
        elif column.stamp and (clock := clock_of(cell)) is not None:
            column = replace(column, stamp=replace(column.stamp, clock=clock))
        elif isinstance(cell, float):
            column = replace(column, number=cell)
        elif isinstance(cell, str):
            texts.append(cell)
    role = _role(texts) if not column.stamp or any(role_of(text) in QUANTITIES for text in texts) else None
    unit = next((unit for text in reversed(texts) if (unit := _unit(text))), "")
    if role is Role.CHANGE and unit == "m" and len(without_unit(texts[-1])) <= 2:
        role = Role.LEVEL  # a bare "本次 (m)"
    name = next((name for text in reversed(texts) if (name := _name(text))), "")
    return replace(column, role=role, unit=unit, name=name, words="\n".join(texts))


def _unit(text: str) -> str:
    return unit_in(_CODE.sub("", text))


def _name(text: str) -> str:
    """The point that a heading names, alone or beside other words: DB1, "DB1 (mm)", DB1累计."""
    if role_of(text) is None:
        return (
            clean_name(re.sub(r"\s*[(（\[].*?[)）\]]\s*$", "", text) if _unit(text) else text)
            if without_unit(_CODE.sub("x", text))
            else ""
        )
    code = _CODE.search(clean_name(text))
    return code[0] if code else ""


def _role(texts: list[str]) -> Role | None:
    """The lowest heading decides, with those above it where it is only "this" or "previous" or a limit's."""
    worded = [text for text in texts if role_of(text)]
    if not worded:
        corner = [
            role
            for text in texts[-1:]
            for part in re.split(r"[\n\\/]", text)
            if (role := role_of(part)) in AXES
        ]
        return corner[-1] if corner else None
    leaf, together = role_of(worded[-1]), role_of(" ".join(without_unit(text) for text in worded))
    if (
        leaf is Role.OTHER
        and len(parts := re.split(r"[\n\\/]", worded[-1])) > 1
        and role_of(parts[-1]) in AXES
    ):
        return role_of(parts[-1])
    if leaf not in QUANTITIES:
        return leaf
    if any(role_of(text) in _LIMITS for text in worded):
        return Role.LIMIT_RATE if leaf in (Role.RATE, Role.CHANGE, Role.LIMIT_RATE) else Role.LIMIT_TOTAL
    is_bare = leaf is Role.VALUE or bool(
        re.fullmatch(r"[本上前][次期]|current|previous|prev|last|today", without_unit(worded[-1]))
    )
    return together if is_bare and together else leaf
