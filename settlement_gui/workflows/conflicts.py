"""What merged copies disagree on, as a table to choose from."""

from collections.abc import Sequence
from dataclasses import fields
from typing import NamedTuple

import numpy as np

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.edit import Edit, ReadingConflict, RecordConflict
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.readings import Status, time_text
from settlement_gui.domain.record import Record
from settlement_gui.domain.site import Pit, Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.domain.table import Table
from settlement_gui.workflows.editing import settled

_LONGEST_VALUE = 80  # characters
_KIND_LABELS = {
    "benchmark": N_("Benchmark"),
    "building": N_("Building"),
    "constants": N_("Instrument constants"),
    "control_value": N_("Control value"),
    "correction": N_("Correction"),
    "gauge": N_("Instrument constants"),
    "log_entry": N_("Works"),
    "outline": N_("Pit outline"),
    "setting": N_("Project settings"),
    "span": N_("Works"),
    "strut_level": N_("Strut level"),
    "underlay": N_("Drawings"),
    "walk_round": N_("Walk-round"),
}


class Version(NamedTuple):
    conflict: ReadingConflict | RecordConflict
    number: int


def versions_in_dispute(site: Snapshot) -> list[Version]:
    return [
        Version(conflict, number) for conflict in site.conflicts for number in range(len(conflict.versions))
    ]


def conflicts_table(site: Snapshot) -> Table:
    """A row for each of `versions_in_dispute`."""
    rows = []
    for conflict, number in versions_in_dispute(site):
        if isinstance(conflict, ReadingConflict):
            subject, value = _of_reading(site, conflict, number)
        else:
            subject = _subject(site, conflict.versions[number])
            value = _differences(site, conflict, number)
        stamp = conflict.stamps[number]
        rows.append((subject, value, stamp.author, stamp.at, stamp.copy or _("Not recorded")))
    return Table(_("Conflicts"), [_("What"), _("Version"), _("By"), _("Time"), _("Made in the copy")], rows)


def require_one_of_each(chosen: Sequence[Version]) -> None:
    if len({id(version.conflict) for version in chosen}) < len(chosen):
        raise Refusal(_("Choose one version of each."))


def kept(chosen: Sequence[Version], site: Snapshot) -> Edit:
    """With the readings that follow from any constant or benchmark among them."""
    from settlement_gui.workflows.surveys import with_recomputed  # slow to import

    return with_recomputed(site, *(settled(*version) for version in chosen))


def _of_reading(site: Snapshot, conflict: ReadingConflict, number: int) -> tuple[str, str]:
    key = conflict.key
    pit, item, name = site.key_of(key.point_id)
    depth = "" if key.depth_m is None else f" {key.depth_m:g} m"
    value = site.shown_sign(item) * conflict.versions.value[number]
    words = Status(conflict.versions.status[number]).label
    if not np.isnan(value):
        words = f"{value:zg} {item.unit} {words}"
    initial_m = conflict.versions.initial_level_m
    if not np.isnan(initial_m[number]) and np.nanmin(initial_m) != np.nanmax(initial_m):
        words += " · " + _("initial level {level:g} m").format(level=initial_m[number])
    return f"{name}{depth} · {item.short_label} · {pit} · {time_text(key.time)}", words


def _subject(site: Snapshot, record: Record) -> str:
    if isinstance(record, Pit | Point):
        return (site.pits.get(record.id) or site.points.get(record.id) or record).name
    known_by = [getattr(record, name) for name in (*record.IDENTITY, *record.LATER_IDENTITY)]
    kind = _(_KIND_LABELS[record.KIND]) if record.KIND in _KIND_LABELS else ""
    return " · ".join(filter(None, [kind, *(_in_words(site, value) for value in known_by if value)]))


def _differences(site: Snapshot, conflict: RecordConflict, number: int) -> str:
    differences = []
    for field in fields(conflict.versions[number]):  # type: ignore[arg-type]
        values = [getattr(version, field.name) for version in conflict.versions]
        if any(value != values[0] for value in values):
            differences.append(f"{field.name.removesuffix('_id')} = {_in_words(site, values[number])}")
    return "; ".join(differences)


def _in_words(site: Snapshot, value: object) -> str:
    if isinstance(value, int) and (place := site.points.get(value) or site.pits.get(value)):
        return place.name
    if isinstance(value, Choice):
        return value.label
    return "—" if value is None else str(value)[:_LONGEST_VALUE]
