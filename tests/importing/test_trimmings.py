"""What firms put above and below a report does not change its readings, though it may raise a question."""

import random

import pytest

from tests.importing.files import expected, grid, readings, save, settlement
from tests.importing.test_reports import CASES

TRIED_CASES = 40  # for each trimming
HEADS = [
    "某某岩土测绘有限公司||第1页 共1页",
    "Ground Level Surveys Ltd||Sheet 1 of 1",
    "工程名称|滨江路隧道管线迁改工程|施工单位|某建筑公司",
    "Project|Tunnel and gas main diversion|Client|City Building Co",
]
FEET = [
    "基准点|高程(m)\nBM1|4.5123\nBM2|4.7311",
    "Benchmark|Level (m)\nBM1|4.5123\nBM2|4.7311",
    "Instrument|Amber (mm)|Red (mm)\nGround markers|20|30\nBuilding markers|15|20",
    "巡视：基坑东侧路面有裂缝，水位正常，支撑无异常。",
    "Next visit 4 March 2031. Calibrated 15 January 2014.",
]
READ_UNAIDED = [case for case in CASES if not case.options and "refused" not in case.outcome]


def trimmed(rows, trimming):
    return [*grid(trimming), *rows] if trimming in HEADS else [*rows, [], *grid(trimming)]


@pytest.mark.parametrize("trimming", HEADS + FEET)
def test_a_trimming_changes_no_reading(trimming, tmp_path):
    misread = []
    asked = []
    for number, case in enumerate(random.Random(trimming).sample(READ_UNAIDED, TRIED_CASES)):
        folder = tmp_path / str(number)
        project = folder / "site.pitproj"
        paths = [
            save(
                folder / (name + case.suffixes[0]),
                {sheet: trimmed(rows, trimming) for sheet, rows in sheets.items()},
            )
            for name, sheets in case.files.items()
        ]
        values = "\n".join(line for line in case.outcome if line[0] not in "!~")

        if settlement("import", project, *paths).status:
            asked.append(case.name)
        elif readings(project) != expected(values):
            misread.append(case.name)

    assert misread == []
    assert len(asked) <= TRIED_CASES / 10, asked
