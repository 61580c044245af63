"""Tables of levels, depths to water and coordinates become readings, however they were typed."""

import pytest
from pytest import approx

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.outline import Outline
from settlement_gui.domain.readings import Status
from settlement_gui.field.raw import raw_sheet
from tests.field.conftest import said
from tests.field.instruments import table
from tests.sites import PIT, moment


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
    assert raw_sheet("a.csv", b"", "", [headings.split(","), [1.0] * 6]) is None


def test_the_pit_that_is_asked_for_never_makes_two_pits_one(crew):
    rows = [[pit, "DB1", "2021-06-01", level_m] for pit, level_m in (("A", 3.5), ("B", 3.6))]
    crew.take(table(crew.folder / "a.csv", "pit,point,time,level_m", *rows), pit="A")
    assert sorted(crew.site.readings.level_m) == [3.5, 3.6]
