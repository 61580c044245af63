"""Alerts, what people did about them, and the state that they leave a point in."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import NamedTuple

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.language import N_
from settlement_gui.domain.record import Record

Peaks = tuple[tuple[datetime, float], ...]  # when each breach was at its worst, and its share of the limit


class Kind(Choice):
    MEASURED = "measured", N_("Measured")
    FORECAST = "forecast", N_("Forecast")
    DATA = "data", N_("Data")


class Rule(Choice):
    TOTAL = "total", N_("Total")
    RATE = "rate", N_("Rate")
    SUSTAINED_RATE = "sustained_rate", N_("Sustained rate")
    MINIMUM = "minimum", N_("Below the minimum")
    MAXIMUM = "maximum", N_("Above the maximum")
    LOSS = "loss", N_("Loss of force")
    DIFFERENTIAL = "differential", N_("Differential settlement")
    TILT = "tilt", N_("Tilt")
    TILT_RATE = "tilt_rate", N_("Tilt rate")
    OBSERVED = "observed", N_("Observed danger")
    TRIGGER = "trigger", N_("Next level")
    ACCELERATION = "acceleration", N_("Speeding up")
    OVERDUE = "overdue", N_("Overdue")
    FROZEN = "frozen", N_("Frozen value")
    SPIKE = "spike", N_("Spike")
    LOOP_SHIFT = "loop_shift", N_("Loop shift")
    CONFLICT = "conflict", N_("Conflicting readings")
    UNREADABLE = "unreadable", N_("Unreadable cell")
    PARTIAL = "partial", N_("Partly read")
    UNCONFIRMED = "unconfirmed", N_("Single shot")
    ZEROED = "zeroed", N_("Fell back")
    UNPAIRED = "unpaired", N_("Pair not compared")


class Level(Choice):
    """Shown by the project's own name for it: see `Settings.name_of`."""

    YELLOW = "yellow", N_("Yellow")
    ORANGE = "orange", N_("Orange")
    RED = "red", N_("Red")

    @cached_property
    def state(self) -> "State":
        return State(self.value)


class State(Choice):
    """A point at a glance, most urgent first. A forecast never changes it."""

    RED = "red", N_("Red")
    ORANGE = "orange", N_("Orange")
    YELLOW = "yellow", N_("Yellow")
    CANNOT_ASSESS = "cannot_assess", N_("Cannot assess")
    NORMAL = "normal", N_("Normal")
    RETIRED = "retired", N_("Retired")

    @cached_property
    def level(self) -> Level | None:
        return next((level for level in Level if level.value == self.value), None)


class AlertKey(NamedTuple):
    """What an alert's history is kept under."""

    point_id: int
    kind: Kind
    rule: Rule


@dataclass(frozen=True)
class Alert:
    """A condition that holds."""

    key: AlertKey
    level: Level
    reason: str
    time: datetime  # of the reading that it rests on
    share: float = 0  # of the control value; for a forecast alert, the chance
    expected_date: date | None = None
    amount: float | None = None  # what was measured or is forecast, in the stored sign
    trigger: float | None = None  # where its level starts
    unit: str = ""  # of those two
    since: datetime | None = None  # the first of the run of readings at this level or above
    level_before: Level | None = None  # of the reading before that run
    is_unconfirmed: bool = False  # its reading is in a report that waits to be imported

    @property
    def is_alarm(self) -> bool:
        """An alarm is closed by a person, with a reason, and never by the value falling back."""
        return self.key.kind is Kind.MEASURED and self.level is Level.RED


class Action(Choice):
    RAISED = "raised", N_("Raised")
    ACKNOWLEDGED = "acknowledged", N_("Acknowledged")
    NOTED = "noted", N_("Action noted")
    CLOSED = "closed", N_("Closed")
    ENDED = "ended", N_("Ended")  # by itself, which an open alarm never does


@dataclass(frozen=True)
class AlertEvent(Record, kind="alert_event", identity=("key", "step", "action", "at", "author")):
    """One line of the alert history."""

    key: AlertKey
    step: int  # its place in this alert's history, since the clocks of offline laptops cannot order it
    action: Action
    level: Level
    share: float
    reading_time: datetime  # the latest reading that had been seen
    at: datetime
    text: str = ""  # the reason, or the engineer's note
    author: str = ""
    peaks: Peaks = ()  # of each breach of this rule that had been seen
    owner: str = ""  # who is to deal with it, if not the author
    is_unconfirmed: bool = False  # raised on a report that waited to be imported

    @property
    def alert(self) -> Alert:
        """As far as the history keeps it."""
        return Alert(
            self.key, self.level, self.text, self.reading_time, self.share, is_unconfirmed=self.is_unconfirmed
        )

    @property
    def is_of_alarm(self) -> bool:
        return self.key.kind is Kind.MEASURED and self.level is Level.RED


@dataclass(frozen=True)
class OpenAlert:
    alert: Alert
    has_eased: bool  # an alarm that no longer holds, and waits for someone to close it
    events: tuple[AlertEvent, ...]  # since it was last raised
    peaks: Peaks = ()  # of every breach of this rule so far
    owner: str = ""  # who last took it on, or was given it
    action_taken: str = ""  # the last note
    at_its_worst: str = ""  # the reason as it stood then, if that was worse than now

    @property
    def raising(self) -> AlertEvent:
        return next(event for event in reversed(self.events) if event.action is Action.RAISED)

    @property
    def is_acknowledged(self) -> bool:
        return any(event.action in (Action.ACKNOWLEDGED, Action.NOTED) for event in self.events)
