"""A point is normal only on evidence, and keeps the level that it last had when the evidence stops."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest

from settlement_gui.alerts.assessment import assess
from settlement_gui.alerts.due import due_days, stage_interval_days
from settlement_gui.domain.alert import Kind
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Readings, Status
from settlement_gui.domain.retirement import Retirement
from settlement_gui.domain.works import LogEntry, Stage
from tests.alerts.judging import (
    P1,
    assessed,
    hole_site,
    hourly,
    levels,
    noise,
    standing,
    state,
    with_records,
)
from tests.sites import PIT, day, moment, point, site


def test_a_current_reading_within_its_limit_is_normal():
    assert state(site({"P1": [-1, -2]}, total=30)) == "normal"


@pytest.mark.parametrize(
    ("values", "limits", "reason"),
    [
        ([None], {"total": 30}, "No reading yet"),
        ([-1, -2], {}, "No control value"),
        ([-81], {"rate": 3}, "No control value"),
        ([-80.5, -81], {"control_values": [ControlValue(Item.GROUND, heave_total=30)]}, "No control value"),
        ([-5, -5.1, -5.3, -5.4, -8.6], {"total": 30}, "Jumped by 3.2 mm"),
        ([-1, None], {"total": 30}, "Covered"),
        ([-1.02, -2.11, *[-3.05] * 5], {"total": 30}, "Exactly the same value since 3 Jun"),
        ([-15, -15.1, -15.3, -15.4, 0], {"total": 30}, "Jumped by 15.4 mm"),
    ],
)
def test_anything_less_cannot_be_assessed_and_says_why(values, limits, reason):
    found = standing(site({"P1": values}, **limits))
    assert found.state == "cannot_assess"
    assert reason in found.reason


def test_a_point_whose_only_control_value_is_a_rate_says_so():
    found = standing(site({"P1": [-8, -8.5]}, rate=3))
    assert found.state == "normal"
    assert found.reason.startswith("Judged by its rate alone")


def test_a_reading_that_jumps_to_safety_does_not_end_the_level_that_the_point_had():
    found = standing(site({"P1": [-26, -26.1, -26.3, -26.4, 0]}, total=30))
    assert found.state == "orange"
    assert "Jumped by 26.4 mm" in found.doubt


def test_the_return_from_a_blunder_is_believed():
    assert state(site({"P1": [-5, -5.1, -5.3, -5.4, -40, -5.6]}, total=30)) == "normal"


@pytest.mark.parametrize(
    ("values", "expected"),
    [({0: -1, 1: -2, 2: -3}, "cannot_assess"), ({-5: -1, 2: -2}, "normal")],
    ids=["daily", "weekly"],
)
def test_a_point_that_was_due_and_is_left_out_of_the_report(values, expected):
    others = {name: [-1, -2, -3, -4] for name in ("P2", "P3")}
    assert state(site({"P1": values, **others}, total=30)) == expected


@pytest.mark.parametrize(("ahead_days", "expected"), [(1, "normal"), (400, "cannot_assess")])
def test_a_reading_dated_far_ahead_proves_nothing_of_today(ahead_days, expected):
    assert state(site({"P1": {0: -5, ahead_days: -5.1}}, total=30, replayed_day=day(0))) == expected


def test_a_record_that_only_a_newer_version_can_read_may_be_a_limit():
    assert state(site({"P1": [-1, -2]}, total=30, not_understood=1)) == "cannot_assess"


def test_four_equal_readings_are_not_yet_frozen():
    assert state(site({"P1": [-1.02, -2.11, *[-3.05] * 4]}, total=30)) == "normal"


@pytest.mark.parametrize(
    ("item", "values", "expected"),
    [
        (Item.GROUND, [-2, -2, -3, -2, -2, *[-3] * 8], "normal"),
        (Item.GROUND, [-1.2, -1.2, -1.3, -1.3, *[-1.2] * 6], "normal"),
        (Item.WATER_LEVEL, [2.53] * 15, "normal"),
        (Item.CRACK, [0.31, 0.33, 0.34, *[0.36] * 30], "normal"),
        (Item.GROUND, [*range(0, -12, -1), *[-12] * 5], "cannot_assess"),
        (Item.GROUND, [-13.27] * 5, "cannot_assess"),
        (Item.WALL_TOP_HORIZONTAL, [3.12, 3.87, 4.41, *[5.26] * 5], "cannot_assess"),
    ],
)
def test_repeats_are_doubted_only_where_the_point_seldom_repeats(item, values, expected):
    assert state(site({point("X", item): values}, total=1000)) == expected


@pytest.mark.parametrize(
    ("values", "expected"), [([0, 12, -8, 5, 1500], "normal"), ([900, 912, 905, 910, 2400], "cannot_assess")]
)
def test_a_struts_first_load_is_no_spike(values, expected):
    assert state(site({point("Z1", Item.STRUT_FORCE): values}, total=5000)) == expected


@pytest.mark.parametrize("later", [[None], [None] * 9])
def test_a_point_that_is_no_longer_read_keeps_its_level_and_is_called_stale(later):
    found = standing(site({"P1": [-26, *later]}, total=30))
    assert found.state == "orange"
    assert "Stale" in found.reason


@pytest.mark.parametrize(
    "times", [[0, 1, 2], [0, 1.7, 1.3]], ids=["the last entry", "earlier on the last day"]
)
def test_a_cell_that_could_not_be_read_is_a_question(times):
    entries = Readings.of(P1.id, list(map(moment, times)), [-1, -1.1, None], [0, 0, Status.UNREADABLE])
    made = site({"P1": dict.fromkeys(times, 0)}, total=30, readings=entries.in_order())
    assert levels(made, Kind.DATA) == {"unreadable": "orange"}
    assert state(made) == "cannot_assess"


def test_a_whole_loop_moving_together_is_a_shift_and_not_six_spikes():
    noise = np.random.default_rng(0).normal(0, 0.1, (6, 12))
    made = site({f"P{n}": values - 4 * (np.arange(12) == 11) for n, values in enumerate(noise)}, rate=3)
    assert levels(made, Kind.DATA) == {"loop_shift": "yellow"}
    assert levels(made)["rate"] == "red"
    assert levels(made.as_of(day(10)), Kind.DATA) == {}


# Falling back


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([-26, -26.2, 0, -0.2, -0.5, -0.9], "orange"),
        ([-15, -15.2, -1.8, -2, -2.3, -2.4], "cannot_assess"),
        ([-15, 0], "cannot_assess"),
        ([-28, -28.1, -8, -8.2, -8.3], "orange"),
        ([-19, -19.1, 19.2, 19.3, 19.5], "cannot_assess"),
        ([-15, -15.2, 0, 0, -15.5, -15.6, -15.8], "normal"),
        ([-5, -4.9, -0.2, -0.5, -0.9, -1.1], "normal"),
    ],
    ids=[
        "keeps its level",
        "first read late",
        "after one reading",
        "part of the way",
        "sign reversed",
        "came back",
        "a survey's noise",
    ],
)
def test_a_total_that_starts_again_from_zero(values, expected):
    assert state(site({"P1": values}, total=30)) == expected


@pytest.mark.parametrize(
    ("item", "values", "expected"),
    [
        (Item.STRUT_FORCE, [700, 702, 12, 11], "cannot_assess"),
        (Item.STRUT_FORCE, [-2800, -2804, 0, 0], "cannot_assess"),
        (Item.STRUT_FORCE, [700, 702, 12, 300], "normal"),
        (Item.STRUT_FORCE, [0, 2804, 0, 0], "cannot_assess"),
        (Item.STRUT_FORCE, [-300, -320, 500, 520], "normal"),
        (Item.EARTH_PRESSURE, [80, 81, 0, 0], "cannot_assess"),
        (Item.PORE_PRESSURE, [80, 81, -24, -25], "cannot_assess"),
    ],
    ids=[
        "lightly loaded",
        "compression negative",
        "recovered",
        "just preloaded",
        "out of tension",
        "a pressure cell",
        "below nothing",
    ],
)
def test_a_gauge_that_falls_to_nothing(item, values, expected):
    assert state(site({point("X", item): values}, total=8000)) == expected


# Holes

TOP = {2: 5, 4: 12, 6: 20}


@pytest.mark.parametrize(
    "rest", [{}, {8: Status.BLOCKED, 10: Status.BLOCKED}, {8: 0, 10: 0}], ids=["left out", "marked", "zeros"]
)
@pytest.mark.parametrize(("bulge_mm", "expected"), [(49, "orange"), (25, "cannot_assess")])
def test_a_hole_that_is_blocked_above_its_bulge(rest, bulge_mm, expected):
    found = standing(hole_site(TOP | {8: 24, 10: bulge_mm}, TOP | rest, TOP | rest, total=50))
    assert found.state == expected
    assert found.total == bulge_mm
    assert "Not read at 8–10 m" in found.reason


@pytest.mark.parametrize(
    ("entry", "expected"), [(Status.BLOCKED, "cannot_assess"), (Status.NOT_MEASURED, "normal"), (0, "normal")]
)
def test_a_depth_that_has_never_moved_or_been_read(entry, expected):
    assert state(hole_site(TOP | {8: entry}, TOP | {8: entry}, total=50)) == expected


def test_a_missed_depth_keeps_its_rate_but_does_not_sustain_it():
    made = hole_site(TOP | {8: 20}, TOP | {8: 23.5}, TOP, TOP, TOP, total=50, rate=4)
    assert levels(made) == {"rate": "orange"}


def test_a_hole_that_is_now_read_every_metre_is_whole():
    assert state(hole_site({1: 5, 1.5: 6, 2: 7}, {1: 5.1, 2: 7.1}, total=50)) == "normal"


def test_one_unreadable_depth_is_a_question():
    assert (
        state(hole_site({1: 5, 1.5: 6, 2: 7}, {1: 5.1, 1.5: Status.UNREADABLE, 2: 7.1}, total=50))
        == "cannot_assess"
    )


# When a reading is due


@pytest.mark.parametrize(
    ("every", "waited", "level"),
    [
        (1, 1, None),
        (1, 2, "yellow"),
        (1, 4, "orange"),
        (7, 7, None),
        (7, 8, "yellow"),
        (30, 30, None),
        (30, 31, "yellow"),
    ],
)
def test_overdue_by_the_points_own_rhythm(every, waited, level):
    made = site({"P1": {n * every: -n for n in range(5)}}, total=30).as_of(day(4 * every + waited))
    assert levels(made, Kind.DATA).get("overdue") == level
    assert state(made) == ("cannot_assess" if level else "normal")
    assert due_days(made) == {P1.id: day(5 * every)}


@pytest.mark.parametrize(("days", "expected"), [([10], "cannot_assess"), ([10, 16], "normal")])
def test_one_long_gap_is_an_outage_and_two_are_a_rhythm(days, expected):
    made = site({"P1": {read_on: -read_on / 10 for read_on in [*range(5), *days]}}, total=30)
    assert state(made.as_of(day(days[-1] + 3))) == expected


def test_a_daily_point_that_is_left_out_is_doubted_though_its_stage_allows_a_week():
    series = {"P1": [-1, -2, -3], "P2": [-1, -2, -3, -4], "P3": [-1, -2, -3, -4]}
    log = {PIT.id: [LogEntry(PIT.id, day(-40), bottom_slab=Stage.FINISHED)]}
    assert state(site(series, total=30, log=log)) == "cannot_assess"


@pytest.mark.parametrize(
    ("days_off", "today", "expected"),
    [
        ((4, 5), 12, "normal"),
        ((4, 5), 13, "normal"),
        ((4, 5), 14, "cannot_assess"),
        ((), 12, "cannot_assess"),
    ],
    ids=["Sunday", "Monday", "Tuesday", "a site that works weekends"],
)
def test_a_weekend_that_is_usually_off_is_no_delay(days_off, today, expected):
    until_friday = {read_on: -read_on / 10 for read_on in range(11) if read_on not in days_off}
    assert state(site({"P1": until_friday}, total=30).as_of(day(today))) == expected


@pytest.mark.parametrize(("days", "expected"), [([0, 14, 28], "normal"), ([0, 1, 28], "cannot_assess")])
def test_three_readings_show_a_fortnightly_rhythm(days, expected):
    made = site({"P1": {read_on: -read_on / 10 for read_on in days}}, total=30)
    assert state(made.as_of(day(40))) == expected


@pytest.mark.parametrize(
    ("silent_hours", "expected"), [(1, "normal"), (3, "normal"), (5, "cannot_assess"), (41, "cannot_assess")]
)
def test_an_hourly_prism_is_due_by_the_hour(silent_hours, expected):
    assert state(site({"P1": hourly(noise(121 - silent_hours))}, total=10).as_of(day(4))) == expected


def test_a_night_is_no_silence_for_a_point_that_is_read_only_by_day():
    times = [days + hour / 24 for days in range(5) for hour in (7, 9, 11, 13)]
    assert state(site({"P1": dict(zip(times, noise(20), strict=True))}, total=10)) == "normal"


def test_an_assessment_of_now_says_when_a_prism_will_fall_overdue():
    last = datetime.now().replace(microsecond=0) - timedelta(hours=3, minutes=59)
    shots = Readings.of(P1.id, [last - timedelta(hours=back) for back in range(30)], noise(30)).in_order()
    assessment = assess(site({"P1": [0]}, total=10, readings=shots, replayed_day=None), last.date())
    assert assessment.standings[P1.id].state == "normal"
    assert assessment.expires <= last + timedelta(hours=4)


LOG = [
    *(LogEntry(PIT.id, day(n), excavation_depth_m=depth_m) for n, depth_m in enumerate((5, 10, 10.1))),
    LogEntry(PIT.id, day(3), bottom_slab=Stage.FINISHED),
    LogEntry(PIT.id, day(40), brace_removal=Stage.ONGOING),
    LogEntry(PIT.id, day(42), brace_removal=Stage.FINISHED),
    LogEntry(PIT.id, day(44), brace_removal=Stage.FINISHED),
]


@pytest.mark.parametrize(
    ("today", "grade_1_days", "grade_2_days"),
    [
        (0, 3, 3),
        (1, 2, 2),
        (2, 1, 1),
        (10, 1, 2),
        (11, 3, 3),
        (17, 3, 3),
        (18, 5, 7),
        (31, 5, 7),
        (32, 7, 10),
        (40, 1, 1),
        (45, 1, 1),
        (46, 7, 10),
    ],
)
def test_the_interval_for_each_stage(today, grade_1_days, grade_2_days):
    pit = replace(PIT, depth_m=15)
    assert stage_interval_days(replace(pit, grade=1), LOG, day(today)) == grade_1_days
    assert stage_interval_days(replace(pit, grade=2), LOG, day(today)) == grade_2_days


# Retirement


@pytest.mark.parametrize("scope", [(PIT.id, None), (None, P1.id)], ids=["pit", "point"])
@pytest.mark.parametrize(("today", "expected"), [(4, "red"), (5, "retired"), (19, "retired"), (20, "red")])
def test_a_retired_point_is_quiet_until_it_is_read_again(scope, today, expected):
    made = with_records(site({"P1": {0: -34, 1: -34.5, 20: -35}}, total=30), Retirement(*scope, day(5)))
    then = made.as_of(day(today))
    assert state(then) == expected
    assert bool(assessed(then).alerts) is (expected == "red")
    assert made.is_retired(P1.id, day(today)) is (expected == "retired")


def test_a_final_reading_on_the_day_of_retirement_is_judged_on_that_day():
    made = with_records(site({"P1": [-29, -31]}, total=30), Retirement(PIT.id, None, day(1)))
    assert state(made) == "red"
    assert state(made.as_of(day(2))) == "retired"
