from dataclasses import replace

import numpy as np
import pytest

from settlement_gui.alerts.assessment import assess
from settlement_gui.domain.alert import State
from settlement_gui.domain.edit import Batch, Edit, ReadingKey
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Readings
from settlement_gui.domain.settings import Setting
from settlement_gui.workflows import editing, entering
from tests.sites import PIT, contents, day, moment, point, readings, site, stored

P1 = point("P1")
P2 = point("P2")


@pytest.fixture
def project(tmp_path):
    return stored(site({"P1": [-10, -20, -28], "P2": {3: 0, 4: -3}}, total=30), tmp_path / "site.pitproj")


def values(project, of=P1):
    return project.snapshot().track(of.id).value.tolist()


def enter(project, days, text, are_levels=False):
    edit, doubts = entering.entered(
        project.snapshot(), [entering.Entry(ReadingKey(P1.id, moment(days)), text)], are_levels
    )
    project.apply([edit])
    return doubts


def test_a_typed_total_follows_the_projects_sign_and_an_implausible_one_is_queried(project):
    project.apply([Edit("Sign", [Setting("settlement_positive", True)])])
    assert enter(project, 3, "２８,5") == []
    assert values(project)[-1] == -28.5
    assert enter(project, 4, "285") == [
        "P1 would go from 28.50 on 2021-06-04 to 285.00 mm, which is more than usual."
    ]
    with pytest.raises(Refusal, match="not clearly a number"):
        enter(project, 4, "1,234")


def test_a_typed_level_is_tied_to_the_last_level(project):
    with pytest.raises(Refusal, match="Give the initial levels"):
        enter(project, 3, "3.97", are_levels=True)
    project.apply([Edit("Level", batches=[Batch(Readings.of(P1.id, moment(2), -28, level_m=3.972))])])
    enter(project, 3, "3.97085", are_levels=True)
    assert values(project)[-1] == -29.15


def test_an_excluded_reading_keeps_its_value_and_can_be_restored(project):
    keys = [ReadingKey(P1.id, moment(2))]
    project.apply([editing.exclusion(project.snapshot(), keys, True, "Staff not plumb")])
    assert values(project) == [-10, -20]
    assert project.reading_revisions(keys[0])[-1].note == "Staff not plumb"
    project.apply([editing.exclusion(project.snapshot(), keys, False, "Confirmed")])
    assert values(project) == [-10, -20, -28]


def test_a_benchmark_shift_is_added_from_its_time_on_and_typed_values_are_not_shifted_twice(project):
    shift = project.apply(
        [editing.benchmark_shift(project.snapshot(), [P1], moment(1), 2, "Benchmark moved", "engineer")]
    )
    enter(project, 3, "-27")
    assert values(project) == [-10, -18, -26, -27]
    project.revert(shift, "Undo")
    assert values(project) == [-10, -20, -28, -29]


def test_a_replacement_point_carries_the_total_on_to_its_alarm(project):
    project.apply([editing.replacement(project.snapshot(), P1, P2, "Dug out", "engineer")])
    standings = assess(project.snapshot(), day(4)).standings
    assert values(project, P2) == [-28, -31]
    assert standings[P2.id].state is State.RED
    assert standings[P1.id].state is State.RETIRED


def test_removing_a_pit_can_be_undone_and_a_freed_name_makes_a_new_point(project):
    before = contents(project.snapshot())
    removal = project.apply([editing.removed(project.snapshot(), [PIT], [])])
    assert project.snapshot().pits == {}
    assert len(project.snapshot().readings) == 0
    project.revert(removal, "Undo")
    assert contents(project.snapshot()) == before
    with pytest.raises(Refusal, match="already in use"):
        editing.point_saved(project.snapshot(), replace(P1, name="p2"))
    project.apply([editing.point_saved(project.snapshot(), replace(P1, name="P1 old"))])
    project.apply([editing.point_saved(project.snapshot(), replace(P1, id=0))])
    held = project.snapshot()
    assert {kept.name: len(held.readings_of(kept.id)) for kept in held.points.values()} == {
        "P1": 0,
        "P1 old": 3,
        "P2": 2,
    }


def test_correcting_a_points_first_level_moves_its_zero(tmp_path):
    project = stored(site({"P1": [None]}), tmp_path / "new.pitproj")
    pasted = [
        entering.Entry(ReadingKey(P1.id, moment(n)), text) for n, text in enumerate(["3.4657", "3.4557"])
    ]
    project.apply([entering.entered(project.snapshot(), pasted, True)[0]])
    assert values(project) == [0, -10]
    assert "initial level of P1" in enter(project, 0, "3.4567", are_levels=True)[0]
    assert enter(project, 2, "3.4547", are_levels=True) == []
    assert values(project) == [0, -1, -2]
    project.apply([editing.benchmark_shift(project.snapshot(), [P1], moment(3), -3, "Benchmark sank", "")])
    enter(project, 3, "3.4547", are_levels=True)
    assert values(project)[-1] == -5


def test_retyping_the_first_water_level_keeps_the_datum(tmp_path):
    well = point("W1", Item.WATER_LEVEL)
    levels = Readings.of(well.id, [moment(0), moment(1)], [2.2, 1.9], initial_level_m=[3, np.nan])
    project = stored(replace(site({well: [0]}), readings=levels), tmp_path / "water.pitproj")
    retyped = entering.Entry(ReadingKey(well.id, moment(0)), "2.21")
    project.apply([entering.entered(project.snapshot(), [retyped], False)[0]])
    assert project.snapshot().movement(well.id).value == pytest.approx([-790, -1100])


def test_a_new_point_inherits_nothing_from_a_removed_one_of_its_name(project):
    project.apply([editing.benchmark_shift(project.snapshot(), [P1], moment(0), 5, "Benchmark rose", "")])
    project.apply([Edit("Limit", [ControlValue(Item.GROUND, None, P1.id, total=90)])])
    project.apply([editing.removed(project.snapshot(), [], [P1])])
    project.apply([Edit("Import", [P1], batches=[Batch(Readings.of(P1.id, moment(2), -32))])])
    assert values(project) == [-32]
    assert project.snapshot().limit(P1.id, day(2)).total.below == 30


def test_linking_a_replacement_never_turns_an_alarm_green(tmp_path):
    lost = point("P1", structure="Hall", x_m=3)
    project = stored(site({lost: [-11], "P2": [None]}, total=30), tmp_path / "linked.pitproj")
    project.apply([Edit("Limit", [ControlValue(Item.GROUND, None, P1.id, total=10)])])
    project.apply([editing.replacement(project.snapshot(), lost, P2, "Dug out", "")])
    assert assess(project.snapshot(), day(0)).standings[P1.id].state is State.RED
    project.apply([Edit("Read", batches=[Batch(Readings.of(P2.id, moment(1), -1))])])
    now = project.snapshot()
    assert [(standing.point_id, standing.state) for standing in assess(now, day(1)).standings.values()] == [
        (P2.id, State.RED),
        (P1.id, State.RETIRED),
    ]
    assert now.points[P2.id].structure == "Hall"
    assert now.points[P2.id].x_m == 3


def test_blanking_a_value_and_a_wild_first_reading_are_queried_and_a_repeated_point_refused(project):
    assert enter(project, 1, "") == ["P1 would lose its reading of 2021-06-02."]
    assert "from -28.00 on 2021-06-03 to -300.00 mm" in enter(project, 0, "-300")[0]
    twice = [entering.Entry(ReadingKey(P1.id, moment(3)), text) for text in ("-28", "-29")]
    with pytest.raises(Refusal, match="two values"):
        entering.entered(project.snapshot(), twice, False)


@pytest.fixture
def linked(tmp_path):
    """P1 was lost after 20.1 mm, as far as the project knows, and P2 carries on from day 5."""
    project = stored(site({"P1": [-19, -20.1], "P2": {5: 0, 6: -1}}, total=30), tmp_path / "linked.pitproj")
    project.apply([editing.replacement(project.snapshot(), P1, P2, "Dug out", "")])
    return project


def test_the_carried_total_follows_the_lost_points_late_reports(linked):
    linked.apply([Edit("Late", batches=[Batch(readings(P1, {2: -24, 3: -28.1}))])])
    assert values(linked, P2) == [-28.1, -29.1]


def test_a_lost_point_that_is_found_is_assessed_again(linked):
    linked.apply([Edit("Found", batches=[Batch(readings(P1, {6: -45}))])])
    assert assess(linked.snapshot(), day(6)).standings[P1.id].state is State.RED
    assert values(linked, P2) == [-20.1, -21.1]


def test_a_benchmark_shift_on_a_replacements_first_day_is_kept_beside_the_carried_total(linked):
    linked.apply([editing.benchmark_shift(linked.snapshot(), [P2], moment(5), 2, "Benchmark moved", "")])
    assert values(linked, P2) == [-18.1, -19.1]
