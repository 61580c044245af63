"""Writing the daily report, an alert's bulletin, the site workbook and any table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

from settlement_gui.alerts.register import reconcile
from settlement_gui.domain.alert import OpenAlert
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Progress, Refusal, part_of, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table
from settlement_gui.reporting import content
from settlement_gui.reporting.document import Document
from settlement_gui.reporting.saving import save
from settlement_gui.workflows.monitor import Monitor


def _verdict_name(first: date, last: date) -> str:
    return f"report/verdict/{first}/{last}"


def stored_verdict(site: Snapshot, first: date, last: date) -> str:
    return str(site.stored.get(_verdict_name(first, last), ""))


def report_edit(first: date, last: date, verdict: str, head: dict[str, str]) -> Edit:
    """What the engineer wrote, kept so that the report can be issued again."""
    verdicts = [Setting(_verdict_name(first, last), verdict)]
    return Edit(
        _("Edit the report"),
        [Setting("report/head", head), *(verdicts if verdict else [])],
        [] if verdict else verdicts,
    )


def with_wording(site: Snapshot, edit: Edit) -> Snapshot:
    """The site as it will be once a `report_edit` is stored."""
    given = {each.name: each.value for each in (*edit.put, *edit.remove) if isinstance(each, Setting)}
    return replace(site, stored={**site.stored, **given})


def require_readings(site: Snapshot, first: date, last: date) -> None:
    if not any(first <= day <= last for day in site.reading_days):
        days = str(last) if first == last else _("{first} to {last}").format(first=first, last=last)
        raise Refusal(_("There are no readings for {days} to report.").format(days=days))


def situation_on(site: Snapshot, first: date, last: date, progress: Progress = quietly) -> content.Situation:
    assessment = next(Monitor().reviews(site, [last], progress)).assessment
    forecast = assessment.forecast
    return content.Situation(
        assessment.site,
        first,
        last,
        assessment.standings,
        reconcile(assessment, datetime.now()).open,
        forecast.points if forecast else {},
        forecast.notes if forecast else [assessment.failure],
        stored_verdict(site, first, last) or content.suggested_verdict(assessment.standings),
    )


def write_report(site: Snapshot, first: date, last: date, path: Path, progress: Progress = quietly) -> None:
    _require_format(path)
    require_readings(site, first, last)
    _write(
        content.report(situation_on(site, first, last, part_of(progress, 0, 0.4))),
        path,
        part_of(progress, 0.4, 1),
    )


def write_bulletin(
    site: Snapshot, day: date, alert: OpenAlert, path: Path, progress: Progress = quietly
) -> None:
    _require_format(path)
    _write(content.bulletin(situation_on(site, day, day, progress), alert), path, quietly)


def write_tables(tables: Sequence[Table], path: Path, progress: Progress = quietly) -> None:
    from settlement_gui.reporting.xlsx import tables_workbook

    save(path, tables_workbook(tables, progress))


def _require_format(path: Path) -> None:
    if path.suffix.lower() not in (".xlsx", ".pdf"):
        raise Refusal(
            _("A report is written as .xlsx or .pdf, and {name} is neither.").format(name=path.name)
        )


def _write(document: Document, path: Path, progress: Progress) -> None:
    # Each writer's library is slow to import, and a workbook needs no Qt.
    if path.suffix.lower() == ".pdf":
        from settlement_gui.reporting.pdf import document_pdf

        save(path, document_pdf(document, progress))
    else:
        from settlement_gui.reporting.xlsx import document_workbook

        save(path, document_workbook(document, progress))


def write_plain_reports(site: Snapshot, paths_by_day: Mapping[date, Path]) -> None:
    """Each day's readings as a bare workbook, such as a survey crew sends in."""
    for day, path in paths_by_day.items():
        _write(Document("", list(content.reading_parts(content.Situation(site, day, day)))), path, quietly)
