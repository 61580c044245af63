"""The SQLite file itself: its schema, transactions, and what its failures mean to a user."""

import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import N_, _

SUFFIX = ".pitproj"
FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"PITP")
_BUSY_TIMEOUT_S = 30

# docs/project-file.md explains each table. Opening compares this text, so it changes only with FORMAT.
_SCHEMA = (
    "CREATE TABLE project (uuid TEXT NOT NULL) STRICT",
    "CREATE TABLE changes (id INTEGER PRIMARY KEY, at TEXT NOT NULL, author TEXT NOT NULL,"
    " label TEXT NOT NULL, first_time INTEGER, last_time INTEGER) STRICT",
    "CREATE TABLE sources (id INTEGER PRIMARY KEY, file TEXT NOT NULL, sheet TEXT NOT NULL,"
    " digest TEXT NOT NULL) STRICT",
    "CREATE TABLE records (kind TEXT, key TEXT, change INTEGER REFERENCES changes, parent INTEGER,"
    " body TEXT, PRIMARY KEY (kind, key, change, parent)) STRICT, WITHOUT ROWID",
    "CREATE TABLE readings (time INTEGER, point INTEGER, depth_mm INTEGER,"
    " change INTEGER REFERENCES changes, parent INTEGER, status INTEGER, value REAL, level_m REAL,"
    " initial_level_m REAL, source INTEGER REFERENCES sources, cell TEXT, note TEXT,"
    " PRIMARY KEY (time, point, depth_mm, change, parent)) STRICT, WITHOUT ROWID",
    "CREATE TABLE issued (origin TEXT PRIMARY KEY, revision INTEGER NOT NULL, point_ids BLOB NOT NULL,"
    " bands BLOB NOT NULL) STRICT",
)

_UNREACHABLE = N_("{path} cannot be reached. If it is on a USB stick or a network drive, connect it again.")
_READ_ONLY = N_(
    "{path} is read-only, so the change was not saved. Save a copy in another folder and work on that."
)
_CAUSES = {
    sqlite3.SQLITE_FULL: N_(
        "The disk that holds {path} is full, so the change was not saved. Free some space."
    ),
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


@contextmanager
def _connected(path: Path, shown_as: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=_BUSY_TIMEOUT_S, isolation_level=None)) as db:
            db.execute("PRAGMA trusted_schema = OFF")
            yield db
    except sqlite3.DatabaseError as error:
        if isinstance(error, sqlite3.ProgrammingError | sqlite3.IntegrityError):
            raise
        cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        raise Refusal(_(cause).format(path=shown_as)) if cause else Damaged(shown_as) from error


@contextmanager
def transaction(
    path: Path, *, write: bool = False, checks_references: bool = False
) -> Iterator[sqlite3.Connection]:
    """All or nothing. The file is held only meanwhile, so it can be copied or unplugged between uses."""
    if not path.is_file():
        raise Refusal(_(_UNREACHABLE).format(path=path))
    with _connected(path, path) as db:
        db.execute(f"PRAGMA foreign_keys = {checks_references}")  # for rows that come from another file
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield db
        db.execute("COMMIT")


@contextmanager
def _replacing(path: Path) -> Iterator[sqlite3.Connection]:
    """A new database that takes the place of `path` only once it is whole."""
    draft = path.with_name(f"~{uuid.uuid4().hex[:8]}.tmp")
    try:
        with _connected(draft, path) as db:
            yield db
        os.replace(draft, path)
    except OSError as error:
        raise Refusal(
            _("{path} cannot be written: {cause}").format(path=path, cause=error.strerror)
        ) from error
    finally:
        if draft.exists():
            draft.unlink()


def create(path: Path) -> None:
    if not path.parent.is_dir():
        raise Refusal(_("There is no folder {path}.").format(path=path.parent))
    with _replacing(path) as db:
        db.execute("BEGIN")
        db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {FORMAT}")
        for statement in _SCHEMA:
            db.execute(statement)
        db.execute("INSERT INTO project VALUES (?)", (str(uuid.uuid4()),))
        db.execute("COMMIT")


def copy(path: Path, target: Path) -> None:
    with _replacing(target) as copied, transaction(path) as db:
        db.backup(copied)


def verify(path: Path) -> str:
    """Refuse anything but a sound project of a known format, without touching it. Returns its UUID."""
    if not path.is_file():
        raise Refusal(_("There is no project file {path}.").format(path=path))
    with transaction(path) as db:
        if db.execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
            raise Damaged(path)
        if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
            raise Refusal(
                _("{path} was saved by a newer version. Update this program to open it.").format(path=path)
            )
        # The exact schema also shuts out any trigger or view that a stranger's file might carry.
        schema = {sql for (sql,) in db.execute("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL")}
        if schema != set(_SCHEMA) or db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise Damaged(path)
        return str(db.execute("SELECT max(uuid) FROM project").fetchone()[0])
