"""A watched folder: which of its reports are new and whole, which can be imported unasked, and which must wait."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from settlement_gui.alerts.provisional import WaitingReport
from settlement_gui.importing.choices import Request
from settlement_gui.storage.project import Project
from settlement_gui.workflows.importing import Preview, files_in, preview, unattended

Stamp = tuple[int, int]  # size and time of change


@dataclass(frozen=True)
class FolderVisit:
    is_reachable: bool
    safe: Preview | None  # to be imported with nobody watching
    waiting: dict[Path, WaitingReport]  # all that wait, and not only the new


class FolderWatch:
    """Polled, since change notices fail on network drives and come while a file is still being written.

    Use it from one thread at a time.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._last_seen: dict[Path, Stamp] = {}
        self._handled: dict[Path, Stamp] = {}
        self._waiting: dict[Path, tuple[str, WaitingReport]] = {}  # each with its file's digest

    def look(self, project: Project) -> FolderVisit:
        is_reachable = self.folder.is_dir()
        # While a drive is away, what waits there still holds its alarms.
        safe = self._take_in(project) if is_reachable else None
        return FolderVisit(
            is_reachable, safe, {path: report for path, (_digest, report) in self._waiting.items()}
        )

    def try_again(self) -> None:
        """After a failure, so that no file is passed over."""
        self._handled = {}

    def _take_in(self, project: Project) -> Preview | None:
        digests = self._digests(self._settled_files())
        imported = project.source_digests() if digests or self._waiting else set()
        self._waiting = {
            path: (digest, report)
            for path, (digest, report) in self._waiting.items()
            if path in self._last_seen and path not in digests and digest not in imported
        }
        unknown = [path for path, digest in digests.items() if digest not in imported]
        safe = unattended(project, unknown) if unknown else None
        safe_paths = {proposal.path for proposal in safe.proposals} if safe else set()
        if held_back := [path for path in unknown if path not in safe_paths]:
            for proposal in preview(project, dict.fromkeys(held_back, Request())).proposals:
                self._waiting[proposal.path] = (
                    digests[proposal.path],
                    WaitingReport(proposal.path.name, proposal.edit),
                )
        return safe

    def _settled_files(self) -> list[Path]:
        """Those that are as they were at the last poll, and have not been given out in that state before."""
        seen = {}
        for path in files_in([self.folder]):
            with suppress(OSError):
                status = path.stat()
                seen[path] = status.st_size, status.st_mtime_ns
        ready = [
            path
            for path, stamp in seen.items()
            if stamp[0] and self._last_seen.get(path) == stamp and self._handled.get(path) != stamp
        ]
        self._last_seen = seen
        self._handled |= {path: seen[path] for path in ready}
        return ready

    def _digests(self, paths: list[Path]) -> dict[Path, str]:
        """A file that is locked is tried again at the next poll."""
        digests = {}
        for path in paths:
            try:
                with path.open("rb") as file:
                    digests[path] = hashlib.file_digest(file, "sha256").hexdigest()
            except OSError:
                del self._handled[path]
        return digests
