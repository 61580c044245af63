"""The columns of a form of readings. Their headings are ones that the importer reads back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, time

from settlement_gui.domain.alert import State
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Status, time_text
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Value
from settlement_gui.reporting.content.situation import Situation
from settlement_gui.reporting.content.wording import decimals
from settlement_gui.reporting.document import ReportTable
from settlement_gui.reporting.entries import FormEntry

NOT_READ = "/"


@dataclass
class FormColumn:
    heading: str
    values: Sequence[Value]
    decimals: int = 0
    is_optional: bool = False  # it is left out when it has nothing to show
    tints: Sequence[str | None] = ()

    @property
    def is_shown(self) -> bool:
        return not self.is_optional or any(value is not None for value in self.values)


def grid_of(title: str, columns: Iterable[FormColumn], unprinted: int = 0) -> ReportTable:
    shown = [column for column in columns if column.is_shown]
    tints = {
        (row, place): tint
        for place, column in enumerate(shown)
        for row, tint in enumerate(column.tints)
        if tint
    }
    headings = [column.heading for column in shown]
    rows = list(zip(*(column.values for column in shown), strict=True))
    return ReportTable(title, headings, rows, [column.decimals for column in shown], tints, unprinted)


def state_column(situation: Situation, points: Sequence[Point]) -> FormColumn:
    """The measured level. A forecast never changes it."""
    states = [situation.state(point) for point in points]
    tints = [None if state is State.NORMAL else situation.tint(state) for state in states]
    return FormColumn(_("Alert level"), [situation.word(state) for state in states], tints=tints)


def previous_days(entries: Sequence[FormEntry]) -> set[date]:
    """From which the changes count. The earlier of two surveys on one day says nothing new."""
    days = {
        entry.previous_time.date() for entry in entries if entry.previous_time and entry.change is not None
    }
    return (days - {entry.time.date() for entry in entries[:1]}) or days


def reading_columns(site: Snapshot, item: Item, entries: Sequence[FormEntry | None]) -> dict[str, FormColumn]:
    """By name, in the form's order. A row with no entry is blank."""
    sign = site.shown_sign(item)
    unit = item.limit_unit
    given = [entry for entry in entries if entry]

    def amounts(heading: str, name: str, places: int, factor: int = 1) -> FormColumn:
        values = [entry and getattr(entry, name) for entry in entries]
        return FormColumn(heading, [value and factor * value for value in values], places)

    def marked(column: FormColumn) -> FormColumn:
        """A reading that could not be taken is a stroke, which no reader takes for a forgotten cell."""
        column.values = [
            NOT_READ if entry and value is None and entry.status is not Status.OK else value
            for entry, value in zip(entries, column.values, strict=True)
        ]
        return column

    columns = {}
    if any(entry.time.time() != time() for entry in given):
        columns["time"] = FormColumn(_("Survey time"), [entry and time_text(entry.time) for entry in entries])
    if item.is_by_depth:
        columns["depth"] = amounts(_("Depth (m)"), "depth_m", 1)
    if len(previous_days(given)) > 1:
        days = [
            str(entry.previous_time.date()) if entry and entry.previous_time else None for entry in entries
        ]
        columns["previous_day"] = FormColumn(_("Previous survey date"), days)
    if item.is_limited_by_change or any(entry.level_m is not None for entry in given):
        places = 5 if item.is_vertical else 3
        columns["initial"] = amounts(_("Initial level (m)"), "initial_level_m", places)
        columns["level"] = marked(amounts(_("Current level (m)"), "level_m", places))
        columns["previous_level"] = amounts(_("Previous level (m)"), "previous_level_m", places)
    change = amounts(_("Change ({unit})").format(unit=unit), "change", decimals(item), sign)
    if item.is_total or item.is_limited_by_change:
        columns["change"] = change
        columns["total"] = marked(
            amounts(_("Total ({unit})").format(unit=unit), "total", decimals(item), sign)
        )
    else:
        columns["previous"] = amounts(
            _("Previous reading ({unit})").format(unit=unit), "previous_total", decimals(item)
        )
        columns["total"] = marked(
            amounts(_("Current reading ({unit})").format(unit=unit), "total", decimals(item))
        )
        columns["change"] = change
    columns["rate"] = amounts(_("Rate ({unit}/d)").format(unit=unit), "rate_per_day", decimals(item), sign)
    return columns


def entry_remark(site: Snapshot, entry: FormEntry) -> str | None:
    if entry.status is not Status.OK:
        return entry.status.label
    if entry.correction:
        offset = site.shown_sign(entry.point.item) * entry.correction
        return _("Includes a correction of {offset:+g}").format(offset=offset)
    return None


def bare_form(site: Snapshot, entries: Sequence[FormEntry]) -> ReportTable:
    """One item's readings of one day, with nothing judged."""
    columns = [
        FormColumn(_("Pit"), [site.pits[entry.point.pit_id].name for entry in entries]),
        FormColumn(_("Point"), [entry.point.name for entry in entries]),
        *reading_columns(site, entries[0].point.item, entries).values(),
        FormColumn(_("Remarks"), [entry_remark(site, entry) for entry in entries]),
    ]
    return grid_of("", columns)
