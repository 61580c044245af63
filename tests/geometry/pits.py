"""An L-shaped pit with points all round it, and CAD drawings of it."""

from dataclasses import replace

import ezdxf
import numpy as np

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.outline import Outline
from settlement_gui.domain.readings import Readings
from settlement_gui.domain.works import LogEntry
from tests.sites import PIT, day, moment, point, site, stored

ORIGIN = 500_000 + 3_400_000j  # a national grid
CORNERS = ORIGIN + np.array([0, 100, 100 + 40j, 50 + 40j, 50 + 80j, 80j])
OUTLINE = Outline.through(PIT.id, CORNERS)
DAYS = 20


def at(name, item, place, **fields):
    return point(name, item, x_m=(ORIGIN + place).real, y_m=(ORIGIN + place).imag, **fields)


def wall_points(item=Item.WALL_TOP_HORIZONTAL):
    places = OUTLINE.places_at(np.arange(0, 360, 10.0), np.zeros(36)) - ORIGIN
    return [at(f"W{number}", item, place) for number, place in enumerate(places, 1)]


def surveyed_site():
    """Three rows of ground points south of the pit. Row 2 reaches 38 mm, and has the other instruments."""
    ramp = np.arange(DAYS) / (DAYS - 1)
    series = {}
    for row, (x_m, greatest_mm) in enumerate(((20, 10), (40, 38), (60, 16)), 1):
        for number, (out_m, share) in enumerate(((2, 0.7), (7, 1), (15, 0.4)), 1):
            series[at(f"DB{row}-{number}", Item.GROUND, complex(x_m, -out_m))] = -greatest_mm * share * ramp
    series |= dict.fromkeys(wall_points(), 8 * ramp)
    series[at("SW1", Item.WATER_LEVEL, 44 - 3j)] = -1 - ramp / 2
    series[point("Z1", Item.STRUT_FORCE, strut_level=1)] = 1500 * ramp
    made = site(series)
    hole = at("CX1", Item.WALL_DEFLECTION, 41)
    depths_m = np.arange(0, 21, 2.0)
    shape_mm = 30 * np.exp(-(((depths_m - 8) / 6) ** 2))
    surveys = [Readings.of(hole.id, moment(n), shape_mm * ramp[n], depth_m=depths_m) for n in range(DAYS)]
    return replace(
        made,
        points={**made.points, hole.id: hole},
        readings=Readings.joined([made.readings, *surveys]).in_order(),
        log={PIT.id: [LogEntry(PIT.id, day(n), excavation_depth_m=n / 2) for n in range(DAYS)]},
        control_values=[ControlValue(item, total=30) for item in (Item.GROUND, Item.WALL_TOP_HORIZONTAL)],
    )


def with_records(made, folder, *records):
    project = stored(made, folder / "with records.pitproj")
    project.apply([Edit("Set up", records)])
    return project.snapshot().as_of(made.replayed_day)


def dxf(path, labels=(), to_drawing=lambda place: place, units=6):
    """The wall as separate lines, and each label beside a circle. `labels` are names with places on the site."""

    def xy(place):
        drawn = to_drawing(place)
        return drawn.real, drawn.imag

    metre = abs(to_drawing(ORIGIN + 1) - to_drawing(ORIGIN))
    document = ezdxf.new(units=units)
    space = document.modelspace()
    for start, end in zip(CORNERS, np.roll(CORNERS, -1), strict=True):
        space.add_line(xy(start), xy(end), dxfattribs={"layer": "WALL"})
    for name, place in labels:
        space.add_circle(xy(place), 0.3 * metre)
        space.add_text(name, height=metre).set_placement(xy(place + 0.8 + 0.5j))
    document.saveas(path)
    return path
