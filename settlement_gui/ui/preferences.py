"""What this user on this computer prefers. What belongs to a project is in the project."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings, QStandardPaths

from settlement_gui.domain.language import LANGUAGES, system_language
from settlement_gui.workflows.projects import login_name

_MOST_RECENT = 8


class Preferences:
    def __init__(self, folder: Path | None = None) -> None:
        """`folder` holds the preferences, the log and the demo. Given one, new projects go there too."""
        location = QStandardPaths.StandardLocation
        self.folder = folder or Path(QStandardPaths.writableLocation(location.AppLocalDataLocation))
        self.documents = folder or Path(QStandardPaths.writableLocation(location.DocumentsLocation))
        self._stored = QSettings(str(self.folder / "preferences.ini"), QSettings.Format.IniFormat)

    def get(self, name: str, default: Any = "") -> Any:
        return self._stored.value(name, default)

    def set(self, name: str, value: object) -> None:
        self._stored.setValue(name, value)
        self._stored.sync()

    @property
    def language(self) -> str:
        chosen = self.get("language")
        return chosen if chosen in LANGUAGES else system_language()

    @property
    def author(self) -> str:
        return self.get("author") or login_name()

    @property
    def recent(self) -> list[Path]:
        return [Path(line) for line in self.get("recent").splitlines()]

    def remember(self, path: Path) -> None:
        others = [other for other in self.recent if other != path.absolute()]
        recent = [path.absolute(), *others][:_MOST_RECENT]
        self.set("recent", "\n".join(map(str, recent)))
