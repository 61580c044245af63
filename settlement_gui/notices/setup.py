"""Who is told of what. It is kept on this computer and never in the project, so no address or secret travels."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from platformdirs import user_config_path

from settlement_gui.domain.alert import Level
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _

Kept = TypeVar("Kept")
LONGEST_REMINDER_HOURS = 168
_OWNER_ONLY = 0o600


@dataclass(frozen=True)
class Recipient:
    name: str
    url: str  # Apprise's, with any secret in it
    least_level: Level = Level.RED
    wants_forecasts: bool = False  # of that level or above
    wants_silence: bool = True  # to be told when data stops, or a report waits


@dataclass(frozen=True)
class Setup:
    recipients: tuple[Recipient, ...] = ()
    reminder_hours: float = 4  # while an alert is unacknowledged; 0 for no reminders
    project_path: str = ""  # so that a project that has been moved can be recognised


def usual_folder() -> Path:
    """The window and a scheduled command must find the same one."""
    return Path(
        os.environ.get("SETTLEMENT_NOTICES") or user_config_path("Settlement", appauthor=False) / "notices"
    )


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


class Office:
    """This computer's notices for one project file.

    They belong to the project and its path together. So a copy, a backup or a stranger's file sends nothing,
    even if it carries the project's id or takes its place.
    """

    def __init__(self, project_uuid: str, project_path: Path, folder: Path | None = None) -> None:
        self._folder = folder or usual_folder()
        self._project = _digest(project_uuid)
        self._path = str(project_path.resolve())
        stem = f"{self._project}-{_digest(os.path.normcase(self._path))}"
        self._setup_file = self._folder / f"{stem}.json"
        self.log_file = self._folder / f"{stem}.sent"
        self.lock_file = self._folder / f"{stem}.lock"

    @property
    def is_set_up(self) -> bool:
        return self._setup_file.exists()

    def setup(self) -> Setup:
        return read(self._setup_file, Setup) if self.is_set_up else Setup()

    def save(self, setup: Setup) -> None:
        if setup.recipients:
            write(self._setup_file, Setup(setup.recipients, setup.reminder_hours, self._path))
        else:
            self._setup_file.unlink(missing_ok=True)
            self.log_file.unlink(missing_ok=True)

    def left_behind(self) -> Setup | None:
        """What was set up for this project at a path where it no longer is."""
        if self.is_set_up:
            return None
        setups = (read(file, Setup) for file in sorted(self._folder.glob(f"{self._project}-*.json")))
        return next((setup for setup in setups if not Path(setup.project_path).exists()), None)


def read(file: Path, kind: type[Kept]) -> Kept:
    try:
        return msgspec.json.decode(file.read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError) as error:
        raise Refusal(
            _("{path} cannot be read, so no notice was sent. Set the notices up again.").format(path=file)
        ) from error


def write(file: Path, content: Any) -> None:
    """Whole or not at all, and for its owner's eyes only."""
    draft = file.with_name(f"{file.name}.{os.getpid()}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(_OWNER_ONLY)
        draft.write_bytes(msgspec.json.encode(content))
        draft.replace(file)
    except OSError as error:
        raise Refusal(
            _("{path} cannot be written: {cause}").format(path=file, cause=error.strerror)
        ) from error
