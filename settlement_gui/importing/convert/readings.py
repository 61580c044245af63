"""Takes one table through each step from figures to readings."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Readings, Status
from settlement_gui.importing.convert.as_read import values_as_read
from settlement_gui.importing.convert.checks import check_steps, require_usual_unit, unreadable
from settlement_gui.importing.convert.conversion import Conversion
from settlement_gui.importing.convert.dates import wrong_dates
from settlement_gui.importing.convert.proofs import Proof, proofs_of
from settlement_gui.importing.convert.restarts import check_carried, restarted, rezeroed
from settlement_gui.importing.convert.statuses import said_status, statuses
from settlement_gui.importing.convert.totals import totals
from settlement_gui.importing.findings import Question, Weight
from settlement_gui.importing.layout.observations import nothing
from settlement_gui.importing.places import Cells, Flags
from settlement_gui.importing.words.marks import CellMark
from settlement_gui.importing.words.roles import READ, Role

_DECIMALS = 6  # far finer than any instrument, and clear of binary fractions


class Converted(NamedTuple):
    readings: Readings  # one for each observation
    is_kept: Flags
    proofs: list[Proof]


def convert(conversion: Conversion) -> Converted:
    table = conversion.table
    if table.item.is_total:
        value = totals(conversion)
        initial_m = table.level_m(Role.INITIAL)
        is_held = np.zeros(len(value), bool)
    else:
        value, initial_m, is_held = values_as_read(conversion)
        message = _(
            "This form gives changes where earlier ones gave the readings themselves, or the other way round."
        )
        conversion.tell(Weight.HELD_BACK, message, is_held, option="restart")
    marks = table.mark(table.source)
    if (marks == CellMark.UNCALCULATED).any() and np.isnan(value).all():
        message = _(
            "The table has no values. If they are formulas, open the file in Excel and save it again."
        )
        raise Question(message, "", table.cells.among(slice(1)))

    said = said_status(table)
    is_dropped = wrong_dates(conversion, value) | (marks == CellMark.STRUCK)
    value = np.where(is_dropped, np.nan, value)
    is_bad = unreadable(conversion, value, is_dropped | ((said != Status.OK) & (said != Status.EXCLUDED)))
    value[is_bad | is_held] = np.nan
    is_checked = not table.extract.is_exact
    previous = conversion.previous(value) if is_checked else nothing(len(value))
    status = statuses(conversion, said, value, previous)
    is_void = (status == Status.OK) & np.isnan(value) & ~(is_dropped | is_bad | is_held)
    _require_no_lost_point(conversion, is_void)
    conversion.tell(Weight.LEFT_OUT, _("There is no total, and nothing to work one out from."), is_void)
    value[(status != Status.OK) & (status != Status.EXCLUDED)] = np.nan
    value = value.round(_DECIMALS) + 0.0  # adding zero turns -0.0 into 0.0

    proofs = []
    if is_checked:
        if table.item.is_total and table.has(Role.TOTAL):
            is_held = (rezeroed if table.item.is_by_depth else restarted)(conversion, value, previous)
            value[is_held] = np.nan
            check_carried(conversion, value, previous)
        require_usual_unit(conversion, value, previous)
        proofs = proofs_of(conversion, value, previous)
        check_steps(conversion, value, previous)
    status = np.where(is_bad | is_held, np.int8(Status.UNREADABLE), status)

    readings = replace(conversion.where, value=value, status=status)
    if table.item.is_total and table.has(Role.LEVEL):
        level_m = np.where(np.isnan(value), np.nan, table.level_m(Role.LEVEL))
        readings = replace(readings, level_m=level_m.round(_DECIMALS + 1))
    if not np.isnan(initial_m).all():
        readings = replace(readings, initial_level_m=initial_m.round(_DECIMALS + 1))
    return Converted(readings, ~(is_dropped | is_void), proofs)


def _require_no_lost_point(conversion: Conversion, is_void: Flags) -> None:
    """A point's figures may all stand in a column that is headed unlike those of the other points."""
    table = conversion.table
    if not is_void.any():
        return
    point_ids = conversion.where.point_id
    is_lost = is_void & ~np.isin(point_ids, point_ids[table.figures[table.source].exists | ~is_void])
    read = (figures for slot, figures in table.observations.figures.items() if slot.role in READ)
    if cells := Cells.joined(figures.among(is_lost & ~np.isnan(figures.number)) for figures in read):
        message = _(
            "These figures are headed unlike those of the other points, so it is unclear what they are."
        )
        raise Question(message, "columns", cells)
