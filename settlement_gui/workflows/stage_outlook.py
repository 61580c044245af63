"""The site meeting's question: where will each point be at the end of a stage, under each plan?"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from settlement_gui.alerts.outlook import LIKELY, Outlook
from settlement_gui.charts.chart import Chart, Line, Mark, MarkRole, since
from settlement_gui.charts.outcome import Outcome
from settlement_gui.charts.points import forecast_marks, history_chart
from settlement_gui.domain.forecast import LONGEST_STAGE_DAYS, Forecast, SiteForecast
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, Refusal, part_of, quietly
from settlement_gui.domain.language import _, short_date
from settlement_gui.domain.programme import IN_FORCE, Milestone, Trial, milestones, plan_names, programme_of
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.workflows.accuracy import log_verdict
from settlement_gui.workflows.forecasting import Forecaster, has_same_inputs, origin_of
from settlement_gui.workflows.programme import last_built, plan_label

if TYPE_CHECKING:
    from settlement_gui.prediction.scoring.backtest import Score

STAGE_COLUMNS = ("plan", "pit", "point", "item", "stage", "date", "value", "lower", "upper", "p_exceed")
_LEAST_DAYS_SHOWN = 21  # before the forecast
_COARSE_RANGE = 10  # a wider range is shown in whole numbers
_SUREST = 0.99  # no forecast is shown as certain


class Ending(NamedTuple):
    """One point's forecast up to the day on which one plan ends the stage."""

    forecast: Forecast
    chance: float | None  # of passing its total control value by then; none if it has none
    is_past: bool  # already


@dataclass(frozen=True, eq=False)
class StageOutlook:
    site: Snapshot
    pit_id: int
    stage: Milestone
    ends: dict[str, date]  # by plan, the one in force first
    # Most urgent first, and with other plans only where the site's record supports them.
    endings: dict[Point, dict[str, Ending]]
    forecast: SiteForecast  # under the plan in force
    scores: dict[Item, "Score"]  # over the stages that the site has finished
    notes: Sequence[str]

    @property
    def items(self) -> list[Item]:
        return list(dict.fromkeys(point.item for point in self.endings))

    def points_of(self, item: Item | None) -> list[Point]:
        return [point for point in self.endings if item in (None, point.item)]

    def rows(self) -> list[tuple[Value, ...]]:
        """Under `STAGE_COLUMNS`, in the stored unit and sign."""
        pit = self.site.pits[self.pit_id].name
        return [
            (plan, pit, point.name, point.item.value, self.stage.label, self.ends[plan], *_figures(ending))
            for point, endings in self.endings.items()
            for plan, ending in endings.items()
        ]

    def evidence(self, item: Item) -> str:
        """What the site's own record says of such forecasts."""
        said = [log_verdict(item, self.forecast.log_records.get(item))]
        if len(self.ends) > 1 and not _tells_plans_apart(self.forecast, item):
            said.append(_("So no difference between plans is shown for it."))
        if score := self.scores.get(item):
            message = _(
                "Over the stages finished here, {days} days ahead on average, {share:.0%} of {count} readings fell within the range. The mean error was {error:.2f} {unit}, against {baseline:.2f} for “no change”."
            )
            said.append(
                message.format(
                    days=score.horizon_days,
                    share=score.in_band,
                    count=score.count,
                    error=score.error,
                    baseline=score.no_change_error,
                    unit=item.unit,
                )
            )
        else:
            said.append(_("No stage has yet been finished and read here, so the range is untested."))
        return " ".join(said)

    def outcome(self, item: Item | None = None, shown: Point | None = None) -> Outcome:
        """A table of one item's points or of all, and a chart of the point asked for or else the most urgent."""
        points = self.points_of(item)
        shown = shown if shown in points else points[0]
        plans = [
            f"{plan_label(plan)} · {short_date(end, self.site.today)}" for plan, end in self.ends.items()
        ]
        headings = [_("Point"), _("Now"), *(f"{plan}\n{_('90% range, and chance')}" for plan in plans)]
        table = Table(self.stage.label, headings, [self._row(point, item is None) for point in points], 1)
        summary = " ".join([self.evidence(shown.item), *self.notes])
        return Outcome(table, [self._chart(shown)], summary, self._headline(points))

    def _headline(self, points: Sequence[Point]) -> str:
        endings = [self.endings[point][IN_FORCE] for point in points]
        day = short_date(self.ends[IN_FORCE], self.site.today)
        limited = sum(ending.chance is not None for ending in endings)
        if not limited:
            return _("The stage ends on {day}. These points have no control value to judge them by.").format(
                day=day
            )
        past = sum(ending.is_past for ending in endings)
        likely = sum((ending.chance or 0) >= LIKELY for ending in endings) - past
        message = _(
            "By {day}, points likely to pass their control value: {likely} of {count}. Already past it: {past}."
        )
        return message.format(day=day, likely=likely, count=limited, past=past)

    def _row(self, point: Point, names_item: bool) -> list[Value]:
        sign = self.site.shown_sign(point.item)
        name = f"{point.name} · {point.item.short_label}" if names_item else point.name
        row: list[Value] = [
            f"{name} ({point.item.limit_unit})",
            sign * float(self.site.movement(point.id).value[-1]),
        ]
        endings = self.endings[point]
        return row + [
            _in_words(endings[plan], sign) if plan in endings else _("No evidence") for plan in self.ends
        ]

    def _chart(self, point: Point) -> Chart:
        endings = self.endings[point]
        own = endings[IN_FORCE].forecast
        marks: list[Mark] = [Line("", MarkRole.BASELINE, x=np.datetime64(self.ends[IN_FORCE]))]
        others = [plan for plan in endings if plan != IN_FORCE]
        for plan in others:
            role = MarkRole.SECOND_FORECAST if len(others) == 1 else MarkRole.SERIES
            band, curve = forecast_marks(self.site, point, endings[plan].forecast, plan, role)
            marks += [band, curve] if len(others) == 1 else [curve]
        first = np.datetime64(own.origin) - max(_LEAST_DAYS_SHOWN, len(own.value))
        return since(history_chart(self.site, point, own, marks), first)


class StagePlanner:
    """Keeps the model's state and the back-test between questions, so that trying another plan is quick."""

    def __init__(self) -> None:
        self._forecaster = Forecaster()
        self._tested: tuple[Snapshot, dict[Item, Score]] | None = None

    def outlook(
        self, site: Snapshot, pit_id: int, stage: Milestone, progress: Progress = quietly
    ) -> StageOutlook:
        origin = origin_of(site)
        ends, notes = _ends(site, pit_id, stage, origin)
        forecasts = {}
        for plan, end in ends.items():
            trial = None if plan == IN_FORCE else Trial(pit_id, programme_of(site, pit_id, plan))
            step = part_of(progress, 0 if plan == IN_FORCE else 0.5, 0.5)
            forecasts[plan] = self._forecaster.forecast_for(site, origin, (end - origin).days, trial, step)
        in_force = forecasts[IN_FORCE]
        endings = {}
        for point in site.points.values():
            if point.pit_id == pit_id and point.id in in_force.points and site.is_monitored(point.id):
                progress(0.5)
                plans = forecasts if _tells_plans_apart(in_force, point.item) else [IN_FORCE]
                endings[point] = {
                    plan: _ending(site, point, forecasts[plan].points[point.id]) for plan in plans
                }
        if not endings:
            raise Refusal(_("This pit has no point with a forecast."))
        ranked = dict(sorted(endings.items(), key=lambda pair: _urgency(site, pair[0], pair[1][IN_FORCE])))
        notes += in_force.pit_notes[pit_id]
        scores = self._scores(site, part_of(progress, 0.5, 1))
        return StageOutlook(site, pit_id, stage, ends, ranked, in_force, scores, notes)

    def _scores(self, site: Snapshot, progress: Progress) -> dict[Item, "Score"]:
        from settlement_gui.prediction.scoring.stages import stage_scores  # the models are slow to import

        tested = self._tested
        if tested is None or not has_same_inputs(tested[0], site):
            tested = self._tested = site, stage_scores(site, progress)
        return tested[1]


def stages_ahead(site: Snapshot, pit_id: int) -> list[Milestone]:
    """Those of the plan in force that have still to end, and are near enough to forecast."""
    built = last_built(site)
    return [
        stage
        for stage in milestones(programme_of(site, pit_id))
        if 0 < (stage.end - built).days <= LONGEST_STAGE_DAYS
    ]


def _ends(site: Snapshot, pit_id: int, stage: Milestone, origin: date) -> tuple[dict[str, date], list[str]]:
    """When each plan ends the stage, and a note on any that does not."""
    ends = {IN_FORCE: stage.end}
    notes = []
    for plan in plan_names(site, pit_id):
        same = stage.among(milestones(programme_of(site, pit_id, plan)))
        if same and 0 < (same.end - origin).days <= LONGEST_STAGE_DAYS:
            ends[plan] = same.end
        else:
            notes.append(
                _("{plan} is left out, since it does not end this stage in the year ahead.").format(plan=plan)
            )
    return ends, notes


def _tells_plans_apart(forecast: SiteForecast, item: Item) -> bool:
    record = forecast.log_records.get(item)
    return record is not None and record.has_helped


def _ending(site: Snapshot, point: Point, forecast: Forecast) -> Ending:
    outlook = Outlook.of(site, point.id, forecast)
    if outlook is None:
        return Ending(forecast, None, False)
    return Ending(forecast, float(outlook.chance[-1]), bool(outlook.is_past))


def _urgency(site: Snapshot, point: Point, ending: Ending) -> tuple[bool, float, float]:
    """A sort key. Those that have still to pass their limit come first."""
    share = site.limit(point.id, site.today).total.share(ending.forecast.movement.value[-1])
    return ending.is_past, -round(ending.chance or 0, 2), -float(share)


def _figures(ending: Ending) -> list[Value]:
    ahead = ending.forecast
    band = [round(float(edge[-1]), 3) for edge in (ahead.value, ahead.lower, ahead.upper)]
    return [*band, None if ending.chance is None else round(ending.chance, 4)]


def _in_words(ending: Ending, sign: int) -> str:
    """With decimals only where the range is narrow enough for them to mean something."""
    ahead = ending.forecast.movement
    edges = sorted(sign * edge[-1] for edge in (ahead.lower, ahead.value, ahead.upper))
    places = 0 if edges[-1] - edges[0] > _COARSE_RANGE else 1
    low, value, high = (f"{edge:z.{places}f}" for edge in edges)
    words = _("{value} ({low} to {high})").format(value=value, low=low, high=high)
    if ending.chance is None or ending.is_past:
        return words
    return f"{words}  {min(ending.chance, _SUREST):.0%}"
