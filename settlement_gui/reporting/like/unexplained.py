"""The last rule for what stands around a form's tables: it stays only if it is known not to belong to the day.

Any other figure, point's name or account of movement gives way to a mark, for the engineer to fill in.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from settlement_gui.reporting.like.dates import dates_in
from settlement_gui.reporting.like.form import Field, FormTable
from settlement_gui.reporting.like.labels import MASK
from settlement_gui.reporting.like.words import pattern, says
from settlement_gui.reporting.like.workbook import Address, Splice

# Text, so that a formula which needs the figure fails, where it would take an empty cell for zero.
UNKNOWN = "[?]"

_CLAUSE = re.compile(r"(?:(?!\s{2}|\.\s)[^。；;\n])+")
_CODE = (
    r"(?P<code>&\"[^\"]*\"|&\d+|[A-Za-z][A-Za-z\d]*(?:[-_/.][A-Za-z]*\d[A-Za-z\d]*)*)"  # or a header's font
)
_FIGURE = re.compile(rf"{_CODE}|[-+−]?\d+(?:[.,:：/]\d+)*|{re.escape(UNKNOWN)}")
_LABEL = re.compile(r"[^\s\d:：，,][^\d:：，,]*[:：]")
_SENTENCE = re.compile(r"[。！；]|\w \w+ \w+[.!;]|[\u4e00-\u9fff]，")
_LABEL_WITH_VALUE = re.compile(r"[:：]\s*\w")
_DATE_SERIALS = (30_000, 60_000)  # from 1982 to 2064
_RECENT_DAYS = 45  # an earlier date is a fact of the project's history


class Unexplained:
    """Judges what no label or statistic accounted for."""

    def __init__(self, tables: Sequence[FormTable], cells: Mapping[Address, str | float]) -> None:
        self._cells = cells
        self._day = max(table.day for table in tables)
        rows = [row for table in tables for row in table.rows]
        names = sorted({row.name for row in rows if not row.name.isdecimal()}, key=len, reverse=True)
        choices = "|".join(map(re.escape, names)) or "(?!)"
        self._names = re.compile(rf"(?<![A-Za-z\d])(?:{choices})(?![A-Za-z\d]|-\d)")
        self._holes = {(table.sheet, row.name) for table in tables for row in table.rows if row.depth_m}
        self._heads = {  # the columns that a point's name may head, with the row of its figure
            (cell.sheet, cell.column, row.name): cell.row
            for row in rows
            if Field.NAME not in row.cells
            for cell in row.cells.values()
        }
        self._depths = {
            (cell.sheet, line, abs(row.depth_m))
            for row in rows
            if row.depth_m is not None
            for field, cell in row.cells.items()
            if field is not Field.NAME
            for line in (cell.row, cell.column)
        }

    def is_figure_of_the_day(self, address: Address, figure: float) -> bool:
        labels = self._labels_of(address)
        is_depth = any((address.sheet, line, abs(figure)) in self._depths for line in address[1:])
        is_date = _DATE_SERIALS[0] < figure < _DATE_SERIALS[1] and says("fixed_date", " ".join(labels))
        return not (is_date or _is_lasting(labels) or (is_depth and not says("daily", " ".join(labels))))

    def splices(self, text: str, address: Address | None = None) -> list[Splice]:
        """With no address, the text is a text box's or a page header's."""
        if self._is_value_that_lasts(text, address):
            return []
        spans: list[tuple[int, int]] = []
        for clause in _CLAUSE.finditer(text):
            for start, end in self._spans_in(clause[0], says("legend", text), address):
                start += clause.start()
                end += clause.start()
                if all(end <= other[0] or start >= other[1] for other in spans):
                    spans.append((start, end))
        return [Splice(*span, UNKNOWN) for span in spans]

    def has_unchecked_words(self, text: str, address: Address | None) -> bool:
        """Whether it has a sentence, or a label's value, that nothing shows to be lasting or up to date."""
        if self._is_value_that_lasts(text, address):
            return False
        is_sentence = bool(_SENTENCE.search(text))
        for clause in _CLAUSE.findall(text):
            is_known = MASK in clause or says("sign", clause) or self._is_rule(clause, says("legend", text))
            has_value = bool(_LABEL_WITH_VALUE.search(clause))
            if (is_sentence or has_value) and not is_known and not _is_labelled_lasting(clause):
                return True
        return False

    def _is_value_that_lasts(self, text: str, address: Address | None) -> bool:
        """By the label in another cell, if it has none of its own."""
        if not address or _LABEL.match(text):
            return False
        return _is_lasting(self._labels_of(address, is_text=True))

    def _spans_in(self, clause: str, is_legend: bool, address: Address | None) -> Iterator[tuple[int, int]]:
        """The widest first."""
        if self._is_rule(clause, is_legend):
            return
        if says("narrative", clause):
            label = _LABEL.match(clause)
            yield label.end() if label else 0, len(clause)
        dates = dates_in(clause, self._day)
        for spelled in dates:
            is_recent = abs((spelled.day - self._day).days) < _RECENT_DAYS
            if is_recent and not says("fixed_date", clause[: spelled.match.start()]):
                yield spelled.match.span()
        for name in self._names.finditer(clause):
            is_title = self._is_title(name[0], address) and not says("statistic", clause)
            if not is_title and not _is_labelled_lasting(clause[: name.start()]):
                yield name.span()
        kept = [found.match.span() for found in dates]
        kept += [found.span() for found in self._names.finditer(clause)]
        kept += [found.span() for found in pattern("designation").finditer(clause)]
        for figure in (*_FIGURE.finditer(clause), *pattern("figure_in_words").finditer(clause)):
            is_kept = any(start < figure.end() and figure.start() < end for start, end in kept)
            if not (is_kept or figure.lastgroup == "code" or _is_constant(clause, figure)):
                yield figure.span()

    def _is_rule(self, clause: str, is_legend: bool) -> bool:
        is_of_the_day = says("today", clause) or self._names.search(clause)
        return says("rule", clause) and (is_legend or says("condition", clause)) and not is_of_the_day

    def _is_title(self, name: str, address: Address | None) -> bool:
        """Of a chart, of a hole's sheet, or of the point's own column."""
        if address is None or (address.sheet, name) in self._holes:
            return True
        return address.row < self._heads.get((address.sheet, address.column, name), 0)

    def _labels_of(self, address: Address, is_text: bool = False) -> list[str]:
        """The nearest words before it on its line, and those at the head of its column."""
        before = (self._cells.get(address._replace(column=left)) for left in reversed(range(address.column)))
        nearest = next((text for text in before if isinstance(text, str)), "")
        labels = [] if _LABEL_WITH_VALUE.search(nearest) else [nearest]
        for step in count(1):
            above = self._cells.get(address._replace(row=address.row - step))
            if above is None:
                break
            if isinstance(above, str) and not re.search(r"\d", above):
                is_heading = address.column > 0 or not is_text
                labels += [above] if is_heading else []
                break
        return labels


def _is_lasting(labels: Sequence[str]) -> bool:
    """One of them names something that lasts, and none speaks of the day."""
    return any(says("lasting", label) for label in labels) and not any(
        says("daily", label) for label in labels
    )


def _is_labelled_lasting(before: str) -> bool:
    labels = _LABEL.findall(before)
    return bool(labels) and _is_lasting([before[before.rindex(labels[-1]) :]])


def _is_constant(clause: str, figure: re.Match[str]) -> bool:
    """As in "Instrument: LS 15", "the limit is 30 mm" or "the 30 mm limit"."""
    before = clause[: figure.start()]
    after = clause[figure.end() :]
    if _is_labelled_lasting(before) or says("limit_after", after):
        return True
    return says("limit_before", before) and not says("count_after", after)
