"""Movement on the plan: contours of the ground's settlement, and arrows at the wall."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from settlement_gui.charts.chart import Role
from settlement_gui.charts.drawing import Area, Shape, Sheet, Text, line, rectangle
from settlement_gui.charts.frame import Frame
from settlement_gui.charts.lettering import SMALL, KeyEntry, Lettering
from settlement_gui.charts.looks import blend, inks, role_colour
from settlement_gui.charts.plan_figures import Figures
from settlement_gui.charts.symbols import arrows
from settlement_gui.domain.items import Direction, Item
from settlement_gui.domain.language import _
from settlement_gui.domain.outline import Places
from settlement_gui.domain.readings import Floats
from settlement_gui.geometry.contours import contour_levels, round_step
from settlement_gui.geometry.layout import Layout
from settlement_gui.geometry.sections import GROUND_ITEMS

_BAND_OPACITY = 0.6  # so that a site drawing shows through
_LONGEST_ARROW = 3.5  # in text sizes
_LEAST_ARROW_SCALE_MM = 10.0  # so that a survey's noise is not drawn as large movement
_MOST_ARROWS = 400


@dataclass(frozen=True, eq=False)
class Contours:
    levels_mm: Floats
    bands: list[list[Places]]  # the rings round all that is supported, then round what is past each level
    is_forecast: bool

    @classmethod
    def of(cls, layout: Layout, figures: Figures, is_in_view: NDArray[np.bool_]) -> "Contours | None":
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

    def _colours(self, sheet: Sheet) -> list[str]:
        ink = inks(sheet.is_dark)
        ends = ink.forecast_settlement if self.is_forecast else ink.settlement
        return [blend(*ends, share) for share in np.linspace(0, 1, len(self.bands))]

    def shapes(self, sheet: Sheet, frame: Frame) -> Iterator[Shape]:
        for rings, colour in zip(self.bands, self._colours(sheet), strict=True):
            yield Area([frame.to_sheet(ring) for ring in rings], colour, _BAND_OPACITY)

    def key_entry(self, sheet: Sheet) -> KeyEntry:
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


class _ArrowSet(NamedTuple):
    label: str
    role: Role  # whose colour it has
    tails: Places
    movement_mm: Places


@dataclass(frozen=True, eq=False)
class Arrows:
    sets: list[_ArrowSet]
    longest_mm: float

    @classmethod
    def of(cls, layout: Layout, figures: Figures, is_in_view: NDArray[np.bool_]) -> "Arrows | None":
        """None if no horizontal movement has both a value and a direction."""
        if figures.values is None or figures.peaks is None:
            return None
        sideways = [item for item in Item if item.direction is Direction.INTO_PIT]
        is_drawn = is_in_view & (layout.inward != 0) & layout.is_of(*sideways)
        is_deep = layout.is_of(Item.WALL_DEFLECTION)
        sets = []
        for label, role, is_member in (
            (_("Greatest wall deflection"), Role.ESTIMATE, is_deep),
            (_("Horizontal movement"), Role.DIG_LEVEL, ~is_deep),
        ):
            rows = np.flatnonzero(is_drawn & is_member & np.isfinite(figures.values))
            if len(rows):
                role = Role.FORECAST if figures.is_forecast and is_member is is_deep else role
                sets.append(
                    _ArrowSet(label, role, layout.places[rows], layout.inward[rows] * figures.values[rows])
                )
        longest_mm = np.fmax.reduce(np.abs(figures.peaks[is_drawn]), initial=_LEAST_ARROW_SCALE_MM)
        return cls(sets, float(longest_mm)) if sets else None

    def _per_mm(self, sheet: Sheet) -> float:
        return _LONGEST_ARROW * sheet.text_size / self.longest_mm

    def shapes(self, sheet: Sheet, frame: Frame, lettering: Lettering) -> Iterator[Shape]:
        for _label, role, tails, movement_mm in self.sets:
            tails = frame.to_sheet(tails)
            is_seen = is_on_sheet(sheet, tails)
            # In a crowd, the longest are the ones that matter.
            rows = np.flatnonzero(is_seen)[np.abs(movement_mm[is_seen]).argsort()[-_MOST_ARROWS:]]
            lengths = movement_mm[rows].conj() * self._per_mm(sheet)
            shafts = tails[rows, None] + lengths[:, None] * np.linspace(0, 1, 8)
            lettering.keep_clear(shafts.ravel(), sheet.text_size * 0.35)
            yield from arrows(sheet, tails[rows], lengths, role_colour(role, sheet.is_dark))

    def key_entries(self, sheet: Sheet) -> Iterator[KeyEntry]:
        sample_mm = round_step(self.longest_mm / 2.5)
        length = sample_mm * self._per_mm(sheet)
        for arrow_set in self.sets:

            def sample(middle: complex, role: Role = arrow_set.role) -> list[Shape]:
                return arrows(
                    sheet, line(middle - length / 2), line(length), role_colour(role, sheet.is_dark)
                )

            yield KeyEntry(f"{arrow_set.label} {sample_mm:g} mm", sample, length)


def is_on_sheet(sheet: Sheet, places: Places) -> NDArray[np.bool_]:
    return (
        (places.real >= 0) & (places.real <= sheet.width) & (places.imag >= 0) & (places.imag <= sheet.height)
    )
