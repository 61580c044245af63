"""Today's report in the firm's own form."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Progress, Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.reports import Brief, ReportKind
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.dialogs.report import record_issue, suggested_path
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import button, panel, row
from settlement_gui.ui.widgets.choosers import ask_path

_WORKBOOKS = "Excel (*.xlsx *.xlsm)"


class LikeDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, _("Report in your own form"), _("Issue…"))
        self._session = session
        self._job: Job | None = None
        site = session.site
        self.explain(
            _(
                "Choose an earlier daily report. A copy of it is filled in with this day's readings, and keeps its "
                "layout, formulas, logos and charts."
            )
        )
        # Yesterday's report is the form for today's.
        self._preference = f"own_form/{session.project.path.name if session.project else ''}"
        self.form_path = QLineEdit(session.preferences.get(self._preference))
        chooser = panel(row((self.form_path, 1), button(_("Choose…"), self._choose)))
        chooser.setFixedHeight(chooser.sizeHint().height())
        self.add(_("Earlier report"), chooser)
        self.date = self.day(_("Date"), site.last_day or site.today)
        self.report_number = self.text(_("Report no."))
        self.report_number.setPlaceholderText(_("Counted on from the earlier report's"))
        self.verdict = self.passage(_("Analysis and verdict"))
        self.verdict.setPlaceholderText(_("Drafted from the data, if left blank"))

    def _choose(self) -> None:
        if path := ask_path(self, _("Earlier report"), _WORKBOOKS, self.form_path.text()):
            self.form_path.setText(str(path))

    def accept(self) -> None:
        session = self._session
        if not self.form_path.text().strip():
            self.complain(Refusal(_("Choose an earlier report.")))
            return
        old = Path(self.form_path.text().strip())
        day = self.date.value
        suggestion = suggested_path(session, f"{ReportKind.DAILY.label} {day}{old.suffix}")
        if not (path := ask_path(self, _("Issue…"), _WORKBOOKS, suggestion, to_save=True)):
            return
        verdict = self.verdict.toPlainText().strip()
        brief = Brief(ReportKind.DAILY, day, day, number=self.report_number.text().strip(), verdict=verdict)
        live = session.live
        author = session.preferences.author

        def write(progress: Progress) -> tuple[Edit, list[str]]:
            from settlement_gui.workflows.like import write_like  # its libraries are slow to import

            return write_like(live, brief, old, path, author, progress)

        self.action.setEnabled(False)
        self._job = session.work(_("Writing the report"), write, partial(self._finish, path), self._refuse)

    def _refuse(self, error: Exception) -> None:
        self.action.setEnabled(True)
        self.complain(error)

    def _finish(self, path: Path, written: tuple[Edit, list[str]]) -> None:
        edit, notes = written
        self._session.preferences.set(self._preference, str(path))
        self.done(Form.DialogCode.Accepted)
        record_issue(self._session, path, edit)
        if notes:
            receipt = Form(self._window, _("Before you sign"))
            for note in notes:
                receipt.explain(note, "")
            receipt.present(620)

    def done(self, result: int) -> None:
        if self._job:
            self._job.cancel()
        super().done(result)
