"""What the headings above a column say of its cells."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import time
from itertools import pairwise

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from settlement_gui.importing.files.sheet import Cell, Entries, Sheet
from settlement_gui.importing.layout.cells import is_code
from settlement_gui.importing.words.dates import WrittenDate, clock_of, date_pattern, heading_stamp, month_in
from settlement_gui.importing.words.headings import Heading, heading_of, is_foreseen, role_of, stacked
from settlement_gui.importing.words.items import is_only_an_item, items_in
from settlement_gui.importing.words.names import clean_name, code_in, has_digit, letters_of, without_codes
from settlement_gui.importing.words.numbers import typed_number
from settlement_gui.importing.words.roles import AXES, LIMITS, POSITIONS, QUANTITIES, READ, Role
from settlement_gui.importing.words.units import SIZES, is_only_a_unit, unit_in, unit_mentioned, without_unit
from settlement_gui.importing.words.vocabulary import folded, pattern, remembered, says

# A row or a column of these serves all of a point's surveys.
OF_EVERY_DATE = LIMITS | POSITIONS | {Role.INITIAL}
_OF_NAMES = AXES | {Role.LABEL}
_UNIT_AND_DATUM = re.compile(r"[(\[](m|cm|ft),? \w+[)\]]")  # NAVD88 is no point
_DEPTH_UNITS = ("", "m", "cm", "ft")
_FEWEST_DATES = 3  # two may be the previous survey and this one


class Column(Struct, frozen=True):
    index: int
    heading: Heading = Heading()
    role: Role | None = None  # the heading's likeliest, unless the cells show it to be a key
    stamp: WrittenDate | None = None
    name: str = ""  # a point's, perhaps
    number: float | None = None  # a depth, perhaps
    texts: tuple[str, ...] = ()  # its headings, from the top down
    clock: time | None = None  # with no date
    is_at_depth: bool = False  # a heading calls its number a depth

    @property
    def words(self) -> str:
        return " ".join(self.texts)


def columns_under(sheet: Sheet, band: range, span: range) -> list[Column]:
    """A heading with others beneath it also covers the blanks to its right, as a merged cell would."""
    paths: dict[int, list[Cell]] = {column: [] for column in span}
    fresh: set[int] = set()  # columns where a higher heading starts, which a lower one cannot spill into
    for row in band:
        if is_of_facts(sheet, row, band):
            continue
        is_headed_below = np.any(sheet.filled[row + 1 : band.stop], axis=0).tolist()
        cells = sheet.row(row)
        if row == band[-1] and _covers_the_dates(cells, paths):
            is_headed_below = [_is_headed(paths.get(column, ())) for column in range(sheet.width)]
            fresh.clear()
        carried = None
        reach = -1
        for column in span:
            cell = cells[column]
            if cell is not None:
                spills = is_headed_below[column] and not (isinstance(cell, str) and role_of(cell) in AXES)
                carried = cell
                reach = (
                    sheet.merge_ends.get((row, column), _reach(sheet.entries(row), column, span))
                    if spills
                    else column
                )
                fresh.add(column)
            elif column > reach or column in fresh or not is_headed_below[column]:
                carried = None
            if carried is not None:
                paths[column].append(carried)
    depth_unit = _depth_unit(sheet, band)
    columns = [_column(index, tuple(path), depth_unit) for index, path in paths.items()]
    return _without_depths_to_water(_without_notes_on_dates(_without_places_over_names(columns)))


def _depth_unit(sheet: Sheet, band: range) -> str:
    """Of the depths that run across. Millimetres beside the word are the readings'."""
    texts = (cell for row in band for _column, cell in sheet.entries(row) if isinstance(cell, str))
    labels = (heading_of(text) for text in texts if says("depth", text))
    units = (label.unit for label in labels if label.role is Role.DEPTH or label.unit == "ft")
    return next((unit for unit in units if unit in _DEPTH_UNITS), "") or "m"


def _without_places_over_names(columns: list[Column]) -> list[Column]:
    """Whatever stands over RS1 and RS2, they are points if RS3 is: "Beside the excavation" only says where."""
    named = [column for column in columns if column.name and column.texts[-1:] == (column.name,)]
    read = {column.name for column in named if column.role in READ | {None}}
    series = {letters_of(name) for name in read if has_digit(name)}
    lost = {
        column.index: replace(column, texts=(column.name,), heading=stacked((column.name,)), role=None)
        for column in named
        if column.role is Role.OTHER and column.name not in read and letters_of(column.name) in series
    }
    return [lost.get(column.index, column) for column in columns]


def _reach(entries: Entries, column: int, span: range) -> int:
    """The last of a run of dates or names covers no more columns than the others do."""
    starts = [
        start for start, cell in entries if start <= column and (heading_stamp(cell) or code_in(str(cell)))
    ]
    is_last_of_a_run = len(starts) >= _FEWEST_DATES and starts[-1] == column
    return (
        column + max(later - start for start, later in pairwise(starts)) - 1
        if is_last_of_a_run
        else span.stop
    )


def _covers_the_dates(cells: Sequence[Cell], paths: Mapping[int, Sequence[Cell]]) -> bool:
    """Whether a last row has one heading, under the first of several dates, depths or names."""
    dated = [column for column, path in paths.items() if _is_headed(path)]
    first, *rest = [cells[column] for column in dated] or [None]
    is_a_quantity = isinstance(first, str) and role_of(first) in READ
    return is_a_quantity and bool(rest) and not any(rest)


def _is_headed(path: Sequence[Cell]) -> bool:
    return any(isinstance(cell, float) or heading_stamp(cell) or is_code(cell) for cell in path)


def _without_depths_to_water(columns: list[Column]) -> list[Column]:
    """The depth beside each date's level, or each well's, is no key."""
    roles = {column.role for column in columns if column.stamp or code_in(column.name)}
    if roles != {Role.DEPTH, Role.LEVEL} or columns[0].role not in (Role.POINT, Role.LABEL, Role.TIME):
        return columns
    return [replace(column, role=Role.OTHER) if column.role is Role.DEPTH else column for column in columns]


def _without_notes_on_dates(columns: list[Column]) -> list[Column]:
    """Over like columns, the words that differ between dates are of the day: "Baseline"."""
    by_date = defaultdict(list)
    for column in columns:
        if column.stamp and not any(map(is_foreseen, column.texts)):
            by_date[column.stamp].append(column)
    if len(by_date) < _FEWEST_DATES:
        return columns
    is_even = len(set(map(len, by_date.values()))) == 1
    by_kind = defaultdict(list)
    for dated in by_date.values():
        for place, column in enumerate(dated):
            by_kind[place if is_even else column.texts[-1:]].append(column)
    plain: dict[int, Column] = {}
    for alike in by_kind.values():
        shared = tuple(text for text in alike[0].texts if all(text in column.texts for column in alike))
        heading = stacked(shared)
        if any(
            (column.heading.quantity, column.heading.unit) != (heading.quantity, heading.unit)
            for column in alike
        ):
            return columns
        plain |= {
            column.index: replace(column, texts=shared, heading=heading, role=_role(shared))
            for column in alike
        }
    return [plain.get(column.index, column) for column in columns]


def is_of_facts(sheet: Sheet, row: int, band: range) -> bool:
    """A labelled row among the headings that gives each point's limit, initial level, place or serial number."""
    (column, label), *rest = sheet.entries(row) or [(0, None)]
    if len(band) == 1 or not isinstance(label, str):
        return False
    is_under_dates = row > band.start and role_of(str(sheet.cell(band.start, column))) is Role.TIME
    if column > sheet.entries(band.start)[0][0] and not (
        is_under_dates and role_of(label) in OF_EVERY_DATE | {Role.OTHER}
    ):
        return False
    heading = heading_of(label)
    if not rest or heading.role in AXES | {Role.UNIT} or heading_stamp(label) or is_only_a_unit(label):
        return False
    texts = [cell for _column, cell in rest if isinstance(cell, str)]
    has_codes = any(code_in(text) == clean_name(text) for text in texts)
    if row == band.start:  # a hole's magnets, which their depths name
        has_depths = any(role_of(str(sheet.cell(below, column))) is Role.DEPTH for below in band)
        return says("stage_label", label) or (
            has_depths and (heading.key is Role.OTHER or bool(items_in(label)))
        )
    heading_count = sum(
        bool(role_of(text) or (items_in(text) and not has_digit(text)) or is_only_a_unit(text))
        for text in texts
    )
    has_dates = any(heading_stamp(cell) for _column, cell in rest if not typed_number(str(cell)))
    is_named_above = any(is_of_names(sheet.entries(above)) for above in range(band.start, row))
    has_names = has_codes and heading.role in (None, Role.LABEL) and not is_named_above
    has_dates &= not says("date_decoy", label)
    is_of_the_works = says("stage_label", label)  # which may speak of struts
    return (is_of_the_works or 2 * heading_count < len(rest)) and not (has_dates or has_names)


def is_of_names(entries: Entries) -> bool:
    """A row of points' codes, which its label does not call anything else."""
    label, *codes = [str(cell) for _column, cell in entries] or [""]
    return role_of(label) in (None, *_OF_NAMES) and len({code_in(code) for code in codes} - {""}) > 1


@remembered
def _column(index: int, path: tuple[Cell, ...], depth_unit: str) -> Column:
    stamp = None
    number = None
    texts: list[str] = []
    for cell in path:
        if dated := heading_stamp(cell):
            # What stands above a date is its label, unless it names the quantity.
            above = next(filter(None, map(month_in, texts)), None)
            stamp = replace(dated, year=above.year) if above and not dated.year else dated
            texts = [_without_date_label(text) for text in texts]
            texts = [text for text in texts if role_of(text) in QUANTITIES | {None} or is_foreseen(text)]
            rest = date_pattern("in_heading").sub(" ", cell) if isinstance(cell, str) else ""
            is_of_other_figures = says("other_quantity", rest) or is_foreseen(rest)
            if role_of(rest) in QUANTITIES or unit_mentioned(rest) or is_of_other_figures:
                texts.append(rest)
        elif stamp and (clock := clock_of(cell)) is not None:
            stamp = stamp.at_clock(clock)
        elif isinstance(cell, float):
            number = cell * SIZES["m"][depth_unit]
        elif isinstance(cell, str) and (typed := typed_number(cell)) and typed.unit in _DEPTH_UNITS:
            number = typed.value * SIZES["m"][typed.unit or depth_unit]
        elif (
            isinstance(cell, str)
            and not code_in(cell)
            and (depth := pattern("at_depth").search(folded(cell)))
        ):
            number = float(depth[1] or depth[2])
        elif isinstance(cell, str) and not _is_aside(cell, texts):
            texts.append(cell)
    is_at_depth = number is not None and any(says("depth", text) for text in texts)
    if number is not None:
        texts = [
            text for text in texts if not says("depth", text) or code_in(text) or role_of(text) in QUANTITIES
        ]
    names = filter(None, map(_name, reversed(texts)))
    name = min(names, key=lambda name: (code_in(name) != name, name.count(" ") > 1), default="")
    role = _role(tuple(texts))
    is_over_a_name = role in _OF_NAMES and has_digit(texts[-1]) and not role_of(texts[-1])
    if is_over_a_name or (role in AXES and number is not None):
        # "Point" or "Depth" stands over the first of a row of them.
        texts = [text for text in texts if role_of(text) not in _OF_NAMES]
        role = _role(tuple(texts))
    return Column(
        index,
        stacked(tuple(texts)),
        role,
        stamp,
        name,
        number,
        tuple(texts),
        None if stamp else _clock_in(path),
        is_at_depth,
    )


def _without_date_label(text: str) -> str:
    """Of a quantity "on date"."""
    return (
        pattern("over_days").sub("", text) if says("monitoring", text) or says("water_depth", text) else text
    )


def _is_aside(text: str, above: list[str]) -> bool:
    """A dash that stands for no unit, or a gauge's depth under its name."""
    if not above:
        return False
    return says("empty_mark", text) or (bool(code_in(above[-1])) and says("placed_at", text))


def _clock_in(path: tuple[Cell, ...]) -> time | None:
    clocks = (clock_of(cell) for cell in path if not isinstance(cell, float))
    return next((clock for clock in clocks if clock is not None), None)


def _role(texts: tuple[str, ...]) -> Role | None:
    role = stacked(texts).role
    axes = axes_in_corner(texts[-1]) if texts else []
    is_a_corner = (axes and role is None) or (len(axes) > 1 and role is Role.OTHER)
    return axes[-1] if is_a_corner else role


def axes_in_corner(text: str) -> list[Role]:
    """A corner may name both axes: "depth \\ date"."""
    roles = map(role_of, re.split(r"[\n\\/＼／╲╱]|\s{2,}", text))
    return [role for role in roles if role and role in AXES]


def named_in(text: str) -> str:
    """The name after its label, as in "孔号：CX1" and "Inclinometer No. IN-1", or before it."""
    code = code_in(text)
    label = clean_name(text).removesuffix(code).removeprefix(code).strip(" :：")
    return code if code and role_of(label) in (Role.POINT, Role.LABEL) else ""


def _name(text: str) -> str:
    """The point that a heading names, alone or beside other words: DB1, "DB1 (mm)", DB1累计."""
    if role_of(text) or named_in(text) or is_only_an_item(without_unit(text)):
        return code_in(_UNIT_AND_DATUM.sub("", text))
    if not without_unit(without_codes(text)):
        return ""
    has_unit = unit_in(without_codes(text))
    return clean_name(re.sub(r"\s*[(（\[].*?[)）\]]\s*$", "", text) if has_unit else text)
