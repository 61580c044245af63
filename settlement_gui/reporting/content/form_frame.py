"""What stands around every form's table: its head, notes, curves, conclusion and signatures."""

from collections.abc import Mapping, Sequence

import numpy as np

from settlement_gui.charts.points import overlay_chart
from settlement_gui.domain.alert import Kind, Level, Rule, State
from settlement_gui.domain.language import _
from settlement_gui.domain.limits import Bounds
from settlement_gui.domain.reports import instrument_of
from settlement_gui.domain.site import Point
from settlement_gui.reporting.content import wording, works
from settlement_gui.reporting.content.columns import (
    FormColumn,
    entry_remark,
    previous_days,
)
from settlement_gui.reporting.content.situation import Situation
from settlement_gui.reporting.content.verdict import item_conclusion
from settlement_gui.reporting.document import (
    Block,
    Facts,
    Figure,
    Part,
    Passage,
    ReportTable,
    Signatures,
    SmallPrint,
    labelled,
)
from settlement_gui.reporting.entries import FormEntry

MOST_SURVEYS_BY_HAND = 4  # in a day. A point read more often is automated, and its day is summed up in a row
_CHARTED_POINTS = 5


def signatures() -> Signatures:
    return Signatures([_("Surveyed by"), _("Calculated by"), _("Checked by"), _("Project lead")])


def is_automated_day(entries: Sequence[FormEntry]) -> bool:
    return len({entry.time for entry in entries}) > MOST_SURVEYS_BY_HAND


def form_part(
    situation: Situation, name: str, points: Sequence[Point], grid: ReportTable, is_form: bool
) -> Part:
    entries = [entry for point in points for entry in situation.entries[point.id]]
    blocks = [
        form_head(situation, points, entries),
        grid,
        *form_notes(situation, points),
        *_curves(situation, points),
    ]
    blocks += [Passage(_("Analysis and verdict"), item_conclusion(situation, points)), signatures()]
    return Part(name, wording.form_title(points[0].item), form_subtitle(situation, points), blocks, is_form)


def form_subtitle(situation: Situation, points: Sequence[Point], *more: str) -> str:
    """With the pit, if all the points are in one, and which survey of them this is."""
    pits = {situation.pit_name(point) for point in points}
    times = np.concatenate([situation.site.track(point.id).time for point in points])
    survey = _("Survey no. {number}").format(number=len(np.unique(times.astype("datetime64[D]"))))
    return " · ".join(filter(None, (pits.pop() if len(pits) == 1 else "", *more, survey)))


def form_head(situation: Situation, points: Sequence[Point], entries: Sequence[FormEntry]) -> Facts:
    """A date heads the form only if it holds for every row."""
    site = situation.site
    day = situation.brief.last
    instrument = instrument_of(site, points[0].item)
    pits = [site.pits[pit_id] for pit_id in dict.fromkeys(point.pit_id for point in points)]
    days = previous_days(entries)
    previous = _("Differs by point") if len(days) > 1 else "".join(map(str, days))
    pairs = [
        (_("Project"), wording.project_name(site)),
        (_("Survey date"), str(day)),
        (_("Previous survey date"), previous),
        (_("Instrument model"), instrument.model),
        (_("Instrument no."), instrument.serial),
        (_("Calibration valid until"), instrument.calibrated_until),
        (_("Weather"), works.weather_on(site, pits, day)),
        (_("Work stage"), works.work_stage(situation, pits)),
    ]
    return Facts(pairs)


def form_notes(situation: Situation, points: Sequence[Point]) -> list[Block]:
    levels = wording.trigger_levels(situation, points)
    lines = [
        wording.sign_note(situation.site, points[0].item),
        labelled(_("Trigger levels"), "\n".join(levels)),
    ]
    return [SmallPrint(line) for line in lines if line]


def _curves(situation: Situation, points: Sequence[Point]) -> list[Block]:
    def nearness(point: Point) -> tuple[int, float, float]:
        standing = situation.standings[point.id]
        level = standing.state.level
        return level.rank + 1 if level else 0, standing.share or 0, abs(standing.total or 0)

    measured = [point for point in points if situation.site.last_read(point.id)]
    charted = sorted(measured, key=nearness, reverse=True)[:_CHARTED_POINTS]
    if not charted:
        return []
    title = _("{item}: the worst points").format(item=points[0].item.label)
    return [Figure(overlay_chart(situation.site, charted, situation.forecasts, title))]


def naming_columns(situation: Situation, points: Sequence[Point]) -> dict[str, FormColumn]:
    return {
        "pit": FormColumn(_("Pit"), [situation.pit_name(point) for point in points]),
        "point": FormColumn(_("Point"), [point.name for point in points]),
    }


def level_tint(situation: Situation, levels: Mapping[Level, Bounds], amount: float | None) -> str | None:
    """Of the highest level that the amount has reached."""
    if amount is None:
        return None
    reached = [
        level for level, bounds in levels.items() if round(abs(amount) / bounds.facing(amount), 9) >= 1
    ]
    return situation.tint(max(reached, key=lambda level: level.rank)) if reached else None


def line_remark(situation: Situation, point: Point, entry: FormEntry | None) -> str | None:
    """A point that was not read keeps its level, so its last figure is given, with its date."""
    if entry:
        return entry_remark(situation.site, entry) or _unseen_rules(situation, point)
    standing = situation.standings[point.id]
    total = situation.shown(point, standing.total)
    if total is None or not standing.time:
        return _("No entry since {day}").format(day=situation.last_entered(point))
    amount = wording.amount_text(point.item, total)
    return _("Last read on {day}: {amount}").format(day=standing.time.date(), amount=amount)


def _unseen_rules(situation: Situation, point: Point) -> str | None:
    """What gives a point a state that its row's total and rate do not explain."""
    if situation.state(point) is State.NORMAL:
        return None
    keys = [opened.alert.key for opened in situation.alerts.get(point.id, ()) if not opened.has_eased]
    rules = [key.rule for key in keys if key.kind in (Kind.MEASURED, Kind.DATA)]
    return wording.clauses(rule.label for rule in rules if rule not in (Rule.TOTAL, Rule.RATE)) or None


def doubts_column(situation: Situation, points: Sequence[Point]) -> FormColumn:
    """For a table that sums up each point's day in one row."""

    def remark(point: Point) -> str | None:
        if situation.usable_entries(point):
            return situation.standings[point.id].doubt or None
        return line_remark(situation, point, next(iter(situation.entries[point.id]), None))

    return FormColumn(_("Remarks"), list(map(remark, points)))
