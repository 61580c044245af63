"""One pit's programme on a timeline, and its named plans."""

from datetime import date, timedelta

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QMenu, QSpinBox, QToolButton, QWidget

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.programme import IN_FORCE, Activity, Span, plan_names, programme_of
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.session import Session
from settlement_gui.ui.theme import icon
from settlement_gui.ui.widgets.basics import (
    STRETCH,
    Picker,
    column,
    label,
    labelled,
    plain_caption,
    row,
    tool,
)
from settlement_gui.ui.widgets.choosers import ask_path
from settlement_gui.ui.widgets.grids import TableView
from settlement_gui.ui.widgets.timeline import ProgrammeTimeline
from settlement_gui.workflows import programme
from settlement_gui.workflows.diary import proposed

_NEW_SPAN_DAYS = 7


class ProgrammeTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._pit_id = 0
        self._spans: list[Span] = []
        self._new_plan = ""  # to be shown once it is stored
        self.plan = Picker(picked=self._show_plan)
        self.plan.setAccessibleName(_("Plan"))
        self.plan.setMinimumWidth(90)
        self.timeline = ProgrammeTimeline()
        self.timeline.chosen.connect(lambda _span: self._enable())
        self.timeline.opened.connect(self.ask_span)
        self.timeline.drawn.connect(self._ask_new_span)
        self.table = TableView(session)
        self.table.setMinimumHeight(110)
        self.table.row_chosen.connect(self._choose_row)
        self.table.row_opened.connect(lambda place: self.ask_span(self._spans[place]))
        self.note = label("", "muted", wraps=True)

        self.add = tool("add", _("Add a span…"), self._ask_new_span)
        self.edit = tool("edit", _("Edit the span…"), lambda: self.ask_span(self.timeline.current))
        self.remove = tool("remove", _("Remove the span"), self._remove_span)
        menu = QMenu(self)
        self.commands = {
            "propose": menu.addAction(_("Propose spans from the reports…"), self.ask_proposals),
            "import": menu.addAction(_("Import a programme or a diary…"), self._import),
            "copy": menu.addAction(_("New plan from this one…"), self.ask_plan),
            "adopt": menu.addAction(_("Adopt this plan"), self._adopt),
            "delete": menu.addAction(_("Delete this plan"), self._delete_plan),
        }
        menu.insertSeparator(self.commands["copy"])
        self._more = QToolButton(text=_("Plans and reports"), icon=icon("more"))
        self._more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._more.setMenu(menu)
        head = row(self.plan, self.add, self.edit, self.remove, STRETCH, self._more, spacing=4)
        self.setLayout(column(head, self.timeline, (self.table, 1), self.note, spacing=6))

    def show_pit(self, pit_id: int) -> None:
        self._pit_id = pit_id
        names = IN_FORCE, *plan_names(self._session.site, pit_id)
        self.plan.offer([(programme.plan_label(name), name) for name in names])
        if self._new_plan and self._new_plan in names:
            self.plan.choose(self._new_plan)
            self._new_plan = ""
        self._show_plan()

    def _show_plan(self) -> None:
        site = self._session.site
        self._spans = programme_of(site, self._pit_id, self.plan.value)
        self.timeline.show_spans(self._spans, programme.last_built(site))
        self.table.show_table(programme.span_table(self._spans))
        self.note.setText(self._guide())
        self._enable()

    def _guide(self) -> str:
        forecast = self._session.assessment.forecast
        if not self._spans:
            return _(
                "Drag along a lane to enter the works, or have them proposed from the reports' work stages."
            )
        if self.plan.value != IN_FORCE:
            return _("Alerts do not follow this plan until you adopt it. Compare it under Stage ahead.")
        return " ".join(forecast.pit_notes.get(self._pit_id, ()) if forecast else ())

    def _enable(self) -> None:
        is_live = not self._session.as_of
        for control in (self.add, self._more):
            control.setEnabled(is_live)
        for control in (self.edit, self.remove):
            control.setEnabled(is_live and self.timeline.current is not None)
        for name in ("adopt", "delete"):
            self.commands[name].setEnabled(self.plan.value != IN_FORCE)

    def _choose_row(self, place: int) -> None:
        self.timeline.mark(self._spans[place])
        self._enable()

    def _change(self, plan: str, added: list[Span], removed: list[Span]) -> None:
        pit_id = self._pit_id
        self._session.edit(lambda site: programme.spans_changed(site, pit_id, plan, added, removed))

    # Spans

    def _ask_new_span(
        self, activity: Activity = Activity.DIG, start: date | None = None, end: date | None = None
    ) -> None:
        start = start or programme.last_built(self._session.site) + timedelta(1)
        self.ask_span(Span(self._pit_id, activity, start, end or start + timedelta(_NEW_SPAN_DAYS - 1)))

    def ask_span(self, span: Span | None) -> None:
        if span is None or self._session.as_of:
            return

        def save() -> None:
            given = Span(
                span.pit_id,
                activity.value,
                start.value,
                end.value,
                depth.value,
                programme.level_in(level.text()),
                programme.zone_in(zone.text()),
                id=span.id if span in self._spans else 0,
            )
            self._change(self.plan.value, [programme.checked(self._session.site, given)], [span])

        form = Form(self, _("Span of work"), _("Save"), save)
        activity = form.pick(_("Work"), labelled(Activity), span.activity)
        start = form.day(_("From"), span.start)
        end = form.day(_("To"), span.end)
        depth = form.number(_("Depth reached (m)"), span.depth_m)
        level = form.text(_("Lift or strut level"), str(span.level or ""))
        zone = form.text(_("Zone"), span.zone_label)
        form.explain(
            _(
                "A zone may be a side, such as north, or a range of chainage, such as 40-80. Points there follow its dates."
            )
        )
        form.present()

    def _remove_span(self) -> None:
        if self.timeline.current:
            self._change(self.plan.value, [], [self.timeline.current])

    def ask_proposals(self) -> None:
        site = self._session.site
        pit_id = self._pit_id
        self._session.work(_("Reading"), lambda _progress: proposed(site, pit_id), self._offer_proposals)

    def _offer_proposals(self, spans: list[Span]) -> None:
        def add() -> None:
            chosen = [span for span, box in zip(spans, boxes, strict=True) if box.isChecked()]
            if not chosen:
                raise Refusal(_("Tick at least one span."))
            self._change(IN_FORCE, chosen, [])

        form = Form(self, _("Spans proposed from the reports"), _("Add") if spans else "", add)
        boxes = [
            QCheckBox(plain_caption(f"{span.start} – {span.end}   {span.label}"), checked=True)
            for span in spans
        ]
        if spans:
            form.explain(
                _("These are read from the reports' words. Check them, and then give each lift its depth.")
            )
        else:
            form.explain(_("The work stages in this pit's reports name nothing that the programme lacks."))
        for box in boxes:
            form.put(box)
        form.present()

    def _import(self) -> None:
        from settlement_gui.workflows.programme_files import programme_imported  # it loads the importer

        pit_id = self._pit_id
        plan = self.plan.value
        if path := ask_path(
            self, _("Import a programme or a diary"), _("Reports (*.xlsx *.xlsm *.xls *.ods *.csv)")
        ):
            self._session.edit(lambda site: programme_imported(site, path, pit_id, plan))

    # Plans

    def ask_plan(self) -> None:
        def save() -> None:
            wanted = name.text().strip()
            site = self._session.site
            edit = programme.plan_made(
                site, self._pit_id, self.plan.value, wanted, delay.value(), pace.value() / 100
            )
            self._new_plan = wanted
            self._session.edit(edit)

        form = Form(self, _("New plan"), _("Save"), save)
        name = form.text(_("Name"))
        delay = form.add(_("Days later"), QSpinBox(minimum=0, maximum=365))
        pace = form.add(_("Pace (%)"), QSpinBox(minimum=10, maximum=400, value=100, singleStep=25))
        form.explain(_("These apply to the works after the last reading. Each span can then be edited."))
        form.present()

    def _adopt(self) -> None:
        pit_id = self._pit_id
        name = self.plan.value
        self.plan.choose(IN_FORCE)
        self._session.edit(lambda site: programme.plan_adopted(site, pit_id, name))

    def _delete_plan(self) -> None:
        self._session.edit(programme.plan_removed(self._session.site, self._pit_id, self.plan.value))
