"""The Works page: the log and the plan of each pit, and a second plan to try beside the first."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QAbstractItemView, QLayout, QPushButton, QSpinBox

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.works import STAGE_FIELDS, LogEntry, Stage
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.pages.works_model import COLUMNS, WorksDelegate, WorksModel
from settlement_gui.ui.widgets.basics import STRETCH, Picker, button, column, label, panel, row, split
from settlement_gui.ui.widgets.grids import Grid
from settlement_gui.ui.widgets.outcome_view import OutcomeView
from settlement_gui.workflows import works
from settlement_gui.workflows.comparing import compare_plans

_DAYS_AHEAD = 45
_MOST_DAYS = 3000


class WorksPage(Page):
    def lack(self) -> str:
        return "" if self.session.site.pits else super().lack()

    def build(self) -> QLayout:
        self.pit, self.model = Picker(picked=self._change_pit), WorksModel()
        self.grid = Grid(self.session, self.model, is_editable=True)
        self.grid.setMinimumHeight(150)
        self.grid.setAccessibleName(_("Works"))
        self.grid.setItemDelegate(WorksDelegate(self.grid))
        self.grid.horizontalHeader().setStretchLastSection(True)
        self.model.entered.connect(self._enter)
        self.model.refused.connect(self.session.failed)
        self._note, self.second_plan = label("", "muted", wraps=True), list[LogEntry]()
        self._compared: object = None
        self.trying = QPushButton(_("Try a second plan"), checkable=True)
        self.trying.toggled.connect(self._start_over)
        self.delay = QSpinBox(minimum=0, maximum=30, value=0, suffix=_(" days later"), keyboardTracking=False)
        self.pace = QSpinBox(
            minimum=25,
            maximum=200,
            value=50,
            singleStep=25,
            suffix=_("% of the pace"),
            keyboardTracking=False,
        )
        for each in (self.delay, self.pace):
            each.valueChanged.connect(self._start_over)
        self.comparison = OutcomeView(self.session)
        controls = row(
            label(_("Second plan"), "strong"),
            self.delay,
            self.pace,
            label(_("or edit the days above"), "muted"),
            STRETCH,
            button(_("Adopt it"), self._adopt, "check"),
        )
        self._trial = panel(column(controls, (self.comparison, 1), spacing=4))
        self._fill = button(_("Fill a range of days…"), self.ask_range, "edit")
        return column(
            row(self.pit, self._fill, STRETCH, self.trying),
            (split((panel(column(self._note, (self.grid, 1), spacing=6)), 2), (self._trial, 3)), 1),
        )

    @property
    def _log(self) -> Sequence[LogEntry]:
        return self.second_plan if self.trying.isChecked() else self.session.site.log.get(self.pit.value, ())

    @property
    def _last_built(self) -> date:
        return self.session.site.last_day or self.session.site.today

    def refresh(self) -> None:
        site, point, before = self.session.site, self.take_pick(), self.pit.value
        self.pit.offer([(pit.name, pit.id) for pit in site.pits.values()], point.pit_id if point else ...)
        self._fill.setEnabled(not self.session.as_of)
        self._change_pit() if self.pit.value != before else self._show_log()

    def _change_pit(self) -> None:
        self._start_over()
        for place, heading in enumerate(COLUMNS.values()):
            words = [*_(heading).split(" ", 1), Stage.FINISHED.label if place > 2 else ""]
            self.grid.setColumnWidth(place, max(map(self.fontMetrics().horizontalAdvance, words)) + 18)

    def _start_over(self) -> None:
        log = self.session.site.log.get(self.pit.value, ())
        self.second_plan = works.stretched(log, self._last_built, self.delay.value(), self.pace.value() / 100)
        self._show_log()
        place = (self._last_built - self.model.first).days - (0 if self.trying.isChecked() else 6)
        QTimer.singleShot(
            0,
            self,
            lambda: self.grid.scrollTo(
                self.model.index(max(place, 0), 0), QAbstractItemView.ScrollHint.PositionAtTop
            ),
        )

    def _show_log(self) -> None:
        site, pit_id, log, built = self.session.site, self.pit.value, self._log, self._last_built
        days = [
            built - timedelta(7),
            built + timedelta(_DAYS_AHEAD),
            *site.reading_days[:1],
            *(entry.day for entry in log),
        ]
        first, last = (
            max(min(days), built - timedelta(_MOST_DAYS)),
            min(max(days), built + timedelta(_MOST_DAYS)),
        )
        self.model.show_log(log, first, last, built, self.trying.isChecked() or not self.session.as_of)
        self._trial.setVisible(self.trying.isChecked())
        forecast = self.session.assessment.forecast
        guide = _("Type or paste what changes: a value holds until the next. Shaded days are the plan.")
        self._note.setText(
            _("You are editing the second plan. Nothing is stored until you adopt it.")
            if self.trying.isChecked()
            else " ".join([guide, *(forecast.notes if forecast else ())])
        )
        if self.trying.isChecked() and self._compared != (inputs := (site, pit_id, log)):
            self._compared = inputs
            self.comparison.run(
                _("Comparing plans"), lambda progress: compare_plans(site, pit_id, log, progress)
            )

    def _enter(self, values: list[tuple[date, str, Any]]) -> None:
        pit_id, built = self.pit.value, self._last_built
        if not self.trying.isChecked():
            self.session.edit(
                lambda site: works.log_saved(
                    site, pit_id, works.with_values(site.log.get(pit_id, ()), pit_id, values, built)
                )
            )
        elif any(day <= built for day, _field, _value in values):
            self.session.failed.emit(
                Refusal(_("A second plan can change only the days after the last reading."))
            )
        else:
            self.second_plan = works.with_values(self.second_plan, pit_id, values, built)
            self._show_log()

    def _adopt(self) -> None:
        pit_id, built, plan = self.pit.value, self._last_built, self.second_plan
        if not self.session.as_of:
            self.session.edit(
                lambda site: works.log_saved(
                    site,
                    pit_id,
                    [
                        *(row for row in site.log.get(pit_id, ()) if row.day <= built),
                        *(row for row in plan if row.day > built),
                    ],
                )
            )
            self.trying.setChecked(False)

    def ask_range(self) -> None:
        def fill() -> None:
            if first.value > last.value or (depth.value is None and not activity.value):
                raise Refusal(_("Give the days in order, and a depth or an activity."))
            self._enter(works.range_values(self._log, first.value, last.value, depth.value, activity.value))

        rows = self.grid.block()[0]
        days = (
            [self.model.day(each) for each in rows]
            if len(rows) > 1
            else [self._last_built + timedelta(1), self._last_built + timedelta(5)]
        )
        form = Form(self, _("Fill a range of days"), _("Fill"), fill)
        first, last = form.day(_("From"), days[0]), form.day(_("To"), days[-1])
        depth = form.number(_("Dig evenly to a depth of (m)"), None)
        activity = form.pick(
            _("Activity, finished after the last day"),
            [("", None), *((_(text), name) for name, text in STAGE_FIELDS.items())],
            None,
        )
        form.present()
