"""How far a reading may lie from the last one before it deserves a second look, where there is no forecast."""

import math

from settlement_gui.domain.items import Item

# In a day, by the reading's unit. Each is about twice what a standard allows, or a third of a usual strut's load.
_PLAUSIBLE_STEP = {"mm": 5.0, "m": 1.5, "kN": 1500.0, "kPa": 50.0, "mm/m": 1.0}


def plausible_step(item: Item, days: float) -> float:
    """Over a longer gap it grows as a random walk does."""
    return _PLAUSIBLE_STEP[item.unit] * math.sqrt(max(days, 1))
