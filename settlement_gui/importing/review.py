"""Sets reports against the project, and proposes the edit that each would make."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Progress, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Readings, Source, day_of, end_of
from settlement_gui.domain.record import Record
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing import site_records
from settlement_gui.importing.extract import Extract
from settlement_gui.importing.findings import Choices, Finding, Question, Request, Weight
from settlement_gui.importing.forms import (
    Forms,
    Habits,
    form_setting,
    habit_settings,
    remembered_forms,
    remembered_habits,
)
from settlement_gui.importing.history import History
from settlement_gui.importing.item_choice import items_of
from settlement_gui.importing.part import Part
from settlement_gui.importing.pit_choice import pits_named_by_sheets
from settlement_gui.importing.placing import Placer
from settlement_gui.importing.proposal import Proposal, Understood
from settlement_gui.importing.register import Register, near_misses
from settlement_gui.importing.report import Report
from settlement_gui.importing.revisions import Intake
from settlement_gui.importing.signs import FileNotes, settle_signs
from settlement_gui.importing.values import parts_of, readings_of


@dataclass(frozen=True)
class _Known:
    """The project as it will stand after the files reviewed so far."""

    site: Snapshot  # as it stands now
    forms: Forms
    habits: Habits
    pit_names: set[str]  # those that the sheets of any of the files are named for
    register: Register
    history: History
    log: site_records.Log
    last_day: date | None


def review(reports: Sequence[Report], site: Snapshot, progress: Progress = quietly) -> list[Proposal]:
    """One proposal for each report. Give them oldest first: each is checked against those before it."""
    register = Register(site)
    pit_names = {
        name for report in reports for name in pits_named_by_sheets(report.extracts, register).values()
    }
    as_reported = replace(site.readings, value=(site.readings.value - site.offsets(site.readings)).round(6))
    log = {(entry.pit_id, entry.day): entry for entries in site.log.values() for entry in entries}
    history = History().including(as_reported)
    known = _Known(
        site,
        remembered_forms(site),
        remembered_habits(site),
        pit_names,
        register,
        history,
        log,
        _last_day(reports, site),
    )
    proposals = []
    for done, report in enumerate(reports):
        progress(done / len(reports))
        reviewer = _Reviewer(report, known)
        known = reviewer.run() or known
        proposals.append(reviewer.proposal)
    return proposals


def _last_day(reports: Sequence[Report], site: Snapshot) -> date | None:
    """Of any reading, held or arriving. A log row after it is a plan."""
    times = (each.observations.time for report in reports for each in report.extracts if each.is_wanted)
    today = end_of(date.today())
    days = [day_of(past.max()) for each in times if len(past := each[each <= today])]
    return max(filter(None, [site.last_day, *days]), default=None)


def _import_mark(digest: str, request: Request) -> str:
    return "imported/" + hashlib.sha256((digest + repr(request)).encode()).hexdigest()[:24]


def _import_marks(report: Report) -> list[Setting]:
    """Importing a file again with other choices corrects it. With the same, or with none, it says nothing new."""
    is_whole = all(extract.is_wanted for extract in report.extracts) and not report.request.only_sheets
    requests = [report.request, Request()] if is_whole else [report.request]
    return [Setting(mark, True) for mark in {_import_mark(report.digest, each) for each in requests}]


class _Reviewer:
    """Works on copies of what is known, so that a refused file leaves no trace."""

    def __init__(self, report: Report, known: _Known) -> None:
        self.proposal = Proposal(
            report.path, report.request, report.sheet_names, findings=list(report.findings)
        )
        self._report, self._known = report, known
        self._register, self._log, self._habits = known.register.copy(), dict(known.log), dict(known.habits)
        self._placer = Placer(report, self._register, known.pit_names)
        self._is_repeat = _import_mark(report.digest, report.request) in known.site.stored
        self._intake = Intake(known.site, known.history, self._is_repeat)
        self._log_entries: list[Record] = []
        self._has_given_way = False  # to totals that are given elsewhere

    def run(self) -> _Known | None:
        """Fills in the proposal. Returns what is known after it, or None if the file cannot be imported."""
        report, proposal, known = self._report, self.proposal, self._known
        rows, chosen_pit = report.site_rows, report.request.choices.pit
        from_sheets = list(site_records.from_pits_and_points(rows, self._register, known.site, chosen_pit))
        self._read_tables()
        from_sheets += site_records.from_log_sheets(
            rows, self._register, self._log, known.last_day, chosen_pit
        )
        proposal.site_row_count = sum(len(sheet.rows) for sheet in rows)
        if not (proposal.tables or self._has_given_way or rows or proposal.of_weight(Weight.QUESTION)):
            message = _("The file has no readings that could be imported.")
            proposal.findings.append(Finding(Weight.QUESTION, "", message, option="marks"))
        proposal.findings = list(dict.fromkeys(map(self._weighed, proposal.findings)))
        if proposal.of_weight(Weight.QUESTION):
            return None
        self._propose([] if self._is_repeat and not self._intake.batches else from_sheets)
        return replace(
            known, register=self._register, history=self._intake.history, log=self._log, habits=self._habits
        )

    def _weighed(self, finding: Finding) -> Finding:
        """A doubtful date must be settled before it replaces readings: the cell may be left from yesterday."""
        is_doubtful = finding.option == "date" and any(map(len, self._intake.revised_to))
        return replace(finding, weight=Weight.QUESTION) if is_doubtful else finding

    def _read_tables(self) -> None:
        report = self._report
        parts = [part for extract in report.extracts for part in self._parts(extract)]
        distinct = {tuple(each.signs.items()): each.signs for each in report.extracts}
        notes = FileNotes(report.cover_signs, list(distinct.values()))
        for item in dict.fromkeys(part.item for part in parts):
            placed = self._placed([part for part in parts if part.item is item])
            try:
                settle_signs(placed, notes, self._known.history, self._habits)
            except Question as question:
                self.proposal.findings.append(question.about(next(iter(placed)).extract.sheet))
                continue
            for part, where in placed.items():
                self._read(part, where)
        self.proposal.findings += [
            finding for part in parts if part.extract.is_wanted for finding in part.findings
        ]

    def _parts(self, extract: Extract) -> list[Part]:
        try:
            items, notes = items_of(extract, self._report, self._register)
            parts, findings = parts_of(extract, items)
            findings += [Finding(Weight.NOTE, extract.sheet, note) for note in dict.fromkeys(notes)]
        except Question as question:
            parts, findings = [], [question.about(extract.sheet)]
        if extract.is_wanted:
            self.proposal.findings += findings
        return parts

    def _placed(self, parts: Sequence[Part]) -> dict[Part, Readings]:
        """Those of one item that are to be read, in time order."""
        stated, placed = [part for part in parts if not part.is_derived], {}
        wanted = [part for part in parts if part.extract.is_wanted]
        for part in sorted(wanted, key=lambda each: each.seen.time.min()):
            if part.is_derived and self._placer.has_totals_elsewhere(part, stated, self._known.site):
                self._has_given_way = True
                reason = _(
                    "These are levels or changes of points whose totals are given elsewhere. The totals are used."
                )
                part.tell(Weight.LEFT_OUT, reason)
                continue
            try:
                placed[part] = self._placer.where(part)
            except Question as question:
                part.findings.append(question.about(part.extract.sheet))
        return placed

    def _read(self, part: Part, where: Readings) -> None:
        extract, intake, points = part.extract, self._intake, self._register.points
        readings, cells = intake.without_repeats(
            part, *readings_of(part, where, intake.history, self._habits)
        )
        if not len(readings):
            return
        intake.add(part, readings, cells, Source(self._report.path.name, extract.sheet, self._report.digest))

        pit_ids = sorted({points[point_id].pit_id for point_id in set(readings.point_id.tolist())})
        understood = Understood(
            sheet=extract.sheet,
            item=part.item,
            pits=[self._register.pits[pit_id].name for pit_id in pit_ids],
            first=readings.time.min().item(),
            last=readings.time.max().item(),
            unit=part.unit,
            sign=part.sign,
            reading_count=len(readings),
            cells=cells,
            key_places=extract.key_places,
        )
        self.proposal.tables.append(understood)
        self.proposal.stated_limits += site_records.stated_limits(part, where.point_id, points)
        for entry in site_records.from_report_text(extract, readings.time, pit_ids, self._log):
            if not (self._is_repeat and (entry.pit_id, entry.day) in self._log):
                self._log[entry.pit_id, entry.day] = entry
                self._log_entries.append(entry)

    def _propose(self, from_sheets: Sequence[Record]) -> None:
        report, proposal, intake, known = self._report, self.proposal, self._intake, self._known
        self._list_new_points({record.id for record in from_sheets if isinstance(record, Point)})
        proposal.new_count, proposal.unchanged_count = intake.new_count, intake.unchanged_count
        if intake.revised_to:
            proposal.revised_from = Readings.joined(intake.revised_from)
            proposal.revised_to = Readings.joined(intake.revised_to)
            revised = set(proposal.revised_to.point_id.tolist())
            proposal.point_names = {each: self._register.points[each].name for each in revised}
        proposal.is_known_form = bool(report.forms) and report.forms.keys() <= known.forms.keys()
        proposal.stated_limits = [
            replace(each, source=report.path.name) for each in dict.fromkeys(proposal.stated_limits)
        ]
        new_pits = [pit for pit_id, pit in self._register.pits.items() if pit_id not in known.register.pits]
        settings = [*self._form_settings(), *_import_marks(report)]
        settings += [] if self._is_repeat else habit_settings(self._habits, known.habits)
        records = [*new_pits, *proposal.new_points, *self._log_entries, *from_sheets, *settings]
        proposal.edit = Edit(
            _("Import {file}").format(file=report.path.name), records, batches=intake.batches
        )

    def _list_new_points(self, set_up: set[int]) -> None:
        """A name in the file becomes a point only if it has a reading, or a row in the site workbook."""
        register, held, read = self._register, self._known.register.points, self._intake.point_ids
        for unread in register.points.keys() - held.keys() - read - set_up:
            register.forget(unread)
        self.proposal.new_points = [
            point for point_id, point in register.points.items() if point_id not in held
        ]
        new = [point for point in self.proposal.new_points if point.id not in set_up]
        if new and (pairs := near_misses(new, (held[point_id] for point_id in held if point_id not in read))):
            message = _("These new points resemble known ones that the file leaves out: {pairs}.")
            text = message.format(pairs=", ".join(f"{name} ≈ {known}" for name, known in pairs.items()))
            self.proposal.findings.append(Finding(Weight.WARNING, "", text, near_misses=tuple(pairs.items())))

    def _form_settings(self) -> list[Setting]:
        report, forms = self._report, self._known.forms
        corrected = {
            each.form: report.request.by_sheet.get(each.sheet, Choices()) for each in report.extracts
        }
        return [
            form_setting(form, corrected.get(form, Choices()), proven.over(forms.get(form, Choices())))
            for form, proven in report.forms.items()
        ]
