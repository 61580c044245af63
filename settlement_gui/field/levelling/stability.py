"""Whether the benchmarks that a survey joins still agree with one another."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from settlement_gui.field.levelling.network import Rises, adjust, groups_of
from settlement_gui.field.levelling.standards import Standard


class Stability(NamedTuple):
    mark: int
    against: int  # the benchmark that is taken as steady
    moved_mm: float
    allowed_mm: float
    is_steady: bool
    is_proven_moved: bool  # most others agree, and the survey closes on itself


def stabilities(
    rises: Rises, mark_count: int, benchmarks_m: Mapping[int, float], standard: Standard
) -> list[Stability]:
    """Each benchmark against the one of median movement among those that it is joined to."""
    if len(benchmarks_m) < 2:
        return []
    groups = groups_of(rises, mark_count)
    joined = defaultdict(list)
    for mark in benchmarks_m:
        joined[groups[mark]].append(mark)
    families = [marks for marks in joined.values() if len(marks) > 1]
    if not families:
        return []
    trial = adjust(rises, mark_count, {marks[0]: benchmarks_m[marks[0]] for marks in families})
    anchors = [
        sorted(marks, key=lambda mark: trial.height_m[mark] - benchmarks_m[mark])[(len(marks) - 1) // 2]
        if len(marks) > 2
        else marks[0]
        for marks in families
    ]
    free = adjust(rises, mark_count, {anchor: benchmarks_m[anchor] for anchor in anchors})
    is_closed = np.abs(free.misclosure_mm) <= standard.closure_mm * np.sqrt(free.loop_variance)
    found = []
    for anchor, marks in zip(anchors, families, strict=True):
        moved_mm = {mark: float(free.height_m[mark] - benchmarks_m[mark]) * 1000 for mark in marks}
        steady = {mark for mark in marks if standard.allows(moved_mm[mark], free.cofactor[mark])}
        for mark in marks:
            is_checked = is_closed[(rises.start == mark) | (rises.end == mark)].all()
            is_proven = mark not in steady and 2 * len(steady) > len(marks) and bool(is_checked)
            allowed_mm = standard.allowed_mm(free.cofactor[mark])
            if mark != anchor:
                found.append(Stability(mark, anchor, moved_mm[mark], allowed_mm, mark in steady, is_proven))
    return found
