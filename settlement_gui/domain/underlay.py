"""The site drawing or picture that lies under the plan."""

from dataclasses import dataclass, replace
from typing import Any, Self

from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.record import Record

_LEAST_BASELINE_M = 0.5
_PLACED_DRAWING = "file_name", "digest", "is_picture", "origin_m", "factor_m", "is_scaled"


@dataclass(frozen=True)
class Underlay(Record, kind="underlay", identity=(), together=(_PLACED_DRAWING,)):
    """A place on the drawing, x + iy with y upward, stands on the site at origin + factor × place.

    The complex factor both scales and turns it. A picture's places are pixels from its bottom left corner.
    """

    file_name: str
    digest: str  # of the attachment: a picture, or the linework of a DXF file
    is_picture: bool
    origin_m: tuple[float, float] = (0.0, 0.0)
    factor_m: tuple[float, float] = (1.0, 0.0)
    is_scaled: bool = False  # false while its size is only a guess

    def to_site(self, places: Any) -> Any:
        return complex(*self.origin_m) + complex(*self.factor_m) * places

    def from_site(self, places: Any) -> Any:
        return (places - complex(*self.origin_m)) / complex(*self.factor_m)

    def placed(self, origin: complex, factor: complex, is_scaled: bool = True) -> Self:
        return replace(
            self,
            origin_m=(float(origin.real), float(origin.imag)),
            factor_m=(float(factor.real), float(factor.imag)),
            is_scaled=is_scaled,
        )

    def through(self, on_drawing: tuple[complex, complex], on_site: tuple[complex, complex]) -> Self:
        """Moved, turned and scaled so that two places on it fall on two known ones."""
        drawn = on_drawing[1] - on_drawing[0]
        known = on_site[1] - on_site[0]
        if not drawn or abs(known) < _LEAST_BASELINE_M:
            raise Refusal(_("The two points must be well apart, on the drawing and on the site."))
        factor = known / drawn
        return self.placed(on_site[0] - factor * on_drawing[0], factor)
