"""The Point page: readings, forecast and control lines, with the rate beneath and the section beside."""

from collections.abc import Sequence
from datetime import date

from PySide6.QtWidgets import QCheckBox, QLabel, QLayout

from settlement_gui.charts import points as charts
from settlement_gui.charts.chart import Mark, Role
from settlement_gui.domain.alert import State
from settlement_gui.domain.forecast import IssuedForecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.ui import theme
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.widgets.basics import column, label, panel, row, split
from settlement_gui.ui.widgets.chart_view import ChartView
from settlement_gui.workflows import forecasting

_MOST_OVERLAID = 12


class PointPage(Page):
    def build(self) -> QLayout:
        self._icon, self.title, self._place = QLabel(), label("", "heading"), label("", "muted")
        self.verdict, self.figures, self.note = (
            label(wraps=True),
            label("", "strong", wraps=True),
            label("", "muted", wraps=True),
        )
        self.title.setMaximumWidth(320)
        self._place.setMinimumWidth(1)
        self.shows_earlier = QCheckBox(
            _("Earlier forecasts"), toolTip=_("What was forecast 7 days before each reading")
        )
        self.shows_earlier.toggled.connect(self.refresh)
        self.history, self.rate, self.beside = (
            ChartView(self.session, shows_title=False, least_height=190),
            ChartView(self.session, least_height=115),
            ChartView(self.session),
        )
        self.history.plot.getViewBox().sigXRangeChanged.connect(
            lambda _box, span: self.rate.plot.setXRange(*span, padding=0)
        )
        self.rate.plot.setMouseEnabled(x=False, y=False)
        self._shown: object = None
        self._estimates: tuple[object, list[Mark]] = None, []
        self._earlier: tuple[Snapshot | None, Sequence[IssuedForecast], Sequence[IssuedForecast]] = (
            None,
            (),
            (),
        )
        self._job: Job | None = None
        head = row(self._icon, self.title, (self._place, 1), self.shows_earlier)
        self._body = split((split((self.history, 7), (self.rate, 3)), 5), (self.beside, 2), across=True)
        return column(
            panel(column(head, self.figures, self.verdict, spacing=2)), (self._body, 1), self.note, spacing=6
        )

    def refresh(self) -> None:
        session, site = self.session, self.session.site
        points = [site.points[each] for each in session.selected] or list(site.points.values())[:1]
        point = points[0]
        points = [
            each
            for each in points
            if each.item.limit_unit == point.item.limit_unit
            and each.item.is_vertical == point.item.is_vertical
        ][:_MOST_OVERLAID]
        is_same = self._shown == (
            shown := (points, site.last_day, bool(session.forecasts), site.settings, session.live.revision)
        )
        self._shown = shown
        self._describe(point, len(points))
        self.rate.setVisible(len(points) == 1)
        self.shows_earlier.setVisible(len(points) == 1 and point.item.is_settlement)
        if len(points) > 1:
            self.history.show_chart(charts.overlay_chart(site, points, session.forecasts), is_same)
        else:
            self.rate.show_chart(charts.rate_chart(site, point), is_same)
            self.history.show_chart(
                charts.history_chart(site, point, session.forecasts.get(point.id), self._extras(point)),
                is_same,
            )
            self.rate.plot.setXRange(*self.history.plot.viewRange()[0], padding=0)
        section = charts.section_of(site, point) if point.item.is_settlement else []
        self.beside.setVisible(point.item is Item.WALL_DEFLECTION or len(section) > 1)
        if point.item is Item.WALL_DEFLECTION:
            self.beside.show_chart(charts.deflection_chart(site, point))
        elif len(section) > 1:
            self.beside.show_chart(charts.trough_chart(site, section, session.forecasts))

    def _describe(self, point: Point, count: int) -> None:
        session, site = self.session, self.session.site
        standing, forecast = session.assessment.standings.get(point.id), session.assessment.forecast
        self._icon.setPixmap(
            theme.state_icon(standing.state if standing else State.CANNOT_ASSESS, site.settings).pixmap(
                20, 20
            )
        )
        self.title.setText(
            point.name
            if count == 1
            else _("{name} and {count} more").format(name=point.name, count=count - 1)
        )
        place = [site.pits[point.pit_id].name, point.item.label, point.structure]
        place += (
            [_("{distance:g} m from the wall").format(distance=point.distance_m)] if point.distance_m else []
        )
        self._place.setText(" · ".join(filter(None, place)))
        sign, unit, figures = site.shown_sign(point.item), point.item.limit_unit, []
        if standing and standing.time and standing.total is not None:
            figures.append(
                _("{total:z.2f} {unit} on {day}").format(
                    total=sign * standing.total, unit=unit, day=short_date(standing.time.date(), site.today)
                )
            )
            if standing.rate_per_day is not None:
                figures.append(
                    _("{rate:+z.2f} {unit} a day").format(rate=sign * standing.rate_per_day, unit=unit)
                )
        if ahead := session.forecasts.get(point.id):
            low, high = sorted(sign * edge[-1] for edge in (ahead.lower, ahead.upper))
            message = _("forecast {value:z.1f} mm in {days} days ({low:z.1f} to {high:z.1f})")
            figures.append(
                message.format(value=sign * ahead.value[-1], days=len(ahead.value), low=low, high=high)
            )
        self.figures.setText("  ·  ".join(figures))
        self.verdict.setText(
            _("{label}: {text}").format(
                label=standing.state.label, text=standing.reason or _("Within its control values.")
            )
            if standing
            else _("Another point carries on its total.")
        )
        notes = (
            [forecast.skipped[point.id]]
            if forecast and point.id in forecast.skipped
            else list(forecast.notes)
            if forecast and ahead
            else []
        )
        notes += (
            [_("The forecast starts from an estimate, because the point missed its last reading.")]
            if ahead and ahead.rests_on_estimate
            else []
        )
        notes += (
            []
            if point.item.is_settlement
            else [_("Only ground, building and pipeline settlement is forecast.")]
        )
        notes += [stale] if ahead and (stale := forecasting.staleness(site)) else []
        self.note.setText(" ".join(notes))
        self.note.setVisible(bool(notes))

    def _extras(self, point: Point) -> list[Mark]:
        """The crossing date, and whatever the background has worked out so far."""
        site, standing = self.session.site, self.session.assessment.standings.get(point.id)
        marks: list[Mark] = (
            [charts.crossing_line(standing.crossing)] if standing and standing.crossing else []
        )
        if not point.item.is_settlement:
            return marks
        if self._estimates[0] != (site, point):
            self._estimates = (site, point), []
            self._find_estimates(site, point)
        if self.shows_earlier.isChecked():
            if self._earlier[0] is not site:
                self._earlier = site, (), ()
                self.session.use_project(
                    lambda project: project.issued_forecasts(),
                    lambda issued: self._find_earlier(site, issued),
                )
            marks += charts.earlier_forecasts(
                site, point, self._earlier[1], _("Issued 7 days before"), Role.EARLIER_FORECAST
            )
            marks += charts.earlier_forecasts(
                site, point, self._earlier[2], _("Replayed from 7 days before"), Role.REPLAYED_FORECAST
            )
        return marks + self._estimates[1]

    def _find_estimates(self, site: Snapshot, point: Point) -> None:
        def show(marks: list[Mark]) -> None:
            if marks and self._estimates[0] == (site, point):
                self._estimates = (site, point), marks
                self.invalidate()

        if self._job:
            self._job.cancel()
        self._job = self.session.work("", lambda _progress: forecasting.estimate_marks(site, point), show)

    def _find_earlier(self, site: Snapshot, issued: Sequence[IssuedForecast]) -> None:
        def show(replayed: Sequence[IssuedForecast]) -> None:
            if self._earlier[0] is site:
                self._earlier = site, issued, replayed
                self.invalidate()

        done: set[date] = {each.origin for each in issued}
        self.session.work(_("Replaying"), lambda progress: forecasting.replayed(site, done, progress), show)
