"""Water is reported as a level, or as a depth below the pipe's mouth. A point's series must keep to one of them."""

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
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


def datum_shift_m(part: Part, stated_m: Floats, held_m: Floats, habits: Habits) -> Floats | float:
    """What brings a form that has gained or lost a column to the datum of its points' last readings.

    It is decided once, when the form is first met, so that a real fall is never taken for a change of datum.
    """
    other_m, habit = _in_other_datum(part, stated_m), f"{part.extract.form}/other datum"
    if habit not in habits:
        step_m = median(np.abs(stated_m - held_m))
        habits[habit] = int(step_m > _LEAST_DATUM_STEP_M and step_m > 3 * median(np.abs(other_m - held_m)))
        weight = Weight.WARNING
    else:
        weight = Weight.NOTE
    if not habits[habit]:
        return 0.0
    part.tell(weight, _("The water was counted from the same datum as these points' earlier readings."))
    return other_m - stated_m


def _in_other_datum(part: Part, stated_m: Floats) -> Floats:
    if not part.seen.has(Role.LEVEL):
        return np.full(len(stated_m), np.nan)
    mouth_m = part.converted(Role.MOUTH, "m", "m")
    if is_depth(part, Role.LEVEL, part.amount(Role.LEVEL)):
        return stated_m + mouth_m
    has_depths = says("water_depth", heading_of(part.extract, part.seen, Role.OTHER).words)
    return -part.converted(Role.OTHER, "m", "m") if has_depths else stated_m - mouth_m
