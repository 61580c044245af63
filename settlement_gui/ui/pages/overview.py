"""The Overview: what is wrong today, and what will be this week."""

import base64
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QResizeEvent
from PySide6.QtWidgets import QInputDialog, QLayout, QMenu, QToolButton

from settlement_gui.charts.plan import Plan, placement, site_plan
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.standing import Standing
from settlement_gui.domain.table import Table
from settlement_gui.ui import theme
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.widgets.basics import Picker, column, label, panel, row, split, tool
from settlement_gui.ui.widgets.choosers import ask_path
from settlement_gui.ui.widgets.fitted_table import FittedTable
from settlement_gui.ui.widgets.plan_view import PlanView
from settlement_gui.ui.widgets.state_counts import StateCounts
from settlement_gui.workflows.ranking import is_forecast_to_rise, ranking_table, state_ahead

_LOW_WINDOW_PX = 600
_GIVING_WAY = 10, 9, 5, 7, 4, 1  # the reason, last read, chance, rate, forecast total and pit
_DRAWING = "plan/drawing"
_LONGEST_SIDE_PX = 2600  # the image is kept in the project file


class OverviewPage(Page):
    point_opened = Signal()

    def build(self) -> QLayout:
        self.counts = StateCounts()
        self.counts.toggled.connect(self._apply_filters)
        self.when, self.zoom = Picker(picked=self._show_plan), Picker(picked=self._apply_filters)
        self.item = Picker(picked=self._apply_filters)
        self.session.opened.connect(self._start_afresh)
        self.plan, self.ranking, self._caption = (
            PlanView(self.session),
            FittedTable(self.session, _GIVING_WAY),
            label("", "muted"),
        )
        self._caption.setMinimumWidth(1)
        self._ranked: list[Standing] = []
        self._ranking_job: Job | None = None
        self._laid_out_from: object = None
        self.plan.point_opened.connect(self._open)
        self.plan.placed.connect(
            lambda thing_id, place: self.session.edit(
                Edit(_("Arrange the plan"), [placement(thing_id, place)])
            )
        )
        self.plan.pit_opened.connect(
            lambda pit_id: self.zoom.setCurrentIndex(
                list(self.session.site.pits).index(pit_id) + 1 if pit_id else 0
            )
        )
        self.ranking.row_chosen.connect(lambda place: self.session.select([self._ranked[place].point_id]))
        self.ranking.row_opened.connect(lambda place: self._open(self._ranked[place].point_id))
        self.arrange = tool("edit", _("Arrange: drag points and pits into place"), self._toggle_arranging)
        self.arrange.setCheckable(True)
        drawing = QToolButton(
            icon=theme.icon("image"),
            toolTip=_("Site drawing"),
            accessibleName=_("Site drawing"),
            popupMode=QToolButton.ToolButtonPopupMode.InstantPopup,
        )
        drawing.setMenu(menu := QMenu(drawing))
        menu.addAction(_("Put a site drawing behind the plan…"), self._choose_drawing)
        menu.addAction(
            _("Remove the drawing"),
            lambda: self.session.edit(Edit(_("Site drawing"), remove=[Setting(_DRAWING, None)])),
        )
        head = row(
            self.when,
            self.zoom,
            self.item,
            (self._caption, 1),
            self.arrange,
            drawing,
            tool("fit", _("Show all of it"), self.plan.fit),
            spacing=6,
        )
        card = panel(column(head, (self.plan, 1), margin=6, spacing=0), "card")
        self._body = split((card, 5), (self.ranking, 4))
        self._order_by_height()
        return column(self.counts, (self._body, 1))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._is_built:
            self._order_by_height()

    def _order_by_height(self) -> None:
        """On a screen too low for both, the list of points comes before the plan."""
        is_low = self.window().height() < _LOW_WINDOW_PX
        self.ranking.setMinimumHeight(210 if is_low else 130)
        if self._body.indexOf(self.ranking) != (place := 0 if is_low else 1):
            self._body.insertWidget(place, self.ranking)

    def _start_afresh(self) -> None:
        """One project's filters and view must not hide the next one's points."""
        self.counts.release()
        with QSignalBlocker(self.arrange):
            self.arrange.setChecked(False)
        for picker in (self.when, self.zoom, self.item):
            picker.choose(None)
        self.plan.start_afresh()

    def follow_selection(self) -> None:
        self.update()

    def refresh(self) -> None:
        site = self.session.site
        self.counts.show_counts(self.session)
        self.when.offer(
            [(_("Now"), False), (_("In {days} days").format(days=site.settings.horizon_days), True)]
        )
        self.zoom.offer([(_("All pits"), None), *((pit.name, pit.id) for pit in site.pits.values())])
        self.zoom.setVisible(len(site.pits) > 1)
        items = sorted({point.item for point in site.points.values()}, key=lambda item: item.rank)
        self.item.offer([(_("All items"), None), *((item.short_label, item) for item in items)])
        self.item.setVisible(len(items) > 1)
        self._lay_out()
        self._apply_filters()

    def _apply_filters(self) -> None:
        if self.plan.only_pit != self.zoom.value:
            self.plan.only_pit = self.zoom.value
            self.plan.fit()
        self._show_plan()
        self._show_ranking()

    def _lay_out(self) -> None:
        site = self.session.site
        placed = {name: value for name, value in site.stored.items() if name.startswith("plan/")}

        def lay_out(_progress: object) -> tuple[Plan, tuple[QImage, QRectF] | None]:
            stored = placed.get(_DRAWING)
            return site_plan(site), stored and (
                QImage.fromData(base64.b64decode(stored["jpeg"])),
                QRectF(*stored["box_m"]),
            )

        def show(made: tuple[Plan, tuple[QImage, QRectF] | None]) -> None:
            if self._laid_out_from is inputs:
                self.plan.plan, self.plan.drawing = made
                self._show_plan()

        if self._laid_out_from != (inputs := (self.session.project, site.pits, site.points, placed)):
            self._laid_out_from = inputs
            self.session.work("", lay_out, show)

    def _show_plan(self) -> None:
        is_ahead = self.when.value
        plan, standings = (
            self.plan.plan,
            filter(self._filter(None), self.session.assessment.standings.values()),
        )
        self.plan.show_states(
            {
                each.point_id: state_ahead(self.session.site, each) if is_ahead else each.state
                for each in standings
            }
        )
        words = [_("Schematic plan")] if plan.is_schematic and not self.plan.drawing else []
        words += (
            [_("shaded: the strong influence zone, 0.7 H")]
            if any(each.strong_zone_m for each in plan.outlines)
            else []
        )
        hint = _("Drag a point or a pit into place")
        self._caption.setText(hint if self.plan.is_arranging else " · ".join(words))

    def _filter(self, pit_id: int | None) -> Callable[[Standing], bool]:
        """By the counts that are pressed and the item chosen. A worker may call what it returns."""
        points, item = self.session.site.points, self.item.value
        is_counted = self.counts.chosen()
        return lambda each: (
            is_counted(each)
            and item in (None, points[each.point_id].item)
            and pit_id in (None, points[each.point_id].pit_id)
        )

    def _show_ranking(self) -> None:
        site, is_wanted = self.session.site, self._filter(self.zoom.value)
        standings = self.session.assessment.standings.values()

        def rank(_progress: object) -> tuple[list[Standing], Table]:
            ranked = list(filter(is_wanted, standings))
            return ranked, ranking_table(site, ranked)

        def show(made: tuple[list[Standing], Table]) -> None:
            self._ranked, table = made
            icons = [
                theme.point_icon(standing.state, is_forecast_to_rise(standing), site.settings)
                for standing in self._ranked
            ]
            self.ranking.show_table(table, icons)

        if self._ranking_job:
            self._ranking_job.cancel()
        self._ranking_job = self.session.work("", rank, show)

    def _open(self, point_id: int) -> None:
        self.session.select([point_id])
        self.point_opened.emit()

    def _toggle_arranging(self) -> None:
        self.plan.arrange(self.arrange.isChecked())
        self._show_plan()

    def _choose_drawing(self) -> None:
        if path := ask_path(self, _("Site drawing"), _("Images (*.png *.jpg *.jpeg *.bmp)")):
            width_m, is_given = QInputDialog.getDouble(
                self,
                _("Site drawing"),
                _("How many metres wide is the drawing?"),
                round(self.plan.bounds().width()),
                1,
                1e5,
                1,
            )
            if is_given:
                self.use_drawing(path, width_m)

    def use_drawing(self, path: Path, width_m: float) -> None:
        middle = self.plan.bounds().center()

        def encoded(_progress: object) -> Edit:
            image = QImage(str(path))
            if image.isNull():
                raise Refusal(_("{name} cannot be read as an image.").format(name=path.name))
            size = (
                image.size()
                .scaled(_LONGEST_SIDE_PX, _LONGEST_SIDE_PX, Qt.AspectRatioMode.KeepAspectRatio)
                .boundedTo(image.size())
            )
            paper, buffer = QImage(size, QImage.Format.Format_RGB32), QBuffer()
            paper.fill(Qt.GlobalColor.white)
            with QPainter(paper) as painter:
                painter.drawImage(0, 0, image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation))
            paper.save(buffer, "JPEG", 80)
            height_m = width_m * size.height() / size.width()
            box_m = [middle.x() - width_m / 2, middle.y() - height_m / 2, width_m, height_m]
            return Edit(
                _("Site drawing"),
                [
                    Setting(
                        _DRAWING, {"jpeg": base64.b64encode(buffer.data().data()).decode(), "box_m": box_m}
                    )
                ],
            )

        self.session.work(_("Site drawing"), encoded, self.session.edit)
