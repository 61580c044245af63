"""What a failure of the project file means to a user."""

import errno
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import N_, _

_FULL_BELOW_BYTES = 1 << 20
_UNREACHABLE = N_("{path} cannot be reached. If it is on a USB stick or a network drive, connect it again.")
_FULL = N_("The disk that holds {path} is full, so the change was not saved. Free some space.")
_READ_ONLY = N_(
    "{path} is read-only, so the change was not saved. Save a copy in another folder and work on that."
)
_CAUSES = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_BUSY: N_("Another program is using {path}. Try again when it has finished."),
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_PERM: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _UNREACHABLE,
    sqlite3.SQLITE_IOERR: _UNREACHABLE,
}


class Damaged(Refusal):
    """The file cannot be read as a project. A backup may stand in for it."""

    def __init__(self, path: Path) -> None:
        super().__init__(_("{path} is damaged, or is not a project file.").format(path=path))
        self.path = path


class Inconsistent(Exception):
    """What the file holds contradicts itself."""


class AlreadyExists(Refusal):
    def __init__(self, path: Path) -> None:
        super().__init__(_("{path} exists, and was left alone. Choose another name.").format(path=path))


def unreachable(path: Path) -> Refusal:
    return Refusal(_(_UNREACHABLE).format(path=path))


def unwritable(path: Path, error: OSError) -> Refusal:
    if error.errno == errno.ENOSPC:
        return Refusal(_(_FULL).format(path=path))
    return Refusal(_("{path} cannot be written: {cause}").format(path=path, cause=error.strerror))


def refusal_for(code: int, path: Path) -> Refusal:
    """`code` is SQLite's extended result code."""
    cause = _CAUSES.get(code & 0xFF)
    if not cause:
        return Damaged(path)
    # SQLite says only "I/O error" of a quota or a size limit, and "cannot open" of a journal with no room.
    if cause is _UNREACHABLE and path.parent.is_dir():
        has_no_room = shutil.disk_usage(path.parent).free < _FULL_BELOW_BYTES
        if has_no_room or code == sqlite3.SQLITE_IOERR_WRITE:
            cause = _FULL
    return Refusal(_(cause).format(path=path))


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
        raise
    except sqlite3.DatabaseError as error:
        raise refusal_for(getattr(error, "sqlite_errorcode", 0), path) from error
    except (Inconsistent, zlib.error) as error:
        raise Damaged(path) from error


@contextmanager
def parsing() -> Iterator[None]:
    """For stored text or bytes that every version writes alike."""
    try:
        yield
    except (msgspec.DecodeError, ValueError, LookupError) as error:
        raise Inconsistent from error
