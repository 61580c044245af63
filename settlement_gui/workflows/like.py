"""Today's report in the form of an earlier one: read the form, fill it in, and read the result back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Progress, Refusal, part_of, quietly
from settlement_gui.domain.language import _, listed, speaking
from settlement_gui.domain.reports import Brief
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.choices import Choices
from settlement_gui.importing.files.opening import bytes_of
from settlement_gui.reporting import issued
from settlement_gui.reporting.like.dates import redated_name
from settlement_gui.reporting.like.figures import survey_of
from settlement_gui.reporting.like.filling import Filled, filled_form, one_day_tables
from settlement_gui.reporting.like.form import FormTable
from settlement_gui.reporting.like.formulas import store_missing_results
from settlement_gui.reporting.like.words import language_of
from settlement_gui.reporting.like.workbook import Workbook
from settlement_gui.reporting.quoted import readings_of_entries
from settlement_gui.reporting.saving import save, scratch_file
from settlement_gui.workflows.own_form import form_tables
from settlement_gui.workflows.reports import issue_edit, measured_situation
from settlement_gui.workflows.status import newer_records_note

_SUFFIXES = (".xlsx", ".xlsm")


def write_like(
    live: Snapshot, brief: Brief, old: Path, new: Path, author: str = "", progress: Progress = quietly
) -> tuple[Edit, list[str]]:
    """Returns the edit that records the report, and what the engineer should look at before signing it."""
    book = Workbook(bytes_of(old))
    _require_own_file(old, new)
    choices = _choices(live, brief)
    tables = _tables_of_form(book, old, live, choices)
    _require_day(one_day_tables(tables), live, brief.last)
    brief = replace(brief, pit_ids=brief.pit_ids or _pit_ids(live, tables))
    with speaking(language_of(book)):
        situation = measured_situation(live, brief, part_of(progress, 0.2, 0.5))
        filled = filled_form(book, tables, situation)
    progress(0.7)
    _require_no_leftovers(filled)
    _require_read_back(filled, redated_name(old.name, filled.old_day, brief.last), live, brief, choices)
    progress(1)
    save(new, filled.data)
    written = (entry for _row, entry in filled.given if entry)
    figures = issued.packed(readings_of_entries(situation.site, written))
    brief = replace(brief, number=filled.number or brief.number or issued.next_number(live, brief))
    edit = issue_edit(brief, issued.revision_of(live, brief, figures), new, filled.data, figures, author)
    return edit, list(filter(None, (newer_records_note(live), *filled.notes.texts())))


def _require_own_file(old: Path, new: Path) -> None:
    if new.suffix.lower() != old.suffix.lower() or new.suffix.lower() not in _SUFFIXES:
        raise Refusal(_("The form and the new report must both be .xlsx files, or both .xlsm."))
    if new.exists() and new.samefile(old):
        raise Refusal(_("The new report would overwrite the earlier one. Give it another name."))


def _choices(site: Snapshot, brief: Brief) -> Choices:
    """One chosen pit or item settles what the form leaves open."""
    pit = site.pits[brief.pit_ids[0]].name if len(brief.pit_ids) == 1 else None
    return Choices(pit=pit, item=brief.items[0] if len(brief.items) == 1 else None)


def _tables_of_form(book: Workbook, path: Path, site: Snapshot, choices: Choices) -> list[FormTable]:
    try:
        if store_missing_results(book):
            with scratch_file(path.name, book.to_bytes()) as worked_out:
                tables = form_tables(book, worked_out, site, choices)
        else:
            tables = form_tables(book, path, site, choices)
    except Refusal as refusal:
        raise Refusal(_("The form cannot be read. {cause}").format(cause=refusal)) from refusal
    if not any(row.point_id in site.points for table in tables for row in table.rows):
        raise Refusal(_("The form has none of this project's points. Import it first, or choose its pit."))
    return tables


def _require_day(tables: Sequence[FormTable], site: Snapshot, day: date) -> None:
    old_day = max(table.day for table in tables)
    if day < old_day:
        message = _("The form is of {old}, which is later than {day}. Choose an earlier report.")
        raise Refusal(message.format(old=old_day, day=day))
    then = site.as_of(day)
    if not any(then.last_read(point_id) == day for table in tables for point_id in table.point_ids):
        raise Refusal(_("None of the form's points was read on {day}.").format(day=day))


def _require_no_leftovers(filled: Filled) -> None:
    if filled.left_standing:
        message = _(
            "The report was not written, because figures of the earlier day would be left standing: {places}. "
            "Clear them in a copy of the form, or make them formulas."
        )
        raise Refusal(message.format(places=listed(filled.left_standing)))


def _pit_ids(site: Snapshot, tables: Sequence[FormTable]) -> tuple[int, ...]:
    points = (site.points.get(row.point_id) for table in tables for row in table.rows)
    return tuple(dict.fromkeys(point.pit_id for point in points if point))


def _require_read_back(filled: Filled, name: str, site: Snapshot, brief: Brief, choices: Choices) -> None:
    """`name` is the form's with the new date, since a file's name may be all that gives its date or item."""
    with scratch_file(name, filled.data) as path:
        try:
            tables = one_day_tables(form_tables(Workbook(filled.data), path, site, choices))
        except Refusal as refusal:
            message = _("The report was not written, because it could not be read back. {cause}")
            raise Refusal(message.format(cause=refusal)) from refusal
    if wrong := list(dict.fromkeys(_misread_points(filled, tables, brief))):
        message = _(
            "The report was not written, because it does not read back as the day's readings: {points}."
        )
        raise Refusal(message.format(points=listed(wrong)))


def _misread_points(filled: Filled, tables: Sequence[FormTable], brief: Brief) -> Iterator[str]:
    """Those whose reading of the day is missing from the file, and those that have any other."""
    expected = defaultdict(list)
    for row, entry in filled.given:
        if entry and (survey := survey_of(entry)):
            expected[row.point_id, row.depth_m].append(survey.value)
    found: dict[tuple[int, float | None], list[float]] = defaultdict(list)
    for table in tables:
        for row in table.rows:
            if row.value is None:
                continue
            key = (row.point_id, row.depth_m)
            matches = [value for value in expected[key] if abs(value - row.value) <= table.tolerance()]
            found[key] += matches
            if not matches or row.time.date() != brief.last:
                yield row.name
    for row, _entry in filled.given:
        key = (row.point_id, row.depth_m)
        if not set(expected[key]) <= set(found[key]):
            yield row.name
