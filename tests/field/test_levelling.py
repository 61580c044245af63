"""A level's file goes into a project."""

from pytest import approx

from settlement_gui.domain.edit import Batch, Edit, ReadingKey
from settlement_gui.domain.readings import Readings, Status
from settlement_gui.domain.survey import Benchmark, Method
from settlement_gui.workflows import calibrating, tracing
from tests.field.conftest import said
from tests.field.instruments import Run, dini, loop, table
from tests.sites import moment


def levelled(crew, day, *runs, **asked):
    return crew.take(dini(crew.folder / "job.dat", *runs), day, **asked)


def test_the_first_survey_is_zero_and_its_benchmark_is_kept(crew):
    levelled(crew, 1, loop(("DBC1", 4.5), ("3", 4.0), ("~DBC2", 4.1)))
    levelled(crew, 2, loop(("DBC1", 4.498), ("3", 3.7), ("~DBC2", 4.097)))
    assert [point.name for point in crew.site.points.values()] == ["DBC1", "DBC2"]
    assert crew.values("DBC2") == approx([0, -3])
    assert list(crew.site.records(Benchmark)) == [Benchmark("BM1", 4.2)]


def test_a_mistyped_benchmark_is_overruled_by_the_projects(crew):
    levelled(crew, 1, loop(("DBC1", 4.5)))
    taken = levelled(crew, 2, loop(("DBC1", 4.498), start_m=4.02))
    assert crew.values("DBC1") == approx([0, -2])
    assert "BM1 was typed as 4.0200 m" in said(taken)


def test_a_file_has_no_date_of_its_own(crew):
    assert [finding.option for finding in levelled(crew, None, loop(("DBC1", 4.5))).findings] == ["date"]


def test_a_failed_line_is_held_back_and_the_rest_is_stored(crew):
    crew.add("P1", initial_level_m=4.5)
    crew.add("P2", initial_level_m=4.0)
    taken = levelled(crew, 1, loop(("P1", 4.499)), loop(("P2", 3.999), errors_mm={1: 38.5}))
    assert crew.values("P1") == approx([-1])
    assert crew.values("P2") == []
    assert "Line 2 is not stored. It misses by 38.5 mm" in said(taken)


def test_a_failed_line_is_stored_with_the_reason_for_accepting_it(crew):
    crew.add("P1", initial_level_m=4.5)
    run = loop(("P1", 4.5), errors_mm={1: 2})
    assert levelled(crew, 1, run).edit is None
    levelled(crew, 1, run, accept_reason="Piling beside the level")
    (revision,) = crew.project.reading_revisions(ReadingKey(crew.point("P1").id, moment(0)))
    assert revision.value == approx(-1)
    assert revision.note == "Piling beside the level"


def test_a_loop_from_a_wrong_height_is_held_back_though_it_closes(crew):
    crew.add("P1", initial_level_m=4.5)
    taken = levelled(crew, 1, loop(("P1", 4.5), start=("7", 4.2), start_m=100))
    assert "about +95.800 m from their last levels" in said(taken)
    assert crew.values("P1") == []


def test_the_lines_of_earlier_days_in_a_job_are_not_stored_again(crew):
    first = loop(("DBC1", 4.5), ("DBC2", 4.0))
    levelled(crew, 1, first)
    levelled(crew, 2, first, loop(("DBC1", 4.499)))
    assert crew.values("DBC1") == approx([0, -1])
    assert crew.values("DBC2") == [0]
    assert "came in already" in said(levelled(crew, 3, first))


def test_yesterdays_failed_line_is_not_accepted_with_todays(crew):
    yesterday = loop(("DBC1", 4.5)), loop(("DBC2", 4.0), errors_mm={0: 9})
    levelled(crew, 1, *yesterday)
    levelled(crew, 2, *yesterday, loop(("DBC1", 4.499), errors_mm={1: 2}), accept_reason="Wind")
    assert crew.values("DBC1") == approx([0, -2])
    assert crew.values("DBC2") == []


def test_measuring_again_replaces_the_reading_and_the_old_file_does_not_undo_it(crew):
    crew.add("P1", initial_level_m=4.5)
    blunder = loop(("~P1", 4.506), ("1", 4.0))
    levelled(crew, 1, blunder)
    assert levelled(crew, 1, blunder, loop(("~P1", 4.499), ("1", 4.1))).revised_count == 1
    assert levelled(crew, 1, blunder).unchanged_count == 1
    assert crew.values("P1") == approx([-1])


def test_a_second_loop_mends_a_change_point_and_fails_no_line(crew):
    crew.add("P1", initial_level_m=4.5)
    crew.add("P2", initial_level_m=4.0)
    blunder = loop(("P1", 4.506), ("P2", 3.998))
    levelled(crew, 1, blunder)
    taken = levelled(crew, 1, blunder, loop(("P1", 4.499)))
    assert "It closes, but puts P1 7.0 mm from" in said(taken)
    assert [closure.faults for closure in taken.closures] == [[], []]
    assert crew.values("P1") == approx([-1])
    assert crew.values("P2") == approx([-2])


def test_a_typed_starting_height_is_no_reading_of_its_point(crew):
    crew.add("P1", initial_level_m=4.5)
    crew.add("P2", initial_level_m=4.0)
    assert "P1: the height was typed" in said(levelled(crew, 1, loop(("P2", 3.999), start=("P1", 4.5))))
    assert crew.values("P1") == []


def test_a_turning_point_is_not_taken_for_the_sighted_point_of_its_number(crew):
    crew.add("7", initial_level_m=4.5)
    levelled(crew, 1, loop(("7", 4.1), ("~7", 4.499), ("8", 4.0)))
    assert crew.values("7") == approx([-1])


def test_a_collapse_that_is_levelled_from_a_known_benchmark_is_stored(crew):
    levelled(crew, 1, loop(("DBC1", 4.5), ("DBC2", 4.0)))
    levelled(crew, 2, loop(("DBC1", 4.38), ("DBC2", 3.87)))
    assert crew.values("DBC2") == approx([0, -130])


def test_another_mark_with_a_benchmarks_name_does_not_shift_its_points(crew):
    levelled(crew, 1, loop(("DBC1", 4.5)))
    crew.add("P1", initial_level_m=3.0)
    crew.add("P2", initial_level_m=3.1)
    taken = levelled(crew, 2, loop(("P1", 3.0), ("P2", 3.1), start=("BM1", 3.85)))
    assert "about +0.350 m from their last levels" in said(taken)
    assert crew.values("P1") == []


def test_two_heights_for_one_point_give_no_reading(crew):
    crew.add("P1", initial_level_m=4.5)
    taken = levelled(crew, 1, loop(("~P1", 4.5), ("1", 4.0), ("~P1", 4.47)))
    assert "two different heights for: P1" in said(taken)
    assert crew.readings("P1").status.tolist() == [Status.UNREADABLE]


def test_a_keypads_spelling_is_matched_and_said_once(crew):
    crew.add("DB1-2", initial_level_m=4.5)
    assert "DB01.2 is taken as the point DB1-2" in said(levelled(crew, 1, loop(("DB01.2", 4.499))))
    assert said(levelled(crew, 2, loop(("DB01.2", 4.498)))) == ""
    assert crew.values("DB1-2") == approx([-1, -2])


def test_a_match_of_names_is_remembered(crew):
    crew.add("DB1-2", initial_level_m=4.5)
    crew.change(calibrating.benchmarks_set(crew.site, [Benchmark("RP1", 4.2)]))
    crew.change(
        calibrating.names_matched(crew.site, {"17": "db1-2", "RPp": "RP1"}, {"17": Method.LEVEL}, "A", None)
    )
    levelled(crew, 1, loop(("17", 4.499), start=("RPp", 4.2), start_m=0))
    assert crew.values("DB1-2") == approx([-1])


def test_levels_go_on_from_those_of_the_reports(crew):
    crew.add("P1")
    reported = Readings.of(crew.point("P1").id, moment(0), -12, level_m=4.488, initial_level_m=4.5)
    crew.project.apply([Edit("Report", batches=[Batch(reported)])])
    levelled(crew, 2, loop(("P1", 4.487)))
    assert crew.values("P1") == approx([-12, -13])


def test_a_point_with_only_totals_waits_for_its_initial_level(crew):
    crew.add("P1")
    crew.project.apply([Edit("Report", batches=[Batch(Readings.of(crew.point("P1").id, moment(0), -12))])])
    assert "P1: It has totals, but no initial level" in said(
        levelled(crew, 2, loop(("P1", 4.487), ("DBC2", 4)))
    )
    crew.calibrate("P1", initial_level_m=4.5)
    assert crew.values("P1") == approx([-12, -13])


def test_a_field_book_with_its_dates(crew):
    crew.change(calibrating.benchmarks_set(crew.site, [Benchmark("BM1", 4.2)]))
    rows = []
    for day, staff_m in ((1, 1.2), (2, 1.203)):
        rows += [
            ["A", "BM1", f"2021-06-0{day}", 1.5, ""],
            ["", "DBC1", "", staff_m, staff_m],
            ["", "BM1", "", "", 1.5],
        ]
    crew.take(table(crew.folder / "book.csv", "pit,point,time,backsight_m,foresight_m", *rows))
    assert crew.values("DBC1") == approx([0, -3])


def test_correcting_a_benchmark_adjusts_its_lines_again_and_can_be_undone(crew):
    crew.add("P1", initial_level_m=4.5)
    levelled(crew, 1, Run([("BM1", 4.2), ("P1", 4.499), ("BM2", 3.9)]))
    changes = crew.change(calibrating.benchmarks_set(crew.site, [Benchmark("bm2", 3.9006)]))
    assert crew.values("P1") == approx([-0.7])
    crew.project.revert(changes, "Undo")
    assert crew.values("P1") == approx([-1])


def test_a_reading_is_traced_to_its_row_and_its_file_is_kept_whole(crew, settlement):
    levelled(crew, 1, loop(("DBC1", 4.5)))
    trace = tracing.trace(crew.site, ReadingKey(crew.point("DBC1").id, moment(0)))
    assert trace.summary.startswith("job.dat › row 5 · Level (m) 4.5")
    assert settlement("surveys", crew.project.path, "--out", crew.folder / "out").rows[0]["file"] == "job.dat"
    assert [path.read_bytes() for path in (crew.folder / "out").iterdir()] == [
        (crew.folder / "job.dat").read_bytes()
    ]


def test_a_file_stored_under_the_wrong_date_is_withdrawn_and_stored_again(crew, settlement):
    levelled(crew, 2, loop(("DBC1", 4.5)))
    mistake = levelled(crew, 1, loop(("DBC1", 4.497))).edit.put[-1]
    assert crew.values("DBC1") == approx([0, 3])
    settlement("surveys", crew.project.path, "--withdraw", mistake.file_digest[:8], "--reason", "Wrong date")
    levelled(crew, 3, loop(("DBC1", 4.497)))
    assert crew.readings("DBC1").status.tolist() == [Status.NOT_MEASURED, Status.OK, Status.OK]
    assert crew.values("DBC1")[1:] == approx([0, -3])


def test_the_benchmarks_command_recomputes(crew, settlement):
    crew.add("P1", initial_level_m=4.5)
    levelled(crew, 1, loop(("P1", 4.499)))
    ran = settlement("benchmarks", crew.project.path, "--benchmark", "BM1=4.195")
    assert ran.rows == [{"benchmark": "BM1", "height_m": "4.195"}]
    assert crew.values("P1") == approx([-6])
