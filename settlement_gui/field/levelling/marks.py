"""Which of a book's names are one mark, and which heights are given."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.field.cells import spelling
from settlement_gui.field.levelling.lines import LevelLine
from settlement_gui.field.levelling.network import Rises

TRUE_DATUM = -1  # any other datum is the place of the line that assumed it
_TURNING_POINT = re.compile(r"\d*|(tp|cp|zd?|转点)-?\d*")  # such numbers are used again and again
_POINT = "point "  # starts the key of a monitoring point. No name is spelt with a space
_SAME_MARK_M = 0.05  # two heights of one name that are further apart are not of one mark
_CARRIED_M = 0.00006  # a starting height this near to the last result was carried on by the instrument


def usual_key(name: str) -> str:
    """Alike for every spelling of a mark's name. Empty for a turning point."""
    return "" if _TURNING_POINT.fullmatch(spelling(name)) else spelling(name)


def point_key(point_id: int) -> str:
    return f"{_POINT}{point_id}"


def names_in(lines: Sequence[LevelLine]) -> list[str]:
    names = []
    for line in lines:
        names += line.marks
        names += [sight.name for set_up in line.set_ups for sight in set_up.intermediates]
    return list(dict.fromkeys(names))


@dataclass(frozen=True)
class Book:
    """Lines, with all else that their heights depend on."""

    lines: Sequence[LevelLine]
    keys: Mapping[str, str]  # by each name in the lines. Names with one key are one mark
    benchmarks_m: Mapping[str, float]  # by key

    @classmethod
    def of(cls, lines: Sequence[LevelLine], benchmarks_m: Mapping[str, float]) -> "Book":
        """With no project to say what the names mean."""
        known_m = {spelling(name): level_m for name, level_m in benchmarks_m.items()}
        keys = {
            name: spelling(name) if spelling(name) in known_m else usual_key(name) for name in names_in(lines)
        }
        return cls(lines, keys, known_m)


@dataclass(frozen=True)
class LevelMark:
    name: str
    key: str
    datum: int
    rough_m: float  # before adjustment
    shift_m: float  # from the heights that the instrument showed


@dataclass
class Route:
    """A line, tied in."""

    line: LevelLine
    datum: int
    marks: list[int] = field(default_factory=list)
    typed_m: dict[int, float] = field(default_factory=dict)  # by mark: heights that only the file gives


class Ties:
    """Numbers the marks of a book's lines."""

    def __init__(self, book: Book) -> None:
        self.book = book
        self.marks: list[LevelMark] = []
        self.benchmarks_m: dict[int, float] = {}  # by mark
        self._by_key: dict[tuple[int, str], int] = {}  # with the datum
        self._latest: dict[str, int] = {}  # by key, or by a turning point's name
        self._typed_m: dict[int, float] = {}  # by mark
        routes: dict[int, Route] = {}
        waiting = list(range(len(book.lines)))
        while waiting:
            # A typed book may start a line from a mark that only a later line reaches.
            routes |= {place: route for place in waiting if (route := self._route(place))}
            if routes.keys().isdisjoint(waiting):
                raise _no_height(book.lines[waiting[0]])
            waiting = [place for place in waiting if place not in routes]
        self.routes = [routes[place] for place in range(len(routes))]

    def rises(self, routes: Sequence[Route]) -> Rises:
        """A row for each set-up, in order."""
        start = [mark for route in routes for mark in route.marks[:-1]]
        end = [mark for route in routes for mark in route.marks[1:]]
        rise_m = np.concatenate([[], *(np.diff(route.line.above_start_m) for route in routes)])
        return Rises(np.array(start, np.intp), np.array(end, np.intp), rise_m, np.ones(len(start)))

    def _route(self, place: int) -> Route | None:
        line = self.book.lines[place]
        known_m = self.book.benchmarks_m.get(self.book.keys[line.marks[0]])
        if known_m is not None:
            return self._walk(Route(line, TRUE_DATUM), known_m)
        earlier = self._latest.get(self._label(line.marks[0]))
        if earlier is not None and (route := self._continued(line, earlier)):
            return route
        tie = self._tie(line)
        if tie and (line.start_m is None or (_is_assumed(line.start_m) and _is_apart(line.start_m, tie[1]))):
            return self._walk(Route(line, tie[0]), tie[1])
        if line.start_m is None:
            return None
        is_rival = (TRUE_DATUM, self.book.keys[line.marks[0]]) in self._by_key
        is_own_datum = is_rival or (_is_assumed(line.start_m) and not tie)
        return self._walk(Route(line, place if is_own_datum else TRUE_DATUM), line.start_m, is_typed=True)

    def _continued(self, line: LevelLine, earlier: int) -> Route | None:
        """The route from a mark that an earlier line reached, if the typed height allows that it is the same."""
        mark = self.marks[earlier]
        route = Route(line, mark.datum, [earlier])
        if line.start_m is not None and self._typed_m.get(earlier) == line.start_m:
            return self._walk(route, line.start_m, is_typed=True)
        if line.start_m is None or abs(line.start_m + mark.shift_m - mark.rough_m) < _CARRIED_M:
            return self._walk(route, mark.rough_m, is_carried=True)
        if mark.key.startswith(_POINT) and (
            _is_assumed(line.start_m) or not _is_apart(line.start_m, mark.rough_m)
        ):
            return self._walk(route, mark.rough_m)  # it moves, so a height typed for it is an old one
        for typed_m in (line.start_m + mark.shift_m, line.start_m):
            if not _is_apart(typed_m, mark.rough_m):
                return self._walk(route, typed_m, is_typed=True)
        if mark.key and self.benchmarks_m and mark.datum == TRUE_DATUM and _is_assumed(line.start_m):
            return self._walk(route, mark.rough_m)
        return None

    def _tie(self, line: LevelLine) -> tuple[int, float] | None:
        """The datum and the starting height that a known mark further along the line gives."""
        for name, above_start_m in zip(line.marks, line.above_start_m, strict=True):
            key = self.book.keys[name]
            if key in self.book.benchmarks_m:
                return TRUE_DATUM, self.book.benchmarks_m[key] - above_start_m
            if key and key in self._latest and line.start_m is None:
                mark = self.marks[self._latest[key]]
                return mark.datum, mark.rough_m - above_start_m
        return None

    def _walk(self, route: Route, start_m: float, is_typed: bool = False, is_carried: bool = False) -> Route:
        line = route.line
        shift_m = 0.0 if line.start_m is None else start_m - line.start_m
        for place in range(len(route.marks), len(line.marks)):
            name = line.marks[place]
            rough_m = start_m + line.above_start_m[place]
            mark = LevelMark(name, self.book.keys[name], route.datum, rough_m, shift_m)
            is_end = place == len(line.set_ups)
            route.marks.append(self._number(mark, route.marks[0] if is_end else None))
        if is_typed:
            route.typed_m[route.marks[0]] = start_m
        if line.end_m is not None and route.marks[-1] != route.marks[0]:
            is_relative = is_carried or line.end_m == line.start_m or _is_assumed(line.start_m)
            route.typed_m[route.marks[-1]] = line.end_m + shift_m if is_relative else line.end_m
        for number in route.typed_m.keys() & self.benchmarks_m.keys():
            del route.typed_m[number]
        self._typed_m |= route.typed_m
        return route

    def _number(self, mark: LevelMark, start: int | None) -> int:
        """`start` is given for a line's last mark, which may close on a turning point."""
        label = self._label(mark.name)
        number = self._by_key.get((mark.datum, mark.key))
        if number is None and start is not None and label:
            earlier = self._latest.get(label)
            if label == self._label(self.marks[start].name):
                number = start
            elif earlier is not None and self.marks[earlier].datum == mark.datum:
                number = None if _is_apart(self.marks[earlier].rough_m, mark.rough_m) else earlier
        if number is None:
            number = len(self.marks)
            self.marks.append(mark)
        if mark.key:
            self._by_key[mark.datum, mark.key] = number
        if label:
            self._latest[label] = number
        if mark.key in self.book.benchmarks_m:
            self.benchmarks_m[number] = self.book.benchmarks_m[mark.key]
        return number

    def _label(self, name: str) -> str:
        return self.book.keys[name] or spelling(name)


def _is_assumed(start_m: float | None) -> bool:
    """Surveyors start from 0, 10 or 100 where they have no true height."""
    return start_m is not None and start_m % 10 == 0


def _is_apart(first_m: float, second_m: float) -> bool:
    return abs(first_m - second_m) > _SAME_MARK_M


def _no_height(line: LevelLine) -> Refusal:
    message = _("Line {line} starts from {mark}, whose height is not known. Give it as a benchmark.")
    return Refusal(message.format(line=line.name, mark=line.marks[0]))
