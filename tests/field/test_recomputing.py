"""Readings follow their constants, through corrections, undoing and merging."""

import random
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from settlement_gui.domain.edit import Batch, Edit, ReadingKey
from settlement_gui.domain.items import Item
from settlement_gui.domain.readings import Readings, Status
from settlement_gui.domain.survey import Benchmark
from settlement_gui.workflows import calibrating, entering, surveys
from settlement_gui.workflows.projects import merge
from tests.field.instruments import dini, loop
from tests.sites import moment


@pytest.fixture
def with_water(crew):
    crew.add("SW1", Item.WATER_LEVEL, collar_level_m=4)
    crew.take_rows("water_depth_m", ["SW1", 1, 5], ["SW1", 2, 6], ["SW1", 3, 7])
    return crew


def typed(crew, name, day, text, are_levels=False, **answers):
    entry = entering.Entry(ReadingKey(crew.point(name).id, moment(day - 1)), text)
    crew.change(entering.entered(crew.site, [entry], are_levels, **answers)[0])


def test_a_correction_is_one_revision_that_can_be_undone(with_water):
    changes = with_water.calibrate("SW1", collar_level_m=4.5)
    assert with_water.values("SW1") == [-0.5, -1.5, -2.5]
    revisions = with_water.project.reading_revisions(ReadingKey(with_water.point("SW1").id, moment(0)))
    assert [(revision.source.file, revision.cell, revision.note) for revision in revisions] == [
        ("raw.csv", "2", ""),
        ("raw.csv", "2", "Recomputed"),
    ]
    with_water.project.revert(changes, "Undo")
    assert with_water.values("SW1") == [-1, -2, -3]


def test_a_typed_reading_stands_and_an_excluded_one_stays_excluded(with_water):
    typed(with_water, "SW1", 1, "-1.2")
    excluded = replace(with_water.readings("SW1")[1:2], status=np.array([Status.EXCLUDED], np.int8))
    with_water.project.apply([Edit("Exclude", batches=[Batch(excluded)])])
    with_water.calibrate("SW1", collar_level_m=4.5)
    assert with_water.values("SW1") == [-1.2, -1.5, -2.5]
    assert with_water.readings("SW1").status.tolist() == [Status.OK, Status.EXCLUDED, Status.OK]


def test_clearing_an_initial_level_makes_the_first_survey_zero_again(crew):
    crew.add("DB1", initial_level_m=3.51)
    crew.take_rows("level_m", ["DB1", 1, 3.5], ["DB1", 2, 3.499])
    crew.calibrate("DB1", initial_level_m=None)
    assert crew.values("DB1") == approx([0, -1])


def test_an_earlier_survey_that_arrives_late_becomes_the_zero(crew):
    crew.take_rows("level_m", ["DB1", 2, 3.499], ["DB1", 3, 3.497])
    assert crew.take_rows("level_m", ["DB1", 1, 3.5]).revised_count == 2
    assert crew.values("DB1") == approx([0, -1, -3])


@pytest.mark.parametrize("into_the_office", [True, False])
def test_a_merge_recomputes_what_the_laptop_read_with_the_old_constant(with_water, into_the_office):
    laptop = with_water.copy()
    with_water.calibrate("SW1", collar_level_m=4.5)
    laptop.take_rows("water_depth_m", ["SW1", 4, 8])
    ours, theirs = (with_water, laptop) if into_the_office else (laptop, with_water)
    merge(ours.project, theirs.project.path)
    merge(theirs.project, ours.project.path)
    for crew in (ours, theirs):
        assert crew.values("SW1") == [-0.5, -1.5, -2.5, -3.5]
        assert not crew.site.conflicts


def test_a_merge_adjusts_the_laptops_lines_to_a_corrected_benchmark(crew):
    crew.add("P1", initial_level_m=4.5)
    crew.take(dini(crew.folder / "a.dat", loop(("P1", 4.499))), 1)
    laptop = crew.copy()
    crew.change(calibrating.benchmarks_set(crew.site, [Benchmark("BM1", 4.19)]))
    laptop.take(dini(crew.folder / "b.dat", loop(("P1", 4.498))), 2)
    merge(crew.project, laptop.project.path)
    assert crew.values("P1") == approx([-11, -12])


@pytest.mark.parametrize("collar_level_m", [4.5, 5])
def test_two_corrections_of_one_constant_leave_one_choice_which_recomputes(with_water, collar_level_m):
    laptop = with_water.copy()
    with_water.calibrate("SW1", collar_level_m=4.5)
    laptop.calibrate("SW1", collar_level_m=5)
    merge(with_water.project, laptop.project.path)
    (conflict,) = with_water.site.conflicts
    with_water.change(Edit("Keep", [replace(conflict.versions[0], collar_level_m=collar_level_m)]))
    assert with_water.values("SW1") == [collar_level_m - depth_m for depth_m in (5, 6, 7)]


def test_two_crews_rival_observations_wait_for_a_choice(with_water):
    laptop = with_water.copy()
    with_water.take_rows("water_depth_m", ["SW1", 4, 8])
    laptop.take_rows("water_depth_m", ["SW1", 4, 9])
    merge(with_water.project, laptop.project.path)
    (conflict,) = with_water.site.conflicts
    assert sorted(conflict.versions.value) == [-5, -4]


def test_undoing_a_correction_recomputes_a_survey_that_came_in_meanwhile(with_water):
    changes = with_water.calibrate("SW1", collar_level_m=4.5)
    with_water.take_rows("water_depth_m", ["SW1", 4, 8])
    changes = surveys.revert(with_water.project, changes, "Undo")
    assert with_water.values("SW1") == [-1, -2, -3, -4]
    surveys.revert(with_water.project, changes, "Redo")
    assert with_water.values("SW1") == [-0.5, -1.5, -2.5, -3.5]


def test_two_laptops_that_take_in_one_file_do_not_conflict(with_water):
    laptop = with_water.copy()
    laptop.take_rows("water_depth_m", ["SW1", 4, 8])
    for crew in (with_water, laptop):
        crew.take_rows("water_depth_m", ["SW1", 5, 9])
    merge(with_water.project, laptop.project.path)
    assert not with_water.site.conflicts


def test_a_point_that_is_removed_and_made_again_starts_afresh(crew):
    crew.take_rows("level_m", ["DB1", 1, 3.5])
    crew.project.apply([Edit("Remove", remove=[crew.point("DB1")])])
    crew.take_rows("level_m", ["DB1", 2, 3.3])
    crew.take_rows("level_m", ["DB1", 3, 3.299])
    assert crew.values("DB1") == approx([0, -1])


def test_a_level_typed_for_a_point_with_only_totals_asks_for_its_initial_level(crew):
    crew.add("P1")
    typed(crew, "P1", 1, "-12")
    with pytest.raises(entering.NeedsInitialLevels) as need:
        typed(crew, "P1", 2, "4.487", are_levels=True)
    assert need.value.carrying_on_m == [4.499]
    typed(crew, "P1", 2, "4.487", are_levels=True, initial_levels_m={crew.point("P1").id: 4.5})
    typed(crew, "P1", 3, "4.485", are_levels=True)
    assert crew.values("P1") == approx([-12, -13, -15])


def test_a_corrected_initial_level_recomputes_typed_and_reported_levels_but_no_total_of_a_reports_own(crew):
    crew.add("P1")
    times = [moment(0), moment(1), moment(2)]
    reported = Readings.of(
        crew.point("P1").id, times, [-5, -30, -7], level_m=[4.495, 4.494, 4.493], initial_level_m=4.5
    )
    crew.project.apply([Edit("Report", batches=[Batch(reported)])])
    crew.calibrate("P1", initial_level_m=4.501)
    assert crew.values("P1") == approx([-6, -30, -8])


def test_typing_over_a_raw_first_level_holds_for_later_surveys(crew):
    crew.take_rows("level_m", ["DB1", 1, 3.5], ["DB1", 2, 3.499])
    typed(crew, "DB1", 1, "3.501", are_levels=True)
    crew.take_rows("level_m", ["DB1", 3, 3.498])
    assert crew.values("DB1") == approx([0, -2, -3])


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_surveys_corrections_and_undoing_gives_what_the_formula_does(crew, seed):
    rng = random.Random(seed)
    crew.add("CX1", Item.WALL_DEFLECTION, probe_constant=25_000)
    counts = {}
    constant = 25_000
    for _step in range(9):
        if rng.random() < 0.6:
            day = rng.randint(1, 5)
            counts[day] = np.array([rng.randint(-500, 500) for _depth in range(4)])
            rows = [["CX1", day, place, count, -count] for place, count in enumerate(counts[day], 1)]
            crew.take_rows("depth_m,a0,a180", *rows)
        else:
            new = rng.choice([20_000, -25_000, 50_000])
            changes = crew.calibrate("CX1", probe_constant=new)
            if rng.random() < 0.3:
                crew.project.revert(changes, "Undo")
            else:
                constant = new
        sums = [np.cumsum((counts[day] - counts[min(counts)])[::-1])[::-1] for day in sorted(counts)]
        assert crew.values("CX1") == approx((np.ravel(sums) / constant * 1000).tolist(), abs=1e-3)
