"""A form is a firm's layout. The project remembers the forms it has met, with the user's corrections to each."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain, combinations, product
from typing import Any, NamedTuple

import msgspec

from settlement_gui.domain.settings import Setting
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.choices import Choices, Marks
from settlement_gui.importing.files.sheet import Sheet
from settlement_gui.importing.layout.observations import FORMS_REMEMBERED
from settlement_gui.importing.layout.phrases import LONGEST_TITLE
from settlement_gui.importing.layout.surroundings import Surroundings
from settlement_gui.importing.layout.tables import SheetTable
from settlement_gui.importing.words.roles import Role
from settlement_gui.importing.words.vocabulary import folded_as_stored, remembered

Forms = Mapping[str, Choices]  # by fingerprint
# What earlier reports showed: a form's sign in a pit, a well's datum, a point's restart.
Precedents = dict[str, Any]
_FORM = "form/"
_PRECEDENT = "habit/"  # as projects store it
_MOST_HEAD_ROWS = 60
_NEARBY_ROWS = 3


class _Head(NamedTuple):
    """The letters of the cells in and around a table's headings."""

    sheet: str
    titles: tuple[str, ...]
    rows: tuple[tuple[str | None, ...], ...]
    band: range  # among these rows
    span: range


@remembered
def _letters(text: str) -> str:
    return re.sub(r"[\d\W]+", "", folded_as_stored(text))


@remembered
def fingerprint(*cells: object) -> str:
    """Alike from one day's report to the next, so without digits. Projects store it."""
    return _hashed(_letters(cell) for cell in cells if isinstance(cell, str))


def _hashed(words: Iterable[str | None]) -> str:
    distinct = [word for word in dict.fromkeys(words) if word is not None]
    return hashlib.sha256("|".join(distinct).encode()).hexdigest()[:16]


def form_of(forms: Forms, table: SheetTable, around: Surroundings) -> str:
    """The fingerprint that the project has for this table's form, or else a new one."""
    sheet = table.sheet
    titles = [title for title in around.titles if len(title) <= LONGEST_TITLE]
    first_name = sheet.cell(table.rows[0], table.keys[Role.POINT]) if Role.POINT in table.keys else ""
    headings = [sheet.cell(row, column) for row in table.band for column in table.span]
    own = fingerprint(sheet.name, *titles[:1], first_name, *headings)
    if own in forms or not forms:
        return own
    rows = range(max(table.band.start - _NEARBY_ROWS, 0), min(table.band.stop + _NEARBY_ROWS, sheet.height))
    head = _Head(
        _letters(sheet.name),
        tuple(map(_letters, titles[:_NEARBY_ROWS])),
        tuple(
            tuple(_letters(cell) if isinstance(cell, str) else None for cell in sheet.row(row))
            for row in rows
        ),
        range(table.band.start - rows.start, table.band.stop - rows.start),
        table.span,
    )
    return min(_in_format_1(head).intersection(forms), default=own)


@lru_cache(maxsize=FORMS_REMEMBERED)
def _in_format_1(head: _Head) -> set[str]:
    """Each fingerprint that a format 1 project may have for it, as that drew a table's edges otherwise."""
    found: set[str] = set()
    for start, stop in combinations(range(len(head.rows) + 1), 2):
        if start >= head.band.stop or stop <= head.band.start:
            continue
        above = chain.from_iterable(head.rows[max(start - _NEARBY_ROWS, 0) : start])
        labels = (next(filter(None, row), None) for row in head.rows[start : stop + 2])
        titles = {None, *head.titles, *above, *labels}
        for columns in (slice(head.span.start, head.span.stop), slice(None)):
            headings = [cell for row in head.rows[start:stop] for cell in row[columns]]
            names = {
                "",
                None,
                *(cell for row in head.rows[stop : stop + 2] for cell in row[columns][:_NEARBY_ROWS]),
            }
            found.update(
                _hashed([head.sheet, title, name, *headings]) for title, name in product(titles, names)
            )
    return found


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
