"""Finds the columns that say what a row is. Their cells count too: a corner may be empty, or name the other axis."""

import numpy as np
from msgspec.structs import replace

from settlement_gui.importing.layout.body import Body, carried_on
from settlement_gui.importing.layout.cell_roles import names_subject, role_by_cells
from settlement_gui.importing.layout.cells import is_code, is_words
from settlement_gui.importing.layout.columns import Column, axes_in_corner
from settlement_gui.importing.words.dates import stamp_of
from settlement_gui.importing.words.names import has_digit
from settlement_gui.importing.words.roles import KEYS, QUANTITIES, READ, Role
from settlement_gui.importing.words.vocabulary import mentions, says

_ROW_KEYS = KEYS - {Role.UNIT}
_LEAST_DEPTH_STEP_M = 0.25


def with_keys(columns: list[Column], body: Body) -> list[Column]:
    has_dates_across = any(column.stamp for column in columns)
    has_plain_totals = any(
        column.role is Role.TOTAL and not (column.stamp or column.name) for column in columns
    )
    found: list[Column] = []
    taken: set[Role | None] = set()
    for column in columns:
        role = role_by_cells(column, body, taken, has_dates_across)
        if role is Role.QUANTITY and has_plain_totals and not has_dates_across:
            role = column.role  # its cells only sound like quantities, as "Rear elevation" does
        if (
            role is Role.TIME
            and column.role in QUANTITIES | {None, Role.OTHER, Role.LABEL}
            and not _dates_the_rows(column, columns, body)
        ):
            role = Role.OTHER
        found.append(column if role is column.role else replace(column, role=role))
        taken.add(role)
    found = _with(_corner_over_names(found, body), found)
    if all(column.role is not Role.POINT for column in found):
        found = _with(_side(found, body, has_dates_across), found)
    found = _with(_depths(found, body), found)
    found = _with(_measured_depths(found, body), found)
    return _with_sorting_column(found, body) if any(column.role is Role.POINT for column in found) else found


def _with(key: Column | None, columns: list[Column]) -> list[Column]:
    return [key if key and column.index == key.index else column for column in columns]


def _corner_over_names(columns: list[Column], body: Body) -> Column | None:
    """ "Point" may label the names beside it, and not the column of weekdays below it."""
    corner = next((column for column in columns if column.role is Role.POINT), None)
    is_dated = any(column.role is Role.TIME for column in columns)
    return (
        replace(corner, role=Role.OTHER)
        if corner and is_dated and _has_names_across(columns) and not body.holds(corner, is_code)
        else None
    )


def _has_names_across(columns: list[Column]) -> bool:
    return (
        len({column.name for column in columns if column.role in READ | {None} and is_code(column.name)}) > 1
    )


def _dates_the_rows(dates: Column, columns: list[Column], body: Body) -> bool:
    """Under a heading that is not plain, dates are of the readings if the rows would be alike without them."""
    if any(column.role is Role.TIME and body.holds(column, stamp_of) for column in columns):
        return False
    may_be_figures = dates.texts and body.has_figures(dates) and not says("date_label", dates.words)
    if may_be_figures or is_of_other_dates(dates):
        return False
    names = (column for column in columns if column.role is Role.POINT or body.holds(column, is_code))
    is_worded_so = not dates.texts or says("date_of_reading", dates.words)
    return is_worded_so or not any(body.tells_apart([column]) for column in names)


def is_of_other_dates(column: Column) -> bool:
    return (
        says("date_decoy", column.words)
        or says("date_of_issue", column.words)
        or mentions(column.words, "derived")
    )


def _depths(columns: list[Column], body: Body) -> Column | None:
    """A column of depths under any heading is a key if the rows would be alike without it."""
    keys = [column for column in columns if column.role in _ROW_KEYS]
    deep = [
        column
        for column in columns
        if says("depth", column.words) and not column.stamp and body.has_figures(column)
    ]
    if not deep or any(key.role in (Role.DEPTH, Role.QUANTITY) for key in keys) or body.tells_apart(keys):
        return None
    steps = np.diff(body.figures(deep[0]))
    is_key = (np.abs(steps) >= _LEAST_DEPTH_STEP_M).all() and body.tells_apart([*keys, deep[0]])
    return replace(deep[0], role=Role.DEPTH) if is_key else None


def _measured_depths(columns: list[Column], body: Body) -> Column | None:
    """Depths that barely differ, in rows that are told apart without them, are of water and no key."""
    depths = next((column for column in columns if column.role is Role.DEPTH), None)
    keys = [column for column in columns if column.role in _ROW_KEYS - {Role.DEPTH}]
    if not depths or not any(key.role is Role.TIME for key in keys) or not body.tells_apart(keys):
        return None
    steps = np.abs(np.diff(body.figures(depths)))
    is_measured = len(steps) and 0 < np.median(steps) < _LEAST_DEPTH_STEP_M
    return replace(depths, role=Role.OTHER) if is_measured else None


def _side(columns: list[Column], body: Body, has_dates_across: bool) -> Column | None:
    """The names or depths down the side, where no heading calls them so."""
    roles = {column.role for column in columns}
    labels = [
        column
        for column in columns
        if column.role is Role.LABEL and not (column.stamp and body.has_figures(column))
    ]
    spare = [*labels, *(column for column in columns if column.role is None and not column.stamp)]
    keys = [column for column in columns if column.role in _ROW_KEYS]
    if Role.TIME in roles and _has_names_across(
        columns
    ):  # then a code down the side is a benchmark's, or the like
        spare = [
            column for column in spare if body.holds_distinct_codes(column) and not body.tells_apart(keys)
        ]
        labels = []
    must_have_names = Role.DEPTH not in roles and (
        has_dates_across or labels or not roles & {Role.TIME, Role.QUANTITY}
    )
    names = [column for column in spare if body.holds(column, is_words if must_have_names else is_code)]
    if not must_have_names:  # a code after the figures is a photograph's, or the like
        names = [column for column in names if any(map(body.has_figures, columns[columns.index(column) :]))]
    else:
        # Beside depths, a magnet's name is no point's.
        has_depths = any(says("depth", column.words) for column in columns)
        others = (
            column
            for column in columns
            if column.role is Role.OTHER and not (has_depths and column.heading.key)
        )
        names += [column for column in others if body.holds_distinct_codes(column)]

    def likelihood(column: Column) -> tuple[bool, ...]:
        is_headed = column.role is Role.LABEL and not says("place_heading", column.words)
        is_in_corner = Role.POINT in axes_in_corner(column.words)
        is_coded = body.holds_distinct_codes(column) or (
            is_headed and body.holds(column, lambda cell: has_digit(str(cell)))
        )
        is_apart = body.holds(column, lambda cell: has_digit(str(cell))) and body.tells_apart([column, *keys])
        is_of_members = is_coded and _heads_its_gauges(column, columns, body)
        return (
            is_in_corner or is_of_members,
            is_coded and column.role is not Role.OTHER,
            is_apart,
            is_headed,
            is_coded,
        )

    if not labels and _depths(columns, body):  # mere words beside depths are strata
        names = [column for column in names if body.holds_distinct_codes(column)]
        must_have_names = False
    if names:
        return replace(max(names, key=likelihood), role=Role.POINT)
    if must_have_names and (Role.TIME not in roles or _are_points(labels, columns, body)):
        return _numbered_side(spare, body, has_dates_across)
    return None


def _heads_its_gauges(names: Column, columns: list[Column], body: Body) -> bool:
    """A strut's name and force may stand once, beside a row for each of its gauges."""
    is_named = [cell is not None for cell in body.sampled(names)]
    readings = (body.sampled(column) for column in columns if column.role in READ)
    has_own_readings = any([cell is not None for cell in cells] == is_named for cells in readings)
    return has_own_readings and 2 * sum(is_named) <= len(is_named)


def _are_points(labels: list[Column], columns: list[Column], body: Body) -> bool:
    """Numbers beside dates name points if they come round again or share one date. Otherwise they count the rows."""
    if not labels:
        return False
    numbers = body.sampled(labels[0])
    dates = body.sampled(next(column for column in columns if column.role is Role.TIME))
    return len(set(numbers)) < len(numbers) or len(set(dates)) == 1


def _numbered_side(spare: list[Column], body: Body, has_dates_across: bool) -> Column | None:
    if not spare:
        return None
    if spare[0].role is Role.LABEL:
        return replace(spare[0], role=Role.POINT)
    steps = np.diff(np.abs(body.figures(spare[0])))
    is_steady = len(steps) and ((steps > 0).all() or (steps < 0).all())
    return replace(spare[0], role=Role.DEPTH) if has_dates_across and is_steady else None


def _with_sorting_column(columns: list[Column], body: Body) -> list[Column]:
    """A column before the points' may sort them by item, or into sets that each number their points afresh."""
    roles = [column.role for column in columns]
    points = columns[roles.index(Role.POINT)]
    for column in reversed(columns[: roles.index(Role.POINT)]):
        if column.role in (None, Role.OTHER, Role.LABEL) and _tells_apart(column, points, columns, body):
            role = Role.SET
        elif column.role is None and body.holds(column, names_subject):
            role = Role.ITEM
        else:
            continue
        return [replace(other, role=role) if other is column else other for other in columns]
    return columns


def _tells_apart(column: Column, points: Column, columns: list[Column], body: Body) -> bool:
    """Whether points' names come round again, and only this column differs between the rounds."""
    others = [other for other in columns if other.role in KEYS and other is not points]
    filled = (carried_on(body.sampled(key)) for key in (column, *others))
    named = zip(body.sampled(points), *filled, strict=True)
    rows = [(of, (name, *keys)) for name, of, *keys in named if name and not says("not_a_point", str(name))]
    firsts = {of: key[0] for of, key in reversed(rows)}
    if says("set_heading", column.words) and rows and all(name in (1, "1") for name in firsts.values()):
        return True  # even on a day when one set alone is read
    if any(other.role in (Role.TIME, Role.QUANTITY) for other in others):
        return False
    repeat_count = len(rows) - len({key for _of, key in rows})
    return repeat_count >= 2 and len(set(rows)) == len(rows) and len(firsts) <= len(rows) / 2
