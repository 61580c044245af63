"""Gives each column its role: that of the best whole reading of the table, unless another is close."""

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.groups import Slot
from settlement_gui.importing.layout.observations import Figures, median
from settlement_gui.importing.meaning.arithmetic import Identity
from settlement_gui.importing.meaning.claims import likeliest
from settlement_gui.importing.meaning.extract import Evidence
from settlement_gui.importing.meaning.scoring import Candidate, Scorer
from settlement_gui.importing.words.headings import PLAIN
from settlement_gui.importing.words.roles import LIMITS, Role
from settlement_gui.importing.words.units import kind_of

Options = Mapping[Role, Sequence[Slot]]

# The roles that figures can prove, in the order that they are given out.
_SOUGHT = (
    *(Role.TOTAL, Role.LEVEL, Role.INITIAL, Role.CHANGE, Role.PREVIOUS_TOTAL, Role.PREVIOUS_LEVEL),
    *(Role.STAGE_TOTAL, Role.CARRIED, Role.PREVIOUS_CHANGE, Role.WATER_DEPTH),
)
_MARGIN = 1.5  # points, by which the best reading must beat any that gives other values
_LEAST_SUPPORT = 2  # for the columns that the readings come from
_MOST_CANDIDATES = 120  # that are kept while the roles are given out
_MOST_OPEN_COLUMNS = 8  # whose every arrangement is tried
_ALIKE = 0.03  # as a share: values this near are the same reading, rounded otherwise
_UNIT_STEPS = (1, 10, 100, 1000)


class Roles(NamedTuple):
    slots: Candidate
    evidence: Mapping[Role, Sequence[Evidence]]


class _Ranked(NamedTuple):
    points: float
    candidate: Candidate


def roles_of(scorer: Scorer, heading_row: int) -> Roles | None:
    """None if no column claims to give a reading. Raises a Question where the evidence leaves it open."""

    def ask(message: str, slots: Sequence[Slot]) -> Question:
        figures = [scorer.figures[slot] for slot in dict.fromkeys(slots)]
        headings = ", ".join(f"“{' '.join(column.heading.text.split())}”" for column in figures)
        places = [(heading_row, int(column.column.max())) for column in figures]
        return Question(message.format(headings=headings), "columns", places)

    ranked = _ranked(scorer, _by_words(scorer))
    by_words = ranked[0].candidate if ranked else {}
    if not (by_words and _is_settled(scorer, by_words)):
        scorer.consults_project = True
        ranked = _ranked(scorer, _by_proofs(scorer))
    supported = [entry for entry in ranked if _support(scorer, entry.candidate) >= _LEAST_SUPPORT]
    if not supported:
        doubtful = [slot for slot in scorer.claims if _may_be_readings(scorer, slot)]
        if len(doubtful) > 1:
            raise ask(_("Two columns could hold the readings: {headings}."), doubtful)
        if doubtful:
            raise ask(_("Nothing shows whether {headings} is the total, or something else."), doubtful)
        return None

    best = supported[0].candidate
    for points, rival in supported[1:]:
        if points > supported[0].points - _MARGIN and _differ(scorer, best, rival):
            slots = [*_source_slots(scorer, best), *_source_slots(scorer, rival)]
            if len(set(slots)) == 1:
                raise ask(_("Nothing shows whether {headings} is the total, or something else."), slots)
            raise ask(_("Two columns could hold the readings: {headings}."), slots)
    if by_words and _is_plain(scorer, by_words) and _differ(scorer, best, by_words):
        slots = [*_source_slots(scorer, by_words), *_source_slots(scorer, best)]
        raise ask(_("The table's arithmetic contradicts its headings: {headings}."), slots)
    if contradicted := [slot for role, slot in best.items() if _contradicts(scorer, slot, role)]:
        raise ask(_("The table's arithmetic contradicts its headings: {headings}."), contradicted)
    if unexplained := _unexplained(scorer, best):
        raise ask(_("Nothing shows whether {headings} is the total, or something else."), unexplained)
    return Roles(best, _evidence_by_role(scorer, best))


# The candidates


def _by_words(scorer: Scorer) -> Options:
    """A plain heading has its one role, and any other each that it claims."""
    options: dict[Role, list[Slot]] = {role: [] for role in _SOUGHT}
    for slot, claims in scorer.claims.items():
        least = PLAIN if max(claims.values(), default=0) >= PLAIN else 0
        for role, points in claims.items():
            if role in options and points >= least:
                options[role].append(slot)
    return options


def _by_proofs(scorer: Scorer) -> Options:
    """Also each role in which a column's figures satisfy an identity, or go on from the project's."""
    options = {role: list(slots) for role, slots in _by_words(scorer).items()}
    is_open = [slot for slot in scorer.claims if _is_open(scorer, slot)][:_MOST_OPEN_COLUMNS]
    fixed = [slot for slots in options.values() for slot in slots if slot not in is_open]
    for identity in scorer.identities:
        roles = tuple(dict.fromkeys(identity.roles))
        for slots in permutations([*is_open, *dict.fromkeys(fixed)], len(roles)) if len(roles) <= 3 else ():
            candidate = dict(zip(roles, slots, strict=True))
            is_allowed = all(slot in is_open or slot in options[role] for role, slot in candidate.items())
            if is_allowed and scorer.fit(identity, candidate).is_proof:
                for role, slot in candidate.items():
                    options[role].append(slot)
    if scorer.item.is_total:
        options[Role.TOTAL] += [slot for slot in is_open if scorer.claim(slot, Role.TOTAL) >= 0]
    return {role: list(dict.fromkeys(slots)) for role, slots in options.items()}


def _is_open(scorer: Scorer, slot: Slot) -> bool:
    """Whether its figures may give it a role that its words do not."""
    figures = scorer.figures[slot]
    is_beyond_doubt = figures.heading.key or likeliest(scorer.claims[slot]) not in (*_SOUGHT, None)
    return len(figures.known) > 0 and not is_beyond_doubt and "derived" not in figures.heading.qualifiers


def _ranked(scorer: Scorer, options: Options) -> list[_Ranked]:
    """Those that give readings, the best first."""
    choice_counts = {slot: sum(slot in slots for slots in options.values()) for slot in scorer.claims}
    candidates: list[Candidate] = [{}]
    for role in _SOUGHT:
        grown: list[Candidate] = []
        for candidate in candidates:
            free = [slot for slot in options[role] if slot not in candidate.values()]
            grown += [{**candidate, role: slot} for slot in free]
            if not any(choice_counts[slot] == 1 and scorer.claim(slot, role) >= PLAIN for slot in free):
                grown.append(candidate)
        if len(grown) > _MOST_CANDIDATES:
            grown.sort(key=scorer.points, reverse=True)
        candidates = grown[:_MOST_CANDIDATES]
    ranked = [
        _Ranked(scorer.points(candidate), candidate) for candidate in candidates if scorer.source(candidate)
    ]
    return sorted(ranked, key=lambda entry: (-entry.points, len(entry.candidate)))


def _source_slots(scorer: Scorer, candidate: Candidate) -> list[Slot]:
    return [candidate[role] for role in scorer.source(candidate)]


def _is_plain(scorer: Scorer, candidate: Candidate) -> bool:
    """Whether its headings leave no doubt where the readings come from."""
    claims = [scorer.claim(candidate[role], role) for role in scorer.source(candidate)]
    return min(claims) >= PLAIN and not scorer.runs_on(candidate)


def _contradicts(scorer: Scorer, slot: Slot, role: Role) -> bool:
    """Whether its heading says that the column is something else. The last survey's figures prove each other too."""
    is_outdated = scorer.figures[slot].heading.period == "previous" and role in (Role.TOTAL, Role.LEVEL)
    is_plainly_other = max(scorer.claims[slot].values(), default=0) >= PLAIN
    return scorer.claim(slot, role) < 0 and (is_outdated or is_plainly_other)


def _is_settled(scorer: Scorer, candidate: Candidate) -> bool:
    """Most reports are so: the readings stand under a plain heading, with no arithmetic or spare column against them."""
    is_stated = scorer.source(candidate) == ((Role.TOTAL,) if scorer.item.is_total else (Role.LEVEL,))
    fits = [fit for _identity, fit in scorer.fits(candidate)]
    spare = _spare_totals(scorer, candidate) if scorer.item.is_total else []
    has_rival = any(not fits or scorer.claim(slot, Role.TOTAL) >= PLAIN for slot in spare)
    is_outgrown = not scorer.item.is_total and any(
        clue.points < 0 for clue in scorer.evidence(candidate) if clue.kind is Evidence.SIZE
    )
    is_doubted = is_outgrown or any(fit.is_failure for fit in fits)
    return is_stated and _is_plain(scorer, candidate) and not (has_rival or is_doubted)


def _support(scorer: Scorer, candidate: Candidate) -> float:
    """For the weakest of the columns that its readings come from. A failed check does not count against words."""
    clues = [clue for clue in scorer.evidence(candidate) if clue.kind is not Evidence.SIZE or clue.points > 0]
    supports = []
    for role in scorer.source(candidate):
        own = [clue for clue in clues if role in clue.roles]
        is_vague = scorer.claim(candidate[role], role) < PLAIN / 2 + 0.5 and role is Role.TOTAL
        counted = (clue for clue in own if clue.kind is not Evidence.SIZE or role is not Role.TOTAL)
        supports.append(
            sum(clue.points for clue in counted if clue.points > 0 or _counts_against(clue.kind, is_vague))
        )
    return min(supports)


def _counts_against(kind: Evidence, is_vague: bool) -> bool:
    return kind is Evidence.HEADING or (is_vague and kind is Evidence.HISTORY)


def _evidence_by_role(scorer: Scorer, candidate: Candidate) -> dict[Role, list[Evidence]]:
    found: dict[Role, list[Evidence]] = {role: [] for role in candidate}
    for clue in scorer.evidence(candidate):
        for role in clue.roles if clue.points > 0 else ():
            is_marked = clue.kind is Evidence.HEADING and scorer.figures[candidate[role]].heading.key
            found[role].append(Evidence.USER if is_marked else clue.kind)
    return {role: list(dict.fromkeys(kinds)) for role, kinds in found.items()}


# Comparing what they would store


def _readings(scorer: Scorer, candidate: Candidate) -> tuple[Floats | None, bool]:
    """A sample of them in some unit, unless they run on from the project's; and whether levels show their sign."""
    source = scorer.source(candidate)
    slots = _source_slots(scorer, candidate)
    if scorer.runs_on(candidate):
        return None, False
    if source == (Role.LEVEL, Role.INITIAL):
        return scorer.sample.values(*slots), True
    values = scorer.sample.values(slots[0])
    for other in slots[1:]:
        values = values + scorer.sample.values(other) * (scorer.sample.ratio(other, slots[0]) or 1)
    signs = [
        np.sign(fit.factor)
        for identity, fit in scorer.fits(candidate)
        if identity.is_of_levels and fit.is_proof
    ]
    if signs and scorer.item.is_total:
        return values * signs[0], True
    return values, False


def _differ(scorer: Scorer, first: Candidate, second: Candidate) -> bool:
    ours, is_signed = _readings(scorer, first)
    theirs, is_also_signed = _readings(scorer, second)
    if ours is None or theirs is None:
        sources = [
            (scorer.source(candidate), _source_slots(scorer, candidate)) for candidate in (first, second)
        ]
        return sources[0] != sources[1]
    if not (is_signed and is_also_signed):
        ours = np.abs(ours)
        theirs = np.abs(theirs)
    is_known = ~np.isnan(ours) & ~np.isnan(theirs)
    if not is_known.any():
        return not (np.isnan(ours).all() and np.isnan(theirs).all())
    if _source_slots(scorer, first) == _source_slots(scorer, second):
        return not np.array_equal(ours[is_known], theirs[is_known])
    size = np.abs(theirs[is_known]).mean()
    ratio = scorer.sample.ratio(_source_slots(scorer, first)[0], _source_slots(scorer, second)[0])
    if ratio not in (None, 1) and median(np.abs(ours * ratio - theirs)) <= _ALIKE * size:
        return False  # the same readings in two units
    scales = [scale for step in _UNIT_STEPS for scale in (step, 1 / step)]
    is_derived = (Role.LEVEL, Role.INITIAL) in (scorer.source(first), scorer.source(second))
    tolerance = _ALIKE * size if is_derived else 1e-9
    return not any(median(np.abs(ours * scale - theirs)) <= tolerance for scale in scales)


def _may_be_readings(scorer: Scorer, slot: Slot) -> bool:
    """Whether its words do not say that it is something else."""
    claims = scorer.claims[slot]
    figures = scorer.figures[slot]
    if not len(figures.known) or figures.heading.key:
        return False
    if claims:
        return any(claims.get(role, 0) > 0 for role in (Role.TOTAL, Role.LEVEL)) or _has_doubted_readings(
            figures
        )
    return not figures.heading.role


def _has_doubted_readings(figures: Figures) -> bool:
    heading = figures.heading
    return heading.quantity in ("movement", "measure") and "derived" not in heading.qualifiers


def _is_anchored(scorer: Scorer, candidate: Candidate, identity: Identity) -> bool:
    """Whether words name what it counts from. Without them, a change from the last level fits as well as a total."""
    return Role.INITIAL not in identity.roles or scorer.claim(candidate[Role.INITIAL], Role.INITIAL) > 0


def _spare_totals(scorer: Scorer, candidate: Candidate) -> list[Slot]:
    """Columns with no role, though they are called totals."""
    spare = {slot: scorer.figures[slot].heading for slot in scorer.claims if slot not in candidate.values()}
    return [
        slot
        for slot, heading in spare.items()
        if (heading.quantity == "total" or heading.period == "whole")
        and not heading.key
        and heading.role not in LIMITS
    ]


def _unexplained(scorer: Scorer, best: Candidate) -> list[Slot]:
    """Columns that could be the total, where no heading plainly gives one."""
    if not scorer.item.is_total or (
        Role.TOTAL in best and scorer.claim(best[Role.TOTAL], Role.TOTAL) >= PLAIN
    ):
        return []
    is_proved = any(
        fit.is_proof and Role.TOTAL in identity.roles and _is_anchored(scorer, best, identity)
        for identity, fit in scorer.fits(best)
    )
    is_plain = _is_plain(scorer, best) or (
        Role.TOTAL in best and scorer.claim(best[Role.TOTAL], Role.TOTAL) > PLAIN / 2
    )
    doubtful = [
        slot for slot in _spare_totals(scorer, best) if _may_be_readings(scorer, slot) or not is_plain
    ]
    if Role.STAGE_TOTAL in best and scorer.runs_on(best):
        doubtful.append(best[Role.STAGE_TOTAL])
    has_units = any(scorer.figures[slot].usual_unit for slot in best.values())
    for slot in scorer.claims.keys() - best.values() if not is_proved else ():
        figures = scorer.figures[slot]
        is_a_length = kind_of(figures.usual_unit) == "mm" and figures.usual_unit != "m"
        is_bare = not (has_units or figures.usual_unit) and bool((figures.known % 1).any())
        if not scorer.claims[slot] and _may_be_readings(scorer, slot) and (is_a_length or is_bare):
            doubtful.append(slot)
    values, _is_signed = _readings(scorer, best)
    is_from_levels = scorer.source(best) == (Role.LEVEL, Role.INITIAL)
    is_unworded = Role.TOTAL in best and scorer.claim(best[Role.TOTAL], Role.TOTAL) <= 0
    size = 0 if values is None or is_from_levels or is_unworded else median(np.abs(values))
    return [slot for slot in doubtful if scorer.figures[slot].size > size]
