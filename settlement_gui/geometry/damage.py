"""Damage to one façade from its settlement profile.

Two methods are worked, and the greater strain governs: Boscardin and Cording's, from angular distortion,
and Burland's deep beam, from deflection ratio. Strains and slopes are plain ratios.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.building import Category
from settlement_gui.domain.items import MM_PER_M
from settlement_gui.domain.readings import Floats

# The limiting tensile strain at which categories 1, 2, 3 and 4 begin.
_CATEGORY_STRAINS = (0.0005, 0.00075, 0.0015, 0.003)
# The first-stage screen: a building that has moved and sloped less than both of these is taken as undamaged.
SCREEN_MM = 10.0
SCREEN_SLOPE = 1 / 500
_POISSON_RATIO = 0.3


class BeamSpan(NamedTuple):
    """A stretch of a façade that bends one way."""

    length_m: float
    deflection_ratio: float  # its greatest departure from its chord, over its length
    is_hogging: bool


def slopes(along_m: Floats, movement_mm: Floats) -> Floats:
    """Of each bay between two points."""
    return np.diff(movement_mm) / MM_PER_M / np.diff(along_m)


def tilt(along_m: Floats, movement_mm: Floats) -> float:
    """The slope of the whole façade from end to end, with its sign."""
    return float(slopes(along_m[[0, -1]], movement_mm[[0, -1]])[0])


def angular_distortion(along_m: Floats, movement_mm: Floats) -> float:
    """The greatest slope of a bay, less the tilt of the whole. It needs three points."""
    return float(np.abs(slopes(along_m, movement_mm) - tilt(along_m, movement_mm)).max())


def spans(along_m: Floats, movement_mm: Floats) -> Iterator[BeamSpan]:
    """The façade split at its inflections. Movement is positive up, so hogging stands above its chord.

    An inflection lies somewhere in the bay between two points that bend opposite ways, and both spans
    are given that bay. The whole façade is a span too, lest survey noise cut one long bend into short ones.
    """
    bends = np.sign(np.round(np.diff(slopes(along_m, movement_mm)), 12))
    bent = np.flatnonzero(bends) + 1  # the points at which the façade bends
    changes = np.flatnonzero(np.diff(bends[bent - 1]))
    last = len(along_m) - 1
    firsts = [0, *(bent[changes + 1] - 1)]
    lasts = [*(bent[changes] + 1), last]
    for first, end in dict.fromkeys([*zip(firsts, lasts, strict=True), (0, last)]):
        along = along_m[first : end + 1]
        moved = movement_mm[first : end + 1]
        above_chord_mm = moved - np.interp(along, along[[0, -1]], moved[[0, -1]])
        greatest_mm = float(above_chord_mm[np.abs(above_chord_mm).argmax()])
        length_m = float(along[-1] - along[0])
        yield BeamSpan(length_m, abs(greatest_mm) / MM_PER_M / length_m, greatest_mm > 0)


def distortion_strain(distortion: float, horizontal_strain: float) -> float:
    """eh/2 + sqrt((eh/2)² + (β/2)²)."""
    return horizontal_strain / 2 + math.hypot(horizontal_strain / 2, distortion / 2)


def beam_strains(span: BeamSpan, height_m: float, stiffness_ratio: float) -> tuple[float, float]:
    """The bending and the diagonal strain of a deep beam. `stiffness_ratio` is E/G.

    In hogging the ground restrains the foot of the wall, so the neutral axis lies there and not at mid-height.
    """
    length_m = span.length_m
    inertia_m3 = height_m**3 / (3 if span.is_hogging else 12)
    fibre_m = height_m if span.is_hogging else height_m / 2  # from the neutral axis to the edge in tension
    shear_term = 3 * inertia_m3 * stiffness_ratio / (2 * fibre_m * length_m * height_m)
    bending = span.deflection_ratio / (length_m / (12 * fibre_m) + shear_term)
    diagonal = span.deflection_ratio / (1 + height_m * length_m**2 / (18 * inertia_m3 * stiffness_ratio))
    return bending, diagonal


def beam_strain(span: BeamSpan, height_m: float, stiffness_ratio: float, horizontal_strain: float) -> float:
    """The greater of eb + eh and 0.35 eh + sqrt((0.65 eh)² + ed²)."""
    bending, diagonal = beam_strains(span, height_m, stiffness_ratio)
    mean = horizontal_strain * (1 - _POISSON_RATIO) / 2
    radius = math.hypot(horizontal_strain * (1 + _POISSON_RATIO) / 2, diagonal)
    return max(bending + horizontal_strain, mean + radius)


def passes_screen(along_m: Floats, movement_mm: Floats) -> bool:
    is_slight = np.abs(movement_mm).max() < SCREEN_MM
    return bool(is_slight and np.abs(slopes(along_m, movement_mm)).max() < SCREEN_SLOPE)


def category_of(strain: float) -> Category:
    """A strain on a boundary belongs to the worse category."""
    return list(Category)[sum(round(strain, 12) >= least for least in _CATEGORY_STRAINS)]
