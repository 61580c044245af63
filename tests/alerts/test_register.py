"""The life of an alert, in a real project file."""

import numpy as np
import pytest

from settlement_gui.alerts.provisional import WaitingReport
from settlement_gui.domain.alert import Action, Kind
from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.limits import ControlValue
from settlement_gui.domain.readings import Readings, Status
from settlement_gui.domain.retirement import Retirement
from settlement_gui.domain.walk_round import Result, Sighting, WalkRound
from settlement_gui.workflows.assessing import acted, history_table
from settlement_gui.workflows.monitor import Monitor, record
from settlement_gui.workflows.register import (
    Event,
    events,
    levels_of,
    new_and_other_events,
    reason_of,
    register_table,
)
from tests.alerts.judging import P1
from tests.sites import PIT, day, moment, point, readings, site, stored


class Engineer:
    """Enters readings of one point and looks at the measured alerts, as the window does."""

    def __init__(self, path, made):
        self.project = stored(made, path)
        self.monitor = Monitor()
        self.days = 0

    def reads(self, *values, of=P1):
        new = readings(of, dict(enumerate(values, self.days + 1)))
        self.days += len(values)
        self.project.apply([Edit("Enter", batches=[Batch(new)])])
        return self.looks()

    def stores(self, *records):
        self.project.apply([Edit("Edit", records)])
        return self.looks()

    def looks(self):
        """Each open alert in a few words."""
        self.review = self.monitor.measure(self.project.snapshot())
        record(self.project, self.review)
        self.open = [shown for shown in self.review.register.open if shown.alert.key.kind is Kind.MEASURED]
        news = self.review.register.news
        self.raised = sum(event.action is Action.RAISED and event.key.kind is Kind.MEASURED for event in news)
        return [self._in_words(shown) for shown in self.open]

    @staticmethod
    def _in_words(shown):
        flags = {
            "eased": shown.has_eased,
            "acknowledged": shown.is_acknowledged,
            "unconfirmed": shown.alert.is_unconfirmed,
        }
        return " ".join([shown.alert.level, *(word for word, is_so in flags.items() if is_so)])

    @property
    def state(self):
        return self.review.assessment.standings[P1.id].state

    def does(self, action, text="Checked on site", owner=""):
        self.project.apply([acted(self.project.snapshot(), self.open, action, "engineer", text, owner)])


@pytest.fixture
def of_total(tmp_path):
    return Engineer(tmp_path / "site.pitproj", site({"P1": [0]}, total=30))


@pytest.fixture
def of_rate(tmp_path):
    return Engineer(tmp_path / "site.pitproj", site({"P1": [0]}, rate=3))


def test_an_alert_is_raised_again_only_when_it_worsens(of_total):
    assert of_total.reads(-22) == ["yellow"]
    of_total.does(Action.ACKNOWLEDGED)
    assert of_total.reads(-23) == ["yellow acknowledged"]
    assert of_total.reads(-30) == ["red"]
    of_total.does(Action.CLOSED)
    assert of_total.reads(-32.9) == []
    assert of_total.reads(-33) == ["red"]


def test_a_warning_ends_by_itself_but_an_alarm_waits_for_a_person(of_total):
    of_total.reads(-22)
    assert of_total.reads(-20) == []
    of_total.reads(-31)
    assert of_total.reads(-5) == ["red eased"]
    with pytest.raises(Refusal, match="reason"):
        of_total.does(Action.CLOSED, " ")
    of_total.does(Action.CLOSED, "A blunder")
    assert of_total.reads(-5.1) == []
    assert of_total.reads(-30.5) == ["red"]
    assert ["Closed", "engineer", "A blunder"] in [
        row[-3:] for row in history_table(of_total.project.snapshot()).rows
    ]


def test_an_old_alarm_never_hides_a_live_level(of_total):
    of_total.reads(-31, -5)
    of_total.does(Action.ACKNOWLEDGED)
    assert of_total.reads(-26) == ["orange", "red eased acknowledged"]
    assert of_total.open[0].alert.reason.startswith("26.0 mm")
    del of_total.open[1]
    of_total.does(Action.CLOSED)
    assert of_total.looks() == ["red eased acknowledged"]


def test_closing_a_blunder_does_not_silence_the_true_crossing(of_total):
    of_total.reads(-90)
    of_total.does(Action.CLOSED, "A blunder")
    assert of_total.reads(-29) == ["orange"]
    assert of_total.reads(-30) == ["red"]


def test_a_breach_that_came_and_went_within_one_import_is_raised(of_rate):
    assert of_rate.reads(-1, -5, -5.5, -6) == ["red eased"]
    assert of_rate.open[0].alert.reason.startswith("4.0 mm a day on 3 Jun")
    of_rate.does(Action.CLOSED)
    assert of_rate.reads(-6.2) == []
    assert of_rate.reads(-9.3, -9.4) == ["red eased"]


def test_a_breach_in_a_late_report_is_raised_after_a_later_one_was_closed(of_rate):
    of_rate.days = 4
    of_rate.reads(-10, -15, -15.1)
    of_rate.does(Action.CLOSED)
    assert of_rate.reads(-15.2) == []
    of_rate.days = 0
    assert of_rate.reads(-9.8) == ["red eased"]
    assert of_rate.open[0].alert.reason.startswith("9.8 mm a day")
    of_rate.does(Action.CLOSED)
    assert of_rate.looks() == []


def test_a_second_rate_breach_is_news_though_the_first_is_still_open(of_rate):
    of_rate.reads(-5)
    of_rate.does(Action.ACKNOWLEDGED)
    assert of_rate.reads(-5.1, -5.2) == ["red eased acknowledged"]
    assert of_rate.reads(-9.2) == ["red"]
    of_rate.reads(-13.3)
    assert of_rate.raised == 0


@pytest.mark.parametrize("seed", range(6))
def test_looking_again_raises_nothing_and_closing_clears_every_eased_alarm(tmp_path, seed):
    engineer = Engineer(tmp_path / "site.pitproj", site({"P1": [0]}, total=12, rate=3))
    rng = np.random.default_rng(seed)
    for batch in np.array_split(-np.abs(rng.normal(0.3, 2.5, 24).cumsum()).round(2), 9):
        assert engineer.reads(*batch) == engineer.looks()
        assert not engineer.review.register.news
        if rng.random() < 0.5:
            engineer.does(Action.CLOSED)
            assert "red eased" not in engineer.looks()


def test_closing_does_not_cover_a_worse_breach_that_came_while_the_dialog_was_open(of_rate):
    of_rate.reads(-3.2)
    shown = of_rate.open
    of_rate.reads(-3.3, -15, -15.1)
    of_rate.open = shown
    of_rate.does(Action.CLOSED)
    assert of_rate.looks() == ["red eased"]
    assert of_rate.open[0].alert.reason.startswith("11.7 mm")


def test_a_much_worse_reading_inside_a_batch_or_a_reissue_is_raised(of_total):
    of_total.reads(-31)
    of_total.does(Action.CLOSED)
    of_total.reads(-48, -31.5)
    assert "At its worst: 48.0 mm" in reason_of(of_total.open[0])
    of_total.does(Action.CLOSED)
    assert of_total.reads(-20, -20.1) == []
    of_total.days = 1
    assert of_total.reads(-60) == ["red eased"]


@pytest.mark.parametrize("start", [None, day(2)])
def test_after_a_change_of_limit_its_worst_is_never_less_than_the_present_value(of_total, start):
    of_total.reads(-39)
    of_total.stores(ControlValue(Item.GROUND, start=start, total=40))
    of_total.reads(-41)
    assert of_total.open[0].alert.reason.endswith("102% of the limit of 40 mm.")
    assert "At its worst" not in reason_of(of_total.open[0])


def test_closing_one_pairs_differential_does_not_silence_another(tmp_path):
    hall = [point(name, Item.BUILDING, structure="Hall") for name in ("J1", "J2", "J3")]
    limits = [ControlValue(Item.BUILDING, total=50, differential_mm=10)]
    engineer = Engineer(
        tmp_path / "site.pitproj",
        site({hall[0]: [-11], hall[1]: [0, 0], hall[2]: [-1]}, control_values=limits),
    )
    engineer.looks()
    engineer.does(Action.CLOSED)
    assert engineer.reads(-10.5, of=hall[2]) == ["red"]
    assert engineer.review.assessment.standings[hall[2].id].state == "red"


def test_the_owner_and_the_action_outlast_a_new_raising(of_total):
    of_total.reads(-31)
    of_total.does(Action.NOTED, "Digging stopped", owner="Site agent")
    assert of_total.reads(-40) == ["red"]
    assert of_total.open[0].owner == "Site agent"
    assert of_total.open[0].action_taken == "Digging stopped"


def test_a_retired_points_alarm_is_put_away_and_returns_if_it_is_read_again(of_total):
    of_total.reads(-31)
    assert of_total.stores(Retirement(PIT.id, None, day(2))) == []
    of_total.days = 5
    assert of_total.reads(-5) == ["red eased"]


def test_a_fall_to_zero_keeps_the_level_until_a_person_answers_for_it(of_total):
    assert of_total.reads(-26, -26.1, 0, -0.2, -0.3) == ["orange"]
    of_total.open = [shown for shown in of_total.review.register.open if shown.alert.key.rule == "zeroed"]
    of_total.does(Action.CLOSED, "Jacked back to level")
    assert of_total.looks() == []
    assert of_total.reads(-26, -26.1, 0, -0.2, -0.3) == ["orange"]


def test_advice_is_in_the_register_and_not_in_the_reason_that_a_client_reads():
    review = review_of({point("Z1", Item.STRUT_FORCE): [2800, 2810, 600]}, total=8000)
    assert "retire it" in reason_of(review.register.open[0])
    assert "retire" not in next(iter(review.assessment.standings.values())).reason


def walk(days, *dangers):
    sightings = [Sighting(PIT.id, day(days), check, Result.DANGER, "Seen", P1.id) for check in dangers]
    return [WalkRound(PIT.id, day(days)), *sightings]


def test_an_observed_danger_is_an_alarm_like_any_other(of_total):
    assert of_total.stores(*walk(0, "support_cracks")) == ["red"]
    assert of_total.review.assessment.standings[P1.id].state == "red"
    of_total.does(Action.ACKNOWLEDGED)
    assert of_total.stores(*walk(1, "support_cracks")) == ["red acknowledged"]
    assert of_total.stores(*walk(2, "support_distortion")) == ["red"]
    assert of_total.stores(*walk(3)) == ["red eased"]
    of_total.does(Action.CLOSED)
    assert of_total.looks() == []


def test_a_danger_near_a_retired_point_still_alarms(of_total):
    assert of_total.stores(Retirement(None, P1.id, day(1)), *walk(2, "support_cracks")) == ["red"]


# Reports that wait


def waiting(of, values):
    return [WaitingReport("today.xlsx", Edit("Import", [of], batches=[Batch(readings(of, values))]))]


def test_a_waiting_report_raises_its_alarm_at_once_and_only_once(of_total):
    of_total.monitor.waiting = waiting(P1, {1: -31})
    assert of_total.looks() == ["red unconfirmed"]
    assert of_total.open[0].alert.reason.startswith("Unconfirmed, from today.xlsx")
    of_total.does(Action.ACKNOWLEDGED)
    of_total.monitor.waiting = []
    assert of_total.reads(-31) == ["red acknowledged"]


def test_it_stays_open_for_a_command_that_knows_nothing_of_the_folder(of_total):
    of_total.monitor.waiting = waiting(P1, {1: -31})
    of_total.looks()
    of_total.monitor = Monitor()
    assert of_total.looks() == ["red unconfirmed"]
    assert reason_of(of_total.open[0]).endswith("not been imported. Import the report, or close this alert.")
    assert of_total.state == "red"
    of_total.does(Action.CLOSED, "Another site's report")
    assert of_total.looks() == []


@pytest.mark.parametrize("total", [-22, -26, -31])
def test_the_level_of_a_reissue_that_waits_leaves_its_point_in_doubt_everywhere(tmp_path, total):
    engineer = Engineer(tmp_path / "site.pitproj", site({"P1": [-3.1]}, total=30))
    engineer.monitor.waiting = waiting(P1, {0: total})
    engineer.looks()

    def state_that_day():
        return Monitor().measure(engineer.project.snapshot(), day(0)).assessment.standings[P1.id].state

    assert state_that_day() == "cannot_assess"
    engineer.does(Action.CLOSED, "A slip of the decimal point")
    assert state_that_day() == "normal"


def test_a_lower_level_from_a_waiting_report_stands_until_the_point_is_read(of_total):
    of_total.monitor.waiting = waiting(P1, {1: -22})
    of_total.looks()
    of_total.monitor = Monitor()
    assert of_total.looks() == ["yellow unconfirmed"]
    assert of_total.reads(-2.2) == []


def test_a_cell_that_a_waiting_report_garbles_is_a_question_at_once(of_total):
    garbled = Readings.of(P1.id, moment(1), np.nan, Status.UNREADABLE)
    of_total.monitor.waiting = [WaitingReport("today.xlsx", Edit("Import", batches=[Batch(garbled)]))]
    of_total.looks()
    assert "could not be read" in of_total.review.assessment.standings[P1.id].doubt


def test_a_waiting_report_alarms_for_a_point_that_was_retired(of_total):
    of_total.stores(Retirement(PIT.id, None, day(1)))
    of_total.monitor.waiting = waiting(P1, {9: -31})
    assert of_total.looks() == ["red unconfirmed"]


def test_a_breach_in_the_middle_of_a_waiting_report_is_raised(of_total):
    of_total.monitor.waiting = waiting(P1, {1: -31, 2: -1})
    assert of_total.looks() == ["red unconfirmed"]


def test_a_waiting_report_never_lowers_a_level(of_total):
    of_total.reads(-31)
    of_total.monitor.waiting = waiting(P1, {1: -3.1})
    assert of_total.looks() == ["red"]


def test_a_breach_of_a_point_that_only_the_waiting_report_knows_is_told(of_total):
    of_total.monitor.waiting = waiting(point("P01"), {1: -31})
    of_total.looks()
    (stranger,) = of_total.review.assessment.strangers
    assert stranger.point.name == "P01"
    assert stranger.alert.level == "red"


# Events


def review_of(series, **limits):
    made = site(series, **limits)
    return Monitor().measure(made, made.last_day)


def test_a_sections_alerts_are_one_event():
    review = review_of({"DB1-1": [-31, -31.2], "DB1-2": [-22, -22.1], "DB2-1": [-26, -26.1]}, total=30)
    assert [event.title for event in events(review.assessment.site, review.register.open)] == [
        "DB1 · 2 points",
        "DB2-1",
    ]


def test_what_befalls_a_loop_on_one_day_is_one_event():
    review = review_of({f"DB{n}-1": [-1, -5 - n] for n in range(6)}, rate=3)
    assert [event.title for event in events(review.assessment.site, review.register.open)] == [
        "DB5-1 and 5 more"
    ]


STANDING_AND_RISING = {
    "OLD": [-31, -31.5, -32],
    "WORSE": [-22, -24, -26],
    "NEW": [-19, -20, -21.5],
    "BACK": [-31, -30, -29],
}


def test_what_began_or_rose_today_is_new():
    new, _others = new_and_other_events(review_of(STANDING_AND_RISING, total=30), None)
    assert [event.title for event in new] == ["WORSE", "NEW"]


def test_a_new_event_says_which_levels_it_came_from_or_holds():
    review = review_of(STANDING_AND_RISING | {"DB1-1": [-20, -21, -31], "DB1-2": [-19, -20, -22]}, total=30)
    ungrouped = [Event("", [shown]) for shown in review.register.open if not shown.has_eased]
    assert [levels_of(review, event) for event in ungrouped] == [
        "",
        "Yellow → Red",
        "",
        "Yellow → Orange",
        "Newly Yellow",
        "Newly Yellow",
    ]
    (new,), _others = new_and_other_events(review, None)
    assert levels_of(review, new) == "1 Red, 1 Orange, 2 Yellow"


def test_so_is_whatever_was_raised_since_the_project_was_last_seen():
    _new, others = new_and_other_events(review_of(STANDING_AND_RISING, total=30), moment(0))
    assert others == []


def test_the_register_gives_value_trigger_trend_and_age():
    review = review_of(STANDING_AND_RISING, total=30)
    table = register_table(review, events(review.assessment.site, review.register.open))
    assert [row[:7] for row in table.rows] == [
        ["OLD", "Red", -32, -30, "mm", "Growing", 2],
        ["BACK", "Orange", -29, -25.5, "mm", "Easing", 2],
        ["WORSE", "Orange", -26, -25.5, "mm", "Worse", 0],
        ["NEW", "Yellow", -21.5, -21, "mm", "New", 0],
        ["BACK", "Red", -31, -30, "mm", "Eased", 2],
    ]
