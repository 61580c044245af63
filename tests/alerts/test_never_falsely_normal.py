"""No point whose latest reported value is past a level is ever shown as normal. The window's part is in tests/ui."""

import pytest
from openpyxl import load_workbook

from tests.alerts.reported_site import DAYS, ReportedSite
from tests.sites import day

LEVELS = {"Yellow", "Orange", "Red"}


@pytest.mark.parametrize("seed", range(4))
def test_in_the_commands_on_every_day_and_in_the_last_report(settlement, tmp_path, seed):
    site = ReportedSite(settlement, tmp_path, seed)
    normal_count = 0
    past_count = 0
    for today in range(DAYS):
        site.live_through(today)
        rows = settlement("status", site.office, "--as-of", day(today)).rows
        normal = {row["point"] for row in rows if row["state"] == "normal"}
        assert not normal & site.past_a_level(), f"on day {today}"
        normal_count += len(normal)
        past_count += len(site.past_a_level())

    last_read = max(row["last_read"] for row in rows)
    settlement("report", site.office, "--date", last_read, "--out", tmp_path / "daily.xlsx")
    lines = [set(line) for sheet in load_workbook(tmp_path / "daily.xlsx") for line in sheet.values]
    words = set().union(*(line for line in lines if line & site.past_a_level()))
    assert "Normal" not in words
    assert words & LEVELS
    assert min(normal_count, past_count) >= 10, "the site must show both, or it proves nothing"
