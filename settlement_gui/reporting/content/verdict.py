"""Verdicts and advice drafted from the data, for the engineer to edit. None declares the works safe."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from settlement_gui.domain.alert import Kind, Level, State
from settlement_gui.domain.language import N_, _, ngettext
from settlement_gui.domain.readings import day_of
from settlement_gui.domain.site import Point
from settlement_gui.reporting.content import wording
from settlement_gui.reporting.content.alarms import breach_of
from settlement_gui.reporting.content.situation import Situation, by_item
from settlement_gui.reporting.content.wording import LEVEL_STATES, amount_text, named_by_item, sentences
from settlement_gui.reporting.document import Banner, labelled

_MOST_NAMED = 15  # at a level below red, so that the verdict stays on page 1
_ADVICE = {
    State.RED: N_(
        "Inform the client, the designer, the supervising engineer and the contractor at once. They should find the "
        "cause and agree measures before work goes on near these points. Read them at least twice a day, and inspect "
        "the supports and surroundings, until they are steady."
    ),
    State.ORANGE: N_(
        "Read these points more often, and have the contractor and the designer review the sequence of digging and "
        "support. Keep loads away from the edge of the pit, and have the contingency measures ready."
    ),
    State.YELLOW: N_(
        "Watch these points closely, read them more often if they quicken, and install supports on time."
    ),
}


def in_state(situation: Situation, state: State) -> list[Point]:
    return [point for point in situation.by_urgency if situation.state(point) is state]


def banner(situation: Situation) -> Banner:
    """Always from the data, whatever the verdict is edited to say."""
    points = situation.current_points
    worst = wording.worst_state(situation, points)
    if tally := wording.tally(situation, points):
        text = ngettext("Of {n} point: {tally}.", "Of {n} points: {tally}.", len(points)).format(
            n=len(points), tally=tally
        )
        if worst in LEVEL_STATES:
            text = sentences([_("Abnormal."), text])
    elif worst is State.RETIRED:
        text = _("The monitoring of all these points has ended.")
    else:
        text = _("No point has reached a trigger level.")
    return Banner(sentences([text, _unclosed(situation), situation.caution]), situation.tint(worst))


def _unclosed(situation: Situation) -> str:
    count = sum(opened.has_eased for alerts in situation.alerts.values() for opened in alerts)
    if not count:
        return ""
    message = ngettext(
        "{n} earlier alarm has eased and waits to be closed.",
        "{n} earlier alarms have eased and wait to be closed.",
        count,
    )
    return message.format(n=count)


def drafted_verdict(situation: Situation) -> str:
    if not situation.brief.kind.covers_a_period:
        return "\n".join(_findings(situation))
    highest = Counter(
        breach.level for point in situation.current_points if (breach := breach_of(situation, point))
    )
    counts = [
        _("{count} {state}").format(count=highest[level], state=situation.word(level))
        for level in reversed(Level)
        if highest[level]
    ]
    reached = _("Points by the highest level that they reached in the period: {counts}.").format(
        counts=_(", ").join(counts)
    )
    at_the_end = [_("On {day}:").format(day=situation.brief.last), *_findings(situation)]
    items = [
        labelled(item.label, sentences(extremes(situation, points)))
        for item, points in by_item(situation.current_points).items()
    ]
    return "\n".join(filter(None, [reached if counts else "", *at_the_end, *items]))


def _findings(situation: Situation) -> Iterator[str]:
    normal = in_state(situation, State.NORMAL)
    for state in LEVEL_STATES:
        if points := in_state(situation, state):
            names = named_by_item(situation, points, most=3 if state is State.RED else 2)
            if state is not State.RED and len(points) > _MOST_NAMED:
                names = _("{count} points, which the table of alarms lists").format(count=len(points))
            yield _("At the {level} level: {points}.").format(level=situation.word(state), points=names)
    if unknown := len(in_state(situation, State.CANNOT_ASSESS)):
        message = ngettext(
            "{n} point cannot be assessed, and is not to be taken as normal.",
            "{n} points cannot be assessed, and are not to be taken as normal.",
            unknown,
        )
        yield message.format(n=unknown)
    if len(normal) == len(situation.current_points):
        yield _("The totals and rates of all points are within their trigger levels.")
    elif normal:
        message = ngettext(
            "{n} point is within its trigger levels.",
            "{n} points are within their trigger levels.",
            len(normal),
        )
        yield message.format(n=len(normal))


def drafted_advice(situation: Situation, points: Sequence[Point]) -> str:
    worst = wording.worst_state(situation, points)
    if worst is State.RETIRED:
        return ""
    advice = [_(_ADVICE[worst])] if worst in _ADVICE else [_("Continue monitoring at the planned frequency.")]
    if State.CANNOT_ASSESS in map(situation.state, points):
        advice.append(
            _("Restore the readings or set the control values of the points that cannot be assessed.")
        )
    if any(situation.standings[point.id].crossing for point in points):
        advice.append(
            _("Review the coming works near the points that are forecast to reach their control values.")
        )
    return sentences(advice)


def item_conclusion(situation: Situation, points: Sequence[Point]) -> str:
    """For one item's form."""
    worst = wording.worst_state(situation, points)
    texts = [_("{judgement}.").format(judgement=wording.judgement(situation, worst))]
    if len(points) == 1:
        if worst in LEVEL_STATES:
            texts.append(_("At the {level} level.").format(level=situation.word(worst)))
        return sentences([*texts, *reasons(situation, points[0]), *extremes(situation, points)])
    if worst is State.CANNOT_ASSESS:  # the list that follows says so
        texts = []
    for state in wording.TROUBLED_STATES:
        if names := [situation.dated_name(point) for point in points if situation.state(point) is state]:
            texts.append(
                _("{state}: {points}.").format(
                    state=situation.word(state), points=wording.series_of(names, 12)
                )
            )
    return sentences([*texts, *extremes(situation, points)])


def reasons(situation: Situation, point: Point) -> list[str]:
    """Every measured breach that holds, and not only the worst."""
    standing = situation.standings[point.id]
    holding = [
        opened.alert.reason
        for opened in situation.alerts.get(point.id, ())
        if opened.alert.key.kind is Kind.MEASURED and not opened.has_eased
    ]
    texts = holding or [standing.reason]
    if not any(standing.doubt in text for text in texts):
        texts.append(standing.doubt)
    return list(filter(None, texts))


def extremes(situation: Situation, points: Sequence[Point]) -> Iterator[str]:
    """Of one item's points, at their last readings. Heave is never given as settlement."""
    item = points[0].item
    standings = {point: situation.standings[point.id] for point in points}
    read = list(filter(situation.was_read, points))
    totals = {point: standing.total for point, standing in standings.items() if standing.total}
    rates = {point: rate for point in read if (rate := standings[point].rate_per_day)}

    def greatest(message: str, amounts: dict[Point, float], is_rate: bool = False) -> Iterator[str]:
        if amounts:
            point = max(amounts, key=lambda point: abs(amounts[point]))
            amount = amount_text(item, situation.shown(point, amounts[point]) or 0, is_rate)
            yield message.format(amount=amount, point=_place(situation, point, is_rate))

    if item.is_vertical:
        sinking = {point: total for point, total in totals.items() if total < 0}
        rising = {point: total for point, total in totals.items() if total > 0}
        yield from greatest(_("The greatest settlement is {amount}, at {point}."), sinking)
        yield from greatest(_("The greatest heave is {amount}, at {point}."), rising)
    elif item.is_total or item.is_limited_by_change:
        yield from greatest(_("The greatest total is {amount}, at {point}."), totals)
    elif not situation.brief.kind.covers_a_period:
        yield from greatest(_("The greatest reading is {amount}, at {point}."), totals)
    else:
        yield from greatest(_("The greatest of the last readings is {amount}, at {point}."), totals)
    if situation.brief.kind.covers_a_period:
        yield from _earlier_peak(situation, read, max(map(abs, totals.values()), default=0))
    else:
        yield from greatest(_("The greatest rate is {amount}, at {point}."), rates, is_rate=True)


def _place(situation: Situation, point: Point, is_rate: bool) -> str:
    """Down a hole, with the depth of the day's greatest total or rate."""
    entries = situation.usable_entries(point)
    if not (point.item.is_by_depth and entries):
        return situation.dated_name(point)
    worst = max(entries, key=lambda entry: abs((entry.rate_per_day if is_rate else entry.total) or 0))
    return _("{name}, {depth:g} m deep").format(name=situation.name(point), depth=worst.depth_m or 0)


def _earlier_peak(situation: Situation, points: Sequence[Point], greatest_now: float) -> Iterator[str]:
    """A strut that has been unloaded is still judged by the most that it carried."""
    peaks = []
    for point in points:
        times, totals = situation.site.movement(point.id)
        start = times.searchsorted(np.datetime64(situation.brief.first))
        row = start + np.abs(totals[start:]).argmax()
        peaks.append((totals[row], day_of(times[row]), point))
    if peaks:
        total, day, point = max(peaks, key=lambda peak: abs(peak[0]))
        if abs(total) > greatest_now + 1e-9:
            amount = amount_text(point.item, situation.site.shown_sign(point.item) * total)
            message = _("The period's peak was {amount}, at {point} on {day}.")
            yield message.format(amount=amount, point=situation.name(point), day=day)


def what_changed(situation: Situation) -> str:
    """Each point's state, against its state at the survey before."""
    if not situation.earlier_states:
        return _("This is the first survey.")
    worse: dict[State, list[Point]] = {state: [] for state in wording.TROUBLED_STATES}
    better = []
    for point in situation.by_urgency:
        now = situation.state(point)
        before = situation.earlier_states.get(point.id, State.NORMAL)
        if now in worse and now.rank < before.rank:
            worse[now].append(point)
        elif before in LEVEL_STATES and now.rank > before.rank and now is not State.RETIRED:
            better.append(point)
    lines = [
        _("Newly {state}: {points}.").format(
            state=situation.word(state), points=named_by_item(situation, points)
        )
        for state, points in worse.items()
        if points
    ]
    if better:
        lines.append(
            _("At a lower level than before: {points}.").format(points=named_by_item(situation, better, 3))
        )
    return "\n".join(lines) or _("No point has changed its level since the survey before.")
