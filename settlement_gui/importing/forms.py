"""A form is a firm's layout. The project remembers the forms it has met, with the user's corrections to each."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec

from settlement_gui.domain.settings import Setting
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.findings import Choices, Marks
from settlement_gui.importing.sheets import Sheet
from settlement_gui.importing.vocabulary import folded, remembered

Forms = Mapping[str, Choices]  # by fingerprint
Habits = dict[str, int]  # what earlier reports showed of a form: its sign in a pit, a well's datum
_PREFIX, _HABIT_PREFIX = "form/", "habit/"
_MOST_HEAD_ROWS = 60


@remembered
def _letters(text: str) -> str:
    return re.sub(r"[\d\W]+", "", folded(text))


def fingerprint(*cells: object) -> str:
    """Alike from one day's report to the next, so without digits."""
    words = dict.fromkeys(_letters(cell) for cell in cells if isinstance(cell, str))
    return hashlib.sha256("|".join(words).encode()).hexdigest()[:16]


def _stored_under(prefix: str, site: Snapshot) -> dict[str, Any]:
    return {
        name.removeprefix(prefix): value for name, value in site.stored.items() if name.startswith(prefix)
    }


def remembered_forms(site: Snapshot) -> dict[str, Choices]:
    stored = _stored_under(_PREFIX, site)
    return {form: msgspec.convert(value, Choices, str_keys=True) for form, value in stored.items()}


def remembered_marks(sheet: Sheet, forms: Forms) -> Marks | None:
    """The columns that were marked under a row of headings that this sheet has too."""
    if any(choices.marks for choices in forms.values()):
        for row, cells in enumerate(sheet.cells[:_MOST_HEAD_ROWS]):
            marks = forms.get(fingerprint(*cells), Choices()).marks
            if marks and any(isinstance(cell, str) for cell in cells):
                return Marks(row + 1, marks.roles)
    return None


def form_setting(form: str, corrected: Choices, known: Choices) -> Setting:
    """Corrections made to one sheet hold for the next report of its form, but never its date or pit."""
    lasting = msgspec.to_builtins(
        replace(corrected, date=None, pit=None, marks=None).over(known), str_keys=True
    )
    return Setting(
        _PREFIX + form, {name: value for name, value in lasting.items() if value not in (None, {})}
    )


def remembered_habits(site: Snapshot) -> Habits:
    return _stored_under(_HABIT_PREFIX, site)


def habit_settings(habits: Habits, known: Habits) -> list[Setting]:
    return [
        Setting(_HABIT_PREFIX + name, value) for name, value in habits.items() if known.get(name) != value
    ]
