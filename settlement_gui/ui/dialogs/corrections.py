"""Exclude a reading, correct a benchmark shift, or link a replacement point. Each takes a reason, and is reversible."""

from collections.abc import Sequence
from datetime import datetime

from PySide6.QtWidgets import QWidget

from settlement_gui.domain.edit import Edit, ReadingKey
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import time_text
from settlement_gui.domain.site import Point
from settlement_gui.domain.table import Table
from settlement_gui.ui.dialogs.form import Form
from settlement_gui.ui.dialogs.table import show_table
from settlement_gui.ui.session import Session
from settlement_gui.workflows import editing


def exclude(parent: QWidget, session: Session, keys: Sequence[ReadingKey], is_excluded: bool) -> None:
    title = _("Exclude readings") if is_excluded else _("Restore readings")

    def submit() -> None:
        session.edit(editing.exclusion(session.live, keys, is_excluded, reason.text()))

    form = Form(parent, title, title, submit)
    form.explain(
        _(
            "An excluded reading keeps its value, and is left out of alerts and forecasts. An alarm that it raised stays open until it is closed."
        )
    )
    reason = form.text(_("Reason"))
    form.present()


def shift(
    parent: QWidget, session: Session, loop: Sequence[Point], selected: Sequence[Point], start: datetime
) -> None:
    def submit() -> None:
        offset = session.live.shown_sign(loop[0].item) * (amount.value or 0)
        chosen = list(dict.fromkeys(points.value))
        author = session.preferences.author
        session.edit(editing.benchmark_shift(session.live, chosen, start, offset, reason.text(), author))

    form = Form(parent, _("Correct a benchmark shift"), _("Correct"), submit)
    form.explain(
        _("The correction is added to the values from {time} on. The reported values are kept.").format(
            time=time_text(start)
        )
    )
    options = [
        (_("All {count} in the grid").format(count=len(set(loop))), loop),
        (_("The {count} selected").format(count=len(set(selected))), selected),
    ]
    points = form.pick(_("Points"), options, selected if len(selected) > 1 else loop)
    amount = form.number(_("Add ({unit})").format(unit=loop[0].item.unit), None, is_signed=True)
    reason = form.text(_("Reason"))
    form.present()


def link(parent: QWidget, session: Session, points: Sequence[Point], current: ReadingKey | None) -> None:
    def submit() -> None:
        author = session.preferences.author
        session.edit(editing.replacement(session.live, lost.value, new.value, reason.text(), author))

    if not points:
        return
    form = Form(parent, _("Link a replacement point"), _("Link"), submit)
    options = [(point.name, point) for point in dict.fromkeys(points)]
    form.explain(
        _(
            "The new point is reported from zero. The lost point's last total is added to it, so that the total carries on."
        )
    )
    lost = form.pick(_("Lost point"), options, current and session.site.points[current.point_id])
    new = form.pick(_("New point"), options, points[-1])
    reason = form.text(_("Reason"))
    form.present()


def review(parent: QWidget, session: Session) -> None:
    site = session.live
    rows = []
    for correction in site.corrections:
        pit, item, name = site.key_of(correction.point_id)
        lost = site.points.get(correction.replaces or 0)
        added = site.shown_sign(item) * correction.offset
        rows.append(
            (
                pit,
                name,
                correction.start,
                added,
                lost.name if lost else "",
                correction.reason,
                correction.author,
            )
        )

    def withdraw(chosen: list[int]) -> None:
        session.edit(Edit(_("Withdraw corrections"), remove=[site.corrections[row] for row in chosen]))

    headings = [_("Pit"), _("Point"), _("From"), _("Added"), _("Replaces"), _("Reason"), _("By")]
    show_table(parent, session, Table(_("Corrections in force"), headings, rows), "", _("Withdraw"), withdraw)
