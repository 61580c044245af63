"""Acknowledge, note or close alerts, with a name."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from settlement_gui.domain.alert import Action, OpenAlert
from settlement_gui.domain.language import _, ngettext
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.session import Session
from settlement_gui.workflows.assessing import acted


def act_on_alerts(parent: QWidget, session: Session, alerts: Sequence[OpenAlert], action: Action) -> None:
    def submit() -> None:
        edit = acted(session.live, alerts, action, name.text(), text.toPlainText())
        session.preferences.set("author", name.text().strip())
        session.edit(edit)

    title = {
        Action.ACKNOWLEDGED: _("Acknowledge"),
        Action.NOTED: _("Note the action"),
        Action.CLOSED: _("Close the alert"),
    }[action]
    form, first = Form(parent, title, title, submit), alerts[0].alert
    one = f"{session.site.points[first.key.point_id].name}: {first.reason}"
    form.explain(
        one if len(alerts) == 1 else ngettext("{n} alert", "{n} alerts", len(alerts)).format(n=len(alerts)),
        "strong",
    )
    name = form.text(_("Your name"), session.preferences.author)
    text = form.passage(_("Reason") if action is Action.CLOSED else _("Action taken"))
    if action is Action.CLOSED:
        form.explain(_("A closed alert is raised again if it worsens."))
    form.present()
    text.setFocus()
