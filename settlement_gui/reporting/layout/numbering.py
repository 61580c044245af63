"""The numbers of a book's chapters, sections, tables and figures, alike in every format."""

from collections import Counter

from settlement_gui.domain.language import _


class Numbering:
    """Asked once for each thing, in the order in which they appear. Only a book has numbers."""

    def __init__(self, is_book: bool) -> None:
        self._is_book = is_book
        self._counts: Counter[str] = Counter()

    def chapter(self, title: str) -> str:
        self._counts["section"] = 0
        return f"{self.next('chapter')}  {title}" if self._is_book else title

    def section(self, title: str) -> str:
        return f"{self._counts['chapter']}.{self.next('section')}  {title}" if self._is_book else title

    def next(self, kind: str) -> int:
        self._counts[kind] += 1
        return self._counts[kind]

    def caption(self, kind: str, title: str) -> str:
        """`kind` is "Table" or "Figure"."""
        return f"{caption_word(kind)} {self.next(kind)}  {title}" if self._is_book and title else title


def caption_word(kind: str) -> str:
    numbered = _("Table {number}") if kind == "Table" else _("Figure {number}")
    return numbered.format(number="").strip()
