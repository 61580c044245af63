import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.record import digest_of
from settlement_gui.domain.settings import Setting
from settlement_gui.storage import backups
from settlement_gui.storage.failures import Damaged
from settlement_gui.storage.file import journal_of, transaction
from settlement_gui.storage.project import Project
from tests.sites import contents, day, history_workbook, point, readings, site, stored
from tests.storage.files import rewrite_as_format_1, run_sql

MORE = Edit("More", batches=[Batch(readings(point("P1"), -np.arange(3000.0) / 100))])
NOISY = Edit(
    "Noisy", batches=[Batch(readings(point("P1"), np.random.default_rng(0).normal(size=3000)))]
)  # of many pages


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


# Dies, with no clean-up, at a given step: an SQL statement, a few pages of a copy, or a change to a file's name.
# The tiny cache makes it write to the file early.
DYING = """
import os, sqlite3, sys
from pathlib import Path
from settlement_gui import cli
from settlement_gui.domain.edit import Edit
from settlement_gui.storage import backups
from settlement_gui.storage.project import Project

steps, last, action, paths = [0], int(sys.argv[1]), sys.argv[2], list(map(Path, sys.argv[3:]))
mid_write = []

def step(*_given):
    steps[0] += 1
    if steps[0] == last:
        os._exit(9)
    if os.path.exists(f"{paths[0]}-journal"):
        mid_write.append(steps[0])

class Dying(sqlite3.Connection):
    def __init__(self, *given, **named):
        super().__init__(*given, **named)
        self.execute("PRAGMA cache_size = 2")
        self.set_trace_callback(lambda sql: step() if sql.startswith(("INSERT", "COMMIT")) else None)

    def backup(self, target, progress):
        super().backup(target, pages=2, progress=step)

def run():
    if action == "edit":
        project = Project(paths[0])
        project.apply([Edit("Remove", remove=list(project.snapshot().points.values()))])
    elif action == "copy":
        Project(paths[1]).save_copy(paths[0])
    elif action == "restore":
        backups.restore(paths[0], backups.Backup(None, paths[1]))
    elif action == "upgrade":
        Project(paths[0])
    else:
        cli.main(sys.argv[2:])

connect = sqlite3.connect
sqlite3.connect = lambda *given, **named: connect(*given, **named, factory=Dying)
sys.addaudithook(lambda event, given: step() if event in ("os.rename", "os.remove") else None)
run()
print(mid_write[len(mid_write) // 2], mid_write[-1], steps[0])
"""


def killed_at(step, action, path, *more):
    words = [sys.executable, "-B", "-c", DYING, str(step), action, path, *more]
    return subprocess.run(words, capture_output=True, text=True)


@pytest.mark.parametrize("action", ["import", "edit", "merge", "copy", "restore", "upgrade"])
def test_a_process_killed_at_any_moment_leaves_all_or_nothing(action, project, tmp_path):
    other = Project(shutil.copy(project.path, tmp_path / "other.pitproj"))
    (project if action in ("edit", "upgrade") else other).apply([NOISY])
    before = contents(project.snapshot())
    if action == "upgrade":
        rewrite_as_format_1(project.path)
    more = history_workbook(tmp_path / "history.xlsx", days=400) if action == "import" else other.path

    def after(step):
        path = shutil.copy(project.path, tmp_path / f"{step}.pitproj")
        done = killed_at(step, action, path, more)
        return done, journal_of(path).exists(), contents(Project(path).snapshot())

    whole_run, _is_mid_write, whole = after(0)
    assert (whole == before) is (action == "upgrade")
    *mid_write, last = map(int, whole_run.stdout.splitlines()[-1].split())
    for step in {*mid_write, last}:
        done, is_mid_write, found = after(step)
        assert done.returncode == 9
        assert is_mid_write is (step in mid_write)
        assert found in ([before] if is_mid_write else [before, whole])


@pytest.mark.parametrize("state", ["sound", "damaged", "deleted"])
@pytest.mark.parametrize("action", ["copy", "restore"])
def test_the_journal_of_a_killed_write_is_not_rolled_into_the_file_that_replaces_it(
    project, tmp_path, action, state
):
    target = Path(shutil.copy(project.path, tmp_path / "stick.pitproj"))
    project.apply([NOISY])
    with closing(sqlite3.connect(target, isolation_level=None)) as db:
        db.executescript("PRAGMA cache_size = 2; BEGIN; DELETE FROM records; DELETE FROM blocks")
        db.execute("INSERT INTO attachments VALUES ('', randomblob(100000))")
        left_behind = {path: path.read_bytes() for path in (target, journal_of(target))}
    for path, data in left_behind.items():
        path.write_bytes(data)
    if state == "damaged":
        target.write_bytes(b"\xff" * 5000)
    elif state == "deleted":
        target.unlink()
    if action == "copy":
        project.save_copy(target)
    else:
        backups.restore(target, backups.Backup(datetime.now(), project.path))
    assert contents(Project(target).snapshot()) == contents(project.snapshot())


def test_a_commit_is_flushed_with_its_folder(project):
    with transaction(project.path, write=True) as db:
        assert db.execute("PRAGMA synchronous").fetchone() == (3,)  # EXTRA


def test_of_many_that_create_one_project_at_once_none_loses_its_work(tmp_path):
    def add(path, name):
        Project.open_or_create(path).apply([Edit("Add", [Setting(name, 1)])])

    with ThreadPoolExecutor(4) as pool:
        for trial in range(5):
            path = tmp_path / f"{trial}.pitproj"
            list(pool.map(partial(add, path), "abcd"))
            assert sorted(Project(path).snapshot().stored) == list("abcd")


def test_creating_a_project_never_overwrites_a_file(project):
    with pytest.raises(Refusal, match="left alone"):
        Project.create(project.path)
    assert len(project.snapshot().readings) == 2


@pytest.mark.parametrize("count", [1, 15, 4095, 4096])
def test_a_file_that_is_cut_short_is_not_opened(project, count):
    project.apply([NOISY])
    project.path.write_bytes(project.path.read_bytes()[:-count])
    with pytest.raises(Damaged):
        Project(project.path)


def test_no_changed_byte_changes_a_reading(project):
    project.apply([NOISY])
    whole = project.path.read_bytes()
    (block,) = run_sql(project.path, "SELECT readings FROM blocks ORDER BY id DESC")[0]
    for start in range(0, len(block) - 100, 3001):
        damaged = bytearray(whole)
        damaged[whole.index(block[start : start + 16]) + 8] ^= 4
        project.path.write_bytes(damaged)
        with pytest.raises(Damaged):
            Project(project.path).snapshot()


def test_an_attached_file_is_merged_and_checked(project, tmp_path):
    other = Project(shutil.copy(project.path, tmp_path / "other.pitproj"))
    other.apply([Edit("Attach", attachments=[b"a photo"])])
    project.merge(other)
    assert project.snapshot().attachment(digest_of(b"a photo")) == b"a photo"
    run_sql(project.path, "UPDATE attachments SET data = ?", b"a phota")
    with pytest.raises(Damaged):
        project.snapshot().attachment(digest_of(b"a photo"))


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and a limit on a file's size")
@pytest.mark.parametrize("command", ["import", "export"])
def test_a_command_names_a_full_disk(project, tmp_path, command):
    import resource

    def with_no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    more = [history_workbook(tmp_path / "history.xlsx")] if command == "import" else []
    words = [
        sys.executable,
        "-B",
        "-m",
        "settlement_gui.cli",
        command,
        project.path,
        *more,
        "--language",
        "en",
    ]
    with open("/dev/full", "w") as output:
        done = subprocess.run(
            words, stdout=output, stderr=subprocess.PIPE, text=True, preexec_fn=with_no_room
        )
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    assert {"import": "is full", "export": "cannot be written"}[command] in done.stderr
    assert len(project.snapshot().readings) == 2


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
        project.apply([NOISY])
    assert contents(Project(project.path).snapshot()) == before


def test_a_stick_pulled_out_is_named_and_work_goes_on_when_it_is_back(project):
    away = project.path.rename(project.path.with_name("away"))
    with pytest.raises(Refusal, match="cannot be reached"):
        project.apply([MORE])
    assert not project.path.exists()
    away.rename(project.path)
    assert project.apply([MORE])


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
        file.seek(4 * 4096)
        file.write(b"\xff" * 4096)
    damaged = project.path.read_bytes()
    with pytest.raises(Damaged):
        Project(project.path)
    kept = backups.restore(project.path, backups.backups_of(project.path)[0])
    assert contents(Project(project.path).snapshot()) == whole
    assert kept.read_bytes() == damaged


def test_backups_roll(project):
    for value in range(backups.KEPT_NEWEST + 3):
        project.apply([Edit("Enter", batches=[Batch(readings(point("P1"), {5: value}))])])
        backups.back_up(project.path)
    last_values = [
        Project(backup.path).snapshot().readings.value[-1] for backup in backups.backups_of(project.path)
    ]
    assert last_values == [7, 6, 5, 4, 3]
