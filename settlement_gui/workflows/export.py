"""A project's contents as rows, in the stored units and signs."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date

import numpy as np

from settlement_gui.alerts.predicted import Outlook
from settlement_gui.domain.alert import Alert
from settlement_gui.domain.forecast import Estimates, Forecast, SiteForecast
from settlement_gui.domain.readings import Floats, Status, Times
from settlement_gui.domain.snapshot import Snapshot

READING_COLUMNS = ("pit", "point", "item", "time", "depth_m", "value", "unit", "status")
FORECAST_COLUMNS = ("origin", "pit", "point", "item", "date", "value", "lower", "upper", "p_exceed", "model")
ALERT_COLUMNS = ("as_of", "pit", "point", "item", "kind", "rule", "level", "expected_date", "reason")
ESTIMATE_COLUMNS = ("pit", "point", "item", "date", "value", "lower", "upper", "model")
_STATUS_NAMES = np.array([status.name.lower() for status in Status], object)
Row = tuple[str | float | None, ...]


def names_of(site: Snapshot, point_id: int) -> tuple[str, str, str]:
    pit, item, name = site.key_of(point_id)
    return pit, name, item.value


def reading_rows(site: Snapshot) -> Iterator[Row]:
    for point_id in sorted(site.points, key=site.key_of):
        names, unit, readings = (
            names_of(site, point_id),
            site.points[point_id].item.unit,
            site.readings_of(point_id),
        )
        columns = (
            _iso(readings.time),
            _blank_nan(readings.depth_m),
            _blank_nan(readings.value),
            _STATUS_NAMES[readings.status],
        )
        for time, depth_m, value, status in zip(*columns, strict=True):
            yield *names, time, depth_m, value, unit, status


def _iso(times: Times) -> list[str]:
    texts = np.datetime_as_string(times).tolist()
    return [
        text[:10] if text.endswith("T00:00:00") else text.removesuffix(":00").replace("T", " ")
        for text in texts
    ]


def _blank_nan(values: Floats) -> list[float | None]:
    return [None if value != value else value for value in values.tolist()]


def forecast_rows(site: Snapshot, forecast: SiteForecast) -> Iterator[Row]:
    for point_id in sorted(forecast.points, key=site.key_of):
        each = forecast.points[point_id]
        outlook = Outlook.of(site, point_id, each)
        chances = outlook.chance.round(4).tolist() if outlook else [None] * len(each.value)
        for day, *band, chance in zip(
            np.datetime_as_string(each.days).tolist(), *_rounded(each), chances, strict=True
        ):
            yield str(forecast.origin), *names_of(site, point_id), day, *band, chance, str(forecast.model)


def alert_rows(site: Snapshot, day: date | None, alerts: Iterable[Alert]) -> Iterator[Row]:
    for alert in alerts:
        point_id, kind, rule = alert.key
        yield (
            str(day),
            *names_of(site, point_id),
            kind.value,
            rule.value,
            alert.level.value,
            str(alert.expected_date or ""),
            alert.reason,
        )


def estimate_rows(site: Snapshot, estimates: Mapping[int, Estimates], model: str) -> Iterator[Row]:
    for point_id in sorted(estimates, key=site.key_of):
        each = estimates[point_id]
        for day, *band in zip(np.datetime_as_string(each.days).tolist(), *_rounded(each), strict=True):
            yield *names_of(site, point_id), day, *band, model


def _rounded(band: Forecast | Estimates) -> list[list[float]]:
    return (np.round([band.value, band.lower, band.upper], 3) + 0.0).tolist()
