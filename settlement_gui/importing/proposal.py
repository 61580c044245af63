"""What importing a file would do, for the preview and the receipt."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import NO_READINGS, Readings
from settlement_gui.domain.site import Point
from settlement_gui.importing.findings import Finding, Request, Weight
from settlement_gui.importing.observations import Figures, Indices


class Understood(NamedTuple):
    """How one table's readings of one item were read."""

    sheet: str
    item: Item
    pits: Sequence[str]
    first: datetime
    last: datetime
    unit: str
    sign: int  # what the file's figures were multiplied by
    reading_count: int
    cells: Figures
    key_places: Indices


@dataclass
class Proposal:
    path: Path
    request: Request
    sheet_names: Sequence[str] = ()
    tables: list[Understood] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    new_points: list[Point] = field(default_factory=list)
    new_count: int = 0
    unchanged_count: int = 0
    revised_from: Readings = NO_READINGS
    revised_to: Readings = NO_READINGS
    point_names: dict[int, str] = field(default_factory=dict)  # of the revised readings
    site_row_count: int = 0  # pits, points and log rows set by a site workbook
    stated_limits: list[ControlValue] = field(default_factory=list)  # offered, never adopted unasked
    is_known_form: bool = False
    edit: Edit | None = None  # none while a question is open

    def of_weight(self, weight: Weight) -> list[Finding]:
        return [finding for finding in self.findings if finding.weight is weight]

    @property
    def needs_no_look(self) -> bool:
        """Safe to import with nobody watching: a known form that raises no doubt and revises nothing."""
        has_doubt = any(
            each.weight is Weight.WARNING or (each.weight is Weight.LEFT_OUT and each.is_of_readings)
            for each in self.findings
        )
        return self.edit is not None and self.is_known_form and not has_doubt and not len(self.revised_to)
