"""The alarm register: every open alert in one sortable table, with what has been done about it."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QWidget

from settlement_gui.domain.alert import Action, Kind, OpenAlert
from settlement_gui.domain.jobs import Progress
from settlement_gui.domain.language import _
from settlement_gui.domain.table import Table
from settlement_gui.ui import theme
from settlement_gui.ui.dialogs.alert_action import act_on_alerts
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import Picker, button, label, labelled, row
from settlement_gui.ui.widgets.fitted_table import FittedTable
from settlement_gui.workflows.register import (
    Event,
    levels_of,
    new_and_other_events,
    one_by_one,
    point_names,
    reason_of,
    register_table,
)

_GIVING_WAY = 10, 11, 9  # the item, the pit and the rule, which the line below the table gives too
_MOST_NAMES = 24


class RegisterDialog(Form):
    def __init__(
        self, parent: QWidget, session: Session, seen_at: datetime | None, open_point: Callable[[int], object]
    ) -> None:
        super().__init__(parent, _("Alarm register"))
        self._session = session
        self._seen_at = seen_at
        self._open_point = open_point
        self._job: Job | None = None
        self.events: list[Event] = []
        pits = [(pit.name, pit.id) for pit in session.site.pits.values()]
        self.kind = Picker([(_("All kinds"), None), *labelled(Kind)], picked=self._refresh)
        self.pit = Picker([(_("All pits"), None), *pits], picked=self._refresh)
        self.only_new = QCheckBox(_("New or worse"))
        self.only_unacknowledged = QCheckBox(_("Not acknowledged"))
        self.grouped = QCheckBox(_("Group by event"), checked=True)
        for box in (self.only_new, self.only_unacknowledged, self.grouped):
            box.toggled.connect(self._refresh)
        self._tally = label("", "muted")
        self._tally.setMinimumWidth(1)
        self.view = self.fields["table"] = FittedTable(session, _GIVING_WAY)
        self.view.setMinimumHeight(120)
        self.view.row_opened.connect(self._open)
        self.view.selectionModel().selectionChanged.connect(self._show_choice)
        self.detail = label(wraps=True)
        self.detail.setFixedHeight(3 * self.fontMetrics().height())
        self.put(
            row(self.kind, self.pit, self.only_new, self.only_unacknowledged, self.grouped, (self._tally, 1))
        )
        self.put(self.view, 1)
        self.put(self.detail)
        self._acts = [
            button(_("Acknowledge"), partial(self._act, Action.ACKNOWLEDGED)),
            button(_("Add note"), partial(self._act, Action.NOTED)),
            button(_("Close it"), partial(self._act, Action.CLOSED)),
        ]
        for added in (*self._acts, button(_("Export to Excel…"), self.view.export)):
            self.buttons.addButton(added, QDialogButtonBox.ButtonRole.ResetRole)
        session.changed.connect(self._refresh)
        self.finished.connect(self._let_go)
        self._show_choice()
        self._refresh()

    def chosen(self) -> list[OpenAlert]:
        return [shown for place in self.view.chosen_rows for shown in self.events[place].alerts]

    def _let_go(self) -> None:
        self._session.changed.disconnect(self._refresh)
        self._stop()

    def _stop(self) -> None:
        if self._job:
            self._job.cancel()

    def _refresh(self) -> None:
        review = self._session.review
        site = review.assessment.site
        kind = self.kind.value
        pit_id = self.pit.value
        is_new_only = self.only_new.isChecked()
        is_unacknowledged_only = self.only_unacknowledged.isChecked()
        is_grouped = self.grouped.isChecked()

        def is_wanted(shown: OpenAlert) -> bool:
            return (
                kind in (None, shown.alert.key.kind)
                and pit_id in (None, site.points[shown.alert.key.point_id].pit_id)
                and not (is_unacknowledged_only and shown.is_acknowledged)
            )

        def gather(progress: Progress) -> tuple[list[Event], Table]:
            new, others = new_and_other_events(review, self._seen_at, filter(is_wanted, review.register.open))
            found = new if is_new_only else [*new, *others]
            if not is_grouped:
                found = one_by_one(site, found)
            return found, register_table(review, found, progress)

        self._stop()
        self._job = self._session.work("", gather, self._show)

    def _show(self, gathered: tuple[list[Event], Table]) -> None:
        self.view.clearSelection()
        self.events, table = gathered
        settings = self._session.site.settings
        self.view.show_table(table, [theme.open_alert_icon(event.worst, settings) for event in self.events])
        count = sum(len(event.alerts) for event in self.events)
        self._tally.setText(_("Alerts: {alerts}. Rows: {rows}.").format(alerts=count, rows=len(self.events)))

    def _show_choice(self) -> None:
        rows = self.view.chosen_rows
        for act in self._acts:
            act.setEnabled(bool(rows) and not self._session.as_of)
        if len(rows) != 1:
            self.detail.clear()
            return
        site = self._session.site
        event = self.events[rows[0]]
        pit, item, name = site.key_of(event.worst.alert.key.point_id)
        parts = pit, item.label, levels_of(self._session.review, event), point_names(site, event, _MOST_NAMES)
        heading = " · ".join(filter(None, parts))
        self.detail.setText(f"{heading}\n{name}: {reason_of(event.worst)}")

    def _act(self, action: Action) -> None:
        act_on_alerts(self, self._session, self.chosen(), action)

    def _open(self, place: int) -> None:
        self._open_point(self.events[place].worst.alert.key.point_id)
        self.reject()
