import os
import shutil
from dataclasses import replace

import pytest

from settlement_gui.alerts.assessment import assess
from settlement_gui.domain.alert import Level, Rule
from settlement_gui.domain.edit import Batch, Edit, ReadingKey
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.works import LogEntry
from settlement_gui.storage.backups import back_up, backups_of
from settlement_gui.storage.project import Project
from settlement_gui.workflows.conflicts import conflicts_table
from settlement_gui.workflows.editing import removed, settled
from settlement_gui.workflows.projects import merge
from tests.sites import PIT, contents, day, moment, point, readings, site, stored

P1 = point("P1")


@pytest.fixture
def copies(tmp_path):
    office = stored(site({"P1": [-1, -2]}, total=30, rate=3), tmp_path / "office.pitproj")
    return office, Project(shutil.copy(office.path, tmp_path / "laptop.pitproj"))


def enter(project, values):
    return project.apply([Edit("Enter", batches=[Batch(readings(P1, values))])])


def merged(copies):
    """Both ways and twice over, which must all agree."""
    office, laptop = copies
    spare = Project(shutil.copy(office.path, office.path.with_name("spare.pitproj")))
    office.merge(laptop)
    laptop.merge(spare)
    once = contents(office.snapshot())
    office.merge(laptop)
    assert once == contents(laptop.snapshot()) == contents(office.snapshot())
    return office.snapshot()


def test_edits_made_apart_are_all_kept(copies):
    office, laptop = copies
    office.apply([Edit("Office", [replace(P1, name="Q1"), LogEntry(PIT.id, day(1), excavation_depth_m=4)])])
    enter(laptop, {2: -3})
    result = merged(copies)
    assert result.points[P1.id].name == "Q1"
    assert result.track(P1.id).value.tolist() == [-1, -2, -3]
    assert result.log[PIT.id][0].excavation_depth_m == 4
    assert result.conflicts == []


def test_one_report_imported_on_both_and_reissued_on_one_is_no_conflict(copies):
    for project in copies:
        enter(project, {2: -9})
    enter(copies[0], {2: -3})
    result = merged(copies)
    assert result.track(P1.id).value[-1] == -3
    assert result.conflicts == []


def test_an_undo_on_one_copy_does_not_remove_what_the_other_entered_itself(copies):
    copies[0].revert(enter(copies[0], {2: -3}), "Undo")
    enter(copies[1], {2: -3})
    assert merged(copies).track(P1.id).value[-1] == -3


def test_a_removed_point_comes_back_with_the_reading_that_the_other_copy_took(copies):
    copies[0].apply([Edit("Remove", remove=[PIT, P1])])
    enter(copies[1], {2: -31})
    result = merged(copies)
    assert result.key_of(P1.id) == ("A", Item.GROUND, "P1")
    assert result.track(P1.id).value.tolist() == [-1, -2, -31]


def test_a_conflict_keeps_both_values_and_the_alarms_of_both_until_it_is_settled(copies):
    office, laptop = copies
    enter(office, {2: -4})
    enter(laptop, {2: 1.5})  # the smaller total, but the faster rate
    result = merged(copies)
    (conflict,) = result.conflicts
    assert conflict.versions.value.tolist() == [-4, 1.5]
    alerts = {alert.key.rule: alert.level for alert in assess(result, day(2)).alerts}
    assert alerts[Rule.RATE] == Level.RED
    assert alerts[Rule.CONFLICT] == Level.ORANGE

    office.apply([settled(conflict, 1)])
    laptop.merge(office)
    assert laptop.snapshot().conflicts == []
    assert laptop.snapshot().track(P1.id).value[-1] == 1.5
    assert sorted(revision.value for revision in laptop.reading_revisions(ReadingKey(P1.id, moment(2)))) == [
        -4,
        1.5,
        1.5,
    ]


def test_the_stricter_of_two_disputed_limits_applies(copies):
    for project, total in zip(copies, (40, 20), strict=True):
        project.apply([Edit("Limit", [ControlValue(Item.GROUND, total=total)])])
    result = merged(copies)
    assert len(result.conflicts) == 1
    assert result.limit(P1.id, day(1)).total.below == 20


def test_an_unrelated_project_is_refused(copies, tmp_path):
    before = copies[0].path.read_bytes()
    with pytest.raises(Refusal, match="different project"):
        copies[0].merge(stored(site({"P9": [-1]}), tmp_path / "other.pitproj"))
    assert copies[0].path.read_bytes() == before


def test_a_removal_is_taken_back_whole_if_the_other_copy_edited_the_point(copies):
    office, laptop = copies
    office.apply([Edit("Own limit", [ControlValue(Item.GROUND, None, P1.id, total=10)])])
    laptop.merge(office)
    office.apply([removed(office.snapshot(), [PIT], [])])
    laptop.apply([Edit("Place", [replace(P1, distance_m=5)])])
    result = merged(copies)
    assert result.track(P1.id).value.tolist() == [-1, -2]
    assert result.limit(P1.id, day(1)).total.below == 10


def test_a_removal_that_the_other_copy_left_alone_stands(copies):
    copies[0].apply([Edit("Remove", remove=[P1])])
    copies[1].apply([Edit("Log", [LogEntry(PIT.id, day(1), excavation_depth_m=4)])])
    assert merged(copies).points == {}


def test_undoing_a_choice_brings_the_conflict_back(copies):
    for project, value in zip(copies, (-29.5, -31), strict=True):
        enter(project, {2: value})
    office = copies[0]
    for _round in range(2):
        chosen = office.apply([settled(merged(copies).conflicts[0], 1)])
        undone = office.revert(chosen, "Undo")
        assert office.snapshot().conflicts[0].versions.value.tolist() == [-31, -29.5]
    office.revert(undone, "Redo")
    assert office.snapshot().track(P1.id).value[-1] == -29.5
    assert office.snapshot().conflicts == []


def test_a_merge_is_backed_up_even_if_the_file_looks_old(copies):
    office, laptop = copies
    back_up(office.path)
    os.utime(office.path, (0, 86400))
    merge(office, laptop.path)
    assert len(backups_of(office.path)) == 2


def test_a_pit_that_was_removed_after_its_point_comes_back_with_its_limit(copies):
    office, laptop = copies
    office.apply([Edit("Pit's limit", [ControlValue(Item.GROUND, PIT.id, total=10)])])
    laptop.merge(office)
    office.apply([removed(office.snapshot(), [], [P1])])
    office.apply([removed(office.snapshot(), [PIT], [])])
    enter(laptop, {2: -11})
    assert merged(copies).limit(P1.id, day(2)).total.below == 10


def test_an_undone_import_stays_undone_for_the_points_that_the_other_copy_left_alone(copies):
    office, laptop = copies
    new = point("P2")
    wrong = office.apply(
        [Edit("Import", [new], batches=[Batch(readings(new, [5])), Batch(readings(P1, [77]))])]
    )
    laptop.merge(office)
    office.revert(wrong, "Undo")
    laptop.apply([Edit("Enter", batches=[Batch(readings(new, {1: 6}))])])
    assert merged(copies).track(P1.id).value.tolist() == [-1, -2]


def test_undoing_an_import_keeps_a_point_that_was_read_since_and_a_merge_does_not_redo_it(copies):
    office = copies[0]
    new = point("P2")
    wrong = office.apply([Edit("Import", [new], batches=[Batch(readings(new, [55]))])])
    office.apply([Edit("Scheduled", batches=[Batch(readings(new, {1: -1}))])])
    office.revert(wrong, "Undo")
    assert merged(copies).track(new.id).value.tolist() == [-1]


def test_a_reading_for_a_point_that_another_window_removed_is_refused(copies):
    Project(copies[0].path).apply([Edit("Remove", remove=[P1])])
    with pytest.raises(Refusal, match="removed meanwhile"):
        enter(copies[0], {2: -3})


def test_an_undone_import_stays_undone_for_a_point_that_the_other_copy_went_on_to_read(copies):
    office, laptop = copies
    new = point("P2")
    wrong = office.apply([Edit("Import", [new], batches=[Batch(readings(new, {0: -99}))])])
    laptop.merge(office)
    undone = office.revert(wrong, "Undo")
    office.revert(office.revert(undone, "Redo"), "Undo")
    laptop.apply([Edit("Enter", batches=[Batch(readings(new, {1: -1}))])])
    assert merged(copies).track(new.id).value.tolist() == [-1]


def test_a_removal_that_was_undone_and_redone_is_still_taken_back_whole(copies):
    office, laptop = copies
    removal = office.apply([removed(office.snapshot(), [], [P1])])
    office.revert(office.revert(removal, "Undo"), "Redo")
    enter(laptop, {2: -3})
    assert merged(copies).track(P1.id).value.tolist() == [-1, -2, -3]


def test_edits_to_different_fields_of_one_point_are_both_kept(copies):
    office, laptop = copies
    office.apply([Edit("Rename", [replace(P1, name="Q1")])])
    laptop.apply([Edit("Place", [replace(P1, x_m=3, y_m=4)])])
    result = merged(copies)
    assert result.points[P1.id] == replace(P1, name="Q1", x_m=3, y_m=4)
    assert result.conflicts == []


def test_an_undo_after_a_merge_takes_back_only_its_own_fields(copies):
    office, laptop = copies
    renaming = office.apply([Edit("Rename", [replace(P1, name="Q1")])])
    laptop.apply([Edit("Place", [replace(P1, x_m=3)])])
    merged(copies)
    office.revert(renaming, "Undo")
    assert merged(copies).points[P1.id] == replace(P1, x_m=3)


def test_two_people_who_set_different_amounts_of_one_control_value_are_both_credited(copies):
    held = ControlValue(Item.GROUND, total=30, rate_per_day=3)
    copies[0].apply([Edit("Limit", [replace(held, total=25, author="office")])])
    copies[1].apply([Edit("Limit", [replace(held, rate_per_day=2, author="laptop")])])
    assert merged(copies).control_values == [replace(held, total=25, rate_per_day=2, author="laptop; office")]


def test_a_conflict_shows_only_the_disputed_field_with_its_author_and_copy(copies):
    office, laptop = copies
    office.apply([Edit("Edit", [replace(P1, x_m=1, name="Q1")])], "checker")
    laptop.apply([Edit("Edit", [replace(P1, x_m=2)])], "surveyor")
    rows = conflicts_table(merged(copies)).rows
    assert [row[:3] for row in rows] == [("Q1", "x_m = 1.0", "checker"), ("Q1", "x_m = 2.0", "surveyor")]
    assert [row[4].split()[-1] for row in rows] == ["office.pitproj", "laptop.pitproj"]
