from dataclasses import replace
from datetime import datetime

import pytest

from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.site import PointKey
from settlement_gui.domain.survey import constants_of
from settlement_gui.storage.project import Project
from settlement_gui.workflows import surveys
from tests.field.instruments import table
from tests.sites import PIT, point


def said(taken):
    return " | ".join(finding.text for finding in taken.findings)


class Crew:
    """Takes raw files into a project, and corrects its constants."""

    def __init__(self, project, folder):
        self.project = project
        self.folder = folder

    @property
    def site(self):
        return self.project.snapshot()

    def point(self, name, item=None):
        if item:
            return self.site.points_by_key[PointKey(PIT.name, item, name)]
        return next(held for held in self.site.points.values() if held.name == name)

    def add(self, name, item=Item.GROUND, **constants):
        self.project.apply([Edit("Add", [PIT, point(name, item)])])
        if constants:
            self.calibrate(name, **constants)

    def change(self, edit):
        return self.project.apply([surveys.with_recomputed(self.site, edit)])

    def calibrate(self, name, **constants):
        return self.change(Edit("Set", [replace(constants_of(self.site, self.point(name).id), **constants)]))

    def take(self, path, day=None, **asked):
        choices = surveys.Asked(date=day and datetime(2021, 6, day), **asked)
        (taken,) = surveys.take(self.project, [surveys.open_raw(path)], [], choices)
        if taken.edit:
            self.change(taken.edit)
        return taken

    def take_rows(self, columns, *rows, **asked):
        """Each row starts with its point and its day of June."""
        lines = [["A", name, f"2021-06-{day:02}", *figures] for name, day, *figures in rows]
        return self.take(table(self.folder / "raw.csv", f"pit,point,time,{columns}", *lines), **asked)

    def readings(self, name, item=None):
        return self.site.readings_of(self.point(name, item).id)

    def values(self, name, item=None):
        return self.readings(name, item).value.tolist()

    def copy(self):
        self.project.save_copy(self.folder / "laptop.pitproj")
        return Crew(Project(self.folder / "laptop.pitproj"), self.folder)


@pytest.fixture
def crew(tmp_path):
    return Crew(Project.create(tmp_path / "site.pitproj"), tmp_path)
