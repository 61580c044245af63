"""The Overview: what is wrong today, and what will be this week."""

import base64
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QInputDialog, QLayout, QMenu, QPushButton, QToolButton

from settlement_gui.alerts.measured import level_of
from settlement_gui.charts.plan import placement, site_plan
from settlement_gui.domain.alert import Level, State
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.standing import Standing
from settlement_gui.domain.table import Table, Value
from settlement_gui.ui import theme
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.widgets.basics import Picker, ask_path, column, label, panel, row, split, tool
from settlement_gui.ui.widgets.grids import TableView
from settlement_gui.ui.widgets.plan_view import PlanView

_DRAWING = "plan/drawing"
_LONGEST_SIDE_PX = 2600  # the image is kept in the project file
_AHEAD = {
    Level.RED: State.FORECAST,
    Level.ORANGE: State.WARNING,
    Level.YELLOW: State.WATCH,
    None: State.NORMAL,
}


class OverviewPage(Page):
    point_opened = Signal()

    def build(self) -> QLayout:
        self.counts = {
            state: QPushButton(checkable=True, objectName="count", toolTip=_("Show only these points"))
            for state in State
        }
        for each in self.counts.values():
            each.setMinimumWidth(48)
            each.toggled.connect(self._show_ranking)
        self.when, self.zoom = Picker(picked=self._show_plan), Picker(picked=self._zoom)
        self.plan, self.ranking, self._caption = (
            PlanView(self.session),
            TableView(self.session),
            label("", "muted"),
        )
        self._caption.setMinimumWidth(1)
        self._ranked: list[Standing] = []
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
            (self._caption, 1),
            self.arrange,
            drawing,
            tool("fit", _("Show all of it"), self.plan.fit),
            spacing=6,
        )
        card = panel(column(head, (self.plan, 1), margin=6, spacing=0), "card")
        return column(
            row(*((each, 1) for each in self.counts.values()), spacing=4),
            (split((card, 5), (self.ranking, 4)), 1),
        )

    def follow_selection(self) -> None:
        self.update()

    def refresh(self) -> None:
        site, counts = self.session.site, self.session.assessment.counts
        for state, each in self.counts.items():
            is_pending = state is State.FORECAST and not self.session.assessment.forecast
            each.setText(f"{'…' if is_pending else counts[state]}  {state.label}")
            each.setIcon(theme.state_icon(state, site.settings))
        self.when.offer(
            [(_("Now"), False), (_("In {days} days").format(days=site.settings.horizon_days), True)]
        )
        self.zoom.offer([(_("All pits"), None), *((pit.name, pit.id) for pit in site.pits.values())])
        self.zoom.setVisible(len(site.pits) > 1)
        self._zoom()

    def _zoom(self) -> None:
        if self.plan.only_pit != self.zoom.value:
            self.plan.only_pit = self.zoom.value
            self.plan.fit()
        self._show_plan()
        self._show_ranking()

    def _show_plan(self) -> None:
        site, standings = self.session.site, self.session.assessment.standings.values()
        placed = {name: value for name, value in site.stored.items() if name.startswith("plan/")}
        plan = self.plan.plan
        if self._laid_out_from != (inputs := (site.pits, site.points, placed)):
            self._laid_out_from, plan = inputs, site_plan(site)
            stored = placed.get(_DRAWING)
            self.plan.drawing = stored and (
                QImage.fromData(base64.b64decode(stored["jpeg"]), "JPEG"),  # type: ignore[arg-type]
                QRectF(*stored["box_m"]),
            )
        self.plan.show_plan(
            plan,
            {each.point_id: self._state_ahead(each) if self.when.value else each.state for each in standings},
        )
        words = [_("Schematic plan")] if plan.is_schematic and not self.plan.drawing else []
        words += (
            [_("shaded: the strong influence zone, 0.7 H")]
            if any(each.strong_zone_m for each in plan.outlines)
            else []
        )
        self._caption.setText(" · ".join(words))

    def _state_ahead(self, standing: Standing) -> State:
        """By the forecast value alone. A point with no forecast cannot be assessed then."""
        site = self.session.site
        limit = site.limit(standing.point_id, site.today).total
        if standing.state is State.ALARM and (standing.share or 0) >= 1:
            return State.ALARM
        if standing.ahead_mm is None or not limit.is_set:
            return State.UNKNOWN
        return _AHEAD[level_of(float(limit.share(standing.ahead_mm)), site.settings)]

    def _show_ranking(self) -> None:
        site, wanted = self.session.site, [state for state, each in self.counts.items() if each.isChecked()]
        self._ranked = [
            each
            for each in self.session.assessment.standings.values()
            if (not wanted or each.state in wanted)
            and self.zoom.value in (None, site.points[each.point_id].pit_id)
        ]
        days = site.settings.horizon_days
        headings = [
            _("Point"),
            _("Pit"),
            _("Item"),
            _("Total"),
            _("Of limit (%)"),
            _("Rate a day"),
            _("In {days} days").format(days=days),
            _("Chance (%)"),
            _("Reaches limit"),
        ]
        icons = {state: theme.state_icon(state, site.settings) for state in State}
        self.ranking.show_table(
            Table(_("Points by urgency"), headings, list(self._rows()), (0, 0, 0, 2, 0, 2, 1, 0, 0)),
            [icons[each.state] for each in self._ranked],
        )

    def _rows(self) -> Iterator[list[Value]]:
        site = self.session.site
        items = {
            item: f"{item.short_label} ({item.limit_unit})"
            for item in {point.item for point in site.points.values()}
        }
        for each in self._ranked:
            point = site.points[each.point_id]
            sign = site.shown_sign(point.item)
            total, rate, ahead = (
                value and sign * value for value in (each.total, each.rate_per_day, each.ahead_mm)
            )
            share, chance = (
                each.share and float(int(each.share * 100 + 1e-6)),
                each.chance and min(each.chance * 100, 99.0),
            )
            yield [
                point.name,
                site.pits[point.pit_id].name,
                items[point.item],
                total,
                share,
                rate,
                ahead,
                chance,
                each.crossing and short_date(each.crossing),
            ]

    def _open(self, point_id: int) -> None:
        self.session.select([point_id])
        self.point_opened.emit()

    def _toggle_arranging(self) -> None:
        self.plan.is_arranging = self.arrange.isChecked()
        self.plan.setCursor(
            Qt.CursorShape.OpenHandCursor if self.plan.is_arranging else Qt.CursorShape.ArrowCursor
        )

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
