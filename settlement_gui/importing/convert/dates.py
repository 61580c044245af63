"""Judges each date against its neighbours, the project and the clock."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import lru_cache
from itertools import pairwise, permutations

import numpy as np

from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import DAY, Floats, Times, day_of, end_of
from settlement_gui.importing.convert.conversion import Conversion
from settlement_gui.importing.findings import Question, Weight
from settlement_gui.importing.layout.observations import Observations
from settlement_gui.importing.meaning.extract import Evidence, Extract
from settlement_gui.importing.places import Flags
from settlement_gui.importing.words.roles import Role

_EARLIEST = np.datetime64("1980")
_LATEST = np.datetime64("2200")
_ROUNDING_MM = 0.011
_LEAST_WITNESSES = 2
_CLOCK_ERROR = timedelta(1)  # which a time zone explains
_MOST_CLOCK_ERROR = timedelta(7)  # that is believed, of readings that follow on from others
_LEAST_JUMP_DAYS = 25  # under a month, so that a wrong month is a jump
_LONGEST_USUAL_STEP_DAYS = 45
_MOST_STRAYS = 15  # in a row: a spreadsheet turns up to twelve days of a month round
_YEAR_DAYS = 365.25
_MOSTLY = 0.6
_OUT_OF_STEP = N_("The date is out of step with those beside it. Its year or month may be mistyped.")


def wrong_dates(conversion: Conversion, value: Floats) -> Flags:
    """Observations that are left out for their dates."""
    table = conversion.table
    time = table.observations.time
    is_wrong = time < _EARLIEST
    conversion.tell(Weight.LEFT_OUT, _("The date is too long ago to be right."), is_wrong)
    if table.extract.date_evidence is Evidence.USER:
        return is_wrong
    faults = [(_is_in_future(conversion, value), N_("The date is in the future."))]
    if table.observations.is_one_time:
        _require_likely_year(conversion)
        _require_fresh_date(conversion, value)
        if table.extract.form in conversion.known.stray_times:
            faults.append((np.isin(time, conversion.known.stray_times[table.extract.form]), _OUT_OF_STEP))
    elif not table.extract.is_exact:
        faults.append((_is_stray(table.observations), _OUT_OF_STEP))
    for is_so, reason in faults:
        conversion.tell(Weight.LEFT_OUT, _(reason), is_so & ~is_wrong)
        is_wrong |= is_so
    return is_wrong


def _is_in_future(conversion: Conversion, value: Floats) -> Flags:
    """A laptop's clock may be behind. Readings a little ahead of it stand if they go on from others, and have moved."""
    time = conversion.table.observations.time
    today = conversion.known.today
    is_ahead = time > end_of(today)
    if not is_ahead.any():
        return is_ahead
    days = conversion.known.project_days()
    is_clock_behind = bool(days) and days[-1] > today + _MOST_CLOCK_ERROR
    if is_clock_behind:
        return time > end_of(days[-1] + timedelta(_LONGEST_USUAL_STEP_DAYS))
    last = max([*days[-1:], *map(day_of, np.sort(time[~is_ahead])[-1:])], default=None)
    follows_on = last is not None and last >= today - _MOST_CLOCK_ERROR
    is_within = time <= end_of(today + (_MOST_CLOCK_ERROR if follows_on else _CLOCK_ERROR))
    has_moved = (value != 0) & (value != conversion.previous(value)) & ~np.isnan(value)
    is_believed = is_ahead & is_within & np.isin(time, time[has_moved])
    message = _("The date is ahead of this computer's clock. The readings were stored: check both.")
    conversion.tell(Weight.WARNING, message, is_believed)
    return is_ahead & ~is_believed


def _require_likely_year(conversion: Conversion) -> None:
    """A report that would follow on from the others, or from the project's last reading, but for its year."""
    day = day_of(conversion.table.observations.time[0])
    places = filter(None, [conversion.table.date_cell])
    if conversion.table.extract.is_exact:
        return
    if likelier := conversion.known.likelier_days.get(day):
        message = _(
            "The report is dated {dated}, far from the others, among which it would fit as {likelier}."
        )
        raise Question(message.format(dated=day, likelier=likelier), "date", places)
    if conversion.known.history or not (days := conversion.known.project_days()):
        return
    years, rest = divmod((day - days[-1]).days, _YEAR_DAYS)
    if years and not days[0] <= day <= days[-1] and rest <= _MOST_CLOCK_ERROR.days:
        message = _("The report is dated {dated}, whole years from the project's last reading, of {last}.")
        raise Question(message.format(dated=day, last=days[-1]), "date", places)


def _require_fresh_date(conversion: Conversion, value: Floats) -> None:
    """A report that goes on from the project's latest totals is later than they are, whatever its cell still says."""
    table = conversion.table
    history = conversion.known.history
    if not (table.has(Role.TOTAL) and table.item.is_total and history.reaches(conversion.where.time[0])):
        return
    latest = history.before(replace(conversion.where, time=np.full_like(conversion.where.time, _LATEST)))
    stated = table.stated_previous
    is_telling = (latest.time >= conversion.where.time) & (np.abs(value - stated) > _ROUNDING_MM)
    is_telling &= ~(np.abs(stated - conversion.before.value) <= _ROUNDING_MM)
    goes_on = np.abs(stated - latest.value) <= _ROUNDING_MM
    if is_telling.sum() >= _LEAST_WITNESSES and goes_on[is_telling].all():
        message = _("The report is dated {dated}, but its previous totals are the project's of {last}.")
        days = day_of(conversion.where.time[0]), day_of(latest.time[is_telling].max())
        raise Question(message.format(dated=days[0], last=days[1]), "date", filter(None, [table.date_cell]))


def likelier_days(files: Iterable[Sequence[Extract]]) -> dict[date, date]:
    """The few one-day reports that stand far from the rest and would join them in another year, with that day."""
    by_file = [
        {day_of(extract.observations.time[0]) for extract in extracts if extract.observations.is_one_time}
        for extracts in files
    ]
    days = sorted({day for own in by_file if len(own) == 1 for day in own})
    runs: list[list[date]] = []
    for day in days:
        if not runs or (day - runs[-1][-1]).days > _LONGEST_USUAL_STEP_DAYS:
            runs.append([])
        runs[-1].append(day)
    likelier: dict[date, date] = {}
    for few, many in permutations(runs, 2):
        is_lone = len(few) == 1 and (len(many) > 1 or len(days) == 2)
        if is_lone or len(few) <= min(len(many) / 2, _MOST_STRAYS):
            likelier |= _moved_to_join(few, many)
    return likelier


def _moved_to_join(few: Sequence[date], many: Sequence[date]) -> dict[date, date]:
    """By whole years. Several must fill a gap or go on from an end: another season's surveys fall in between."""
    step = max([_MOST_CLOCK_ERROR, *(later - day for day, later in pairwise(many))])
    for year in range(many[0].year - 1, many[-1].year + 2):
        moved = [date(day.year + year - few[0].year, day.month, 1) + timedelta(day.day - 1) for day in few]
        is_near = many[0] - step <= moved[-1] and moved[0] <= many[-1] + step
        is_among_others = len(few) > 1 and any(moved[0] <= day <= moved[-1] for day in many)
        if is_near and not is_among_others and year != few[0].year:
            return dict(zip(few, moved, strict=True))
    return {}


def stray_times(extracts: Sequence[Extract]) -> dict[str, Times]:
    """For each form, those of a file's tables of one survey each, judged in the order that the file has them."""
    by_form = defaultdict(list)
    for extract in extracts:
        if extract.observations.is_one_time:
            by_form[extract.form].append(extract.observations.time[0])
    runs = {form: np.array(list(dict.fromkeys(times))) for form, times in by_form.items()}
    return {
        form: run[_strays(tuple(((run - run[0]) / DAY).tolist()))]
        for form, run in runs.items()
        if len(run) > 1
    }


def _is_stray(observations: Observations) -> Flags:
    """Each series is judged in the order that the sheet has it."""
    order = np.argsort(observations.series, kind="stable")
    days = (observations.time[order] - observations.time[0]) / DAY
    series = observations.series[order]
    is_jump = (np.abs(np.diff(days)) > _LEAST_JUMP_DAYS) & (np.diff(series) == 0)
    is_stray = np.zeros(len(order), bool)
    for jumping in np.unique(series[1:][is_jump]):
        rows = slice(series.searchsorted(jumping), series.searchsorted(jumping, "right"))
        is_stray[order[rows]] = _strays(tuple(days[rows].tolist()))
    return is_stray


@lru_cache(maxsize=64)  # a table's points mostly share their dates
def _strays(days: tuple[float, ...]) -> list[bool]:
    """Outwards both ways from the longest steady run."""
    steps = np.diff(days)
    steps_made = steps[steps != 0]
    direction = np.sign(np.median(steps_made))
    usual = float(np.quantile(np.abs(steps_made), 0.4))
    if (
        len(steps_made) < 3
        or np.mean(np.sign(steps_made) == direction) < _MOSTLY
        or usual > _LONGEST_USUAL_STEP_DAYS
    ):
        return [False] * len(days)
    near = 3 * usual + 3
    breaks = np.flatnonzero((steps * direction < 0) | (steps * direction > near)) + 1
    starts = [0, *breaks.tolist()]
    anchor = starts[int(np.diff([*starts, len(days)]).argmax())]
    onwards = _strays_onwards([day * direction for day in days[anchor:]], usual, near)
    backwards = _strays_onwards([-day * direction for day in days[anchor::-1]], usual, near)
    return backwards[:0:-1] + onwards


def _strays_onwards(days: list[float], usual: float, near: float) -> list[bool]:
    """A date is stray if the run comes back from it, or if it would follow on in another year."""
    strays = [False]
    last = days[0]
    for place, day in enumerate(days[1:], 1):
        gap = day - last
        years = round(gap / _YEAR_DAYS)
        later = enumerate(days[place + 1 : place + 1 + _MOST_STRAYS], 1)
        if abs(gap) <= max(near, _LEAST_JUMP_DAYS):
            strays.append(False)
            last = day
        elif years and -1 <= gap - years * _YEAR_DAYS <= near:
            strays.append(True)
            last = day - years * _YEAR_DAYS - 1
        elif any(
            0 <= other - last <= near + usual * (count + sum(strays[-_MOST_STRAYS:]))
            and not last < day <= other
            for count, other in later
        ):
            strays.append(True)
        else:
            strays.append(False)
            last = day
    return strays
