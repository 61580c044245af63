"""The site workbook, blank or filled, as tables that `import` reads back."""

import math

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Soil, SupportType
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table, Value
from settlement_gui.domain.works import Stage, Weather
from settlement_gui.importing.site_workbook import SiteSheet
from settlement_gui.workflows.export import READING_COLUMNS, reading_rows


def site_tables(site: Snapshot) -> list[Table]:
    layers = max([4, *(len(pit.soils) for pit in site.pits.values())])
    pit_columns, point_columns, log_columns = (sheet.value for sheet in SiteSheet)
    pits = [
        [
            pit.name,
            *(getattr(pit, name) for name in pit_columns[1:-1]),
            *pit.soils,
            *[None] * (layers - len(pit.soils)),
        ]
        for pit in site.pits.values()
    ]
    points = []
    for point in site.points.values():
        limit = site.limit(point.id, site.today)
        given: dict[str, Value] = {"pit": site.pits[point.pit_id].name, "point": point.name}
        for name, bounds in (("total_limit", limit.total), ("rate_limit_per_day", limit.rate_per_day)):
            given[name] = bounds.below if math.isfinite(bounds.below) else None
        points.append([given[name] if name in given else getattr(point, name) for name in point_columns])
    log = [
        [
            site.pits[entry.pit_id].name,
            entry.day,
            *(getattr(entry, name) for name in log_columns[2:-2]),
            "yes" if entry.planned else "no",
            entry.note,
        ]
        for entries in site.log.values()
        for entry in entries
    ]
    notes = [
        _("Note: negative is settlement, positive is heave."),
        _("Any sheet, and any column after the first two, may be left out."),
        *(
            f"{name}: {', '.join(choices)}"
            for name, choices in (
                ("item", Item),
                ("support_type", SupportType),
                ("soil", Soil),
                ("stages", Stage),
                ("weather", Weather),
            )
        ),
    ]
    return [
        Table("Pits", [*pit_columns[:-1], *(f"soil_{layer + 1}" for layer in range(layers))], pits),
        Table("Points", point_columns, points),
        Table("Log", log_columns, log),
        Table("Readings", READING_COLUMNS, list(reading_rows(site))),
        Table("Notes", [_("Summary; not a table of readings")], [[note] for note in notes]),
    ]
