"""Restore a backup, and settle what merged copies disagree on."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.table import Table
from settlement_gui.storage.backups import backups_of, restore
from settlement_gui.storage.project import Project
from settlement_gui.ui.dialogs.table import show_table
from settlement_gui.ui.session import Session
from settlement_gui.workflows import conflicts


def offer_backups(parent: QWidget, session: Session, path: Path, preamble: str = "") -> None:
    backups = backups_of(path, with_kept=True)
    if not backups:
        return session.failed.emit(Refusal(f"{preamble} {_('There is no backup of it yet.')}".strip()))

    def restore_chosen(rows: list[int]) -> None:
        def restored() -> Project:
            restore(path, backups[rows[0]])
            return Project(path)

        session.open(restored)

    rows = [(at.replace(microsecond=0), kept.stat().st_size / 1e6, kept.name) for at, kept in backups]
    table = Table(_("Restore a backup"), [_("Made"), _("Size (MB)"), _("File")], rows, decimals=1)
    note = _("The present file is kept in the backup folder, so nothing is lost by restoring.")
    return show_table(parent, session, table, f"{preamble} {note}".strip(), _("Restore"), restore_chosen)


def settle_conflicts(parent: QWidget, session: Session) -> None:
    versions = conflicts.versions_in_dispute(session.live)

    def keep(rows: list[int]) -> None:
        chosen = [versions[row] for row in rows]
        conflicts.require_one_of_each(chosen)
        session.edit(partial(conflicts.kept, chosen))

    note = _(
        "The two copies changed the same thing. Select each version to keep; the other stays in the history."
    )
    show_table(parent, session, conflicts.conflicts_table(session.live), note, _("Keep"), keep, width=980)
