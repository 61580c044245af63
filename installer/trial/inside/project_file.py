"""`project_file share PROJECT FOLDER | upgrade PROJECT`: what rests on the system's own locks, links and renames."""

import shutil
import sqlite3
import stat
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import Barrier, synchronize
from pathlib import Path

from installer.trial.claims import expect
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.site import Pit
from settlement_gui.storage import file, schema
from settlement_gui.storage.project import Project

_RACES = 10  # since one race may be won without a collision
_start: synchronize.Barrier  # in each creator: lets both go at the same moment


def summary(path: Path) -> tuple[list[str], int]:
    site = Project(path, upgrades=False).snapshot()
    return [pit.name for pit in site.pits.values()], len(site.readings)


def format_of(path: Path) -> int:
    with closing(sqlite3.connect(path)) as db:
        return schema.format_of(db)


def save_copies(path: Path, folder: Path) -> None:
    project = Project(path)
    wanted = summary(path)

    other = Project.create(folder / "另一个.pitproj")
    with closing(sqlite3.connect(other.path)) as db:  # Windows renames nothing over an open file
        schema.format_of(db)
        project.save_copy(other.path)
    expect("a copy replaces a project that is open elsewhere", summary(other.path), wanted)

    interrupted = folder / "中断.pitproj"
    _leave_a_hot_journal(interrupted)
    project.save_copy(interrupted)
    expect("a copy replaces a project whose last write was cut short", summary(interrupted), wanted)

    damaged = folder / "损坏.pitproj"
    damaged.write_text("Not a project.")
    project.save_copy(damaged)
    expect("a copy replaces a damaged file", summary(damaged), wanted)


def _leave_a_hot_journal(path: Path) -> None:
    writing = Project.create(path.with_stem("写入中")).path
    with closing(sqlite3.connect(writing)) as db:
        db.execute("PRAGMA cache_size = 1")  # so that the write reaches the file before it is committed
        db.execute("BEGIN")
        db.execute("CREATE TABLE filler AS SELECT zeroblob(1000000)")
        shutil.copy(writing, path)
        shutil.copy(file.journal_of(writing), file.journal_of(path))


def _share_the_start(start: synchronize.Barrier) -> None:
    global _start
    _start = start


def _create_with_a_pit(path: Path, number: int) -> None:
    _start.wait(timeout=60)
    Project.open_or_create(path).apply([Edit("Add a pit", put=[Pit(number, f"P{number}")])])


def create_at_once(folder: Path) -> None:
    paths = [folder / f"同时 {race}.pitproj" for race in range(_RACES)]
    with ProcessPoolExecutor(2, initializer=_share_the_start, initargs=(Barrier(2),)) as creators:
        for path in paths:
            list(creators.map(_create_with_a_pit, [path, path], [1, 2]))
    pits = [summary(path)[0] for path in paths]
    expect("two programs that create one project both keep their work", pits, [["P1", "P2"]] * _RACES)


def share(path: Path, folder: Path) -> None:
    folder.mkdir()
    save_copies(path, folder)
    create_at_once(folder)
    expect("no draft or journal is left", {left.suffix for left in folder.iterdir()}, {file.SUFFIX})


def upgrade(path: Path) -> None:
    wanted = summary(path)
    path.chmod(stat.S_IREAD)
    Project(path)
    path.chmod(stat.S_IREAD | stat.S_IWRITE)
    expect("a read-only project stays in format 1", format_of(path), 1)
    Project(path)
    expect("opening upgrades it once it can be written", format_of(path), schema.FORMAT)
    expect("it has the same pits and readings", summary(path), wanted)
    backups = list(path.with_name(path.name + ".backups").glob("format 1 *"))
    expect("one backup is kept in format 1", [format_of(backup) for backup in backups], [1])
    expect("the backup is whole", summary(backups[0]), wanted)


if __name__ == "__main__":
    trials: dict[str, Callable[..., None]] = {"share": share, "upgrade": upgrade}
    trials[sys.argv[1]](*map(Path, sys.argv[2:]))
