"""Tables on screen. Any of them can be copied, or exported to Excel."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionRange,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QGuiApplication, QIcon, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QTableView,
    QWidget,
)

from settlement_gui.domain.language import _
from settlement_gui.domain.site import natural_order
from settlement_gui.domain.table import Table, inert
from settlement_gui.ui.session import Session
from settlement_gui.ui.widgets.basics import plain_tip
from settlement_gui.ui.widgets.choosers import ask_path, file_name

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
# Looking an enum up costs more than the rest of a cell's data() call.
DISPLAY, EDIT, DECORATION, TIP, FONT, ALIGNMENT, BACKGROUND, FOREGROUND = (
    int(getattr(Qt.ItemDataRole, name + "Role"))
    for name in (
        "Display",
        "Edit",
        "Decoration",
        "ToolTip",
        "Font",
        "TextAlignment",
        "Background",
        "Foreground",
    )
)
LEFT, RIGHT = (
    each | Qt.AlignmentFlag.AlignVCenter for each in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
ACROSS = Qt.Orientation.Horizontal
READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
EDITABLE = READ_ONLY | Qt.ItemFlag.ItemIsEditable


class GridModel(QAbstractTableModel):
    """The base of every table's model."""

    shape = (0, 0)

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.shape[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.shape[1]

    def reshape(self, rows: int, columns: int) -> None:
        """Call after taking new data. A reset would close the cell being typed in, so it is kept for a new shape."""
        if (rows, columns) != self.shape:
            self.beginResetModel()
            self.shape = rows, columns
            self.endResetModel()
        elif rows and columns:
            self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, columns - 1))
            self.headerDataChanged.emit(ACROSS, 0, columns - 1)
            self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, rows - 1)

    def as_table(self) -> Callable[[], Table]:
        """For export. The function that it returns is called in a worker."""
        raise NotImplementedError

    def copied(self, row: int, column: int) -> str:
        return self.index(row, column).data(DISPLAY) or ""

    def enter(self, top: int, left: int, block: list[list[str]]) -> None:
        """Typed or pasted cells. A model that takes none ignores them."""

    def setData(self, index: Index, value: Any, role: int = EDIT) -> bool:
        if value != self.data(index, EDIT):
            self.enter(index.row(), index.column(), [[str(value)]])
        return True


class TypingDelegate(QStyledItemDelegate):
    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Only once, so that a refresh in the background never wipes what is being typed."""
        if not editor.property("is_filled"):
            editor.setProperty("is_filled", True)
            super().setEditorData(editor, index)


class Grid(QTableView):
    def __init__(self, session: Session, model: GridModel, is_editable: bool = False) -> None:
        super().__init__(
            wordWrap=False, tabKeyNavigation=False, contextMenuPolicy=Qt.ContextMenuPolicy.ActionsContextMenu
        )
        self._session, self._model = session, model
        model.setParent(self)
        self.setModel(model)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().setHighlightSections(False)
        self.verticalHeader().setHighlightSections(False)
        self.offer(_("Copy"), self.copy, QKeySequence.StandardKey.Copy)
        if is_editable:
            self.setItemDelegate(TypingDelegate(self))
            self.offer(_("Paste"), self.paste, QKeySequence.StandardKey.Paste)
            self.offer(_("Clear"), self.clear_cells, QKeySequence.StandardKey.Delete)
        self.offer(_("Export to Excel…"), self.export, "Ctrl+Shift+E")

    def offer(
        self, text: str, action: Callable[[], object], keys: QKeySequence.StandardKey | str = ""
    ) -> None:
        made = self.addAction(text)
        made.setShortcut(QKeySequence(keys))
        made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        made.triggered.connect(lambda: action())

    def closeEditor(self, editor: QWidget, hint: QStyledItemDelegate.EndEditHint) -> None:
        """Enter moves down, as in a spreadsheet."""
        super().closeEditor(editor, hint)
        below = self.currentIndex().siblingAtRow(self.currentIndex().row() + 1)
        if hint is QStyledItemDelegate.EndEditHint.SubmitModelCache and below.isValid():
            self.setCurrentIndex(below)

    def _editor(self) -> QLineEdit | None:
        editor = self.indexWidget(self.currentIndex())
        return editor if isinstance(editor, QLineEdit) else None

    def finish_typing(self) -> None:
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)
            self.closeEditor(editor, QStyledItemDelegate.EndEditHint.NoHint)

    def suspend_typing(self) -> str | None:
        """Closes the cell being typed in without storing it, and returns its text for `resume_typing`."""
        if editor := self._editor():
            self.closeEditor(editor, QStyledItemDelegate.EndEditHint.NoHint)
            return editor.text()
        return None

    def resume_typing(self, text: str) -> None:
        self.edit(self.currentIndex())
        if editor := self._editor():
            editor.setText(text)

    def _spans(self) -> list[QItemSelectionRange]:
        selection = self.selectionModel().selection()
        return [selection.at(place) for place in range(selection.count())]

    def block(self) -> tuple[list[int], list[int]]:
        """The rows and the columns that have a selected cell."""
        spans = self._spans()
        return sorted({r for s in spans for r in range(s.top(), s.bottom() + 1)}), sorted(
            {c for s in spans for c in range(s.left(), s.right() + 1)}
        )

    def copy(self) -> None:
        model, (rows, columns) = self._model, self.block()
        rows, columns = rows or list(range(model.shape[0])), columns or list(range(model.shape[1]))
        lines = [[model.copied(r, c) for c in columns] for r in rows]
        if len(columns) == model.shape[1]:  # whole rows come with their headings
            lines.insert(0, [model.headerData(c, ACROSS, DISPLAY).replace("\n", " ") for c in columns])
            if not self.verticalHeader().isHidden():
                names = ["", *(model.headerData(r, Qt.Orientation.Vertical, DISPLAY) for r in rows)]
                lines = [[name, *line] for name, line in zip(names, lines, strict=True)]
        text = io.StringIO()
        csv.writer(text, "excel-tab").writerows(
            [cell if cell[1:].replace(".", "", 1).isdigit() else inert(cell) for cell in line]
            for line in lines
        )
        QGuiApplication.clipboard().setText(text.getvalue())

    def paste(self) -> None:
        rows, columns = self.block()
        block = [
            line or [""]
            for line in csv.reader(io.StringIO(QGuiApplication.clipboard().text(), newline=None), "excel-tab")
        ]
        if rows and block:
            is_one_cell = len(block) == len(block[0]) == 1
            self._model.enter(
                rows[0],
                columns[0],
                [block[0] * len(columns)] * len(rows)
                if is_one_cell and self._is_solid(rows, columns)
                else block,
            )

    def clear_cells(self) -> None:
        rows, columns = self.block()
        if rows and self._is_solid(rows, columns):
            self._model.enter(rows[0], columns[0], [[""] * len(columns)] * len(rows))

    def _is_solid(self, rows: list[int], columns: list[int]) -> bool:
        area = sum(span.width() * span.height() for span in self._spans())
        return area == (rows[-1] - rows[0] + 1) * (columns[-1] - columns[0] + 1)

    def export(self) -> None:
        from settlement_gui.workflows.reports import write_tables

        table = self._model.as_table()
        if path := ask_path(
            self,
            _("Export to Excel…"),
            _("Excel workbook (*.xlsx)"),
            file_name(self.accessibleName() or _("Table")) + ".xlsx",
            to_save=True,
        ):
            self._session.work(
                _("Exporting"),
                lambda progress: write_tables([table()], path, progress),
                lambda _none: self._session.informed.emit(_("Saved {path}").format(path=path)),
            )


class _TableModel(GridModel):
    def __init__(self) -> None:
        super().__init__()
        self.table, self.order = Table("", (), ()), list[int]()
        self.icons: Sequence[QIcon] = ()
        self.is_numeric: list[bool] = []

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role in (DISPLAY, TIP):
            text = self.table.text(self.table.rows[self.order[index.row()]][index.column()], index.column())
            return text if role == DISPLAY else plain_tip(text) if len(text) > 24 else None
        if role == ALIGNMENT:
            return RIGHT if self.is_numeric[index.column()] else LEFT
        return (
            self.icons[self.order[index.row()]]
            if role == DECORATION and self.icons and index.column() == 0
            else None
        )

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation is not ACROSS or section >= len(self.is_numeric):
            return None
        return (
            self.table.headings[section]
            if role == DISPLAY
            else (RIGHT if self.is_numeric[section] else LEFT)
            if role == ALIGNMENT
            else None
        )

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Blanks go last either way. With no column, rows stand as they were given."""
        self.order = list(range(len(self.table.rows)))
        if 0 <= column < len(self.table.headings):
            values: list[Any] = [
                row[column]
                if self.is_numeric[column] or row[column] is None
                else natural_order(str(row[column]))
                for row in self.table.rows
            ]
            known = sorted(
                (r for r in self.order if values[r] is not None),
                key=values.__getitem__,
                reverse=order is Qt.SortOrder.DescendingOrder,
            )
            self.order = known + [r for r in self.order if values[r] is None]
        self.reshape(len(self.order), len(self.table.headings))

    def as_table(self) -> Callable[[], Table]:
        table, order = self.table, self.order
        return lambda: replace(table, rows=[table.rows[row] for row in order])


class TableView(Grid):
    """Shows a Table. Clicking a heading sorts by it."""

    row_opened = Signal(int)  # its place in the table as given
    row_chosen = Signal(int)

    def __init__(self, session: Session) -> None:
        self._rows = _TableModel()
        super().__init__(session, self._rows)
        self.setShowGrid(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.horizontalHeader().setSortIndicatorClearable(True)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.setSortingEnabled(True)
        self.activated.connect(lambda index: self.row_opened.emit(self._rows.order[index.row()]))
        self.selectionModel().currentRowChanged.connect(self._choose)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid() and self.hasFocus():
            self.row_chosen.emit(self._rows.order[index.row()])

    @property
    def table(self) -> Table:
        return self._rows.table

    @property
    def chosen_rows(self) -> list[int]:
        return [self._rows.order[each] for each in self.block()[0]]

    def show_table(self, table: Table, icons: Sequence[QIcon] = ()) -> None:
        model, header = self._rows, self.horizontalHeader()
        self.setAccessibleName(table.title)
        if icons or table != model.table:
            self.clearSelection()
            model.table, model.icons = table, icons
            model.is_numeric = [
                isinstance(next((row[c] for row in table.rows if row[c] is not None), ""), int | float)
                for c in range(len(table.headings))
            ]
            model.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
            self._fit_columns()

    def _fit_columns(self) -> None:
        """By the first rows alone, which keeps a long table quick. Spare width is shared out."""
        table, metrics = self.table, self.fontMetrics()
        widths = [
            min(
                max(
                    metrics.horizontalAdvance(text)
                    for text in (*heading.split("\n"), *(table.text(row[c], c) for row in table.rows[:40]))
                )
                + 24,
                620,
            )
            for c, heading in enumerate(table.headings)
        ]
        if widths:
            widths[0] += 22 * bool(self._rows.icons)
            spare = self.viewport().width() - sum(widths)
            widest = widths.index(max(widths))
            widths[widest] += max(spare, 160 - widths[widest]) if spare < 0 and widths[widest] > 160 else 0
            for c, width in enumerate(widths):
                self.setColumnWidth(c, width + max(spare, 0) // len(widths))

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_columns()

    def fit_height(self) -> None:
        self.setFixedHeight(
            self.horizontalHeader().sizeHint().height()
            + self.verticalHeader().defaultSectionSize() * len(self.table.rows)
            + 4
        )
