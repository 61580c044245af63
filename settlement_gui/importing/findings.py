"""What an import has to tell the user."""

from collections.abc import Iterable
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import N_
from settlement_gui.importing.places import NO_CELLS, Cells, Place

LOOSE_FIGURES = N_("These figures are in no row or column of readings.")


class Weight(Enum):
    QUESTION = auto()  # the sheet cannot be imported until it is answered
    HELD_BACK = auto()  # some points wait for an answer, and the rest is imported
    LEFT_OUT = auto()
    WARNING = auto()  # imported, but worth a look
    NOTE = auto()


class Finding(Struct, frozen=True, eq=False):
    weight: Weight
    sheet: str
    text: str
    cells: Cells = NO_CELLS
    option: str = ""  # the field of Choices that answers a question
    near_misses: tuple[tuple[str, str], ...] = ()  # new names, each with the known one that it resembles
    is_of_readings: bool = False  # as against a cover sheet or a row of maxima, which every day's report has

    @property
    def where(self) -> str:
        return " ".join(filter(None, (self.sheet, str(self.cells))))

    @property
    def needs_a_look(self) -> bool:
        if self.weight is Weight.LEFT_OUT:
            return self.is_of_readings
        return self.weight is not Weight.NOTE


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """Those that say the same of one sheet, as one."""
    alike: dict[tuple[Weight, str, str], list[Finding]] = {}
    for finding in findings:
        alike.setdefault((finding.weight, finding.sheet, finding.text), []).append(finding)
    return [
        replace(first, cells=Cells.joined(finding.cells for finding in (first, *rest))) if rest else first
        for first, *rest in alike.values()
    ]


class Question(Refusal):
    """The file leaves something open that must not be guessed."""

    def __init__(self, text: str, option: str, places: Iterable[Place] = ()) -> None:
        super().__init__(text)
        self.option = option
        self.cells = Cells.of(places)

    def about(self, sheet: str) -> Finding:
        return Finding(Weight.QUESTION, sheet, str(self), self.cells, self.option)
