"""Where a reading came from: its raw observations, how they were reduced, and the file that brought them."""

from pathlib import PurePath

from PySide6.QtWidgets import QWidget

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import button
from settlement_gui.ui.widgets.choosers import ask_path
from settlement_gui.ui.widgets.grids import TableView
from settlement_gui.workflows import surveys, tracing


def show_trace(parent: QWidget, session: Session, title: str, trace: tracing.Trace) -> None:
    site = session.live

    def save() -> None:
        name = tracing.raw_file_name(trace.survey)
        if path := ask_path(form, _("Save the raw file…"), f"*{PurePath(name).suffix}", name, to_save=True):
            session.work(
                _("Saving"),
                lambda _progress: tracing.save_raw_file(site, trace.survey, path),
                lambda _none: session.informed.emit(_("Saved {path}").format(path=path)),
            )

    def ask_withdrawal() -> None:
        def withdraw() -> None:
            text = reason.text()
            if not text.strip():
                raise Refusal(_("Give the reason."))
            session.edit(lambda now: surveys.file_withdrawn(now, trace.survey.file_digest, text))

        form.reject()
        question = Form(parent, _("Withdraw a survey"), _("Withdraw"), withdraw)
        message = _("Every reading that {file} gave is taken back, and those counted from it are recomputed.")
        question.explain(message.format(file=trace.survey.file), "")
        reason = question.text(_("Reason"))
        question.present()

    form = Form(parent, title)
    form.explain(" › ".join(filter(None, (trace.survey.file, trace.survey.sheet))), "strong")
    form.explain(trace.working, "")
    for doubt in trace.doubts:
        form.explain(doubt, "error")
    table = TableView(session)
    table.show_table(trace.observations)
    form.put(table, 1)
    form.buttons.addButton(button(_("Save the raw file…"), save), form.buttons.ButtonRole.ResetRole)
    form.buttons.addButton(button(_("Withdraw the file…"), ask_withdrawal), form.buttons.ButtonRole.ResetRole)
    form.present(640, 400)
