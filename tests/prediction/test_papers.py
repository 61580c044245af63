from dataclasses import replace

import numpy as np
import pytest

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.readings import DAY, Status
from settlement_gui.prediction.equivalents import VARIABLES, equivalents
from settlement_gui.prediction.estimating import estimate_gaps
from settlement_gui.prediction.neighbours import PitRecord
from settlement_gui.prediction.options import (
    Design,
    Estimator,
    IndirectSettings,
    Kernel,
    PaperSettings,
    Scaling,
    Split,
    Study,
)
from settlement_gui.prediction.structure_study import from_simulation, validate
from settlement_gui.prediction.studies import run_study
from tests.sites import point, site

QUICK = PaperSettings(Design(hidden=4, epochs=8))


@pytest.fixture(scope="module")
def building(simulated):
    return next(iter(simulated.structures.values()))


@pytest.mark.parametrize(
    ("study", "rows"),
    [
        (Study.HIDDEN_SIZE, 11),
        (Study.PAST_READINGS, 9),
        (Study.HELD_OUT, 6),
        (Study.TRAINING_SIZE, 14),
        (Study.INPUT_GROUPS, 8),
        (Study.ZONES, 4),
        (Study.LEARNERS, 5),
    ],
)
def test_each_study_gives_a_table_and_a_chart_beside_no_change(simulated, study, rows):
    outcome = run_study(simulated, study, QUICK)
    assert (len(outcome.table.rows), bool(outcome.charts)) == (rows, True)
    assert "No change" in repr((outcome.table.headings, outcome.table.rows))
    assert "Levenberg-Marquardt" in outcome.summary and "simulated" in outcome.summary
    assert np.isfinite([row[1] for row in outcome.table.rows]).all()


def test_past_readings_matter_most_as_the_paper_found(simulated):
    errors = {row[0]: row[2] for row in run_study(simulated, Study.INPUT_GROUPS, PaperSettings()).table.rows}
    assert max(errors, key=errors.get) == "Past readings"


def test_a_study_explains_what_it_lacks():
    with pytest.raises(Refusal, match="at least 100"):
        run_study(site({"P1": [-1, -2, -3, -4]}), Study.HELD_OUT, QUICK)
    with pytest.raises(Refusal, match="distance from the wall"):
        run_study(site({f"P{n}": -np.arange(60.0) / n for n in (1, 2, 3)}), Study.ZONES, QUICK)


def test_all_seven_variables_are_found_or_named_as_missing(simulated, building):
    found = equivalents(simulated, PitRecord.of(simulated, building[0].pit_id))
    assert (tuple(found.values), found.notes) == (VARIABLES, [])
    bare = site({"P1": [-1, -2], "P2": [-3, -4]})
    found = equivalents(bare, PitRecord.of(bare, point("P1").pit_id))
    assert found.values[Item.GROUND].tolist() == [-2, -3]
    assert "weighted equally" in found.notes[0] and "Wall deflection, Strut force" in found.notes[1]


def hidden(made, target, first_back, last_back=0):
    readings, last = made.readings, np.datetime64(made.last_day)
    is_hidden = (
        (readings.point_id == target.id)
        & (readings.time > last - first_back * DAY)
        & (readings.time <= last - last_back * DAY)
    )
    return replace(
        made,
        readings=replace(
            readings, status=np.where(is_hidden, Status.BLOCKED, readings.status).astype(np.int8)
        ),
    )


@pytest.mark.parametrize("estimator", Estimator)
def test_an_estimate_uses_nothing_later_than_its_day(simulated, building, estimator):
    covered = hidden(simulated, building[1], 12, 5)
    whole = estimate_gaps(covered, estimator, [building[1].id])[0][building[1].id]
    cut = estimate_gaps(covered.as_of(whole.days[-4].item()), estimator, [building[1].id])[0][building[1].id]
    assert cut.value == pytest.approx(whole.value[:-3]) and cut.upper == pytest.approx(whole.upper[:-3])
    assert (whole.lower < whole.value).all() and (whole.value < whole.upper).all()


def test_the_default_estimate_is_far_better_than_carrying_the_last_value(simulated, building):
    days, (truth,) = simulated.daily([building[1].id])
    found = estimate_gaps(hidden(simulated, building[1], 20, 10), point_ids=[building[1].id])[0][
        building[1].id
    ]
    actual, last = truth[days.searchsorted(found.days)], truth[days.searchsorted(found.days[0]) - 1]
    assert np.abs(found.value - actual).mean() < 0.4 * np.abs(last - actual).mean()


def test_too_little_data_gets_an_explanation_and_no_number():
    made = site({"P1": [-1, -2, None], "P2": [-1, -2, -3]})
    for estimator in Estimator:
        found, (reason,) = estimate_gaps(made, estimator)
        assert found == {} and "P1: Too little data" in reason


@pytest.mark.parametrize(
    "settings",
    [IndirectSettings(kernel) for kernel in Kernel] + [IndirectSettings(scaling=Scaling.CONTROL_VALUES)],
)
def test_the_papers_models_fit_a_random_split(simulated, building, settings):
    r_squared = {row[1]: row[-1] for row in validate(simulated, building, settings, Split.RANDOM).table.rows}
    assert list(r_squared) == ["Default", "BP", "SVM", "BP-SVM", "No change"]
    assert r_squared["BP-SVM"] > 0.9


def test_the_split_in_time_has_a_test_and_a_prediction_set_and_r_squared_against_time(simulated, building):
    outcome = validate(simulated, building[:1], IndirectSettings(), Split.IN_TIME)
    assert {row[0] for row in outcome.table.rows} == {"Test", "Prediction"}
    assert [chart.title for chart in outcome.charts] == ["Measured and estimated", "R² against time"]


def test_a_structure_that_was_never_read_is_estimated_from_simulated_pairs():
    made, ground = site({"P1": [-5, -10, -20]}), -np.arange(30.0)
    outcome = from_simulation(
        made, point("P1").pit_id, {"ground": ground, "building": ground / 2}, IndirectSettings()
    )
    assert [row[-1] for row in outcome.table.rows] == pytest.approx([-2.5, -5, -10], abs=0.3)
