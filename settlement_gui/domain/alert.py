"""Alerts, what people did about them, and the state that they leave a point in."""

from dataclasses import dataclass
from datetime import date, datetime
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
    DIFFERENTIAL = "differential", N_("Differential settlement")
    TILT = "tilt", N_("Tilt")
    OVERDUE = "overdue", N_("Overdue")
    FROZEN = "frozen", N_("Frozen value")
    SPIKE = "spike", N_("Spike")
    LOOP_SHIFT = "loop_shift", N_("Loop shift")
    CONFLICT = "conflict", N_("Conflicting readings")


class Level(Choice):
    YELLOW = "yellow", N_("Yellow")
    ORANGE = "orange", N_("Orange")
    RED = "red", N_("Red")


class AlertKey(NamedTuple):
    """At most one alert is open for each of these."""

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


class Action(Choice):
    RAISED = "raised", N_("Raised")
    ACKNOWLEDGED = "acknowledged", N_("Acknowledged")
    NOTED = "noted", N_("Action noted")
    CLOSED = "closed", N_("Closed")
    ENDED = "ended", N_("Ended")  # by itself, which a measured red alarm never does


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


class State(Choice):
    """A point at a glance, most urgent first."""

    RED = "red", N_("Over limit")
    FORECAST = "forecast", N_("Forecast over")
    ORANGE = "orange", N_("Warning")
    YELLOW = "yellow", N_("Watch")
    CANNOT_ASSESS = "cannot_assess", N_("Cannot assess")
    NORMAL = "normal", N_("Normal")


@dataclass(frozen=True)
class OpenAlert:
    alert: Alert
    has_eased: bool  # an alarm that no longer holds, and waits for someone to close it
    events: tuple[AlertEvent, ...]  # since it was last raised
    peaks: Peaks = ()  # of every breach of this rule so far

    @property
    def is_acknowledged(self) -> bool:
        return any(event.action in (Action.ACKNOWLEDGED, Action.NOTED) for event in self.events)
