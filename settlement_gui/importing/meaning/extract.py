"""One table, with what the file says about it."""

from collections.abc import Sequence

from msgspec import Struct

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.language import N_
from settlement_gui.domain.readings import Floats
from settlement_gui.domain.works import Weather
from settlement_gui.importing.choices import Choices
from settlement_gui.importing.files.sheet import SheetLook
from settlement_gui.importing.layout.observations import Observations
from settlement_gui.importing.layout.tables import TableOutline
from settlement_gui.importing.places import Place
from settlement_gui.importing.words.items import items_in


class Evidence(Choice):
    """What a decision rests on."""

    USER = "user", N_("your choice")
    FORMAT = "format", N_("the program's own format")
    HEADING = "heading", N_("the heading")
    CELLS = "cells", N_("the table's own cells")
    TITLE = "title", N_("the text around the table")
    FILE = "file", N_("the rest of the file, or its name")
    LEGEND = "legend", N_("the legend")
    ARITHMETIC = "arithmetic", N_("the table's arithmetic")
    SIZE = "size", N_("the size of the figures")
    HISTORY = "history", N_("the project's earlier readings")
    NAMES = "names", N_("the points' names")
    SHAPE = "shape", N_("the table's shape")
    ASSUMED = "assumed", N_("an assumption")


class Extract(Struct, frozen=True, eq=False, kw_only=True):
    sheet: str
    form: str
    outline: TableOutline
    look: SheetLook
    observations: Observations
    choices: Choices  # the user's, over those remembered for the form
    is_wanted: bool  # a sheet that was not asked for still tells which pits and totals the file has
    is_singled_out: bool  # the user's item is for this sheet, and not for whatever the file leaves open
    is_exact: bool
    is_tentative: bool
    is_reissue: bool  # by its title or its file's name
    titles: Sequence[str]  # texts that may name the item, nearest first
    other_texts: Sequence[Sequence[str]]  # that may name it where those do not: each source's, nearest first
    notes: Sequence[str]
    unit: str
    initial_level: float  # that the head gives for its one point, or NaN
    sign_note: str  # all that the table and the text around it say of signs
    ways: frozenset[str]  # the directions that whole cells of the table name
    adds_up: bool  # its dated figures sum to others beside them, so they are changes
    date_cell: Place | None
    date_evidence: Evidence
    weather: Weather | None
    stage: str
    limit_lines: Sequence[str]
    lines_above: Sequence[str]  # that may call its figures control values, nearest first
    closing_total: Floats | None  # by sheet row

    @property
    def item_title(self) -> str:
        """The nearest that names an item."""
        return next(filter(items_in, self.titles), "")
