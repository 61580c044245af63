"""Decides which way a file's figures run."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from settlement_gui.domain.items import Direction, Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats, Readings
from settlement_gui.importing.choices import Choices
from settlement_gui.importing.findings import Question
from settlement_gui.importing.history import History
from settlement_gui.importing.layout.observations import first_known, median
from settlement_gui.importing.meaning.extract import Evidence
from settlement_gui.importing.meaning.interpretation import Interpretation
from settlement_gui.importing.meaning.legends import Convention, Legend
from settlement_gui.importing.places import Flags
from settlement_gui.importing.words.items import items_in
from settlement_gui.importing.words.marks import CellMark
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.sign_notes import (
    POSITIVE_AND_NEGATIVE,
    UNCLEAR,
    Signs,
    explains_a_sign,
    sign_for,
    signs_in,
)
from settlement_gui.importing.words.vocabulary import says

_SAMPLED = 100_000  # readings, of a logger's millions
_NEARLY_ALL = 0.9
_LEAST_WITNESSES = 3
_ROUNDING_MM = 0.06
_SMALL_MM = 0.5
_NOISE_MM = 2
_PLAIN = {"mm": 5, "kN": 100, "kPa": 20}  # a reading of this size does not turn into its opposite by itself


class Sign(NamedTuple):
    factor: int
    evidence: Evidence
    question: Question | None = None  # while this is open, the factor is only the likelier


class FileNotes(NamedTuple):
    on_cover: str
    of_tables: Collection[str]
    legend: Legend


class Placed(NamedTuple):
    table: Interpretation
    where: Readings  # the point, time and depth of each observation
    usual: int | None  # the sign that its form last had in that pit


def sign_choice(item: Item) -> str | None:
    """The field of Choices that gives this item's sign."""
    if item.is_total:
        return "down_sign" if item.is_vertical else "inward_sign"
    return "load_sign" if item.direction in (Direction.COMPRESSION, Direction.TENSION) else None


def signs_of(placed: Sequence[Placed], notes: FileNotes, history: History) -> list[Sign]:
    """For one file's tables of one item. Those that say nothing themselves share one sign."""
    own = [_from_file(entry.table, notes) for entry in placed]
    silent = [entry for entry, sign in zip(placed, own, strict=True) if not sign]
    shared = Sign(1, Evidence.ASSUMED)
    if silent:
        shown = {
            sign.factor
            for entry, sign in zip(placed, own, strict=True)
            if sign and entry.table.has(Role.TOTAL)
        }
        item = silent[0].table.item
        is_unclear = any(_has_unclear_note(entry.table, notes) for entry in silent)
        by_others = _sign(_only(shown), Evidence.FILE)
        by_legend = _sign(_noted(item, [notes.legend.get(item, Convention()).signs]), Evidence.LEGEND)
        shared = (
            (None if is_unclear else by_others)
            or _sign(_from_levels_across(silent), Evidence.ARITHMETIC)
            or (None if is_unclear else by_legend)
            or _from_project(silent, history, is_unclear)
        )
    return [sign or shared for sign in own]


def with_sign(table: Interpretation, sign: Sign) -> Interpretation:
    grounds = structs.replace(table.grounds, sign=sign.evidence)
    return structs.replace(table, sign=sign.factor, grounds=grounds)


def _sign(factor: int | None, evidence: Evidence) -> Sign | None:
    return Sign(factor, evidence) if factor else None


def _only(signs: Collection[int | None]) -> int | None:
    return next(iter(signs)) if len(signs) == 1 else None


def _from_file(table: Interpretation, notes: FileNotes) -> Sign | None:
    item = table.item
    extract = table.extract
    if chosen := _chosen(item, extract.choices):
        return Sign(chosen, Evidence.USER)
    if not sign_choice(item):
        return Sign(1, Evidence.FORMAT)
    noted = _noted(item, [table.noted_signs])
    has_arrows = table.mark(table.source) == CellMark.ARROW.value
    if has_arrows.any() and not np.nan_to_num(table.number(table.source)[~has_arrows]).any():
        return Sign(1, Evidence.CELLS)
    if item is Item.ANCHOR_FORCE and _nearly_all(table.number(table.source) > 0, table.number(table.source)):
        return Sign(1, Evidence.SIZE)  # no anchor is in compression, whatever a note on the struts says
    if extract.is_exact:
        return _sign(noted, Evidence.TITLE) or Sign(1, Evidence.FORMAT)
    is_unclear = not noted and _has_unclear_note(table, notes)  # which no other note can settle
    if not is_unclear:
        noted = noted or _noted(item, [signs_in(notes.on_cover, item)])
    if item.is_vertical and not table.has(Role.TOTAL, Role.CHANGE, Role.PREVIOUS_TOTAL):
        return Sign(1, Evidence.ARITHMETIC)
    shown = _from_levels(table) if item.is_vertical else None
    if noted and shown == -noted and _proves(table, shown):
        message = _("The note on the sign says the opposite of what the levels show.")
        return Sign(shown, Evidence.ARITHMETIC, Question(message, "down_sign"))
    if is_unclear:
        return _sign(shown, Evidence.ARITHMETIC)
    return (
        _sign(noted, Evidence.TITLE)
        or _sign(shown, Evidence.ARITHMETIC)
        or _sign(_noted(item, [signs_in(note, item) for note in notes.of_tables]), Evidence.FILE)
    )


def _chosen(item: Item, choices: Choices) -> int | None:
    field = sign_choice(item)
    sign: int | None = getattr(choices, field) if field else None
    return -sign if sign and item.is_vertical else sign


def _noted(item: Item, notes: Sequence[Signs]) -> int | None:
    """By the first note that speaks of this item."""
    return next(filter(None, (sign_for(item, signs) for signs in notes)), None)


def _from_levels(table: Interpretation) -> int | None:
    if Evidence.SHAPE in table.grounds.roles.get(Role.LEVEL, [Evidence.SHAPE]):
        return None  # there are none, or only custom says which is the later
    if says("instrument_reading", table.heading(Role.LEVEL).text) and median(table.movement_mm) > 0:
        return None  # a staff's readings grow as the point sinks
    total = table.amount(Role.STAGE_TOTAL if table.has(Role.STAGE_TOTAL) else Role.TOTAL)
    if table.has(Role.CARRIED) and not table.has(Role.STAGE_TOTAL):
        total = total - table.amount(Role.CARRIED)
    return (
        _agreeing_sign(total, table.movement_mm, _ROUNDING_MM)
        or _agreeing_sign(table.amount(Role.CHANGE), table.step_mm, _ROUNDING_MM)
        or _agreeing_sign(total - table.observations.earlier(total), table.step_mm, _ROUNDING_MM)
    )


def _proves(table: Interpretation, sign: int) -> bool:
    """Whether the totals are the levels' movement with that sign, and not only nearer to it."""
    total = sign * table.amount(Role.TOTAL)
    return bool(((np.abs(total) > _SMALL_MM) & (np.abs(total - table.movement_mm) < _SMALL_MM / 2)).any())


def _from_levels_across(placed: Sequence[Placed]) -> int | None:
    """By how the levels and the totals move from one of a file's tables to the next."""
    if len(placed) < 2 or not all(
        table.item.is_vertical and table.has(Role.LEVEL) for table, *_rest in placed
    ):
        return None
    given = Readings.joined(
        [
            replace(where, value=table.amount(Role.TOTAL), level_m=table.level_m(Role.LEVEL))
            for table, where, _usual in placed
        ]
    )
    before = History().including(given).before(given)
    return _agreeing_sign(given.value - before.value, (given.level_m - before.level_m) * 1000, _ROUNDING_MM)


def _from_project(placed: Sequence[Placed], history: History, has_unclear_note: bool) -> Sign:
    """By the points' other readings and the form's usual sign, else as written. Never by majority: columns heave."""
    item = placed[0].table.item

    sample = slice(None, None, sum(len(entry.where) for entry in placed) // _SAMPLED + 1)

    def amounts(role: Role | None) -> Floats:
        return np.concatenate([table.amount(role or table.source)[sample] for table, *_rest in placed])

    given = first_known(amounts(Role.TOTAL), amounts(Role.PREVIOUS_TOTAL)) if item.is_total else amounts(None)
    is_doubtful = item.is_settlement and _is_positive(given)
    factor = _only({entry.usual for entry in placed})
    if history:
        where = Readings.joined([entry.where[sample] for entry in placed])
        before = history.before(where).value
        nearest = first_known(history.at(where).value, before, history.after(where).value)
        previous = first_known(amounts(Role.PREVIOUS_TOTAL), given - amounts(Role.CHANGE))
        factor = _matching_sign(previous, before) or _plain_sign(given, nearest, _PLAIN[item.unit]) or factor
        if not factor and item.is_vertical:
            factor = _agreeing_sign(given, nearest, _SMALL_MM)
            # Survey noise changes sign by itself, and a wall top may heave.
            if factor == -1 and not is_doubtful:
                factor = _agreeing_sign(given, nearest, _NOISE_MM) if item.is_settlement else None
    if factor:
        return Sign(factor, Evidence.HISTORY)
    if is_doubtful:
        message = _(
            "Nearly all the settlements are positive, and nothing says whether the positive sign means down or up."
        )
        return Sign(-1, Evidence.ASSUMED, Question(message, "down_sign"))
    heading = placed[0].table.heading(Role.TOTAL).text
    if item.is_total and says("negative_heading", heading) and (_is_positive(given) or not item.is_vertical):
        message = _("The heading names the negative direction, so the figures may run either way: {heading}.")
        return Sign(-1, Evidence.ASSUMED, Question(message.format(heading=heading), sign_choice(item) or ""))
    if item.is_force and _nearly_all(given < 0, given) and median(given) < -_PLAIN[item.unit]:
        message = _("Nearly all the forces are negative, and nothing says which sign a load has.")
        return Sign(-1, Evidence.ASSUMED, Question(message, "load_sign"))
    if has_unclear_note and any(_sign_matters(entry.table) for entry in placed):
        message = _(
            "A note on the sign was not understood, and nothing else shows which way the figures run."
        )
        return Sign(1, Evidence.ASSUMED, Question(message, sign_choice(item) or ""))
    return Sign(1, Evidence.ASSUMED)


def _has_unclear_note(table: Interpretation, notes: FileNotes) -> bool:
    """One that contradicts itself, says what a sign is not, or names a direction that is not known."""
    extract = table.extract
    signs = table.noted_signs or signs_in(notes.on_cover, table.item)
    if signs:
        return any(signs.get(way) == UNCLEAR for way in POSITIVE_AND_NEGATIVE[table.item.direction])
    is_explained = any(map(explains_a_sign, (*extract.notes, table.heading(table.source).text)))
    return is_explained and Item.WATER_LEVEL not in items_in(extract.sign_note)


def _sign_matters(table: Interpretation) -> bool:
    """Forces that are all positive are loads, whatever a note says."""
    figures = table.number(table.source)
    return bool((np.abs(figures) > 0 if table.item.is_total else figures < 0).any())


def _nearly_all(is_so: Flags, figures: Floats) -> bool:
    """Of those that are not zero."""
    return bool(is_so.sum() >= max(_NEARLY_ALL * (np.abs(figures) > 0).sum(), 1))


def _is_positive(totals_mm: Floats) -> bool:
    """Nearly all are, or most are and the others are only noise."""
    is_plainly_so = totals_mm > _NOISE_MM
    is_most = 2 * is_plainly_so.sum() > (np.abs(totals_mm) > 0).sum()
    return _nearly_all(totals_mm > 0, totals_mm) or (is_most and not (totals_mm < -_NOISE_MM).any())


def _plain_sign(given: Floats, held: Floats, least: float) -> int | None:
    """A flip takes several large readings, and must fit the whole table closely."""
    sign = _agreeing_sign(given, held, least)
    fits = median(np.abs(given + held)) < median(np.abs(held)) / 3
    return None if sign == -1 and not (fits and (np.abs(held) > least).sum() >= _LEAST_WITNESSES) else sign


def _matching_sign(previous: Floats, held: Floats) -> int | None:
    """1 or -1 if the report's previous totals are the project's last ones, or their opposites."""
    is_telling = np.abs(held) > _SMALL_MM
    return next(
        (sign for sign in (1, -1) if median(np.abs(sign * previous - held)[is_telling]) <= _ROUNDING_MM), None
    )


def _agreeing_sign(given: Floats, reference: Floats, least_mm: float) -> int | None:
    """1 or -1 if the figures clearly follow the reference or its opposite."""
    is_telling = np.abs(reference) > least_mm
    same = median(np.abs(given - reference)[is_telling])
    opposite = median(np.abs(given + reference)[is_telling])
    if same < opposite / 2:
        return 1
    return -1 if opposite < same / 2 else None
