"""Importing simulated daily reports, beside pandas only reading them."""

from openpyxl import Workbook

from settlement_gui.demo.site import simulate
from settlement_gui.domain.items import Item
from settlement_gui.prediction.panel import carried
from tests.benchmarks.common import heading, show, timed_command, timed_python

ROUNDS = 9
REPORTS = 135
INITIAL_LEVEL_M = 4.2
HEADINGS = [
    "点号",
    "初始高程(m)",
    "本次高程(m)",
    "上次高程(m)",
    "本次变化量(mm)",
    "累计变化量(mm)",
    "变化速率(mm/d)",
    "备注",
]
READ_ONLY = """
import pathlib, sys, pandas
for path in pathlib.Path(sys.argv[1]).iterdir():
    pandas.read_excel(path, engine="openpyxl", header=None)
"""


def level_m(total_mm):
    return round(INITIAL_LEVEL_M + total_mm / 1000, 5)


def standard_form(number, day, points, totals_mm, previous_mm):
    """Laid out as GB 50497's."""
    book = Workbook()
    sheet = book.active
    sheet.append(["地表沉降监测日报表"])
    sheet.append([f"第 {number} 次"])
    sheet.append([f"本次监测时间：{day}", None, None, "天气：晴"])
    sheet.append(HEADINGS)
    for point, now_mm, then_mm in zip(points, totals_mm, previous_mm, strict=True):
        change_mm = round(now_mm - then_mm, 2)
        sheet.append(
            [point.name, INITIAL_LEVEL_M, level_m(now_mm), level_m(then_mm), change_mm, now_mm, change_mm]
        )
    sheet.append(["注：“+”为隆起，“-”为下沉。"])
    return book


def standard_forms(folder):
    """Of 330 points each."""
    if not folder.exists():
        folder.mkdir()
        site = simulate(21)
        points = [point for point in site.points.values() if point.item is Item.GROUND]
        days, values = site.daily(point.id for point in points)
        by_day = carried(values).T.tolist()
        for place in range(REPORTS):
            book = standard_form(place + 1, days[place], points, by_day[place], by_day[max(place - 1, 0)])
            book.save(folder / f"日报{place + 1}.xlsx")
    return folder


def run(scratch):
    folder = standard_forms(scratch / "forms")
    project = scratch / "imported.pitproj"
    ours_s = []
    theirs_s = []
    for _round in range(ROUNDS):
        project.unlink(missing_ok=True)
        imported = timed_command("import", project, folder)
        assert "44,550 new" in imported.lines[-1]
        ours_s.append(imported.seconds)
        theirs_s.append(timed_python("-c", READ_ONLY, folder).seconds)
    heading(f"Best of {ROUNDS}", "Ours (s)", "pandas (s)", "Times as fast")
    show(f"{REPORTS} reports", min(ours_s), min(theirs_s), min(theirs_s) / min(ours_s))
