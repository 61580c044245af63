"""Sets reports against the project, and proposes the edit that each would make."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

import msgspec
import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.edit import Batch, Edit, ReadingKey, Record
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Readings, Source, Status
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing import naming, site_records
from settlement_gui.importing.findings import Choices, Finding, Question, Weight, address
from settlement_gui.importing.history import History, keys_of
from settlement_gui.importing.naming import Register
from settlement_gui.importing.observations import Figures
from settlement_gui.importing.proposal import Proposal, Understood
from settlement_gui.importing.report import Extract, Forms, Report
from settlement_gui.importing.values import NEARLY_ALL, Part, noted_sign
from settlement_gui.importing.vocabulary import READ, Role

_FORM, _IMPORTED = "form/", "imported/"


def remembered_forms(site: Snapshot) -> dict[str, Choices]:
    return {
        name.removeprefix(_FORM): msgspec.convert(value, Choices, str_keys=True)
        for name, value in site.stored.items()
        if name.startswith(_FORM)
    }


@dataclass(frozen=True)
class _Known:
    """The project as it will stand after the files reviewed so far."""

    register: Register
    history: History
    log: site_records.Log
    last_day: date | None


def review(reports: Sequence[Report], site: Snapshot, progress: Progress = quietly) -> list[Proposal]:
    """One proposal for each report. Give them oldest first: each is checked against those before it."""
    as_reported = replace(site.readings, value=(site.readings.value - site.offsets(site.readings)).round(6))
    log = {(entry.pit_id, entry.day): entry for entries in site.log.values() for entry in entries}
    known = _Known(Register(site), History().including(as_reported), log, site.last_day)
    forms = remembered_forms(site)
    pit_names = {name for report in reports for name in _sheet_pits(report, known.register).values()}
    proposals = []
    for done, report in enumerate(reports):
        progress(done / len(reports))
        reviewer = _Reviewer(report, site, known, forms, pit_names)
        known = reviewer.run() or known
        proposals.append(reviewer.proposal)
    return proposals


def _sheet_pits(report: Report, register: Register) -> dict[str, str]:
    return naming.pits_named_by_sheets(
        [(each, naming.rough_item(each)) for each in report.extracts], register
    )


class _Reviewer:
    def __init__(
        self, report: Report, site: Snapshot, known: _Known, forms: Forms, pit_names: set[str]
    ) -> None:
        self.proposal = Proposal(
            report.path, report.request, report.sheet_names, findings=list(report.findings)
        )
        self._report, self._site, self._known, self._forms = report, site, known, forms
        self._register, self._history, self._log = known.register.copy(), known.history, dict(known.log)
        self._sheet_pits = _sheet_pits(report, known.register)
        self._file_pit = naming.pit_in_file_name(
            report.path.stem, pit_names | {pit.name for pit in known.register.pits.values()}
        )
        self._in_file = History()
        self._records: list[Record] = []
        self._batches: list[Batch] = []
        # The same file with the same choices is not imported twice, so it cannot undo its own reissue.
        self._mark = (
            _IMPORTED + hashlib.sha256((report.digest + repr(report.request)).encode()).hexdigest()[:24]
        )
        self._is_repeat = self._mark in site.stored

    def run(self) -> _Known | None:
        """Fills in the proposal. Returns what is known after it, or None if the file cannot be imported."""
        report, proposal, chosen_pit = self._report, self.proposal, self._report.request.choices.pit
        from_sheets = list(
            site_records.from_pits_and_points(report.site_rows, self._register, self._site, chosen_pit)
        )
        parts = [part for extract in report.extracts for part in self._parts(extract)]
        wanted = sorted(
            (part for part in parts if part.extract.is_wanted),
            key=lambda p: (p.has_only_levels, p.seen.time.min()),
        )
        for part in wanted:
            try:
                self._read(part, parts)
            except Question as question:
                proposal.findings.append(question.about(part.extract.sheet))
            proposal.findings += [finding for finding in part.findings if finding not in proposal.findings]
        last_day = max(
            filter(None, [self._known.last_day, *(table.last.date() for table in proposal.tables)]),
            default=None,
        )
        from_sheets += site_records.from_log_sheets(
            report.site_rows, self._register, self._log, last_day, chosen_pit
        )
        proposal.site_row_count = sum(len(sheet.rows) for sheet in report.site_rows)
        if not (
            proposal.tables
            or report.site_rows
            or proposal.of_weight(Weight.QUESTION)
            or any(p.has_only_levels for p in wanted)
        ):
            proposal.findings.append(
                Finding(
                    Weight.QUESTION, "", _("The file has no readings that could be imported."), option="marks"
                )
            )
        if proposal.of_weight(Weight.QUESTION):
            return None
        self._finish([] if self._is_repeat and not self._batches else from_sheets)
        return _Known(self._register, self._history, self._log, last_day)

    def _tell(self, weight: Weight, extract: Extract, text: str) -> None:
        if (
            extract.is_wanted
            and (finding := Finding(weight, extract.sheet, text)) not in self.proposal.findings
        ):
            self.proposal.findings.append(finding)

    def _parts(self, extract: Extract) -> Iterator[Part]:
        seen = extract.observations
        try:
            items, notes = naming.items_of(extract, self._report.path.absolute().parent.name, self._register)
            for note in notes:
                self._tell(Weight.NOTE, extract, note)
            for item in dict.fromkeys(items):
                chosen = np.array([each is item for each in items])[seen.who]
                if not chosen.any():
                    continue
                part = item and Part(extract, item, seen if chosen.all() else seen[chosen])
                if part and READ & part.seen.figures.keys():
                    yield part
                elif extract.is_wanted:
                    reason = (
                        _("These are rates, not readings.")
                        if part
                        else _("This is not an item that the program keeps.")
                    )
                    self.proposal.findings.append(
                        Finding(Weight.LEFT_OUT, extract.sheet, reason, tuple(seen.main.places(chosen)))
                    )
        except Question as question:
            if extract.is_wanted:
                self.proposal.findings.append(question.about(extract.sheet))

    def _read(self, part: Part, parts: Sequence[Part]) -> None:
        if part.has_only_levels and self._has_totals_elsewhere(part, parts):
            return part.tell(
                Weight.LEFT_OUT,
                _("These are levels of points whose totals are given elsewhere. The totals are used."),
            )
        part.check_shape()
        where = Readings.of(
            self._point_ids(part),
            part.seen.time,
            np.nan,
            depth_m=part.seen.depth_m if part.item is Item.WALL_DEFLECTION else np.nan,
        )
        part.sign = self._sign(part, parts, where)
        readings, cells = self._without_repeats(part, *part.readings(where, self._history))
        if not len(readings):
            return None
        pit_of = {
            point_id: self._register.points[point_id].pit_id
            for point_id in np.unique(where.point_id).tolist()
        }
        pit_ids = sorted(set(pit_of.values()))
        span = readings.time.min().item(), readings.time.max().item()
        pit_names = [self._register.pits[pit_id].name for pit_id in pit_ids]
        self.proposal.tables.append(
            Understood(
                part.extract.sheet,
                part.item,
                pit_names,
                *span,
                part.unit,
                part.sign,
                len(readings),
                cells,
                part.extract.key_places,
            )
        )
        for entry in site_records.from_report_text(part, readings, pit_ids, self._log):
            if not (self._is_repeat and (entry.pit_id, entry.day) in self._log):
                self._log[entry.pit_id, entry.day] = entry
                self._records.append(entry)
        self.proposal.stated_limits += site_records.stated_limits(part, where.point_id, pit_of)
        return self._store(part, readings, cells)

    def _has_totals_elsewhere(self, part: Part, parts: Sequence[Part]) -> bool:
        """In this file, or in the project without levels to tie these to."""
        pit = self._sheet_pits.get(part.extract.sheet)
        names = {label.name for label in part.seen.labels}
        for other in parts:
            if (
                other.item is part.item
                and not other.has_only_levels
                and self._sheet_pits.get(other.extract.sheet) == pit
            ):
                if (
                    naming.cover_the_same(names, {label.name for label in other.seen.labels})
                    and np.isin(part.seen.time, other.seen.time).any()
                ):
                    return True
        held = self._site.readings
        untied = held.point_id[
            np.isin(held.time, part.seen.time) & np.isnan(held.level_m) & (held.status == Status.OK)
        ]
        points = [self._site.points[point_id] for point_id in np.unique(untied).tolist()]
        return naming.cover_the_same(names, {point.name for point in points if point.item is part.item})

    def _point_ids(self, part: Part) -> NDArray[np.int64]:
        extract, register = part.extract, self._register
        labels = {code: part.seen.labels[code] for code in np.unique(part.seen.who).tolist()}
        names = {code: extract.choices.same_as.get(label.name, label.name) for code, label in labels.items()}
        whole = self._sheet_pits.get(extract.sheet) or self._file_pit
        stated = {code: extract.choices.pit or label.pit or whole for code, label in labels.items()}
        pits = {name: register.pit(name) for name in dict.fromkeys(stated.values()) if name}
        held = naming.pit_by_points([names[code] for code in labels if not stated[code]], part.item, register)
        point_ids = np.zeros(len(part.seen.labels), np.int64)
        for code, name in names.items():
            count = len(register.points)
            point = register.point(pits[stated[code]] if stated[code] else held[name], part.item, name)
            if len(register.points) > count:
                register.points[point.id] = naming.described(point, extract.sheet)
            elif point.name != name:
                part.tell(
                    Weight.NOTE,
                    _("{name} was read as the point {known}.").format(name=name, known=point.name),
                )
            point_ids[code] = point.id
        return point_ids[part.seen.who]

    def _sign(self, part: Part, parts: Sequence[Part], where: Readings) -> int:
        if sign := part.sign_from_file(self._report.cover_signs):
            return sign
        if sign := next(filter(None, (noted_sign(part.item, other.extract.signs) for other in parts)), None):
            return sign
        if sign := part.sign_from_history(where, self._history):
            if sign < 0:
                part.tell(
                    Weight.NOTE, _("Positive was taken as down, going by these points' earlier readings.")
                )
            return sign
        totals = np.concatenate(
            [
                other.amount(Role.TOTAL)
                for other in parts
                if other.item is part.item and other.extract.is_wanted
            ]
        )
        if (
            part.item.is_settlement
            and (totals > 0).any()
            and (totals > 0).sum() >= NEARLY_ALL * (np.abs(totals) > 0).sum()
        ):
            raise Question(
                _(
                    "Nearly all the settlements are positive, and nothing says whether the positive sign means down or up."
                ),
                "down_sign",
            )
        part.tell(Weight.NOTE, _("The file does not give its sign, so negative was taken as down."))
        return 1

    def _without_repeats(self, part: Part, readings: Readings, cells: Figures) -> tuple[Readings, Figures]:
        """The first value for a point and time stands. A mark such as "/" yields to a value."""
        order = np.argsort(np.isnan(readings.value), kind="stable")
        _keys, firsts, inverse = np.unique(keys_of(readings)[order], return_index=True, return_inverse=True)
        standing = np.empty(len(readings), np.int64)
        standing[order] = order[firsts][inverse]
        earlier = self._in_file.at(readings)
        is_second = (
            (standing != np.arange(len(readings)))
            | ~np.isnan(earlier.value)
            | (~np.isnat(earlier.time) & np.isnan(readings.value))
        )
        first_value = np.where(np.isnan(earlier.value), readings.value[standing], earlier.value)
        reason = _("This is a second value for the same point and time in this file. The first was kept.")
        part.tell(Weight.LEFT_OUT, reason, is_second & (np.abs(readings.value - first_value) > 1e-6), cells)
        self._in_file = self._in_file.including(readings[~is_second])
        return readings[~is_second], cells[~is_second]

    def _store(self, part: Part, readings: Readings, cells: Figures) -> None:
        proposal, held = self.proposal, self._history.at(readings)
        is_new = np.isnat(held.time)
        # An export prints corrected values, and an excluded reading stays so when its report comes again.
        is_alike = np.isclose(held.value, readings.value, 0, 1e-6) | np.isclose(
            held.value + self._site.offsets(readings), readings.value, 0, 1e-6
        )
        is_same = ~is_new & np.where(
            np.isnan(readings.value),
            held.status == readings.status,
            is_alike & (readings.status <= held.status),
        )
        is_revised = ~is_new & ~is_same
        is_stale = is_revised & self._is_repeat
        for row in np.flatnonzero(is_revised) if self._site.overruled else ():
            is_stale[row] |= self._was_overruled(readings, row)
        part.tell(
            Weight.LEFT_OUT,
            _("This value was imported before and has been corrected since. The correction stands."),
            is_stale,
            cells,
        )
        is_revised &= ~is_stale
        gains_level = (
            is_same
            & (held.status == readings.status)
            & (held.value == readings.value)
            & ~np.isnan(readings.level_m)
            & (readings.level_m != held.level_m)
            & (not self._is_repeat)
        )
        proposal.new_count += int(is_new.sum())
        proposal.unchanged_count += int(is_same.sum())
        if is_revised.any():
            proposal.revised_from = Readings.joined([proposal.revised_from, held[is_revised]])
            proposal.revised_to = Readings.joined([proposal.revised_to, readings[is_revised]])
            proposal.point_names |= {
                each: self._register.points[each].name for each in readings.point_id[is_revised].tolist()
            }
        if (chosen := is_new | is_revised | gains_level).any():
            source = Source(self._report.path.name, part.extract.sheet, self._report.digest)
            addresses = list(map(address, cells.row[chosen].tolist(), cells.column[chosen].tolist()))
            self._batches.append(Batch(readings[chosen], source, addresses))
            self._history = self._history.including(readings[chosen])

    def _was_overruled(self, readings: Readings, row: int) -> bool:
        depth_m, value = (
            None if np.isnan(each) else float(each) for each in (readings.depth_m[row], readings.value[row])
        )
        return (
            ReadingKey(int(readings.point_id[row]), readings.time[row].item(), depth_m),
            value,
        ) in self._site.overruled

    def _finish(self, from_sheets: Sequence[Record]) -> None:
        report, proposal, register, before = self._report, self.proposal, self._register, self._known.register
        read_ids = {
            point_id for run in self._in_file.runs for point_id in np.unique(run.readings.point_id).tolist()
        }
        set_ids = {record.id for record in from_sheets if hasattr(record, "id")}
        for unread in register.points.keys() - before.points.keys() - read_ids - set_ids:
            register.forget(unread)
        proposal.new_points = [
            point for point_id, point in register.points.items() if point_id not in before.points
        ]
        if proposal.new_points:
            absent = (point for point_id, point in before.points.items() if point_id not in read_ids)
            if pairs := dict(
                naming.near_misses(
                    (point for point in proposal.new_points if point.id not in set_ids), absent
                )
            ):
                message = _("These new points resemble known ones that the file leaves out: {pairs}.")
                text = message.format(pairs=", ".join(f"{new} ≈ {old}" for new, old in pairs.items()))
                proposal.findings.append(Finding(Weight.WARNING, "", text, near_misses=tuple(pairs.items())))
        new_pits = [pit for pit_id, pit in register.pits.items() if pit_id not in before.pits]
        proposal.is_known_form = bool(report.forms) and report.forms.keys() <= self._forms.keys()
        proposal.stated_limits = [
            replace(each, source=report.path.name) for each in dict.fromkeys(proposal.stated_limits)
        ]
        records = [
            *new_pits,
            *proposal.new_points,
            *self._records,
            *from_sheets,
            *self._form_settings(),
            Setting(self._mark, True),
        ]
        proposal.edit = Edit(_("Import {file}").format(file=report.path.name), records, batches=self._batches)

    def _form_settings(self) -> Iterator[Setting]:
        """Corrections made to one sheet hold for the next report of its form, but never its date or pit."""
        corrected = defaultdict(
            Choices,
            {
                each.form: self._report.request.by_sheet.get(each.sheet, Choices())
                for each in self._report.extracts
            },
        )
        for form, proven in self._report.forms.items():
            lasting = (
                replace(corrected[form], date=None, pit=None, marks=None)
                .over(proven)
                .over(self._forms.get(form, Choices()))
            )
            yield Setting(
                _FORM + form,
                {
                    name: value
                    for name, value in msgspec.to_builtins(lasting, str_keys=True).items()
                    if value not in (None, {})
                },
            )
