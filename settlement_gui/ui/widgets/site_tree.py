"""The tree of pits, sections and points. A branch shows the state of its most urgent point."""

from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QItemSelection, QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QTreeView

from settlement_gui.domain.alert import State
from settlement_gui.domain.items import Item
from settlement_gui.domain.site import Pit, Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.importing.words.names import spelling
from settlement_gui.ui.session import Session
from settlement_gui.ui.theme import point_icon
from settlement_gui.ui.widgets.basics import plain_tip
from settlement_gui.ui.widgets.grids import DECORATION, DISPLAY, ROOT, TIP, Index
from settlement_gui.workflows.ranking import is_forecast_to_rise

# A tree with no more nodes than this is shown unfolded.
_SMALL_TREE = 32
_SMALL_SEARCH = 150


@dataclass(eq=False, slots=True)
class _Node:
    text: str
    key: tuple[object, ...]  # (pit id,), (pit id, group) or (point id, None, None)
    parent: "_Node | None" = None
    row: int = 0
    children: list["_Node"] = field(default_factory=list)
    point_ids: list[int] = field(default_factory=list)


class _Model(QAbstractItemModel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.root = _Node("", ())
        self.nodes: dict[tuple[object, ...], _Node] = {}

    def build(self, site: Snapshot, search: str) -> None:
        self.beginResetModel()
        self.root = _Node("", ())
        self.nodes = {}

        def child(parent: _Node, text: str, *key: object) -> _Node:
            if key not in self.nodes:
                self.nodes[key] = _Node(text, key, parent, len(parent.children))
                parent.children.append(self.nodes[key])
            return self.nodes[key]

        for pit in site.pits.values() if not search else ():
            child(self.root, pit.name, pit.id)
        for point in site.points.values():
            if not search or spelling(search) in spelling(point.name):
                pit_node = child(self.root, site.pits[point.pit_id].name, point.pit_id)
                name = (point.item is Item.GROUND and point.section) or point.structure or point.item.label
                group = child(pit_node, name, point.pit_id, name)
                for node in (pit_node, group, child(group, point.name, point.id, None, None)):
                    node.point_ids.append(point.id)
        self.endResetModel()

    def node(self, index: Index) -> _Node:
        return index.internalPointer() if index.isValid() else self.root

    def index_of(self, node: _Node) -> QModelIndex:
        return self.createIndex(node.row, 0, node)

    def index(self, row: int, column: int, parent: Index = ROOT) -> QModelIndex:
        children = self.node(parent).children
        return self.index_of(children[row]) if 0 <= row < len(children) else ROOT

    def parent(self, index: Index = ROOT) -> QModelIndex:  # type: ignore[override]
        above = self.node(index).parent
        return self.index_of(above) if above and above is not self.root else ROOT

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.node(parent).children)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 1

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role not in (DISPLAY, DECORATION, TIP):
            return None
        node = self.node(index)
        if role == DISPLAY:
            return node.text
        standings = self._session.assessment.standings
        settings = self._session.site.settings
        found = [standings[point_id] for point_id in node.point_ids if point_id in standings]
        states = {standing.state for standing in found}
        state = next((state for state in State if state in states), State.CANNOT_ASSESS)
        if role == DECORATION:
            return point_icon(state, any(map(is_forecast_to_rise, found)), settings)
        reasons = [found[0].reason, found[0].forecast_reason] if len(found) == 1 else []
        return plain_tip("\n".join([f"{node.text}: {settings.name_of(state)}", *filter(None, reasons)]))


class SiteTree(QTreeView):
    point_opened = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(
            headerHidden=True,
            uniformRowHeights=True,
            indentation=14,
            contextMenuPolicy=Qt.ContextMenuPolicy.ActionsContextMenu,
        )
        self._session = session
        self._model = _Model(session)
        self._search = ""
        self._built_from: object = None
        self._is_following = False
        self.setModel(self._model)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.selectionModel().selectionChanged.connect(self._pass_on)
        self.clicked.connect(self._open)
        self.activated.connect(self._open)
        session.changed.connect(self._refresh)
        session.selection_changed.connect(self._follow)

    def search(self, text: str) -> None:
        self._search = text.strip()
        self._refresh()

    def open_first(self) -> None:
        if point_ids := [point_id for pit in self._model.root.children for point_id in pit.point_ids]:
            self._session.select(point_ids[:1])
            self.point_opened.emit()

    def chosen(self) -> tuple[list[Pit], list[Point]]:
        """The selected pits, and the points that are selected or lie in a selected section."""
        site = self._session.live
        nodes = [self._model.node(index) for index in self.selectedIndexes()]
        pits = [site.pits[node.key[0]] for node in nodes if len(node.key) == 1 and node.key[0] in site.pits]  # type: ignore[index]
        point_ids = dict.fromkeys(
            point_id for node in nodes if len(node.key) > 1 for point_id in node.point_ids
        )
        return pits, [site.points[point_id] for point_id in point_ids if point_id in site.points]

    def _refresh(self) -> None:
        site = self._session.site
        shown = site.pits, site.points, self._search
        if self._built_from != shown:
            self._built_from = shown
            self._rebuild(site)
        if not self.hasFocus():
            self._follow()
        self.viewport().update()

    def _rebuild(self, site: Snapshot) -> None:
        model = self._model
        was_open = [
            key
            for key, node in model.nodes.items()
            if node.children and self.isExpanded(model.index_of(node))
        ]
        model.build(site, self._search)
        unfolded = [] if self._search else [key for key in was_open if key in model.nodes]
        if len(model.nodes) <= (_SMALL_SEARCH if self._search else _SMALL_TREE):
            unfolded = list(model.nodes)
        for key in unfolded:
            self.expand(model.index_of(model.nodes[key]))

    def _follow(self) -> None:
        wanted = self._session.selected
        if [point.id for point in self.chosen()[1]] == wanted:
            return
        nodes = (self._model.nodes.get((point_id, None, None)) for point_id in wanted)
        indexes = [self._model.index_of(node) for node in nodes if node]
        selection = QItemSelection()
        self._is_following = True
        for index in indexes:
            selection.select(index, index)
        if indexes:
            self.selectionModel().setCurrentIndex(indexes[0], QItemSelectionModel.SelectionFlag.NoUpdate)
            self.scrollTo(indexes[0])
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._is_following = False

    def _pass_on(self) -> None:
        if not self._is_following:
            self._session.select([point.id for point in self.chosen()[1]])

    def _open(self, index: QModelIndex) -> None:
        if len(self._model.node(index).key) > 1:
            self.point_opened.emit()
