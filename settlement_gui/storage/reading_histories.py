"""The histories of many readings at once.

Nearly every history is a plain chain with one tip, and those are handled in arrays. The rest go to `ledger`.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_gui.storage import ledger
from settlement_gui.storage.blocks import CONTENT, KEY, WITHDRAWN, Rows
from settlement_gui.storage.ledger import NO_PARENT, Revision

Numbers = NDArray[np.intp]
NONE = -1


class ReadingHistories:
    """A reading is known here by its number, and a revision by its place in `rows`."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows.in_order()
        self._is_start = self.rows.starts_key()
        self.are_all_first = bool(self._is_start.all())

    @cached_property
    def starts(self) -> Numbers:
        return np.flatnonzero(np.append(self._is_start, True))

    @cached_property
    def reading_of(self) -> Numbers:
        return np.cumsum(self._is_start) - 1

    @cached_property
    def _links(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """For each revision, a code for its reading and change, and one for its reading and parent."""
        changes = np.union1d(self.rows["change"], self.rows["parent"])
        offsets = self.reading_of * len(changes)
        own = offsets + changes.searchsorted(self.rows["change"])
        return own, offsets + changes.searchsorted(self.rows["parent"])

    @cached_property
    def tips(self) -> Numbers:
        """For each reading, the place of its one tip, or NONE where it has several."""
        if self.are_all_first:
            return np.arange(len(self.rows))
        return self.only(~np.isin(*self._links))

    def only(self, is_chosen: NDArray[np.bool_]) -> Numbers:
        """For each reading, the place of its one chosen revision, or NONE if it has more or fewer."""
        places = np.full(len(self.starts) - 1, NONE)
        places[self.reading_of[is_chosen]] = np.flatnonzero(is_chosen)
        places[np.bincount(self.reading_of[is_chosen], minlength=len(places)) != 1] = NONE
        return places

    def parents(self, places: Numbers) -> Numbers:
        """The place of each one's parent, or NONE if it has none or its parent is a conflict."""
        own, parent = self._links
        return self.only(np.isin(own, parent[places]))[self.reading_of[places]]

    def find(self, wanted: Rows) -> Numbers:
        """The number of each of these readings, or NONE if it has no history."""
        if not len(self.rows):
            return np.full(len(wanted), NONE)
        count = len(self.starts) - 1
        codes = np.zeros(count + len(wanted), np.int64)
        for name in KEY:
            both = np.append(self.rows[name][self.starts[:-1]], wanted[name])
            values, ranks = np.unique(both, return_inverse=True)
            codes = codes * len(values) + ranks
        numbers = codes[:count].searchsorted(codes[count:]).clip(max=count - 1)
        return np.where(codes[numbers] == codes[count:], numbers, NONE)

    def history(self, reading: int) -> list[Revision]:
        return [revision_at(self.rows, place) for place in range(*self.starts[reading : reading + 2])]

    def superseding(self, change: int, new: Rows) -> Rows:
        """The revisions by which a change makes these hold, without those that hold already."""
        if not len(self.rows):
            return new
        readings = self.find(new)
        is_first = readings == NONE
        is_plain = ~is_first & (self.tips[readings] != NONE)
        plain = new.taken(is_plain)
        tips = self.rows.taken(self.tips[readings[is_plain]])
        parts = [new.taken(is_first), plain.changed(parent=tips["change"]).taken(~_is_same(plain, tips))]
        for place in np.flatnonzero(~is_first & ~is_plain).tolist():
            made = ledger.superseding(self.history(readings[place]), change, [revision_at(new, place)])
            parts.append(new.taken(np.full(len(made), place)).changed(parent=[one.parent for one in made]))
        return Rows.joined(parts)

    def undoing(self, change: int, undone: int, readings: Numbers) -> Rows:
        """The revisions by which a change puts back what these readings held before `undone`."""
        tips = self.tips[readings]
        own_tips = tips[(tips != NONE) & (self.rows["change"][tips] == undone)]
        firsts = own_tips[self.rows["parent"][own_tips] == NO_PARENT]
        parents = self.parents(own_tips)
        plain = Rows.joined([self.rows.taken(firsts).withdrawn(), self.rows.taken(parents[parents != NONE])])
        parts = [plain.changed(parent=undone)]
        done = self.reading_of[np.append(firsts, own_tips[parents != NONE])]
        for reading in np.setdiff1d(readings, done).tolist():
            history = self.history(reading)
            earlier = ledger.undone(history, undone)
            if earlier is not None:
                parts += self._as_rows(reading, ledger.superseding(history, change, earlier))
        return Rows.joined(parts)

    def _as_rows(self, reading: int, revisions: Sequence[Revision]) -> list[Rows]:
        parts = []
        for revision in revisions:
            if revision.content is None:
                row = self.rows.taken(self.starts[[reading]]).withdrawn()
            else:
                row = self.rows.taken(np.array([revision.place]))
            parts.append(row.changed(parent=revision.parent))
        return parts


def revision_at(rows: Rows, place: int) -> Revision:
    numbers = [rows[name].item(place) for name in CONTENT]
    content = tuple(None if number != number else number for number in numbers)  # NaN would not equal itself
    is_withdrawn = content[0] == WITHDRAWN
    return Revision(
        rows["change"].item(place), rows["parent"].item(place), None if is_withdrawn else content, place
    )


def _is_same(first: Rows, second: Rows) -> NDArray[np.bool_]:
    is_same = np.ones(len(first), bool)
    for name in CONTENT:
        is_same &= (first[name] == second[name]) | (np.isnan(first[name]) & np.isnan(second[name]))
    return is_same
