"""Wherever a report gives its unit, the reading is converted or asked about, and never stored as written."""

import pytest

from tests.importing.files import readings, save, settlement

# A title, its heading, and the size of each spelling of a unit in the stored one.
QUANTITIES = [
    ("Ground settlement", "Total", {"in": 25.4, "in.": 25.4, "inches": 25.4, "ft": 304.8, "cm": 10}),
    ("Inclinometer deflection", "Total", {"inches": 25.4, "cm": 10}),
    ("Crack widths", "Width", {"in": 25.4, "inches": 25.4}),
    ("Groundwater levels", "Elevation", {"ft": 0.3048, "feet": 0.3048}),
    (
        "Anchor loads",
        "Load",
        {"kips": 4.448222, "kip": 4.448222, "tonnes": 9.80665, "t": 9.80665, "MN": 1000},
    ),
    ("Pore pressure", "Pressure", {"psi": 6.894757, "psf": 0.04788026, "bar": 100, "MPa": 1000}),
    ("Building tilt", "Tilt", {"%": 10, "degrees": 17.4533}),
    ("地表沉降", "累计", {"厘米": 10, "公分": 10, "CM": 10}),
    ("支撑轴力", "本次轴力", {"吨": 9.80665, "噸": 9.80665, "t": 9.80665, "T": 9.80665, "tf": 9.80665}),
    ("孔隙水压力", "本次测值", {"MPa": 1000, "兆帕": 1000, "kgf/cm²": 98.0665, "t/m²": 9.80665}),
]
PLAIN_TABLE = "Date: 2021-06-14\nPoint | {depth}{heading}\nP1 | {at}{value}"
PLACES = {
    "heading": "{title}\nDate: 2021-06-14\nPoint | {depth}{heading} ({unit})\nP1 | {at}{value}",
    "heading, after a comma": "{title}\nDate: 2021-06-14\nPoint | {depth}{heading}, {unit}\nP1 | {at}{value}",
    "heading, in square brackets": "{title}\nDate: 2021-06-14\nPoint | {depth}{heading} [{unit}]\nP1 | {at}{value}",
    "row": "{title}\nDate: 2021-06-14\nPoint | {depth}{heading}\n | {under}{unit}\nP1 | {at}{value}",
    "column": "{title}\nDate: 2021-06-14\nPoint | {depth}{heading} | Units\nP1 | {at}{value} | {unit}",
    "title": "{title} ({unit})\n" + PLAIN_TABLE,
    "title, in square brackets": "{title} [{unit}]\n" + PLAIN_TABLE,
    "title that goes on": "{title} ({unit}, measured from the baseline survey)\n" + PLAIN_TABLE,
    "title that ends with it": "{title} (from the baseline survey, {unit})\n" + PLAIN_TABLE,
    "title, after a comma": "{title}, {unit}\n" + PLAIN_TABLE,
    "heading, after a stroke": "{title}\nDate: 2021-06-14\nPoint | {depth}{heading}/{unit}\nP1 | {at}{value}",
    "heading, with its label": "{title}\nDate: 2021-06-14\nPoint | {depth}{heading}（单位：{unit}）\nP1 | {at}{value}",
    "title, with its label": "{title}（第3期，单位：{unit}）\n" + PLAIN_TABLE,
    "numbered note": "{title}\n" + PLAIN_TABLE + "\n注：1.表中数据单位为{unit}；2.每日一测。",
    "note with no label": "{title}\n" + PLAIN_TABLE + "\n说明：表中数值均以{unit}计。",
    "label": "{title}\nUnits: | {unit}\n" + PLAIN_TABLE,
    "note": "{title}\n" + PLAIN_TABLE + "\nNote: all values are in {unit}",
    "remark": "{title}\n" + PLAIN_TABLE + "\nReadings are given in {unit}",
}


@pytest.mark.parametrize("place", PLACES)
def test_a_unit_is_never_passed_over(place, folder):
    misread = []
    for title, heading, sizes in QUANTITIES:
        value = -1.5 if heading in ("Total", "累计") and "Inclinometer" not in title else 1.5
        depth, under, at = ("Depth (m) | ", " | ", "2 | ") if "Inclinometer" in title else ("", "", "")
        for turn, (unit, size) in enumerate(sizes.items()):
            text = PLACES[place].format(
                title=title, heading=heading, unit=unit, value=value, depth=depth, under=under, at=at
            )
            report = save(folder / "r.csv", text)
            project = folder / f"{title} {turn}.pitproj"

            if settlement("import", project, report).status == 0:
                stored = list(readings(project).values())
                if stored != [pytest.approx(value * size, rel=1e-3)]:
                    misread.append((title, unit, stored))

    assert misread == []
