"""A simulated site whose true values are known, reported as badly as real sites are.

It keeps its own account of what has been reported, and uses none of the product's rules.
"""

import csv
import random
import shutil

from settlement_gui.alerts.provisional import WaitingReport
from settlement_gui.domain.items import Item
from settlement_gui.domain.site import PointKey
from settlement_gui.importing.choices import Choices, Request
from settlement_gui.storage.project import Project
from settlement_gui.workflows import editing
from settlement_gui.workflows.importing import preview
from settlement_gui.workflows.monitor import Monitor, record
from tests.sites import day

DAYS = 14
LOST = "DB1-1"
NEW = "DB9-9"  # replaces the lost point, and is reported from zero
LOST_ON = 6
NAMES = [f"DB{section}-{place}" for section in (1, 2) for place in range(1, 5)]

HOLE = "CX1"
HOLE_LIMIT_MM = 25
HOLE_SHAPE = {2: 0.3, 4: 0.6, 6: 1.0, 8: 0.8}  # by depth, the share of the greatest deflection

REPORT_FATES = [*["on time"] * 4, "late", "late", "waits", "waits", "missing", "laptop", "reissued"]
CELL_FATES = [*["read"] * 12, "left out", "covered", "marked", "garbled"]


class ReportedSite:
    def __init__(self, settlement, folder, seed):
        self.run = settlement
        self.folder = folder
        self.rng = random.Random(seed)
        self.office = folder / "office.pitproj"
        self.true_mm = {name: self._settling() for name in [*NAMES, HOLE]}
        self.reported = {}  # the true total behind each cell that has arrived, by name and day
        self.hole_mm = {}  # the latest that was reported, by depth
        self.levels = []  # the point if it is one's own, and where yellow starts
        self.late_days = []
        self.waiting = []  # files in the watched folder
        self.is_linked = False
        self.files = 0

    def _settling(self):
        start = self.rng.uniform(4, 12)
        pace = self.rng.uniform(0.1, 0.7)
        jump_on = self.rng.randrange(DAYS)
        return [
            -round(start + pace * days + 5 * (days >= jump_on) + self.rng.gauss(0, 0.1), 1)
            for days in range(DAYS)
        ]

    def live_through(self, today):
        if today == 0:
            self._import(self._report(0, is_clean=True))
            self._read_the_hole(0, deepest_m=8)
            self._set_limit(None, 0)
            self.run("limits", self.office, "--item", "wall_deflection", "--total", HOLE_LIMIT_MM)
            return
        self._deliver(today, self.rng.choice(REPORT_FATES))
        if self.late_days and self.rng.random() < 0.3:
            self._import(self._report(self.late_days.pop(0)))
        if self.waiting and self.rng.random() < 0.3:
            self._import(self.waiting.pop(0))
        if self.rng.random() < 0.5:
            self._read_the_hole(today, deepest_m=self.rng.choice([4, 8]))
        if self.rng.random() < 0.2:
            self._set_limit(self.rng.choice([None, *NAMES[1:]]), today)
        self._link()
        self._watch()

    def _deliver(self, days, fate):
        if fate == "on time":
            self._import(self._report(days))
        elif fate == "late":
            self.late_days.append(days)
        elif fate == "waits":
            self.waiting.append(self._report(days))
        elif fate == "reissued":
            self._import(self._report(days, is_understated=True))
            self._import(self._report(days, is_clean=True))
        elif fate == "laptop":
            self._deliver_on_a_laptop(days)

    def _deliver_on_a_laptop(self, days):
        laptop = shutil.copy(self.office, self.folder / "laptop.pitproj")
        if self.rng.random() < 0.5:  # the office has its own, milder version, and the two will conflict
            self._import(self._report(days, is_clean=True, is_understated=True))
        self._import(self._report(days, is_clean=True), laptop)
        self.run("merge", self.office, laptop)

    def _report(self, days, is_clean=False, is_understated=False):
        understated = self.rng.choice(NAMES[1:]) if is_understated else None
        rows = []
        for name in NAMES:
            total = self.true_mm[name][days] / (2 if name == understated else 1)
            is_replaced = name == LOST and days >= LOST_ON
            if is_replaced:
                total = round(total - self.true_mm[LOST][LOST_ON - 1], 1)
            written_name = NEW if is_replaced else name
            cells = {"read": total, "covered": "遮挡", "marked": f"↓{-total}", "garbled": f"{total}.?x"}
            fate = "read" if is_clean else self.rng.choice(CELL_FATES)
            if fate != "left out":
                rows.append([written_name, cells[fate]])
            if fate not in ("left out", "covered"):
                self.reported[written_name, days] = total
        return self._file("地表沉降监测日报表", days, ["点号", "累计变化量(mm)"], rows)

    def _read_the_hole(self, days, deepest_m):
        greatest_mm = -self.true_mm[HOLE][days]
        read = {
            depth_m: round(share * greatest_mm, 2)
            for depth_m, share in HOLE_SHAPE.items()
            if depth_m <= deepest_m
        }
        self.hole_mm |= read
        rows = [[depth_m, read.get(depth_m, "/")] for depth_m in HOLE_SHAPE]
        self._import(
            self._file(f"深层水平位移监测日报表 孔号：{HOLE}", days, ["深度(m)", "累计位移(mm)"], rows)
        )

    def _file(self, title, days, headings, rows):
        self.files += 1
        path = self.folder / f"report-{self.files}.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([[title], [f"监测日期：{day(days)}"], headings, *rows])
        return path

    def _import(self, path, project=None):
        self.run("import", project or self.office, path, "--pit", "A", "--down", "negative")

    def _set_limit(self, name, days):
        red = self.rng.choice([18, 20, 24])
        has_levels = self.rng.random() < 0.5
        amounts = ["--levels", red - 8, red - 4, red] if has_levels else ["--total", red]
        scope = ["--point", name] if name else []
        self.run("limits", self.office, "--item", "ground", *amounts, *scope, "--from", day(days))
        self.levels.append((name, red - 8 if has_levels else 0.7 * red))

    def _link(self):
        if self.is_linked:
            return
        project = Project(self.office)
        site = project.snapshot()
        if new := site.points_by_key.get(PointKey("A", Item.GROUND, NEW)):
            lost = site.points_by_key[PointKey("A", Item.GROUND, LOST)]
            project.apply([editing.replacement(site, lost, new, "Dug out", "engineer")])
            self.is_linked = True

    def _watch(self):
        """As the office's window does, while any report waits."""
        if not self.waiting:
            return
        project = Project(self.office)
        request = Request(Choices(pit="A", down_sign=-1))
        proposals = preview(project, dict.fromkeys(self.waiting, request)).proposals
        monitor = Monitor()
        monitor.waiting = [WaitingReport(proposal.path.name, proposal.edit) for proposal in proposals]
        record(project, monitor.measure(project.snapshot()))

    def _latest_mm(self, name):
        days = [days for known, days in self.reported if known == name]
        return self.reported[name, max(days)] if days else 0

    def past_a_level(self):
        """The points whose latest reported total has reached the yellow level that is now in force."""
        totals = {name: self._latest_mm(name) for name in NAMES}
        if self.is_linked:
            totals[NEW] = self._latest_mm(NEW) + totals[LOST]
        past = {name for name, total in totals.items() if abs(total) >= self._yellow_mm(name) + 1e-6}
        if max(self.hole_mm.values()) >= 0.7 * HOLE_LIMIT_MM:
            past.add(HOLE)
        return past

    def _yellow_mm(self, name):
        own = [yellow for scope, yellow in self.levels if scope == name]
        return (own or [yellow for scope, yellow in self.levels if scope is None])[-1]
