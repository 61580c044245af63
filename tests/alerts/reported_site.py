"""A simulated site whose true values are known, reported as badly as real sites are.

It keeps its own account of what has been reported, and uses none of the product's rules.
"""

import csv
import random
import shutil

from settlement_gui.domain.items import Item
from settlement_gui.domain.site import PointKey
from settlement_gui.storage.project import Project
from settlement_gui.workflows import editing
from tests.sites import day

DAYS = 14
LOST = "DB1-1"
NEW = "DB9-9"  # replaces the lost point, and is reported from zero
LOST_ON = 6
NAMES = [f"DB{section}-{place}" for section in (1, 2) for place in range(1, 5)]


class ReportedSite:
    def __init__(self, settlement, folder, seed):
        self.run = settlement
        self.folder = folder
        self.rng = random.Random(seed)
        self.office = folder / "office.pitproj"
        self.true_mm = {name: self._settling() for name in NAMES}
        self.reported = {}  # the true total behind each cell that has arrived, by name and day
        self.levels = []  # the day, the point if it is one's own, and where yellow starts
        self.late_days = []
        self.is_linked = False
        self.files = 0

    def _settling(self):
        start = self.rng.uniform(4, 12)
        pace = self.rng.uniform(0.1, 0.7)
        jump_on = self.rng.randrange(2 * DAYS)
        return [
            -round(start + pace * days + 5 * (days >= jump_on) + self.rng.gauss(0, 0.1), 1)
            for days in range(DAYS)
        ]

    def live_through(self, today):
        if today == 0:
            self._deliver(0, self.office, is_clean=True)
            self._set_limit(None, 0)
            return
        fate = self.rng.choice(["on time"] * 4 + ["late", "late", "missing", "laptop", "reissued"])
        if fate == "late":
            self.late_days.append(today)
        elif fate == "laptop":
            self._deliver_on_a_laptop(today)
        elif fate != "missing":
            self._deliver(
                today, self.office, understated=self.rng.choice(NAMES[1:]) if fate == "reissued" else None
            )
        if fate == "reissued":
            self._deliver(today, self.office, is_clean=True)
        if self.late_days and self.rng.random() < 0.3:
            self._deliver(self.late_days.pop(0), self.office)
        if self.rng.random() < 0.2:
            self._set_limit(self.rng.choice([None, *NAMES[1:]]), today)
        self._link()

    def _deliver(self, days, project, is_clean=False, understated=None):
        cells = {}
        totals = {}
        for true_name in NAMES:
            is_replaced = true_name == LOST and days >= LOST_ON
            name = NEW if is_replaced else true_name
            total = self.true_mm[true_name][days] / (2 if name == understated else 1)
            written = round(total - self.true_mm[LOST][LOST_ON - 1], 1) if is_replaced else total
            fate = (
                "read"
                if is_clean
                else self.rng.choice(["read"] * 12 + ["left out", "covered", "marked", "garbled"])
            )
            if fate != "left out":
                cells[name] = {
                    "read": written,
                    "covered": "遮挡",
                    "marked": f"↓{-written}",
                    "garbled": f"{written}.?x",
                }[fate]
            if fate not in ("left out", "covered"):
                totals[name, days] = written
        self.files += 1
        path = self.folder / f"report-{self.files}.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            head = [["地表沉降监测日报表"], [f"监测日期：{day(days)}"], ["点号", "累计变化量(mm)"]]
            csv.writer(file).writerows([*head, *cells.items()])
        self.run("import", project, path, "--pit", "A", "--down", "negative")
        self.reported |= totals

    def _deliver_on_a_laptop(self, days):
        laptop = shutil.copy(self.office, self.folder / "laptop.pitproj")
        self._deliver(days, laptop, is_clean=True)
        true_totals = dict(self.reported)
        if self.rng.random() < 0.5:  # the office has its own, milder version, and the two will conflict
            self._deliver(days, self.office, is_clean=True, understated=self.rng.choice(NAMES[1:]))
        self.run("merge", self.office, laptop)
        self.reported = true_totals

    def _set_limit(self, name, days):
        red = self.rng.choice([18, 20, 24])
        has_levels = self.rng.random() < 0.5
        amounts = ["--levels", red - 8, red - 4, red] if has_levels else ["--total", red]
        scope = ["--point", name] if name else []
        self.run("limits", self.office, "--item", "ground", *amounts, *scope, "--from", day(days))
        self.levels.append((days, name, red - 8 if has_levels else 0.7 * red))

    def _link(self):
        project = Project(self.office)
        site = project.snapshot()
        lost, new = (site.points_by_key.get(PointKey("A", Item.GROUND, name)) for name in (LOST, NEW))
        if new and not self.is_linked:
            project.apply([editing.replacement(site, lost, new, "Dug out", "engineer")])
            self.is_linked = True

    @property
    def last_day(self):
        return max(days for _name, days in self.reported)

    def _latest_mm(self, name):
        days = [days for known, days in self.reported if known == name]
        return self.reported[name, max(days)] if days else 0

    def past_a_level(self):
        """The points whose latest reported total has reached the yellow level that is now in force."""
        totals = {name: self._latest_mm(name) for name in NAMES}
        if self.is_linked:
            totals[NEW] = self._latest_mm(NEW) + totals[LOST]
        return {name for name, total in totals.items() if abs(total) >= self._yellow_mm(name) + 1e-6}

    def _yellow_mm(self, name):
        own = [yellow for _days, scope, yellow in self.levels if scope == name]
        return (own or [yellow for _days, scope, yellow in self.levels if scope is None])[-1]
