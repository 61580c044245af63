"""Importing reports: read the files, propose what they would change, and store it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Progress, part_of, quietly
from settlement_gui.domain.language import _, ngettext
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import DAY, Readings, Status, time_text
from settlement_gui.domain.site import natural_order
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.findings import Request
from settlement_gui.importing.forms import Forms, remembered_forms
from settlement_gui.importing.loading import SUFFIXES, read_ahead
from settlement_gui.importing.proposal import Proposal, Understood
from settlement_gui.importing.report import Report, read_report
from settlement_gui.importing.review import review
from settlement_gui.importing.vocabulary import Role
from settlement_gui.storage.project import Project

_HISTORY = 62 * DAY  # how far either side of a report its points' other readings are consulted
_DAWN, _DUSK = np.array(["1900", "2200"], "datetime64[s]")


@dataclass(frozen=True)
class Preview:
    reports: Sequence[Report]  # oldest first
    proposals: Sequence[Proposal]

    @property
    def edits(self) -> list[Edit]:
        return [proposal.edit for proposal in self.proposals if proposal.edit]


def files_in(paths: Iterable[Path]) -> list[Path]:
    """Each file that is named, and the workbooks under each folder, without Excel's lock files."""
    found: list[Path] = []
    for path in paths:
        inside = (each for each in path.rglob("*") if each.suffix.lower() in SUFFIXES and each.is_file())
        found += sorted(inside, key=lambda each: natural_order(str(each))) if path.is_dir() else [path]
    return [path for path in dict.fromkeys(found) if not path.name.startswith(("~$", ".~", "._"))]


def preview(
    project: Project | None,
    requests: dict[Path, Request],
    progress: Progress = quietly,
    earlier: Sequence[Report] = (),
) -> Preview:
    """Changes nothing. Of `earlier` reports, those whose request is the same are not read again."""
    forms = remembered_forms(project.excerpt()) if project else {}
    reports = {each.path: each for each in earlier if requests.get(each.path) == each.request}
    unread = [path for path in requests if path not in reports]
    for done, (path, load) in enumerate(zip(unread, read_ahead(unread), strict=True)):
        step = part_of(progress, 0.7 * done / len(unread), 0.7 * (done + 1) / len(unread))
        reports[path] = read_report(path, requests[path], forms, step, load)
    ordered = sorted(_with_date_order_shared(list(reports.values()), forms), key=_age)
    site = _excerpt(project, ordered) if project else Snapshot()
    return Preview(ordered, review(ordered, site, part_of(progress, 0.7, 1)))


def _with_date_order_shared(reports: Sequence[Report], forms: Forms) -> Iterator[Report]:
    """03/04/2021 is settled by another report of the same form that says 15/04/2021."""
    proven = {
        form: each for report in reports for form, each in report.forms.items() if each.day_first is not None
    }
    settled = {**forms, **{form: forms.get(form, each).over(each) for form, each in proven.items()}}
    for report in reports:
        is_open = proven and any(finding.option == "day_first" for finding in report.findings)
        yield read_report(report.path, report.request, settled) if is_open else report


def _age(report: Report) -> tuple[np.datetime64, float]:
    """Of two reports that end on one day, the one saved later is the reissue."""
    ends = (extract.observations.time.max() for extract in report.extracts if extract.is_wanted)
    return max(ends, default=_DAWN), report.saved_at


def _excerpt(project: Project, reports: Sequence[Report]) -> Snapshot:
    """With the readings that these reports are checked against. Bare levels may need one from long ago."""
    tables = [extract.observations for report in reports for extract in report.extracts if extract.is_wanted]
    if not tables:
        return project.excerpt()
    if not all(each.has(Role.TOTAL, Role.VALUE, Role.INITIAL) for each in tables):
        return project.excerpt(_DAWN, _DUSK)
    first, last = min(each.time.min() for each in tables), max(each.time.max() for each in tables)
    return project.excerpt(first - _HISTORY, last + _HISTORY)


def stated_limits(found: Preview, site: Snapshot) -> list[ControlValue]:
    """The control values that the latest reports state, where the project's differ."""
    latest = {
        (each.item, each.pit_id, each.point_id): each
        for proposal in found.proposals
        if proposal.edit
        for each in proposal.stated_limits
    }

    of_pits = {(point.item, point.pit_id): point.id for point in site.points.values()}

    def is_held(value: ControlValue) -> bool:
        point_id = of_pits.get((value.item, value.pit_id)) if value.pit_id else value.point_id
        held = site.limit(point_id, site.today) if point_id and point_id in site.points else None
        return bool(
            held
            and value.total in (None, held.total.below)
            and value.rate_per_day in (None, held.rate_per_day.below)
        )

    return [site.amended(each) for each in latest.values() if not is_held(each)]


def in_words(table: Understood) -> str:
    """How a table was read: its item, pit, date, unit and sign."""
    when = time_text(table.first)
    if table.last != table.first:
        when = _("{first} to {last}").format(first=when, last=time_text(table.last))
    if table.item.is_vertical:
        sign = _("negative is down") if table.sign > 0 else _("positive is down")
    else:
        sign = _("sign as written") if table.sign > 0 else _("sign reversed")
    pits = (
        ", ".join(sorted(table.pits, key=natural_order))
        if len(table.pits) < 5
        else _("{count} pits").format(count=len(table.pits))
    )
    count = ngettext("{n} reading", "{n} readings", table.reading_count).format(n=f"{table.reading_count:,}")
    return " · ".join((table.item.label, pits, when, table.unit, sign, count))


def tally(proposals: Sequence[Proposal]) -> str:
    stored = [proposal for proposal in proposals if proposal.edit]
    return _(
        "Readings: {new:,} new, {revised:,} revised, {same:,} unchanged. New points: {points:,}."
    ).format(
        new=sum(each.new_count for each in stored),
        revised=sum(len(each.revised_to) for each in stored),
        same=sum(each.unchanged_count for each in stored),
        points=sum(len(each.new_points) for each in stored),
    )


def differences(proposal: Proposal) -> Iterator[str]:
    """What a reissued report changes. The old values are kept as earlier revisions."""

    def shown(readings: Readings, row: int) -> str:
        return (
            Status(readings.status[row]).label
            if np.isnan(readings.value[row])
            else f"{readings.value[row]:g}"
        )

    old, new = proposal.revised_from, proposal.revised_to
    for row in range(len(new)):
        depth = "" if np.isnan(new.depth_m[row]) else f" {new.depth_m[row]:g} m"
        name = proposal.point_names[int(new.point_id[row])]
        yield f"{name}{depth} {time_text(new.time[row].item())}: {shown(old, row)} → {shown(new, row)}"


def unattended(project: Project, paths: Sequence[Path]) -> Preview | None:
    """The files that can be imported with nobody watching, reviewed again without those that must wait."""
    found = preview(project, dict.fromkeys(paths, Request()))
    while (safe := [each.path for each in found.proposals if each.needs_no_look]) and len(safe) < len(
        found.proposals
    ):
        found = preview(project, dict.fromkeys(safe, Request()), earlier=found.reports)
    return found if safe else None
