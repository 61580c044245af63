"""Levelling tolerances. They come from scanned text of the standards, so each is offered under its source's name."""

import math
from typing import NamedTuple

from settlement_gui.domain.language import N_, _


class Standard(NamedTuple):
    key: str  # stored in project files, and given to --standard
    wording: str
    closure_mm: float  # times the root of the number of set-ups
    longest_sight_m: float = math.inf
    back_less_fore_m: float = math.inf

    @property
    def label(self) -> str:
        return f"{_(self.wording)} ({self.closure_mm:g}√n mm)"

    def allowed_mm(self, set_ups: float) -> float:
        return self.closure_mm * math.sqrt(set_ups)

    def allows(self, misclosure_mm: float, set_ups: float) -> bool:
        """Rounded, so that a misclosure of exactly the tolerance passes."""
        return round(abs(misclosure_mm) - self.allowed_mm(set_ups), 6) <= 0


STANDARDS = {
    standard.key: standard
    for standard in (
        Standard("gb50026-1", N_("GB 50026-2020, order 1"), 0.15, 15, 0.3),
        Standard("gb50026-2", N_("GB 50026-2020, order 2"), 0.30, 30, 0.5),
        Standard("gb50026-3", N_("GB 50026-2020, order 3"), 0.60, 50, 2.0),
        Standard("gb50026-4", N_("GB 50026-2020, order 4"), 1.40, 75, 5.0),
        Standard("gb50497-20", N_("GB 50497-2019, control value to 20 mm"), 0.3),
        Standard("gb50497-40", N_("GB 50497-2019, control value to 40 mm"), 1.0),
        Standard("gb50497-60", N_("GB 50497-2019, control value to 60 mm"), 2.0),
        Standard("gb50497-above", N_("GB 50497-2019, control value above 60 mm"), 3.0),
    )
}
DEFAULT_STANDARD = STANDARDS["gb50026-3"]  # the order that this standard gives to deep pits
