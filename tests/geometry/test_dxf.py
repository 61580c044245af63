from dataclasses import replace

import ezdxf
import numpy as np
import pytest

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.outline import Outline, place_of
from settlement_gui.domain.site import Pit, Point
from settlement_gui.geometry import dxf as reader
from settlement_gui.geometry.dxf import read_dxf
from settlement_gui.geometry.linework import Linework, name_key
from settlement_gui.workflows.underlay import dxf_drawing, label_matches
from tests.geometry.pits import CORNERS, ORIGIN, OUTLINE, dxf, surveyed_site, wall_points, with_records
from tests.sites import point, site


def matches(made, path):
    drawing = dxf_drawing(made, path)
    return label_matches(made, drawing.underlay, Linework.decoded(drawing.data))


def test_separate_lines_close_into_an_outline(tmp_path):
    linework = Linework.decoded(read_dxf(dxf(tmp_path / "a.dxf")).encoded())
    assert set(linework.ring_near(ORIGIN + 30.2j, 1)) == set(CORNERS)
    assert linework.ring_near(ORIGIN + 20 + 30j, 1) is None


def test_arcs_blocks_and_attributes_are_read_and_hidden_layers_are_not(tmp_path):
    document = ezdxf.new()
    document.layers.add("OLD").freeze()
    document.blocks.new("MARK").add_circle((0, 0), 1)
    space = document.modelspace()
    space.add_lwpolyline([(0, 0, 1), (20, 0, 0)], "xyb", close=True)  # a half circle
    space.add_line((900, 900), (950, 950), dxfattribs={"layer": "OLD"})
    space.add_blockref("MARK", (40, 5)).add_attrib("NAME", "地表1", (47, 9))
    document.saveas(tmp_path / "a.dxf")
    linework = read_dxf(tmp_path / "a.dxf")
    arc, circle = np.split(linework.places, np.cumsum(linework.counts)[:-1])
    assert np.abs(arc - 10) == pytest.approx(10, abs=0.01)
    assert np.abs(circle - (40 + 5j)) == pytest.approx(1, abs=0.01)
    assert [(label.text, label.place) for label in linework.labels] == [("地表1", 40 + 5j)]


@pytest.mark.parametrize("units", [4, 6, 0])
def test_a_drawing_in_millimetres_is_recognised_whatever_its_header_says(tmp_path, units):
    path = dxf(tmp_path / "a.dxf", [("db01_2", ORIGIN + 20 - 7j)], lambda place: 1000 * place, units)
    (match,) = matches(site({"DB1-2": [0], "DB12": [0]}), path)
    assert match.point.name == "DB1-2"
    assert match.place == pytest.approx(ORIGIN + 20 - 7j, abs=1e-3, rel=0)


def test_a_drawing_on_its_own_grid_is_fitted_to_the_points_despite_a_stray_label(tmp_path):
    labels = [(mark.name, place_of(mark)) for mark in wall_points()]
    labels[0] = ("W1", ORIGIN - 30)
    path = dxf(tmp_path / "a.dxf", labels, lambda place: (place - ORIGIN) * 1000 * np.exp(0.5j))
    drawing = dxf_drawing(surveyed_site(), path)
    assert "35 points" in drawing.note
    assert drawing.underlay.to_site(0j) == pytest.approx(ORIGIN, abs=1e-3, rel=0)


def test_points_whose_x_is_the_northing_are_not_laid_over_a_mirror_image(tmp_path):
    labels = [(mark.name, place_of(mark)) for mark in wall_points()]
    path = dxf(tmp_path / "a.dxf", labels, lambda place: complex(place.imag, place.real))
    with pytest.raises(Refusal, match="swap their x and y"):
        dxf_drawing(surveyed_site(), path)


def test_a_symbol_beside_the_wall_is_not_taken_for_its_outline(tmp_path):
    linework = read_dxf(dxf(tmp_path / "a.dxf", [("W1", ORIGIN + 30 - 0.5j)]))
    assert set(linework.ring_near(ORIGIN + 30 - 0.8j, 1)) == set(CORNERS)


def test_too_many_lines_are_refused_before_the_file_is_parsed(tmp_path, monkeypatch):
    path = dxf(tmp_path / "a.dxf")
    monkeypatch.setattr(reader, "MOST_ENTITIES", 5)
    monkeypatch.delattr(ezdxf.filemanagement, "readfile")
    with pytest.raises(Refusal, match="too much detail"):
        read_dxf(path)


@pytest.mark.parametrize(
    "respell",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data + b"\r\n\x1a",
        lambda data: data + b"saved by a converter\n",
        lambda data: b"999\nsaved by a converter\n" + data,
    ],
)
def test_line_ends_padding_and_comments_change_nothing(tmp_path, respell):
    path = dxf(tmp_path / "a.dxf")
    clean = read_dxf(path).vertices
    path.write_bytes(respell(path.read_bytes().replace(b"\r", b"")))
    assert read_dxf(path).vertices == clean


def test_a_name_that_two_pits_share_goes_by_their_outlines_and_is_else_left(tmp_path):
    made = site({"DB1": [0]})
    other = Point(7, 2, Item.GROUND, "DB1")
    made = replace(made, pits={**made.pits, 2: Pit(2, "B")}, points={**made.points, other.id: other})
    path = dxf(tmp_path / "a.dxf", [("DB1", ORIGIN - 5j), ("DB1", ORIGIN + 300 - 5j)])
    assert [match.place for match in matches(made, path)] == [None, None]
    outlined = with_records(made, tmp_path, OUTLINE, Outline.through(2, CORNERS + 300))
    assert [match.place for match in matches(outlined, path)] == [ORIGIN - 5j, ORIGIN + 300 - 5j]


def test_one_label_serves_a_marks_two_directions_but_not_two_different_points(tmp_path):
    items = {"Q1": (Item.WALL_TOP_VERTICAL, Item.WALL_TOP_HORIZONTAL), "D1": (Item.GROUND, Item.BUILDING)}
    made = site({point(name, item): [0] for name in items for item in items[name]})
    path = dxf(tmp_path / "a.dxf", [("Q1", ORIGIN), ("D1", ORIGIN - 9j)])
    assert [match.place for match in matches(made, path)] == [ORIGIN, ORIGIN, None, None]


def test_names_are_matched_across_spellings_but_not_across_numbers():
    assert name_key("ＤＢ０１－２") == name_key("db1_2")
    assert name_key("DB1-12") != name_key("DB11-2")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: b"", "cut short"),
        (lambda data: b"AC1032" + data, "DWG"),
        (lambda data: b"point,total\nEOF", "not a DXF"),
        (lambda data: data.replace(b"\n 10\n500100.0", b"\n 10\nlost"), "damaged"),
        (lambda data: data + b" " * 21_000_000, "larger than 20 MB"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, spoil, cause):
    path = dxf(tmp_path / "a.dxf")
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(Refusal, match=cause):
        read_dxf(path)


@pytest.mark.parametrize(("innermost", "cause"), [(None, "too much detail"), ("B9", "damaged")])
def test_blocks_that_multiply_or_contain_themselves_are_refused_unexpanded(tmp_path, innermost, cause):
    document = ezdxf.new()
    first = document.blocks.new("B0")
    first.add_line((0, 0), (1, 1))
    if innermost:
        first.add_blockref(innermost, (0, 0))
    for depth in range(1, 10):
        block = document.blocks.new(f"B{depth}")
        for copy in range(10):
            block.add_blockref(f"B{depth - 1}", (copy, 0))
    document.modelspace().add_blockref("B9", (0, 0))
    document.saveas(tmp_path / "a.dxf")
    with pytest.raises(Refusal, match=cause):
        read_dxf(tmp_path / "a.dxf")


@pytest.mark.parametrize(
    ("version", "form"), [("R12", "asc"), ("R2000", "asc"), ("R2018", "asc"), ("R2018", "bin")]
)
def test_chinese_labels_are_read_from_old_new_and_binary_files(tmp_path, version, form):
    document = ezdxf.new(version)
    document.encoding = "gbk"
    document.modelspace().add_line((0, 0), (50, 0))
    document.modelspace().add_text("地表1")
    document.saveas(tmp_path / "a.dxf", fmt=form)
    assert [label.text for label in read_dxf(tmp_path / "a.dxf").labels] == ["地表1"]


def test_escaped_characters_in_a_label_are_read(tmp_path):
    path = dxf(tmp_path / "a.dxf", [("\\U+5730\\U+88681", ORIGIN)])
    assert read_dxf(path).labels[0].text == "地表1"


def test_too_many_vertices_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MOST_VERTICES", 10)
    with pytest.raises(Refusal, match="too much detail"):
        read_dxf(dxf(tmp_path / "a.dxf"))


def test_a_file_with_spoilt_lines_is_read_or_refused_and_never_gives_a_bad_number(tmp_path):
    path = dxf(tmp_path / "a.dxf", [("DB1", ORIGIN)])
    lines = path.read_bytes().splitlines()
    first = lines.index(b"ENTITIES")
    rng = np.random.default_rng(0)
    refusals = 0
    for _round in range(40):
        spoilt = list(lines)
        spoilt[first + rng.integers(200)] = rng.choice([b"nan", b"1e308", b"", b"-1", b"\xff"])
        path.write_bytes(b"\n".join(spoilt))
        try:
            assert np.isfinite(read_dxf(path).places).all()
        except Refusal:
            refusals += 1
    assert 0 < refusals < 40
