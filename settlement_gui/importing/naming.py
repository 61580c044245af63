"""Decides the item, the pit and the point that each label in a file stands for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _
from settlement_gui.domain.site import Pit, Point, PointKey, identity
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.dates import stamp_of
from settlement_gui.importing.findings import Question
from settlement_gui.importing.observations import Label
from settlement_gui.importing.report import Extract
from settlement_gui.importing.site_workbook import item_named
from settlement_gui.importing.text import clean_name, likeness, spelling
from settlement_gui.importing.vocabulary import WORDS, folded, item_hinted_by, items_in, pattern, says


class Register:
    """The project's pits and points, and those that this import has added so far."""

    def __init__(self, site: Snapshot) -> None:
        self._site = site
        self.pits = dict(site.pits)
        self.points = dict(site.points)
        self._by_spelling: dict[str, tuple[Point, ...]] = {}
        for point in site.points.values():
            self._index(point)

    def copy(self) -> "Register":
        twin = Register(Snapshot())
        twin._site, twin.pits, twin.points, twin._by_spelling = (
            self._site,
            dict(self.pits),
            dict(self.points),
            dict(self._by_spelling),
        )
        return twin

    def _index(self, point: Point) -> None:
        self._by_spelling[spelling(point.name)] = (*self.named(point.name), point)

    def forget(self, point_id: int) -> None:
        name = self.points.pop(point_id).name
        self._by_spelling[spelling(name)] = tuple(point for point in self.named(name) if point.id != point_id)

    def named(self, name: str) -> tuple[Point, ...]:
        """The points of any pit and item that go by this name."""
        return self._by_spelling.get(spelling(name), ())

    def known_pit(self, name: str) -> Pit | None:
        """By its name now, or by the one that it was created with."""
        alike = [pit for pit in self.pits.values() if spelling(pit.name) == spelling(name)]
        return (
            next((pit for pit in alike if pit.name == name), alike[0])
            if alike
            else self.pits.get(identity(name, 0))
        )

    def pit(self, name: str) -> Pit:
        pit = self.known_pit(name) or self._site.pit_named(name)
        return self.pits.setdefault(pit.id, pit)

    def point(self, pit: Pit, item: Item, name: str) -> Point:
        """Reports go on using a point's first name after it is renamed or moved."""
        alike = [point for point in self.named(name) if point.pit_id == pit.id and point.item is item]
        if alike:
            return self.points[next((point for point in alike if point.name == name), alike[0]).id]
        if (renamed := self.points.get(identity(pit.name, item, name, 0))) and renamed.item is item:
            return renamed
        point = replace(self._site.point_named(PointKey(pit.name, item, name)), pit_id=pit.id)
        self.points[point.id] = point
        self._index(point)
        return point


def near_misses(new: Iterable[Point], absent: Iterable[Point]) -> list[tuple[str, str]]:
    """New names that resemble those of known points which the file leaves out."""

    def numbered(point: Point) -> tuple[int, Item, str]:
        return point.pit_id, point.item, re.sub(r"^\D*", "", likeness(point.name))

    by_number = defaultdict(list)
    for point in absent:
        by_number[numbered(point)].append(point.name)
    return [
        (point.name, name)
        for point in new
        for name in by_number[numbered(point)]
        if _one_letter_apart(point.name, name)
    ]


def cover_the_same(names: set[str], others: set[str]) -> bool:
    """Whether two tables share a point, if only by its numbers: DB1-1 for D1-1."""
    by_number = {re.sub(r"^\D*", "", likeness(name)): name for name in others}
    twins = ((name, by_number.get(re.sub(r"^\D*", "", likeness(name)))) for name in names)
    return bool(names & others) or any(twin and _one_letter_apart(name, twin) for name, twin in twins)


def _one_letter_apart(first: str, second: str) -> bool:
    short, long = sorted((re.split(r"\d", likeness(name))[0].strip("-") for name in (first, second)), key=len)
    cuts = [long[:i] + long[i + 1 :] for i in range(len(long))]
    swaps = [long[:i] + long[i + 1 : i + 2] + long[i] + long[i + 2 :] for i in range(len(long))]
    return short in (long, *cuts, *swaps)


def items_of(extract: Extract, folder: str, register: Register) -> tuple[list[Item | None], set[str]]:
    """The item of each label, None where it is one that the product does not keep, and notes on any guess."""
    if extract.choices.item:
        return [
            item_named(label.item) or extract.choices.item for label in extract.observations.labels
        ], set()
    notes: set[str] = set()
    by_heading = {
        label.heading: _stated_items(label.heading, extract.titles) for label in extract.observations.labels
    }

    def item_of(label: Label) -> Item | None:
        if label.item and (item := item_named(label.item)):
            return item
        stated = (items_in(label.item) if label.item else ()) or by_heading[label.heading]
        if label.item and not items_in(label.item) and len(stated) != 1:
            return None
        if len(stated) == 1:
            return stated[0]
        words = " ".join((label.heading, *extract.titles))
        is_vertical, is_horizontal = (
            bool(pattern(way, "motion").search(folded(words))) for way in WORDS["motion"]
        )
        possible = stated or [
            item for item in Item if is_vertical == is_horizontal or item.is_vertical == is_vertical
        ]
        held = {point.item for point in register.named(label.name) if point.item in possible}
        if len(held) == 1:
            return held.pop()
        if (hinted := item_hinted_by(label.name)) in possible and hinted:
            notes.add(
                _("No heading names the item. The points' names suggest: {item}.").format(item=hinted.label)
            )
            return hinted
        if not stated and len(in_folder := items_in(folder)) == 1:
            return in_folder[0]
        if not stated and is_vertical and not is_horizontal and not held:
            notes.add(_("The file says only “settlement”, which was taken as ground settlement."))
            return Item.GROUND
        raise Question(_("Neither the sheet nor the file's name says which item was monitored."), "item")

    used = set(extract.observations.who.tolist())
    return [
        item_of(label) if code in used else None for code, label in enumerate(extract.observations.labels)
    ], notes


def rough_item(extract: Extract) -> Item | None:
    """The item that a table's titles name, if they name one."""
    return next(iter(_stated_items("", extract.titles)), None)


def _stated_items(heading: str, titles: Sequence[str]) -> tuple[Item | None, ...]:
    """The nearest text that names one item. Where one is needed, the motion comes from the heading or a nearer text."""
    several: tuple[Item | None, ...] = ()
    motion = ""
    for text in (heading, *titles):
        motion = motion or next(
            (found[0] for way in WORDS["motion"] if (found := pattern(way, "motion").search(folded(text)))),
            "",
        )
        if items := items_in(text):
            if (
                len(items) > 1
                or items[0] in (Item.WALL_TOP_VERTICAL, Item.WALL_TOP_HORIZONTAL)
                or (items[0] and items[0].is_vertical)
            ):
                plain = re.sub("|".join(WORDS["motion"].values()), "", folded(text))
                items = items_in(f"{plain} {motion}") or items
            if len(items) == 1 and (not several or items[0] in several):
                return items
            several = several or items
    return several


def sheet_subject(name: str) -> str:
    """A sheet's name without the words for its item and quantity: C1 for "C1累计位移"."""
    words = [
        WORDS["words"]["section_words"],
        *WORDS["item"].values(),
        *WORDS["subject"].values(),
        *WORDS["motion"].values(),
    ]
    rest = re.sub(
        "|".join(words) + "|支撑|位移|displacements?|movements?|forces?", " ", clean_name(name), flags=re.I
    )
    return " ".join(rest.replace("（", "(").replace("）", ")").replace("()", "").split()).strip("-_ ")


def pits_named_by_sheets(tables: Sequence[tuple[Extract, Item | None]], register: Register) -> dict[str, str]:
    """The pit of each sheet, where sheets of one item are named for different pits."""
    by_item: dict[Item | None, dict[str, list[Extract]]] = defaultdict(lambda: defaultdict(list))
    named = {}
    for extract, item in tables:
        subject = sheet_subject(extract.sheet)
        names = {label.name for label in extract.observations.labels}
        if (
            not subject
            or stamp_of(extract.sheet, bare=True)
            or (
                len(names) == 1
                and subject in extract.sheet
                and next(iter(names)) in clean_name(extract.sheet)
            )
        ):
            continue
        if register.known_pit(subject) or says("explicit_pit", subject):
            named[extract.sheet] = subject
        if not says("not_a_pit", subject):
            by_item[item][subject].append(extract)
    for sheets in by_item.values():
        names_by_subject = {
            subject: {label.name for each in extracts for label in each.observations.labels}
            for subject, extracts in sheets.items()
        }
        are_sections = all(
            name.startswith(subject) for subject, names in names_by_subject.items() for name in names
        )
        share_names = sum(map(len, names_by_subject.values())) > len(set().union(*names_by_subject.values()))
        if (
            len(sheets) > 1
            and not are_sections
            and (
                all(says("pit_name", subject) for subject in sheets)
                or (share_names and _overlap_in_time(sheets))
            )
        ):
            named |= {extract.sheet: subject for subject, extracts in sheets.items() for extract in extracts}
    return named


def _overlap_in_time(sheets: Mapping[str, Sequence[Extract]]) -> bool:
    times = [
        {time for each in extracts for time in set(each.observations.time.tolist())}
        for extracts in sheets.values()
    ]
    return sum(map(len, times)) > len(set().union(*times))


def pit_in_file_name(stem: str, pit_names: Iterable[str]) -> str:
    """A known pit that the file is named for, as in "B03-C1.xlsx"."""
    found = [
        name
        for name in pit_names
        if not name.isdigit()
        and re.search(rf"(?<![a-z\d]){re.escape(folded(name))}(?![a-z\d])", folded(stem))
    ]
    return found[0] if len(found) == 1 else ""


def pit_by_points(names: Sequence[str], item: Item, register: Register) -> dict[str, Pit]:
    """Where the file names no pit: the one that holds the point, else that of its neighbours, else the only one."""
    holders = {name: {point.pit_id for point in register.named(name) if point.item is item} for name in names}
    held = [pits for pits in holders.values() if pits]
    shared = set.intersection(*held) if held else set()
    if len(shared) == 1:
        return dict.fromkeys(names, register.pits[shared.pop()])
    if twice := next((name for name, pits in holders.items() if len(pits) > 1), None):
        pits = ", ".join(sorted(register.pits[pit_id].name for pit_id in holders[twice]))
        raise Question(
            _("{point} is a point of more than one pit ({pits}), and the file names none.").format(
                point=twice, pits=pits
            ),
            "pit",
        )

    def fallback() -> Pit:
        return (
            next(iter(register.pits.values())) if len(register.pits) == 1 else register.pit(_("Unnamed pit"))
        )

    return {name: register.pits[next(iter(pits))] if pits else fallback() for name, pits in holders.items()}


def described(point: Point, sheet: str) -> Point:
    """A new point, with the strut level or the structure that its sheet is named for."""
    level = pattern("strut_level").search(folded(sheet))
    if level and point.item in (Item.STRUT_FORCE, Item.ANCHOR_FORCE):
        number = level[1] or level[2]
        return replace(
            point, strut_level=int(number) if number.isdigit() else "一二三四五六七八九".index(number) + 1
        )
    building = re.search(r"主楼|裙楼|地下室|\S*\d[号#]楼", sheet)
    return replace(point, structure=building[0]) if building and point.item is Item.BUILDING else point
