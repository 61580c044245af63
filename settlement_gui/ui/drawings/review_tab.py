"""The review plot: choose points of any items, and keep the choice under a name."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from settlement_gui.charts.review import MOST_POINTS, points_of, review_charts
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.review_plot import ReviewPlot
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.drawings.view import menu_button
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import STRETCH, DayEdit, Picker, button, column, panel, row
from settlement_gui.ui.widgets.chart_stack import ChartStack


class ReviewTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._draft: ReviewPlot | None = None  # points that were chosen here and are not saved yet
        self._just_saved = ""
        self.charts = ChartStack(session)
        self.saved = Picker(picked=self._pick)
        self.saved.setAccessibleName(_("Review plot"))
        self.saved.setMinimumWidth(70)
        more = menu_button("more", _("Copy or save the chart"))
        more.menu().addAction(_("Copy the chart"), self.charts.copy)
        more.menu().addAction(_("Save the chart…"), self.charts.save)
        self.delete = more.menu().addAction(_("Delete this review plot"), self._delete)
        choose = button(_("Points…"), self._choose_points)
        keep = button(_("Keep…"), self._keep)
        keep.setToolTip(_("Keep this plot under a name, and put it in reports"))
        self.controls = panel(row(self.saved, choose, keep, STRETCH, more, spacing=4))
        self.setLayout(column(self.charts))
        session.opened.connect(self._forget)
        session.selection_changed.connect(self._follow)

    @property
    def plot(self) -> ReviewPlot:
        """What is shown: points chosen here, else a saved plot, else the points selected in the window."""
        saved = (plot for plot in self._session.site.records(ReviewPlot) if plot.name == self.saved.value)
        return self._draft or next(saved, ReviewPlot("", tuple(self._session.selected)))

    def _forget(self) -> None:
        self._draft = None

    def _follow(self) -> None:
        if not self.saved.value:
            self._forget()

    def _pick(self) -> None:
        self._forget()
        self.refresh()

    def refresh(self) -> None:
        site = self._session.site
        names = sorted(plot.name for plot in site.records(ReviewPlot))
        is_stored = self._just_saved in names
        chosen = self._just_saved if is_stored else self.saved.value
        self.saved.offer([(_("Selected points"), ""), *((name, name) for name in names)], chosen)
        if is_stored and self._draft in site.records(ReviewPlot):
            self._just_saved = ""
            self._forget()
        self.delete.setEnabled(bool(self.saved.value))
        plot = self.plot
        charts = review_charts(site, points_of(site, plot), self._session.forecasts, plot.first_day)
        self.charts.show_charts(charts, plot.name or _("Review plot"))

    def _choose_points(self) -> None:
        site = self._session.site
        plot = self.plot
        points = [
            *points_of(site, plot),
            *(point for point in site.points.values() if point.id not in plot.point_ids),
        ]
        listing = QListWidget(uniformItemSizes=True, accessibleName=_("Points"))
        entries = []
        for point in points:
            entry = QListWidgetItem(
                f"{point.name} · {point.item.short_label} · {site.pits[point.pit_id].name}", listing
            )
            entry.setCheckState(
                Qt.CheckState.Checked if point.id in plot.point_ids else Qt.CheckState.Unchecked
            )
            entries.append(entry)

        def submit() -> None:
            pairs = zip(points, entries, strict=True)
            point_ids = tuple(
                point.id for point, entry in pairs if entry.checkState() is Qt.CheckState.Checked
            )
            if not 0 < len(point_ids) <= MOST_POINTS:
                raise Refusal(_("Tick between 1 and {most} points.").format(most=MOST_POINTS))
            self._draft = replace(plot, point_ids=point_ids)
            self.refresh()

        form = Form(self, _("Points of the review plot"), _("Plot"), submit)
        search = QLineEdit(placeholderText=_("Search points"), clearButtonEnabled=True)
        search.textChanged.connect(lambda text: _show_matching(entries, text))
        form.fields.update(search=search, points=listing)
        form.put(search)
        form.put(listing, 1)
        form.present(460, 480)

    def _keep(self) -> None:
        plot = self.plot

        def submit() -> None:
            title = name.text().strip()
            if not title:
                raise Refusal(_("Give the plot a name."))
            if title != plot.name and any(
                other.name == title for other in self._session.live.records(ReviewPlot)
            ):
                raise Refusal(_("Another review plot has that name."))
            first_day = start.value if has_start.isChecked() else None
            self._draft = ReviewPlot(
                title, plot.point_ids[:MOST_POINTS], first_day, is_in_reports.isChecked()
            )
            self._just_saved = title
            self._session.edit(Edit(_("Keep a review plot"), [self._draft]))

        form = Form(self, _("Keep a review plot"), _("Save"), submit)
        name = form.text(_("Name"), plot.name)
        has_start = QCheckBox(checked=plot.first_day is not None, accessibleName=_("From"))
        start = DayEdit(
            plot.first_day or min(self._session.site.reading_days, default=self._session.site.today)
        )
        start.setEnabled(has_start.isChecked())
        has_start.toggled.connect(start.setEnabled)
        form.add(_("From"), panel(row(has_start, (start, 1))))
        is_in_reports = form.add(
            _("Put it in reports"), QCheckBox(checked=plot.is_in_reports or not plot.name)
        )
        form.present()

    def _delete(self) -> None:
        stored = [plot for plot in self._session.live.records(ReviewPlot) if plot.name == self.saved.value]
        self._forget()
        self._session.edit(Edit(_("Delete this review plot"), remove=stored))


def _show_matching(entries: Sequence[QListWidgetItem], text: str) -> None:
    words = text.casefold().split()
    for entry in entries:
        entry.setHidden(not all(word in entry.text().casefold() for word in words))
