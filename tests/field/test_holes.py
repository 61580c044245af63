"""A probe's counts become a hole's deflections."""

from math import nan

import pytest
from pytest import approx

from settlement_gui.domain.edit import Batch, Edit, ReadingKey
from settlement_gui.domain.items import Item
from settlement_gui.domain.readings import Readings, Status
from settlement_gui.domain.survey import HoleDatum, Survey
from settlement_gui.workflows import calibrating, tracing
from tests.field.conftest import said
from tests.field.instruments import table
from tests.sites import moment, workbook

PROBE = "depth_m,a0,a180"


def hole(day, *counts, name="CX1", bias=5):
    """At 25,000 counts to the unit sine, 50 counts lean a 0.5 m step by 1 mm. None is a depth that was not read."""
    return [
        [name, day, 0.5 * place, bias + 100 + count, bias - 100 - count]
        for place, count in enumerate(counts, 1)
        if count is not None
    ]


@pytest.fixture
def with_hole(crew):
    crew.add("CX1", Item.WALL_DEFLECTION, probe_constant=25_000)
    crew.take_rows(PROBE, *hole(1, 0, 0, 0))
    return crew


def test_a_hole_is_summed_from_its_toe_since_the_first_survey(with_hole):
    taken = with_hole.take_rows(PROBE, *reversed(hole(2, -50, 100, 50, bias=-12)))
    assert with_hole.values("CX1") == approx([0, 0, 0, 2, 3, 1])
    assert taken.findings == []


def test_a_negative_constant_reverses_the_hole(with_hole):
    with_hole.take_rows(PROBE, *hole(2, -50, 100, 50))
    with_hole.calibrate("CX1", probe_constant=-20_000)
    assert with_hole.values("CX1")[3:] == approx([-2.5, -3.75, -1.25])


def test_a_bad_checksum_is_named_by_its_depth(with_hole):
    rows = hole(2, 0, 0, 0)
    rows[1][3] += 100
    assert "by up to 100, at 1 m" in said(with_hole.take_rows(PROBE, *rows))


def test_one_depth_that_is_read_again_mends_the_whole_profile(with_hole):
    with_hole.take_rows(PROBE, *hole(2, 50, 500, 50))
    taken = with_hole.take_rows(PROBE, *hole(2, None, 50, None))
    assert with_hole.values("CX1")[3:] == approx([3, 2, 1])
    assert taken.findings == []
    trace = tracing.trace(with_hole.site, ReadingKey(with_hole.point("CX1").id, moment(1), 1.0))
    assert trace.survey in taken.edit.put


def test_steps_below_the_reference_survey_count_from_their_own_first_reading(with_hole):
    with_hole.take_rows(PROBE, *hole(2, 0, 0, 0, 700), *hole(3, 0, 0, 0, 800))
    assert with_hole.values("CX1") == approx([0, 0, 0, 0, 0, 0, 0, 2, 2, 2, 2])


def test_depths_that_each_have_a_clock_time_are_one_survey(crew):
    crew.add("CX1", Item.WALL_DEFLECTION, probe_constant=25_000)
    rows = [
        ["CX1", f"2021-06-01 09:{minute:02}", depth_m, counts, -counts]
        for minute, depth_m, counts in ((0, 1, 0), (1, 0.5, 0), (20, 1, 50), (21, 0.5, 50))
    ]
    crew.take(table(crew.folder / "a.csv", f"point,time,{PROBE}", *rows))
    assert crew.values("CX1") == approx([0, 0, 2, 1])
    assert [time.minute for time in crew.readings("CX1").time.tolist()] == [0, 0, 20, 20]


def test_depths_in_feet(crew):
    crew.add("CX1", Item.WALL_DEFLECTION, probe_constant=20_000)
    rows = [
        ["CX1", day, depth_ft, counts, -counts] for day, counts in ((1, 0), (2, 100)) for depth_ft in (2, 4)
    ]
    crew.take_rows("Depth (ft),A0,A180", *rows)
    assert crew.values("CX1")[2:] == approx([6.096, 3.048])


@pytest.mark.parametrize(
    ("columns", "complaint"),
    [("深度,A0(mm),A180(mm)", "the constant is 500"), ("序次,A0,A180", "headed as the depth")],
)
def test_a_probe_table_that_cannot_be_reduced_says_why(with_hole, columns, complaint):
    taken = with_hole.take_rows(columns, ["CX1", 2, 0.5, 1, -1])
    assert taken.edit is None
    assert complaint in said(taken)


def test_a_blocked_toe_keeps_its_last_lean_and_is_not_shown_as_read(with_hole):
    with_hole.take_rows(PROBE, *hole(2, 0, 0, 200))
    taken = with_hole.take_rows(PROBE, *hole(3, 50, 50, None))
    assert with_hole.values("CX1")[6:] == approx([6, 5, nan], nan_ok=True)
    assert "Not read at 1.5 m" in said(taken)


def test_a_hole_that_is_blocked_outright_says_so(with_hole):
    with_hole.take_rows(PROBE, ["CX1", 2, "", "堵塞", ""])
    assert with_hole.site.last_status(with_hole.point("CX1").id) is Status.BLOCKED


def test_a_hole_is_summed_from_a_surveyed_top_whichever_arrives_first(with_hole):
    with_hole.add("ZQS1", Item.WALL_TOP_HORIZONTAL, inward_bearing_deg=90)
    with_hole.take_rows("easting_m,northing_m", ["ZQS1", 1, 10, 20])
    with_hole.calibrate("CX1", datum=HoleDatum.TOP, top_point_id=with_hole.point("ZQS1").id)
    with_hole.add("CX2", Item.WALL_DEFLECTION, probe_constant=25_000)
    with_hole.take_rows(PROBE, *hole(2, -50, 100, 50), *hole(2, 0, name="CX2"))
    assert with_hole.site.last_status(with_hole.point("CX1").id) is Status.UNREADABLE
    with_hole.take_rows("easting_m,northing_m", ["ZQS1", 2, 10.007, 20])
    assert with_hole.values("CX1")[3:] == approx([7, 8, 6])


def test_a_new_reference_survey_carries_the_total_on(with_hole):
    with_hole.take_rows(PROBE, *hole(2, 50, 50, 50), *hole(3, 900, 700), *hole(4, 950, 700))
    hole_id = with_hole.point("CX1").id
    with_hole.change(calibrating.datum_set(with_hole.site, hole_id, HoleDatum.TOE, None, [moment(2)]))
    read = with_hole.readings("CX1")
    assert read.value[read.status == Status.OK][3:].tolist() == approx([3, 2, 1, 3, 2, 4, 2])


def reported_hole(crew):
    crew.add("CX1", Item.WALL_DEFLECTION, probe_constant=25_000)
    profile = Readings.of(crew.point("CX1").id, moment(0), [20, 10], depth_m=[0.5, 1])
    crew.project.apply([Edit("Report", batches=[Batch(profile)])])


def test_a_first_raw_survey_never_zeroes_a_hole_that_has_totals(crew):
    reported_hole(crew)
    taken = crew.take_rows(PROBE, *hole(2, 0, 0))
    assert [(finding.weight, finding.option) for finding in taken.findings] == [("question", "carry_on")]
    assert crew.values("CX1") == [20, 10]


def test_its_totals_are_carried_on_when_asked(crew):
    reported_hole(crew)
    assert "as if they had not moved" in said(
        crew.take_rows(PROBE, *hole(2, 0, 0), *hole(3, 50, 0), carry_on=True)
    )
    assert crew.values("CX1")[2:] == approx([20, 10, 21, 10])


def test_the_raw_survey_of_a_reported_day_ties_the_two_unasked(crew):
    reported_hole(crew)
    assert crew.take_rows(PROBE, *hole(1, 0, 0), *hole(2, 50, 0)).findings == []
    assert crew.values("CX1") == approx([20, 10, 21, 10])


def test_a_chinese_form_with_its_hole_and_date_above_the_table(crew):
    rows = [["测斜记录表"]]
    for date, lean in (("2021年6月1日", 0), ("2021年6月2日", 50)):
        rows += [
            ["孔号：CX7", None, "观测日期：", date, "探头系数：25000"],
            ["深度(m)", "正测", "反测"],
            [0.5, lean, -lean],
            [1.0, 2 * lean, -2 * lean],
            [],
            ["观测：王", "校核：李"],
        ]
    taken = crew.take(workbook(crew.folder / "测斜.xlsx", rows))
    assert crew.values("CX7") == approx([0, 0, 3, 2])
    assert taken.findings == []


@pytest.mark.parametrize(
    ("title", "file"), [("CX5测斜记录", "a.csv"), ("Inclinometer", "CX5_2021-06-01.csv")]
)
def test_a_hole_that_is_named_only_in_a_title_or_the_files_name(crew, title, file):
    crew.take(
        table(crew.folder / file, title, ["Depth", "A0", "A180", "probe_constant"], [0.5, 9, -9, 25_000]), 1
    )
    assert crew.values("CX5") == [0]


def test_the_depths_show_that_a_comma_in_the_counts_is_for_thousands(with_hole):
    with_hole.take_rows(PROBE, *(["CX1", 2, depth, "1,100", "-1,100"] for depth in ("0.5", "1.0", "1.5")))
    assert with_hole.values("CX1")[3:] == approx([60, 40, 20])


def test_a_row_of_totals_is_no_depth(with_hole):
    rows = [["CX1", "2021-06-02", depth_m, 150, -150] for depth_m in (0.5, 1, 1.5)]
    taken = with_hole.take(
        table(with_hole.folder / "a.csv", f"point,time,{PROBE}", *rows, ["合计", "", 3, 450, -450])
    )
    assert taken.findings == []


def test_a_growing_sheet_adds_only_its_new_day(with_hole):
    taken = with_hole.take_rows(PROBE, *hole(1, 0, 0, 0), *hole(2, 0, 0, 50))
    assert taken.new_count == 3
    assert taken.revised_count == 0
    assert taken.unchanged_count == 3
    assert [survey.first.day for survey in with_hole.site.records(Survey)] in ([1, 2], [2, 1])
