"""The dialog that sets where a hole or a prism is counted from."""

from datetime import datetime

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from settlement_gui.domain.language import _
from settlement_gui.domain.readings import time_text
from settlement_gui.domain.site import Point
from settlement_gui.domain.survey import HoleDatum, Method, constants_of
from settlement_gui.ui.dialogs.calibration import once_loaded, store
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import labelled
from settlement_gui.workflows import calibrating
from settlement_gui.workflows.calibrating import method_of


def edit_datum(parent: QWidget, session: Session, point: Point | None) -> None:
    once_loaded(session, lambda: _DatumDialog(parent, session, point).present(480, 420))


class _DatumDialog(Form):
    def __init__(self, parent: QWidget, session: Session, point: Point | None = None) -> None:
        super().__init__(parent, _("Datum and reference surveys"), _("Save"), self._save)
        self._session = session
        site = session.live
        points = [
            point
            for point in site.points.values()
            if method_of(point.item) in (Method.PROBE, Method.COORDINATES)
        ]
        self.point = self.pick(_("Point"), [(self._name(point), point) for point in points], point)
        self.datum = self.pick(_("Summed from"), labelled(HoleDatum), None)
        self.top = self.pick(_("Top surveyed by"), [], None)
        self.explain(
            _(
                "Tick a survey to count later ones from it, as after a repair or a change of probe. The total so far is carried on."
            )
        )
        self.times = QListWidget(accessibleName=_("Reference surveys"), minimumHeight=90)
        self.put(self.times, 1)
        self._times: list[datetime] = []
        self.point.currentIndexChanged.connect(self._show)
        self.datum.currentIndexChanged.connect(self._enable)
        self._show()

    def _name(self, point: Point) -> str:
        return f"{self._session.live.pits[point.pit_id].name} · {point.name}"

    def _show(self) -> None:
        site = self._session.live
        point = self.point.value
        self.times.clear()
        if point:
            constants = constants_of(site, point.id)
            prisms = [
                (prism.name, prism.id)
                for prism in site.points.values()
                if prism.pit_id == point.pit_id and method_of(prism.item) is Method.COORDINATES
            ]
            self.datum.choose(constants.datum)
            self.top.offer([(_("Nothing: the top is fixed"), None), *prisms], constants.top_point_id)
            references = {reference.time for reference in calibrating.references_of(site, point.id)}
            self._times = calibrating.survey_times(site, point.id)[:0:-1]  # the first is one already
            for time in self._times:
                entry = QListWidgetItem(time_text(time), self.times)
                entry.setCheckState(Qt.CheckState.Checked if time in references else Qt.CheckState.Unchecked)
        self._enable()

    def _enable(self) -> None:
        is_hole = bool(self.point.value and self.point.value.item.is_by_depth)
        self.datum.setEnabled(is_hole)
        self.top.setEnabled(is_hole and self.datum.value is HoleDatum.TOP)

    def _save(self) -> None:
        if point := self.point.value:
            ticked = [
                time
                for place, time in enumerate(self._times)
                if self.times.item(place).checkState() is Qt.CheckState.Checked
            ]
            edit = calibrating.datum_set(
                self._session.live, point.id, self.datum.value, self.top.value, ticked
            )
            store(self._session, edit)
