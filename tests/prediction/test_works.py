"""The programme, and what the forecast makes of it."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from settlement_gui.demo.site import Scale, simulate
from settlement_gui.domain.items import Item
from settlement_gui.domain.programme import Activity, Span, depths_dug, milestones, programme_of
from settlement_gui.domain.works import LogEntry, Stage
from settlement_gui.workflows import programme, works
from settlement_gui.workflows.diary import proposed, spans_in_words
from settlement_gui.workflows.stage_outlook import StagePlanner, stages_ahead
from tests.prediction.helpers import P1, forecast, quiet_loop
from tests.sites import PIT, day, point, site

DIG = Activity.DIG


def span(activity, first, last, *more, **fields):
    return Span(PIT.id, activity, day(first), day(last), *more, **fields)


def with_spans(made, spans):
    return replace(made, other_records={Span: list(spans)})


def edited(made, edit):
    stored = {(own.plan, own.id): own for own in made.records(Span) if own not in edit.remove}
    return with_spans(made, (stored | {(own.plan, own.id): own for own in edit.put}).values())


def dug_site(spans, days=60, places=None):
    """Each point settles 2 mm for each metre dug, a day later."""
    lifts = with_spans(site({"P1": [0]}), spans)
    depths = {depth.day: depth.depth_m for depth in depths_dug(lifts, PIT.id)}
    depths_m = np.maximum.accumulate([depths.get(day(number - 1), 0) for number in range(days)])
    series = {name: values - 2 * depths_m for name, values in quiet_loop(4, days, 0, 0.05).items()}
    if places:
        series = {point(name, **place): series[name] for name, place in zip(series, places, strict=True)}
    return with_spans(site(series, total=25), spans)


PAST_LIFTS = [span(DIG, 3, 10, 3.0), span(DIG, 20, 27, 6.0), span(DIG, 38, 45, 9.0)]
NEXT_LIFT = span(DIG, 62, 69, 13.0, planned=True)


def test_the_next_lift_is_forecast_from_what_the_last_ones_did():
    made = dug_site([*PAST_LIFTS, NEXT_LIFT])
    assert forecast(made, 14).points[P1.id].value[-1] == approx(-26, abs=1)


def test_a_point_follows_the_dates_of_its_own_zone():
    places = [{"x_m": 0.0, "y_m": north_m} for north_m in (100.0, 100, 0, 0)]
    zones = [replace(NEXT_LIFT, zone="north"), span(DIG, 80, 87, 13.0, zone="south", planned=True)]
    made = with_spans(dug_site(PAST_LIFTS, places=places), [*PAST_LIFTS, *zones])
    assert [own.value[-1] for own in forecast(made, 14).points.values()] == approx(
        [-26, -26, -18, -18], abs=1
    )


def test_a_zone_may_be_a_range_of_chainage():
    places = [{"chainage_m": along_m} for along_m in (10.0, 50, 90, 130)]
    zones = [replace(NEXT_LIFT, zone="40-100"), span(DIG, 80, 87, 13.0, zone="0-40", planned=True)]
    made = with_spans(dug_site(PAST_LIFTS, places=places), [*PAST_LIFTS, *zones])
    assert [own.value[-1] for own in forecast(made, 14).points.values()] == approx(
        [-18, -26, -26, -22], abs=1
    )


@pytest.mark.parametrize("pace_mm", [2, 0.6])
def test_a_local_failure_is_followed_though_the_plan_says_that_work_has_stopped(pace_mm):
    made = dug_site([*PAST_LIFTS, span(Activity.BOTTOM_SLAB, 50, 90)])
    is_failing = made.readings.point_id == P1.id
    value = made.readings.value.copy()
    value[is_failing] -= pace_mm * np.maximum(np.arange(60) - 53, 0)
    ahead = forecast(replace(made, readings=replace(made.readings, value=value))).points[P1.id]
    assert ahead.value[-1] < value[is_failing][-1] - 3.5 * pace_mm


@pytest.mark.parametrize(("has_exact_log", "least", "most"), [(True, 0.35, 1), (False, 0, 0.35)])
def test_a_log_gains_much_only_where_it_explains_the_movement(has_exact_log, least, most):
    scale = Scale(4, 8, 110, 2, has_exact_log)
    record = forecast(simulate(3, scale).as_of(scale.today)).log_records[Item.GROUND]
    assert least < record.gain < most


def test_it_says_what_it_assumed_and_when_the_plan_is_beyond_the_sites_experience():
    made = site({"P1": -0.2 * np.arange(20)})
    assert "No plan is entered" in forecast(made).notes[0]
    notes = " ".join(
        forecast(with_spans(made, [span(DIG, 2, 9, 2.0), span(DIG, 22, 23), span(DIG, 30, 40)])).notes
    )
    assert "digs deeper" in notes
    assert "digs faster" in notes
    assert "taken to be 3.5 m" in notes


def test_a_note_on_one_pit_is_not_among_the_notes_of_another(simulated):
    unplanned, other, _third = simulated.pits
    log = {pit_id: rows for pit_id, rows in simulated.log.items() if pit_id != unplanned}
    notes = forecast(replace(simulated, log=log)).pit_notes
    assert notes[unplanned][0].startswith("No plan for Pit 1")
    assert "Pit 1" not in " ".join(notes[other])


def test_a_plan_with_no_depth_dug_changes_nothing_and_says_so():
    made = site(quiet_loop(3, 30, 0.5))
    planned = forecast(with_spans(made, [span(Activity.BOTTOM_SLAB, 32, 60)]))
    assert planned.points[P1.id].value == approx(forecast(made).points[P1.id].value)
    assert "is not used" in planned.notes[0]


def test_a_daily_log_is_read_as_spans_until_spans_are_entered():
    depths = {0: 0, 1: 1.5, 2: 3, 9: 4, 10: 5}
    log = [LogEntry(PIT.id, day(number), excavation_depth_m=depth) for number, depth in depths.items()]
    log += [
        LogEntry(PIT.id, day(12), bottom_slab=Stage.ONGOING),
        LogEntry(PIT.id, day(20), bottom_slab=Stage.FINISHED),
    ]
    made = site({"P1": [0] * 25}, log={PIT.id: log})
    logged = [span(DIG, 1, 2, 3), span(DIG, 9, 10, 5), span(Activity.BOTTOM_SLAB, 12, 19)]
    assert programme_of(made, PIT.id) == logged

    made = edited(made, programme.spans_changed(made, PIT.id, "", [span(DIG, 9, 11, 6)], [logged[1]]))
    assert programme_of(made, PIT.id) == [logged[0], span(DIG, 9, 11, 6), logged[2]]


def test_a_span_that_is_moved_stays_one_record_and_leaves_room_for_another():
    made = dug_site(PAST_LIFTS[:1])
    moved = replace(PAST_LIFTS[0], start=day(6))
    edit = programme.spans_changed(made, PIT.id, "", [moved], PAST_LIFTS[:1])
    assert edit.remove == []

    made = edited(made, edit)
    earlier = span(DIG, 3, 5, 1.0)
    made = edited(made, programme.spans_changed(made, PIT.id, "", [earlier]))
    assert programme_of(made, PIT.id) == [earlier, moved]


def test_a_slower_plan_cuts_the_lift_under_way_and_keeps_the_past():
    spans = [span(DIG, 1, 4, 4.0), span(Activity.BOTTOM_SLAB, 5, 6, planned=True)]
    assert programme.stretched(spans, day(2), 3, 0.5) == [
        span(DIG, 1, 2, 2.0),
        span(DIG, 6, 9, 4.0, planned=True),
        span(Activity.BOTTOM_SLAB, 10, 13, planned=True),
    ]


def test_adopting_a_plan_keeps_a_past_that_was_corrected_since():
    made = dug_site([*PAST_LIFTS, NEXT_LIFT])
    made = edited(made, programme.plan_made(made, PIT.id, "", "Later", 10))
    corrected = replace(PAST_LIFTS[0], end=day(12))
    made = edited(made, programme.spans_changed(made, PIT.id, "", [corrected], PAST_LIFTS[:1]))
    made = edited(made, programme.plan_adopted(made, PIT.id, "Later"))
    assert programme_of(made, PIT.id) == [corrected, *PAST_LIFTS[1:], span(DIG, 72, 79, 13.0, planned=True)]


def test_a_planned_span_that_has_fallen_due_waits_to_be_confirmed():
    due = span(DIG, 55, 65, 11.0, planned=True)
    assert works.unconfirmed(dug_site([*PAST_LIFTS, due, NEXT_LIFT, replace(due, plan="Other")])) == [due]


def test_a_stage_beyond_30_days_is_forecast_under_each_plan_and_back_tested():
    made = dug_site([*PAST_LIFTS, NEXT_LIFT, span(DIG, 100, 110, 16.0, planned=True)])
    made = edited(made, programme.plan_made(made, PIT.id, "", "Later", 10))
    formation = stages_ahead(made, PIT.id)[-1]
    outlook = StagePlanner().outlook(made, PIT.id, formation)
    ending = outlook.endings[P1]["Later"]
    assert formation.label == "Digging to 16 m (formation level)"
    assert outlook.ends == {"": day(110), "Later": day(120)}
    assert ending.forecast.lower[-1] < -31.5 < ending.forecast.upper[-1]
    assert ending.chance > 0.5
    assert "the log has cut the error" in outlook.evidence(Item.GROUND)
    assert outlook.scores[Item.GROUND].error < outlook.scores[Item.GROUND].no_change_error


def test_plans_are_not_told_apart_where_the_log_has_not_helped():
    made = with_spans(site(quiet_loop(4, 60, 0.3)), [*PAST_LIFTS, NEXT_LIFT])
    made = edited(made, programme.plan_made(made, PIT.id, "", "Later", 10))
    outlook = StagePlanner().outlook(made, PIT.id, stages_ahead(made, PIT.id)[0])
    assert outlook.outcome().table.rows[0][-1] == "No evidence"
    assert "has not helped" in outlook.evidence(Item.GROUND)


def test_the_zones_of_one_lift_are_one_milestone():
    spans = [span(DIG, 1, 5, 4.0, zone="north"), span(DIG, 4, 9, 4.0, zone="south"), span(DIG, 12, 15, 8.0)]
    assert [(stage.end, stage.is_formation) for stage in milestones(spans)] == [
        (day(9), False),
        (day(15), True),
    ]


def diary(*texts):
    return [LogEntry(PIT.id, day(number), note=text) for number, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            ["第二层土方开挖", "第二层土方开挖施工，已完成约3/4", "第二层土方开挖施工，已完成"],
            [span(DIG, 0, 1, level=2)],
        ),
        (
            ["第三皮土正在开挖、第二道支撑绑扎钢筋"],
            [span(DIG, 0, 0, level=3), span(Activity.BRACE_INSTALLATION, 0, 0, level=2)],
        ),
        (["第一、二道支撑浇筑完成，第3层土局部开挖"] * 2, [span(DIG, 0, 1, level=3)]),
        (
            ["第一道支撑拆除", "第一道支撑局部拆除完成", "第一道支撑拆除完毕"],
            [span(Activity.BRACE_REMOVAL, 0, 1, level=1)],
        ),
        (["北侧底板钢筋绑扎", "北侧底板浇筑"], [span(Activity.BOTTOM_SLAB, 0, 1, zone="north")]),
        (["开挖至－５．５ｍ", "开挖至7米"], [span(DIG, 0, 1, 7.0)]),
        (["地下结构施工、中板浇筑完成"] * 3, [span(Activity.SIDEWALLS, 0, 2)]),
        (["基坑第三层结构施工"], [span(Activity.SIDEWALLS, 0, 0)]),
        (["挖至标高-3.2m"], [span(DIG, 0, 0)]),
        (
            ["Excavation to 7.5 m; installing strut level 2"],
            [span(DIG, 0, 0, 7.5), span(Activity.BRACE_INSTALLATION, 0, 0, level=2)],
        ),
        (["Removing the second strut", "Base slab complete"], [span(Activity.BRACE_REMOVAL, 0, 0, level=2)]),
        (["基坑开挖前期准备", "搅拌桩施工", "No excavation today"], []),
    ],
)
def test_spans_are_read_from_the_words_of_reports(texts, expected):
    assert spans_in_words(diary(*texts)) == expected


def test_only_what_the_programme_lacks_is_proposed():
    log = diary("第一层土开挖", "第一层土开挖", "底板施工")
    made = with_spans(site({"P1": [0]}, log={PIT.id: log}), [span(DIG, 1, 1, 3.0)])
    assert proposed(made, PIT.id) == [span(Activity.BOTTOM_SLAB, 2, 2)]
