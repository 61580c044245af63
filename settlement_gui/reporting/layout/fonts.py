"""The type on paper, and what keeps it searchable in a PDF."""

import re
import sys
from collections.abc import Collection
from functools import cache

from PySide6.QtGui import QFont, QGuiApplication, QTextLayout

# Windows's first, then Debian's. Qt takes each character from the first that has it.
FONT_FAMILIES = ["Segoe UI", "Microsoft YaHei", "Noto Sans", "Noto Sans CJK SC", "SimSun", "DejaVu Sans"]
# These swap in glyphs that belong to no character, which print but cannot be searched for.
_SWAPPING_FEATURES = ("locl", "liga", "clig", "calt", "ccmp")
_CHARACTER_MAP = re.compile(rb"beginbfrange.*?endbfrange", re.DOTALL)
_CHARACTER_LIST = re.compile(rb"\[[^\]]*\]")
_CHARACTER = re.compile(rb"<([0-9A-F]{4})>")
_LAST_MAPPED = 0xFFFF  # Qt maps glyphs back to the Basic Multilingual Plane only


@cache
def require_fonts() -> object:
    """Fonts need an application. Windows finds none offscreen, whatever the environment asks for."""
    platform = "windows" if sys.platform == "win32" else "offscreen"
    return QGuiApplication.instance() or QGuiApplication(["settlement", "-platform", platform])


def paper_font(height_dots: int, is_bold: bool = False) -> QFont:
    """It measures the same at any zoom and in any locale."""
    font = QFont(FONT_FAMILIES)
    font.setPixelSize(height_dots)
    font.setBold(is_bold)
    font.setKerning(False)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    for feature in _SWAPPING_FEATURES:
        font.setFeature(QFont.Tag(feature), 0)
    return font


def searchable(pdf: bytes, written: Collection[str]) -> bytes:
    """The PDF with each glyph mapped back to the character that was written.

    Where characters share a glyph, Qt names the lowest: the Kangxi radical for 日, and a tab for a space. It leaves
    its maps uncompressed and each entry keeps its length, so the file's offsets hold.
    """
    by_glyph = {_glyph_of(character): character for character in written if ord(character) <= _LAST_MAPPED}

    def mended_entry(entry: re.Match[bytes]) -> bytes:
        character = chr(int(entry[1], 16))
        if character not in written:
            character = by_glyph.get(_glyph_of(character), character)
        return b"<%04X>" % ord(character)

    def mended_map(character_map: re.Match[bytes]) -> bytes:
        return _CHARACTER_LIST.sub(lambda found: _CHARACTER.sub(mended_entry, found[0]), character_map[0])

    return _CHARACTER_MAP.sub(mended_map, pdf)


def _glyph_of(character: str) -> tuple[str, int] | None:
    """Its typeface, and its number there."""
    layout = QTextLayout(character.replace("\t", " "), paper_font(10))
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    for run in layout.glyphRuns():
        return run.rawFont().familyName(), run.glyphIndexes()[0]
    return None
