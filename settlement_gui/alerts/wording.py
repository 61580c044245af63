"""What a measured alert says."""

import math
from datetime import datetime, time

from settlement_gui.alerts.breaches import Exceedance, Onset
from settlement_gui.domain.alert import Alert, AlertKey, Rule
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.snapshot import Snapshot

_RATES = Rule.RATE, Rule.SUSTAINED_RATE, Rule.TILT_RATE


def amount_text(value: float, unit: str) -> str:
    """Unsigned, and never rounded up to look as if it had reached a round limit."""
    if unit == "kN":
        return f"{math.floor(round(abs(value), 6))} {unit}"
    hundredths = math.floor(round(abs(value) * 100, 6))
    return f"{hundredths / 100:.2f}".removesuffix("0") + f" {unit}"


def per_day(unit: str) -> str:
    return _("{unit}/d").format(unit=unit)


def moment_text(site: Snapshot, moment: datetime) -> str:
    """A day for use in a sentence, with the clock where the reading has one."""
    day = short_date(moment.date(), site.today)
    return day if moment.time() == time() else f"{day} {moment:%H:%M}"


def measured_alert(site: Snapshot, key: AlertKey, reading: Exceedance, onset: Onset | None = None) -> Alert:
    # A building's tilt rate is carried by one of its settlement points.
    item = Item.TILT if key.rule is Rule.TILT_RATE else site.points[key.point_id].item
    unit = _unit(key.rule, item)
    reason = _sentence(key.rule, item, reading.amount).format(
        amount=amount_text(reading.amount, item.limit_unit),
        signed=f"{reading.amount:.0f}" if item.is_force else f"{reading.amount:.3f}",
        day=moment_text(site, reading.time),
        percent=f"{math.floor(round(reading.share * 100, 6))}%",
        limit=reading.limit,
        unit=item.unit if key.rule in (Rule.MINIMUM, Rule.MAXIMUM) else item.limit_unit,
    )
    level = reading.level
    is_usual_share = math.isclose(reading.trigger, reading.limit * site.usual_triggers[level.rank])
    if not is_usual_share and key.rule is not Rule.LOSS:
        words = _(" {level} starts at {trigger:g} {unit}.")
        reason += words.format(level=site.settings.name_of(level), trigger=reading.trigger, unit=unit)
    return reading.alert(key, reason, unit, onset)


def _unit(rule: Rule, item: Item) -> str:
    if rule in _RATES:
        return per_day(item.limit_unit)
    if rule is Rule.LOSS:
        return "%"
    return item.unit if rule in (Rule.MINIMUM, Rule.MAXIMUM) else item.limit_unit


def _sentence(rule: Rule, item: Item, amount: float) -> str:
    match rule:
        case Rule.RATE:
            return _("{amount} a day on {day}, {percent} of the limit of {limit:g} {unit} a day.")
        case Rule.SUSTAINED_RATE:
            return _("Above 70% of the rate limit of {limit:g} {unit} a day three times in a row, to {day}.")
        case Rule.TILT_RATE:
            return _("Tilting by more than {limit:g} {unit} a day on three days in a row, to {day}.")
        case Rule.MINIMUM:
            return _("{signed} {unit} on {day}, against a minimum of {limit:g} {unit}.")
        case Rule.MAXIMUM:
            return _("{signed} {unit} on {day}, against a maximum of {limit:g} {unit}.")
        case Rule.LOSS:
            return _("{signed}% of its steady load lost, on {day}.")
    if item.is_vertical and amount > 0:
        return _("{amount} of heave on {day}, {percent} of the limit of {limit:g} {unit}.")
    return _("{amount} on {day}, {percent} of the limit of {limit:g} {unit}.")
