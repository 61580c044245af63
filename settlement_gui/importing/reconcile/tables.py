"""Takes each of a file's tables through its item, roles, points and sign to its readings."""

import dataclasses
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np
from msgspec.structs import replace

from settlement_gui.domain.jobs import Progress
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import Readings, Source
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.convert.conversion import Background, Conversion
from settlement_gui.importing.convert.readings import convert
from settlement_gui.importing.findings import Finding, Question, Weight
from settlement_gui.importing.history import History
from settlement_gui.importing.meaning.extract import Evidence, Extract
from settlement_gui.importing.meaning.interpretation import Interpretation
from settlement_gui.importing.meaning.interpreting import interpret
from settlement_gui.importing.meaning.items import ItemContext, items_of
from settlement_gui.importing.meaning.legends import Legend
from settlement_gui.importing.meaning.signs import FileNotes, Placed, sign_choice, signs_of, with_sign
from settlement_gui.importing.places import Cells, Flags
from settlement_gui.importing.reconcile.intake import Intake, overshadowed
from settlement_gui.importing.reconcile.placing import Placer
from settlement_gui.importing.reconcile.proposal import ReadTable
from settlement_gui.importing.reconcile.roster import Roster, Seating
from settlement_gui.importing.report import Report
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.units import kind_of
from settlement_gui.importing.words.vocabulary import says

_ITEM_NOTES = {
    Evidence.NAMES: N_("No heading names the item. The points' names suggest: {item}."),
    Evidence.FILE: N_("No heading names the item. The rest of the file, or its folder's name, says: {item}."),
    Evidence.SHAPE: N_("No heading names the item. A table by depth was taken as: {item}."),
    Evidence.ASSUMED: N_("The file says only “settlement”, which was taken as ground settlement."),
}
_UNIT_NOTES = {
    Evidence.ARITHMETIC: N_("The heading gives no unit. The levels show it to be {unit}."),
    Evidence.ASSUMED: N_("No unit is given, so {unit} was assumed."),
}
# A form is remembered by these, and not by what the project's readings suggested.
_OWN_SIGNS = (Evidence.USER, Evidence.TITLE, Evidence.ARITHMETIC, Evidence.LEGEND)


class TableReader:
    def __init__(
        self,
        report: Report,
        site: Snapshot,
        roster: Roster,
        placer: Placer,
        intake: Intake,
        known: Background,
        legend: Legend,
    ) -> None:
        self.tables: list[tuple[ReadTable, Seating]] = []
        self.conversions: list[Conversion] = []
        self.findings: list[Finding] = []
        self.has_given_way = False  # to totals that are given elsewhere
        self._report = report
        self._site = site
        self._roster = roster
        self._placer = placer
        self._intake = intake
        self._known = known
        self._legend = legend

    def read(self, extracts: Sequence[Extract], known_forms: Collection[str], progress: Progress) -> None:
        report = self._report
        context = ItemContext(report.extracts, report.path.absolute().parent.name, self._roster.items_named)
        tables = [table for extract in extracts for table in self._interpreted(extract, context)]
        of_tables = dict.fromkeys(extract.sign_note for extract in report.extracts)
        notes = FileNotes(report.cover_sign_note, of_tables, self._legend)
        for item in dict.fromkeys(table.item for table in tables):
            placed, seatings = self._placed([table for table in tables if table.item is item])
            signs = signs_of(placed, notes, self._known.history)
            self._intake.start_item()
            for entry, seating, sign, is_unseen in zip(
                placed, seatings, signs, overshadowed(placed), strict=True
            ):
                progress(len(self.tables) / len(tables))
                table = with_sign(entry.table, sign)
                if sign.question:
                    self.findings.append(sign.question.about(table.sheet))
                elif sign.evidence in _OWN_SIGNS and sign_choice(item):
                    self._known.precedents[_sign_precedent(table, seating)] = sign.factor
                history = self._intake.history
                known = replace(self._known, history=history, is_known_form=table.extract.form in known_forms)
                try:
                    self._convert(
                        Conversion(table, entry.where, known, history.before(entry.where)),
                        seating,
                        is_unseen,
                    )
                except Question as question:
                    self.findings.append(question.about(table.sheet))

    def _interpreted(self, extract: Extract, context: ItemContext) -> list[Interpretation]:
        is_named = False
        try:
            items = items_of(extract, context)
            is_named = all(choice.evidence is Evidence.TITLE for choice in items)
            held = partial(self._placer.held_before, self._known.history)
            tables, findings = interpret(extract, items, self._legend, held)
        except Question as question:
            tables = []
            findings = [question.about(extract.sheet)]
            if (question.option == "item" and _is_slight(extract)) or (
                extract.is_tentative and not (is_named and _has_units(extract))
            ):
                findings = []  # its columns are listed as not understood
        if extract.is_wanted:
            self.findings += findings
        return tables

    def _placed(self, tables: Sequence[Interpretation]) -> tuple[list[Placed], list[Seating]]:
        """Those of one item that are to be read, in time order."""
        stated = [table for table in tables if not table.is_derived]
        wanted = [table for table in tables if table.extract.is_wanted]
        placed = []
        seatings = []
        for table in sorted(wanted, key=lambda table: table.observations.time.min()):
            if table.is_derived and self._placer.has_totals_elsewhere(table, stated, self._site):
                self.has_given_way = True
                reason = _(
                    "These are levels or changes of points whose totals are given elsewhere. The totals are used."
                )
                cells = Cells.joined(figures.among() for figures in table.figures.values())
                self.findings.append(Finding(Weight.LEFT_OUT, table.sheet, reason, cells))
                continue
            try:
                placement = self._placer.place(table)
            except Question as question:
                self.findings.append(question.about(table.sheet))
                continue
            for name, known in placement.seating.respelled.items():
                self._note(table, _("{name} was read as the point {known}.").format(name=name, known=known))
            where = placement.where
            if table.extract.is_reissue:
                where = _at_held_times(where, self._known.history)
            usual_sign = self._known.precedents.get(_sign_precedent(table, placement.seating))
            placed.append(Placed(table, where, usual_sign))
            seatings.append(placement.seating)
        return placed, seatings

    def _convert(self, conversion: Conversion, seating: Seating, is_unseen: Flags) -> None:
        table = conversion.table
        conversion.tell(
            Weight.LEFT_OUT,
            _("This is hidden, and a value in plain view stands for the same point."),
            is_unseen,
        )
        readings, is_kept, proofs = convert(conversion)
        is_kept = self._intake.without_repeats(conversion, readings, is_kept & ~is_unseen)
        conversion.tell(
            Weight.WARNING,
            _("This is hidden or filtered out in the sheet, and was read."),
            table.is_hidden & is_kept,
        )
        if is_kept.any():
            self._intake.add(
                conversion,
                readings,
                is_kept,
                Source(self._report.path.name, table.sheet, self._report.digest),
            )
            if not is_kept.all():
                seating = seating.of_labels(np.unique(table.observations.label_code[is_kept]).tolist())
            pits = [self._roster.pits[pit_id].name for pit_id in seating.pit_ids]
            times = readings.time[is_kept]
            read = ReadTable(
                table,
                readings.point_id,
                readings.value,
                is_kept,
                pits,
                times.min().item(),
                times.max().item(),
                proofs,
            )
            self.tables.append((read, seating))
            self._note_assumptions(table)
        self.findings += conversion.findings
        self.conversions.append(conversion)

    def _note_assumptions(self, table: Interpretation) -> None:
        grounds = table.grounds
        item = table.item
        chosen = table.extract.choices.item
        if grounds.item in _ITEM_NOTES:
            self._note(table, _(_ITEM_NOTES[grounds.item]).format(item=item.label))
        elif chosen and chosen is not item and grounds.item is Evidence.TITLE:
            self._note(
                table, _("The table names its own item, which stands: {item}.").format(item=item.label)
            )
        if grounds.unit in _UNIT_NOTES:
            self._note(table, _(_UNIT_NOTES[grounds.unit]).format(unit=table.unit))
        if grounds.sign is Evidence.HISTORY and table.sign < 0:
            if item.is_vertical:
                self._note(table, _("Positive was taken as down, going by these points' earlier readings."))
            else:
                self._note(table, _("The sign was reversed, going by these points' earlier readings."))
        elif grounds.sign is Evidence.ASSUMED and table.sign > 0 and item.is_vertical:
            self._note(table, _("The file does not give its sign, so negative was taken as down."))

    def _note(self, table: Interpretation, text: str) -> None:
        self.findings.append(Finding(Weight.NOTE, table.sheet, text))


def _at_held_times(where: Readings, history: History) -> Readings:
    """A correction that gives only the day is of the survey that the project has for that day."""
    later = history.after(where).time
    is_of_the_day = (later.astype("datetime64[D]") == where.time) & np.isnat(history.at(where).time)
    return dataclasses.replace(where, time=np.where(is_of_the_day, later, where.time))


def _sign_precedent(table: Interpretation, seating: Seating) -> str:
    """The name under which the project keeps the sign of this form, for this item and pit."""
    pit_id = seating.points[int(table.observations.label_code[0])].pit_id
    return f"{table.extract.form}/{table.item}/{pit_id}"


def _is_slight(extract: Extract) -> bool:
    """Such as a checklist or a list of revisions, with one bare figure at most."""
    figures = extract.observations.figures.values()
    is_worded = any(column.usual_unit or says("monitoring", column.heading.text) for column in figures)
    return sum(len(column.known) for column in figures) <= 1 and not is_worded


def _has_units(extract: Extract) -> bool:
    unknown = (
        figures for slot, figures in extract.observations.figures.items() if slot.role in (None, Role.OTHER)
    )
    return any(kind_of(figures.usual_unit) and figures.usual_unit != "m" for figures in unknown)
