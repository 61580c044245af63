"""Tells a table of raw observations from a report, which may have some of the same columns."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import filterfalse

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.survey import Constants, Method
from settlement_gui.field.cells import (
    SIZES,
    Cells,
    folded,
    is_labelled,
    item_hinted_by,
    item_named,
    names_in,
    spelling,
    unit_in,
    without_unit,
)
from settlement_gui.field.formulas import WIRE_HZ
from settlement_gui.field.observations import method_of
from settlement_gui.field.raw_tables import (
    METHODS,
    RawColumn,
    RawForm,
    RawTable,
    field_of,
    is_unit,
    word_pattern,
)

_MOST_TITLE_ROWS = 12
_MOST_COLUMNS = 40  # a wider table has a column for each date, which no raw table has
_RESULT_UNITS = {"mm", *SIZES["kN"], *SIZES["kPa"]}


@dataclass(frozen=True)
class Known:
    """What a project has, by the spelling of its points' names."""

    items: Mapping[str, set[Item]] = field(default_factory=dict)
    calibrated: Collection[tuple[Method, str]] = ()  # those with an initial level or a collar level


def known_points(site: Snapshot, edits: Sequence[Edit] = ()) -> Known:
    """As they will be once these edits are stored."""
    coming = [record for edit in edits for record in edit.put]
    points = {**site.points, **{record.id: record for record in coming if isinstance(record, Point)}}
    items = defaultdict(set)
    for point in points.values():
        items[spelling(point.name)].add(point.item)
    calibrated = set()
    for record in (*site.records(Constants), *coming):
        if isinstance(record, Constants) and record.initial_level_m is not None:
            calibrated.add((Method.LEVEL, spelling(points[record.point_id].name)))
        if isinstance(record, Constants) and record.collar_level_m is not None:
            calibrated.add((Method.WATER, spelling(points[record.point_id].name)))
    return Known(dict(items), calibrated)


def find_table(
    cells: Cells, is_expected: bool, hidden_rows: Collection[int], known: Known
) -> RawTable | None:
    """Unless a raw table `is_expected`, one that may as well be a report is left to the importer."""
    for row in range(min(len(cells), _MOST_TITLE_ROWS)):
        texts = [cell for cell in cells[row][:_MOST_COLUMNS] if isinstance(cell, str)]
        if len(texts) < 2 or not _may_be_headings(tuple(filterfalse(is_labelled, texts))):
            continue
        columns, others = _columns_headed(_headings_in(cells, row))
        if len(columns) < 2:
            continue
        if _is_schedule(RawTable(RawForm.FREQUENCY, cells, row, columns)):
            others += [column.heading for column in columns.pop("frequency_hz")]
        # Headings may take two rows. One or two texts above them are titles.
        above = [cell for cell in cells[row - 1] if isinstance(cell, str)] if row else []
        is_worked_out = any(map(_is_result, others + (above if len(above) > 2 else [])))
        for form in RawForm:
            if not columns.keys() >= set(form.value):
                continue
            if is_worked_out and not (form is RawForm.FIELD_BOOK and is_expected):
                break
            table = RawTable(form, cells, row, columns, hidden_rows)
            if _is_raw(table, is_expected, known):
                return table
    return None


@lru_cache(maxsize=2000)
def _may_be_headings(texts: tuple[str, ...]) -> bool:
    """A quick test, which passes over most rows of a report. A bare "reading" may have its unit under it."""
    fields = {field_of(heading, True)[0] for text in texts for heading in (text, f"{text}(hz)")}
    return any(fields >= set(form.value) for form in RawForm)


def _headings_in(cells: Cells, row: int) -> dict[int, str]:
    """By column, each with the unit that stands under it, and a word such as "previous" that stands over it."""
    headings = {place: cell for place, cell in enumerate(cells[row][:_MOST_COLUMNS]) if isinstance(cell, str)}
    for place, cell in enumerate(cells[row + 1][:_MOST_COLUMNS] if row + 1 < len(cells) else ()):
        if place in headings and is_unit(cell):
            headings[place] += f"({folded(str(cell)).strip('()[]')})"
    for place, cell in enumerate(cells[row - 1][:_MOST_COLUMNS] if row else ()):
        words = folded(cell) if place in headings and isinstance(cell, str) else ""
        if word_pattern("initial").fullmatch(words) or word_pattern("previous").fullmatch(words):
            headings[place] += f"({cell})"
    return headings


def _columns_headed(headings: dict[int, str]) -> tuple[dict[str, list[RawColumn]], list[str]]:
    """By field, and the headings that name none."""
    is_chinese = any(map(word_pattern("chinese").search, headings.values()))
    columns = defaultdict(list)
    others = []
    for place, heading in headings.items():
        name, gauge = field_of(heading, is_chinese)
        if name:
            columns[name].append(RawColumn(place, heading, gauge))
        else:
            others.append(heading)
    for place, heading in headings.items():
        if "point" not in columns and word_pattern("vague_point").fullmatch(folded(heading)):
            columns["point"].append(RawColumn(place, heading))
    return dict(columns), others


def _is_result(heading: str) -> bool:
    words = without_unit(heading)
    if word_pattern("reading").fullmatch(words):
        return unit_in(heading) in _RESULT_UNITS
    return word_pattern("result").search(words) is not None


def _is_schedule(table: RawTable) -> bool:
    """Whether its "frequency" says how often a point is read, as "daily" does."""
    columns = table.columns.get("frequency_hz", [])
    if len(columns) != 1 or "hz" in folded(columns[0].heading):
        return False
    return not (table.numbers("frequency_hz") >= WIRE_HZ[0]).any()


def _is_raw(table: RawTable, is_expected: bool, known: Known) -> bool:
    fields = table.columns.keys()
    match table.form:
        case RawForm.PROBE:
            return True
        case RawForm.RISES:
            return fields >= {"from", "to"}
        case RawForm.FIELD_BOOK:
            return "point" in fields or fields >= {"from", "to"}
        case RawForm.FREQUENCY | RawForm.MODULUS:
            return bool(fields & {"point", "gauge", "time"})
    if len(table.columns.get("point", ())) != 1 or len(table.columns.get("item", ())) > 1:
        return False
    is_exact = folded(table.columns[table.form.value[0]][0].heading) == folded(table.form.value[0])
    names = set(map(spelling, filter(None, names_in(table.column("point")))))
    match table.form:
        case RawForm.COORDINATES:  # with no time they are the points' positions, and in mm their movements
            is_survey = "time" in fields and table.unit("easting_m") != "mm"
            is_of_prisms = is_exact or "inward_bearing_deg" in fields or _suits(table, names, known)
            return is_expected or (is_survey and is_of_prisms)
        case RawForm.WATER:
            return is_expected or is_exact or any((Method.WATER, name) in known.calibrated for name in names)
    is_own = is_exact and "initial_level_m" not in fields
    is_meant = is_expected or is_own or (_is_bare(table) and names <= known.items.keys())
    return is_meant and "depth_m" not in fields and _suits(table, names, known)


def _is_bare(table: RawTable) -> bool:
    """Whether it has dated levels and nothing else."""
    is_all_known = len(_headings_in(table.cells, table.heading_row)) == len(table.columns)
    return is_all_known and table.columns.keys() - {"pit", "item"} == {"point", "time", "level_m"}


def _suits(table: RawTable, names: set[str], known: Known) -> bool:
    """Whether its points may be observed in its way. Water has a level too, and any point has coordinates."""
    stated = map(item_named, set(names_in(table.column("item"))))
    held = (item for name in names for item in known.items.get(name, ()))
    for source in (stated, held, table.titled_items, map(item_hinted_by, names)):
        if methods := {method_of(item) for item in source if item}:
            return METHODS[table.form] in methods
    return True
