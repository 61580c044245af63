"""Trimble DiNi files in the format M5: rows of fixed width, each with a name and three labelled values."""

import re
from codecs import BOM_UTF8
from typing import NamedTuple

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

_START = re.compile(rb"^(?:\xef\xbb\xbf)?For[ _]M5\|", re.MULTILINE)
_BARS = (6, 16, 48, 71, 94, 117)
_KIND = slice(17, 20)
_TEXT = slice(21, 48)
_NAME = slice(21, 29)
_CODE = slice(29, 34)
_SET_UP_COUNT = slice(29, 43)
_LINE_NUMBER = slice(44, 48)
_SLOTS = (slice(49, 71), slice(72, 94), slice(95, 117))
_SLOT = re.compile(rb"([A-Za-z_]{1,2}) +([-+]?\d+\.\d+) (m|ft) *")
_CANCELLED = b"#####"
_GERMAN_LABELS = {"Lr": "Rb", "Lv": "Rf", "Lz": "Rz", "E": "Z"}
_LINE_START = re.compile(rb"(?:Start-Line|Zugbeginn) *a?([BFRV]*)", re.IGNORECASE)
_LINE_END = re.compile(rb"End-Line|Zugende", re.IGNORECASE)
_LINE_RESUMED = re.compile(rb"Cont-Line|Zugfortsetzung", re.IGNORECASE)


class _Row(NamedTuple):
    number: int
    raw: bytes
    values_m: dict[str, float]  # by label


def is_dini(data: bytes) -> bool:
    return _START.search(data[:HEAD_BYTES]) is not None


def read_dini(data: bytes) -> LevelFile:
    recorders: list[LineRecorder] = []
    stray_rows = []
    is_in_line = False
    for row in _rows(data):
        if row.raw[_KIND].strip() != b"TO":
            if is_in_line:
                _record(row, recorders[-1])
            elif row.values_m.keys() & {"R", "Rb", "Rf", "Rz"}:
                stray_rows.append(row.number)
        elif start := _LINE_START.match(row.raw[_TEXT]):
            name = name_in(row.raw[_LINE_NUMBER]) or str(len(recorders) + 1)
            recorders.append(LineRecorder(name, sights_each_way=max(len(start[1]) // 2, 1)))
            is_in_line = True
        elif _LINE_END.match(row.raw[_TEXT]):
            is_in_line = False
        elif _LINE_RESUMED.match(row.raw[_TEXT]):
            recorders.append(recorders.pop(_resumed(row, recorders)))
            is_in_line = True
    if is_in_line:
        raise cut_off(recorders[-1].line.name)
    return level_file(recorders, stray_rows)


def _resumed(row: _Row, recorders: list[LineRecorder]) -> int:
    name = name_in(row.raw[_LINE_NUMBER])
    places = [place for place, recorder in enumerate(recorders) if name in ("", recorder.line.name)]
    if not places:
        raise damaged(row.number)
    return places[-1]


def _rows(data: bytes) -> list[_Row]:
    """The records that stand. Titles and notes may stand between them."""
    rows = []
    for number, raw in enumerate(data.removeprefix(BOM_UTF8).splitlines(), 1):
        is_record = b"|" in raw or (raw.strip() and b"For M5".startswith(raw.strip()))
        if not is_record:
            continue
        if any(raw[place : place + 1] != b"|" for place in _BARS) or raw[_BARS[-1] + 2 :].strip():
            raise damaged(number)
        if _CANCELLED not in raw[_CODE]:
            rows.append(_Row(number, raw, _values_m(raw, number)))
    return rows


def _values_m(raw: bytes, number: int) -> dict[str, float]:
    values_m = {}
    for slot in _SLOTS:
        if found := _SLOT.fullmatch(raw[slot]):
            label = found[1].decode()
            metres_per_unit = FOOT_M if found[3] == b"ft" else 1
            values_m[_GERMAN_LABELS.get(label, label)] = float(found[2]) * metres_per_unit
        elif raw[slot][:2] in (b"Rb", b"Rf", b"Rz", b"Lr", b"Lv", b"Lz", b"Z "):
            raise damaged(number)
    return values_m


def _record(row: _Row, recorder: LineRecorder) -> None:
    values_m = row.values_m
    name = name_in(row.raw[_NAME])
    if "Rb" in values_m:
        recorder.back(Sight(name, values_m["Rb"], row.number, values_m.get("HD")))
    elif "Rf" in values_m:
        recorder.fore(Sight(name, values_m["Rf"], row.number, values_m.get("HD")))
        recorder.line.end_m = None  # a resumed line has left the mark that it closed on
        recorder.line.stated_set_ups = None
    elif "Rz" in values_m:
        recorder.intermediate(Sight(name, values_m["Rz"], row.number, values_m.get("HD"), values_m.get("Z")))
    elif row.raw[_KIND] == b"KD2":
        count = row.raw[_SET_UP_COUNT].strip()
        recorder.line.stated_set_ups = int(count) if count.isdigit() else None
    elif "dz" in values_m or "Sh" in values_m:
        recorder.line.end_m = values_m.get("Z")
    elif "Z" in values_m:
        recorder.height(values_m["Z"], row.number, name)
