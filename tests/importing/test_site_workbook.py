"""The product's own workbook and export."""

from datetime import date
from pathlib import Path

import pytest

from settlement_gui.domain.language import use_language
from settlement_gui.domain.site import Soil, SupportType
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.works import Stage, Weather
from settlement_gui.storage.project import Project
from settlement_gui.workflows.reports import write_tables
from settlement_gui.workflows.site_workbook import site_tables
from tests.importing.files import expected, grid, readings, save, settlement

ENGLISH = {
    "Pits": "pit|start|depth_m|grade|support_type|soil_1|soil_2\nN|2021-06-01|12|1|diaphragm_wall|clay|mucky_clay",
    "Points": "pit|point|item|distance_m|total_limit|rate_limit_per_day\nN|A1|ground|5|30|3",
    "Log": "pit|date|excavation_depth_m|bottom_slab|weather\nN|2021-06-14|4|not_started|rainy\nN|2021-06-20|6||",
    "Readings": "pit|point|item|time|value\nN|A1|ground|2021-06-14|-2.1",
}
CHINESE = {
    "基坑": "基坑名称|开工日期|深度(m)|安全等级|支护形式|土层1|土层2\nN|2021年6月1日|12|一级|地下连续墙|黏土|淤泥质粘土",
    "测点": "基坑|测点编号|监测项目|距离(m)|累计控制值(mm)|速率控制值(mm/d)\nN|A1|地表沉降|5|±30|3",
    "工况": "基坑|日期|开挖深度(m)|底板|天气\nN|2021.6.14|4|未开始|小雨\nN|2021.6.20|6|/|",
    "数据": "基坑|测点|项目|时间|监测值\nN|A1|地表沉降|2021/6/14|-2.1",
}
CODED = ENGLISH | {
    "Pits": ENGLISH["Pits"].replace("diaphragm_wall|clay|mucky_clay", "5|3|5"),
    "Log": ENGLISH["Log"].replace("not_started|rainy", "2|3"),
}
AWKWARD = """pit,point,item,time,depth_m,value,unit,status
N,Total 1,building,2021-06-14,,2.5,mm,ok
N,Total 1,building,2021-06-15 08:30,,3.125,mm,excluded
N,'=A&B,ground,2021-06-14,,,mm,blocked
N,'=A&B,ground,2021-06-15,,,mm,not_measured
N,007,wall_top_horizontal,2021-06-14,,4.0,mm,ok
N,007,wall_top_vertical,2021-06-14,,,mm,destroyed
N,CX1,wall_deflection,2021-06-14,0.0,1.0,mm,ok
N,CX1,wall_deflection,2021-06-14,0.5,-1.5,mm,ok
N,1-2,strut_force,2021-06-14,,44361.0,kN,ok
S,W1,water_level,2021-06-14,,2.15,m,ok
S,W1,tilt,2021-06-14,,0.8,mm/m,ok
"""


def assert_is_the_site(project: Path) -> None:
    site = Project(project).snapshot()
    (pit,) = site.pits.values()
    (point,) = site.points.values()
    ((built, planned),) = site.log.values()
    assert pit.name == "N"
    assert pit.start == date(2021, 6, 1)
    assert pit.depth_m == 12
    assert pit.grade == 1
    assert pit.support_type == SupportType.DIAPHRAGM_WALL
    assert pit.soils == (Soil.CLAY, Soil.MUCKY_CLAY)
    limit = site.limit(point.id, built.day)
    assert point.distance_m == 5
    assert limit.total.below == 30
    assert limit.rate_per_day.below == 3
    assert built.bottom_slab is Stage.NOT_STARTED
    assert built.weather is Weather.RAINY
    assert not built.planned
    assert planned.excavation_depth_m == 6
    assert planned.planned
    assert readings(project) == expected("ground 2021-06-14: N/A1=-2.1")


@pytest.mark.parametrize("sheets", [ENGLISH, CHINESE, CODED], ids=["English", "Chinese", "codes"])
@pytest.mark.parametrize("is_split", [False, True], ids=["workbook", "CSV files"])
def test_setting_up_a_site(sheets: dict[str, str], is_split: bool, folder: Path, project: Path) -> None:
    if is_split:
        for name, rows in sheets.items():
            save(folder / f"{name}.csv", rows)
    else:
        save(folder / "site.xlsx", {name: grid(rows) for name, rows in sheets.items()})

    outcome = settlement("import", project, folder)

    assert outcome.status == 0
    assert outcome.err == ""
    assert_is_the_site(project)


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_a_filled_workbook_is_read_back(language: str, folder: Path, project: Path) -> None:
    settlement(
        "import", project, save(folder / "a.xlsx", {name: grid(rows) for name, rows in ENGLISH.items()})
    )
    use_language(language)
    write_tables(site_tables(Project(project).snapshot()), folder / "b.xlsx")

    assert settlement("import", folder / "copy.pitproj", folder / "b.xlsx").status == 0
    assert_is_the_site(folder / "copy.pitproj")


def test_a_blank_workbook_is_accepted(folder: Path, project: Path) -> None:
    write_tables(site_tables(Snapshot()), folder / "blank.xlsx")

    assert settlement("import", project, folder / "blank.xlsx").status == 0
    assert readings(project) == {}


def test_an_export_is_read_back_as_it_is(folder: Path, project: Path) -> None:
    path = folder / "daily change by depth.csv"
    path.write_text(AWKWARD, encoding="utf-8")

    outcome = settlement("import", project, path)

    assert outcome.status == 0
    assert outcome.err == ""
    assert sorted(settlement("export", project).out.splitlines()) == sorted(AWKWARD.splitlines())


def test_bad_cells_are_listed_and_the_rest_is_kept(folder: Path, project: Path) -> None:
    rows = "pit|point|item|distance_m\nN|A1|ground|far\nN|A2|volcano|3\nN||ground|4"

    outcome = settlement("import", project, save(folder / "points.csv", rows))

    assert [(point.name, point.distance_m) for point in Project(project).snapshot().points.values()] == [
        ("A1", None)
    ]
    for words in (
        "D2: This is not a valid distance_m",
        "C3: This is not a valid item",
        "The row needs its pit, point",
    ):
        assert words in outcome.err
