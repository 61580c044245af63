"""What the default forecast assumes about the works, in words."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta

import numpy as np

from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import EXCAVATION_FIELDS, STAGE_FIELDS, Stage
from settlement_gui.prediction.schedule import Schedule


def last_works_day(site: Snapshot, pit_id: int) -> date:
    """The last day for which the log or the plan says anything of the works."""
    rows = reversed(site.log.get(pit_id, ()))
    return next(
        (
            row.day
            for row in rows
            if any(getattr(row, name) is not None for name in (*EXCAVATION_FIELDS, *STAGE_FIELDS))
        ),
        date.min,
    )


def plan_notes(
    site: Snapshot,
    schedules: Mapping[int, Schedule],
    ends: Mapping[int, date],
    origin: date,
    today: int,
    days: int,
) -> Iterator[str]:
    """`ends` has each pit's `last_works_day`, and `today` is the origin's place in the schedules."""
    planned = [pit_id for pit_id, end in ends.items() if end > origin]
    if not planned:
        yield _(
            "No plan is entered, so the works are assumed to go on affecting the ground as they have lately."
        )
        return
    past, ahead = slice(today + 1), slice(today + 1, today + days + 1)

    def weekly_m(schedule: Schedule) -> np.ndarray:
        return (
            schedule.depth_m - np.concatenate([np.full(7, np.nan), schedule.depth_m])[: len(schedule.depth_m)]
        )

    def most(values: np.ndarray) -> float:
        return float(np.nan_to_num(values).max(initial=0))

    deepest_m = max(most(each.depth_m[past]) for each in schedules.values())
    fastest_m = max(most(weekly_m(each)[past]) for each in schedules.values())
    has_struck = any(
        each.is_at("brace_removal", Stage.ONGOING)[past].any()
        or each.is_at("brace_removal", Stage.FINISHED)[past].any()
        for each in schedules.values()
    )
    for message, pit_ids in (
        (
            _("No plan for {pits}: the works there are assumed to go on as they have lately."),
            [each for each in ends if each not in planned],
        ),
        (
            _(
                "The plan for {pits} ends within the forecast, and the works are assumed to stand still after it."
            ),
            [each for each in planned if ends[each] < origin + timedelta(days)],
        ),
        (
            _("The plan for {pits} digs deeper than this site has been, so its effect is extrapolated."),
            [each for each in planned if most(schedules[each].depth_m[ahead]) > deepest_m + 0.05],
        ),
        (
            _("The plan for {pits} digs faster than this site has, so its effect is extrapolated."),
            [each for each in planned if most(weekly_m(schedules[each])[ahead]) > fastest_m * 1.1 + 0.05],
        ),
        (
            _(
                "The plan for {pits} removes struts, which this site has not done yet. The forecast cannot allow for it."
            ),
            [
                each
                for each in planned
                if not has_struck and schedules[each].is_at("brace_removal", Stage.ONGOING)[ahead].any()
            ],
        ),
    ):
        if pit_ids:
            yield message.format(pits=", ".join(site.pits[each].name for each in pit_ids))
