"""What is being packaged, and where the build works."""

import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD = ROOT / "build" / "installer"
DIST = ROOT / "dist"
PINS = HERE / "pins"
ICON = ROOT / "resources" / "application.svg"

PYTHON = "3.11"
VERSION: str = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]

SETUP = DIST / f"Settlement-{VERSION}-setup.exe"
PORTABLE = DIST / f"Settlement-{VERSION}-portable.zip"
DEB = DIST / f"settlement_{VERSION}_amd64.deb"
