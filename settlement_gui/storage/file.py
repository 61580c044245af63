"""The SQLite file itself: transactions, and putting a whole project in a file's place."""

import os
import sqlite3
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.storage import failures, format_1, schema
from settlement_gui.storage.failures import AlreadyExists, Damaged

SUFFIX = ".pitproj"
_BUSY_TIMEOUT_S = 30
_SCHEMAS = {1: format_1.STATEMENTS, schema.FORMAT: schema.STATEMENTS}


@contextmanager
def connected(path: Path, shown_as: Path | None = None) -> Iterator[sqlite3.Connection]:
    with (
        failures.explained(shown_as or path),
        closing(sqlite3.connect(path, timeout=_BUSY_TIMEOUT_S, isolation_level=None)) as db,
    ):
        db.execute("PRAGMA trusted_schema = OFF")
        db.execute("PRAGMA synchronous = EXTRA")  # with less, a power cut can undo the last commit
        yield db


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """All or nothing. The file is held only meanwhile, so it can be copied or unplugged between uses."""
    if not path.is_file():
        raise failures.unreachable(path)
    with connected(path) as db:
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        _require_known(db, path)
        yield db
        db.execute("COMMIT")


def _require_known(db: sqlite3.Connection, path: Path) -> None:
    """Checked at each use, since another file may have been copied over this one."""
    if db.execute("PRAGMA application_id").fetchone() != (schema.APPLICATION_ID,):
        raise Damaged(path)
    if schema.format_of(db) > schema.FORMAT:
        message = _("{path} was saved by a newer version. Update this program to open it.")
        raise Refusal(message.format(path=path))
    # SQLite reads the missing end of a last page as zeros, and does not complain.
    (page_count,) = db.execute("PRAGMA page_count").fetchone()
    (page_bytes,) = db.execute("PRAGMA page_size").fetchone()
    if path.stat().st_size < page_count * page_bytes:
        raise Damaged(path)
    # The exact schema also shuts out any trigger or view that a stranger's file might carry.
    found = {sql for (sql,) in db.execute("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL")}
    if found != set(_SCHEMAS.get(schema.format_of(db), ())):
        raise Damaged(path)


def verify(path: Path) -> str:
    """Refuse anything but a sound project of a known format, without touching it. Returns its UUID."""
    if not path.is_file():
        raise Refusal(_("There is no project file {path}.").format(path=path))
    with transaction(path) as db:
        if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise Damaged(path)
        return schema.uuid_of(db)


def is_sound(path: Path) -> bool:
    """Looking also takes back any write that was cut short."""
    try:
        return path.is_file() and bool(verify(path))
    except Damaged:
        return False


def journal_of(path: Path) -> Path:
    return path.with_name(path.name + "-journal")


def create(path: Path, replaces: bool = False) -> None:
    """Of two programs that create one project at once, one succeeds and the other gets `AlreadyExists`."""
    if not path.parent.is_dir():
        raise Refusal(_("There is no folder {path}.").format(path=path.parent))
    with closing(schema.empty_project(str(uuid.uuid4()))) as empty:
        if replaces:
            replace(empty, path)
        else:
            _through_draft(empty, path, _move_unless_taken)


def copy(path: Path, target: Path) -> None:
    with transaction(path) as db:
        replace(db, target)


def overwrite(source: sqlite3.Connection, target: sqlite3.Connection, path: Path) -> None:
    """One transaction of the target, whose file is `path`."""

    def give_up_if_busy(status: int, _remaining: int, _total: int) -> None:
        if status == sqlite3.SQLITE_BUSY:  # Python would otherwise try for ever
            raise failures.refusal_for(status, path)

    source.backup(target, progress=give_up_if_busy)


def replace(source: sqlite3.Connection, path: Path) -> None:
    """A sound project is replaced under SQLite's locks, since another program may be writing to it."""
    if is_sound(path):
        with connected(path) as target:
            overwrite(source, target, path)
    else:
        _through_draft(source, path, _move_over)


def _through_draft(source: sqlite3.Connection, path: Path, move: Callable[[Path, Path], None]) -> None:
    """The file appears under its name only once it is whole."""
    draft = path.with_name(f"~{uuid.uuid4().hex[:8]}.tmp")
    try:
        with connected(draft, path) as target:
            overwrite(source, target, path)
        move(draft, path)
    except FileExistsError:
        raise AlreadyExists(path) from None
    except OSError as error:
        raise failures.unwritable(path, error) from error
    finally:
        for leftover in (draft, journal_of(draft)):
            with suppress(OSError):
                leftover.unlink()


def _move_over(draft: Path, path: Path) -> None:
    journal_of(path).unlink(missing_ok=True)  # SQLite would roll the old file's journal into the new one
    os.replace(draft, path)


def _move_unless_taken(draft: Path, path: Path) -> None:
    orphan = journal_of(path)
    if orphan.exists() and not path.exists():
        orphan.unlink()
    try:
        os.link(draft, path)  # unlike a rename on Linux, it never overwrites
    except OSError:
        if path.exists():
            raise FileExistsError from None
        os.rename(draft, path)  # FAT has no links, and on Windows this never overwrites either
