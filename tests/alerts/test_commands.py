import pytest

from settlement_gui.domain.items import Item
from settlement_gui.storage.project import Project
from tests.sites import day, point, site, stored

STRUT = point("Z1", Item.STRUT_FORCE, strut_level=2)
CORNER = point("J1", Item.BUILDING, structure="Hall")
WELL = point("SW1", Item.WATER_LEVEL)


@pytest.fixture
def path(tmp_path):
    series = {
        "P1": [-5, -12, -12.1],
        "P2": [-1, None, None],
        STRUT: [900, 910, 905],
        CORNER: [-7, -7.5, -8],
        WELL: [-3, -3.2, -3.6],
    }
    return stored(site(series), tmp_path / "site.pitproj").path


def states(settlement, path, days=2):
    return {row["point"]: row["state"] for row in settlement("status", path, "--as-of", day(days)).rows}


def test_status_has_a_row_for_every_point_on_each_day(settlement, path):
    settlement("limits", path, "--item", "ground", "--levels", 12, 18, 25)
    ran = settlement("status", path, "--as-of", day(2), "--as-of", day(0))
    assert ran.out.splitlines()[0] == "as_of,pit,point,item,state,total,rate_per_day,last_read,reason"
    assert [row["as_of"] for row in ran.rows] == [str(day(0))] * 5 + [str(day(2))] * 5
    assert ran.out.splitlines()[6].startswith("2021-06-03,A,P1,ground,yellow,-12.1,-0.1,2021-06-03,")


@pytest.mark.parametrize(
    ("words", "name", "state"),
    [
        (["ground", "--total", 30, "--rate-levels", 0.05, 0.1, 1], "P1", "orange"),
        (["ground", "--levels", 5, "-", 13], "P1", "yellow"),
        (["ground", "--levels", "-", 12, 25], "P1", "orange"),
        (["building", "--structure", "Hall", "--levels", 5, 8, 10], "J1", "orange"),
        (["strut_force", "--strut-level", 2, "--pit", "A", "--total", 900], "Z1", "red"),
        (["strut_force", "--total", 4000, "--minimum", 1000], "Z1", "red"),
        (["water_level", "--minimum", -3.5], "SW1", "red"),
    ],
)
def test_each_option_sets_its_limit(settlement, path, words, name, state):
    settlement("limits", path, "--item", *words)
    assert states(settlement, path)[name] == state


def test_a_structures_value_does_not_replace_the_sites(settlement, path):
    settlement("limits", path, "--item", "building", "--total", 30)
    settlement("limits", path, "--item", "building", "--structure", "Hall", "--total", 40)
    assert len(Project(path).snapshot().control_values) == 2
    assert "Hall" in settlement("limits", path, "--item", "building", "--total", 20).err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["ground", "--levels", 18, 12, 25], "must rise"),
        (["ground", "--levels", 12, 18, 25, "--total", 30], "only once"),
        (["ground", "--levels", 12, 18, "-"], "red must be given"),
        (["ground", "--minimum", 3], "A minimum is for"),
        (["strut_force", "--total", 900, "--minimum", 1000], "must be below"),
        (["strut_force", "--strut-level", 3, "--total", 900], "Strut level 3"),
        (["building", "--structure", "Hal", "--total", 9], "Hal"),
    ],
)
def test_a_limit_that_would_guard_nothing_is_refused(settlement, path, words, cause):
    assert cause in settlement("limits", path, "--item", *words, status=2).err
    assert not Project(path).snapshot().control_values


def test_the_levels_take_the_contracts_names(settlement, path):
    settlement(
        "limits", path, "--item", "ground", "--levels", 12, 18, 25, "--names", "Alert", "Action", "Alarm"
    )
    assert "Alert starts at 12 mm" in settlement("status", path, "--as-of", day(2)).out


def test_open_alarms_are_listed_though_no_window_ever_saw_them(settlement, path):
    settlement("limits", path, "--item", "ground", "--total", 15, "--rate", 3)
    (row,) = settlement("alerts", path, "--open").rows
    assert [row["point"], row["kind"], row["rule"], row["level"]] == ["P1", "measured", "rate", "red"]
    assert "has since eased" in row["reason"]


def test_the_register_is_printed_with_its_figures(settlement, path):
    settlement("limits", path, "--item", "ground", "--total", 12)
    first = settlement("alerts", path, "--register", "--as-of", day(2)).rows[0]
    assert [first[name] for name in ("value", "trigger", "trend", "age_days")] == [
        "-12.1",
        "12.0",
        "Growing",
        "1",
    ]


def test_retiring_a_point_and_a_pit_and_taking_it_back(settlement, path):
    settlement("retire", path, "--pit", "A", "--point", "P2", "--from", day(1))
    assert [name for name, state in states(settlement, path).items() if state == "retired"] == ["P2"]
    settlement("retire", path, "--pit", "A", "--from", day(3))
    assert set(states(settlement, path, 3).values()) == {"retired"}
    settlement("retire", path, "--pit", "A", "--undo")
    assert states(settlement, path, 3)["P1"] == "cannot_assess"


def test_retiring_from_before_the_last_reading_says_that_it_does_not_hold(settlement, path):
    assert "still assessed (4)" in settlement("retire", path, "--pit", "A", "--from", day(1)).err


@pytest.mark.parametrize("words", [["--pit", "B"], ["--pit", "A", "--point", "P9"]])
def test_an_unknown_name_is_not_retired(settlement, path, words):
    settlement("retire", path, *words, "--from", day(3), status=2)


@pytest.mark.parametrize("option", ["--differential", "--tilt"])
def test_a_limit_between_points_that_have_no_partner_is_warned_of(settlement, tmp_path, option):
    path = stored(site({point("J1", Item.BUILDING): [-1]}), tmp_path / "site.pitproj").path
    assert "These have none (1): J1" in settlement("limits", path, "--item", "building", option, 2).err
