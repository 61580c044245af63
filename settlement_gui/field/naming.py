"""Finds the point that a name in a raw file means."""

from collections import defaultdict
from collections.abc import Collection

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import _, listed
from settlement_gui.domain.record import Record
from settlement_gui.domain.site import Pit, Point, unused_id
from settlement_gui.domain.survey import MarkName, Method
from settlement_gui.field.archive import Archive
from settlement_gui.field.cells import Unclear, item_hinted_by, likeness, spelling
from settlement_gui.field.observations import method_of


class Names:
    """Adds the pits, points and matches that it makes to `made`."""

    def __init__(self, archive: Archive) -> None:
        self.pits = dict(archive.pits)
        self.points: dict[int, Point] = {}
        self.made: list[Record] = []
        self._matches = {spelling(match.name): match for match in archive.all(MarkName)}
        self._by_spelling: dict[str, list[Point]] = defaultdict(list)
        self._by_likeness: dict[str, list[Point]] = defaultdict(list)
        for point in archive.points.values():
            self._index(point)

    def _index(self, point: Point) -> None:
        self.points[point.id] = point
        self._by_spelling[spelling(point.name)].append(point)
        self._by_likeness[likeness(point.name)].append(point)

    def match_of(self, name: str) -> MarkName | None:
        return self._matches.get(spelling(name))

    def remember(self, name: str, point: Point) -> None:
        self._matches[spelling(name)] = MarkName(spelling(name), point.id)
        self.made.append(self._matches[spelling(name)])

    def named(self, name: str, method: Method | None, pit: str = "") -> list[Point]:
        """Those that are observed in that way, or with no method, in any. A remembered match comes first."""
        match = self.match_of(name)
        matched = [self.points[match.point_id]] if match and match.point_id in self.points else []
        return self._among(matched, method, pit) or self._among(
            self._by_spelling[spelling(name)], method, pit
        )

    def resembling(self, name: str, method: Method, pit: str = "") -> list[Point]:
        """Such as DB1-2 for DB01.2."""
        return self._among(self._by_likeness[likeness(name)], method, pit)

    def _among(self, points: list[Point], method: Method | None, pit: str) -> list[Point]:
        return [
            point
            for point in points
            if method in (None, method_of(point.item))
            and (not pit or spelling(self.pits[point.pit_id].name) == spelling(pit))
        ]

    def shared_pit(self, names: Collection[str], method: Method) -> str:
        """The one pit that has every known name of a file, which then settles those that several pits use."""
        holders = [{point.pit_id for point in self.named(name, method)} for name in names]
        shared = set(self.pits).intersection(*filter(None, holders))
        return self.pits[shared.pop()].name if len(shared) == 1 else ""

    def one(self, name: str, found: list[Point], item: Item | None) -> Point:
        found = [point for point in found if point.item is item] or found
        if len({point.pit_id for point in found}) > 1:
            pits = listed(sorted({self.pits[point.pit_id].name for point in found}))
            message = _("{point} is a point of more than one pit ({pits}), and the file names none.")
            raise Unclear(message.format(point=name, pits=pits), "pit")
        if len(found) > 1:
            items = listed([point.item.label for point in found])
            raise Unclear(
                _("{point} is a point of more than one item: {items}.").format(point=name, items=items),
                "item",
            )
        return found[0]

    def add(self, name: str, item: Item, pit_name: str) -> Point:
        pit = self._pit(pit_name, name)
        point = Point(unused_id(self.points, pit.name, item, name), pit.id, item, name)
        self._index(point)
        self.made.append(point)
        return point

    def _pit(self, name: str, point_name: str) -> Pit:
        if not name and len(self.pits) > 1:
            raise Unclear(
                _("{point} is a new point, and the file names no pit.").format(point=point_name), "pit"
            )
        name = name or next((pit.name for pit in self.pits.values()), _("Unnamed pit"))
        pit = next((pit for pit in self.pits.values() if spelling(pit.name) == spelling(name)), None)
        if pit is None:
            pit = Pit(unused_id(self.pits, name), name)
            self.pits[pit.id] = pit
            self.made.append(pit)
        return pit


def item_for(name: str, method: Method, *stated: Item | None) -> Item | None:
    """For a new point: the first item that is stated, or that its name hints at, and is observed in that way."""
    items = (*stated, item_hinted_by(name))
    return next((item for item in items if item and method_of(item) is method), None)


def usual_item(method: Method, like: Item | None = None) -> Item:
    """The first that is observed in that way. A prism's vertical point is of the thing that carries it."""
    items = [item for item in Item if method_of(item) is method]
    stem = like.value.removesuffix("_horizontal") if like else ""
    return next(item for item in items if item.value.startswith(stem))
