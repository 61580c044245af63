"""The pieces that several kinds of report have: the letterhead, the table by item, the plan and the walk-round."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from settlement_gui.charts.site_plan import site_plan
from settlement_gui.domain.alert import State
from settlement_gui.domain.language import _
from settlement_gui.domain.limits import Bounds
from settlement_gui.domain.reports import PARTIES, letterhead_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.table import Value
from settlement_gui.domain.walk_round import Result, Walk
from settlement_gui.reporting.content import wording
from settlement_gui.reporting.content.situation import Situation, by_item
from settlement_gui.reporting.document import CaptionedPhoto, Document, Figure, Part, Photos, ReportTable

_MOST_PIT_PLANS = 5
_HALF_A_PAGE_MM = 112
_RESULT_STATES = {Result.DANGER: State.RED, Result.ABNORMAL: State.YELLOW}


def headed(situation: Situation, title: str, parts: Sequence[Part]) -> Document:
    site = situation.site
    brief = situation.brief
    letterhead = letterhead_of(site)
    footer = " · ".join(
        filter(None, (wording.project_name(site), title, wording.days_text(brief.first, brief.last)))
    )
    logo = site.attachment(letterhead.logo) if letterhead.logo else None
    return Document(footer, parts, letterhead.firm, logo, brief.number, brief.kind.covers_a_period)


def parties(situation: Situation) -> list[tuple[str, str]]:
    """Those that have been named."""
    letterhead = letterhead_of(situation.site)
    return [
        (_(label), getattr(letterhead, name)) for name, label in PARTIES.items() if getattr(letterhead, name)
    ]


def pits_text(situation: Situation) -> str:
    return wording.series_of([pit.name for pit in situation.pits], 20)


def items_grid(situation: Situation, title: str = "") -> ReportTable:
    """Each item's count of points in each state, its worst total, and the worst rate among the points read."""
    rows: list[list[Value]] = []
    tints = {}
    for row, (item, points) in enumerate(by_item(situation.current_points).items()):
        read = [point for point in points if situation.was_read(point)]
        counts = Counter(map(situation.state, points))
        worst = wording.worst_state(situation, points)
        rows.append([f"{item.short_label} ({item.limit_unit})", f"{len(read)}/{len(points)}"])
        for state in wording.TROUBLED_STATES:
            if counts[state]:
                tints[row, len(rows[row])] = situation.tint(state)
            rows[row].append(counts[state] or None)
        rows[row] += _worst(situation, points, "total")
        rows[row] += _worst(situation, read, "rate_per_day")
        tints[row, len(rows[row])] = situation.tint(worst)
        rows[row].append(wording.judgement(situation, worst))
    headings = [_("Item"), _("Points read"), *map(situation.word, wording.TROUBLED_STATES)]
    headings += [_("Worst total at"), _("Total"), _("Limit"), _("Worst rate at"), _("Rate a day"), _("Limit")]
    decimals = [0] * 6 + [0, 2, 1] * 2 + [0]
    return ReportTable(title, [*headings, _("Verdict")], rows, decimals, tints)


def _worst(situation: Situation, points: Sequence[Point], name: str) -> list[Value]:
    """The point nearest to its control value, its amount, and that value. `name` is of a standing and of a limit."""
    found = []
    for point in points:
        amount = getattr(situation.standings[point.id], name)
        if amount is not None:
            bounds: Bounds = getattr(situation.site.limit(point.id, situation.brief.last), name)
            found.append((abs(amount) / bounds.facing(amount), abs(amount), amount, point, bounds))
    if not found:
        return [None] * 3
    _share, _size, amount, point, bounds = max(found, key=lambda candidate: candidate[:2])
    figures = [situation.shown(point, amount), wording.control_value(bounds, amount)]
    return [situation.dated_name(point), *(wording.figure(point.item, figure) for figure in figures)]


def plan_figures(situation: Situation, height_mm: float) -> list[Figure]:
    """Of the one pit. Of several: the site, and then each pit that has a point at a trigger level, worst first."""
    states = {point.id: situation.state(point) for point in situation.current_points}
    plan = site_plan(situation.site, states, None, list(by_item(situation.current_points)))
    if len(situation.pits) == 1:
        return [Figure(replace(plan, pit_id=situation.pits[0].id), height_mm)]
    troubled = dict.fromkeys(point.pit_id for point in situation.by_urgency if situation.state(point).level)
    pit_ids = [None, *list(troubled)[:_MOST_PIT_PLANS]]
    return [Figure(replace(plan, pit_id=pit_id), min(height_mm, _HALF_A_PAGE_MM)) for pit_id in pit_ids]


def walk_grid(situation: Situation, walk: Walk) -> ReportTable:
    rows = [(line.check.group.label, line.check.label, line.result.label, line.remark) for line in walk.lines]
    tints = {
        (row, 2): situation.tint(_RESULT_STATES[line.result])
        for row, line in enumerate(walk.lines)
        if line.result in _RESULT_STATES
    }
    return ReportTable(
        "", [_("Part of the site"), _("What is checked"), _("Result"), _("Remarks")], rows, tints=tints
    )


def walk_findings(walk: Walk) -> list[str]:
    return [
        f"{line.check.label} ({line.result.label}) {line.remark}".strip()
        for line in walk.lines
        if line.result in _RESULT_STATES
    ]


def walk_photos(situation: Situation, walk: Walk) -> Iterator[Photos]:
    if walk.photos:
        yield Photos(
            [CaptionedPhoto(situation.site.attachment(photo.digest), photo.caption) for photo in walk.photos]
        )
