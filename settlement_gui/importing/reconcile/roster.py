"""The project's pits and points, with those that an import has added so far."""

import copy
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Set
from dataclasses import replace
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from settlement_gui.domain.items import Item
from settlement_gui.domain.site import Pit, Point, PointKey, identity
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.layout.columns import named_in
from settlement_gui.importing.words.names import likeness, spelling
from settlement_gui.importing.words.vocabulary import WORDS, folded, pattern, remembered


class Seating(Struct, frozen=True, eq=False, dict=True):
    """The points that a table's labels stand for."""

    points: dict[int, Point]  # by label
    respelled: dict[str, str]  # the known name of each point that the file spells otherwise

    @cached_property
    def point_id_of_label(self) -> NDArray[np.int64]:
        point_ids = np.zeros(max(self.points) + 1, np.int64)
        point_ids[list(self.points)] = [point.id for point in self.points.values()]
        return point_ids

    @cached_property
    def point_ids(self) -> frozenset[int]:
        return frozenset(point.id for point in self.points.values())

    @cached_property
    def pit_ids(self) -> list[int]:
        return sorted({point.pit_id for point in self.points.values()})

    def of_labels(self, codes: Iterable[int]) -> "Seating":
        return Seating({code: self.points[code] for code in codes}, self.respelled)


class Roster:
    def __init__(self, site: Snapshot) -> None:
        self._site = site
        self.pits = dict(site.pits)
        self.points = dict(site.points)
        self._by_spelling: dict[str, tuple[Point, ...]] = {}
        # Those found since it last changed: each day's report names the same points.
        self.seatings: dict[Hashable, Seating] = {}
        for point in site.points.values():
            self._index(point, point.name)
            if " " in point.name and (code := named_in(point.name)):  # "Prop P1" is also P1
                self._index(point, code)

    def copy(self) -> "Roster":
        twin = copy.copy(self)
        twin.pits = dict(self.pits)
        twin.points = dict(self.points)
        twin._by_spelling = dict(self._by_spelling)
        return twin

    def _index(self, point: Point, name: str) -> None:
        self._by_spelling[spelling(name)] = (*self.named(name), point)

    def put(self, record: Pit | Point) -> None:
        self.seatings = {}
        if isinstance(record, Pit):
            self.pits[record.id] = record
        else:
            self.points[record.id] = record

    def forget(self, point_id: int) -> None:
        self.seatings = {}
        name = self.points.pop(point_id).name
        self._by_spelling[spelling(name)] = tuple(point for point in self.named(name) if point.id != point_id)

    def named(self, name: str) -> tuple[Point, ...]:
        """The points of any pit and item that go by this name."""
        return self._by_spelling.get(spelling(name), ())

    def items_named(self, name: str) -> set[Item]:
        return {point.item for point in self.named(name)}

    def known_pit(self, name: str) -> Pit | None:
        """By its name now, or by the one that it was created with."""
        alike = [pit for pit in self.pits.values() if _pit_spelling(pit.name) == _pit_spelling(name)]
        return min(alike, key=lambda pit: pit.name != name, default=None) or self.pits.get(identity(name, 0))

    def pit(self, name: str) -> Pit:
        pit = self.known_pit(name) or self._site.pit_named(name)
        if pit.id not in self.pits:
            self.put(pit)
        return self.pits[pit.id]

    def point(self, pit: Pit, item: Item, name: str, sheet: str = "") -> Point:
        """Reports go on using a point's first name after it is renamed or moved."""
        alike = [point for point in self.named(name) if point.pit_id == pit.id and point.item is item]
        best = min(alike, key=lambda point: point.name != name, default=None)
        found = self.points.get(best.id if best else identity(pit.name, item, name, 0))
        if found and found.item is item:
            return found
        new = self._site.point_named(PointKey(pit.name, item, name))
        point = _described(replace(new, pit_id=pit.id), sheet)
        self.put(point)
        self._index(point, point.name)
        return point


@remembered
def _pit_spelling(name: str) -> str:
    """Alike for 1号基坑, 1#基坑 and 一号, and for Shaft 1 and SHAFT-1."""
    numerals = WORDS["date"]["numerals"]
    in_digits = re.sub(r"\w(?=号)", lambda found: str(numerals.get(found[0], found[0])), spelling(name))
    return pattern("pit_words").sub("", in_digits) or in_digits


def _described(point: Point, sheet: str) -> Point:
    """With the strut level or the structure that it or its sheet is named for."""
    if point.item.is_force and (level := pattern("strut_level").search(folded(sheet))):
        number = level[1] or level[2]
        return replace(point, strut_level=int(WORDS["date"]["numerals"].get(number, number)))
    if point.item is Item.BUILDING and (building := pattern("building_name").search(f"{point.name} {sheet}")):
        return replace(point, structure=building[0])
    return point


def near_misses(new: Iterable[Point], absent: Iterable[Point]) -> dict[str, str]:
    """New names, each with that of a known point which it resembles and the file leaves out."""
    by_number = defaultdict(list)
    known = set()
    for point in absent:
        by_number[point.pit_id, point.item, _numbers(point.name)].append(point.name)
        known.add((point.pit_id, point.item, point.name))
    found = {}
    for point in new:
        numbered_alike = by_number[point.pit_id, point.item, _numbers(point.name)]
        slips = [name for name in numbered_alike if _one_letter_apart(point.name, name)]
        stems = [stem for stem in _stems(point.name) if (point.pit_id, point.item, stem) in known]
        if slips or stems:
            found[point.name] = (slips or stems)[0]
    return found


def _stems(name: str) -> list[str]:
    """What it may have been before it gained a remark or a letter: DB2 for DB2(新), DB2A and DB2-1."""
    return [name[: found.end()] for found in re.finditer(r"\d(?=\D)", name)]


def namesakes(new: Iterable[Point], absent: Iterable[Point], held_pit_ids: Set[int]) -> list[str]:
    """Known names that come in a new pit, or in their own as another kind of settlement."""
    by_name = defaultdict(list)
    for point in absent:
        by_name[point.name].append(point)

    def may_be(point: Point, known: Point) -> bool:
        if point.pit_id not in held_pit_ids:
            return point.item is known.item
        return point.pit_id == known.pit_id and point.item.is_vertical and known.item.is_vertical

    names = (point.name for point in new for known in by_name[point.name] if may_be(point, known))
    return list(dict.fromkeys(names))


def cover_the_same(names: Set[str], others: Set[str]) -> bool:
    """Whether two tables share a point, if only by its numbers: DB1-1 for D1-1."""
    if not names.isdisjoint(others):
        return True
    by_number = {_numbers(name): name for name in others}
    return any(
        _one_letter_apart(name, by_number[_numbers(name)]) for name in names if _numbers(name) in by_number
    )


def _numbers(name: str) -> str:
    return re.sub(r"^\D*", "", likeness(name))


def _one_letter_apart(first: str, second: str) -> bool:
    letters = (re.split(r"\d", likeness(name))[0].strip("-") for name in (first, second))
    short, long = sorted(letters, key=len)
    cuts = [long[:at] + long[at + 1 :] for at in range(len(long))]
    swaps = [long[:at] + long[at + 1 : at + 2] + long[at] + long[at + 2 :] for at in range(len(long))]
    return short in (long, *cuts, *swaps)
