"""The project's own choices."""

from dataclasses import dataclass
from typing import Any

from settlement_gui.domain.record import Record


@dataclass(frozen=True)
class Setting(Record, kind="setting", identity=("name",)):
    """One stored choice, as JSON data. Each is its own record, so that two copies merge choice by choice.

    A name is a field of `Settings`, or has a prefix such as `form/` for data that one feature keeps.
    """

    name: str
    value: Any


@dataclass(frozen=True)
class Settings:
    title: str = ""
    simulated: bool = False
    settlement_positive: bool = False  # how the window and reports show it; storage is always up positive
    horizon_days: int = 7
    yellow_share: float | None = 0.70  # of a control value; none leaves the level out
    orange_share: float | None = 0.85
    level_colours: tuple[str, str, str] = ("#d9a400", "#ee7411", "#d92d20")  # yellow, orange, red
