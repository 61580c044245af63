"""Scores one whole reading of a table: a role for each column."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.readings import Floats
from settlement_gui.importing.layout.groups import Slot
from settlement_gui.importing.layout.observations import Observations, median
from settlement_gui.importing.meaning.arithmetic import (
    IDENTITIES,
    PREVIOUS,
    Fit,
    Identity,
    Sample,
    Term,
    fit_of,
)
from settlement_gui.importing.meaning.claims import MOST_USUAL_TOTAL_MM, Claims
from settlement_gui.importing.meaning.extract import Evidence, Extract
from settlement_gui.importing.words.headings import DEFINITE
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.units import SIZES

Candidate = Mapping[Role, Slot]
Held = Callable[[Observations], Floats]  # the project's last value before each observation, or NaN

AGAINST_ITS_WORDS = -2  # points, for a role that a worded heading does not claim
_AGAINST_RUNNING_ON = -2  # few reports give no total and nothing to start from
_FOR_SIZES = 1  # that are in the usual order
_AGAINST_SIZES = -3
_FOR_CUSTOM = 1  # under the margin, so that it takes two customs to decide
_FOR_NEARNESS = 4  # of a level to its initial one, or of a total to the project's last
_NEAR = 0.25  # as a share
_NEAR_M = 0.1
_LEAST_WITNESSES = 3
_NOISE_MM = 2
_ROUNDING = 0.06  # of a total that the project holds


class Clue(NamedTuple):
    """One piece of evidence."""

    points: float
    roles: tuple[Role, ...]  # that it bears on
    kind: Evidence


class Scorer:
    def __init__(
        self, extract: Extract, item: Item, observations: Observations, claims: Claims, held: Held
    ) -> None:
        self.item = item
        self.claims = claims
        self.figures = observations.figures
        self.sample = Sample(observations, may_reverse=item.is_total or item.is_limited_by_change)
        self.consults_project = False
        self._extract = extract
        self._find_held = held
        self._is_of_series = not observations.is_one_time
        self._weighed: dict[tuple[object, ...], float] = {}
        self._evidence: dict[tuple[object, ...], list[Clue]] = {}

    def source(self, candidate: Candidate) -> tuple[Role, ...]:
        """The roles that its readings would come from."""
        if self.item.is_total:
            sources = [
                (Role.TOTAL,),
                (Role.LEVEL, Role.INITIAL),
                (Role.CHANGE, Role.PREVIOUS_TOTAL),
                (Role.LEVEL,),
            ]
        elif Role.WATER_DEPTH in candidate:  # which is itself the reading, unless it stands beside a level
            return (Role.LEVEL,) if Role.LEVEL in candidate else ()
        else:
            sources = [(Role.LEVEL,), (Role.TOTAL, Role.INITIAL), (Role.TOTAL,)]
        return next(
            (roles for roles in [*sources, (Role.CHANGE,)] if all(map(candidate.__contains__, roles))), ()
        )

    def runs_on(self, candidate: Candidate) -> bool:
        source = self.source(candidate)
        return source == (Role.CHANGE,) or (self.item.is_total and source == (Role.LEVEL,))

    def claim(self, slot: Slot, role: Role) -> float:
        own = self.claims[slot]
        is_worded = any(points > 0 for points in own.values())
        return own.get(role, AGAINST_ITS_WORDS if is_worded else 0)

    def points(self, candidate: Candidate) -> float:
        return sum(piece.points for piece in self.evidence(candidate))

    def evidence(self, candidate: Candidate) -> list[Clue]:
        key = (self.consults_project, *candidate.items())
        if key not in self._evidence:
            self._evidence[key] = list(self._clues(candidate))
        return self._evidence[key]

    def _clues(self, candidate: Candidate) -> Iterator[Clue]:
        for role, slot in candidate.items():
            yield Clue(self.claim(slot, role), (role,), Evidence.HEADING)
        for identity, fit in self.fits(candidate):
            yield Clue(fit.points, identity.roles, Evidence.ARITHMETIC)
        tests: list[tuple[Callable[..., float], tuple[Role, ...], Evidence]] = []
        if self.item.is_total:
            tests.append((self._smaller, (Role.CHANGE, Role.TOTAL), Evidence.SIZE))
            tests.append((self._near_level, (Role.LEVEL, Role.INITIAL), Evidence.SIZE))
            if Role.INITIAL not in candidate and Role.TOTAL not in candidate:
                tests.append((self._near_level, (Role.LEVEL, Role.PREVIOUS_LEVEL), Evidence.SIZE))
            tests.append((self._is_customary, (Role.TOTAL, Role.LEVEL, Role.INITIAL), Evidence.SHAPE))
        elif not self.item.is_limited_by_change:
            tests.append((self._smaller, (Role.TOTAL, Role.LEVEL), Evidence.SIZE))
            tests.append((self._outgrows, (Role.CHANGE, Role.LEVEL), Evidence.SIZE))
        if self.consults_project and self.item.is_total:
            tests.append((self._continues, (Role.TOTAL,), Evidence.HISTORY))
            tests.append((self._is_held, (Role.PREVIOUS_TOTAL,), Evidence.HISTORY))
            tests.append((self._is_held, (Role.TOTAL, Role.CHANGE), Evidence.HISTORY))
        for test, roles, kind in tests:
            if all(map(candidate.__contains__, roles)):
                slots = [candidate[role] for role in roles]
                key = (test, *slots)
                if key not in self._weighed:
                    self._weighed[key] = test(*slots)
                yield Clue(self._weighed[key], roles, kind)
        if self.runs_on(candidate):
            running = (role for role in (Role.LEVEL, Role.CHANGE) if role in candidate)
            is_vague = any(self.claim(candidate[role], role) < DEFINITE for role in running)
            if is_vague or not self.item.is_total:
                yield Clue(_AGAINST_RUNNING_ON, (), Evidence.ASSUMED)

    # The table's arithmetic

    @cached_property
    def identities(self) -> list[Identity]:
        return [identity for identity in IDENTITIES if self._is_of_series or PREVIOUS not in identity.right]

    def fits(self, candidate: Candidate) -> Iterator[tuple[Identity, Fit]]:
        for identity in self.identities:
            if all(map(candidate.__contains__, identity.roles)) and candidate.keys().isdisjoint(
                identity.unless
            ):
                yield identity, self.fit(identity, candidate)

    def fit(self, identity: Identity, candidate: Candidate) -> Fit:
        left: Term = tuple(map(candidate.get, identity.left))
        right: Term = tuple(map(candidate.get, identity.right))
        return self.sample.fit(left, right, identity.is_of_levels)

    # The size of the figures

    def _smaller(self, lesser: Slot, greater: Slot) -> float:
        """A change is smaller than its total, and a total change of force than the force."""
        size = self.figures[lesser].size * (self.sample.ratio(lesser, greater) or 1)
        if size > self.figures[greater].size:
            return _AGAINST_SIZES
        return _FOR_SIZES if size <= self.figures[greater].size else 0

    def _outgrows(self, change: Slot, level: Slot) -> float:
        """A small change is no more likely to be the day's than the total, so its size counts only against it."""
        return min(self._smaller(change, level), 0)

    def _near_level(self, level: Slot, initial: Slot) -> float:
        size = self.figures[level].size
        apart = median(np.abs(self.sample.values(level, initial)))
        if apart < min(_NEAR_M, size) or (size > MOST_USUAL_TOTAL_MM and apart < _NEAR * size):
            return _FOR_NEARNESS
        is_so_called = self.figures[level].heading.quantity in ("level", "reading")
        return _FOR_NEARNESS / 2 if is_so_called or np.isnan(apart) else _AGAINST_SIZES

    def _is_customary(self, total: Slot, level: Slot, initial: Slot) -> float:
        """Arithmetic cannot tell two unworded levels apart. The initial one mostly stands first, and up is positive."""
        if self.claims[level] or self.claims[initial]:
            return 0
        stands_first = self.figures[initial].column.max() < self.figures[level].column.max()
        is_up_positive = self.sample.fit((total,), (level, initial), True).factor > 0
        return _FOR_CUSTOM * (int(stands_first) + int(is_up_positive))

    # What the project holds

    @cached_property
    def _held(self) -> Floats:
        """For the sampled observations that are the first of their points in the table."""
        observations = self.sample.observations
        rows = np.arange(len(observations))[self.sample.rows]
        is_first = observations.time[rows] == observations.time.min()
        held = np.full(len(rows), np.nan)
        if is_first.any():
            held[is_first] = self._find_held(observations[rows[is_first]])
        return held

    def _in_item_unit(self, *term: Slot) -> Floats:
        unit = self._extract.choices.unit or self.figures[term[0]].usual_unit or self._extract.unit
        return self.sample.values(*term) * SIZES[self.item.unit].get(unit, 1)

    def _is_held(self, *term: Slot) -> float:
        """That the previous total is the project's last. A report may be missing, so it counts only in favour."""
        return max(fit_of(self._in_item_unit(*term), self._held, (1, -1), 0, _ROUNDING).points, 0)

    def _continues(self, total: Slot) -> float:
        values = self._in_item_unit(total)
        is_telling = (np.abs(self._held) > _NOISE_MM) & ~np.isnan(values)
        if is_telling.sum() < _LEAST_WITNESSES:
            return 0
        shares = values[is_telling] / self._held[is_telling]
        if min(median(np.abs(shares - 1)), median(np.abs(shares + 1))) < _NEAR:
            return _FOR_NEARNESS
        return _AGAINST_SIZES if median(np.abs(shares)) < _NEAR else 0
