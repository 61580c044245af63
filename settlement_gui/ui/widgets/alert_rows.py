"""The rows of the alerts panel, and how they are painted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from PySide6.QtCore import QAbstractListModel, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from settlement_gui.domain.alert import Kind, OpenAlert
from settlement_gui.domain.language import _
from settlement_gui.ui import theme
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import plain_tip
from settlement_gui.ui.widgets.grids import DISPLAY, READ_ONLY, ROOT, TIP, Index
from settlement_gui.workflows.monitor import Review
from settlement_gui.workflows.register import Event, level_words, levels_of, point_names, reason_of, rules_of

_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignTop
_MIDDLE = Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight
_ELIDE = Qt.TextElideMode.ElideRight
_TEXT_LEFT_PX = 32  # leaves room for the icon
_TEXT_RIGHT_PX = 8
_TOP_PX = 5
_MOST_NAMES = 40  # in a tooltip


@dataclass(frozen=True)
class PanelRow:
    """A row of the panel. One with no alerts is the heading of its part."""

    part: Kind | None  # none is the part for what is new or worse
    title: str
    note: str = ""  # at the right of the title: the item, or a heading's hint
    pit: str = ""  # after the note, where the site has several
    reason: str = ""
    alerts: Sequence[OpenAlert] = ()
    tip: str = ""

    @classmethod
    def of(cls, review: Review, event: Event, part: Kind | None) -> "PanelRow":
        site = review.assessment.site
        alert = event.worst.alert
        pit, item, name = site.key_of(alert.key.point_id)
        reason = reason_of(event.worst, is_brief=True)
        if event.title != name:
            reason = _("{label}: {text}").format(label=name, text=reason)
        if levels := levels_of(review, event):
            reason = _("{levels}. {reason}").format(levels=levels, reason=reason)
        tip = [
            f"{level_words(site, alert)} · {rules_of(event)} · {item.label} · {pit}",
            point_names(site, event, _MOST_NAMES),
            reason_of(event.worst),
        ]
        for act in event.worst.events:
            if act.author:
                tip.append(f"{act.at:%Y-%m-%d %H:%M} {act.action.label} {act.author} {act.text}")
        shown_pit = pit if len(site.pits) > 1 else ""
        return cls(part, event.title, item.short_label, shown_pit, reason, event.alerts, "\n".join(tip))

    @property
    def kind(self) -> Kind | None:
        return self.alerts[0].alert.key.kind if self.alerts else self.part

    @cached_property
    def unbroken_reason(self) -> str:
        """A figure stays on the line of its unit."""
        return re.sub(r"(?<=\d) (?=mm|kN|kPa)", "\xa0", self.reason)


class PanelRows(QAbstractListModel):
    entries: Sequence[PanelRow] = ()

    def show(self, entries: Sequence[PanelRow]) -> None:
        self.beginResetModel()
        self.entries = entries
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.entries)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return READ_ONLY

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        entry = self.entries[index.row()]
        if role == TIP and entry.tip:
            return plain_tip(entry.tip)
        return f"{entry.title} {entry.reason}".strip() if role == DISPLAY else None


class RowPainter(QStyledItemDelegate):
    def __init__(self, session: Session, rows: PanelRows, view: QListView) -> None:
        super().__init__(view)
        self._session = session
        self._rows = rows
        self._view = view

    @property
    def _bold(self) -> QFont:
        font = QFont(self._view.font())
        font.setBold(True)
        return font

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        entry = self._rows.entries[index.row()]
        metrics = self._view.fontMetrics()
        room = QRect(0, 0, self._view.viewport().width() - _TEXT_LEFT_PX - _TEXT_RIGHT_PX, 0)
        reason_px = (
            metrics.boundingRect(room, _WRAPPED, entry.unbroken_reason).height() if entry.alerts else 0
        )
        return QSize(1, metrics.height() + reason_px + 2 * _TOP_PX + 1)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry = self._rows.entries[index.row()]
        painter.save()
        if entry.alerts:
            if option.state & QStyle.StateFlag.State_Selected:
                painter.fillRect(option.rect, QColor(theme.colours().selected))
            self._paint_event(painter, option.rect, entry)
        else:
            self._paint_heading(painter, option.rect, entry)
        painter.restore()

    def _paint_heading(self, painter: QPainter, box: QRect, entry: PanelRow) -> None:
        colours = theme.colours()
        inside = box.adjusted(10, 0, -10, 0)
        painter.fillRect(box, QColor(colours.window))
        painter.setPen(QColor(colours.muted if entry.part else colours.accent))
        painter.setFont(self._bold)
        painter.drawText(inside, _MIDDLE, entry.title)
        painter.setFont(self._view.font())
        painter.drawText(inside, _MIDDLE | _RIGHT, entry.note)

    def _paint_event(self, painter: QPainter, box: QRect, entry: PanelRow) -> None:
        colours = theme.colours()
        line_px = self._view.fontMetrics().height()
        head = QRect(box.adjusted(_TEXT_LEFT_PX, _TOP_PX, -_TEXT_RIGHT_PX, 0))
        head.setHeight(line_px)
        painter.fillRect(head.left(), box.bottom(), box.width(), 1, QColor(colours.grid))
        icon_box = QRect(box.left() + 9, head.top(), 16, line_px)
        theme.open_alert_icon(entry.alerts[0], self._session.site.settings).paint(painter, icon_box)
        is_acknowledged = all(shown.is_acknowledged for shown in entry.alerts)
        if is_acknowledged:
            theme.icon("check").paint(painter, icon_box.translated(0, line_px))

        bold_metrics = QFontMetrics(self._bold)
        title = bold_metrics.elidedText(entry.title, _ELIDE, head.width() * 2 // 3)
        painter.setPen(QColor(colours.muted if is_acknowledged else colours.text))
        painter.setFont(self._bold)
        painter.drawText(head, _MIDDLE, title)
        painter.setFont(self._view.font())
        painter.drawText(head.adjusted(0, line_px, 0, box.height()), _WRAPPED, entry.unbroken_reason)
        painter.setPen(QColor(colours.muted))
        room_px = head.width() - bold_metrics.horizontalAdvance(title) - _TEXT_RIGHT_PX
        painter.drawText(head, _MIDDLE | _RIGHT, _place(entry, painter.fontMetrics(), room_px))


def _place(entry: PanelRow, metrics: QFontMetrics, room_px: int) -> str:
    """The item and the pit. The item is cut short first."""
    pit = metrics.elidedText(f" · {entry.pit}", _ELIDE, room_px * 2 // 3) if entry.pit else ""
    return metrics.elidedText(entry.note, _ELIDE, room_px - metrics.horizontalAdvance(pit)) + pit
