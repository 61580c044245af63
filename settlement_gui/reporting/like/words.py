"""The words by which a form's labels and remaining columns are known. They come from resources/form_words.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from settlement_gui.reporting.like.workbook import Workbook

_IDEOGRAPH = re.compile(r"[\u4e00-\u9fff]")


@cache
def pattern(name: str) -> re.Pattern[str]:
    words = tomllib.loads((files("settlement_gui.resources") / "form_words.toml").read_text(encoding="utf-8"))
    return re.compile(words[name], re.IGNORECASE)


def language_of(book: Workbook) -> str:
    """In which what is written into the form should be worded."""
    texts = [value for value in book.constants().values() if isinstance(value, str)]
    return "zh_CN" if sum(bool(_IDEOGRAPH.search(text)) for text in set(texts)) > 2 else "en"


def says(name: str, text: str) -> bool:
    """Whatever spaces or line breaks the words have inside them."""
    return bool(pattern(name).search(re.sub(r"(?<![A-Za-z])\s+|\s+(?![A-Za-z])", "", text)))
