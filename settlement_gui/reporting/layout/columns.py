"""How wide a table's columns are, for every writer."""

import unicodedata
from collections.abc import Callable, Sequence

from settlement_gui.reporting.document import ReportTable

_CAPITAL_EXTRA = 0.3  # of a digit's width
_WIDE_CAPITAL_EXTRA = 0.5
_UNBROKEN_IDEOGRAPHS = 4  # a Chinese heading may wrap after so many


def character_width(text: str) -> float:
    """In widths of a digit, for a writer that has no font to measure."""
    width = len(text) + _CAPITAL_EXTRA * sum(map(str.isupper, text))
    width += _WIDE_CAPITAL_EXTRA * (text.count("M") + text.count("W"))
    if text.isascii():
        return width
    return width + sum(unicodedata.east_asian_width(character) in "WF" for character in text)


def cell_texts(grid: ReportTable, columns: Sequence[int]) -> list[list[str]]:
    return [[grid.text(row[column], column) for column in columns] for row in grid.rows]


def needed_widths(
    headings: Sequence[str], rows: Sequence[Sequence[str]], measure: Callable[[str], float]
) -> list[float]:
    """What each column needs so that no cell wraps, and its heading wraps only between words."""
    boldness = 1.1
    widths = []
    for column, heading in enumerate(headings):
        words = [word if word.isascii() else word[:_UNBROKEN_IDEOGRAPHS] for word in heading.split()]
        lines = {line for row in rows for line in row[column].split("\n")}
        widths.append(max([0, *(measure(word) * boldness for word in words), *map(measure, lines)]))
    return widths


def fitted(needs: Sequence[float], room: float) -> list[float]:
    """Spare room is shared equally. Where there is too little, the widest columns give way and wrap."""
    if sum(needs) <= room:
        spare = (room - sum(needs)) / len(needs)
        return [need + spare for need in needs]
    left = room
    for place, need in enumerate(sorted(needs)):
        widest = left / (len(needs) - place)
        if need > widest:
            break
        left -= need
    return [min(need, widest) for need in needs]
