"""The toolbar: the day's few actions, and the day shown."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from settlement_gui.domain.language import _
from settlement_gui.ui.menus.bar import Menus
from settlement_gui.ui.widgets.as_of import AsOf


def add_toolbar(menus: Menus, as_of: AsOf) -> None:
    bar = menus.window.addToolBar(_("Toolbar"))
    bar.setObjectName("toolbar")
    bar.setMovable(False)
    bar.setIconSize(QSize(18, 18))
    bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    bar.toggleViewAction().setVisible(False)
    bar.addActions([menus.actions[name] for name in ("import", "report", "limits", "next_day")])
    gap = QWidget()
    gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    bar.addWidget(gap)
    bar.addWidget(as_of)
    bar.hide()
    menus.session.opened.connect(lambda: bar.setVisible(menus.session.project is not None))
