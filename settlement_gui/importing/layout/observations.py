"""A table's contents as columns of observations, as the file gives them: no role, unit or sign is applied yet."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from settlement_gui.domain.readings import Floats, Times
from settlement_gui.importing.layout.groups import Slot
from settlement_gui.importing.places import Cells, Indices
from settlement_gui.importing.words.headings import Heading
from settlement_gui.importing.words.marks import CellMark
from settlement_gui.importing.words.units import UNITS

FORMS_REMEMBERED = 64  # tables, whose points are not worked out again for the next day's
_STEPS = (1.0, 0.1, 0.01, 0.001, 1e-4, 1e-5, 1e-6)
_FINEST = 10**7  # parts of one, which are clear of binary fractions
_SAMPLED = 24  # figures, whose decimals show how finely a column is written
_LEAST_TELLING = 8  # fewer may all end in a zero by chance


class Label(NamedTuple):
    """What was observed, in the file's own words."""

    name: str
    pit: str = ""
    item: str = ""
    heading: str = ""


class Roll(Struct, frozen=True, eq=False, dict=True):
    """The labels that are in use, by code. Each day's report has the same roll, so it is gone through once."""

    labels: Mapping[int, Label]

    @cached_property
    def point_names(self) -> frozenset[str]:
        return frozenset(label.name for label in self.labels.values())

    @cached_property
    def wordings(self) -> dict[tuple[str, str], list[int]]:
        """The codes of each cell in an item column under each heading."""
        codes = defaultdict(list)
        for code, label in self.labels.items():
            codes[label.item, label.heading].append(code)
        return dict(codes)

    @cached_property
    def point_codes(self) -> Indices:
        """By code, the first code of the same point, which other dates may head in other words."""
        firsts: dict[tuple[str, ...], int] = {}
        found = np.zeros(max(self.labels) + 1, np.int32)
        for code, label in self.labels.items():
            found[code] = firsts.setdefault((label.name, label.pit, label.item), code)
        return found


@lru_cache(maxsize=FORMS_REMEMBERED)
def _roll(labels: tuple[Label, ...], is_in_use: bytes) -> Roll:
    return Roll(dict(compress(enumerate(labels), is_in_use)))


class Figures(Cells, frozen=True, eq=False, dict=True):
    """One column's worth of figures: a cell for each observation."""

    number: Floats
    unit: NDArray[np.int8]  # into UNITS
    mark: NDArray[np.int8]  # a Mark
    headings: Mapping[int, Heading]  # by column

    def __getitem__(self, chosen: NDArray[Any]) -> Self:
        arrays = (array[chosen] for array in (self.row, self.column, self.number, self.unit, self.mark))
        return type(self)(*arrays, self.headings)  # type: ignore[call-arg]

    @property
    def last_column(self) -> int:
        return int(self.column.max(initial=-1)) if len(self.headings) != 1 else min(self.headings)

    @cached_property
    def heading(self) -> Heading:
        return self.headings.get(self.last_column) or Heading()

    @cached_property
    def usual_unit(self) -> str:
        """The unit that most of them are given in, if any is."""
        if self.has_one_unit:
            return UNITS[self.unit.item(0)]
        return UNITS[np.bincount(self.unit[self.unit > 0], minlength=1).argmax()]

    @cached_property
    def has_one_unit(self) -> bool:
        units = self.unit.tobytes()
        return units.count(units[:1]) == len(units)

    @cached_property
    def has_arrows(self) -> bool:
        return CellMark.ARROW.value in self.mark.tobytes()

    @cached_property
    def known(self) -> Floats:
        return self.number[~np.isnan(self.number)]

    @cached_property
    def size(self) -> float:
        """Of the middle figure."""
        return median(np.abs(self.known[:: len(self.known) // 1000 + 1]))

    @cached_property
    def resolution(self) -> float:
        """The step that they are rounded to."""
        sample = self.known[:: len(self.known) // _SAMPLED + 1].tolist()
        ten_millionths = math.gcd(_FINEST, *[round(figure % 1 * _FINEST) for figure in sample])
        step = next((step for step in _STEPS if ten_millionths % round(step * _FINEST) == 0), _STEPS[-1])
        return step if len(sample) >= _LEAST_TELLING else min(step, 0.1)


class Observations(Struct, frozen=True, eq=False, dict=True):
    """An observation is one point at one time, and perhaps one depth."""

    labels: tuple[Label, ...]
    label_code: Indices  # into labels
    time: Times
    depth_m: Floats
    row: Indices  # of its key cells
    row_mark: NDArray[np.int8]  # the status that any cell of its row gives in words, if it lacks a figure
    figures: Mapping[Slot, Figures]

    def __len__(self) -> int:
        return len(self.label_code)

    def __getitem__(self, chosen: NDArray[Any]) -> Self:
        """Without the slots that none of the chosen have."""
        if chosen.dtype == bool and chosen.all():
            return self
        figures = {
            slot: column[chosen] for slot, column in self.figures.items() if column.exists[chosen].any()
        }
        arrays = (
            array[chosen] for array in (self.label_code, self.time, self.depth_m, self.row, self.row_mark)
        )
        return type(self)(self.labels, *arrays, figures)  # type: ignore[call-arg]

    def without(self, slots: Sequence[Slot]) -> Self:
        kept = {slot: column for slot, column in self.figures.items() if slot not in slots}
        return replace(self, figures=kept) if slots else self

    @cached_property
    def roll(self) -> Roll:
        return _roll(self.labels, np.bincount(self.label_code).astype(bool).tobytes())

    @property
    def point_names(self) -> frozenset[str]:
        return self.roll.point_names

    @property
    def names(self) -> list[str]:
        """Of each observation's point."""
        return [self.labels[code].name for code in self.label_code.tolist()]

    @cached_property
    def is_one_time(self) -> bool:
        return bool((self.time == self.time[0]).all())

    @cached_property
    def runs_by_depth(self) -> bool:
        """Unlike a table that gives one depth for each point."""
        has_depth = ~np.isnan(self.depth_m)
        if not has_depth.any():
            return False
        pairs = self.label_code[has_depth] + 1j * self.depth_m[has_depth]
        return len(np.unique(pairs)) > len(self.roll.labels)

    @cached_property
    def series(self) -> Indices:
        """A number for each point and depth, among observations of one item."""
        point_code = self.roll.point_codes[self.label_code]
        if np.isnan(self.depth_m).all():
            return point_code
        depths, depth_code = np.unique(self.depth_m, return_inverse=True)
        return point_code.astype(np.int64) * len(depths) + depth_code

    @cached_property
    def in_order(self) -> Indices:
        """The observations by series, and then by time."""
        return np.lexsort((self.time, self.series)).astype(np.int32)

    def previous(self, values: Floats) -> Indices:
        """For each, the observation before it in its series that has a value, or -1."""
        found = np.full(len(self), -1, np.int32)
        if not self.is_one_time:
            order = self.in_order
            has_value = ~np.isnan(values[order])
            places = np.where(has_value, np.arange(len(order), dtype=np.int32), -1)
            latest = np.maximum.accumulate(places[:-1])
            is_own = (latest >= 0) & (self.series[order[latest]] == self.series[order[1:]])
            found[order[1:]] = np.where(is_own, order[latest], -1)
        return found

    def earlier(self, values: Floats) -> Floats:
        """Each one's previous known value in this table."""
        return np.append(values, np.nan)[self.previous(values)]

    def later(self, values: Floats) -> Floats:
        rows = self.previous(values)
        is_linked = (rows >= 0) & ~np.isnan(values)
        later = np.full(len(values), np.nan)
        later[rows[is_linked]] = values[is_linked]
        return later


def nothing(count: int) -> Floats:
    """That many NaN, in no memory."""
    return np.broadcast_to(np.nan, count) if count > 10_000 else np.full(count, np.nan)


def first_known(best: Floats, *others: Floats) -> Floats:
    for other in others:
        best = np.where(np.isnan(best), other, best)
    return best


def median(values: Floats) -> float:
    """Of those that are known, or NaN. The upper of two middle ones will do, and is quicker."""
    known = values[~np.isnan(values)]
    known.sort()
    return known.item(len(known) // 2) if len(known) else np.nan
