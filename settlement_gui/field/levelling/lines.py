"""A line of levels as it was observed, whatever recorded it."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _

FOOT_M = 0.3048
HEAD_BYTES = 4096  # an instrument's first record is within these, whatever titles stand above it


class Sight(NamedTuple):
    name: str
    staff_m: float
    row: int  # in the file, from 1
    length_m: float | None = None
    stated_m: float | None = None  # the height that the instrument gave an intermediate sight


@dataclass
class SetUp:
    """One standing of the level. A line read back, fore, fore, back has two sights each way."""

    backs: list[Sight] = field(default_factory=list)
    fores: list[Sight] = field(default_factory=list)
    intermediates: list[Sight] = field(default_factory=list)
    stated_m: float | None = None  # the height that the instrument gave the foresight's mark
    stated_row: int = 0

    @property
    def back_m(self) -> float:
        return fmean([sight.staff_m for sight in self.backs])

    @property
    def rise_m(self) -> float:
        return self.back_m - fmean([sight.staff_m for sight in self.fores])


@dataclass
class LevelLine:
    name: str
    set_ups: list[SetUp] = field(default_factory=list)
    start_m: float | None = None  # as typed
    end_m: float | None = None  # the closing mark's known height, as typed
    stated_set_ups: int | None = None  # the instrument's own count

    @cached_property
    def marks(self) -> list[str]:
        """The names of the marks that the staff stood on, from start to end."""
        return [self.set_ups[0].backs[0].name, *(set_up.fores[0].name for set_up in self.set_ups)]

    @cached_property
    def above_start_m(self) -> list[float]:
        """For each of `marks`, as measured."""
        return list(accumulate((set_up.rise_m for set_up in self.set_ups), initial=0.0))

    @property
    def rise_m(self) -> float:
        return self.above_start_m[-1]


class LineRecorder:
    """Gathers an instrument's sights, which come in any order, into set-ups."""

    def __init__(self, name: str, sights_each_way: int) -> None:
        self.line = LevelLine(name)
        self._sights_each_way = sights_each_way
        self._open = SetUp()

    def back(self, sight: Sight, place: int | None = None) -> None:
        self._add(self._open.backs, sight, place)

    def fore(self, sight: Sight, place: int | None = None) -> None:
        self._add(self._open.fores, sight, place)

    def _add(self, sights: list[Sight], sight: Sight, place: int | None) -> None:
        """A sight whose `place` among those of its way is known replaces an earlier one there."""
        if place is not None:
            del sights[place:]
        sights.append(sight)
        del sights[: -self._sights_each_way]  # one too many is a repeat, and the later stands
        if len(self._open.backs) == len(self._open.fores) == self._sights_each_way:
            self.line.set_ups.append(self._open)
            self._open = SetUp()

    def intermediate(self, sight: Sight) -> None:
        """It is read from the standing of the latest backsight."""
        if self._open.backs:
            self._open.intermediates.append(sight)
        elif self.line.set_ups:
            self.line.set_ups[-1].intermediates.append(sight)
        else:
            raise damaged(sight.row)

    def height(self, height_m: float, row: int, name: str) -> None:
        """The typed starting height, or what the instrument made of the sights just read."""
        latest = self._open if self._open.backs else next(reversed(self.line.set_ups), None)
        if latest is None:
            self.line.start_m = height_m
        elif latest.fores and name in ("", latest.fores[-1].name):
            latest.stated_m = height_m
            latest.stated_row = row
        elif latest.intermediates and name == latest.intermediates[-1].name:
            latest.intermediates[-1] = latest.intermediates[-1]._replace(stated_m=height_m)

    @property
    def unfinished_rows(self) -> list[int]:
        return [sight.row for sight in (*self._open.backs, *self._open.fores, *self._open.intermediates)]


class LevelFile(NamedTuple):
    lines: list[LevelLine]
    unused_rows: list[int]  # sights that belong to no whole set-up of a line


def level_file(recorders: list[LineRecorder], stray_rows: list[int]) -> LevelFile:
    lines = [recorder.line for recorder in recorders if recorder.line.set_ups]
    if not lines:
        raise Refusal(_("The file has no line of levels: no backsight with its foresight."))
    unfinished = [row for recorder in recorders for row in recorder.unfinished_rows]
    return LevelFile(lines, sorted(stray_rows + unfinished))


def damaged(row: int) -> Refusal:
    message = _("Row {row} is cut off or damaged. Copy the file from the instrument again.")
    return Refusal(message.format(row=row))


def cut_off(line: str) -> Refusal:
    message = _(
        "The file is cut off in line {line}. End the line on the instrument, and copy the file again."
    )
    return Refusal(message.format(line=line))


def name_in(raw: bytes) -> str:
    """Instruments write ASCII, but Chinese firmware may write GBK."""
    return raw.decode("gb18030", "replace").strip()
