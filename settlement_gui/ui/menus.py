"""The menus and the toolbar. Everything that the window can do is here, and so within reach of the keyboard."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from settlement_gui.domain.alert import Action
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.ui import theme
from settlement_gui.ui.dialogs import site as site_dialogs
from settlement_gui.ui.dialogs.form import Form, confirm
from settlement_gui.ui.dialogs.guide import show_guide
from settlement_gui.ui.dialogs.limits import LimitsDialog
from settlement_gui.ui.dialogs.report import ReportDialog, save_bulletin
from settlement_gui.ui.dialogs.settings import edit_preferences, edit_settings
from settlement_gui.ui.widgets.basics import plain_caption
from settlement_gui.workflows.editing import removed

if TYPE_CHECKING:
    from settlement_gui.ui.window import Window


class Menus(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self.actions: dict[str, QAction] = {}
        self._needing_project: list[QAction] = []
        for build, title in (
            (self._file, _("&File")),
            (self._edit, _("&Edit")),
            (self._view, _("&View")),
            (self._alerts, _("&Alerts")),
            (self._help, _("&Help")),
        ):
            self._menu = window.menuBar().addMenu(title)
            build()
        self._toolbar()
        for changed in (self._session.changed, self._session.opened, window.importer.waiting_changed):
            changed.connect(self._refresh)
        self._refresh()

    def _add(
        self,
        name: str,
        text: str,
        run: Callable[[], object],
        keys: str = "",
        icon: str = "",
        always: bool = False,
    ) -> QAction:
        action = self.actions[name] = self._menu.addAction(text)
        action.setShortcuts(QKeySequence.listFromString(keys) if keys else [])
        if icon:
            action.setIcon(theme.icon(icon))
        action.triggered.connect(lambda: run())
        self._needing_project += [] if always else [action]
        return action

    def _file(self) -> None:
        window, files, importer, add = self._window, self._window.files, self._window.importer, self._add
        add("new", _("New project…"), files.new, "Ctrl+N", "add", always=True)
        add("open", _("Open project…"), files.choose, "Ctrl+O", "open", always=True)
        self._recent: QMenu = self._menu.addMenu(_("Recent projects"))
        add("demo", _("Try the demo"), files.demo, always=True)
        self._menu.addSeparator()
        add(
            "import", _("Import reports…"), importer.choose_files, "Ctrl+I", "import", always=True
        ).setIconText(_("Import"))
        add("import_folder", _("Import a folder…"), importer.choose_folder, "Ctrl+Shift+I", always=True)
        add(
            "next_day",
            _("Import the next day's report"),
            importer.take_next_demo_report,
            "Ctrl+D",
            "next_day",
        )
        add("watch", _("Watch a folder…"), importer.choose_watched_folder).setCheckable(True)
        self._menu.addSeparator()
        add(
            "report",
            _("Daily report…"),
            lambda: ReportDialog(window, self._session).present(560),
            "Ctrl+R",
            "report",
        ).setIconText(_("Daily report"))
        add("workbook", _("Save the site workbook…"), files.save_site_workbook)
        add(
            "blank_workbook",
            _("Save a blank site workbook…"),
            partial(files.save_site_workbook, is_blank=True),
            always=True,
        )
        self._menu.addSeparator()
        add("copy", _("Save a copy…"), files.save_copy, "Ctrl+Shift+S")
        add("merge", _("Merge another copy…"), files.choose_merge)
        add("restore", _("Restore a backup…"), files.restore)
        self._menu.addSeparator()
        add("close", _("Close the project"), self._session.close_project, "Ctrl+W")
        add("quit", _("Quit"), window.close, "Ctrl+Q", always=True)

    def _edit(self) -> None:
        window, session, add = self._window, self._session, self._add
        add("undo", _("Undo"), session.undo, "Ctrl+Z", "undo")
        add("redo", _("Redo"), session.redo, "Ctrl+Y; Ctrl+Shift+Z", "redo")
        self._menu.addSeparator()
        window.tree.addActions(
            [
                add("add_pit", _("Add a pit…"), lambda: site_dialogs.edit_pit(window, session)),
                add("add_point", _("Add a point…"), self._add_point),
                add("edit", _("Edit the selection…"), self._edit_selection, "Ctrl+E", "edit"),
                add("remove", _("Remove the selection…"), self._remove_selection),
            ]
        )
        self._menu.addSeparator()
        add(
            "limits",
            _("Control values…"),
            lambda: LimitsDialog(window, session).present(900, 420),
            "Ctrl+L",
            "limits",
        ).setIconText(_("Control values"))
        add("settings", _("Project settings…"), lambda: edit_settings(window, session))
        add(
            "preferences",
            _("Preferences…"),
            lambda: edit_preferences(window, session.preferences, window.restyle_wanted.emit),
            "Ctrl+,",
            always=True,
        )

    def _view(self) -> None:
        window, add = self._window, self._add
        for place, name in enumerate(window.pages):
            add(name, window.tabs.tabText(place), partial(window.go_to_page, name), f"Ctrl+{place + 1}")
        self._menu.addSeparator()
        add("earlier", _("A day earlier"), partial(window.as_of.step, -1), "Alt+Left", "back")
        add("later", _("A day later"), partial(window.as_of.step, 1), "Alt+Right", "forward")
        add("now", _("Back to now"), partial(self._session.replay, None), "Alt+End")
        self._menu.addSeparator()
        add("search", _("Search points"), partial(window.reveal, window.search), "Ctrl+F", "search")
        add("to_tree", _("Go to the site tree"), partial(window.reveal, window.tree), "Ctrl+T")
        add("forecast", _("Forecast now"), self._session.reassess, "F5")

    def _alerts(self) -> None:
        panel, add = self._window.alerts, self._add
        add("to_alerts", _("Go to the alerts"), partial(self._window.reveal, panel.list), "F6")
        panel.list.addActions(
            [
                add(
                    "acknowledge",
                    _("Acknowledge…"),
                    partial(panel.act, Action.ACKNOWLEDGED),
                    "Ctrl+K",
                    "check",
                ),
                add("note", _("Note the action…"), partial(panel.act, Action.NOTED)),
                add("close_alert", _("Close the alert…"), partial(panel.act, Action.CLOSED)),
                add("bulletin", _("Alert bulletin…"), self._bulletin, "Ctrl+B"),
            ]
        )
        add("history", _("Alert history"), panel.show_history, "Ctrl+H", "history")

    def _help(self) -> None:
        self._add("guide", _("User guide"), partial(show_guide, self._window), "F1", always=True)
        self._add("about", _("About"), self._about, always=True)

    def _toolbar(self) -> None:
        bar = self.toolbar = self._window.addToolBar(_("Toolbar"))
        bar.setObjectName("toolbar")
        bar.setMovable(False)
        bar.setIconSize(QSize(18, 18))
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.toggleViewAction().setVisible(False)
        bar.addActions([self.actions[name] for name in ("import", "report", "limits", "next_day")])
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(gap)
        bar.addWidget(self._window.as_of)

    def _refresh(self) -> None:
        session, actions = self._session, self.actions
        for action in self._needing_project:
            action.setEnabled(session.project is not None)
        self.toolbar.setVisible(session.project is not None)
        actions["next_day"].setVisible(session.live.settings.simulated)
        actions["watch"].setChecked(self._window.importer.watch is not None)
        for name, text, steps in (
            ("undo", _("Undo"), session.undo_steps),
            ("redo", _("Redo"), session.redo_steps),
        ):
            actions[name].setEnabled(bool(steps))
            actions[name].setText(
                _("{label}: {text}").format(label=text, text=plain_caption(steps[-1].label))
                if steps
                else text
            )
        if [each.data() for each in self._recent.actions()] != session.preferences.recent:
            self._recent.clear()
            for path in session.preferences.recent:
                self._recent.addAction(
                    plain_caption(str(path)), partial(self._window.files.open, path)
                ).setData(path)

    def _add_point(self) -> None:
        pits, points = self._window.tree.chosen()
        site_dialogs.edit_point(
            self._window, self._session, pit_id=pits[0].id if pits else points[0].pit_id if points else None
        )

    def _edit_selection(self) -> None:
        pits, points = self._window.tree.chosen()
        if pits:
            site_dialogs.edit_pit(self._window, self._session, pits[0])
        elif len(points) == 1:
            site_dialogs.edit_point(self._window, self._session, points[0])
        elif points:
            site_dialogs.edit_points(self._window, self._session, points)

    def _remove_selection(self) -> None:
        pits, points = self._window.tree.chosen()
        if names := [pit.name for pit in pits] + [point.name for point in points]:
            text = _("Remove {names}, with all their readings? You can undo this.").format(
                names=", ".join(names[:8]) + (" …" if len(names) > 8 else "")
            )
            confirm(
                self._window,
                _("Remove pits and points"),
                text,
                _("Remove"),
                lambda: self._session.edit(removed(self._session.live, pits, points)),
            )

    def _bulletin(self) -> None:
        if chosen := self._window.alerts.chosen():
            save_bulletin(self._window, self._session, chosen[0])
        else:
            self._session.failed.emit(Refusal(_("Select an alert first.")))

    def _about(self) -> None:
        from importlib.metadata import version  # slow to import

        form = Form(self._window, _("About"))
        form.explain(f"{_('Settlement')} {version('settlement-gui')}", "heading")
        form.explain(
            _("Watches and forecasts the ground around deep excavations. It opens no network connection."), ""
        )
        form.explain(
            _("Preferences and the error log are in {path}").format(path=self._session.preferences.folder)
        )
        form.present()
