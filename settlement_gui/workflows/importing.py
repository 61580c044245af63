"""Importing reports: read the files, and propose what they would change."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, partial
from pathlib import Path

import numpy as np
from msgspec import structs

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Progress, Refusal, part_of, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import DAY
from settlement_gui.domain.record import Record, digest_of
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.site import Point, natural_order
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.survey import Constants
from settlement_gui.field.raw import LEVEL_SUFFIXES, Asked, Raw, raw_file, raw_sheet
from settlement_gui.field.recognising import Known, known_points
from settlement_gui.importing.choices import Choices, Request, Restart
from settlement_gui.importing.files.opening import (
    SUFFIXES,
    WORKBOOK_SUFFIXES,
    Contents,
    bytes_of,
    read_ahead,
    read_sheets,
)
from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.findings import Finding, Weight
from settlement_gui.importing.forms import Forms, remembered_forms
from settlement_gui.importing.meaning.calendar import ProjectDays
from settlement_gui.importing.reconcile.proposal import Proposal, ReadTable
from settlement_gui.importing.reconcile.review import review
from settlement_gui.importing.report import Report, read_report
from settlement_gui.importing.words.roles import Role
from settlement_gui.storage.file import SUFFIX
from settlement_gui.storage.project import Project

__all__ = ["SUFFIXES", "Choices", "Request"]

# A folder's files of these kinds are tried, and one that holds no table is named and not refused.
OCCASIONAL_SUFFIXES = (*LEVEL_SUFFIXES, ".docx", ".doc", ".txt", ".htm", ".html", ".xml", ".ags")
_HISTORY = 62 * DAY  # how far either side of a report its points' other readings are consulted
_DAWN = np.datetime64("1900", "s")
_DUSK = np.datetime64("2200", "s")
_READING_SHARE = 0.7  # of the time that a preview takes


@dataclass(frozen=True)
class Preview:
    reports: Sequence[Report]  # oldest first
    proposals: Sequence[Proposal]
    later_edits: Sequence[Edit] = ()  # readings from raw observations, which need the others stored first

    @property
    def edits(self) -> list[Edit]:
        return [*(proposal.edit for proposal in self.proposals if proposal.edit), *self.later_edits]

    @property
    def is_all_raw(self) -> bool:
        return all(report.raws and not (report.extracts or report.site_rows) for report in self.reports)

    def not_reports(self) -> set[Path]:
        """The files of an occasional kind that turned out to hold no table, such as a covering letter."""
        return {
            report.path
            for report, proposal in zip(self.reports, self.proposals, strict=True)
            if report.path.suffix.lower() in OCCASIONAL_SUFFIXES and not (report.has_tables or proposal.edit)
        }


def _every_file(paths: Iterable[Path]) -> Iterator[tuple[Path, bool]]:
    """With whether it is to be tried. Excel's lock files, hidden files and projects are no reports."""
    for path in paths:
        if not path.is_dir():
            found = [path]
        else:
            inside = (file for file in path.rglob("*") if file.is_file() and not file.name.startswith("."))
            found = sorted(
                (file for file in inside if SUFFIX not in file.name),
                key=lambda file: natural_order(str(file)),
            )
        for file in found:
            if not file.name.startswith(("~$", ".~", "._")):
                yield file, file == path or file.suffix.lower() in (*SUFFIXES, *OCCASIONAL_SUFFIXES)


def files_in(paths: Iterable[Path]) -> list[Path]:
    """Each file that is named, and those under each folder that may be reports."""
    return list(dict.fromkeys(file for file, is_tried in _every_file(paths) if is_tried))


def passed_over(paths: Iterable[Path]) -> list[Path]:
    """The other files under each folder."""
    return list(dict.fromkeys(file for file, is_tried in _every_file(paths) if not is_tried))


def preview(
    project: Project | None,
    requests: Mapping[Path, Request],
    progress: Progress = quietly,
    earlier: Sequence[Report] = (),
    may_split: bool = False,
    known: Known | None = None,
) -> Preview:
    """Changes nothing. Of `earlier` reports, those whose request is the same are not read again.

    With `may_split`, a sheet that raises a question waits by itself, and the rest of its file is proposed.
    `known` stands in for the project's points.
    """
    set_up = project.excerpt() if project else Snapshot()

    @cache
    def project_days() -> Sequence[date]:
        return project.snapshot().reading_days if project else ()

    reader = _Reader(remembered_forms(set_up), project_days, known or known_points(set_up))
    reports = {report.path: report for report in earlier if requests.get(report.path) == report.request}
    unread = [path for path in requests if path not in reports]
    loads = read_ahead([(path, requests[path].choices.encoding) for path in unread])
    reading = part_of(progress, 0, _READING_SHARE)
    for done, path in enumerate(unread):
        step = part_of(reading, done / len(unread), (done + 1) / len(unread))
        reports[path] = reader.read(path, requests[path], next(loads), step)
    loads.close()
    ordered = sorted(reader.with_date_order_shared(list(reports.values())), key=_age)
    site = _excerpt(project, ordered) if project else Snapshot()
    proposals = review(ordered, site, project_days, part_of(progress, _READING_SHARE, 1), may_split)
    coming = known_points(set_up, [proposal.edit for proposal in proposals if proposal.edit])
    if (
        not known
        and coming.calibrated != reader.known.calibrated
        and any(proposal.tables for proposal in proposals)
    ):
        # These files give constants, which make raw tables of their bare levels and depths.
        return preview(project, requests, progress, (), may_split, coming)
    has_field_work = set_up.records(Constants) or any(report.raws or report.site_rows for report in ordered)
    later = _from_raw_observations(project, ordered, proposals) if has_field_work else []
    return Preview(ordered, proposals, later)


def read_tables(path: Path, site: Snapshot, choices: Choices | None = None) -> list[ReadTable]:
    """How a report would be read into this site. Refuses one that raises a question."""
    request = Request(choices or Choices())

    def project_days() -> Sequence[date]:
        return site.reading_days

    load = partial(read_sheets, path, request.choices.encoding)
    report = read_report(path, request, load, remembered_forms(site), project_days, lambda _sheet: None)
    # Nothing is stored, so its figures may differ from the project's as freely as a reissue's.
    report.extracts = [structs.replace(extract, is_reissue=True) for extract in report.extracts]
    (proposal,) = review([report], site, project_days)
    if questions := proposal.of_weight(Weight.QUESTION):
        raise Refusal(": ".join(filter(None, (questions[0].where, questions[0].text))))
    return proposal.tables


@dataclass(frozen=True)
class _Reader:
    """With what the project knows before any file is read."""

    forms: Forms
    project_days: ProjectDays
    known: Known

    def read(
        self, path: Path, request: Request, load: Callable[[], Contents], progress: Progress = quietly
    ) -> Report:
        """The file, and then each of its sheets, is first offered to the reader of raw observations."""

        def find_raw(sheet: Sheet) -> Raw | None:
            hidden_rows = sheet.look.hidden_rows
            raw = raw_sheet(path.name, b"", sheet.name, sheet.cells, False, hidden_rows, self.known)
            return raw and replace(raw, data=bytes_of(path))

        return _level_file(path, request) or read_report(
            path, request, load, self.forms, self.project_days, find_raw, progress
        )

    def with_date_order_shared(self, reports: Sequence[Report]) -> Iterator[Report]:
        """03/04/2021 is settled by another report of the same form that says 15/04/2021."""
        met = (form for report in reports for form in report.forms.items())
        proven = {form: self.forms.get(form, own).over(own) for form, own in met if own.day_first is not None}
        settled = replace(self, forms={**self.forms, **proven})
        for report in reports:
            if proven and any(finding.option == "day_first" for finding in report.findings):
                load = partial(read_sheets, report.path, report.request.choices.encoding)
                yield settled.read(report.path, report.request, load)
            else:
                yield report


def _level_file(path: Path, request: Request) -> Report | None:
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return None
    try:
        data = bytes_of(path)
    except Refusal:  # loading it says why
        return None
    try:
        raw = raw_file(path.name, data)
    except Refusal as refusal:
        return Report(
            path, request, findings=[Finding(Weight.QUESTION, "", str(refusal))], is_damaged_raw=True
        )
    return Report(path, request, digest_of(data), raws=[raw]) if raw else None


def _age(report: Report) -> tuple[np.datetime64, tuple[float, float]]:
    """Of two reports that end on one day, the one saved later is the reissue."""
    ends = (extract.observations.time.max() for extract in report.extracts if extract.is_wanted)
    return max(ends, default=_DAWN), report.saved_at


def _excerpt(project: Project, reports: Sequence[Report]) -> Snapshot:
    """With the readings that these reports are checked against. Bare levels may need one from long ago."""
    tables = [extract.observations for report in reports for extract in report.extracts if extract.is_wanted]
    if not tables:
        return project.excerpt()
    for table in tables:
        if {slot.role for slot in table.figures}.isdisjoint({Role.TOTAL, Role.VALUE, Role.INITIAL}):
            return project.excerpt(_DAWN, _DUSK)
    first = min(table.time.min() for table in tables)
    last = max(table.time.max() for table in tables)
    return project.excerpt(first - _HISTORY, last + _HISTORY)


def _from_raw_observations(
    project: Project | None, reports: Sequence[Report], proposals: Sequence[Proposal]
) -> list[Edit]:
    """Adds what `field` makes of each file to its proposal."""
    from settlement_gui.workflows import surveys  # which plain reports can do without

    edits = [proposal.edit for proposal in proposals if proposal.edit]
    raws = [report.raws if proposal.edit else [] for report, proposal in zip(reports, proposals, strict=True)]
    later = []
    for report, proposal, taken in zip(
        reports, proposals, surveys.take(project, raws, edits, list(map(_asked, reports))), strict=True
    ):
        has_reports = bool(proposal.tables or report.site_rows)
        for weight, sheet, text, option in taken.findings:
            own_weight = Weight[weight.upper()]
            if own_weight is Weight.QUESTION and has_reports:
                own_weight = Weight.HELD_BACK
            elif own_weight is Weight.HELD_BACK and not (taken.edit or has_reports):
                own_weight = Weight.QUESTION
            own_option = "restart" if option == "carry_on" else option
            proposal.findings.append(Finding(own_weight, sheet, text, option=own_option, is_of_readings=True))
        if taken.edit:
            later.append(taken.edit)
            proposal.raw_lines = taken.lines
            proposal.new_count += taken.new_count
            proposal.revised_count += taken.revised_count
            proposal.unchanged_count += taken.unchanged_count
            proposal.new_points += [record for record in taken.new_records if isinstance(record, Point)]
            proposal.candidate = proposal.candidate or taken.edit
            proposal.is_known_form |= not report.forms
        elif report.raws and not has_reports:
            proposal.edit = None
    following = surveys.following(project, [*edits, *later])
    return [*later, following] if following else later


def _asked(report: Report) -> Asked:
    choices = report.request.for_sheet(report.raws[0].sheet) if report.raws else Choices()
    return Asked(
        pit=choices.pit,
        item=choices.item,
        date=choices.date,
        day_first=choices.day_first,
        accept_reason=choices.accept_reason,
        carry_on=choices.restart is Restart.CARRY if choices.restart else None,
        same_as=choices.same_as,
    )


def stated_limits(found: Preview, site: Snapshot) -> list[ControlValue]:
    """The control values that the latest reports state, where the project's differ."""
    latest = {
        (value.item, value.scope): value
        for proposal in found.proposals
        if proposal.edit
        for value in proposal.stated_limits
    }

    def is_held(value: ControlValue) -> bool:
        points = (
            point for point in site.points.values() if point.item is value.item and value.scope.covers(point)
        )
        point = site.points.get(value.point_id) if value.point_id else next(points, None)
        if not point:
            return False
        held = site.limit(point.id, site.today)
        pairs = (
            (value.yellow_total, value.orange_total, value.total, held.total_levels),
            (value.yellow_rate_per_day, value.orange_rate_per_day, value.rate_per_day, held.rate_levels),
        )
        return all(
            set(filter(None, stated)) <= {bounds.below for bounds in levels.values()}
            for *stated, levels in pairs
        ) and (
            value.total in (None, held.total.below) and value.rate_per_day in (None, held.rate_per_day.below)
        )

    return [site.amended(value) for value in latest.values() if not is_held(value)]


def adoption(found: Preview, site: Snapshot) -> Edit:
    """The stated control values, with the report's names for its levels where the project has none."""
    records: list[Record] = [*stated_limits(found, site)]
    names = next(
        filter(None, (proposal.level_names for proposal in reversed(found.proposals) if proposal.edit)), None
    )
    if names and not any(site.settings.level_names):
        records.append(Setting("level_names", names))
    return Edit(_("Adopt control values"), records)


def unattended(project: Project, paths: Sequence[Path]) -> Preview | None:
    """The files that can be imported with nobody watching, reviewed again without those that must wait."""
    found = preview(project, dict.fromkeys(paths, Request()))
    while True:
        safe = [proposal.path for proposal in found.proposals if proposal.needs_no_look]
        if len(safe) in (0, len(found.proposals)):
            return found if safe else None
        found = preview(project, dict.fromkeys(safe, Request()), earlier=found.reports)
