"""Which alerts are open: the conditions that hold, set against what people have done about them.

A measured rule has two cases under its one key. Its alarm, which is red, waits for a person. Its lower levels come
and go by themselves, so that an old alarm never stands in for today's level.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time

from settlement_gui.alerts.assessment import Assessment, urgency
from settlement_gui.alerts.breaches import Breaches, Exceedance, has_grown
from settlement_gui.domain.alert import Action, Alert, AlertEvent, AlertKey, Kind, OpenAlert, Peaks, Rule
from settlement_gui.domain.jobs import Progress, counted, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot

# Under these rules each reading is an occurrence of its own, and not a state that lasts.
_OCCURRENCES = Rule.RATE, Rule.SUSTAINED_RATE, Rule.TILT_RATE, Rule.OBSERVED
_PASSING_FLAGS = Rule.SPIKE, Rule.LOOP_SHIFT, Rule.UNREADABLE, Rule.UNCONFIRMED
_TURNS = Action.RAISED, Action.CLOSED, Action.ENDED


@dataclass(frozen=True)
class Register:
    open: Sequence[OpenAlert] = ()  # most urgent first
    news: Sequence[AlertEvent] = ()  # what has been raised or has ended, and is yet to be stored


def histories(events: Iterable[AlertEvent]) -> dict[AlertKey, list[AlertEvent]]:
    """Where one copy closed an alert and another raised it at the same step, it stays open."""

    def order(event: AlertEvent) -> tuple[object, ...]:
        return event.step, event.action is Action.RAISED, event.level.rank, event.at, event.author

    found = defaultdict(list)
    for event in events:
        found[event.key].append(event)
    for own in found.values():
        own.sort(key=order)
    return found


def reconcile(assessment: Assessment, now: datetime, progress: Progress = quietly) -> Register:
    return _register(*_reconciled(assessment, now, list(Kind), progress))


def with_forecast_cases(measured: Register, assessment: Assessment, now: datetime) -> Register:
    """The register once the forecast is in, given what it was before."""
    opened, news = _reconciled(assessment, now, [Kind.FORECAST], quietly)
    opened += [shown for shown in measured.open if shown.alert.key.kind is not Kind.FORECAST]
    return _register(opened, [*measured.news, *news])


def _register(opened: list[OpenAlert], news: list[AlertEvent]) -> Register:
    def order(shown: OpenAlert) -> tuple[object, ...]:
        kind_rank, *severity = urgency(shown.alert)
        return kind_rank, shown.has_eased, severity, shown.alert.key

    return Register(sorted(opened, key=order), sorted(news, key=lambda event: (event.key, event.step)))


def _reconciled(
    assessment: Assessment, now: datetime, kinds: Collection[Kind], progress: Progress
) -> tuple[list[OpenAlert], list[AlertEvent]]:
    site = assessment.site
    past = histories(event for event in site.alert_events if event.key.kind in kinds)
    holding = {alert.key: alert for alert in assessment.alerts}
    keys = [key for key in {**holding, **assessment.breaches, **past} if key.kind in kinds]
    opened = []
    news = []
    for key in counted(keys, progress):
        if key not in holding and _is_put_away(site, key, assessment.breaches):
            continue
        events = past.get(key, [])
        step = next_step(events)
        for case in _cases(assessment, key, holding.get(key), events):
            if event := case.raising(step, now) or case.ending(step, assessment.day or now.date(), now):
                news.append(event)
                case.add(event)
                step += 1
            if shown := case.as_open():
                opened.append(shown)
    return opened, news


def _is_put_away(site: Snapshot, key: AlertKey, breaches: Mapping[AlertKey, Breaches]) -> bool:
    """A retired point's alerts are as they were if it is read again, or its retirement is undone."""
    is_danger = key.rule is Rule.OBSERVED and key in breaches
    return not is_danger and site.is_retired(key.point_id, site.today)


def _cases(
    assessment: Assessment, key: AlertKey, alert: Alert | None, events: list[AlertEvent]
) -> Iterator["_Case"]:
    breaches = assessment.breaches.get(key)
    is_alarm = alert is not None and alert.is_alarm
    of_alarm = [event for event in events if event.is_of_alarm]
    if is_alarm or breaches or of_alarm:
        yield _Alarm(key, alert if is_alarm else None, of_alarm, breaches)
    if not is_alarm:
        is_judged = key.kind is not Kind.FORECAST or assessment.forecast is not None
        yield _Case(key, alert, [event for event in events if not event.is_of_alarm], is_judged)


class _Case:
    """An alert that ends by itself once its condition has gone."""

    def __init__(
        self, key: AlertKey, alert: Alert | None, events: list[AlertEvent], is_judged: bool = True
    ) -> None:
        self.key = key
        self.alert = alert  # the condition that holds now
        self.events = events
        self.turns = [event for event in events if event.action in _TURNS]
        self._is_judged = is_judged  # a forecast alert is not, until the forecast is in

    def add(self, turn: AlertEvent) -> None:
        self.events.append(turn)
        self.turns.append(turn)

    @property
    def is_open(self) -> bool:
        return bool(self.turns) and self.turns[-1].action is Action.RAISED

    @property
    def peaks(self) -> Peaks:
        return ()

    def raising(self, step: int, now: datetime) -> AlertEvent | None:
        if self.alert and self._is_news(self.alert):
            return event_for(self.alert, Action.RAISED, step, now, text=self.alert.reason)
        return None

    def _is_news(self, alert: Alert) -> bool:
        if not self.turns or self.turns[-1].action is Action.ENDED:
            return True
        turn = self.turns[-1]
        is_another = self.key.rule in _PASSING_FLAGS and not self.is_open and alert.time > turn.reading_time
        return is_another or alert.level.rank > turn.level.rank

    def ending(self, step: int, day: date, now: datetime) -> AlertEvent | None:
        if self.alert or not self._is_judged or not self.turns or self.turns[-1].action is Action.ENDED:
            return None
        ended = replace(self.turns[-1].alert, time=datetime.combine(day, time()))
        return event_for(ended, Action.ENDED, step, now, self.peaks)

    def as_open(self) -> OpenAlert | None:
        if not self.is_open:
            return None
        return self._opened(self.alert or self.turns[-1].alert, has_eased=False)

    def _opened(self, shown: Alert, has_eased: bool) -> OpenAlert:
        since_raised = tuple(event for event in self.events if event.step >= self.turns[-1].step)
        acts = [event for event in self._since_opened() if event.action not in _TURNS]
        last_author = acts[-1].author if acts else ""
        owner = next((event.owner for event in reversed(acts) if event.owner), last_author)
        note = next((event.text for event in reversed(acts) if event.text), "")
        return OpenAlert(shown, has_eased, since_raised, self.peaks, owner, note)

    def _since_opened(self) -> list[AlertEvent]:
        """An alert may have been raised several times since it was last closed or ended."""
        last_shut = next((turn.step for turn in reversed(self.turns) if turn.action is not Action.RAISED), -1)
        return [event for event in self.events if event.step > last_shut or event is self.turns[-1]]


class _Alarm(_Case):
    """A measured red alert. It stays open until a person closes it."""

    def __init__(
        self, key: AlertKey, alert: Alert | None, events: list[AlertEvent], breaches: Breaches | None
    ) -> None:
        super().__init__(key, alert, events)
        self._breaches = breaches

    @property
    def peaks(self) -> Peaks:
        return self._breaches.readings.peaks if self._breaches else ()

    def raising(self, step: int, now: datetime) -> AlertEvent | None:
        """A breach that came and went between two looks, or whose report came late, is raised all the same."""
        # A closing covers what its author saw, and not what another window or copy raised meanwhile.
        witnesses = [turn for turn in self.turns if self.is_open or turn.action is not Action.RAISED]
        unseen, is_separate = self._breaches.unseen(witnesses) if self._breaches else (None, False)
        is_fresh = is_separate and (self.key.rule in _OCCURRENCES or not self.is_open)
        if self._breaches and unseen and (self.alert is None or unseen.share > self.alert.share):
            if not (is_fresh or self._is_news(unseen)):
                return None  # and is not worded, since a large site has thousands of such
            worst = self._breaches.worded(unseen)
        elif self.alert and (is_fresh or self._is_news(self.alert)):
            worst = self.alert
        else:
            return None
        return event_for(worst, Action.RAISED, step, now, self.peaks, worst.reason)

    def _is_news(self, alert: Alert | Exceedance) -> bool:
        if not self.turns or self.turns[-1].action is Action.ENDED:
            return True
        turn = self.turns[-1]
        if has_grown(alert.share, turn.share):
            return True
        # Closing covers the alarm as it stood. Closing a blunder must not silence the true value that follows it.
        is_another = self.key.rule in _OCCURRENCES and alert.time > turn.reading_time
        return not self.is_open and (is_another or has_grown(turn.share, alert.share))

    def ending(self, step: int, day: date, now: datetime) -> AlertEvent | None:
        return None if self.is_open else super().ending(step, day, now)

    def as_open(self) -> OpenAlert | None:
        if not self.is_open:
            return None
        if self.alert:
            shown = self._opened(self.alert, has_eased=False)
            worst = self._at_its_worst(self.alert)
            return replace(shown, at_its_worst=worst.reason) if worst else shown
        return self._opened(self._as_it_was_raised(self.turns[-1]), has_eased=True)

    def _at_its_worst(self, alert: Alert) -> Alert | None:
        """Of the readings as they now stand, and under the limit that now applies."""
        if not self._breaches or all(share <= alert.share for _time, share in self.peaks):
            return None
        raisings = (event.reading_time for event in self._since_opened() if event.action is Action.RAISED)
        worst = self._breaches.readings.worst_red(min(raisings), alert.trigger)
        if not worst or worst.share <= alert.share or worst.time == alert.time:
            return None
        return self._breaches.worded(worst)

    def _as_it_was_raised(self, turn: AlertEvent) -> Alert:
        """Worded afresh, in the window's language, while its reading stands."""
        if self._breaches and (again := self._breaches.still_showing(turn)):
            return again
        if turn.is_unconfirmed:
            return turn.alert
        # A pair's readings need not share the alarm's time.
        if self._breaches and self.key.rule in (Rule.DIFFERENTIAL, Rule.TILT):
            return turn.alert
        return replace(
            turn.alert, reason=turn.text + _(" That reading, or its limit, has since been changed.")
        )


def next_step(events: Sequence[AlertEvent]) -> int:
    return max((event.step for event in events[-1:]), default=-1) + 1


def event_for(
    alert: Alert,
    action: Action,
    step: int,
    now: datetime,
    peaks: Peaks = (),
    text: str = "",
    author: str = "",
) -> AlertEvent:
    return AlertEvent(
        alert.key,
        step,
        action,
        alert.level,
        alert.share,
        reading_time=alert.time,
        at=now.replace(microsecond=0),
        text=text,
        author=author,
        peaks=peaks,
        is_unconfirmed=alert.is_unconfirmed,
    )
