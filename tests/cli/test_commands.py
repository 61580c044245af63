import os
import shutil
import subprocess
import sys

import pytest

from settlement_gui.storage.project import Project
from tests.sites import daily_report, day, history_workbook, site, stored


@pytest.fixture
def project(tmp_path, settlement):
    path = tmp_path / "site.pitproj"
    settlement("import", path, history_workbook(tmp_path / "history.xlsx", days=50), "--pit", "A")
    settlement("limits", path, "--item", "ground", "--total", 30)
    return path


def test_a_forecast_as_of_a_day_equals_that_of_a_project_with_nothing_later(project, tmp_path, settlement):
    header, *lines = settlement("export", project).out.splitlines()
    (tmp_path / "early.csv").write_text(
        "\n".join([header, *(line for line in lines if line.split(",")[3] <= str(day(38)))])
    )
    settlement("import", tmp_path / "early.pitproj", tmp_path / "early.csv")
    settlement("limits", tmp_path / "early.pitproj", "--item", "ground", "--total", 30)
    before = project.read_bytes()
    replay = settlement("forecast", project, "--as-of", day(38))
    assert replay.out == settlement("forecast", tmp_path / "early.pitproj").out
    assert replay.out.startswith("origin,pit,point,item,date,value,lower,upper,p_exceed,model\n")
    assert len(replay.rows) == 21
    assert project.read_bytes() == before


def test_a_replay_warns_before_the_crossing_and_alarms_after_it(project, settlement):
    rows = settlement("alerts", project, "--as-of", day(38), "--as-of", day(45)).rows
    assert list(rows[0]) == [
        "as_of",
        "pit",
        "point",
        "item",
        "kind",
        "rule",
        "level",
        "expected_date",
        "reason",
    ]
    assert [(row["as_of"], row["point"], row["kind"], row["rule"], row["level"]) for row in rows] == [
        (str(day(38)), "DB1-2", "measured", "total", "orange"),
        (str(day(38)), "DB1-2", "forecast", "total", "orange"),
        (str(day(45)), "DB1-2", "measured", "total", "red"),
    ]
    assert rows[1]["expected_date"] in (str(day(43)), str(day(44)))  # it is 30.1 mm on day 43


def test_a_silent_site_does_not_look_healthy(project, settlement):
    assert sum(row["rule"] == "overdue" for row in settlement("alerts", project).rows) == 3
    assert "Out of date" in settlement("forecast", project).err


def test_each_days_forecast_is_kept_and_p_exceed_is_empty_without_a_limit(tmp_path, settlement):
    project = stored(site({"P1": [-1, -2, -3, -4]}), tmp_path / "site.pitproj")
    rows = settlement("forecast", project.path).rows
    (kept,) = project.issued_forecasts()
    assert kept.bands_mm[0, :, 0] == pytest.approx(
        [float(rows[lead]["value"]) for lead in (0, 2, 6)], abs=1e-3
    )
    assert {row["p_exceed"] for row in rows} == {""}


def test_limits_add_to_each_other_and_refuse_a_name_that_matches_nothing(project, settlement):
    settlement("limits", project, "--item", "ground", "--rate", 3)
    settlement("limits", project, "--item", "ground", "--point", "DB1-1", "--total", 10)
    held = Project(project).snapshot()
    assert [
        (limit.total.below, limit.rate_per_day.below)
        for limit in (held.limit(point_id, day(0)) for point_id in held.points)
    ] == [(10, 3), (30, 3), (30, 3)]
    assert (
        "no point DB9"
        in settlement("limits", project, "--item", "ground", "--point", "DB9", "--total", 1, status=2).err
    )
    assert (
        "no pit B"
        in settlement("limits", project, "--item", "ground", "--pit", "B", "--total", 1, status=2).err
    )
    assert "above zero" in settlement("limits", project, "--item", "ground", "--total", "nan", status=2).err


def test_estimates_fill_missed_days_and_are_never_stored(project, tmp_path, settlement):
    settlement(
        "import", project, daily_report(tmp_path, 51, {"DB1-1": -17.85, "DB1-2": "covered", "DB1-3": -10.71})
    )
    (row,) = settlement("estimate", project).rows
    assert list(row) == ["pit", "point", "item", "date", "value", "lower", "upper", "model"]
    assert row["point"] == "DB1-2"
    assert row["date"] == str(day(51))
    assert float(row["value"]) == pytest.approx(-35.7, abs=0.2)
    assert [row["value"] for row in settlement("export", project).rows if row["status"] == "blocked"] == [""]


def test_backtest_shows_each_model_beside_no_change(project, settlement):
    week = {row["model"]: row for row in settlement("backtest", project).rows if row["days"] == "7"}
    assert list(week) == ["auto", "bpnn", "no-change", "line"]
    assert week["no-change"]["mae_mm"] == week["auto"]["no_change_mae_mm"]
    assert float(week["no-change"]["mae_mm"]) == pytest.approx(7 * 0.7 * 0.6, abs=0.05)


def test_merge_prints_a_receipt(project, tmp_path, settlement):
    laptop = shutil.copy(project, tmp_path / "laptop.pitproj")
    settlement("import", laptop, daily_report(tmp_path, 51, {"DB1-1": -18, "DB1-2": -36}))
    assert "2 new" in settlement("merge", project, laptop).out
    assert "nothing new" in settlement("merge", project, laptop).out
    assert settlement("export", project).out == settlement("export", laptop).out


@pytest.mark.parametrize("content", [b"", b"not a project, nor a workbook"])
def test_a_file_of_the_wrong_kind_gets_a_message_and_changes_nothing(project, tmp_path, settlement, content):
    before = project.read_bytes()
    for name in ("wrong.xlsx", "wrong.pitproj"):
        (tmp_path / name).write_bytes(content)
    assert "wrong.xlsx" in settlement("import", project, tmp_path / "wrong.xlsx", status=2).err
    assert (
        "not a project"
        in settlement("import", tmp_path / "wrong.pitproj", tmp_path / "history.xlsx", status=2).err
    )
    assert "no project file" in settlement("export", tmp_path / "absent.pitproj", status=2).err
    assert project.read_bytes() == before
    assert (tmp_path / "wrong.pitproj").read_bytes() == content


def test_the_demo_writes_reports_that_agree_with_its_project(tmp_path, settlement):
    ran = settlement("demo", tmp_path)
    reports = sorted((tmp_path / "reports").iterdir())
    assert "simulated" in ran.err
    assert {row["kind"] for row in ran.rows} == {"measured", "forecast", "data"}
    assert len(reports) > 125
    assert " 0 new, 0 revised" in settlement("import", tmp_path / "demo.pitproj", *reports[-2:]).out


def test_the_demo_leaves_a_real_project_alone(tmp_path, settlement):
    before = stored(site({"P1": [-1]}), tmp_path / "demo.pitproj").path.read_bytes()
    settlement("demo", tmp_path, status=2)
    assert (tmp_path / "demo.pitproj").read_bytes() == before


def test_a_pdf_needs_no_display_and_an_import_no_heavy_library(project, tmp_path):
    bare = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }

    def imported(*words):
        command = [sys.executable, "-X", "importtime", "-m", "settlement_gui.cli", *words]
        return subprocess.run(command, env=bare, capture_output=True, check=True, encoding="utf-8").stderr

    imported("report", project, "--date", str(day(50)), "--out", tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    modules = imported("import", project, tmp_path / "history.xlsx")
    assert "calamine" in modules
    assert not any(name in modules for name in ("scipy", "sklearn", "pandas", "PySide6", "openpyxl"))
