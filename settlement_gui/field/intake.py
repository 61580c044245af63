"""Turns raw files into edits: their observations are kept, and the readings that they give are worked out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Progress, Refusal, counted, part_of, quietly
from settlement_gui.domain.language import _, listed, ngettext
from settlement_gui.domain.readings import Status, time_text
from settlement_gui.domain.site import Pit, Point
from settlement_gui.domain.survey import CONSTANT_COLUMNS, Constants, Method, Reference, Survey
from settlement_gui.field.archive import Archive
from settlement_gui.field.cells import Unclear
from settlement_gui.field.doubts import doubts_between
from settlement_gui.field.draft import Draft
from settlement_gui.field.level_intake import take_field_book, take_level_file
from settlement_gui.field.levelling.lines import LevelFile
from settlement_gui.field.observations import Observations, figures_of, method_of, spans_of
from settlement_gui.field.raw import Asked, Raw, RawFinding, Taken
from settlement_gui.field.raw_tables import RawForm, RawTable
from settlement_gui.field.reduction import CARRIED, Reduced, reduce
from settlement_gui.field.revising import RevisedPoint, batches_by_survey, carried_on, revised, tied_initial_m
from settlement_gui.field.table_intake import take_table


def take_files(
    held: Archive, files: Sequence[Sequence[Raw]], asked: Sequence[Asked], progress: Progress = quietly
) -> list[Taken]:
    """One for each file, whose edits are to be stored together and in order."""
    drafts = []
    archive = held
    levelled: set[int] = set()
    for done, (raws, choices) in enumerate(zip(files, asked, strict=True)):
        progress(0.4 * done / len(files))
        draft = _drafted(held, archive, raws, choices)
        _tie_levels(draft, levelled)
        drafts.append(draft)
        if draft.has_observations:
            archive = archive.after([draft.edit("")])
    _say_rivals(drafts)
    useless = _work_out(
        held, archive, [draft for draft in drafts if draft.surveys], part_of(progress, 0.4, 1)
    )
    for raws, draft in zip(files, drafts, strict=True):
        _finish(draft, raws, is_useless=draft in useless)
    if useless and len(useless) < len(drafts):
        # The others may count on its points or its first survey, so they are taken again without it.
        others = [place for place, draft in enumerate(drafts) if draft not in useless]
        again = take_files(held, [files[place] for place in others], [asked[place] for place in others])
        for place, taken in zip(others, again, strict=True):
            drafts[place].taken = taken
    return [draft.taken for draft in drafts]


def _drafted(held: Archive, archive: Archive, raws: Sequence[Raw], asked: Asked) -> Draft:
    draft = Draft(held, archive, asked)
    for raw in raws:
        if isinstance(raw.content, RawTable) and not raw.content.parts():
            continue
        try:
            if isinstance(raw.content, LevelFile):
                take_level_file(draft, raw, raw.content)
            elif raw.content.form is RawForm.FIELD_BOOK:
                take_field_book(draft, raw, raw.content)
            elif raw.content.form is RawForm.RISES:
                raise Unclear(
                    _("A table of rises is adjusted by `settlement level`. Import the heights that it gives.")
                )
            else:
                raw.content.require_one()
                for part in raw.content.parts():
                    take_table(draft, raw, part)
        except (Unclear, Refusal) as problem:
            draft = Draft(held, archive, asked)
            draft.say("question", raw, str(problem), getattr(problem, "option", ""))
            break
    return draft


def _tie_levels(draft: Draft, levelled: set[int]) -> None:
    """A point's first raw level is counted from the initial level that its reports used, which is then kept."""
    for survey, rows in draft.surveys:
        if survey.method is not Method.LEVEL:
            continue
        for point_id in (set(rows["point_id"].tolist()) & draft.held.points.keys()) - levelled:
            levelled.add(point_id)
            is_first = not len(draft.held.observations(point_id))
            if is_first and draft.constants_of(point_id).initial_level_m is None:
                initial_m = tied_initial_m(draft.held.readings(point_id), np.datetime64(survey.first))
                if initial_m is not None:
                    draft.set_constant(point_id, "initial_level_m", initial_m)


def _say_rivals(drafts: Sequence[Draft]) -> None:
    """Where two of these surveys differ about one point and time the later stands, which the user must be told."""
    surveys = [(draft, survey, rows) for draft in drafts for survey, rows in draft.surveys]
    methods = Counter(survey.method for _draft, survey, _rows in surveys)
    so_far: dict[tuple[int, datetime], bytes] = {}
    for draft, survey, rows in surveys:
        if methods[survey.method] == 1:
            continue
        read = rows[rows["status"] == Status.OK]
        replaced = set()
        for span in spans_of(read["point_id"], read["time"]):
            point_id, time = read[span.start][["point_id", "time"]].item()
            figures = figures_of(survey.method, read[span])
            if so_far.get((point_id, time), figures) != figures:
                replaced.add(draft.names.points[point_id].name)
            so_far[point_id, time] = figures
        if replaced:
            message = _(
                "An earlier file or sheet has other figures for the same time, which these replace: {names}."
            )
            text = message.format(names=listed(sorted(replaced)))
            draft.taken.findings.append(RawFinding("warning", survey.sheet, text))


def _work_out(held: Archive, archive: Archive, drafts: Sequence[Draft], progress: Progress) -> list[Draft]:
    """Gives each draft its readings. Returns those that give none, for want of constants."""
    by_survey = {survey.id: draft for draft in drafts for survey, _rows in draft.surveys}
    by_point = {
        point_id: draft
        for draft in reversed(drafts)
        for _survey, rows in draft.surveys
        for point_id in np.unique(rows["point_id"]).tolist()
    }
    archive = _carry_on(archive, by_point)
    parts: dict[Draft, list[RevisedPoint]] = defaultdict(list)
    useful = set()
    for point_id in counted(by_point, progress):
        reduced = reduce(archive, point_id)
        parts[by_point[point_id]].append(revised(reduced, archive, [held], by_survey))
        is_lacking = (reduced.readings.status == Status.UNREADABLE) & (reduced.sources["status"] == Status.OK)
        survey_ids = reduced.sources["survey_id"]
        useful |= set(survey_ids[~is_lacking].tolist())
        for survey_id in by_survey.keys() & set(survey_ids[is_lacking].tolist()):
            if reduced.lack:
                by_survey[survey_id].taken.lacks[point_id] = reduced.lack
        _say_doubts(by_survey, archive, point_id, reduced)
    for first, of_points in parts.items():
        for survey_id, batch in batches_by_survey(of_points, archive):
            by_survey.get(survey_id, first).batches.append(batch)
        survey_ids = np.concatenate([part.sources["survey_id"] for part in of_points])
        is_new = np.concatenate([part.is_new for part in of_points])
        for survey_id in np.unique(survey_ids).tolist():
            taken = by_survey.get(survey_id, first).taken
            taken.new_count += int(np.count_nonzero(is_new[survey_ids == survey_id]))
            taken.revised_count += int(np.count_nonzero(~is_new[survey_ids == survey_id]))
    return [
        draft
        for draft in drafts
        if draft.taken.lacks and useful.isdisjoint(survey.id for survey, _rows in draft.surveys)
    ]


def _carry_on(archive: Archive, by_point: dict[int, Draft]) -> Archive:
    """A first raw survey is tied unasked to totals of its own time, since nothing can have moved between them."""
    records: list[Constants | Reference] = []
    for point_id, draft in by_point.items():
        if archive.constants(point_id).initial_level_m is not None or archive.of_point(Reference, point_id):
            continue
        record = carried_on(archive, point_id, may_skip_time=bool(draft.asked.carry_on))
        if record is None:
            continue
        records.append(record)
        if draft.asked.carry_on and not carried_on(archive, point_id, may_skip_time=False):
            draft.carried.append(archive.points[point_id].name)
        if isinstance(record, Constants):
            draft.constants[point_id] = record
        else:
            draft.records.append(record)
    return archive.after([Edit("", records)]) if records else archive


def _say_doubts(by_survey: dict[int, Draft], archive: Archive, point_id: int, reduced: Reduced) -> None:
    """Of the surveys that are being added, to the drafts that add them."""
    point = archive.points[point_id]
    sources = reduced.sources
    if method_of(point.item) not in (Method.PROBE, Method.GAUGE):
        sources = sources[sources["status"] == Status.UNREADABLE]
    if not len(sources):
        return
    added = sources[np.isin(sources["survey_id"], list(by_survey))]
    if not len(added):
        return
    survey_ids = dict(zip(added["time"].tolist(), added["survey_id"].tolist(), strict=True))
    for time, doubt in doubts_between(archive, point_id, reduced, added["time"][0], added["time"][-1]):
        if survey := archive.one(Survey, survey_ids.get(time)):
            text = f"{point.name} {time_text(time)}: {doubt}"
            by_survey[survey.id].taken.findings.append(RawFinding("warning", survey.sheet, text))


def _finish(draft: Draft, raws: Sequence[Raw], is_useless: bool) -> None:
    taken = draft.taken
    taken.new_records = [record for record in draft.names.made if isinstance(record, Pit | Point)]
    by_lack = defaultdict(list)
    for point_id, lack in taken.lacks.items():
        by_lack[lack].append(draft.names.points[point_id].name)
    for lack, names in by_lack.items():
        column = f" ({lack.value})" if lack.value in CONSTANT_COLUMNS else ""
        text = f"{listed(sorted(names))}: {lack.label}{column}."
        taken.findings.append(RawFinding("held_back", "", text, "carry_on" if lack in CARRIED else ""))
    if draft.carried:
        message = _("Carried on from their last totals, as if they had not moved since: {names}.")
        taken.findings.append(RawFinding("warning", "", message.format(names=listed(sorted(draft.carried)))))
    if is_useless or not draft.has_observations:
        taken.new_count = taken.revised_count = 0
        taken.findings = [
            finding._replace(weight="question") if finding.is_loss else finding for finding in taken.findings
        ]
        if raws and not any(finding.weight == "question" for finding in taken.findings):
            taken.findings.append(RawFinding("question", "", _("The file has no observation of any point.")))
        return
    taken.lines[:0] = [_in_words(draft, survey, rows) for survey, rows in draft.surveys]
    taken.edit = replace(draft.edit(_("Import {file}").format(file=raws[0].file)), batches=draft.batches)


def _in_words(draft: Draft, survey: Survey, rows: Observations) -> str:
    points = [draft.names.points[point_id] for point_id in np.unique(rows["point_id"]).tolist()]
    pits = listed(sorted({draft.names.pits[point.pit_id].name for point in points}), most=4)
    when = time_text(survey.first)
    if survey.last != survey.first:
        when = _("{first} to {last}").format(first=when, last=time_text(survey.last))
    count = ngettext("{n} point", "{n} points", len(points)).format(n=f"{len(points):,}")
    return " · ".join(filter(None, (survey.sheet, survey.method.label, pits, when, count)))
