"""The alarm notice (报警通知单), for one point or several."""

from collections.abc import Iterator

from settlement_gui.charts.points import overlay_chart
from settlement_gui.domain.alert import Kind
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import time_text
from settlement_gui.domain.reports import PARTIES, letterhead_of
from settlement_gui.domain.walk_round import walk_on
from settlement_gui.reporting.content import alarms, common, verdict, wording, works
from settlement_gui.reporting.content.situation import Situation, by_item
from settlement_gui.reporting.document import (
    Banner,
    Block,
    Document,
    Facts,
    Figure,
    Part,
    Passage,
    Signatures,
    labelled,
)

_MOST_EXPLAINED = 8  # with no more points than this, their breaches are also put in words
_MOST_CHARTED = 6  # of each item
_PLAN_HEIGHT_MM = 105


def drafted_addressees(situation: Situation) -> str:
    """Each party's name, or failing that its role."""
    letterhead = letterhead_of(situation.site)
    return _(", ").join(
        getattr(letterhead, name) or _(role) for name, role in PARTIES.items() if name != "firm"
    )


def drafted_cause(situation: Situation) -> str:
    """What coincided with the alarm. Only the engineer can say that it was the cause."""
    brief = situation.brief
    site = situation.site
    texts = []
    if stage := works.work_stage(situation, situation.pits):
        texts.append(_("The movement coincides with these works: {works}.").format(works=stage))
    for pit in situation.pits:
        if (walk := walk_on(site, pit.id, brief.last)) and (findings := common.walk_findings(walk)):
            texts.append(
                _("Seen on the walk-round: {findings}.").format(findings=wording.series_of(findings, 4))
            )
    if any(opened.alert.key.kind is Kind.DATA for alerts in situation.alerts.values() for opened in alerts):
        texts.append(_("Some of these readings are flagged for checking, and should be taken again."))
    return wording.sentences([*texts, _("The cause is still to be confirmed on site.")])


def alarm_notice(situation: Situation) -> Document:
    site = situation.site
    brief = situation.brief
    points = situation.by_urgency
    worst = wording.worst_state(situation, points)
    read_at = max(filter(None, (situation.standings[point.id].time for point in points)), default=None)
    facts = [
        (_("Notice no."), brief.number),
        (_("Date"), str(brief.last)),
        (_("Last reading"), time_text(read_at) if read_at else ""),
        (_("Pit"), common.pits_text(situation)),
        (_("Work stage"), works.work_stage(situation, situation.pits)),
    ]
    headline = labelled(situation.word(worst), wording.named_by_item(situation, points, 6))
    blocks: list[Block] = [
        Passage("", _("To: {addressees}").format(addressees=brief.addressees)),
        Facts(facts),
        Banner("\n".join(filter(None, (headline, situation.caution))), situation.tint(worst)),
        alarms.alarm_grid(situation, points, ""),
        *(_explanations(situation) if len(points) <= _MOST_EXPLAINED else ()),
        Passage(_("First view of the cause"), brief.verdict),
        Passage(_("Advice"), brief.advice),
    ]
    if (actions := alarms.actions_grid(situation)).rows:
        blocks.append(actions)
    blocks.append(Signatures([_("Issued by"), _("Project lead"), _("Received by"), _("Time received")]))
    title = brief.kind.label
    parts = [
        Part(title, title, wording.project_name(site), blocks),
        Part(_("Charts"), _("Curves, plan and photos"), "", list(_evidence(situation))),
    ]
    return common.headed(situation, title, parts)


def _explanations(situation: Situation) -> Iterator[Block]:
    lines = []
    for point in situation.by_urgency:
        others = [
            opened.alert.reason
            for opened in situation.alerts.get(point.id, ())
            if opened.alert.key.kind is not Kind.MEASURED or opened.has_eased
        ]
        if reasons := list(dict.fromkeys([*verdict.reasons(situation, point), *others])):
            lines.append(labelled(f"{point.item.label} {situation.name(point)}", wording.sentences(reasons)))
    if lines:
        yield Passage(_("Raised by"), "\n".join(lines))


def _evidence(situation: Situation) -> Iterator[Block]:
    site = situation.site
    for item, points in by_item(situation.by_urgency).items():
        if read := [point for point in points if site.last_read(point.id)]:
            yield Figure(overlay_chart(site, read[:_MOST_CHARTED], situation.forecasts, item.label))
    yield from common.plan_figures(situation, _PLAN_HEIGHT_MM)
    for pit in situation.pits:
        if walk := walk_on(site, pit.id, situation.brief.last):
            yield from common.walk_photos(situation, walk)
