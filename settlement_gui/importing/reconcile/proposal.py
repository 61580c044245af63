"""What importing a file would do, for the preview and the receipt."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import NO_READINGS, Floats, Readings
from settlement_gui.domain.site import Point
from settlement_gui.importing.choices import Request
from settlement_gui.importing.convert.proofs import Proof
from settlement_gui.importing.findings import Finding, Weight
from settlement_gui.importing.meaning.interpretation import Interpretation
from settlement_gui.importing.places import Cells
from settlement_gui.importing.words.roles import Role


class Account(NamedTuple):
    """How many of a file's numbers ended in each way."""

    read: int = 0
    checked: int = 0
    keys: int = 0  # dates, depths and names, and the values of a site workbook
    listed: int = 0


class ReadTable(NamedTuple):
    """One table's readings of one item, and how they were read."""

    interpretation: Interpretation
    point_id: NDArray[np.int64]  # of each observation
    value: Floats  # of each, as it would be stored, or NaN
    is_kept: NDArray[np.bool_]  # whether each gave a reading or a status
    pits: Sequence[str]
    first: datetime
    last: datetime
    proofs: Sequence[Proof]

    @property
    def sheet(self) -> str:
        return self.interpretation.sheet

    @property
    def reading_count(self) -> int:
        return int(self.is_kept.sum())

    @property
    def cells(self) -> Cells:
        return self.interpretation.cells.among(slice(None) if self.is_kept.all() else self.is_kept)

    @property
    def source_cells(self) -> list[Cells]:
        """Those that its values were taken or worked out from."""
        table = self.interpretation
        has_value = self.is_kept & ~np.isnan(self.value)
        found = [table.cells.among(slice(None) if has_value.all() else has_value)]
        is_derived = has_value & np.isnan(table.number(Role.TOTAL if table.item.is_total else Role.LEVEL))
        if is_derived.any():
            has_levels = table.has(Role.LEVEL, Role.INITIAL)
            roles = (Role.LEVEL, Role.INITIAL) if has_levels else (Role.CHANGE, Role.PREVIOUS_TOTAL)
            found += [table.figures[role].among(is_derived) for role in roles if table.has(role)]
        return found


@dataclass
class Proposal:
    path: Path
    request: Request
    sheet_names: Sequence[str] = ()
    tables: list[ReadTable] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    account: Account = field(default_factory=Account)
    new_points: list[Point] = field(default_factory=list)
    new_count: int = 0
    unchanged_count: int = 0
    revised_count: int = 0
    revised_from: Readings = NO_READINGS
    revised_to: Readings = NO_READINGS
    point_names: dict[int, str] = field(default_factory=dict)  # of the revised readings
    site_row_count: int = 0  # pits, points and log rows set by a site workbook
    raw_lines: Sequence[str] = ()  # how its raw observations were reduced
    stated_limits: list[ControlValue] = field(default_factory=list)  # offered, never adopted unasked
    level_names: tuple[str, ...] = ()  # the report's own for its three trigger levels
    is_known_form: bool = False
    edit: Edit | None = None  # none while a question holds the whole file back
    candidate: Edit | None = None  # all that could be read, even then, by the likeliest answers

    def of_weight(self, weight: Weight) -> list[Finding]:
        return [finding for finding in self.findings if finding.weight is weight]

    @property
    def is_whole(self) -> bool:
        """Nothing in it waits for an answer."""
        return self.edit is not None and not (
            self.of_weight(Weight.QUESTION) or self.of_weight(Weight.HELD_BACK)
        )

    @property
    def needs_no_look(self) -> bool:
        """Safe to import with nobody watching: a known form that raises no doubt and revises nothing."""
        has_doubt = any(finding.needs_a_look for finding in self.findings)
        return self.edit is not None and self.is_known_form and not has_doubt and not self.revised_count
