"""Reads one file as far as the file alone allows. The project has its say in `review`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _
from settlement_gui.importing.calendar import Calendar
from settlement_gui.importing.extract import Extract
from settlement_gui.importing.findings import Choices, Finding, Request, Weight
from settlement_gui.importing.forms import Forms, fingerprint
from settlement_gui.importing.loading import Contents, read_sheets
from settlement_gui.importing.sheet_reader import FileContext, SheetReader
from settlement_gui.importing.sheets import Sheet
from settlement_gui.importing.sign_notes import Signs
from settlement_gui.importing.site_workbook import SiteRows
from settlement_gui.importing.vocabulary import folded


@dataclass
class Report:
    path: Path
    request: Request
    digest: str = ""
    saved_at: float = 0
    sheet_names: list[str] = field(default_factory=list)
    extracts: list[Extract] = field(default_factory=list)
    site_rows: list[SiteRows] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    cover_signs: Signs = field(default_factory=dict)
    forms: dict[str, Choices] = field(default_factory=dict)  # those met, with what the file proved of each


def read_report(
    path: Path,
    request: Request,
    forms: Forms,
    progress: Progress = quietly,
    load: Callable[[], Contents] | None = None,
) -> Report:
    """Never raises for a bad file: the cause is among the findings, as a question."""
    report = Report(path, request)
    try:
        sheets, report.digest = load() if load else read_sheets(path)
        report.saved_at = path.stat().st_mtime
        report.sheet_names = [sheet.name for sheet in sheets]
        wanted = _wanted(sheets, request)
        readers = [SheetReader(sheet, request, forms, sheet.name in wanted) for sheet in sheets]
    except Refusal as refusal:
        report.findings.append(Finding(Weight.QUESTION, "", str(refusal)))
        return report
    context = _context(path, readers)
    report.cover_signs = {way: sign for cover in context.covers for way, sign in cover.signs().items()}
    for done, reader in enumerate(readers):
        progress(done / len(readers))
        reader.read(context)
        report.extracts += reader.extracts
        report.site_rows += reader.site_rows
        report.findings += reader.findings
        report.forms |= reader.forms_met
    return report


def _wanted(sheets: Sequence[Sheet], request: Request) -> set[str]:
    names = {folded(sheet.name): sheet.name for sheet in sheets}
    if not request.only_sheets or "" in names:
        return {
            sheet.name for sheet in sheets if request.for_sheet(sheet.name).skip is False or not sheet.hidden
        }
    if wanted := {names[folded(name)] for name in request.only_sheets if folded(name) in names}:
        return wanted
    message = _("There is no sheet {wanted}. The sheets are: {names}.")
    raise Refusal(message.format(wanted=", ".join(request.only_sheets), names=", ".join(names.values())))


def _context(path: Path, readers: Sequence[SheetReader]) -> FileContext:
    shown = [reader for reader in readers if not reader.sheet.hidden]
    covers = [reader.whole for reader in shown if reader.is_cover]
    # Sheets that differ only by a number may be periods. Otherwise they are one day's items.
    is_one_day = len({fingerprint(reader.sheet.name) for reader in shown}) == len(shown)
    heads = [around for reader in shown for around in reader.surroundings] if is_one_day else []
    calendar = Calendar(path, [reader.sheet for reader in readers], covers, heads)
    return FileContext(path.stem, calendar, covers, is_one_day)
