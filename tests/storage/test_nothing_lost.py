import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pytest

from settlement_gui.domain.alert import Action
from settlement_gui.domain.edit import Batch, Edit, ReadingKey
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.readings import Status
from settlement_gui.domain.site import PointKey, Soil
from settlement_gui.domain.works import Stage
from settlement_gui.storage import backups
from settlement_gui.storage.file import Damaged
from settlement_gui.storage.project import Project
from tests.sites import contents, day, history_workbook, point, readings, site, stored

MORE = Edit("More", batches=[Batch(readings(point("P1"), -np.arange(3000.0) / 100))])


@pytest.fixture
def project(tmp_path):
    return stored(site({"P1": [-1, -2]}), tmp_path / "site.pitproj")


def on_connecting(monkeypatch, statement):
    connect = sqlite3.connect

    def connected(*given, **named):
        db = connect(*given, **named)
        db.execute(statement)
        return db

    monkeypatch.setattr(sqlite3, "connect", connected)


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(statement)


# Dies, with no clean-up, after a given number of SQLite steps. The tiny cache makes it write to the file early.
DYING = """
import os, sqlite3, sys
from pathlib import Path
from settlement_gui import cli
from settlement_gui.domain.edit import Edit
from settlement_gui.storage.project import Project
steps, connect, last, words = [0], sqlite3.connect, int(sys.argv[1]), sys.argv[2:]
def step():
    steps[0] += 1
    if steps[0] == last:
        os._exit(9)
def connected(*given, **named):
    db = connect(*given, **named)
    db.execute("PRAGMA cache_size = 2")
    db.set_trace_callback(lambda sql: step() if sql.startswith(("INSERT", "UPDATE", "COMMIT")) else None)
    return db
sqlite3.connect = connected
if words[0] == "edit":
    project = Project(Path(words[1]))
    project.apply([Edit("Remove", remove=list(project.snapshot().points.values()))])
else:
    cli.main(words)
print(steps[0])
"""


@pytest.mark.parametrize("action", ["import", "edit", "merge"])
def test_a_process_killed_at_any_moment_leaves_all_or_nothing(action, project, tmp_path):
    other = Project(shutil.copy(project.path, tmp_path / "other.pitproj"))
    (project if action == "edit" else other).apply([MORE])
    arguments = {
        "import": [history_workbook(tmp_path / "history.xlsx", days=400)],
        "edit": [],
        "merge": [other.path],
    }[action]

    def after(steps):
        path = shutil.copy(project.path, tmp_path / f"{steps}.pitproj")
        done = subprocess.run(
            [sys.executable, "-c", DYING, str(steps), action, path, *arguments],
            capture_output=True,
            text=True,
        )
        was_mid_write = Path(f"{path}-journal").exists()
        return done, was_mid_write, contents(Project(path).snapshot())

    before, (whole_run, _, whole) = contents(project.snapshot()), after(0)
    assert whole != before
    for steps in random.Random(1).sample(range(2, int(whole_run.stdout.split()[-1])), 3):
        done, was_mid_write, found = after(steps)
        assert (done.returncode, was_mid_write) == (9, True)
        assert found == before


def test_writers_at_the_same_time_lose_nothing(project, tmp_path):
    commands = []
    for number in range(3):
        path = tmp_path / f"{number}.csv"
        path.write_text(
            "pit,point,item,time,value\n" + "".join(f"A,N{number},ground,{day(n)},{-n}\n" for n in range(20))
        )
        commands.append(
            subprocess.Popen(
                [sys.executable, "-m", "settlement_gui.cli", "import", project.path, path],
                stdout=subprocess.DEVNULL,
            )
        )
    project.apply([MORE])
    assert [command.wait() for command in commands] == [0, 0, 0]
    assert len(project.snapshot().readings) == 3060


@pytest.mark.parametrize(
    ("statement", "cause"),
    [("PRAGMA max_page_count = 12", "is full"), ("PRAGMA query_only = ON", "read-only")],
)
def test_a_full_disk_or_a_read_only_file_is_named_and_changes_nothing(project, monkeypatch, statement, cause):
    before = contents(project.snapshot())
    on_connecting(monkeypatch, statement)
    with pytest.raises(Refusal, match=cause):
        project.apply([MORE])
    assert contents(Project(project.path).snapshot()) == before


def test_a_stick_pulled_out_is_named_and_work_goes_on_when_it_is_back(project):
    away = project.path.rename(project.path.with_name("away"))
    with pytest.raises(Refusal, match="cannot be reached"):
        project.apply([MORE])
    assert not project.path.exists()
    away.rename(project.path)
    assert project.apply([MORE])


def test_a_newer_format_is_refused_untouched(project):
    run_sql(project.path, "PRAGMA user_version = 3")
    before = project.path.read_bytes()
    with pytest.raises(Refusal, match="newer version"):
        Project(project.path)
    assert project.path.read_bytes() == before


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE TRIGGER t AFTER INSERT ON changes BEGIN DELETE FROM blocks; END",
        'UPDATE records SET body = \'{"id": "__import__"}\'',
        "UPDATE records SET kind = 'os.system' WHERE kind = 'pit'",
    ],
)
def test_a_file_with_anything_foreign_in_it_is_not_opened(project, statement):
    run_sql(project.path, statement)
    with pytest.raises(Damaged):
        Project(project.path).snapshot()


def test_damage_is_noticed_and_a_backup_restores_the_project(project):
    project.apply([MORE])
    whole = contents(project.snapshot())
    backups.back_up(project.path)
    with project.path.open("r+b") as file:
        file.seek(-3 * 4096, os.SEEK_END)
        file.write(b"\xff" * 4096)
    damaged = project.path.read_bytes()
    with pytest.raises(Damaged):
        Project(project.path)
    kept = backups.restore(project.path, backups.backups_of(project.path)[0])
    assert (contents(Project(project.path).snapshot()), kept.read_bytes()) == (whole, damaged)


def test_backups_roll(project):
    for value in range(backups.KEPT_NEWEST + 3):
        project.apply([Edit("Enter", batches=[Batch(readings(point("P1"), {5: value}))])])
        backups.back_up(project.path)
    last_values = [
        Project(each.path).snapshot().readings.value[-1] for each in backups.backups_of(project.path)
    ]
    assert last_values == [7, 6, 5, 4, 3]


def test_a_file_of_format_1_opens_whole(tmp_path):
    project = Project(shutil.copy(Path(__file__).with_name("format-1.pitproj"), tmp_path / "old.pitproj"))
    held = project.snapshot()
    pit, first = held.pit_named("一号坑"), held.points_by_key[PointKey("一号坑", Item.GROUND, "DBC1-1")]
    assert (pit.depth_m, pit.soils, first.distance_m) == (15.2, (Soil.SILT, Soil.CLAY), 2)
    own = held.readings_of(first.id)
    assert own.status.tolist() == [Status.OK, Status.OK, Status.BLOCKED, Status.EXCLUDED, Status.OK]
    assert (held.track(first.id).value.tolist(), own.level_m[0]) == ([-1, -2.5, -30.5], 3.999)
    revisions = project.reading_revisions(ReadingKey(first.id, datetime(2021, 6, 2)))
    assert [(each.value, each.cell, each.source and each.source.file) for each in revisions] == [
        (-2, "C3", "日报.xlsx"),
        (-2.5, "", None),
    ]
    hole = held.readings_of(held.points_by_key[PointKey("一号坑", Item.WALL_DEFLECTION, "CX1")].id)
    assert (hole.depth_m.tolist(), hole.value.tolist()) == ([0.5, 1], [3, 4])
    assert [held.limit(first.id, date(2021, 6, each)).total for each in (1, 5)] == [(30, 10), (28, 10)]
    assert [(row.excavation_depth_m, row.brace_removal, row.planned) for row in held.log[pit.id]] == [
        (3, None, False),
        (None, Stage.ONGOING, True),
    ]
    assert sorted(event.action for event in held.alert_events) == [Action.CLOSED, Action.RAISED]
    assert (
        held.strut_levels[0].design_kn,
        held.corrections[0].offset,
        held.settings.settlement_positive,
    ) == (4000, 0.5, True)
    assert [each.versions.value.tolist() for each in held.conflicts] == [[-31, -29]]
    assert project.issued_forecasts()[0].bands_mm[0, 2].tolist() == [-34, -36, -32]
