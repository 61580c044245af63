"""Importing beside pandas, and a refresh of the forecast beside AutoETS, on simulated sites."""

from openpyxl import Workbook
from settlement_gui.prediction.forecasting import forecast_from

from settlement_gui.demo.site import Scale, simulate
from settlement_gui.domain.items import Item
from settlement_gui.prediction.panel import carried
from tests.benchmarks.common import SIZES, auto_ets, heading, seconds, show, timed_python

ROUNDS = 9
READ_ONLY = "import sys, pathlib, pandas; [pandas.read_excel(p, engine='openpyxl', header=None) for p in pathlib.Path(sys.argv[1]).iterdir()]"


def standard_forms(folder):
    """135 daily reports of 330 points, laid out as GB 50497's form."""
    if not folder.exists():
        folder.mkdir()
        site = simulate(21)
        points = [point for point in site.points.values() if point.item is Item.GROUND]
        days, values = site.daily(point.id for point in points)
        for column, totals in enumerate(carried(values).T[:135].tolist()):
            book = Workbook()
            before = carried(values)[:, max(column - 1, 0)].tolist()
            rows = [
                ["地表沉降监测日报表"],
                [f"第 {column + 1} 次"],
                [f"本次监测时间：{days[column]}", None, None, "天气：晴"],
            ]
            rows.append(
                [
                    "点号",
                    "初始高程(m)",
                    "本次高程(m)",
                    "上次高程(m)",
                    "本次变化量(mm)",
                    "累计变化量(mm)",
                    "变化速率(mm/d)",
                    "备注",
                ]
            )
            for point, now, then in zip(points, totals, before, strict=True):
                rows.append(
                    [
                        point.name,
                        4.2,
                        round(4.2 + now / 1000, 5),
                        round(4.2 + then / 1000, 5),
                        round(now - then, 2),
                        now,
                        round(now - then, 2),
                    ]
                )
            for row in [*rows, ["注：“+”为隆起，“-”为下沉。"]]:
                book.active.append(row)
            book.save(folder / f"日报{column + 1}.xlsx")
    return folder


def run(scratch):
    folder = standard_forms(scratch / "forms")
    project = scratch / "imported.pitproj"
    ours = []
    theirs = []
    for _round in range(ROUNDS):
        project.unlink(missing_ok=True)
        taken, _peak, lines = timed_python(
            "-m", "settlement_gui.cli", "import", project, folder, "--language", "en"
        )
        assert "44,550 new" in lines[-1]
        ours.append(taken)
        theirs.append(timed_python("-c", READ_ONLY, folder)[0])
    heading(f"Best of {ROUNDS}", "Ours (s)", "Peer (s)", "Times as fast")
    show("Import of 135 reports; pandas only reads them", min(ours), min(theirs), min(theirs) / min(ours))

    demo, tenfold = (simulate(22, SIZES[size]).as_of(Scale().today) for size in ("demo", "x10"))
    ours, larger = (
        min(
            seconds(lambda site=site: list(forecast_from(site, [site.last_day], 7)))
            for _round in range(ROUNDS)
        )
        for site in (demo, tenfold)
    )
    rows = demo.daily(point.id for point in demo.settlement_points).values
    theirs = min(seconds(lambda: [auto_ets(row, 7) for row in rows]) for _round in range(ROUNDS))
    show("Forecast of the demo; AutoETS", ours, theirs, theirs / ours)
    show("Forecast of ten times the readings", larger, "", f"{larger / ours:.1f} times as long")
