"""The site as it stood at the end of a report's last day, and the part of it that the report is about."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property

from settlement_gui.domain.alert import Level, OpenAlert, State
from settlement_gui.domain.forecast import Forecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.readings import Status
from settlement_gui.domain.reports import Brief
from settlement_gui.domain.site import Pit, Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.standing import Standing
from settlement_gui.domain.table import Table
from settlement_gui.domain.tracks import rows_by_point
from settlement_gui.reporting.document import pale
from settlement_gui.reporting.entries import ROUNDING_PLACES, FormEntry
from settlement_gui.reporting.issued import Revised

DORMANT_DAYS = 30  # unread for longer before a report starts, a point is summed up in a line and not listed


@dataclass(frozen=True)
class PeriodHistory:
    """What only a stage or final report needs."""

    # By point, and then by reading.
    total_levels: Mapping[int, Mapping[datetime, Level]] = field(default_factory=dict)
    rate_levels: Mapping[int, Mapping[datetime, Level]] = field(default_factory=dict)
    forecast_record: Table | None = None


@dataclass(frozen=True)
class Situation:
    site: Snapshot
    brief: Brief
    standings: Mapping[int, Standing]  # most urgent first
    open_alerts: Sequence[OpenAlert]
    entries: Mapping[int, Sequence[FormEntry]]  # of the last day, by point
    work_stages: Mapping[int, str]  # on that day, by pit
    caution: str  # if the project holds records that could not be read, and so were not assessed
    earlier_states: Mapping[int, State] = field(default_factory=dict)  # at the survey before
    forecasts: Mapping[int, Forecast] = field(default_factory=dict)
    forecast_notes: Sequence[str] = ()
    revised: Sequence[Revised] = ()  # figures of other reports
    history: PeriodHistory = field(default_factory=PeriodHistory)

    @cached_property
    def points(self) -> list[Point]:
        """Those chosen that have been read, but for the retired ones that have no entry in the report's days."""
        site = self.site
        return [
            point
            for point in chosen_points(site, self.brief)
            if (last := self.last_entered(point))
            and (last >= self.brief.first or self.state(point) is not State.RETIRED)
        ]

    @cached_property
    def current_points(self) -> list[Point]:
        """A notice names its own points, however long ago they were read."""
        return [point for point in self.points if self.brief.point_ids or not self._is_dormant(point)]

    @cached_property
    def dormant_points(self) -> list[Point]:
        current = {point.id for point in self.current_points}
        return [point for point in self.points if point.id not in current]

    @cached_property
    def by_urgency(self) -> list[Point]:
        """The current points."""
        current = {point.id: point for point in self.current_points}
        return [current[point_id] for point_id in self.standings if point_id in current]

    @cached_property
    def pits(self) -> list[Pit]:
        return [
            self.site.pits[pit_id] for pit_id in dict.fromkeys(point.pit_id for point in self.current_points)
        ]

    @cached_property
    def alerts(self) -> dict[int, list[OpenAlert]]:
        """The open alerts of each current point that has any."""
        current = {point.id for point in self.current_points}
        found = defaultdict(list)
        for opened in self.open_alerts:
            if opened.alert.key.point_id in current:
                found[opened.alert.key.point_id].append(opened)
        return dict(found)

    @property
    def unprinted_columns(self) -> int:
        """Of a table that starts with the pit, which a report on one pit need not repeat."""
        return int(len(self.pits) == 1)

    def last_entered(self, point: Point) -> date | None:
        """The day of its last entry, even one that says that it could not be read."""
        return self._last_entered.get(point.id)

    @cached_property
    def _last_entered(self) -> dict[int, date]:
        readings = self.site.readings
        rows = rows_by_point(readings.point_id)
        last_times = readings.time[[own.stop - 1 for own in rows.values()]]
        return dict(zip(rows, last_times.astype("datetime64[D]").tolist(), strict=True))

    def usable_entries(self, point: Point) -> list[FormEntry]:
        return [entry for entry in self.entries.get(point.id, ()) if entry.status is Status.OK]

    def was_read(self, point: Point) -> bool:
        """Within the days of the report."""
        return (self.site.last_read(point.id) or date.min) >= self.brief.first

    def is_up_to_date(self, point: Point) -> bool:
        """It was read in the last survey of the report's days."""
        return self.site.last_read(point.id) == self._last_survey

    @cached_property
    def _last_survey(self) -> date:
        days = (self.site.last_read(point.id) for point in self.current_points)
        return max([self.brief.first, *filter(None, days)])

    def state(self, point: Point) -> State:
        return self.standings[point.id].state

    def name(self, point: Point) -> str:
        """With its pit, where the report has several."""
        return f"{point.name} ({self.pit_name(point)})" if len(self.pits) > 1 else point.name

    def dated_name(self, point: Point) -> str:
        """With the day of its last reading, unless it is up to date."""
        last_read = self.site.last_read(point.id)
        if self.is_up_to_date(point) or not last_read:
            return self.name(point)
        return _("{name} (read {day})").format(
            name=self.name(point), day=short_date(last_read, self.brief.last)
        )

    def pit_name(self, point: Point) -> str:
        return self.site.pits[point.pit_id].name

    def shown(self, point: Point, amount: float | None) -> float | None:
        """In the project's sign, and cleared as an entry is, so that a half rounds the same way on every page."""
        if amount is None:
            return None
        return self.site.shown_sign(point.item) * round(float(amount), ROUNDING_PLACES) + 0.0

    def word(self, state: State | Level) -> str:
        return self.site.settings.name_of(state)

    def tint(self, state: State | Level) -> str:
        return pale(self.site.settings.colour_of(state))

    def _is_dormant(self, point: Point) -> bool:
        return (self.brief.first - (self.last_entered(point) or date.min)).days > DORMANT_DAYS


def chosen_points(site: Snapshot, brief: Brief) -> list[Point]:
    pit_ids = set(brief.pit_ids or site.pits)
    items = set(brief.items or Item)
    point_ids = set(brief.point_ids or site.points)
    return [
        point
        for point in site.points.values()
        if point.pit_id in pit_ids and point.item in items and point.id in point_ids
    ]


def by_item(points: Iterable[Point]) -> dict[Item, list[Point]]:
    """In the order of the table of items."""
    groups: dict[Item, list[Point]] = {item: [] for item in Item}
    for point in points:
        groups[point.item].append(point)
    return {item: group for item, group in groups.items() if group}


def by_pit_and_item(points: Iterable[Point]) -> list[list[Point]]:
    groups = defaultdict(list)
    for point in points:
        groups[point.pit_id, point.item].append(point)
    return list(groups.values())
