"""One table, with what the file says about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from settlement_gui.domain.readings import Floats
from settlement_gui.domain.works import Weather
from settlement_gui.importing.columns import Column
from settlement_gui.importing.findings import Choices
from settlement_gui.importing.observations import Indices, Observations
from settlement_gui.importing.sign_notes import Signs


@dataclass(frozen=True, eq=False, kw_only=True)
class Extract:
    sheet: str
    form: str
    choices: Choices  # the user's, over those remembered for the form
    is_wanted: bool  # a sheet that was not asked for still tells which pits and totals the file has
    is_export: bool
    observations: Observations
    columns: Mapping[int, Column]
    titles: Sequence[str]  # texts that may name the item, nearest first
    notes: Sequence[str]
    unit: str
    signs: Signs
    weather: Weather | None
    stage: str
    limits: tuple[float | None, float | None]
    closing_total: Floats | None  # by sheet row
    key_places: Indices  # a row and column for each heading, name and date, for the preview
