"""Which part of the site a plan shows, and at what scale."""

from typing import Any, NamedTuple

import numpy as np

from settlement_gui.domain.outline import Places

_LEAST_SPAN_M = 20.0  # so that a lone point is not shown at an absurd scale
_SCALES = (1e-4, 500)  # the least and the greatest, in the sheet's units to a metre


class Frame(NamedTuple):
    """North is up."""

    centre: complex  # on the site, in metres
    scale: float  # the sheet's units to a metre
    middle: complex  # where the centre falls on the sheet

    @classmethod
    def around(cls, places: Places, size: complex, margin: float) -> "Frame":
        """The closest view that holds them all, within a sheet's width and height."""
        if not len(places):
            return cls(0j, 1.0, size / 2)
        low = complex(places.real.min(), places.imag.min())
        span = complex(places.real.max(), places.imag.max()) - low
        across = (size.real - 2 * margin) / max(span.real, _LEAST_SPAN_M)
        down = (size.imag - 2 * margin) / max(span.imag, _LEAST_SPAN_M)
        return cls(low + span / 2, float(np.clip(min(across, down), *_SCALES)), size / 2)

    def to_sheet(self, places: Any) -> Any:
        return (places - self.centre).conjugate() * self.scale + self.middle

    def to_site(self, places: Any) -> Any:
        return (places - self.middle).conjugate() / self.scale + self.centre

    def shifted(self, by: complex) -> "Frame":
        """With the plan moved that far across the sheet."""
        return self._replace(centre=self.to_site(self.middle - by))

    def zoomed(self, factor: float, about: complex) -> "Frame":
        """What is at that place on the sheet stays there."""
        zoomed = self._replace(scale=float(np.clip(self.scale * factor, *_SCALES)))
        return zoomed.shifted(about - zoomed.to_sheet(self.to_site(about)))
