"""Text files: their encoding, and tables whose cells stand between separators."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, filterfalse, islice

import numpy as np

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.importing.choices import ENCODINGS
from settlement_gui.importing.files.limits import limit_cells
from settlement_gui.importing.files.sheet import BLANK, Sheet, coding, with_blanks_joined
from settlement_gui.importing.findings import Question
from settlement_gui.importing.words.vocabulary import says

_SAMPLED_LINES = 200
_ROWS_AT_ONCE = 5000
_CERTAIN = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
)  # other text is never valid in these by chance
_WORD_BEYOND_ASCII = re.compile(r"[ -~]{0,6}[^\x00-\x7f]{1,80}[ -~]{0,6}")


def encoding_of(data: bytes) -> str:
    """The library's guess. Unless that is certain, a word that the importer knows must confirm it."""
    import chardet  # slow to import, and workbooks never need it

    guess = chardet.detect(
        data,
        max_bytes=len(data),
        include_encodings=[*_CERTAIN, *ENCODINGS],
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    if guess is None:
        raise Refusal(
            _("The file is not a workbook, nor text in UTF-8, UTF-16, GB18030, Big5 or Windows-1252.")
        )
    if guess in _CERTAIN:
        return guess
    lines = filterfalse(str.isascii, text_lines(data, guess))
    words = [word for line in islice(lines, _SAMPLED_LINES) for word in _WORD_BEYOND_ASCII.findall(line)]
    if any(says("confirms_encoding", word) for word in words):
        return guess
    message = _("Nothing in the file confirms its encoding. As {encoding}, it has “{word}”.")
    raise Question(message.format(encoding=ENCODINGS[guess], word="".join(words[:1])), "encoding")


def text_lines(data: bytes, encoding: str) -> Iterator[str]:
    """Without a byte order mark. A large file is never held whole as text."""
    lines = io.TextIOWrapper(io.BytesIO(data), encoding)
    return chain([lines.readline().removeprefix("\ufeff")], lines)


def delimited_sheet(data: bytes, encoding: str) -> Sheet:
    head = list(islice(text_lines(data, encoding), _SAMPLED_LINES))
    rows = csv.reader(text_lines(data, encoding), delimiter=_separator(head), skipinitialspace=True)
    sheet = _sheet(rows)
    return _logger_table(sheet) if sheet.codes.size and sheet.cell(0, 0) == "TOA5" else sheet


def _separator(lines: list[str]) -> str:
    """The one that splits most lines into the same number of fields. Titles mislead csv.Sniffer."""
    if lines and (stated := re.fullmatch(r"sep=(.)\n", lines[0])):
        return stated[1]

    def regularity(separator: str) -> int:
        widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
        return max((count for width, count in widths.items() if width > 1), default=0)

    return max("\t;,|", key=regularity)


def _sheet(rows: Iterator[list[str]]) -> Sheet:
    code_of = coding()
    code_of[""] = BLANK
    blocks = []
    height = 0
    width = 0
    while block := list(islice(rows, _ROWS_AT_ONCE)):
        widths = set(map(len, block))
        height += len(block)
        width = max(width, *widths)
        limit_cells(height * width)
        if widths != {width}:
            block = [row + [""] * (width - len(row)) for row in block]
        codes = np.fromiter(
            map(code_of.__getitem__, chain.from_iterable(block)), np.int32, len(block) * width
        )
        blocks.append(codes.reshape(len(block), width))
    padded = [
        np.pad(block, [(0, 0), (0, width - block.shape[1])]) for block in blocks if block.shape[1] < width
    ]
    del code_of[""]
    whole = np.vstack([*padded, *blocks[len(padded) :]]) if blocks else np.zeros((0, 0), np.int32)
    return Sheet("", *with_blanks_joined(list(code_of), whole))


def _logger_table(sheet: Sheet) -> Sheet:
    """Campbell Scientific's TOA5: a line on the logger, then each field's name, unit and processing.

    The station's and the table's names stay as a title, and each unit joins its name.
    """
    if sheet.height < 4:
        return sheet
    distinct = list(sheet.distinct)
    codes = sheet.codes.copy()
    about = sheet.row(0)
    title = " ".join(str(cell) for cell in about[1:2] + about[7:8] if cell)
    names = [
        f"{name} ({unit})" if unit and unit not in ("TS", "RN") else name
        for name, unit in zip(sheet.row(1), sheet.row(2), strict=True)
    ]
    codes[:4] = BLANK
    for row, column, text in [(0, 0, title), *((3, column, name) for column, name in enumerate(names))]:
        if text:
            codes[row, column] = len(distinct)
            distinct.append(text)
    return Sheet("", distinct, codes)
