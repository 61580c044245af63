"""`libraries FOLDER`: what is loaded late or found at run time, and so could be missing unnoticed."""

import importlib
import pkgutil
import ssl
import sys
from pathlib import Path

import apprise
import certifi
import ezdxf.filemanagement
import pandas
import shapely
from PIL import Image
from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QImage

import settlement_gui
from installer.wine.claims import expect

_SERVICES = (
    "wecombot://key",
    "dingtalk://token",
    "workflows://example.invalid/workflow/signature",
    "mailtos://user:password@example.invalid",
)


def import_every_module() -> None:
    modules = [module.name for module in pkgutil.walk_packages(settlement_gui.__path__, "settlement_gui.")]
    for name in modules:
        if not name.endswith("__main__"):
            importlib.import_module(name)
    expect(f"the program's {len(modules)} modules import", bool(modules))


def prepare_notices() -> None:
    """Nothing is sent."""
    unknown = [url for url in _SERVICES if apprise.Apprise.instantiate(url) is None]
    expect("Apprise finds its plugins", unknown, [])
    for_chats = ssl.create_default_context(cafile=certifi.where())
    expect("certifi's authorities are there, for chats", bool(for_chats.get_ca_certs()))
    expect("the system's are read, for mail", bool(ssl.create_default_context().get_ca_certs()))


def read_pictures(folder: Path) -> None:
    _application = QCoreApplication([])  # Qt looks for its plugins only once there is one
    for suffix in ("png", "jpg", "bmp", "webp"):
        Image.new("RGB", (3, 2)).save(folder / f"照片.{suffix}")
    with Image.open(folder / "照片.webp") as photo:
        expect("Pillow reads a WebP photo", photo.convert("RGB").size, (3, 2))
    widths = [QImage(str(folder / f"照片.{suffix}")).width() for suffix in ("png", "jpg", "bmp")]
    expect("Qt reads PNG, JPEG and BMP", widths, [3, 3, 3])


def read_a_drawing(folder: Path) -> None:
    drawing = ezdxf.filemanagement.new()
    drawing.modelspace().add_lwpolyline([(0, 0), (4, 0), (4, 3)])
    drawing.saveas(folder / "平面.dxf")
    outline = ezdxf.filemanagement.readfile(folder / "平面.dxf").modelspace()[0]
    expect("ezdxf and Shapely measure an outline", shapely.Polygon(outline.get_points("xy")).area, 6)


def main(folder: Path) -> None:
    import_every_module()
    prepare_notices()
    read_pictures(folder)
    read_a_drawing(folder)
    moment = pandas.Timestamp("2021-07-01", tz="UTC").tz_convert("Asia/Shanghai")
    expect("pandas has its time zones", moment.hour, 8)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
