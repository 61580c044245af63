"""A day's work with the installed program."""

from installer.trial.chat import send_a_notice
from installer.trial.claims import expect, relay
from installer.trial.computer import Computer
from installer.trial.readings import LAST_DAY, import_readings
from installer.trial.reports import fill_in_a_form, write_reports

# A Leica level's loop from BM1 at 10 m: up 0.2500 m and down 0.2496 m. Half of the 0.4 mm comes off DB1.
_LEVEL_FILE = """\
410001+?......1
110002+00000BM1 83...8+01000000
110003+00000BM1 32...8+01200000 331..8+00150000
110004+00000DB1 32...8+01200000 332..8+00125000
110005+00000DB1 574..8+02400000 83...8+01025000
110006+00000DB1 32...8+01200000 331..8+00130000
110007+00000BM1 32...8+01200000 332..8+00154960
110008+00000BM1 574..8+04800000 83...8+01000040
"""
_PAGES = {"start", "overview", "point", "drawings", "readings", "survey", "works", "buildings", "models"}


def do_a_days_work(computer: Computer) -> None:
    import_readings(computer)
    computer.terminal("settlement", "export", "没有.pitproj", status=2)  # the launcher passes a status on
    _assess(computer)
    send_a_notice(computer)
    _reduce_levels(computer)
    write_reports(computer)
    fill_in_a_form(computer)
    relay(computer.python("project_file", "share", computer.project, computer.drive / "副本"))
    relay(computer.python("libraries", computer.project, computer.work))
    _self_test(computer)


def _assess(computer: Computer) -> None:
    computer.terminal("settlement", "limits", computer.project, "--item", "ground", "--total", "8")
    states = computer.table("settlement", "status", computer.project, "--as-of", str(LAST_DAY))
    expect("`status` is red at 8.5 mm of 8", [row["state"] for row in states], ["red"])
    forecasts = computer.table("settlement", "forecast", computer.project, "--days", "1")
    values_mm = [float(row["value"]) for row in forecasts]
    expect("`forecast` goes on to about -9.5 mm", [-10 < value < -9 for value in values_mm], [True])


def _reduce_levels(computer: Computer) -> None:
    path = computer.work / "水准.gsi"
    path.write_text(_LEVEL_FILE, newline="\r\n")
    rows = computer.table("settlement", "level", path)
    heights_m = {row["point"]: float(row["height_m"]) for row in rows}
    expect("`level` adjusts a level's file", heights_m, {"BM1": 10.0, "DB1": 10.2498})


def _self_test(computer: Computer) -> None:
    for language in ("en", "zh_CN"):
        folder = computer.drive / "自检" / language
        said = computer.terminal("settlement-gui", "--language", language, "--self-test", folder)
        expect(f"the self-test ({language}) exits 0 and says so", bool(said.strip()))
        saved = {path.stem for path in folder.glob("*.png") if path.read_bytes().startswith(b"\x89PNG")}
        expect(f"no page is missing from {folder}", _PAGES - saved, set())
