"""Restore a backup, and settle what merged copies disagree on."""

from dataclasses import fields
from pathlib import Path

from PySide6.QtWidgets import QWidget

from settlement_gui.domain.edit import ReadingConflict, RecordConflict
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Correction, Status, time_text
from settlement_gui.domain.record import Record
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.site import Pit, Point, StrutLevel
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table
from settlement_gui.domain.works import LogEntry
from settlement_gui.storage.backups import backups_of, restore
from settlement_gui.storage.project import Project
from settlement_gui.ui.dialogs.table import show_table
from settlement_gui.ui.session import Session
from settlement_gui.workflows.editing import settled


def offer_backups(parent: QWidget, session: Session, path: Path, preamble: str = "") -> None:
    backups = backups_of(path)
    if not backups:
        return session.failed.emit(Refusal(f"{preamble} {_('There is no backup of it yet.')}".strip()))

    def restore_chosen(rows: list[int]) -> None:
        def restored() -> Project:
            restore(path, backups[rows[0]])
            return Project(path)

        session.open(restored)

    table = Table(
        _("Restore a backup"),
        [_("Made"), _("Size (MB)")],
        [(each.at.replace(microsecond=0), each.path.stat().st_size / 1e6) for each in backups],
        1,
    )
    note = _("The present file is kept in the backup folder, so nothing is lost by restoring.")
    return show_table(parent, session, table, f"{preamble} {note}".strip(), _("Restore"), restore_chosen)


def settle_conflicts(parent: QWidget, session: Session) -> None:
    site = session.live
    choices = [
        (conflict, version) for conflict in site.conflicts for version in range(len(conflict.versions))
    ]

    def keep(rows: list[int]) -> None:
        if len({id(choices[row][0]) for row in rows}) < len(rows):
            raise Refusal(_("Choose one version of each."))
        session.edit(*(settled(*choices[row]) for row in rows))

    table = Table(
        _("Conflicts"), [_("What"), _("Version")], [_described(site, *choice) for choice in choices]
    )
    show_table(
        parent,
        session,
        table,
        _(
            "The two copies changed the same thing. Select each version to keep; the other stays in the history."
        ),
        _("Keep"),
        keep,
    )


def _described(site: Snapshot, conflict: ReadingConflict | RecordConflict, version: int) -> tuple[str, str]:
    if isinstance(conflict, ReadingConflict):
        (pit, item, name), one = site.key_of(conflict.key.point_id), conflict.versions[version : version + 1]
        value = (
            f"{site.shown_sign(item) * one.value[0]:g} {item.unit} " if one.value[0] == one.value[0] else ""
        )
        depth = "" if conflict.key.depth_m is None else f" {conflict.key.depth_m:g} m"
        return f"{name}{depth} · {pit} · {time_text(conflict.key.time)}", value + Status(one.status[0]).label
    record = conflict.versions[version]
    differing = [
        each.name
        for each in fields(record)
        if len({repr(getattr(other, each.name)) for other in conflict.versions}) > 1
    ]
    values = {
        name: site.pits[value].name if name == "pit_id" and value in site.pits else value
        for name in differing
        for value in [getattr(record, name)]
    }
    return _subject(site, record), "; ".join(
        f"{name.removesuffix('_id')} = {'—' if value is None else str(value)[:80]}"
        for name, value in values.items()
    )


def _subject(site: Snapshot, record: Record) -> str:
    thing = site.points.get(getattr(record, "point_id", 0)) or site.pits.get(getattr(record, "pit_id", 0))
    place = thing.name if thing else _("Whole site")
    match record:
        case Pit() | Point():
            return (site.pits.get(record.id) or site.points.get(record.id) or record).name
        case ControlValue():
            return f"{_('Control value')} · {record.item.label} · {place}"
        case LogEntry():
            return f"{_('Works')} · {place} · {record.day}"
        case StrutLevel():
            return f"{_('Strut level')} {record.number} · {place}"
        case Correction():
            return f"{_('Correct a benchmark shift')} · {place}"
    return f"{_('Project settings')} · {record.name if isinstance(record, Setting) else ''}"
