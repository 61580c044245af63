"""Rolling backups, kept in a folder beside the project file."""

import shutil
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.storage import file

KEPT_NEWEST = 5
KEPT_DAYS = 7  # and the last backup of this many days
_STAMP = "%Y-%m-%d %H%M%S.%f"


class Backup(NamedTuple):
    at: datetime
    path: Path


def backups_of(path: Path) -> list[Backup]:
    """Newest first."""
    found = _folder(path).glob("????-??-?? ??????.??????" + file.SUFFIX)
    return sorted((Backup(datetime.strptime(each.stem, _STAMP), each) for each in found), reverse=True)


def back_up(path: Path, unless_within: timedelta | None = None) -> None:
    """Copy the project. Given a span, not if the newest backup is that recent or nothing has changed since."""
    now, earlier = datetime.now(), backups_of(path)
    try:
        if unless_within is not None and earlier and earlier[0].at <= now:
            changed_at = datetime.fromtimestamp(path.stat().st_mtime)
            if changed_at < earlier[0].at - timedelta(seconds=2) or now - earlier[0].at < unless_within:
                return  # FAT stamps files to two seconds
        _folder(path).mkdir(exist_ok=True)
        file.copy(path, _folder(path) / (now.strftime(_STAMP) + file.SUFFIX))
        last_of_day = {backup.at.date(): backup for backup in reversed(earlier)}
        for stale in set(earlier[KEPT_NEWEST - 1 :]) - set(list(last_of_day.values())[-KEPT_DAYS:]):
            stale.path.unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(
            _("No backup of {path} could be made: {cause}").format(path=path, cause=error.strerror)
        ) from error


def restore(path: Path, backup: Backup) -> Path:
    """Put a backup in the project's place. The file that it replaces is kept, and its path returned."""
    file.verify(backup.path)
    replaced = _folder(path) / f"replaced {datetime.now().strftime(_STAMP)}{file.SUFFIX}"
    try:
        if path.exists():
            shutil.copyfile(path, replaced)
    except OSError as error:
        raise Refusal(
            _("{path} cannot be written: {cause}").format(path=replaced, cause=error.strerror)
        ) from error
    file.copy(backup.path, path)
    return replaced


def _folder(path: Path) -> Path:
    return path.with_name(path.name + ".backups")
