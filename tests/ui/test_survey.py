"""The day's survey, in the real window."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QScrollArea
from pytest import approx

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Readings, Status
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.walk_round import Result, walk_on
from settlement_gui.ui.widgets.entry_grid import EntryGrid
from settlement_gui.workflows.demo_survey import write_raw_day
from tests.field.instruments import dini, loop, table
from tests.sites import PIT, day, moment, point, site


def settling_site():
    """Three points with an initial level of 4 m that settle 0.2 mm a day, and stand at 5.8 mm on day 29."""
    rng = np.random.default_rng(0)
    made = site(
        {f"DB{n}": (-0.2 * np.arange(30) + rng.normal(0, 0.1, 30)).round(2).tolist() for n in (1, 2, 3)}, 30
    )
    read = made.readings
    return replace(
        made, readings=replace(read, level_m=4 + read.value / 1000, initial_level_m=np.full(len(read), 4.0))
    )


def survey_of(user, made, days=30):
    user.open(made)
    page = user.page("survey")
    page.day.value = day(days)
    user.wait()
    return page


def drop(user, page, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    page.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *keys))
    user.wait()


def paste(user, text):
    QApplication.clipboard().setText(text)
    user.click("Paste")


def tab(user, page, place):
    user.qtbot.mouseClick(page.tabs, Qt.MouseButton.LeftButton, pos=page.tabs.tabRect(place).center())
    return [row[0] for row in page.table.table.rows]


def test_a_blunder_is_caught_and_measured_again_before_anything_is_stored(user):
    page = survey_of(user, settling_site())
    assert tab(user, page, 1) == ["DB1", "DB2", "DB3"]
    drop(user, page, dini(user.folder / "a.dat", loop(("DB1", 3.994), ("DB2", 3.997))))
    (again,) = page.table.table.rows
    assert again[0] == "DB2"
    assert "outside its forecast band" in again[-1]
    assert tab(user, page, 1) == ["DB3"]
    assert len(user.values("DB1")) == 30

    drop(user, page, dini(user.folder / "b.dat", loop(("DB2", 3.9941))))
    assert tab(user, page, 0) == []
    user.click("Store")
    assert [user.values(name)[-1] for name in ("DB1", "DB2")] == approx([-6, -5.9])
    assert tab(user, page, 3) == ["1", "1"]
    user.menu("undo")
    assert len(user.values("DB1")) == 30


def test_a_stored_blunder_is_still_judged_by_a_forecast_that_has_not_seen_it(user):
    page = survey_of(user, settling_site())
    paste(user, "db2\t3.997\n")
    user.click("Store")
    user.menu("close")
    user.window.files.open(user.folder / "site.pitproj")
    user.wait()
    user.page("survey").day.value = day(30)
    user.wait()
    assert tab(user, page, 0) == ["DB2"]


def test_a_second_measurement_that_agrees_confirms_the_movement(user):
    page = survey_of(user, settling_site())
    paste(user, "DB2\t3.9900\n")
    paste(user, "DB2 3.9902")
    assert tab(user, page, 0) == []
    assert tab(user, page, 2) == ["DB2"]
    assert page.table.table.rows[0][-1].endswith("A second measurement confirms it.")


def test_a_second_dip_that_agrees_confirms_the_water(user):
    page = survey_of(user, site({point("SW1", Item.WATER_LEVEL): [-1.0] * 30}))
    paste(user, "point\twater_depth_m\tcollar_level_m\nSW1\t7\t4")
    assert tab(user, page, 0) == ["SW1"]
    paste(user, "SW1\t7.01")
    assert tab(user, page, 0) == []


def test_a_bare_column_goes_to_the_due_points_from_the_selected_one_down(user):
    page = survey_of(user, settling_site())
    paste(user, "3.9940\n3.9939\n")
    assert "Select the point" in user.notices["error"]
    user.click_row(page.table, page.table.model().index(1, 0))
    paste(user, "3.9940\n3.9939\n")
    user.click("Store")
    assert [user.values(name)[30:] for name in ("DB1", "DB2", "DB3")] == [[], [-6], [-6.1]]


def test_a_failed_loop_is_stored_only_with_a_reason(user):
    page = survey_of(user, settling_site())
    drop(user, page, dini(user.folder / "a.dat", loop(("DB1", 3.994), errors_mm={1: 2})))
    assert page.table.table.rows[0][-1].startswith("Fails. It misses by 2.0 mm")
    assert not page.store.isEnabled()
    assert tab(user, page, 0) == ["DB1"]
    user.click("Accept with a reason…")
    user.enter()
    assert user.dialog.problem.text() == "Give the reason."
    user.fill(Reason="Wind")
    user.enter()
    user.click("Store")
    assert user.values("DB1")[-1] == approx(-7)


def test_a_cut_off_file_is_named_and_offers_nothing_to_store(user):
    page = survey_of(user, settling_site())
    path = dini(user.folder / "a.dat", loop(("DB1", 3.994)))
    path.write_bytes(path.read_bytes()[:500])
    drop(user, page, path)
    assert page.table.table.rows == [
        ("Refused", "a.dat: Row 5 is cut off or damaged. Copy the file from the instrument again.")
    ]
    assert not page.store.isEnabled()


def test_a_name_is_matched_once(user):
    page = survey_of(user, settling_site())
    drop(user, page, dini(user.folder / "a.dat", loop(("~17", 3.994), ("1", 4.1))))
    user.click("Match names…")
    user.paste(user.dialog.findChild(EntryGrid), "17\tDB3")
    user.click("Save")
    user.click("Store")
    assert user.values("DB3")[-1] == approx(-6)


def test_a_new_strut_gets_its_constants_and_a_correction_is_traced(user):
    page = survey_of(user, settling_site())
    drop(user, page, table(user.folder / "f.csv", "测点,日期,频率(Hz)", ["ZCL1", "2021-06-20", 1600]))
    assert page.day.value == day(19)
    user.click("Constants…")
    user.paste(user.dialog.findChild(EntryGrid), "0.002\t1500")
    user.click("Save")
    user.click("Store")
    assert user.values("ZCL1") == approx([620])
    user.dialog.reject()  # which asks for the strut's control values

    user.select("ZCL1")
    user.menu("constants")
    user.type_cell(user.dialog.findChild(EntryGrid), "0.003")
    user.click("Save")
    assert user.values("ZCL1") == approx([930])
    readings = user.page("readings")
    assert readings.caption.text() == "ZCL1, 2021-06-20: f.csv › row 2 · Frequency (Hz) 1600"
    user.click("Raw observation…")
    saved = user.will_choose(user.folder / "saved.csv")
    user.click("Save the raw file…")
    assert saved.read_bytes() == (user.folder / "f.csv").read_bytes()
    user.click("Withdraw the file…")
    user.fill(Reason="Another site's")
    user.enter()
    assert user.values("ZCL1") == []


@pytest.mark.parametrize("user", [("en", "light"), ("zh_CN", "light")], indirect=True)
def test_a_new_user_goes_from_three_raw_files_to_a_forecast_and_an_alarm(user):
    days = [date.today() - timedelta(ago) for ago in range(9, -1, -1)]
    counts = [["CX1", when, 0.5, 200 * place, -200 * place] for place, when in enumerate(days)]
    frequencies = [["ZCL1", when, 1510 + 10 * place] for place, when in enumerate(days)]
    user.will_choose(user.folder / "site.pitproj")
    user.drop(
        dini(user.folder / "a.dat", loop(("DBC1", 4.5))),
        table(user.folder / "p.csv", "孔号,日期,深度,A0,A180", *counts),
        table(user.folder / "f.csv", "Strut,Date,Frequency (Hz)", *frequencies),
    )
    user.click(_("Constants…"))
    user.paste(user.dialog.findChild(EntryGrid), "25000")
    user.dialog.method.setCurrentText(_("Vibrating wire"))
    user.paste(user.dialog.findChild(EntryGrid), "0.002\t1500")
    user.click(_("Save"))
    user.click(_("Store"))
    user.enter()  # which confirms the suggested control values
    assert [user.values(name)[-1] for name in ("DBC1", "CX1", "ZCL1")] == approx([0, 36, 620])
    hole = next(held for held in user.session.site.points.values() if held.name == "CX1")
    assert user.session.assessment.standings[hole.id].state.value == "red"
    assert user.session.assessment.forecast.points[hole.id].value[-1] > 36


def test_a_figure_that_is_metres_out_is_measured_again(user):
    page = survey_of(user, settling_site())
    paste(user, "DB1\t39.94\nDB2\t3.994")
    assert tab(user, page, 0) == ["DB1"]
    user.click("Store")
    assert len(user.values("DB1")) == 30


def test_a_benchmark_and_a_reference_survey_are_set_in_their_dialogs(user):
    page = survey_of(user, settling_site())
    rows = [
        ["CX1", day(days), 0.5, counts, -counts, 25_000] for days, counts in ((28, 0), (29, 50), (30, 900))
    ]
    probes = table(user.folder / "p.csv", "point,time,depth_m,a0,a180,probe_constant", *rows)
    drop(user, page, dini(user.folder / "a.dat", loop(("DB1", 3.994))), probes)
    user.click("Store")
    user.dialog.reject()
    user.menu("benchmarks")
    user.paste(user.dialog.findChild(EntryGrid), "BM1\t4.198")
    user.click("Save")
    assert user.values("DB1")[-1] == approx(-8)
    user.menu("datum")
    user.dialog.times.item(0).setCheckState(Qt.CheckState.Checked)
    user.click("Save")
    assert user.values("CX1") == approx([0, 1, 1])


def test_levels_pasted_for_points_with_only_totals_ask_for_their_initial_levels(user):
    user.open(site({"P1": [-5, -6], "P2": [-3, -4]}, total=30))
    page = user.page("readings")
    page.quantity.setCurrentText("Levels (m)")
    page.add_survey(moment(2))
    user.paste(page.grid, "3.993\n2.5\n")
    user.paste(user.dialog.findChild(EntryGrid), "4.000")
    user.click("Carry on from the last totals")
    user.click("Store it")
    assert [user.values(name)[-1] for name in ("P1", "P2")] == approx([-7, -4])


def test_the_readings_page_shows_rings_by_depth_a_pressure_and_an_unreadable_cell(user):
    rings = point("FC1", Item.LAYERED_SETTLEMENT)
    made = site({rings: [], point("KY1", Item.PORE_PRESSURE): [85.25]})
    profile = Readings.of(rings.id, moment(0), [-3, np.nan], [Status.OK, Status.UNREADABLE], [2, 6])
    user.open(replace(made, readings=Readings.joined([made.readings, profile]).in_order()))
    page = user.page("readings")
    page.item.setCurrentText("Layered settlement (mm)")
    assert [page.model.index(row, 0).data() for row in (0, 1)] == ["-3.00", Status.UNREADABLE.label]
    page.item.setCurrentText("Pore pressure (kPa)")
    user.type_cell(page.grid, "86")
    assert user.values("KY1") == [86]


def test_a_danger_on_the_walk_round_is_an_alarm_and_its_photo_is_kept(user):
    page = survey_of(user, settling_site())
    user.click("Walk-round…")
    form = user.dialog
    form.inspector.setText("Wang")
    user.qtbot.keyClick(form.lines["inflow"].ticks[Result.DANGER], Qt.Key.Key_Space)
    form.lines["inflow"].near.setCurrentText("DB2")
    user.qtbot.keyClicks(form.lines["inflow"].remark, "<b>Sand</b>")
    Image.new("RGB", (2000, 1000), "brown").save(user.will_choose(user.folder / "a.png"))
    user.click("Add photos…")
    user.click("Save")
    assert "have no result yet" in form.problem.text()
    user.click("The rest are normal")
    user.click("Save")
    assert len(walk_on(user.session.live, PIT.id, day(30)).photos) == 1
    standing = user.session.assessment.standings[point("DB2").id]
    assert standing.state.value == "red"
    assert "<b>Sand</b>" in standing.reason

    page.day.value = day(31)
    user.click("Walk-round…")
    assert user.dialog.lines["inflow"].result is Result.DANGER
    assert all(line.is_ticked for line in user.dialog.lines.values())
    user.dialog.reject()


@pytest.mark.parametrize("user", [("en", "light"), ("zh_CN", "dark")], indirect=True)
def test_a_simulated_day_comes_back_from_its_raw_files_on_a_small_screen(user, simulated):
    last = simulated.last_day
    user.window.resize(910, 480)
    user.open(simulated.as_of(simulated.reading_days[-2]))
    page = user.page("survey")
    page.take(write_raw_day(simulated, last, user.folder), last)
    user.wait()
    assert page.findChild(QScrollArea).horizontalScrollBar().maximum() == 0
    user.click(page.store.text())
    expected = simulated.readings[simulated.readings.status == Status.OK]
    stored = user.session.live.readings[user.session.live.readings.status == Status.OK]
    assert stored.value == approx(expected.value, abs=0.5, rel=1e-3)
    assert user.page("readings").findChild(QScrollArea).horizontalScrollBar().maximum() == 0


def test_the_surveys_date_moves_on_with_the_day(user, monkeypatch):
    user.open(settling_site())
    page = user.page("survey")
    monkeypatch.setattr(Snapshot, "today", day(31))
    drop(user, page, dini(user.folder / "a.dat", loop(("DB1", 3.9938))))
    assert page.summary.text() == (
        "Nothing to measure again. 1 reading is not stored yet. Undated ones are taken as of 2 Jul."
    )
