"""What the Overview and the alarm banner must not leave an engineer to misread."""

import numpy as np

from settlement_gui.domain.alert import State
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import use_language
from tests.sites import day, moment, point, site, stored

SETTLING = {"DB1-1": -0.1 * np.arange(30), "DB1-2": -0.95 * np.arange(30)}


def ranked(user, heading):
    table = user.window.pages["overview"].ranking.table
    column = [text.replace("\n", " ") for text in table.headings].index(heading)
    return [table.text(row[column], column) for row in table.rows]


def test_old_records_can_be_seen_as_they_stood_on_their_last_day(user):
    user.open(site(SETTLING, total=30))
    assert user.session.assessment.counts[State.CANNOT_ASSESS] == 1
    user.click("Show the site as it stood then")
    assert user.session.as_of == day(29)
    assert user.session.assessment.counts[State.NORMAL] == 1
    assert ranked(user, "Chance (%)") == ["99", "<1"]
    assert ranked(user, "Reaches limit") == [str(day(32)), ""]
    user.menu("later")
    assert user.session.as_of is None


def test_with_no_current_forecast_the_count_is_not_zero(user):
    user.open(site({"DB1-1": [-1]}, total=30))
    assert user.window.pages["overview"].counts.forecast.text().startswith("?")


def test_the_table_shows_the_reading_that_the_alert_goes_by(user):
    user.open(site({"DB1-1": {0: -20, 1.25: -31, 1.75: -29}}, total=30))
    assert ranked(user, "Total") == ["-31.00"]
    assert ranked(user, "Of limit (%)") == ["103"]


def test_the_banner_leads_with_what_holds_now(user):
    user.open(site({"DB1-1": [-1, -40, -2], "DB1-2": [-28, -29, -31]}, total=30))
    assert user.notices["alarm"].startswith("Red: 1 not acknowledged. DB1-2: 31.0 mm")


def test_an_eased_alarm_is_worded_in_the_language_of_the_window(user):
    user.open(site({"DB1-1": [-1, -40, -2]}, total=30))
    try:
        use_language("zh_CN")
        user.session.reassess()
        user.wait()
        assert "2021年6月2日" in user.session.register.open[0].alert.reason
    finally:
        use_language("en")


def test_one_projects_filters_do_not_hide_the_next_ones_points(user, tmp_path):
    user.open(site(SETTLING, total=30))
    user.window.pages["overview"].counts.of_state[State.RED].click()
    user.window.files.open(stored(site(SETTLING, total=30), tmp_path / "next.pitproj").path)
    user.wait()
    assert ranked(user, "Point") == ["DB1-2", "DB1-1"]


def test_the_item_filter(user):
    user.open(site({"DB1-1": [-1], point("W1", Item.WALL_TOP_HORIZONTAL): [1]}))
    user.window.pages["overview"].item.setCurrentText(Item.GROUND.short_label)
    user.wait()
    assert ranked(user, "Point") == ["DB1-1"]


def test_an_alarm_says_that_its_reading_was_withdrawn(user):
    user.open(site({"DB1-1": [-28, -29]}, total=30))
    page = user.page("readings")
    page.add_survey(moment(2))
    user.type_cell(page.grid, "-31")
    user.menu("undo")
    assert any("has since been changed" in reason for _title, reason in user.alerts("measured"))
