"""What a report says of the forecast."""

import re
from collections.abc import Iterator, Sequence

from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.site import Point
from settlement_gui.reporting.content import wording
from settlement_gui.reporting.content.situation import Situation
from settlement_gui.reporting.content.wording import sentences


def what_is_coming(situation: Situation) -> str:
    standings = [situation.standings[point.id] for point in situation.by_urgency]
    forecast = [standing for standing in standings if standing.point_id in situation.forecasts]
    if not forecast:
        return sentences([_("No forecast could be made."), *_own_notes(situation)])
    points = situation.site.points
    crossing = sorted((standing.crossing, standing.point_id) for standing in forecast if standing.crossing)
    names = [
        f"{points[point_id].item.short_label} {situation.name(points[point_id])} {short_date(day)}"
        for day, point_id in crossing
    ]
    unjudged = sum(standing.share is None for standing in forecast)
    texts = []
    if names:
        texts.append(
            _("Forecast to reach the control value: {points}.").format(points=wording.series_of(names, 6))
        )
    elif unjudged < len(forecast):
        texts.append(_("No further point is forecast to reach its control value."))
    if unjudged:
        message = _("Points with no control value for the total, which cannot be judged: {count}.")
        texts.append(message.format(count=unjudged))
    if unforecast := len(standings) - len(forecast):
        texts.append(_("Points with no forecast: {count}.").format(count=unforecast))
    return sentences([*texts, greatest_move(situation, situation.current_points), *_own_notes(situation)])


def _own_notes(situation: Situation) -> Iterator[str]:
    """The forecast is of the whole site. Its notes are cut down to the pits of this report."""
    own = {pit.name for pit in situation.pits}
    names = sorted((re.escape(pit.name) for pit in situation.site.pits.values()), key=len, reverse=True)
    name = rf"(?<![A-Za-z0-9])(?:{'|'.join(names)})(?![A-Za-z0-9])"
    for note in situation.forecast_notes:
        listing = re.search(rf"{name}(?:(?:, |、){name})*", note)
        if not listing or len(own) == len(names):
            yield note
        elif kept := [found for found in re.findall(name, listing[0]) if found in own]:
            yield note[: listing.start()] + _(", ").join(kept) + note[listing.end() :]


def greatest_move(situation: Situation, points: Sequence[Point]) -> str:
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
        "Over the next {days} days {point} is forecast to move most, by {move:+.1f} mm to {value:.1f} mm (90% band {low:.1f} to {high:.1f})."
    )
    return message.format(
        days=len(forecast.value),
        point=f"{point.item.short_label} {situation.name(point)}",
        move=sign * moves[point],
        value=sign * forecast.value[-1],
        low=low,
        high=high,
    )
