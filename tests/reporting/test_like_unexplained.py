"""What a firm's form holds beside its readings: nothing of the earlier day stands unannounced."""

from dataclasses import replace

import pytest
from openpyxl import load_workbook

from settlement_gui.domain.items import Item
from settlement_gui.domain.readings import Readings
from settlement_gui.domain.reports import Brief, ReportKind
from settlement_gui.workflows.like import write_like
from tests.reporting.test_like import FORCES, HEAD, SERIES, SIGN, filled, totals_form
from tests.sites import day, moment, point, site, workbook


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["DB1 has settled by 10.4 mm."], ["[?] has settled by [?] mm."]),
        (["The worst stands at 36% of its limit."], ["The worst stands at [?]% of its limit."]),
        (["已达到控制值的69%，开挖深度7m。"], ["已达到控制值的[?]%，开挖深度[?]m。"]),
        (["本次未测测点：DB2"], ["本次未测测点：[?]"]),
        (["速率超限测点：无"], ["速率超限测点：[?]"]),
        (["第八期", "Week 22"], ["第[?]期", "Week [?]"]),
        (["Movement slowed overnight."], ["[?]"]),
        (["Note: DB2 is at 69% of the trigger."], ["Note: [?] is at [?]% of the trigger."]),
        (["Instrument status: 3 gauges working"], ["Instrument status: [?] gauges working"]),
        (["Overall trend", "Increasing"], ["Overall trend", "[?]"]),
        (["Hole: IN1", "Pumps running 7"], ["Hole: IN1", "Pumps running [?]"]),
        (["北侧最大沉降", -20.6], ["北侧最大沉降", "[?]"]),
        (["Plant on site", "2 excavators"], ["Plant on site", "[?] excavators"]),
        (["Amber", 2], ["Amber", "[?]"]),
        (["Depth of max (m)", 21], ["Depth of max (m)", "[?]"]),
        (["Mean fall [?] cm"], ["Mean fall [?] cm"]),
    ],
)
def test_what_nothing_explains_is_marked_and_listed(tmp_path, old, new):
    rows, notes = filled(site(SERIES), totals_form(tmp_path, below=[old]))
    assert rows[7][: len(new)] == new
    assert "may be of the earlier day: Sheet1!" in notes


@pytest.mark.parametrize(
    "line",
    [
        ["工程名称：地铁5号线2标 3#基坑", "仪器型号：DiNi03 735412"],
        ["报警值：累计30mm，速率3mm/d", "依据 GB 50497-2019"],
        ["注：1、累计值达到控制值的80%时报警。", "第 1 页 共 2 页"],
        ["Block 3, 12 High Street", "Tel: 020 7946 0000", "Page 1 of 2"],
        ["Trigger level (mm)", 25, 30],
        ["仪器：DiNi03", "编号：735412"],
        ["Calibrated", 44300],
    ],
)
def test_what_lasts_is_left(tmp_path, line):
    assert filled(site(SERIES), totals_form(tmp_path, below=[line]))[0][7][: len(line)] == line


def test_the_days_between_surveys_feed_the_forms_formula(tmp_path):
    rates = [[f"=B{row}/$B$8"] for row in (4, 5, 6)]
    old = totals_form(tmp_path, ["Rate (mm/day)"], rates, [["Interval (days)", 2]])
    rows, _notes = filled(site(SERIES), old)
    assert rows[7][1] == 1
    assert load_workbook(tmp_path / "new.xlsx").active["D4"].value == "=B4/$B$8"


def test_a_greatest_value_spans_blocks_side_by_side(tmp_path):
    lines = [["Point", "Total (mm)"] * 2, ["DB1", -10.4, "DB3", -5.3], ["DB2", -20.6, "DB4", -1.2]]
    old = workbook(tmp_path / "old.xlsx", [*HEAD, *lines, SIGN, ["The greatest is -20.6 mm, at DB2."]])
    rows, _notes = filled(site(SERIES | {"DB4": [-1.0, -1.2, -1.3]}), old)
    assert rows[-1][0] == "The greatest is -21.5 mm, at DB3."


def test_formulas_with_no_stored_results_are_worked_out(tmp_path):
    lines = [
        [name, totals[0], round(totals[1] - totals[0], 2), f"=B{row}+C{row}"]
        for row, (name, totals) in enumerate(SERIES.items(), 4)
    ]
    headings = ["Point", "Previous total (mm)", "Change (mm)", "Total (mm)"]
    rows, _notes = filled(site(SERIES), workbook(tmp_path / "old.xlsx", [*HEAD, headings, *lines, SIGN]))
    assert rows[3][1:] == pytest.approx([-10.4, -0.75, -11.15])


def test_a_peak_to_date_is_not_given_the_days_force(tmp_path):
    lines = [["Strut", "Load (kN)", "Peak to date (kN)"], ["ZL1", 1250, 1250], ["ZL2", 1342, 1342]]
    old = workbook(tmp_path / "old.xlsx", [["Strut load"], HEAD[1], *lines, ["Compression is positive."]])
    assert filled(site(FORCES), old)[0][4] == ["ZL2", 1310, None]


def test_words_that_cannot_be_checked_are_left_and_listed(tmp_path):
    below = [["The east slab is being poured."], ["Checked by: Li"]]
    rows, notes = filled(site(SERIES), totals_form(tmp_path, below=below))
    assert rows[7][0] == "The east slab is being poured."
    assert "Check that they still hold: Sheet1!A8." in notes


def test_a_struts_level_does_not_make_it_unread(tmp_path):
    lines = [["Prop", "Level", "Load (kN)"], ["ZL1", "L1", 1250], ["ZL2", "L1", 1342]]
    old = workbook(tmp_path / "old.xlsx", [["Prop load"], HEAD[1], *lines, ["Compression is positive."]])
    rows, notes = filled(site(FORCES), old)
    assert rows[3] == ["ZL1", "L1", 1391]
    assert "No reading today" not in notes


def test_a_change_of_force_that_may_be_the_days_is_not_run_on(tmp_path):
    lines = [["点号", "轴力(kN)", "变化量(kN)"], ["ZL1", 1250, 50], ["ZL2", 1342, 42]]
    old = workbook(tmp_path / "old.xlsx", [["支撑轴力监测日报"], HEAD[1], *lines, ["注：受压为正。"]])
    assert filled(site(FORCES), old)[0][3] == ["ZL1", 1391, None]


def test_the_elevations_down_a_hole_stay(tmp_path):
    hole = point("CX1", Item.WALL_DEFLECTION)
    profile = Readings.of(hole.id, [moment(2)] * 3, [1.15, 9.35, 4.25], depth_m=[1, 2, 3])
    made = replace(site({hole: {2: 0}}), readings=profile)
    headings = ["Depth (m)", "Elevation (mOD)", "Cumulative displacement (mm)"]
    lines = [headings, [1, 11.5, 1.05], [2, 10.5, 6.25], [3, 9.5, 4.15], ["Positive is into the pit."]]
    old = workbook(tmp_path / "old.xlsx", [["Inclinometer"], [*HEAD[1], "Hole: CX1"], *lines])
    assert filled(made, old)[0][4] == [2, 10.5, 9.35]


def test_a_column_with_a_lasting_heading_goes_if_it_follows_the_readings(tmp_path):
    headings = ["Point", "Total (mm)", "Length (cm)", "Offset (m)"]
    lines = [
        ["DB1", -10.4, 3.04, 2.5],
        ["DB2", -20.6, 4.06, 7.1],
        ["DB3", -5.3, 2.53, 9.4],
        ["DB4", -1.2, 2.12, 4.8],
    ]
    old = workbook(tmp_path / "old.xlsx", [*HEAD, headings, *lines, SIGN])
    rows, notes = filled(site(SERIES | {"DB4": [-1.0, -1.2, -1.3]}), old)
    assert rows[3] == ["DB1", -11.15, None, 2.5]
    assert "Check that they still hold: Sheet1!D4" in notes


def test_a_small_rate_over_the_earlier_interval_does_not_pass_for_rounding(tmp_path):
    old = totals_form(tmp_path, ["Rate (mm/day)"], [[f"=B{row}/1"] for row in (4, 5, 6)])
    made = site({name: {0: totals[0], 1: totals[1], 3: totals[1] - 0.1} for name, totals in SERIES.items()})
    new = tmp_path / "new.xlsx"
    write_like(made, Brief(ReportKind.DAILY, day(3), day(3)), old, new)
    assert load_workbook(new, data_only=True).active["D4"].value == -0.05


def test_the_depths_stay_though_a_wall_leans_in_a_straight_line(tmp_path):
    hole = point("CX1", Item.WALL_DEFLECTION)
    depths_m = [0.5, 1, 1.5, 2, 2.5]
    profile = Readings.of(hole.id, [moment(2)] * 5, [5.5, 4.4, 3.3, 2.2, 1.1], depth_m=depths_m)
    made = replace(site({hole: {2: 0}}), readings=profile)
    lines = [[depth_m, 6 - 2 * depth_m] for depth_m in depths_m]
    head = [["Inclinometer"], [*HEAD[1], "Hole: CX1"], ["Depth (m)", "Cumulative displacement (mm)"]]
    old = workbook(tmp_path / "old.xlsx", [*head, *lines, ["Positive is into the pit."]])
    assert filled(made, old)[0][3][:2] == [0.5, 5.5]
