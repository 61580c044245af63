from datetime import date

import pytest

from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.domain.settings import Setting
from settlement_gui.reporting.issued import following_number
from tests.reporting.papers import pages
from tests.sites import day, point, readings, site, stored

pytestmark = pytest.mark.usefixtures("qapp")


@pytest.fixture
def project(tmp_path):
    return stored(
        site({"P1": [-1, -2, -3, -4], "P2": [-1, -1.5, -2, -2.5]}, total=30), tmp_path / "site.pitproj"
    )


@pytest.fixture
def issue(project, settlement, tmp_path):
    """Issues the report of a day, and returns its pages."""

    def run(days, *options):
        settlement("report", project.path, "--date", day(days), "--out", tmp_path / "day.pdf", *options)
        return pages(tmp_path / "day.pdf")

    return run


def revise(project, values):
    project.apply([Edit("Revise", batches=[Batch(readings(point("P1"), values))])])


def numbers(settlement, project):
    return [(row["number"], row["revision"]) for row in settlement("issued", project.path).rows]


@pytest.mark.parametrize(
    ("number", "following"),
    [
        ("RB-031", "RB-032"),
        ("第99期", "第100期"),
        ("C1/20210601/A", "C1/20210602/A"),
        ("JC-2021-007", "JC-2021-008"),
    ],
)
def test_a_number_follows_the_firms_pattern(number, following):
    assert following_number(number, date(2021, 6, 1), date(2021, 6, 2)) == following


def test_reports_are_numbered_on_and_a_draft_is_not_recorded(issue, settlement, project):
    issue(1, "--number", "RB-031")
    issue(2)
    issue(3, "--draft")
    assert numbers(settlement, project) == [("RB-031", "0"), ("RB-032", "0")]


@pytest.mark.parametrize(("value", "now"), [(-2.4, "-2.4"), (None, "")])
def test_a_revised_figure_is_traced_to_its_report(issue, settlement, project, value, now):
    issue(1, "--number", "RB-031")
    revise(project, {1: value, 3: -9})
    (row,) = settlement("issued", project.path, "--revised").rows
    assert [row[name] for name in ("number", "point", "time", "issued", "now")] == [
        "RB-031",
        "P1",
        "2021-06-02",
        "-2.0",
        now,
    ]
    assert "1 figure issued in report RB-031 has since been revised" in issue(2)[0]


def test_a_reissue_keeps_its_number_and_verdict_and_clears_the_revision(issue, settlement, project):
    issue(1, "--number", "RB-031", "--verdict", "Steady")
    issue(1)
    revise(project, {1: -2.4})
    first_page = issue(1)[0]
    assert "RB-031 rev. 1" in first_page
    assert "Steady" in first_page
    assert numbers(settlement, project) == [("RB-031", "0"), ("RB-031", "0"), ("RB-031", "1")]
    assert settlement("issued", project.path, "--revised").rows == []


def test_a_drafted_verdict_is_drafted_again_from_revised_data(issue, project):
    assert "within their trigger levels" in issue(1)[0]
    revise(project, {1: -40})
    assert "At the Red level: Ground settlement P1" in issue(1)[0]


def test_a_stage_reports_opening_figure_is_watched_too(issue, settlement, project):
    issue(3, "--from", day(1))
    revise(project, {0: -0.5})
    assert [row["number"] for row in settlement("issued", project.path, "--revised").rows] == ["SR-001"]


def test_the_firm_and_verdict_of_a_format_1_project_still_appear(issue, project):
    held = [
        Setting("report/head", {"organisation": "Acme Survey"}),
        Setting(f"report/verdict/{day(1)}/{day(1)}", "Steady"),
    ]
    project.apply([Edit("Edit the report", held)])
    first_page = issue(1)[0]
    assert "Acme Survey" in first_page
    assert "Steady" in first_page
