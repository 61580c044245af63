"""Project files as other versions of the program would leave them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from settlement_gui.storage import blocks, format_1


def run_sql(path, statement, *given):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement, given).fetchall()


def format_of(path):
    return run_sql(path, "PRAGMA user_version")[0][0]


def released(name, folder):
    """A copy of a file that release 1.0.0 wrote."""
    return Path(shutil.copy(Path(__file__).with_name(f"{name}.pitproj"), folder))


def rewrite_as_format_1(path):
    """With the same history, so that a test can upgrade any project that it has built."""
    if format_of(path) == 1:
        return
    with closing(sqlite3.connect(path)) as new, closing(sqlite3.connect(":memory:")) as old:
        old.execute(f"PRAGMA application_id = {int.from_bytes(b'PITP')}")
        old.execute("PRAGMA user_version = 1")
        for statement in format_1.STATEMENTS:
            old.execute(statement)
        for table in ("project", "sources", "records", "issued"):
            rows = new.execute(f"SELECT * FROM {table}")
            old.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows)
        changes = new.execute("SELECT id, at, author, label FROM changes")
        old.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, NULL, NULL)", changes)
        rows = blocks.read(new)
        names = ("time", "point", "depth_mm", "change", "parent", *blocks.CONTENT, "block", "row")
        for *reading, block, row in zip(*(rows[name].tolist() for name in names), strict=True):
            source, note, cells = blocks.provenance(new, block)
            old.execute(
                "INSERT INTO readings VALUES (?, ?, ?, ?, ?, nullif(?, -1), ?, ?, ?, ?, ?, ?)",
                (*reading, source, cells[row] if cells else None, note or None),
            )
        old.commit()
        old.backup(new)


def stored_by_a_newer_version(path, kind, key, body):
    """One more change, which puts that record."""
    (change,) = run_sql(
        path, "INSERT INTO changes VALUES (abs(random()), '2030-01-01 08:00', '', '', '', NULL) RETURNING id"
    )[0]
    key = json.dumps(key, separators=(",", ":"))
    parents = run_sql(path, "SELECT change FROM records WHERE kind = ? AND key = ?", kind, key) or [(0,)]
    body = json.dumps(body, separators=(",", ":"), sort_keys=True)
    for (parent,) in parents:
        run_sql(path, "INSERT INTO records VALUES (?, ?, ?, ?, ?)", kind, key, change, parent, body)


def current_body(path, kind):
    query = "SELECT body FROM records WHERE kind = ?1 AND change NOT IN (SELECT parent FROM records WHERE kind = ?1)"
    return json.loads(run_sql(path, query, kind)[0][0])
