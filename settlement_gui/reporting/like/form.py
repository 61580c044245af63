"""A firm's form as the importer understood it: which cell holds what, in which unit and sign."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import Enum, auto
from functools import cached_property

from settlement_gui.domain.items import MM_PER_M, Item
from settlement_gui.reporting.like.workbook import Address


class Field(Enum):
    NAME = auto()
    TIME = auto()
    CLOCK = auto()  # beside the date
    PREVIOUS_TIME = auto()
    INTERVAL = auto()  # days since then
    TOTAL = auto()
    STAGE_TOTAL = auto()  # since this stage of the works began
    LEVEL = auto()  # of a force, a crack or a tilt, the reading
    WATER_DEPTH = auto()
    PREVIOUS_TOTAL = auto()
    PREVIOUS_LEVEL = auto()
    CHANGE = auto()
    PREVIOUS_CHANGE = auto()
    RATE = auto()
    INITIAL = auto()
    CARRIED = auto()  # the total from before this stage
    MOUTH = auto()  # the level of a standpipe's top
    REMARK = auto()
    STATE = auto()


@dataclass(frozen=True)
class FormRow:
    point_id: int
    name: str
    time: datetime
    depth_m: float | None
    value: float | None  # the reading that it gives, in the item's unit and stored sign
    cells: Mapping[Field, Address]


@dataclass(frozen=True)
class FormTable:
    sheet: str
    item: Item
    rows: Sequence[FormRow]
    factors: Mapping[Field, float]  # a cell's figure times this is in the item's unit and stored sign
    limit_cells: frozenset[Address] = frozenset()
    unsigned: frozenset[Field] = frozenset()  # some forms give the size of a rate, without its sign

    @cached_property
    def days(self) -> set[date]:
        return {row.time.date() for row in self.rows}

    @property
    def day(self) -> date:
        return max(self.days)

    @property
    def point_ids(self) -> set[int]:
        return {row.point_id for row in self.rows}

    def tolerance(self, field: Field = Field.NAME) -> float:
        """Of a cell's figure or, with no field, of a reading. A form's formulas may round to a hundredth."""
        in_limit_units = 0.0051
        in_item_units = in_limit_units / MM_PER_M if self.item.is_limited_by_change else in_limit_units
        return in_item_units / abs(self.factors.get(field, 1))

    def holes(self) -> list["FormTable"]:
        """A table for each, if it has several."""
        if not self.item.is_by_depth or len(self.point_ids) == 1:
            return []
        return [
            replace(self, rows=[row for row in self.rows if row.point_id == point_id])
            for point_id in sorted(self.point_ids)
        ]

    def column(self, field: Field) -> list[Address]:
        return [row.cells[field] for row in self.rows if field in row.cells]


def whole_items(tables: Sequence[FormTable]) -> list[FormTable]:
    """One table for each item that is spread over several blocks or sheets. Over several, it has no sheet."""
    wholes = []
    for item in dict.fromkeys(table.item for table in tables if not table.item.is_by_depth):
        parts = [table for table in tables if table.item is item]
        if len(parts) > 1 and all(part.factors == parts[0].factors for part in parts):
            sheet = parts[0].sheet if len({part.sheet for part in parts}) == 1 else ""
            wholes.append(replace(parts[0], sheet=sheet, rows=[row for part in parts for row in part.rows]))
    return wholes
