"""Turns a user's corrections in the import preview into the requests that the files are read again with."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.language import N_
from settlement_gui.importing.findings import Choices, Marks, Place, Request
from settlement_gui.importing.sheets import Sheet, any_in_row
from settlement_gui.importing.vocabulary import Role
from settlement_gui.workflows.importing import Preview


class Scope(Choice):
    """What a correction applies to."""

    FORM = "form", N_("sheets of this form")
    SHEET = "sheet", N_("this sheet")
    FILE = "file", N_("this file")
    ALL = "all", N_("all files")


def corrected(
    requests: Mapping[Path, Request], preview: Preview, at: tuple[Path, str], scope: Scope, **changes: Any
) -> dict[Path, Request]:
    """`at` is the file and sheet in view. A date is one report's own, and a pit does not go with a form."""
    if scope is Scope.FORM and changes.keys() & {"date", "pit"}:
        scope = Scope.SHEET
    elif scope is Scope.ALL and "date" in changes:
        scope = Scope.FILE
    found = dict(requests)
    for path, names in _sheets_in(scope, preview, at).items():
        if scope is Scope.FORM and "item" in changes:  # Sheet1 and Sheet2 may hold two items in one layout
            names = {at[1]} & set(names)
        by_sheet = dict(requests[path].by_sheet)
        by_sheet |= {name: replace(by_sheet.get(name, Choices()), **changes) for name in names}
        given = {name: each for name, each in by_sheet.items() if each != Choices()}
        found[path] = replace(requests[path], by_sheet=given)
    return found


def _sheets_in(scope: Scope, preview: Preview, at: tuple[Path, str]) -> Mapping[Path, Collection[str]]:
    if scope in (Scope.FILE, Scope.ALL):
        return {
            each.path: each.sheet_names
            for each in preview.reports
            if scope is Scope.ALL or each.path == at[0]
        }
    tables = [
        ((report.path, each.sheet), each.form) for report in preview.reports for each in report.extracts
    ]
    forms = {form for place, form in tables if place == at and scope is Scope.FORM}
    found = defaultdict(set)
    for path, sheet in (at, *(place for place, form in tables if form in forms)):
        found[path].add(sheet)
    return found


def marked(marks: Marks | None, sheet: Sheet, cell: Place, role: Role) -> Marks:
    """A click on the heading means the row below it, and one further down means the whole run of rows."""
    (row, column), has_figures = cell, any_in_row(sheet.is_number)
    row += int(has_figures[row:].argmax())
    while row and (sheet.is_number[row - 1] & sheet.is_number[row]).any() and sheet.filled[row - 1, column]:
        row -= 1
    return (
        Marks(min(row, marks.first_row), marks.roles | {column: role})
        if marks
        else Marks(row, {column: role})
    )
