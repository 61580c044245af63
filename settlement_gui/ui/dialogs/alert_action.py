"""Acknowledge, note or close alerts, with a name."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from settlement_gui.domain.alert import Action, OpenAlert
from settlement_gui.domain.language import N_, _, ngettext
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.session import Session
from settlement_gui.workflows.assessing import acted

_TITLES = {
    Action.ACKNOWLEDGED: N_("Acknowledge"),
    Action.NOTED: N_("Note the action"),
    Action.CLOSED: N_("Close the alert"),
}


def act_on_alerts(parent: QWidget, session: Session, alerts: Sequence[OpenAlert], action: Action) -> None:
    """Nothing can be done to a day that is only being replayed."""
    if not alerts or session.as_of:
        return

    def submit() -> None:
        edit = acted(
            session.live, alerts, action, name.text(), text.toPlainText(), owner.text() if owner else ""
        )
        session.preferences.set("author", name.text().strip())
        session.edit(edit)

    title = _(_TITLES[action])
    form = Form(parent, title, title, submit)
    first = alerts[0].alert
    if len(alerts) == 1:
        form.explain(f"{session.site.points[first.key.point_id].name}: {first.reason}", "strong")
    else:
        form.explain(ngettext("{n} alert", "{n} alerts", len(alerts)).format(n=len(alerts)), "strong")
    name = form.text(_("Your name"), session.preferences.author)
    owner = None
    if action is Action.CLOSED:
        text = form.passage(_("Reason"))
        form.explain(_("A closed alert is raised again if it worsens."))
    else:
        text = form.passage(_("Action taken"))
        owner = form.text(_("Owner"))
        owner.setPlaceholderText(alerts[0].owner or _("Who is to deal with it, if not you"))
    form.present()
    text.setFocus()
