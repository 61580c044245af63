"""What python-docx has no call for: fields, bookmarks, East Asian fonts, and tables written at speed."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.image.image import Image
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.shape import CT_Inline
from docx.parts.image import ImagePart
from docx.shared import Mm, Pt, RGBColor

from settlement_gui.reporting.document import FAINT, INK, RULE, TEXT_WIDTH_MM
from settlement_gui.reporting.layout.plain_xlsx import writable

_NAMESPACE = nsdecls("w")
_CHOICE_NAMESPACES = (
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:w15="http://schemas.microsoft.com/office/word/2012/wordml"'
)
_TWIPS_PER_MM = 1440 / 25.4
_MINUS = re.compile(r"(?<=[\s：（(])-(?=\d)")
_LATIN_FACE = "Arial"
_CHINESE_BODY_FACE = "宋体"
_CHINESE_HEADING_FACE = "黑体"
CELL_PAD_MM = 1.0


class _Type(NamedTuple):
    points: float
    is_bold: bool = False
    before_points: float = 0
    after_points: float = 0
    align: WD_ALIGN_PARAGRAPH = WD_ALIGN_PARAGRAPH.LEFT
    colour: str = INK


_CENTRE = WD_ALIGN_PARAGRAPH.CENTER
_TYPES = {
    "Normal": _Type(9.5, after_points=2),
    "Title": _Type(24, True, 12, 110, _CENTRE),
    "Subtitle": _Type(15, True, 130, 6, _CENTRE),
    "Heading 1": _Type(14, True, 14, 6),
    "Heading 2": _Type(11.5, True, 10, 4),
    "TOC Heading": _Type(15, True, 0, 10, _CENTRE),
    "toc 1": _Type(10, True, 4, 1),
    "toc 2": _Type(10, after_points=1),
    "Caption": _Type(9, True, 6, 3, _CENTRE),
    "Header": _Type(8, colour=FAINT),
    "Footer": _Type(8, colour=FAINT),
    "Label": _Type(9.5, True, 4, 1),
    "Note": _Type(8, before_points=2, after_points=2, colour=FAINT),
    "Picture": _Type(2, align=_CENTRE),
    "Figure": _Type(2, before_points=8, align=_CENTRE),  # clear of the caption above, which is another's
    "Table Text": _Type(8),
    "Table Name": _Type(8, align=_CENTRE),
    "Table Number": _Type(8, align=WD_ALIGN_PARAGRAPH.RIGHT),
    "Table Heading": _Type(7, True, align=_CENTRE),
    "Table Fact": _Type(10, before_points=3, after_points=3),
    "Table Banner": _Type(10.5, True, 3, 3),
    "Table Depth": _Type(7, align=WD_ALIGN_PARAGRAPH.RIGHT),
}


class Cell(NamedTuple):
    text: str
    style: str = "TableText"  # the id of one of the styles above
    fill: str | None = None
    indent_mm: float = 0  # from the right


def set_styles(word: Any) -> None:
    """Everything is set by a style, so that the engineer can restyle the whole report at once."""
    for name, look in _TYPES.items():
        style = (
            word.styles[name] if name in word.styles else word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        )
        for inherited in style.element.xpath(
            "w:rPr | w:pPr/w:pBdr | w:pPr/w:tabs | w:pPr/w:contextualSpacing"
        ):
            inherited.getparent().remove(inherited)
        style.font.name = _LATIN_FACE
        style.font.size = Pt(look.points)
        style.font.bold = look.is_bold
        style.font.color.rgb = RGBColor.from_string(look.colour[1:])
        properties = style.element.rPr
        properties.rFonts.set(qn("w:eastAsia"), _CHINESE_HEADING_FACE if look.is_bold else _CHINESE_BODY_FACE)
        properties.append(parse_xml(f'<w:lang {_NAMESPACE} w:val="en-GB" w:eastAsia="zh-CN"/>'))
        paragraph = style.paragraph_format
        paragraph.space_before = Pt(look.before_points)
        paragraph.space_after = Pt(look.after_points)
        paragraph.alignment = look.align
        # Exact spacing keeps lines the same height whichever font stands in for the Chinese.
        is_exact = name.startswith(("Table", "Normal", "Label", "Note"))
        paragraph.line_spacing = Pt(look.points * 1.4) if is_exact else 1.0
        if name.startswith("toc"):
            paragraph.tab_stops.add_tab_stop(Mm(TEXT_WIDTH_MM), WD_TAB_ALIGNMENT.RIGHT, WD_TAB_LEADER.DOTS)
        if name in ("Header", "Footer"):
            paragraph.tab_stops.add_tab_stop(Mm(TEXT_WIDTH_MM), WD_TAB_ALIGNMENT.RIGHT)
    word.styles["toc 2"].paragraph_format.left_indent = Mm(6)
    word.styles["Label"].paragraph_format.keep_with_next = True
    word.styles["TOC Heading"].paragraph_format.page_break_before = True


def _field_runs(kind: str, instruction: str) -> list[str]:
    """`kind` is "begin" or "end". What lies between them is the field's last result."""
    if kind == "begin":
        contents = [
            '<w:fldChar w:fldCharType="begin"/>',
            f'<w:instrText xml:space="preserve"> {instruction} </w:instrText>',
            '<w:fldChar w:fldCharType="separate"/>',
        ]
    else:
        contents = ['<w:fldChar w:fldCharType="end"/>']
    return [f"<w:r {_NAMESPACE}>{content}</w:r>" for content in contents]


def mark_contents(paragraph: Any, kind: str) -> None:
    """Only Word 2013 and later see the entries as a table of contents, which they rebuild.

    LibreOffice would freeze the page numbers within one. Shown plain entries, it keeps their numbers current.
    """
    runs = "".join(_field_runs(kind, 'TOC \\o "1-2" \\h \\z'))
    choice = f'<mc:Choice Requires="w15">{runs}</mc:Choice><mc:Fallback/>'
    paragraph._p.append(
        parse_xml(f"<mc:AlternateContent {_CHOICE_NAMESPACES}>{choice}</mc:AlternateContent>")
    )


def add_field(paragraph: Any, instruction: str, result: str) -> None:
    paragraph._p.extend(map(parse_xml, _field_runs("begin", instruction)))
    paragraph.add_run(result)
    paragraph._p.extend(map(parse_xml, _field_runs("end", "")))


def bookmark(paragraph: Any, number: int) -> str:
    """Returns its name."""
    name = f"_Toc{number:06}"
    paragraph._p.insert(1, parse_xml(f'<w:bookmarkStart {_NAMESPACE} w:id="{number}" w:name="{name}"/>'))
    paragraph._p.append(parse_xml(f'<w:bookmarkEnd {_NAMESPACE} w:id="{number}"/>'))
    return name


def update_fields_on_opening(word: Any) -> None:
    """Only a word processor knows on which page a heading falls. The schema fixes the setting's place."""
    follower = word.settings.element.xpath("w:hdrShapeDefaults | w:footnotePr | w:endnotePr | w:compat")[0]
    follower.addprevious(parse_xml(f'<w:updateFields {_NAMESPACE} w:val="true"/>'))


def add_picture(
    paragraph: Any, data: bytes, size_mm: tuple[float, float], number: int, title: str = ""
) -> None:
    """`number` is new to the document. For each picture, python-docx would search all the text and all the others."""
    image = Image.from_blob(data)
    part = ImagePart.from_image(image, PackURI(f"/word/media/image{number}.{image.ext}"))
    link = paragraph.part.relate_to(part, RELATIONSHIP_TYPE.IMAGE)
    inline = CT_Inline.new_pic_inline(number, link, image.filename, Mm(size_mm[0]), Mm(size_mm[1]))
    inline.docPr.set("descr", writable(title))
    paragraph.add_run()._r.add_drawing(inline)


def new_table(widths_mm: Sequence[float], is_ruled: bool = True) -> Any:
    sides = ("top", "left", "bottom", "right", "insideH", "insideV") if is_ruled else ()
    borders = "".join(f'<w:{side} w:val="single" w:sz="4" w:color="{RULE[1:]}"/>' for side in sides)
    pad = _twips(CELL_PAD_MM if is_ruled else 0)
    columns = "".join(f'<w:gridCol w:w="{_twips(width)}"/>' for width in widths_mm)
    return parse_xml(
        f'<w:tbl {_NAMESPACE}><w:tblPr><w:tblW w:w="{_twips(sum(widths_mm))}" w:type="dxa"/><w:jc w:val="center"/>'
        f'<w:tblBorders>{borders}</w:tblBorders><w:tblLayout w:type="fixed"/><w:tblCellMar>'
        f'<w:left w:w="{pad}" w:type="dxa"/><w:right w:w="{pad}" w:type="dxa"/></w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid></w:tbl>"
    )


def add_row(
    table: Any,
    cells: Sequence[Cell],
    widths_mm: Sequence[float],
    is_heading: bool = False,
    height_mm: float = 0,
) -> None:
    """A short row's last cell runs to the edge. python-docx takes a millisecond a cell, and this a hundredth of it."""
    properties = f'<w:cantSplit/><w:trHeight w:val="{_twips(height_mm)}"/>'
    kept = ""
    if is_heading:
        properties += "<w:tblHeader/>"
        kept = "<w:keepNext/>"
    xml = [f"<w:tr {_NAMESPACE}><w:trPr>{properties}</w:trPr>"]
    for column, cell in enumerate(cells):
        span = len(widths_mm) - column if column == len(cells) - 1 else 1
        width = _twips(sum(widths_mm[column : column + span]))
        spanning = f'<w:gridSpan w:val="{span}"/>' if span > 1 else ""
        shading = f'<w:shd w:val="clear" w:fill="{cell.fill[1:]}"/>' if cell.fill else ""
        indent = f'<w:ind w:right="{_twips(cell.indent_mm)}"/>' if cell.indent_mm else ""
        run = _run_xml(cell.text, is_prose=cell.style == "TableText")
        xml.append(
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{spanning}{shading}<w:vAlign w:val="center"/></w:tcPr>'
            f'<w:p><w:pPr><w:pStyle w:val="{cell.style}"/>{kept}{indent}</w:pPr>'
            f"{run}</w:p></w:tc>"
        )
    table.append(parse_xml("".join([*xml, "</w:tr>"])))


def add_text(paragraph: Any, text: str) -> None:
    if text:
        paragraph._p.append(parse_xml(_run_xml(text, is_prose=True)))


def _run_xml(text: str, is_prose: bool) -> str:
    """Prose wraps, and a minus sign left at the end of a line would turn a settlement into a heave."""
    between = '</w:t><w:{}/><w:t xml:space="preserve">'
    xml = escape(writable(text)).replace("\n", between.format("br"))
    if is_prose:
        xml = _MINUS.sub(between.format("noBreakHyphen"), xml)
    return f'<w:r {_NAMESPACE}><w:t xml:space="preserve">{xml}</w:t></w:r>'


def _twips(length_mm: float) -> int:
    return round(length_mm * _TWIPS_PER_MM)
