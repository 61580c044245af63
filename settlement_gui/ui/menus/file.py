"""The File menu."""

from functools import partial

from settlement_gui.domain.language import _
from settlement_gui.ui.importer import Importer
from settlement_gui.ui.menus.bar import Menu
from settlement_gui.ui.project_files import ProjectFiles
from settlement_gui.ui.watcher import Watcher
from settlement_gui.ui.widgets.basics import plain_caption


def fill(menu: Menu, files: ProjectFiles, importer: Importer, watcher: Watcher) -> None:
    session = menu.session
    menu.add("new", _("New project…"), files.new, "Ctrl+N", "add", always=True)
    menu.add("open", _("Open project…"), files.choose, "Ctrl+O", "open", always=True)
    recent = menu.widget.addMenu(_("Recent projects"))
    menu.add("demo", _("Try the demo"), files.demo, always=True)
    menu.separate()
    take = menu.add("import", _("Import reports…"), importer.choose_files, "Ctrl+I", "import", always=True)
    take.setIconText(_("Import"))
    menu.add("import_folder", _("Import a folder…"), importer.choose_folder, "Ctrl+Shift+I", always=True)
    next_day = menu.add(
        "next_day", _("Import the next day's report"), importer.take_next_demo_report, "Ctrl+D", "next_day"
    )
    watch = menu.add("watch", _("Watch a folder…"), watcher.choose_watched_folder)
    watch.setCheckable(True)
    watcher.waiting_changed.connect(lambda: watch.setChecked(watcher.watch is not None))
    menu.separate()
    menu.add("workbook", _("Save the site workbook…"), files.save_site_workbook)
    save_blank = partial(files.save_site_workbook, is_blank=True)
    menu.add("blank_workbook", _("Save a blank site workbook…"), save_blank, always=True)
    menu.separate()
    menu.add("copy", _("Save a copy…"), files.save_copy, "Ctrl+Shift+S")
    menu.add("merge", _("Merge another copy…"), files.choose_merge)
    menu.add("restore", _("Restore a backup…"), files.restore)
    menu.separate()
    menu.add("close", _("Close the project"), session.close_project, "Ctrl+W")
    menu.add("quit", _("Quit"), menu.window.close, "Ctrl+Q", always=True)

    def refresh() -> None:
        next_day.setVisible(session.live.settings.simulated)
        if [action.data() for action in recent.actions()] != session.preferences.recent:
            recent.clear()
            for path in session.preferences.recent:
                recent.addAction(plain_caption(str(path)), partial(files.open, path)).setData(path)

    menu.keep_current(refresh)
