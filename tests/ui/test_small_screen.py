"""Every page and dialog at 1366 x 768 and 150%, where the window has about 910 by 480 of its own pixels."""

import pytest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QLabel,
    QTabBar,
    QToolBar,
)

from settlement_gui.ui.widgets.chart_view import ChartView
from settlement_gui.ui.widgets.grids import Grid, TableView

SIZE = (910, 480)
# The menus' actions that open a dialog with no file to choose first.
DIALOGS = """
    add_pit add_point limits settings preferences restore history register retirements about guide
    walk_round constants benchmarks datum report own_form stage_report letterhead issued
"""


def describe(widget):
    text = widget.text() if isinstance(widget, QLabel | QAbstractButton) else widget.accessibleName()
    return f"{type(widget).__name__} {text[:40]!r}"


def is_spreadsheet(area):
    """A column for each day, or for each field of the log, cannot fit any screen."""
    return isinstance(area, Grid) and not isinstance(area, TableView)


def faults(window):
    if window.width() > SIZE[0] or window.height() > SIZE[1]:
        yield f"it needs {window.width()} x {window.height()}"
    for area in window.findChildren(QAbstractScrollArea):
        if area.isVisible() and area.horizontalScrollBar().isVisible() and not is_spreadsheet(area):
            yield f"{describe(area)} scrolls sideways by {area.horizontalScrollBar().maximum()} px"
    for widget in (*window.findChildren(QLabel), *window.findChildren(QAbstractButton)):
        if not (widget.isVisible() and widget.text()) or isinstance(widget.parent(), QAbstractItemView):
            continue
        if isinstance(widget, QLabel) and widget.wordWrap():
            missing_px = widget.heightForWidth(widget.width()) - widget.height()
        else:
            missing_px = widget.sizeHint().width() - widget.width()
        if missing_px > 1:
            yield f"{describe(widget)} is clipped by {missing_px} px"
    for chart in window.findChildren(ChartView):
        if chart.isVisible() and not chart.rect().contains(chart.plot.geometry()):
            yield f"{describe(chart)} has no room for its axis"
    for bar in window.findChildren(QTabBar):
        if bar.isVisible() and bar.count() and bar.tabRect(bar.count() - 1).right() > bar.width():
            yield f"the tabs from {bar.tabText(0)!r} do not fit"
    toolbar = window.findChild(QToolBar)
    for action in toolbar.actions() if toolbar and toolbar.isVisible() else ():
        if action.isVisible() and not toolbar.widgetForAction(action).isVisible():
            yield f"the toolbar has no room for {action.text()!r}"


def views(user):
    """Shows each page and each of its tabs in turn, then each dialog. Gives its name and its window."""
    for name in user.window.pages:
        page = user.page(name)
        yield name, user.window
        for bar in page.findChildren(QTabBar):
            for index in range(1, bar.count() if bar.isVisible() else 0):
                bar.setCurrentIndex(index)
                user.wait()
                yield f"{name}, {bar.tabText(index)}", user.window
    for name in DIALOGS.split():
        user.menu(name)
        yield name, user.dialog
        user.dialog.reject()


@pytest.mark.parametrize("user", [("en", "light"), ("zh_CN", "dark")], indirect=True)
def test_nothing_scrolls_sideways_or_is_clipped(user, simulated):
    user.window.resize(*SIZE)
    found = dict.fromkeys(faults(user.window), "start")
    user.open(simulated)
    for view, window in views(user):
        for fault in faults(window):
            found.setdefault(fault, view)
    assert not found, found


def test_no_key_is_bound_to_two_commands(user):
    """Qt would run neither."""
    keys = [key.toString() for action in user.window.menus.actions.values() for key in action.shortcuts()]
    assert [key for key in keys if keys.count(key) > 1] == []
