"""Finds the name of a table's one point, such as an inclinometer, in a title or in a sheet's or a file's name."""

import re
from collections.abc import Sequence

from settlement_gui.importing.words.dates import month_in, stamp_of
from settlement_gui.importing.words.names import clean_name, code_in
from settlement_gui.importing.words.vocabulary import pattern, says

_LONGEST_NAME = 16


def name_in(text: str) -> str:
    """In the name of a sheet or a file. A date after it is no part of it, or each day would make a new point."""
    dated = re.fullmatch(r"(.+?)[ _]+(\d[\d./-]{7,9})", text)
    if dated and stamp_of(dated[2]):
        text = dated[1]
    code = code_in(text)
    if hole := pattern("numbered_hole").search(text):
        return clean_name(code or hole[0])
    if says("not_a_pit", text) or not code or stamp_of(code, bare=True):
        return ""
    return clean_name(text) if text.isascii() and len(text) < _LONGEST_NAME else code


def name_in_titles(titles: Sequence[str]) -> str:
    codes = (code_in(title) for title in titles[:2] if not says("standard_number", title))
    return next((code for code in codes if code and not _is_of_a_date(code)), "")


def _is_of_a_date(code: str) -> bool:
    """As 2021-06 and Jun-2021 are."""
    return month_in(code.replace("-", " ")) is not None or bool(re.fullmatch(r"\d\d-\d\d", code))
