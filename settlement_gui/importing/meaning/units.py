"""Decides the units that a table's figures are in."""

import numpy as np
from msgspec.structs import replace

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.observations import median
from settlement_gui.importing.meaning.extract import Evidence
from settlement_gui.importing.meaning.interpretation import LEVELS, Interpretation
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.units import RATE_UNITS, SIZES, kind_of
from settlement_gui.importing.words.vocabulary import folded, pattern, says

_MOST_USUAL_MOVEMENT_M = 0.2
_MOST_WATER_M = 100  # of a level, and of its change: greater figures are millimetres
_MOST_WATER_CHANGE_M = 20
_OF_WATER_CHANGES = ("mm", "cm", "in")
_IMPERIAL = ("in", "ft")
_LEAST_USUAL = 0.1  # a table of smaller figures may be in metres, or ratios
_MOST_INCHES = 1  # that a total usually reaches
_MOST_TONNES = 500  # that a strut usually carries
_MOST_TILT = 50  # mm/m: a greater figure is the n of 1/n, or seconds of arc
_NEAR = 1.25  # a ratio within this factor of a unit's size shows that unit
_LEAST_WITNESSES = 3


def with_units(table: Interpretation, legend_unit: str) -> Interpretation:
    if table.item.is_total:
        table = replace(table, other_unit=_unit_of_levels(table))
    unit, evidence = _main_unit(table, legend_unit)
    if unit in _IMPERIAL:
        _require_unit_of_depths(table)
    table = replace(table, unit=unit, grounds=replace(table.grounds, unit=evidence))
    return table if table.item.is_total else replace(table, other_unit=_unit_of_others(table))


def _require_unit_of_depths(table: Interpretation) -> None:
    """Beside inches, round depths are unlikely to be the metres that they were taken for."""
    depth_m = table.observations.depth_m
    is_stated = any(column.heading.unit == "m" for column in table.extract.outline.columns)
    if table.item.is_by_depth and depth_m.any() and (depth_m % 0.5 == 0).all() and not is_stated:
        message = _("The depths may be in feet or in metres. Give their unit in their heading.")
        raise Question(message, "", table.cells.among(slice(1)))


def _stated(table: Interpretation, role: Role) -> str:
    return table.figures[role].usual_unit if table.has(role) else ""


def _main_unit(table: Interpretation, legend_unit: str) -> tuple[str, Evidence]:
    """Of the totals, changes or forces: by the user, the heading, the levels, a note, or else the item."""
    item = table.item
    extract = table.extract
    role = Role.CHANGE if item.is_total and table.is_derived else table.source
    fitting = SIZES[item.unit]
    if extract.choices.unit in fitting:
        return extract.choices.unit, Evidence.USER
    if not table.has(role):
        return item.unit, Evidence.HEADING
    stated = _stated(table, role)
    shown, witness_count = _unit_by_levels(table)
    if stated in fitting:
        if shown not in ("", stated) and witness_count >= _LEAST_WITNESSES and _stated(table, Role.LEVEL):
            message = _(
                "The heading gives the totals in {stated}, but the levels show them to be in {shown}."
            )
            raise Question(message.format(stated=stated, shown=shown), "unit", table.cells.among(slice(1)))
        return stated, Evidence.HEADING
    strange = pattern("strange_unit").search(folded(table.heading(role).text))
    noted = "" if shown or kind_of(extract.unit) or extract.unit in RATE_UNITS else extract.unit
    if extract.unit in RATE_UNITS and table.heading(role).quantity == "value":
        message = _("The only unit that is given is that of a rate, so these may not be readings.")
        raise Question(message, "unit", table.cells.among(slice(1)))
    if strange or noted:
        message = _("The unit {unit} is not one that the program knows.")
        raise Question(
            message.format(unit=strange[0] if strange else noted), "unit", table.cells.among(slice(1))
        )
    if shown:
        return shown, Evidence.ARITHMETIC
    if extract.is_exact:
        return item.unit, Evidence.FORMAT
    if not item.is_total and "ft" in {_stated(table, other) for other in LEVELS} and role is Role.LEVEL:
        return "ft", Evidence.HEADING
    size = table.figures[role].size
    is_water = item is Item.WATER_LEVEL
    # Water levels are in m and their changes in mm, whatever one note for both may say.
    is_small_level = is_water and role is Role.LEVEL and size < _MOST_WATER_M
    for unit, evidence in ((extract.unit, Evidence.TITLE), (legend_unit, Evidence.LEGEND)):
        if unit in fitting and not (is_small_level and unit in _OF_WATER_CHANGES):
            return unit, evidence
    if doubt := _doubt_of_own_unit(table, role):
        raise Question(doubt, "unit", table.cells.among(slice(1)))
    is_change_in_mm = is_water and role is not Role.LEVEL and size > _MOST_WATER_CHANGE_M
    return "mm" if is_change_in_mm else item.unit, Evidence.ASSUMED


def _doubt_of_own_unit(table: Interpretation, role: Role) -> str:
    """Why figures with no unit cannot be assumed to be in their item's, if their size is against it."""
    item = table.item
    figures = table.figures[role]
    if item is Item.WATER_LEVEL:
        is_too_deep = role is Role.LEVEL and figures.size > _MOST_WATER_M and table.is_depth(role)
        is_whole = not (figures.known % 1).any()
        if role is Role.TOTAL and is_whole and 0 < figures.size <= _MOST_WATER_CHANGE_M:
            return _("No unit is given, and the changes could be in millimetres, centimetres or metres.")
        return _("No unit is given, and the depths are too great to be in metres.") if is_too_deep else ""
    if kind_of(item.unit) in ("kN", "kPa") and says("instrument_reading", figures.heading.text):
        return _("No unit is given, so the readings may be the gauge's own.")
    if item is Item.TILT and figures.size > _MOST_TILT:
        return _("No unit is given, and the figures are too great to be tilts in mm/m.")
    # GB 50497 prescribes mm and kN for a Chinese report.
    is_chinese = any(says("chinese", text) for text in (*table.extract.titles, figures.heading.text))
    is_fine = figures.resolution <= (0.001 if is_chinese else 0.01)
    may_be_inches = item.is_total and role is Role.TOTAL and not is_chinese
    least_usual = _MOST_INCHES if may_be_inches or item.unit in ("kN", "kPa") else _LEAST_USUAL
    if is_fine and 0 < np.abs(figures.known).max(initial=0) < least_usual:
        message = _("No unit is given, and the figures are too small and too fine to be in {unit}.")
        return message.format(unit=item.unit)
    if item is Item.STRUT_FORCE and figures.size < _MOST_TONNES and not is_chinese:
        return _("No unit is given, and the loads could be in kN, tonnes or kips.")
    return ""


def _unit_by_levels(table: Interpretation) -> tuple[str, int]:
    """With the number of rows that show it."""
    if not (
        table.item.is_vertical and table.has(Role.TOTAL) and table.has(Role.LEVEL) and table.has(Role.INITIAL)
    ):
        return "", 0
    size = np.abs(table.number(Role.TOTAL))
    ratios = np.abs(table.movement_mm[size > 0]) / size[size > 0]
    for unit in ("mm", "cm", "m"):
        relative = ratios / SIZES["mm"][unit]
        if 1 / _NEAR < median(relative) < _NEAR:
            return unit, int((np.abs(relative - 1) < 0.02).sum())
    return "", 0


def _unit_of_levels(table: Interpretation) -> str:
    stated = (_stated(table, role) for role in (Role.LEVEL, Role.INITIAL, Role.PREVIOUS_LEVEL))
    if unit := next((unit for unit in stated if kind_of(unit) == "mm"), ""):
        return unit
    if not table.has(Role.LEVEL):
        return "m"
    if not {table.extract.unit, _stated(table, Role.TOTAL), _stated(table, Role.CHANGE)}.isdisjoint(
        _IMPERIAL
    ):
        return "ft"
    if table.extract.unit == "cm" and not table.has(
        Role.TOTAL, Role.CHANGE
    ):  # so it can only be of the levels
        return "cm"
    reference = table.number(Role.INITIAL if table.has(Role.INITIAL) else Role.PREVIOUS_LEVEL)
    is_in_mm = median(np.abs(table.number(Role.LEVEL) - reference)) > _MOST_USUAL_MOVEMENT_M
    return "mm" if is_in_mm or not table.item.is_vertical else "m"


def _unit_of_others(table: Interpretation) -> str:
    """Of an as-read item's columns that give none. Empty where a change of water could be in m or in mm."""
    if table.is_derived:
        return table.item.unit
    if table.item is not Item.WATER_LEVEL:
        return table.unit
    if stated := _stated(table, Role.TOTAL) or _stated(table, Role.CHANGE):
        return stated
    is_large = table.has(Role.TOTAL) and table.figures[Role.TOTAL].size > _MOST_WATER_CHANGE_M
    return "mm" if is_large or table.extract.unit == "mm" else ""
