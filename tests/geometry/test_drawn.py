"""What the plan and the section lay out, on sheets of many sizes."""

import base64
import io
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from settlement_gui.charts.backdrop import site_backdrop
from settlement_gui.charts.drawing import DrawingSheet, Text
from settlement_gui.charts.section import worst_section
from settlement_gui.charts.site_plan import site_plan
from settlement_gui.domain.alert import State
from settlement_gui.domain.items import Item
from settlement_gui.domain.readings import Status
from tests.geometry.pits import ORIGIN, at, surveyed_site
from tests.sites import PIT, day, moment, point, site


def sheet_of(width, height):
    return DrawingSheet(width, height, 12, lambda text: 7 * len(text))


def labels(drawing, sheet):
    return [shape for shape in drawing.shapes(sheet) if isinstance(shape, Text)]


@pytest.mark.parametrize("seed", range(8))
def test_no_label_overlaps_another_or_leaves_the_sheet(seed):
    rng = np.random.default_rng(seed)
    made = surveyed_site()
    states = {point_id: list(State)[rng.integers(len(State))] for point_id in made.points}
    sheet = sheet_of(rng.uniform(400, 1200), rng.uniform(250, 700))
    for drawing in (site_plan(made, states), worst_section(made, PIT.id, {}, states)):
        texts = labels(drawing, sheet)
        halves = [complex(sheet.text_width(text.text), sheet.text_size) * text.scale / 2 for text in texts]
        assert len(texts) > 10
        for text, half in zip(texts, halves, strict=True):
            assert half.real <= text.place.real <= sheet.width - half.real
            assert half.imag <= text.place.imag <= sheet.height - half.imag
        for (first, first_half), (second, second_half) in combinations(zip(texts, halves, strict=True), 2):
            apart = first.place - second.place
            reach = first_half + second_half
            assert abs(apart.real) >= reach.real or abs(apart.imag) >= reach.imag, (first.text, second.text)


def test_an_alarm_with_no_position_is_named_on_the_plan():
    made = surveyed_site()
    strut_id = next(member.id for member in made.points.values() if member.name == "Z1")
    plan = site_plan(made, dict.fromkeys(made.points, State.NORMAL) | {strut_id: State.RED})
    assert "Of those, at a trigger level: 1 (Z1)." in plan.notes


def test_a_mark_that_is_read_both_ways_says_which_figure_it_shows():
    marks = {
        at("Q1", item, 0): [value]
        for item, value in ((Item.WALL_TOP_VERTICAL, 3), (Item.WALL_TOP_HORIZONTAL, 31))
    }
    states = dict(zip((mark.id for mark in marks), (State.NORMAL, State.RED), strict=True))
    assert "Q1  H 31.0" in [text.text for text in labels(site_plan(site(marks), states), sheet_of(900, 500))]


def test_arrows_point_into_the_pit_on_every_side():
    made = surveyed_site()
    wall_top = site_plan(made, dict.fromkeys(made.points, State.NORMAL)).arrows[-1]
    by_place = dict(zip(np.round(wall_top.tails - ORIGIN), wall_top.movement_mm, strict=True))
    assert [by_place[place] for place in (30, 100 + 20j, 70 + 40j, 30j)] == pytest.approx([8j, -8, -8j, 8])


def test_a_row_that_is_no_longer_read_supports_no_contours():
    made = surveyed_site()
    lost = [point(f"DB3-{number}").id for number in (1, 2, 3)]
    is_missed = np.isin(made.readings.point_id, lost) & (made.readings.time > np.datetime64(moment(10)))
    plan = site_plan(replace(made, readings=made.readings[~is_missed]), {})
    assert max((ring - ORIGIN).real.max() for ring in plan.contours.bands[0]) == 40


def test_a_section_dates_a_reading_that_is_not_of_its_day():
    made = surveyed_site()
    is_missed = (made.readings.point_id == point("DB2-1").id) & (made.readings.time > np.datetime64(day(16)))
    made = replace(
        made, readings=replace(made.readings, status=np.where(is_missed, Status.BLOCKED, Status.OK))
    )
    assert "DB2-1 (17 Jun)" in [
        text.text for text in labels(worst_section(made, PIT.id, {}), sheet_of(1200, 600))
    ]


def test_the_drawing_of_a_format_1_project_keeps_its_place():
    picture = io.BytesIO()
    Image.new("RGB", (400, 200)).save(picture, "JPEG")
    stored = {
        "plan/drawing": {"jpeg": base64.b64encode(picture.getvalue()).decode(), "box_m": [-10, 5, 100, 50]}
    }
    extent = site_backdrop(replace(surveyed_site(), stored=stored)).extent
    assert extent.tolist() == [-10 + 5j, 90 + 5j, 90 + 55j, -10 + 55j]


def test_a_hole_whose_report_gives_only_its_greatest_deflection_is_listed():
    made = site({"DB1-1": [0, -1], "DB1-2": [0, -1], point("CX1", Item.WALL_DEFLECTION): [40, 52]})
    written = [text.text for text in labels(worst_section(made, PIT.id, {}), sheet_of(1200, 600))]
    assert "Wall deflection  CX1  52.0 mm" in written


def test_a_strut_in_alarm_is_listed_though_another_carries_more():
    loads = {
        point(name, Item.STRUT_FORCE, strut_level=1): [900, load_kn]
        for name, load_kn in (("Z1", 950), ("Z2", 20))
    }
    made = site({"DB1-1": [0, -1], "DB1-2": [0, -1], **loads})
    drawing = worst_section(made, PIT.id, {}, {point("Z2", Item.STRUT_FORCE).id: State.RED})
    written = [text.text for text in labels(drawing, sheet_of(1200, 600))]
    assert "Strut force  Z1  950 kN" in written
    assert "Strut force  Z2  20 kN" in written
