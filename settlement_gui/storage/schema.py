"""The tables of the present format. docs/project-file.md explains each."""

import sqlite3

FORMAT = 2
APPLICATION_ID = int.from_bytes(b"PITP")

# Opening compares this text, so it changes only with FORMAT.
STATEMENTS = (
    "CREATE TABLE project (uuid TEXT NOT NULL) STRICT",
    "CREATE TABLE changes (id INTEGER PRIMARY KEY, at TEXT NOT NULL, author TEXT NOT NULL,"
    " label TEXT NOT NULL, copy TEXT NOT NULL, undoes INTEGER) STRICT",
    "CREATE TABLE sources (id INTEGER PRIMARY KEY, file TEXT NOT NULL, sheet TEXT NOT NULL,"
    " digest TEXT NOT NULL) STRICT",
    "CREATE TABLE records (kind TEXT, key TEXT, change INTEGER REFERENCES changes, parent INTEGER,"
    " body TEXT, PRIMARY KEY (kind, key, change, parent)) STRICT, WITHOUT ROWID",
    "CREATE INDEX records_by_change ON records (change)",
    "CREATE TABLE blocks (id INTEGER PRIMARY KEY, change INTEGER NOT NULL REFERENCES changes,"
    " first_time INTEGER NOT NULL, last_time INTEGER NOT NULL, source INTEGER REFERENCES sources,"
    " note TEXT NOT NULL, readings BLOB NOT NULL, cells BLOB NOT NULL) STRICT",
    "CREATE INDEX blocks_by_time ON blocks (last_time, first_time, change)",
    "CREATE TABLE attachments (digest TEXT PRIMARY KEY, data BLOB NOT NULL) STRICT",
    "CREATE TABLE issued (origin TEXT PRIMARY KEY, revision INTEGER NOT NULL, point_ids BLOB NOT NULL,"
    " bands BLOB NOT NULL) STRICT",
)

AMONG = "IN (SELECT value FROM json_each(?))"  # takes a JSON list


def format_of(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def empty_project(uuid: str) -> sqlite3.Connection:
    """In memory."""
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT}")
    for statement in STATEMENTS:
        db.execute(statement)
    db.execute("INSERT INTO project VALUES (?)", [uuid])
    return db


def uuid_of(db: sqlite3.Connection) -> str:
    return str(db.execute("SELECT max(uuid) FROM project").fetchone()[0])
