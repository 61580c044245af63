"""Writes one grid, with how it looks, in each kind of file that a report arrives as."""

import struct
import zipfile
from xml.sax.saxutils import escape

import docx
import openpyxl
import xlwt
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from tests.importing.files import save_ods_content


def _cells(rows):
    return ((row, column, cell) for row, cells in enumerate(rows) for column, cell in enumerate(cells))


def _width(rows):
    return max(map(len, rows))


def _shown(cell, is_percentage=False):
    if isinstance(cell, float):
        return f"{cell * 100:g}%" if is_percentage else f"{cell:g}"
    return cell or ""


def xlsx(path, rows, look):
    book = openpyxl.Workbook()
    sheet = book.active
    for row, column, value in _cells(rows):
        cell = sheet.cell(row + 1, column + 1, value)
        cell.font = Font(strike=(row, column) in look.struck)
        cell.number_format = "0.00%" if (row, column) in look.percentages else "General"
        sheet.row_dimensions[row + 1].hidden = row in look.hidden_rows
        sheet.column_dimensions[get_column_letter(column + 1)].hidden = column in look.hidden_columns
    book.save(path)


def xls(path, rows, look):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet1")
    for row, column, value in _cells(rows):
        font = "font: struck_out on" if (row, column) in look.struck else ""
        sheet.write(
            row, column, value, xlwt.easyxf(font, "0.00%" if (row, column) in look.percentages else None)
        )
        sheet.row(row).hidden = row in look.hidden_rows
        sheet.col(column).hidden = column in look.hidden_columns
    book.save(str(path))


def ods(path, rows, look):
    def visibility(is_hidden):
        return f'table:visibility="{"collapse" if is_hidden else "visible"}"'

    def element(place, cell):
        style = "struck" if place in look.struck else "plain"
        start = f'<table:table-cell table:style-name="{style}"'
        if not isinstance(cell, float):
            return (
                f'{start} office:value-type="string"><text:p>{escape(cell or "")}</text:p></table:table-cell>'
            )
        kind = "percentage" if place in look.percentages else "float"
        return f'{start} office:value-type="{kind}" office:value="{cell}"/>'

    table = [f"<table:table-column {visibility(at in look.hidden_columns)}/>" for at in range(_width(rows))]
    for row, cells in enumerate(rows):
        elements = "".join(element((row, column), cell) for column, cell in enumerate(cells))
        table.append(f"<table:table-row {visibility(row in look.hidden_rows)}>{elements}</table:table-row>")
    style = (
        '<style:style style:name="struck">'
        '<style:text-properties style:text-line-through-style="solid"/></style:style>'
    )
    save_ods_content(path, f'<table:table table:name="Sheet1">{"".join(table)}</table:table>', style)


def html(path, rows, look):
    def hiding(is_hidden):
        return ' style="display:none"' if is_hidden else ""

    lines = ["<html><body><table>"]
    for row, cells in enumerate(rows):
        lines.append(f"<tr{hiding(row in look.hidden_rows)}>")
        for column, cell in enumerate(cells):
            text = escape(_shown(cell, (row, column) in look.percentages))
            shown = f"<s>{text}</s>" if (row, column) in look.struck else text
            lines.append(f"<td{hiding(column in look.hidden_columns)}>{shown}</td>")
        lines.append("</tr>")
    path.write_text("".join([*lines, "</table></body></html>"]), encoding="gbk")


def excel_xml(path, rows, look):
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    styles = dict.fromkeys(look.struck, "struck") | dict.fromkeys(look.percentages, "percent")
    lines = [
        f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}"><Styles><Style ss:ID="plain"/>',
        '<Style ss:ID="struck"><Font ss:StrikeThrough="1"/></Style>',
        '<Style ss:ID="percent"><NumberFormat ss:Format="Percent"/></Style>',
        '</Styles><Worksheet ss:Name="Sheet1"><Table>',
        *(f'<Column ss:Index="{column + 1}" ss:Hidden="1"/>' for column in look.hidden_columns),
    ]
    for row, cells in enumerate(rows):
        lines.append(f'<Row ss:Hidden="{int(row in look.hidden_rows)}">')
        for column, cell in enumerate(cells):
            kind = "Number" if isinstance(cell, float) else "String"
            data = f'<Data ss:Type="{kind}">{escape(_shown(cell))}</Data>'
            lines.append(f'<Cell ss:StyleID="{styles.get((row, column), "plain")}">{data}</Cell>')
        lines.append("</Row>")
    path.write_text("".join([*lines, "</Table></Worksheet></Workbook>"]), encoding="utf-8")


def word(path, rows, look):
    """A row of one cell is a paragraph above the table."""
    document = docx.Document()
    table = None
    for row, cells in enumerate(rows):
        if len(cells) == 1:
            document.add_paragraph(cells[0])
            continue
        table = table or document.add_table(0, _width(rows))
        for column, (box, cell) in enumerate(zip(table.add_row().cells, cells, strict=False)):
            run = box.paragraphs[0].add_run(_shown(cell, (row, column) in look.percentages))
            run.font.strike = (row, column) in look.struck
    document.save(path)


def _record(kind, body=b""):
    """Of [MS-XLSB]: its kind and its size, at seven bits to a byte."""

    def packed(number):
        return bytes([number]) if number < 128 else bytes([number % 128 + 128, number // 128])

    return packed(kind) + packed(len(body)) + body


def _wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf_16_le")


def xlsb(path, rows, look):
    styles = dict.fromkeys(look.struck, 1) | dict.fromkeys(look.percentages, 2)
    records = [_record(129), _record(148, struct.pack("<4I", 0, len(rows) - 1, 0, _width(rows) - 1))]
    records += [_record(60, struct.pack("<4IH", at, at, 2000, 0, 1)) for at in look.hidden_columns]
    records.append(_record(145))
    for row, cells in enumerate(rows):
        records.append(
            _record(0, struct.pack("<IIHBBBI", row, 0, 300, 0, 16 * (row in look.hidden_rows), 0, 0))
        )
        for column, cell in enumerate(cells):
            start = struct.pack("<II", column, styles.get((row, column), 0))
            if isinstance(cell, float):
                records.append(_record(5, start + struct.pack("<d", cell)))
            elif cell:
                records.append(_record(6, start + _wide(cell)))
    fonts = [_record(43, struct.pack("<HH", 220, flags) + bytes(17) + _wide("Arial")) for flags in (0, 8)]
    formats = [_record(47, struct.pack("<3H10x", 0, *style)) for style in ((0, 0), (0, 1), (10, 0))]
    sheet = _record(156, struct.pack("<II", 0, 1) + _wide("rId1") + _wide("Sheet1"))
    link = '<Relationships><Relationship Id="rId1" Type="worksheet" Target="worksheets/sheet1.bin"/></Relationships>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "xl/workbook.bin", _record(143) + sheet + _record(144) + _record(157, bytes(26)) + _record(132)
        )
        archive.writestr("xl/_rels/workbook.bin.rels", link)
        archive.writestr("xl/styles.bin", b"".join([*fonts, _record(617, struct.pack("<I", 3)), *formats]))
        archive.writestr("xl/worksheets/sheet1.bin", b"".join([*records, _record(146), _record(130)]))
