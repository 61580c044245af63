"""Constants that come with a raw table, or follow from the pit's outline. They only fill the project's blanks."""

import math
from dataclasses import replace

import numpy as np

from settlement_gui.domain.language import _, listed
from settlement_gui.domain.outline import Outline, inward_bearing_deg, place_of
from settlement_gui.domain.readings import Floats, Status
from settlement_gui.domain.survey import NEVER_ZERO, Gauge, Method
from settlement_gui.field import formulas
from settlement_gui.field.cells import folded
from settlement_gui.field.draft import Draft
from settlement_gui.field.observations import Observations
from settlement_gui.field.raw import Raw
from settlement_gui.field.raw_tables import RawForm, RawTable, word_pattern
from settlement_gui.field.reduction import GAUGE_CONSTANTS

_CONSTANTS = {
    Method.LEVEL: ("initial_level_m",),
    Method.PROBE: ("probe_constant",),
    Method.GAUGE: GAUGE_CONSTANTS,
    Method.WATER: ("collar_level_m",),
    Method.COORDINATES: ("inward_bearing_deg",),
}
_SAME_GRID_M = 5.0  # a point that is drawn further than this from where it is observed is on another grid


def take_constants(
    draft: Draft, raw: Raw, table: RawTable, method: Method, rows: Observations, places: np.ndarray
) -> None:
    """`places` has, for each of `rows`, which of the table's rows it is from."""
    is_by_gauge = method is Method.GAUGE and "gauge" in table.columns
    names = rows["gauge"].tolist() if is_by_gauge else [""] * len(rows)
    gauges: dict[tuple[int, str], Gauge] = {}
    differing = []
    for field in _CONSTANTS[method]:
        values = _stated(draft, raw, table, field)[places].tolist()
        stated = zip(rows["point_id"].tolist(), names, values, strict=True)
        for point_id, name, value in dict.fromkeys(given for given in stated if not math.isnan(given[2])):
            gauge = gauges.get((point_id, name)) or draft.archive.one(Gauge, point_id, name)
            held = getattr(gauge if name else draft.constants_of(point_id), field, None)
            if held is None and name:
                gauges[point_id, name] = replace(gauge or Gauge(point_id, name), **{field: value})
            elif held is None:
                draft.set_constant(point_id, field, value)
            elif not np.isclose(held, value, rtol=1e-9, atol=0):
                differing.append(f"{draft.names.points[point_id].name} {field} {value:g} ≠ {held:g}")
    draft.records += gauges.values()
    if differing:
        message = _("The table's constants differ from the project's, which are used: {constants}.")
        draft.say("warning", raw, message.format(constants=listed(differing)))


def _stated(draft: Draft, raw: Raw, table: RawTable, field: str) -> Floats:
    """For each of the table's rows, in the project's unit. NaN where it states none."""
    if field == "zero_hz" and table.has("zero_modulus"):
        return formulas.frequency_hz(table.numbers("zero_modulus"))
    numbers = table.numbers(field)
    if field in NEVER_ZERO:
        numbers = np.where(numbers == 0, np.nan, numbers)
    if field != "gauge_factor_kn" or not table.has(field):
        return numbers
    unit = table.bracketed(field)
    if word_pattern("per_modulus").fullmatch(unit):
        return numbers / formulas.HZ_SQUARED_PER_MODULUS
    # Beside readings in 模数, a bare factor may as well be for each of those, which is a thousand times greater.
    is_exact = any(folded(column.heading) == folded(field) for column in table.columns.get(field, ()))
    if (
        word_pattern("per_hz_squared").fullmatch(unit)
        or is_exact
        or (table.form is RawForm.FREQUENCY and not unit)
    ):
        return numbers
    draft.say(
        "warning", raw, _("The table's gauge factors are not used, since they are not plainly in kN/Hz².")
    )
    return np.full(len(numbers), np.nan)


def take_bearings(draft: Draft, raw: Raw, rows: Observations) -> None:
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
