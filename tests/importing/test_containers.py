"""Each kind of file is read as the eye sees it, whatever it is named. One that is not read is named, with the reason."""

import openpyxl
import pytest

from settlement_gui.importing.files.sheet import SheetLook
from tests.importing import containers
from tests.importing.files import expected, grid, readings, save, settlement

SPREADSHEETS = [
    (containers.xlsx, ".xlsx"),
    (containers.xlsb, ".xlsb"),
    (containers.xls, ".et"),
    (containers.ods, ".ods"),
    (containers.html, ".xls"),
    (containers.excel_xml, ".xls"),
]
ALL = [*SPREADSHEETS, (containers.word, ".docx")]
HEAD = "地表沉降监测日报表\n监测日期：2021年6月14日\n"


def imported(kind, text, look, folder, project):
    write, suffix = kind
    path = folder / f"report{suffix}"
    write(path, grid(text), look)
    return settlement("import", project, path)


def named(kind):
    return kind[0].__name__


@pytest.mark.parametrize("kind", ALL, ids=named)
def test_a_struck_figure_is_never_a_reading(kind, folder, project):
    text = HEAD + "点号|累计(mm)\nA1|-52\nA1|-5.2\nA2|-3.1\nA3|-1"

    outcome = imported(kind, text, SheetLook(struck={(3, 1), (5, 1)}), folder, project)

    assert readings(project) == expected("ground 2021-06-14: A1=-5.2, A3=-1")
    assert "B4, B6: This is struck through" in outcome.err


@pytest.mark.parametrize("kind", ALL, ids=named)
def test_a_percentage_is_what_it_shows(kind, folder, project):
    text = "建筑物倾斜监测日报表\n监测日期：2021年6月14日\n点号|倾斜率\nQ1|0.0021"

    imported(kind, text, SheetLook(percentages={(3, 1)}), folder, project)

    assert readings(project) == expected("tilt 2021-06-14: Q1=2.1")


@pytest.mark.parametrize("kind", SPREADSHEETS, ids=named)
def test_a_hidden_row_yields_to_a_visible_one_and_else_is_read_and_mentioned(kind, folder, project):
    text = HEAD + "点号|累计(mm)\nA1|-4\nA1|-5.2\nA2|-3.1"

    outcome = imported(kind, text, SheetLook(hidden_rows={3, 5}), folder, project)

    assert readings(project) == expected("ground 2021-06-14: A1=-5.2, A2=-3.1")
    assert "B4: This is hidden, and a value in plain view" in outcome.err
    assert "B6: This is hidden or filtered out" in outcome.err


@pytest.mark.parametrize("kind", SPREADSHEETS, ids=named)
def test_a_hidden_column_yields_to_a_visible_one(kind, folder, project):
    text = HEAD + "点号|累计(mm)|累计(mm)\nA1|-4|-5.2\nA2|-3|-3.1"

    imported(kind, text, SheetLook(hidden_columns={1}), folder, project)

    assert readings(project) == expected("ground 2021-06-14: A1=-5.2, A2=-3.1")


def test_a_formula_with_no_stored_value_is_worked_out_or_listed(folder, project):
    rows = "A1|4.5|4.4948|-5.2\nA2|4.5|4.497|=(C5-B5)*1000\nA3|||=Z9"
    path = save(folder / "r.xlsx", HEAD + "点号|初始高程(m)|本次高程(m)|累计(mm)\n" + rows)

    outcome = settlement("import", project, path)

    assert readings(project) == expected("ground 2021-06-14: A1=-5.2, A2=-3, A3=unreadable")
    assert "D5: The total is a formula with no stored value" in outcome.err
    assert "D6: This is a formula with no stored value" in outcome.err


def test_a_percent_sign_in_quotation_marks_multiplies_nothing(folder, project):
    path = save(folder / "r.xlsx", "建筑物倾斜 2021年6月14日\n点号|倾斜率(%)\nQ1|0.21")
    book = openpyxl.load_workbook(path)
    book.active["B3"].number_format = '0.00"%"'
    book.save(path)

    settlement("import", project, path)

    assert readings(project) == expected("tilt 2021-06-14: Q1=2.1")


def test_a_loggers_toa5_in_a_folder(folder, project):
    (folder / "in").mkdir()
    (folder / "in" / "CR1000_Table1.dat").write_text(
        '"TOA5","North","CR1000","1234","CR1000.Std.32","CPU:pit.CR1","4321","Strut_load"\n'
        '"TIMESTAMP","RECORD","BattV","S1","S2"\n'
        '"TS","RN","Volts","kN","kN"\n'
        '"","","Min","Smp","Smp"\n'
        '"2021-06-14 08:00:00",1,12.6,1200.5,"NAN"\n'
        '"2021-06-14 09:00:00",2,12.5,1210,980\n'
    )

    settlement("import", project, folder / "in")

    assert readings(project) == expected(
        "strut_force 2021-06-14 08:00: S1=1200.5, S2=not_measured\nstrut_force 2021-06-14 09:00: S1=1210, S2=980"
    )


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("site.ags", b'"GROUP","PROJ"\r\n"HEADING","PROJ_ID"\r\n', "AGS"),
        ("report.xlsx", b"%PDF-1.7\n", "PDF"),
        ("report.xls", b"\x89PNG\r\n", "picture"),
        ("report.doc", b"{\\rtf1 text}", "older Word"),
        ("report.xls", b"<html><frameset></frameset></html>", "other files"),
        ("photo.jpg", b"\xff\xd8\xff", "not read as reports"),
    ],
)
def test_a_file_that_is_not_read_is_named_with_the_reason(name, data, reason, folder, project):
    save(folder / "in" / "good.csv", HEAD + "点号|累计(mm)\nA1|-5.2")
    (folder / "in" / name).write_bytes(data)

    outcome = settlement("import", project, folder / "in")

    (line,) = [line for line in outcome.err.splitlines() if name in line]
    assert reason in line
    assert readings(project) == expected("ground 2021-06-14: A1=-5.2")


def test_a_legend_gives_its_signs_and_units_to_the_files_beside_it(folder, project):
    save(folder / "in" / "说明.xlsx", "监测项目|单位|正号含义|负号含义\n地表沉降|cm|下沉|隆起")
    save(folder / "in" / "r.xlsx", HEAD + "点号|累计\nA1|0.52\nA2|0.3")

    outcome = settlement("import", project, folder / "in")

    assert outcome.status == 0
    assert readings(project) == expected("ground 2021-06-14: A1=-5.2, A2=-3")


def test_an_empty_cell_in_word_is_not_a_struck_one(folder, project):
    rows = grid(
        "2021年6月14日\n监测项目 | 点号 | 累计(mm)\n地表沉降 | D1 | -1.5\n | D2 | -2.5\n管线沉降 | G1 | -3.5"
    )
    containers.word(folder / "r.docx", rows, SheetLook())

    outcome = settlement("import", project, folder / "r.docx")

    assert readings(project) == expected("ground 2021-06-14: D1=-1.5, D2=-2.5\npipeline 2021-06-14: G1=-3.5")
    assert "struck" not in outcome.err
