"""A raw table's rows as observations of the project's points."""

import re

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, listed
from settlement_gui.domain.readings import Status
from settlement_gui.domain.site import Point
from settlement_gui.domain.survey import Method
from settlement_gui.field import formulas
from settlement_gui.field.cells import (
    Unclear,
    code_in,
    is_date,
    item_named,
    names_in,
    spelling,
    status_of,
    statuses_in,
)
from settlement_gui.field.draft import Draft
from settlement_gui.field.naming import item_for, usual_item
from settlement_gui.field.observations import Observations, method_of, observations_of
from settlement_gui.field.raw import Raw, UnknownName
from settlement_gui.field.raw_tables import METHODS, RawForm, RawTable
from settlement_gui.field.sifting import sifted
from settlement_gui.field.stated_constants import take_bearings, take_constants

_LEAST_COUNTS_PER_SINE = 5000  # a probe that shows millimetres has a constant of 500 or 1,000
_NO_POINT = 0


def take_table(draft: Draft, raw: Raw, table: RawTable) -> None:
    method = METHODS[table.form]
    rows = _placed(draft, raw, table, method)
    if method is Method.GAUGE:
        _doubt_gauges(draft, raw, table)
        places, rows = _gauge_rows(table, rows)
    else:
        places = np.arange(len(rows))
        _fill(table, rows, table.form.value)
    if method is Method.PROBE:
        _fill_depths(draft, raw, table, rows)
    is_usable = (rows["point_id"] != _NO_POINT) & ~np.isnat(rows["time"])
    places = places[is_usable]
    rows = rows[is_usable]
    take_constants(draft, raw, table, method, rows, places)
    if method is Method.PROBE and table.unit("a0") == "mm":
        _require_constants_for_mm(draft, rows)
    if method is Method.WATER and len(above := rows["row"][rows["water_depth_m"] < 0]):
        why = _("The depth is negative, so the water is taken to stand above the collar.")
        draft.say("warning", raw, _("Rows {rows}: {why}").format(rows=listed(list(map(str, above))), why=why))
    if method is Method.COORDINATES:
        take_bearings(draft, raw, rows)
        _take_levels(draft, raw, table, rows, places)
    draft.keep(raw, method, sifted(draft, raw, table, method, rows))


def _placed(draft: Draft, raw: Raw, table: RawTable, method: Method) -> Observations:
    """A row for each of the table's, with its point and time. A strut's or a hole's name may be merged down."""
    is_merged = method is Method.PROBE or "gauge" in table.columns
    names = names_in(table.filled_down("point") if is_merged else table.column("point"))
    may_add = table.has("point")
    if not table.has("point"):
        titled = _name_in_titles(draft, raw, table, method)
        names = [titled or raw.sheet or raw.file.rpartition(".")[0]] * len(names)
        may_add = bool(titled)
    pits = names_in(table.filled_down("pit"))
    if draft.asked.pit:  # it renames a table's one pit, and never makes two pits one
        has_several = len(set(map(spelling, filter(None, pits)))) > 1
        pits = [pit if pit and has_several else draft.asked.pit for pit in pits]
    labels = list(zip(pits, names, names_in(table.filled_down("item")), strict=True))
    shared_pit = draft.pit_of(set(names), method)
    titled_items = {item for item in table.titled_items if method_of(item) is method}
    titled_item = titled_items.pop() if len(titled_items) == 1 else None
    points = {
        label: _point(draft, method, shared_pit, may_add, titled_item, *label)
        for label in dict.fromkeys(labels)
    }
    point_ids = {label: point.id if point else _NO_POINT for label, point in points.items()}
    rows = observations_of(
        method,
        len(labels),
        point_id=[point_ids[label] for label in labels],
        time=draft.times_of(raw, table),
        row=np.array(table.rows, int) + 1,
    )
    if strangers := [name for (_pit, name, _item), point in points.items() if name and not point]:
        draft.taken.wants_names = True
        draft.taken.strangers += [UnknownName(name, method) for name in strangers]
        message = _("These names are of no point that is read in this way: {names}.")
        draft.say("left_out", raw, message.format(names=listed(strangers)))
    draft.leave_out(raw, rows["row"][[not name for name in names]].tolist(), _("No point is named."))
    draft.leave_out(raw, rows["row"][np.isnat(rows["time"])].tolist(), _("The date cannot be read."))
    return rows


def _name_in_titles(draft: Draft, raw: Raw, table: RawTable, method: Method) -> str:
    """Such as CX5 in the title CX5测斜记录, else in the sheet's name, else in the file's."""
    for texts in (table.titles, [raw.sheet], [raw.file]):
        codes = {
            code_in(word) for text in texts if isinstance(text, str) for word in re.split(r"[\s_]", text)
        }
        names = [code for code in codes if draft.names.named(code, method) or item_for(code, method)]
        if names:
            return names[0] if len(names) == 1 else ""
    return ""


def _point(
    draft: Draft,
    method: Method,
    shared_pit: str,
    may_add: bool,
    titled_item: Item | None,
    pit: str,
    name: str,
    item_name: str,
) -> Point | None:
    names = draft.names
    stated = item_named(item_name) if item_name else None
    meant = draft.asked.same_as.get(name, name)
    if found := names.named(meant, method, pit or shared_pit) or names.named(meant, method, pit):
        point = names.one(name, found, stated or draft.asked.item)
        if meant != name:
            names.remember(name, point)
        return point
    item = item_for(name, method, stated, draft.asked.item, titled_item)
    # A new point's name has a figure in it, unlike "Mean", and is no slip for a known one's.
    is_new = may_add and any(map(str.isdigit, name)) and not names.resembling(name, method, pit)
    is_of_another_item = not item_for(name, method, stated, draft.asked.item) and (
        stated or (names.named(name, None, pit) and method is not Method.COORDINATES)
    )
    if not is_new or is_of_another_item or names.match_of(name):
        return None
    return names.add(name, item or usual_item(method), pit or shared_pit)


def _fill(table: RawTable, rows: Observations, fields: tuple[str, ...]) -> None:
    for field in fields:
        rows[field] = table.numbers(field)
        statuses = statuses_in(table.column(field), rows[field])
        rows["status"] = np.where(rows["status"] == Status.OK, statuses, rows["status"])
    _heed_remarks(table, rows)


def _heed_remarks(table: RawTable, rows: Observations) -> None:
    """A remark such as "covered" says why a cell is blank."""
    remarks = table.column("remark")
    for at in np.flatnonzero(rows["status"] == Status.NOT_MEASURED).tolist():
        rows["status"][at] = status_of(remarks[at]) or Status.NOT_MEASURED


def _fill_depths(draft: Draft, raw: Raw, table: RawTable, rows: Observations) -> None:
    """A row with no depth may still say that the whole hole is blocked."""
    if not table.has("depth_m"):
        raise Unclear(_("The table has A0 and A180, but no column is headed as the depth."))
    rows["depth_m"] = np.abs(table.numbers("depth_m")).round(formulas.DEPTH_DECIMALS)
    is_lost = np.isnan(rows["depth_m"]) & np.isin(rows["status"], (Status.OK, Status.UNREADABLE))
    draft.leave_out(raw, rows["row"][is_lost].tolist(), _("The depth cannot be read."))
    rows["point_id"][is_lost] = _NO_POINT


def _require_constants_for_mm(draft: Draft, rows: Observations) -> None:
    for point_id in np.unique(rows["point_id"]).tolist():
        if abs(draft.constants_of(point_id).probe_constant or 0) >= _LEAST_COUNTS_PER_SINE:
            message = _(
                "A0 is in mm, and the probe constant of {point} is for counts."
                " For mm over a 0.5 m probe, the constant is 500."
            )
            raise Unclear(message.format(point=draft.names.points[point_id].name))


def _doubt_gauges(draft: Draft, raw: Raw, table: RawTable) -> None:
    """Columns of frequencies are a strut's gauges, unless they are its days."""
    columns = table.columns[table.form.value[0]]
    if len(columns) == 1 or all(column.gauge for column in columns):
        return
    if all(any(map(is_date, set(table.column("time", nth)))) for nth in (0, 1)):
        message = _("Two columns are headed “{heading}”. Put each point's rows under the last one's.")
        raise Unclear(message.format(heading=table.columns["time"][1].heading))
    message = _("These columns are averaged, as several gauges of each point: {headings}.")
    draft.say("warning", raw, message.format(headings=listed([column.heading for column in columns])))


def _gauge_rows(table: RawTable, placed: Observations) -> tuple[np.ndarray, Observations]:
    """A row for each gauge, whether it has a row or a column in the table, and which row of the table it is from."""
    field = table.form.value[0]
    parts = []
    for nth, column in enumerate(table.columns[field]):
        rows = placed.copy()
        numbers = table.numbers(field, nth)
        rows["frequency_hz"] = formulas.frequency_hz(numbers) if table.form is RawForm.MODULUS else numbers
        rows["temperature_c"] = table.numbers("temperature_c")
        rows["status"] = statuses_in(table.column(field, nth), numbers)
        is_live = (rows["frequency_hz"] >= formulas.WIRE_HZ[0]) & (
            rows["frequency_hz"] <= formulas.WIRE_HZ[1]
        )
        rows["status"][(rows["status"] == Status.OK) & ~is_live] = Status.UNREADABLE
        _heed_remarks(table, rows)
        if len(table.columns[field]) > 1:
            rows["gauge"] = column.gauge or str(nth + 1)
        else:
            rows["gauge"] = names_in(table.column("gauge"))
        parts.append(rows)
    return np.tile(np.arange(len(placed)), len(parts)), np.concatenate(parts)


def _take_levels(draft: Draft, raw: Raw, table: RawTable, prisms: Observations, places: np.ndarray) -> None:
    """A prism's level goes to the vertical point of the same name."""
    levels_m = table.numbers("level_m")
    statuses = statuses_in(table.column("level_m"), levels_m)[places]
    is_given = statuses != Status.NOT_MEASURED
    prisms = prisms[is_given]
    vertical_ids = {}
    for point_id in np.unique(prisms["point_id"]).tolist():
        prism = draft.names.points[point_id]
        pit = draft.names.pits[prism.pit_id].name
        item = usual_item(Method.LEVEL, like=prism.item)
        found = draft.names.named(prism.name, Method.LEVEL, pit)
        vertical = (
            draft.names.one(prism.name, found, item) if found else draft.names.add(prism.name, item, pit)
        )
        vertical_ids[point_id] = vertical.id
    rows = observations_of(
        Method.LEVEL,
        len(prisms),
        point_id=[vertical_ids[point_id] for point_id in prisms["point_id"].tolist()],
        time=prisms["time"],
        row=prisms["row"],
        status=statuses[is_given],
        level_m=levels_m[places][is_given],
    )
    draft.keep(raw, Method.LEVEL, sifted(draft, raw, table, Method.LEVEL, rows))
