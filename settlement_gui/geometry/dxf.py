"""Reads a DXF file's model space as linework. Import it late: ezdxf is slow to load."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import ezdxf.filemanagement
import ezdxf.path
import numpy as np
import shapely
from ezdxf.lldxf.encoding import decode_dxf_unicode

from settlement_gui.domain.jobs import Cancelled, Progress, Refusal, counted, part_of, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.outline import Places
from settlement_gui.geometry.linework import DrawingLabel, Linework
from settlement_gui.geometry.rings import coordinates

MOST_MB = 20
MOST_ENTITIES = 100_000  # with every block written out
MOST_VERTICES = 500_000
_DEEPEST_NESTING = 16  # of blocks; any deeper, and one contains itself
_FARTHEST = 1e12  # a national grid in millimetres stays below this
_BINARY_HEAD = b"Auto"  # of "AutoCAD Binary DXF"
_TAIL_BYTES = 4096  # in which a whole file has its EOF
_LONGEST_NAME = 40  # longer text is a note, and no point's name
_CURVE_ERROR = 0.002  # of a curve's own size, when it is turned into straight pieces
_SYMBOL_REACH = 4  # in heights of a label's text: how far it stands from the symbol that it names
_UNITS_M = {1: 0.0254, 2: 0.3048, 4: 0.001, 5: 0.01, 6: 1.0}  # by $INSUNITS: inch, foot, mm, cm, m
_CURVES = {"LWPOLYLINE", "POLYLINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "SOLID"}
_DRAWN = {*_CURVES, "LINE", "INSERT", "POINT", "TEXT", "MTEXT"}
_ENTITY_CODE = 0
_COORDINATE_CODES = range(10, 40)


def read_dxf(path: Path, progress: Progress = quietly) -> Linework:
    """Layers that are off or frozen are left out, as are hatches, dimensions and images."""
    try:
        _check_file(path)
        document = ezdxf.filemanagement.readfile(path)
        entities = list(document.modelspace())
        if _count_of(entities, {}, 0) > MOST_ENTITIES:
            raise _too_detailed(path)
        tracing = _Tracing(document, path)
        for entity in counted(entities, part_of(progress, 0.5, 1)):
            tracing.add(entity)
        return tracing.linework()
    except (Refusal, Cancelled):
        raise
    except Exception as error:  # a damaged file can fail anywhere in the library, with any error
        raise _damaged(path) from error


def _check_file(path: Path) -> None:
    """What can be told without parsing it."""
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            head = file.read(4)
            file.seek(max(size - _TAIL_BYTES, 0))
            tail = file.read()
    except OSError as error:
        raise Refusal(
            _("{name} cannot be opened: {reason}").format(name=path.name, reason=error.strerror)
        ) from error
    if head == b"AC10":
        raise Refusal(_("{name} is a DWG file. Save it as DXF in the CAD program.").format(name=path.name))
    if size > MOST_MB * 1e6:
        message = _("{name} is larger than {most} MB. Save only the site and its points as a new DXF file.")
        raise Refusal(message.format(name=path.name, most=MOST_MB))
    if b"EOF" not in tail:
        raise _damaged(path)
    if head != _BINARY_HEAD:
        _check_pairs(path)


def _check_pairs(path: Path) -> None:
    """A text DXF file is pairs of lines: a group code, and its value. Checking those is far quicker than parsing it."""
    lines = path.read_bytes().rpartition(b"EOF")[0].splitlines()
    values_by_code = defaultdict(list)
    for text, value in zip(lines[::2], lines[1::2], strict=False):
        values_by_code[text].append(value)
    entity_count = 0
    for text, values in values_by_code.items():
        code = int(text)
        if code == _ENTITY_CODE:
            entity_count += sum(value.strip().decode("latin-1") in _DRAWN for value in values)
        elif code in _COORDINATE_CODES:
            sum(map(float, values))  # which fails on one that is no number
    if entity_count > MOST_ENTITIES:
        raise _too_detailed(path)


def _damaged(path: Path) -> Refusal:
    message = _("{name} is damaged, cut short or not a DXF file. Save it again from the CAD program.")
    return Refusal(message.format(name=path.name))


def _too_detailed(path: Path) -> Refusal:
    message = _("{name} has too much detail to draw. Save only the site and its points as a new DXF file.")
    return Refusal(message.format(name=path.name))


def _count_of(entities: Iterable[Any], known: dict[str, int], depth: int) -> int:
    """Counted before any block is written out, since a few nested blocks can stand for billions of lines."""
    if depth > _DEEPEST_NESTING:
        raise ValueError("A block contains itself")
    count = 0
    for entity in entities:
        if entity.dxftype() != "INSERT":
            count += 1
            continue
        name = entity.dxf.name
        if name not in known:
            known[name] = _count_of(entity.block() or (), known, depth + 1)
        count += (1 + known[name]) * entity.mcount
    return count


class _Tracing:
    def __init__(self, document: Any, path: Path) -> None:
        self._path = path
        self._unit_m = _UNITS_M.get(document.units)
        self._hidden = {
            layer.dxf.name.casefold() for layer in document.layers if layer.is_off() or layer.is_frozen()
        }
        self._layer_numbers: dict[str, int] = {}
        self._lines: list[Places] = []
        self._layers: list[int] = []
        self._vertex_count = 0
        self._symbols: list[complex] = []
        self._texts: list[tuple[str, complex, float]] = []  # each with its place and its height
        self._attached: list[DrawingLabel] = []  # blocks' attributes, whose symbols are known

    def add(self, entity: Any, block_layer: str = "0") -> None:
        """What is on layer 0 inside a block takes the layer of the block."""
        kind = entity.dxftype()
        if kind not in _DRAWN:
            return
        layer = block_layer if entity.dxf.layer == "0" else entity.dxf.layer.casefold()
        if layer in self._hidden or entity.dxf.invisible:
            return
        if kind == "LINE":
            self._add_line([entity.dxf.start, entity.dxf.end], layer)
        elif kind == "INSERT":
            self._add_block(entity, layer)
        elif kind == "POINT":
            self._symbols.append(_place(entity.dxf.location))
        elif kind == "TEXT":
            anchor = entity.ocs().to_wcs(entity.get_placement()[1])
            self._texts.append((entity.plain_text(), _place(anchor), entity.dxf.height))
        elif kind == "MTEXT":
            self._texts.append((entity.plain_text(), _place(entity.dxf.insert), entity.dxf.char_height))
        else:
            self._add_curve(entity, layer)

    def _add_block(self, entity: Any, layer: str) -> None:
        for insert in entity.multi_insert() if entity.mcount > 1 else [entity]:
            place = _place(insert.ocs().to_wcs(insert.dxf.insert))
            self._attached += [
                DrawingLabel(_plain(attribute.plain_text()), place.real, place.imag, True)
                for attribute in insert.attribs
            ]
            if not insert.attribs:
                self._symbols.append(place)
            for part in insert.virtual_entities() if insert.block() else ():
                self.add(part, layer)

    def _add_curve(self, entity: Any, layer: str) -> None:
        kind = entity.dxftype()
        if kind == "POLYLINE" and (entity.is_polygon_mesh or entity.is_poly_face_mesh):
            return
        if kind == "CIRCLE":
            self._symbols.append(_place(entity.ocs().to_wcs(entity.dxf.center)))
        curve = ezdxf.path.make_path(entity)
        if len(curve):
            controls = curve.control_vertices()
            size = max(abs(vertex - controls[0]) for vertex in controls)
            if 0 < size < _FARTHEST:
                self._add_line(curve.flattening(size * _CURVE_ERROR), layer)

    def _add_line(self, vertices: Iterable[Any], layer: str) -> None:
        places = np.array([_place(vertex) for vertex in vertices])
        if len(places) < 2 or not (np.abs(places) < _FARTHEST).all():
            return
        self._vertex_count += len(places)
        if self._vertex_count > MOST_VERTICES:
            raise _too_detailed(self._path)
        self._lines.append(places)
        self._layers.append(self._layer_numbers.setdefault(layer, len(self._layer_numbers)))

    def linework(self) -> Linework:
        if not self._lines:
            raise Refusal(_("{name} has no visible lines in its model space.").format(name=self._path.name))
        labels = [*self._attached, *self._labels()]
        return Linework(
            np.concatenate(self._lines).astype("<c16").tobytes(),
            tuple(map(len, self._lines)),
            tuple(self._layers),
            tuple(
                label
                for label in labels
                if 0 < len(label.text) <= _LONGEST_NAME and abs(label.place) < _FARTHEST
            ),
            self._unit_m,
        )

    def _labels(self) -> Iterator[DrawingLabel]:
        """Each text at the nearest symbol: a point, a circle or a block."""
        symbols = np.array(self._symbols, complex)
        tree = shapely.STRtree(shapely.points(coordinates(symbols)))
        for text, place, height in self._texts:
            row = tree.nearest(shapely.Point(place.real, place.imag))
            has_symbol = row is not None and bool(abs(symbols[row] - place) <= _SYMBOL_REACH * height)
            marked = complex(symbols[row]) if has_symbol else place
            yield DrawingLabel(_plain(text), marked.real, marked.imag, has_symbol)


def _plain(text: str) -> str:
    """Files before AutoCAD 2007 spell what their code page lacks as \\U+5730."""
    return decode_dxf_unicode(text).strip()


def _place(vertex: Any) -> complex:
    return complex(vertex[0], vertex[1])
