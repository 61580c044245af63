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
DISPLAY = int(Qt.ItemDataRole.DisplayRole)
EDIT = int(Qt.ItemDataRole.EditRole)
DECORATION = int(Qt.ItemDataRole.DecorationRole)
TIP = int(Qt.ItemDataRole.ToolTipRole)
FONT = int(Qt.ItemDataRole.FontRole)
ALIGNMENT = int(Qt.ItemDataRole.TextAlignmentRole)
BACKGROUND = int(Qt.ItemDataRole.BackgroundRole)
FOREGROUND = int(Qt.ItemDataRole.ForegroundRole)
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
ACROSS = Qt.Orientation.Horizontal
READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
EDITABLE = READ_ONLY | Qt.ItemFlag.ItemIsEditable

_ROW_PADDING_PX = 7
_CELL_PADDING_PX = 24
_ICON_PX = 22
_WIDEST_COLUMN_PX = 620
_NARROWEST_TEXT_PX = 140  # to which a column of text is cut short, before the table scrolls sideways
_MEASURED_ROWS = 40  # columns are fitted to the first rows alone, which keeps a long table quick
_LONGEST_UNCUT_TEXT = 8  # characters. A longer text may be cut short, so it has a tip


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
        self._session = session
        self._model = model
        model.setParent(self)
        self.setModel(model)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + _ROW_PADDING_PX)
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
        rows = {row for span in spans for row in range(span.top(), span.bottom() + 1)}
        columns = {column for span in spans for column in range(span.left(), span.right() + 1)}
        return sorted(rows), sorted(columns)

    def copy(self) -> None:
        """The selection, or else everything. Whole rows come with their headings."""
        model = self._model
        rows, columns = self.block()
        rows = rows or list(range(model.rowCount()))
        columns = columns or list(range(model.columnCount()))
        lines = [[model.copied(row, column) for column in columns] for row in rows]
        if len(columns) == model.columnCount():
            headings = [model.headerData(column, ACROSS, DISPLAY).replace("\n", " ") for column in columns]
            lines.insert(0, headings)
            if not self.verticalHeader().isHidden():
                names = ["", *(model.headerData(row, Qt.Orientation.Vertical, DISPLAY) for row in rows)]
                lines = [[name, *line] for name, line in zip(names, lines, strict=True)]
        text = io.StringIO()
        csv.writer(text, "excel-tab").writerows(map(_as_copied, line) for line in lines)
        QGuiApplication.clipboard().setText(text.getvalue())

    def paste(self) -> None:
        """One cell fills the whole selection."""
        rows, columns = self.block()
        text = io.StringIO(QGuiApplication.clipboard().text(), newline=None)
        block = [line or [""] for line in csv.reader(text, "excel-tab")]
        if not (rows and block):
            return
        if len(block) == len(block[0]) == 1 and self._is_solid(rows, columns):
            block = [block[0] * len(columns)] * len(rows)
        self._model.enter(rows[0], columns[0], block)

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
        name = file_name(self.accessibleName() or _("Table")) + ".xlsx"
        if path := ask_path(self, _("Export to Excel…"), _("Excel workbook (*.xlsx)"), name, to_save=True):
            self._session.work(
                _("Exporting"),
                lambda progress: write_tables([table()], path, progress),
                lambda _none: self._session.informed.emit(_("Saved {path}").format(path=path)),
            )


def _as_copied(cell: str) -> str:
    """A signed number stays one, and no text becomes a spreadsheet's formula."""
    return cell if cell[1:].replace(".", "", 1).isdigit() else inert(cell)


class _TableModel(GridModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table("", (), ())
        self.order: list[int] = []  # each shown row's place in the table
        self.icons: Sequence[QIcon] = ()
        self.is_numeric: list[bool] = []  # by column

    def take(self, table: Table, icons: Sequence[QIcon]) -> None:
        self.table = table
        self.icons = icons
        firsts = (
            next((row[column] for row in table.rows if row[column] is not None), "")
            for column in range(len(table.headings))
        )
        self.is_numeric = [isinstance(first, int | float) for first in firsts]

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            return self._text(index)
        if role == ALIGNMENT:
            return self._alignment(index.column())
        if role == DECORATION and self.icons and index.column() == 0:
            return self.icons[self.order[index.row()]]
        if role == TIP and len(text := self._text(index)) > _LONGEST_UNCUT_TEXT:
            return plain_tip(text)
        return None

    def _text(self, index: Index) -> str:
        column = index.column()
        return self.table.text(self.table.rows[self.order[index.row()]][column], column)

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return RIGHT if self.is_numeric[column] else LEFT

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation is not ACROSS or section >= len(self.is_numeric):
            return None
        if role == DISPLAY:
            return self.table.headings[section]
        return self._alignment(section) if role == ALIGNMENT else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Blanks go last either way. With no column, rows stand as they were given."""
        self.order = list(range(len(self.table.rows)))
        if 0 <= column < len(self.table.headings):
            values: list[Any] = [row[column] for row in self.table.rows]
            blank = [place for place in self.order if values[place] is None]
            filled = [place for place in self.order if values[place] is not None]
            if not self.is_numeric[column]:
                values = [natural_order(str(value)) for value in values]
            filled.sort(key=values.__getitem__, reverse=order is Qt.SortOrder.DescendingOrder)
            self.order = filled + blank
        self.reshape(len(self.order), len(self.table.headings))

    def as_table(self) -> Callable[[], Table]:
        table = self.table
        order = self.order
        return lambda: replace(table, rows=[table.rows[place] for place in order])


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
    def shown_rows(self) -> list[int]:
        """Each row's place in the table as given."""
        return self._rows.order

    @property
    def chosen_rows(self) -> list[int]:
        return [self._rows.order[row] for row in self.block()[0]]

    def show_table(self, table: Table, icons: Sequence[QIcon] = ()) -> None:
        self.setAccessibleName(table.title)
        if icons or table != self.table:
            header = self.horizontalHeader()
            self.clearSelection()
            self._rows.take(table, icons)
            self._rows.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
            self._fit_columns()

    def _fit_columns(self) -> None:
        """Spare width is shared out. Where there is too little, the longest texts are cut short."""
        widths_px = [self._wanted_width_px(column) for column in range(len(self.table.headings))]
        texts = [column for column, is_numeric in enumerate(self._rows.is_numeric) if not is_numeric]
        room_px = self.viewport().width()
        texts.sort(key=widths_px.__getitem__)
        left_px = room_px - sum(widths_px) + sum(widths_px[column] for column in texts)
        for done, column in enumerate(texts):
            share_px = max(left_px // (len(texts) - done), _NARROWEST_TEXT_PX)
            widths_px[column] = min(widths_px[column], share_px)
            left_px -= widths_px[column]
        spare_px = max(room_px - sum(widths_px), 0)
        for column, width_px in enumerate(widths_px):
            self.setColumnWidth(column, width_px + spare_px // len(widths_px))

    def _wanted_width_px(self, column: int) -> int:
        table = self.table
        texts = table.headings[column].split("\n")
        texts += [table.text(row[column], column) for row in table.rows[:_MEASURED_ROWS]]
        text_px = max(map(self.fontMetrics().horizontalAdvance, texts))
        icon_px = _ICON_PX if self._rows.icons and column == 0 else 0
        wanted_px = min(text_px + _CELL_PADDING_PX, _WIDEST_COLUMN_PX) + icon_px
        return max(wanted_px, self.horizontalHeader().minimumSectionSize())  # which depends on the font

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_columns()

    def fit_height(self) -> None:
        rows_px = self.verticalHeader().defaultSectionSize() * len(self.table.rows)
        frame_px = 4
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows_px + frame_px)
