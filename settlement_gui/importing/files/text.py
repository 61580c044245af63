"""Text files: their encoding, and tables whose cells stand between separators."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.importing.choices import ENCODINGS
from settlement_gui.importing.files.limits import limit_cells
from settlement_gui.importing.files.sheet import BLANK, Sheet, coding
from settlement_gui.importing.findings import Question
from settlement_gui.importing.words.vocabulary import says

_SAMPLED_LINES = 200
_SAMPLED_WORDS = 500
_ROWS_AT_ONCE = 5000
_CERTAIN = ("ascii", "utf_8", "utf_16")  # other text is never valid in these by chance
_WORD_BEYOND_ASCII = re.compile(r"[ -~]?[^\x00-\x7f]{1,80}[ -~]?")


def encoding_of(data: bytes) -> str:
    """The library guesses, and a word that the importer knows must confirm the guess."""
    from charset_normalizer import from_bytes  # slow to import, and workbooks never need it

    guesses = from_bytes(
        data, threshold=math.inf, cp_isolation=["ascii", *ENCODINGS], preemptive_behaviour=False
    )
    if not guesses or "\0" in str(guesses[0]):
        raise Refusal(
            _("The file is not a workbook, nor text in UTF-8, UTF-16, GB18030, Big5 or Windows-1252.")
        )
    words = {guess.encoding: _words_beyond_ascii(str(guess)) for guess in guesses}
    for encoding, own in words.items():
        if encoding in _CERTAIN or any(says("confirms_encoding", word) for word in own):
            return encoding
    samples = (f"{ENCODINGS[encoding]} “{''.join(own[:1])}”" for encoding, own in words.items())
    message = _("Nothing in the file shows which encoding its text is in: {readings}.")
    raise Question(message.format(readings=", ".join(samples)), "encoding")


def _words_beyond_ascii(text: str) -> list[str]:
    found = () if text.isascii() else _WORD_BEYOND_ASCII.finditer(text)
    return [text[word.start() : word.end() + 2] for word in islice(found, _SAMPLED_WORDS)]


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
    return Sheet("", list(code_of), whole).with_spaces_blank()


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
