"""Words that sound like something else: a point like a unit, a firm like an item, a depth like a level."""

import pytest

from tests.importing.files import readings, save, settlement

TOTALS_MM = [-1.5, -2.5, -3.5]
TABLE = "Point|Total (mm)\nP1|-1.5\nP2|-2.5\nP3|-3.5"


def ground_mm(text, folder, project):
    settlement("import", project, save(folder / "r.csv", text))
    return [value for key, value in readings(project).items() if key[1] == "ground"]


@pytest.mark.parametrize("start", ["M ", "CM ", "FT ", "UM ", "T", "IN-", "RL-", "EL-", "KN"])
def test_names_over_columns(start, folder, project):
    text = f"Ground settlement (mm)\nDate|{start}1|{start}2|{start}3\n2021-06-14|-1.5|-2.5|-3.5"

    assert ground_mm(text, folder, project) == TOTALS_MM


@pytest.mark.parametrize("place", ["Rear elevation", "Total garage", "New marker", "Top of wall", "累计区"])
def test_a_column_of_places(place, folder, project):
    rows = f"P1|{place}|-1.5\nP2|{place}|-2.5\nP3|Gate|-3.5"
    text = f"Ground settlement\nDate: 2021-06-14\nPoint|Zone|Total (mm)\n{rows}"

    assert ground_mm(text, folder, project) == TOTALS_MM


@pytest.mark.parametrize("firm", ["12 Crack Lane", "Inclinometer Services", "市政管线监测公司"])
def test_a_firm_under_the_title(firm, folder, project):
    text = f"Ground settlement\n{firm}\nDate: 2021-06-14\n{TABLE}"

    assert ground_mm(text, folder, project) == TOTALS_MM


@pytest.mark.parametrize(
    "label", ["Differential P1-P2", "Level 2 trigger", "No. of points", "7日均值", "2级报警"]
)
def test_a_summary_under_the_points(label, folder, project):
    text = f"Ground settlement\nDate: 2021-06-14\n{TABLE}\n{label}|3"

    assert ground_mm(text, folder, project) == TOTALS_MM


@pytest.mark.parametrize(
    "heading", ["Water level (m btoc)", "地面以下水位", "水位(孔口下)", "水位（距地面）", "水位（GL-m）"]
)
def test_a_depth_that_is_called_a_level(heading, folder, project):
    report = save(folder / "r.csv", f"Groundwater level\nDate: 2021-06-14\nWell|{heading}\nW1|3.5")

    settlement("import", project, report)

    assert list(readings(project).values()) == [-3.5]
