"""A point's series never takes a silent step: restarts, changed forms, doubtful dates and late issues."""

import os
from datetime import date, timedelta
from pathlib import Path

import pytest

from settlement_gui.importing.files.opening import read_ahead
from settlement_gui.importing.report import read_report
from settlement_gui.storage.project import Project
from settlement_gui.workflows.importing import Choices, Request, preview
from tests.importing.files import expected, readings, save, settlement

LEVELS = "点号|初始高程(m)|本次高程(m)|累计变化量(mm)|备注"


@pytest.fixture
def send(folder, project):
    def send(day, table, *options, title="地表沉降监测日报表"):
        when = day if isinstance(day, date) else date(2021, 6, day)
        return settlement(
            "import", project, save(folder / f"{when}.csv", f"{title}\n监测日期：{when}\n{table}"), *options
        )

    return send


def series(project, point):
    return [value for key, value in sorted(readings(project).items()) if key[2] == point]


RESTARTS = [
    (f"{LEVELS}\nA1|4.5|4.482|-18|", f"{LEVELS}\nA1|4.2|4.2|0|重新布点", f"{LEVELS}\nA1|4.2|4.198|-2|"),
    ("点号|累计(mm)\nA1|-18", "点号|累计(mm)\nA1|0", "点号|累计(mm)\nA1|-2"),
]


@pytest.mark.parametrize("tables", RESTARTS)
def test_a_restart_from_zero_waits_for_an_answer(tables, send, project):
    outcomes = [send(day, table) for day, table in enumerate(tables, 1)]

    assert [outcome.status for outcome in outcomes] == [0, 2, 2]
    assert "--carry-on" in outcomes[2].err
    assert series(project, "A1") == [-18, "unreadable", "unreadable"]


@pytest.mark.parametrize("tables", RESTARTS)
@pytest.mark.parametrize(
    ("answer", "totals"), [("--carry-on", [-18, -18, -20]), ("--as-written", [-18, 0, -2])]
)
def test_the_answer_to_a_restart_holds_for_later_reports(tables, answer, totals, send, project):
    send(1, tables[0])
    send(2, tables[1])
    send(2, tables[1], answer)

    assert send(3, tables[2]).status == 0
    assert series(project, "A1") == totals


def test_a_restart_inside_a_running_table_is_not_a_silent_step(folder, project):
    path = save(
        folder / "地表沉降.csv", "点号|2021-06-01|2021-06-02|2021-06-03|2021-06-04\nA1|-17|-18|0|-1.5"
    )

    outcome = settlement("import", project, path)

    assert "D2:E2: The total starts again from zero" in outcome.err
    assert series(project, "A1") == [-17, -18, "unreadable", "unreadable"]


def test_growth_is_not_stored_as_a_cracks_width(send, project):
    send(1, "点号|本次宽度(mm)\nL1|2.9", title="裂缝监测日报表")

    outcome = send(2, "点号|累计变化量(mm)\nL1|2.2", title="裂缝监测日报表")

    assert outcome.status == 2
    assert series(project, "L1") == [2.9, "unreadable"]


def test_growth_is_added_to_a_known_initial_width(send, project):
    send(1, "点号|初始宽度(mm)|本次宽度(mm)\nL1|0.8|2.9", title="裂缝监测日报表")
    send(2, "点号|累计变化量(mm)\nL1|2.2", title="裂缝监测日报表")

    assert series(project, "L1") == [2.9, 3]


def test_waters_own_total_is_what_is_held_against_its_limit(send, project):
    send(1, "孔号|本次水位(m)|累计变化量(mm)\nSW1|1.85|-1150", title="地下水位监测日报表")
    settlement("limits", project, "--item", "water_level", "--total", 1000)

    assert ",red," in settlement("status", project, "--as-of", "2021-06-01").out


def test_a_depth_to_water_joins_a_series_of_levels(send, project):
    send(1, "孔号|水位标高(m)\nSW1|1.2", title="地下水位监测日报表")
    send(2, "孔号|管口高程(m)|水位埋深(m)\nSW1|3.8|2.65", title="地下水位监测日报表")

    assert series(project, "SW1") == [1.2, 1.15]


def test_the_later_saved_issue_stands_though_it_came_first(folder, project):
    table = "地表沉降 2021年6月14日\n点号|累计(mm)\nA1|{}"
    first = save(folder / "first.csv", table.format(-13.5))
    reissue = save(folder / "reissue.csv", table.format(-31.5))
    os.utime(first, (reissue.stat().st_mtime - 3600,) * 2)

    settlement("import", project, reissue)
    outcome = settlement("import", project, first)

    assert series(project, "A1") == [-31.5]
    assert "saved later" in outcome.err


def test_a_report_stands_though_the_clock_is_behind(send, project):
    today = date.today()
    send(today, "点号|累计(mm)\nA1|-15")

    outcome = send(today + timedelta(2), "点号|累计(mm)\nA1|-36")

    assert series(project, "A1") == [-15, -36]
    assert "ahead of this computer's clock" in outcome.err


@pytest.mark.parametrize("year", [2021, 2023])
def test_a_report_that_would_follow_on_in_another_year_is_asked(year, send, project):
    send(date(2021, 12, 31), "点号|累计(mm)\nA1|-15")

    outcome = send(date(year, 1, 2), "点号|累计(mm)\nA1|-16")

    assert "--date" in outcome.err
    assert series(project, "A1") == [-15]


def test_a_year_in_two_digits_is_the_projects(send, folder, project):
    send(date(2024, 12, 19), "点号|累计(mm)\nG1|-20")

    settlement(
        "import",
        project,
        save(folder / "r.csv", "Ground settlement\nDate: 24/12/20\nPoint|Total (mm)\nG1|-21"),
    )

    assert readings(project) == expected("ground 2024-12-19: G1=-20\nground 2024-12-20: G1=-21")


def test_coordinates_go_to_the_points_that_have_none(send, project):
    heads = "Point|Easting|Northing|Total (mm)"
    send(1, f"{heads}\nA1|531200.5|180200.25|-2")
    send(2, f"{heads}\nA1|531999|180999|-2.1")

    (point,) = Project(project).snapshot().points.values()
    assert point.x_m == 531200.5
    assert point.y_m == 180200.25


def test_three_trigger_levels_are_offered_as_three(send):
    outcome = send(1, "Point|Total (mm)\nA1|-2\nTrigger levels: Alert 12 mm, Action 18 mm, Alarm 25 mm")

    assert "--item ground --levels 12.0 18.0 25.0" in outcome.out


def test_limits_that_differ_by_point_are_not_offered_as_the_items(send):
    outcome = send(1, "点号|累计(mm)|控制值(mm)\nA1|-2|30\nA2|-2|10")

    assert "point by point" in outcome.out
    assert "settlement limits" not in outcome.out


def test_forms_remembered_in_format_1_still_apply(folder, project):
    """Release 1.0.0 made the project from the reports of 14 June, with marks on one and corrections to the other."""
    project.write_bytes(Path(__file__).with_name("forms-format-1.pitproj").read_bytes())
    marked = save(folder / "2021-06-15.xlsx", "Punkt|Summe\nA1|0.15")
    corrected = save(folder / "daily.xlsx", "沉降日报\n日期：2021年6月15日\n点号|本次|累计\nB1|0.1|0.6")

    settlement("import", project, marked, corrected)

    assert readings(project) == expected(
        """
        pipeline 2021-06-14: A1=-1.4
        pipeline 2021-06-15: A1=-1.5
        building 2021-06-14: B1=-5
        building 2021-06-15: B1=-6
        """
    )


def test_a_form_that_was_remembered_without_its_title_still_applies(folder):
    """Release 1.0.0 knew no tunnels, so it took this title for a sign note and left it out of the fingerprint."""
    table = "Date: {day} June 2021\nPoint|Total\nT1|-0.4"
    title = "Railway tunnel vertical displacement; upward +ve\n"
    untitled = save(folder / "tunnel settlement.xlsx", table.format(day=14))
    (report,) = preview(None, {untitled: Request()}).reports
    remembered = {report.extracts[0].form: Choices(unit="cm")}
    titled = save(folder / "r.xlsx", title + table.format(day=15))

    load = next(read_ahead([(titled, None)]))
    report = read_report(titled, Request(), load, remembered, tuple, lambda _sheet: None)

    assert report.extracts[0].choices.unit == "cm"


def test_a_form_that_was_remembered_without_its_row_of_limits_still_applies(folder):
    """Release 1.0.0 did not count that row among the headings."""
    text = "Building settlement\nDate|B1|B2\n{limits}2021-06-14|-2.5|-3.5"
    (report,) = preview(None, {save(folder / "a.xlsx", text.format(limits="")): Request()}).reports
    remembered = {report.extracts[0].form: Choices(unit="cm")}
    limited = save(folder / "b.xlsx", text.format(limits="Alert level|-12|-12\n"))

    load = next(read_ahead([(limited, None)]))
    report = read_report(limited, Request(), load, remembered, tuple, lambda _sheet: None)

    assert report.extracts[0].choices.unit == "cm"
