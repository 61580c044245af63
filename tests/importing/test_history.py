"""A report against what the project already holds: repeats, reissues, checks and remembered forms."""

import os
from datetime import date
from pathlib import Path

import pytest

from settlement_gui.domain.items import Item
from settlement_gui.domain.works import Weather
from settlement_gui.importing.choices import Choices, Marks, Request
from settlement_gui.importing.words.roles import Role
from settlement_gui.storage.project import Project
from settlement_gui.workflows.importing import preview, stated_limits, unattended
from tests.importing.files import expected, grid, readings, save, settlement


def daily(folder: Path, day: int, rows: str, name: str = "") -> Path:
    return save(
        folder / (name or f"r{day}.xlsx"),
        f"地表沉降日报\n日期：2021年6月{day}日\n点号|上次累计(mm)|累计(mm)\n{rows}",
    )


def store(project: Path, path: Path, request: Request = Request()) -> list[int]:
    opened = Project(project) if project.exists() else Project.create(project)
    return opened.apply(preview(opened, {path: request}).edits)


def test_the_same_file_twice_changes_nothing(folder: Path, project: Path) -> None:
    report = daily(folder, 14, "A1|-2|-2.1")
    settlement("import", project, report)
    before = project.read_bytes()

    outcome = settlement("import", project, report)

    assert "0 new, 0 revised, 1 unchanged" in outcome.out
    assert project.read_bytes() == before


def test_a_reissue_shows_its_differences_and_the_first_issue_cannot_undo_it(
    folder: Path, project: Path
) -> None:
    first = daily(folder, 14, "A1|-2|-2.1\nA2|-3|-3.1")
    settlement("import", project, first)

    reissued = settlement("import", project, daily(folder, 14, "A1|-2|-2.6\nA2|-3|-3.1", "again.xlsx"))
    repeated = settlement("import", project, first)

    assert "A1 2021-06-14: -2.1 → -2.6" in reissued.out
    assert "The correction stands" in repeated.err
    assert readings(project) == expected("ground 2021-06-14: A1=-2.6, A2=-3.1")


def test_a_first_issue_that_needed_an_option_cannot_undo_its_reissue(folder: Path, project: Path) -> None:
    settlement("import", project, daily(folder, 14, "A1|-2|-2.1"), "--pit", "N")
    settlement("import", project, daily(folder, 14, "A1|-2|-2.6", "again.xlsx"))

    settlement("import", project, folder)

    assert readings(project) == expected("ground 2021-06-14: N/A1=-2.6")


def test_importing_again_with_another_sign_corrects_the_readings(folder: Path, project: Path) -> None:
    report = daily(folder, 14, "A1|-2|-2.1\nA2|3|3")
    settlement("import", project, report)

    settlement("import", project, report, "--down", "positive")

    assert readings(project) == expected("ground 2021-06-14: A1=2.1, A2=-3")


def test_of_two_issues_in_one_folder_the_later_saved_stands(folder: Path, project: Path) -> None:
    daily(folder, 14, "A1|-2|-2.6", "a.xlsx")
    os.utime(daily(folder, 14, "A1|-2|-2.1", "b.xlsx"), (1e9, 1e9))

    settlement("import", project, folder)

    assert readings(project) == expected("ground 2021-06-14: A1=-2.6")


def test_an_import_can_be_undone_and_made_again(folder: Path, project: Path) -> None:
    report = daily(folder, 14, "A1|-2|-2.1")
    changes = store(project, report)

    Project(project).revert(changes, "Undo")
    assert readings(project) == {}

    store(project, report)
    assert readings(project) == expected("ground 2021-06-14: A1=-2.1")


def test_a_missing_report_and_a_flipped_sign_are_pointed_out(folder: Path, project: Path) -> None:
    settlement("import", project, daily(folder, 14, "A1|-2|-2.1\nA2|-8|-8\nA3|-5|-5"))

    outcome = settlement("import", project, daily(folder, 16, "A1|-2.9|-3\nA2|-8|8.1\nA3|-5|-5.1"))

    assert "C4: The previous total in this report is not the last one" in outcome.err
    assert "C5: The sign may be flipped" in outcome.err


def test_levels_are_tied_to_a_total_from_long_before_or_after(folder: Path, project: Path) -> None:
    for day, level in (("2021.6.14", 4.5), ("2021.12.14", 4.49), ("2021.1.14", 4.503)):
        settlement("import", project, save(folder / f"地表沉降{day}.csv", f"点号|本次高程(m)\nA1|{level}"))

    assert list(readings(project).values()) == [3, 0, -10]


def test_a_name_in_two_pits_needs_its_pit(folder: Path, project: Path) -> None:
    for pit in ("North", "South"):
        settlement("import", project, daily(folder, 14, "A1|-2|-2.1"), "--pit", pit)

    outcome = settlement("import", project, daily(folder, 15, "A1|-2.1|-2.2"))

    assert outcome.status == 2
    assert "more than one pit (North, South)" in outcome.err


def test_points_go_to_the_pit_that_holds_them(folder: Path, project: Path) -> None:
    settlement("import", project, daily(folder, 14, "A1|-2|-2"), "--pit", "North")
    settlement("import", project, daily(folder, 14, "B1|-3|-3"), "--pit", "South")

    settlement("import", project, daily(folder, 15, "B1|-3|-4\nB2|-1|-1"))

    assert readings(project).items() >= expected("ground 2021-06-15: South/B1=-4, South/B2=-1").items()


def test_the_weather_and_works_go_into_the_log_and_limits_are_only_offered(
    folder: Path, project: Path
) -> None:
    cover = grid("监测日报\n监测日期：2021年6月14日|天气：小雨 温度：25℃\n施工工况|第二层土方开挖至6.5m")
    table = grid("点号|累计(mm)\nA1|-2\n控制值：累计30mm，速率3mm/d")
    report = save(folder / "r.xlsx", {"封面": cover, "地表沉降": table})

    outcome = settlement("import", project, report)

    site = Project(project).snapshot()
    ((entry,),) = site.log.values()
    assert entry.day == date(2021, 6, 14)
    assert entry.weather == Weather.RAINY
    assert entry.excavation_depth_m == 6.5
    assert "--item ground --total 30.0 --rate 3.0" in outcome.out
    (offered,) = stated_limits(preview(Project(project), {report: Request()}), site)
    assert offered.total == 30
    assert offered.rate_per_day == 3


def test_marked_columns_and_corrections_hold_for_the_next_report(folder: Path, project: Path) -> None:
    first, second = (save(folder / f"2021-06-{day}.xlsx", f"Punkt|Summe\nA1|{day / 100}") for day in (14, 15))
    assert settlement("import", project, first).status == 2
    marks = Marks(1, {0: Role.POINT, 1: Role.TOTAL})
    store(
        project,
        first,
        Request(by_sheet={"Sheet1": Choices(marks=marks, item=Item.PIPELINE, unit="cm", down_sign=1)}),
    )

    settlement("import", project, second)

    assert readings(project) == expected("pipeline 2021-06-14: A1=-1.4\npipeline 2021-06-15: A1=-1.5")


def test_only_a_known_form_with_no_doubt_is_imported_unattended(folder: Path, project: Path) -> None:
    store(project, daily(folder, 14, "A1|-2|-2.1"))
    clean = daily(folder, 15, "A1|-2.1|-2.2")
    waiting = [
        daily(folder, 16, "A1|-2.2|#REF!\nA2|-1|-1"),
        daily(folder, 17, "A1|-2.2|-2.3\n|-1|-1"),
        daily(folder, 14, "A1|-2|-2.5", "reissue.xlsx"),
        save(folder / "other.xlsx", "管线沉降 2021年6月15日\n测点|累计\nG1|-1"),
    ]

    for doubtful in waiting:
        found = unattended(Project(project), [doubtful])
        assert found is None, doubtful.name
    found = unattended(Project(project), [clean, waiting[0], waiting[-1]])
    assert found is not None
    assert [proposal.path for proposal in found.proposals] == [clean]


def test_a_year_written_first_is_not_remembered_as_a_day(folder: Path, project: Path) -> None:
    for day in (14, 15):
        report = f"地表沉降\n日期：21/06/{day}\n点号|累计(mm)\nA1|-1"
        settlement("import", project, save(folder / "r.xlsx", report))

    assert readings(project) == expected("ground 2021-06-14: A1=-1\nground 2021-06-15: A1=-1")


def in_turn(folder: Path, project: Path, *reports: str) -> list:
    """Imports each by itself, as the report of 14 June, 15 June and so on."""
    return [
        settlement("import", project, save(folder / f"2021-06-{day}.xlsx", report))
        for day, report in enumerate(reports, 14)
    ]


@pytest.mark.parametrize(
    ("item", "form", "note", "given", "stored"),
    [
        ("strut_force", "支撑轴力\n点号|轴力(kN)", "受压为负", (-900, -920), (900, 920)),
        ("wall_top_horizontal", "桩顶水平位移\n点号|累计(mm)", "向坑内为负", (-1, -1.5), (1, 1.5)),
        ("column", "立柱沉降\n点号|累计(mm)", "下沉为正", (0.4, -0.5), (-0.4, 0.5)),
        ("ground", "地表沉降\n点号|累计(mm)", "下沉为正", (0, 0.3), (0, -0.3)),
    ],
)
def test_a_note_on_the_sign_holds_for_the_form(item, form, note, given, stored, folder, project) -> None:
    in_turn(folder, project, f"{form}\nP1|{given[0]}\n注：{note}", f"{form}\nP1|{given[1]}")

    assert readings(project) == expected(
        f"{item} 2021-06-14: P1={stored[0]}\n{item} 2021-06-15: P1={stored[1]}"
    )


def test_the_previous_total_tells_heave_from_a_flipped_sign(folder: Path, project: Path) -> None:
    form = "地表沉降\n点号|本次(mm)|累计(mm)"
    in_turn(folder, project, f"{form}\nP1|0|-2.5", f"{form}\nP1|5|2.5")

    assert readings(project) == expected("ground 2021-06-14: P1=-2.5\nground 2021-06-15: P1=2.5")


DEPTHS = "水位\n孔号|管口高程(m)|水位埋深(m)"
LEVELS = "水位\n孔号|管口高程(m)|水位埋深(m)|水位高程(m)"


@pytest.mark.parametrize(
    ("reports", "stored"),
    [
        ([f"{DEPTHS}\nW1|4|2.5", f"{LEVELS}\nW1|4|2.6|1.4", f"{LEVELS}\nW1|4|2.7|1.3"], (-2.5, -2.6, -2.7)),
        ([f"{LEVELS}\nW1|4|2.5|1.5", f"{DEPTHS}\nW1|4|2.6", f"{DEPTHS}\nW1|4|2.7"], (1.5, 1.4, 1.3)),
        ([f"{DEPTHS}\nW1|4|2.5", f"{DEPTHS}\nW1|4|2.6", f"{DEPTHS}\nW1|4|6.6"], (-2.5, -2.6, -6.6)),
    ],
    ids=["a column is added", "a column is dropped", "a real fall as large as the mouth's level"],
)
def test_water_keeps_its_datum(reports, stored, folder: Path, project: Path) -> None:
    in_turn(folder, project, *reports)

    assert list(readings(project).values()) == pytest.approx(stored)


def test_a_date_left_from_yesterday_replaces_nothing(folder: Path, project: Path) -> None:
    form = "地表沉降\n日期：2021年6月14日\n点号|累计(mm)"

    _first, second = in_turn(folder, project, f"{form}\nP1|-2", f"{form}\nP1|-2.4")

    assert second.status == 2
    assert "--date" in second.err
    assert readings(project) == expected("ground 2021-06-14: P1=-2")


def test_one_strut_does_not_reverse_the_others(folder: Path, project: Path) -> None:
    form = "支撑轴力\n点号|轴力(kN)"
    in_turn(folder, project, f"{form}\nS1|-120\nS2|35", f"{form}\nS1|150\nS2|900")

    assert list(readings(project).values()) == [-120, 150, 35, 900]


def test_a_forms_sign_does_not_pass_to_another_pit(folder: Path, project: Path) -> None:
    form = "地表沉降 2021年6月14日\n点号|累计(mm)"
    for pit, rows in (("A", "A1|12\n注：下沉为正"), ("B", "A1|-22")):
        settlement("import", project, save(folder / "r.xlsx", f"{form}\n{rows}"), "--pit", pit)

    assert readings(project) == expected("ground 2021-06-14: A/A1=-12, B/A1=-22")


def test_a_point_that_is_held_with_its_label_takes_readings_under_its_code(folder, project):
    settlement("import", project, save(folder / "a.xlsx", "Prop loads\nProp|2021-06-14\nProp P1|900"))

    outcome = settlement("import", project, save(folder / "b.xlsx", "Prop loads\nProp|2021-06-15\nP1|950"))

    assert "P1 was read as the point Prop P1" in outcome.out
    assert readings(project) == expected(
        "strut_force 2021-06-14: Prop P1=900\nstrut_force 2021-06-15: Prop P1=950"
    )
