"""Finds the cells that cannot be readings, and the readings that are worth a look."""

import numpy as np

from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import Floats
from settlement_gui.importing.convert.conversion import Conversion
from settlement_gui.importing.findings import Question, Weight
from settlement_gui.importing.layout.observations import first_known, median
from settlement_gui.importing.meaning.extract import Evidence
from settlement_gui.importing.places import Flags
from settlement_gui.importing.words.marks import CellMark
from settlement_gui.importing.words.roles import Role

_IMPOSSIBLE_MM = 2000
_IMPOSSIBLE_OTHERWISE = 1e6
_NO_READING_CODES = (999, 999.9, 999.99, 6999, 7999, 9999, 9999.9, 9999.99, 99999, 999999)  # of either sign
_LEAST_SURE_CODE = 9999
_JUMP_MM = 20
_NOISE_MM = 2
_LEAST_RATIO = 0.3  # of a figure to the last, above that of a kip to a kilonewton
_LEAST_LEVEL_M = 0.05  # a lower one cannot be told from a total
_NEAR_LEVEL_M = 0.2
_MOST_ODD = 0.4  # of a column's figures may have more decimals than the rest, and still stand out
_SURPRISE_MM = 3  # for a figure that is the point's own level, and for one that is only spelled like one
_GREAT_SURPRISE_MM = 5


def unreadable(conversion: Conversion, value: Floats, is_explained: Flags) -> Flags:
    """Each is listed, with the first reason that applies. `is_explained` are those that a word says were not read."""
    table = conversion.table
    marks = table.mark(table.source)
    has_no_value = np.isnan(value) & ~is_explained
    most = _IMPOSSIBLE_MM if table.item.unit == "mm" else _IMPOSSIBLE_OTHERWISE
    faults = [
        (
            has_no_value & ((marks == CellMark.UNREADABLE) | (marks == CellMark.ARROW)),
            N_("This is an error value, or text that is not clearly a number."),
        ),
        (
            has_no_value & (marks == CellMark.UNCALCULATED),
            N_("This is a formula with no stored value. Open the file in Excel and save it again."),
        ),
    ]
    if table.item.is_total and table.has(Role.INITIAL):
        initial_m = np.abs(table.level_m(Role.INITIAL))
        lacks_level = ~(np.abs(table.number(Role.LEVEL)) > 0) & (initial_m > _LEAST_LEVEL_M)
        is_from_nothing = lacks_level & (np.abs(np.abs(value) - initial_m * 1000) < 1) & ~is_explained
        faults.append((is_from_nothing, N_("This total comes from a blank level that was taken as zero.")))
    if table.item.is_vertical and table.unit == "mm" and table.has(Role.TOTAL) and not table.extract.is_exact:
        faults.append(
            (_is_level(conversion, value), N_("This looks like a level in a column of millimetres."))
        )
    typed = table.number(table.source)
    if not table.extract.is_exact and (np.abs(typed) >= min(_NO_READING_CODES)).any():
        may_be_a_load = (typed > 0) & (typed < _LEAST_SURE_CODE) & (not table.item.is_total)
        is_code = np.isin(np.abs(typed), _NO_READING_CODES) & ~may_be_a_load & ~is_explained
        faults.append((is_code, N_("This is a logger's code for no reading.")))
    faults.append(((np.abs(value) > most) & ~is_explained, N_("This is too large to be a reading.")))
    is_bad = np.zeros(len(value), bool)
    for is_so, reason in faults:
        if np.count_nonzero(is_so):
            conversion.tell(Weight.LEFT_OUT, _(reason), is_so & ~is_bad)
            is_bad |= is_so
    return is_bad


def _is_level(conversion: Conversion, total: Floats) -> Flags:
    """A figure that is the point's level, or is spelled like one, and is not what anything else suggests."""
    table = conversion.table
    typed = table.number(Role.TOTAL)
    is_fine = np.abs(typed - typed.round(2)) > 1e-7
    is_odd = is_fine & (is_fine.sum() <= _MOST_ODD * len(table.figures[Role.TOTAL].known))
    is_copied = (typed == table.number(Role.LEVEL)) & (typed != 0)
    if not (is_odd | is_copied).any():
        return is_copied

    earlier = table.observations.earlier(total)
    later = table.observations.later(total)
    is_later_nearer = np.isnan(earlier) | (np.abs(later - total) < np.abs(earlier - total))
    neighbour = np.where(is_later_nearer, later, earlier)
    surprise_mm = np.abs(total - first_known(table.movement_mm, neighbour, conversion.before.value))
    is_against_the_rest = np.isnan(surprise_mm) & (total * median(total) < 0)
    own_m = first_known(table.level_m(Role.LEVEL), table.level_m(Role.INITIAL), conversion.before.level_m)
    is_own = is_copied | (is_odd & (np.abs(typed - own_m) < _NEAR_LEVEL_M))
    is_spelled_so = is_odd & np.isnan(own_m) & (typed > 0) & (np.abs(typed - typed.round(5)) < 1e-9)
    return (
        (is_own & (surprise_mm > _SURPRISE_MM))
        | (is_spelled_so & (surprise_mm >= _GREAT_SURPRISE_MM))
        | ((is_own | is_spelled_so) & is_against_the_rest)
    )


def is_flipped(value: Floats, previous: Floats) -> Flags:
    return (np.abs(previous) > _NOISE_MM) & (np.abs(value + previous) < np.abs(previous) / 3)


def check_steps(conversion: Conversion, value: Floats, previous: Floats) -> None:
    """What stands is stored as reported. A jump may be a blunder, or a failure."""
    item = conversion.table.item
    step = np.abs(value - previous)
    if item.is_total:
        has_flipped = is_flipped(value, previous)
        message = _("The sign may be flipped: the total is about the opposite of the previous one.")
        conversion.tell(Weight.WARNING, message, has_flipped)
        message = _("This is a jump of more than 20 mm. It was stored as reported.")
        conversion.tell(Weight.WARNING, message, (step > _JUMP_MM) & ~has_flipped)
    elif item.large_step:
        message = _("This is a large step from the last reading. It was stored as reported.")
        conversion.tell(Weight.WARNING, message, step > item.large_step)


def require_usual_unit(conversion: Conversion, value: Floats, previous: Floats) -> None:
    """A form that has lost its unit is not taken to be in the item's own, if its figures have changed their size."""
    table = conversion.table
    if table.grounds.unit is not Evidence.ASSUMED or conversion.known.is_known_form or table.item.unit == "m":
        return
    least = _NOISE_MM if table.item.is_total else 0
    is_telling = (np.abs(previous) > least) & (previous == conversion.before.value)
    if median(np.abs(value[is_telling] / previous[is_telling])) < _LEAST_RATIO:
        message = _("No unit is given, and the figures are far smaller than these points' last ones.")
        raise Question(message, "unit", table.cells.among(slice(1)))
