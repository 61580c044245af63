"""The points in order of urgency, now and at the end of the forecast."""

from collections.abc import Sequence
from datetime import timedelta

from settlement_gui.alerts.measured import level_of
from settlement_gui.domain.alert import Level, State
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import paced
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.standing import Standing
from settlement_gui.domain.table import Slight, Table, Value

_AHEAD = {
    Level.RED: State.FORECAST,
    Level.ORANGE: State.ORANGE,
    Level.YELLOW: State.YELLOW,
    None: State.NORMAL,
}


def state_ahead(site: Snapshot, standing: Standing) -> State:
    """By the forecast value, against the limit then. What cannot be assessed now is never normal then."""
    limit = site.limit(standing.point_id, site.today + timedelta(site.settings.horizon_days)).total
    if (standing.share or 0) >= 1:
        return State.RED
    if standing.crossing or standing.state is State.FORECAST:
        return State.FORECAST
    if standing.ahead_mm is None or not limit.is_set:
        return State.CANNOT_ASSESS
    ahead = _AHEAD[level_of(float(limit.share(standing.ahead_mm)), site.settings)]
    return State.CANNOT_ASSESS if ahead is State.NORMAL and standing.state is State.CANNOT_ASSESS else ahead


def ranking_table(site: Snapshot, standings: Sequence[Standing]) -> Table:
    """What the week may bring comes first, so that a small screen shows it."""
    items = {item: f"{item.short_label} ({item.limit_unit})" for item in Item}
    rows: list[list[Value]] = []
    for each in paced(standings):
        point = site.points[each.point_id]
        total, rate, ahead = (
            value and site.shown_sign(point.item) * value
            for value in (each.total, each.rate_per_day, each.ahead_mm)
        )
        share = each.share and float(int(each.share * 100 + 1e-6))  # 99.6% has not reached the limit
        chance = None if each.chance is None else _percent(each.chance)
        pit, item, last_day = site.pits[point.pit_id].name, items[point.item], each.time and each.time.date()
        rows.append([point.name, pit, total, share, ahead, chance, each.crossing, rate, item, last_day])
    headings = [
        _("Point"),
        _("Pit"),
        _("Total"),
        _("Of limit\n(%)"),
        _("In {days} days").format(days=site.settings.horizon_days),
        _("Chance\n(%)"),
        _("Reaches limit"),
        _("Rate\na day"),
        _("Item"),
        _("Last read"),
    ]
    return Table(_("Points by urgency"), headings, rows, (0, 0, 2, 0, 1, 0, 0, 2, 0, 0))


def _percent(chance: float) -> float:
    """A forecast is never certain, either way."""
    return Slight(chance * 100) if chance < 0.01 else min(chance * 100, 99.0)
