"""Charts one above another, which pan and zoom together along their time axis."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from settlement_gui.charts.chart import Chart, MarkRole
from settlement_gui.reporting.layout.pictures import chart_image
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import column
from settlement_gui.ui.widgets.chart_view import ChartView, copy_image, save_image

_LEAST_HEIGHT_PX = 104
_DATES_PX = 24


class ChartStack(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.charts: Sequence[Chart] = ()
        self.views: list[ChartView] = []
        self._title = ""
        self._column = column(spacing=4)
        self.setLayout(self._column)

    def show_charts(self, charts: Sequence[Chart], title: str = "") -> None:
        self.charts = charts
        self._title = title
        while len(self.views) < len(charts):
            self._add_view()
        for number, view in enumerate(self.views):
            view.setVisible(number < len(charts))
        for number, chart in enumerate(charts):
            self._column.setStretch(
                number, 3 if any(mark.role is MarkRole.SERIES for mark in chart.marks) else 2
            )
        self._column.activate()
        for view, chart in zip(self.views, charts, strict=False):
            has_dates = chart in (charts[0], charts[-1])  # a low screen shows only one end of the stack
            view.plot.x_axis.setVisible(has_dates)
            view.least_height = _LEAST_HEIGHT_PX + (_DATES_PX if has_dates else 0)
            view.updateGeometry()
            view.show_chart(chart)

    def _add_view(self) -> None:
        view = ChartView(self._session, least_height=_LEAST_HEIGHT_PX)
        view.more.hide()
        view.plot.box.setMouseEnabled(x=True, y=False)
        view.plot.box.sigXRangeChanged.connect(self._follow)
        self.views.append(view)
        self._column.addWidget(view)

    def _follow(self, _box: object, span: Sequence[float]) -> None:
        for view in self.views:
            view.plot.show_x(span)

    def copy(self) -> None:
        if self.charts:
            copy_image(self._session, chart_image(*self.charts))

    def save(self) -> None:
        if self.charts:
            save_image(self, self._session, chart_image(*self.charts), self._title)
