"""The words by which a form's labels and remaining columns are known. They come from resources/form_words.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files


@cache
def pattern(name: str) -> re.Pattern[str]:
    words = tomllib.loads((files("settlement_gui.resources") / "form_words.toml").read_text(encoding="utf-8"))
    return re.compile(words[name], re.IGNORECASE)


def says(name: str, text: str) -> bool:
    """Whatever spaces or line breaks the words have inside them."""
    return bool(pattern(name).search(re.sub(r"(?<![A-Za-z])\s+|\s+(?![A-Za-z])", "", text)))
