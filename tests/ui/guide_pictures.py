"""Takes the user guide's pictures, of the simulated demo: `python -m tests.ui.guide_pictures LANGUAGE`."""

import os
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageQt

from settlement_gui.ui.import_preview.dialog import ImportPreview
from settlement_gui.ui.self_test import settle
from settlement_gui.ui.shell import Shell

DOCS = Path(__file__).parents[2] / "docs"
SIZE = (1200, 680)


def take_pictures(language, home):
    shell = Shell(home, language)
    window = shell.window
    window.resize(*SIZE)

    def save(widget, name):
        """In 256 colours, which is a third of the size."""
        settle(window)
        picture = ImageQt.fromqimage(widget.grab().toImage()).convert("RGB")
        picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(DOCS / name, optimize=True)

    window.files.demo()
    settle(window)
    window.status.message.clear()  # it may name a folder
    save(window, f"guide/{language}-overview.png")
    standings = window.session.assessment.standings.values()
    window.session.select([next(standing.point_id for standing in standings if standing.crossing)])
    window.show_page("point")
    save(window.pages["point"], f"guide/{language}-point.png")
    if language == "en":
        save(window, "screenshot.png")
    window.show_page("drawings")
    window.pages["drawings"].tabs.setCurrentIndex(1)
    save(window.pages["drawings"], f"guide/{language}-section.png")
    window.menus.actions["next_day"].trigger()
    settle(window)
    preview = window.findChild(ImportPreview)
    preview.resize(920, 560)
    save(preview, f"guide/{language}-import.png")
    shell.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder:
        take_pictures(sys.argv[1], Path(folder))
