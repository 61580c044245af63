"""The daily report. Its first page says whether anything is wrong, what changed, and what is coming."""

from collections.abc import Iterator

from settlement_gui.domain.language import _
from settlement_gui.domain.walk_round import Walk, walk_on
from settlement_gui.reporting.content import alarms, common, verdict, wording, works
from settlement_gui.reporting.content.form_frame import signatures
from settlement_gui.reporting.content.forms import form_parts
from settlement_gui.reporting.content.outlook import what_is_coming
from settlement_gui.reporting.content.situation import Situation
from settlement_gui.reporting.document import (
    Block,
    Document,
    Facts,
    Part,
    Passage,
    Signatures,
    SmallPrint,
    labelled,
)
from settlement_gui.reporting.issued import revised_warning

_PLAN_HEIGHT_MM = 225


def daily_report(situation: Situation) -> Document:
    walks = [
        walk for pit in situation.pits if (walk := walk_on(situation.site, pit.id, situation.brief.last))
    ]
    parts = [
        _summary(situation, walks),
        *_alarms(situation),
        Part(_("Site plan"), _("Plan of the points"), "", common.plan_figures(situation, _PLAN_HEIGHT_MM)),
        *form_parts(situation),
        *(_walk_round(situation, walk) for walk in walks),
    ]
    return common.headed(situation, situation.brief.kind.label, parts)


def _summary(situation: Situation, walks: list[Walk]) -> Part:
    site = situation.site
    brief = situation.brief
    facts = [
        (_("Survey date"), str(brief.last)),
        (_("Report no."), brief.number),
        (_("Weather"), works.weather_on(site, situation.pits, brief.last)),
        (_("Pit"), common.pits_text(situation)),
    ]
    changes = [
        verdict.what_changed(situation),
        _walks_text(situation, walks),
        revised_warning(situation.revised),
    ]
    blocks: list[Block] = [Facts(facts)]
    if parties := common.parties(situation):
        blocks.append(Facts(parties, across=2))
    if stage := works.work_stage(situation, situation.pits):
        blocks.append(Passage("", labelled(_("Work stage"), stage)))
    blocks += [verdict.banner(situation), common.items_grid(situation)]
    if dormant := alarms.dormant_text(situation):
        blocks.append(SmallPrint(dormant))
    blocks += [
        Passage(_("What changed"), "\n".join(filter(None, changes))),
        Passage(_("What is coming (a forecast, not a measurement)"), what_is_coming(situation)),
        Passage(_("Analysis and verdict"), brief.verdict),
        Passage(_("Advice"), brief.advice),
        signatures(),
    ]
    return Part(_("Summary"), brief.kind.label, wording.project_name(site), blocks)


def _walks_text(situation: Situation, walks: list[Walk]) -> str:
    if not walks:
        return _("No walk-round is recorded for this day.")
    findings = [
        labelled(situation.site.pits[walk.pit_id].name if len(situation.pits) > 1 else "", finding)
        for walk in walks
        for finding in common.walk_findings(walk)
    ]
    if findings:
        return _("Seen on the walk-round: {findings}.").format(findings=wording.series_of(findings, 4))
    names = wording.series_of([situation.site.pits[walk.pit_id].name for walk in walks])
    return _("The walk-round of {pits} found nothing abnormal.").format(pits=names)


def _alarms(situation: Situation) -> Iterator[Part]:
    at_a_level = [point for point in situation.by_urgency if situation.state(point) in wording.LEVEL_STATES]
    grids = [
        alarms.alarm_grid(situation, at_a_level, _("Points at a trigger level")),
        alarms.actions_grid(situation),
        alarms.open_matters(situation),
        alarms.revised_grid(situation.site, situation.revised),
    ]
    if filled := [grid for grid in grids if grid.rows]:
        yield Part(_("Alarms"), _("Alarms and actions"), str(situation.brief.last), filled)


def _walk_round(situation: Situation, walk: Walk) -> Part:
    site = situation.site
    pit = site.pits[walk.pit_id]
    facts = [
        (_("Date"), str(walk.day)),
        (_("Inspected by"), walk.inspector),
        (_("Weather"), works.weather_on(site, [pit], walk.day)),
    ]
    blocks: list[Block] = [Facts(facts), common.walk_grid(situation, walk)]
    if walk.summary:
        blocks.append(Passage(_("Summary"), walk.summary))
    blocks += [*common.walk_photos(situation, walk), Signatures([_("Inspected by"), _("Project lead")])]
    title = _("Walk-round record")
    return Part(f"{title} {pit.name}", title, pit.name, blocks)
