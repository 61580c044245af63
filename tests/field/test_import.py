"""Raw files go through `settlement import`, with their constants in the site workbook."""

import pytest
from pytest import approx

from tests.field.instruments import dini, gsi_rows, loop, table, written

POINTS = (
    "pit,point,item,initial_level_m,probe_constant,gauge_factor_kn,zero_hz,collar_level_m,inward_bearing_deg"
)
CONSTANTS = (
    ["A", "P1", "ground", 4.5],
    ["A", "P2", "ground", 4.0],
    ["A", "CX1", "wall_deflection", "", -25_000],
    ["A", "Z1", "strut_force", "", "", 0.002, 1500],
    ["A", "W1", "water_level", "", "", "", "", 3.5],
    ["A", "Q1", "wall_top_horizontal", "", "", "", "", "", 90],
    ["A", "Q1", "wall_top_vertical", 4.0],
)


@pytest.fixture
def project(settlement, tmp_path):
    settlement("import", tmp_path / "site.pitproj", table(tmp_path / "points.csv", POINTS, *CONSTANTS))
    return tmp_path / "site.pitproj"


def values(settlement, project):
    return [float(row["value"]) for row in settlement("export", project).rows]


@pytest.mark.parametrize(
    ("headings", "rows", "expected"),
    [
        ("pit,point,time,level_m", [["P1", 1, 4.497]], [-3]),
        ("基坑,测点,时间,本次高程(m)", [["P1", 1, 4.497]], [-3]),
        ("pit,point,time,depth_m,a0,a180", [["CX1", 1, 0.5, 0, 0], ["CX1", 2, 0.5, 50, -50]], [0, -1]),
        ("基坑,孔号,日期,深度(m),A0,A180", [["CX1", 1, 0.5, 0, 0], ["CX1", 2, 0.5, 50, -50]], [0, -1]),
        ("pit,point,time,frequency_hz", [["Z1", 1, 1600]], [620]),
        ("基坑,测点,时间,频率(Hz)", [["Z1", 1, 1600]], [620]),
        ("pit,point,time,water_depth_m", [["W1", 1, 5]], [-1.5]),
        ("基坑,测点,时间,水位埋深(m)", [["W1", 1, 5]], [-1.5]),
        (
            "pit,point,time,easting_m,northing_m,level_m",
            [["Q1", 1, 9, 7, 4], ["Q1", 2, 9.004, 7, 3.999]],
            [0, 4, 0, -1],
        ),
    ],
)
def test_each_raw_table(settlement, project, headings, rows, expected):
    lines = [["A", name, f"2021-06-0{day}", *figures] for name, day, *figures in rows]
    settlement("import", project, table(project.with_name("raw.csv"), headings, *lines))
    assert values(settlement, project) == approx(expected)


def test_a_point_that_lacks_its_constant_is_held_back(settlement, project):
    rows = [["A", name, "2021-06-01", 1600] for name in ("Z1", "Z2")]
    ran = settlement(
        "import", project, table(project.with_name("raw.csv"), "pit,point,time,frequency_hz", *rows), status=2
    )
    assert "Z2: It has no gauge factor" in ran.err
    assert [row["value"] for row in settlement("export", project).rows] == ["620.0", ""]


def test_a_levels_file_needs_its_date(settlement, project):
    path = written(project.with_name("job.GSI"), gsi_rows(loop(("P1", 4.498))))
    assert "--date" in settlement("import", project, path, status=2).err
    assert "misclosure +0.00 mm" in settlement("import", project, path, "--date", "2021-06-01").out
    assert values(settlement, project) == approx([-2])


def test_a_failed_line_waits_to_be_accepted(settlement, project):
    path = dini(project.with_name("job.dat"), loop(("P1", 4.498)), loop(("P2", 4.0), errors_mm={1: 4}))
    assert "--accept" in settlement("import", project, path, "--date", "2021-06-01", status=2).err
    assert values(settlement, project) == approx([-2])
    settlement("import", project, path, "--date", "2021-06-01", "--accept", "Wind")
    assert values(settlement, project) == approx([-2, -2])


def test_a_cut_off_file_stores_nothing(settlement, project):
    path = dini(project.with_name("job.dat"), loop(("P1", 4.498)), loop(("P2", 4.0)))
    path.write_bytes(path.read_bytes()[:-300])
    before = project.read_bytes()
    assert "cut off" in settlement("import", project, path, "--date", "2021-06-01", status=2).err
    assert project.read_bytes() == before


def test_a_folder_brings_the_constants_with_the_observations(settlement, tmp_path):
    (tmp_path / "in").mkdir()
    dini(tmp_path / "in" / "a.dat", loop(("P1", 4.498)))
    table(tmp_path / "in" / "b.csv", "pit,point,time,frequency_hz", ["A", "Z1", "2021-06-01", 1600])
    table(tmp_path / "in" / "points.csv", POINTS, *CONSTANTS)
    settlement("import", tmp_path / "new.pitproj", tmp_path / "in", "--date", "2021-06-01")
    assert values(settlement, tmp_path / "new.pitproj") == approx([-2, 620])


def test_depths_to_water_under_the_trades_headings_follow_a_corrected_collar(settlement, project):
    settlement(
        "import", project, table(project.with_name("w.csv"), "孔号,日期,水位埋深(m)", ["W1", "2021-06-01", 5])
    )
    settlement(
        "import",
        project,
        table(project.with_name("fix.csv"), POINTS, ["A", "W1", "water_level", *[""] * 4, 4]),
    )
    assert values(settlement, project) == approx([-1])


def test_two_files_that_differ_about_one_reading_are_pointed_out(settlement, project):
    paths = [
        table(
            project.with_name(name),
            "pit,point,time,level_m",
            ["A", "P1", "2021-06-01", level_m],
            ["A", "P2", "2021-06-01", 4],
        )
        for name, level_m in (("a.csv", 4.49), ("b.csv", 4.498))
    ]
    assert "which these replace: P1." in settlement("import", project, *paths).err
    assert values(settlement, project) == approx([-2, 0])


def test_a_corrected_points_sheet_recomputes(settlement, project):
    settlement(
        "import", project, dini(project.with_name("job.dat"), loop(("P1", 4.498))), "--date", "2021-06-01"
    )
    settlement("import", project, table(project.with_name("fix.csv"), POINTS, ["A", "P1", "ground", 4.501]))
    assert values(settlement, project) == approx([-3])


def test_a_first_sight_that_is_read_again_replaces_the_earlier_one(settlement, project):
    rows = gsi_rows(loop(("P1", 4.498)))
    slip = gsi_rows(loop(("P1", 4.47)))[2]
    path = written(project.with_name("job.gsi"), [*rows[:2], slip, *rows[2:]])
    settlement("import", project, path, "--date", "2021-06-01")
    assert values(settlement, project) == approx([-2])


@pytest.mark.parametrize("typed_m", [0, 4.5])
def test_a_line_from_a_point_starts_from_where_it_now_is(settlement, project, typed_m):
    spur = loop(("P2", 3.995), start=("P1", 4.498), start_m=typed_m)
    path = dini(project.with_name("job.dat"), loop(("P1", 4.498)), spur)
    settlement("import", project, path, "--date", "2021-06-01")
    assert values(settlement, project) == approx([-2, -5])
