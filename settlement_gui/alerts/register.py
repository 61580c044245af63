"""Which alerts are open: the conditions that hold, set against what people have done about them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time

from settlement_gui.alerts.assessment import Assessment, urgency
from settlement_gui.alerts.breaches import WORSE_BY_SHARE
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
    for key in {**holding, **assessment.breaches, **past}:
        events, alert, breaches = past.get(key, []), holding.get(key), assessment.breaches.get(key)
        turns = [event for event in events if event.action in _TURNS]
        turn, peaks = turns[-1] if turns else None, breaches.peaks if breaches else ()
        unseen, is_separate = breaches.unseen(_witnesses(turns)) if breaches else (None, False)
        # A breach that came and went between two looks, or whose report came late, is raised all the same.
        worst = max(
            filter(None, (alert, unseen)), key=lambda each: (each.level.rank, each.share), default=None
        )
        is_fresh = is_separate and (key.rule in _RATES or not turn or turn.action is not Action.RAISED)
        is_judged = key.kind is not Kind.FORECAST or assessment.forecast is not None
        if worst and (is_fresh or _is_news(worst, turn)):
            turn = event_for(worst, Action.RAISED, events, now, peaks, worst.reason)
            news.append(turn)
            events = [*events, turn]
        elif (
            turn
            and not alert
            and is_judged
            and turn.action is not Action.ENDED
            and not (turn.action is Action.RAISED and _is_alarm(turn))
        ):
            last_time = datetime.combine(assessment.day or now.date(), time())
            turn = event_for(replace(_as_raised(turn), time=last_time), Action.ENDED, events, now, peaks)
            news.append(turn)
        if turn and turn.action is Action.RAISED and (alert or _is_alarm(turn) or not is_judged):
            has_eased = _is_alarm(turn) and not (alert and alert.level is Level.RED)
            shown = _as_raised(turn) if has_eased or not alert else alert
            if _is_alarm(turn) and turn.reading_time != shown.time and turn.share > shown.share:
                shown = replace(shown, reason=f"{shown.reason} {turn.text}")
            opened.append(
                OpenAlert(
                    shown, has_eased, tuple(event for event in events if event.step >= turn.step), peaks
                )
            )
    return Register(
        sorted(opened, key=lambda each: (urgency(each.alert)[:2], each.has_eased, -each.alert.share)), news
    )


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
