"""What is monitored, in which unit, and with which sign."""

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.language import N_, _

REPORT_UNITS = ("mm", "cm", "m", "kN", "MN", "t", "mm/m", "%")  # what a user may say that a report is in


class Item(Choice):
    """Stored signs: up, into the pit, strut compression, anchor tension and opening are positive."""

    GROUND = "ground", N_("Ground settlement")
    BUILDING = "building", N_("Building settlement")
    PIPELINE = "pipeline", N_("Pipeline settlement")
    WALL_TOP_VERTICAL = "wall_top_vertical", N_("Wall top, vertical")
    COLUMN = "column", N_("Column movement")
    WALL_TOP_HORIZONTAL = "wall_top_horizontal", N_("Wall top, horizontal")
    WALL_DEFLECTION = "wall_deflection", N_("Wall deflection")
    STRUT_FORCE = "strut_force", N_("Strut force")
    ANCHOR_FORCE = "anchor_force", N_("Anchor force")
    WATER_LEVEL = "water_level", N_("Water level")
    CRACK = "crack", N_("Crack width")
    TILT = "tilt", N_("Tilt")

    @property
    def short_label(self) -> str:
        return _(_SHORT_LABELS[self]) if self in _SHORT_LABELS else self.label

    @property
    def unit(self) -> str:
        """The unit of a reading."""
        return _UNITS.get(self, "mm")

    @property
    def limit_unit(self) -> str:
        """The unit of a control value. Water is read in m and limited in mm of change."""
        return "mm" if self is Item.WATER_LEVEL else self.unit

    @property
    def is_settlement(self) -> bool:
        """Settlement points are the ones that are forecast and estimated."""
        return self in (Item.GROUND, Item.BUILDING, Item.PIPELINE)

    @property
    def is_vertical(self) -> bool:
        """Levelled items, which are shown with the project's chosen sign."""
        return self.is_settlement or self in (Item.WALL_TOP_VERTICAL, Item.COLUMN)


_SHORT_LABELS = {
    Item.GROUND: N_("Ground"),
    Item.BUILDING: N_("Building"),
    Item.PIPELINE: N_("Pipeline"),
    Item.COLUMN: N_("Column"),
}
_UNITS = {Item.STRUT_FORCE: "kN", Item.ANCHOR_FORCE: "kN", Item.WATER_LEVEL: "m", Item.TILT: "mm/m"}
