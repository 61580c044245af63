"""Sorts a table's rows into surveys, with one observation for each point, time, depth and gauge."""

from collections import Counter

import numpy as np

from settlement_gui.domain.language import _, listed
from settlement_gui.domain.readings import Status, time_text
from settlement_gui.domain.survey import Method
from settlement_gui.field.draft import Draft
from settlement_gui.field.observations import Observations, spans_of
from settlement_gui.field.raw import Raw
from settlement_gui.field.raw_tables import RawTable

_PARTS = {Method.PROBE: ["depth_m"], Method.GAUGE: ["gauge"]}  # what tells one survey's rows apart
_LONGEST_PAUSE = np.timedelta64(30, "m")  # between two depths of a hole, or two gauges of a strut


def sifted(draft: Draft, raw: Raw, table: RawTable, method: Method, rows: Observations) -> Observations:
    """By point and time."""
    key = ["point_id", "time", *_PARTS.get(method, [])]
    if table.hidden_rows:
        rows = _without_hidden_rivals(draft, raw, table, key, rows)
    if method is Method.GAUGE:
        _number_gauges(draft, raw, rows)
    for part in _PARTS.get(method, []):
        rows = _timed_by_survey(part, rows)
    return _without_repeats(draft, raw, key, rows)


def _without_hidden_rivals(
    draft: Draft, raw: Raw, table: RawTable, key: list[str], rows: Observations
) -> Observations:
    """A figure that can be seen beats a hidden one. A hidden one with no rival is read, and mentioned."""
    is_hidden = np.isin(rows["row"] - 1, list(table.hidden_rows))
    seen = set(rows[key][~is_hidden & (rows["status"] == Status.OK)].tolist())
    is_beaten = is_hidden & np.array([place in seen for place in rows[key].tolist()], bool)
    draft.leave_out(raw, rows["row"][is_beaten].tolist(), _("They are hidden, and other rows replace them."))
    if read := np.unique(rows["row"][is_hidden & ~is_beaten]).tolist():
        draft.say(
            "note", raw, _("Rows {rows} are hidden, and were read.").format(rows=listed(list(map(str, read))))
        )
    return rows[~is_beaten]


def _number_gauges(draft: Draft, raw: Raw, rows: Observations) -> None:
    """Several rows of one strut and time, with no gauge named, are its gauges in order."""
    nameless = np.flatnonzero((rows["gauge"] == "") & (rows["status"] != Status.NOT_MEASURED))
    surveys = rows[["point_id", "time"]][nameless].tolist()
    counts = Counter(surveys)
    so_far: Counter[tuple[int, object]] = Counter()
    for place, survey in zip(nameless.tolist(), surveys, strict=True):
        if counts[survey] > 1:
            so_far[survey] += 1
            rows["gauge"][place] = str(so_far[survey])
    if names := sorted({draft.names.points[point_id].name for point_id, _time in so_far}):
        message = _("Rows of one time that name no gauge are averaged, as several gauges of: {names}.")
        draft.say("warning", raw, message.format(names=listed(names)))


def _timed_by_survey(part: str, rows: Observations) -> Observations:
    """A readout stamps each depth or gauge as it is read. They are one survey, as of the first, until one repeats."""
    rows = rows[np.lexsort([rows["time"], rows["point_id"]])]
    spans = spans_of(rows["point_id"], rows["time"])
    firsts = rows[[span.start for span in spans]]
    may_go_on = (np.diff(firsts["point_id"]) == 0) & (np.diff(firsts["time"]) <= _LONGEST_PAUSE)
    start = 0
    for place in np.flatnonzero(may_go_on).tolist():
        before, span = spans[place : place + 2]
        if (
            rows["time"][start] != rows["time"][before.start]
            or rows["point_id"][start] != firsts["point_id"][place]
        ):
            start = before.start
        if set(rows[part][span].tolist()).isdisjoint(rows[part][start : span.start].tolist()):
            rows["time"][span] = rows["time"][start]
    return rows


def _without_repeats(draft: Draft, raw: Raw, key: list[str], rows: Observations) -> Observations:
    """Rows that give one thing two values are unreadable, since neither is known to be the right one."""
    rows = rows[np.lexsort([rows["status"], *(rows[name] for name in reversed(key))])]
    spans = spans_of(*(rows[name] for name in key))
    figures = [name for name in rows.dtype.names or () if rows.dtype[name] == np.float64]
    torn = []
    for span in spans if len(spans) < len(rows) else ():
        read = rows[span][rows["status"][span] == Status.OK]
        if len(read) > 1 and any(len(np.unique(read[name])) > 1 for name in figures):
            rows["status"][span.start] = Status.UNREADABLE
            point = draft.names.points[int(read["point_id"][0])]
            torn.append(f"{point.name} {time_text(read['time'][0].item())}")
    if torn:
        message = _("The table gives two different values for: {names}.")
        draft.say("left_out", raw, message.format(names=listed(list(dict.fromkeys(torn)))))
    return rows[[span.start for span in spans]]
