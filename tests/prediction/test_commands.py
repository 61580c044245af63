"""The commands that forecast, keep the programme and run studies."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.storage.project import Project
from tests.prediction.helpers import quiet_loop
from tests.prediction.test_works import PAST_LIFTS, dug_site
from tests.sites import day, point, site, stored, workbook

SPANS = "pit,activity,start,end,depth_m\n" + "".join(
    f"A,dig,{lift.start},{lift.end},{lift.depth_m}\n" for lift in PAST_LIFTS
)


@pytest.fixture
def project(tmp_path):
    return stored(dug_site(PAST_LIFTS), tmp_path / "site.pitproj").path


@pytest.fixture
def written(tmp_path):
    def write(text):
        (tmp_path / "works.csv").write_text(text, encoding="utf-8")
        return tmp_path / "works.csv"

    return write


@pytest.mark.parametrize(
    ("words", "items"),
    [
        ([], {"ground"}),
        (["--item", "water_level"], {"water_level"}),
        (["--item", "ground", "--item", "strut_force"], {"ground", "strut_force"}),
        (["--item", "ALL"], {"ground", "strut_force", "water_level"}),
    ],
)
def test_forecast_gives_the_items_asked_for_in_their_own_units(settlement, tmp_path, words, items):
    wobble = np.sin(np.arange(10))
    series = {
        "P1": -5 + wobble / 100,
        point("Z", Item.STRUT_FORCE): 900 + wobble,
        point("W", Item.WATER_LEVEL): 2 + wobble / 1000,
    }
    path = stored(site(series), tmp_path / "site.pitproj").path
    found = {row["item"]: float(row["value"]) for row in settlement("forecast", path, *words).rows}
    assert found == approx(
        {item: {"ground": -5, "strut_force": 900, "water_level": 2}[item] for item in items}, rel=0.01
    )


def test_a_programme_is_imported_and_a_named_plan_is_forecast_to_formation(settlement, project, written):
    settlement("programme", project, "--import", written(f"{SPANS}A,dig,{day(62)},{day(69)},13\n"))
    settlement(
        "programme", project, "--plan", "Later", "--import", written(f"{SPANS}A,dig,{day(92)},{day(99)},13\n")
    )
    rows = [row for row in settlement("stage", project, "--to", "formation").rows if row["point"] == "P1"]
    assert [(row["plan"], row["date"]) for row in rows] == [("", str(day(69))), ("Later", str(day(99)))]
    assert [float(row["value"]) for row in rows] == approx([-24.5, -26], abs=1.5)


def test_a_revised_programme_replaces_the_dates_that_it_moves(settlement, project, written):
    settlement("programme", project, "--import", written(f"{SPANS}A,dig,{day(62)},{day(69)},13\n"))
    rows = settlement(
        "programme", project, "--import", written(f"{SPANS}A,dig,{day(65)},{day(72)},13\n")
    ).rows
    assert [row["start"] for row in rows[3:]] == [str(day(65))]


def test_a_span_moved_on_one_copy_and_deepened_on_another_is_one_span_after_a_merge(settlement, project):
    lift = PAST_LIFTS[0]
    Project(project).apply([Edit("Add", [lift])])
    laptop = shutil.copy(project, project.with_name("laptop.pitproj"))
    Project(project).apply([Edit("Move", [replace(lift, start=day(5))])])
    Project(laptop).apply([Edit("Deepen", [replace(lift, depth_m=4.0)])])
    settlement("merge", project, laptop)
    assert [(row["start"], row["depth_m"]) for row in settlement("programme", project).rows] == [
        (str(day(5)), "4.0")
    ]


def test_a_programme_is_read_under_a_title_and_in_chinese(settlement, project, tmp_path):
    rows = [
        ["施工计划"],
        [],
        ["工序", "开始日期", "结束日期", "深度 （m）", "分区"],
        ["土方开挖", day(62), "2021/8/9", 13, "南侧"],
    ]
    (row,) = settlement("programme", project, "--import", workbook(tmp_path / "plan.xlsx", rows)).rows
    assert list(row.values()) == ["A", "dig", str(day(62)), "2021-08-09", "13.0", "", "south", "yes"]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("A,dig,2021-08-09,2021-08-01,9", "ends on or after"),
        ("A,piling,2021-08-01,2021-08-09,", "is none of"),
        ("B,dig,2021-08-01,2021-08-09,9", "no pit B"),
        ("A,dig,2021-08-01,2021-08-09,-9", "metres below the ground"),
        ("A,dig,03/08/2021,2021-08-09,9", "date"),
    ],
)
def test_a_bad_span_names_its_row_and_nothing_is_imported(settlement, project, written, line, problem):
    ran = settlement("programme", project, "--import", written(SPANS + line), status=2)
    assert "row 5" in ran.err
    assert problem in ran.err
    assert settlement("programme", project).rows == []


def test_a_span_that_is_given_as_planned_stays_unconfirmed_though_its_days_have_passed(
    settlement, project, written
):
    file = written(f"Activity,Start date,End date,Planned\nBottom slab,{day(3)},{day(9)},yes\n")
    (row,) = settlement("programme", project, "--import", file).rows
    assert row["planned"] == "yes"


def test_spans_are_proposed_from_a_diary_and_not_stored(settlement, project, written):
    diary = written(f"pit,date,text\nA,{day(3)},第一层土开挖\nA,{day(4)},第一层土开挖\n")
    rows = settlement("programme", project, "--import", diary, "--propose").rows
    assert [(row["activity"], row["end"], row["level"]) for row in rows] == [("dig", str(day(4)), "1")]
    assert settlement("programme", project).rows == []


def test_a_study_and_the_chances_are_printed(settlement, tmp_path):
    path = stored(site(quiet_loop(4, 45, 0.8), total=28), tmp_path / "site.pitproj").path
    assert [row["Model"] for row in settlement("study", path, "held_out", "--hidden", 3).rows][::3] == [
        "Neural network",
        "No change",
    ]
    assert "Brier score" in settlement("backtest", path, "--chances").err
