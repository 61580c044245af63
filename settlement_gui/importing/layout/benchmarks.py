"""Tells the rows of benchmarks from those of the points that they stand among."""

import numpy as np

from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.layout.row_kinds import NEARBY
from settlement_gui.importing.places import any_in_row
from settlement_gui.importing.words.names import letters_of
from settlement_gui.importing.words.vocabulary import says


def without_benchmarks(sheet: Sheet, rows: list[int], span: range, side: int) -> list[int]:
    """A series of names is of benchmarks if it comes first under such a title, or if each of its rows says so."""
    words = [text for text in sheet.texts if says("is_benchmark", text)]
    if not words:
        return rows
    series = {row: letters_of(str(sheet.cell(row, side))) for row in rows}
    says_so = any_in_row(sheet.having(words)[:, span.start : span.stop])
    of_points = {letters for row, letters in series.items() if not says_so[row]} or set(series.values())
    for title_row in np.flatnonzero(says_so).tolist():
        (_column, title), *others = sheet.entries(title_row)
        under = [series[row] for row in range(title_row + 1, title_row + 1 + NEARBY) if row in series]
        if not others and says("benchmark_title", str(title)):
            of_points.difference_update(under[:1])
    return [row for row in rows if series[row] in of_points]
