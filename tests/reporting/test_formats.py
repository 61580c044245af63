import errno
import io
import os
import subprocess
import sys
from dataclasses import replace
from datetime import datetime
from zipfile import ZipFile

import docx
import numpy as np
import pytest
from openpyxl import load_workbook
from pypdf import PdfReader

from settlement_gui.charts.chart import Chart, Curve
from settlement_gui.charts.looks import looks_of
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Cancelled, Refusal
from settlement_gui.domain.language import use_language
from settlement_gui.domain.readings import Readings
from settlement_gui.domain.settings import Settings
from settlement_gui.domain.table import Table
from settlement_gui.reporting import saving
from settlement_gui.reporting.document import Document, Part, Passage, ReportTable, pale
from settlement_gui.reporting.layout.pages import paginate
from settlement_gui.reporting.layout.pdf import document_pdf, page_image
from settlement_gui.reporting.layout.pictures import picture_png
from settlement_gui.reporting.layout.word import document_word
from settlement_gui.workflows import reports
from settlement_gui.workflows.demo import store_site
from tests.reporting.papers import coloured, document, pages, text_of
from tests.sites import day, moment, point, site, stored

pytestmark = pytest.mark.usefixtures("qapp")
AWKWARD = ("=1+1", "<b>A&B</b>", "#N/A")
FALLING = Chart("Fall", "", "mm", [Curve("P1", np.arange(11.0), -np.arange(11.0))])
((_curve, FIRST_LOOK),) = looks_of(FALLING.marks)


def exported_on(settlement, path, days):
    return [row for row in settlement("export", path).rows if row["time"].startswith(str(days))]


@pytest.mark.parametrize(("language", "is_positive"), [("en", True), ("zh_CN", False)])
def test_our_report_reads_back_to_the_same_readings(simulated, tmp_path, settlement, language, is_positive):
    project = store_site(simulated, tmp_path / "site.pitproj")
    last = simulated.last_day
    use_language(language)
    shown = replace(simulated, settings=Settings(settlement_positive=is_positive))
    reports.write_report(shown, last, last, tmp_path / "report.xlsx")
    settlement("import", tmp_path / "again.pitproj", tmp_path / "report.xlsx")
    assert (
        settlement("export", tmp_path / "again.pitproj").rows
        == exported_on(settlement, project.path, last)
        != []
    )


@pytest.mark.parametrize("language", ["en", "zh_CN"])
@pytest.mark.parametrize("clock", [(0, 1), (0.25, 1.25, 1.625), tuple(np.arange(0, 2, 0.125))])
def test_every_item_reads_back_however_often_it_is_read(tmp_path, settlement, language, clock):
    values = {days: 1.5 + 0.125 * place for place, days in enumerate(clock)}
    series = {point(f"K{number}", item): values for number, item in enumerate(Item)}
    series[point("L1")] = {-1: 1, clock[-1]: None}
    made = site(series, total=30, rate=3)
    by_depth = np.isin(made.readings.point_id, [key.id for key in series if key.item.is_by_depth])
    holes = [
        replace(made.readings[by_depth], depth_m=np.full(by_depth.sum(), depth_m)) for depth_m in (1.0, 2.0)
    ]
    made = replace(made, readings=Readings.joined([made.readings[~by_depth], *holes]).in_order())
    path = stored(made, tmp_path / "site.pitproj").path
    settlement("report", path, "--date", day(1), "--out", tmp_path / "report.xlsx", "--language", language)
    settlement("import", tmp_path / "again.pitproj", tmp_path / "report.xlsx")
    assert (
        settlement("export", tmp_path / "again.pitproj").rows == exported_on(settlement, path, day(1)) != []
    )


def test_plain_reports_read_back(simulated, tmp_path, settlement):
    days = simulated.reading_days[-2:]
    reports.write_plain_reports(simulated, {one: tmp_path / f"{one}.xlsx" for one in days})
    settlement("import", tmp_path / "again.pitproj", *tmp_path.glob("*.xlsx"))
    path = store_site(simulated, tmp_path / "site.pitproj").path
    expected = [row for row in settlement("export", path).rows if row["time"] >= str(days[0])]
    assert settlement("export", tmp_path / "again.pitproj").rows == expected != []


def test_a_table_keeps_its_dates_numbers_and_text(tmp_path):
    row = [datetime(2021, 6, 1, 8, 30), day(3), 1.25, 7, None, float("nan"), "=1+1", " a\x01<&> "]
    reports.write_tables(
        [Table("a/b", list("ABCDEFGH"), [row]), Table("A/B", ["X"], [])], tmp_path / "t.xlsx"
    )
    book = load_workbook(tmp_path / "t.xlsx")
    assert book.sheetnames == ["a b", "A B 2"]
    assert [cell.value for cell in book.active[2]] == [
        row[0],
        moment(3),
        1.25,
        7,
        None,
        None,
        "=1+1",
        " a<&> ",
    ]
    assert book.active["G2"].data_type == "s"


def test_330_points_paginate_with_their_headings_and_end_in_signatures(tmp_path):
    made = site({f"DBC{number}-1": [-1, -2, -3 - number / 100] for number in range(330)}, total=35)
    reports.write_report(made, day(2), day(2), tmp_path / "report.pdf")
    text = pages(tmp_path / "report.pdf")
    box = PdfReader(tmp_path / "report.pdf").pages[0].mediabox
    assert round(box.width) == 595
    assert round(box.height) == 842
    tables = [page for page in text if "Ground settlement report" in page and " 35.0 " in page]
    assert len(tables) > 5
    assert all("Alert level Remarks" in page for page in tables)
    assert all(f"DBC{number}-1 " in " ".join(tables) for number in range(330))
    assert "Checked by" in text[-1]
    assert f"Page {len(text)} of {len(text)}" in text[-1]


@pytest.mark.parametrize("locale", ["C.UTF-8", "en_US.UTF-8", "zh_CN.UTF-8"])
def test_a_pdf_can_be_searched_in_any_locale(tmp_path, locale):
    words = "日报 工程 长门车见页 龙骨青黄 DB1-2 -0123456789.5 first office 30–35 ±3"
    script = (
        "import sys; from settlement_gui.reporting.document import *;"
        "from settlement_gui.reporting.layout.pdf import document_pdf;"
        f"part = Part('', {words!a}, '', [Passage('', {words!a})]);"
        "open(sys.argv[1], 'wb').write(document_pdf(Document('', [part])))"
    )
    environment = os.environ | {"LANG": locale, "LC_ALL": locale}
    subprocess.run([sys.executable, "-c", script, tmp_path / "words.pdf"], env=environment, check=True)
    text = "".join(pages(tmp_path / "words.pdf")[0].split())
    assert text.count("".join(words.split())) == 2


def test_a_cell_longer_than_a_page_loses_no_words(tmp_path):
    words = [f"word{number}" for number in range(2500)]
    report = Document(
        "", [Part("", "", "", [ReportTable("", ["Note"], [[" ".join(words)]]), Passage("", "End")])]
    )
    assert len(paginate(report)) > 2
    (tmp_path / "long.pdf").write_bytes(document_pdf(report))
    assert set(words) <= set(text_of(tmp_path / "long.pdf").split())


@pytest.mark.parametrize("suffix", reports.FORMATS)
def test_users_text_stays_text(tmp_path, settlement, suffix):
    path = stored(site({name: [-1, -2, -40] for name in AWKWARD}, total=30), tmp_path / "site.pitproj").path
    out = tmp_path / f"report{suffix}"
    settlement("report", path, "--date", day(2), "--verdict", "=cmd|\x02", "--out", out)
    assert [name for name in AWKWARD if name not in text_of(out)] == []
    if suffix == ".xlsx":
        assert not {"f", "e"} & {
            cell.data_type for sheet in load_workbook(out) for row in sheet for cell in row
        }


@pytest.mark.parametrize("is_down", [False, True])
def test_a_curve_is_painted_where_its_values_lie(is_down):
    is_curve = coloured(picture_png(replace(FALLING, y_down=is_down), 160, 60), FIRST_LOOK.colour)
    down, across = np.nonzero(is_curve[40:])  # below the legend
    assert np.ptp(across) > 0.75 * is_curve.shape[1]
    assert np.corrcoef(across, down)[0, 1] == pytest.approx(-1 if is_down else 1, abs=0.01)


def test_one_spike_among_a_years_hourly_readings_is_painted():
    values = np.zeros(9000)
    values[4321] = -10
    is_curve = coloured(
        picture_png(Chart("", "", "", [Curve("", np.arange(9000.0), values)]), 160, 60), FIRST_LOOK.colour
    )
    assert np.ptp(np.nonzero(is_curve)[0]) > 0.7 * is_curve.shape[0]


def test_a_forms_page_has_its_curve_painted():
    report = document(site({"P1": [-1, -5, -9, -20]}, total=30))
    laid_out = paginate(report)
    is_curve = coloured(page_image(report, laid_out, len(laid_out) - 1, 1600), FIRST_LOOK.colour)
    assert np.ptp(np.nonzero(is_curve)[1]) > 300


def test_a_workbooks_chart_has_named_series_and_its_alarms_are_coloured(tmp_path):
    made = site({"P1": [-1, -5, -31]}, total=30)
    reports.write_report(made, day(2), day(2), tmp_path / "report.xlsx")
    book = load_workbook(tmp_path / "report.xlsx")
    series = book["Ground settlement"]._charts[0].series
    assert series[0].tx.strRef.strCache.pt[0].v == "P1"
    assert [float(value.v) for value in series[0].yVal.numRef.numCache.pt] == [-1, -5, -31]
    assert all(line.tx.strRef.strCache.pt[0].v for line in series)
    total = next(cell for row in book["Ground settlement"] for cell in row if cell.value == -31)
    assert total.fill.fgColor.rgb[2:].lower() == pale(made.settings.level_colours[-1])[1:]


@pytest.mark.parametrize("suffix", reports.FORMATS)
def test_the_letterhead_heads_every_format(tmp_path, settlement, picture, suffix):
    path = stored(site({"P1": [-1, -2]}), tmp_path / "site.pitproj").path
    (tmp_path / "logo.png").write_bytes(picture)
    settlement(
        "letterhead", path, "--firm", "Acme Survey", "--client", "Metro Co", "--logo", tmp_path / "logo.png"
    )
    settlement("letterhead", path, "--item", "ground", "--model", "DiNi03")
    out = tmp_path / f"report{suffix}"
    settlement("report", path, "--date", day(1), "--out", out)
    assert [name for name in ("Acme Survey", "Metro Co", "DiNi03") if name not in text_of(out)] == []
    if suffix == ".pdf":
        assert len(PdfReader(out).pages[0].images) == 1
    else:
        pictures = [ZipFile(out).read(name) for name in ZipFile(out).namelist() if "/media/" in name]
        assert any(coloured(data, "#00a050").all() for data in pictures)


def test_a_logo_that_is_no_picture_is_refused(tmp_path, settlement):
    path = stored(site({"P1": [-1]}), tmp_path / "site.pitproj").path
    assert "must be a picture" in settlement("letterhead", path, "--logo", path, status=2).err


@pytest.mark.parametrize(
    ("error", "cause"),
    [(PermissionError(), "open in Excel"), (OSError(errno.ENOSPC, "No space left"), "the disk is full")],
)
@pytest.mark.parametrize("suffix", reports.FORMATS)
def test_a_file_that_cannot_be_written_is_explained_and_the_old_one_kept(
    tmp_path, monkeypatch, suffix, error, cause
):
    def fail(_file):
        raise error

    (tmp_path / f"report{suffix}").write_text("signed")
    monkeypatch.setattr(saving.os, "fsync", fail)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "a writer needs no temporary file"))
    with pytest.raises(Refusal, match=cause):
        reports.write_report(site({"P1": [-1]}), day(0), day(0), tmp_path / f"report{suffix}")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["signed"]


@pytest.mark.parametrize("suffix", reports.FORMATS)
def test_cancelling_leaves_no_file(tmp_path, suffix):
    def stop_late(share):
        if share > 0.7:
            raise Cancelled

    with pytest.raises(Cancelled):
        reports.write_report(
            site({"P1": [-1, -2, -3]}), day(0), day(2), tmp_path / f"report{suffix}", stop_late
        )
    assert list(tmp_path.iterdir()) == []


def test_word_keeps_a_minus_sign_with_its_figure():
    text = "At DB-1 on 2021-06-03 it was -3.50 mm."
    data = document_word(Document("", [Part("One", "One", "", [Passage("", text)])]))
    last = docx.Document(io.BytesIO(data)).paragraphs[-1]
    assert last.text == text
    assert len(last._p.xpath(".//w:noBreakHyphen")) == 1
