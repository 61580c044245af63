"""What the user can say about raw files that cannot be stored as they are."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.ui.dialogs import calibration
from settlement_gui.ui.dialogs.form import Form, confirm
from settlement_gui.ui.pages.survey_desk import Desk
from settlement_gui.ui.session import Session
from settlement_gui.workflows import calibrating
from settlement_gui.workflows.today import CARRIED


def accept_failures(parent: QWidget, desk: Desk) -> None:
    def accept() -> None:
        if not reason.text().strip():
            raise Refusal(_("Give the reason."))
        desk.asked = replace(desk.asked, accept_reason=reason.text().strip())
        desk.check()

    form = Form(parent, _("Accept with a reason"), _("Accept"), accept)
    for failure in desk.view.failures:
        form.explain(failure, "")
    form.explain(
        _("These readings will be stored with your name and this reason. Measuring again is better.")
    )
    reason = form.text(_("Reason"))
    form.present()


def give_constants(parent: QWidget, session: Session, desk: Desk) -> None:
    """Points that only these files have are added first, since constants belong to points."""
    lacking = next((entry.point for entry in desk.view.entries if entry.lack), None)

    def show() -> None:
        calibration.edit_constants(parent, session, lacking)

    if new := desk.view.new_records:
        session.edit(Edit(_("Add points"), new), then=show)
    else:
        show()


def carry_totals_on(parent: QWidget, session: Session, desk: Desk) -> None:
    def carry_on() -> None:
        desk.asked = replace(desk.asked, carry_on=True)
        if of_stored_surveys := calibrating.totals_carried_on(session.live, point_ids):
            calibration.store(session, of_stored_surveys)
        desk.check()

    point_ids = [entry.point.id for entry in desk.view.entries if entry.lack in CARRIED]
    text = _(
        "This first raw survey will stand for each point's last reported total, so any movement between the two"
        " is lost. It is better to give the initial level, or to add the raw survey of that report."
    )
    confirm(parent, _("Carry totals on"), text, _("Carry on"), carry_on)
