"""The dates along a chart's time axis."""

import numpy as np
import pytest

from settlement_gui.charts.ticks import date_ticks


@pytest.mark.parametrize(
    ("first", "last", "labels"),
    [
        ("2021-06-14T05", "2021-06-15T01", ["06:00", "12:00", "18:00", "15 Jun"]),
        ("2021-06-14", "2021-06-17", ["14 Jun", "15 Jun", "16 Jun", "17 Jun"]),
        ("2021-10-20", "2022-02-05", ["1 Nov 2021", "1 Dec", "1 Jan 2022", "1 Feb"]),
    ],
)
def test_date_ticks(first, last, labels):
    low_s, high_s = np.array([first, last], "datetime64[s]").astype(float)
    assert list(date_ticks(low_s, high_s, 5).values()) == labels
