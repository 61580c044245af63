from datetime import datetime

import numpy as np
import pytest

from settlement_gui.alerts.assessment import assess
from settlement_gui.alerts.register import reconcile
from settlement_gui.domain.alert import Action, Kind
from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.workflows.assessing import acted, history_table
from tests.sites import point, readings, site, stored


class Engineer:
    """Enters readings of one point and looks at its measured alerts, as the window does."""

    def __init__(self, path, **limits):
        self.project, self.days = stored(site({"P1": [0]}, **limits), path), 0

    def reads(self, *values):
        new = readings(point("P1"), dict(enumerate(values, self.days + 1)))
        self.days += len(values)
        self.project.apply([Edit("Enter", batches=[Batch(new)])])
        now = self.project.snapshot()
        register = reconcile(assess(now, now.last_day), datetime.now())
        self.project.apply([Edit("Raise", register.news)])
        self.open = [each for each in register.open if each.alert.key.kind is Kind.MEASURED]
        self.raised = sum(
            each.action is Action.RAISED and each.key.kind is Kind.MEASURED for each in register.news
        )
        return [(each.alert.level, each.has_eased, each.is_acknowledged) for each in self.open]

    def does(self, action, text="Checked on site"):
        self.project.apply([acted(self.project.snapshot(), self.open, action, "engineer", text)])


def test_an_alert_is_raised_again_only_when_it_worsens(tmp_path):
    engineer = Engineer(tmp_path / "p", total=30)
    assert (engineer.reads(-22), engineer.raised) == ([("yellow", False, False)], 1)
    engineer.does(Action.ACKNOWLEDGED)
    assert (engineer.reads(-23), engineer.raised) == ([("yellow", False, True)], 0)
    assert (engineer.reads(-30), engineer.raised) == ([("red", False, False)], 1)
    engineer.does(Action.CLOSED)
    assert engineer.reads(-32.9) == []
    assert engineer.reads(-33) == [("red", False, False)]


def test_a_warning_ends_by_itself_but_an_alarm_waits_for_a_person(tmp_path):
    engineer = Engineer(tmp_path / "p", total=30)
    engineer.reads(-22)
    assert engineer.reads(-20) == []
    engineer.reads(-31)
    assert engineer.reads(-5) == [("red", True, False)]
    with pytest.raises(Refusal, match="reason"):
        engineer.does(Action.CLOSED, " ")
    engineer.does(Action.CLOSED, "A blunder")
    assert engineer.reads(-5.1) == engineer.reads(-5.2) == []
    assert engineer.reads(-30.5) == [("red", False, False)]
    assert ["Closed", "engineer", "A blunder"] in [
        row[-3:] for row in history_table(engineer.project.snapshot()).rows
    ]


def test_closing_a_blunder_does_not_silence_the_true_crossing(tmp_path):
    engineer = Engineer(tmp_path / "p", total=30)
    engineer.reads(-90)
    engineer.does(Action.CLOSED, "A blunder")
    assert engineer.reads(-29) == [("orange", False, False)]
    assert engineer.reads(-30) == [("red", False, False)]


def test_a_breach_that_came_and_went_within_one_import_is_raised(tmp_path):
    engineer = Engineer(tmp_path / "p", rate=3)
    assert engineer.reads(-1, -5, -5.5, -6) == [("red", True, False)]
    assert engineer.open[0].alert.reason.startswith("4.0 mm a day on 3 Jun")
    engineer.does(Action.CLOSED)
    assert engineer.reads(-6.2) == []
    assert engineer.reads(-9.3, -9.4) == [("red", True, False)]


def test_a_breach_in_a_late_report_is_raised_after_a_later_one_was_closed(tmp_path):
    engineer = Engineer(tmp_path / "p", rate=3)
    engineer.days = 4
    engineer.reads(-10, -15, -15.1)
    engineer.does(Action.CLOSED)
    assert engineer.reads(-15.2) == engineer.reads(-15.3) == []
    engineer.days = 0
    assert engineer.reads(-9.8) == [("red", True, False)]
    assert engineer.open[0].alert.reason.startswith("9.8 mm a day")
    engineer.does(Action.CLOSED)
    assert engineer.reads() == []


def test_a_second_rate_breach_is_news_though_the_first_is_still_open(tmp_path):
    engineer = Engineer(tmp_path / "p", rate=3)
    engineer.reads(-5)
    engineer.does(Action.ACKNOWLEDGED)
    assert engineer.reads(-5.1, -5.2) == [("red", True, True)]
    assert (engineer.reads(-9.2), engineer.raised) == ([("red", False, False)], 1)
    assert (engineer.reads(-13.3), engineer.raised) == ([("red", False, False)], 0)


@pytest.mark.parametrize("seed", range(8))
def test_looking_again_raises_nothing_and_closing_clears_every_eased_alarm(tmp_path, seed):
    engineer, rng = Engineer(tmp_path / "p", total=12, rate=3), np.random.default_rng(seed)
    for batch in np.array_split(-np.abs(rng.normal(0.3, 2.5, 24).cumsum()).round(2), 9):
        engineer.reads(*batch)
        assert (engineer.reads() == engineer.reads(), engineer.raised) == (True, 0)
        if rng.random() < 0.5:
            engineer.does(Action.CLOSED)
            assert not any(has_eased for _level, has_eased, _acknowledged in engineer.reads())


def test_closing_does_not_cover_a_worse_breach_that_came_while_the_dialog_was_open(tmp_path):
    engineer = Engineer(tmp_path / "p", rate=3)
    engineer.reads(-3.2)
    shown = engineer.open
    engineer.reads(-3.3, -15, -15.1)
    engineer.open = shown
    engineer.does(Action.CLOSED)
    assert engineer.reads() == [("red", True, False)]
    assert engineer.open[0].alert.reason.startswith("11.7 mm")


def test_a_much_worse_reading_inside_a_batch_or_a_reissue_is_raised(tmp_path):
    engineer = Engineer(tmp_path / "p", total=30)
    engineer.reads(-31)
    engineer.does(Action.CLOSED)
    engineer.reads(-48, -31.5)
    assert "48.0 mm" in engineer.open[0].alert.reason
    engineer.does(Action.CLOSED)
    assert engineer.reads(-5) == []
    engineer.days = 1
    assert engineer.reads(-60) == [("red", True, False)]
