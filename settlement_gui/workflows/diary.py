"""Proposing a programme from the work stages that daily reports give in words."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from settlement_gui.domain.programme import Activity, Side, Span, in_order, programme_of
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import LogEntry

_LONGEST_SILENCE_DAYS = 14  # a numbered stage that is not mentioned for longer has paused
_LONGEST_UNNUMBERED_SILENCE_DAYS = 7
_NUMERALS = "一二三四五六七八九"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_NUMBER = rf"[{_NUMERALS}1-9]"

# A clause is of the first activity that it names, so the more particular wording comes first.
_ACTIVITIES = {
    Activity.BRACE_REMOVAL: r"撑.*拆|拆.*撑|(strut|prop|brac).*(remov|strik|struck|dismantl)|(remov|strik|dismantl).*(strut|prop|brac)",
    Activity.DIG: r"开挖|挖土|挖至|出土|excavat|\bdig|\bdug",
    Activity.BRACE_INSTALLATION: r"支撑|道支|道撑|\bstrut|\bprop(s|ping)?\b|\bbrac(e|ing)",
    Activity.FOUNDATION_BED: r"垫层|blinding|foundation bed",
    Activity.BOTTOM_SLAB: r"底板|(base|bottom) slab|\braft",
    Activity.ROOF_SLAB: r"(?<!层结构)(?<!层)顶板|(roof|top) slab",
    Activity.SIDEWALLS: r"侧墙|中板|地下.{0,2}结构|主体结构|层结构|side ?walls?|basement (wall|structure)",
}
_NUMBERED = Activity.DIG, Activity.BRACE_INSTALLATION, Activity.BRACE_REMOVAL
_CLAUSE_END = re.compile(rf"[,;。\n]|\.(?!\d)|(?<!{_NUMBER})、")
_LEVELS = re.compile(rf"((?:{_NUMBER}、)*{_NUMBER})[层道皮]")
_ENGLISH_LEVEL = re.compile(
    r"(?:level|layer|lift|stage|strut|\bs|\bl)\s*([1-9])\b(?!\.\d|\s*m\b)|\b([1-9])(?:st|nd|rd|th)\b"
)
_TOP_LAYER = re.compile(r"首层|表层|首道")
_DEPTH = re.compile(r"(?:至|到|深度?|\bto|depth(?: of)?)\s*约?-?(\d{1,2}(?:\.\d+)?)\s*(?:m\b|m(?=[^a-z])|米)")
_ELEVATION = re.compile(r"标高|高程|\b(od|pd|rl|elevation)\b")
_NOT_WORKING = re.compile(
    r"准备|尚未|未开|即将|计划|暂停|停工|明日|待|养护|curing|prepar|not (yet )?start|planned|suspended|tomorrow|\bno\b"
)
_FINISHED = re.compile(r"完成|完毕|结束|完$|complete|finished|\bdone\b|\bremoved\b|\binstalled\b|\bstruck\b")
_PARTLY = re.compile(r"局部|部分|区域|以[东南西北]|\d/\d|\d%|未完|part|partial")
_SIDES = {
    Side.NORTH_EAST: r"东北|north.?east",
    Side.SOUTH_EAST: r"东南|south.?east",
    Side.SOUTH_WEST: r"西南|south.?west",
    Side.NORTH_WEST: r"西北|north.?west",
    Side.NORTH: r"北[侧部区端]|north",
    Side.SOUTH: r"南[侧部区端]|south",
    Side.EAST: r"东[侧部区端]|\beast",
    Side.WEST: r"西[侧部区端]|\bwest",
}


class Mention(NamedTuple):
    day: date
    activity: Activity
    level: int | None
    zone: str
    depth_m: float | None
    is_finished: bool


def proposed(site: Snapshot, pit_id: int) -> list[Span]:
    """What the reports' words add to the programme: spans that overlap none of the same activity."""
    known = programme_of(site, pit_id)
    return [
        span
        for span in spans_in_words(site.log.get(pit_id, ()))
        if not any(
            old.activity is span.activity and old.start <= span.end and span.start <= old.end for old in known
        )
    ]


def spans_in_words(log: Sequence[LogEntry]) -> list[Span]:
    """A stage runs from the first report that has it under way, until one has it finished or they stop naming it."""
    by_stage = defaultdict(list)
    for entry in log:
        for mention in _mentions(entry.day, entry.note):
            by_stage[mention.activity, mention.level].append(mention)
    numbered = {activity for activity, level in by_stage if level}
    spans: list[Span] = []
    for (activity, level), mentions in by_stage.items():
        if level or activity not in numbered:
            spans += _spans(log[0].pit_id, mentions)
    return in_order(spans)


def activity_in(text: str) -> Activity | None:
    """`text` is in lower case."""
    return next((activity for activity, words in _ACTIVITIES.items() if re.search(words, text)), None)


def _mentions(day: date, text: str) -> Iterator[Mention]:
    clauses = [clause.strip() for clause in _CLAUSE_END.split(unicodedata.normalize("NFKC", text).lower())]
    for clause, following in zip(clauses, [*clauses[1:], ""], strict=True):
        activity = activity_in(clause)
        if activity is None or _NOT_WORKING.search(clause):
            continue
        if re.fullmatch(r"已?(全部)?(完成|完毕)", following):
            clause += following
        zone = next((side.value for side, words in _SIDES.items() if re.search(words, clause)), "")
        is_finished = bool(_FINISHED.search(clause)) and not zone and not _PARTLY.search(clause)
        depth = _DEPTH.search(clause) if activity is Activity.DIG and not _ELEVATION.search(clause) else None
        levels = _levels(clause) if activity in _NUMBERED else []
        for level in levels or [None]:
            yield Mention(day, activity, level, zone, float(depth[1]) if depth else None, is_finished)


def _levels(clause: str) -> Sequence[int | None]:
    if found := _LEVELS.search(clause):
        return [int(word) if word.isdigit() else _NUMERALS.index(word) + 1 for word in found[1].split("、")]
    if found := _ENGLISH_LEVEL.search(clause):
        return [int(found[1] or found[2])]
    if _TOP_LAYER.search(clause):
        return [1]
    return [number for number, word in enumerate(_ORDINALS, 1) if word in clause][:1]


def _spans(pit_id: int, mentions: Sequence[Mention]) -> Iterator[Span]:
    """Of one activity and level."""
    is_numbered = mentions[0].level is not None
    longest_days = _LONGEST_SILENCE_DAYS if is_numbered else _LONGEST_UNNUMBERED_SILENCE_DAYS
    run: list[Mention] = []
    for mention in mentions:
        if run and (mention.day - run[-1].day).days > longest_days:
            yield _span(pit_id, run, run[-1].day)
            run = []
        if not mention.is_finished:
            run.append(mention)
        elif run and mention.activity in _NUMBERED:  # a structure is finished a storey or a bay at a time
            yield _span(
                pit_id,
                [*run, mention._replace(zone=run[0].zone)],
                max(run[-1].day, mention.day - timedelta(1)),
            )
            if is_numbered:
                return
            run = []
    if run:
        yield _span(pit_id, run, run[-1].day)


def _span(pit_id: int, run: Sequence[Mention], end: date) -> Span:
    """It has a zone only if every report puts it there."""
    first = run[0]
    zone = first.zone if all(mention.zone == first.zone for mention in run) else ""
    depth_m = max((mention.depth_m for mention in run if mention.depth_m), default=None)
    return Span(pit_id, first.activity, first.day, end, depth_m, first.level, zone)
