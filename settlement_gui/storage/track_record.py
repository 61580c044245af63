"""The forecasts that were issued, kept so that they can be scored when the readings arrive."""

import sqlite3
from datetime import date

import numpy as np

from settlement_gui.domain.forecast import TRACKED_HORIZONS_DAYS, IssuedForecast

# Of two forecasts from one day, the one that knew more is kept.
_INSERT = (
    "INSERT INTO issued VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE"
    " SET (revision, point_ids, bands) = (excluded.revision, excluded.point_ids, excluded.bands)"
    " WHERE (excluded.revision, excluded.bands) > (revision, bands)"
)


def keep(db: sqlite3.Connection, issued: IssuedForecast, revision: int) -> None:
    origin = str(issued.origin)
    point_ids = np.array(issued.point_ids, "<i8").tobytes()
    bands = issued.bands_mm.astype("<f4").tobytes()
    if not db.execute("SELECT 1 FROM issued WHERE origin = ? AND bands = ?", (origin, bands)).fetchone():
        db.execute(_INSERT, (origin, revision, point_ids, bands))


def read(db: sqlite3.Connection) -> list[IssuedForecast]:
    return [
        IssuedForecast(
            date.fromisoformat(origin),
            np.frombuffer(point_ids, "<i8"),
            np.frombuffer(bands, "<f4").reshape(-1, len(TRACKED_HORIZONS_DAYS), 3),
        )
        for origin, point_ids, bands in db.execute("SELECT origin, point_ids, bands FROM issued ORDER BY 1")
    ]


def copy(theirs: sqlite3.Connection, ours: sqlite3.Connection) -> None:
    ours.executemany(_INSERT, theirs.execute("SELECT * FROM issued"))
