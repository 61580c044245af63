"""Files of older and newer versions: nothing in them is lost, and nothing in them is misread."""

import shutil
from dataclasses import replace
from datetime import date, datetime

import numpy as np
import pytest

from settlement_gui.domain.alert import Action
from settlement_gui.domain.edit import Batch, Edit, ReadingKey
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.readings import Readings, Status
from settlement_gui.domain.site import PointKey, Soil
from settlement_gui.domain.works import Stage
from settlement_gui.storage import backups
from settlement_gui.storage.project import Project
from settlement_gui.workflows.projects import merge
from tests.sites import PIT, contents, moment, point, site, stored
from tests.storage.files import current_body, format_of, released, run_sql, stored_by_a_newer_version

FIRST = PointKey("一号坑", Item.GROUND, "DBC1-1")
P1 = point("P1")


@pytest.mark.parametrize("upgrades", [True, False])
def test_a_file_of_format_1_opens_whole(tmp_path, upgrades):
    project = Project(released("format-1", tmp_path), upgrades)
    held = project.snapshot()
    pit = held.pit_named("一号坑")
    first = held.points_by_key[FIRST]
    assert pit.depth_m == 15.2
    assert pit.soils == (Soil.SILT, Soil.CLAY)
    assert first.distance_m == 2
    own = held.readings_of(first.id)
    assert own.status.tolist() == [Status.OK, Status.OK, Status.BLOCKED, Status.EXCLUDED, Status.OK]
    assert held.track(first.id).value.tolist() == [-1, -2.5, -30.5]
    assert own.level_m[0] == 3.999
    revisions = project.reading_revisions(ReadingKey(first.id, datetime(2021, 6, 2)))
    assert [(one.value, one.cell, one.source and one.source.file) for one in revisions] == [
        (-2, "C3", "日报.xlsx"),
        (-2.5, "", None),
    ]
    hole = held.readings_of(held.points_by_key[PointKey("一号坑", Item.WALL_DEFLECTION, "CX1")].id)
    assert hole.depth_m.tolist() == [0.5, 1]
    assert hole.value.tolist() == [3, 4]
    assert [held.limit(first.id, date(2021, 6, number)).total[:2] for number in (1, 5)] == [
        (30, 10),
        (28, 10),
    ]
    assert [(row.excavation_depth_m, row.brace_removal, row.planned) for row in held.log[pit.id]] == [
        (3, None, False),
        (None, Stage.ONGOING, True),
    ]
    assert sorted(event.action for event in held.alert_events) == [Action.CLOSED, Action.RAISED]
    assert held.strut_levels[0].design_kn == 4000
    assert held.corrections[0].offset == 0.5
    assert held.settings.settlement_positive
    assert [conflict.versions.value.tolist() for conflict in held.conflicts] == [[-31, -29]]
    assert project.issued_forecasts()[0].bands_mm[0, 2].tolist() == [-34, -36, -32]


def test_upgrading_keeps_the_old_file_whatever_backups_follow(tmp_path):
    path = released("format-1", tmp_path)
    project = Project(path)
    for _round in range(backups.KEPT_NEWEST + 2):
        backups.back_up(path)
    (kept,) = tmp_path.glob("*.backups/format 1 *")
    assert format_of(path) == 2
    assert format_of(kept) == 1
    assert contents(Project(kept, upgrades=False).snapshot()) == contents(project.snapshot())


def test_a_file_that_cannot_be_backed_up_is_read_but_not_upgraded(tmp_path):
    path = released("format-1", tmp_path)
    before = path.read_bytes()
    path.with_name(path.name + ".backups").write_text("A file stands where the folder should be.")
    project = Project(path)
    assert FIRST in project.snapshot().points_by_key
    with pytest.raises(Refusal, match="No backup"):
        project.apply([Edit("Add a pit", [PIT])])
    assert path.read_bytes() == before


def test_a_laptops_copy_of_format_1_merges_and_is_left_as_it_was(tmp_path):
    office = Project(released("format-1", tmp_path))
    laptop = released("format-1-laptop", tmp_path)
    before = laptop.read_bytes()
    first = office.snapshot().points_by_key[FIRST]
    office.apply([Edit("Place it", [replace(first, x_m=3.0)])])
    after = merge(office, laptop).after
    assert after.points[first.id] == replace(first, x_m=3.0, chainage_m=12.5)
    assert after.track(first.id).value[-1] == -32.5  # -33 as read, with the benchmark's correction
    assert laptop.read_bytes() == before
    assert merge(office, laptop).after.revision == after.revision


def test_an_import_undone_in_format_1_stays_undone(tmp_path):
    office = Project(released("format-1", tmp_path))
    again = office.snapshot().point_named(FIRST._replace(name="DBC9"))
    laptop = released("format-1-laptop", tmp_path)
    assert len(run_sql(Project(laptop).path, "SELECT 1 FROM changes WHERE undoes IS NOT NULL")) == 1
    office.apply([Edit("Import", [again], batches=[Batch(Readings.of(again.id, [moment(20)], [-1]))])])
    assert merge(office, laptop).after.track(again.id).value.tolist() == [-1]


def test_a_backup_of_format_1_restores_over_an_open_project(tmp_path):
    path = released("format-1", tmp_path)
    backups.back_up(path)
    project = Project(path)
    before = contents(project.snapshot())
    project.apply([Edit("Add a pit", [PIT])])
    backups.restore(path, backups.backups_of(path)[0])
    assert contents(project.snapshot()) == before
    assert project.apply([Edit("Add a pit", [PIT])])


@pytest.fixture
def project(tmp_path):
    return stored(site({"P1": [-1, -2]}, total=30), tmp_path / "site.pitproj")


@pytest.fixture
def newer(project, tmp_path):
    return shutil.copy(project.path, tmp_path / "newer.pitproj")


def test_a_newer_format_is_refused_untouched(project):
    run_sql(project.path, "PRAGMA user_version = 3")
    before = project.path.read_bytes()
    with pytest.raises(Refusal, match="newer version"):
        Project(project.path)
    with pytest.raises(Refusal, match="newer version"):
        project.apply([Edit("Rename", [replace(P1, name="Q1")])])
    assert project.path.read_bytes() == before


@pytest.mark.parametrize(
    ("kind", "key", "body"),
    [
        ("grouting", [7], {"id": 7, "litres": 300}),
        ("point", [7], {"id": 7, "pit_id": PIT.id, "item": "vibration", "name": "V1"}),
        ("control_value", ["vibration", None, None, None], {"item": "vibration", "total": 5.0}),
        (
            "control_value",
            ["ground", None, None, None, "", None, "zone 3"],
            {"item": "ground", "total": 1.0, "zone": "zone 3"},
        ),
    ],
)
def test_a_record_that_is_not_understood_is_counted_passed_over_and_passed_on(
    project, newer, kind, key, body, tmp_path
):
    before = contents(project.snapshot())
    third = Project(shutil.copy(project.path, tmp_path / "third.pitproj"))
    stored_by_a_newer_version(newer, kind, key, body)
    merge(project, newer)
    merge(third, project.path)
    held = Project(third.path).snapshot()
    assert contents(held) == before
    assert held.not_understood == 1
    assert set(run_sql(newer, "SELECT * FROM records")) == set(run_sql(third.path, "SELECT * FROM records"))


def test_the_readings_of_an_unknown_item_are_kept_and_not_shown(project, settlement):
    stored_by_a_newer_version(
        project.path, "point", [7], {"id": 7, "pit_id": PIT.id, "item": "vibration", "name": "V1"}
    )
    project.apply([Edit("Import", batches=[Batch(Readings.of(7, [moment(0)], [3.5]))])])
    assert {row["point"] for row in settlement("export", project.path).rows} == {"P1"}
    assert [revision.value for revision in project.reading_revisions(ReadingKey(7, moment(0)))] == [3.5]


def test_an_unknown_status_is_never_a_good_reading(project):
    project.apply(
        [Edit("Import", batches=[Batch(Readings.of(P1.id, [moment(2)], [-3], status=np.int8(40)))])]
    )
    assert project.snapshot().readings.status[-1] == Status.UNREADABLE


def test_an_edit_and_its_undo_keep_what_they_do_not_understand(project):
    body = {"id": PIT.id, "name": "A", "support_type": "ice_wall", "contractor": {"lot": 4}}
    stored_by_a_newer_version(project.path, "pit", [PIT.id], body)
    pit = project.snapshot().pits[PIT.id]
    assert pit.support_type is None
    changes = project.apply([Edit("Edit", [replace(pit, depth_m=12.5)])])
    assert current_body(project.path, "pit") == body | {"depth_m": 12.5}
    project.revert(changes, "Undo")
    assert current_body(project.path, "pit") == body


def test_a_setting_of_an_unknown_type_leaves_the_others_in_force(project):
    stored_by_a_newer_version(
        project.path, "setting", ["horizon_days"], {"name": "horizon_days", "value": [7, 28]}
    )
    stored_by_a_newer_version(project.path, "setting", ["title"], {"name": "title", "value": "Station"})
    settings = project.snapshot().settings
    assert settings.horizon_days == 7
    assert settings.title == "Station"
