"""One translation mechanism for the window, messages and reports."""

import gettext
import io
import locale
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from functools import cache
from importlib.resources import files

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_RECENT_DAYS = 300  # beyond this, a day without its year could be taken for one soon to come

_language = "en"
_spoken: ContextVar[str | None] = ContextVar("spoken", default=None)


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    catalogue = gettext.NullTranslations()
    if language != "en":
        import polib

        for file in (files("settlement_gui.resources") / "translations" / language).iterdir():
            compiled = polib.pofile(file.read_text(encoding="utf-8")).to_binary()
            catalogue.add_fallback(gettext.GNUTranslations(io.BytesIO(compiled)))
    return catalogue


def use_language(language: str) -> None:
    global _language
    _language = language


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Another language for a while, in this thread alone."""
    token = _spoken.set(language)
    try:
        yield
    finally:
        _spoken.reset(token)


def system_language() -> str:
    # Windows spells it "Chinese (Simplified)_China".
    return "zh_CN" if (locale.getlocale()[0] or "").lower().startswith(("zh", "chinese")) else "en"


def current_language() -> str:
    return _spoken.get() or _language


def _(message: str) -> str:
    return _catalogue(current_language()).gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    """The right form for `count`, with `{n}` left for the caller to fill."""
    return _catalogue(current_language()).ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark text that is translated later, where it is shown."""
    return message


def short_date(day: date, today: date | None = None) -> str:
    """A day for use in a sentence: 23 Jul, or 7月23日. With its year, if it is long before `today`."""
    is_old = today is not None and today.toordinal() - day.toordinal() >= _RECENT_DAYS
    if current_language() == "zh_CN":
        text = f"{day.month}月{day.day}日"
        return f"{day.year}年{text}" if is_old else text
    text = f"{day.day} {_MONTHS[day.month - 1]}"
    return f"{text} {day.year}" if is_old else text


def listed(names: Sequence[str], most: int = 12) -> str:
    """The first few, with an ellipsis if there are more."""
    return ", ".join(names[:most]) + (" …" if len(names) > most else "")
