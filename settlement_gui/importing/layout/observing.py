"""Reads a table's cells into observations: one for each row and each group of columns."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import Floats, Times
from settlement_gui.importing.files.sheet import BLANK, Cell, Sheet
from settlement_gui.importing.findings import LOOSE_FIGURES, Question
from settlement_gui.importing.layout.columns import Column, axes_in_corner
from settlement_gui.importing.layout.groups import DEEPEST_M, Slot
from settlement_gui.importing.layout.observations import (
    FORMS_REMEMBERED,
    Figures,
    Label,
    Observations,
    nothing,
)
from settlement_gui.importing.layout.row_keys import KeyColumn, key_of, subjects_in
from settlement_gui.importing.layout.row_statuses import row_marks
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.places import Cells, Flags, Indices, Place, any_in_row
from settlement_gui.importing.words.dates import WrittenDate, clock_of, stamp_of
from settlement_gui.importing.words.headings import Heading, heading_of, role_of
from settlement_gui.importing.words.marks import CellMark, mark_of
from settlement_gui.importing.words.names import has_digit
from settlement_gui.importing.words.roles import QUANTITIES, READ, REMARKS, Role
from settlement_gui.importing.words.units import UNITS, column_unit, scales, unit_alone
from settlement_gui.importing.words.vocabulary import says

Resolver = Callable[[Sequence[WrittenDate], Place], list[datetime]]
_MOVEMENTS = (Role.TOTAL, Role.CHANGE, Role.PREVIOUS_TOTAL, Role.PREVIOUS_CHANGE)
_HALF_DAY = np.timedelta64(12, "h")
_LEAST_UNREAD = 3
Reporter = Callable[[str, Cells], None]


class _Rows(Struct, frozen=True, eq=False):
    """What the key cells say of each row."""

    subjects: KeyColumn[tuple[str, str, str]]
    time: Times
    depth_m: Floats


def observe(
    table: SheetTable, whole: Label, day: datetime | None, resolve: Resolver, leave_out: Reporter
) -> Observations:
    """`whole` and `day` fill what the table does not say."""
    groups = table.groups
    rows = _Rows(subjects_in(table), _row_times(table, resolve), _row_depths(table))
    usable = np.flatnonzero(_is_usable(table, rows, leave_out))
    if Role.QUANTITY in table.keys:
        leads, figures = _by_rows_of_quantities(table, rows, usable, leave_out)
    else:
        leads = usable
        figures = _by_columns(table, table.rows[usable])

    heads = [(group.head.name, group.words) for group in groups]
    head_codes = {head: code for code, head in enumerate(dict.fromkeys(heads))}
    labels = _labels(tuple(rows.subjects.values), tuple(head_codes), whole)
    group_codes = np.array([head_codes[head] for head in heads], np.int32)
    group_depths_m = np.abs(np.array([group.head.depth for group in groups], float)).round(6)

    def spread(role: Role, by_row: NDArray[Any], by_group: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(by_row[leads], len(groups)) if role in table.keys else np.tile(by_group, len(leads))

    has_depths = not (np.isnan(group_depths_m).all() and np.isnan(rows.depth_m).all())
    time = spread(Role.TIME, rows.time, _group_times(table, day, resolve))
    if Role.CLOCK in table.keys and Role.TIME not in table.keys:
        clocks = key_of(table, Role.CLOCK, _seconds).by_row("timedelta64[s]")
        time = _at_clocks(time, np.repeat(clocks[leads], len(groups)))
    if any(group.head.clock for group in groups):
        clocks = np.array([_seconds(group.head.clock) for group in groups], "timedelta64[s]")
        time = _at_clocks(time, np.tile(clocks, len(leads)))
    found = Observations(
        labels,
        np.add.outer(rows.subjects.codes[leads] * len(head_codes), group_codes).ravel(),
        time,
        spread(Role.DEPTH, rows.depth_m, group_depths_m) if has_depths else nothing(len(leads) * len(groups)),
        np.repeat(table.rows[leads], len(groups)),
        row_marks(table, table.rows[leads], figures),
        figures,
    )
    found = found[_is_said(found, table.is_tentative)]
    _require_figures(table.sheet, found)
    if len(found) and "" in found.point_names:
        raise Question(
            _("The table does not say which point it is for. Name the sheet after the point."), "marks"
        )
    return found


@lru_cache(maxsize=FORMS_REMEMBERED)
def _labels(
    subjects: tuple[tuple[str, str, str], ...], heads: tuple[tuple[str, str], ...], whole: Label
) -> tuple[Label, ...]:
    return tuple(
        Label(name or head_name or whole.name, pit or whole.pit, item, words)
        for name, pit, item in subjects
        for head_name, words in heads
    )


def _is_said(found: Observations, is_tentative: bool) -> Flags:
    """Those with a figure or a mark that may be of a reading. A blank is nothing."""
    is_said = found.row_mark != 0
    roles = {slot.role for slot in found.figures}
    if is_tentative or roles & READ:
        for slot, figures in found.figures.items():
            if slot.role in READ | REMARKS or (slot.role in (None, Role.OTHER) and is_tentative):
                is_said |= ~np.isnan(figures.number) | (figures.mark != 0)
    return is_said


def _require_figures(sheet: Sheet, found: Observations) -> None:
    """One mistyped figure is listed. Where most are so, it is their notation that is not known."""
    read = [figures for slot, figures in found.figures.items() if slot.role in READ]
    unread = Cells.joined(
        figures.among(figures.mark == CellMark.UNREADABLE) for figures in read if figures.mark.any()
    )
    if len(unread) < _LEAST_UNREAD:
        return
    is_typed = [
        str(cell)[0] != "#" and has_digit(str(cell))
        for cell in sheet.decoded(sheet.codes[unread.row, unread.column])
    ]
    if sum(is_typed) > max(sum(len(figures.known) for figures in read), _LEAST_UNREAD - 1):
        raise Question(_("Most of the figures are written in a way that cannot be read."), "", unread)


# The key cells


def _times(
    stamps: Sequence[WrittenDate | None], place: Place, resolve: Resolver, otherwise: datetime | None
) -> Times:
    known = [stamp for stamp in stamps if stamp]
    moments = iter(resolve(known, place) if known else ())
    return np.array([next(moments) if stamp else otherwise for stamp in stamps], "datetime64[s]")


def _group_times(table: SheetTable, day: datetime | None, resolve: Resolver) -> Times:
    place = (table.band.stop - 1, table.groups[0].main.index)
    return _times([group.head.stamp for group in table.groups], place, resolve, day)


def _row_times(table: SheetTable, resolve: Resolver) -> Times:
    stamps = key_of(table, Role.TIME, lambda cell: stamp_of(cell, True))
    place = (int(table.rows[0]), table.keys.get(Role.TIME, 0))
    times = _times(stamps.values, place, resolve, None)[stamps.codes]
    if Role.CLOCK not in table.keys:
        return times
    times = _at_clocks(times, key_of(table, Role.CLOCK, _seconds).by_row("timedelta64[s]"))
    if table.keys.keys().isdisjoint({Role.POINT, Role.DEPTH}):
        _require_dates_after_midnight(table, times)
    return times


def _require_dates_after_midnight(table: SheetTable, times: Times) -> None:
    """A night's readings may run on under the evening's date."""
    steps = np.diff(times)
    has_no_date = ~table.sheet.filled[table.rows[1:], table.keys.get(Role.TIME, 0)]
    rows = table.rows[1:][has_no_date & (steps < -_HALF_DAY)]
    if len(rows) and (steps > np.timedelta64(0, "s")).any():
        places = [(row, table.keys[Role.CLOCK]) for row in rows.tolist()]
        raise Question(_("The times pass midnight. Give these rows their own date."), "", places)


def _at_clocks(times: Times, seconds: NDArray[np.timedelta64]) -> Times:
    return np.where(np.isnat(seconds), times, times.astype("datetime64[D]") + seconds)


def _seconds(cell: Cell) -> int | None:
    stamp = stamp_of(cell)
    clock = stamp.clock if stamp else clock_of(cell)
    return clock.hour * 3600 + clock.minute * 60 + clock.second if clock else None


def _row_depths(table: SheetTable) -> Floats:
    if Role.DEPTH not in table.keys:
        return nothing(len(table.rows))
    column = next(column for column in table.columns if column.index == table.keys[Role.DEPTH])
    depths = _figures(table.sheet, table.rows, [column], [], False)
    is_in_a_corner = len(axes_in_corner(column.words)) > 1  # whose unit may be the readings'
    sizes_m = np.nan_to_num(scales("m", "m"), nan=1)[depths.unit]
    depth_m = np.abs(depths.number) * (1 if is_in_a_corner and depths.usual_unit == "mm" else sizes_m)
    return np.where(depth_m > DEEPEST_M, np.nan, depth_m).round(6)


def _is_usable(table: SheetTable, rows: _Rows, leave_out: Reporter) -> Flags:
    """Rows whose keys can be read. The figures of the others are listed."""
    is_unnamed = np.array([not name for name, _pit, _item in rows.subjects.values])[rows.subjects.codes]
    if Role.POINT in table.keys and is_unnamed.any():
        _require_one_row_each(table, is_unnamed)
    faults = [
        (Role.POINT, is_unnamed, N_("The row has no point name, or Excel has turned the name into a date.")),
        (Role.TIME, np.isnat(rows.time), N_("The row has no date that can be read.")),
    ]
    if Role.POINT not in table.keys:
        faults.append((Role.DEPTH, np.isnan(rows.depth_m), N_("The row has no depth.")))
    if not table.is_exact:
        reason = N_("The row was forecast or estimated, and not read.")
        faults.append((next(iter(table.keys)), _is_foreseen(table), reason))
    for role in table.keys if table.sheet.struck else ():
        struck_rows = [row for row, column in table.sheet.struck if column == table.keys[role]]
        faults.insert(
            0, (role, np.isin(table.rows, struck_rows), N_("The row's name or date is struck through."))
        )
    is_usable = np.ones(len(table.rows), bool)
    for role, is_bad, reason in faults:
        if role in table.keys and is_bad.any():
            bad_rows = table.rows[is_bad & is_usable]
            columns = np.array(table.figure_columns)
            found = Cells.where(table.sheet.is_number[np.ix_(bad_rows, columns)])
            cells = Cells(bad_rows[found.row], columns[found.column])
            is_most = 2 * len(cells) > table.sheet.is_number[np.ix_(table.rows, columns)].sum()
            if is_most and role is not Role.POINT and not table.sheet.struck:
                raise Question(_(reason), "marks", cells)  # it is the table that is not understood
            leave_out(_(reason), cells)
            is_usable &= ~is_bad
    return is_usable


def _is_foreseen(table: SheetTable) -> Flags:
    """In a row with no figures, such a word may be of any of the others."""
    sheet = table.sheet
    words = [text for text in sheet.texts if says("not_observed", text)]
    if not words:
        return np.zeros(len(table.rows), bool)
    says_so = sheet.having(words)
    inside = slice(table.band.stop, table.rows[-1] + 2)
    is_loose = any_in_row(says_so[inside, table.span]) & ~any_in_row(sheet.is_number[inside, table.span])
    if loose := [(inside.start + row, table.span.start) for row in np.flatnonzero(is_loose).tolist()]:
        raise Question(_("Some of the figures are forecasts. Take them out of the table."), "", loose)
    others = [column for column in table.span if column not in table.keys.values()]
    return any_in_row(says_so[np.ix_(table.rows, others)])


def _require_one_row_each(table: SheetTable, is_unnamed: Flags) -> None:
    """A second full row of figures under most names is a second axis or gauge, and either row could be the reading."""
    sheet = table.sheet
    read = [
        column.index for group in table.groups for column in group.columns.values() if column.role in READ
    ]
    numbers = sheet.number_of_code[sheet.codes[table.rows][:, read]]
    is_in_use = ~np.isnan(numbers).all(axis=0)
    has_figures = any_in_row(np.abs(numbers) > 0) & ~any_in_row(np.isnan(numbers[:, is_in_use]))
    is_second = is_unnamed & has_figures & ~sheet.filled[table.rows, table.keys[Role.POINT]]
    is_second &= np.append(False, ~is_unnamed[:-1])
    if is_second.sum() >= 2 and 2 * is_second.sum() > (~is_unnamed).sum():
        message = _(
            "Each point has two rows of figures, such as X and Y, and nothing says which is the reading."
        )
        raise Question(
            message, "marks", [(int(row), table.keys[Role.POINT]) for row in table.rows[is_second]]
        )


# The figures


def _by_columns(table: SheetTable, rows: Indices) -> dict[Slot, Figures]:
    slots = dict.fromkeys(slot for group in table.groups for slot in group.columns)
    figures = {}
    for slot in slots:
        columns = [group.columns.get(slot) for group in table.groups]
        has_own_units = table.groups[0].main in columns or slot.role in READ - {Role.LEVEL}
        is_headed_so = slot.role in _MOVEMENTS and all(
            column and column.heading.unit == "mm" for column in columns
        )
        units = _row_units(table, rows, slot) if has_own_units else []
        if is_headed_so:  # then metres beside the row are of its levels
            units = [np.where(own == UNITS.index("m"), 0, own) for own in units]
        figures[slot] = _figures(table.sheet, rows, columns, units, slot.role in REMARKS)
    mains = [group.main for group in table.groups]
    for row, label in table.shared_rows.items():
        heading = heading_of(label)
        slot = Slot(heading.role, sum(other.role is heading.role for other in figures))
        figures[slot] = _figures(table.sheet, np.full(len(rows), row), mains, [], False, heading)
    return figures


def _by_rows_of_quantities(
    table: SheetTable, rows: _Rows, usable: Indices, leave_out: Reporter
) -> tuple[Indices, dict[Slot, Figures]]:
    """The first row of each observation, and its figures, which stand in a row each."""
    labels = key_of(table, Role.QUANTITY, lambda cell: cell if isinstance(cell, str) else "")
    gathered: dict[tuple[object, ...], dict[str, int]] = defaultdict(dict)
    unknown: list[int] = []
    for place in usable.tolist():
        label = labels.values[labels.codes[place]]
        role = role_of(label)
        if not role:
            unknown.append(table.rows[place])
        elif role in QUANTITIES | REMARKS:
            key = (rows.subjects.codes[place], str(rows.time[place]), str(rows.depth_m[place]))
            gathered[key].setdefault(label, place)
    mains = [group.main for group in table.groups]
    unread = [
        (row, main.index) for row in unknown for main in mains if table.sheet.is_number[row, main.index]
    ]
    leave_out(_(LOOSE_FIGURES), Cells.of(unread))
    by_slot: dict[Slot, dict[int, int]] = defaultdict(dict)  # the sheet's row, by observation
    headings: dict[Slot, Heading] = {}
    for observation, places in enumerate(gathered.values()):
        roles = [role_of(label) for label in places]
        for turn, (label, place) in enumerate(places.items()):
            slot = Slot(roles[turn], roles[:turn].count(roles[turn]))
            by_slot[slot][observation] = table.rows[place]
            headings.setdefault(slot, heading_of(label))
    figures = {}
    for slot, found in by_slot.items():
        own_rows = np.array([found.get(observation, -1) for observation in range(len(gathered))])
        units = _row_units(table, own_rows, slot)
        figures[slot] = _figures(table.sheet, own_rows, mains, units, slot.role in REMARKS, headings[slot])
    return np.array([min(places.values()) for places in gathered.values()], np.int64), figures


def _row_units(table: SheetTable, rows: Indices, slot: Slot) -> list[NDArray[np.int8]]:
    keys = (Role.ITEM, Role.QUANTITY, Role.UNIT)
    return [_column_units(table, key, rows, slot.role in _MOVEMENTS) for key in keys if key in table.keys]


def _column_units(table: SheetTable, key: Role, rows: Indices, is_movement: bool) -> NDArray[np.int8]:
    """The unit that a key column gives to each of these rows. "m / mm" is that of levels, and of their movement."""
    codes = table.sheet.codes[rows, table.keys[key]]
    units = np.zeros(len(table.sheet.distinct), np.int8)
    unit_of = unit_alone if key is Role.UNIT else column_unit
    for code in np.flatnonzero(np.bincount(codes)).tolist():
        cell = table.sheet.distinct[code]
        if isinstance(cell, str):
            pair = ("m", "mm") if says("level_and_movement_units", cell) else ()
            units[code] = UNITS.index(pair[is_movement] if pair else unit_of(cell))
    return units[codes]


def _figures(
    sheet: Sheet,
    rows: Indices,
    columns: Sequence[Column | None],
    row_units: Sequence[NDArray[np.int8]],
    is_remark: bool,
    row_heading: Heading | None = None,
) -> Figures:
    indices = np.array([[column.index if column else -1 for column in columns]], np.int32)
    row = rows.astype(np.int32).repeat(len(columns))
    column = indices.repeat(len(rows), axis=0).ravel()
    places = row * sheet.width + column
    codes = sheet.codes.take(places, mode="clip")
    is_missing = (row | column) < 0
    codes[is_missing] = BLANK
    number = np.full(len(codes), np.nan) if is_remark else sheet.number_of_code.take(codes)

    # The nearer a unit stands to the figure, the more it counts.
    headings = {column.index: row_heading or column.heading for column in columns if column}
    names = [
        (row_heading and row_heading.unit) or (column and column.heading.unit) or "" for column in columns
    ]
    unit = np.array([list(map(UNITS.index, names))], np.int8).repeat(len(rows), axis=0).ravel()
    cell_units = [] if sheet.unit_of_code is None else [sheet.unit_of_code[codes]]
    for stated in (*(units.repeat(len(columns)) for units in row_units), *cell_units):
        unit = np.where(stated > 0, stated, unit)
    unit[is_missing] = 0

    mark = np.zeros(len(codes), np.int8)
    worded = (codes * np.isnan(number)).nonzero()[0]
    if len(worded):
        marks = np.zeros(len(sheet.distinct), np.int8)
        for code in np.flatnonzero(np.bincount(codes[worded])).tolist():
            cell = sheet.distinct[code]
            marks[code] = mark_of(sheet.explained.get(cell, cell), is_remark)
        mark[worded] = marks[codes[worded]]
    if sheet.arrowed and not is_remark:
        mark[sheet.having(sheet.arrowed).take(places, mode="clip") & ~is_missing] = CellMark.ARROW
    for special, sign in ((sheet.struck, CellMark.STRUCK), (sheet.look.uncalculated, CellMark.UNCALCULATED)):
        if special and not is_remark:
            wanted = [place_row * sheet.width + place_column for place_row, place_column in special]
            mark[np.isin(places, wanted) & ~is_missing] = sign
    return Figures(row, column, number, unit, mark, headings)
