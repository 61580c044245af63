"""What stands in a cell in place of a figure."""

import re
from enum import IntEnum

from settlement_gui.domain.readings import Status
from settlement_gui.importing.words.vocabulary import WORDS, first_said, folded, pattern, remembered, says

_FOOTNOTE = re.compile(r"^([*†※]+) ?(\w.*)")
_MOST_SPARE_LETTERS = 4
_MARK_AND_MEANING = re.compile(
    r"""(?<![^\s,;:，；：。.、])["“(（「]?([^\s\d,;:，；：。"“”()（）「」]{1,5}?)["”)）」]? ?(?:[=:：]|表示|代表|为) ?+"""
    r"(?!\S+ ?=)((?:[^\s,;，；。]| (?! |\S+ ?=))+)"
)


class CellMark(IntEnum):
    """The first six are the statuses."""

    NONE = Status.OK
    BLOCKED = Status.BLOCKED
    DESTROYED = Status.DESTROYED
    NOT_MEASURED = Status.NOT_MEASURED
    EXCLUDED = Status.EXCLUDED
    UNREADABLE = Status.UNREADABLE
    STROKE = 6  # "/" or "-": not measured, or simply nothing to put here
    RESET = 7  # a remark that the point was set again
    STRUCK = 8  # a figure that is struck through
    UNCALCULATED = 9  # a formula with no stored value
    ARROW = 10  # a figure with its direction, which no convention of signs changes
    UP = 11  # these four stand in a column of directions
    DOWN = 12
    INWARD = 13
    OUTWARD = 14


@remembered
def status_in(text: str) -> Status | None:
    """Why a point was not read, if the text says. "Covered, since restored" says nothing."""
    name = None if says("restored", text) else first_said("status", text)
    return Status[name.upper()] if name else None


@remembered
def marks_explained_in(text: str) -> list[tuple[str, str]]:
    """Each mark that it gives a status to, with its words for that."""
    found = [*_MARK_AND_MEANING.findall(text), *_FOOTNOTE.findall(text)]
    return [(mark, meaning) for mark, meaning in found if status_in(meaning)]


def is_mark(text: str) -> bool:
    """Whether the text stands in place of a figure, as "/" and "covered" do."""
    return _is_stroke(text) or status_in(text) is not None


@remembered
def mark_of(cell: object, is_remark: bool) -> CellMark:
    """Of a filled cell that is not a number."""
    text = cell if isinstance(cell, str) else ""
    if status := status_in(text):
        return CellMark(status)
    if is_remark:
        return CellMark.RESET if says("reset", text) else way_in(cell)
    return CellMark.STROKE if _is_stroke(text) else CellMark.UNREADABLE


def _is_stroke(text: str) -> bool:
    return says("empty_mark", text) or says("no_figure", text)


@remembered
def way_named(cell: object) -> str:
    """The direction that a cell gives, if it says little else, as "Towards the pit" does."""
    way = first_said("direction", cell) if isinstance(cell, str) else None
    if not way:
        return ""
    rest = pattern(way, "direction").sub("", folded(str(cell)))
    return way if len(rest) <= _MOST_SPARE_LETTERS else ""


def way_in(cell: object) -> CellMark:
    """Of movement."""
    return CellMark.__members__.get(way_named(cell).upper(), CellMark.NONE)


def is_ditto(cell: object) -> bool:
    return isinstance(cell, str) and cell.lower() in WORDS["words"]["dittos"]
