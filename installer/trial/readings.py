"""The readings that the trial works on: one point that settles by 1 mm a day."""

from datetime import date
from pathlib import Path

import openpyxl

from installer.trial.claims import expect
from installer.trial.computer import Computer

PIT = "一号坑"
POINT = "DB1"
TOTALS_MM = {date(2021, 7, day): -day - 0.5 for day in range(1, 9)}
LAST_DAY = max(TOTALS_MM)

_DAYS_IN_CSV = 4  # the rest come in a workbook
_HEADINGS = ("pit", "point", "item", "time", "value")


def import_readings(computer: Computer) -> None:
    rows = [(PIT, POINT, "ground", day, total_mm) for day, total_mm in TOTALS_MM.items()]
    text_file = computer.work / "七月 沉降.csv"
    lines = [",".join(map(str, row)) + "\n" for row in [_HEADINGS, *rows[:_DAYS_IN_CSV]]]
    text_file.write_text("".join(lines), "gb18030")
    workbook = openpyxl.Workbook()
    workbook.worksheets[0].append(_HEADINGS)
    for row in rows[_DAYS_IN_CSV:]:
        workbook.worksheets[0].append(row)
    workbook.save(text_file.with_suffix(".xlsx"))
    computer.terminal("settlement", "import", computer.project, computer.work)
    expect_the_readings(computer, "a CSV file and a workbook are imported, with Chinese names")


def expect_the_readings(computer: Computer, claim: str, program: str | Path = "settlement") -> None:
    rows = computer.table(program, "export", computer.project)
    found = [(row["pit"], float(row["value"])) for row in rows]
    expect(claim, found, [(PIT, total_mm) for total_mm in TOTALS_MM.values()])
