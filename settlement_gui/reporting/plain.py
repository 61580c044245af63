"""Daily reports that hold the readings and nothing else."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.reporting.content import wording, works
from settlement_gui.reporting.content.columns import bare_form
from settlement_gui.reporting.document import labelled
from settlement_gui.reporting.entries import FormEntry, entries_of
from settlement_gui.reporting.layout.plain_xlsx import PlainSheet, plain_workbook


def plain_reports(site: Snapshot, days: Sequence[date]) -> Iterator[tuple[date, bytes]]:
    """A workbook for each of the days that has any entry."""
    by_day: dict[date, dict[Item, list[FormEntry]]] = {day: defaultdict(list) for day in days}
    if not days:
        return
    for entries in entries_of(site, list(site.points.values()), min(days), max(days)).values():
        for entry in entries:
            if (items := by_day.get(entry.time.date())) is not None:
                items[entry.point.item].append(entry)
    for day, items in by_day.items():
        head = [
            labelled(_("Project"), wording.project_name(site)),
            labelled(_("Survey date"), str(day)),
            labelled(_("Weather"), works.weather_on(site, (), day)),
        ]
        sheets = [
            PlainSheet(
                replace(bare_form(site, items[item]), title=item.label),
                [wording.form_title(item), *head],
                [wording.sign_note(site, item)],
            )
            for item in Item
            if item in items
        ]
        if sheets:
            yield day, plain_workbook(sheets)
