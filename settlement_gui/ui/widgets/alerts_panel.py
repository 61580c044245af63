"""The open alerts as events: first what is new or worse, then the measured, forecast and data ones apart."""

from collections.abc import Collection, Sequence
from datetime import datetime
from functools import partial

from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QListView, QWidget

from settlement_gui.domain.alert import Action, Kind, OpenAlert
from settlement_gui.domain.jobs import Progress, counted
from settlement_gui.domain.language import _
from settlement_gui.ui.dialogs.alert_action import act_on_alerts
from settlement_gui.ui.dialogs.register import RegisterDialog
from settlement_gui.ui.dialogs.table import show_table
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.alert_rows import PanelRow, PanelRows, RowPainter
from settlement_gui.ui.widgets.basics import STRETCH, button, column, label, panel, row, tool
from settlement_gui.ui.widgets.grids import Index
from settlement_gui.workflows.assessing import history_table
from settlement_gui.workflows.monitor import Review
from settlement_gui.workflows.register import new_and_other_events

# Each part starts with this many rows, so that a long one does not push the others out of sight.
_FOLDED_ROWS = {None: 12, Kind.MEASURED: 4, Kind.FORECAST: 3, Kind.DATA: 3}


def entries_of(
    review: Review, seen_at: datetime | None, unfolded: Collection[Kind | None], progress: Progress
) -> list[PanelRow]:
    new, others = new_and_other_events(review, seen_at)
    entries = []
    for part, most in _FOLDED_ROWS.items():
        found = [event for event in others if event.worst.alert.key.kind is part] if part else new
        is_long = len(found) > most + 1
        is_folded = is_long and part not in unfolded
        if part is Kind.FORECAST and review.assessment.day and not review.assessment.forecast:
            note = _("not current")
        elif is_long:
            note = _("show all") + " ▾" if is_folded else _("show fewer") + " ▴"
        elif found:
            note = ""
        else:
            note = _("no others") if any(event.worst.alert.key.kind is part for event in new) else _("none")
        entries.append(
            PanelRow(part, f"{part.label if part else _('New or worse')}  {len(found) or ''}", note)
        )
        shown = found[:most] if is_folded else found
        entries += [PanelRow.of(review, event, part) for event in counted(shown, progress)]
    return entries


class AlertsPanel(QWidget):
    point_opened = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(objectName="side", minimumWidth=230)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._session = session
        self._rows = PanelRows(self)
        self._unfolded: set[Kind | None] = set()
        self._seen_at: datetime | None = None  # when this project was last on this computer's screen
        self._job: Job | None = None
        self.list = self._new_list()
        self._buttons = [
            button(_("Acknowledge"), partial(self.act, Action.ACKNOWLEDGED)),
            button(_("Add note"), partial(self.act, Action.NOTED)),
            button(_("Close it"), partial(self.act, Action.CLOSED)),
        ]
        head = row(
            label(_("Alerts"), "strong"),
            STRETCH,
            button(_("Register…"), self.show_register),
            tool("history", _("Alert history"), self.show_history),
        )
        head.setContentsMargins(10, 4, 6, 4)
        self.title = panel(head)
        foot = row(*self._buttons, margin=6, spacing=4)
        self.setLayout(column(self.title, (self.list, 1), foot, spacing=0))
        session.opened.connect(self._start_afresh)
        session.changed.connect(self._refresh)

    def _new_list(self) -> QListView:
        view = QListView(
            selectionMode=QAbstractItemView.SelectionMode.ExtendedSelection,
            resizeMode=QListView.ResizeMode.Adjust,
            layoutMode=QListView.LayoutMode.Batched,
            accessibleName=_("Alerts"),
        )
        view.setModel(self._rows)
        view.setItemDelegate(RowPainter(self._session, self._rows, view))
        view.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        view.clicked.connect(self._open)
        view.activated.connect(self._open)
        view.selectionModel().selectionChanged.connect(self._enable)
        return view

    @property
    def entries(self) -> Sequence[PanelRow]:
        return self._rows.entries

    def chosen(self) -> list[OpenAlert]:
        return [shown for index in self.list.selectedIndexes() for shown in self.entries[index.row()].alerts]

    def act(self, action: Action) -> None:
        act_on_alerts(self, self._session, self.chosen(), action)

    def show_register(self) -> None:
        RegisterDialog(self, self._session, self._new_since, self._open_point).present(1200, 680)

    def show_history(self) -> None:
        live = self._session.live
        self._session.work(
            "", lambda _progress: history_table(live), partial(show_table, self, self._session)
        )

    @property
    def _seen_setting(self) -> str:
        return f"seen/{self._session.project.uuid if self._session.project else ''}"

    @property
    def _new_since(self) -> datetime | None:
        """What is new on a day that is replayed goes by that day alone."""
        return None if self._session.as_of else self._seen_at

    def _start_afresh(self) -> None:
        seen = self._session.preferences.get(self._seen_setting)
        self._seen_at = datetime.fromisoformat(seen) if seen else None
        self._unfolded = set()
        self._rows.show([])

    def _refresh(self) -> None:
        session = self._session
        if self._job:
            self._job.cancel()
        if not session.project:
            return
        gather = partial(entries_of, session.review, self._new_since, set(self._unfolded))
        self._job = session.work("", gather, self._show)
        if not session.as_of:
            self._note_as_seen(session.review)

    def _note_as_seen(self, review: Review) -> None:
        """What is raised while nobody is at the window is still news the next time that it is opened."""
        if self.isActiveWindow():
            self._session.preferences.set(self._seen_setting, datetime.now().isoformat())
        if self._seen_at is None and review.assessment.day and not review.awaits_forecast:
            self._seen_at = datetime.now()  # a first look, in which not everything is news

    def _show(self, entries: list[PanelRow]) -> None:
        kept = {(shown.alert.key, shown.has_eased) for shown in self.chosen()}
        scrolled = self.list.verticalScrollBar().value()
        self._rows.show(entries)
        for place, entry in enumerate(entries) if kept else ():
            # A row that has gained an alert is not selected again, lest that be acknowledged unseen.
            if entry.alerts and all((shown.alert.key, shown.has_eased) in kept for shown in entry.alerts):
                self.list.selectionModel().select(
                    self._rows.index(place), QItemSelectionModel.SelectionFlag.Select
                )
        if scrolled:
            self.list.doItemsLayout()
            self.list.verticalScrollBar().setValue(scrolled)
        self._enable()

    def _enable(self) -> None:
        for act in self._buttons:
            act.setEnabled(bool(self.chosen()) and not self._session.as_of)

    def _open(self, index: Index) -> None:
        entry = self.entries[index.row()]
        if entry.alerts:
            self._open_point(entry.alerts[0].alert.key.point_id)
        else:
            self._unfolded ^= {entry.part}
            self._refresh()

    def _open_point(self, point_id: int) -> None:
        if point_id in self._session.site.points:
            self._session.select([point_id])
            self.point_opened.emit()
