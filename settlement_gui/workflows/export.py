"""A project's contents as rows, in the stored units and signs."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_gui.alerts.outlook import Outlook
from settlement_gui.domain.forecast import Estimates, Forecast, SiteForecast
from settlement_gui.domain.readings import Readings, Status, time_text
from settlement_gui.domain.snapshot import Snapshot

READING_COLUMNS = ("pit", "point", "item", "time", "depth_m", "value", "unit", "status")
FORECAST_COLUMNS = ("origin", "pit", "point", "item", "date", "value", "lower", "upper", "p_exceed", "model")
ESTIMATE_COLUMNS = ("pit", "point", "item", "date", "value", "lower", "upper", "model")
_STATUS_NAMES = np.array([status.name.lower() for status in Status], object)
Row = tuple[str | float | None, ...]


def names_of(site: Snapshot, point_id: int) -> tuple[str, str, str]:
    pit, item, name = site.key_of(point_id)
    return pit, name, item.value


def reading_columns(site: Snapshot) -> dict[str, NDArray[Any]]:
    """By pit, item, point, time and depth."""
    point_ids = sorted(site.points, key=site.key_of)
    parts = [site.readings_of(point_id) for point_id in point_ids]
    readings = Readings.joined(parts)
    labels = [(*names_of(site, point_id), site.points[point_id].item.unit) for point_id in point_ids]
    pit, point, item, unit = np.array(labels, object).reshape(-1, 4).T.repeat(list(map(len, parts)), axis=1)
    status = _STATUS_NAMES[readings.status]
    columns = pit, point, item, readings.time, readings.depth_m, readings.value, unit, status
    return dict(zip(READING_COLUMNS, columns, strict=True))


def reading_rows(site: Snapshot) -> Iterator[Row]:
    return zip(*map(_cells, reading_columns(site).values()), strict=True)


def _cells(column: NDArray[Any]) -> list[Any]:
    """Times in words, and blanks for NaN. Each distinct value is converted once."""
    if column.dtype == object:
        return column.tolist()
    values, places = np.unique(column, return_inverse=True)
    if column.dtype == float:
        cells = [None if np.isnan(value) else value for value in values.tolist()]
    else:
        cells = [time_text(time) for time in values.tolist()]
    return np.array(cells, object)[places].tolist()


def forecast_rows(site: Snapshot, forecast: SiteForecast) -> Iterator[Row]:
    for point_id in sorted(forecast.points, key=site.key_of):
        own = forecast.points[point_id]
        names = names_of(site, point_id)
        outlook = Outlook.of(site, point_id, own)
        chances = outlook.chance.round(4).tolist() if outlook else [None] * len(own.value)
        for day_and_band, chance in zip(_daily_bands(own), chances, strict=True):
            yield str(forecast.origin), *names, *day_and_band, chance, str(forecast.model)


def estimate_rows(site: Snapshot, estimates: Mapping[int, Estimates], model: str) -> Iterator[Row]:
    for point_id in sorted(estimates, key=site.key_of):
        names = names_of(site, point_id)
        for day_and_band in _daily_bands(estimates[point_id]):
            yield *names, *day_and_band, model


def _daily_bands(band: Forecast | Estimates) -> Iterator[Row]:
    amounts = np.round([band.value, band.lower, band.upper], 3) + 0.0  # never -0.0
    return zip(np.datetime_as_string(band.days).tolist(), *amounts.tolist(), strict=True)
