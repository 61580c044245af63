"""Sets reports against the project, and proposes the edit that each would make."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from settlement_gui.domain.edit import Edit, Record
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Readings, Source, Status
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing import signs, site_records
from settlement_gui.importing.extract import Extract
from settlement_gui.importing.findings import Choices, Finding, Question, Weight
from settlement_gui.importing.forms import Forms, form_setting, remembered_forms
from settlement_gui.importing.history import History
from settlement_gui.importing.item_choice import items_of
from settlement_gui.importing.observations import Indices
from settlement_gui.importing.part import Part
from settlement_gui.importing.pit_choice import pit_by_points, pit_in_file_name, pits_named_by_sheets
from settlement_gui.importing.proposal import Proposal, Understood
from settlement_gui.importing.register import Register, cover_the_same, near_misses
from settlement_gui.importing.report import Report
from settlement_gui.importing.revisions import Intake
from settlement_gui.importing.values import parts_of, readings_of

_IMPORTED = "imported/"


@dataclass(frozen=True)
class _Known:
    """The project as it will stand after the files reviewed so far."""

    site: Snapshot  # as it stands now
    forms: Forms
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
    known = _Known(site, remembered_forms(site), pit_names, register, history, log, site.last_day)
    proposals = []
    for done, report in enumerate(reports):
        progress(done / len(reports))
        reviewer = _Reviewer(report, known)
        known = reviewer.run() or known
        proposals.append(reviewer.proposal)
    return proposals


@dataclass(eq=False)
class _Siblings:
    """A file's parts of one item, and what they say together."""

    parts: list[Part]

    @cached_property
    def stated(self) -> list[Part]:
        return [part for part in self.parts if not part.is_derived]

    @cached_property
    def is_all_positive(self) -> bool:
        return signs.is_nearly_all_positive(part for part in self.parts if part.extract.is_wanted)


class _Reviewer:
    """Works on copies of what is known, so that a refused file leaves no trace."""

    def __init__(self, report: Report, known: _Known) -> None:
        self.proposal = Proposal(
            report.path, report.request, report.sheet_names, findings=list(report.findings)
        )
        self._report, self._known = report, known
        self._register, self._log = known.register.copy(), dict(known.log)
        self._sheet_pits = pits_named_by_sheets(report.extracts, known.register)
        held_pits = {pit.name for pit in known.register.pits.values()}
        self._file_pit = pit_in_file_name(report.path.stem, known.pit_names | held_pits)
        self._mark = (
            _IMPORTED + hashlib.sha256((report.digest + repr(report.request)).encode()).hexdigest()[:24]
        )
        self._is_repeat = self._mark in known.site.stored
        self._intake = Intake(known.site, known.history, self._is_repeat)
        self._log_entries: list[Record] = []

    def run(self) -> _Known | None:
        """Fills in the proposal. Returns what is known after it, or None if the file cannot be imported."""
        report, proposal, known = self._report, self.proposal, self._known
        rows, chosen_pit = report.site_rows, report.request.choices.pit
        from_sheets = list(site_records.from_pits_and_points(rows, self._register, known.site, chosen_pit))
        has_parts = self._read_tables()
        last_day = max(
            filter(None, [known.last_day, *(each.last.date() for each in proposal.tables)]), default=None
        )
        from_sheets += site_records.from_log_sheets(rows, self._register, self._log, last_day, chosen_pit)
        proposal.site_row_count = sum(len(sheet.rows) for sheet in rows)
        if not (has_parts or rows or proposal.of_weight(Weight.QUESTION)):
            message = _("The file has no readings that could be imported.")
            proposal.findings.append(Finding(Weight.QUESTION, "", message, option="marks"))
        proposal.findings = list(dict.fromkeys(proposal.findings))
        if proposal.of_weight(Weight.QUESTION):
            return None
        self._propose([] if self._is_repeat and not self._intake.batches else from_sheets)
        return replace(
            known, register=self._register, history=self._intake.history, log=self._log, last_day=last_day
        )

    def _read_tables(self) -> bool:
        """Whether any gave readings, or gave way to totals that are given elsewhere."""
        parts = [part for extract in self._report.extracts for part in self._parts(extract)]
        by_item = {
            item: _Siblings([p for p in parts if p.item is item]) for item in {part.item for part in parts}
        }
        has_given_way = False
        for part in sorted(parts, key=lambda each: (each.is_derived, each.seen.time.min())):
            if not part.extract.is_wanted:
                continue
            try:
                if part.is_derived and self._has_totals_elsewhere(part, by_item[part.item]):
                    has_given_way = True
                    reason = _(
                        "These are levels or changes of points whose totals are given elsewhere. The totals are used."
                    )
                    part.tell(Weight.LEFT_OUT, reason)
                else:
                    self._read(part, by_item[part.item])
            except Question as question:
                part.findings.append(question.about(part.extract.sheet))
            self.proposal.findings += part.findings
        return has_given_way or bool(self.proposal.tables)

    def _parts(self, extract: Extract) -> list[Part]:
        try:
            items, notes = items_of(extract, self._report.path.absolute().parent.name, self._register)
            parts, findings = parts_of(extract, items)
            findings += [Finding(Weight.NOTE, extract.sheet, note) for note in dict.fromkeys(notes)]
        except Question as question:
            parts, findings = [], [question.about(extract.sheet)]
        if extract.is_wanted:
            self.proposal.findings += findings
        return parts

    def _has_totals_elsewhere(self, part: Part, siblings: _Siblings) -> bool:
        """In this file, or in the project without levels to tie these to."""
        pit, names, site = self._sheet_pits.get(part.extract.sheet), part.seen.names, self._known.site
        if any(
            self._sheet_pits.get(other.extract.sheet) == pit
            and np.isin(part.seen.time, other.seen.time).any()
            and cover_the_same(names, other.seen.names)
            for other in siblings.stated
        ):
            return True
        if not part.runs_on:
            return False
        held = site.readings
        is_untied = np.isin(held.time, part.seen.time) & np.isnan(held.level_m) & (held.status == Status.OK)
        points = [site.points[point_id] for point_id in set(held.point_id[is_untied].tolist())]
        return cover_the_same(names, {point.name for point in points if point.item is part.item})

    def _read(self, part: Part, siblings: _Siblings) -> None:
        seen, extract, intake = part.seen, part.extract, self._intake
        is_by_depth = part.item is Item.WALL_DEFLECTION
        if not is_by_depth and len(set(seen.depth_m[~np.isnan(seen.depth_m)].tolist())) > len(seen.observed):
            raise Question(_("The table runs by depth, which only wall deflection does."), "item")
        points = self._points(part)
        where = Readings.of(
            _ids(points)[seen.who], seen.time, np.nan, depth_m=seen.depth_m if is_by_depth else np.nan
        )
        part.sign = (
            signs.sign_from_file(part, self._report.cover_signs)
            or signs.noted_sign(part.item, self._notes)
            or signs.sign_from_project(part, where, intake.history, siblings.is_all_positive)
        )
        readings, cells = intake.without_repeats(part, *readings_of(part, where, intake.history))
        if not len(readings):
            return
        intake.add(part, readings, cells, Source(self._report.path.name, extract.sheet, self._report.digest))

        pit_ids = sorted({point.pit_id for point in points.values()})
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
        self.proposal.stated_limits += site_records.stated_limits(part, where.point_id, self._register.points)
        for entry in site_records.from_report_text(extract, readings.time, pit_ids, self._log):
            if not (self._is_repeat and (entry.pit_id, entry.day) in self._log):
                self._log[entry.pit_id, entry.day] = entry
                self._log_entries.append(entry)

    @cached_property
    def _notes(self) -> list[dict[str, int]]:
        """The file's distinct notes on the sign. One table's holds for the others."""
        return list({repr(each.signs): each.signs for each in self._report.extracts}.values())

    def _points(self, part: Part) -> dict[int, Point]:
        """The point of each label in use."""
        sheet, choices, register = part.extract.sheet, part.extract.choices, self._register
        whole = self._sheet_pits.get(sheet) or self._file_pit
        named = {
            code: (choices.pit or label.pit or whole, choices.same_as.get(label.name, label.name))
            for code, label in part.seen.observed.items()
        }
        pits = {pit: register.pit(pit) for pit in dict.fromkeys(pit for pit, _name in named.values()) if pit}
        holders = pit_by_points([name for pit, name in named.values() if not pit], part.item, register)
        points = {}
        for code, (pit, name) in named.items():
            points[code] = point = register.point(pits[pit] if pit else holders[name], part.item, name, sheet)
            if point.name != name:
                part.tell(
                    Weight.NOTE,
                    _("{name} was read as the point {known}.").format(name=name, known=point.name),
                )
        return points

    def _propose(self, from_sheets: Sequence[Record]) -> None:
        report, proposal, intake, known = self._report, self.proposal, self._intake, self._known
        self._list_new_points({record.id for record in from_sheets if isinstance(record, Point)})
        proposal.new_count, proposal.unchanged_count = intake.new_count, intake.unchanged_count
        if intake.revised_to:
            proposal.revised_from, proposal.revised_to = map(
                Readings.joined, (intake.revised_from, intake.revised_to)
            )
            proposal.point_names = {
                each: self._register.points[each].name for each in proposal.revised_to.point_id.tolist()
            }
        proposal.is_known_form = bool(report.forms) and report.forms.keys() <= known.forms.keys()
        proposal.stated_limits = [
            replace(each, source=report.path.name) for each in dict.fromkeys(proposal.stated_limits)
        ]
        new_pits = [pit for pit_id, pit in self._register.pits.items() if pit_id not in known.register.pits]
        settings = [*self._form_settings(), Setting(self._mark, True)]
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


def _ids(points: Mapping[int, Point]) -> Indices:
    """Each label's point, as an array to index by label."""
    ids = np.zeros(max(points) + 1, np.int64)
    ids[list(points)] = [point.id for point in points.values()]
    return ids
