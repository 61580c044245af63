"""Sets reports against the project, and proposes the edit that each would make."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import numpy as np
from msgspec import Struct, structs

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Progress, part_of, quietly
from settlement_gui.domain.language import _, listed
from settlement_gui.domain.readings import Readings, day_of, end_of
from settlement_gui.domain.record import Record
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.survey import constants_of
from settlement_gui.importing.choices import Choices
from settlement_gui.importing.convert.conversion import Background
from settlement_gui.importing.convert.dates import likelier_days, stray_times
from settlement_gui.importing.findings import Finding, Weight, merged
from settlement_gui.importing.forms import (
    Forms,
    Precedents,
    form_setting,
    precedent_settings,
    remembered_forms,
    remembered_precedents,
)
from settlement_gui.importing.history import History
from settlement_gui.importing.meaning.calendar import ProjectDays
from settlement_gui.importing.meaning.legends import Legend
from settlement_gui.importing.reconcile import site_records
from settlement_gui.importing.reconcile.accounting import account_for
from settlement_gui.importing.reconcile.intake import Intake
from settlement_gui.importing.reconcile.issues import Issues, import_mark, import_marks, issue_settings
from settlement_gui.importing.reconcile.pits import pits_named_by_sheets
from settlement_gui.importing.reconcile.placing import Placer
from settlement_gui.importing.reconcile.proposal import Account, Proposal
from settlement_gui.importing.reconcile.roster import Roster, namesakes, near_misses
from settlement_gui.importing.reconcile.tables import TableReader
from settlement_gui.importing.report import Report


class _Known(Struct, frozen=True):
    """The project as it will stand after the files reviewed so far."""

    site: Snapshot  # as it stands now
    project_days: ProjectDays
    forms: Forms
    forms_met: frozenset[str]  # those, and the earlier files'
    legend: Legend  # of any of the files
    pit_names: set[str]  # those that the sheets of any of the files are named for
    last_day: date | None
    likelier_days: Mapping[date, date]
    precedents: Precedents
    stored: Mapping[str, Any]
    roster: Roster
    history: History
    log: site_records.Log


def review(
    reports: Sequence[Report],
    site: Snapshot,
    project_days: ProjectDays,
    progress: Progress = quietly,
    may_split: bool = False,
) -> list[Proposal]:
    """One proposal for each report. Give them oldest first: each is checked against those before it.

    With `may_split`, a sheet that raises a question waits by itself, and the rest of its file is proposed.
    """
    roster = Roster(site)
    forms = remembered_forms(site)
    as_reported = site.readings
    if site.corrections:
        as_reported = replace(as_reported, value=(as_reported.value - site.offsets(as_reported)).round(6))
    known = _Known(
        site=site,
        project_days=project_days,
        forms=forms,
        forms_met=frozenset(forms),
        legend={item: convention for report in reports for item, convention in report.legend.items()},
        pit_names={
            name for report in reports for name in pits_named_by_sheets(report.extracts, roster).values()
        },
        last_day=_last_day(reports, site),
        likelier_days=likelier_days(report.extracts for report in reports),
        precedents=remembered_precedents(site),
        stored=site.stored,
        roster=roster,
        history=History().including(as_reported),
        log={(entry.pit_id, entry.day): entry for entries in site.log.values() for entry in entries},
    )
    proposals = []
    for done, report in enumerate(reports):
        step = part_of(progress, done / len(reports), (done + 1) / len(reports))
        step(0)
        reviewer = _Reviewer(report, known)
        proposal = reviewer.run(step)
        doubtful = {finding.sheet for finding in proposal.of_weight(Weight.QUESTION)}
        if may_split and doubtful and "" not in doubtful:
            rest = _Reviewer(report, known, waiting=doubtful)
            if rest.run(step).edit:
                reviewer = rest
                proposal = _with_waiting_sheets(rest.proposal, proposal, doubtful)
        known = reviewer.known_after() if proposal.edit else known
        proposals.append(proposal)
    return proposals


def _with_waiting_sheets(rest: Proposal, whole: Proposal, waiting: Collection[str]) -> Proposal:
    findings = [finding for finding in whole.findings if finding.sheet in waiting] + rest.findings
    return replace(rest, findings=findings, candidate=whole.candidate)


def _last_day(reports: Sequence[Report], site: Snapshot) -> date | None:
    """Of any reading, held or arriving. A log row after it is a plan."""
    if not any(report.site_rows for report in reports):
        return None
    times = (
        extract.observations.time for report in reports for extract in report.extracts if extract.is_wanted
    )
    pasts = (time[time <= end_of(date.today())] for time in times)
    return max(
        filter(None, [site.last_day, *(day_of(past.max()) for past in pasts if len(past))]), default=None
    )


class _Reviewer:
    """Works on copies of what is known, so that a refused file leaves no trace."""

    def __init__(self, report: Report, known: _Known, waiting: Collection[str] = ()) -> None:
        findings = [finding for finding in report.findings if finding.sheet not in waiting]
        self.proposal = Proposal(report.path, report.request, report.sheet_names, findings=findings)
        self._report = report
        self._known = known
        self._waiting = waiting
        self._roster = known.roster.copy()
        self._log = dict(known.log)
        self._precedents = dict(known.precedents)
        self._issue: list[Setting] = []
        self._is_repeat = import_mark(report.digest, report.request) in known.site.stored
        self._intake = Intake(known.site, known.history, Issues(known.stored, report), self._is_repeat)

    def known_after(self) -> _Known:
        stored = {**self._known.stored, **{setting.name: setting.value for setting in self._issue}}
        history = self._intake.history
        return structs.replace(
            self._known,
            forms_met=self._known.forms_met.union(self._report.forms),
            roster=self._roster,
            history=history,
            log=self._log,
            precedents=self._precedents,
            stored=stored,
        )

    def run(self, progress: Progress) -> Proposal:
        report = self._report
        proposal = self.proposal
        known = self._known
        rows = report.site_rows
        chosen_pit = report.request.choices.pit
        from_sheets = list(site_records.from_pits_and_points(rows, self._roster, known.site, chosen_pit))
        reader = self._read_tables(progress)
        from_sheets += site_records.from_log_sheets(rows, self._roster, self._log, known.last_day, chosen_pit)
        proposal.site_row_count = sum(len(sheet.rows) for sheet in rows)
        has_something = proposal.tables or reader.has_given_way or rows or report.raws or report.legend
        if not has_something and not proposal.of_weight(Weight.QUESTION):
            message = _("The file has no readings that could be imported.")
            proposal.findings.append(Finding(Weight.QUESTION, "", message, option="marks"))
        edit = self._edit(reader, [] if self._is_repeat and not self._intake.batches else from_sheets)
        proposal.findings = merged(map(self._weighed, proposal.findings))
        self._account()
        proposal.candidate = edit if edit.batches else None
        proposal.edit = None if proposal.of_weight(Weight.QUESTION) else edit
        return proposal

    def _weighed(self, finding: Finding) -> Finding:
        """A doubtful date must be settled before it replaces readings: the cell may be left from yesterday."""
        is_doubtful = finding.option == "date" and any(map(len, self._intake.revised_to))
        return structs.replace(finding, weight=Weight.QUESTION) if is_doubtful else finding

    def _read_tables(self, progress: Progress) -> TableReader:
        report = self._report
        known = self._known
        background = Background(
            history=known.history,
            precedents=self._precedents,
            corrections=known.site.corrections,
            constants=partial(constants_of, known.site),
            project_days=known.project_days,
            today=max(date.today(), date.fromtimestamp(report.saved_at[1])),
            stray_times=stray_times(report.extracts),
            likelier_days=known.likelier_days,
            is_known_form=False,
        )
        placer = Placer(report, self._roster, known.pit_names)
        reader = TableReader(report, known.site, self._roster, placer, self._intake, background, known.legend)
        extracts = [
            structs.replace(extract, is_wanted=False) if extract.sheet in self._waiting else extract
            for extract in report.extracts
        ]
        reader.read(extracts, known.forms_met, progress)
        self.proposal.tables = [table for table, _points in reader.tables]
        self.proposal.findings += reader.findings
        return reader

    def _account(self) -> None:
        proposal = self.proposal
        accounts = [Account()]
        for sheet, numbers in self._report.numbers.items():
            tables = [table for table in proposal.tables if table.sheet == sheet]
            findings = [finding for finding in proposal.findings if finding.sheet == sheet]
            if sheet in self._waiting:
                numbers = numbers._replace(outlines=[])
            account, rest = account_for(sheet, numbers, tables, findings)
            accounts.append(account)
            proposal.findings += rest
        proposal.account = Account(*map(sum, zip(*accounts, strict=True)))

    def _edit(self, reader: TableReader, from_sheets: Sequence[Record]) -> Edit:
        report = self._report
        proposal = self.proposal
        intake = self._intake
        known = self._known
        read = frozenset[int]().union(*(seating.point_ids for _table, seating in reader.tables))
        from_tables = self._from_tables(reader)
        self._list_new_points(read, {record.id for record in from_sheets if isinstance(record, Point)})
        proposal.new_count = intake.new_count
        proposal.unchanged_count = intake.unchanged_count
        if intake.revised_to:
            proposal.revised_from = Readings.joined(intake.revised_from)
            proposal.revised_to = Readings.joined(intake.revised_to)
            proposal.revised_count = len(proposal.revised_to)
            revised = set(proposal.revised_to.point_id.tolist())
            proposal.point_names = {point_id: self._roster.points[point_id].name for point_id in revised}
        proposal.is_known_form = bool(report.forms) and report.forms.keys() <= known.forms.keys()

        settings = self._form_settings()
        if not self._waiting:
            settings += import_marks(report)
        if not self._is_repeat:
            settings += precedent_settings(self._precedents, known.precedents)
        if read and not self._is_repeat:
            times = np.array([[table.first, table.last] for table in proposal.tables], "datetime64[s]").view(
                np.int64
            )
            self._issue = issue_settings(report, read, int(times.min()), int(times.max()))
            settings += [
                setting for setting in self._issue if known.stored.get(setting.name) != setting.value
            ]
        new_pits = [pit for pit_id, pit in self._roster.pits.items() if pit_id not in known.roster.pits]
        records = [*new_pits, *proposal.new_points, *from_tables, *from_sheets, *settings]
        removed = [
            correction for conversion in reader.conversions for correction in conversion.old_corrections
        ]
        return Edit(_("Import {file}").format(file=report.path.name), records, removed, intake.batches)

    def _from_tables(self, reader: TableReader) -> list[Record]:
        """Positions, log rows and carried totals. The control values are only offered."""
        proposal = self.proposal
        records: list[Record] = [
            correction for conversion in reader.conversions for correction in conversion.new_corrections
        ]
        is_only_item = len({table.interpretation.item for table in proposal.tables}) == 1
        for read, seating in reader.tables:
            table = read.interpretation
            points = seating.points
            records += site_records.positioned(table, points, self._roster)
            is_alone = sum(other.interpretation.extract is table.extract for other in proposal.tables) == 1
            values, names = site_records.stated_levels(
                table, points, self._report.cover_limit_lines, (is_alone, is_only_item)
            )
            proposal.stated_limits += [replace(value, source=self._report.path.name) for value in values]
            proposal.level_names = proposal.level_names or names
            if read.first.date() != read.last.date():
                continue
            for entry in site_records.from_report_text(
                table.extract, read.last.date(), seating.pit_ids, self._log
            ):
                if not (self._is_repeat and (entry.pit_id, entry.day) in self._log):
                    self._log[entry.pit_id, entry.day] = entry
                    records.append(entry)
        proposal.stated_limits = list(dict.fromkeys(proposal.stated_limits))
        return records

    def _list_new_points(self, read: frozenset[int], set_up: set[int]) -> None:
        """A name in the file becomes a point only if it has a reading, or a row in the site workbook."""
        roster = self._roster
        held = self._known.roster.points
        if len(roster.points) == len(held):
            return
        for unread in roster.points.keys() - held.keys() - read - set_up:
            roster.forget(unread)
        self.proposal.new_points = [
            point for point_id, point in roster.points.items() if point_id not in held
        ]
        new = [point for point in self.proposal.new_points if point.id not in set_up]
        absent = [point for point in held.values() if point.id not in read] if new else []
        names = namesakes(new, absent, self._known.roster.pits.keys())
        if names and not self._report.request.choices.pit:
            message = _(
                "These new points have the names of others, in another pit or of another item: {names}."
            )
            self.proposal.findings.append(Finding(Weight.WARNING, "", message.format(names=listed(names, 6))))
        if pairs := near_misses(new, absent):
            message = _("These new points resemble known ones that the file leaves out: {pairs}.")
            text = message.format(pairs=", ".join(f"{name} ≈ {known}" for name, known in pairs.items()))
            self.proposal.findings.append(Finding(Weight.WARNING, "", text, near_misses=tuple(pairs.items())))

    def _form_settings(self) -> list[Setting]:
        report = self._report
        forms = self._known.forms
        corrected = {
            extract.form: report.request.by_sheet.get(extract.sheet, Choices()) for extract in report.extracts
        }
        unread = {extract.form for extract in report.extracts if extract.sheet in self._waiting}
        return [
            form_setting(form, corrected.get(form, Choices()), proven.over(forms.get(form, Choices())))
            for form, proven in report.forms.items()
            if form not in unread
        ]
