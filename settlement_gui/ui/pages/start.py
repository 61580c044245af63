"""The Start page: drop reports, or open a project."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QListWidget, QWidget

from settlement_gui.domain.language import _
from settlement_gui.ui import theme
from settlement_gui.ui.widgets.basics import STRETCH, Scroller, button, column, label, panel, row


class Beginnings(NamedTuple):
    import_files: Callable[[], object]
    import_folder: Callable[[], object]
    new: Callable[[], object]
    open: Callable[[], object]
    demo: Callable[[], object]
    open_path: Callable[[Path], object]


class StartPage(QWidget):
    def __init__(self, begin: Beginnings) -> None:
        super().__init__()
        logo = QLabel()
        arrow = QLabel()
        logo.setPixmap(theme.application_icon().pixmap(56, 56))
        arrow.setPixmap(theme.icon("import", theme.colours().accent).pixmap(44, 44))
        prompts = (
            arrow,
            label(_("Drop daily reports here"), "heading"),
            label(_("Excel, Word or CSV files, or a whole folder, just as they were saved."), "muted"),
        )
        for prompt in prompts:
            prompt.setAlignment(Qt.AlignmentFlag.AlignCenter)
        choose = row(
            STRETCH,
            button(_("Choose files…"), begin.import_files, style="primary"),
            button(_("Choose a folder…"), begin.import_folder),
            STRETCH,
        )
        drop = panel(column(STRETCH, *prompts, choose, STRETCH, margin=24, spacing=12), "drop")
        drop.setMinimumHeight(220)
        self._paths: Sequence[Path] = ()
        self.recent = QListWidget(
            maximumHeight=150,
            textElideMode=Qt.TextElideMode.ElideMiddle,
            horizontalScrollBarPolicy=Qt.ScrollBarPolicy.ScrollBarAlwaysOff,
        )
        self.recent.activated.connect(lambda index: begin.open_path(self._paths[index.row()]))
        self._recent = panel(column(label(_("Recent projects"), "strong"), self.recent))
        titles = column(
            label(_("Settlement"), "title"),
            label(_("Which points will pass their limit this week?"), "muted"),
            spacing=0,
        )
        others = row(
            (button(_("Try the demo"), begin.demo, "play"), 1),
            (button(_("New project…"), begin.new, "add"), 1),
            (button(_("Open project…"), begin.open, "open"), 1),
        )
        middle = panel(
            column(
                STRETCH,
                row(logo, titles, STRETCH, spacing=14),
                drop,
                others,
                self._recent,
                STRETCH,
                margin=8,
                spacing=16,
            )
        )
        middle.setFixedWidth(640)
        self.setLayout(row(Scroller(row(STRETCH, middle, STRETCH))))

    def show_recent(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self.recent.clear()
        self.recent.addItems([f"{path.stem}    {path.parent}" for path in paths])
        self._recent.setVisible(bool(paths))
