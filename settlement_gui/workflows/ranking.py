"""The points in order of urgency, now and at the end of the forecast."""

import math
from collections.abc import Sequence
from datetime import timedelta

from settlement_gui.domain.alert import State
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, counted, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.standing import Standing
from settlement_gui.domain.table import Slight, Table, Value


def state_ahead(site: Snapshot, standing: Standing) -> State:
    """By the forecast, against the limit then. It never shows less than is measured, nor normal on no proof."""
    if standing.state is State.RETIRED:
        return State.RETIRED
    limit = site.limit(standing.point_id, site.today + timedelta(site.settings.horizon_days))
    levels = [standing.state.level, standing.forecast_level]
    if standing.ahead is not None:
        levels.append(limit.total_triggers.level_at(abs(standing.ahead) / limit.total.facing(standing.ahead)))
    if reached := [level for level in levels if level]:
        return max(reached, key=lambda level: level.rank).state
    return State.CANNOT_ASSESS if standing.ahead is None else standing.state


def is_forecast_to_rise(standing: Standing) -> bool:
    """To a higher level than it has now."""
    if standing.forecast_level is None:
        return False
    now = standing.state.level
    return now is None or standing.forecast_level.rank > now.rank


def ranking_table(site: Snapshot, standings: Sequence[Standing], progress: Progress = quietly) -> Table:
    """What the week may bring comes first, so that a small screen shows it."""
    items = {item: f"{item.short_label} ({item.limit_unit})" for item in Item}
    signs = {item: site.shown_sign(item) for item in Item}
    rows: list[list[Value]] = []
    for standing in counted(standings, progress):
        point = site.points[standing.point_id]
        sign = signs[point.item]
        rows.append(
            [
                point.name,
                site.pits[point.pit_id].name,
                standing.total and sign * standing.total,
                standing.share and float(math.floor(round(standing.share * 100, 6))),  # 99.6% is not yet 100%
                standing.ahead and sign * standing.ahead,
                None if standing.chance is None else _percent(standing.chance),
                standing.crossing,
                standing.rate_per_day and sign * standing.rate_per_day,
                items[point.item],
                standing.time and standing.time.date(),
                standing.reason or standing.forecast_reason,
            ]
        )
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
        _("Reason"),
    ]
    return Table(_("Points by urgency"), headings, rows, (0, 0, 2, 0, 1, 0, 0, 2, 0, 0, 0))


def _percent(chance: float) -> float:
    """A forecast is never certain, either way."""
    return Slight(chance * 100) if chance < 0.01 else min(chance * 100, 99.0)
