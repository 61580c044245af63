from dataclasses import replace

import pytest
from openpyxl import load_workbook
from pypdf import PdfReader

from settlement_gui.alerts.assessment import assess
from settlement_gui.alerts.register import reconcile
from settlement_gui.domain.alert import Action
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import use_language
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.settings import Settings
from settlement_gui.reporting import saving
from settlement_gui.reporting.forms import reading_table
from settlement_gui.storage.project import Project
from settlement_gui.workflows import reports
from settlement_gui.workflows.assessing import acted
from settlement_gui.workflows.demo import store_site
from settlement_gui.workflows.site_workbook import site_tables
from tests.sites import contents, day, moment, point, site, stored

pytestmark = pytest.mark.usefixtures("qapp")
AWKWARD = ("=1+1", "<b>A&B</b>", "#N/A")


def pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def test_a_row_gives_the_change_total_and_rate_of_a_day_or_a_period():
    made = site({"P1": {0: -1, 2: -2, 4: -5}, "P2": {0: -1, 4: None}, "P3": [-1]})
    points = list(made.points.values())
    assert reading_table(made, points, day(4), day(4), {}).rows == [
        ["A", "P1", -3, -5, -1.5, None],
        ["A", "P2", None, "/", None, "Covered"],
        ["A", "P3", None, None, None, "No entry since 2021-06-01"],
    ]
    assert reading_table(made, points[:1], day(1), day(4), {}).rows == [["A", "P1", -4, -5, -1, None]]


@pytest.mark.parametrize("language", ["en", "zh_CN"])
@pytest.mark.parametrize("is_positive", [False, True])
def test_our_report_reads_back_to_the_same_readings(simulated, tmp_path, settlement, language, is_positive):
    project, last = store_site(simulated, tmp_path / "site.pitproj"), simulated.last_day
    use_language(language)
    reports.write_report(
        replace(simulated, settings=Settings(settlement_positive=is_positive)),
        last,
        last,
        tmp_path / "report.xlsx",
    )
    settlement("import", tmp_path / "again.pitproj", tmp_path / "report.xlsx")
    expected = [row for row in settlement("export", project.path).rows if row["time"] == str(last)]
    assert settlement("export", tmp_path / "again.pitproj").rows == expected != []


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_every_item_and_twice_daily_readings_read_back(tmp_path, settlement, language):
    items = [item for item in Item if item is not Item.WALL_DEFLECTION]
    made = site(
        {
            point(f"K{n}", item): {0.25: 1.5, 1.25: None if n else 1.25, 1.625: 2.125}
            for n, item in enumerate(items)
        }
    )
    path = stored(made, tmp_path / "site.pitproj").path
    settlement("report", path, "--date", day(1), "--out", tmp_path / "report.xlsx", "--language", language)
    settlement("import", tmp_path / "again.pitproj", tmp_path / "report.xlsx")
    expected = [row for row in settlement("export", path).rows if row["time"].startswith(str(day(1)))]
    assert settlement("export", tmp_path / "again.pitproj").rows == expected != []


def test_the_site_workbook_reads_back(simulated, tmp_path, settlement):
    reports.write_tables(site_tables(simulated), tmp_path / "site.xlsx")
    settlement("import", tmp_path / "again.pitproj", tmp_path / "site.xlsx")
    again = Project(tmp_path / "again.pitproj").snapshot()
    assert (again.pits, again.points, again.log) == (simulated.pits, simulated.points, simulated.log)
    assert [row[:5] for row in contents(again)[2]] == [row[:5] for row in contents(simulated)[2]]


def test_330_points_paginate_with_their_headings_and_end_in_blank_signature_boxes(tmp_path):
    made = site({f"DBC{n}-1": [-1, -2, -3 - n / 10] for n in range(330)}, total=35)
    reports.write_report(made, day(2), day(2), tmp_path / "report.pdf")
    text, box = pages(tmp_path / "report.pdf"), PdfReader(tmp_path / "report.pdf").pages[0].mediabox
    tables = [page for page in text if "Ground settlement report" in page]
    assert (round(box.width), round(box.height)) == (595, 842)
    assert len(tables) > 5 and all("Alert level Remarks" in page for page in tables)
    assert all(f"DBC{n}-1 " in " ".join(tables) for n in range(330)) and "Checked by" in tables[-1]
    assert "a forecast, not a measurement" in text[0] and f"Page {len(text)} of {len(text)}" in text[-1]


def test_a_bulletin_is_one_page(simulated, tmp_path):
    alert = reports.situation_on(simulated, simulated.last_day, simulated.last_day).alerts[0]
    reports.write_bulletin(simulated, simulated.last_day, alert, tmp_path / "bulletin.pdf")
    (page,) = pages(tmp_path / "bulletin.pdf")
    assert alert.alert.reason in page and "simulated data" in page


def test_users_text_stays_text(tmp_path, settlement):
    path = stored(site({name: [-1, -2, -40] for name in AWKWARD}, total=30), tmp_path / "site.pitproj").path
    for suffix in ("xlsx", "pdf"):
        settlement("report", path, "--date", day(2), "--out", tmp_path / f"report.{suffix}")
    cells = [cell for sheet in load_workbook(tmp_path / "report.xlsx") for row in sheet for cell in row]
    assert set(AWKWARD) <= {cell.value for cell in cells} and not {"f", "e"} & {
        cell.data_type for cell in cells
    }
    assert all(name in " ".join(pages(tmp_path / "report.pdf")) for name in AWKWARD)
    exported = settlement("export", path)
    assert {row["point"] for row in exported.rows} == {"'=1+1", *AWKWARD[1:]}
    (tmp_path / "export.csv").write_text(exported.out, encoding="utf-8")
    assert "0 new, 0 revised, 9 unchanged" in settlement("import", path, tmp_path / "export.csv").out


def test_a_report_locked_by_excel_is_named_and_kept(tmp_path, monkeypatch):
    def locked(*paths):
        raise PermissionError

    (tmp_path / "report.xlsx").write_text("signed")
    monkeypatch.setattr(saving.os, "replace", locked)
    with pytest.raises(Refusal, match="open in Excel"):
        reports.write_report(site({"P1": [-1]}), day(0), day(0), tmp_path / "report.xlsx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["signed"]


def test_a_weekly_report_shows_the_weeks_breach_though_it_was_closed(tmp_path):
    project = stored(site({"P1": [0, -1, -9, -10, -11, None]}, rate=3), tmp_path / "site.pitproj")
    now = project.snapshot().as_of(day(5))
    register = reconcile(assess(now, day(5)), moment(5))
    project.apply([acted(now, register.open, Action.CLOSED, "engineer", "Strut jacked")])
    reports.write_report(project.snapshot(), day(1), day(5), tmp_path / "week.pdf")
    summary, table = pages(tmp_path / "week.pdf")[:2]
    assert all(text in summary for text in ("-8.00", "Alarms closed", "Strut jacked", "cannot be judged: 1"))
    assert ("No further point" not in summary, "-11.00" in table) == (True, True)


def test_the_site_workbook_carries_the_limit_in_force(tmp_path, settlement):
    limits = [ControlValue(Item.GROUND, total=30), ControlValue(Item.GROUND, start=day(1), total=20)]
    made = site({"P1": [-1, -25]}, control_values=limits)
    reports.write_tables(site_tables(made), tmp_path / "site.xlsx")
    project = stored(made, tmp_path / "same.pitproj")
    for path in (project.path, tmp_path / "new.pitproj"):
        settlement("import", path, tmp_path / "site.xlsx")
        assert "limit of 20 mm" in settlement("alerts", path).out
    assert len(project.snapshot().control_values) == 2
    assert "looser control values" in settlement("limits", path, "--item", "ground", "--total", 15).err
