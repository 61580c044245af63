"""The user guide, offline."""

from importlib.resources import files

from PySide6.QtWidgets import QTextBrowser, QWidget

from settlement_gui.domain.language import _, current_language
from settlement_gui.ui.dialogs.form import Form


def show_guide(parent: QWidget) -> None:
    form = Form(parent, _("User guide"))
    browser = QTextBrowser(openLinks=False)
    folder = files("settlement_gui.guide")
    browser.setSearchPaths([str(folder.joinpath("en.md")).removesuffix("en.md")])
    browser.document().setDocumentMargin(16)
    browser.setMarkdown(folder.joinpath(f"{current_language()}.md").read_text(encoding="utf-8"))
    form.put(browser, 1)
    form.present(1000, 900)
