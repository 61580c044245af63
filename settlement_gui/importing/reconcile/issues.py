"""The files that a project has imported: whether one comes again, and which of two issues was saved later."""

import hashlib
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec import Struct

from settlement_gui.domain.readings import Readings
from settlement_gui.domain.settings import Setting
from settlement_gui.importing.choices import Request
from settlement_gui.importing.places import Flags
from settlement_gui.importing.report import Report

_ISSUE = "issue/"
_POINTS = "points/"  # a set of points is stored once, as each day's report has the same
_KEY_LENGTH = 24
_PLAIN = Request()


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_KEY_LENGTH]


def import_mark(digest: str, request: Request) -> str:
    return "imported/" + _hash(digest + request.wording)


def import_marks(report: Report) -> list[Setting]:
    """Importing a file again with other choices corrects it. With the same, or with none, it says nothing new."""
    is_whole = all(extract.is_wanted for extract in report.extracts) and not report.request.only_sheets
    requests = [report.request, _PLAIN] if is_whole else [report.request]
    return [Setting(mark, True) for mark in {import_mark(report.digest, request) for request in requests}]


def issue_settings(report: Report, point_ids: frozenset[int], first: int, last: int) -> list[Setting]:
    """When the file was saved, and which readings it speaks for. The times are in seconds from 1970."""
    points = _points_setting(point_ids)
    key = points.name.removeprefix(_POINTS)
    issue = {"saved": list(report.saved_at), "first": first, "last": last, "points": key}
    return [Setting(_ISSUE + report.digest[:_KEY_LENGTH], issue), points]


@lru_cache(maxsize=8)
def _points_setting(point_ids: frozenset[int]) -> Setting:
    points = sorted(point_ids)
    return Setting(_POINTS + _hash(str(points)), points)


class Issues(Struct, frozen=True):
    stored: Mapping[str, Any]  # the project's settings
    report: Report

    def are_superseded(self, readings: Readings) -> Flags:
        """Which of these a file that was saved later has spoken for."""
        found = np.zeros(len(readings), bool)
        seconds = readings.time.view(np.int64)
        own = _ISSUE + self.report.digest[:_KEY_LENGTH]
        for name, issue in self.stored.items():
            if name.startswith(_ISSUE) and name != own and tuple(issue["saved"]) > self.report.saved_at:
                is_within = (seconds >= issue["first"]) & (seconds <= issue["last"])
                if is_within.any():
                    found |= is_within & np.isin(
                        readings.point_id, self.stored.get(_POINTS + issue["points"], [])
                    )
        return found
