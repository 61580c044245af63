"""What a damage assessment needs to know of a building, and the categories that it gives."""

from dataclasses import dataclass

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.language import N_
from settlement_gui.domain.record import Record

ASSUMED_HEIGHT_M = 10.0  # three storeys; every result that rests on it says so


class Construction(Choice):
    MASONRY = "masonry", N_("Masonry")
    FRAME = "frame", N_("Frame")

    @property
    def stiffness_ratio(self) -> float:
        """Young's modulus over the shear modulus, E/G."""
        return 2.6 if self is Construction.MASONRY else 12.5


class Category(Choice):
    """Burland's categories of damage. Strain alone does not tell 4 from 5."""

    NEGLIGIBLE = "0", N_("0 Negligible")
    VERY_SLIGHT = "1", N_("1 Very slight")
    SLIGHT = "2", N_("2 Slight")
    MODERATE = "3", N_("3 Moderate")
    SEVERE = "4", N_("4–5 Severe")


@dataclass(frozen=True)
class Building(Record, kind="building", identity=("pit_id", "name")):
    pit_id: int
    name: str  # the `structure` of its points
    height_m: float | None = None  # from the foundation to the eaves
    construction: Construction | None = None
    horizontal_strain_percent: float | None = None  # extension, from the designer or from taping
