"""Movement on the plan: contours of the ground's settlement, and arrows at the wall."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from settlement_gui.charts.chart import MarkRole
from settlement_gui.charts.drawing import Area, DrawingSheet, Shape, Text, line, rectangle
from settlement_gui.charts.frame import Frame
from settlement_gui.charts.key import KeyEntry
from settlement_gui.charts.lettering import SMALL, Lettering
from settlement_gui.charts.looks import blend, inks, role_colour
from settlement_gui.charts.plan_figures import PlanFigures
from settlement_gui.charts.symbols import arrows
from settlement_gui.domain.items import Direction, Item
from settlement_gui.domain.language import _
from settlement_gui.domain.outline import Places
from settlement_gui.domain.readings import Floats
from settlement_gui.geometry.contours import contour_levels, round_step
from settlement_gui.geometry.layout import PlanLayout
from settlement_gui.geometry.sections import GROUND_ITEMS

_BAND_OPACITY = 0.6  # so that a site drawing shows through
# In text sizes.
_LONGEST_DEEP_ARROW = 3.5
_LONGEST_SURFACE_ARROW = 2.0
_LEAST_ARROW_SCALE_MM = 10.0  # so that a survey's noise is not drawn as large movement
_MOST_ARROWS = 400  # of a kind, so that a frame is drawn in time


@dataclass(frozen=True, eq=False)
class Contours:
    levels_mm: Floats
    bands: list[list[Places]]  # the rings round all that is supported, then round what is past each level
    is_forecast: bool

    @classmethod
    def of(cls, layout: PlanLayout, figures: PlanFigures, is_in_view: NDArray[np.bool_]) -> "Contours | None":
        """None if no points support any."""
        if figures.mesh is None or figures.values is None or figures.peaks is None:
            return None
        mesh = figures.mesh if is_in_view.all() else figures.mesh.among(is_in_view)
        if not len(mesh.triangles):
            return None
        peaks_mm = -figures.peaks[is_in_view & layout.is_of(*GROUND_ITEMS)]
        levels_mm = contour_levels(float(np.fmax.reduce(peaks_mm, initial=0)))
        bands = [mesh.rings_above(-figures.values, level) for level in (-np.inf, *levels_mm)]
        return cls(levels_mm, bands, figures.is_forecast)

    def _colours(self, sheet: DrawingSheet) -> list[str]:
        ink = inks(sheet.is_dark)
        ends = ink.forecast_settlement if self.is_forecast else ink.settlement
        return [blend(*ends, share) for share in np.linspace(0, 1, len(self.bands))]

    def shapes(self, sheet: DrawingSheet, frame: Frame) -> Iterator[Shape]:
        for rings, colour in zip(self.bands, self._colours(sheet), strict=True):
            yield Area([frame.to_sheet(ring) for ring in rings], colour, _BAND_OPACITY)

    def key_entry(self, sheet: DrawingSheet) -> KeyEntry:
        """Each band is laid over the ones before it, as on the plan, and is marked with where it begins."""
        ink = inks(sheet.is_dark)
        step = sheet.text_width(f"{self.levels_mm[-1]:g}") * SMALL + sheet.text_size * 0.7
        width = step * len(self.bands)
        half_height = sheet.text_size * 0.55j

        def sample(middle: complex) -> Iterator[Shape]:
            left = middle - width / 2
            for number, colour in enumerate(self._colours(sheet)):
                box = rectangle(left + number * step - half_height, left + width + half_height)
                yield Area([box], colour, _BAND_OPACITY)
            for number, level_mm in enumerate(self.levels_mm, 1):
                colour = ink.paper if number > 0.7 * len(self.levels_mm) else ink.text
                yield Text(f"{level_mm:g}", left + (number + 0.5) * step, colour, SMALL)

        return KeyEntry(_("Ground settlement, from (mm)"), sample, width)


@dataclass(frozen=True, eq=False)
class Arrows:
    """Those of one kind, at a scale of their own."""

    label: str
    role: MarkRole  # whose colour they have
    tails: Places
    movement_mm: Places
    mm_to_a_text_size: float

    def shapes(self, sheet: DrawingSheet, frame: Frame, lettering: Lettering) -> list[Shape]:
        tails = frame.to_sheet(self.tails)
        is_seen = is_on_sheet(sheet, tails)
        # In a crowd, the longest are the ones that matter.
        rows = np.flatnonzero(is_seen)[np.abs(self.movement_mm[is_seen]).argsort()[-_MOST_ARROWS:]]
        lengths = self.movement_mm[rows].conj() / self.mm_to_a_text_size * sheet.text_size
        shafts = tails[rows, None] + lengths[:, None] * np.linspace(0, 1, 8)
        lettering.keep_clear(shafts.ravel(), sheet.text_size * 0.35)
        return arrows(sheet, tails[rows], lengths, role_colour(self.role, sheet.is_dark))

    def key_entry(self, sheet: DrawingSheet) -> KeyEntry:
        sample_mm = round_step(self.mm_to_a_text_size)
        length = sample_mm / self.mm_to_a_text_size * sheet.text_size

        def sample(middle: complex) -> list[Shape]:
            return arrows(
                sheet, line(middle - length / 2), line(length), role_colour(self.role, sheet.is_dark)
            )

        return KeyEntry(f"{self.label}, {sample_mm:g} mm", sample, length)


def wall_arrows(layout: PlanLayout, figures: PlanFigures, is_in_view: NDArray[np.bool_]) -> Iterator[Arrows]:
    """For each horizontal movement that has both a value and a direction."""
    if figures.values is None or figures.peaks is None:
        return
    at_surface = [item for item in Item if item.direction is Direction.INTO_PIT and not item.is_by_depth]
    for label, role, items, longest in (
        (_("Greatest deflection"), MarkRole.ESTIMATE, [Item.WALL_DEFLECTION], _LONGEST_DEEP_ARROW),
        (_("Horizontal movement"), MarkRole.DIG_LEVEL, at_surface, _LONGEST_SURFACE_ARROW),
    ):
        is_member = is_in_view & (layout.inward != 0) & layout.is_of(*items)
        rows = np.flatnonzero(is_member & np.isfinite(figures.values))
        longest_mm = float(np.fmax.reduce(np.abs(figures.peaks[is_member]), initial=_LEAST_ARROW_SCALE_MM))
        if len(rows):
            movement_mm = layout.inward[rows] * figures.values[rows]
            yield Arrows(label, role, layout.places[rows], movement_mm, longest_mm / longest)


def is_on_sheet(sheet: DrawingSheet, places: Places) -> NDArray[np.bool_]:
    return (
        (places.real >= 0) & (places.real <= sheet.width) & (places.imag >= 0) & (places.imag <= sheet.height)
    )
