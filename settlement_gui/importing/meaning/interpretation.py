"""How one table's readings of one item are to be read, and why."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from settlement_gui.domain.items import Item
from settlement_gui.domain.readings import Floats
from settlement_gui.importing.layout.observations import Figures, Observations, first_known, median, nothing
from settlement_gui.importing.meaning.extract import Evidence, Extract
from settlement_gui.importing.places import Cells, Flags, Place
from settlement_gui.importing.words.headings import Heading
from settlement_gui.importing.words.marks import CellMark
from settlement_gui.importing.words.roles import READ_IN_ORDER, Role
from settlement_gui.importing.words.sign_notes import Signs, sign_for, signs_in
from settlement_gui.importing.words.units import SIZES, kind_of, scales
from settlement_gui.importing.words.vocabulary import says

LEVELS = (Role.LEVEL, Role.INITIAL, Role.PREVIOUS_LEVEL, Role.MOUTH, Role.WATER_DEPTH)
AGREEMENT_MM = 0.15  # two levels and a total, each rounded to 0.1 mm


class Grounds(Struct, frozen=True):
    """The evidence for each decision."""

    item: Evidence
    roles: Mapping[Role, Sequence[Evidence]]
    unit: Evidence = Evidence.ASSUMED
    sign: Evidence = Evidence.ASSUMED


class Interpretation(Struct, frozen=True, eq=False, dict=True):
    """The reading of an item that is stored as read, such as a force, has the role LEVEL."""

    extract: Extract
    item: Item
    observations: Observations
    figures: Mapping[Role, Figures]  # with the address of each cell
    limits: Sequence[Figures]
    unused: Sequence[Figures]
    grounds: Grounds
    unit: str = ""  # of the totals and changes, or of the readings as read
    other_unit: str = ""  # of the levels beside totals, or of the totals beside readings as read
    sign: int = 1  # what the file's figures are multiplied by

    # Where things stand

    @property
    def sheet(self) -> str:
        return self.extract.sheet

    @property
    def date_cell(self) -> Place | None:
        """Of a table that has one date."""
        return self.extract.date_cell

    @cached_property
    def cells(self) -> Cells:
        """Where each reading stands: in the source's cell, or in another's under a date that lacks that column."""
        found: Cells = self.figures[self.source]
        for other in (self.figures[role] for role in READ_IN_ORDER if role in self.figures):
            exists = found.exists
            if exists.all():
                break
            found = Cells(
                np.where(exists, found.row, other.row), np.where(exists, found.column, other.column)
            )
        return found

    @cached_property
    def is_hidden(self) -> Flags:
        look = self.extract.look
        if not (look.hidden_rows or look.hidden_columns):
            return np.zeros(len(self.observations), bool)
        return np.isin(self.cells.row, list(look.hidden_rows)) | np.isin(
            self.cells.column, list(look.hidden_columns)
        )

    @property
    def is_written(self) -> Flags:
        """Whether each reading's cell holds a figure or a word that stands."""
        marks = self.mark(self.source)
        return ~np.isnan(self.number(self.source)) | ((marks != CellMark.NONE) & (marks < CellMark.STRUCK))

    # What the table has

    @property
    def noted_signs(self) -> Signs:
        return signs_in(self.extract.sign_note, self.item)

    def has(self, *roles: Role) -> bool:
        """Any of them."""
        return not self.figures.keys().isdisjoint(roles)

    @property
    def source(self) -> Role:
        """The quantity that gives the readings."""
        roles = (Role.TOTAL, Role.LEVEL) if self.item.is_total else (Role.LEVEL, Role.TOTAL)
        return next((role for role in roles if role in self.figures), Role.CHANGE)

    @property
    def is_derived(self) -> bool:
        """Its readings are not stated, but worked out from other figures."""
        return not self.has(Role.TOTAL if self.item.is_total else Role.LEVEL)

    @property
    def is_directed(self) -> bool:
        """Its figures took their signs from a column of directions."""
        return self.has(Role.DIRECTION) and self.figures[self.source].has_arrows

    @property
    def runs_on(self) -> bool:
        """It has only levels or changes, so its totals start from those that the project has."""
        if not self.item.is_total or self.has(Role.TOTAL):
            return False
        starts = ((Role.LEVEL, Role.INITIAL), (Role.CHANGE, Role.PREVIOUS_TOTAL))
        return not any(self.has(figure) and self.has(start) for figure, start in starts)

    def heading(self, role: Role) -> Heading:
        return self.figures[role].heading if role in self.figures else Heading()

    def number(self, role: Role) -> Floats:
        """As written."""
        return self.figures[role].number if role in self.figures else nothing(len(self.observations))

    def mark(self, role: Role) -> NDArray[np.int8]:
        return self.figures[role].mark if role in self.figures else np.zeros(len(self.observations), np.int8)

    # The figures in the stored units

    def unit_of(self, role: Role) -> str:
        """Of that column's figures, but for any with a unit of its own."""
        is_main = (role in LEVELS) != (self.item.is_total or self.is_derived)
        if is_main and self.extract.choices.unit == self.unit:
            return self.unit
        stated = self.figures[role].usual_unit if role in self.figures else ""
        if kind_of(stated) == kind_of(self.item.unit):
            return stated
        return self.unit if is_main else self.other_unit

    def converted(self, role: Role, wanted: str) -> Floats:
        unit = self.unit_of(role)
        if role not in self.figures or not unit:
            return nothing(len(self.observations))
        figures = self.figures[role]
        if (
            unit == self.extract.choices.unit
            or not figures.usual_unit
            or (figures.has_one_unit and figures.usual_unit == unit)
        ):
            size = SIZES[wanted].get(unit, np.nan)
            return figures.number if size == 1 else figures.number * size
        return figures.number * scales(wanted, unit)[figures.unit]

    def amount(self, role: Role) -> Floats:
        """In the item's unit and the file's sign."""
        amount = self.converted(role, self.item.unit)
        if role not in self.figures or not self.figures[role].has_arrows:
            return amount
        is_arrowed = self.mark(role) == CellMark.ARROW
        moves_that_way = (self.item.is_vertical or self.is_directed) and role not in LEVELS
        return np.where(is_arrowed, amount * self.sign if moves_that_way else np.nan, amount)

    @property
    def stated_previous(self) -> Floats:
        """The total before each, by the report's own figures, in the stored sign."""
        by_change = self.amount(Role.TOTAL) - self.amount(Role.CHANGE)
        return self.sign * first_known(self.amount(Role.PREVIOUS_TOTAL), by_change)

    def level_m(self, role: Role) -> Floats:
        return self.converted(role, "m") if self.item.is_total else nothing(len(self.observations))

    @cached_property
    def movement_mm(self) -> Floats:
        """By the levels."""
        if not (self.has(Role.LEVEL) and self.has(Role.INITIAL)):
            return nothing(len(self.observations))
        return (self.level_m(Role.LEVEL) - self.level_m(Role.INITIAL)) * 1000

    @cached_property
    def step_mm(self) -> Floats:
        """By the levels, since the previous one."""
        level_m = self.level_m(Role.LEVEL)
        return (
            level_m - first_known(self.level_m(Role.PREVIOUS_LEVEL), self.observations.earlier(level_m))
        ) * 1000

    def is_depth(self, role: Role) -> bool:
        """Whether water is given below the pipe's mouth: by the words, or by growing while the report has it falling."""
        extract = self.extract
        if self.item is not Item.WATER_LEVEL or extract.is_exact or not median(self.number(role)) > 0:
            return False
        if self.has(Role.WATER_DEPTH) and not says("water_depth", self.heading(role).text):
            return False
        cells = {cell for cell, _heading in self.observations.roll.wordings}
        texts = (self.heading(role).text, self.heading(Role.LEVEL).text, *cells, *extract.titles)
        telling = [text for text in texts if says("elevation", text) or says("water_depth", text)]
        telling += [note for note in extract.notes if says("depth_in_note", note)]
        if telling:
            return not says("elevation", telling[0])
        if (
            self.has(Role.MOUTH)
            and self.heading(Role.LEVEL).quantity == "reading"
            and not self.has(Role.TOTAL)
        ):
            return True
        return median(self._stated_rise * (self.number(Role.LEVEL) - self.number(Role.INITIAL))) < 0

    @property
    def _stated_rise(self) -> Floats:
        """Water's total, with up positive. Without a word on the sign, only a negative one is surely a fall."""
        total = self.number(Role.TOTAL)
        if noted := sign_for(self.item, self.noted_signs):
            return noted * total
        is_a_drop = says("water_drop", self.heading(Role.TOTAL).text)
        return -np.abs(total) if is_a_drop else total * (median(total) < 0)
