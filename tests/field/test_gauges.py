"""Frequencies become forces."""

import openpyxl
import pytest
from pytest import approx

from settlement_gui.domain.items import Item
from tests.field.conftest import said
from tests.sites import moment


@pytest.fixture
def with_strut(crew):
    crew.add("ZCL1", Item.STRUT_FORCE, gauge_factor_kn=0.002, zero_hz=1500)
    return crew


@pytest.mark.parametrize(
    ("heading", "figure"),
    [
        ("frequency_hz", 1600),
        ("Reading (Hz)", 1600),
        ("模数", 2560),
        ("频率(模数)", 2560),
        ("Frequency (digits)", 2560),
    ],
)
def test_a_force_is_the_factor_times_the_change_in_the_square(with_strut, heading, figure):
    with_strut.take_rows(heading, ["ZCL1", 1, figure])
    assert with_strut.values("ZCL1") == approx([620])


def test_one_gauge_that_is_read_again_leaves_the_others_standing(with_strut):
    with_strut.take_rows("gauge,frequency_hz", ["ZCL1", 1, "a", 1600], ["ZCL1", 1, "b", 2600])
    with_strut.take_rows("gauge,frequency_hz", ["ZCL1", 1, "b", 1700])
    assert with_strut.values("ZCL1") == approx([(620 + 1280) / 2])


def test_a_later_blank_does_not_cut_a_reading_off_from_its_constants(with_strut):
    with_strut.take_rows("frequency_hz", ["ZCL1", 1, 1600])
    with_strut.take_rows("frequency_hz", ["ZCL1", 1, "/"])
    with_strut.calibrate("ZCL1", gauge_factor_kn=0.004)
    assert with_strut.values("ZCL1") == approx([1240])


def test_rows_that_are_averaged_as_nameless_gauges_are_pointed_out(with_strut):
    taken = with_strut.take_rows("frequency_hz", ["ZCL1", 1, 1600], ["ZCL1", 1, 1700])
    assert "averaged, as several gauges of: ZCL1" in said(taken)


def test_a_row_that_can_be_seen_beats_a_hidden_one(with_strut):
    book = openpyxl.Workbook()
    for row in (["point", "time", "frequency_hz"], ["ZCL1", moment(0), 2600], ["ZCL1", moment(0), 1600]):
        book.active.append(row)
    book.active.row_dimensions[2].hidden = True
    book.save(with_strut.folder / "a.xlsx")
    assert "Rows 2: They are hidden" in said(with_strut.take(with_strut.folder / "a.xlsx"))
    assert with_strut.values("ZCL1") == approx([620])


def test_constants_for_each_digit_are_converted(crew):
    crew.take_rows("模数,标定系数(kN/F),初始模数", ["ZCL1", 1, 2560, 2, 2250])
    assert crew.values("ZCL1") == approx([620])


@pytest.mark.parametrize("heading", ["标定系数(10^-4 kN/Hz²)", "Gauge factor (με/Hz²)"])
def test_a_factor_in_another_unit_is_not_used(crew, heading):
    taken = crew.take_rows(f"frequency_hz,{heading},zero_hz", ["ZCL1", 1, 1600, 20, 1500])
    assert taken.edit is None
    assert "not plainly in kN/Hz²" in said(taken)


def test_temperature_is_allowed_for(crew):
    crew.add(
        "MS1",
        Item.ANCHOR_FORCE,
        gauge_factor_kn=0.002,
        zero_hz=1500,
        thermal_kn_per_c=-2,
        zero_temperature_c=20,
    )
    crew.take_rows("frequency_hz,temperature_c", ["MS1", 1, 1600, 30])
    crew.take_rows("frequency_hz,Temperature (°F)", ["MS1", 2, 1600, 86])
    assert "No temperature was read" in said(crew.take_rows("frequency_hz", ["MS1", 3, 1600]))
    assert crew.values("MS1") == approx([600, 600, 620])


def test_each_gauge_is_converted_before_the_mean_is_taken(crew):
    columns = "传感器编号,频率(Hz),标定系数,初始频率(Hz)"
    crew.take_rows(columns, ["ZCL1", 1, "a", 1600, 0.002, 1500], ["", 1, "b", 1100, 0.004, 1000])
    assert crew.values("ZCL1") == approx([(620 + 840) / 2])


def test_a_dead_gauge_is_left_out_of_the_mean_and_named(crew):
    crew.add("ZCL1", Item.STRUT_FORCE, gauge_factor_kn=0.002, zero_hz=1500)
    taken = crew.take_rows("频率1,频率2", ["ZCL1", 1, 1600, 0])
    assert crew.values("ZCL1") == approx([620])
    assert "Gauge 2 gave no reading" in said(taken)


def test_a_gauge_that_strays_or_drops_out_is_named_on_its_own_day(with_strut):
    days = {1: (1600, 1600, 1600), 2: (1600, 1600, 1900), 3: (1600, 1600), 4: (1600, 1600)}
    rows = [["ZCL1", day, gauge, hz] for day in days for gauge, hz in zip("abc", days[day], strict=False)]
    assert [finding.text for finding in with_strut.take_rows("gauge,frequency_hz", *rows).findings] == [
        "ZCL1 2021-06-02: Gauge c is far from the others.",
        "ZCL1 2021-06-03: Gauge c gave no reading, so the force is the mean of the others.",
    ]


def test_a_tables_constant_never_replaces_the_projects(crew):
    crew.add("ZCL1", Item.STRUT_FORCE, gauge_factor_kn=0.002, zero_hz=1500)
    assert "zero_hz 1400 ≠ 1500" in said(crew.take_rows("frequency_hz,zero_hz", ["ZCL1", 1, 1600, 1400]))
    assert crew.values("ZCL1") == approx([620])
