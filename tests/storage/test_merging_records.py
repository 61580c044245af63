"""Merges and removals that must not change a total or a limit unseen."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Correction
from settlement_gui.domain.record import digest_of
from settlement_gui.domain.works import LogEntry
from settlement_gui.storage import backups
from settlement_gui.storage.project import Project
from settlement_gui.workflows import editing
from settlement_gui.workflows.conflicts import conflicts_table
from settlement_gui.workflows.monitor import Monitor, record
from tests.sites import PIT, contents, day, moment, point, readings, site, stored
from tests.storage.files import rewrite_as_format_1

P1 = point("P1")
NEW = point("P1A")
WELL = point("W1", Item.WATER_LEVEL)


@pytest.fixture
def office(tmp_path):
    made = site({P1: [-10, -15, -20], NEW: [], WELL: [-5]}, total=30)
    return stored(made, tmp_path / "office.pitproj")


@pytest.fixture
def laptop(office, tmp_path):
    return Project(shutil.copy(office.path, tmp_path / "laptop.pitproj"))


def put(project, *records):
    return project.apply([Edit("Edit", records)])


def enter(project, read_point, values):
    return project.apply([Edit("Enter", batches=[Batch(readings(read_point, values))])])


def link(project):
    project.apply([editing.replacement(project.snapshot(), P1, NEW, "Dug out", "")])


def totals(project, read_point):
    return project.snapshot().track(read_point.id).value.tolist()


def merge_both_ways(office, laptop):
    office.merge(laptop)
    laptop.merge(office)
    assert contents(office.snapshot()) == contents(laptop.snapshot())


def test_an_undo_does_not_erase_the_same_change_made_on_another_copy(office, laptop):
    tighter = ControlValue(Item.GROUND, total=20)
    office.revert(put(office, tighter) + enter(office, P1, {2: -45}), "Undo")
    put(laptop, tighter)
    enter(laptop, P1, {2: -45})
    merge_both_ways(office, laptop)
    assert totals(office, P1)[-1] == -45
    assert tighter in office.snapshot().control_values


def test_a_point_linked_on_both_copies_carries_its_total_once(office, laptop):
    link(office)
    enter(laptop, NEW, {4: 0, 5: -1})
    link(laptop)
    merge_both_ways(office, laptop)
    assert totals(office, NEW) == [-20, -21]


def test_of_two_disputed_shifts_the_one_that_leaves_more_movement_is_used(office, laptop):
    put(office, Correction(P1.id, moment(1), 5, "Benchmark"))
    put(laptop, Correction(P1.id, moment(1), -11, "Benchmark"))
    merge_both_ways(office, laptop)
    assert totals(office, P1) == [-10, -26, -31]
    assert len(office.snapshot().conflicts) == 1


def test_a_successor_keeps_its_total_when_the_lost_point_is_removed(office):
    enter(office, NEW, {6: 0, 7: -3})
    link(office)
    enter(office, P1, {4: -28})
    office.apply([editing.removed(office.snapshot(), [], [P1])])
    assert totals(office, NEW) == [-28, -31]


def test_a_shift_that_format_1_added_into_a_link_is_kept(office):
    enter(office, NEW, {3: 0, 4: -3})
    put(office, Correction(NEW.id, moment(3), -20, "Dug out", "", P1.id))
    shifted = put(office, Correction(NEW.id, moment(3), -28, "Dug out; Benchmark sank", "", P1.id))
    rewrite_as_format_1(office.path)
    upgraded = Project(office.path)
    assert totals(upgraded, NEW) == [-28, -31]
    upgraded.revert(shifted, "Undo")
    assert totals(upgraded, NEW) == [-20, -23]


def test_water_with_two_initial_levels_is_a_conflict(office, laptop):
    for project, initial_m in ((office, -5.0), (laptop, -5.9)):
        read = replace(readings(WELL, {1: -6.2}), initial_level_m=np.array([initial_m]))
        project.apply([Edit("Import", batches=[Batch(read)])])
    merge_both_ways(office, laptop)
    merged = office.snapshot()
    assert merged.movement(WELL.id).value[-1] == pytest.approx(-1200)
    assert [row[1].split(" · ")[-1] for row in conflicts_table(merged).rows] == [
        "initial level -5 m",
        "initial level -5.9 m",
    ]


def test_an_easting_and_a_northing_are_not_taken_from_different_copies(office):
    placed = replace(P1, x_m=1, y_m=2)
    put(office, placed)
    laptop = Project(shutil.copy(office.path, office.path.with_name("laptop.pitproj")))
    put(office, replace(placed, x_m=10))
    put(laptop, replace(placed, y_m=20))
    merge_both_ways(office, laptop)
    (conflict,) = office.snapshot().conflicts
    assert {(version.x_m, version.y_m) for version in conflict.versions} == {(10, 2), (1, 20)}


def test_a_point_or_pit_comes_back_if_the_other_copy_added_anything_to_it(office, laptop):
    office.apply([editing.removed(office.snapshot(), [PIT], [])])
    put(
        laptop,
        ControlValue(Item.GROUND, point_id=P1.id, total=12),
        LogEntry(PIT.id, day(2), excavation_depth_m=9),
    )
    merge_both_ways(office, laptop)
    assert totals(office, P1) == [-10, -15, -20]
    assert office.snapshot().log[PIT.id][0].excavation_depth_m == 9


def test_a_new_point_does_not_inherit_the_alerts_of_a_removed_one(office):
    enter(office, P1, {3: -35})
    record(office, Monitor().measure(office.snapshot()))
    assert any(event.key.point_id == P1.id for event in office.snapshot().alert_events)
    office.apply([editing.removed(office.snapshot(), [], [P1])])
    put(office, P1)
    assert not any(event.key.point_id == P1.id for event in office.snapshot().alert_events)


def test_a_reading_of_a_point_that_a_restored_backup_lacks_is_refused(office):
    backups.back_up(office.path)
    later = point("P2")
    put(office, later)
    backups.restore(office.path, backups.backups_of(office.path)[0])
    with pytest.raises(Refusal, match="removed meanwhile"):
        enter(office, later, {3: -5})
    assert totals(Project(office.path), P1) == [-10, -15, -20]
    assert backups.backups_of(office.path, with_kept=True)[0].path.name.startswith("replaced")


def test_nothing_is_merged_into_another_project_that_has_taken_the_files_place(office, laptop, tmp_path):
    other = stored(site({"Q9": [-7]}), tmp_path / "other.pitproj")
    shutil.copyfile(other.path, office.path)
    with pytest.raises(Refusal, match="replaced by a different project"):
        office.merge(laptop)


def test_a_damaged_photo_is_not_merged_and_is_mended_by_attaching_it_again(office, laptop):
    photo = b"PHOTO" * 100
    laptop.apply([Edit("Attach", attachments=[photo])])
    laptop.path.write_bytes(laptop.path.read_bytes().replace(b"PHOTOPHOTO", b"PHOTOPHOTX", 1))
    with pytest.raises(Refusal, match=r"laptop\.pitproj is damaged"):
        office.merge(laptop)
    laptop.apply([Edit("Attach", attachments=[photo])])
    office.merge(laptop)
    assert office.snapshot().attachment(digest_of(photo)) == photo


def test_a_total_and_another_copys_lower_levels_are_not_mixed(office, laptop):
    put(office, ControlValue(Item.GROUND, total=20))
    put(laptop, ControlValue(Item.GROUND).with_levels([22, 26, 30]))
    merge_both_ways(office, laptop)
    (conflict,) = office.snapshot().conflicts
    assert {(version.yellow_total, version.total) for version in conflict.versions} == {(None, 20), (22, 30)}
