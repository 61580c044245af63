"""Drafting, writing and issuing reports, and writing any table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np

from settlement_gui.alerts.assessment import Assessment
from settlement_gui.alerts.measured import levels_by_reading
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.forecast import SiteForecast
from settlement_gui.domain.jobs import Progress, Refusal, counted, part_of, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import NO_READINGS, end_of
from settlement_gui.domain.record import digest_of
from settlement_gui.domain.reports import WORDING, Brief, IssuedReport, ReportKind
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table
from settlement_gui.reporting import issued
from settlement_gui.reporting.content import notice, verdict, wording, works
from settlement_gui.reporting.content.daily import daily_report
from settlement_gui.reporting.content.situation import DORMANT_DAYS, PeriodHistory, Situation, chosen_points
from settlement_gui.reporting.document import Document
from settlement_gui.reporting.entries import entries_of
from settlement_gui.reporting.quoted import quoted_readings
from settlement_gui.reporting.saving import save
from settlement_gui.workflows.forecast_record import forecast_record, replayed
from settlement_gui.workflows.forecasting import Forecaster
from settlement_gui.workflows.monitor import Monitor, Review
from settlement_gui.workflows.status import newer_records_note

__all__ = ["Situation"]

FORMATS = (".pdf", ".docx", ".xlsx")


def reading_days(site: Snapshot, brief: Brief) -> list[date]:
    """Of the brief's points, up to its last day."""
    times = np.concatenate(
        [site.track(point.id).time for point in chosen_points(site, brief)] or [NO_READINGS.time]
    )
    return np.unique(times[times <= end_of(brief.last)].astype("datetime64[D]")).tolist()


def whole_job(site: Snapshot, brief: Brief) -> Brief:
    """From the first reading of its points to their last. It is written later, when all would count as overdue."""
    days = reading_days(site, brief) or [brief.last]
    return replace(brief, first=days[0], last=days[-1])


def situation_for(
    live: Snapshot, brief: Brief, progress: Progress = quietly, forecaster: Forecaster | None = None
) -> Situation:
    """The slow part of a report, which does not depend on its wording. A forecaster that is warm saves most of it."""
    days = _reported_days(live, brief)
    forecaster = forecaster or Forecaster()
    monitor = Monitor(forecaster)
    replays = []
    if brief.kind.covers_a_period:
        replays = replayed(live, brief, days, forecaster, part_of(progress, 0, 0.5))
    earlier_states = {}
    if brief.kind is ReportKind.DAILY and len(days) > 1:
        earlier = monitor.measure(live, days[-2], part_of(progress, 0, 0.5)).assessment
        earlier_states = {point_id: standing.state for point_id, standing in earlier.standings.items()}
    review = next(monitor.reviews(live, [brief.last], part_of(progress, 0.5, 0.8)))
    forecast = review.assessment.forecast
    situation = replace(
        _situation_of(review, brief),
        earlier_states=earlier_states,
        forecasts=forecast.points if forecast else {},
        revised=_revised_lately(live, brief),
    )
    if brief.kind is ReportKind.NOTICE and not brief.point_ids:
        situation = _of_the_worst_level(situation)
    situation = replace(situation, forecast_notes=_forecast_notes(review.assessment, situation.brief))
    if brief.kind.covers_a_period:
        situation = replace(situation, history=_history(situation, replays, part_of(progress, 0.8, 1)))
    return situation


def measured_situation(live: Snapshot, brief: Brief, progress: Progress = quietly) -> Situation:
    """For a report that says nothing of the forecast."""
    _reported_days(live, brief)
    return _situation_of(Monitor().measure(live, brief.last, progress), brief)


def _situation_of(review: Review, brief: Brief) -> Situation:
    site = review.assessment.site
    points = chosen_points(site, brief)
    entries = {} if brief.kind.covers_a_period else entries_of(site, points, brief.last, brief.last)
    pit_ids = {point.pit_id for point in points}
    stages = {pit_id: works.stage_text(site, site.pits[pit_id], brief.last) for pit_id in pit_ids}
    caution = newer_records_note(site)
    return Situation(site, brief, review.assessment.standings, review.register.open, entries, stages, caution)


def _reported_days(live: Snapshot, brief: Brief) -> list[date]:
    """The reading days, of which one at least must be the report's. A notice may be of an older reading."""
    if brief.first > brief.last:
        raise Refusal(_("The first day of the report is after its last."))
    days = reading_days(live, brief)
    if not days or (days[-1] < brief.first and brief.kind is not ReportKind.NOTICE):
        message = _("There are no readings for {days} to report.")
        raise Refusal(message.format(days=wording.days_text(brief.first, brief.last)))
    return days


def _forecast_notes(assessment: Assessment, brief: Brief) -> list[str]:
    if not (forecast := assessment.forecast):
        return [assessment.failure]
    points = [point for point in chosen_points(assessment.site, brief) if point.id in forecast.points]
    items = {point.item for point in points}
    notes = list(forecast.notes)
    if brief.pit_ids or brief.point_ids:
        pit_ids = dict.fromkeys(point.pit_id for point in points)
        notes = list(dict.fromkeys(note for pit_id in pit_ids for note in forecast.pit_notes.get(pit_id, ())))
    if unskilled := [item.label for item in forecast.item_notes if item in items]:
        message = _("On this site the forecast has done no better than assuming no change for: {items}.")
        notes.append(message.format(items=wording.clauses(unskilled)))
    return notes


def _of_the_worst_level(situation: Situation) -> Situation:
    worst = wording.worst_state(situation, situation.current_points)
    if worst not in wording.LEVEL_STATES:
        raise Refusal(
            _("No point is at a trigger level on {day}, so there is nothing to give notice of.").format(
                day=situation.brief.last
            )
        )
    point_ids = tuple(point.id for point in verdict.in_state(situation, worst))
    return replace(situation, brief=replace(situation.brief, point_ids=point_ids))


def _revised_lately(live: Snapshot, brief: Brief) -> list[issued.Revised]:
    """In other reports on these points, from the month before this one on."""
    point_ids = {point.id for point in chosen_points(live, brief)}
    since = brief.first - timedelta(DORMANT_DAYS)
    return [
        change
        for change in issued.revised_figures(live)
        if change.point_id in point_ids
        and since <= change.report.brief.last <= brief.last
        and not change.report.brief.is_same_report(brief)
    ]


def _history(situation: Situation, replays: Sequence[SiteForecast], progress: Progress) -> PeriodHistory:
    site = situation.site
    totals = {}
    rates = {}
    for point in counted(situation.current_points, progress):
        totals[point.id] = levels_by_reading(site, point, of_rate=False)
        rates[point.id] = levels_by_reading(site, point, of_rate=True)
    return PeriodHistory(totals, rates, forecast_record(situation, replays))


def drafted(situation: Situation) -> Brief:
    """The situation's brief with the number that it would take, and wording drafted from the data."""
    brief = situation.brief
    is_notice = brief.kind is ReportKind.NOTICE
    return replace(
        brief,
        number=issued.next_number(situation.site, brief),
        verdict=notice.drafted_cause(situation) if is_notice else verdict.drafted_verdict(situation),
        advice=verdict.drafted_advice(situation, situation.current_points),
        addressees=notice.drafted_addressees(situation) if is_notice else "",
    )


def proposed(situation: Situation) -> Brief:
    """What the brief says, else what the engineer wrote when this report was last issued, else the draft."""
    brief = situation.brief
    draft = drafted(situation)
    again = issued.last_issue(situation.site, brief)
    format_1_verdict = situation.site.stored.get(f"report/verdict/{brief.first}/{brief.last}", "")
    is_whole_site = not (brief.pit_ids or brief.items or brief.point_ids)
    before = again.brief if again else replace(brief, verdict=str(format_1_verdict) if is_whole_site else "")
    words = {
        name: getattr(brief, name) or getattr(before, name) or getattr(draft, name)
        for name in ("number", *WORDING)
    }
    return brief.worded(words)


def document_of(situation: Situation, worded: Brief, progress: Progress = quietly) -> Document:
    number = issued.full_number(worded.number, _revision(situation, worded))
    situation = replace(situation, brief=replace(worded, number=number))
    if worded.kind.covers_a_period:
        from settlement_gui.reporting.content.period import period_report  # pandas is slow to import

        return period_report(situation, progress)
    return notice.alarm_notice(situation) if worded.kind is ReportKind.NOTICE else daily_report(situation)


def _own_words(situation: Situation, worded: Brief) -> Brief:
    """Without what is only the draft, which a reissue should draft again."""
    draft = drafted(situation)
    return worded.worded({name: "" for name in WORDING if getattr(worded, name) == getattr(draft, name)})


def _revision(situation: Situation, worded: Brief) -> int:
    if not issued.last_issue(situation.site, worded):
        return 0
    figures = issued.packed(quoted_readings(situation))
    return issued.revision_of(situation.site, _own_words(situation, worded), figures)


def issue(
    situation: Situation, worded: Brief, path: Path, author: str = "", progress: Progress = quietly
) -> Edit:
    """Writes the report. The edit records that it was issued."""
    require_format(path)
    document = document_of(situation, worded, part_of(progress, 0, 0.2))
    data = _laid_out(document, path, part_of(progress, 0.2, 1))
    figures = issued.packed(quoted_readings(situation))
    progress(1)
    save(path, data)
    return issue_edit(
        _own_words(situation, worded), _revision(situation, worded), path, data, figures, author
    )


def issue_edit(brief: Brief, revision: int, path: Path, data: bytes, figures: bytes, author: str) -> Edit:
    report = IssuedReport(
        datetime.now(), digest_of(data), path.name, brief, digest_of(figures), revision, author
    )
    return Edit(_("Issue report {number}").format(number=brief.number), [report], attachments=[figures])


def write_brief(
    live: Snapshot,
    brief: Brief,
    path: Path,
    author: str = "",
    progress: Progress = quietly,
    forecaster: Forecaster | None = None,
) -> Edit:
    """With the wording that is proposed."""
    require_format(path)
    situation = situation_for(live, brief, part_of(progress, 0, 0.3), forecaster)
    return issue(situation, proposed(situation), path, author, part_of(progress, 0.3, 1))


def write_report(
    site: Snapshot,
    first: date,
    last: date,
    path: Path,
    progress: Progress = quietly,
    forecaster: Forecaster | None = None,
) -> None:
    """The whole site's daily or stage report, with no record kept of it."""
    kind = ReportKind.DAILY if first == last else ReportKind.STAGE
    write_brief(site, Brief(kind, first, last), path, "", progress, forecaster)


def require_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise Refusal(
            _("A report is written as .pdf, .docx or .xlsx, and {name} is none of them.").format(
                name=path.name
            )
        )


def _laid_out(document: Document, path: Path, progress: Progress) -> bytes:
    """Each writer's library is slow to import."""
    match path.suffix.lower():
        case ".pdf":
            from settlement_gui.reporting.layout.pdf import document_pdf as write
        case ".docx":
            from settlement_gui.reporting.layout.word import document_word as write
        case _:
            from settlement_gui.reporting.layout.xlsx import document_workbook as write
    return write(document, progress)


def write_tables(tables: Sequence[Table], path: Path, progress: Progress = quietly) -> None:
    from settlement_gui.reporting.layout.plain_xlsx import tables_workbook

    save(path, tables_workbook(tables, progress))


def write_plain_reports(site: Snapshot, paths_by_day: Mapping[date, Path]) -> None:
    """Each day's readings as a bare workbook, such as a survey crew sends in. Many days cost little more than one."""
    from settlement_gui.reporting.plain import plain_reports

    for day, data in plain_reports(site, list(paths_by_day)):
        save(paths_by_day[day], data, is_flushed=False)
