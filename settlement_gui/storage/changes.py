"""The table of changes. A change is one edit or one undo, and is never altered."""

import platform
import secrets
import sqlite3
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from settlement_gui.domain.edit import Stamp


class Step(NamedTuple):
    label: str
    write: Callable[
        [sqlite3.Connection, int], bool
    ]  # under that change's id; False if there was nothing to write
    undoes: int | None = None


def ids(db: sqlite3.Connection) -> frozenset[int]:
    return frozenset(change for (change,) in db.execute("SELECT id FROM changes"))


def make(db: sqlite3.Connection, step: Step, author: str, path: Path) -> list[int]:
    """The new change's id, or none if it changed nothing."""
    change = secrets.randbits(62) + 1
    at = datetime.now().isoformat(" ", "seconds")
    copy = f"{platform.node()} · {path.name}"
    db.execute("SAVEPOINT step")
    db.execute(
        "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", (change, at, author, step.label, copy, step.undoes)
    )
    has_written = step.write(db, change)
    if not has_written:
        db.execute("ROLLBACK TO step")
    db.execute("RELEASE step")
    return [change] if has_written else []


def stamp(db: sqlite3.Connection, change: int) -> Stamp:
    copy, author, at = db.execute("SELECT copy, author, at FROM changes WHERE id = ?", [change]).fetchone()
    return Stamp(copy, author, datetime.fromisoformat(at))


def first_act(db: sqlite3.Connection, change: int) -> int:
    """The edit that a chain of undoing and redoing began with."""
    undoes = dict(db.execute("SELECT id, undoes FROM changes WHERE undoes IS NOT NULL").fetchall())
    while change in undoes:
        change = undoes.pop(change)
    return change
