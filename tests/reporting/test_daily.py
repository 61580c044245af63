from dataclasses import replace

import numpy as np
import pytest

from settlement_gui.domain.alert import Action
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Readings
from settlement_gui.domain.record import digest_of
from settlement_gui.domain.reports import Instrument, ReportKind
from settlement_gui.domain.settings import Settings
from settlement_gui.domain.walk_round import CHECKS, Photo, Result, Sighting, WalkRound
from settlement_gui.reporting.document import Banner, Beside, Facts, Photos, SmallPrint
from settlement_gui.workflows import reports
from settlement_gui.workflows.assessing import acted
from settlement_gui.workflows.monitor import Monitor
from tests.reporting.papers import (
    document,
    grids,
    in_other_pit,
    pages,
    part,
    passage,
    rows,
    two_pits,
)
from tests.sites import PIT, day, moment, point, site, stored

pytestmark = pytest.mark.usefixtures("qapp")


def form(report, name="Ground settlement"):
    return rows(grids(part(report, name))[0])


def head(report, name):
    return dict(next(block for block in part(report, name).blocks if isinstance(block, Facts)).pairs)


def banner(report):
    return next(block.text for block in report.parts[0].blocks if isinstance(block, Banner))


def test_a_row_gives_the_change_total_and_rate():
    report = document(site({"P1": {0: -1, 2: -2, 4: -5}, "P2": {0: -1, 2: -1, 4: None}, "P3": [-1]}))
    shown = [
        [row[name] for name in ("Change (mm)", "Total (mm)", "Rate (mm/d)", "Remarks")]
        for row in form(report)
    ]
    assert shown == [
        [-3, -5, -1.5, None],
        [None, "/", None, "Covered"],
        [None, None, None, "Last read on 2021-06-01: -1.00 mm"],
    ]


def test_page_one_says_what_is_wrong_and_what_changed():
    report = document(site({"P1": [-28, -29, -31], "P2": [-22, -22, -22.5], "P3": [-1, -2, -3]}, total=30))
    assert banner(report) == "Abnormal. Of 3 points: 1 Red, 1 Yellow."
    assert passage(report.parts[0], "What changed").startswith("Newly Red: Ground settlement P1.\n")
    assert "at once" in passage(report.parts[0], "Advice")


def test_a_site_with_no_control_values_is_not_called_normal():
    report = document(site({"P1": [-1, -2]}))
    assert banner(report) == "Of 1 point: 1 Cannot assess."
    assert "not to be taken as normal" in passage(report.parts[0], "Analysis")


@pytest.mark.parametrize("kind", [ReportKind.DAILY, ReportKind.NOTICE])
def test_records_that_could_not_be_read_are_owned_up_to(kind):
    report = document(site({"P1": [-1, -40]}, total=30, not_understood=2), kind)
    assert "only a newer version can read: 2" in banner(report)


def test_a_pit_finished_months_ago_supplies_no_worst_point_and_is_dated():
    made = two_pits({"P1": {199: -1, 200: -2}, in_other_pit("OLD"): [-50, -60]}, total=30)
    summary = document(made).parts[0]
    (row,) = rows(grids(summary)[0])
    assert row["Worst total at"] == "P1"
    (note,) = (block.text for block in summary.blocks if isinstance(block, SmallPrint))
    assert "B Ground settlement (1 in all, none read since 2021-06-02; last known as 1 Red)" in note


def test_an_alarm_read_on_an_earlier_day_carries_its_date():
    report = document(site({"P1": [-1, -2, -3], "P2": [-30, -35]}, total=30))
    assert rows(grids(part(report, "Alarms"))[0])[0]["Last read"] == day(1)
    assert "Ground settlement P2 (read 2 Jun)" in passage(report.parts[0], "Analysis")


def test_a_report_on_one_pit_and_item_has_nothing_of_the_others(tmp_path, settlement):
    series = {"P1": [-1, -2], point("W1", Item.COLUMN): [1, 44], in_other_pit("Q9"): [-1, -55]}
    path = stored(two_pits(series, total=30), tmp_path / "site.pitproj").path
    settlement(
        "report", path, "--date", day(1), "--pit", "A", "--item", "ground", "--out", tmp_path / "day.pdf"
    )
    text = " ".join(pages(tmp_path / "day.pdf"))
    assert "P1" in text
    assert [word for word in ("Q9", "W1", "55.00", "44.00") if word in text] == []


def test_an_unknown_pit_is_refused_with_the_names_that_there_are(tmp_path, settlement):
    path = stored(site({"P1": [-1]}), tmp_path / "site.pitproj").path
    ran = settlement("report", path, "--date", day(0), "--pit", "Z", "--out", tmp_path / "day.pdf", status=2)
    assert "no pit named Z. The pits are A" in ran.err


def test_a_form_names_its_pit():
    assert part(document(site({"P1": [-1, -2]})), "Ground settlement").subtitle == "A · Survey no. 2"


@pytest.mark.parametrize("item", Item)
def test_every_item_has_its_form_and_its_alarm(item):
    made = site({point("K1", item): [1, 50]}, total=30)
    if item.is_by_depth:
        made = replace(made, readings=replace(made.readings, depth_m=np.full(2, 3.0)))
    report = document(made)
    assert form(report, item.label)[0]["Alert level"] == "Red"
    assert f"{item.label} K1" in passage(report.parts[0], "Analysis")


def test_a_previous_date_heads_a_form_only_if_it_holds_for_every_row():
    struts = {
        point("Z1", Item.STRUT_FORCE): {0: 900, 2: 1000},
        point("Z2", Item.STRUT_FORCE): [500, 510, 530],
    }
    report = document(site(struts))
    assert head(report, "Strut force")["Previous survey date"] == "Differs by point"
    assert [row["Previous survey date"] for row in form(report, "Strut force")] == [
        "2021-06-01",
        "2021-06-02",
    ]
    assert form(report, "Strut force")[1]["Change since first reading (kN)"] == 30


def test_heave_is_never_given_as_the_greatest_settlement():
    verdict = passage(
        part(document(site({"D2": [0, -1.53], "D9": [0, 1.88]})), "Ground settlement"), "Analysis"
    )
    assert "The greatest settlement is -1.53 mm, at D2. The greatest heave is 1.88 mm, at D9." in verdict


def test_a_forecast_never_replaces_the_measured_level():
    report = document(site({"P1": [-0.9 * days for days in range(31)]}, total=30))
    assert "Forecast to reach the control value: Ground settlement P1 on 5 Jul" in passage(
        report.parts[0], "What is coming"
    )
    assert form(report)[0]["Alert level"] == "Orange"


def test_each_form_has_its_own_instrument_and_trigger_levels():
    made = site(
        {"P1": [-1, -2], point("Z1", Item.STRUT_FORCE): [900, 950], point("C1", Item.CRACK): [1, 1.1]},
        control_values=[ControlValue(Item.GROUND).with_levels([12, 18, 25])],
        stored={"report/head": {"instrument": "DiNi 03"}},
        other_records={Instrument: [Instrument(Item.STRUT_FORCE, "VW-403")]},
    )
    report = document(made)
    models = [
        head(report, name)["Instrument model"] for name in ("Ground settlement", "Strut force", "Crack width")
    ]
    assert models == ["DiNi 03", "VW-403", ""]
    assert (
        SmallPrint("Trigger levels: Yellow 12, Orange 18, Red 25 mm")
        in part(report, "Ground settlement").blocks
    )


def test_the_alarm_list_tells_two_items_of_one_name_apart():
    series = {
        point("Q14", Item.WALL_TOP_VERTICAL): [30, 31],
        point("Q14", Item.WALL_TOP_HORIZONTAL): [40, 41],
    }
    listed = rows(grids(part(document(site(series, total=30)), "Alarms"))[0])
    assert {row["Item"] for row in listed} == {"Wall top, vertical (mm)", "Wall top, horizontal (mm)"}


def test_an_automated_day_is_one_row_on_paper():
    hourly = {hour / 24: -hour / 10 for hour in range(48)}
    report = document(site({"P1": hourly}, total=30))
    (row,) = form(report, "Ground settlement, automated")
    assert [row[name] for name in ("Readings in the day", "Last (mm)", "Highest (mm)")] == [24, -4.7, -2.4]
    assert row["Change in the day (mm)"] == pytest.approx(-2.4)
    assert max(len(grid.rows) for printed in report.printed_parts for grid in grids(printed)) == 1


@pytest.mark.parametrize("depth_count", [20, 90])
def test_an_inclinometer_has_one_page_with_its_curve(tmp_path, depth_count):
    hole = point("CX1", Item.WALL_DEFLECTION)
    depths_m = np.arange(depth_count) / 2
    surveys = [
        Readings.of(hole.id, moment(days), np.sin(depths_m / 15) * (days + 1), depth_m=depths_m)
        for days in (0, 1)
    ]
    made = replace(site({hole: [0, 0]}, total=50), readings=Readings.joined(surveys))
    assert any(isinstance(block, Beside) for block in part(document(made), "CX1").blocks)
    reports.write_report(made, day(1), day(1), tmp_path / "day.pdf")
    last = pages(tmp_path / "day.pdf")[-1]
    assert f"at CX1, {min(23.5, depths_m[-1]):g} m deep" in last
    assert [
        text for text in ("CX1", "0.5 ", f"{depths_m[-1]} ", "Into the pit", "Checked by") if text not in last
    ] == []


def test_an_acknowledgement_is_reported_with_its_note(tmp_path):
    project = stored(site({"P1": [-20, -35]}, total=30), tmp_path / "site.pitproj")
    review = Monitor().measure(project.snapshot(), day(1))
    project.apply(
        [acted(review.assessment.site, review.register.open, Action.ACKNOWLEDGED, "Li", "Phoned the site")]
    )
    (action,) = rows(grids(part(document(project.snapshot().as_of(day(1))), "Alarms"))[1])
    assert action["Points concerned"] == "Ground settlement P1"
    assert action["By"] == "Li"
    assert action["Reason or note"] == "Phoned the site"


def test_the_walk_round_is_reported_with_its_photos(tmp_path, picture):
    project = stored(site({"P1": [-1, -2]}, total=30), tmp_path / "site.pitproj")
    records = [
        WalkRound(PIT.id, day(1), "Wang"),
        Sighting(PIT.id, day(1), CHECKS[1].key, Result.ABNORMAL, "Hairline, at the north end"),
        Photo(PIT.id, day(1), digest_of(picture), "North end"),
    ]
    project.apply([Edit("Walk", records, attachments=[picture])])
    report = document(project.snapshot().as_of(day(1)))
    assert "Hairline, at the north end" in passage(report.parts[0], "What changed")
    assert Photos([(picture, "North end")]) in report.parts[-1].blocks


def test_the_projects_sign_turns_every_figure():
    made = site({"P1": [-1, -4]}, total=30, settings=Settings(settlement_positive=True))
    (row,) = form(document(made))
    assert [row["Change (mm)"], row["Total (mm)"], row["Rate (mm/d)"]] == [3, 4, 3]


def test_a_notice_gives_every_breach_of_each_of_its_points():
    made = site({"P1": [-20, -25, -35], "P2": [-31, -31, -32], "P3": [-22, -22, -22]}, total=30, rate=3)
    notice = document(made, ReportKind.NOTICE).parts[0]
    raised = {row["Point"]: row["Raised by"] for row in rows(grids(notice)[0])}
    assert raised.keys() == {"P1", "P2"}
    assert {"Total (Red)", "Rate (Red)"} <= set(raised["P1"].split("; "))


def test_a_notice_has_its_number_addressees_cause_and_advice(tmp_path, settlement):
    path = stored(site({"P1": [-20, -35], "P2": [-1, -2]}, total=30), tmp_path / "site.pitproj").path
    words = ["--to", "Metro Co", "--verdict", "Strut late", "--advice", "Backfill", "--number", "BJ-07"]
    settlement(
        "report",
        path,
        "--date",
        day(1),
        "--kind",
        "notice",
        "--point",
        "P1",
        *words,
        "--out",
        tmp_path / "n.pdf",
    )
    first = pages(tmp_path / "n.pdf")[0]
    assert [text for text in (*words[1::2], "P1", "Received by") if text not in first] == []


def test_there_is_no_notice_without_an_alarm(tmp_path, settlement):
    path = stored(site({"P1": [-1, -2]}, total=30), tmp_path / "site.pitproj").path
    ran = settlement(
        "report", path, "--date", day(1), "--kind", "notice", "--out", tmp_path / "n.pdf", status=2
    )
    assert "nothing to give notice of" in ran.err


def test_the_worst_total_may_be_of_a_point_not_read_that_day():
    report = document(site({"P1": [-1, -2, -3], "P2": [-38, -39]}, total=30))
    worst = rows(grids(report.parts[0])[0])[0]
    assert worst["Worst total at"] == "P2 (read 2 Jun)"
    assert worst["Total"] == -39
    assert "-39.00 mm, at P2 (read 2 Jun)." in passage(part(report, "Ground settlement"), "Analysis")


def test_a_level_that_the_figures_do_not_explain_has_its_rule_beside_it():
    strut = point("ZL1", Item.STRUT_FORCE)
    report = document(site({strut: [3000, 3010, 3020, 3015, 3025, 3030, 200, 190]}, total=9000))
    row = form(report, "Strut force")[0]
    assert row["Alert level"] == "Red"
    assert "Loss of force" in row["Remarks"]


def test_a_period_dates_a_point_that_missed_its_last_survey():
    report = document(site({"P1": [-1, -2, -3], "P2": [-38, -39]}, total=30), ReportKind.STAGE, first=0)
    assert "Red level: Ground settlement P2 (read 2 Jun)." in passage(report.parts[-1], "")


def test_a_half_rounds_the_same_way_in_a_table_and_its_conclusion():
    report = document(site({"P1": {0: -1.0, 2: -6.09, 4: -11.18}}, total=30))
    rate = form(report)[0]["Rate (mm/d)"]
    assert rows(grids(report.parts[0])[0])[0]["Rate a day"] == rate
    assert f"rate is {rate:.2f} mm/d" in passage(part(report, "Ground settlement"), "Analysis")
