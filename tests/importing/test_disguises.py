"""A report with strange words in its headings, decoys, and its columns in any order is read rightly or asked about."""

import random
from datetime import datetime

import pytest

from settlement_gui.domain.readings import Readings
from settlement_gui.workflows.importing import Request, preview
from tests.importing.files import save

ROUNDS = 200
HEADINGS = {
    "zh": {
        "title": ["地表沉降监测日报表"],
        "point": ["点号", "测点编号"],
        "initial": ["初始高程", "初值"],
        "previous_level": ["上次高程", "上次测值"],
        "level": ["本次高程", "本次测值"],
        "previous_total": ["上次累计", "上期累计沉降"],
        "change": ["本次变化量", "本次沉降"],
        "total": ["累计变化量", "累计沉降", "累计"],
    },
    "en": {
        "title": ["Ground settlement report"],
        "point": ["Point", "Marker ID"],
        "initial": ["Initial level", "Baseline RL"],
        "previous_level": ["Previous level", "Last RL"],
        "level": ["Current level", "Level"],
        "previous_total": ["Previous total"],
        "change": ["Change", "Daily change"],
        "total": ["Total settlement", "Cumulative movement", "Total"],
    },
}
WORDS = {
    "zh": [
        "实测",
        "现场",
        "人工",
        "自动",
        "修正",
        "观测",
        "第三方",
        "基坑",
        "开挖",
        "施工",
        "东侧",
        "竖向",
        "复核",
        "数据",
        "成果",
        "以来",
        "期间",
        "阶段",
        "平均",
        "时间",
    ],
    "en": [
        "measured",
        "site",
        "manual",
        "adjusted",
        "observed",
        "excavation",
        "works",
        "north",
        "vertical",
        "survey",
        "stage",
        "net",
        "date",
        "mean",
        "of",
    ],
}
UNSEEN = ["Nullmessung", "Folgemessung", "Setzung", "Cota", "Asiento", "Tassement", "Ecart", "甲", "乙", "丙"]
DECOYS = {
    "zh": [
        "速率(mm/d)",
        "控制值(mm)",
        "气温",
        "距坑边(m)",
        "开挖深度(m)",
        "预测累计(mm)",
        "差异沉降(mm)",
        "序号",
        "测站数",
    ],
    "en": [
        "Rate (mm/day)",
        "Trigger (mm)",
        "Temp",
        "Chainage (m)",
        "Predicted total (mm)",
        "Max (mm)",
        "Set-ups",
    ],
}
DECOY_ROWS = {"zh": ["最大值", "平均", "报警值", "合计"], "en": ["Maximum", "Average", "Alert level", "Sum"]}
IN_METRES = ("initial", "previous_level", "level")


def figures_of_a_point(chance):
    total = round(chance.uniform(-28, -3), 1)
    change = round(chance.uniform(-0.9, 0.4), 1)
    initial = round(chance.uniform(3, 6), 4)
    return {
        "initial": initial,
        "previous_level": round(initial + (total - change) / 1000, 4),
        "level": round(initial + total / 1000, 4),
        "previous_total": round(total - change, 1),
        "change": change,
        "total": total,
    }


def disguised(heading, language, chance):
    space = " " if language == "en" else ""
    word = chance.choice(WORDS[language])
    forms = [heading, word + space + heading, heading + space + word, chance.choice(UNSEEN)]
    return chance.choices(forms, weights=[5, 2, 2, 1])[0]


def report(chance):
    """Its rows, and each point's true total."""
    language = chance.choice(list(HEADINGS))
    words = {role: chance.choice(wordings) for role, wordings in HEADINGS[language].items()}
    points = {f"DB{number + 1}": figures_of_a_point(chance) for number in range(chance.randint(4, 9))}
    others = [role for role in points["DB1"] if role != "total" and chance.random() < 0.6]
    columns = [[words["point"], *points]]
    for role in ["total", *others]:
        heading = disguised(words[role], language, chance) + ("(m)" if role in IN_METRES else "(mm)")
        columns.append([heading, *(figures[role] for figures in points.values())])
    for decoy in chance.sample(DECOYS[language], chance.randint(0, 3)):
        columns.append([decoy, *(round(chance.uniform(-30, 30), 1) for _point in points)])
    chance.shuffle(columns)
    rows = [list(row) for row in zip(*columns, strict=True)]
    for label in chance.sample(DECOY_ROWS[language], chance.randint(0, 2)):
        rows.append([label if cell == "DB1" else round(chance.uniform(-30, 0), 1) for cell in rows[1]])
    totals = {name: figures["total"] for name, figures in points.items()}
    return [[words["title"]], [datetime(2021, 6, 14)], *rows], totals


def outcome(seed, folder):
    """ "right", "asked", or else the rows that were misread."""
    rows, totals = report(random.Random(seed))
    (proposal,) = preview(None, {save(folder / "r.csv", {"Sheet1": rows}): Request()}).proposals
    if not proposal.is_whole:
        return "asked"
    names = {point.id: point.name for point in proposal.new_points}
    stored = Readings.joined([batch.readings for batch in proposal.edit.batches])
    found = sorted(zip(map(names.get, stored.point_id.tolist()), stored.value.tolist(), strict=True))
    return "right" if found == [(name, pytest.approx(total)) for name, total in totals.items()] else rows


def test_a_disguised_report_is_right_or_a_question(folder):
    outcomes = [outcome(seed, folder) for seed in range(ROUNDS)]

    assert [rows for rows in outcomes if rows not in ("right", "asked")] == []
    assert outcomes.count("right") > 0.8 * ROUNDS
