"""A raw table's rows as observations of the project's points."""

from collections import Counter
from dataclasses import replace

import numpy as np

from settlement_gui.domain.language import _, listed
from settlement_gui.domain.outline import Outline, inward_bearing_deg, place_of
from settlement_gui.domain.readings import Status, time_text
from settlement_gui.domain.site import Point
from settlement_gui.domain.survey import Gauge, Method
from settlement_gui.field import formulas
from settlement_gui.field.cells import folded, item_named, names_in, status_of, statuses_in
from settlement_gui.field.draft import Draft
from settlement_gui.field.naming import item_for, usual_item
from settlement_gui.field.observations import Observations, observations_of, spans_of
from settlement_gui.field.raw import Raw, Stranger
from settlement_gui.field.raw_tables import Form, RawTable
from settlement_gui.field.reduction import GAUGE_CONSTANTS

_METHODS = {
    Form.PROBE: Method.PROBE,
    Form.FREQUENCY: Method.GAUGE,
    Form.MODULUS: Method.GAUGE,
    Form.COORDINATES: Method.COORDINATES,
    Form.WATER: Method.WATER,
    Form.LEVEL: Method.LEVEL,
}
_CONSTANTS = {
    Method.LEVEL: ("initial_level_m",),
    Method.PROBE: ("probe_constant",),
    Method.GAUGE: GAUGE_CONSTANTS,
    Method.WATER: ("collar_level_m",),
    Method.COORDINATES: ("inward_bearing_deg",),
}
_WIRE_HZ = (100, 10_000)  # outside this a readout shows a dead or shorted gauge
_SAME_GRID_M = 5.0  # a point that is drawn further than this from where it is observed is on another grid
_NO_POINT = 0


def take_table(draft: Draft, raw: Raw, table: RawTable) -> None:
    method = _METHODS[table.form]
    rows = _placed(draft, raw, table, method)
    if method is Method.GAUGE:
        places, rows = _gauge_rows(table, rows)
    else:
        places = np.arange(len(rows))
        _fill(table, rows, table.form.value)
    if method is Method.PROBE:
        _fill_depths(draft, raw, table, rows)
    is_usable = (rows["point_id"] != _NO_POINT) & ~np.isnat(rows["time"])
    places = places[is_usable]
    rows = rows[is_usable]
    _take_constants(draft, raw, table, method, rows, places)
    if method is Method.COORDINATES:
        _take_bearings(draft, raw, rows)
        _take_levels(draft, raw, table, rows, places)
    draft.keep(raw, method, _without_repeats(draft, raw, method, rows))


def _placed(draft: Draft, raw: Raw, table: RawTable, method: Method) -> Observations:
    """A row for each of the table's, with its point and time. A strut's or a hole's name may be merged down."""
    is_merged = method is Method.PROBE or "gauge" in table.columns
    names = names_in(table.filled_down("point") if is_merged else table.column("point"))
    if not table.has("point"):
        names = [raw.sheet or raw.file.rpartition(".")[0]] * len(names)
    pits = [draft.asked.pit or pit for pit in names_in(table.filled_down("pit"))]
    labels = list(zip(pits, names, names_in(table.filled_down("item")), strict=True))
    shared_pit = draft.pit_of(set(names), method)
    may_add = table.has("point")
    points = {label: _point(draft, method, shared_pit, may_add, *label) for label in dict.fromkeys(labels)}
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
        draft.taken.strangers += [Stranger(name, method) for name in strangers]
        message = _("These names are of no point that is read in this way: {names}.")
        draft.say("left_out", raw, message.format(names=listed(strangers)))
    draft.leave_out(raw, rows["row"][[not name for name in names]].tolist(), _("No point is named."))
    draft.leave_out(raw, rows["row"][np.isnat(rows["time"])].tolist(), _("The date cannot be read."))
    return rows


def _point(
    draft: Draft, method: Method, shared_pit: str, may_add: bool, pit: str, name: str, item_name: str
) -> Point | None:
    names = draft.names
    stated = item_named(item_name) if item_name else None
    meant = draft.asked.same_as.get(name, name)
    if found := names.named(meant, method, pit or shared_pit) or names.named(meant, method, pit):
        point = names.one(name, found, stated or draft.asked.item)
        if meant != name:
            names.remember(name, point)
        return point
    item = item_for(name, method, stated, draft.asked.item)
    # A new point's name has a figure in it, unlike "Mean", and is no slip for a known one's.
    is_new = may_add and any(map(str.isdigit, name)) and not names.resembling(name, method, pit)
    is_of_another_item = not item and (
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
    rows["depth_m"] = np.abs(table.numbers("depth_m")).round(3)
    is_lost = np.isnan(rows["depth_m"]) & np.isin(rows["status"], (Status.OK, Status.UNREADABLE))
    draft.leave_out(raw, rows["row"][is_lost].tolist(), _("The depth cannot be read."))
    rows["point_id"][is_lost] = _NO_POINT


def _gauge_rows(table: RawTable, placed: Observations) -> tuple[np.ndarray, Observations]:
    """A row for each gauge, whether it has a row or a column in the table, and which row of the table it is from."""
    field = table.form.value[0]
    parts = []
    for nth, column in enumerate(table.columns[field]):
        rows = placed.copy()
        numbers = table.numbers(field, nth)
        rows["frequency_hz"] = formulas.frequency_hz(numbers) if table.form is Form.MODULUS else numbers
        rows["temperature_c"] = table.numbers("temperature_c")
        rows["status"] = statuses_in(table.column(field, nth), numbers)
        is_live = (rows["frequency_hz"] >= _WIRE_HZ[0]) & (rows["frequency_hz"] <= _WIRE_HZ[1])
        rows["status"][(rows["status"] == Status.OK) & ~is_live] = Status.UNREADABLE
        _heed_remarks(table, rows)
        if len(table.columns[field]) > 1:
            rows["gauge"] = column.gauge or str(nth + 1)
        else:
            rows["gauge"] = names_in(table.column("gauge"))
        parts.append(rows)
    return np.tile(np.arange(len(placed)), len(parts)), np.concatenate(parts)


def _take_constants(
    draft: Draft, raw: Raw, table: RawTable, method: Method, rows: Observations, places: np.ndarray
) -> None:
    """Those that the table states fill the project's blanks. Where the two differ, the project's stand."""
    gauges: dict[tuple[int, str], Gauge] = {}
    differing = []
    for field in filter(table.has, _CONSTANTS[method]):
        if field == "gauge_factor_kn" and not _is_per_hz_squared(table):
            continue
        names = (
            rows["gauge"].tolist()
            if "gauge" in table.columns and method is Method.GAUGE
            else [""] * len(rows)
        )
        stated = zip(rows["point_id"].tolist(), names, table.numbers(field)[places].tolist(), strict=True)
        for point_id, name, value in dict.fromkeys(given for given in stated if not np.isnan(given[2])):
            gauge = (
                gauges.get((point_id, name))
                or draft.archive.one(Gauge, point_id, name)
                or Gauge(point_id, name)
            )
            held = getattr(gauge if name else draft.constants_of(point_id), field)
            if held is None and name:
                gauges[point_id, name] = replace(gauge, **{field: value})
            elif held is None:
                draft.set_constant(point_id, field, value)
            elif not np.isclose(held, value, rtol=1e-9, atol=0):
                differing.append(f"{draft.names.points[point_id].name} {field} {value:g} ≠ {held:g}")
    draft.records += gauges.values()
    if differing:
        message = _("The table's constants differ from the project's, which are used: {constants}.")
        draft.say("warning", raw, message.format(constants=listed(differing)))


def _is_per_hz_squared(table: RawTable) -> bool:
    """Beside readings in 模数, a factor may as well be for each of those, which is a thousand times greater."""
    headings = [folded(column.heading) for column in table.columns.get("gauge_factor_kn", ())]
    return table.form is Form.FREQUENCY or any(
        "hz" in text or "factor_kn" in text.replace(" ", "_") for text in headings
    )


def _take_bearings(draft: Draft, raw: Raw, rows: Observations) -> None:
    """From the pit's outline. It is stored, so that redrawing the outline never alters a signed movement."""
    read = rows[rows["status"] == Status.OK]
    for row in read[np.unique(read["point_id"], return_index=True)[1]]:
        point = draft.names.points[int(row["point_id"])]
        outline = draft.archive.one(Outline, point.pit_id)
        if outline is None or draft.constants_of(point.id).inward_bearing_deg is not None:
            continue
        place = complex(row["easting_m"], row["northing_m"])
        # A drawing on another grid than the instrument's says nothing of the instrument's north.
        is_near = np.abs(outline.corners - place).min() < outline.perimeter_m
        is_there = place_of(point) is None or abs((place_of(point) or 0) - place) < _SAME_GRID_M
        if is_near and is_there:
            bearing_deg = round(inward_bearing_deg(outline, place), 2)
            draft.set_constant(point.id, "inward_bearing_deg", bearing_deg)
            message = _("{point}: the bearing into the pit is taken from its outline, as {bearing:.1f}°.")
            draft.say("note", raw, message.format(point=point.name, bearing=bearing_deg))


def _take_levels(draft: Draft, raw: Raw, table: RawTable, prisms: Observations, places: np.ndarray) -> None:
    """A prism's level goes to the vertical point of the same name."""
    levels_m = table.numbers("level_m")[places]
    prisms = prisms[~np.isnan(levels_m)]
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
        level_m=levels_m[~np.isnan(levels_m)],
    )
    draft.keep(raw, Method.LEVEL, _without_repeats(draft, raw, Method.LEVEL, rows))


def _without_repeats(draft: Draft, raw: Raw, method: Method, rows: Observations) -> Observations:
    """In order. Rows that give one thing two values are unreadable, since neither is known to be the right one."""
    if method is Method.GAUGE:
        rows = _with_gauges_numbered(rows)
    key = ["point_id", "time", *{Method.PROBE: ["depth_m"], Method.GAUGE: ["gauge"]}.get(method, [])]
    rows = rows[np.lexsort([rows["status"], *(rows[name] for name in reversed(key))])]
    spans = spans_of(*(rows[name] for name in key))
    figures = [name for name in rows.dtype.names or () if rows.dtype[name] == np.float64]
    torn = []
    for span in spans if len(spans) < len(rows) else ():
        read = rows[span][rows["status"][span] == Status.OK]
        if len(read) > 1 and any(len(np.unique(read[name])) > 1 for name in figures):
            rows["status"][span.start] = Status.UNREADABLE
            point = draft.names.points[int(read["point_id"][0])]
            torn.append(f"{point.name} {time_text(read['time'][0].item())}")
    if torn:
        message = _("The table gives two different values for: {names}.")
        draft.say("left_out", raw, message.format(names=listed(list(dict.fromkeys(torn)))))
    return rows[[span.start for span in spans]]


def _with_gauges_numbered(rows: Observations) -> Observations:
    """Several rows of one strut and time, with no gauge named, are its gauges in order."""
    nameless = np.flatnonzero(rows["gauge"] == "")
    keys = rows[["point_id", "time"]][nameless].tolist()
    counts = Counter(keys)
    so_far: Counter[tuple[int, object]] = Counter()
    for place, key in zip(nameless.tolist(), keys, strict=True):
        if counts[key] > 1:
            so_far[key] += 1
            rows["gauge"][place] = str(so_far[key])
    return rows
