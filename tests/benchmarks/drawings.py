"""The drawings at 3,300 points, in ms from a key or a drag to its painted frame; and the reading of DXF files."""

import contextlib
import json
import shutil
import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

STEPS = 40
DXF_LINES = 90_000


def run(scratch):
    from tests.benchmarks.common import show_columns, simulated_files, timed_command, timed_python

    projects = {
        "demo": simulated_files(scratch, "demo")[0],
        "3300x400, schematic": simulated_files(scratch, "3300x400")[0],
        "3300x400, surveyed, on a DXF": surveyed_copy(scratch),
    }
    columns = {}
    for name, project in projects.items():
        copy = shutil.copy(project, scratch / "drawn.pitproj")
        columns[name] = json.loads(timed_python("-m", __name__, copy, scratch / "home").lines[-1])
        columns[name]["`settlement structures`"] = timed_command("structures", copy)
    show_columns("Act: median, worst", columns)
    time_dxf(scratch)


def busy_dxf(scratch):
    import ezdxf

    path = scratch / "busy.dxf"
    if not path.exists():
        rng = np.random.default_rng(0)
        document = ezdxf.new(units=6)
        for x, y, across, up in (rng.random((DXF_LINES, 4)) * (2200, 800, 8, 8)).round(3).tolist():
            document.modelspace().add_line((x, y), (x + across, y + up))
        document.saveas(path)
    return path


def surveyed_copy(scratch):
    """The large site with outlines, coordinates for every point, and a drawing near the limit of detail."""
    from settlement_gui.domain.edit import Edit
    from settlement_gui.domain.outline import Outline
    from settlement_gui.storage.project import Project
    from settlement_gui.workflows.underlay import drawing_stored, dxf_drawing
    from tests.benchmarks.common import simulated_files

    path = Path(shutil.copy(simulated_files(scratch, "3300x400")[0], scratch / "surveyed.pitproj"))
    project = Project(path)
    site = project.snapshot()
    records = []
    for number, pit in enumerate(site.pits.values()):
        corner = complex(number % 2 * 1100, number // 2 * 110)
        size = complex(pit.length_m, -pit.width_m)
        records.append(Outline.through(pit.id, corner + np.array([0, size.real, size, size.imag * 1j])))
        for point in site.points.values():
            if point.pit_id == pit.id:
                place = corner + complex(
                    point.chainage_m or 20, -10 if point.distance_m is None else point.distance_m
                )
                records.append(replace(point, x_m=place.real, y_m=place.imag))
    drawing = dxf_drawing(site, busy_dxf(scratch))
    project.apply([Edit("Survey", records), drawing_stored(drawing.underlay, drawing.data)])
    return path


def time_dxf(scratch):
    from settlement_gui.domain.jobs import Refusal
    from settlement_gui.geometry.dxf import read_dxf
    from tests.benchmarks.common import heading, seconds, show

    def attempt():
        with contextlib.suppress(Refusal):
            read_dxf(path)

    whole = busy_dxf(scratch).read_bytes()
    spoilt_at = whole.rindex(b"\n 10\n", 0, len(whole) * 9 // 10)
    first_line = whole.index(b"\n  0\nLINE\n", len(whole) // 2)
    last_line = whole.rindex(b"\n  0\nLINE\n")
    heading("DXF file", "MB", "Seconds")
    for name, data in (
        (f"{DXF_LINES:,} lines, read", whole),
        ("Cut short, refused", whole[:-9000]),
        ("Spoilt near its end, refused", whole[:spoilt_at] + b"\nspoilt" + whole[spoilt_at:]),
        ("Too many lines, refused", whole[:last_line] + whole[first_line:last_line] + whole[last_line:]),
        ("Too large, refused", whole * 10),
    ):
        path = scratch / "timed.dxf"
        path.write_bytes(data)
        show(name, round(len(data) / 1e6), seconds(attempt))


def drive(project, home, clock=time.perf_counter):
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    from settlement_gui.ui.self_test import settle
    from settlement_gui.ui.shell import Shell

    shell = Shell(home, "en")
    window = shell.window
    window.resize(1366, 740)
    window.files.open(project)
    settle(window)
    window.show_page("drawings")
    settle(window)
    page = window.pages["drawings"]
    view = page.plan.view
    found = {}

    def act(name, action, shown=view):
        times_ms = []
        for step in range(STEPS):
            start = clock()
            action(step)
            shown.repaint()
            times_ms.append(1000 * (clock() - start))
        found[name] = f"{statistics.median(times_ms):.0f} ms, {max(times_ms):.0f} ms"

    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=QPoint(100, 100))
    act("Pan the whole site", lambda step: QTest.mouseMove(view, QPoint(110 + step, 100)))
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton)
    act("Zoom in and out", lambda step: QTest.keyClicks(view, "+" if step < STEPS / 2 else "-"))
    view.fit()
    settle(window)
    act("Step a day", lambda _step: QTest.keyClick(page.plan.time.slider, Qt.Key.Key_Left))
    assert view.plan.figures.is_by_total
    page.plan.time.stop()
    page.tabs.setCurrentIndex(1)
    settle(window)
    act("Paint a section", lambda _step: None, page.section.view)
    page.tabs.setCurrentIndex(2)
    point_ids = list(window.session.site.points)
    spread = point_ids[:: len(point_ids) // (STEPS + 6)]
    act("Review six other points", lambda step: window.session.select(spread[step : step + 6]), page)
    print(json.dumps(found))
    shell.close()


if __name__ == "__main__":
    drive(*map(Path, sys.argv[1:]))
