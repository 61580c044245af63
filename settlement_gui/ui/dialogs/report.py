"""The daily report, a report for a period, and an alert's bulletin."""

from datetime import timedelta
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QWidget

from settlement_gui.domain.alert import OpenAlert
from settlement_gui.domain.language import _
from settlement_gui.reporting.content import HEAD_FIELDS, suggested_verdict
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.choosers import ask_path, file_name
from settlement_gui.workflows import reports


def _suggested_path(session: Session, name: str) -> Path:
    folder = session.preferences.get("report_folder") or (
        session.project.path.parent if session.project else ""
    )
    return Path(folder) / file_name(name)


def _announce(session: Session, path: Path, opens: bool) -> None:
    session.preferences.set("report_folder", str(path.parent))
    session.informed.emit(_("Saved {path}").format(path=path))
    if opens:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(path)))


class ReportDialog(Form):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, _("Daily report"), _("Save the report…"))
        self._session, site = session, session.site
        day, head = site.last_day or site.today, site.stored.get("report/head", {})
        self.period = self.pick(
            _("Covering"),
            [(_("One day"), 0), (_("A week"), 6), (_("A month"), 29), (_("Other dates"), None)],
            0,
        )
        self.first, self.last = self.day(_("From"), day), self.day(_("Date"), day)
        self.format = self.pick(
            _("Format"),
            [(_("PDF, for signing"), ".pdf"), (_("Excel workbook"), ".xlsx")],
            session.preferences.get("report_format"),
        )
        self.head = {name: self.text(_(text), str(head.get(name, ""))) for name, text in HEAD_FIELDS.items()}
        self.verdict = self.passage(_("Analysis and verdict"))
        self.opens = self.add(
            "",
            QCheckBox(
                _("Open it when it is saved"), checked=session.preferences.get("opens_report", "yes") == "yes"
            ),
        )
        for changed in (self.period.currentIndexChanged, self.first.dateChanged, self.last.dateChanged):
            changed.connect(self._follow_dates)
        self._follow_dates()

    def _follow_dates(self) -> None:
        self.first.setEnabled(self.period.value is None)
        if self.period.value is not None:
            self.first.value = self.last.value - timedelta(self.period.value)
        is_shown_day = self.last.value == self._session.site.last_day
        self.verdict.setPlaceholderText(
            suggested_verdict(self._session.assessment.standings) if is_shown_day else ""
        )
        if not self.verdict.document().isModified():
            self.verdict.setPlainText(
                reports.stored_verdict(self._session.live, self.first.value, self.last.value)
            )

    def accept(self) -> None:
        session, first, last, suffix = self._session, self.first.value, self.last.value, self.format.value
        if not self.attempt(lambda: reports.require_readings(session.live, first, last)):
            return
        name = f"{_('Daily report') if first == last else _('Report')} {last}{suffix}"
        if not (
            path := ask_path(
                self,
                _("Save the report…"),
                f"{self.format.currentText()} (*{suffix})",
                _suggested_path(session, name),
                to_save=True,
            )
        ):
            return
        opens, verdict, head = (
            self.opens.isChecked(),
            self.verdict.toPlainText().strip(),
            {key: edit.text().strip() for key, edit in self.head.items()},
        )
        session.preferences.set("report_format", suffix)
        session.preferences.set("opens_report", "yes" if opens else "no")
        edit = reports.report_edit(first, last, verdict, head)
        site = reports.with_wording(
            session.live, edit
        )  # so that a read-only project can still be reported on
        session.edit(edit)
        session.work(
            _("Writing the report"),
            lambda progress: reports.write_report(site, first, last, path, progress),
            lambda _none: _announce(session, path, opens),
        )
        super().accept()


def save_bulletin(parent: QWidget, session: Session, alert: OpenAlert) -> None:
    site, day = session.live, session.assessment.day or session.site.today
    name = f"{_('Alert bulletin')} {site.points[alert.alert.key.point_id].name} {day}.pdf"
    if path := ask_path(
        parent, _("Alert bulletin"), "PDF (*.pdf)", _suggested_path(session, name), to_save=True
    ):
        opens = session.preferences.get("opens_report", "yes") == "yes"
        session.work(
            _("Writing the report"),
            lambda progress: reports.write_bulletin(site, day, alert, path, progress),
            lambda _none: _announce(session, path, opens),
        )
