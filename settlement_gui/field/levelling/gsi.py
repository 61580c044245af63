"""Leica GSI-8 and GSI-16 files: rows of words of one width, each with an index, a unit and a value."""

import re
from codecs import BOM_UTF8

from settlement_gui.field.levelling.lines import (
    FOOT_M,
    HEAD_BYTES,
    LevelFile,
    LineRecorder,
    Sight,
    cut_off,
    damaged,
    level_file,
    name_in,
)

_START = re.compile(rb"^(\*[14]1[\d.]{4}[-+].{16}|[14]1[\d.]{4}[-+].{8})[ \r\n]", re.MULTILINE)
_WORD = re.compile(rb"\d\d[\d.]{4}[-+].*")
_METRES_BY_UNIT = {
    b"0": 1e-3,
    b".": 1e-3,
    b"6": 1e-4,
    b"8": 1e-5,
    b"1": 1e-3 * FOOT_M,
    b"7": 1e-4 * FOOT_M,
}
_NAME = b"11"
_CODE = b"41"
_LENGTH = b"32"
_HEIGHT = b"83"
_BACKS = (b"331", b"335")
_FORES = (b"332", b"336")
_INTERMEDIATE = b"333"
_SIGHTS = (*_BACKS, *_FORES, _INTERMEDIATE)
_UNUSED_SIGHTS = (b"330", b"334")  # a lone reading, and setting out
_SIGHTS_EACH_WAY = {b"1": 1, b"2": 2, b"3": 1, b"4": 2}  # by method: BF, BFFB, and each alternating
_COLLIMATION_TEST = b"10"

_Words = dict[bytes, bytes]  # by index


def is_gsi(data: bytes) -> bool:
    return _START.search(data[:HEAD_BYTES].removeprefix(BOM_UTF8)) is not None


def read_gsi(data: bytes) -> LevelFile:
    recorders: list[LineRecorder] = []
    stray_rows = []
    method = b""
    has_begun = False
    for number, raw in enumerate(data.removeprefix(BOM_UTF8).splitlines(), 1):
        has_begun = has_begun or _WORD.search(raw) is not None  # titles may come first
        words = _words(raw, number) if has_begun else {}
        if b"?" in words.get(_CODE, b""):
            method = words[_CODE].rpartition(b"?")[2].lstrip(b".")
            if method in _SIGHTS_EACH_WAY:
                recorders.append(LineRecorder(str(len(recorders) + 1), _SIGHTS_EACH_WAY[method]))
        elif method in _SIGHTS_EACH_WAY and words.keys().isdisjoint(_UNUSED_SIGHTS):
            _record(words, number, recorders[-1])
        elif method != _COLLIMATION_TEST and words.keys() & {*_SIGHTS, *_UNUSED_SIGHTS}:
            stray_rows.append(number)
    if recorders and (recorders[-1].unfinished_rows or not recorders[-1].line.set_ups):
        raise cut_off(recorders[-1].line.name)
    return level_file(recorders, stray_rows)


def _words(raw: bytes, number: int) -> _Words:
    """Sliced by width, since a word's text may hold spaces."""
    width = 24 if raw.startswith(b"*") else 16
    body = raw.removeprefix(b"*")
    words = {}
    for start in range(0, len(body.rstrip(b" \x00\x1a")), width):
        word = body[start : start + width - 1]
        gap = body[start + width - 1 : start + width]
        if len(word) < width - 1 or gap.strip() or not _WORD.fullmatch(word):
            raise damaged(number)
        # The digits after these two indices count the rows.
        index = word[:2] if word[:2] in (_NAME, _CODE) else word[:3].rstrip(b".")
        words[index] = word
    return words


def _metres(word: bytes | None, number: int) -> float | None:
    if word is None:
        return None
    if word[5:6] not in _METRES_BY_UNIT or not word[7:].isdigit():
        raise damaged(number)
    return round(int(word[6:]) * _METRES_BY_UNIT[word[5:6]], 8)


def _record(words: _Words, number: int, recorder: LineRecorder) -> None:
    name = name_in(words[_NAME][7:].lstrip(b"0") or b"0") if _NAME in words else ""
    length_m = _metres(words.get(_LENGTH), number)
    height_m = _metres(words.get(_HEIGHT), number)
    index = next((index for index in _SIGHTS if index in words), b"")
    staff_m = _metres(words.get(index), number)
    if staff_m is None:
        if height_m is not None:
            recorder.height(height_m, number, name)
    elif index in _BACKS:
        recorder.back(Sight(name, staff_m, number, length_m), _BACKS.index(index))
    elif index in _FORES:
        recorder.fore(Sight(name, staff_m, number, length_m), _FORES.index(index))
    else:
        recorder.intermediate(Sight(name, staff_m, number, length_m, height_m))
