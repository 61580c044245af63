"""Phrases that several kinds of report share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

from settlement_gui.domain.alert import Level, State
from settlement_gui.domain.items import Direction, Item
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.limits import Bounds, Limit
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.reporting.content.situation import Situation, by_item

LEVEL_STATES = (State.RED, State.ORANGE, State.YELLOW)
TROUBLED_STATES = (*LEVEL_STATES, State.CANNOT_ASSESS)
_DECIMALS = {"kN": 0, "kPa": 1}
_SIGN_NOTES = {
    Direction.INTO_PIT: N_("Note: positive is into the pit."),
    Direction.COMPRESSION: N_("Note: positive is compression."),
    Direction.TENSION: N_("Note: positive is tension."),
}


def decimals(item: Item) -> int:
    return 0 if item.is_limited_by_change else _DECIMALS.get(item.unit, 2)


def figure(item: Item, amount: float | None) -> float | int | None:
    """For a column that holds several items. An int is printed whole."""
    return round(amount) if amount is not None and not decimals(item) else amount


def amount_text(item: Item, amount: float, is_rate: bool = False) -> str:
    unit = _("{unit}/d").format(unit=item.limit_unit) if is_rate else item.limit_unit
    return f"{amount:z.{decimals(item)}f} {unit}"


def sentences(texts: Iterable[str]) -> str:
    """Chinese puts no space after a full stop."""
    return " ".join(filter(None, texts)).replace("。 ", "。").replace("： ", "：")


def series_of(texts: Sequence[str], most: int = 8) -> str:
    """The first few, and how many there are."""
    if len(texts) <= most + 1:
        return _(", ").join(texts)
    shown = _(", ").join(texts[:most])
    return _("{names} and others, {count} in all").format(names=shown, count=len(texts))


def clauses(texts: Iterable[str]) -> str:
    return _("; ").join(texts)


def named_by_item(situation: Situation, points: Iterable[Point], most: int = 4) -> str:
    """Sites reuse a name between items, so a name never stands without its item."""
    return clauses(
        f"{item.label} {series_of([situation.dated_name(point) for point in group], most)}"
        for item, group in by_item(points).items()
    )


def tally(situation: Situation, points: Iterable[Point]) -> str:
    """How many are in each state but normal."""
    counts = Counter(map(situation.state, points))
    return _(", ").join(
        _("{count} {state}").format(count=counts[state], state=situation.word(state))
        for state in TROUBLED_STATES
        if counts[state]
    )


def worst_state(situation: Situation, points: Iterable[Point]) -> State:
    return min(map(situation.state, points), key=lambda state: state.rank, default=State.CANNOT_ASSESS)


def judgement(situation: Situation, state: State) -> str:
    """The standard asks for "normal" or "abnormal". What cannot be assessed is neither."""
    return _("Abnormal") if state in LEVEL_STATES else situation.word(state)


def project_name(site: Snapshot) -> str:
    simulated = _("(simulated data)") if site.settings.simulated else ""
    return f"{site.settings.title} {simulated}".strip()


def form_title(item: Item) -> str:
    return _("{item} report").format(item=item.label)


def days_text(first: date, last: date) -> str:
    return str(last) if first == last else _("{first} to {last}").format(first=first, last=last)


def sign_note(site: Snapshot, item: Item) -> str:
    if item.is_limited_by_change:
        return _("Note: positive is a rise, negative is a fall.")
    if not item.is_vertical:
        return _(_SIGN_NOTES[item.direction]) if item.direction in _SIGN_NOTES else ""
    if site.settings.settlement_positive:
        return _("Note: positive is settlement, negative is heave.")
    return _("Note: negative is settlement, positive is heave.")


def control_value(bounds: Bounds, amount: float | None) -> float | None:
    """The one on the side of zero where the amount lies."""
    limit = bounds.facing(amount or 0)
    return None if limit == float("inf") else float(limit)


def trigger_levels(situation: Situation, points: Sequence[Point]) -> list[str]:
    """A line for each set of levels among one item's points."""
    by_limit = defaultdict(list)
    for point in points:
        by_limit[situation.site.limit(point.id, situation.brief.last)].append(situation.name(point))
    names: dict[str, list[str]] = defaultdict(list)
    for limit, group in by_limit.items():
        names[_levels_text(situation, points[0].item, limit)] += group
    if len(names) == 1:
        return list(names)
    return [
        _("{label}: {text}").format(label=series_of(group, 6), text=text) for text, group in names.items()
    ]


def _levels_text(situation: Situation, item: Item, limit: Limit) -> str:
    def ladder(levels: dict[Level, Bounds]) -> str:
        return _(", ").join(
            f"{situation.word(level)} {_bounds_text(levels[level])}"
            for level in Level
            if level in levels and levels[level].is_set
        )

    texts = []
    if total := ladder(limit.total_levels):
        texts.append(_("{levels} {unit}").format(levels=total, unit=item.limit_unit))
    if rate := ladder(limit.rate_levels):
        texts.append(_("rate {levels} {unit}/d").format(levels=rate, unit=item.limit_unit))
    if limit.minimum > float("-inf"):
        texts.append(_("at least {amount:g} {unit}").format(amount=limit.minimum, unit=item.unit))
    if limit.maximum < float("inf"):
        texts.append(_("at most {amount:g} {unit}").format(amount=limit.maximum, unit=item.unit))
    return clauses(texts) or _("none set")


def _bounds_text(bounds: Bounds) -> str:
    if bounds.below == bounds.above or bounds.above == float("inf"):
        return f"{bounds.below:g}"
    if bounds.below == float("inf"):
        return _("{above:g} up").format(above=bounds.above)
    return _("{below:g} ({above:g} up)").format(below=bounds.below, above=bounds.above)
