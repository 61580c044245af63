"""Format 1, which held a row for each reading, and its conversion to the present format."""

import sqlite3
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from itertools import groupby
from operator import itemgetter

import numpy as np

from settlement_gui.domain.readings import Correction
from settlement_gui.storage import blocks, fields, kinds, ledger, records, schema
from settlement_gui.storage.blocks import WITHDRAWN, Provenance, Rows
from settlement_gui.storage.kinds import Key
from settlement_gui.storage.ledger import History, Revision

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
    for key, history in records.histories(old).items():
        history = [_in_order(revision) for revision in history]
        records.insert(new, _shifts_apart(key, history) if key.kind == Correction.KIND else {key: history})
    for (change, source, note), found in groupby(old.execute(_READINGS), itemgetter(0, 1, 2)):
        _change, _source, _note, cells, *columns = zip(*found, strict=True)
        rows = Rows.of(
            len(cells), block=0, row=np.arange(len(cells)), **dict(zip(_COLUMNS, columns, strict=True))
        )
        blocks.write(new, change, rows, [Provenance(source, note, cells)].__getitem__)
    new.execute("COMMIT")
    return new


def _in_order(revision: Revision) -> Revision:
    """With its fields in order of name."""
    body = revision.content
    return revision._replace(content=body and fields.joined(fields.split(body)))


def _shifts_apart(key: Key, history: History) -> records.Histories:
    """Format 1 added a benchmark shift at a replacement's first reading into its link, and lengthened the reason.

    A link's offset now follows the lost point, so such a shift becomes a correction of its own.
    """
    found = defaultdict(list)
    shift_key = None
    for revision in history:
        link, shift = _link_and_shift(key, revision, history)
        found[key].append(revision._replace(content=kinds.encoded(link)) if shift else revision)
        if shift:
            shift_key = kinds.key_of(shift)
            found[shift_key].append(revision._replace(content=kinds.encoded(shift)))
    if shift_key:
        shifted = {revision.change for revision in found[shift_key]}
        after = [revision for revision in history if revision.parent in shifted]
        found[shift_key] += [
            revision._replace(content=None) for revision in after if revision.change not in shifted
        ]
    return found


def _link_and_shift(
    key: Key, revision: Revision, history: History
) -> tuple[Correction | None, Correction | None]:
    whole = revision.content and kinds.decoded(key, revision.content).record
    if not whole or not whole.replaces:
        return None, None
    for earlier in ledger.oldest_first(ledger.before(history, revision.change)):
        link = earlier.content and kinds.decoded(key, earlier.content).record
        if link and link.replaces == whole.replaces and whole.reason.startswith(f"{link.reason}; "):
            shift = replace(
                whole,
                start=whole.start - timedelta(seconds=1),
                offset=round(whole.offset - link.offset, 6),
                reason=whole.reason.removeprefix(f"{link.reason}; "),
                replaces=None,
            )
            return link, shift
    return None, None
