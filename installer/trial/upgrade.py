"""A project made with an older release, which the new one must read whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from installer.trial.claims import expect, relay
from installer.trial.computer import Computer


class OlderProject:
    def __init__(self, computer: Computer) -> None:
        """Makes it with the release that is installed now: the simulated site, and a pit named in Chinese."""
        self._computer = computer
        folder = computer.drive / "旧 项目"
        self._path = folder / "demo.pitproj"
        self._untouched = folder / "原件.pitproj"
        readings = folder / "二号坑.csv"
        computer.terminal("settlement", "demo", folder)
        readings.write_text("pit,point,item,time,value\n二号坑,地表1,ground,2021-07-01,-1.5\n", "gb18030")
        computer.terminal("settlement", "import", self._path, readings)
        limit = ("--item", "ground", "--pit", "二号坑", "--total", "8")
        computer.terminal("settlement", "limits", self._path, *limit)
        computer.terminal("settlement", "forecast", self._path)  # which is kept for the track record
        self._readings = computer.table("settlement", "export", self._path)
        self._records = self._read_records()
        shutil.copy(self._path, self._untouched)
        expect("the older release writes format 1", _format_of(self._path), 1)
        expect("its project has readings", bool(self._readings))
        empty = [kind for kind, records in self._records.items() if not records]
        expect("its project has records of each kind that is compared", empty, [])

    def check_after_the_upgrade(self) -> None:
        readings = self._computer.table("settlement", "export", self._path)
        expect(f"its {len(self._readings):,} readings are as they were", _lost(self._readings, readings), [])
        records = self._read_records()
        for kind, before in self._records.items():
            expect(f"its {kind} ({len(before)}) are as they were", _lost(before, records[kind]), [])
        relay(self._computer.python("project_file", "upgrade", self._untouched))

    def _read_records(self) -> dict[str, list[Any]]:
        return json.loads(self._computer.python("records", self._path))


def _format_of(project: Path) -> int:
    with closing(sqlite3.connect(project)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def _lost(before: Any, after: Any, place: str = "") -> list[str]:
    """Where `after` differs from `before`. It may have fields that the older release did not know."""
    if isinstance(before, dict) and isinstance(after, dict):
        pairs = [(name, value, after.get(name, "missing")) for name, value in before.items()]
    elif isinstance(before, list) and isinstance(after, list):
        if len(before) != len(after):
            return [f"{place}: there were {len(before)}, and are {len(after)}"]
        pairs = [(index, value, after[index]) for index, value in enumerate(before)]
    else:
        return [] if before == after else [f"{place}: {before!r} became {after!r}"]
    return [loss for name, old, new in pairs for loss in _lost(old, new, f"{place}/{name}")]
