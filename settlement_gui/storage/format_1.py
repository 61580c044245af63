"""Format 1, which held a row for each reading, and its conversion to the present format."""

import sqlite3
from itertools import groupby
from operator import itemgetter

import numpy as np

from settlement_gui.storage import blocks, fields, schema
from settlement_gui.storage.blocks import WITHDRAWN, Provenance, Rows

STATEMENTS = (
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

# Format 1 told an undo from an edit only by its label. What it undid is the parent of the records that it wrote.
_CHANGES = """
    WITH links AS (SELECT change, parent, count(*) AS count FROM records WHERE parent != 0 GROUP BY 1, 2),
    likeliest AS (SELECT change, parent, max(count) FROM links GROUP BY 1)
    SELECT id, at, author, label, '', iif(label GLOB 'Undo*' OR label GLOB '撤销*', parent, NULL)
    FROM changes LEFT JOIN likeliest ON change = id
"""
_COLUMNS = ("point", "time", "depth_mm", "parent", "status", "value", "level_m", "initial_level_m")
_READINGS = f"""
    SELECT change, source, ifnull(note, ''), ifnull(cell, ''),
    point, time, depth_mm, parent, ifnull(status, {WITHDRAWN}), value, level_m, initial_level_m
    FROM readings ORDER BY 1, 2, 3
"""


def converted(old: sqlite3.Connection) -> sqlite3.Connection:
    """In memory. Every change keeps its id, so copies that are converted apart still merge."""
    new = schema.empty_project(schema.uuid_of(old))
    new.execute("BEGIN")
    new.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", old.execute(_CHANGES))
    for table in ("sources", "issued"):
        new.executemany(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", old.execute(f"SELECT * FROM {table}"))
    for *key, body in old.execute("SELECT * FROM records"):
        new.execute(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?)", (*key, body and fields.joined(fields.split(body)))
        )
    for (change, source, note), found in groupby(old.execute(_READINGS), itemgetter(0, 1, 2)):
        _change, _source, _note, cells, *columns = zip(*found, strict=True)
        rows = Rows.of(
            len(cells), block=0, row=np.arange(len(cells)), **dict(zip(_COLUMNS, columns, strict=True))
        )
        blocks.write(new, change, rows, [Provenance(source, note, cells)].__getitem__)
    new.execute("COMMIT")
    return new
