"""The main window: the site tree, the pages and the alerts."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QMainWindow, QStackedWidget, QTabWidget, QWidget

from settlement_gui.domain.language import _
from settlement_gui.storage.file import SUFFIX
from settlement_gui.ui import theme
from settlement_gui.ui.attention import Attention
from settlement_gui.ui.importer import Importer
from settlement_gui.ui.menus import alerts, edit, file, help, reports, site, survey, view
from settlement_gui.ui.menus.bar import Menus
from settlement_gui.ui.menus.toolbar import add_toolbar
from settlement_gui.ui.pages.buildings import BuildingsPage
from settlement_gui.ui.pages.drawings import DrawingsPage
from settlement_gui.ui.pages.models import ModelsPage
from settlement_gui.ui.pages.overview import OverviewPage
from settlement_gui.ui.pages.page import Page
from settlement_gui.ui.pages.point import PointPage
from settlement_gui.ui.pages.readings import ReadingsPage
from settlement_gui.ui.pages.start import Beginnings, StartPage
from settlement_gui.ui.pages.survey import SurveyPage
from settlement_gui.ui.pages.works import WorksPage
from settlement_gui.ui.preferences import Preferences
from settlement_gui.ui.project_files import ProjectFiles
from settlement_gui.ui.session import Session
from settlement_gui.ui.watcher import Watcher
from settlement_gui.ui.widgets.alerts_panel import AlertsPanel
from settlement_gui.ui.widgets.as_of import AsOf
from settlement_gui.ui.widgets.basics import column, panel, split
from settlement_gui.ui.widgets.grids import Grid
from settlement_gui.ui.widgets.site_tree import SiteTree
from settlement_gui.ui.widgets.status import StatusBar

_COLUMNS_PX = [190, 880, 290]
_DRAWING_SUFFIXES = (".dxf", ".dwg")
_FRAME_PX = QSize(0, 32)  # room for the title bar
_NARROW_PX = 1150  # below this, as on a small screen at 150%, the tree and the alerts share a column


class Window(QMainWindow):
    restyle_wanted = Signal()  # the language or the theme has changed

    def __init__(self, preferences: Preferences) -> None:
        super().__init__(acceptDrops=True)
        self.setWindowIcon(theme.application_icon())
        session = self.session = Session(preferences, self, self._finish_typing)
        self.files = ProjectFiles(self, session)
        self.importer = Importer(self, session)
        self.watcher = Watcher(self, session, self.importer)
        self.attention = Attention(self, session, self.watcher, self.show_page)
        self.tree = SiteTree(session)
        self.alerts = AlertsPanel(session)
        self.as_of = AsOf(session)
        self.status = StatusBar(session)
        self.survey = SurveyPage(session)
        self.drawings = DrawingsPage(session)
        self.search = QLineEdit(placeholderText=_("Search points"), clearButtonEnabled=True)
        self.search.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.textChanged.connect(self.tree.search)
        self.search.returnPressed.connect(self.tree.open_first)

        self.tabs = QTabWidget(documentMode=True)
        self.pages: dict[str, Page] = {}
        for name, title, page in (
            ("overview", _("Overview"), overview := OverviewPage(session)),
            ("point", _("Point"), PointPage(session)),
            ("drawings", _("Drawings"), self.drawings),
            ("readings", _("Readings"), ReadingsPage(session)),
            ("survey", _("Survey"), self.survey),
            ("works", _("Works"), WorksPage(session)),
            ("buildings", _("Buildings"), BuildingsPage(session)),
            ("models", _("Models"), ModelsPage(session)),
        ):
            self.pages[name] = page
            self.tabs.addTab(page, title)
        self.tabs.setMinimumSize(400, 140)
        for source in (overview, self.drawings, self.alerts):
            source.point_opened.connect(lambda: self.show_page("point"))
        self.tree.point_opened.connect(self._show_point)

        self._side = QTabWidget(documentMode=True, tabBarAutoHide=True)
        self._side.addTab(panel(column(self.search, (self.tree, 1), margin=6, spacing=4), "side"), _("Site"))
        self._columns = split((self._side, 1), (self.tabs, 1), (self.alerts, 1), across=True)
        self._columns.setChildrenCollapsible(True)
        self._columns.setHandleWidth(2)
        self._columns.setStretchFactor(1, 1)
        self._columns.setSizes(_COLUMNS_PX)
        files = self.files
        importer = self.importer
        self.start = StartPage(
            Beginnings(
                importer.choose_files, importer.choose_folder, files.new, files.choose, files.demo, files.open
            )
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start)
        self._stack.addWidget(self._columns)
        self.setCentralWidget(panel(column(self.attention.notices, (self._stack, 1), spacing=0)))
        self.setStatusBar(self.status)
        self.menus = Menus(self, session)
        self._fill_menus()

        self.resize((self.screen().availableSize() - _FRAME_PX).boundedTo(QSize(1366, 740)))
        self.restoreGeometry(preferences.get("geometry", QByteArray()))
        self._columns.restoreState(preferences.get("columns", QByteArray()))
        session.opened.connect(self._show_project)
        session.changed.connect(self._retitle)
        self._unprepared = list(self.pages.values())
        self._preparer = QTimer(self, interval=50)
        self._preparer.timeout.connect(self._prepare_a_page)
        self._preparer.start()
        self._show_project()

    def _fill_menus(self) -> None:
        new_menu = self.menus.new_menu
        file.fill(new_menu(_("&File")), self.files, self.importer, self.watcher)
        edit.fill(new_menu(_("&Edit")), self.restyle_wanted.emit)
        titles = {name: self.tabs.tabText(place) for place, name in enumerate(self.pages)}
        go_to_search = partial(self.reveal, self.search)
        go_to_tree = partial(self.reveal, self.tree)
        view.fill(new_menu(_("&View")), titles, self.go_to_page, self.as_of, go_to_search, go_to_tree)
        site.fill(new_menu(_("&Site")), self.tree)
        survey.fill(new_menu(_("S&urvey")), self.survey, self.importer, self.show_page)
        alerts.fill(new_menu(_("&Alerts")), self.alerts, self.reveal)
        reports.fill(new_menu(_("&Reports")), self.alerts)
        help.fill(new_menu(_("&Help")))
        add_toolbar(self.menus, self.as_of)
        self.menus.enable()

    def _prepare_a_page(self) -> None:
        """One at a time at idle moments, so that neither starting nor a first click is one long stall."""
        if not self._unprepared:
            self._preparer.stop()
        elif not self.session.jobs:
            self._unprepared.pop(0).prepare()

    def show_page(self, name: str) -> None:
        self.tabs.setCurrentWidget(self.pages[name])

    def go_to_page(self, name: str) -> None:
        self.show_page(name)
        self.pages[name].take_keyboard()

    @property
    def page_name(self) -> str:
        return next(name for name, page in self.pages.items() if page is self.tabs.currentWidget())

    def _show_project(self) -> None:
        self._stack.setCurrentWidget(self._columns if self.session.project else self.start)
        self.start.show_recent(self.session.preferences.recent)
        self.search.clear()
        self.show_page("overview")
        self._retitle()

    def _show_point(self) -> None:
        """Readings and Works follow the selection themselves."""
        if self.tabs.currentWidget() not in (self.pages["readings"], self.pages["works"]):
            self.show_page("point")

    def _retitle(self) -> None:
        settings = self.session.live.settings
        title = _("Settlement")
        if project := self.session.project:
            name = settings.title or project.path.stem
            if settings.simulated:
                name += f" {_('(simulated data)')}"
            title = f"{name} — {title}"
        self.setWindowTitle(title.replace("[*]", "[*][*]"))

    def reveal(self, widget: QWidget) -> None:
        """Moves the keyboard to the search box, the tree or the alerts."""
        self._side.setCurrentIndex(int(self.alerts.isAncestorOf(widget) and self._side.count() > 1))
        widget.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_shared = self._side.count() > 1
        if self.width() < _NARROW_PX and not is_shared:
            self._side.setCurrentIndex(self._side.addTab(self.alerts, _("Alerts")))
            self._columns.setSizes([245, self.width() - 245])
        elif self.width() >= _NARROW_PX and is_shared:
            self._columns.addWidget(self.alerts)
            self.alerts.show()
            self._columns.setSizes(_COLUMNS_PX)
        self.alerts.title.setVisible(self.width() >= _NARROW_PX)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        only_suffix = paths[0].suffix.lower() if len(paths) == 1 else ""
        if only_suffix == SUFFIX:
            self.files.open(paths[0])
        elif only_suffix in _DRAWING_SUFFIXES and self.session.site.points:
            self.show_page("drawings")
            self.drawings.use_drawing(paths[0])
        else:
            self.importer.take(paths)

    def _finish_typing(self) -> bool:
        """Stores any cell that is being typed in. False if that raised a question."""
        asked = QApplication.activeModalWidget()
        for grid in self.findChildren(Grid):
            grid.finish_typing()
        return QApplication.activeModalWidget() is asked

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._finish_typing():
            event.ignore()
            return
        self.session.preferences.set("geometry", self.saveGeometry())
        if self._side.count() == 1:
            self.session.preferences.set("columns", self._columns.saveState())
        self.hide()
        self._preparer.stop()
        self.session.shut_down()
