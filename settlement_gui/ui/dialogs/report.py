"""Choosing a report, editing its wording beside a preview, and issuing it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLineEdit, QPlainTextEdit, QWidget

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Progress, Refusal
from settlement_gui.domain.language import _, ngettext
from settlement_gui.domain.reports import Brief, ReportKind
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.dialogs.letterhead import edit_letterhead
from settlement_gui.ui.dialogs.report_scope import ScopeFields
from settlement_gui.ui.jobs import Job
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import Picker, button, column, label, row
from settlement_gui.ui.widgets.choosers import ask_path, file_name
from settlement_gui.ui.widgets.page_preview import PagePreview
from settlement_gui.workflows import reports
from settlement_gui.workflows.forecasting import Forecaster
from settlement_gui.workflows.proof import ReportProof, proof_of

_PAUSE_MS = 400  # in typing or choosing, before the preview follows
_FIELDS_WIDTH = 440


def suggested_path(session: Session, name: str) -> Path:
    beside_the_project = session.project.path.parent if session.project else ""
    return Path(session.preferences.get("report_folder") or beside_the_project) / file_name(name)


def record_issue(session: Session, path: Path, edit: Edit) -> None:
    """A report that has gone out cannot be called back, so this is no step to undo."""
    author = session.preferences.author

    def complain(error: Exception) -> None:
        message = _("The report was written, but the project has no record of it. {cause}")
        session.failed.emit(Refusal(message.format(cause=error)))

    session.use_project(
        lambda project: project.apply([edit], author), lambda _changes: session.reload(), failed=complain
    )
    session.preferences.set("report_folder", str(path.parent))
    session.informed.emit(_("Saved {path}").format(path=path))
    if session.preferences.get("opens_report", "yes") == "yes":
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(path)))


class ReportDialog(Form):
    def __init__(
        self, parent: QWidget, session: Session, kind: ReportKind, point_ids: Sequence[int] = ()
    ) -> None:
        super().__init__(parent, kind.label, _("Issue…"))
        self._session = session
        self._kind = kind
        # A stage report replays old days, which would hold the window's own forecast up.
        self._forecaster = Forecaster() if kind.covers_a_period else session.monitor.forecaster
        self.situation: reports.Situation | None = None
        self._revision = session.live.revision
        self._typed: dict[Brief, dict[str, str]] = {}  # by the report that it was typed for
        self._job: Job | None = None
        self.scope = ScopeFields(self, session, kind, point_ids)
        self._add_wording()
        self._add_format()
        self._add_preview()
        self._scope_timer = self._timer(self._assess)
        self._wording_timer = self._timer(self._lay_out)
        self.scope.on_change(self._choose_again)
        session.changed.connect(self._follow_project)
        self._assess()

    def _timer(self, then: Callable[[], object]) -> QTimer:
        timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        timer.timeout.connect(then)
        return timer

    def _add_wording(self) -> None:
        is_notice = self._kind is ReportKind.NOTICE
        self.words: dict[str, Any] = {"number": self.text(_("Notice no.") if is_notice else _("Report no."))}
        if is_notice:
            self.words["addressees"] = self.text(_("Addressees"))
        self.words["verdict"] = self.passage(
            _("First view of the cause") if is_notice else _("Analysis and verdict")
        )
        self.words["advice"] = self.passage(_("Advice"))
        for name, field in self.words.items():
            field.textChanged.connect(partial(self._note_typing, name))
            if isinstance(field, QPlainTextEdit):
                field.setMaximumHeight(400)
        self.add("", button(_("Draft again from the data"), self._draft_again))

    def _add_format(self) -> None:
        preferences = self._session.preferences
        formats = [
            (_("PDF, for signing"), ".pdf"),
            (_("Word document"), ".docx"),
            (_("Excel workbook"), ".xlsx"),
        ]
        self._format_preference = "book_format" if self._kind.covers_a_period else "report_format"
        usual = ".docx" if self._kind.covers_a_period else ".pdf"
        self.format = self.pick(_("Format"), formats, preferences.get(self._format_preference, usual))
        is_opened = preferences.get("opens_report", "yes") == "yes"
        self.opens = self.add("", QCheckBox(_("Open it when it is saved"), checked=is_opened))
        letterhead = button(_("Letterhead…"), partial(edit_letterhead, self, self._session))
        self.buttons.addButton(letterhead, QDialogButtonBox.ButtonRole.ResetRole)

    def _add_preview(self) -> None:
        """To the right of the form's fields."""
        self.preview = PagePreview(self._session)
        self.status = label("", "muted")
        self._pages = Picker(picked=lambda: self.preview.turn_to(self._pages.value or 0))
        self._pages.setAccessibleName(_("Page"))
        whole: Any = self.layout()
        fields = whole.takeAt(0).widget()
        fields.setFixedWidth(_FIELDS_WIDTH)
        right = column(row((self.status, 1), self._pages), (self.preview, 1))
        whole.insertLayout(0, row(fields, (right, 1), spacing=14), 1)

    # Keeping the preview current

    @property
    def is_settled(self) -> bool:
        """Whether the preview has caught up with what was chosen and typed."""
        return not (
            self._scope_timer.isActive() or self._wording_timer.isActive() or self._job in self._session.jobs
        )

    def _work(self, title: str, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None:
        self._stop()
        self.status.setText(_("Preparing the preview…"))
        self._job = self._session.work(title, work, done, self._fail)

    def _stop(self) -> None:
        if self._job:
            self._job.cancel()

    def _fail(self, error: Exception) -> None:
        self.status.clear()
        self.preview.show_proof(None)
        self.complain(error)
        if not isinstance(error, Refusal):
            self._session.failed.emit(error)

    def _follow_project(self) -> None:
        if self._session.live.revision != self._revision:
            self._choose_again()

    def _choose_again(self) -> None:
        """Nothing can be issued until what is shown is what was chosen."""
        self._stop()
        self.situation = None
        self._enable()
        self._scope_timer.start()

    def _enable(self) -> None:
        for widget in (self.action, *self.words.values()):
            widget.setEnabled(self.situation is not None)

    def _assess(self) -> None:
        live = self._session.live
        self._revision = live.revision
        self._enable()
        try:
            brief = self.scope.brief()
        except Refusal as refusal:
            self._fail(refusal)
            return

        def assess(progress: Progress) -> tuple[reports.Situation, Brief]:
            chosen = reports.whole_job(live, brief) if brief.kind is ReportKind.FINAL else brief
            situation = reports.situation_for(live, chosen, progress, self._forecaster)
            return situation, reports.proposed(situation)

        self._work(_("Drafting the report"), assess, lambda result: self._show_draft(*result))

    def _show_draft(self, situation: reports.Situation, proposed: Brief) -> None:
        self.situation = situation
        self.problem.hide()
        self._enable()
        self._show_words(proposed.worded(self._typed.get(situation.brief, {})))

    def _show_words(self, brief: Brief) -> None:
        for name, field in self.words.items():
            with QSignalBlocker(field):
                write = field.setText if isinstance(field, QLineEdit) else field.setPlainText
                write(getattr(brief, name))
                if isinstance(field, QLineEdit):
                    field.setCursorPosition(0)
        self._lay_out()

    def _text_of(self, name: str) -> str:
        field = self.words[name]
        return str(field.text() if isinstance(field, QLineEdit) else field.toPlainText()).strip()

    def _note_typing(self, name: str, *_text: str) -> None:
        if self.situation:
            self._typed.setdefault(self.situation.brief, {})[name] = self._text_of(name)
            self._wording_timer.start()

    def _draft_again(self) -> None:
        if self.situation:
            draft = replace(reports.drafted(self.situation), number=self._text_of("number"))
            self._typed[self.situation.brief] = {name: getattr(draft, name) for name in self.words}
            self._show_words(draft)

    def _worded(self, situation: reports.Situation) -> Brief:
        return situation.brief.worded({name: self._text_of(name) for name in self.words})

    def _lay_out(self) -> None:
        if self.situation:
            self._work("", partial(proof_of, self.situation, self._worded(self.situation)), self._show_proof)

    def _show_proof(self, proof: ReportProof) -> None:
        self.status.setText(ngettext("{n} page", "{n} pages", len(proof.pages)).format(n=len(proof.pages)))
        self._pages.offer((f"{place + 1}  {page.title}", place) for place, page in enumerate(proof.pages))
        self.preview.show_proof(proof)

    # Issuing

    def accept(self) -> None:
        """The dialog stays until the file is written, so that a full disk or a locked file loses no wording."""
        if not (situation := self.situation):
            return
        session = self._session
        worded = self._worded(situation)
        suffix = self.format.value
        suggestion = suggested_path(session, f"{self._kind.label} {worded.number or worded.last}{suffix}")
        kinds = f"{self.format.currentText()} (*{suffix})"
        if not (path := ask_path(self, _("Issue…"), kinds, suggestion, to_save=True)):
            return
        session.preferences.set(self._format_preference, suffix)
        session.preferences.set("opens_report", "yes" if self.opens.isChecked() else "no")

        def finish(edit: Edit) -> None:
            self.done(Form.DialogCode.Accepted)
            record_issue(session, path, edit)

        def refuse(error: Exception) -> None:
            self.status.clear()
            self._enable()
            self.complain(error)

        self._stop()
        self._wording_timer.stop()
        for widget in (self.action, *self.words.values()):
            widget.setEnabled(False)
        self.status.setText(_("Writing the report"))
        write = partial(reports.issue, situation, worded, path, session.preferences.author)
        self._job = session.work(_("Writing the report"), write, finish, refuse)

    def done(self, result: int) -> None:
        """Cancel stops whatever is under way."""
        self._stop()
        self._scope_timer.stop()
        self._wording_timer.stop()
        self.preview.show_proof(None)
        super().done(result)
