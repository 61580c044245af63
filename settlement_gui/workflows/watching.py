"""A watched folder: which of its reports are new, and whole."""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from settlement_gui.workflows.importing import files_in

Stamp = tuple[int, int]  # size and time of change


class FolderWatch:
    """Polled, since change notices fail on network drives and come while a file is still being written."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._last_seen: dict[Path, Stamp] = {}
        self._handled: dict[Path, Stamp] = {}

    def settled_files(self) -> list[Path]:
        """Those that are as they were at the last poll, and have not been given out in that state before."""
        seen = {}
        for path in files_in([self.folder]) if self.folder.is_dir() else ():
            with suppress(OSError):
                seen[path] = (path.stat().st_size, path.stat().st_mtime_ns)
        ready = [
            path
            for path, stamp in seen.items()
            if stamp[0] and self._last_seen.get(path) == stamp != self._handled.get(path)
        ]
        self._last_seen = seen
        self._handled |= {path: seen[path] for path in ready}
        return ready

    def unknown(self, paths: list[Path], digests: Collection[str]) -> list[Path]:
        """Those whose bytes the project has never imported. One that is locked is tried again at the next poll."""
        found = []
        for path in paths:
            try:
                with path.open("rb") as file:
                    found += [] if hashlib.file_digest(file, "sha256").hexdigest() in digests else [path]
            except OSError:
                del self._handled[path]
        return found
