"""Retire pits and points, and list or take back the retirements in force."""

from collections.abc import Sequence
from datetime import date, timedelta

from PySide6.QtWidgets import QWidget

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _, listed
from settlement_gui.domain.limits import Scope
from settlement_gui.domain.site import Pit, Point
from settlement_gui.domain.table import Table
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.dialogs.table import show_table
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import label
from settlement_gui.workflows import retiring
from settlement_gui.workflows.limits import scope_text


def retire(
    parent: QWidget,
    session: Session,
    pits: Sequence[Pit],
    points: Sequence[Point],
    last_day: date | None = None,
) -> None:
    """It offers the day after `last_day`, which is by default that of their last reading."""
    site = session.live
    if not pits and not points:
        session.failed.emit(Refusal(_("Select a pit or some points first.")))
        return
    last_days = retiring.last_days(site, pits, points)
    last_day = last_day or max(last_days.values(), default=None)

    def submit() -> None:
        shown_day = session.as_of
        edit = retiring.retired(pits, points, start.value, reason.text(), session.preferences.author)
        session.edit(edit, then=lambda: session.replay(shown_day))

    def name_the_exceptions() -> None:
        exceptions.setText(retiring.read_later_note(last_days, start.value))

    form = Form(parent, _("Retire"), _("Retire"), submit)
    form.explain(listed([*(pit.name for pit in pits), *(point.name for point in points)]), "strong")
    form.explain(
        _(
            "From that day they raise no alerts and are never overdue. One that is read again is assessed again."
        )
    )
    start = form.day(_("From"), last_day + timedelta(1) if last_day else site.today)
    reason = form.text(_("Reason"))
    exceptions = label(wraps=True)
    form.put(exceptions)
    start.dateChanged.connect(name_the_exceptions)
    name_the_exceptions()
    form.present()


def review(parent: QWidget, session: Session) -> None:
    site = session.live
    rows = [
        (
            scope_text(site, Scope(retirement.pit_id, retirement.point_id)),
            retirement.start,
            retirement.reason,
            retirement.author,
        )
        for retirement in site.retirements
    ]

    def resume(chosen: list[int]) -> None:
        session.edit(Edit(_("Resume monitoring"), remove=[site.retirements[row] for row in chosen]))

    table = Table(_("Retirements"), [_("For"), _("From"), _("Reason"), _("By")], rows)
    show_table(parent, session, table, action=_("Resume monitoring") if rows else "", act=resume)
