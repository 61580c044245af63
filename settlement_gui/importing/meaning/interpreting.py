"""Interprets a table: one `Interpretation` for each item in it, with every decision made but the sign."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np

from settlement_gui.domain.items import Direction, Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.importing.findings import Finding, Question, Weight
from settlement_gui.importing.layout.groups import Slot
from settlement_gui.importing.layout.observations import Observations, median
from settlement_gui.importing.meaning.claims import claims_of, likeliest
from settlement_gui.importing.meaning.directions import with_directions
from settlement_gui.importing.meaning.extract import Evidence, Extract
from settlement_gui.importing.meaning.interpretation import AGREEMENT_MM, Grounds, Interpretation
from settlement_gui.importing.meaning.items import ItemChoice
from settlement_gui.importing.meaning.legends import Convention, Legend
from settlement_gui.importing.meaning.roles import Roles, roles_of
from settlement_gui.importing.meaning.scoring import Scorer
from settlement_gui.importing.meaning.units import with_units
from settlement_gui.importing.places import Cells, Flags
from settlement_gui.importing.words.items import HORIZONTAL, VERTICAL, items_in, motions_in, turned
from settlement_gui.importing.words.roles import LIMITS, POSITIONS, READ, REMARKS, Role
from settlement_gui.importing.words.units import SIZES, kind_of, scales
from settlement_gui.importing.words.vocabulary import mentions, says

HeldFinder = Callable[[Extract, Item, Observations], Floats]
_BY_WORDS_ALONE = REMARKS | POSITIONS | {Role.RATE, Role.MOUTH}


def interpret(
    extract: Extract, items: Mapping[ItemChoice, Sequence[int]], legend: Legend, held: HeldFinder
) -> tuple[list[Interpretation], list[Finding]]:
    """`items` gives the labels of each. What cannot be a reading of any item is listed."""
    whole = extract.observations
    tables: list[Interpretation] = []
    left_out: list[Finding] = []
    misfits: list[Finding] = []
    misfit_names: set[str] = set()

    def finding(reason: str, observations: Observations, is_of_readings: bool = False) -> Finding:
        read = (figures for slot, figures in observations.figures.items() if slot.role in READ)
        cells = Cells.joined(figures.among() for figures in read)
        return Finding(Weight.LEFT_OUT, extract.sheet, reason, cells, is_of_readings=is_of_readings)

    for item, evidence in {choice.item: choice.evidence for choice in items}.items():
        codes = list(chain.from_iterable(own for choice, own in items.items() if choice.item is item))
        is_whole = len(codes) == len(whole.roll.labels)
        observations = whole if is_whole else whole[np.isin(whole.label_code, codes)]
        if not item:
            left_out.append(finding(_("This is not an item that the program keeps."), observations))
            continue
        observations = _without_other_measures(item, observations)
        is_misfit = _is_in_other_unit(extract, item, observations)
        if is_misfit.any():
            misfit = observations[is_misfit]
            unit = next(figures.usual_unit for slot, figures in misfit.figures.items() if slot.role in READ)
            misfits.append(
                finding(_("{item} cannot be in {unit}.").format(item=item.label, unit=unit), misfit, True)
            )
            misfit_names.update(misfit.point_names)
            observations = observations[~is_misfit]
        if not len(observations):
            continue
        table = _with_roles(extract, item, evidence, observations, held)
        if not table:
            left_out.append(finding(_("These are rates or other figures, not readings."), observations))
        elif _is_only_a_change_of_load(table):
            reason = _(
                "These are changes, with no force to add them to. If they are the forces, mark the column as the reading."
            )
            left_out.append(finding(reason, observations, True))
        else:
            _require_closing_total(table)
            _require_readings(table)
            _require_direction(table)
            tables.append(with_units(with_directions(table), legend.get(item, Convention()).unit))
    is_lost = misfit_names and (
        not tables or misfit_names - {name for table in tables for name in table.observations.point_names}
    )
    if is_lost and len(whole) > 1:  # one alone is a label's value, such as a gauge's level
        raise Question(misfits[0].text, "item", misfits[0].cells.among(slice(1)))
    return tables, left_out + misfits


def _without_other_measures(item: Item, observations: Observations) -> Observations:
    """Beside a tilt in mm/m, a height in m is not a reading at all."""
    is_misfit = np.isnan(scales(item.unit, item.unit))
    fits = {
        slot: figures.usual_unit in SIZES[item.unit] or not is_misfit[figures.unit[figures.unit > 0]].all()
        for slot, figures in observations.figures.items()
        if figures.usual_unit
    }
    has_readings = any(fits[slot] for slot in fits if slot.role in READ - {Role.CHANGE})
    roles = READ | {None, Role.OTHER} if has_readings else {None, Role.OTHER}
    kept = observations.without([slot for slot in fits if slot.role in roles and not fits[slot]])
    if kept is observations or not has_readings:
        return kept
    return kept[
        np.any([figures.exists for slot, figures in kept.figures.items() if slot.role in READ], axis=0)
    ]


def _is_in_other_unit(extract: Extract, item: Item, observations: Observations) -> Flags:
    is_other = np.zeros(len(observations), bool)
    is_misfit = np.isnan(scales(item.unit, item.unit))
    for slot, figures in observations.figures.items():
        if slot.role in READ and not extract.choices.unit:
            is_other |= is_misfit[figures.unit]
    return is_other


def _with_roles(
    extract: Extract, item: Item, evidence: Evidence, observations: Observations, held: HeldFinder
) -> Interpretation | None:
    by_words = {slot: slot.role for slot in observations.figures}
    roles: Roles | None
    if extract.is_exact:
        role = Role.TOTAL if item.is_total else Role.LEVEL
        roles = Roles({role: Slot(Role.VALUE)}, {role: [Evidence.FORMAT]})
    else:
        claims = claims_of(extract, item, observations)
        by_words |= {slot: likeliest(own) for slot, own in claims.items()}
        scorer = Scorer(extract, item, observations, claims, partial(held, extract, item))
        roles = roles_of(scorer, extract.outline.band.stop - 1)
    if not roles:
        return None
    slots = {role: slot for slot, role in reversed(by_words.items()) if role and role in _BY_WORDS_ALONE}
    grounds = Grounds(evidence, {role: [Evidence.HEADING] for role in slots} | dict(roles.evidence))
    slots |= roles.slots
    spare = [slot for slot in observations.figures if slot not in slots.values()]
    return Interpretation(
        extract,
        item,
        observations,
        figures={role: observations.figures[slot] for role, slot in slots.items()},
        limits=[observations.figures[slot] for slot in spare if slot.role in LIMITS],
        unused=[observations.figures[slot] for slot in spare if slot.role not in LIMITS],
        grounds=grounds,
    )


def _is_only_a_change_of_load(table: Interpretation) -> bool:
    if kind_of(table.item.unit) not in ("kN", "kPa") or table.has(Role.INITIAL):
        return False
    heading = table.heading(table.source)
    if heading.quantity == "value" and not heading.key:  # so the title heads it
        return says("change_of_load", next(filter(items_in, table.extract.titles), ""))
    return not table.has(Role.LEVEL) and mentions(table.heading(Role.TOTAL).text, "change", "variation")


def _require_readings(table: Interpretation) -> None:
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


def _require_direction(table: Interpretation) -> None:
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
    """By their words, or as a hole's "levels" that grow with depth are."""
    heading = table.heading(table.source)
    if table.item is Item.LAYERED_SETTLEMENT and table.source is Role.LEVEL:
        depth_m = table.observations.depth_m
        if (
            np.nansum(
                (depth_m - median(depth_m)) * (table.number(Role.LEVEL) - median(table.number(Role.LEVEL)))
            )
            > 0
        ):
            return True
    if not table.item.is_total or heading.quantity not in ("none", "value", "reading", "water_depth"):
        return False
    title = next(filter(items_in, table.extract.titles), "")
    return says("not_movement", heading.text) or (heading.quantity == "value" and says("not_movement", title))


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


def _require_closing_total(table: Interpretation) -> None:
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
