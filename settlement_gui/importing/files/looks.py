"""What calamine does not report of a zipped workbook: hidden, struck and percentage cells, and empty formulas.

A search of the bytes says whether there is any, so that the usual report is not parsed twice.
"""

import posixpath
import re
import struct
from collections.abc import Iterator
from itertools import product
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from settlement_gui.domain.addresses import column_numbered
from settlement_gui.importing.files.sheet import SheetLook

_PERCENT_FORMATS = (9, 10)  # built into Excel: 0% and 0.00%
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col) [^>]*?hidden="(?:1|true)"[^>]*>')
_STYLED_CELL = re.compile(rb'<(?:\w+:)?c (?=[^>]*?\br="([A-Z]+)(\d+)")[^>]*?\bs="(\d+)"')
_EMPTY_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>/]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_FORMULA = re.compile(rb"f(?<=<f)")  # several times quicker to find than the same from its "<"
_MOST_COLUMNS = 1024  # that a run of hidden or repeated ones is followed for
_MOST_REPEATED_ROWS = 1000  # likewise; a longer run is the empty rest of the sheet


def shows_percent(number_format: str) -> bool:
    """A sign in quotation marks is only a label, and multiplies nothing."""
    return "%" in re.sub(r'"[^"]*"|\\.', "", number_format)


def _attributes(element: Element) -> dict[str, str]:
    """Without their namespaces."""
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}


def _parts_by_id(archive: ZipFile, workbook: str) -> dict[str, str]:
    links = fromstring(archive.read(f"xl/_rels/{workbook}.rels"))
    return {
        link.attrib["Id"]: posixpath.normpath(posixpath.join("/xl", link.attrib["Target"])).lstrip("/")
        for link in links
    }


# xlsx


def xlsx_looks(archive: ZipFile) -> dict[str, SheetLook]:
    """By the sheet's name."""
    members = archive.namelist()
    struck, percent = _xlsx_styles(archive.read("xl/styles.xml") if "xl/styles.xml" in members else b"")
    looks = {
        part: _xlsx_look(archive.read(part), struck, percent)
        for part in members
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part)
    }
    if all(look == SheetLook() for look in looks.values()):
        return {}
    parts = _parts_by_id(archive, "workbook.xml")
    sheets = map(_attributes, fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"))
    return {sheet["name"]: looks.get(parts.get(sheet["id"], ""), SheetLook()) for sheet in sheets}


def _xlsx_styles(xml: bytes) -> tuple[set[int], set[int]]:
    """The styles that strike a cell through, and those that show it as a percentage."""
    if not re.search(rb'strike|%|numFmtId="(9|10)"', xml):
        return set(), set()
    root = fromstring(xml)
    strikes = [font.find("{*}strike") for font in root.iterfind("{*}fonts/{*}font")]
    struck_fonts = {
        str(index)
        for index, strike in enumerate(strikes)
        if strike is not None and strike.get("val") not in ("0", "false")
    }
    formats = root.iterfind("{*}numFmts/{*}numFmt")
    percent_formats = {
        found.get("numFmtId") for found in formats if shows_percent(found.get("formatCode", ""))
    }
    percent_formats.update(map(str, _PERCENT_FORMATS))
    styles = list(enumerate(root.iterfind("{*}cellXfs/{*}xf")))
    struck = {index for index, style in styles if style.get("fontId") in struck_fonts}
    return struck, {index for index, style in styles if style.get("numFmtId") in percent_formats}


def _xlsx_look(xml: bytes, struck: set[int], percent: set[int]) -> SheetLook:
    look = SheetLook()
    if b'hidden="' in xml:
        for tag in _HIDDEN.finditer(xml):
            given = {name: int(number) for name, number in re.findall(rb'\b(r|min|max)="(\d+)"', tag[0])}
            if b"r" in given:
                look.hidden_rows.add(given[b"r"] - 1)
            elif b"min" in given:
                look.hidden_columns.update(range(given[b"min"] - 1, min(given[b"max"], _MOST_COLUMNS)))
    for letters, row, style in _STYLED_CELL.findall(xml) if struck or percent else ():
        for styles, places in ((struck, look.struck), (percent, look.percentages)):
            if int(style) in styles:
                places.add((int(row) - 1, column_numbered(letters.decode())))
    if _FORMULA.search(xml):
        found = _EMPTY_FORMULA.findall(xml)
        look.uncalculated.update((int(row) - 1, column_numbered(letters.decode())) for letters, row in found)
    return look


# xlsb, whose records are numbered in [MS-XLSB] 2.3.2

_ROW = 0
_CELLS = range(1, 12)
_FONT = 43
_FORMAT = 44
_STYLE = 47
_COLUMNS = 60
_SHEET = 156
_CELL_STYLES_BEGIN = 617


def xlsb_looks(archive: ZipFile) -> dict[str, SheetLook]:
    has_styles = "xl/styles.bin" in archive.namelist()
    struck, percent = _xlsb_styles(archive.read("xl/styles.bin") if has_styles else b"")
    parts = _parts_by_id(archive, "workbook.bin")
    looks = {}
    for kind, record in _records(archive.read("xl/workbook.bin")):
        if kind == _SHEET:
            link, rest = _wide_text(record[8:])
            looks[_wide_text(rest)[0]] = _xlsb_look(archive.read(parts[link]), struck, percent)
    return looks


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each starts with its kind and its size, at seven bits to a byte."""
    at = 0

    def number() -> int:
        nonlocal at
        value = 0
        for shift in range(0, 28, 7):
            value |= (data[at] & 0x7F) << shift
            at += 1
            if data[at - 1] < 0x80:
                break
        return value

    while at < len(data):
        kind = number()
        size = number()
        yield kind, data[at : at + size]
        at += size


def _wide_text(data: bytes) -> tuple[str, bytes]:
    """The text at the start, and what follows it."""
    end = 4 + 2 * int.from_bytes(data[:4], "little")
    return data[4:end].decode("utf_16_le"), data[end:]


def _xlsb_styles(data: bytes) -> tuple[set[int], set[int]]:
    is_font_struck: list[bool] = []
    percent_formats = set(_PERCENT_FORMATS)
    styles: list[tuple[int, ...]] = []  # each one's format and font
    for kind, record in _records(data):
        if kind == _FONT:
            is_font_struck.append(bool(record[2] & 0x08))
        elif kind == _FORMAT and shows_percent(_wide_text(record[2:])[0]):
            percent_formats.add(int.from_bytes(record[:2], "little"))
        elif kind == _CELL_STYLES_BEGIN:
            styles = []
        elif kind == _STYLE:
            styles.append(struct.unpack_from("<HH", record, 2))
    struck = {index for index, (_format, font) in enumerate(styles) if any(is_font_struck[font : font + 1])}
    return struck, {
        index for index, (number_format, _font) in enumerate(styles) if number_format in percent_formats
    }


def _xlsb_look(data: bytes, struck: set[int], percent: set[int]) -> SheetLook:
    look = SheetLook()
    row = 0
    for kind, record in _records(data):
        if kind == _ROW:
            row = int.from_bytes(record[:4], "little")
            if record[11] & 0x10:
                look.hidden_rows.add(row)
        elif kind == _COLUMNS and record[16] & 0x01:
            first, last = struct.unpack_from("<II", record)
            look.hidden_columns.update(range(first, min(last + 1, _MOST_COLUMNS)))
        elif kind in _CELLS:
            style = int.from_bytes(record[4:7], "little")
            for styles, places in ((struck, look.struck), (percent, look.percentages)):
                if style in styles:
                    places.add((row, int.from_bytes(record[:4], "little")))
    return look


# ods


def ods_looks(archive: ZipFile) -> dict[str, SheetLook]:
    xml = archive.read("content.xml")
    if not re.search(rb'visibility="(collapse|filter)"|line-through-style="[^n]|"percentage"|:formula=', xml):
        return {}
    root = fromstring(xml)
    struck = {
        _attributes(style)["name"]
        for style in root.iterfind(".//{*}style")
        for text in style.iterfind("{*}text-properties")
        if _attributes(text).get("text-line-through-style", "none") != "none"
    }
    return {_attributes(table)["name"]: _ods_look(table, struck) for table in root.iterfind(".//{*}table")}


def _ods_look(table: Element, struck: set[str]) -> SheetLook:
    look = SheetLook()
    column_styles: dict[int, str] = {}
    for columns, given, _element in _runs(table.iterfind(".//{*}table-column"), "columns", _MOST_COLUMNS):
        column_styles |= dict.fromkeys(columns, given.get("default-cell-style-name", ""))
        if given.get("visibility", "visible") != "visible":
            look.hidden_columns.update(columns)
    for rows, given, element in _runs(table.iterfind(".//{*}table-row"), "rows", _MOST_REPEATED_ROWS):
        if given.get("visibility", "visible") != "visible":
            look.hidden_rows.update(rows)
        for columns, cell, content in _runs(iter(element), "columns", _MOST_COLUMNS):
            if "value-type" not in cell:
                if "formula" in cell and not len(content):
                    look.uncalculated.update(product(rows, columns))
                continue
            if cell["value-type"] == "percentage":
                look.percentages.update(product(rows, columns))
            if cell.get("style-name", column_styles.get(columns[0])) in struck:
                look.struck.update(product(rows, columns))
    return look


def _runs(
    elements: Iterator[Element], what: str, most: int
) -> Iterator[tuple[range, dict[str, str], Element]]:
    """Each element with the rows or columns that it stands for, and its attributes."""
    start = 0
    for element in elements:
        given = _attributes(element)
        repeats = max(int(given.get(f"number-{what}-repeated", 1)), 1)
        yield range(start, start + min(repeats, most)), given, element
        start += repeats
