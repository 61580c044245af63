"""A document in Word, with real heading styles, contents, captions and tables that can be edited."""

import io
from collections.abc import Sequence
from datetime import datetime
from itertools import count
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Mm
from docx.table import Table as WordTable

from settlement_gui.domain.jobs import Progress, quietly
from settlement_gui.domain.language import _
from settlement_gui.reporting import document as model
from settlement_gui.reporting.document import SHADE, TEXT_WIDTH_MM, Document, Part, ReportTable, labelled
from settlement_gui.reporting.layout import word_parts
from settlement_gui.reporting.layout.columns import cell_texts, character_width, fitted, needed_widths
from settlement_gui.reporting.layout.numbering import Numbering, caption_word
from settlement_gui.reporting.layout.pictures import fitted_size_mm, picture_png
from settlement_gui.reporting.layout.plain_xlsx import writable
from settlement_gui.reporting.layout.word_parts import (
    CELL_PAD_MM,
    Cell,
    add_field,
    add_row,
    mark_contents,
    new_table,
)

_DIGIT_MM = 1.75  # at the size of a table's type, in the widest face that may stand in for it
_MOST_ROWS_BESIDE = 48  # in one run; a deeper hole's table is folded into two
_CURVE_WIDTH_MM = 60
_CURVE_HEIGHT_MM = 150


def document_word(document: Document, progress: Progress = quietly) -> bytes:
    writer = _Writer(document)
    parts = document.printed_parts
    block_count = sum(len(part.blocks) for part in parts)
    done = 0
    for place, part in enumerate(parts):
        writer.open(part, place)
        for block in part.blocks:
            progress(0.95 * done / block_count)
            writer.add(block)
            done += 1
    return writer.finish()


class _Writer:
    def __init__(self, document: Document) -> None:
        self._is_book = document.is_book
        self._word: Any = docx.Document()
        self._numbering = Numbering(document.is_book)
        self._headings: list[Any] = []
        self._picture_numbers = count(1)
        word_parts.set_styles(self._word)
        self._set_up_pages(document)
        # Everything goes in before this, which spares python-docx a search for the end at every step.
        self._end = self._word.add_paragraph(style="Picture")
        self._styles = {style.name: style.style_id for style in self._word.styles}

    def _set_up_pages(self, document: Document) -> None:
        properties = self._word.core_properties
        properties.title = writable(document.title)[:250]
        properties.author = writable(document.firm)[:250]
        properties.comments = ""
        properties.created = properties.modified = datetime.now()
        section = self._word.sections[0]
        section.page_width = Mm(210)
        section.page_height = Mm(297)
        section.left_margin = section.right_margin = Mm((210 - TEXT_WIDTH_MM) / 2)
        section.top_margin = Mm(23)
        section.bottom_margin = Mm(16)
        section.header_distance = section.footer_distance = Mm(8)
        header = section.header.paragraphs[0]
        if document.logo:
            self._add_picture(header, document.logo, 45, 9)
            header.add_run("  ")
        header.add_run(writable(f"{document.firm}\t{document.number}"))
        footer = section.footer.paragraphs[0]
        footer.add_run(writable(document.title) + "\t")
        add_field(footer, "PAGE", "1")
        footer.add_run(" / ")
        add_field(footer, "NUMPAGES", "1")

    def _paragraph(self, text: str, style: str) -> Any:
        paragraph = self._end.insert_paragraph_before()
        word_parts.add_text(paragraph, text)
        paragraph._p.style = self._styles[style]
        return paragraph

    def _heading(self, text: str, level: int) -> Any:
        self._headings.append(self._paragraph(text, f"Heading {level}"))
        return self._headings[-1]

    def open(self, part: Part, place: int) -> None:
        if not self._is_book:
            heading = self._heading(part.title, 1)
            heading.alignment = WD_ALIGN_PARAGRAPH.CENTER
            heading.paragraph_format.page_break_before = place > 0
            heading.paragraph_format.space_before = 0
            self._paragraph(part.subtitle, "Note").alignment = WD_ALIGN_PARAGRAPH.CENTER
        elif place == 0:
            self._paragraph(part.subtitle, "Subtitle")
            self._paragraph(part.title, "Title")
        else:
            heading = self._heading(self._numbering.chapter(part.title), 1)
            heading.paragraph_format.page_break_before = place == 1

    def add(self, block: model.Block) -> None:
        match block:
            case model.SectionHeading(text):
                self._heading(self._numbering.section(text), 2)
            case model.Facts():
                self._facts(block)
            case model.Banner(text, colour):
                self._table([[Cell(text, "TableBanner", colour)]], [TEXT_WIDTH_MM])
            case model.Passage(label, text):
                if label:
                    self._paragraph(label, "Label")
                for line in text.split("\n"):
                    self._paragraph(line, "Normal")
            case model.SmallPrint(text):
                self._paragraph(text, "Note")
            case model.Signatures(labels):
                self._end._p.getprevious().get_or_add_pPr().keepNext_val = True  # they never stand alone
                cells = [Cell(labelled(label, "")) for label in labels]
                self._table([cells], [TEXT_WIDTH_MM / len(labels)] * len(labels), height_mm=11)
            case ReportTable():
                self._caption("Table", block.title, is_above=True)
                self._place(_grid_table(block, range(len(block.rows)), TEXT_WIDTH_MM))
            case model.Figure():
                self._figure(block)
            case model.Beside():
                self._beside(block)
            case model.Photos(photos):
                self._photos(photos)

    def _place(self, table: Any) -> None:
        """A thin paragraph follows, or Word would join it to the next table."""
        self._end._p.addprevious(table)
        self._paragraph("", "Picture")

    def _table(
        self, rows: Sequence[Sequence[Cell]], widths_mm: Sequence[float], height_mm: float = 0
    ) -> None:
        table = new_table(widths_mm)
        for row in rows:
            add_row(table, row, widths_mm, height_mm=height_mm)
        self._place(table)

    def _facts(self, facts: model.Facts) -> None:
        label_mm = 45 if facts.across == 1 else 31
        style = "TableFact" if facts.across == 1 else "TableText"
        cells = [
            cell for label, text in facts.pairs for cell in (Cell(label, style, SHADE), Cell(text, style))
        ]
        length = 2 * facts.across
        rows = [cells[start : start + length] for start in range(0, len(cells), length)]
        self._table(rows, [label_mm, TEXT_WIDTH_MM / facts.across - label_mm] * facts.across)

    def _caption(self, kind: str, title: str, is_above: bool) -> None:
        if not title:
            return
        caption = self._paragraph("", "Caption" if self._is_book else "Label")
        caption.paragraph_format.keep_with_next = is_above
        if self._is_book:
            caption.add_run(caption_word(kind) + " ")
            add_field(caption, f"SEQ {caption_word(kind)} \\* ARABIC", str(self._numbering.next(kind)))
            caption.add_run("  ")
        caption.add_run(writable(title))

    def _figure(self, figure: model.Figure) -> None:
        """A book's captions go below its figures, as is the custom."""
        if not self._is_book:
            self._caption("Figure", figure.title, is_above=True)
        paragraph = self._paragraph("", "Figure" if self._is_book else "Picture")
        self._add_drawn(paragraph, figure.picture, TEXT_WIDTH_MM, figure.height_mm)
        if self._is_book:
            paragraph.paragraph_format.keep_with_next = True
            self._caption("Figure", figure.title, is_above=False)

    def _side_by_side(self, widths_mm: Sequence[float]) -> Sequence[Any]:
        """The cells of a table with one row and no rules."""
        table = new_table(widths_mm, is_ruled=False)
        add_row(table, [Cell("", "Picture")] * len(widths_mm), widths_mm)
        for unwanted in table.xpath(".//w:cantSplit | .//w:vAlign"):
            unwanted.getparent().remove(unwanted)
        self._place(table)
        return WordTable(table, self._word._body).rows[0].cells

    def _beside(self, beside: model.Beside) -> None:
        rows = range(len(beside.grid.rows))
        half = -(-len(rows) // 2)
        runs = [rows[:half], rows[half:]] if len(rows) > _MOST_ROWS_BESIDE else [rows]
        curve_mm = _CURVE_WIDTH_MM if len(runs) > 1 else TEXT_WIDTH_MM / 2
        run_mm = (TEXT_WIDTH_MM - curve_mm) / len(runs)
        *cells, curve_cell = self._side_by_side([*[run_mm] * len(runs), curve_mm])
        for cell, run in zip(cells, runs, strict=True):
            cell.paragraphs[0]._p.addprevious(_grid_table(beside.grid, run, run_mm - 1, "TableDepth"))
        self._add_drawn(curve_cell.paragraphs[0], beside.chart, curve_mm, _CURVE_HEIGHT_MM)

    def _photos(self, photos: Sequence[model.CaptionedPhoto]) -> None:
        for start in range(0, len(photos), 2):
            cells = self._side_by_side([TEXT_WIDTH_MM / 2] * 2)
            for cell, photo in zip(cells, photos[start : start + 2], strict=False):
                self._add_picture(cell.paragraphs[0], photo.data, TEXT_WIDTH_MM / 2 - 2, 64)
                cell.add_paragraph(writable(photo.caption), "Note").alignment = WD_ALIGN_PARAGRAPH.CENTER

    def _add_drawn(self, paragraph: Any, picture: model.Picture, width_mm: float, height_mm: float) -> None:
        png = picture_png(picture, width_mm, height_mm)
        word_parts.add_picture(
            paragraph, png, (width_mm, height_mm), next(self._picture_numbers), picture.title
        )

    def _add_picture(self, paragraph: Any, data: bytes, width_mm: float, height_mm: float) -> None:
        if size_mm := fitted_size_mm(data, width_mm, height_mm):
            word_parts.add_picture(paragraph, data, size_mm, next(self._picture_numbers))

    def _insert_contents(self) -> None:
        """Its entries are there before Word updates it, for the viewers that never do."""
        first = self._headings[0]
        first.insert_paragraph_before(_("Contents"), "TOC Heading")
        for number, heading in enumerate(self._headings):
            is_chapter = heading._p.style == self._styles["Heading 1"]
            entry = first.insert_paragraph_before(style="toc 1" if is_chapter else "toc 2")
            if heading is first:
                mark_contents(entry, "begin")
            entry.add_run(heading.text + "\t")
            add_field(entry, f"PAGEREF {word_parts.bookmark(heading, number)} \\h", "")
        mark_contents(entry, "end")
        word_parts.update_fields_on_opening(self._word)

    def finish(self) -> bytes:
        if self._is_book:
            self._insert_contents()
        self._word.element.body.remove(self._end._p)  # after a full page it would make an empty one
        buffer = io.BytesIO()
        self._word.save(buffer)
        return buffer.getvalue()


def _grid_table(grid: ReportTable, places: range, width_mm: float, number_style: str = "TableNumber") -> Any:
    columns = grid.printed_columns
    texts = cell_texts(grid, columns)
    headings = [grid.headings[column].replace(" (", "\n(") for column in columns]
    needs = needed_widths(headings, texts, lambda text: character_width(text) * _DIGIT_MM)
    widths_mm = fitted([need + 2 * CELL_PAD_MM for need in needs], width_mm)
    word_styles = ["TableText" if grid.is_prose(column) else "TableName" for column in columns]
    styles = [
        number_style if grid.is_numeric(column) else style
        for column, style in zip(columns, word_styles, strict=True)
    ]
    # Numbers line up on the right, in a block below the middle of their heading.
    bodies_mm = [
        max((len(row[place]) for row in texts), default=0) * _DIGIT_MM for place in range(len(columns))
    ]
    indents_mm = [
        max((width - body) / 2 - CELL_PAD_MM, 0) if style == number_style else 0
        for width, body, style in zip(widths_mm, bodies_mm, styles, strict=True)
    ]
    table = new_table(widths_mm)
    add_row(table, [Cell(heading, "TableHeading", SHADE) for heading in headings], widths_mm, is_heading=True)
    for place in places:
        fills = [grid.tints.get((place, column)) for column in columns]
        add_row(table, list(map(Cell, texts[place], styles, fills, indents_mm)), widths_mm)
    return table
