"""A report that has some of a raw table's columns is still a report, and a raw table loses none of its rows."""

import pytest
from pytest import approx


@pytest.fixture
def imported(settlement, tmp_path):
    def run(*texts):
        """Each text is a file, with | between its rows. Returns the project's items and values."""
        paths = [tmp_path / f"file{'x' * place}.csv" for place in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text.replace("|", "\n"), encoding="utf-8")
        settlement("import", tmp_path / "site.pitproj", *paths)
        rows = settlement("export", tmp_path / "site.pitproj").rows
        return [(row["item"], approx(float(row["value"]))) for row in rows]

    return run


@pytest.mark.parametrize(
    ("text", "item", "value"),
    [
        ("Groundwater level|point,date,level_m|W1,2021-06-01,1.25", "water_level", 1.25),
        ("pit,point,item,time,level_m|A,P1,water_level,2021-06-01,1.25", "water_level", 1.25),
        ("pit,point,time,level_m|A,SW1,2021-06-01,1.25", "water_level", 1.25),
        ("地下水位监测|基坑,孔号,日期,水位埋深(m)|A,SW1,2021-06-01,3.2", "water_level", -3.2),
        (
            "Groundwater|Point,Date,Easting,Northing,Depth to water (m)|W1,2021-06-01,1,2,3.2",
            "water_level",
            -3.2,
        ),
        ("Strut loads|Strut,Date,Frequency (Hz),Reading (kN)|S1,2021-06-01,1200,440", "strut_force", 440),
        ("地表沉降|点号,日期,初始高程(m),本次高程(m),频率|DB1,2021-06-01,10.25,10.248,1次/天", "ground", -2),
        (
            "地表沉降|点号,日期,X坐标,Y坐标,初始高程(m),本次高程(m)|DB1,2021-06-01,1,2,10.25,10.248",
            "ground",
            -2,
        ),
        ("地表沉降|点号,日期,后视(m),前视(m),累计沉降(mm)|DB1,2021-06-01,1.2,1.3,-2", "ground", -2),
        ("建筑物倾斜|点号,日期,X,Y,倾斜率(‰)|QX1,2021-06-01,100,200,1.1", "tilt", 1.1),
    ],
)
def test_a_report_with_a_raw_tables_column_is_read_as_a_report(imported, text, item, value):
    assert imported(text) == [(item, value)]


def test_a_title_tells_a_new_points_item(imported):
    assert imported("Building settlement|point,date,level_m|P1,2021-06-01,10.25") == [("building", 0)]


def test_a_collar_level_reaches_the_depths_that_come_with_it(imported):
    depths = "地下水位监测|孔号,日期,水位埋深(m)|W1,2021-06-01,5"
    assert imported("pit,point,item,collar_level_m|A,W1,water_level,3.5", depths) == [("water_level", -1.5)]


def test_levels_under_the_trades_headings_count_from_the_earliest(imported):
    imported("pit,point,item|A,P1,ground")
    imported("点号,日期,高程(m)|P1,2021-06-02,4.498")
    assert imported("点号,日期,高程(m)|P1,2021-06-01,4.5") == [("ground", 0), ("ground", -2)]


def test_one_table_may_hold_several_kinds_of_observation(imported):
    imported(
        "pit,point,item,initial_level_m,gauge_factor_kn,zero_hz,collar_level_m"
        "|A,P1,ground,4.5|A,Z1,strut_force,,0.002,1500|A,W1,water_level,,,,3.5"
    )
    stored = imported(
        "pit,point,time,level_m,frequency_hz,water_depth_m"
        "|A,P1,2021-06-01,4.497,,|A,Z1,2021-06-01,,1600,|A,W1,2021-06-01,,,5"
    )
    assert dict(stored) == {"ground": -3, "strut_force": 620, "water_level": -1.5}


def test_an_initial_level_reaches_the_levels_that_come_with_it(imported):
    levels = "地表沉降|点号,日期,高程(m)|P1,2021-06-01,4.498"
    assert imported("pit,point,item,initial_level_m|A,P1,ground,4.5", levels) == [("ground", -2)]


@pytest.mark.parametrize(
    "headings",
    [
        "点号,日期,频率(上次),频率(本次)",
        "Strut,Date,Frequency (initial),Frequency (Hz)",
        ",,初始,本次|点号,日期,频率(Hz),频率(Hz)",
    ],
)
def test_an_earlier_frequency_is_no_second_gauge(imported, headings):
    imported("pit,point,item,gauge_factor_kn,zero_hz|A,Z1,strut_force,0.002,1500")
    assert imported(f"{headings}|Z1,2021-06-01,1500,1600") == [("strut_force", 620)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2021年6月1日|点号,频率|Z1,1200|2021年6月2日|点号,频率|Z1,1300", "Row 5 starts another table"),
        (
            "CX1测斜|日期：2021-06-01|深度,A0,A180|1,5,-5|CX2测斜|深度,A0,A180|1,5,-5",
            "Row 6 starts another table",
        ),
        (
            "孔号：CX1|日期：2021-06-01|深度,A0,A180|1,5,-5|孔号：CX2|深度,A180,A0|1,-5,5",
            "Row 6 starts another table",
        ),
        ("点号,日期,频率,日期,频率|Z1,2021-06-01,1200,2021-06-02,1300", "Two columns are headed"),
    ],
)
def test_two_surveys_are_never_taken_for_one(settlement, tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text.replace("|", "\n"), encoding="utf-8")
    assert cause in settlement("import", tmp_path / "site.pitproj", tmp_path / "a.csv", status=2).err
