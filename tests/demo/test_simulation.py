import numpy as np

from settlement_gui.demo.site import Scale, simulate
from settlement_gui.domain.alert import Kind
from settlement_gui.domain.items import Item
from settlement_gui.domain.readings import Status
from settlement_gui.prediction.papers.equivalents import VARIABLES
from settlement_gui.workflows.demo import DEMO_SEED
from settlement_gui.workflows.monitor import Monitor
from tests.conftest import SMALL
from tests.sites import contents


def test_the_same_seed_gives_the_same_site():
    assert contents(simulate(5, SMALL)) == contents(simulate(5, SMALL)) != contents(simulate(6, SMALL))


def test_the_demo_is_at_the_papers_scale_and_opens_with_a_few_alerts_of_each_kind():
    demo = simulate(DEMO_SEED).as_of(Scale().today)
    ground = [point for point in demo.points.values() if point.item is Item.GROUND]
    assert len(demo.pits) == 14
    assert len(ground) == 330
    assert {point.distance_m for point in ground} == {2, 5, 10, 15, 20}
    assert {point.item for point in demo.points.values()} == {*VARIABLES, Item.BUILDING}
    assert 125 < len(demo.reading_days) < 135
    assert np.any(demo.readings.status == Status.BLOCKED)
    opened = next(Monitor().reviews(demo)).register.open
    assert len(opened) < 25
    assert {entry.alert.key.kind for entry in opened} == set(Kind)
