"""The daily walk-round (GB 50497, appendix G): what was seen, by whom, and its photos."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.language import N_, _
from settlement_gui.domain.record import Record

if TYPE_CHECKING:
    from settlement_gui.domain.snapshot import Snapshot


class CheckGroup(Choice):
    SUPPORTS = "supports", N_("Retaining structure")
    WORKS = "works", N_("Construction work")
    SURROUNDINGS = "surroundings", N_("Surroundings")
    INSTRUMENTS = "instruments", N_("Monitoring installations")


class Result(Choice):
    """Worst first. Seeing danger is an alarm in itself (GB 50497, 8.0.9)."""

    DANGER = "danger", N_("Danger")
    ABNORMAL = "abnormal", N_("Abnormal")
    NORMAL = "normal", N_("Normal")
    NOT_APPLICABLE = "not_applicable", N_("Not applicable")


class Check(NamedTuple):
    """One line of the form."""

    key: str  # stored in project files
    group: CheckGroup
    wording: str

    @property
    def label(self) -> str:
        return _(self.wording)


CHECKS = (
    Check("workmanship", CheckGroup.SUPPORTS, N_("Workmanship of the supports")),
    Check("support_cracks", CheckGroup.SUPPORTS, N_("Cracks in capping beam, struts or walings")),
    Check("support_distortion", CheckGroup.SUPPORTS, N_("Their continuity and distortion")),
    Check("waling_contact", CheckGroup.SUPPORTS, N_("Walings' contact and struts' restraints")),
    Check("anchor_plates", CheckGroup.SUPPORTS, N_("Anchor plates")),
    Check("columns", CheckGroup.SUPPORTS, N_("Columns leaning or moving")),
    Check("cut_off_wall", CheckGroup.SUPPORTS, N_("Cut-off wall cracked or leaking")),
    Check("inflow", CheckGroup.SUPPORTS, N_("Inflow of soil, running sand or piping")),
    Check("facing", CheckGroup.SUPPORTS, N_("Facing cracked or falling")),
    Check("ground_as_found", CheckGroup.WORKS, N_("Ground unlike the investigation's")),
    Check("dig_size", CheckGroup.WORKS, N_("Length and thickness of each dig")),
    Check("faces_sealed", CheckGroup.WORKS, N_("Faces sealed promptly")),
    Check("supports_on_time", CheckGroup.WORKS, N_("Struts and anchors on time")),
    Check("drainage", CheckGroup.WORKS, N_("Drainage and ponding")),
    Check("dewatering", CheckGroup.WORKS, N_("Dewatering plant")),
    Check("surcharge", CheckGroup.WORKS, N_("Surcharge beside the pit")),
    Check("blasting", CheckGroup.WORKS, N_("Rock loosened by blasting")),
    Check("rock_shoulder", CheckGroup.WORKS, N_("Damage to a rock shoulder")),
    Check("pipes", CheckGroup.SURROUNDINGS, N_("Broken or leaking pipes")),
    Check("behind_wall", CheckGroup.SURROUNDINGS, N_("Sinking, cracks or slip behind the wall")),
    Check("building_cracks", CheckGroup.SURROUNDINGS, N_("Cracks in buildings")),
    Check("roads", CheckGroup.SURROUNDINGS, N_("Cracks or sinking in roads")),
    Check("neighbouring_works", CheckGroup.SURROUNDINGS, N_("Neighbouring works")),
    Check("connected_water", CheckGroup.SURROUNDINGS, N_("Levels of connected water")),
    Check("marks", CheckGroup.INSTRUMENTS, N_("Benchmarks and points")),
    Check("sensors", CheckGroup.INSTRUMENTS, N_("Sensors and cables")),
    Check("observing", CheckGroup.INSTRUMENTS, N_("Conditions for observing")),
)
_CHECKS_BY_KEY = {check.key: check for check in CHECKS}


@dataclass(frozen=True)
class WalkRound(Record, kind="walk_round", identity=("pit_id", "day"), credits=("inspector", "summary")):
    """A line with no sighting, and not among `not_applicable`, was found normal."""

    pit_id: int
    day: date
    inspector: str = ""
    summary: str = ""
    not_applicable: tuple[str, ...] = ()  # keys of checks


@dataclass(frozen=True)
class Sighting(Record, kind="sighting", identity=("pit_id", "day", "check", "result"), credits=("remark",)):
    """A line worth a remark. Its result is part of its identity, so that no merge can lose a danger."""

    pit_id: int
    day: date
    check: str
    result: Result
    remark: str = ""
    near_point_id: int | None = None  # the point whose alarm a danger raises

    @property
    def reason(self) -> str:
        check = _CHECKS_BY_KEY.get(self.check)
        what = check.label if check else self.check
        return _("Danger seen on the walk-round: {what}. {remark}").format(what=what, remark=self.remark)


@dataclass(frozen=True)
class Photo(Record, kind="photo", identity=("pit_id", "day", "digest"), credits=("caption",)):
    pit_id: int
    day: date
    digest: str  # of the attached JPEG
    caption: str = ""


class WalkLine(NamedTuple):
    check: Check
    result: Result
    remark: str = ""
    near_point_id: int | None = None


@dataclass(frozen=True)
class Walk:
    """One pit's round on one day, as its form shows it."""

    pit_id: int
    day: date
    inspector: str
    summary: str
    lines: tuple[WalkLine, ...]
    photos: tuple[Photo, ...] = ()


def walk_on(site: Snapshot, pit_id: int, day: date) -> Walk | None:
    def of_the_day(record: WalkRound | Sighting | Photo) -> bool:
        return record.pit_id == pit_id and record.day == day

    walk_round = next(filter(of_the_day, site.records(WalkRound)), None)
    if not walk_round:
        return None
    sightings = sorted(filter(of_the_day, site.records(Sighting)), key=lambda seen: seen.result.rank)
    lines = tuple(_line(check, walk_round, sightings) for check in CHECKS)
    photos = tuple(filter(of_the_day, site.records(Photo)))
    return Walk(pit_id, day, walk_round.inspector, walk_round.summary, lines, photos)


def _line(check: Check, walk_round: WalkRound, worst_first: list[Sighting]) -> WalkLine:
    seen = [sighting for sighting in worst_first if sighting.check == check.key]
    if seen:
        remark = "; ".join(dict.fromkeys(sighting.remark for sighting in seen if sighting.remark))
        return WalkLine(check, seen[0].result, remark, seen[0].near_point_id)
    if check.key in walk_round.not_applicable:
        return WalkLine(check, Result.NOT_APPLICABLE)
    return WalkLine(check, Result.NORMAL)


def last_walk_day(site: Snapshot, pit_id: int, day: date) -> date | None:
    """Of the pit's latest round up to that day."""
    days = (walk.day for walk in site.records(WalkRound) if walk.pit_id == pit_id and walk.day <= day)
    return max(days, default=None)


def dangers(site: Snapshot, day: date) -> list[Sighting]:
    """Every danger seen up to that day, oldest first."""
    seen = (
        sighting
        for sighting in site.records(Sighting)
        if sighting.result is Result.DANGER and sighting.day <= day
    )
    return sorted(seen, key=lambda sighting: (sighting.day, sighting.check))


def is_standing(site: Snapshot, danger: Sighting, day: date) -> bool:
    """Whether no round since has looked again. One that still sees the danger has a sighting of its own."""
    return danger.day >= (last_walk_day(site, danger.pit_id, day) or danger.day)
