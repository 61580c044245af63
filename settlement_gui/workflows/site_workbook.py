"""The site workbook, blank or filled, as tables that `import` reads back."""

import math

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Pit, Point, Soil, SupportType
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.survey import CONSTANT_COLUMNS, constants_of
from settlement_gui.domain.table import Table, Value
from settlement_gui.domain.works import LogEntry, Stage, Weather
from settlement_gui.importing.native.site_workbook import SiteSheet
from settlement_gui.workflows.export import READING_COLUMNS, reading_rows

_LEAST_SOIL_COLUMNS = 4
_CHOICES = {"item": Item, "support_type": SupportType, "soil": Soil, "stages": Stage, "weather": Weather}


def site_tables(site: Snapshot) -> list[Table]:
    layer_count = max([_LEAST_SOIL_COLUMNS, *(len(pit.soils) for pit in site.pits.values())])
    pit_columns = [*SiteSheet.PITS.value[:-1], *(f"soil_{layer + 1}" for layer in range(layer_count))]
    log = [_log_row(site, entry) for entries in site.log.values() for entry in entries]
    notes = [
        _("Note: negative is settlement, positive is heave."),
        _("Any sheet, and any column after the first two, may be left out."),
        *(f"{name}: {', '.join(choices)}" for name, choices in _CHOICES.items()),
    ]
    return [
        Table("Pits", pit_columns, [_pit_row(pit, layer_count) for pit in site.pits.values()]),
        Table("Points", SiteSheet.POINTS.value, [_point_row(site, point) for point in site.points.values()]),
        Table("Log", SiteSheet.LOG.value, log),
        Table("Readings", READING_COLUMNS, list(reading_rows(site))),
        Table("Notes", [_("Summary; not a table of readings")], [[note] for note in notes]),
    ]


def _pit_row(pit: Pit, layer_count: int) -> list[Value]:
    fields = [getattr(pit, name) for name in SiteSheet.PITS.value[1:-1]]
    return [pit.name, *fields, *pit.soils, *[None] * (layer_count - len(pit.soils))]


def _point_row(site: Snapshot, point: Point) -> list[Value]:
    limit = site.limit(point.id, site.today)
    constants = constants_of(site, point.id)
    given: dict[str, Value] = {name: getattr(constants, name) for name in CONSTANT_COLUMNS}
    given |= {"pit": site.pits[point.pit_id].name, "point": point.name}
    for name, bounds in (("total_limit", limit.total), ("rate_limit_per_day", limit.rate_per_day)):
        given[name] = bounds.below if math.isfinite(bounds.below) else None
    return [given[name] if name in given else getattr(point, name) for name in SiteSheet.POINTS.value]


def _log_row(site: Snapshot, entry: LogEntry) -> list[Value]:
    given: dict[str, Value] = {"pit": site.pits[entry.pit_id].name, "date": entry.day}
    given["planned"] = "yes" if entry.planned else "no"
    return [given[name] if name in given else getattr(entry, name) for name in SiteSheet.LOG.value]
