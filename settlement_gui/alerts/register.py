"""Which alerts are open: the conditions that hold, set against what people have done about them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import cached_property

from settlement_gui.alerts.assessment import Assessment, urgency
from settlement_gui.alerts.breaches import WORSE_BY_SHARE, Breaches
from settlement_gui.domain.alert import (
    Action,
    Alert,
    AlertEvent,
    AlertKey,
    Kind,
    Level,
    OpenAlert,
    Peaks,
    Rule,
)
from settlement_gui.domain.jobs import paced
from settlement_gui.domain.language import _

_RATES = (Rule.RATE, Rule.SUSTAINED_RATE)
_TURNS = (Action.RAISED, Action.CLOSED, Action.ENDED)


@dataclass(frozen=True)
class Register:
    open: Sequence[OpenAlert] = ()  # most urgent first
    news: Sequence[AlertEvent] = ()  # what has been raised or has ended, and is yet to be stored


def histories(events: Iterable[AlertEvent]) -> dict[AlertKey, list[AlertEvent]]:
    """Where one copy closed an alert and another raised it at the same step, it stays open."""
    found = defaultdict(list)
    for event in sorted(
        events,
        key=lambda each: (each.step, each.action is Action.RAISED, each.level.rank, each.at, each.author),
    ):
        found[event.key].append(event)
    return found


def reconcile(assessment: Assessment, now: datetime) -> Register:
    past, holding = histories(assessment.site.alert_events), {alert.key: alert for alert in assessment.alerts}
    opened, news = [], []
    for key in paced({**holding, **assessment.breaches, **past}):
        is_judged = key.kind is not Kind.FORECAST or assessment.forecast is not None
        case = _Case(key, holding.get(key), assessment.breaches.get(key), past.get(key, []), is_judged)
        if event := case.raising(now) or case.ending(assessment.day or now.date(), now):
            news.append(event)
            case = replace(case, events=[*case.events, event])
        if shown := case.as_open():
            opened.append(shown)
    opened.sort(key=lambda each: (urgency(each.alert)[:2], each.has_eased, -each.alert.share))
    return Register(opened, news)


@dataclass(frozen=True)
class _Case:
    """One point under one rule."""

    key: AlertKey
    alert: Alert | None  # the condition that holds now
    breaches: Breaches | None
    events: Sequence[AlertEvent]
    is_judged: bool  # a forecast alert is not, until the forecast is in

    @cached_property
    def _turns(self) -> list[AlertEvent]:
        return [event for event in self.events if event.action in _TURNS]

    @property
    def _turn(self) -> AlertEvent | None:
        return self._turns[-1] if self._turns else None

    @property
    def _is_raised(self) -> bool:
        return self._turn is not None and self._turn.action is Action.RAISED

    @property
    def _peaks(self) -> Peaks:
        return self.breaches.peaks if self.breaches else ()

    def raising(self, now: datetime) -> AlertEvent | None:
        """A breach that came and went between two looks, or whose report came late, is raised all the same."""
        unseen, is_separate = (
            self.breaches.unseen(_witnesses(self._turns)) if self.breaches else (None, False)
        )
        candidates = filter(None, (self.alert, unseen))
        worst = max(candidates, key=lambda each: (each.level.rank, each.share), default=None)
        is_fresh = is_separate and (self.key.rule in _RATES or not self._is_raised)
        if not worst or not (is_fresh or _is_news(worst, self._turn)):
            return None
        return event_for(worst, Action.RAISED, self.events, now, self._peaks, worst.reason)

    def ending(self, day: date, now: datetime) -> AlertEvent | None:
        """Once its condition has gone, unless it is an alarm that nobody has closed."""
        turn = self._turn
        if not turn or turn.action is Action.ENDED or self.alert or not self.is_judged:
            return None
        if self._is_raised and _is_alarm(turn):
            return None
        ended = replace(_as_raised(turn), time=datetime.combine(day, time()))
        return event_for(ended, Action.ENDED, self.events, now, self._peaks)

    def _as_raised_alarm(self, turn: AlertEvent) -> Alert:
        """Worded afresh, in the window's language, while its reading stands."""
        if self.breaches and (again := self.breaches.still_showing(turn)):
            return replace(_as_raised(turn), reason=again.reason)
        # A pair's readings need not share the alarm's time.
        if self.key.rule in (Rule.DIFFERENTIAL, Rule.TILT):
            return _as_raised(turn)
        return replace(
            _as_raised(turn), reason=turn.text + _(" That reading, or its limit, has since been changed.")
        )

    def as_open(self) -> OpenAlert | None:
        turn, alert = self._turn, self.alert
        if not turn or not self._is_raised:
            return None
        has_eased = _is_alarm(turn) and not (alert and alert.level is Level.RED)
        raised = self._as_raised_alarm(turn) if _is_alarm(turn) else _as_raised(turn)
        shown = alert if alert and not has_eased else raised
        if _is_alarm(turn) and turn.reading_time != shown.time and turn.share > shown.share:
            shown = replace(
                shown, reason=_("{now} At its worst: {then}").format(now=shown.reason, then=raised.reason)
            )
        since = tuple(event for event in self.events if event.step >= turn.step)
        return OpenAlert(shown, has_eased, since, self._peaks)


def event_for(
    alert: Alert,
    action: Action,
    earlier: Sequence[AlertEvent],
    now: datetime,
    peaks: Peaks,
    text: str = "",
    author: str = "",
) -> AlertEvent:
    step = earlier[-1].step + 1 if earlier else 0
    return AlertEvent(
        alert.key,
        step,
        action,
        alert.level,
        alert.share,
        alert.time,
        now.replace(microsecond=0),
        text,
        author,
        peaks,
    )


def _is_alarm(event: AlertEvent) -> bool:
    """These are closed by a person, with a reason, and never by the value falling back."""
    return event.key.kind is Kind.MEASURED and event.level is Level.RED


def _witnesses(turns: Sequence[AlertEvent]) -> list[AlertEvent]:
    """A closing covers what its author saw, and not what another window or copy raised meanwhile."""
    is_open = bool(turns) and turns[-1].action is Action.RAISED and _is_alarm(turns[-1])
    return [each for each in turns if _is_alarm(each) and (is_open or each.action is not Action.RAISED)]


def _as_raised(event: AlertEvent) -> Alert:
    return Alert(event.key, event.level, event.text, event.reading_time, event.share)


def _is_news(alert: Alert, turn: AlertEvent | None) -> bool:
    if turn is None or turn.action is Action.ENDED or alert.level.rank > turn.level.rank:
        return True
    growth = round(alert.share - turn.share, 9) if _is_alarm(turn) else 0
    if turn.action is Action.RAISED:
        return growth >= WORSE_BY_SHARE
    # Closing covers the alert as it stood. Closing a blunder must not silence the true value that follows it.
    has_changed = abs(growth) >= WORSE_BY_SHARE or (_is_alarm(turn) and alert.level is not Level.RED)
    is_passing = alert.key.rule in (Rule.SPIKE, Rule.LOOP_SHIFT) or (
        _is_alarm(turn) and alert.key.rule in _RATES
    )
    return has_changed or (is_passing and alert.time > turn.reading_time)
