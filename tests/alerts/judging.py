"""What the tests of alerts share."""

from dataclasses import replace

import numpy as np

from settlement_gui.alerts.assessment import assess
from settlement_gui.domain.alert import Kind
from settlement_gui.domain.items import Item
from settlement_gui.domain.readings import Readings, Status
from tests.sites import moment, point, site

P1 = point("P1")
HOLE = point("CX1", Item.WALL_DEFLECTION)
STRUT = point("Z1", Item.STRUT_FORCE)
WELL = point("SW1", Item.WATER_LEVEL)


def assessed(made):
    return assess(made, made.replayed_day)


def levels(made, kind=Kind.MEASURED):
    """The level of each alert that holds, by its rule."""
    return {
        alert.key.rule.value: alert.level.value for alert in assessed(made).alerts if alert.key.kind is kind
    }


def standing(made, of=None):
    """Of that point, or of the site's first."""
    return assessed(made).standings[of.id if of else next(iter(made.points))]


def state(made, of=None):
    return standing(made, of).state.value


def hourly(values):
    return {hour / 24: value for hour, value in enumerate(values)}


def noise(count):
    return (-2 + np.random.default_rng(1).normal(0, 0.1, count)).round(2).tolist()


def hole_site(*surveys, **limits):
    """A survey a day, each by depth. A Status stands for a depth that the report marks."""
    rows = [
        (moment(days), depth_m, entry)
        for days, survey in enumerate(surveys)
        for depth_m, entry in survey.items()
    ]
    times, depths_m, entries = zip(*rows, strict=True)
    values = [None if isinstance(entry, Status) else entry for entry in entries]
    statuses = [entry if isinstance(entry, Status) else Status.OK for entry in entries]
    made = site({HOLE: [0] * len(surveys)}, **limits)
    return replace(made, readings=Readings.of(HOLE.id, times, values, statuses, depths_m).in_order())


def with_records(made, *records):
    kinds = {type(record) for record in records}
    return replace(
        made, other_records={kind: [record for record in records if type(record) is kind] for kind in kinds}
    )
