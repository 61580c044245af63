"""Raw files from the field: opening them, taking them into a project, and keeping readings true to them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _, listed
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.survey import Constants, Survey
from settlement_gui.field.archive import Archive
from settlement_gui.field.cells import Unclear, sheets_in, spelling
from settlement_gui.field.intake import take_files
from settlement_gui.field.levelling.closure import Height, Levelled, agreed, level
from settlement_gui.field.levelling.field_book import read_field_book
from settlement_gui.field.levelling.lines import LevelFile
from settlement_gui.field.levelling.marks import Book
from settlement_gui.field.levelling.rise_table import level_rises
from settlement_gui.field.levelling.standards import Standard
from settlement_gui.field.raw import LEVEL_SUFFIXES, Asked, Raw, Taken, raw_file, raw_sheet
from settlement_gui.field.raw_tables import RawForm
from settlement_gui.field.revising import caught_up, is_bearing, recomputed, reconciled
from settlement_gui.field.withdrawing import withdrawn
from settlement_gui.storage.project import Project

__all__ = ["Asked", "Raw", "Taken"]

MOST_FILE_MB = 50  # a DiNi's whole memory is under 4 MB


def take(
    project: Project | None,
    raws_by_file: Sequence[Sequence[Raw]],
    earlier_edits: Sequence[Edit],
    asked: Asked | Sequence[Asked],
    progress: Progress = quietly,
) -> list[Taken]:
    """One for each file. Their edits are to be stored after the earlier ones, and in order."""
    if not any(raws_by_file):
        return [Taken() for _raws in raws_by_file]
    held = Archive(project.snapshot() if project else Snapshot()).after(earlier_edits)
    for_each = [asked] * len(raws_by_file) if isinstance(asked, Asked) else asked
    return take_files(held, raws_by_file, for_each, progress)


def following(project: Project | None, edits: Sequence[Edit], progress: Progress = quietly) -> Edit | None:
    """The readings that must be recomputed once these edits are stored. It is quick where there can be none."""
    if project is None or not is_bearing(edits, project.excerpt().records(Constants)):
        return None
    return recomputed(Archive(project.snapshot()), edits, progress)


def with_recomputed(site: Snapshot, *edits: Edit) -> Edit:
    """These edits and all that follows from them, as one revision under the first one's label."""
    is_needed = is_bearing(edits, site.records(Constants))
    parts = [*edits, *filter(None, [recomputed(Archive(site), edits) if is_needed else None])]
    return Edit(
        edits[0].label,
        [record for edit in parts for record in edit.put],
        [record for edit in parts for record in edit.remove],
        [batch for edit in parts for batch in edit.batches],
        [data for edit in parts for data in edit.attachments],
    )


def stored_together(site: Snapshot, raws_by_file: Sequence[Sequence[Raw]], asked: Asked) -> Edit:
    """All that these files give, as one revision."""
    takens = take_files(Archive(site), raws_by_file, [asked] * len(raws_by_file))
    return with_recomputed(site, Edit(_("Store the survey")), *(taken.edit for taken in takens if taken.edit))


def file_withdrawn(site: Snapshot, digest: str, reason: str) -> Edit:
    """Takes back every survey of the raw file whose SHA-256 starts so."""
    of_file = [survey for survey in site.records(Survey) if survey.file_digest.startswith(digest.lower())]
    if not digest or len({survey.file_digest for survey in of_file}) != 1:
        raise Refusal(_("{digest} is not the start of exactly one raw file's SHA-256.").format(digest=digest))
    if not reason.strip():
        raise Refusal(_("Give the reason."))
    return withdrawn(Archive(site), of_file, reason.strip())


def revert(project: Project, changes: Sequence[int], label: str, author: str = "") -> list[int]:
    """As `Project.revert`, and then recomputes what was stored since with a constant that this takes back."""
    before = project.snapshot()
    reverted = project.revert(changes, label, author)
    if edit := caught_up(Archive(before), Archive(project.snapshot())):
        return [*reverted, *project.apply([edit], author)]
    return reverted


def reconcile(project: Project, ours: Snapshot, other: Project, author: str = "") -> None:
    """After merging `other`, recomputes what either copy worked out from constants that have since changed."""
    merged = project.snapshot()
    has_field_work = any(merged.records(kind) for kind in (Survey, Constants))
    if merged.revision == ours.revision or not has_field_work:
        return
    if edit := reconciled([Archive(ours), Archive(other.snapshot())], Archive(merged)):
        project.apply([edit], author)


def open_raw(path: Path, other_sheets: list[str] | None = None) -> list[Raw]:
    """A level's file, or the raw tables of a workbook. The names of its other sheets are added to `other_sheets`."""
    try:
        if path.stat().st_size > MOST_FILE_MB * 1e6:
            raise Refusal(_("The file is larger than the limit of {size} MB.").format(size=MOST_FILE_MB))
        data = path.read_bytes()
    except OSError as error:
        raise Refusal(_("The file cannot be opened: {cause}").format(cause=error.strerror)) from error
    if raw := raw_file(path.name, data):
        return [raw]
    if path.suffix.lower() in LEVEL_SUFFIXES:
        return []
    raws = []
    for name, cells, hidden_rows in sheets_in(path):
        if raw := raw_sheet(path.name, data, name, cells, is_expected=True, hidden_rows=hidden_rows):
            raws.append(raw)
        elif cells and other_sheets is not None:
            other_sheets.append(name)
    return raws


def level_file(path: Path, benchmarks_m: Mapping[str, float], standard: Standard) -> Levelled:
    """Reduces and adjusts a file with no project."""
    try:
        levelled = next(
            filter(None, (_levelled(raw, benchmarks_m, standard) for raw in open_raw(path))), None
        )
    except Unclear as problem:
        raise Refusal(str(problem)) from None
    if levelled is None or not levelled.closures:
        raise Refusal(
            _(
                "The file is none of these: DiNi M5, Leica GSI, a field book, or a table headed from, to and rise_m."
            )
        )
    keys = {height.key for height in levelled.heights}
    if unused := [name for name in benchmarks_m if spelling(name) not in keys]:
        raise Refusal(_("The file has no mark named {names}.").format(names=listed(unused)))
    return levelled


def _levelled(raw: Raw, benchmarks_m: Mapping[str, float], standard: Standard) -> Levelled | None:
    content = raw.content
    if isinstance(content, LevelFile):
        levelled = level(Book.of(content.lines, benchmarks_m), standard)
        if content.unused_rows:
            why = _("These sights belong to no whole set-up of a line.")
            rows = listed(list(map(str, content.unused_rows)))
            levelled.remarks.append(_("Rows {rows}: {why}").format(rows=rows, why=why))
        return levelled
    if content.form is RawForm.FIELD_BOOK:
        return level(Book.of(read_field_book(content, range(len(content.rows))), benchmarks_m), standard)
    return level_rises(content, benchmarks_m, standard) if content.form is RawForm.RISES else None


def listed_heights(levelled: Levelled, standard: Standard) -> list[Height]:
    """One for each mark. A name that is used again for another height gets its line, or its row, in brackets."""
    by_mark: dict[object, list[Height]] = {}
    for place, height in enumerate(levelled.heights):
        by_mark.setdefault((height.datum, height.key) if height.key else place, []).append(height)
    by_name: dict[str, Height] = {}
    for sightings in by_mark.values():
        one = agreed(sightings, standard) if len(sightings) > 1 else None
        for height in [one] if one else sightings:
            line = levelled.closures[height.line].line
            names = height.name, f"{height.name} ({line})", f"{height.name} ({line}:{height.row})"
            name = next(name for name in names if name not in by_name)
            by_name[name] = height._replace(name=name)
    return list(by_name.values())
