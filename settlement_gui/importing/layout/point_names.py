"""Finds the name of a table's one point, such as an inclinometer, in a title or in a sheet's or a file's name."""

import re
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from settlement_gui.domain.language import _
from settlement_gui.importing.findings import Question
from settlement_gui.importing.layout.cells import is_code
from settlement_gui.importing.layout.surroundings import Surroundings
from settlement_gui.importing.words.dates import month_in, stamp_of
from settlement_gui.importing.words.headings import role_of
from settlement_gui.importing.words.names import clean_name, code_in
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.vocabulary import pattern, says

_LONGEST_NAME = 16


class PointNames(Struct, frozen=True, dict=True):
    """Of a sheet's tables."""

    sheet_name: str
    tables: Sequence[Surroundings]

    def of(self, around: Surroundings, file_name: str) -> str:
        nearer = _name_in(self.sheet_name)
        further = _name_in_titles(around.naming(around.titles))
        if self._has_several_titles:
            nearer, further = further, nearer
        members = around.members()
        named_for = (clean_name(self.sheet_name), code_in(file_name.replace("_", " ")))
        confirmed = [member for member in members if member in named_for or self._has_several_members]
        of_sheet = [member for member in members if member == _name_in(self.sheet_name)]  # before a gauge's
        others = [
            _name_in(file_name),
            *filter(is_code, members),
            _name_in_titles(around.naming(around.descriptions)),
        ]
        if name := next(filter(None, [*of_sheet, around.point(), nearer, *confirmed, further, *others]), ""):
            return name
        raise Question(
            _("The table does not say which point it is for. Name the sheet after the point."), "marks"
        )

    @cached_property
    def _has_several_titles(self) -> bool:
        return len({_name_in_titles(around.naming(around.titles)) for around in self.tables}) > 1

    @cached_property
    def _has_several_members(self) -> bool:
        return len({tuple(around.members()) for around in self.tables}) > 1


def _name_in(text: str) -> str:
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


def _name_in_titles(titles: Sequence[str]) -> str:
    own = (title for title in titles[:2] if not says("standard_number", title))
    codes = (code_in(pattern("table_number").sub("", title)) or _spaced_code(title) for title in own)
    return next((code for code in codes if code and not _is_of_a_date(code)), "")


def _is_of_a_date(code: str) -> bool:
    """As 2021-06 and Jun-2021 are."""
    return month_in(code.replace("-", " ")) is not None or bool(re.fullmatch(r"\d\d-\d\d", code))


def _spaced_code(title: str) -> str:
    """EX 1, after a label such as "Extensometer"."""
    label, *code = title.rsplit(maxsplit=2) or [""]
    return " ".join(code) if role_of(label) is Role.POINT and is_code(" ".join(code)) else ""
