"""The programme: a pit's works as spans on a timeline, and the named plans that might replace it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import Floats, Times
from settlement_gui.domain.record import Record
from settlement_gui.domain.site import identity
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import STAGE_FIELDS, LogEntry, Stage, carried_forward

IN_FORCE = ""  # the name of the plan that forecasts and alerts follow
USUAL_LIFT_M = 3.5  # taken for a lift whose depth is not given
_DAY = timedelta(1)
_LONGEST_PAUSE_DAYS = 2  # digging that resumes within this is the same lift


class Activity(Choice):
    """All but digging are named as the log's columns are."""

    DIG = "dig", N_("Digging")
    BRACE_INSTALLATION = "brace_installation", N_("Strut installation")
    FOUNDATION_BED = "foundation_bed", N_("Foundation bed")
    BOTTOM_SLAB = "bottom_slab", N_("Base slab")
    BRACE_REMOVAL = "brace_removal", N_("Strut removal")
    SIDEWALLS = "sidewalls", N_("Side walls")
    ROOF_SLAB = "roof_slab", N_("Roof slab")


class Side(Choice):
    """The zones that coordinates can place, clockwise from north."""

    NORTH = "north", N_("North")
    NORTH_EAST = "north-east", N_("North-east")
    EAST = "east", N_("East")
    SOUTH_EAST = "south-east", N_("South-east")
    SOUTH = "south", N_("South")
    SOUTH_WEST = "south-west", N_("South-west")
    WEST = "west", N_("West")
    NORTH_WEST = "north-west", N_("North-west")


@dataclass(frozen=True)
class Span(Record, kind="span", identity=("pit_id", "plan", "id"), together=(("start", "end"),)):
    """One activity, from its first day to its last."""

    pit_id: int
    activity: Activity
    start: date
    end: date
    depth_m: float | None = None  # that the digging reaches
    level: int | None = None  # of the struts, or the number of the lift, counted from the top
    zone: str = ""  # a `Side`, a range of chainage such as 40-80, or any name; none for the whole pit
    planned: bool = False  # nobody has yet confirmed that it happened
    plan: str = IN_FORCE
    id: int = field(default=0, compare=False)  # from its first `key`, and kept when it is edited

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", self.id or identity(*self.key))

    @property
    def key(self) -> tuple[object, ...]:
        """What no two spans of a pit's plan share."""
        return self.activity.value, self.zone, self.level, self.start

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1

    @property
    def day(self) -> date:
        """When it falls due, as a row of the log does on its day."""
        return self.start

    @property
    def stage(self) -> tuple[object, ...]:
        """What the spans of one lift or strut level, in its several zones, have in common."""
        if self.depth_m is not None:
            return self.activity, "depth", self.depth_m
        if self.level is not None:
            return self.activity, "level", self.level
        is_one_stage = self.zone and self.activity is not Activity.DIG  # such as a slab, cast bay by bay
        return (self.activity,) if is_one_stage else (self.activity, self.start)

    @property
    def zone_label(self) -> str:
        return Side(self.zone).label if self.zone in list(Side) else self.zone

    @property
    def label(self) -> str:
        words = [self.activity.label]
        if self.depth_m is not None:
            words = [_("Digging to {depth:g} m").format(depth=self.depth_m)]
        elif self.level is not None:
            words.append(_("level {number}").format(number=self.level))
        return ", ".join(filter(None, [*words, self.zone_label]))

    @property
    def chainages_m(self) -> tuple[float, float] | None:
        """Where the zone is a range along the wall."""
        found = re.fullmatch(r"(\d+(?:\.\d+)?)\s*[-–~]\s*(\d+(?:\.\d+)?)\s*m?", self.zone)
        if not found:
            return None
        low, high = sorted(map(float, found.groups()))
        return low, high


class Depth(NamedTuple):
    day: date
    depth_m: float
    planned: bool


@dataclass(frozen=True)
class Trial:
    """Other spans for one pit, to follow the works that were really done up to a day."""

    pit_id: int
    spans: Sequence[Span]


@dataclass(frozen=True)
class Milestone:
    """One lift, strut level or other stage, over all its zones."""

    activity: Activity
    number: int  # among the stages of its activity, from 0
    start: date
    end: date
    label: str
    depth_m: float | None = None
    is_formation: bool = False  # the last lift

    def among(self, others: Sequence["Milestone"]) -> "Milestone | None":
        """The same stage in another plan, which may dig in other lifts."""
        alike = [other for other in others if other.activity is self.activity]
        if self.is_formation:
            return alike[-1] if alike else None
        if self.depth_m is not None:
            return next((other for other in alike if (other.depth_m or 0) >= self.depth_m), None)
        return next((other for other in alike if other.number == self.number), None)


def milestones(spans: Sequence[Span]) -> list[Milestone]:
    """In the order of their ends."""
    stages = defaultdict(list)
    for span in in_order(spans):
        stages[span.stage].append(span)
    lifts = [stage for stage, own in stages.items() if own[0].activity is Activity.DIG]
    counts = Counter[Activity]()
    found = []
    for stage, own in stages.items():
        first = replace(own[0], zone="")
        is_formation = lifts[-1:] == [stage]
        label = _("{stage} (formation level)").format(stage=first.label) if is_formation else first.label
        end = max(span.end for span in own)
        found.append(
            Milestone(
                first.activity, counts[first.activity], first.start, end, label, first.depth_m, is_formation
            )
        )
        counts[first.activity] += 1
    return sorted(found, key=lambda milestone: milestone.end)


def stored_spans(site: Snapshot, pit_id: int, plan: str = IN_FORCE) -> list[Span]:
    return in_order([span for span in site.records(Span) if span.pit_id == pit_id and span.plan == plan])


def programme_of(site: Snapshot, pit_id: int, plan: str = IN_FORCE) -> list[Span]:
    """A plan's spans. An activity that has none in the plan in force is read from the daily log."""
    spans = stored_spans(site, pit_id, plan)
    if plan != IN_FORCE:
        return spans
    entered = {span.activity for span in spans}
    logged = [span for span in _logged_spans(site, pit_id) if span.activity not in entered]
    return in_order([*spans, *logged])


_logged: WeakKeyDictionary[Snapshot, dict[int, list[Span]]] = WeakKeyDictionary()


def _logged_spans(site: Snapshot, pit_id: int) -> list[Span]:
    """Worked out once for each snapshot, since every chart of a point asks."""
    by_pit = _logged.setdefault(site, {})
    if pit_id not in by_pit:
        by_pit[pit_id] = spans_in_log(site.log.get(pit_id, ()))
    return by_pit[pit_id]


def plan_names(site: Snapshot, pit_id: int) -> list[str]:
    return sorted({span.plan for span in site.records(Span) if span.pit_id == pit_id} - {IN_FORCE})


def in_order(spans: Sequence[Span]) -> list[Span]:
    return sorted(spans, key=lambda span: (span.start, span.activity.rank, span.zone, span.end))


def depths_on(spans: Sequence[Span], days: Times) -> Floats:
    """From spans of digging. Each lift deepens the pit evenly over the days of its spans."""
    lifts = defaultdict(list)
    for span in sorted(spans, key=lambda span: span.start):
        lifts[span.stage].append(span)
    depths_m = np.zeros(len(days))
    reached_m = 0.0
    for lift in lifts.values():
        bottom_m = reached_m + USUAL_LIFT_M if lift[0].depth_m is None else max(lift[0].depth_m, reached_m)
        days_dug = [((days - np.datetime64(span.start)).astype(int) + 1).clip(0, span.days) for span in lift]
        depths_m += (bottom_m - reached_m) * np.sum(days_dug, axis=0) / sum(span.days for span in lift)
        reached_m = bottom_m
    return depths_m


def depths_dug(site: Snapshot, pit_id: int) -> list[Depth]:
    """In date order, from the programme's digging or else from the log. Each holds until the next."""
    lifts = [span for span in stored_spans(site, pit_id) if span.activity is Activity.DIG]
    if not lifts:
        rows = site.log.get(pit_id, ())
        return [
            Depth(row.day, row.excavation_depth_m, row.planned)
            for row in rows
            if row.excavation_depth_m is not None
        ]
    if any(lift.depth_m is None for lift in lifts):  # a depth that is only assumed is not shown
        unknown_from = min(lift.start for lift in lifts if lift.depth_m is None)
        lifts = [lift for lift in lifts if lift.start < unknown_from]
    if not lifts:
        return []
    days = np.arange(
        np.datetime64(lifts[0].start - _DAY), np.datetime64(max(lift.end for lift in lifts) + _DAY)
    )
    planned_from = min((lift.start for lift in lifts if lift.planned), default=date.max)
    pairs = zip(days.tolist(), depths_on(lifts, days).round(2).tolist(), strict=True)
    return [Depth(day, depth_m, day >= planned_from) for day, depth_m in pairs]


def spans_in_log(log: Sequence[LogEntry]) -> list[Span]:
    """One pit's daily rows as spans."""
    rows = carried_forward(log)
    spans = list(_lifts(rows))
    for name in STAGE_FIELDS:
        spans += _ongoing(rows, Activity(name))
    return in_order(spans)


def _lifts(rows: Sequence[LogEntry]) -> Iterator[Span]:
    lift: Span | None = None
    reached_m = 0.0
    for row in rows:
        if (row.excavation_depth_m or 0) <= reached_m:
            continue
        reached_m = row.excavation_depth_m or 0
        if lift and (row.day - lift.end).days > _LONGEST_PAUSE_DAYS:
            yield lift
            lift = None
        start = lift.start if lift else row.day
        lift = Span(row.pit_id, Activity.DIG, start, row.day, row.excavation_depth_m, planned=row.planned)
    if lift:
        yield lift


def _ongoing(rows: Sequence[LogEntry], activity: Activity) -> Iterator[Span]:
    start: date | None = None
    before: Stage | None = None
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        stage = getattr(row, activity.value)
        if stage is Stage.FINISHED and before is Stage.NOT_STARTED:
            yield Span(row.pit_id, activity, row.day, row.day, planned=row.planned)
        before = stage
        if stage is not Stage.ONGOING:
            continue
        start = start or row.day
        if not following or getattr(following, activity.value) is not Stage.ONGOING:
            end = following.day - _DAY if following else row.day
            yield Span(row.pit_id, activity, start, end, planned=row.planned)
            start = None
