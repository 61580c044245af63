"""Turns a user's corrections in the import preview into the requests that the files are read again with."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from settlement_gui.domain.addresses import column_letters
from settlement_gui.domain.choices import Choice
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import N_
from settlement_gui.importing.choices import CHOOSABLE_UNITS, ENCODINGS, Choices, Marks, Request, Restart
from settlement_gui.importing.files.opening import read_sheets
from settlement_gui.importing.files.sheet import Cell, Sheet
from settlement_gui.importing.findings import Finding, Weight
from settlement_gui.importing.meaning.signs import sign_choice
from settlement_gui.importing.places import Cells, Place, any_in_row
from settlement_gui.importing.reconcile.proposal import Proposal
from settlement_gui.importing.words.names import clean_name
from settlement_gui.importing.words.roles import MARKABLE, Role
from settlement_gui.importing.words.units import SIZES
from settlement_gui.workflows.importing import Preview

# What the preview shows and sets.
__all__ = [
    "CHOOSABLE_UNITS",
    "ENCODINGS",
    "MARKABLE",
    "SIZES",
    "Cell",
    "Cells",
    "Choices",
    "Finding",
    "Marks",
    "Place",
    "Proposal",
]
__all__ += ["Restart", "Role", "Sheet", "Weight", "clean_name", "column_letters", "sign_choice"]

_OF_WHOLE_FILES = {"encoding", "accept_reason", "restart"}


class CorrectionScope(Choice):
    """What a correction applies to."""

    FORM = "form", N_("sheets of this form")
    SHEET = "sheet", N_("this sheet")
    FILE = "file", N_("this file")
    ALL = "all", N_("all files")


def sheets_of(path: Path, request: Request) -> list[Sheet]:
    """None for a file that cannot be opened, whose findings give the cause."""
    try:
        return read_sheets(path, request.choices.encoding).sheets
    except Refusal:
        return []


def corrected(
    requests: Mapping[Path, Request],
    preview: Preview,
    at: tuple[Path, str],
    scope: CorrectionScope,
    **changes: Any,
) -> dict[Path, Request]:
    """`at` is the file and sheet in view. A date is one report's own, and a pit does not go with a form."""
    shown_path, shown_sheet = at
    found = dict(requests)
    if changes.keys() <= _OF_WHOLE_FILES:
        found[shown_path] = replace(
            requests[shown_path], choices=replace(requests[shown_path].choices, **changes)
        )
        return found
    if scope is CorrectionScope.FORM and changes.keys() & {"date", "pit"}:
        scope = CorrectionScope.SHEET
    elif scope is CorrectionScope.ALL and "date" in changes:
        scope = CorrectionScope.FILE
    for path, names in _sheets_in(scope, preview, at).items():
        if (
            scope is CorrectionScope.FORM and "item" in changes
        ):  # Sheet1 and Sheet2 may hold two items in one layout
            names = {shown_sheet} & set(names)
        by_sheet = dict(requests[path].by_sheet)
        by_sheet |= {name: replace(by_sheet.get(name, Choices()), **changes) for name in names}
        given = {name: choices for name, choices in by_sheet.items() if choices != Choices()}
        found[path] = replace(requests[path], by_sheet=given)
    return found


def _sheets_in(
    scope: CorrectionScope, preview: Preview, at: tuple[Path, str]
) -> Mapping[Path, Collection[str]]:
    if scope in (CorrectionScope.FILE, CorrectionScope.ALL):
        reports = (
            report for report in preview.reports if scope is CorrectionScope.ALL or report.path == at[0]
        )
        return {report.path: report.sheet_names or [""] for report in reports}
    tables = [
        ((report.path, extract.sheet), extract.form)
        for report in preview.reports
        for extract in report.extracts
    ]
    forms = {form for place, form in tables if place == at and scope is CorrectionScope.FORM}
    found = defaultdict(set)
    for path, sheet in (at, *(place for place, form in tables if form in forms)):
        found[path].add(sheet)
    return found


def marking(choices: Choices, proposal: Proposal, sheet: Sheet, cell: Place, role: Role) -> dict[str, Any]:
    """The change of choices that gives a cell's column a role. A table that was found keeps its layout."""
    row, column = cell
    is_asked = any(
        finding.sheet == sheet.name and finding.option == "columns" for finding in proposal.findings
    )
    is_read = any(table.sheet == sheet.name for table in proposal.tables)
    if not choices.marks and (is_asked or is_read or choices.columns):
        return {"columns": (choices.columns or {}) | {column: role}}
    # A click on the heading means the row below it, and one further down means the whole run of rows.
    row += int(any_in_row(sheet.is_number)[row:].argmax())
    while row and (sheet.is_number[row - 1] & sheet.is_number[row]).any() and sheet.filled[row - 1, column]:
        row -= 1
    earlier = choices.marks or Marks(row, {})
    return {"marks": Marks(min(row, earlier.first_row), earlier.roles | {column: role})}
