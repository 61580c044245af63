"""Keeping a pit's programme of spans, and its named plans."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.programme import (
    IN_FORCE,
    Activity,
    Side,
    Span,
    depths_on,
    plan_names,
    programme_of,
    stored_spans,
)
from settlement_gui.domain.site import identity
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table

LONGEST_SPAN_DAYS = 1000
DEEPEST_M = 150
_DAY = timedelta(1)
_SIDES_IN_CHINESE = ("北", "东北", "东", "东南", "南", "西南", "西", "西北")


def last_built(site: Snapshot) -> date:
    """Works after this day are a plan."""
    return site.last_day or site.today


def plan_label(name: str) -> str:
    return name or _("Plan in force")


def zone_in(text: str) -> str:
    """A side's stored name, if that is what the text says in either language."""
    word = re.sub(r"[\s_-]|[侧部区]$", "", text.strip().casefold())
    sides = zip(Side, _SIDES_IN_CHINESE, strict=True)
    return next(
        (side.value for side, chinese in sides if word in (side.replace("-", ""), chinese)), text.strip()
    )


def level_in(text: str) -> int | None:
    if not text.strip():
        return None
    if not re.fullmatch(r"[1-9]\d?", text.strip()):
        raise Refusal(_("A level is a whole number, counted from 1 at the top."))
    return int(text)


def checked(site: Snapshot, span: Span) -> Span:
    """As it is to be stored: planned unless it has begun."""
    if not 1 <= span.days <= LONGEST_SPAN_DAYS:
        raise Refusal(
            _("A span ends on or after its first day, and lasts at most {days} days.").format(
                days=LONGEST_SPAN_DAYS
            )
        )
    if span.depth_m is not None and span.activity is not Activity.DIG:
        raise Refusal(_("Only digging has a depth."))
    if span.depth_m is not None and not 0 < span.depth_m <= DEEPEST_M:
        raise Refusal(_("A depth is in metres below the ground, from 0 to {depth}.").format(depth=DEEPEST_M))
    return replace(span, planned=span.start > last_built(site))


def spans_changed(
    site: Snapshot, pit_id: int, plan: str, added: Sequence[Span], removed: Sequence[Span] = ()
) -> Edit:
    """An activity that was being read from the daily log is stored as spans from now on."""
    touched = {span.activity for span in (*added, *removed)}
    kept = [
        span for span in programme_of(site, pit_id, plan) if span.activity in touched and span not in removed
    ]
    others = [span for span in stored_spans(site, pit_id, plan) if span.activity not in touched]
    return _saved(_("Edit the programme"), site, pit_id, plan, [*others, *kept, *added])


def plan_made(
    site: Snapshot, pit_id: int, source: str, name: str, delay_days: int = 0, pace: float = 1
) -> Edit:
    """A named copy of a plan, with the works ahead started later and run at a share of their pace."""
    name = name.strip()
    if not name or name in (*plan_names(site, pit_id), plan_label(IN_FORCE)):
        raise Refusal(_("Give the plan a name of its own."))
    spans = programme_of(site, pit_id, source)
    if not spans:
        raise Refusal(_("Enter the pit's programme first."))
    return _saved(_("Make a plan"), site, pit_id, name, stretched(spans, last_built(site), delay_days, pace))


def plan_removed(site: Snapshot, pit_id: int, name: str) -> Edit:
    return Edit(_("Delete a plan"), remove=stored_spans(site, pit_id, name))


def plan_adopted(site: Snapshot, pit_id: int, name: str) -> Edit:
    """Its works ahead replace those of the plan in force. What has been built stays as it was recorded."""
    built = last_built(site)
    past = [span for span in stretched(programme_of(site, pit_id), built) if span.start <= built]
    ahead = [span for span in stretched(programme_of(site, pit_id, name), built) if span.end > built]
    under_way = {(span.activity, span.level, span.zone): span.end for span in ahead if span.start <= built}
    spans = [replace(span, planned=True) for span in ahead if span.start > built]
    for span in past:
        end = under_way.pop((span.activity, span.level, span.zone), built) if span.end > built else span.end
        spans.append(replace(span, end=end))
    spans += [
        replace(span, start=built + _DAY, planned=True)
        for span in ahead
        if span.start <= built and (span.activity, span.level, span.zone) in under_way
    ]
    return _saved(_("Adopt a plan"), site, pit_id, IN_FORCE, spans)


def stretched(spans: Sequence[Span], after: date, delay_days: int = 0, pace: float = 1) -> list[Span]:
    """The works after a day, started later and run at a share of their pace. A lift under way is cut there."""

    def moved(day: date) -> date:
        return after + timedelta(delay_days + round((day - after).days / pace))

    lifts = [span for span in spans if span.activity is Activity.DIG]
    reached_m = round(float(depths_on(lifts, np.array([after], "datetime64[D]"))[0]), 2)
    result = []
    for span in spans:
        start = moved(max(span.start - _DAY, after)) + _DAY
        end = max(moved(span.end), start)
        if span.end <= after:
            result.append(span)
        elif span.start > after:
            result.append(replace(span, start=start, end=end))
        elif span.activity is Activity.DIG:
            is_whole_lift = span.depth_m is not None and not span.zone
            result.append(replace(span, end=after, depth_m=reached_m if is_whole_lift else span.depth_m))
            result.append(replace(span, start=start, end=end, planned=True))
        else:
            result.append(replace(span, end=end))
    return result


def span_table(spans: Sequence[Span]) -> Table:
    headings = [_("Work"), _("From"), _("To"), _("Built or planned")]
    rows = [
        (span.label, span.start, span.end, _("Planned") if span.planned else _("As built")) for span in spans
    ]
    return Table(_("Programme"), headings, rows)


def _saved(label: str, site: Snapshot, pit_id: int, plan: str, spans: Sequence[Span]) -> Edit:
    """The plan becomes exactly these spans. Of two with one key, the later stands."""
    wanted: dict[int, Span] = {}
    for span in {span.key: span for span in spans}.values():
        span_id = span.id
        while span_id in wanted:  # as when a span is added where another first stood
            span_id = identity(span_id)
        wanted[span_id] = replace(span, plan=plan, id=span_id)
    gone = [span for span in stored_spans(site, pit_id, plan) if span.id not in wanted]
    return Edit(label, list(wanted.values()), gone)
