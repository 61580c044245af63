"""What the default forecast assumes, in words."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, listed
from settlement_gui.domain.programme import USUAL_LIFT_M, Activity
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import Stage
from settlement_gui.prediction.forecast.fronts import spans_in_force
from settlement_gui.prediction.forecast.inputs import LONGEST_SILENCE_DAYS, Inputs

_WEEK_DAYS = 7
_NOTICEABLE_M = 0.05  # less is the rounding of a depth
_NOTICEABLY_FASTER = 1.1  # times the fastest week's digging so far


class Note(NamedTuple):
    """Something that a model assumed or lacked."""

    words: str  # with {pits} where it names them
    pit_ids: Sequence[int] = ()  # none if it holds for the whole site

    def text(self, site: Snapshot, pit_ids: Sequence[int]) -> str:
        return self.words.replace("{pits}", listed([site.pits[pit_id].name for pit_id in pit_ids]))


def notes_by_pit(site: Snapshot, notes: Sequence[Note]) -> dict[int, list[str]]:
    return {
        pit_id: [note.text(site, [pit_id]) for note in notes if pit_id in note.pit_ids or not note.pit_ids]
        for pit_id in site.pits
    }


def at_rest_note(items: Iterable[Item]) -> str:
    message = _(
        "{item}: following the trend has not beaten “no change” on this site, so the forecast stays near the last reading unless a point is clearly on the move."
    )
    return message.format(item=" · ".join(item.label for item in items))


def plan_notes(inputs: Inputs, today: int, days: int) -> Iterator[Note]:
    """`today` is the origin's place in the calendar."""
    origin = inputs.calendar[today].item()
    schedules = inputs.fronts.schedules
    is_planned = inputs.is_planned(origin)
    has_later_works = np.array([schedule.last_day > origin for schedule in schedules])
    if not has_later_works.any():
        yield Note(
            _(
                "No plan is entered, so the works are assumed to go on affecting the ground as they have lately."
            )
        )
        return
    past = slice(today + 1)
    ahead = slice(today + 1, today + days + 1)
    depths_m = np.array([schedule.depth_m for schedule in schedules])
    weekly_m = np.zeros_like(depths_m)
    weekly_m[:, _WEEK_DAYS:] = depths_m[:, _WEEK_DAYS:] - depths_m[:, :-_WEEK_DAYS]
    is_striking = np.array([schedule.is_at("brace_removal", Stage.ONGOING) for schedule in schedules])
    is_struck = np.array([schedule.is_at("brace_removal", Stage.FINISHED) for schedule in schedules])

    ends_early = np.array([schedule.last_day < origin + timedelta(days) for schedule in schedules])
    is_deeper = _most(depths_m[:, ahead]) > _most(depths_m[:, past]).max() + _NOTICEABLE_M
    is_faster = (
        _most(weekly_m[:, ahead]) > _most(weekly_m[:, past]).max() * _NOTICEABLY_FASTER + _NOTICEABLE_M
    )
    strikes_first = is_striking[:, ahead].any(axis=1) & ~(is_striking | is_struck)[:, past].any()
    spans = spans_in_force(inputs.site)
    lacks_depth = [
        any(span.activity is Activity.DIG and span.depth_m is None for span in spans[pit_id])
        for pit_id in inputs.fronts.pit_ids
    ]
    is_watched = np.zeros(len(schedules), bool)  # a pit that is finished, or not yet begun, needs no word
    is_read_lately = ~np.isnan(inputs.panel.values[:, past][:, -LONGEST_SILENCE_DAYS - 1 :]).all(axis=1)
    is_watched[inputs.fronts.of[is_read_lately]] = True
    lift_assumed = _("In {pits}, a lift with no depth is taken to be {lift:g} m.").format(
        pits="{pits}", lift=USUAL_LIFT_M
    )
    for holds, message in (
        (
            ~has_later_works,
            _("No plan for {pits}: the works there are assumed to go on as they have lately."),
        ),
        (
            has_later_works & ~is_planned,
            _("The plan for {pits} is not used, because the depth dug so far is not given."),
        ),
        (
            is_planned & ends_early,
            _(
                "The plan for {pits} ends within the forecast, and the works are assumed to stand still after it."
            ),
        ),
        (
            is_planned & is_deeper,
            _("The plan for {pits} digs deeper than this site has been, so its effect is extrapolated."),
        ),
        (
            is_planned & is_faster,
            _("The plan for {pits} digs faster than this site has, so its effect is extrapolated."),
        ),
        (
            is_planned & strikes_first,
            _(
                "The plan for {pits} removes struts, which this site has not done yet, so its effect is assumed."
            ),
        ),
        (is_planned & lacks_depth, lift_assumed),
    ):
        pit_ids = dict.fromkeys(np.compress(holds & is_watched, inputs.fronts.pit_ids).tolist())
        if pit_ids:
            yield Note(message, list(pit_ids))


def _most(by_day: Floats) -> Floats:
    return np.nan_to_num(by_day).max(axis=1, initial=0)
