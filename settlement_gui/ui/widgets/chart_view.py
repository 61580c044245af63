"""Draws a chart live: drag to pan, scroll to zoom, hover for values."""

import html
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import QGuiApplication, QImage, QKeySequence
from PySide6.QtWidgets import QFrame, QLabel, QMenu, QSizePolicy, QToolButton, QWidget

from settlement_gui.charts.chart import (
    Band,
    Bars,
    Chart,
    Curve,
    Line,
    Mark,
    MarkRole,
    Spans,
    axis_values,
    extent,
)
from settlement_gui.charts.looks import Look, blend, looks_of
from settlement_gui.charts.ticks import DAY_S
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import time_text
from settlement_gui.reporting.layout.pictures import chart_image
from settlement_gui.ui import theme
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import column, row
from settlement_gui.ui.widgets.chart_items import Plot
from settlement_gui.ui.widgets.choosers import ask_path, file_name

_LABEL_PX = 22  # a level's label stands beside its line, and needs this much room
_LEAST_WIDTH_PX = 150
_MOST_ENTRIES = 24  # of the legend, and of the values under the pointer
# How far the view may be zoomed in and out.
_TIME_SPANS_S = (DAY_S / 8, 50 * 365 * DAY_S)
_SPANS = (1e-3, 1e9)
# Left at each end of the x axis: a share of its span, and the least, which holds the half of a bar.
_TIME_MARGIN = (0.015, DAY_S)
_MARGIN = (0.06, 0.6)
_LEAST_Y_MARGIN = 0.01  # round a curve that is flat
_SAMPLES = {"dot": "●", "diamond": "◇", "cross": "×", "dashed": "╍", "dotted": "┈"}  # by symbol, else by line
_WASH_STRENGTH = 0.45  # of the legend's sample of what is shaded
_JOINER = "\u2060"  # keeps a legend's entry on one line, in Chinese too


class ChartView(QFrame):
    def __init__(self, session: Session, shows_title: bool = True, least_height: int = 190) -> None:
        super().__init__(
            objectName="card",
            focusPolicy=Qt.FocusPolicy.ClickFocus,
            contextMenuPolicy=Qt.ContextMenuPolicy.ActionsContextMenu,
        )
        self._session = session
        self._shows_title = shows_title
        self.chart = Chart("", "", "", ())
        self.least_height = least_height
        self.plot = Plot()
        self._cursor = pg.InfiniteLine(pen=pg.mkPen(theme.colours().faint))
        self._cursor.hide()
        self.plot.box.addItem(self._cursor, ignoreBounds=True)
        self._legend = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self._legend.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.readout = QLabel(
            self.plot, objectName="card", textFormat=Qt.TextFormat.PlainText, margin=5, visible=False
        )
        self.readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.plot.scene().sigMouseMoved.connect(self._hover)
        self._is_fitted = True  # until the user pans or zooms
        self.plot.box.sigRangeChangedManually.connect(self._leave_fit)
        self.plot.box.sigResized.connect(self._refit)
        self.more = self._menu_button()
        head = row((self._legend, 1), self.more)
        head.setContentsMargins(6, 0, 0, 0)
        self.setLayout(column(head, (self.plot, 1), margin=4, spacing=0))

    def minimumSizeHint(self) -> QSize:
        """Where it gets less, as under a long note on a low screen, the plot shrinks and keeps its axes."""
        return QSize(_LEAST_WIDTH_PX, self.least_height)

    def _menu_button(self) -> QToolButton:
        menu = QMenu(self)
        for text, act, keys in (
            (_("Copy the chart"), self.copy, "Ctrl+C"),
            (_("Save the chart…"), self._save, "Ctrl+Shift+E"),
            (_("Show all of it"), self.fit, "Home"),
        ):
            action = self.addAction(text, QKeySequence(keys), act)
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            menu.addAction(action)
        button = QToolButton(
            icon=theme.icon("more"),
            popupMode=QToolButton.ToolButtonPopupMode.InstantPopup,
            toolTip=_("Copy or save the chart"),
            accessibleName=_("Copy or save the chart"),
        )
        button.setMenu(menu)
        button.setFixedHeight(22)
        return button

    def show_chart(self, chart: Chart, keeps_view: bool = False) -> None:
        self.chart = chart
        self.plot.marks.show_chart(chart)
        looks = list(looks_of(chart.marks, theme.is_dark()))
        self._show_axes()
        self._legend.setText(_legend_html(chart.title if self._shows_title else "", looks))
        self.setAccessibleName(chart.title)
        if not keeps_view:
            self.fit()

    def _show_axes(self) -> None:
        chart = self.chart
        self.plot.x_axis.is_time = chart.time_axis
        self.plot.x_axis.setTicks([list(enumerate(chart.categories))] if chart.categories else None)
        self.plot.x_axis.show_label(chart.x_label)
        self.plot.y_axis.show_label(chart.y_label)
        self.plot.x_axis.make_room(has_label=bool(chart.x_label))
        least, greatest = _TIME_SPANS_S if chart.time_axis else _SPANS
        self.plot.box.setLimits(minXRange=least, maxXRange=greatest, minYRange=_SPANS[0])
        self.plot.box.invertY(chart.y_down)

    def fit(self) -> None:
        self._is_fitted = True
        x, _y = extent(self.chart)
        if len(x):
            share, least = _TIME_MARGIN if self.chart.time_axis else _MARGIN
            margin = max(np.ptp(x) * share, least)
            self.plot.show_x(self.chart.x_range or (x.min() - margin, x.max() + margin))
        self._refit()

    def _leave_fit(self) -> None:
        self._is_fitted = False

    def _refit(self) -> None:
        """With room for a label above and below, which depends on the chart's height."""
        _x, y = extent(self.chart)
        if len(y) and self._is_fitted:
            room_px = max(self.plot.box.height() - 2 * _LABEL_PX, 2 * _LABEL_PX)
            margin = max(np.ptp(y) * _LABEL_PX / room_px, _LEAST_Y_MARGIN)
            self.plot.box.setYRange(y.min() - margin, y.max() + margin, padding=0)

    def _hover(self, place: QPointF) -> None:
        """Shows the values at the nearest x."""
        box = self.plot.box
        marks = [mark for mark in self.chart.marks if isinstance(mark, Curve | Band | Bars) and len(mark.x)]
        if not marks or not box.sceneBoundingRect().contains(place):
            self._hide_readout()
            return
        every_x = np.concatenate([axis_values(mark.x) for mark in marks])
        x = every_x[np.abs(every_x - box.mapSceneToView(place).x()).argmin()]
        lines = [_x_text(self.chart, x)]
        for mark in marks:
            lines += [_value_text(mark, row) for row in np.flatnonzero(axis_values(mark.x) == x)[:1]]
        self._cursor.setPos(x)
        self._cursor.show()
        self.readout.setText("\n".join(lines[:_MOST_ENTRIES]))
        self.readout.adjustSize()
        gap_px = 14
        is_left = place.x() > self.plot.width() / 2
        left = int(place.x()) + (-self.readout.width() - gap_px if is_left else gap_px)
        self.readout.move(left, max(0, min(int(place.y()), self.plot.height() - self.readout.height())))
        self.readout.show()

    def _hide_readout(self) -> None:
        self.readout.hide()
        self._cursor.hide()

    def leaveEvent(self, event: QEvent) -> None:
        self._hide_readout()

    def copy(self) -> None:
        copy_image(self._session, chart_image(self.chart))

    def _save(self) -> None:
        save_image(self, self._session, chart_image(self.chart), self.chart.title)


def copy_image(session: Session, image: QImage) -> None:
    QGuiApplication.clipboard().setImage(image)
    session.informed.emit(_("The chart is on the clipboard."))


def save_image(parent: QWidget, session: Session, image: QImage, title: str) -> None:
    suggestion = file_name(title) + ".png"
    if path := ask_path(parent, _("Save the chart…"), _("PNG image (*.png)"), suggestion, to_save=True):
        message = _("Saved {path}") if image.save(str(path)) else _("{path} could not be saved.")
        session.informed.emit(message.format(path=path))


def _x_text(chart: Chart, x: float) -> str:
    if chart.time_axis:
        return time_text(np.datetime64(int(x), "s").item())
    if chart.categories:
        return chart.categories[int(x)]
    return f"{chart.x_label} {x:g}".strip()


def _value_text(mark: Curve | Band | Bars, row: int) -> str:
    if isinstance(mark, Band):
        low, high = sorted((mark.lower[row], mark.upper[row]))
        return f"{mark.label or _('90% band')}  {low:.2f} … {high:.2f}"
    name = _("Forecast") if mark.role is MarkRole.SERIES_FORECAST else ""
    return f"{mark.label or name}  {mark.y[row]:.2f}".strip()


def _legend_html(title: str, looks: Sequence[tuple[Mark, Look]]) -> str:
    """Readings first, then other curves, bands, and last what is shaded behind."""

    def order(pair: tuple[Mark, Look]) -> tuple[bool, bool, bool]:
        mark = pair[0]
        return not isinstance(mark, Curve), isinstance(mark, Spans), mark.role is not MarkRole.READING

    entries = [f"<b>{html.escape(title)}</b>"] if title else []
    labelled = [(mark, look) for mark, look in looks if mark.label and not isinstance(mark, Line)]
    for mark, look in sorted(labelled, key=order)[:_MOST_ENTRIES]:
        if isinstance(mark, Curve):
            sample = _SAMPLES.get(look.symbol) or _SAMPLES.get(look.line, "━")
            entries.append(_entry_html(sample, look.colour, mark.label))
        else:
            strength = 1 if mark.role is MarkRole.RAIN else _WASH_STRENGTH
            entries.append(
                _entry_html("■", blend(theme.colours().surface, look.colour, strength), mark.label)
            )
    if any(mark.role is MarkRole.SERIES_FORECAST for mark, _look in looks):
        entries.append(_entry_html(_SAMPLES["dashed"], theme.colours().muted, _("Forecast")))
    return " &nbsp; ".join(entries)


def _entry_html(sample: str, colour: str, text: str) -> str:
    name = _JOINER.join(map(html.escape, text.replace(" ", "\xa0")))
    return f'<span style="color: {colour}">{sample}</span>&nbsp;<span style="color: {theme.colours().muted}">{name}</span>'
