"""Draws a chart live: drag to pan, scroll to zoom, hover for values."""

import html
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QKeySequence, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QFrame, QLabel, QMenu, QSizePolicy, QToolButton

from settlement_gui.charts.chart import Band, Bars, Chart, Curve, Line, Mark, Role, Spans, axis_values
from settlement_gui.charts.looks import Look, looks_of
from settlement_gui.charts.ticks import DAY_S, date_ticks
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import time_text
from settlement_gui.reporting.paper_chart import PEN_STYLES, chart_image
from settlement_gui.ui import theme
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import column, row
from settlement_gui.ui.widgets.choosers import ask_path, file_name

_DATE_PX, _LABEL_PX = 70, 19
_SYMBOLS = {"dot": "o", "diamond": "d", "cross": "x"}
_MOST_DOTS = 200  # more would merge into a thick line


class _Axis(pg.AxisItem):  # type: ignore[misc]
    """Dates in the site's own clock and the user's language, or plain numbers."""

    is_time = False
    _dates: Mapping[float, str] = {}

    def tickValues(self, low: float, high: float, size: float) -> Any:
        if not self.is_time:
            return super().tickValues(low, high, size)[:2]
        self._dates = date_ticks(low, high, max(int(size / _DATE_PX), 2))
        return [(1, list(self._dates))]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [self._dates[value] if self.is_time else f"{value:g}" for value in values]


class _Shading(pg.GraphicsObject):  # type: ignore[misc]
    """All of a chart's spans and bands as one item, which is much quicker than an item for each."""

    def __init__(self) -> None:
        super().__init__()
        self.spans: list[tuple[list[tuple[float, float]], QColor, bool]] = []
        self.shapes: list[tuple[QPolygonF | list[QRectF], QColor]] = []

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_rest: object) -> None:
        view = self.boundingRect()
        painter.setPen(Qt.PenStyle.NoPen)
        for spans, colour, is_strip in self.spans:
            height = 5 * self.pixelHeight() if is_strip else view.height()
            top = view.top() if self.getViewBox().yInverted() else view.bottom() - height
            painter.setBrush(colour)
            painter.drawRects([QRectF(start, top, end - start, height) for start, end in spans])
        for shape, colour in self.shapes:
            painter.setBrush(colour)
            painter.drawPolygon(shape) if isinstance(shape, QPolygonF) else painter.drawRects(shape)


def _tint(colour: str, alpha: int) -> QColor:
    tinted = QColor(colour)
    tinted.setAlpha(alpha)
    return tinted


class ChartView(QFrame):
    def __init__(self, session: Session, shows_title: bool = True, least_height: int = 190) -> None:
        super().__init__(
            objectName="card",
            focusPolicy=Qt.FocusPolicy.ClickFocus,
            contextMenuPolicy=Qt.ContextMenuPolicy.ActionsContextMenu,
        )
        self._session, self._shows_title = session, shows_title
        self.chart = Chart("", "", "", ())
        colours = theme.colours()
        self._axis = _Axis("bottom")
        self.plot = pg.PlotWidget(
            background=colours.surface, axisItems={"bottom": self._axis}, enableMenu=False
        )
        self.plot.setMinimumSize(140, least_height - 40)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.hideButtons()
        self.plot.disableAutoRange()
        self.plot.showGrid(x=False, y=True, alpha=0.5)
        for name in ("left", "bottom"):
            axis = self.plot.getAxis(name)
            axis.setPen(colours.border)
            axis.setTextPen(colours.muted)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=int(name == "bottom"), tickLength=4, tickTextOffset=4)
        self.plot.getAxis("left").setWidth(54)
        self.plot.getAxis("left").setZValue(-20)
        self.plot.getAxis("left").setTickDensity(1.6)
        self._shading, self._cursor = _Shading(), pg.InfiniteLine(pen=pg.mkPen(colours.faint))
        self._shading.setZValue(-10)
        self._cursor.hide()
        for item in (self._shading, self._cursor):
            self.plot.addItem(item, ignoreBounds=True)
        self._items: list[Any] = []
        self._legend = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self._legend.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.readout = QLabel(
            self.plot, objectName="card", textFormat=Qt.TextFormat.PlainText, margin=5, visible=False
        )
        self.readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.plot.scene().sigMouseMoved.connect(self._hover)
        menu = QMenu(self)
        for text, action, keys in (
            (_("Copy the chart"), self.copy, "Ctrl+C"),
            (_("Save the chart…"), self._save, "Ctrl+Shift+E"),
            (_("Show all of it"), self.fit, "Home"),
        ):
            made = self.addAction(text, QKeySequence(keys), action)
            made.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            menu.addAction(made)
        more = QToolButton(
            icon=theme.icon("more"),
            popupMode=QToolButton.ToolButtonPopupMode.InstantPopup,
            toolTip=_("Copy or save the chart"),
            accessibleName=_("Copy or save the chart"),
        )
        more.setMenu(menu)
        more.setFixedHeight(22)
        head = row((self._legend, 1), more)
        head.setContentsMargins(6, 0, 0, 0)
        self.setLayout(column(head, (self.plot, 1), margin=4, spacing=0))

    def show_chart(self, chart: Chart, keeps_view: bool = False) -> None:
        self.chart, self._axis.is_time = chart, chart.time_axis
        for item in self._items:
            self.plot.removeItem(item)
        self._shading.spans, self._shading.shapes = [], []
        looks = list(looks_of(chart.marks, theme.is_dark()))
        self._items = [item for mark, look in looks for item in self._drawn(mark, look)]
        for item in self._items:
            self.plot.addItem(item, ignoreBounds=True)
        self._shading.update()
        self._axis.setTicks([list(enumerate(chart.categories))] if chart.categories else None)
        for name, text in (("bottom", chart.x_label), ("left", chart.y_label)):
            if self.plot.getAxis(name).labelText != html.escape(text):
                self.plot.setLabel(name, html.escape(text), color=theme.colours().muted)
                self.plot.getAxis(name).showLabel(bool(text))
        self._axis.setHeight((2.6 if chart.x_label else 1.5) * self.fontMetrics().height())
        spans_s = (DAY_S / 8, 50 * 365 * DAY_S) if chart.time_axis else (1e-3, 1e9)
        self.plot.setLimits(minXRange=spans_s[0], maxXRange=spans_s[1], minYRange=1e-3)
        self.plot.invertY(chart.y_down)
        self._legend.setText(self._legend_html(looks))
        self.setAccessibleName(chart.title)
        if not keeps_view:
            self.fit()

    def _drawn(self, mark: Mark, look: Look) -> Iterator[Any]:
        # Qt strokes a wide or antialiased line slowly, so long series get a thin one.
        is_long = isinstance(mark, Curve) and len(mark.x) > 2 * _MOST_DOTS
        pen = QPen(
            QColor(look.colour), 1 if is_long or isinstance(mark, Line) else 1.6, PEN_STYLES[look.line]
        )
        pen.setCosmetic(True)
        if isinstance(mark, Spans):
            is_strip = mark.role is Role.RAIN
            spans = list(zip(axis_values(mark.starts).tolist(), axis_values(mark.ends).tolist(), strict=True))
            self._shading.spans.append((spans, _tint(look.colour, 220 if is_strip else 42), is_strip))
        elif isinstance(mark, Band):
            x = axis_values(mark.x)
            outline = pg.functions.arrayToQPolygonF(
                np.append(x, x[::-1]), np.append(mark.lower, mark.upper[::-1])
            )
            self._shading.shapes.append((outline, _tint(look.colour, 55)))
        elif isinstance(mark, Bars):
            width = mark.width * (DAY_S if self.chart.time_axis else 1)
            bars = [
                QRectF(x - width / 2, 0, width, y)
                for x, y in zip(axis_values(mark.x).tolist(), mark.y.tolist(), strict=True)
            ]
            self._shading.shapes.append((bars, _tint(look.colour, 200)))
        elif isinstance(mark, Line):
            is_level = mark.y is not None
            options = {
                "position": (0.1 if self.chart.y_down else 0.9)
                if not is_level
                else 0.01
                if self.chart.time_axis
                else 0.99,
                "color": look.colour,
                "fill": _tint(theme.colours().surface, 170),
                "anchors": [(int(not self.chart.time_axis), 1)] * 2 if is_level else [(0, 0.5), (1, 0.5)],
            }
            text = mark.label.replace("{", "{{").replace("}", "}}")
            yield pg.InfiniteLine(
                mark.y if is_level else float(axis_values(mark.x)),
                0 if is_level else 90,
                pen,
                label=text or None,
                labelOpts=options,
            )
        elif len(mark.x):
            x = axis_values(mark.x)
            if look.line != "none":
                yield pg.PlotCurveItem(x, mark.y, pen=pen, antialias=True, connect="finite")
            symbol = "dot" if len(x) == 1 and look.symbol == "none" else look.symbol
            if symbol != "none" and (symbol != "dot" or len(x) <= _MOST_DOTS):
                is_hollow = symbol == "diamond"
                style = {
                    "pen": pg.mkPen(look.colour) if is_hollow else None,
                    "brush": pg.mkBrush(theme.colours().surface if is_hollow else look.colour),
                }
                yield pg.ScatterPlotItem(
                    x,
                    mark.y,
                    symbol=_SYMBOLS[symbol],
                    size=(6 if len(x) < 30 else 3.5) if symbol == "dot" else 8,
                    antialias=True,
                    **style,
                )

    def _legend_html(self, looks: Sequence[tuple[Mark, Look]]) -> str:
        entries = [f"<b>{html.escape(self.chart.title)}</b>"] if self._shows_title else []
        labelled = [(mark, look) for mark, look in looks if mark.label and not isinstance(mark, Line)]
        for mark, look in sorted(
            labelled,
            key=lambda each: (
                not isinstance(each[0], Curve),
                isinstance(each[0], Spans),
                each[0].role is not Role.READING,
            ),
        )[:12]:
            sample = (
                {"diamond": "◇", "cross": "×"}.get(look.symbol, "╍" if look.line == "dashed" else "━")
                if isinstance(mark, Curve)
                else "■"
            )
            colour = (
                look.colour
                if isinstance(mark, Curve) or mark.role is Role.RAIN
                else _tint(look.colour, 110).name(QColor.NameFormat.HexArgb)
            )
            name = "\u2060".join(map(html.escape, mark.label.replace(" ", "\xa0")))
            entries.append(
                f'<span style="color: {colour}">{sample}</span>&nbsp;<span style="color: {theme.colours().muted}">{name}</span>'
            )
        if any(mark.role is Role.SERIES_FORECAST for mark, _look in looks):
            entries.append(f'<span style="color: {theme.colours().muted}">╍&nbsp;{_("Forecast")}</span>')
        return " &nbsp; ".join(entries)

    def fit(self) -> None:
        xs, ys = [], []
        for mark in self.chart.marks:
            if isinstance(mark, Line):
                xs += [] if mark.x is None else [axis_values([mark.x])]
                ys += [] if mark.y is None else [np.array([mark.y, 0])]
            elif not isinstance(mark, Spans):
                xs.append(axis_values(mark.x))
                ys += (
                    [mark.lower, mark.upper]
                    if isinstance(mark, Band)
                    else [np.append(mark.y, 0) if isinstance(mark, Bars) else mark.y]
                )
        x, y = (
            values[np.isfinite(values)] for values in (np.concatenate([*xs, []]), np.concatenate([*ys, []]))
        )
        if len(x) and len(y):
            margin_x = max(
                np.ptp(x) * (0.015 if self.chart.time_axis else 0.06), DAY_S if self.chart.time_axis else 0.6
            )
            room_px = max(
                self.plot.height() - 2 * _LABEL_PX - 26, 30
            )  # a control line's label stands above it
            margin_y = max(np.ptp(y) * max(_LABEL_PX / room_px, 0.06), 0.01)
            self.plot.setRange(
                xRange=(x.min() - margin_x, x.max() + margin_x),
                yRange=(y.min() - margin_y, y.max() + margin_y),
                padding=0,
            )

    def _hover(self, place: QPointF) -> None:
        """The values at the nearest time. A profile has no such order, so there it is the nearest point."""
        box = self.plot.getViewBox()
        where, marks = (
            box.mapSceneToView(place),
            [each for each in self.chart.marks if isinstance(each, Curve | Band | Bars) and len(each.x)],
        )
        if not marks or not box.sceneBoundingRect().contains(place):
            return self._hide_readout()
        every_x = np.concatenate([axis_values(mark.x) for mark in marks])
        x = every_x[np.abs(every_x - where.x()).argmin()]
        if self.chart.time_axis:
            lines = [time_text(np.datetime64(int(x), "s").item())]
        else:
            lines = [
                self.chart.categories[int(x)]
                if self.chart.categories
                else f"{self.chart.x_label} {x:g}".strip()
            ]
        for mark in marks:
            for at in np.flatnonzero(axis_values(mark.x) == x)[:1]:
                figures = " … ".join(
                    f"{each:.2f}"
                    for each in (
                        sorted((mark.lower[at], mark.upper[at])) if isinstance(mark, Band) else [mark.y[at]]
                    )
                )
                lines.append(
                    f"{mark.label or (_('90% band') if isinstance(mark, Band) else _('Forecast') if mark.role is Role.SERIES_FORECAST else '')}  {figures}".strip()
                )
        self._cursor.setPos(x)
        self._cursor.show()
        self.readout.setText("\n".join(lines[:12]))
        self.readout.adjustSize()
        is_left = place.x() > self.plot.width() / 2
        self.readout.move(
            int(place.x()) + (-self.readout.width() - 14 if is_left else 14),
            max(0, min(int(place.y()), self.plot.height() - self.readout.height())),
        )
        return self.readout.show()

    def _hide_readout(self) -> None:
        self.readout.hide()
        self._cursor.hide()

    def leaveEvent(self, event: Any) -> None:
        self._hide_readout()

    def copy(self) -> None:
        QGuiApplication.clipboard().setImage(chart_image(self.chart))
        self._session.informed.emit(_("The chart is on the clipboard."))

    def _save(self) -> None:
        if path := ask_path(
            self,
            _("Save the chart…"),
            _("PNG image (*.png)"),
            file_name(self.chart.title) + ".png",
            to_save=True,
        ):
            is_saved = chart_image(self.chart).save(str(path))
            self._session.informed.emit(
                (_("Saved {path}") if is_saved else _("{path} could not be saved.")).format(path=path)
            )
