"""No point whose latest reported value is past a level is ever shown as normal."""

import pytest
from openpyxl import load_workbook

from tests.alerts.reported_site import DAYS, ReportedSite
from tests.sites import day


@pytest.mark.parametrize("seed", range(4))
def test_in_the_commands_on_every_day(settlement, tmp_path, seed):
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
    assert min(normal_count, past_count) >= 10, "the site must show both, or it proves nothing"


def test_in_a_report(settlement, tmp_path, qapp):
    site = ReportedSite(settlement, tmp_path, seed=4)
    for today in range(DAYS):
        site.live_through(today)
    settlement("report", site.office, "--date", day(site.last_day), "--out", tmp_path / "daily.xlsx")
    rows = [set(row) for sheet in load_workbook(tmp_path / "daily.xlsx") for row in sheet.values]
    of_points_past = [row for row in rows if row & site.past_a_level()]
    assert any(row & {"Yellow", "Orange", "Red"} for row in of_points_past)
    assert not any("Normal" in row for row in of_points_past)
