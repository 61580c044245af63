"""A table's contents as columns of observations, as the file gives them: no unit or sign is applied yet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.readings import Floats, Status, Times
from settlement_gui.importing.findings import Place
from settlement_gui.importing.vocabulary import UNITS, Role, main_role

Indices = NDArray[np.int64]


class Mark(IntEnum):
    """What a cell holds when it is not a number. The first five are the statuses."""

    NONE = Status.OK
    BLOCKED = Status.BLOCKED
    DESTROYED = Status.DESTROYED
    NOT_MEASURED = Status.NOT_MEASURED
    EXCLUDED = Status.EXCLUDED
    STROKE = 5  # "/" or "-": not measured, or simply nothing to put here
    UNREADABLE = 6
    RESET = 7  # a remark that the point was set again


class Label(NamedTuple):
    """Who was observed, in the file's own words."""

    name: str
    pit: str = ""
    item: str = ""
    heading: str = ""


@dataclass(frozen=True, eq=False)
class Figures:
    """One quantity, for each observation. The row or the column is -1 where it has no cell."""

    number: Floats
    unit: NDArray[np.int8]  # into UNITS
    mark: NDArray[np.int8]
    row: NDArray[np.int32]
    column: NDArray[np.int32]

    def __getitem__(self, chosen: NDArray[Any]) -> Self:
        return type(self)(
            *(column[chosen] for column in (self.number, self.unit, self.mark, self.row, self.column))
        )

    @property
    def exists(self) -> NDArray[np.bool_]:
        return (self.row >= 0) & (self.column >= 0)

    @cached_property
    def usual_unit(self) -> str:
        """The unit that most of them are given in, if any is."""
        return UNITS[np.bincount(self.unit[self.unit > 0], minlength=1).argmax()]

    def places(self, chosen: NDArray[Any] | slice = slice(None)) -> list[Place]:
        pairs = zip(self.row[chosen].tolist(), self.column[chosen].tolist(), strict=True)
        return [(row, column) for row, column in pairs if row >= 0 and column >= 0]


@dataclass(frozen=True, eq=False)
class Observations:
    labels: Sequence[Label]
    who: Indices  # into labels
    time: Times
    depth_m: Floats
    figures: dict[Role, Figures]

    def __len__(self) -> int:
        return len(self.who)

    def __getitem__(self, chosen: NDArray[np.bool_]) -> Self:
        """Without the quantities that none of the chosen have."""
        if chosen.all():
            return self
        figures = {role: each[chosen] for role, each in self.figures.items() if each.exists[chosen].any()}
        return type(self)(self.labels, self.who[chosen], self.time[chosen], self.depth_m[chosen], figures)

    def has(self, *roles: Role) -> bool:
        """Any of them."""
        return not self.figures.keys().isdisjoint(roles)

    @property
    def main(self) -> Figures:
        """The figures that a finding about a whole observation points to."""
        return self.figures[main_role(self.figures)]

    @cached_property
    def observed(self) -> dict[int, Label]:
        """The labels that are in use, by index."""
        return dict(compress(enumerate(self.labels), np.bincount(self.who).tolist()))

    @cached_property
    def names(self) -> set[str]:
        return {label.name for label in self.observed.values()}

    @cached_property
    def is_one_time(self) -> bool:
        return bool((self.time == self.time[0]).all())

    def number(self, role: Role) -> Floats:
        return self.figures[role].number if role in self.figures else np.full(len(self), np.nan)

    def mark(self, role: Role) -> NDArray[np.int8]:
        return self.figures[role].mark if role in self.figures else np.zeros(len(self), np.int8)

    def unit(self, role: Role) -> str:
        return self.figures[role].usual_unit if role in self.figures else ""

    def renamed(self, old: Role, new: Role) -> Self:
        """Whatever had the new role loses it."""
        if old not in self.figures:
            return self
        kept = {role: each for role, each in self.figures.items() if role is not old}
        return replace(self, figures=kept | {new: self.figures[old]})

    def neighbours(self, values: Floats) -> tuple[Floats, Floats]:
        """Each point's previous and next known value in this table."""
        before, after = np.full((2, len(self)), np.nan)
        if not self.is_one_time:
            depth_m = np.nan_to_num(self.depth_m)
            order = np.lexsort((self.time, depth_m, self.who))
            order = order[~np.isnan(values[order])]
            is_same = (np.diff(self.who[order]) == 0) & (np.diff(depth_m[order]) == 0)
            earlier, later = order[:-1][is_same], order[1:][is_same]
            before[later], after[earlier] = values[earlier], values[later]
        return before, after


def first_known(best: Floats, *others: Floats) -> Floats:
    for other in others:
        best = np.where(np.isnan(best), other, best)
    return best


def median(values: Floats) -> float:
    """Of those that are known, or NaN. The upper of two middle ones will do, and is quicker."""
    known = np.sort(values[~np.isnan(values)])
    return float(known[len(known) // 2]) if len(known) else np.nan
