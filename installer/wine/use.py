"""A day's work with the installed program. Each result is read back here, outside Wine."""

from datetime import date
from pathlib import Path

import docx
import openpyxl
import pypdf

from installer.tools import fresh
from installer.wine.claims import expect
from installer.wine.laptop import Laptop

_PIT = "一号坑"
# A point that settles by 1 mm a day. The first four days come as CSV, and the rest in a workbook.
_TOTALS_MM = {date(2021, 7, day): -day - 0.5 for day in range(1, 9)}
_DAYS_IN_CSV = 4
_LAST_DAY = str(max(_TOTALS_MM))
_HEADINGS = ("pit", "point", "item", "time", "value")
# Up 0.2500 m and down 0.2496 m. Half of the 0.4 mm comes off DB1.
_LEVEL_BOOK = "point,backsight_m,foresight_m\nBM1,1.5000,\nDB1,1.3000,1.2500\nBM1,,1.5496\n"
_PAGES = {"start", "overview", "point", "drawings", "readings", "survey", "works", "buildings", "models"}


def import_readings(laptop: Laptop) -> None:
    fresh(laptop.work)
    rows = [(_PIT, "DB1", "ground", day, total_mm) for day, total_mm in _TOTALS_MM.items()]
    lines = [",".join(map(str, row)) + "\n" for row in [_HEADINGS, *rows[:_DAYS_IN_CSV]]]
    (laptop.work / "七月 沉降.csv").write_text("".join(lines), "gb18030")
    workbook = openpyxl.Workbook()
    for row in [_HEADINGS, *rows[_DAYS_IN_CSV:]]:
        workbook.worksheets[0].append(row)
    workbook.save(laptop.work / "七月 沉降.xlsx")
    laptop.terminal("settlement", "import", laptop.project, laptop.work / "*.csv")
    laptop.terminal("settlement", "import", laptop.project, laptop.work / "七月 沉降.xlsx")
    expect_the_readings(laptop, "a CSV file and a workbook are imported, with Chinese names")
    laptop.terminal("settlement", "export", "没有.pitproj", status=2)


def expect_the_readings(laptop: Laptop, claim: str, program: str | Path = "settlement") -> None:
    rows = laptop.table(program, "export", laptop.project)
    found = [(row["pit"], float(row["value"])) for row in rows]
    expect(claim, found, [(_PIT, total_mm) for total_mm in _TOTALS_MM.values()])


def assess(laptop: Laptop) -> None:
    laptop.terminal("settlement", "limits", laptop.project, "--item", "ground", "--total", "8")
    states = laptop.table("settlement", "status", laptop.project, "--as-of", _LAST_DAY)
    expect("`status` is red at 8.5 mm of 8", [row["state"] for row in states], ["red"])
    forecasts = laptop.table("settlement", "forecast", laptop.project, "--days", "1")
    values_mm = [float(row["value"]) for row in forecasts]
    expect("`forecast` goes on to about -9.5 mm", [-10 < value < -9 for value in values_mm], [True])


def reduce_levels(laptop: Laptop) -> None:
    book = laptop.work / "水准.csv"
    book.write_text(_LEVEL_BOOK)
    rows = laptop.table("settlement", "level", book, "--benchmark", "BM1=10")
    heights_m = {row["point"]: float(row["height_m"]) for row in rows}
    expect("`level` adjusts a loop", heights_m, {"BM1": 10.0, "DB1": 10.2498})


def write_reports(laptop: Laptop) -> None:
    report = ("settlement", "report", laptop.project, "--language", "zh_CN", "--date", _LAST_DAY, "--out")
    offscreen = ("set", "QT_QPA_PLATFORM=offscreen&&")
    for name, prelude in {"日报.pdf": (), "无屏幕.pdf": offscreen}.items():
        laptop.terminal(*prelude, *report, laptop.work / name)
        pages = pypdf.PdfReader(laptop.work / name).pages
        _expect_the_report(name, "\n".join(page.extract_text() for page in pages))
    laptop.terminal(*report, laptop.work / "日报.docx")
    document = docx.Document(str(laptop.work / "日报.docx"))
    _expect_the_report("日报.docx", "".join(document.element.xpath("//w:t/text()")))


def _expect_the_report(name: str, text: str) -> None:
    # 一 and 日 share their glyphs with Kangxi radicals, which a search would not match.
    missing = [words for words in (_PIT, "日报", "DB1", "8.5") if words not in text]
    expect(f"a search of {name} finds its Chinese and its figures", missing, [])


def self_test(laptop: Laptop) -> None:
    for language in ("en", "zh_CN"):
        folder = laptop.wine.drive / "自检" / language
        said = laptop.terminal("settlement-gui", "--language", language, "--self-test", folder)
        expect(f"the self-test ({language}) exits 0 and says so", bool(said.strip()))
        saved = {path.stem for path in folder.glob("*.png") if path.read_bytes().startswith(b"\x89PNG")}
        expect(f"no page is missing from {folder}", _PAGES - saved, set())
