"""What a report says of the forecast."""

from collections.abc import Iterator, Sequence

from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.site import Point
from settlement_gui.reporting.content import wording, works
from settlement_gui.reporting.content.situation import Situation, by_item
from settlement_gui.reporting.content.wording import sentences

_MOST_CROSSINGS = 3  # named, of each item


def what_is_coming(situation: Situation) -> str:
    """The crossings and the greatest move, then the works that are planned, then what limits the forecast."""
    forecast = [point for point in situation.by_urgency if point.id in situation.forecasts]
    planned = works.planned_works(situation.site, situation.pits, situation.brief.last)
    paragraphs = [
        _crossings(situation, forecast) if forecast else _("No forecast could be made."),
        sentences([_greatest_move(situation, forecast), planned]),
        sentences([*_gaps(situation, forecast), *situation.forecast_notes]),
    ]
    return "\n".join(filter(None, paragraphs))


def _crossings(situation: Situation, points: Sequence[Point]) -> str:
    standings = situation.standings
    days = {point: day for point in points if (day := standings[point.id].crossing)}
    groups = []
    for item, group in by_item(sorted(days, key=days.__getitem__)).items():
        names = [
            _("{name} on {day}").format(name=situation.name(point), day=short_date(days[point]))
            for point in group
        ]
        groups.append(f"{item.label} {wording.series_of(names, _MOST_CROSSINGS)}")
    if groups:
        return _("Forecast to reach the control value: {points}.").format(points=wording.clauses(groups))
    if any(standings[point.id].share is not None for point in points):
        return _("No further point is forecast to reach its control value.")
    return ""


def _gaps(situation: Situation, forecast: Sequence[Point]) -> Iterator[str]:
    if unjudged := sum(situation.standings[point.id].share is None for point in forecast):
        message = _("Points with no control value for the total, which cannot be judged: {count}.")
        yield message.format(count=unjudged)
    if forecast and (unforecast := len(situation.by_urgency) - len(forecast)):
        yield _("Points with no forecast: {count}.").format(count=unforecast)


def _greatest_move(situation: Situation, points: Sequence[Point]) -> str:
    """Among settlement points, since amounts of different items do not compare."""
    site = situation.site
    moves = {
        point: forecast.value[-1] - site.track(point.id).value[-1]
        for point in points
        if point.item.is_settlement
        and (forecast := situation.forecasts.get(point.id))
        and not forecast.rests_on_estimate
    }
    if not moves:
        return ""
    point = max(moves, key=lambda point: abs(moves[point]))
    forecast = situation.forecasts[point.id]
    sign = site.shown_sign(point.item)
    low, high = sorted(sign * edge[-1] for edge in (forecast.lower, forecast.upper))
    message = _(
        "Of the settlement points, {point} is forecast to move most in {days} days: "
        "by {move:+.1f} mm, to {value:.1f} mm (90% band {low:.1f} to {high:.1f})."
    )
    return message.format(
        days=len(forecast.value),
        point=f"{point.item.short_label} {situation.name(point)}",
        move=sign * moves[point],
        value=sign * forecast.value[-1],
        low=low,
        high=high,
    )
