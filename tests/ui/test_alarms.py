"""Alarms in the real window: the banner, the side panel, the register, limits, retirement and the watched folder."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractScrollArea, QLabel

from settlement_gui.domain.alert import State
from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.settings import Setting, Settings
from settlement_gui.domain.site import Pit
from settlement_gui.ui import theme
from tests.alerts.reported_site import DAYS, ReportedSite
from tests.sites import PIT, daily_report, day, point, readings, site, workbook

RISING = {
    "OLD": [-31, -31.5, -32],
    "WORSE": [-22, -24, -26],
    "NEW": [-19, -20, -21.5],
    "QUIET": [-1, -1.1, -1.2],
}


def on_its_last_day(user, made):
    project = user.open(made)
    user.session.replay(made.last_day)
    user.wait()
    return project


def states(user):
    shown = user.page("overview").plan.states
    return {user.session.site.points[point_id].name: state for point_id, state in shown.items()}


def column(view, heading):
    place = view.table.headings.index(heading)
    return [view.model().index(row, place).data() for row in range(view.model().rowCount())]


def test_the_banner_counts_what_remains_and_returns_on_reopening(user):
    path = user.open(site({"P1": [-31], "P2": [-32], "P3": [-33]}, total=30)).path
    assert user.notices["alarm"].startswith("Red: 3 not acknowledged.")
    user.menu("register")
    user.dialog.view.selectRow(0)
    user.click("Acknowledge")
    user.enter()
    user.dialog.reject()
    assert user.notices["alarm"].startswith("Red: 2 not acknowledged.")
    user.menu("close")
    user.drop(path)
    assert user.notices["alarm"].startswith("Red: 2 not acknowledged.")


def test_the_panel_leads_with_what_is_new_or_worse(user):
    on_its_last_day(user, site(RISING, total=30))
    titles = [entry.title.strip() for entry in user.window.alerts.entries]
    assert titles[:5] == ["New or worse  2", "WORSE", "NEW", "Measured  1", "OLD"]


def test_what_was_raised_since_the_project_was_last_seen_is_new(user):
    project = user.open(site({"P1": [-31, -31.1]}, total=30))
    assert [entry.title for entry in user.window.alerts.entries if entry.alerts and not entry.part] == []
    user.menu("close")
    user.session.preferences.set(f"seen/{project.uuid}", "2021-06-02T08:00")
    user.drop(project.path)
    assert "P1" in [entry.title for entry in user.window.alerts.entries if entry.alerts and not entry.part]


def test_what_a_late_report_raises_while_the_window_is_open_is_new(user, qtbot):
    user.open(site({"P1": {0: -5, 2: -5.2}}, total=30))
    qtbot.wait(1000)  # the history keeps whole seconds
    user.session.edit(Edit("Late", batches=[Batch(readings(point("P1"), {1: -31}))]))
    user.wait()
    user.menu("register")
    user.dialog.only_new.click()
    user.wait()
    assert "Eased" in column(user.dialog.view, "Trend")


def test_the_register_sorts_filters_and_records_the_owner_and_the_action(user):
    user.open(site(RISING, total=30))
    user.menu("register")
    register = user.dialog
    register.kind.setCurrentText("Measured")
    user.wait()
    register.view.sortByColumn(register.view.table.headings.index("Value"), Qt.SortOrder.DescendingOrder)
    assert column(register.view, "Point") == ["NEW", "WORSE", "OLD"]
    register.view.selectRow(2)
    assert "OLD: 32.0 mm" in register.detail.text()
    user.click("Add note")
    user.fill(**{"Action taken": "Backfilled", "Owner": "Site agent"})
    user.enter()
    assert column(register.view, "Owner") == ["", "", "Site agent"]
    assert column(register.view, "Action taken") == ["", "", "Backfilled"]
    register.only_unacknowledged.click()
    user.wait()
    assert column(register.view, "Point") == ["NEW", "WORSE"]


def test_levels_and_their_names_are_set_in_the_window_and_shown_everywhere(user):
    user.open(site({"P1": [-18.5, -19]}, total=30))
    user.menu("settings")
    user.fill(Yellow="Alert", Orange="Action", Red="Alarm")
    user.enter()
    user.menu("limits")
    user.click("Add…")
    user.fill(**{"Total: Alert": "18", "Total: Action": "12", "Total: Alarm": "25"})
    user.enter()
    assert "must rise" in user.dialog.problem.text()
    user.fill(**{"Total: Alert": "12", "Total: Action": "18"})
    user.enter()
    user.dialog.reject()
    assert user.page("overview").counts.of_state[State.ORANGE].text() == "1 Action"
    tree = user.window.tree.model()
    assert "Action" in tree.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    user.menu("register")
    assert "Action" in column(user.dialog.view, "Level")


def test_the_levels_that_a_report_states_are_adopted_for_its_item_alone(user, tmp_path):
    dated = ["Survey date:", day(0)]
    ground = [["Ground settlement"], dated, ["Point", "Total (mm)"], ["G1", -13]]
    water = [["Water level"], dated, ["Point", "Water level (m)"], ["W1", 2.1]]
    stated = ["Alert 12 mm, Action 18 mm, Alarm 25 mm"]
    user.drop(workbook(tmp_path / "daily.xlsx", [*ground, stated, [], [], *water]))
    user.dialog.adopts.setChecked(True)
    user.enter()
    (adopted,) = user.session.live.control_values
    assert adopted.item is Item.GROUND
    assert [adopted.yellow_total, adopted.orange_total, adopted.total] == [12, 18, 25]
    assert user.page("overview").counts.of_state[State.YELLOW].text() == "1 Alert"


def test_the_form_offers_a_least_force_for_a_strut_level(user):
    strut = point("Z1", Item.STRUT_FORCE, strut_level=2)
    user.open(site({strut: [900]}, total=4000))
    user.menu("limits")
    user.click("Add…")
    assert not user.dialog.fields["Heave total"].isVisible()
    user.fill(For="Strut level 2 · A", Minimum="1000")
    user.enter()
    assert user.session.assessment.standings[strut.id].state is State.RED


def test_a_finished_pit_is_offered_for_retirement_and_can_resume(user):
    busy = replace(point("NEW"), pit_id=1)
    made = site({"OLD": [-34, -34.5], busy: -0.1 * np.arange(60)}, total=30)
    on_its_last_day(user, replace(made, pits={PIT.id: PIT, 1: Pit(1, "B")}))
    assert user.notices["finished"].startswith("Most points of A (1) have not been read since 2021-06-02")
    user.click("Retire…")
    user.enter()
    assert user.session.as_of == day(59)
    assert states(user) == {"OLD": State.RETIRED, "NEW": State.NORMAL}
    assert not user.alerts("measured")
    user.menu("retirements")
    user.dialog.fields["table"].selectRow(0)
    user.click("Resume monitoring")
    assert states(user)["OLD"] is State.RED


def test_the_overview_filters_by_the_forecast_and_looks_ahead(user):
    on_its_last_day(user, site({"DB1-1": -0.1 * np.arange(30), "DB1-2": -0.95 * np.arange(30)}, total=30))
    page = user.page("overview")
    assert states(user) == {"DB1-1": State.NORMAL, "DB1-2": State.ORANGE}
    page.when.setCurrentIndex(1)
    assert states(user) == {"DB1-1": State.NORMAL, "DB1-2": State.RED}
    page.counts.forecast.click()
    user.wait()
    assert column(page.ranking, "Point") == ["DB1-2"]


def test_each_state_has_one_colour(qapp):
    settings = Settings(level_colours=("#111111", "#222222", "#333333"))
    for state in State:
        image = theme.state_icon(state, settings).pixmap(48, 48).toImage()
        assert settings.colour_of(state) in {image.pixelColor(x, 24).name() for x in range(48)}


@pytest.mark.parametrize("user", [("en", "light"), ("zh_CN", "dark")], indirect=True)
def test_the_overview_fits_a_small_screen_at_150_percent(user):
    other = replace(point("A-VERY-LONG-POINT-NAME-12", Item.WALL_TOP_HORIZONTAL), pit_id=1)
    made = site({**RISING, other: [1, 2, 3]}, total=30)
    project = user.open(
        replace(made, pits={PIT.id: PIT, 1: Pit(1, "The north station box, second phase, east")})
    )
    project.apply(
        [Edit("Names", [Setting("level_names", ("Alert level", "Action level", "Work suspension level"))])]
    )
    user.session.reload()
    user.window.resize(910, 480)
    user.wait()
    page = user.page("overview")
    assert user.window.width() == 910
    assert all(area.horizontalScrollBar().maximum() == 0 for area in page.findChildren(QAbstractScrollArea))
    shown = [count for count in (*page.counts.of_state.values(), page.counts.forecast) if count.isVisible()]
    assert all(count.width() >= count.sizeHint().width() for count in shown)


@pytest.fixture
def watched(user, tmp_path):
    """A project whose reports are saved in a watched folder, with a limit of 10 mm."""
    folder = tmp_path / "reports"
    folder.mkdir()
    user.drop(daily_report(folder, 0, {"DB1-1": -2, "DB1-2": -9, "DB1-3": -1}))
    user.enter()
    user.dialog.rows["ground"][0].setText("10")
    user.dialog.rows["ground"][1].setText("")
    user.enter()
    user.window.watcher.watch_folder(folder)
    user.window.watcher.poller.setInterval(30)
    yield folder
    user.window.watcher.poller.stop()
    user.wait()


def test_a_report_that_waits_holds_no_alarm_back(user, watched, qtbot, monkeypatch):
    calls = []
    monkeypatch.setattr(user.window, "isActiveWindow", lambda: False)
    monkeypatch.setattr(user.window.attention, "notify", calls.append)
    daily_report(watched, 1, {"DB1-1": -29, "DB1-2": -10.4, "DB1-3": -1.1})
    qtbot.waitUntil(lambda: bool(user.notices.get("alarm")), timeout=20_000)
    user.window.watcher.poller.stop()
    user.wait()
    assert user.values("DB1-1") == [-2]
    assert user.notices["alarm"].startswith("Red: 2 not acknowledged.")
    assert "Unconfirmed, from report 1.xlsx" in user.notices["alarm"]
    assert any("10.4 mm" in text for text in calls)
    user.click("Review…")
    user.enter()
    assert user.notices["alarm"].startswith("Red: 2 not acknowledged.")
    assert "Unconfirmed" not in user.notices["alarm"]


def test_the_window_shows_that_a_folder_is_watched_and_when_it_is_lost(user, watched, qtbot):
    badge = user.window.watcher.badge
    assert badge.isVisible()
    assert badge.text() == "Watching reports"
    shutil.rmtree(watched)
    qtbot.waitUntil(lambda: "cannot be reached" in user.notices.get("folder", ""))
    user.menu("watch")
    assert not badge.isVisible()
    assert not user.notices["folder"]


def test_what_a_newer_version_wrote_shows_a_bar_and_leaves_no_point_normal(user):
    on_its_last_day(user, site(RISING, total=30))
    assert states(user)["QUIET"] is State.NORMAL
    user.session.take(replace(user.session.live, not_understood=2))
    user.wait()
    assert user.notices["newer"].startswith("Records that only a newer version can read: 2.")
    assert states(user)["QUIET"] is State.CANNOT_ASSESS
    assert states(user)["OLD"] is State.RED


def test_in_a_low_window_advice_waits_below_the_pressing_bars(user):
    user.open(site(RISING, total=30))
    user.window.resize(910, 480)
    bars = user.window.attention.notices
    bars.put("error", "Not saved", style="caution")
    user.wait()
    assert user.notices["silent"]
    shown = [text.text() for text in bars.findChildren(QLabel) if text.isVisible()]
    assert shown == [user.notices["alarm"], "Not saved"]
    bars.put("sending", "Not sent", style="caution")
    user.session.replay(day(1))
    user.wait()
    assert user.notices["replay"] in [text.text() for text in bars.findChildren(QLabel) if text.isVisible()]


def test_no_point_past_a_level_is_shown_as_normal(user, settlement, tmp_path):
    reported = ReportedSite(settlement, tmp_path, seed=5)
    reported.live_through(0)
    user.drop(reported.office)
    shown = set()
    for today in range(1, DAYS):
        reported.live_through(today)
        if today % 2 == 0:
            continue
        user.session.as_of = day(today)
        user.session.reload()
        now = states(user)
        normal = {name for name, state in now.items() if state is State.NORMAL}
        assert not normal & reported.past_a_level(), f"on day {today}"
        shown.update(now.values())
    assert shown >= {State.NORMAL, State.YELLOW, State.CANNOT_ASSESS}
