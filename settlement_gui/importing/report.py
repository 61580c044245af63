"""Reads one file as far as the file alone allows. The project has its say in `reconcile`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _
from settlement_gui.importing.choices import Choices, Request
from settlement_gui.importing.files.opening import Contents
from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.findings import Finding, Question, Weight
from settlement_gui.importing.forms import Forms, fingerprint
from settlement_gui.importing.layout.split_dates import with_dates_joined
from settlement_gui.importing.meaning.calendar import Calendar, ProjectDays
from settlement_gui.importing.meaning.extract import Extract
from settlement_gui.importing.meaning.legends import Convention
from settlement_gui.importing.native.site_workbook import SiteRows
from settlement_gui.importing.sheet_reader import FileContext, RawFinder, SheetNumbers, SheetReader
from settlement_gui.importing.words.vocabulary import folded


@dataclass
class Report:
    path: Path
    request: Request
    digest: str = ""
    saved_at: tuple[float, float] = (0, 0)
    sheet_names: list[str] = field(default_factory=list)
    extracts: list[Extract] = field(default_factory=list)
    site_rows: list[SiteRows] = field(default_factory=list)
    raws: list[Any] = field(default_factory=list)  # observations from the field, which `field` reduces
    findings: list[Finding] = field(default_factory=list)
    numbers: dict[str, SheetNumbers] = field(default_factory=dict)  # by sheet
    cover_sign_note: str = ""
    cover_limit_lines: list[str] = field(default_factory=list)
    legend: dict[Item, Convention] = field(default_factory=dict)
    forms: dict[str, Choices] = field(default_factory=dict)  # those met, with what the file proved of each
    is_damaged_raw: bool = False

    @property
    def has_tables(self) -> bool:
        has_questions = any(finding.weight is Weight.QUESTION and finding.sheet for finding in self.findings)
        return bool(self.extracts or self.site_rows or self.raws) or has_questions or self.is_damaged_raw


def read_report(
    path: Path,
    request: Request,
    load: Callable[[], Contents],
    forms: Forms,
    project_days: ProjectDays,
    find_raw: RawFinder,
    progress: Progress = quietly,
) -> Report:
    """Never raises for a bad file: the cause is among the findings, as a question."""
    report = Report(path, request)
    try:
        sheets, report.digest, report.saved_at = load()
        report.sheet_names = [sheet.name for sheet in sheets]
        wanted = _wanted(sheets, request)
        key = {
            mark: meaning for sheet in sheets if len(sheets) > 1 for mark, meaning in sheet.explained.items()
        }
        sheets = [replace(sheet, file_key=key) for sheet in sheets] if key else sheets
        readers = []
        for sheet in sheets:
            progress(0)
            readers.append(
                SheetReader(with_dates_joined(sheet), request, forms, sheet.name in wanted, find_raw)
            )
    except Refusal as refusal:
        option = refusal.option if isinstance(refusal, Question) else ""
        report.findings.append(Finding(Weight.QUESTION, "", str(refusal), option=option))
        return report
    context = _context(path, readers, project_days)
    report.cover_sign_note = "。".join(cover.sign_note() for cover in context.covers)
    for done, reader in enumerate(readers):
        progress(done / len(readers))
        reader.read(context)
        report.extracts += reader.extracts
        report.site_rows += reader.site_rows
        report.raws += reader.raws
        report.findings += reader.findings
        report.numbers[reader.sheet.name] = reader.numbers()
        report.cover_limit_lines += reader.limit_lines
        report.legend |= reader.legend
        report.forms |= reader.forms_met
    return report


def _wanted(sheets: Sequence[Sheet], request: Request) -> set[str]:
    names = {folded(sheet.name): sheet.name for sheet in sheets}
    if not request.only_sheets or "" in names:
        return {
            sheet.name
            for sheet in sheets
            if request.for_sheet(sheet.name).skip is False or not sheet.is_hidden
        }
    if wanted := {names[folded(name)] for name in request.only_sheets if folded(name) in names}:
        return wanted
    message = _("There is no sheet {wanted}. The sheets are: {names}.")
    raise Refusal(message.format(wanted=", ".join(request.only_sheets), names=", ".join(names.values())))


def _context(path: Path, readers: Sequence[SheetReader], project_days: ProjectDays) -> FileContext:
    shown = [reader for reader in readers if not reader.sheet.is_hidden]
    covers = [reader.whole for reader in shown if reader.is_cover]
    # Sheets that differ only by a number may be periods. Otherwise they are one day's items.
    is_one_day = len({fingerprint(reader.sheet.name) for reader in shown}) == len(shown)
    heads = [around for reader in shown for around in reader.surroundings] if is_one_day else []
    calendar = Calendar(path, [reader.sheet for reader in readers], covers, heads, project_days)
    tables = [table for reader in readers for table in reader.tables if not table.is_tentative]
    return FileContext(path.stem, calendar, covers, is_one_day, tables)
