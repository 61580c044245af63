"""Encodings, separators, sheets that are not asked for, and files that must be refused."""

import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl import load_workbook

from settlement_gui.domain.jobs import Refusal
from settlement_gui.importing.files import limits as file_limits
from settlement_gui.importing.native.training_pairs import read_pairs
from tests.importing.files import expected, grid, readings, save, settlement

GOOD = "地表沉降 2021年6月14日\n点号|累计(mm)\nA1|-2.1"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    ("separator", "number"), [(",", "-2.1"), (";", "-2,1"), ("\t", "-2.1"), (",", '"-2,1"')]
)
def test_text_files(encoding: str, separator: str, number: str, folder: Path, project: Path) -> None:
    text = GOOD.replace("|", separator).replace("-2.1", number).replace("\n", "\r\n")
    (folder / "r.csv").write_bytes(text.encode(encoding))

    settlement("import", project, folder / "r.csv")

    assert readings(project) == expected("ground 2021-06-14: A1=-2.1")


@pytest.mark.parametrize(
    ("name", "minus", "encoding"),
    [
        ("D1", "−", "utf-8"),
        ("Pré1", "-", "utf-8"),
        ("Pré1", "–", "cp1252"),
        ("Böschung1", "-", "cp1252"),
        ("东1", "-", "gbk"),
        ("测点1", "-", "gbk"),
    ],
)
def test_a_few_signs_among_plain_text(
    name: str, minus: str, encoding: str, folder: Path, project: Path
) -> None:
    rows = [f"{name},ground,2021-06-{day},{minus}0.3" for day in range(10, 30)]
    (folder / "r.csv").write_bytes("\n".join(["point,item,time,value", *rows]).encode(encoding))

    settlement("import", project, folder / "r.csv")

    assert [(key[2], value) for key, value in readings(project).items()] == [(name, -0.3)] * 20


@pytest.mark.parametrize(("name", "encoding"), [("甲1", "gbk"), ("Ø1", "cp1252")])
def test_an_encoding_that_no_word_confirms_is_asked(name, encoding, folder, project) -> None:
    path = folder / "r.csv"
    path.write_bytes(f"point,value,item,time\n{name},-0.3,ground,2021-06-14".encode(encoding))

    assert "--encoding" in settlement("import", project, path).err
    assert readings(project) == {}

    settlement("import", project, path, "--encoding", encoding)
    assert readings(project) == expected(f"ground 2021-06-14: {name}=-0.3")


def test_bad_files_do_not_stop_the_rest(folder: Path, project: Path) -> None:
    whole = save(folder / "good.xlsx", GOOD).read_bytes()
    for name, data in {
        "cut.xlsx": whole[:900],
        "empty.csv": b"",
        "page.xls": b"<html>",
        "~$good.xlsx": b"x",
    }.items():
        (folder / name).write_bytes(data)

    outcome = settlement("import", project, folder, folder / "absent.xlsx")

    assert outcome.status == 2
    assert readings(project) == expected("ground 2021-06-14: A1=-2.1")
    for cause in (
        "cut.xlsx: Refused: The file is cut off",
        "is empty",
        "cannot be opened",
        "4 files were refused",
    ):
        assert cause in outcome.err


def test_a_file_that_is_too_large(folder: Path, project: Path) -> None:
    with (folder / "r.csv").open("wb") as file:
        file.truncate(file_limits.MOST_FILE_MB * 10**6 + 1)

    assert "larger than the limit" in settlement("import", project, folder).err


def test_a_workbook_that_unpacks_to_too_much(
    folder: Path, project: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(file_limits, "MOST_UNPACKED_MB", 1)
    with zipfile.ZipFile(save(folder / "r.xlsx", GOOD), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(2 * 10**6))

    assert "unpacks to more than" in settlement("import", project, folder).err


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_too_many_cells(suffix: str, folder: Path, project: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(file_limits, "MOST_CELLS", 5)

    assert "limit of 5 cells" in settlement("import", project, save(folder / f"r{suffix}", GOOD)).err


@pytest.mark.parametrize("stray", [1, None], ids=["a value", "only a format"])
def test_a_stray_cell_far_away(stray: int | None, folder: Path, project: Path) -> None:
    book = load_workbook(save(folder / "r.xlsx", GOOD))
    book.worksheets[0].cell(900_000, 100, stray).number_format = "0.0"
    book.save(folder / "r.xlsx")

    assert ("spans more than the limit" in settlement("import", project, folder).err) == bool(stray)


def test_a_small_file_that_repeats_a_cell_too_often(folder: Path, project: Path) -> None:
    cell = '<table:table-cell office:value-type="float" office:value="1" table:number-columns-repeated="90"/>'
    with zipfile.ZipFile(folder / "r.ods", "w") as archive:
        archive.writestr("content.xml", f'<table:table-row table:number-rows-repeated="1000000">{cell}')

    assert "limit of 15,000,000 cells" in settlement("import", project, folder).err


def test_a_stray_cell_in_the_far_corner(folder: Path, project: Path) -> None:
    book = openpyxl.load_workbook(save(folder / "r.xlsx", GOOD))
    book.active["XFD1048576"] = 1
    book.save(folder / "r.xlsx")

    outcome = settlement("import", project, folder)

    assert outcome.status == 2
    assert not project.exists()


def test_hidden_sheets_are_listed_and_read_only_by_name(folder: Path, project: Path) -> None:
    path = save(folder / "r.xlsx", {"shown": grid(GOOD), "draft": grid(GOOD.replace("A1", "B7"))})
    book = openpyxl.load_workbook(path)
    book["draft"].sheet_state = "hidden"
    book.create_chartsheet("chart")
    book.save(path)

    assert "draft: The sheet is hidden" in settlement("import", project, path).err
    assert readings(project) == expected("ground 2021-06-14: A1=-2.1")
    assert "The sheets are: shown, draft" in settlement("import", project, path, "--sheet", "other").err
    settlement("import", project, path, "--sheet", "draft")
    assert readings(project) == expected("ground 2021-06-14: A1=-2.1, B7=-2.1")


def test_a_merged_heading_ends_where_its_range_does(folder: Path, project: Path) -> None:
    rows = "地表沉降 2021年6月14日\n点号|控制值|<|\n^|速率(mm/d)|累计(mm)|累计(mm)\nA1|3|30|-2.1"

    settlement("import", project, save(folder / "r.xlsx", rows))

    assert readings(project) == expected("ground 2021-06-14: A1=-2.1")


def test_training_pairs(folder: Path) -> None:
    path = save(folder / "r.csv", "Simulated steps\nground (mm)|建筑物沉降\n-1|-0.5\n-2|-1.1")

    assert read_pairs(path) == {"ground": [-1, -2], "building": [-0.5, -1.1]}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("ground|building\n-1|", "B2"),
        ("ground (cm)|building\n-1|-1", "cannot be in cm"),
        ("ground\n-1", "needs a column"),
    ],
)
def test_training_pairs_that_are_refused(rows: str, cause: str, folder: Path) -> None:
    with pytest.raises(Refusal, match=cause):
        read_pairs(save(folder / "r.csv", rows))


def test_big5(folder: Path, project: Path) -> None:
    (folder / "r.csv").write_bytes("地表沉陷 2021年6月14日\n測點,累計(mm)\n東1,-2.1".encode("big5"))

    settlement("import", project, folder / "r.csv")

    assert readings(project) == expected("ground 2021-06-14: 東1=-2.1")


@pytest.mark.parametrize(
    ("table", "offer"),
    [
        ("地表沉降\n点号|累计(cm)|警戒值(cm)\nA1|-0.3|2.5", "ground --total 25.0"),
        ("地表沉降\n点号|累计(cm)|警戒值\nA1|-0.3|2.5", "ground --total 25.0"),
        ("地表沉降\n点号|累计(cm)\nA1|-0.3\n控制值：累计3cm", "ground --total 30.0"),
        ("水位\n点号|水位(m)|报警值(m)\nW1|2.1|±1.0", "water_level --total 1000.0"),
        ("支撑轴力\n点号|轴力(t)|报警值(t)\nS1|90|100", "strut_force --total 980.665"),
    ],
)
def test_stated_control_values_are_offered_in_the_stored_unit(
    table: str, offer: str, folder: Path, project: Path
) -> None:
    outcome = settlement("import", project, save(folder / "2021-06-14.xlsx", table))

    assert f"--item {offer}\n" in outcome.out


@pytest.mark.parametrize(
    ("name", "stored"),
    [("2021年6月管线沉降日报", "pipeline 2021-06-14: A1=-2"), ("Water main diversion", "")],
)
def test_a_folder_names_the_item_only_if_it_says_nothing_else(
    name: str, stored: str, folder: Path, project: Path
) -> None:
    (folder / name).mkdir()
    settlement("import", project, save(folder / name / "2021-06-14.xlsx", "Point|Total (mm)\nA1|-2"))

    assert readings(project) == expected(stored)
