"""Today's report in the form of an earlier one."""

import io
from dataclasses import replace
from datetime import date
from zipfile import ZipFile

import pytest
import xlsxwriter
from openpyxl import load_workbook
from openpyxl.styles import Font

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.readings import Readings
from settlement_gui.domain.reports import Brief, ReportKind
from settlement_gui.domain.works import LogEntry, Weather
from settlement_gui.reporting.like import filling
from settlement_gui.reporting.like.dates import redated_name
from settlement_gui.workflows.like import write_like
from tests.sites import PIT, day, moment, point, site, workbook

SERIES = {"DB1": [-10.0, -10.4, -11.15], "DB2": [-20.1, -20.6, -20.35], "DB3": [-5.0, -5.3, -21.5]}
HEAD = [["Ground settlement daily report"], ["Survey date: 2021-06-02"]]
SIGN = ["Negative is down."]


def filled(made, old, **choices):
    """The new sheet's cells, with formulas' stored results, and the notes."""
    new = old.with_name("new.xlsx")
    _edit, notes = write_like(made, Brief(ReportKind.DAILY, day(2), day(2), **choices), old, new)
    return [list(row) for row in load_workbook(new, data_only=True).active.values], " ".join(notes)


def totals_form(folder, more_headings=(), more_cells=((), (), ()), below=()):
    figures = [["DB1", -0.4, -10.4], ["DB2", -0.5, -20.6], ["DB3", -0.3, -5.3]]
    rows = [[*own, *more] for own, more in zip(figures, more_cells, strict=True)]
    headings = ["Point", "Change (mm)", "Total (mm)", *more_headings]
    return workbook(folder / "old.xlsx", [*HEAD, headings, *rows, SIGN, *below])


@pytest.fixture
def firms_form(tmp_path, picture):
    """With a logo, formulas, a chart and a text box."""
    path = tmp_path / "old.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("6.2")
        sheet.merge_range("A1:F1", "地表沉降监测日报表", book.add_format({"bold": True}))
        sheet.write_row("A2", ["第 31 次", None, "报表编号：RB-031", None, "天气：晴"])
        sheet.write_row("A3", ["上次监测时间：2021年6月1日", None, "本次监测时间：2021年6月2日"])
        sheet.write("E3", "检定有效期：2021年6月2日")
        sheet.write_row(
            "A4", ["点号", "初始高程(m)", "上次高程(m)", "本次高程(m)", "本次变化量(mm)", "累计变化量(mm)"]
        )
        for row, (name, totals) in enumerate(SERIES.items(), 5):
            sheet.write_row(f"A{row}", [name, 4, 4 + totals[0] / 1000, 4 + totals[1] / 1000])
            sheet.write_formula(f"E{row}", f"=(D{row}-C{row})*1000", None, round(totals[1] - totals[0], 2))
            sheet.write_formula(f"F{row}", f"=(D{row}-B{row})*1000", None, totals[1])
        sheet.write("A8", "分析及结论：各测点变化正常。")
        sheet.insert_image("H1", "logo.png", {"image_data": io.BytesIO(picture)})
        sheet.insert_textbox("H20", "日期：2021年6月2日")
        chart = book.add_chart({"type": "column"})
        chart.add_series({"values": "='6.2'!$F$5:$F$7"})
        sheet.insert_chart("H5", chart)
    return path


def parts_of(path):
    with ZipFile(path) as package:
        return {name: package.read(name) for name in package.namelist()}


def test_a_firms_form_takes_the_days_figures_and_labels_in_its_own_language(firms_form):
    made = site(SERIES, total=30, log={PIT.id: [LogEntry(PIT.id, day(2), weather=Weather.RAINY)]})
    rows, _notes = filled(made, firms_form)
    assert rows[1][::2] == ["第 32 次", "报表编号：RB-032", "天气：雨"]
    assert rows[2][::2] == [
        "上次监测时间：2021年6月2日",
        "本次监测时间：2021年6月3日",
        "检定有效期：2021年6月2日",
    ]
    assert rows[4][1:] == pytest.approx([4, 3.9896, 3.98885, -0.75, -11.15])
    assert rows[7][0].startswith("分析及结论：异常")


def test_its_logo_formulas_chart_and_text_box_are_kept_and_brought_up_to_date(firms_form):
    filled(site(SERIES), firms_form)
    old = parts_of(firms_form)
    new = parts_of(firms_form.with_name("new.xlsx"))
    sheet = load_workbook(firms_form.with_name("new.xlsx")).active
    assert new.keys() == old.keys()
    assert new["xl/media/image1.png"] == old["xl/media/image1.png"]
    assert new["xl/styles.xml"] == old["xl/styles.xml"]
    assert sheet["F5"].value == "=(D5-B5)*1000"
    assert sheet.title == "6.3"
    assert b"'6.3'!$F$5:$F$7" in new["xl/charts/chart1.xml"]
    assert b"<c:v>-21.5" in new["xl/charts/chart1.xml"] or b"<c:v>-21.4999" in new["xl/charts/chart1.xml"]
    assert "2021年6月3日" in new["xl/drawings/drawing1.xml"].decode()


def test_a_covered_points_formula_serves_again_the_day_after(firms_form):
    made = site(SERIES | {"DB2": [-20.1, -20.6, None, -21.6]})
    rows, notes = filled(made, firms_form)
    assert rows[5][4:] == ["/", "/"]
    assert "No reading today, and marked so: DB2." in notes
    after = firms_form.with_name("after.xlsx")
    write_like(made, Brief(ReportKind.DAILY, day(3), day(3)), firms_form.with_name("new.xlsx"), after)
    assert load_workbook(after).active["F6"].value == '=IFERROR((D6-B6)*1000,"/")'
    assert load_workbook(after, data_only=True).active["F6"].value == pytest.approx(-21.6)


def test_the_forms_own_unit_and_sign_are_kept(tmp_path):
    rows = [["Point", "Previous total (cm)", "Total (cm)"], ["DB1", 1.0, 1.04], ["DB2", 2.01, 2.06]]
    old = workbook(tmp_path / "old.xlsx", [*HEAD, *rows, ["Positive values are settlement."]])
    rows, notes = filled(site(SERIES), old)
    assert rows[3] == ["DB1", 1.04, 1.115]
    assert "with no row in the form: Ground DB3." in notes


def test_the_total_of_a_stage_that_has_ended_stays(tmp_path):
    headings = ["点号", "累计变量(mm)", "围护结构施工期间累计值(mm)", "总累计值(mm)"]
    rows = [
        ["地表沉降监测日报"],
        ["监测日期：2021.06.02"],
        headings,
        ["DB1", -6.4, -4, -10.4],
        ["DB2", -15.1, -5.5, -20.6],
    ]
    assert filled(site(SERIES), workbook(tmp_path / "old.xlsx", rows))[0][3] == ["DB1", -7.15, -4, -11.15]


def test_water_is_given_as_the_form_has_it(tmp_path):
    made = site({point("SW1", Item.WATER_LEVEL): [-2.38, -2.46, -2.543]})
    headings = ["孔号", "管口高程(m)", "水位埋深(m)", "水位高程(m)", "本次变化(mm)"]
    rows = [["地下水位观测日报"], ["观测日期：2021.06.02"], headings, ["SW1", 1.54, 4, -2.46, -80]]
    assert filled(made, workbook(tmp_path / "old.xlsx", rows))[0][3] == ["SW1", 1.54, 4.083, -2.543, -83]


@pytest.mark.parametrize(
    ("headings", "old", "new"),
    [
        (["Amber (mm)", "WSL"], [[20, 36], [20, 36], [20, 36]], [20, 36]),
        (["Limit (mm)", "Share of limit"], [[40, 0.26], [40, 0.515], [25, 0.212]], [40, 0.279]),
        (
            ["Limit (mm)", "Left (mm)"],
            [[40, 29.6], [40, 19.4], [25, 19.7]],
            [40, pytest.approx(28.85, abs=0.06)],
        ),
        (["Temperature", "Trend"], [[18.5, "down"], [18.5, "down"], [18.5, "down"]], [None, None]),
        (["Before"], [[-10.0], [-20.1], [-5.0]], [-10.4]),
        (["Predicted (mm)", "Slope"], [[22.5, "1:704"], [18.1, "1:850"], [9.7, "1:2100"]], [22.5, None]),
        (["Alert level"], [["1:500"], ["1:500"], ["1:500"]], ["1:500"]),
        (["7-day total (mm)"], [[-2.7], [-3.9], [-1.2]], [None]),
        (["Factor of safety"], [[2.88], [1.46], [5.66]], [None]),
        (["Rainfall (mm)"], [[4], [4], [4]], [None]),
        (["Days to trigger"], [[49], [19], [82]], [None]),
        (["Behaviour"], [["Steady"], ["Creeping"], ["Steady"]], [None]),
        (["Location"], [["North"], ["North"], ["East"]], ["North"]),
        (["设计值(mm)", "占设计值(%)"], [[40, 26], [40, 52], [25, 21]], [40, 28]),
        (["Interval (days)"], [[3], [3], [3]], [1]),
    ],
)
def test_further_columns_stay_are_worked_out_or_are_emptied(tmp_path, headings, old, new):
    assert filled(site(SERIES), totals_form(tmp_path, headings, old))[0][3][3:] == new


def test_a_point_past_its_level_is_no_longer_called_normal(tmp_path):
    old = totals_form(tmp_path, ["Status"], [["OK"]] * 3, [["All points are within their limits."]])
    rows, _notes = filled(site(SERIES, total=21), old)
    assert [row[3] for row in rows[3:6]] == ["OK", "Orange", "Red"]
    assert rows[7][0].startswith("Abnormal.")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["Maximum", "DB2", -20.6], ["Maximum", "DB3", -21.5]),
        (
            ["The greatest settlement is 20.6 mm, at DB2."],
            ["The greatest settlement is 21.5 mm, at DB3.", None, None],
        ),
        (
            ["最大变化量-0.50mm（DB2），累计最大-20.60mm（DB2）。"],
            ["最大变化量-16.20mm（DB3），累计最大-21.50mm（DB3）。", None, None],
        ),
    ],
)
def test_a_typed_greatest_value_becomes_the_days(tmp_path, old, new):
    assert filled(site(SERIES), totals_form(tmp_path, below=[old]))[0][7] == new


def test_weather_with_no_label_goes_and_the_next_survey_moves_on(tmp_path):
    old = totals_form(tmp_path, below=[["Sunny", "22 °C", "Next survey due: 3 June 2021"]])
    assert filled(site(SERIES), old)[0][7] == ["", "", "Next survey due: 4 June 2021"]


def test_a_figure_keeps_the_unit_that_was_typed_after_it(tmp_path):
    made = site({point("QX1", Item.TILT): [0.8, 0.84, 0.9]})
    rows = [["建筑物倾斜监测日报"], ["监测日期：2021.06.02"], ["点号", "倾斜率"], ["QX1", "0.84‰"]]
    assert filled(made, workbook(tmp_path / "old.xlsx", rows))[0][3] == ["QX1", "0.9‰"]


def test_a_reading_of_the_earlier_day_behind_a_lasting_label_is_refused(tmp_path):
    with pytest.raises(Refusal, match=r"left standing: Sheet1!A8 \(10.4\)"):
        filled(site(SERIES), totals_form(tmp_path, below=[["Location: DB1, 10.4 mm"]]))
    assert not (tmp_path / "new.xlsx").exists()


def test_a_limit_that_matches_a_reading_by_chance_is_left(tmp_path):
    rows, _notes = filled(
        site(SERIES), totals_form(tmp_path, below=[["Levelled to 0.4 mm. The limit is 5.3 mm."]])
    )
    assert rows[7][0] == "Levelled to 0.4 mm. The limit is 5.3 mm."


def test_a_formula_may_round_a_change_but_gives_way_if_it_is_wrong(tmp_path):
    rows = [
        ["Point", "Previous total (mm)", "Total (mm)", "Change (mm)"],
        ["DB1", -10, -10.4, "=ROUND(C4-B4,1)"],
        ["DB2", -20.1, -20.6, "=C5+20.1"],
    ]
    _rows, notes = filled(site(SERIES), workbook(tmp_path / "old.xlsx", [*HEAD, *rows, SIGN]))
    changes = [cell.value for cell in load_workbook(tmp_path / "new.xlsx").active["D"][3:5]]
    assert changes == ["=ROUND(C4-B4,1)", 0.25]
    assert "were replaced by it: Sheet1!D5." in notes


def test_a_file_that_does_not_read_back_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(filling._Filling, "_write_rows", lambda self: None)
    with pytest.raises(Refusal, match="does not read back as the day's readings: DB1, DB2, DB3"):
        filled(site(SERIES), totals_form(tmp_path))
    assert not (tmp_path / "new.xlsx").exists()


@pytest.mark.parametrize("is_hidden", [True, False])
def test_a_hidden_or_struck_rival_is_emptied(tmp_path, is_hidden):
    rows = [["Point", "Total (mm)"], ["DB1", -10.4], ["DB2", -2.9], ["DB2", -20.6]]
    old = workbook(tmp_path / "old.xlsx", [*HEAD, *rows, SIGN])
    book = load_workbook(old)
    book.active.row_dimensions[5].hidden = is_hidden
    book.active["B5"].font = Font(strike=not is_hidden)
    book.save(old)
    assert filled(site(SERIES), old)[0][3:6] == [["DB1", -11.15], [None, None], ["DB2", -20.35]]


def test_a_verdict_stays_text(tmp_path):
    filled(site(SERIES), totals_form(tmp_path, below=[["Verdict:", "Fine"]]), verdict="=1+1")
    assert load_workbook(tmp_path / "new.xlsx").active["B8"].data_type == "s"


def test_what_is_no_form_for_the_day_is_refused(tmp_path):
    made = site(SERIES)
    old = totals_form(tmp_path)
    history = workbook(tmp_path / "all.xlsx", [HEAD[0], ["Point", day(0), day(1)], ["DB1", -10, -10.4], SIGN])
    brief = Brief(ReportKind.DAILY, day(2), day(2))
    new = tmp_path / "new.xlsx"
    for cause, arguments in {
        "holds several days": (brief, history, new),
        "would overwrite the earlier one": (brief, old, old),
        "must both be .xlsx": (brief, old, tmp_path / "new.pdf"),
        "which is later than 2021-06-01": (replace(brief, last=day(0)), old, new),
        "was read on 2021-06-09": (replace(brief, last=day(8)), old, new),
    }.items():
        with pytest.raises(Refusal, match=cause):
            write_like(made, *arguments)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2021.6.30 地表", "2021.7.1 地表"),
        ("30/06/2021", "01/07/2021"),
        ("06/30/21", "07/01/21"),
        ("30th June 2021", "1st July 2021"),
        ("30-Jun-21", "1-Jul-21"),
        ("日报20210630", "日报20210701"),
        ("二〇二一年六月三十日", "二〇二一年七月一日"),
        ("民國110年6月30日", "民國110年7月1日"),
        ("２０２１年６月３０日", "２０２１年７月１日"),
    ],
)
def test_a_date_keeps_its_spelling(old, new):
    assert redated_name(old, date(2021, 6, 30), date(2021, 7, 1)) == new


FORCES = {
    point("ZL1", Item.STRUT_FORCE): [1200, 1250, 1391],
    point("ZL2", Item.STRUT_FORCE): [1300, 1342, 1310],
}


def forces_form(folder, *below):
    headings = ["Point", "Change (kN)", "Force (kN)"]
    rows = [["Strut force daily report"], HEAD[1], headings, ["ZL1", 50, 1250], ["ZL2", 42, 1342]]
    return workbook(folder / "old.xlsx", [*rows, ["Compression is positive."], *below])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["The greatest is 1342 kN, at ZL2."], ["The greatest is 1391 kN, at ZL1."]),
        (["The greatest is under the limit of 1342 kN."], ["The greatest is under the limit of 1342 kN."]),
        (["Worst", None, None, None, "ZL2", 1342], ["Worst", None, None, None, "ZL1", 1391]),
        (["Maximum load 1,342 kN (ZL2)"], ["Maximum load 1,391 kN (ZL1)"]),
        (["Max (kN): 1342"], ["Max (kN): 1391"]),
        ([None, None, None, None, "Max force", 1342], [None, None, None, None, "Max force", 1391]),
        (["Sum", None, 2592], ["Sum", None, 2701]),
        (["Points over the limit", 0], ["Points over the limit", None]),
    ],
)
def test_whole_numbers_of_the_earlier_day_do_not_stand(tmp_path, old, new):
    rows, _notes = filled(site(FORCES), forces_form(tmp_path, old, ["Checked by"]))
    assert rows[-2][: len(new)] == new


def test_the_earlier_days_count_of_alarms_gives_way_to_the_verdict(tmp_path):
    old = totals_form(tmp_path, below=[["2 points exceed the limit today."]])
    rows, _notes = filled(site(SERIES, total=100), old)
    assert rows[-1][0].startswith("Normal. The greatest settlement is -21.50 mm")


def test_a_change_over_several_days_is_not_given_the_days(tmp_path):
    headings = ["Point", "Total (mm)", "3-day change (mm)"]
    old = workbook(tmp_path / "old.xlsx", [*HEAD, headings, ["DB1", -10.4, -1.7], ["DB2", -20.6, -2.2], SIGN])
    assert filled(site(SERIES), old)[0][3] == ["DB1", -11.15, None]


def test_points_across_the_sheet_have_their_further_lines_worked_out(tmp_path):
    lines = [
        ["Point", "DB1", "DB2", "DB3"],
        ["Total (mm)", -10.4, -20.6, -5.3],
        ["Change (mm)", -0.4, -0.5, -0.3],
        ["Limit (mm)", 25, 25, 25],
        ["Share of limit (%)", 42, 82, 21],
    ]
    rows, _notes = filled(site(SERIES), workbook(tmp_path / "old.xlsx", [*HEAD, *lines, SIGN]))
    assert rows[5:7] == [["Limit (mm)", 25, 25, 25], ["Share of limit (%)", 45, 81, 86]]


def test_each_hole_keeps_its_own_greatest(tmp_path):
    holes = {"CX1": [1.15, 9.35, 4.25], "CX2": [2.45, 3.55, 7.65]}
    read = {point(name, Item.WALL_DEFLECTION): totals for name, totals in holes.items()}
    profiles = [Readings.of(hole.id, [moment(2)] * 3, read[hole], depth_m=[1, 2, 3]) for hole in read]
    made = replace(site({hole: {2: 0} for hole in read}), readings=Readings.joined(profiles).in_order())
    lines = [
        ["Depth (m)", "CX1", "CX2"],
        [1, 1.05, 2.35],
        [2, 6.25, 3.45],
        [3, 4.15, 7.15],
        ["Max", 6.25, 7.15],
    ]
    title = ["Wall deflection, total (mm). Positive is into the pit."]
    rows, _notes = filled(made, workbook(tmp_path / "old.xlsx", [title, HEAD[1], *lines]))
    assert rows[-1] == ["Max", 9.35, 7.65]
