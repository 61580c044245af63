"""`libraries PROJECT FOLDER`: what is loaded late or found at run time, and so could be missing unnoticed."""

import importlib
import pkgutil
import ssl
import sys
from pathlib import Path

import apprise
import certifi
import ezdxf.filemanagement
import pandas
from PIL import Image
from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QImage

import settlement_gui
from installer.trial.claims import expect
from installer.trial.readings import TOTALS_MM
from settlement_gui.geometry.dxf import read_dxf
from settlement_gui.notebook import open_project

# One address of each kind that the window offers. They are parsed, and nothing is sent to them.
_SERVICES = (
    "wecombot://key",
    "dingtalk://token",
    "workflows://example.invalid/workflow/signature",
    "mailtos://user:password@example.invalid",
)
_PICTURE_SIZE_PX = (3, 2)


def import_every_module() -> None:
    modules = [module.name for module in pkgutil.walk_packages(settlement_gui.__path__, "settlement_gui.")]
    for name in modules:
        if not name.endswith("__main__"):
            importlib.import_module(name)
    expect(f"the program's {len(modules)} modules import", bool(modules))


def prepare_notices() -> None:
    unknown = [url for url in _SERVICES if apprise.Apprise.instantiate(url) is None]
    expect("Apprise finds its plugins", unknown, [])
    for_chats = ssl.create_default_context(cafile=certifi.where())
    expect("certifi's authorities are there, for chats", bool(for_chats.get_ca_certs()))
    expect("the system's are read, for mail", bool(ssl.create_default_context().get_ca_certs()))


def read_pictures(folder: Path) -> None:
    _application = QCoreApplication([])  # Qt looks for its plugins only once there is one
    for suffix in ("png", "jpg", "bmp", "webp", "tif"):
        path = folder / f"照片.{suffix}"
        Image.new("RGB", _PICTURE_SIZE_PX).save(path)
        with Image.open(path) as photo:
            expect(f"Pillow reads {path.name}", photo.convert("RGB").size, _PICTURE_SIZE_PX)
    sizes_px = {QImage(str(folder / f"照片.{suffix}")).size().toTuple() for suffix in ("png", "jpg", "bmp")}
    expect("Qt reads PNG, JPEG and BMP", sizes_px, {_PICTURE_SIZE_PX})


def read_a_drawing(folder: Path) -> None:
    """As a Chinese AutoCAD 2000 saves it: a wall, and a name beside a circle."""
    drawing = ezdxf.filemanagement.new("R2000")
    drawing.encoding = "gbk"
    drawing.modelspace().add_lwpolyline([(0, 0), (4, 0), (4, 3)])
    drawing.modelspace().add_circle((10, 20), 0.2)
    drawing.modelspace().add_text("地表1", height=1).set_placement((11, 20))
    drawing.saveas(folder / "平面.dxf")
    labels = [(label.text, label.x, label.y) for label in read_dxf(folder / "平面.dxf").labels]
    expect("a DXF drawing gives a point's name and place", labels, [("地表1", 10, 20)])


def read_tables(project: Path) -> None:
    readings = open_project(project).readings()
    totals_mm = dict(zip(readings["time"].dt.date, readings["value"], strict=True))
    expect("the Python interface gives the readings as a pandas table", totals_mm, TOTALS_MM)
    moment = pandas.Timestamp("2021-07-01", tz="UTC").tz_convert("Asia/Shanghai")
    expect("pandas has its time zones", moment.hour, 8)


def main(project: Path, folder: Path) -> None:
    import_every_module()
    prepare_notices()
    read_pictures(folder)
    read_a_drawing(folder)
    read_tables(project)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
