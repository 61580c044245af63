"""The Reports menu, and the watch on figures that have been issued."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.reports import IssuedReport, ReportKind
from settlement_gui.ui.dialogs.letterhead import edit_letterhead
from settlement_gui.ui.dialogs.table import show_table
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.menus.bar import Menu
from settlement_gui.ui.widgets.alerts_panel import AlertsPanel
from settlement_gui.ui.widgets.notices import Notices
from settlement_gui.workflows import issued

_DIALOG_SIZE = (1240, 860)


def fill(menu: Menu, panel: AlertsPanel) -> None:
    daily = menu.add(
        "report", _("Daily report…"), partial(_draft, menu, ReportKind.DAILY), "Ctrl+R", "report"
    )
    daily.setIconText(_("Daily report"))
    menu.add("own_form", _("Report in your own form…"), partial(_draft_like, menu), "Ctrl+Shift+R")
    notice = menu.add("bulletin", _("Alarm notice…"), partial(_draft_notice, menu, panel), "Ctrl+B")
    panel.list.addAction(notice)
    menu.add("stage_report", _("Weekly or monthly report…"), partial(_draft, menu, ReportKind.STAGE))
    menu.add("final_report", _("Final report…"), partial(_draft, menu, ReportKind.FINAL))
    menu.separate()
    menu.add("letterhead", _("Letterhead…"), partial(edit_letterhead, menu.window, menu.session))
    watch = _RevisionWatch(menu)
    menu.add("issued", _("Issued reports"), watch.show_issued)
    menu.add("revised", _("Figures revised since they were issued"), watch.show_revised)


def _draft(menu: Menu, kind: ReportKind, point_ids: Sequence[int] = ()) -> None:
    from settlement_gui.ui.dialogs.report import ReportDialog  # the window starts sooner without it

    if not menu.session.site.last_day:
        menu.session.failed.emit(Refusal(_("The project has no readings yet.")))
        return
    ReportDialog(menu.window, menu.session, kind, point_ids).present(*_DIALOG_SIZE)


def _draft_like(menu: Menu) -> None:
    from settlement_gui.ui.dialogs.like import LikeDialog

    LikeDialog(menu.window, menu.session).present(640)


def _draft_notice(menu: Menu, panel: AlertsPanel) -> None:
    point_ids = [opened.alert.key.point_id for opened in panel.chosen()]
    if point_ids or any(standing.state.level for standing in menu.session.assessment.standings.values()):
        _draft(menu, ReportKind.NOTICE, point_ids)
    else:
        menu.session.failed.emit(Refusal(_("Select an alert first.")))


class _RevisionWatch(QObject):
    """Says so, above the pages, while a reading differs from what an issued report gave."""

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu.window)
        self._window = menu.window
        self._session = menu.session
        self._checked = self._session.live
        self._revised: Sequence[issued.Revised] = ()
        self._job: Job | None = None
        self._session.changed.connect(self._check)

    def _check(self) -> None:
        live = self._session.live
        checked = self._checked
        self._checked = live
        if live.readings is checked.readings and live.records(IssuedReport) == checked.records(IssuedReport):
            return
        if self._job:
            self._job.cancel()
        if live.records(IssuedReport):
            self._job = self._session.work("", lambda _progress: issued.revised_figures(live), self._show)
        else:
            self._show(())

    def _show(self, revised: Sequence[issued.Revised]) -> None:
        self._revised = revised
        if notices := self._window.findChild(Notices):
            notices.put("revised", issued.revised_warning(revised), [(_("Show them"), self.show_revised)])

    def show_issued(self) -> None:
        table = issued.issued_table(self._session.live, self._revised)
        show_table(
            self._window, self._session, table, "" if table.rows else _("No report has been issued yet.")
        )

    def show_revised(self) -> None:
        note = _("Issue a report again to correct it. It keeps its number, and takes the next revision.")
        if not self._revised:
            note = _("Every figure that has been issued still stands.")
        show_table(self._window, self._session, issued.revised_table(self._session.live, self._revised), note)
