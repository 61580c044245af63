"""The two papers' models and studies, and estimates."""

from dataclasses import replace

import numpy as np
import pytest

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.readings import DAY, Status
from settlement_gui.prediction.estimate.gaps import estimate_gaps
from settlement_gui.prediction.estimate.neighbours import PitRecord
from settlement_gui.prediction.options import (
    Design,
    Estimator,
    IndirectSettings,
    Kernel,
    Model,
    Output,
    PaperSettings,
    Scaling,
    Split,
    Study,
)
from settlement_gui.prediction.papers import studies
from settlement_gui.prediction.papers.equivalents import VARIABLES, equivalents
from settlement_gui.prediction.papers.structure_study import from_simulation, validate
from settlement_gui.workflows.research import Experiment, run, subjects
from tests.prediction.helpers import forecast
from tests.sites import point, site

QUICK = PaperSettings(Design(hidden=4, epochs=2), seeds=2)


@pytest.fixture(autouse=True)
def few_samples(monkeypatch):
    monkeypatch.setattr(studies, "MOST_SAMPLES", 240)


@pytest.fixture(scope="module")
def building(simulated):
    return next(iter(simulated.structures.values()))


def studied(made, study, **choices):
    return run(
        made, Experiment(study, next(iter(subjects(made, study)), None), **{"network": QUICK, **choices})
    )


@pytest.mark.parametrize(
    ("study", "rows"),
    [
        (Study.FORECAST, 7),
        (Study.REPLAY, 3 * 3),
        (Study.HIDDEN_SIZE, 11),
        (Study.HIDDEN_SWEEP, 30),
        (Study.PAST_READINGS, 9),
        (Study.HELD_OUT, 2 * 3),
        (Study.TRAINING_SIZE, 14),
        (Study.INPUT_GROUPS, 8 * 3),
        (Study.ZONES, 4 * 3),
        (Study.LEARNERS, 5 * 3),
    ],
)
def test_each_study_gives_a_table_and_a_chart_beside_no_change(simulated, study, rows):
    outcome = studied(simulated.as_of(simulated.reading_days[30]), study)
    assert len(outcome.table.rows) == rows
    assert outcome.charts
    assert "No change" in repr((outcome.table.headings, outcome.table.rows)).replace("\\n", " ")
    assert "Levenberg-Marquardt" in outcome.summary
    assert np.isfinite([row[-2] for row in outcome.table.rows]).all()


def test_the_zones_study_has_a_column_and_a_chart_for_each_held_out_point(simulated):
    outcome = studied(simulated, Study.ZONES)
    assert [chart.title for chart in outcome.charts] == outcome.table.headings[2:-1]
    assert [mark.label for mark in outcome.charts[4].marks] == [
        "Measured",
        "Strong zone",
        "Weak zone",
        "Both zones",
    ]


def test_past_readings_matter_most_as_the_paper_found(simulated):
    rows = studied(
        simulated, Study.INPUT_GROUPS, network=PaperSettings(Design(hidden=3, epochs=20))
    ).table.rows
    errors = {row[0]: row[-1] for row in rows if row[1] == "Mean Ea (mm)"}
    assert max(errors, key=errors.get) == "Without: Past readings"


def test_a_study_explains_what_it_lacks():
    with pytest.raises(Refusal, match="at least 100"):
        studied(site({"P1": [-1, -2, -3, -4]}), Study.HELD_OUT)
    with pytest.raises(Refusal, match="distance from the wall"):
        studied(site({f"P{number}": -np.arange(60.0) / number for number in (1, 2, 3)}), Study.ZONES)


def test_the_network_names_its_training_and_the_inputs_it_lacks():
    notes = " ".join(forecast(site({"P1": -0.2 * np.arange(30)}), model=Model.BPNN).notes)
    assert "Levenberg-Marquardt" in notes
    assert "Supporting structure, Construction stage, Soil, Weather" in notes


def test_all_seven_variables_are_found_or_named_as_missing(simulated, building):
    found = equivalents(simulated, PitRecord.of(simulated, building[0].pit_id))
    assert tuple(found.values) == VARIABLES
    assert found.notes == []
    bare = site({"P1": [-1, -2], "P2": [-3, -4]})
    found = equivalents(bare, PitRecord.of(bare, point("P1").pit_id))
    assert found.values[Item.GROUND].tolist() == [-2, -3]
    assert "weighted equally" in found.notes[0]
    assert "Wall deflection, Strut force" in found.notes[1]


def hidden(made, target, first_back, last_back=0):
    readings = made.readings
    last = np.datetime64(made.last_day)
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
    assert cut.value == pytest.approx(whole.value[:-3])
    assert cut.upper == pytest.approx(whole.upper[:-3])
    assert (whole.lower < whole.value).all()
    assert (whole.value < whole.upper).all()


def test_the_default_estimate_is_far_better_than_carrying_the_last_value(simulated, building):
    days, (truth,) = simulated.daily([building[1].id])
    found = estimate_gaps(hidden(simulated, building[1], 20, 10), point_ids=[building[1].id])[0][
        building[1].id
    ]
    actual = truth[days.searchsorted(found.days)]
    last = truth[days.searchsorted(found.days[0]) - 1]
    assert np.abs(found.value - actual).mean() < 0.4 * np.abs(last - actual).mean()


def test_too_little_data_gets_an_explanation_and_no_number():
    made = site({"P1": [-1, -2, None], "P2": [-1, -2, -3]})
    for estimator in Estimator:
        found, (reason,) = estimate_gaps(made, estimator)
        assert found == {}
        assert "P1: Too little data" in reason


@pytest.mark.parametrize(
    "settings",
    [IndirectSettings(kernel) for kernel in Kernel] + [IndirectSettings(scaling=Scaling.CONTROL_VALUES)],
)
def test_the_papers_models_fit_a_random_split(simulated, settings):
    rows = studied(simulated, Study.VALIDATION, indirect=settings, split=Split.RANDOM).table.rows
    r_squared = {row[1]: row[-1] for row in rows}
    assert list(r_squared) == ["Default", "BP", "SVM", "BP-SVM", "No change"]
    assert r_squared["BP-SVM"] > 0.9


def test_the_split_in_time_has_a_test_and_a_prediction_set_and_r_squared_against_time(simulated):
    outcome = studied(simulated, Study.VALIDATION)
    assert {row[0] for row in outcome.table.rows} == {"Test", "Prediction"}
    assert [chart.title for chart in outcome.charts] == ["Measured and estimated", "R² against time"]


def test_tilt_is_estimated_in_mm_per_m():
    ground = -np.arange(40.0)
    near = point("J1", Item.BUILDING, x_m=0.0, y_m=0.0)
    far = point("J2", Item.BUILDING, x_m=10.0, y_m=0.0)
    made = site({"P1": ground, near: 0.8 * ground, far: 0.3 * ground})
    found = validate(made, [near, far], IndirectSettings(), Split.RANDOM, Output.TILT)
    tested = found.parts["Test"]
    assert found.estimates[Estimator.BP_SVM][tested] == pytest.approx(-0.05 * ground[tested], abs=0.05)


def test_a_structure_that_was_never_read_is_estimated_from_simulated_pairs():
    ground = -np.arange(30.0)
    pairs = {"ground": ground, "building": ground / 2}
    found = from_simulation(site({"P1": [-5, -10, -20]}), point("P1").pit_id, pairs, IndirectSettings())
    assert found.estimates_mm[Estimator.BP_SVM] == pytest.approx([-2.5, -5, -10], abs=0.3)
