"""Water is reported as a level, or as a depth below the pipe's mouth. A point's series must keep to one of them."""

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, Readings
from settlement_gui.importing.findings import Weight
from settlement_gui.importing.forms import Habits
from settlement_gui.importing.observations import median
from settlement_gui.importing.part import Part
from settlement_gui.importing.quantities import heading_of
from settlement_gui.importing.vocabulary import Role, says

_LEAST_DATUM_STEP_M = 0.5


def is_depth(part: Part, role: Role, values: Floats) -> bool:
    """By its heading, a title or a note, or by growing while the report has the water falling."""
    extract, seen = part.extract, part.seen
    if part.item is not Item.WATER_LEVEL or extract.is_export or not median(values) > 0:
        return False
    cells = {label.item for label in seen.observed.values()}
    headings = (heading_of(extract, seen, role).words, *cells, *extract.titles[:2])
    telling = [text for text in headings if says("elevation", text) or says("water_depth", text)]
    telling += [note for note in extract.notes if says("depth_in_note", note)]
    if telling:
        return not says("elevation", telling[0])
    rise = (extract.signs.get("up") or -extract.signs.get("down", 0)) * seen.number(Role.TOTAL)
    return median(rise * (seen.number(Role.LEVEL) - seen.number(Role.INITIAL))) < 0


def datum_shift_m(part: Part, stated_m: Floats, before: Readings, habits: Habits) -> Floats:
    """What brings each point to the datum of its last reading, after a form gains or loses a column.

    It is decided once, when a point is first met in a form, so that a real fall is never taken for a change of datum.
    """
    other_m, step_m = _in_other_datum(part, stated_m), np.abs(stated_m - before.value)
    is_nearer = (step_m > _LEAST_DATUM_STEP_M) & (step_m > 3 * np.abs(other_m - before.value))
    names = np.array([f"{part.extract.form}/datum/{point_id}" for point_id in before.point_id.tolist()])
    is_new = ~np.isin(names, list(habits)) & ~np.isnan(stated_m)
    for row in np.flatnonzero(is_new)[np.argsort(part.seen.time[is_new], kind="stable")].tolist():
        habits.setdefault(str(names[row]), int(is_nearer[row]))
    is_shifted = np.array([habits.get(name, 0) for name in names.tolist()], bool)
    message = _("The water was counted from the same datum as these points' earlier readings.")
    part.tell(Weight.WARNING if (is_new & is_shifted).any() else Weight.NOTE, message, is_shifted)
    return np.where(is_shifted, other_m - stated_m, 0)


def _in_other_datum(part: Part, stated_m: Floats) -> Floats:
    if not part.seen.has(Role.LEVEL):
        return np.full(len(stated_m), np.nan)
    mouth_m = part.converted(Role.MOUTH, "m", "m")
    if is_depth(part, Role.LEVEL, part.amount(Role.LEVEL)):
        return stated_m + mouth_m
    has_depths = says("water_depth", heading_of(part.extract, part.seen, Role.OTHER).words)
    return -part.converted(Role.OTHER, "m", "m") if has_depths else stated_m - mouth_m
