"""A level's file or a field book as adjusted levels of the project's points."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from settlement_gui.domain.language import _, listed
from settlement_gui.domain.readings import Status, time_text
from settlement_gui.domain.record import digest_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.survey import Benchmark, Method
from settlement_gui.field.archive import pack_book
from settlement_gui.field.cells import Unclear, spelling
from settlement_gui.field.cells import names_in as texts_in
from settlement_gui.field.doubts import REACH_M, last_level_m
from settlement_gui.field.draft import Draft
from settlement_gui.field.levelling.checks import typing_remarks
from settlement_gui.field.levelling.closure import Closure, Height, Levelled, agreed, level
from settlement_gui.field.levelling.field_book import read_field_book
from settlement_gui.field.levelling.lines import LevelFile, LevelLine
from settlement_gui.field.levelling.marks import Book, names_in, point_key, usual_key
from settlement_gui.field.naming import item_for
from settlement_gui.field.observations import observations_of
from settlement_gui.field.raw import Raw, UnknownName
from settlement_gui.field.raw_tables import RawTable
from settlement_gui.field.revising import LEVEL_DECIMALS

_WRONG_DATUM_M = 0.1  # no whole line of points settles this far between two surveys
_ALIKE_M = 0.05  # and a wrong start shifts them all alike, but for their own movement
_LONE_POINT_M = 0.5  # one point alone may have collapsed
_BENCHMARK_NAME = re.compile(r"(t?bm|rp|jz|基准?点?)-?\d*")
_LONGEST_PAUSE = np.timedelta64(2, "h")  # within one survey


def take_level_file(draft: Draft, raw: Raw, content: LevelFile) -> None:
    draft.leave_out(raw, content.unused_rows, _("These sights belong to no whole set-up of a line."))
    _LevelIntake(draft, raw, draft.asked_time(raw), draft.asked.pit or "").take(content.lines)


def take_field_book(draft: Draft, raw: Raw, table: RawTable) -> None:
    times = draft.times_of(raw, table)
    if np.isnat(times).any():
        row = table.rows[int(np.isnat(times).argmax())] + 1
        raise Unclear(_("Rows {rows}: {why}").format(rows=row, why=_("The date cannot be read.")))
    # Sights may each have their clock time. Those that follow one another are one survey, as of the first.
    starts = np.flatnonzero(np.abs(np.diff(times)) > _LONGEST_PAUSE) + 1
    pits = texts_in(table.filled_down("pit"))
    for rows in np.split(np.arange(len(times)), starts) if len(times) else ():
        places = rows.tolist()
        named = {pits[place] for place in places}
        pit = draft.asked.pit or (named.pop() if len(named) == 1 else "")
        _LevelIntake(draft, raw, times[places[0]].item(), pit).take(read_field_book(table, places))


def fingerprint(line: LevelLine) -> str:
    sights = [
        sight[:2]
        for set_up in line.set_ups
        for sight in (*set_up.backs, *set_up.intermediates, *set_up.fores)
    ]
    return digest_of(repr(sights).encode())[:12]


def closure_in_words(closure: Closure) -> str:
    text = _("Line {line}: {count} set-ups").format(line=closure.line, count=closure.set_ups)
    if closure.misclosure_mm is None:
        return text
    message = _("{line}, misclosure {miss:+z.2f} mm of {allowed:.2f} mm allowed")
    return message.format(line=text, miss=closure.misclosure_mm, allowed=closure.allowed_mm)


class _LevelIntake:
    def __init__(self, draft: Draft, raw: Raw, time: datetime, pit: str) -> None:
        self._draft = draft
        self._raw = raw
        self._time = time
        self._pit = self._likely_pit = pit
        self._points: dict[str, Point] = {}  # by key
        self._stored_at = {
            mark: survey.first for survey in draft.archive.surveys(Method.LEVEL) for mark in survey.line_marks
        }

    def take(self, lines: Sequence[LevelLine]) -> None:
        draft = self._draft
        lines = self._of_this_survey(lines)
        book = self._book(lines)
        levelled = level(book, draft.archive.standard)
        heights = self._of_points(levelled.heights)
        self._doubt_datums(book, levelled, heights)
        kept = self._kept_lines(levelled)
        for height in heights:
            if height.line not in kept:
                why = _("Its line, {line}, failed.").format(line=lines[height.line].name)
                draft.taken.held_back[self._points[height.key].id] = why
        chosen = self._chosen(lines, [height for height in heights if height.line in kept])
        if not chosen:
            return
        rows = observations_of(
            Method.LEVEL,
            len(chosen),
            point_id=[self._points[height.key].id for height in chosen],
            time=self._time,
            row=[height.row for height in chosen],
            status=[Status.UNREADABLE if np.isnan(height.height_m) else Status.OK for height in chosen],
            level_m=np.round([height.height_m for height in chosen], LEVEL_DECIMALS),
            sigma_mm=[height.sigma_mm for height in chosen],
        )
        stored = [lines[place] for place in sorted(kept)]
        benchmarks_m = {**book.benchmarks_m, **self._new_benchmarks_m(book, levelled, stored)}
        packed = pack_book(replace(book, lines=stored, benchmarks_m=benchmarks_m))
        rows = rows[np.argsort(rows["point_id"])]
        draft.keep(self._raw, Method.LEVEL, rows, packed, tuple(map(fingerprint, lines)))

    def _of_this_survey(self, lines: Sequence[LevelLine]) -> list[LevelLine]:
        """An instrument's job keeps the lines of earlier days, which must not be stored again as today's."""
        stored_at = [self._stored_at.get(fingerprint(line), self._time) for line in lines]
        own = [line for line, time in zip(lines, stored_at, strict=True) if time == self._time]
        old = [
            f"{line.name} ({time_text(time)})"
            for line, time in zip(lines, stored_at, strict=True)
            if time != self._time
        ]
        text = _("These lines came in already, for other days: {lines}.").format(lines=listed(old))
        if old and not own and not self._draft.asked.accept_reason:
            raise Unclear(text, "accept_reason")
        if old and own:
            self._draft.say("note", self._raw, text)
        return own or list(lines)

    # What the names mean

    def _book(self, lines: Sequence[LevelLine]) -> Book:
        draft = self._draft
        names = names_in(lines)
        benchmarks_m = draft.archive.benchmarks_m
        self._likely_pit = self._pit or draft.pit_of(names, Method.LEVEL)
        spelt = set(map(spelling, names))
        ends = {spelling(name) for line in lines for name in (line.marks[0], line.marks[-1])}
        keys = {}
        strangers = []
        sighted = {sight.name for line in lines for set_up in line.set_ups for sight in set_up.intermediates}
        for name in names:
            match = draft.names.match_of(name)
            if spelling(name) in benchmarks_m:
                keys[name] = spelling(name)
            elif match and match.point_id is None:
                keys[name] = spelling(match.benchmark)
            elif point := self._point(name, spelt, may_add=name in sighted or _may_be_point(name, ends)):
                keys[name] = point_key(point.id)
                self._points[keys[name]] = point
            else:
                keys[name] = usual_key(name)
                draft.taken.strangers.append(UnknownName(name, Method.LEVEL))
                # Nobody takes an intermediate sight to a turning point.
                if name in sighted or _may_be_point(name, ends):
                    strangers.append(name)
        draft.taken.wants_names |= bool(strangers) or not self._points
        if strangers:
            message = _("These names are of no point that is read in this way: {names}.")
            draft.say(
                "left_out", self._raw, message.format(names=listed(strangers)), "" if self._points else "item"
            )
        used_m = {key: benchmarks_m[key] for key in sorted(benchmarks_m.keys() & set(keys.values()))}
        return Book(lines, keys, used_m)

    def _point(self, name: str, spelt: set[str], may_add: bool) -> Point | None:
        """`spelt` are all the names in the file."""
        names = self._draft.names
        asked = self._draft.asked
        meant = asked.same_as.get(name, name)
        found = names.named(meant, Method.LEVEL, self._likely_pit)
        found = found or names.named(meant, Method.LEVEL, self._pit)
        # An instrument's keypad has few signs, so DB1.2 is typed for DB1-2.
        alike = (
            names.resembling(name, Method.LEVEL, self._likely_pit) if usual_key(name) and not found else []
        )
        if alike and spelling(alike[0].name) in spelt:
            return None
        if found or alike:
            point = names.one(name, found or alike, asked.item)
            if alike or meant != name:
                names.remember(name, point)
                text = _("{name} is taken as the point {point}, now and later.").format(
                    name=name, point=point.name
                )
                self._draft.say("warning" if alike else "note", self._raw, text)
            return point
        item = item_for(name, Method.LEVEL, asked.item) if may_add and name else None
        return names.add(name, item, self._likely_pit) if item else None

    def _new_benchmarks_m(
        self, book: Book, levelled: Levelled, stored: Sequence[LevelLine]
    ) -> dict[str, float]:
        """A named mark's typed height is kept, so that a slip in typing it another day is caught."""
        ends = {name for line in stored for name in (line.marks[0], line.marks[-1])}
        new = [
            Benchmark(name, round(typed_m, LEVEL_DECIMALS))
            for name, typed_m in levelled.typed_m.items()
            if name in ends and book.keys[name] == spelling(name)
        ]
        for benchmark in new:
            message = _("{name} is kept as a benchmark, at the {level:.4f} m typed for it.")
            self._draft.say("note", self._raw, message.format(name=benchmark.name, level=benchmark.level_m))
        self._draft.records += new
        return {spelling(benchmark.name): benchmark.level_m for benchmark in new}

    # Which lines and heights stand

    def _of_points(self, heights: Sequence[Height]) -> list[Height]:
        """Those that measure a point. A height that was only typed does not, nor a turning point of its number."""
        heights = [height for height in heights if height.key in self._points]
        sighted = {height.key for height in heights if height.is_intermediate}
        measured = [
            height
            for height in heights
            if height.cofactor > 0
            if height.is_intermediate or usual_key(height.name) or height.key not in sighted
        ]
        if typed := [height.name for height in heights if height.cofactor == 0]:
            message = _(
                "{names}: the height was typed and not measured, so it is no reading. Start from a benchmark."
            )
            self._draft.say("warning", self._raw, message.format(names=listed(typed)))
        return measured

    def _doubt_datums(self, book: Book, levelled: Levelled, heights: Sequence[Height]) -> None:
        """A loop closes just as well from a wrong starting height, unless crew and project agree on its benchmark."""
        shifts_by_line = defaultdict(list)
        for height in heights:
            point_id = self._points[height.key].id
            initial_m = self._draft.constants_of(point_id).initial_level_m
            last_m = next(iter(last_level_m(self._draft.held, point_id)), initial_m)
            if last_m is not None:
                shifts_by_line[height.line].append(height.height_m - last_m)
        for place, shifts_m in shifts_by_line.items():
            least_m = _WRONG_DATUM_M if len(shifts_m) > 1 else _LONE_POINT_M
            line = book.lines[place]
            is_tied = any(book.keys[name] in book.benchmarks_m for name in line.marks)
            if is_tied and not any(typing_remarks(line, book)):
                least_m = REACH_M
            if min(map(abs, shifts_m)) >= least_m and np.ptp(shifts_m) < _ALIKE_M:
                message = _(
                    "Its points are all about {shift:+.3f} m from their last levels. Is its starting height right?"
                )
                levelled.closures[place].faults.append(message.format(shift=np.median(shifts_m)))

    def _kept_lines(self, levelled: Levelled) -> set[int]:
        draft = self._draft
        reason = (draft.asked.accept_reason or "").strip()
        draft.taken.closures += levelled.closures
        for text in levelled.remarks:
            draft.say("warning", self._raw, text)
        for text in levelled.notes:
            draft.say("note", self._raw, text)
        for closure in levelled.closures:
            faults = " ".join(closure.faults)
            if faults and not reason:
                text = _("Line {line} is not stored. {faults}").format(line=closure.line, faults=faults)
                draft.say("held_back", self._raw, text, "accept_reason")
                continue
            draft.taken.lines.append(closure_in_words(closure))
            if faults:
                draft.accepted = reason
                text = _("Line {line} is stored as accepted. {faults}").format(
                    line=closure.line, faults=faults
                )
                draft.say("warning", self._raw, text)
            for remark in closure.remarks:
                draft.say(
                    "warning", self._raw, _("Line {line}: {text}").format(line=closure.line, text=remark)
                )
        return {place for place, closure in enumerate(levelled.closures) if reason or not closure.faults}

    def _chosen(self, lines: Sequence[LevelLine], heights: Sequence[Height]) -> list[Height]:
        """One for each point, and NaN for one whose sightings disagree."""
        by_key = defaultdict(list)
        for height in heights:
            by_key[height.key].append(height)
        is_stored = [fingerprint(line) in self._stored_at for line in lines]
        chosen = []
        torn: list[str] = []
        for key, sightings in by_key.items():
            # A line that was added since the file was last stored measures its points again.
            again = [height for height in sightings if not is_stored[height.line]]
            best = agreed(sightings, self._draft.archive.standard)
            if best is None and again:
                best = agreed(again, self._draft.archive.standard)
            if best is None:
                torn.append(self._points[key].name)
            chosen.append(best or sightings[0]._replace(height_m=np.nan))
        if torn:
            message = _("The file gives two different heights for: {names}.")
            self._draft.say("left_out", self._raw, message.format(names=listed(torn)))
        if unchecked := [
            height.name for height in chosen if height.is_intermediate and not np.isnan(height.height_m)
        ]:
            message = _("Read as intermediate sights, which no closure checks: {names}.")
            self._draft.say("note", self._raw, message.format(names=listed(unchecked)))
        return chosen


def _may_be_point(name: str, ends: set[str]) -> bool:
    """Unlike a turning point, or a benchmark, which ends a line or is named as one."""
    return (
        bool(usual_key(name)) and spelling(name) not in ends and not _BENCHMARK_NAME.fullmatch(spelling(name))
    )
