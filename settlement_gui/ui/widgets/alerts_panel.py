"""The open alerts, with measured, forecast and data alerts kept apart."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from PySide6.QtCore import QAbstractListModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from settlement_gui.domain.alert import Action, Kind, OpenAlert
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.ui import theme
from settlement_gui.ui.dialogs.alert_action import act_on_alerts
from settlement_gui.ui.dialogs.table import show_table
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import STRETCH, button, column, label, panel, plain_tip, row, tool
from settlement_gui.ui.widgets.grids import DISPLAY, READ_ONLY, ROOT, TIP, Index
from settlement_gui.workflows.assessing import history_table

_MOST_SINGLY = 3  # more data alerts or eased alarms than this, of one rule in one pit, share a row
_KIND_NAMES = {Kind.MEASURED: N_("Measured"), Kind.FORECAST: N_("Forecast"), Kind.DATA: N_("Data")}
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignTop


@dataclass(frozen=True)
class Entry:
    """A row of the panel. One with no alerts is a heading."""

    kind: Kind
    title: str
    place: str = ""
    reason: str = ""
    alerts: Sequence[OpenAlert] = ()

    @cached_property
    def unbroken_reason(self) -> str:
        """A figure stays on the line of its unit."""
        return re.sub(r"(?<=\d) (?=mm|kN)", "\xa0", self.reason)


def entries_of(site: Snapshot, alerts: Sequence[OpenAlert], kind: Kind) -> list[Entry]:
    groups = defaultdict(list)
    for each in alerts:
        key = each.alert.key
        if key.kind is kind:
            groups[
                (key.rule, site.points[key.point_id].pit_id) if kind is Kind.DATA or each.has_eased else key
            ].append(each)
    entries = []
    for group in groups.values():
        for members in [group] if len(group) > _MOST_SINGLY else [[each] for each in group]:
            first = members[0]
            pit, _item, name = site.key_of(first.alert.key.point_id)
            title = name if len(members) == 1 else _("{count} points").format(count=len(members))
            reason = first.alert.reason + (
                _(" It has since eased, and waits to be closed.") if first.has_eased else ""
            )
            reason = reason if len(members) == 1 else _("{label}: {text}").format(label=name, text=reason)
            entries.append(
                Entry(
                    kind,
                    title,
                    " · ".join([*([pit] if len(site.pits) > 1 else []), first.alert.key.rule.label]),
                    reason,
                    members,
                )
            )
    return entries


class _Model(QAbstractListModel):
    entries: Sequence[Entry] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.entries)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return READ_ONLY

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        entry = self.entries[index.row()]
        if role == TIP and entry.alerts:
            acts = [
                f"{each.at:%Y-%m-%d %H:%M} {each.action.label} {each.author} {each.text}"
                for each in entry.alerts[0].events
                if each.author
            ]
            return plain_tip(
                "\n".join([f"{entry.title}: {entry.alerts[0].alert.level.label}", entry.reason, *acts])
            )
        return f"{entry.title} {entry.reason}".strip() if role == DISPLAY else None


class _Painter(QStyledItemDelegate):
    def __init__(self, session: Session, model: _Model, view: QListView) -> None:
        super().__init__(view)
        self._session, self._model, self._view = session, model, view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        entry, metrics = self._model.entries[index.row()], self._view.fontMetrics()
        if not entry.alerts:
            return QSize(1, metrics.height() + 12)
        text = metrics.boundingRect(
            QRect(0, 0, self._view.viewport().width() - 40, 0), _WRAPPED, entry.unbroken_reason
        )
        return QSize(1, metrics.height() + text.height() + 11)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, colours, box = self._model.entries[index.row()], theme.colours(), option.rect
        bold = QFont(self._view.font())
        bold.setBold(True)
        line = self._view.fontMetrics().height()
        painter.save()
        painter.setFont(bold)
        painter.setPen(QColor(colours.muted))
        if not entry.alerts:
            painter.fillRect(box, QColor(colours.window))
            painter.drawText(box.adjusted(10, 0, -10, 0), Qt.AlignmentFlag.AlignVCenter, entry.title)
            painter.setFont(self._view.font())
            painter.drawText(
                box.adjusted(10, 0, -10, 0),
                Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight,
                entry.place,
            )
            return painter.restore()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(colours.selected))
        painter.fillRect(box.left() + 32, box.bottom(), box.width() - 32, 1, QColor(colours.grid))
        is_seen = all(each.is_acknowledged for each in entry.alerts)
        theme.alert_icon(entry.kind, entry.alerts[0].alert.level, self._session.site.settings).paint(
            painter, box.left() + 9, box.top() + 5, 16, line
        )
        if is_seen:
            theme.icon("check").paint(painter, box.left() + 9, box.top() + 5 + line, 16, line)
        head = QRect(box.left() + 32, box.top() + 5, box.width() - 40, line)
        title = QFontMetrics(bold).elidedText(entry.title, Qt.TextElideMode.ElideRight, head.width() * 2 // 3)
        painter.setPen(QColor(colours.muted if is_seen else colours.text))
        painter.drawText(head, title)
        painter.setFont(self._view.font())
        painter.drawText(head.adjusted(0, line, 0, box.height()), _WRAPPED, entry.unbroken_reason)
        painter.setPen(QColor(colours.muted))
        room = head.width() - QFontMetrics(bold).horizontalAdvance(title) - 8
        painter.drawText(
            head,
            Qt.AlignmentFlag.AlignRight,
            painter.fontMetrics().elidedText(entry.place, Qt.TextElideMode.ElideRight, room),
        )
        return painter.restore()


class AlertsPanel(QWidget):
    point_opened = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(objectName="side", minimumWidth=230)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._session, self._model, self._unfolded = session, _Model(self), set[Kind]()
        self.list = QListView(
            selectionMode=QAbstractItemView.SelectionMode.ExtendedSelection,
            resizeMode=QListView.ResizeMode.Adjust,
            layoutMode=QListView.LayoutMode.Batched,
            accessibleName=_("Alerts"),
        )
        self.list.setModel(self._model)
        self.list.setItemDelegate(_Painter(session, self._model, self.list))
        self.list.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.clicked.connect(self._open)
        self.list.activated.connect(self._open)
        self._buttons = [
            button(_("Acknowledge"), lambda: self.act(Action.ACKNOWLEDGED)),
            button(_("Add note"), lambda: self.act(Action.NOTED)),
            button(_("Close it"), lambda: self.act(Action.CLOSED)),
        ]
        self.list.selectionModel().selectionChanged.connect(self._enable)
        head = row(
            label(_("Alerts"), "strong"), STRETCH, tool("history", _("Alert history"), self.show_history)
        )
        head.setContentsMargins(10, 4, 6, 4)
        self.title = panel(head)
        self.setLayout(
            column(self.title, (self.list, 1), row(*self._buttons, margin=6, spacing=4), spacing=0)
        )
        session.changed.connect(self._refresh)

    @property
    def entries(self) -> Sequence[Entry]:
        return self._model.entries

    def chosen(self) -> list[OpenAlert]:
        return [each for index in self.list.selectedIndexes() for each in self.entries[index.row()].alerts]

    def act(self, action: Action) -> None:
        if self.chosen() and not self._session.as_of:
            act_on_alerts(self, self._session, self.chosen(), action)

    def show_history(self) -> None:
        live = self._session.live
        self._session.work(
            "", lambda _progress: history_table(live), lambda table: show_table(self, self._session, table)
        )

    def _refresh(self) -> None:
        """A long list of measured alerts must not push the forecast ones out of sight, so each kind starts short."""
        session, entries = self._session, list[Entry]()
        kept, scrolled = {each.alert.key for each in self.chosen()}, self.list.verticalScrollBar().value()
        for kind, name in _KIND_NAMES.items():
            found = entries_of(session.site, session.register.open, kind)
            count = sum(len(entry.alerts) for entry in found)
            is_waiting = kind is Kind.FORECAST and not session.assessment.forecast and session.assessment.day
            most = 4 if kind is Kind.MEASURED else 3
            is_cut = kind not in self._unfolded and len(found) > most + 1
            status = (
                _("not current")
                if is_waiting
                else _("none")
                if not found
                else _("show all") + " ▾"
                if is_cut
                else _("show fewer") + " ▴"
                if len(found) > most + 1
                else ""
            )
            entries += [
                Entry(kind, f"{_(name)}  {count or ''}", status),
                *(found[:most] if is_cut else found),
            ]
        self._model.beginResetModel()
        self._model.entries = entries
        self._model.endResetModel()
        for place, entry in enumerate(entries) if kept else ():
            if any(each.alert.key in kept for each in entry.alerts):
                self.list.selectionModel().select(
                    self._model.index(place), self.list.selectionModel().SelectionFlag.Select
                )
        if scrolled:
            self.list.doItemsLayout()
            self.list.verticalScrollBar().setValue(scrolled)
        self._enable()

    def _enable(self) -> None:
        for each in self._buttons:
            each.setEnabled(bool(self.chosen()) and not self._session.as_of)

    def _open(self, index: Index) -> None:
        entry = self.entries[index.row()]
        if entry.alerts:
            self._session.select([entry.alerts[0].alert.key.point_id])
            self.point_opened.emit()
        else:
            self._unfolded ^= {entry.kind}
            self._refresh()
