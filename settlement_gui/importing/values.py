"""Turns a table's figures into readings in the stored unit and sign, and checks them against each other."""

from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import Floats, Readings, Status, end_of
from settlement_gui.importing.findings import Finding, Question, Weight
from settlement_gui.importing.history import History
from settlement_gui.importing.observations import Figures, Mark, Observations
from settlement_gui.importing.report import Extract
from settlement_gui.importing.vocabulary import Role, says

Flags = NDArray[np.bool_]
_MM_PER = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8}
SIZES = {
    "mm": _MM_PER,
    "m": {unit: size / 1000 for unit, size in _MM_PER.items()},
    "kN": {"kN": 1.0, "MN": 1000.0, "t": 9.80665},
    "mm/m": {"mm/m": 1.0, "%": 10.0},
}
# These are stored as read, and every other item as its movement since the start.
_ABSOLUTE = (Item.STRUT_FORCE, Item.ANCHOR_FORCE, Item.WATER_LEVEL, Item.CRACK, Item.TILT)
_POSITIVE_WAYS = {
    Item.WALL_TOP_HORIZONTAL: ("inward", "outward"),
    Item.WALL_DEFLECTION: ("inward", "outward"),
    Item.STRUT_FORCE: ("compression", "tension"),
    Item.ANCHOR_FORCE: ("tension", "compression"),
}
AGREEMENT_MM = 0.15  # two levels and a total, each rounded to 0.1 mm
IMPOSSIBLE_MM = 2000
NEARLY_ALL = 0.9


def noted_sign(item: Item, signs: dict[str, int]) -> int | None:
    """What to multiply by, going by a note."""
    positive, negative = _POSITIVE_WAYS.get(item, ("up", "down") if item.is_vertical else ("", ""))
    return signs.get(positive) or -signs.get(negative, 0) or None


def _agreeing_sign(given: Floats, reference: Floats, least_mm: float) -> int | None:
    """1 or -1 if the figures clearly follow the reference or its opposite."""
    both = ~np.isnan(given) & (np.abs(reference) > least_mm)
    same, opposite = (np.abs(sign * given[both] - reference[both]) for sign in (1, -1))
    for sign, near, far in ((1, same, opposite), (-1, opposite, same)):
        if both.any() and np.median(near) < np.median(far) / 2:
            return sign
    return None


@dataclass(eq=False)
class Part:
    """The observations of one item in one table, on their way to being readings."""

    extract: Extract
    item: Item
    seen: Observations
    findings: list[Finding] = field(default_factory=list)
    unit: str = ""
    sign: int = 1

    def __post_init__(self) -> None:
        self._name_the_quantity()
        self._choose_unit()

    def tell(
        self, weight: Weight, text: str, chosen: Flags | None = None, figures: Figures | None = None
    ) -> None:
        if chosen is None or chosen.any():
            places = () if chosen is None else tuple((figures or self.seen.main).places(chosen))
            self.findings.append(
                Finding(weight, self.extract.sheet, text, places, is_of_readings=chosen is not None)
            )

    @property
    def has_only_levels(self) -> bool:
        """No total, and no initial level to work one out from."""
        return (
            self.item not in _ABSOLUTE
            and not {Role.TOTAL, Role.INITIAL, Role.PREVIOUS_TOTAL} & self.seen.figures.keys()
            and Role.LEVEL in self.seen.figures
        )

    def check_shape(self) -> None:
        seen = self.seen
        if self.item is not Item.WALL_DEFLECTION and len(np.unique(seen.depth_m)) > len(np.unique(seen.who)):
            raise Question(_("The table runs by depth, which only wall deflection does."), "item")
        closing, is_last = self.extract.closing_total, seen.time == seen.time.max()
        if closing is not None and Role.TOTAL in seen.figures:
            last = seen.figures[Role.TOTAL][is_last]
            if _median(np.abs(closing[last.row] - last.number)) > AGREEMENT_MM:
                raise Question(
                    _(
                        "The figures under the dates do not end in the total beside them, so it is unclear what they are."
                    ),
                    "marks",
                    last.places(),
                )

    # Quantity and unit

    def _name_the_quantity(self) -> None:
        """Figures under a date or a point's name may be totals, levels or changes."""
        seen, has = self.seen, self.seen.figures
        if Role.VALUE in has and not (Role.TOTAL in has and self.item not in _ABSOLUTE):
            kinds = ("total_words", "level_words", "change_words", "rate_words")
            said = next(
                (
                    found
                    for title in self.extract.titles
                    if (found := [kind for kind in kinds if says(kind, title)])
                ),
                [""],
            )
            if said == ["rate_words"]:
                seen = seen.renamed(Role.VALUE, Role.RATE)
            elif said[0] == "change_words" and Role.CHANGE not in has:
                seen = seen.renamed(Role.VALUE, Role.CHANGE)
            elif Role.LEVEL not in has and (self.item in _ABSOLUTE or self._looks_like_levels(said[0])):
                seen = seen.renamed(Role.VALUE, Role.LEVEL)
            elif Role.TOTAL not in has:
                seen = seen.renamed(Role.VALUE, Role.TOTAL)
        elif Role.LEVEL in has and not {Role.TOTAL, Role.INITIAL} & has.keys() and self.item not in _ABSOLUTE:
            size = _median(np.abs(has[Role.LEVEL].number))
            if size < 500 and (
                (has[Role.LEVEL].unit == "mm").any()
                or not (self.item.is_vertical or (has[Role.LEVEL].unit == "m").any())
            ):
                seen = seen.renamed(Role.LEVEL, Role.TOTAL).renamed(Role.PREVIOUS_LEVEL, Role.PREVIOUS_TOTAL)
        self.seen = seen

    def _looks_like_levels(self, said: str) -> bool:
        figures, who = self.seen.figures[Role.VALUE], self.seen.who
        unit = self.extract.choices.unit or next(
            (unit for unit in figures.unit[:50] if unit), self.extract.unit
        )
        if not self.item.is_vertical or unit not in ("", "m"):
            return False
        order = np.lexsort((self.seen.time, who))
        steps = np.abs(np.diff(figures.number[order]))[np.diff(who[order]) == 0]
        step, size = _median(steps[steps > 0]), _median(np.abs(figures.number))
        if said == "level_words" or Role.INITIAL in self.seen.figures:
            return not step > 0.02
        return size > 0.3 and (unit == "m" or step < 0.003)

    def _choose_unit(self) -> None:
        role = next(
            (
                each
                for each in ((Role.LEVEL,) if self.item in _ABSOLUTE else ()) + (Role.TOTAL, Role.CHANGE)
                if each in self.seen.figures
            ),
            None,
        )
        if role is None:
            self.unit = self.item.unit
            return
        sizes = SIZES[self.item.unit]
        headed = next((str(unit) for unit in np.unique(self.seen.figures[role].unit) if unit), "")
        self.unit = self.extract.choices.unit or headed
        if self.unit and self.unit not in sizes:
            message = _("{item} cannot be in {unit}.").format(item=self.item.label, unit=self.unit)
            raise Question(message, "item", self.seen.figures[role].places(slice(1)))
        if self.unit:
            return
        total = np.abs(self.seen.number(role))
        ratio = (
            _median(np.abs(self._level_movement_mm()[total > 0]) / total[total > 0])
            if role is Role.TOTAL and self.item.is_vertical
            else np.nan
        )
        if by_levels := next((unit for unit in ("mm", "cm", "m") if 0.8 < ratio / _MM_PER[unit] < 1.25), ""):
            self.unit = by_levels
            self.tell(
                Weight.NOTE,
                _("The heading gives no unit. The levels show it to be {unit}.").format(unit=by_levels),
            )
        elif self.extract.unit in sizes and not (
            self.item is Item.WATER_LEVEL and self.extract.unit == "mm" and _median(total) < 100
        ):
            self.unit = self.extract.unit
        else:
            self.unit = self.item.unit
            self.tell(Weight.NOTE, _("No unit is given, so {unit} was assumed.").format(unit=self.unit))

    def _in_unit(self, role: Role, wanted: str, default: str, is_chosen: bool = False) -> Floats:
        if role not in self.seen.figures:
            return self.seen.number(role)
        figures, sizes = self.seen.figures[role], SIZES[wanted]
        scale = np.full(len(self.seen), sizes[default])
        for unit in () if is_chosen else set(np.unique(figures.unit)) & sizes.keys():
            scale[figures.unit == unit] = sizes[unit]
        return figures.number * scale

    def amount(self, role: Role) -> Floats:
        """A total, a change or a force, in the item's unit and the file's sign."""
        is_water_change = (
            self.item is Item.WATER_LEVEL and role is Role.TOTAL and Role.INITIAL in self.seen.figures
        )
        return self._in_unit(
            role, self.item.unit, self.unit, bool(self.extract.choices.unit) and not is_water_change
        )

    def level_m(self, role: Role) -> Floats:
        if self.item in _ABSOLUTE:
            return np.full(len(self.seen), np.nan)
        stated = [
            unit
            for each in (Role.LEVEL, Role.INITIAL)
            if each in self.seen.figures
            for unit in self.seen.figures[each].unit[:1]
            if unit in _MM_PER
        ]
        return self._in_unit(role, "m", stated[0] if stated else "m" if self.item.is_vertical else "mm")

    def _level_movement_mm(self) -> Floats:
        return (self.level_m(Role.LEVEL) - self.level_m(Role.INITIAL)) * 1000

    # Sign

    def sign_from_file(self, file_signs: dict[str, int]) -> int | None:
        """From the user, a note, or the levels."""
        if self.item.is_vertical and self.extract.choices.down_sign:
            return -self.extract.choices.down_sign
        if noted := noted_sign(self.item, self.extract.signs) or noted_sign(self.item, file_signs):
            return noted
        if not self.item.is_vertical or not {Role.TOTAL, Role.CHANGE} & self.seen.figures.keys():
            return 1
        step_mm = (self.level_m(Role.LEVEL) - self.level_m(Role.PREVIOUS_LEVEL)) * 1000
        by_total = _agreeing_sign(self.amount(Role.TOTAL), self._level_movement_mm(), 0.05)
        return (
            by_total
            or _agreeing_sign(self.amount(Role.CHANGE), step_mm, 0.05)
            or self._sign_from_runs_of_levels()
        )

    def _sign_from_runs_of_levels(self) -> int | None:
        order = np.lexsort((self.seen.time, self.seen.who))
        steps_mm = np.where(
            np.diff(self.seen.who[order]) == 0, np.diff(self.level_m(Role.LEVEL)[order]) * 1000, np.nan
        )
        return _agreeing_sign(np.diff(self.amount(Role.TOTAL)[order]), steps_mm, 0.05)

    def sign_from_history(self, where: Readings, history: History) -> int | None:
        nearest = np.full(len(where), np.nan)
        for known in (history.after(where), history.before(where), history.at(where)):
            nearest = np.where(np.isnan(known.value), nearest, known.value)
        return _agreeing_sign(self.amount(Role.TOTAL), nearest, 0.5)

    # Values

    def readings(self, where: Readings, history: History) -> tuple[Readings, Figures]:
        """The readings that stand, with the cell of each. `where` gives each observation's point, time and depth."""
        before = history.before(where)
        level_m, initial_m = self.level_m(Role.LEVEL), self.level_m(Role.INITIAL)
        source = Role.LEVEL if self.item in _ABSOLUTE and Role.LEVEL in self.seen.figures else Role.TOTAL
        stated = self._absolute() if self.item in _ABSOLUTE else self.sign * self.amount(Role.TOTAL)
        is_bad = self._bad_cells(stated, source, where, before)
        value = np.where(
            np.isnan(stated) & (self.seen.mark(source) == Mark.NONE), self._stand_in(where, before), stated
        )
        value[is_bad] = np.nan
        if self.item is Item.WATER_LEVEL:
            initial_m = self._absolute(Role.INITIAL)
        # Rows of the same table are each other's history too.
        if len(np.unique(where.time)) > 1:
            before = history.including(replace(where, value=value)[~np.isnan(value)]).before(where)
        status = self._status(value, source, before.value)
        keep = ~is_bad & ((status != Status.OK) | ~np.isnan(value))
        self.tell(Weight.LEFT_OUT, _("There is no total, and nothing to work one out from."), ~is_bad & ~keep)
        has_value = np.isin(status, (Status.OK, Status.EXCLUDED))
        value, level_m = (
            np.where(has_value, value.round(6) + 0.0, np.nan),
            np.where(has_value, level_m.round(7), np.nan),
        )
        self._cross_check(np.where(keep, value, np.nan), ~np.isnan(stated), before)
        found = replace(
            where, value=value, status=status, level_m=level_m, initial_level_m=initial_m.round(7)
        )
        return found[keep], (self.seen.figures.get(source) or self.seen.main)[keep]

    def _absolute(self, role: Role = Role.LEVEL) -> Floats:
        """The reading itself, else the initial one and the total, else the total."""
        initial = self._in_unit(
            Role.INITIAL, self.item.unit, self.unit if Role.LEVEL in self.seen.figures else self.item.unit
        )
        value = (
            initial
            if role is Role.INITIAL
            else self.amount(Role.LEVEL)
            if Role.LEVEL in self.seen.figures
            else np.nan_to_num(initial) + self.amount(Role.TOTAL)
        )
        words = " ".join({label.heading for label in self.seen.labels} | set(self.extract.titles[:2]))
        is_depth = (
            self.item is Item.WATER_LEVEL
            and says("water_depth", words)
            and not says("elevation", words)
            and _median(value) > 0
        )
        return -value if is_depth else self.sign * value

    def _stand_in(self, where: Readings, before: Readings) -> Floats:
        """A total from the levels, else from the previous total and the change."""
        if self.item in _ABSOLUTE:
            return np.full(len(where), np.nan)
        level_m, initial_m = self.level_m(Role.LEVEL), self.level_m(Role.INITIAL)
        movement_mm = self._level_movement_mm()
        # A point that was set again starts from a new initial level, and its total runs on.
        is_reset = (np.abs(initial_m - before.initial_level_m) > 1e-6) & (
            np.abs(level_m - before.level_m) * 1000 > np.abs(movement_mm)
        )
        earlier_mm = before.value - (before.level_m - before.initial_level_m) * 1000
        is_running_on = (np.abs(initial_m - before.initial_level_m) <= 1e-6) & (np.abs(earlier_mm) > 1)
        value = movement_mm * (1 if self.item.is_vertical else self.sign) + np.select(
            [is_reset, is_running_on], [before.value, earlier_mm], 0
        )
        is_needed = np.isnan(self.amount(Role.TOTAL))
        self.tell(
            Weight.WARNING,
            _("The initial level has changed, so the point was taken as set again and its total runs on."),
            is_reset & is_needed,
        )
        change = self.sign * self.amount(Role.CHANGE)
        value = np.where(np.isnan(value), self.sign * self.amount(Role.PREVIOUS_TOTAL) + change, value)
        if not {Role.TOTAL, Role.INITIAL, Role.PREVIOUS_TOTAL} & self.seen.figures.keys():
            return self._accumulated(where, before, level_m, change)
        return value

    def _accumulated(self, where: Readings, before: Readings, level_m: Floats, change: Floats) -> Floats:
        """With levels or changes alone, each point runs on from its last known total."""
        value = np.full(len(where), np.nan)
        order = np.lexsort((where.time, where.point_id))
        order = order[~np.isnan((level_m if self.has_only_levels else change)[order])]
        for rows in np.split(order, np.flatnonzero(np.diff(where.point_id[order])) + 1) if len(order) else ():
            last, last_m = before.value[rows[0]], before.level_m[rows[0]]
            if not self.has_only_levels:
                value[rows] = last + np.cumsum(change[rows])
            elif not np.isnan(last_m):
                value[rows] = last + (level_m[rows] - last_m) * 1000
            elif np.isnan(last):
                previous_m = self.level_m(Role.PREVIOUS_LEVEL)[rows[0]]
                value[rows] = (
                    level_m[rows] - (level_m[rows[0]] if np.isnan(previous_m) else previous_m)
                ) * 1000
        if self.has_only_levels:
            self.tell(
                Weight.WARNING,
                _(
                    "There is no total or initial level, so movement is counted from each point's first level."
                ),
                np.isnan(before.value) & (value == 0),
            )
        else:
            self.tell(
                Weight.WARNING,
                _(
                    "Only changes are given. They were added to the last total, which is right only if no report is missing."
                ),
                ~np.isnan(value),
            )
        return value

    def _bad_cells(self, stated: Floats, source: Role, where: Readings, before: Readings) -> Flags:
        roles = (
            [source]
            if source in self.seen.figures
            else [role for role in (Role.LEVEL, Role.CHANGE) if role in self.seen.figures][:1]
        )
        is_unreadable = np.any([self.seen.mark(role) == Mark.UNREADABLE for role in roles], axis=0) & np.ones(
            len(where), bool
        )
        is_unreadable &= ~np.isin(
            self.seen.mark(Role.REMARK), (Mark.BLOCKED, Mark.DESTROYED, Mark.NOT_MEASURED)
        )
        is_bad = np.zeros(len(where), bool)
        for is_so, reason in (
            (is_unreadable, N_("This is an error value, or text that is not clearly a number.")),
            (where.time < np.datetime64("1980"), N_("The date is too long ago to be right.")),
            (where.time > end_of(date.today()), N_("The date is in the future.")),
            (self._is_level(stated, before), N_("This looks like a level in a column of millimetres.")),
            (
                (np.abs(stated) > (IMPOSSIBLE_MM if self.item.unit == "mm" else 1e6)),
                N_("This is too large to be a reading."),
            ),
        ):
            self.tell(Weight.LEFT_OUT, _(reason), is_so & ~is_bad, self.seen.figures.get(source))
            is_bad |= is_so
        return is_bad

    def _is_level(self, total: Floats, before: Readings) -> Flags:
        """A figure that is close to the point's level, or spelled like one, and is not what anything else suggests."""
        if not self.item.is_vertical or self.unit != "mm":
            return np.zeros(len(total), bool)
        raw, movement_mm = self.seen.number(Role.TOTAL), self._level_movement_mm()
        own_m = next(
            (
                m
                for m in (self.level_m(Role.LEVEL), self.level_m(Role.INITIAL), before.level_m)
                if not np.isnan(m).all()
            ),
            before.level_m,
        )
        is_coarse = np.abs(raw - raw.round(2)) < 1e-7
        is_odd = ~is_coarse & ~np.isnan(raw) & (is_coarse.sum() >= 0.6 * (~np.isnan(raw)).sum())
        expected = np.where(np.isnan(movement_mm), before.value, movement_mm)
        if len(np.unique(self.seen.time)) > 1:
            expected = np.where(np.isnan(movement_mm), self._neighbour_in_time(total), expected)
        is_unexpected = np.where(np.isnan(expected), total * _median(total) < 0, np.abs(total - expected) > 3)
        is_spelled_so = (
            is_odd
            & (np.abs(raw - raw.round(5)) < 1e-9)
            & (raw > 0)
            & np.isnan(own_m)
            & is_unexpected
            & ~(np.abs(total - expected) < 5)
        )
        return is_spelled_so | (
            np.where(is_odd, np.abs(raw - own_m) < 0.2, raw == self.seen.number(Role.LEVEL)) & is_unexpected
        )

    def _neighbour_in_time(self, total: Floats) -> Floats:
        """Of each point's previous and next value in this table, the closer."""
        order = np.lexsort((self.seen.time, self.seen.who))
        order = order[~np.isnan(total[order])]
        is_same = np.diff(self.seen.who[order]) == 0
        sides = np.full((2, len(total)), np.inf)
        sides[0, order[1:][is_same]], sides[1, order[:-1][is_same]] = (
            total[order[:-1][is_same]],
            total[order[1:][is_same]],
        )
        closer = np.where(np.abs(sides[0] - total) < np.abs(sides[1] - total), sides[0], sides[1])
        return np.where(np.isinf(closer), np.nan, closer)

    def _status(self, value: Floats, source: Role, previous: Floats) -> NDArray[np.int8]:
        """Yesterday's total beside "covered" or "/" is not a reading. A total that has moved is."""
        seen = self.seen
        marks = np.array([seen.mark(role) for role in (Role.REMARK, source, Role.LEVEL, Role.CHANGE)])
        worded = np.where(marks <= Mark.NOT_MEASURED, marks, 0)
        said = worded[(worded > 0).argmax(axis=0), np.arange(len(seen))]
        is_struck = (marks == Mark.STROKE).any(axis=0)
        stated_previous = self.sign * self.amount(Role.PREVIOUS_TOTAL)
        previous = np.where(np.isnan(stated_previous), previous, stated_previous)
        has_level = ~np.isnan(seen.number(Role.LEVEL)) & (source is not Role.LEVEL)
        has_moved = (
            (np.abs(seen.number(Role.CHANGE)) > 0)
            | (np.abs(value - previous) > 0.005)
            | (np.abs(seen.number(Role.LEVEL) - seen.number(Role.PREVIOUS_LEVEL)) > 0)
        )
        # A first survey has no change to give, and some firms strike out a column that they never use.
        is_first = np.isnan(previous) & ((value == 0) | self._all_at_its_time(is_struck))
        is_unused = (
            (marks[2] == Mark.STROKE)
            & ~np.isnan(seen.number(Role.CHANGE))
            & self._all_at_its_time(marks[2] == Mark.STROKE)
        )
        is_read = ~np.isnan(value) & np.where(
            said > 0, has_moved, ~is_struck | has_moved | has_level | is_first | is_unused
        )
        self.tell(
            Weight.WARNING,
            _("The point is marked as not read, but its value has moved, so it was kept."),
            is_read & ((said > 0) | (marks[2] == Mark.STROKE) & ~is_unused & ~is_first),
        )
        unread = np.where(said > 0, said, np.where(is_struck, Status.NOT_MEASURED, Status.OK))
        return np.where(
            is_read, np.where(marks[0] == Mark.EXCLUDED, Status.EXCLUDED, Status.OK), unread
        ).astype(np.int8)

    def _all_at_its_time(self, flags: Flags) -> Flags:
        return ~np.isin(self.seen.time, self.seen.time[~flags])

    def _cross_check(self, value: Floats, is_stated: Flags, before: Readings) -> None:
        """The report's total is the signed number, so it stands. What disagrees with it is pointed out."""
        if self.item in _ABSOLUTE:
            return
        movement_mm, previous = self._level_movement_mm(), self.sign * self.amount(Role.PREVIOUS_TOTAL)
        change = self.sign * self.amount(Role.CHANGE)
        earlier_mm = before.value - (before.level_m - before.initial_level_m) * 1000
        off_levels = (
            is_stated
            & self.item.is_vertical
            & (np.abs(value - movement_mm) > AGREEMENT_MM)
            & ~(np.abs(value - movement_mm - earlier_mm) <= AGREEMENT_MM)
        )
        implied = np.where(np.isnan(previous), value - change, previous)
        is_flipped = (np.abs(before.value) > 2) & (np.abs(value + before.value) < np.abs(before.value) / 2)
        for is_so, warning in (
            (is_flipped, N_("The sign may be flipped: the total is about the opposite of the previous one.")),
            (off_levels & ~is_flipped, N_("The total does not agree with the levels. The total was used.")),
            (
                np.abs(value - previous - change) > AGREEMENT_MM,
                N_("The previous total and the change do not add up to the total. The total was used."),
            ),
            (
                (np.abs(implied - before.value) > AGREEMENT_MM) & is_stated & ~is_flipped & ~np.isnan(value),
                N_(
                    "The previous total in this report is not the last one in the project. A report may be missing."
                ),
            ),
            (
                (np.abs(value - before.value) > 20) & ~is_flipped,
                N_("This is a jump of more than 20 mm. It was stored as reported."),
            ),
        ):
            self.tell(Weight.WARNING, _(warning), is_so)


def _median(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else np.nan
