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
from settlement_gui.importing.proposal import Proposal, Understood
from settlement_gui.importing.report import Report, read_report
from settlement_gui.importing.review import remembered_forms, review
from settlement_gui.importing.sheets import SUFFIXES
from settlement_gui.storage.project import Project

_HISTORY = 62 * DAY  # how far either side of a report its points' other readings are consulted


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
    for done, path in enumerate(unread):
        step = part_of(progress, 0.7 * done / len(unread), 0.7 * (done + 1) / len(unread))
        reports[path] = read_report(path, requests[path], forms, step)
    # 03/04/2021 is settled by another report of the same form that says 15/04/2021.
    proven = {
        form: each
        for report in reports.values()
        for form, each in report.forms.items()
        if each.day_first is not None
    }
    for path, report in reports.items():
        if proven and any(finding.option == "day_first" for finding in report.findings):
            reports[path] = read_report(path, requests[path], proven | forms)
    ordered = sorted(reports.values(), key=_age)
    spans = [time for report in ordered for time in _span(report)]
    if project:
        site = project.excerpt(min(spans) - _HISTORY, max(spans) + _HISTORY) if spans else project.excerpt()
    else:
        site = Snapshot()
    return Preview(ordered, review(ordered, site, part_of(progress, 0.7, 1)))


def _span(report: Report) -> list[np.datetime64]:
    times = [extract.observations.time for extract in report.extracts if extract.is_wanted]
    return [min(map(np.min, times)), max(map(np.max, times))] if times else []


def _age(report: Report) -> tuple[np.datetime64, float]:
    """Of two reports for one day, the one saved later is the reissue."""
    return next(iter(_span(report)), np.datetime64("1900-01-01")), report.saved_at


def stated_limits(found: Preview, site: Snapshot) -> list[ControlValue]:
    """The control values that the latest reports state, where the project's differ."""
    latest = {
        (each.item, each.pit_id, each.point_id): each
        for proposal in found.proposals
        if proposal.edit
        for each in proposal.stated_limits
    }

    def is_held(value: ControlValue) -> bool:
        scope = [
            point.id
            for point in site.points.values()
            if point.item is value.item and (point.id == value.point_id or point.pit_id == value.pit_id)
        ]
        held = site.limit(scope[0], site.today) if scope else None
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
        sign = _("sign as written") if table.sign > 0 else _("sign reversed, as the note says")
    pits = (
        ", ".join(sorted(table.pits, key=natural_order))
        if len(table.pits) < 5
        else _("{count} pits").format(count=len(table.pits))
    )
    count = ngettext("{n} reading", "{n} readings", table.count).format(n=f"{table.count:,}")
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
