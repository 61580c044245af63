"""Changes cells of an xlsx file in place.

Every part that is not changed is copied byte for byte, so charts, shapes, logos and macros survive. A library
that loads and saves a workbook drops what it has no model of.
"""

import copy
import io
import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile
from zlib import error as ZlibError

from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.reporting.layout.plain_xlsx import EXCEL_EPOCH, writable

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_RELATION_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_KEEP_SPACES = "{http://www.w3.org/XML/1998/namespace}space"
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_NUMBER = re.compile(r"(?P<figure>[-+]?\d+(\.\d+)?)(?P<unit> ?(‰|%|[mc]?m(/d)?|kN|kPa))?[*!▲△★]*")
_BOOK = "xl/workbook.xml"
_RELATIONS = "xl/_rels/workbook.xml.rels"
_MOST_UNPACKED_MB = 200
_EPOCH_1904 = datetime(1904, 1, 1)

Element = Any
Content = str | float | None


class Address(NamedTuple):
    sheet: str
    row: int  # from 0, as is the column
    column: int

    def __str__(self) -> str:
        return f"{self.sheet}!{xl_rowcol_to_cell(self.row, self.column)}"


class Splice(NamedTuple):
    """A stretch of a text, and what takes its place."""

    start: int
    end: int
    text: str


def spliced(text: str, splices: Sequence[Splice]) -> str:
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def splice_runs(runs: Sequence[Element], splices: Sequence[Splice]) -> None:
    """Edits a text that is held in runs. New text takes the look of the run in which it starts."""
    for start, end, text in sorted(splices, reverse=True):
        offset = 0
        for run in runs:
            old = run.text or ""
            if (offset + len(old) > start or run is runs[-1]) and offset <= end:
                run.text = old[: max(start - offset, 0)] + writable(text) + old[end - offset :]
                text = ""
            offset += len(old)


class Workbook:
    def __init__(self, data: bytes) -> None:
        try:
            self._unpack(data)
            self._index()
        except (BadZipFile, ZlibError, KeyError, ValueError, etree.XMLSyntaxError) as error:
            raise Refusal(_("The form must be an .xlsx workbook. Save it as one in Excel or WPS.")) from error

    def _unpack(self, data: bytes) -> None:
        with ZipFile(io.BytesIO(data)) as package:
            if sum(entry.file_size for entry in package.infolist()) > _MOST_UNPACKED_MB * 2**20:
                raise Refusal(_("The form is over {size} MB when unpacked.").format(size=_MOST_UNPACKED_MB))
            self.parts = {name: package.read(name) for name in package.namelist()}
        self._trees: dict[str, Element] = {}

    def _index(self) -> None:
        self.book = self.tree(_BOOK)
        paths = {}
        by_type = {}
        for relation in self.tree(_RELATIONS):
            path = posixpath.normpath(posixpath.join("/xl", relation.get("Target", ""))).lstrip("/")
            paths[relation.get("Id")] = by_type[relation.get("Type", "").rpartition("/")[2]] = path
        self.sheets = {
            sheet.get("name"): self.tree(paths[sheet.get(_RELATION_ID)])
            for sheet in self.book.iter(f"{MAIN}sheet")
        }
        self._strings = list(self._parsed(by_type["sharedStrings"])) if "sharedStrings" in by_type else []
        self._styles = self._parsed(by_type["styles"]) if "styles" in by_type else None
        is_1904 = any(found.get("date1904") in ("1", "true") for found in self.book.iter(f"{MAIN}workbookPr"))
        self._epoch = _EPOCH_1904 if is_1904 else EXCEL_EPOCH
        self._rows: dict[tuple[str, int], Element] = {}
        self.cells: dict[Address, Element] = {}
        for name, sheet in self.sheets.items():
            self._index_sheet(name, sheet)

    def _index_sheet(self, name: str, sheet: Element) -> None:
        """A row or cell with no address follows the one before."""
        number = 0
        for row in sheet.iterfind(f"{MAIN}sheetData/{MAIN}row"):
            number = int(row.get("r", number + 1))
            self._rows[name, number - 1] = row
            column = -1
            for cell in row.iterfind(f"{MAIN}c"):
                column = xl_cell_to_rowcol(cell.get("r"))[1] if cell.get("r") else column + 1
                cell.set("r", xl_rowcol_to_cell(number - 1, column))
                self.cells[Address(name, number - 1, column)] = cell

    def _parsed(self, path: str) -> Element:
        return etree.fromstring(self.parts[path], etree.XMLParser(resolve_entities=False))

    def tree(self, path: str) -> Element:
        """A part that may be changed."""
        if path not in self._trees:
            self._trees[path] = self._parsed(path)
        return self._trees[path]

    def trees_in(self, folder: str) -> Iterator[Element]:
        for path in self.parts:
            if posixpath.dirname(path) == folder and path.endswith(".xml"):
                yield self.tree(path)

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        with ZipFile(buffer, "w", ZIP_DEFLATED) as package:
            for path, content in self.parts.items():
                if path in self._trees:
                    content = etree.tostring(
                        self._trees[path], xml_declaration=True, encoding="UTF-8", standalone=True
                    )
                package.writestr(path, content)
        return buffer.getvalue()

    # Reading

    def value(self, address: Address | None) -> Content:
        """Of a formula, its stored result. A date is its serial number."""
        cell = self.cells.get(address) if address else None
        if cell is None:
            return None
        if (string := self._string_of(cell)) is not None:
            return "".join(run.text or "" for run in _runs(string))
        stored = cell.findtext(f"{MAIN}v")
        if not stored:
            return None
        if cell.get("t") == "d":
            return self.serial(datetime.fromisoformat(stored).replace(tzinfo=None))
        return stored if cell.get("t") in ("str", "e") else float(stored)

    def _string_of(self, cell: Element) -> Element | None:
        if cell.get("t") == "s" and cell.findtext(f"{MAIN}v"):
            return self._strings[int(cell.findtext(f"{MAIN}v"))]
        return cell.find(f"{MAIN}is")

    def text(self, address: Address | None) -> str:
        value = self.value(address)
        return value if isinstance(value, str) else ""

    def number(self, address: Address | None) -> float | None:
        """Even one that was typed as text, or with its unit."""
        value = self.value(address)
        if not isinstance(value, str):
            return value
        typed = _typed_number(value)
        return float(typed["figure"]) if typed else None

    def unit(self, address: Address) -> str:
        """What was typed after a figure, as in "0.84‰"."""
        typed = _typed_number(self.text(address))
        return typed["unit"] or "" if typed else ""

    def formula(self, address: Address) -> Element | None:
        cell = self.cells.get(address)
        return None if cell is None else cell.find(f"{MAIN}f")

    def constants(self) -> dict[Address, str | float]:
        """Every cell that holds something typed."""
        values = {address: self.value(address) for address in self.cells if self.formula(address) is None}
        return {address: value for address, value in values.items() if value is not None and value != ""}

    def floating_texts(self) -> list[list[Element]]:
        """The runs of each text that is in no cell: text boxes, charts' titles, and page headers and footers."""
        drawings = [*self.trees_in("xl/drawings"), *self.trees_in("xl/charts")]
        paragraphs = [paragraph for tree in drawings for paragraph in tree.iter(f"{_DRAWING}p")]
        texts = [list(paragraph.iter(f"{_DRAWING}t")) for paragraph in paragraphs]
        texts += [
            [line] for sheet in self.sheets.values() for line in sheet.iterfind(f"{MAIN}headerFooter/*")
        ]
        return list(filter(None, texts))

    def is_withdrawn(self, address: Address) -> bool:
        """Whether it is in a hidden row, or struck through."""
        if self._rows[address.sheet, address.row].get("hidden") in ("1", "true"):
            return True
        if self._styles is None:
            return False
        style = self._styles.find(f"{MAIN}cellXfs")[int(self.cells[address].get("s", 0))]
        strike = self._styles.find(f"{MAIN}fonts")[int(style.get("fontId", 0))].find(f"{MAIN}strike")
        return strike is not None and strike.get("val") not in ("0", "false")

    def merged_range(self, address: Address) -> tuple[Address, Address]:
        """Its first and last cells. A cell that is not merged is both."""
        for merge in self.sheets[address.sheet].iterfind(f"{MAIN}mergeCells/{MAIN}mergeCell"):
            corners = [
                Address(address.sheet, *xl_cell_to_rowcol(corner)) for corner in merge.get("ref").split(":")
            ]
            first = corners[0]
            last = corners[-1]
            if first.row <= address.row <= last.row and first.column <= address.column <= last.column:
                return first, last
        return address, address

    def serial(self, moment: date) -> float:
        if not isinstance(moment, datetime):
            moment = datetime(moment.year, moment.month, moment.day)
        return (moment - self._epoch) / timedelta(1)

    # Writing

    def put(self, address: Address, value: Content) -> None:
        """The cell keeps its style. If it has a formula, it keeps that too, and this becomes its stored result."""
        if value is None and address not in self.cells:
            return
        cell = self._emptied(address)
        if isinstance(value, str) and self.formula(address) is None:
            cell.set("t", "inlineStr")
            string = etree.Element(f"{MAIN}is")
            etree.SubElement(string, f"{MAIN}t", {_KEEP_SPACES: "preserve"}).text = writable(value)
            cell.insert(0, string)
        elif value is not None:
            stored = etree.Element(f"{MAIN}v")
            stored.text = writable(value) if isinstance(value, str) else f"{value:.15g}"
            cell.insert(int(self.formula(address) is not None), stored)
            if isinstance(value, str):
                cell.set("t", "str")

    def splice(self, address: Address, splices: Sequence[Splice]) -> None:
        """Edits a cell's text, keeping the fonts within it."""
        string = self._string_of(self.cells[address])
        if string is None or not _runs(string):
            self.put(address, self.text(address))
            string = self.cells[address].find(f"{MAIN}is")
        string = copy.deepcopy(string)
        string.tag = f"{MAIN}is"
        splice_runs(_runs(string), splices)
        for run in _runs(string):
            run.set(_KEEP_SPACES, "preserve")
        cell = self._emptied(address)
        cell.set("t", "inlineStr")
        cell.insert(0, string)

    def _emptied(self, address: Address) -> Element:
        if address not in self.cells:
            self._add_cell(address)
        cell = self.cells[address]
        cell.attrib.pop("t", None)
        for content in [*cell.findall(f"{MAIN}v"), *cell.findall(f"{MAIN}is")]:
            cell.remove(content)
        return cell

    def _add_cell(self, address: Address) -> None:
        """Rows and cells must stay in order."""
        sheet, row_number, column = address
        if (sheet, row_number) not in self._rows:
            place = sum(name == sheet and number < row_number for name, number in self._rows)
            self._rows[sheet, row_number] = etree.Element(f"{MAIN}row", r=str(row_number + 1))
            self.sheets[sheet].find(f"{MAIN}sheetData").insert(place, self._rows[sheet, row_number])
        row = self._rows[sheet, row_number]
        row.attrib.pop("spans", None)
        self.cells[address] = etree.Element(f"{MAIN}c", r=xl_rowcol_to_cell(row_number, column))
        row.insert(
            sum(Address(sheet, row_number, before) in self.cells for before in range(column)),
            self.cells[address],
        )

    def drop_calculation_order(self) -> None:
        """Excel calls a file damaged if this lists a formula that is gone, and makes it again if it is missing."""
        self.parts.pop("xl/calcChain.xml", None)
        for listing in (self.tree(_RELATIONS), self.tree("[Content_Types].xml")):
            for entry in list(listing):
                if (entry.get("Target") or entry.get("PartName") or "").endswith("calcChain.xml"):
                    listing.remove(entry)


def _typed_number(text: str) -> re.Match[str] | None:
    return _NUMBER.fullmatch(unicodedata.normalize("NFKC", text).replace("−", "-").strip())


def _runs(string: Element) -> list[Element]:
    """Leaving out any guide to pronunciation."""
    return [*string.findall(f"{MAIN}t"), *string.findall(f"{MAIN}r/{MAIN}t")]
