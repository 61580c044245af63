"""The site drawing, loaded and ready to lie under the plan."""

import base64
import io
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from settlement_gui.charts.drawing import DrawingSheet, Picture, Shape, Strokes
from settlement_gui.charts.frame import Frame
from settlement_gui.charts.looks import inks
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.outline import Places
from settlement_gui.domain.record import digest_of
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.underlay import Underlay
from settlement_gui.geometry.linework import Linework

FORMAT_1_DRAWING = "plan/drawing"  # the setting in which a format 1 project keeps a picture and its box
_BATCH = 20  # lines to a shape, so that whoever paints them can pause between shapes
_PICTURE_OPACITY = (0.55, 0.22)  # in the light theme and the dark, where white paper would glare


@dataclass(frozen=True, eq=False)
class Backdrop:
    underlay: Underlay
    data: bytes
    linework: Linework | None  # none for a picture
    size_px: complex = 0j  # a picture's width and height

    @cached_property
    def extent(self) -> Places:
        """On the site. A stray line far out, which many drawings have, is not counted."""
        if self.linework is None:
            return self.underlay.to_site(
                np.array([0, self.size_px.real, self.size_px, self.size_px.imag * 1j])
            )
        places = self.underlay.to_site(self.linework.places)
        x = np.quantile(places.real, (0.002, 0.998), method="nearest")
        y = np.quantile(places.imag, (0.002, 0.998), method="nearest")
        return x + 1j * y

    def shapes(self, sheet: DrawingSheet, frame: Frame) -> list[Shape]:
        if self.linework is None:
            bottom_left, _bottom_right, top_right, top_left = frame.to_sheet(self.extent).tolist()
            return [Picture(self.data, top_left, top_right, bottom_left, _PICTURE_OPACITY[sheet.is_dark])]
        places = frame.to_sheet(self.underlay.to_site(self.linework.places))
        ends = np.cumsum(self.linework.counts)
        starts = ends - self.linework.counts
        is_seen = np.ones(len(starts), bool)
        size = np.zeros(len(starts))
        for values, room in ((places.real, sheet.width), (places.imag, sheet.height)):
            low = np.minimum.reduceat(values, starts)
            high = np.maximum.reduceat(values, starts)
            is_seen &= (high >= 0) & (low <= room)
            size += high - low
        is_seen &= size >= sheet.hairline
        lines = [
            places[start:end]
            for start, end in zip(starts[is_seen].tolist(), ends[is_seen].tolist(), strict=True)
        ]
        colour = inks(sheet.is_dark).faint
        return [
            Strokes(lines[first : first + _BATCH], colour, sheet.hairline * 0.7)
            for first in range(0, len(lines), _BATCH)
        ]


def true_extent(site: Snapshot, backdrop: Backdrop | None) -> list[complex]:
    """What schematic pits must stand clear of. Over a picture that was never scaled, they stay where they are."""
    is_true = any(underlay.is_scaled for underlay in site.records(Underlay))
    return backdrop.extent.tolist() if backdrop and is_true else []


def backdrop_inputs(site: Snapshot) -> object:
    """While these compare equal, the backdrop stays the same."""
    return list(site.records(Underlay)), site.stored.get(FORMAT_1_DRAWING)


def site_backdrop(site: Snapshot) -> Backdrop | None:
    for underlay in site.records(Underlay):
        data = site.attachment(underlay.digest)
        if underlay.is_picture:
            return Backdrop(underlay, data, None, _size_px(data))
        return Backdrop(underlay, data, Linework.decoded(data))
    if stored := site.stored.get(FORMAT_1_DRAWING):
        data = base64.b64decode(stored["jpeg"])
        left_m, bottom_m, width_m, _height_m = stored["box_m"]
        size_px = _size_px(data)
        underlay = Underlay(
            "", digest_of(data), True, (left_m, bottom_m), (width_m / size_px.real, 0.0), True
        )
        return Backdrop(underlay, data, None, size_px)
    return None


def _size_px(data: bytes) -> complex:
    from PIL import Image

    try:
        return complex(*Image.open(io.BytesIO(data), formats=("JPEG", "PNG")).size)
    except (OSError, Image.DecompressionBombError) as error:
        raise Refusal(_("The site drawing in this project is damaged. Choose it again.")) from error
