"""Rolling backups, kept in a folder beside the project file."""

import shutil
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.storage import failures, file, format_1, schema

KEPT_NEWEST = 5
KEPT_DAYS = 7  # and the last backup of this many days
_FAT_TICK = timedelta(seconds=2)  # a USB stick stamps files no finer
_STAMP = "%Y-%m-%d %H%M%S.%f"
_STAMP_PATTERN = "????-??-?? ??????.??????"


class Backup(NamedTuple):
    at: datetime
    path: Path


def backups_of(path: Path, with_kept: bool = False) -> list[Backup]:
    """Newest first. The files that an upgrade or a restore replaced are kept for good, under a prefix."""
    prefix = "*" if with_kept else ""
    found = _folder(path).glob(prefix + _STAMP_PATTERN + file.SUFFIX)
    backups = [Backup(datetime.strptime(kept.stem[-len(_STAMP_PATTERN) :], _STAMP), kept) for kept in found]
    return sorted(backups, reverse=True)


def back_up(path: Path, unless_within: timedelta | None = None) -> None:
    """Copy the project. Given a span, not if the newest backup is that recent or nothing has changed since."""
    earlier = backups_of(path)
    try:
        if unless_within is not None and earlier and _is_enough(earlier[0], path, unless_within):
            return
        file.copy(path, _new_path(path))
        last_of_day = {backup.at.date(): backup for backup in reversed(earlier)}
        kept = {*earlier[: KEPT_NEWEST - 1], *list(last_of_day.values())[-KEPT_DAYS:]}
        for stale in set(earlier) - kept:
            stale.path.unlink(missing_ok=True)
    except OSError as error:
        raise _no_backup(path, error) from error


def _is_enough(newest: Backup, path: Path, span: timedelta) -> bool:
    age = datetime.now() - newest.at
    if age < timedelta():  # the clock has been put back
        return False
    changed_at = datetime.fromtimestamp(path.stat().st_mtime)
    return age < span or changed_at < newest.at - _FAT_TICK


def restore(path: Path, backup: Backup) -> Path:
    """Put a backup in the project's place. The file that it replaces is kept, and its path returned."""
    file.verify(backup.path)
    replaced = _new_path(path, "replaced ")
    try:
        for old, kept in ((file.journal_of(path), file.journal_of(replaced)), (path, replaced)):
            if old.exists():
                shutil.copyfile(old, kept)
    except OSError as error:
        raise failures.unwritable(replaced, error) from error
    file.copy(backup.path, path)
    return replaced


def upgrade(path: Path) -> None:
    """Bring a file of format 1 to the present format, after a backup that is never rolled away."""
    with file.connected(path) as db:
        # Nobody may write between the reading and the replacing.
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.execute("BEGIN EXCLUSIVE")
        db.execute("UPDATE project SET uuid = ''")  # a trial, so that a read-only file gets no backup
        db.execute("ROLLBACK")
        if schema.format_of(db) == 1:
            file.replace(db, _new_path(path, "format 1 "))
            with closing(format_1.converted(db)) as converted:
                file.overwrite(converted, db, path)


def _new_path(path: Path, prefix: str = "") -> Path:
    try:
        _folder(path).mkdir(exist_ok=True)
    except OSError as error:
        raise _no_backup(path, error) from error
    return _folder(path) / f"{prefix}{datetime.now().strftime(_STAMP)}{file.SUFFIX}"


def _no_backup(path: Path, error: OSError) -> Refusal:
    return Refusal(_("No backup of {path} could be made: {cause}").format(path=path, cause=error.strerror))


def _folder(path: Path) -> Path:
    return path.with_name(path.name + ".backups")
