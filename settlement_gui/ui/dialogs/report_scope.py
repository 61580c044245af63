"""The fields that say which days, pits, items or points a report covers."""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import date, timedelta
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.reports import Brief, ReportKind
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import label

_WEEK = "week"
_MONTH = "month"
_LINE_PX = 26
_PITS_ON_A_LINE = 4


class Ticks(QListWidget):
    """Things to tick, flowing across a few lines."""

    def __init__(self, options: Iterable[tuple[str, Any]], ticked: Collection[Any], line_count: int) -> None:
        super().__init__(
            flow=QListView.Flow.LeftToRight, isWrapping=True, resizeMode=QListView.ResizeMode.Adjust
        )
        self.setFixedHeight(line_count * _LINE_PX + 8)
        self.setSpacing(2)
        self._values = []
        for text, value in options:
            item = QListWidgetItem(text, self)
            item.setCheckState(Qt.CheckState.Checked if value in ticked else Qt.CheckState.Unchecked)
            self._values.append(value)

    @property
    def ticked(self) -> tuple[Any, ...]:
        states = (self.item(place).checkState() for place in range(self.count()))
        return tuple(
            value for value, state in zip(self._values, states, strict=True) if state is Qt.CheckState.Checked
        )

    def tick_only(self, *texts: str) -> None:
        for item in map(self.item, range(self.count())):
            item.setCheckState(Qt.CheckState.Checked if item.text() in texts else Qt.CheckState.Unchecked)


def _month_before(last: date) -> date:
    """The first day of the month that ends on `last`."""
    after = last + timedelta(1)
    end_of_month_before = after.replace(day=1) - timedelta(1)
    return end_of_month_before.replace(day=min(after.day, end_of_month_before.day))


class ScopeFields:
    def __init__(self, form: Form, session: Session, kind: ReportKind, point_ids: Sequence[int]) -> None:
        site = session.site
        day = site.last_day or site.today
        self._kind = kind
        self._signals: list[Any] = []
        self.ticks: dict[str, Ticks] = {}
        if kind is ReportKind.STAGE:
            self.period = form.pick(
                _("Covering"), [(_("A week"), _WEEK), (_("A month"), _MONTH), (_("Other dates"), None)], _WEEK
            )
            self.first = form.day(_("From"), day)
            self._signals += [self.period.currentIndexChanged, self.first.dateChanged]
        self.last = form.day(_("To") if kind.covers_a_period else _("Date"), day)
        self._signals.append(self.last.dateChanged)
        if kind is ReportKind.NOTICE:
            self._add_ticks(form, "point_ids", _("Points concerned"), *_alarmed_points(session, point_ids), 5)
        else:
            held = {point.item for point in site.points.values()}
            items = [(item.short_label, item) for item in Item if item in held]
            if len(site.pits) > 1:
                pits = [(pit.name, pit.id) for pit in site.pits.values()]
                line_count = min(len(pits) // _PITS_ON_A_LINE + 1, 3)
                self._add_ticks(form, "pit_ids", _("Pits"), pits, (), line_count)
            self._add_ticks(form, "items", _("Items"), items, (), 3)
            form.add("", label(_("With none ticked, the report has them all."), "muted"))
        self.on_change(self._follow_period)
        self._follow_period()

    def _add_ticks(
        self,
        form: Form,
        name: str,
        caption: str,
        options: Sequence[tuple[str, Any]],
        ticked: Collection[Any],
        line_count: int,
    ) -> None:
        self.ticks[name] = form.add(caption, Ticks(options, ticked, line_count))
        self._signals.append(self.ticks[name].itemChanged)

    def on_change(self, follow: Callable[[], object]) -> None:
        for signal in self._signals:
            signal.connect(lambda *_changed: follow())

    def _follow_period(self) -> None:
        if self._kind is ReportKind.STAGE:
            self.first.setEnabled(self.period.value is None)
            if self.period.value == _WEEK:
                self.first.value = self.last.value - timedelta(6)
            elif self.period.value == _MONTH:
                self.first.value = _month_before(self.last.value)

    def brief(self) -> Brief:
        """All the pits, or all the items, is no choice among them: such a report takes in any that are added."""
        chosen = {}
        for name, ticks in self.ticks.items():
            if name == "point_ids" and not ticks.ticked:
                raise Refusal(_("Tick the points that the notice is about."))
            if name == "point_ids" or len(ticks.ticked) < ticks.count():
                chosen[name] = ticks.ticked
        first = self.first.value if self._kind is ReportKind.STAGE else self.last.value
        return Brief(self._kind, first, self.last.value, **chosen)  # type: ignore[arg-type]


def _alarmed_points(session: Session, chosen: Sequence[int]) -> tuple[list[tuple[str, int]], Collection[int]]:
    """The options, and those to tick: the chosen ones, or else all at the highest level."""
    site = session.site
    standings = [standing for standing in session.assessment.standings.values() if standing.state.level]
    worst = [standing.point_id for standing in standings if standing.state is standings[0].state]
    options = []
    for point_id in dict.fromkeys([*chosen, *(standing.point_id for standing in standings)]):
        pit, item, name = site.key_of(point_id)
        options.append((f"{name} · {item.short_label} · {pit}", point_id))
    return options, set(chosen or worst)
