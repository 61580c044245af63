"""Tables of counts, frequencies, depths and coordinates become readings."""

from math import nan

import openpyxl
import pytest
from pytest import approx

from settlement_gui.domain.edit import Batch, Edit, ReadingKey
from settlement_gui.domain.items import Item
from settlement_gui.domain.outline import Outline
from settlement_gui.domain.readings import Readings, Status
from settlement_gui.domain.survey import HoleDatum, Survey
from settlement_gui.workflows import calibrating, surveys, tracing
from tests.field.instruments import table
from tests.sites import PIT, moment, workbook

PROBE = "depth_m,a0,a180"


def said(taken):
    return " | ".join(finding.text for finding in taken.findings)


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


def test_the_pit_that_is_asked_for_never_makes_two_pits_one(crew):
    rows = [[pit, "DB1", "2021-06-01", level_m] for pit, level_m in (("A", 3.5), ("B", 3.6))]
    crew.take(table(crew.folder / "a.csv", "pit,point,time,level_m", *rows), pit="A")
    assert sorted(crew.site.readings.level_m) == [3.5, 3.6]


@pytest.fixture
def with_strut(crew):
    crew.add("ZCL1", Item.STRUT_FORCE, gauge_factor_kn=0.002, zero_hz=1500)
    return crew


@pytest.mark.parametrize(
    ("heading", "figure"),
    [
        ("frequency_hz", 1600),
        ("Reading (Hz)", 1600),
        ("模数", 2560),
        ("频率(模数)", 2560),
        ("Frequency (digits)", 2560),
    ],
)
def test_a_force_is_the_factor_times_the_change_in_the_square(with_strut, heading, figure):
    with_strut.take_rows(heading, ["ZCL1", 1, figure])
    assert with_strut.values("ZCL1") == approx([620])


def test_one_gauge_that_is_read_again_leaves_the_others_standing(with_strut):
    with_strut.take_rows("gauge,frequency_hz", ["ZCL1", 1, "a", 1600], ["ZCL1", 1, "b", 2600])
    with_strut.take_rows("gauge,frequency_hz", ["ZCL1", 1, "b", 1700])
    assert with_strut.values("ZCL1") == approx([(620 + 1280) / 2])


def test_a_later_blank_does_not_cut_a_reading_off_from_its_constants(with_strut):
    with_strut.take_rows("frequency_hz", ["ZCL1", 1, 1600])
    with_strut.take_rows("frequency_hz", ["ZCL1", 1, "/"])
    with_strut.calibrate("ZCL1", gauge_factor_kn=0.004)
    assert with_strut.values("ZCL1") == approx([1240])


def test_rows_that_are_averaged_as_nameless_gauges_are_pointed_out(with_strut):
    taken = with_strut.take_rows("frequency_hz", ["ZCL1", 1, 1600], ["ZCL1", 1, 1700])
    assert "averaged, as several gauges of: ZCL1" in said(taken)


def test_a_row_that_can_be_seen_beats_a_hidden_one(with_strut):
    book = openpyxl.Workbook()
    for row in (["point", "time", "frequency_hz"], ["ZCL1", moment(0), 2600], ["ZCL1", moment(0), 1600]):
        book.active.append(row)
    book.active.row_dimensions[2].hidden = True
    book.save(with_strut.folder / "a.xlsx")
    assert "Rows 2: They are hidden" in said(with_strut.take(with_strut.folder / "a.xlsx"))
    assert with_strut.values("ZCL1") == approx([620])


def test_constants_for_each_digit_are_converted(crew):
    crew.take_rows("模数,标定系数(kN/F),初始模数", ["ZCL1", 1, 2560, 2, 2250])
    assert crew.values("ZCL1") == approx([620])


@pytest.mark.parametrize("heading", ["标定系数(10^-4 kN/Hz²)", "Gauge factor (με/Hz²)"])
def test_a_factor_in_another_unit_is_not_used(crew, heading):
    taken = crew.take_rows(f"frequency_hz,{heading},zero_hz", ["ZCL1", 1, 1600, 20, 1500])
    assert taken.edit is None
    assert "not plainly in kN/Hz²" in said(taken)


def test_temperature_is_allowed_for(crew):
    crew.add(
        "MS1",
        Item.ANCHOR_FORCE,
        gauge_factor_kn=0.002,
        zero_hz=1500,
        thermal_kn_per_c=-2,
        zero_temperature_c=20,
    )
    crew.take_rows("frequency_hz,temperature_c", ["MS1", 1, 1600, 30])
    crew.take_rows("frequency_hz,Temperature (°F)", ["MS1", 2, 1600, 86])
    assert "No temperature was read" in said(crew.take_rows("frequency_hz", ["MS1", 3, 1600]))
    assert crew.values("MS1") == approx([600, 600, 620])


def test_each_gauge_is_converted_before_the_mean_is_taken(crew):
    columns = "传感器编号,频率(Hz),标定系数,初始频率(Hz)"
    crew.take_rows(columns, ["ZCL1", 1, "a", 1600, 0.002, 1500], ["", 1, "b", 1100, 0.004, 1000])
    assert crew.values("ZCL1") == approx([(620 + 840) / 2])


def test_a_dead_gauge_is_left_out_of_the_mean_and_named(crew):
    crew.add("ZCL1", Item.STRUT_FORCE, gauge_factor_kn=0.002, zero_hz=1500)
    taken = crew.take_rows("频率1,频率2", ["ZCL1", 1, 1600, 0])
    assert crew.values("ZCL1") == approx([620])
    assert "Gauge 2 gave no reading" in said(taken)


def test_a_gauge_that_strays_or_drops_out_is_named_on_its_own_day(with_strut):
    days = {1: (1600, 1600, 1600), 2: (1600, 1600, 1900), 3: (1600, 1600), 4: (1600, 1600)}
    rows = [["ZCL1", day, gauge, hz] for day in days for gauge, hz in zip("abc", days[day], strict=False)]
    assert [finding.text for finding in with_strut.take_rows("gauge,frequency_hz", *rows).findings] == [
        "ZCL1 2021-06-02: Gauge c is far from the others.",
        "ZCL1 2021-06-03: Gauge c gave no reading, so the force is the mean of the others.",
    ]


def test_a_tables_constant_never_replaces_the_projects(crew):
    crew.add("ZCL1", Item.STRUT_FORCE, gauge_factor_kn=0.002, zero_hz=1500)
    assert "zero_hz 1400 ≠ 1500" in said(crew.take_rows("frequency_hz,zero_hz", ["ZCL1", 1, 1600, 1400]))
    assert crew.values("ZCL1") == approx([620])


@pytest.mark.parametrize(
    ("heading", "depth"), [("water_depth_m", 5.25), ("水位埋深(mm)", 5250), ("Depth to water (cm)", 525)]
)
def test_water_stands_below_the_collar(crew, heading, depth):
    crew.add("SW1", Item.WATER_LEVEL, collar_level_m=3.5)
    crew.take_rows(heading, ["SW1", 1, depth])
    assert crew.values("SW1") == approx([-1.75])


@pytest.mark.parametrize("depth", ["5,250", "５．２５０", "525 cm", "5.25m"])
def test_a_length_as_people_type_it(crew, depth):
    crew.add("SW1", Item.WATER_LEVEL, collar_level_m=3.5)
    crew.take_rows("water_depth_m", ["SW1", 1, depth])
    assert crew.values("SW1") == approx([-1.75])


def test_the_depths_show_that_a_comma_in_the_counts_is_for_thousands(with_hole):
    with_hole.take_rows(PROBE, *(["CX1", 2, depth, "1,100", "-1,100"] for depth in ("0.5", "1.0", "1.5")))
    assert with_hole.values("CX1")[3:] == approx([60, 40, 20])


def test_a_row_of_totals_is_no_depth(with_hole):
    rows = [["CX1", "2021-06-02", depth_m, 150, -150] for depth_m in (0.5, 1, 1.5)]
    taken = with_hole.take(
        table(with_hole.folder / "a.csv", f"point,time,{PROBE}", *rows, ["合计", "", 3, 450, -450])
    )
    assert taken.findings == []


def test_a_table_with_no_rows_says_so(crew):
    assert said(crew.take_rows("level_m")) == "The file has no observation of any point."


def test_units_may_stand_in_a_row_under_the_headings(crew):
    crew.add("SW1", Item.WATER_LEVEL, collar_level_m=3.5)
    taken = crew.take(
        table(crew.folder / "a.csv", "孔号,日期,水位埋深", ["", "", "(cm)"], ["SW1", "2021-06-01", 525])
    )
    assert crew.values("SW1") == approx([-1.75])
    assert taken.findings == []


@pytest.mark.parametrize(
    ("columns", "name", "first", "slip"),
    [
        ("level_m", "DB1", [3.5], [3499]),
        ("level_m", "DB1", [3.5], [0]),
        ("water_depth_m,collar_level_m", "SW1", [5, 4], [5100, 4]),
        ("easting_m,northing_m,inward_bearing_deg", "ZQS1", [500, 800, 90], [800, 500, 90]),
    ],
)
def test_a_figure_that_is_metres_from_the_last_waits_to_be_accepted(crew, columns, name, first, slip):
    crew.take_rows(columns, [name, 1, *first])
    assert [finding.option for finding in crew.take_rows(columns, [name, 2, *slip]).findings] == [
        "accept_reason"
    ]
    assert len(crew.values(name)) == 1
    crew.take_rows(columns, [name, 2, *slip], accept_reason="Set again")
    assert len(crew.values(name)) == 2


def test_a_prisms_level_that_cannot_be_read_says_so(crew):
    crew.add("Q1", Item.WALL_TOP_HORIZONTAL, inward_bearing_deg=270)
    crew.take_rows("E,N,Z", ["Q1", 1, 500, 800, 4.0], ["Q1", 2, 500, 800, "3.9x8"])
    assert crew.readings("Q1", Item.WALL_TOP_VERTICAL).status.tolist() == [Status.OK, Status.UNREADABLE]


def test_a_prism_moves_into_the_pit_and_its_level_goes_to_the_vertical_point(crew):
    crew.add("Q1", Item.WALL_TOP_HORIZONTAL, inward_bearing_deg=270)
    crew.take_rows(
        "easting_m,northing_m,level_m", ["Q1", 1, 500, 800, 4.0], ["Q1", 2, 499.996, 800.009, 3.998]
    )
    assert crew.values("Q1", Item.WALL_TOP_HORIZONTAL) == approx([0, 4])
    assert crew.values("Q1", Item.WALL_TOP_VERTICAL) == approx([0, -2])


def test_a_chinese_x_is_north_and_the_bearing_comes_from_the_outline(crew):
    crew.project.apply([Edit("Draw", [PIT, Outline.through(PIT.id, [0, 40, 40 + 20j, 20j])])])
    rows = [["A", "ZQS1", "2021-06-01", 20.3, 15], ["A", "ZQS1", "2021-06-02", 20.294, 15.002]]
    crew.take(table(crew.folder / "全站仪.csv", "基坑,测点,日期,X(m),Y(m)", *rows))
    assert crew.values("ZQS1") == approx([0, 6])


def test_levels_count_from_the_initial_level_or_else_the_first_survey(crew):
    crew.add("DB1", initial_level_m=3.5)
    crew.take_rows("level_m", ["DB1", 1, 3.498], ["DB2", 1, 2.0], ["DB2", 2, 1.9985])
    assert crew.values("DB1") == approx([-2])
    assert crew.values("DB2") == approx([0, -1.5])


def test_a_file_whose_points_all_lack_their_constants_stores_nothing(crew):
    taken = crew.take_rows("frequency_hz", ["ZCL1", 1, 1600])
    assert "ZCL1: It has no gauge factor" in said(taken)
    assert crew.site.revision == 0


def test_an_observation_that_lacks_its_constant_is_kept_until_it_is_given(crew):
    crew.add("SW1", Item.WATER_LEVEL, collar_level_m=3.5)
    crew.take_rows("water_depth_m", ["SW1", 1, 5], ["SW2", 1, 6])
    assert crew.readings("SW2").status.tolist() == [Status.UNREADABLE]
    crew.calibrate("SW2", collar_level_m=4)
    assert crew.values("SW2") == [-2]


def test_marks_slips_and_contradictions_are_never_numbers(crew):
    rows = [
        ["DB1", 1, "covered"],
        ["DB2", 1, "3.5l2"],
        ["DB3", 1, "/"],
        ["DB4", 1, 3.1],
        ["DB4", 1, 3.2],
        ["DB5", 1, 3],
    ]
    crew.take_rows("level_m", *rows)
    expected = [Status.BLOCKED, Status.UNREADABLE, Status.NOT_MEASURED, Status.UNREADABLE, Status.OK]
    assert [crew.readings(f"DB{number}").status[0] for number in range(1, 6)] == expected


def test_a_slip_for_a_known_name_makes_no_new_point(crew):
    crew.add("DB1-2")
    assert "DB01-2" in said(crew.take_rows("level_m", ["DB01-2", 1, 3.5]))
    assert len(crew.site.points) == 1


@pytest.mark.parametrize(
    ("date", "option"), [("03/04/2021", "day_first"), ("", "date"), ("2199-01-01", "date")]
)
def test_an_unclear_date_is_a_question(crew, date, option):
    taken = crew.take(table(crew.folder / "a.csv", "pit,point,time,level_m", ["A", "DB1", date, 3.5]))
    assert [(finding.weight, finding.option) for finding in taken.findings] == [("question", option)]


@pytest.mark.parametrize(
    ("title", "file"), [("Levels of 3 June 2021", "a.csv"), ("Levels", "levels 2021-06-03.csv")]
)
def test_a_date_in_a_title_or_a_name_comes_before_the_likely_one(crew, title, file):
    crew.take(table(crew.folder / file, title, ["point", "level_m"], ["DB1", 3.5]), likely_date=moment(9))
    assert crew.readings("DB1").time.tolist() == [moment(2)]


@pytest.mark.parametrize(
    ("headings", "cells", "asked"),
    [
        ("Date,Time", ["2021-06-01", "15:30"], {}),
        ("Time,Date", ["15:30", "1 Jun 2021"], {}),
        ("时间", ["15:30"], {"day": 1}),
    ],
)
def test_a_clock_in_a_column_of_its_own(crew, headings, cells, asked):
    crew.take(
        table(crew.folder / "a.csv", f"Station,Point,{headings},level_m", ["S1", "DB1", *cells, 3.5]), **asked
    )
    assert crew.readings("DB1").time.tolist() == [moment(15.5 / 24)]


def test_a_date_that_cannot_be_read_is_never_taken_for_the_likely_one(crew):
    taken = crew.take(
        table(crew.folder / "a.csv", "point,date,level_m", ["DB1", "Tuesday", 3.5]), likely_date=moment(9)
    )
    assert [finding.option for finding in taken.findings] == ["date"]


def test_a_growing_sheet_adds_only_its_new_day(with_hole):
    taken = with_hole.take_rows(PROBE, *hole(1, 0, 0, 0), *hole(2, 0, 0, 50))
    assert taken.new_count == 3
    assert taken.revised_count == 0
    assert taken.unchanged_count == 3
    assert [survey.first.day for survey in with_hole.site.records(Survey)] in ([1, 2], [2, 1])


@pytest.mark.parametrize(
    "headings",
    [
        "测点,日期,频率(Hz),轴力(kN)",
        "point,date,depth,A0,A180,Cumulative deflection (mm)",
        "pit,point,easting,northing",
        "点号,日期,本次高程(m)",
        "点号,日期,X(mm),Y(mm)",
    ],
)
def test_a_table_with_its_own_results_is_left_to_the_importer(headings):
    assert surveys.raw_sheet("a.csv", b"", "", [headings.split(","), [1.0] * 6]) is None
