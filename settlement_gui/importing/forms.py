"""A form is a firm's layout. The project remembers the forms it has met, with the user's corrections to each."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import msgspec

from settlement_gui.domain.settings import Setting
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.choices import Choices, Marks
from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.layout.phrases import LONGEST_TITLE
from settlement_gui.importing.layout.surroundings import Surroundings
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.words.headings import role_of
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.sign_notes import signs_in
from settlement_gui.importing.words.vocabulary import folded_as_stored, remembered

Forms = Mapping[str, Choices]  # by fingerprint
# What earlier reports showed: a form's sign in a pit, a well's datum, a point's restart.
Precedents = dict[str, Any]
_FORM = "form/"
_PRECEDENT = "habit/"  # as projects store it
_MOST_HEAD_ROWS = 60


@remembered
def _letters(text: str) -> str:
    return re.sub(r"[\d\W]+", "", folded_as_stored(text))


@remembered
def fingerprint(*cells: object) -> str:
    """Alike from one day's report to the next, so without digits. Projects store it."""
    words = dict.fromkeys(_letters(cell) for cell in cells if isinstance(cell, str))
    return hashlib.sha256("|".join(words).encode()).hexdigest()[:16]


def form_of(forms: Forms, table: SheetTable, around: Surroundings) -> str:
    """The fingerprint that the project has for this table's form, or else a new one."""
    fingerprints = _fingerprints(table, around)
    own = next(fingerprints)
    is_settled = own in forms or not forms
    return own if is_settled else next(filter(forms.__contains__, fingerprints), own)


def _fingerprints(table: SheetTable, around: Surroundings) -> Iterator[str]:
    """Its own, and then those of a format 1 project, which may have drawn the table's edges a row apart."""
    sheet = table.sheet
    band = table.band
    titles = [title for title in around.titles if len(title) <= LONGEST_TITLE]
    is_hardly_a_title = titles and (signs_in(titles[0]) or role_of(titles[0]) is Role.POINT)
    first_name = sheet.cell(table.rows[0], table.keys[Role.POINT]) if Role.POINT in table.keys else ""
    without_facts = [row for row in band if row not in table.outline.fact_rows]
    for title, name, rows in product(
        [titles[start : start + 1] for start in range(len(titles) + 1 if is_hardly_a_title else 1)],
        [first_name, ""],
        [band, without_facts, band[1:] or band, range(max(band.start - 1, 0), band.stop)],
    ):
        headings = [sheet.cell(row, column) for row in rows for column in table.span]
        yield fingerprint(sheet.name, *title, name, *headings)


def stored_under(prefix: str, site: Snapshot) -> dict[str, Any]:
    return {
        name.removeprefix(prefix): value for name, value in site.stored.items() if name.startswith(prefix)
    }


def remembered_forms(site: Snapshot) -> dict[str, Choices]:
    return {
        form: msgspec.convert(value, Choices, str_keys=True)
        for form, value in stored_under(_FORM, site).items()
    }


def remembered_marks(sheet: Sheet, forms: Forms) -> Marks | None:
    """The columns that were marked under a row of headings that this sheet has too."""
    if not any(choices.marks for choices in forms.values()):
        return None
    for row in range(min(sheet.height, _MOST_HEAD_ROWS)):
        cells = sheet.row(row)
        marks = forms.get(fingerprint(*cells), Choices()).marks
        if marks and any(isinstance(cell, str) for cell in cells):
            return Marks(row + 1, marks.roles)
    return None


def form_setting(form: str, corrected: Choices, known: Choices) -> Setting:
    """Corrections made to one sheet hold for the next report of its form, but for those that are of one day."""
    lasting = replace(
        corrected, date=None, pit=None, marks=None, restart=None, encoding=None, accept_reason=None
    )
    given = msgspec.to_builtins(lasting.over(known), str_keys=True)
    return Setting(_FORM + form, {name: value for name, value in given.items() if value not in (None, {})})


def remembered_precedents(site: Snapshot) -> Precedents:
    return stored_under(_PRECEDENT, site)


def precedent_settings(precedents: Precedents, known: Precedents) -> list[Setting]:
    return [
        Setting(_PRECEDENT + name, value) for name, value in precedents.items() if known.get(name) != value
    ]
