"""The Point page: readings, forecast and trigger levels, with the rate beneath and the section or profile beside."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QCheckBox, QLabel, QLayout

from settlement_gui.charts import points as charts
from settlement_gui.charts.chart import Mark, MarkRole
from settlement_gui.charts.profiles import chart_beside
from settlement_gui.charts.review import MOST_POINTS, review_charts
from settlement_gui.domain.alert import State
from settlement_gui.domain.forecast import Forecast, IssuedForecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.profile_ahead import profile_ahead
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.standing import Standing
from settlement_gui.ui import theme
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.widgets.basics import column, label, panel, row, split
from settlement_gui.ui.widgets.chart_stack import ChartStack
from settlement_gui.ui.widgets.chart_view import ChartView
from settlement_gui.workflows import forecasting

_ICON_PX = 20


class _Earlier(NamedTuple):
    site: Snapshot | None = None
    issued: Sequence[IssuedForecast] = ()
    replayed: Sequence[IssuedForecast] = ()


class PointPage(Page):
    def build(self) -> QLayout:
        self._icon = QLabel()
        self.title = label("", "heading")
        self.title.setMaximumWidth(320)
        self._place = label("", "muted")
        self._place.setMinimumWidth(1)
        self.figures = label("", "strong", wraps=True)
        self.verdict = label(wraps=True)
        self.note = label("", "muted", wraps=True)
        self.shows_earlier = QCheckBox(
            _("Earlier forecasts"), toolTip=_("What was forecast 7 days before each reading")
        )
        self.shows_earlier.toggled.connect(self.refresh)

        self.history = ChartView(self.session, shows_title=False, least_height=170)
        self.rate = ChartView(self.session, least_height=115)
        self.rate.plot.box.setMouseEnabled(x=False, y=False)
        self.history.plot.box.sigXRangeChanged.connect(lambda _box, span: self.rate.plot.show_x(span))
        self.beside = ChartView(self.session)
        self.several = ChartStack(self.session)
        self._one = split((split((self.history, 7), (self.rate, 3)), 5), (self.beside, 2), across=True)

        self._shown: object = None
        self._estimated: object = None
        self._estimates: list[Mark] = []
        self._earlier = _Earlier()
        self._job: Job | None = None
        head = row(self._icon, self.title, (self._place, 1), self.shows_earlier)
        words = panel(column(head, self.figures, self.verdict, spacing=2))
        return column(words, (self._one, 1), (self.several, 1), self.note, spacing=6)

    def refresh(self) -> None:
        session = self.session
        site = session.site
        point_ids = session.selected[:MOST_POINTS] or list(site.points)[:1]
        points = [site.points[point_id] for point_id in point_ids]
        self._describe(points[0], len(session.selected))
        self._one.setVisible(len(points) == 1)
        self.shows_earlier.setVisible(len(points) == 1)
        self.several.setVisible(len(points) > 1)
        if len(points) > 1:
            self.several.show_charts(review_charts(site, points, session.forecasts), self.title.text())
        else:
            self._plot(points[0])

    def _plot(self, point: Point) -> None:
        session = self.session
        site = session.site
        shown = point, site.last_day, bool(session.forecasts), site.settings, session.live.revision
        keeps_view = shown == self._shown
        self._shown = shown
        self.rate.show_chart(charts.rate_chart(site, point), keeps_view)
        history = charts.history_chart(site, point, session.forecasts.get(point.id), self._extras(point))
        self.history.show_chart(history, keeps_view)
        self.rate.plot.show_x(self.history.plot.box.viewRange()[0])
        beside = chart_beside(site, point, session.forecasts)
        self.beside.setVisible(beside is not None)
        if beside:
            self.beside.show_chart(beside)

    def _describe(self, point: Point, count: int) -> None:
        site = self.session.site
        standing = self.session.assessment.standings.get(point.id)
        state = standing.state if standing else State.CANNOT_ASSESS
        self._icon.setPixmap(theme.state_icon(state, site.settings).pixmap(_ICON_PX, _ICON_PX))
        several = _("{name} and {count} more").format(name=point.name, count=count - 1)
        self.title.setText(several if count > 1 else point.name)
        place = [site.pits[point.pit_id].name, point.item.label, point.structure]
        if point.distance_m:
            place.append(_("{distance:g} m from the wall").format(distance=point.distance_m))
        self._place.setText(" · ".join(filter(None, place)))

        figures = _measured_figures(site, point, standing) if standing else []
        if ahead := self.session.forecasts.get(point.id):
            figures += _forecast_figures(site, point, ahead)
        self.figures.setText("  ·  ".join(figures))
        self.verdict.setText(_verdict(site, standing) if standing else "")
        self.note.setText(" ".join(filter(None, self._notes(point))))
        self.note.setVisible(bool(self.note.text()))

    def _notes(self, point: Point) -> list[str]:
        forecast = self.session.assessment.forecast
        if not forecast:
            return []
        if point.id not in forecast.points:
            return [forecast.skipped.get(point.id, "")]
        notes = [forecast.item_notes.get(point.item, ""), *forecast.pit_notes.get(point.pit_id, ())]
        if forecast.points[point.id].rests_on_estimate:
            notes.append(
                _("The forecast starts from an estimate, because the point missed its last reading.")
            )
        return [*notes, forecasting.staleness(self.session.site)]

    def _extras(self, point: Point) -> list[Mark]:
        """The crossing date, and whatever the background has worked out so far."""
        site = self.session.site
        standing = self.session.assessment.standings.get(point.id)
        marks: list[Mark] = []
        if standing and standing.crossing:
            marks.append(charts.crossing_line(standing.crossing))
        if self._estimated != (site, point):
            self._find_estimates(site, point)
        if self.shows_earlier.isChecked():
            if self._earlier.site is not site:
                self._earlier = _Earlier(site)
                self.session.use_project(lambda project: project.issued_forecasts(), self._find_earlier)
            for issued, words, role in (
                (self._earlier.issued, _("Issued 7 days before"), MarkRole.EARLIER_FORECAST),
                (self._earlier.replayed, _("Replayed from 7 days before"), MarkRole.REPLAYED_FORECAST),
            ):
                marks += charts.earlier_forecasts(site, point, issued, words, role)
        return marks + self._estimates

    def _find_estimates(self, site: Snapshot, point: Point) -> None:
        def show(marks: list[Mark]) -> None:
            if marks and self._estimated == (site, point):
                self._estimates = marks
                self.invalidate()

        self._estimated = site, point
        self._estimates = []
        if self._job:
            self._job.cancel()
        if point.item.is_settlement:
            self._job = self.session.work("", lambda _progress: forecasting.estimate_marks(site, point), show)

    def _find_earlier(self, issued: Sequence[IssuedForecast]) -> None:
        site = self.session.site
        kept_days = {forecast.origin for forecast in issued}

        def show(replayed: Sequence[IssuedForecast]) -> None:
            if self._earlier.site is site:
                self._earlier = _Earlier(site, issued, replayed)
                self.invalidate()

        self.session.work(
            _("Replaying"), lambda progress: forecasting.replayed(site, kept_days, progress), show
        )


def _amount(item: Item, value: float, decimals: int, sign: str = "") -> str:
    """Forces, and a water level's change in mm, are not read to a fraction."""
    is_whole = item.is_force or item.is_limited_by_change
    return f"{value:{sign}z.{0 if is_whole else decimals}f}"


def _measured_figures(site: Snapshot, point: Point, standing: Standing) -> list[str]:
    if not standing.time or standing.total is None:
        return []
    item = point.item
    sign = site.shown_sign(item)
    total = _amount(item, sign * standing.total, 2)
    day = short_date(standing.time.date(), site.today)
    figures = [_("{total} {unit} on {day}").format(total=total, unit=item.limit_unit, day=day)]
    if item.is_limited_by_change:
        figures += [
            _("level {level:z.2f} m").format(level=level) for level in site.track(point.id).value[-1:]
        ]
    if standing.rate_per_day is not None:
        rate = _amount(item, sign * standing.rate_per_day, 2, "+")
        figures.append(_("{rate} {unit} a day").format(rate=rate, unit=item.limit_unit))
    return figures


def _forecast_figures(site: Snapshot, point: Point, forecast: Forecast) -> list[str]:
    ahead = forecast.movement
    ends = site.shown_sign(point.item) * np.array([ahead.lower[-1], ahead.value[-1], ahead.upper[-1]])
    low, value, high = (_amount(point.item, end, 1) for end in sorted(ends))
    message = _("forecast {value} {unit} in {days} days ({low} to {high})")
    figures = [
        message.format(value=value, unit=point.item.limit_unit, days=len(ahead.value), low=low, high=high)
    ]
    if profile := profile_ahead(site, point, forecast):
        figures.append(_("peak at {depth:g} m").format(depth=profile.peak_depth_m))
    return figures


def _verdict(site: Snapshot, standing: Standing) -> str:
    """What is measured, and then what is forecast."""
    message = _("{label}: {text}")
    reason = standing.reason or _("Within its control values.")
    said = [message.format(label=site.settings.name_of(standing.state), text=reason)]
    if standing.forecast_reason:
        said.append(message.format(label=_("Forecast"), text=standing.forecast_reason))
    return " ".join(said)
