import docx
import pytest

from settlement_gui.charts.chart import Chart, Curve, Spans
from settlement_gui.charts.looks import looks_of
from settlement_gui.domain.alert import Action
from settlement_gui.domain.items import Item
from settlement_gui.domain.reports import ReportKind
from settlement_gui.domain.works import LogEntry
from settlement_gui.reporting.document import Figure
from settlement_gui.workflows import reports
from settlement_gui.workflows.assessing import acted
from settlement_gui.workflows.monitor import Monitor
from tests.reporting.papers import coloured, document, grids, pages, part, rows
from tests.sites import PIT, day, point, site, stored

pytestmark = pytest.mark.usefixtures("qapp")
DIGGING = {PIT.id: [LogEntry(PIT.id, day(days), excavation_depth_m=min(days, 4.0)) for days in range(8)]}


def test_the_statistics_are_of_the_period_and_say_so():
    made = site({"P1": {0: -1, 1: -2, 2: -8, 3: -7, 5: -6}, "P2": {4: -1}, "P3": [-1]})
    first, second = rows(grids(part(document(made, ReportKind.STAGE, first=2), "Monitoring results"))[0])
    assert list(first.values())[1:-1] == ["P1", -2, -6, day(5), -4, -1, -8, -6, day(2)]
    assert "Change in the period (mm)" in first
    assert second["Change in the period (mm)"] is None


def test_a_weeks_breach_is_reported_with_what_was_done_though_it_was_closed(tmp_path):
    project = stored(site({"P1": [0, -1, -9, -10, -11, -11.5]}, total=50, rate=3), tmp_path / "site.pitproj")
    review = Monitor().measure(project.snapshot(), day(5))
    project.apply([acted(review.assessment.site, review.register.open, Action.CLOSED, "Li", "Strut jacked")])
    report = document(project.snapshot().as_of(day(5)), ReportKind.STAGE, first=1)
    tables = {grid.title: rows(grid) for grid in grids(part(report, "Alarms and what was done"))}
    (breach,) = tables["Points that reached a trigger level"]
    assert list(breach.values())[2:] == ["P1", "Red", "Rate", day(2), day(2), "Normal"]
    assert tables["Actions taken"][0]["Reason or note"] == "Strut jacked"
    assert "reached in the period: 1 Red." in part(report, "Conclusions and advice").blocks[1].text


def test_an_item_is_not_called_normal_while_an_unread_point_is_red():
    report = document(site({"P1": [-1] * 6, "P2": [-30, -35]}, total=30), ReportKind.STAGE, first=3)
    assert part(report, "Monitoring results").blocks[1].text.startswith("Abnormal. Red: P2 (read 2 Jun).")


def test_a_strut_that_has_been_unloaded_is_reported_at_its_peak():
    made = site({point("Z1", Item.STRUT_FORCE): [900, 3000, 2500, 2000]}, total=5000)
    conclusions = part(document(made, ReportKind.FINAL, first=0), "Conclusions and advice").blocks[1].text
    assert "The period's peak was 3000 kN, at Z1 on 2021-06-02." in conclusions


def test_a_loss_of_force_is_among_the_periods_alarms():
    made = site({point("Z1", Item.STRUT_FORCE): [3000] * 8 + [10, 12]}, total=5000)
    history = grids(part(document(made, ReportKind.STAGE, first=3), "Alarms and what was done"))[0]
    assert rows(history)[0]["Raised by"] == "Loss of force"


def test_a_final_report_written_months_later_ends_with_the_last_reading(tmp_path, settlement):
    path = stored(site({"P1": [-1, -2, -3]}, total=30), tmp_path / "site.pitproj").path
    settlement("report", path, "--date", day(90), "--kind", "final", "--out", tmp_path / "final.pdf")
    text = " ".join(pages(tmp_path / "final.pdf"))
    assert "2021-06-01 to 2021-06-03" in text
    assert "No point has reached a trigger level." in text


def test_every_point_has_a_curve_against_the_works():
    names = [f"DB{section}-{place}" for section in range(1, 6) for place in range(1, 2 * section + 1)]
    made = site({name: [-days / 2 for days in range(8)] for name in names}, log=DIGGING)
    blocks = part(document(made, ReportKind.FINAL, first=0), "Monitoring results").blocks
    charts = [
        block.picture for block in blocks if isinstance(block, Figure) and isinstance(block.picture, Chart)
    ]
    labels = [
        mark.label for chart in charts for mark in chart.marks if isinstance(mark, Curve) and len(mark.x) == 8
    ]
    assert sorted(filter(None, labels)) == sorted(names)
    assert all(any(isinstance(mark, Spans) for mark in chart.marks) for chart in charts)


def test_the_forecasts_record_stands_beside_no_change():
    report = document(site({"P1": [-0.5 * days for days in range(40)]}, total=90), ReportKind.FINAL, first=0)
    record = {row["Days ahead"]: row for row in rows(grids(part(report, "Forecast and its record"))[-1])}
    assert record[7]["Error of no change"] == pytest.approx(3.5)
    assert record[7]["Mean error"] < 1


def test_a_final_report_in_word_has_real_headings_contents_captions_and_tables(tmp_path, settlement):
    made = site({"P1": [-days for days in range(8)]}, total=30, log=DIGGING)
    path = stored(made, tmp_path / "site.pitproj").path
    settlement("report", path, "--date", day(7), "--kind", "final", "--out", tmp_path / "final.docx")
    word = docx.Document(tmp_path / "final.docx")

    def styled(name):
        return [paragraph.text for paragraph in word.paragraphs if paragraph.style.name == name]

    assert styled("Heading 1")[3] == "4  Monitoring results"
    assert [entry.strip() for entry in styled("toc 1")] == styled("Heading 1")
    assert "Table 1  Pits" in styled("Caption")
    fields = {field.text.split()[0] for field in word.element.xpath("//w:instrText")}
    assert fields == {"TOC", "PAGEREF", "SEQ"}
    cells = [[cell.text for cell in row.cells] for table in word.tables for row in table.rows]
    assert ["Period", "2021-06-01 to 2021-06-08"] in cells
    assert ["Digging to 4 m", "2021-06-02", "2021-06-05"] in cells
    ((_mark, look),) = looks_of([Curve("", [], [])])
    assert any(coloured(image.blob, look.colour).sum() > 1000 for image in word.part.package.image_parts)


def test_the_contents_of_a_pdf_point_to_the_right_pages(tmp_path):
    made = site({f"P{number}": [-1, -2, -3] for number in range(40)}, total=30)
    reports.write_report(made, day(0), day(2), tmp_path / "stage.pdf")
    text = pages(tmp_path / "stage.pdf")
    for heading in ("1 Project overview", "4 Monitoring results", "7 Conclusions and advice"):
        page_number = int(text[1].split(heading)[1].split()[0])
        assert heading in text[page_number - 1]
