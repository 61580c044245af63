import io

import pandas as pd
import pytest

from settlement_gui.notebook import Refusal, open_project
from settlement_gui.storage.project import Project
from tests.sites import daily_report, day, history_workbook


@pytest.fixture
def path(tmp_path, settlement):
    path = tmp_path / "site.pitproj"
    settlement("import", path, history_workbook(tmp_path / "history.xlsx", days=50), "--pit", "A")
    settlement("limits", path, "--item", "ground", "--total", 30)
    return path


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (lambda project: project.readings(), ["export"]),
        (lambda project: project.status(day(45)), ["status", "--as-of", day(45)]),
        (
            lambda project: project.alerts([day(38), str(day(45))]),
            ["alerts", "--as-of", day(38), "--as-of", day(45)],
        ),
        (lambda project: project.open_alarms(), ["alerts", "--open"]),
        (lambda project: project.forecast(days=3, items="all"), ["forecast", "--days", 3, "--item", "all"]),
    ],
)
def test_each_table_is_the_one_that_its_command_prints(path, settlement, table, words):
    before = path.read_bytes()
    frame = table(open_project(str(path)))
    assert path.read_bytes() == before
    printed = pd.read_csv(io.StringIO(settlement(words[0], path, *words[1:]).out))
    assert len(frame) > 0
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(frame.to_csv(index=False))), printed)


def test_readings_pivot_by_their_times(path):
    totals = open_project(path).readings().pivot(index="time", columns="point", values="value")
    assert totals.loc["2021-07-11", "DB1-2"] == pytest.approx(-28, abs=0.2)


def test_an_open_project_sees_later_imports(path, tmp_path, settlement):
    project = open_project(path)
    count = len(project.readings())
    settlement("import", path, daily_report(tmp_path, 51, {"DB1-1": -18}))
    assert len(project.readings()) == count + 1


def test_an_empty_project_gives_empty_tables_with_their_types(tmp_path):
    project = open_project(Project.create(tmp_path / "new.pitproj").path)
    assert project.readings().dtypes["value"].kind == "f"
    assert project.status().dtypes["last_read"].kind == "M"


@pytest.mark.parametrize(
    "given",
    [
        {"as_of": "03/04/2021"},
        {"items": "wall"},
        {"model": "best"},
        {"days": 0},
        {"days": "7"},
        {"as_of": ""},
    ],
)
def test_a_bad_argument_is_refused(path, given):
    with pytest.raises(Refusal):
        open_project(path).forecast(**given)
