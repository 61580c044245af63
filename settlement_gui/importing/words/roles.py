"""What a column can hold."""

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.language import N_


class Role(Choice):
    """The names are stored in project files, with the columns that a user has marked."""

    POINT = "point", N_("Point")
    TIME = "time", N_("Date")
    DEPTH = "depth", N_("Depth")
    PIT = "pit", N_("Pit")
    SET = "set", N_("Set of points")  # a building or a section, whose name becomes part of its points'
    ITEM = "item", N_("Item")
    UNIT = "unit", N_("Unit")
    REMARK = "remark", N_("Remark")
    STATUS = "status", N_("Status")
    TOTAL = "total", N_("Total")
    CHANGE = "change", N_("Change")
    LEVEL = "level", N_("Level or reading")
    INITIAL = "initial", N_("Initial level")
    PREVIOUS_LEVEL = "previous_level", N_("Previous level")
    PREVIOUS_TOTAL = "previous_total", N_("Previous total")
    PREVIOUS_CHANGE = "previous_change", N_("Previous change")
    STAGE_TOTAL = "stage_total", N_("Total of this stage")
    CARRIED = "carried", N_("Total of earlier stages")
    MOUTH = "mouth", N_("Level of the pipe's mouth")
    WATER_DEPTH = "water_depth", N_("Depth to the water")  # beside the level that it gives
    RATE = "rate", N_("Rate")
    LIMIT_TOTAL = "limit_total", N_("Total limit")
    LIMIT_RATE = "limit_rate", N_("Rate limit")
    EASTING = "easting", N_("Easting")
    NORTHING = "northing", N_("Northing")
    DISTANCE = "distance", N_("Distance from the wall")
    DIRECTION = "direction", N_("Direction")  # such as "down", beside figures that have no signs
    VALUE = "value", N_("Value")  # a figure whose heading does not say which quantity it is
    LABEL = "label", N_("Label")  # names the point when nothing better does
    CLOCK = "clock", N_("Time of day")
    QUANTITY = "quantity", N_("Quantity")  # says, row by row, which quantity the figures are
    OTHER = "other", N_("Not read")


AXES = frozenset({Role.POINT, Role.TIME, Role.DEPTH})
KEYS = AXES | {Role.PIT, Role.SET, Role.ITEM, Role.UNIT, Role.CLOCK, Role.QUANTITY}
READ_IN_ORDER = (Role.TOTAL, Role.VALUE, Role.LEVEL, Role.CHANGE)  # any of these can give a reading
READ = frozenset(READ_IN_ORDER)
EARLIER = frozenset(
    {Role.INITIAL, Role.PREVIOUS_LEVEL, Role.PREVIOUS_TOTAL, Role.PREVIOUS_CHANGE, Role.CARRIED}
)
LIMITS = frozenset({Role.LIMIT_TOTAL, Role.LIMIT_RATE})
QUANTITIES = READ | EARLIER | LIMITS | {Role.STAGE_TOTAL, Role.MOUTH, Role.WATER_DEPTH, Role.RATE}
POSITIONS = frozenset({Role.EASTING, Role.NORTHING, Role.DISTANCE})
REMARKS = frozenset({Role.REMARK, Role.STATUS, Role.DIRECTION})
MARKABLE = (  # what a user may say that a column holds
    *(Role.POINT, Role.TOTAL, Role.LEVEL, Role.INITIAL, Role.CHANGE, Role.PREVIOUS_TOTAL),
    *(Role.TIME, Role.DEPTH, Role.PIT, Role.REMARK, Role.OTHER),
)
