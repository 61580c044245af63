"""Writes the daily report in each format, and reads it back on this machine."""

from datetime import timedelta
from pathlib import Path

import docx
import openpyxl
import pypdf

from installer.trial.claims import expect
from installer.trial.computer import Computer
from installer.trial.readings import LAST_DAY, PIT, POINT, TOTALS_MM

# 一 and 日 share their glyphs with Kangxi radicals, which a search would not match.
_SOUGHT = (PIT, "日报", POINT, "8.5")


def write_reports(computer: Computer) -> None:
    for name in ("日报.pdf", "日报.docx", "日报.xlsx"):
        computer.terminal(*_command(computer, name))
        _search(computer.work / name)
    computer.without_a_screen(*_command(computer, "无屏幕.pdf"))
    _search(computer.work / "无屏幕.pdf")


def fill_in_a_form(computer: Computer) -> None:
    form = computer.work / "昨日 表格.xlsx"
    _write_yesterdays_form(form)
    computer.terminal(*_command(computer, "今日 表格.xlsx"), "--like", form)
    sheet = openpyxl.load_workbook(computer.work / "今日 表格.xlsx", data_only=True).worksheets[0]
    expect("`--like` fills in the day's totals", (sheet["B4"].value, sheet["C4"].value), (-7.5, -8.5))
    expect("it works out the form's formula", sheet["D4"].value, -1)


def _command(computer: Computer, name: str) -> tuple[str | Path, ...]:
    options = ("--language", "zh_CN", "--date", str(LAST_DAY), "--out", computer.work / name)
    return ("settlement", "report", computer.project, *options)


def _search(report: Path) -> None:
    text = _text_of(report)
    missing = [words for words in _SOUGHT if words not in text]
    expect(f"a search of {report.name} finds its Chinese and its figures", missing, [])


def _text_of(report: Path) -> str:
    if report.suffix == ".pdf":
        return "\n".join(page.extract_text() for page in pypdf.PdfReader(report).pages)
    if report.suffix == ".docx":
        return "".join(docx.Document(str(report)).element.xpath("//w:t/text()"))
    sheets = openpyxl.load_workbook(report).worksheets
    return "\n".join(str(value) for sheet in sheets for row in sheet.values for value in row)


def _write_yesterdays_form(path: Path) -> None:
    """The formula is saved with no result, so any result was worked out by the program."""
    yesterday = LAST_DAY - timedelta(days=1)
    previous_mm = TOTALS_MM[yesterday - timedelta(days=1)]
    workbook = openpyxl.Workbook()
    sheet = workbook.worksheets[0]
    sheet.append(["地表沉降监测日报表"])
    sheet.append([f"基坑：{PIT}", None, f"监测日期：{yesterday}"])
    sheet.append(["测点编号", "上次累计(mm)", "本次累计(mm)", "本次变化(mm)"])
    sheet.append([POINT, previous_mm, TOTALS_MM[yesterday], "=C4-B4"])
    workbook.save(path)
