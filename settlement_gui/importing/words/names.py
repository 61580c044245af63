"""Names of points and pits, as people type them."""

import re
import unicodedata

from settlement_gui.importing.words.vocabulary import DASHES, WORDS, folded, remembered

# The m2 of kN/m2 is no point, nor the m3 of m3/h.
_CODE = re.compile(
    r"(?<![A-Za-z\d])(?!(?<=/)c?m[23]|m3/)(?:[A-Z]{2,4}[/_#](?:[A-Z]{1,4}[/_])*|[A-Za-zÀ-ÖØ-öø-ž][A-Za-zÀ-ÖØ-öø-ž-]*)\d+(?:-[A-Z]*\d+|[./+]\d+)*(?:-[A-Z]{1,3}|[A-Za-z#]|\([A-Z]{1,2}\))?"
    r"(?![A-Za-z\d])|\b\d\d?[A-Z]{1,2}\d+(?:-\d+)?\b|\d+-\d+|\d+[#号](?:[井孔点]|-\d+)|\b[A-Z]{2,4}-(?:[A-Z]{1,2}|North|South|East|West)\b"
)
_FULL_WIDTH_OFFSET = 0xFEE0  # from an ASCII character to its full-width form
_HALF_WIDTH = {
    code + _FULL_WIDTH_OFFSET: code for code in range(128) if chr(code).isalnum() or chr(code) in "-."
}
_STRAY = re.compile(r"^'(?=[=+\-@])| (?=-\S|- \d)|(?<=\S-) |(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")
_ENDING = re.compile(rf"#$|(?<=\d)({WORDS['words']['flagged_number']})$")
_LETTER_FOR_DIGIT = re.compile(r"[oil](?=\d|-|$)|(?<=[\d-])[oil]")


@remembered
def clean_name(cell: str | float) -> str:
    """A name without stray spaces, full-width letters, or the apostrophe that guards it in a CSV file."""
    if not isinstance(cell, str):
        return f"{cell:.10g}"
    name = unicodedata.normalize("NFC", cell).translate(_HALF_WIDTH | DASHES)
    name = "".join(letter for letter in name if letter in " \t\u3000\xa0" or letter.isprintable())
    name = " ".join(name.split())
    return _STRAY.sub("", name.replace(" - ", "-"))


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def code_in(text: str) -> str:
    """What looks like a point's name among other words: CX5 in "CX5测斜孔"."""
    found = _CODE.search(clean_name(text.replace("\n", " ")))
    return found[0] if found else ""


def without_codes(text: str) -> str:
    """Keeps the M of a point M1 from being read as metres."""
    return _CODE.sub("x", text)


@remembered
def is_labelled(text: str) -> bool:
    """Whether it has a label's colon, unlike 15:30."""
    return re.search(r"\D[:：]", text) is not None


@remembered
def spelling(name: str) -> str:
    """Alike for names that differ only in letter case, spaces, the kind of dash, a closing # or a flag of alarm."""
    closed_up = re.sub(r"(?<=\d) (?=\d)", "-", folded(name.replace("_", "-"))).replace(" ", "")
    return _ENDING.sub("", closed_up)


@remembered
def likeness(name: str) -> str:
    """Alike for names that may be slips for each other: DB01-1, DB1.1, DBO1-1, DBl-1."""
    digits = _LETTER_FOR_DIGIT.sub(lambda letter: "0" if letter[0] == "o" else "1", spelling(name))
    return "-".join(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d]+", digits))


def letters_of(name: str) -> str:
    """What the names of one series of points start with."""
    return re.split(r"\d", name)[0]
