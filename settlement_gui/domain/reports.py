"""What a project keeps for its reports: the letterhead, each item's instrument, and what has been issued."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime

from settlement_gui.domain.choices import Choice
from settlement_gui.domain.items import Item
from settlement_gui.domain.language import N_
from settlement_gui.domain.record import Record
from settlement_gui.domain.snapshot import Snapshot

_FORMAT_1_HEAD = "report/head"  # a setting that names the firm, and one instrument for the whole site
WORDING = ("verdict", "advice", "addressees")  # the fields of a brief that the engineer writes


class ReportKind(Choice):
    DAILY = "daily", N_("Daily monitoring report")
    STAGE = "stage", N_("Stage monitoring report")
    FINAL = "final", N_("Final monitoring report")
    NOTICE = "notice", N_("Alarm notice")

    @property
    def covers_a_period(self) -> bool:
        return self in (ReportKind.STAGE, ReportKind.FINAL)


@dataclass(frozen=True)
class Brief:
    """Which report is wanted. A blank choice means everything, and blank wording is drafted from the data."""

    kind: ReportKind
    first: date
    last: date
    pit_ids: tuple[int, ...] = ()
    items: tuple[Item, ...] = ()
    point_ids: tuple[int, ...] = ()  # of a notice
    number: str = ""
    verdict: str = ""  # of a notice, the first view of the cause
    advice: str = ""
    addressees: str = ""  # of a notice

    def worded(self, texts: Mapping[str, str]) -> "Brief":
        """With these texts, by the name of their field."""
        return replace(self, **texts)  # type: ignore[arg-type]

    def is_same_report(self, other: "Brief") -> bool:
        """Whether one is the other issued again, whatever its wording."""
        return self._subject == other._subject

    @property
    def _subject(self) -> tuple[object, ...]:
        return self.kind, self.first, self.last, set(self.pit_ids), set(self.items), set(self.point_ids)


@dataclass(frozen=True)
class Letterhead(Record, kind="letterhead", identity=()):
    firm: str = ""
    client: str = ""
    contractor: str = ""
    supervisor: str = ""
    designer: str = ""
    logo: str = ""  # the digest of an attached PNG
    overview: str = ""  # of the project, for stage and final reports
    basis: str = ""  # the standards and documents that the monitoring follows


PARTIES = {
    "client": N_("Client"),
    "contractor": N_("Contractor"),
    "supervisor": N_("Supervising engineer"),
    "designer": N_("Designer"),
    "firm": N_("Monitoring firm"),
}


@dataclass(frozen=True)
class Instrument(Record, kind="instrument", identity=("item",)):
    item: Item
    model: str = ""
    serial: str = ""
    calibrated_until: str = ""
    method: str = ""


@dataclass(frozen=True)
class IssuedReport(Record, kind="issued_report", identity=("at", "file_digest")):
    """Two laptops that issue under one number both keep their record."""

    at: datetime
    file_digest: str  # SHA-256, by which a copy of the file can be told from an altered one
    file: str  # its name, without the folder
    brief: Brief  # with its number, and whatever wording the engineer wrote
    figures: str  # the digest of the attached readings that it gave
    revision: int = 0
    author: str = ""

    def pit_names(self, site: Snapshot) -> list[str]:
        return [site.pits[pit_id].name for pit_id in self.brief.pit_ids if pit_id in site.pits]


def letterhead_of(site: Snapshot) -> Letterhead:
    firm = str(site.stored.get(_FORMAT_1_HEAD, {}).get("organisation", ""))
    return next(iter(site.records(Letterhead)), Letterhead(firm))


def instrument_of(site: Snapshot, item: Item) -> Instrument:
    """The one instrument of a format 1 project is a level, so it heads only the levelled items."""
    for instrument in site.records(Instrument):
        if instrument.item is item:
            return instrument
    head = site.stored.get(_FORMAT_1_HEAD, {}) if item.is_vertical and not item.is_by_depth else {}
    return Instrument(
        item, *(str(head.get(name, "")) for name in ("instrument", "instrument_number", "calibration"))
    )
