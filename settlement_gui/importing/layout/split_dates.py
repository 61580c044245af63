"""Joins a date that a table gives in a column each for the year, the month and the day."""

from dataclasses import replace

from settlement_gui.importing.files.sheet import BLANK, Sheet
from settlement_gui.importing.places import Cells
from settlement_gui.importing.words.vocabulary import WORDS, folded

_PARTS = WORDS["date"]["part_headings"]
_YEAR_HEADINGS = {case(year) for year, _month, _day in _PARTS for case in (str.lower, str.title, str.upper)}


def with_dates_joined(sheet: Sheet) -> Sheet:
    """The whole date stands in the year's column. A blank year or month is the one above."""
    year_headings = _YEAR_HEADINGS.intersection(sheet.texts)
    if not year_headings:
        return sheet
    distinct = list(sheet.distinct)
    codes = sheet.codes.copy()

    def join(row: int, left: int, text: str) -> None:
        codes[row, left : left + 3] = len(distinct), BLANK, BLANK
        distinct.append(text)

    for top, left in Cells.where(sheet.having(year_headings)):
        if [folded(str(cell)) for cell in sheet.row(top)[left : left + 3]] not in _PARTS:
            continue
        join(top, left, "Date")
        year = month = 0
        for row in range(top + 1, sheet.height):
            own_year, own_month, day = (
                int(part) if part > 0 else 0 for part in sheet.numbers[row, left : left + 3]
            )
            year = own_year or year
            month = own_month or month
            if day and codes[row, left + 2] != BLANK:
                join(row, left, f"{year}年{month}月{day}日")
    return replace(sheet, distinct=distinct, codes=codes)
