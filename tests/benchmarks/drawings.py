"""The plan at 3,300 points, in ms from an act to its painted frame; and the reading of DXF files."""

import contextlib
import json
import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

STEPS = 40
DXF_LINES = 90_000


def run(scratch):
    from tests.benchmarks.common import heading, show, simulated_files, timed_python

    found = {}
    sizes = {"demo": "demo", "3300x400": "3300x400, schematic", "surveyed": "3300x400, surveyed, on a DXF"}
    for size in sizes:
        project = surveyed_copy(scratch) if size == "surveyed" else simulated_files(scratch, size)[0]
        _taken, _peak_mb, lines = timed_python("-m", __name__, project, scratch / "home")
        cells = json.loads(lines[-1])
        cells["`settlement structures`"] = (
            f"{timed_python('-m', 'settlement_gui.cli', 'structures', project)[0]:.1f} s"
        )
        for name, cell in cells.items():
            found.setdefault(name, []).append(cell)
    heading("Act: median, worst", *sizes.values())
    for name, cells in found.items():
        show(name, *cells)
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
    import shutil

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
    heading("DXF file", "MB", "Seconds")
    for name, data in (
        (f"{DXF_LINES:,} lines, read", whole),
        ("Cut short, refused", whole[:-9000]),
        ("Spoilt near its end, refused", whole[:spoilt_at] + b"\nspoilt" + whole[spoilt_at:]),
        ("Too large, refused", whole * 10),
    ):
        path = scratch / "timed.dxf"
        path.write_bytes(data)
        show(name, round(len(data) / 1e6), seconds(attempt))


def drive(project, home, clock=time.perf_counter):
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
    slider = page.plan.time.slider
    found = {}

    def act(name, action, shown=view):
        times_ms = []
        for step in range(STEPS):
            start = clock()
            action(step)
            shown.repaint()
            times_ms.append(1000 * (clock() - start))
        found[name] = f"{statistics.median(times_ms):.0f} ms, {max(times_ms):.0f} ms"

    act("Pan the whole site", lambda step: view.look_through(view.frame.shifted(3 * (-1) ** step)))
    act("Zoom in", lambda _step: view.look_through(view.frame.zoomed(1.1, view.frame.middle)))
    view.fit()
    act("Step a day", lambda _step: slider.setValue(slider.value() - 1))
    page.plan.time.stop()
    page.tabs.setCurrentIndex(1)
    settle(window)
    act("Paint a section", lambda _step: None, page.section.view)
    print(json.dumps(found))
    shell.close()


if __name__ == "__main__":
    drive(*map(Path, sys.argv[1:]))
