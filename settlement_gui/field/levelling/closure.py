"""Checks each line's closure, and adjusts the lines that pass together. A line that fails spoils no other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.jobs import Progress, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.field.levelling import checks
from settlement_gui.field.levelling.marks import Book, Route, Ties
from settlement_gui.field.levelling.network import Adjustment, adjust
from settlement_gui.field.levelling.stability import Stability, stabilities
from settlement_gui.field.levelling.standards import Standard

_MISTYPED_MM = 100  # no digital level misses by this much
# A tolerance is two standard errors. The worst of a line's many set-ups is allowed three.
_WORST_OF_MANY = 1.5


@dataclass
class Closure:
    """The verdict on one line. The misclosure is what was measured less what is known."""

    line: str
    set_ups: float | None
    rise_m: float
    misclosure_mm: float | None = None
    allowed_mm: float | None = None
    faults: list[str] = field(default_factory=list)  # why the line is not stored unless someone accepts it
    remarks: list[str] = field(default_factory=list)

    @property
    def is_within(self) -> bool | None:
        """None where there is nothing to judge by."""
        return None if self.allowed_mm is None else not self.faults

    def judge(self, misclosure_mm: float, set_ups: float, standard: Standard) -> None:
        self.misclosure_mm = misclosure_mm
        self.allowed_mm = standard.allowed_mm(set_ups)
        if not standard.allows(misclosure_mm, set_ups):
            message = _("It misses by {miss:.1f} mm, and {standard} allows {allowed:.1f} mm.")
            self.faults.append(
                message.format(miss=abs(misclosure_mm), standard=standard.label, allowed=self.allowed_mm)
            )


class Height(NamedTuple):
    name: str
    key: str
    datum: int
    height_m: float
    sigma_mm: float
    cofactor: float  # its variance, in set-ups
    line: int  # its place in the book
    row: int
    is_intermediate: bool = False  # no closure checks such a sight


@dataclass
class Levelled:
    closures: list[Closure]
    heights: list[Height]  # those of lines that pass come first
    remarks: list[str] = field(default_factory=list)  # on the benchmarks
    notes: list[str] = field(default_factory=list)
    typed_m: dict[str, float] = field(default_factory=dict)  # by name: what passing lines were held to


def level(book: Book, standard: Standard, progress: Progress = quietly) -> Levelled:
    return _Leveller(book, standard, progress).run()


class _Suspect(NamedTuple):
    """A line's worst rise in the network. The greatest of these is the likeliest to be at fault."""

    is_over: bool
    is_unclosed: bool
    share: float
    place: int
    row: int


class _Leveller:
    def __init__(self, book: Book, standard: Standard, progress: Progress) -> None:
        self._ties = Ties(book)
        self._routes = self._ties.routes
        self._standard = standard
        self._progress = progress
        self._benchmarks_m = dict(self._ties.benchmarks_m)
        self._closures = [Closure(line.name, len(line.set_ups), line.rise_m) for line in book.lines]
        self._result = Levelled(self._closures, [])
        self._seen: set[int] = set()  # marks whose height is in the result
        self._apart: list[
            int
        ] = []  # lines that close, but disagree with the others about a mark that they share

    def run(self) -> Levelled:
        for route, closure in zip(self._routes, self._closures, strict=True):
            closure.faults, closure.remarks = checks.record_faults(route.line, self._standard)
            closure.remarks += checks.typing_remarks(route.line, self._ties.book)
            closure.remarks += checks.sight_remarks(route.line, self._standard)
            if route.marks[0] == route.marks[-1]:
                closure.judge(route.line.rise_m * 1000, len(route.line.set_ups), self._standard)
        self._test_benchmarks()
        for route, closure in zip(self._routes, self._closures, strict=True):
            self._close_between_ends(route, closure)
        adjusted = self._adjust_passing()
        passing = self._passing
        self._take_heights(passing, adjusted)
        for place in [*passing, *self._apart]:
            for mark, typed_m in self._routes[place].typed_m.items():
                self._result.typed_m.setdefault(self._ties.marks[mark].name, typed_m)
        known_m = {mark: adjusted.height_m[mark] for mark in self._seen}
        for place in self._apart:
            self._take_apart(place, known_m)
        for place, closure in enumerate(self._closures):
            if closure.faults:
                known_m |= self._adjust_alone(place, known_m)
        return self._result

    @property
    def _passing(self) -> list[int]:
        """The lines that are adjusted together."""
        sound = (place for place, closure in enumerate(self._closures) if not closure.faults)
        return [place for place in sound if place not in self._apart]

    def _adjust(self, places: Sequence[int], held_m: Mapping[int, float]) -> Adjustment:
        rises = self._ties.rises([self._routes[place] for place in places])
        return adjust(rises, len(self._ties.marks), held_m, self._progress)

    def _spans(self, places: Sequence[int]) -> Iterator[tuple[int, slice]]:
        """Each line's rows among the rises."""
        first = 0
        for place in places:
            last = first + len(self._routes[place].line.set_ups)
            yield place, slice(first, last)
            first = last

    def _test_benchmarks(self) -> None:
        rises = self._ties.rises([self._routes[place] for place in self._passing])
        for found in stabilities(rises, len(self._ties.marks), self._benchmarks_m, self._standard):
            said = self._result.notes if found.is_steady else self._result.remarks
            said.append(self._in_words(found))
            if found.is_proven_moved:
                del self._benchmarks_m[found.mark]

    def _in_words(self, found: Stability) -> str:
        if found.is_steady:
            message = _(
                "Benchmark {mark} agrees with {other}: {moved:+z.1f} mm, of {allowed:.1f} mm allowed."
            )
        elif found.is_proven_moved:
            message = _(
                "Benchmark {mark} has moved by {moved:+z.1f} mm against {other} and the rest, where"
                " {allowed:.1f} mm is allowed. The lines are adjusted without it."
            )
        else:
            message = _(
                "Benchmarks {mark} and {other} disagree by {moved:+z.1f} mm, where {allowed:.1f} mm is allowed."
                " One has moved or has a wrong height, or the line between them is wrong."
            )
        return message.format(
            mark=self._ties.marks[found.mark].name,
            other=self._ties.marks[found.against].name,
            moved=found.moved_mm,
            allowed=found.allowed_mm,
        )

    def _close_between_ends(self, route: Route, closure: Closure) -> None:
        given_m = self._benchmarks_m | route.typed_m
        start, *_between, end = route.marks
        if start == end or start not in given_m or end not in given_m:
            return
        reached_m = given_m[start] + route.line.rise_m
        misclosure_mm = (reached_m - given_m[end]) * 1000
        is_whole = not closure.faults
        closure.judge(misclosure_mm, len(route.line.set_ups), self._standard)
        if abs(misclosure_mm) > _MISTYPED_MM and is_whole:
            message = _(
                "A benchmark's height looks mistyped: {end} is given as {given:.4f} m,"
                " and the line from {start} reaches it at {reached:.4f} m."
            )
            names = route.line.marks
            closure.faults.append(
                message.format(end=names[-1], given=given_m[end], start=names[0], reached=reached_m)
            )

    def _adjust_passing(self) -> Adjustment:
        """Lines that only the network can check are judged in it. The worst is taken out until the rest agree."""
        unclosed = {place for place in self._passing if self._closures[place].allowed_mm is None}
        while True:
            passing = self._passing
            held_m = dict(self._benchmarks_m)
            for place in passing:
                held_m = self._routes[place].typed_m | held_m
            adjusted = self._adjust(passing, held_m)
            if not self._reject(passing, unclosed, adjusted):
                return adjusted

    def _shares(self, adjusted: Adjustment) -> Floats:
        """For each rise, its misclosure as a share of what is allowed."""
        return np.abs(adjusted.misclosure_mm) / (self._standard.closure_mm * np.sqrt(adjusted.loop_variance))

    def _reject(self, passing: list[int], unclosed: set[int], adjusted: Adjustment) -> bool:
        """Whether any line was taken out."""
        shares = self._shares(adjusted)
        suspects = []
        for place, span in self._spans(passing):
            closure = self._closures[place]
            if np.isnan(adjusted.height_m[self._routes[place].marks[0]]):
                closure.faults.append(_("It is tied to no known height but through a line that failed."))
            elif np.isnan(shares[span]).any():
                closure.faults.append(_("It does not close on a known height, so nothing checks it."))
            else:
                row = span.start + int(shares[span].argmax())
                margin = 1 if place in unclosed else _WORST_OF_MANY
                suspects.append(_Suspect(shares[row] > margin, place in unclosed, shares[row], place, row))
        if passing != self._passing or not suspects:
            return passing != self._passing
        worst = max(suspects)
        if worst.is_over and not worst.is_unclosed and self._stands_alone(worst.place):
            self._apart.append(worst.place)
            return True
        for suspect in [worst] if worst.is_over else [suspect for suspect in suspects if suspect.is_unclosed]:
            misclosure_mm = float(adjusted.misclosure_mm[suspect.row])
            set_ups = adjusted.loop_variance[suspect.row]
            self._closures[suspect.place].judge(misclosure_mm, set_ups, self._standard)
        return passing != self._passing

    def _given_m(self, place: int) -> dict[int, float]:
        """The benchmarks and typed heights along a line."""
        route = self._routes[place]
        given_m = route.typed_m | self._benchmarks_m
        return {mark: given_m[mark] for mark in route.marks if mark in given_m}

    def _stands_alone(self, place: int) -> bool:
        given_m = self._given_m(place)
        return bool(given_m) and self._shares(self._adjust([place], given_m)).max() <= _WORST_OF_MANY

    def _take_apart(self, place: int, known_m: Mapping[int, float]) -> None:
        """A staff that stood beside its mark spoils that height and no closure, so both lines stand."""
        given_m = self._given_m(place)
        adjusted = self._adjust([place], given_m)
        shared = (known_m.keys() & self._routes[place].marks) - given_m.keys()
        apart_mm = {mark: abs(adjusted.height_m[mark] - known_m[mark]) * 1000 for mark in shared}
        if apart_mm:
            mark = max(apart_mm, key=apart_mm.__getitem__)
            message = _("It closes, but puts {mark} {apart:.1f} mm from where the other lines do.")
            self._closures[place].remarks.append(
                message.format(mark=self._ties.marks[mark].name, apart=apart_mm[mark])
            )
        self._seen -= set(self._routes[place].marks) - given_m.keys()
        self._take_heights([place], adjusted)

    def _adjust_alone(self, place: int, known_m: Mapping[int, float]) -> dict[int, float]:
        """A failed line, between the marks known so far. A gross miss is not spread along it."""
        route = self._routes[place]
        given_m = route.typed_m | self._benchmarks_m | dict(known_m)
        held = [mark for mark in dict.fromkeys(route.marks) if mark in given_m]
        if abs(self._closures[place].misclosure_mm or 0) > _MISTYPED_MM:
            held = held[:1]
        start = route.marks[0]
        held_m = {mark: given_m[mark] for mark in held} or {start: self._ties.marks[start].rough_m}
        adjusted = self._adjust([place], held_m)
        self._take_heights([place], adjusted)
        return {mark: adjusted.height_m[mark] for mark in route.marks if mark not in known_m}

    def _take_heights(self, places: Sequence[int], adjusted: Adjustment) -> None:
        height_m = adjusted.height_m.tolist()
        sigma_mm = adjusted.sigma_mm.tolist()
        cofactor = adjusted.cofactor.tolist()
        rise_cofactors = 1 - np.nan_to_num(1 / adjusted.loop_variance)
        for place, span in self._spans(places):
            route = self._routes[place]
            for at, set_up in enumerate(route.line.set_ups):
                back = route.marks[at]
                fore = route.marks[at + 1]
                for number, sight in ((back, set_up.backs[0]), (fore, set_up.fores[0])):
                    if number not in self._seen:
                        self._seen.add(number)
                        mark = self._ties.marks[number]
                        found = height_m[number], sigma_mm[number], cofactor[number]
                        self._result.heights.append(
                            Height(mark.name, mark.key, mark.datum, *found, place, sight.row)
                        )
                # The instrument's height is the mean of what its two marks give, and each sight is half a set-up.
                instrument_m = set_up.back_m + (height_m[back] + height_m[fore] - set_up.rise_m) / 2
                variance = (cofactor[back] + cofactor[fore]) / 2 + (3 - rise_cofactors[span.start + at]) / 4
                for sight in set_up.intermediates:
                    key = self._ties.book.keys[sight.name]
                    found = instrument_m - sight.staff_m, adjusted.unit_sigma_mm * variance**0.5, variance
                    self._result.heights.append(
                        Height(sight.name, key, route.datum, *found, place, sight.row, True)
                    )


def agreed(heights: Sequence[Height], standard: Standard) -> Height | None:
    """One mark's height from all its sightings, or None if they disagree. A closed line outweighs a lone sight."""
    lowest = min(heights, key=lambda height: height.height_m)
    highest = max(heights, key=lambda height: height.height_m)
    spread_mm = (highest.height_m - lowest.height_m) * 1000
    if not standard.allows(spread_mm / _WORST_OF_MANY, lowest.cofactor + highest.cofactor):
        return None
    best = [height for height in heights if not height.is_intermediate] or heights
    return best[0]._replace(height_m=sum(height.height_m for height in best) / len(best))
