"""One pit's daily works log, to type or paste into."""

from datetime import date, timedelta
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QAbstractItemView, QWidget

from settlement_gui.domain.language import _, listed
from settlement_gui.domain.programme import stored_spans
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import EXCAVATION_FIELDS, Stage, Weather
from settlement_gui.ui.pages.works_model import COLUMNS, WorksDelegate, WorksModel
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import column, label
from settlement_gui.ui.widgets.grids import Grid
from settlement_gui.workflows import works
from settlement_gui.workflows.programme import last_built

_DAYS_BEFORE = 7
_DAYS_AHEAD = 45
_MOST_DAYS = 3000  # either side of the last reading
_CELL_PADDING_PX = 16


class LogTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._pit_id = 0
        self.note = label("", "muted", wraps=True)
        self.model = WorksModel()
        self.model.entered.connect(self._enter)
        self.model.refused.connect(session.failed)
        self.grid = Grid(session, self.model, is_editable=True)
        self.grid.setMinimumHeight(150)
        self.grid.setAccessibleName(_("Daily log"))
        self.grid.setItemDelegate(WorksDelegate(self.grid))
        self.grid.horizontalHeader().setStretchLastSection(True)
        self.setLayout(column(self.note, (self.grid, 1), spacing=6))

    def show_pit(self, pit_id: int) -> None:
        site = self._session.site
        log = site.log.get(pit_id, ())
        built = last_built(site)
        days = [built - timedelta(_DAYS_BEFORE), built + timedelta(_DAYS_AHEAD), *site.reading_days[:1]]
        days += [entry.day for entry in log]
        first = max(min(days), built - timedelta(_MOST_DAYS))
        last = min(max(days), built + timedelta(_MOST_DAYS))
        self.model.show_log(log, first, last, built, not self._session.as_of)
        self.note.setText(_guide(site, pit_id))
        if pit_id != self._pit_id:
            self._pit_id = pit_id
            self._fit_columns()
            top = self.model.index((built - first).days - _DAYS_BEFORE + 1, 0)
            QTimer.singleShot(
                0, self, lambda: self.grid.scrollTo(top, QAbstractItemView.ScrollHint.PositionAtTop)
            )

    def _fit_columns(self) -> None:
        for place, (field, heading) in enumerate(COLUMNS.items()):
            words = [*_(heading).split(" ", 1), *_longest_values(field)]
            self.grid.setColumnWidth(
                place, max(map(self.fontMetrics().horizontalAdvance, words)) + _CELL_PADDING_PX
            )

    def _enter(self, values: list[tuple[date, str, Any]]) -> None:
        pit_id = self._pit_id
        built = last_built(self._session.site)
        self._session.edit(
            lambda site: works.log_saved(
                site, pit_id, works.with_values(site.log.get(pit_id, ()), pit_id, values, built)
            )
        )


def _longest_values(field: str) -> list[str]:
    if field == "weather":
        return [weather.label for weather in Weather]
    return [] if field in EXCAVATION_FIELDS else [Stage.FINISHED.label]


def _guide(site: Snapshot, pit_id: int) -> str:
    said = [_("Type or paste what changes: a value holds until the next. Shaded days are the plan.")]
    if entered := dict.fromkeys(span.activity.label for span in stored_spans(site, pit_id)):
        said.append(
            _("Forecasts take these from the programme, and not from here: {works}.").format(
                works=listed(list(entered))
            )
        )
    return " ".join(said)
