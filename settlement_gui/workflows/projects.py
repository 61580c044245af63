"""Opening, creating, backing up and merging project files."""

import getpass
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np

from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.history import History
from settlement_gui.storage.backups import back_up
from settlement_gui.storage.project import Project

BACKUP_INTERVAL = timedelta(hours=1)


def login_name() -> str:
    """Who made a change, where nobody has given a name."""
    with suppress(OSError, KeyError, ImportError):
        return getpass.getuser()
    return ""


@dataclass(frozen=True)
class MergeReceipt:
    before: Snapshot
    after: Snapshot

    def __str__(self) -> str:
        before = self.before
        after = self.after
        if after.revision == before.revision:
            return _("The other copy has nothing new.")
        held = History().including(before.readings).at(after.readings)
        is_new = np.isnat(held.time)
        is_same = (held.status == after.readings.status) & np.isclose(
            held.value, after.readings.value, 0, 1e-9, True
        )
        return _(
            "Merged {changes:,} changes. Readings: {new:,} new, {revised:,} revised, {removed:,} removed."
            " New points: {points:,}. Conflicts to settle: {conflicts:,}."
        ).format(
            changes=after.revision - before.revision,
            new=is_new.sum(),
            revised=(~is_new & ~is_same).sum(),
            removed=len(before.readings) - (~is_new).sum(),
            points=len(after.points.keys() - before.points.keys()),
            conflicts=len(after.conflicts),
        )


def merge(project: Project, other_path: Path) -> MergeReceipt:
    """A merge cannot be undone, so a backup is made first."""
    from settlement_gui.workflows.surveys import reconcile  # slow to import

    other = Project(other_path, upgrades=False)  # its laptop may still run the older version
    project.require_copy(other)
    before = project.snapshot()
    back_up(project.path)
    project.merge(other)
    reconcile(project, before, other, login_name())
    return MergeReceipt(before, project.snapshot())
