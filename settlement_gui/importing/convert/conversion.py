"""One table on its way to being readings: what is known about it, and what has been found."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date

import numpy as np
from msgspec import Struct, field

from settlement_gui.domain.readings import Correction, Floats, Readings, Times
from settlement_gui.domain.survey import Constants
from settlement_gui.importing.findings import Finding, Weight
from settlement_gui.importing.forms import Precedents
from settlement_gui.importing.history import History
from settlement_gui.importing.meaning.calendar import ProjectDays
from settlement_gui.importing.meaning.interpretation import Interpretation
from settlement_gui.importing.places import Cells, Flags, Indices


class Background(Struct, frozen=True):
    """What the project and the file give to every table."""

    history: History
    precedents: Precedents  # added to as tables are read
    corrections: Sequence[Correction]
    constants: Callable[[int], Constants]
    project_days: ProjectDays
    today: date  # by the clock, or by when the file was saved if that is later
    stray_times: Mapping[str, Times]  # of whole tables, by form
    likelier_days: Mapping[date, date]  # for reports whose year is out of step with the other files'
    is_known_form: bool


class Conversion(Struct, eq=False):
    table: Interpretation
    where: Readings  # the point, time and depth of each observation
    known: Background
    before: Readings  # the project's last value before each
    findings: list[Finding] = field(default_factory=list)
    new_corrections: list[Correction] = field(default_factory=list)
    old_corrections: list[Correction] = field(default_factory=list)  # that the new ones replace

    def tell(
        self, weight: Weight, text: str, chosen: Flags, cells: Cells | None = None, option: str = ""
    ) -> None:
        """Of the chosen observations, if there are any."""
        if np.count_nonzero(chosen):
            found = (self.table.cells if cells is None else cells).among(chosen)
            self.findings.append(Finding(weight, self.table.sheet, text, found, option, is_of_readings=True))

    def constant(self, name: str) -> Floats:
        """Of each observation's point, or NaN."""
        point_ids, codes = np.unique(self.where.point_id, return_inverse=True)
        values = [getattr(self.known.constants(point_id), name) for point_id in point_ids.tolist()]
        return np.array(values, float)[codes]

    def series(self, figures: Floats) -> list[Indices]:
        """The rows that have a figure, for each point and depth, in time order."""
        observations = self.table.observations
        order = observations.in_order[~np.isnan(figures[observations.in_order])]
        starts = np.flatnonzero(np.diff(observations.series[order])) + 1
        return np.split(order, starts) if len(order) else []

    def previous(self, values: Floats) -> Floats:
        """The value before each, in this table or in the project, whichever is the later."""
        observations = self.table.observations
        if observations.is_one_time:
            return self.before.value
        rows = observations.previous(values)
        is_in_table = (rows >= 0) & ~(self.before.time > observations.time[rows])
        return np.where(is_in_table, values[rows], self.before.value)
