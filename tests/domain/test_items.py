"""An item is one row and its words. Each is imported, limited, alarmed, forecast and reported."""

import pytest
from openpyxl import load_workbook

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import speaking
from tests.sites import day, workbook

DAYS = 5
TOTAL_HEADINGS = {"en": ("Point", "Depth (m)", "Total"), "zh_CN": ("点号", "深度(m)", "累计变化量")}
VALUE_HEADINGS = {"en": "Reading", "zh_CN": "本次测值"}


def value_on(item, days):
    """It passes `control_value` on the last day, and slowly enough to break no other rule."""
    return round(2 - days / 10 if item.is_limited_by_change else 10 + days / 20, 2)


def control_value(item):
    return 320 if item.is_limited_by_change else 10.17


def write_reports(folder, item, language):
    with speaking(language):
        title = item.label
    name, depth, total = TOTAL_HEADINGS[language]
    value = f"{total if item.is_total else VALUE_HEADINGS[language]} ({item.unit})"
    folder.mkdir()
    for days in range(DAYS):
        if item.is_by_depth:
            rows = [[name, depth, value], ["P1", 1, 0.5], ["P1", 2, value_on(item, days)]]
        else:
            rows = [[name, value], ["P1", value_on(item, days)]]
        workbook(folder / f"{day(days)}.xlsx", [[title], *rows])
    return folder


@pytest.mark.parametrize("item", Item)
def test_from_a_report_to_a_report(item, settlement, tmp_path):
    last = DAYS - 1
    for language in TOTAL_HEADINGS:
        project = tmp_path / f"{language}.pitproj"
        settlement(
            "import", project, write_reports(tmp_path / language, item, language), "--down", "negative"
        )
        reading = settlement("export", project).rows[-1]
        assert reading["item"] == item
        assert reading["unit"] == item.unit
        assert float(reading["value"]) == value_on(item, last)

    settlement("limits", project, "--item", item, "--total", control_value(item))
    (before,) = settlement("status", project, "--as-of", day(last - 1)).rows
    (after,) = settlement("status", project, "--as-of", day(last)).rows
    assert before["state"] == "orange"
    assert after["state"] == "red"
    assert len(settlement("forecast", project, "--item", item).rows) == 7

    settlement("report", project, "--date", day(last), "--out", tmp_path / "report.xlsx")
    sheets = load_workbook(tmp_path / "report.xlsx")
    texts = [str(cell) for sheet in sheets for row in sheet.values for cell in row]
    assert any(item.label in text for text in texts)
