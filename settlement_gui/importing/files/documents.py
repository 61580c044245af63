"""Tables in marked-up text: a web page or Excel 2003's XML, often named .xls, and a Word report."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from settlement_gui.importing.files.limits import limit_cells
from settlement_gui.importing.files.looks import shows_percent
from settlement_gui.importing.files.sheet import Cell, Sheet, SheetLook
from settlement_gui.importing.places import Place

_EXCEL = "{urn:schemas-microsoft-com:office:spreadsheet}"
_HTML_BLOCKS = ("p", "div", "caption", "li", "h1", "h2", "h3", "h4", "h5", "h6", "title", "center")
_HTML_STRIKES = ("s", "strike", "del")
_NOT_SHOWN = re.compile(r"display\s*:\s*none")


@dataclass
class _Page:
    """Lines of text and tables, laid one under another as a sheet."""

    rows: list[list[Cell]] = field(default_factory=list)
    merge_ends: dict[Place, int] = field(default_factory=dict)
    look: SheetLook = field(default_factory=SheetLook)
    _covered: dict[int, int] = field(default_factory=dict)  # the last row that a cell above spans, by column

    def add_line(self, text: str) -> None:
        if text.strip():
            self.rows.append([text.strip()])

    def start_table(self) -> None:
        self._covered = {}

    def start_row(self, is_hidden: bool = False) -> None:
        if is_hidden:
            self.look.hidden_rows.add(len(self.rows))
        self.rows.append([])

    def add_cell(self, cell: Cell, width: int = 1, height: int = 1, is_struck: bool = False) -> Place:
        row = len(self.rows) - 1
        cells = self.rows[row]
        while self._covered.get(len(cells), -1) >= row:
            cells.append(None)
        column = len(cells)
        limit_cells(len(self.rows) * (column + width))
        cells += [cell, *[None] * (width - 1)]
        self.merge_ends[row, column] = column + width - 1
        if height > 1:
            self._covered |= dict.fromkeys(range(column, column + width), row + height - 1)
        if is_struck and cell:
            self.look.struck.add((row, column))
        return row, column

    def sheet(self, name: str = "", is_hidden: bool = False) -> Sheet:
        merges = {place: end for place, end in self.merge_ends.items() if end > place[1]}
        return Sheet.of(name, self.rows, merges, is_hidden, self.look)


def _count(text: str | None, otherwise: int = 1) -> int:
    return max(int(text), otherwise) if text and text.strip().isdecimal() else otherwise


# A web page


def html_sheet(text: str) -> Sheet:
    from lxml import html

    root = html.document_fromstring(re.sub(r"<\?xml.*?\?>", "", text))
    for line_break in root.iter("br"):
        line_break.tail = "\n" + (line_break.tail or "")
    styles = " ".join(style.text_content() for style in root.iter("style"))
    struck_classes = set(re.findall(r"\.([\w-]+)\s*\{[^}]*line-through", styles))
    page = _Page()
    for element in root.iter("table", *_HTML_BLOCKS):
        if element.find(".//table") is not None:  # it only lays out the page
            continue
        if element.tag == "table":
            _add_html_table(page, element, struck_classes)
        elif not _is_within_a_table(element) and not any(map(_is_block, element.iterdescendants())):
            page.add_line(element.text_content())
    return page.sheet()


def _is_block(element: Any) -> bool:
    return element.tag in _HTML_BLOCKS


def _is_within_a_table(element: Any) -> bool:
    nearest = next(element.iterancestors("table"), None)
    return nearest is not None and nearest.find(".//table") is None


def _add_html_table(page: _Page, table: Any, struck_classes: set[str]) -> None:
    def strikes(element: Any) -> bool:
        is_styled = "line-through" in element.get("style", "") or element.get("class") in struck_classes
        return element.tag in _HTML_STRIKES or is_styled

    page.start_table()
    for caption in table.iter("caption"):
        page.add_line(caption.text_content())
    for row in table.iter("tr"):
        page.start_row(row.get("hidden") is not None or bool(_NOT_SHOWN.search(row.get("style", ""))))
        for cell in row.iter("td", "th"):
            written = cell.text_content().strip()
            for struck in [inner for inner in cell.iterdescendants("*") if strikes(inner)]:
                struck.drop_tree()
            standing = "" if strikes(cell) or strikes(row) else cell.text_content().strip()
            width = _count(cell.get("colspan"))
            _row, column = page.add_cell(
                standing or written, width, _count(cell.get("rowspan")), not standing
            )
            if _NOT_SHOWN.search(cell.get("style", "")):
                page.look.hidden_columns.add(column)


# Excel 2003's XML


def is_excel_xml(text: str) -> bool:
    return _EXCEL.strip("{}") in text and re.search(r"<(\w+:)?Worksheet\b[^>]*Name=", text) is not None


def excel_xml_sheets(text: str) -> Iterator[Sheet]:
    from xml.etree.ElementTree import fromstring

    root = fromstring(text.strip())
    struck = set()
    percent = set()
    for style in root.iter(f"{_EXCEL}Style"):
        given = {name: value for part in style for name, value in part.attrib.items()}
        number_format = given.get(f"{_EXCEL}Format", "")
        if given.get(f"{_EXCEL}StrikeThrough") == "1":
            struck.add(style.get(f"{_EXCEL}ID"))
        if number_format == "Percent" or shows_percent(number_format):
            percent.add(style.get(f"{_EXCEL}ID"))
    for worksheet in root.iter(f"{_EXCEL}Worksheet"):
        page = _Page()
        for column, element in _indexed(worksheet.iter(f"{_EXCEL}Column"), "Span"):
            if element.get(f"{_EXCEL}Hidden") == "1":
                page.look.hidden_columns.update(
                    range(column, column + 1 + _count(element.get(f"{_EXCEL}Span"), 0))
                )
        for row, element in _indexed(worksheet.iter(f"{_EXCEL}Row"), "Span"):
            limit_cells(row)
            page.rows += [[] for _skipped in range(row - len(page.rows))]
            page.start_row(element.get(f"{_EXCEL}Hidden") == "1")
            _add_excel_cells(page, element, struck, percent)
        is_hidden = "Hidden" in worksheet.findtext(".//{*}Visible", "")
        yield page.sheet(worksheet.get(f"{_EXCEL}Name", ""), is_hidden)


def _indexed(elements: Iterable[Any], spanning: str) -> Iterator[tuple[int, Any]]:
    """Each follows the last, unless it gives its own place."""
    index = 0
    for element in elements:
        index = _count(element.get(f"{_EXCEL}Index"), index + 1) - 1
        yield index, element
        index += 1 + _count(element.get(f"{_EXCEL}{spanning}"), 0)


def _add_excel_cells(page: _Page, row: Any, struck: set[str | None], percent: set[str | None]) -> None:
    for column, element in _indexed(row.iter(f"{_EXCEL}Cell"), "MergeAcross"):
        limit_cells(column)
        page.rows[-1] += [None] * (column - len(page.rows[-1]))
        data = element.find(f"{_EXCEL}Data")
        style = element.get(f"{_EXCEL}StyleID", row.get(f"{_EXCEL}StyleID"))
        width = 1 + _count(element.get(f"{_EXCEL}MergeAcross"), 0)
        place = page.add_cell(None if data is None else _excel_value(data), width, is_struck=style in struck)
        if style in percent:
            page.look.percentages.add(place)
        if data is None and element.get(f"{_EXCEL}Formula"):
            page.look.uncalculated.add(place)


def _excel_value(data: Any) -> Cell:
    text = "".join(data.itertext())
    kind = data.get(f"{_EXCEL}Type")
    try:
        if kind == "DateTime":
            moment = datetime.fromisoformat(text).replace(tzinfo=None)
            return moment.time() if moment.year < 1900 else moment
        return float(text) if kind == "Number" else text
    except ValueError:
        return text


# Word


def word_sheet(data: bytes) -> Sheet:
    """The paragraphs before a table are its titles."""
    import docx
    from docx.oxml.ns import qn

    page = _Page()
    body = docx.Document(io.BytesIO(data)).element.body
    for block in body.xpath(".//w:tbl[not(.//w:tbl)] | .//w:p[not(ancestor::w:tbl[1][not(.//w:tbl)])]"):
        if block.tag == qn("w:p"):
            page.add_line(_word_text(block)[0])
            continue
        for row in block.tr_lst:
            page.start_row()
            page.rows[-1] += [None] * row.grid_before
            for cell in row.tc_lst:
                standing, struck = _word_text(cell)
                page.add_cell(standing or struck, max(cell.grid_span, 1), is_struck=not standing)
    return page.sheet()


def _word_text(element: Any) -> tuple[str, str]:
    """What stands in a paragraph or a cell, and what is struck through. Tracked deletions and hidden text are neither."""
    switched_on = "[not(@w:val='0' or @w:val='false')]"
    standing = ""
    struck = ""
    for paragraph in element.xpath("descendant-or-self::w:p"):
        for run in paragraph.xpath(f".//w:r[not(ancestor::w:del or w:rPr/w:vanish{switched_on})]"):
            if run.xpath(f"(w:rPr/w:strike | w:rPr/w:dstrike){switched_on}"):
                struck += run.text
            else:
                standing += run.text
        standing += "\n"
    return standing.strip(), struck.strip()
