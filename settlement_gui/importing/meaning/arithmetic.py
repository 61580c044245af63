"""Tries a table's own arithmetic on a sample of its figures, before any column has a role or a unit."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from settlement_gui.domain.readings import Floats
from settlement_gui.importing.layout.groups import Slot
from settlement_gui.importing.layout.observations import Observations
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.units import SIZES, kind_of

_SAMPLED = 120  # observations
_CLOSE = 0.2  # figures agree only if they are this near as a share, however coarsely they are rounded
_MOSTLY = 0.7  # of the telling rows, which must agree for a proof, or disagree for a failure
_UNIT_STEPS = (1, 0.001, 0.01)  # a total beside levels in its own unit, or in mm or cm beside levels in m
_POINTS_FOR_A_PROOF = 2
_POINTS_A_ROW = 1.5
_MOST_POINTS = 8  # above a plain heading's, so that arithmetic can contradict one
_FAILURE = -3  # less than a plain heading's, as a total may rightly carry what its levels do not show

PREVIOUS = Role.TIME  # in a term, stands for the same column at the survey before


class Identity(Struct, frozen=True, dict=True):
    """That two terms are equal. A term is a role, or one role less another."""

    left: tuple[Role, ...]
    right: tuple[Role, Role]
    unless: tuple[Role, ...] = ()  # a table with any of these has a better test

    @cached_property
    def roles(self) -> tuple[Role, ...]:
        return tuple(role for role in (*self.left, *self.right) if role is not PREVIOUS)

    @cached_property
    def is_of_levels(self) -> bool:
        """Then the two sides may differ in unit and in sign."""
        return self.right[0] is Role.LEVEL


IDENTITIES = (
    Identity((Role.TOTAL,), (Role.LEVEL, Role.INITIAL), (Role.STAGE_TOTAL, Role.CARRIED)),
    Identity((Role.TOTAL, Role.CARRIED), (Role.LEVEL, Role.INITIAL), (Role.STAGE_TOTAL,)),
    Identity((Role.STAGE_TOTAL,), (Role.LEVEL, Role.INITIAL)),
    Identity((Role.STAGE_TOTAL,), (Role.TOTAL, Role.CARRIED)),
    Identity((Role.CHANGE,), (Role.TOTAL, Role.PREVIOUS_TOTAL)),
    Identity((Role.CHANGE,), (Role.LEVEL, Role.PREVIOUS_LEVEL)),
    Identity((Role.CHANGE,), (Role.TOTAL, PREVIOUS), (Role.PREVIOUS_TOTAL,)),
    Identity((Role.CHANGE,), (Role.LEVEL, PREVIOUS), (Role.PREVIOUS_LEVEL,)),
    Identity((Role.TOTAL, PREVIOUS), (Role.LEVEL, PREVIOUS), (Role.INITIAL,)),
)
Term = tuple[Slot | None, ...]  # None is the first slot at the survey before


class Fit(NamedTuple):
    agreed: int = 0  # rows
    disagreed: int = 0
    factor: float = 1  # the left side times this is the right

    @property
    def is_proof(self) -> bool:
        return self.agreed > 0 and self.agreed >= _MOSTLY * (self.agreed + self.disagreed)

    @property
    def is_failure(self) -> bool:
        return self.disagreed > _MOSTLY * (self.agreed + self.disagreed)

    @property
    def points(self) -> float:
        if self.is_proof:
            share = self.agreed / (self.agreed + self.disagreed)
            return share * min(_POINTS_FOR_A_PROOF + _POINTS_A_ROW * self.agreed, _MOST_POINTS)
        return _FAILURE if self.is_failure else 0


def fit_of(left: Floats, right: Floats, factors: Sequence[float], left_step: float, right_step: float) -> Fit:
    """By the factor that suits best. The steps are each side's rounding. Rows of zeros tell nothing."""
    column = np.array(factors)[:, None]
    scaled = left * column
    apart = np.abs(scaled - right)
    size = np.maximum(np.abs(scaled), np.abs(right))
    rounding = np.abs(column) * (left_step * 1.001) + right_step
    agreed = (apart < np.minimum(rounding, _CLOSE * size - 1e-9)).sum(axis=1)
    best = agreed.argmax()
    return Fit(int(agreed[best]), int((apart[best] > rounding[best]).sum()), factors[best])


class Sample:
    def __init__(self, observations: Observations, may_reverse: bool) -> None:
        """With `may_reverse`, totals and changes may run against the levels."""
        self.observations = observations
        self.rows = slice(None, None, len(observations) // _SAMPLED + 1)
        self._signs = (1, -1) if may_reverse else (1,)
        self._terms: dict[Term, Floats] = {}
        self._fits: dict[tuple[Term, Term, bool], Fit] = {}

    def values(self, *term: Slot | None) -> Floats:
        """Of one slot, or of one less another, in the unit of the first."""
        if term not in self._terms:
            first, *rest = term
            assert first
            numbers = self.observations.figures[first].number
            values = numbers[self.rows]
            for other in rest:
                if other:
                    values = values - self.values(other) * (self.ratio(other, first) or 1)
                else:
                    values = values - self.observations.earlier(numbers)[self.rows]
            self._terms[term] = values
        return self._terms[term]

    def ratio(self, slot: Slot, other: Slot) -> float | None:
        """What turns the one's unit into the other's: None if either has none, and NaN if nothing does."""
        unit = self.observations.figures[slot].usual_unit
        other_unit = self.observations.figures[other].usual_unit
        if not (kind_of(unit) and kind_of(other_unit)):
            return None
        sizes = SIZES[kind_of(unit)]
        return sizes[unit] / sizes.get(other_unit, np.nan)

    def fit(self, left: Term, right: Term, is_of_levels: bool) -> Fit:
        key = (left, right, is_of_levels)
        if key not in self._fits:
            assert left[0]
            assert right[0]
            ratio = self.ratio(left[0], right[0])
            steps = _UNIT_STEPS if is_of_levels else (1,)
            signs = self._signs if is_of_levels else (1,)
            factors = [sign * size for size in ([ratio] if ratio else steps) for sign in signs]
            sides = self.values(*left), self.values(*right)
            self._fits[key] = fit_of(*sides, factors, self._rounding(left), self._rounding(right))
        return self._fits[key]

    def _rounding(self, term: Term) -> float:
        """Half a step for each figure in it."""
        return len(term) / 2 * min(self.observations.figures[slot].resolution for slot in term if slot)
