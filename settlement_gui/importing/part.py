"""The observations of one item in one table, on their way to being readings."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Floats
from settlement_gui.importing.extract import Extract
from settlement_gui.importing.findings import Finding, Weight
from settlement_gui.importing.observations import Figures, Observations, first_known, median
from settlement_gui.importing.sheets import Flags
from settlement_gui.importing.units import SIZES, kind_of, scales
from settlement_gui.importing.vocabulary import READ_IN_ORDER, Role

# These are stored as read, and every other item as its movement since the start.
ABSOLUTE = (Item.STRUT_FORCE, Item.ANCHOR_FORCE, Item.WATER_LEVEL, Item.CRACK, Item.TILT)
AGREEMENT_MM = 0.15  # two levels and a total, each rounded to 0.1 mm
_MOST_USUAL_MOVEMENT_M = 0.2
_MOST_WATER_M, _MOST_WATER_CHANGE_M = 100, 20


@dataclass(eq=False)
class Part:
    extract: Extract
    item: Item
    seen: Observations  # with every quantity named: see `quantities`
    sign: int = 1  # what the file's figures are multiplied by
    pit_id: int = 0  # of its first point, once it is placed
    findings: list[Finding] = field(default_factory=list)

    def tell(
        self, weight: Weight, text: str, chosen: Flags | None = None, figures: Figures | None = None
    ) -> None:
        """Of the chosen observations, if there are any, or else of the whole."""
        if chosen is None:
            self.findings.append(Finding(weight, self.extract.sheet, text))
        elif chosen.any():
            places = tuple((figures or self.cells).places(chosen))
            self.findings.append(Finding(weight, self.extract.sheet, text, places, is_of_readings=True))

    @property
    def is_absolute(self) -> bool:
        return self.item in ABSOLUTE

    @property
    def is_derived(self) -> bool:
        """Its readings are not stated, but worked out from other figures."""
        return not self.seen.has(Role.LEVEL if self.is_absolute else Role.TOTAL)

    @property
    def runs_on(self) -> bool:
        """It has only levels or changes, so its totals start from those that the project has."""
        return not self.is_absolute and not self.seen.has(Role.TOTAL, Role.INITIAL, Role.PREVIOUS_TOTAL)

    @property
    def source(self) -> Role:
        """The quantity that gives the readings."""
        roles = (Role.LEVEL, Role.TOTAL) if self.is_absolute else (Role.TOTAL, Role.LEVEL)
        return next((role for role in roles if self.seen.has(role)), Role.CHANGE)

    @cached_property
    def cells(self) -> Figures:
        """Where each reading stands: in the source's cell, or in another's under a date that lacks that column."""
        found = self.seen.figures[self.source]
        for other in (self.seen.figures[role] for role in READ_IN_ORDER if self.seen.has(role)):
            if not (exists := found.exists).all():
                row = np.where(exists, found.row, other.row)
                column = np.where(exists, found.column, other.column)
                found = replace(found, row=row, column=column)
        return found

    @cached_property
    def unit(self) -> str:
        """Of the totals, changes or forces: by the user, the heading, the levels, a note, or else the item."""
        role = self.source if self.is_absolute or self.source is Role.TOTAL else Role.CHANGE
        fitting = SIZES[self.item.unit]
        if (stated := self.extract.choices.unit or self.seen.unit(role)) in fitting:
            return stated
        if not self.seen.has(role):
            return self.item.unit
        if shown := self._unit_by_levels():
            message = _("The heading gives no unit. The levels show it to be {unit}.")
            self.tell(Weight.NOTE, message.format(unit=shown))
            return shown
        size, is_water = median(np.abs(self.seen.number(role))), self.item is Item.WATER_LEVEL
        # Water levels are in m and their changes in mm, whatever one note for both may say.
        if self.extract.unit in fitting and not (is_water and role is Role.LEVEL and size < _MOST_WATER_M):
            return self.extract.unit
        assumed = (
            "mm" if is_water and role is not Role.LEVEL and size > _MOST_WATER_CHANGE_M else self.item.unit
        )
        self.tell(Weight.NOTE, _("No unit is given, so {unit} was assumed.").format(unit=assumed))
        return assumed

    def _unit_by_levels(self) -> str:
        if not self.item.is_vertical:
            return ""
        size = np.abs(self.seen.number(Role.TOTAL))
        ratio = median(np.abs(self.movement_mm[size > 0]) / size[size > 0])
        return next((unit for unit in ("mm", "cm", "m") if 0.8 < ratio / SIZES["mm"][unit] < 1.25), "")

    def converted(self, role: Role, wanted: str, default: str) -> Floats:
        if not self.seen.has(role):
            return self.seen.number(role)
        figures = self.seen.figures[role]
        return figures.number * scales(wanted, default)[figures.unit]

    def amount(self, role: Role) -> Floats:
        """A total, a change or a force, in the item's unit and the file's sign."""
        if self.extract.choices.unit:
            return self.seen.number(role) * SIZES[self.item.unit][self.unit]
        return self.converted(role, self.item.unit, self.unit)

    @cached_property
    def _level_unit(self) -> str:
        seen = self.seen
        stated = (seen.unit(role) for role in (Role.LEVEL, Role.INITIAL, Role.PREVIOUS_LEVEL))
        if unit := next((each for each in stated if kind_of(each) == "mm"), ""):
            return unit
        reference = seen.number(Role.INITIAL if seen.has(Role.INITIAL) else Role.PREVIOUS_LEVEL)
        is_in_mm = median(np.abs(seen.number(Role.LEVEL) - reference)) > _MOST_USUAL_MOVEMENT_M
        return "mm" if is_in_mm or not self.item.is_vertical else "m"

    def level_m(self, role: Role) -> Floats:
        if self.is_absolute:
            return np.full(len(self.seen), np.nan)
        return self.converted(role, "m", self._level_unit)

    @cached_property
    def movement_mm(self) -> Floats:
        """By the levels."""
        return (self.level_m(Role.LEVEL) - self.level_m(Role.INITIAL)) * 1000

    @cached_property
    def step_mm(self) -> Floats:
        """By the levels, since the previous one."""
        level_m, previous_m = self.level_m(Role.LEVEL), self.level_m(Role.PREVIOUS_LEVEL)
        return (level_m - first_known(previous_m, self.seen.neighbours(level_m)[0])) * 1000
