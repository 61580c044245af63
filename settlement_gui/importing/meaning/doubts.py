"""Finds figures that have plain headings, and yet may not be their item's readings."""

from itertools import chain

import numpy as np

from settlement_gui.domain.items import Direction, Item
from settlement_gui.domain.language import _
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.observations import median
from settlement_gui.importing.meaning.extract import Evidence
from settlement_gui.importing.meaning.interpretation import AGREEMENT_MM, Interpretation
from settlement_gui.importing.words.items import HORIZONTAL, VERTICAL, motions_in, turned
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.units import kind_of
from settlement_gui.importing.words.vocabulary import mentions, says


def require_readings(table: Interpretation) -> None:
    """Plain headings may stand over figures that are not the item's readings. Marking the column says that they are."""
    heading = table.heading(table.source)
    if heading.key or table.extract.is_exact:
        return
    if _is_along_the_wall(table):
        message = _(
            "These figures are of the B axis, which usually runs along the wall and not into the pit."
        )
    elif _is_of_distances(table):
        message = _(
            "These are distances or a staff's readings, which do not say which way the point has moved."
        )
    elif table.item.is_total and says("rebased", heading.text):
        message = _("These figures are only a part of the movement, before or after a new baseline.")
    elif title := _title_of_planned_figures(table):
        message = _("By their title these are design or control values, and not readings: “{title}”.")
        message = message.format(title=title)
    else:
        return
    first_cell = table.cells.among(slice(1))
    if np.ptp(table.cells.column) == 0:
        raise Question(message, "columns", first_cell)
    # Marking a column that is headed by a date or a point would lose that heading.
    advice = _("If they are the readings, correct the wording in the file.")
    raise Question(f"{message} {advice}", "", first_cell)


def require_direction(table: Interpretation) -> None:
    """A building's movement is taken as vertical unless words say otherwise, and a note on the sign is such words."""
    extract = table.extract
    ways = table.noted_signs.keys()
    if not (table.item.is_vertical and ways and ways <= {"inward", "outward"}) or extract.choices.item:
        return
    texts = (table.heading(table.source).text, *chain(*table.observations.roll.wordings), *extract.titles)
    if turned(table.item, HORIZONTAL) and not any(VERTICAL in motions_in(text) for text in texts):
        raise Question(_("Neither the sheet nor the file's name says which item was monitored."), "item")


def _is_along_the_wall(table: Interpretation) -> bool:
    if table.item.direction is not Direction.INTO_PIT:
        return False
    heading = table.heading(table.source)
    texts = " ".join((heading.text, *table.extract.titles))
    return says("b_axis", texts) or (heading.is_worded and says("b_heading", heading.text))


def _is_of_distances(table: Interpretation) -> bool:
    heading = table.heading(table.source)
    if table.item is Item.LAYERED_SETTLEMENT and table.source is Role.LEVEL and _grow_with_depth(table):
        return True
    if not table.item.is_total or heading.quantity not in ("none", "value", "reading", "water_depth"):
        return False
    title = table.extract.item_title
    texts = [heading.text, title] if heading.quantity == "value" else [heading.text]
    if heading.quantity == "reading":
        texts += table.extract.notes
    return any(says("not_movement", text) for text in texts)


def _grow_with_depth(table: Interpretation) -> bool:
    """As distances from the pipe's mouth do, and levels do not."""
    depth_m = table.observations.depth_m
    level = table.number(Role.LEVEL)
    return bool(np.nansum((depth_m - median(depth_m)) * (level - median(level))) > 0)


def _title_of_planned_figures(table: Interpretation) -> str:
    """By the nearest title that tells. Figures that are proved, or stand beside their limits, are readings."""
    extract = table.extract
    if table.limits or Evidence.ARITHMETIC in table.grounds.roles.get(table.source, ()):
        return ""
    for title in extract.lines_above:
        if says("measured_title", title):
            break
        if says("planned_title", title) and not (says("states_a_limit", title) or says("sentence", title)):
            return title
    return ""


def require_closing_total(table: Interpretation) -> None:
    """Figures under dates are totals only if they end in the column of totals beside them."""
    closing_total = table.extract.closing_total
    if (
        closing_total is None
        or not table.item.is_total
        or table.source is Role.CHANGE
        or table.has(Role.INITIAL)
    ):
        return
    time = table.observations.time
    last = table.figures[table.source][time == time.max()]
    if median(np.abs(closing_total[last.row] - last.number)) > AGREEMENT_MM:
        message = _(
            "The figures under the dates do not end in the total beside them, so it is unclear what they are."
        )
        raise Question(message, "marks", last.among())


def is_only_a_change_of_load(table: Interpretation) -> bool:
    if kind_of(table.item.unit) not in ("kN", "kPa") or table.has(Role.INITIAL):
        return False
    heading = table.heading(table.source)
    if heading.quantity == "value" and not heading.key:  # so the title heads it
        return says("change_of_load", table.extract.item_title)
    return not table.has(Role.LEVEL) and mentions(table.heading(Role.TOTAL).text, "change", "variation")
