"""Putting a drawing under the plan, and taking outlines and points' positions from it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from settlement_gui.charts.backdrop import FORMAT_1_DRAWING
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Direction
from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.outline import Outline, Places, place_of
from settlement_gui.domain.record import digest_of
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.underlay import Underlay
from settlement_gui.geometry.linework import DrawingLabel, Linework, name_key
from settlement_gui.geometry.positions import site_geometry
from settlement_gui.geometry.rings import is_simple

_AGREEMENT_M = 1.0  # a label this near to a point's coordinates confirms where the drawing lies
_FEWEST_AGREEING = 3  # any two points can be made to agree
_MOST_TRIED = 12  # points, of which every pair is tried as the baseline
_WIDEST_SITE_M = 20_000  # a drawing that spans more than this many of its units is in millimetres
_NARROWEST_SITE_M = 10  # and the shortest baseline that can fix a drawing's scale
_LARGEST_PIT_M = 20_000  # of perimeter
_MOST_CORNERS = 2000  # every point is measured against every side
_BESIDE_M = 80.0  # monitoring reaches about four times a deep pit's depth from its wall


class NewDrawing(NamedTuple):
    underlay: Underlay
    data: bytes
    note: str  # how it was placed, for the user


def dxf_drawing(site: Snapshot, path: Path, progress: Progress = quietly) -> NewDrawing:
    """Fitted to the points that it labels, if enough of them have coordinates. Else at its own coordinates."""
    from settlement_gui.geometry.dxf import read_dxf

    linework = read_dxf(path, progress)
    data = linework.encoded()
    underlay = Underlay(path.name, digest_of(data), is_picture=False)
    places = {point: place for point in site.points.values() if (place := place_of(point)) is not None}
    if fit := _fit_to_points(places, linework):
        origin, factor, count = fit
        note = _("The drawing was fitted to {count} points that it labels.").format(count=count)
        return NewDrawing(underlay.placed(origin, factor), data, note)
    if _fit_to_points({point: complex(place.imag, place.real) for point, place in places.items()}, linework):
        message = _(
            "{name} is a mirror image of the points. Their x must be the easting, so swap their x and y."
        )
        raise Refusal(message.format(name=path.name))
    span = max(np.ptp(linework.places.real), np.ptp(linework.places.imag))
    unit_m = linework.unit_m
    if not unit_m or not _NARROWEST_SITE_M <= span * unit_m <= _WIDEST_SITE_M:  # the header is often wrong
        unit_m = 0.001 if span > _WIDEST_SITE_M else 1.0
    note = _("The drawing is taken to be {span:.0f} m across. If it is not, scale it by two points.")
    return NewDrawing(underlay.placed(0j, unit_m + 0j), data, note.format(span=span * unit_m))


def _fit_to_points(
    places: Mapping[Point, complex], linework: Linework
) -> tuple[complex, complex, int] | None:
    """The origin and factor on which most labels agree, and their number. A stray label cannot spoil it."""
    pairs = {
        (labels[0].place, place)
        for point, place in places.items()
        if len(labels := linework.labels_by_name.get(name_key(point.name), ())) == 1
    }
    if len(pairs) < _FEWEST_AGREEING:
        return None
    drawn, known = np.array(sorted(pairs, key=lambda pair: (pair[0].real, pair[0].imag))).T
    spread = islice(range(0, len(pairs), max(len(pairs) // _MOST_TRIED, 1)), 2 * _MOST_TRIED)
    agrees = np.zeros(len(pairs), bool)
    for first, second in combinations(spread, 2):
        if drawn[first] != drawn[second] and abs(known[second] - known[first]) > _NARROWEST_SITE_M:
            factor = (known[second] - known[first]) / (drawn[second] - drawn[first])
            misses_m = np.abs(known[first] + factor * (drawn - drawn[first]) - known)
            agrees = max(agrees, misses_m < _AGREEMENT_M, key=np.sum)
    if agrees.sum() < max(_FEWEST_AGREEING, len(set(drawn)) / 2):
        return None
    drawn = drawn[agrees]
    known = known[agrees]
    offsets = drawn - drawn.mean()
    factor = np.vdot(offsets, known - known.mean()) / np.vdot(offsets, offsets)
    return complex(known.mean() - factor * drawn.mean()), complex(factor), int(agrees.sum())


def picture_drawing(name: str, data: bytes, size_px: complex, middle: complex, width_m: float) -> NewDrawing:
    """Across the middle of the plan, until it is scaled."""
    factor = complex(width_m / size_px.real)
    underlay = Underlay(name, digest_of(data), is_picture=True)
    note = _("Now scale the picture by two points whose positions, or distance apart, you know.")
    return NewDrawing(underlay.placed(middle - factor * size_px / 2, factor, is_scaled=False), data, note)


def drawing_stored(underlay: Underlay, data: bytes) -> Edit:
    return Edit(_("Site drawing"), [underlay], [Setting(FORMAT_1_DRAWING, None)], attachments=[data])


def drawing_removed(site: Snapshot) -> Edit:
    return Edit(_("Remove the drawing"), remove=[*site.records(Underlay), Setting(FORMAT_1_DRAWING, None)])


def outline_saved(pit_id: int, corners: Places) -> Edit:
    outline = Outline.through(pit_id, corners)
    if len(outline.corners_m) > _MOST_CORNERS:
        raise Refusal(_("An outline may have at most {most} corners.").format(most=_MOST_CORNERS))
    if not is_simple(outline.corners):
        raise Refusal(_("An outline needs at least three corners, and its sides must not cross."))
    if outline.perimeter_m > _LARGEST_PIT_M:
        raise Refusal(
            _("That outline is {length:.0f} m round. Scale the drawing first.").format(
                length=outline.perimeter_m
            )
        )
    return Edit(_("Pit outline"), [outline])


def points_placed(places: Mapping[Point, complex]) -> Edit:
    moved = [
        replace(point, x_m=round(place.real, 3), y_m=round(place.imag, 3)) for point, place in places.items()
    ]
    return Edit(_("Place points"), moved)


class Match(NamedTuple):
    """A point that the drawing names."""

    point: Point
    place: complex | None  # None if it cannot be told which label is this point's
    has_symbol: bool = False


def label_matches(site: Snapshot, underlay: Underlay, linework: Linework) -> list[Match]:
    """Pits reuse names, so a label that several could claim goes to the one whose outline it stands by."""
    outlines = site_geometry(site).outlines
    namesakes: dict[str, dict[int, list[Point]]] = defaultdict(lambda: defaultdict(list))  # by name and pit
    for point in site.points.values():
        namesakes[name_key(point.name)][point.pit_id].append(point)
    matches = []
    for key, by_pit in namesakes.items():
        named = _distinct(linework.labels_by_name.get(key, ()))
        for pit_id, points in by_pit.items() if named else ():
            is_contested = len(by_pit) > 1 or len(named) > 1
            can_be_told = all(other_id in outlines for other_id in by_pit)
            labels = _beside(pit_id, named, underlay, outlines) if is_contested and can_be_told else named
            if len(labels) == 1 and _is_one_mark(points) and (can_be_told or not is_contested):
                place = underlay.to_site(labels[0].place)
                matches += [Match(point, place, labels[0].has_symbol) for point in points]
            elif labels:
                matches += [Match(point, None) for point in points]
    return matches


def _is_one_mark(namesakes: Sequence[Point]) -> bool:
    """A mark may be read both vertically and horizontally. Any other points of one name stand apart."""
    if len(namesakes) != 2:
        return len(namesakes) == 1
    first, second = (point.item for point in namesakes)
    is_pair = {first.direction, second.direction} == {Direction.UP, Direction.INTO_PIT}
    return is_pair and first.placing is second.placing


def _distinct(labels: Sequence[DrawingLabel]) -> list[DrawingLabel]:
    """A name that also stands in a table or a legend has no symbol there."""
    marked = [label for label in labels if label.has_symbol]
    return list({label.place: label for label in marked or labels}.values())


def _beside(
    pit_id: int, labels: Sequence[DrawingLabel], underlay: Underlay, outlines: Mapping[int, Outline]
) -> list[DrawingLabel]:
    """The labels that are nearer to this pit than to any other."""
    places = underlay.to_site(np.array([label.place for label in labels]))
    distances_m = {other_id: outline.locate(places).distance_m for other_id, outline in outlines.items()}
    is_own = distances_m[pit_id] <= np.minimum(np.min(list(distances_m.values()), axis=0), _BESIDE_M)
    return [label for label, is_kept in zip(labels, is_own, strict=True) if is_kept]
