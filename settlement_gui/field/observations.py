"""Raw observations as arrays: a row for each figure or pair of figures that was read in the field."""

import io
import zlib
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settlement_gui.domain.items import Direction, Item
from settlement_gui.domain.readings import Status
from settlement_gui.domain.survey import Method

Observations = NDArray[np.void]

# These fields are part of the project file's format. `row` is the row of the raw file, from 1.
_WHERE = [("point_id", "<i8"), ("time", "<M8[s]"), ("survey_id", "<i8"), ("row", "<i4"), ("status", "i1")]
_FIGURES = {
    Method.LEVEL: [("level_m", "<f8"), ("sigma_mm", "<f4")],
    Method.PROBE: [("depth_m", "<f8"), ("a0", "<f8"), ("a180", "<f8")],
    Method.GAUGE: [("gauge", "<U24"), ("frequency_hz", "<f8"), ("temperature_c", "<f8")],
    Method.WATER: [("water_depth_m", "<f8")],
    Method.COORDINATES: [("easting_m", "<f8"), ("northing_m", "<f8")],
}
_DTYPES = {method: np.dtype(_WHERE + figures) for method, figures in _FIGURES.items()}


@cache
def method_of(item: Item) -> Method | None:
    """How an item is observed. None for one that is read directly, such as a crack's width."""
    if item.direction is Direction.INTO_PIT:
        return Method.PROBE if item.is_by_depth else Method.COORDINATES
    if item.direction in (Direction.COMPRESSION, Direction.TENSION):
        return Method.GAUGE
    if item.is_limited_by_change:
        return Method.WATER
    return Method.LEVEL if item.is_vertical and not item.is_by_depth else None


def observations_of(method: Method, count: int = 0, **columns: Any) -> Observations:
    """A figure that is not given is NaN."""
    made = np.zeros(count, _DTYPES[method])
    for name, kind in _FIGURES[method]:
        if kind.startswith("<f"):
            made[name] = np.nan
    for name, column in columns.items():
        made[name] = column
    return made


def figures_of(method: Method, rows: Observations) -> bytes:
    """What was read, apart from where it was written down. Equal bytes are equal observations."""
    names = ["status", *(name for name, _kind in _FIGURES[method] if name != "sigma_mm")]
    return b"".join(rows[name].tobytes() for name in names)


def spans_of(*columns: NDArray[Any]) -> list[slice]:
    """The runs of rows that agree in all these columns."""
    is_first = np.zeros(len(columns[0]), bool)
    is_first[:1] = True
    for column in columns:
        is_first[1:] |= column[1:] != column[:-1]
    starts = np.flatnonzero(is_first).tolist()
    return list(map(slice, starts, [*starts[1:], len(is_first)]))


def standing(rows: Observations) -> Observations:
    """Of one point's surveys of one time, in the order of storing: the later replaces the earlier.

    One that reads only some of the depths or gauges replaces only those, and a blank replaces no figure.
    """
    part = next((name for name in ("depth_m", "gauge") if name in (rows.dtype.names or ())), "point_id")
    first, *repeats = (rows[span] for span in spans_of(rows["survey_id"]))
    kept = first
    for repeat in repeats:
        read = repeat[repeat["status"] == Status.OK]
        if not (kept["status"] == Status.OK).any() or not np.isin(read[part], kept[part]).all():
            kept = repeat
        else:
            kept = np.concatenate([kept[~np.isin(kept[part], read[part])], read], dtype=rows.dtype)
    return kept.take(np.argsort(kept[part], kind="stable"))


def pack(rows: Observations) -> bytes:
    """NumPy's own file format, compressed."""
    buffer = io.BytesIO()
    np.save(buffer, rows, allow_pickle=False)
    return zlib.compress(buffer.getvalue(), level=1)


def unpack(data: bytes) -> Observations:
    return np.load(io.BytesIO(zlib.decompress(data)), allow_pickle=False)
