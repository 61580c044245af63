"""The project's own choices."""

from dataclasses import dataclass
from typing import Any

from settlement_gui.domain.alert import Level, State
from settlement_gui.domain.record import Record

FORECAST_COLOUR = "#7a3fd1"  # of anything forecast, whatever its level, so that it never passes for measured
_OTHER_COLOURS = {State.CANNOT_ASSESS: "#76839a", State.NORMAL: "#2f9e63", State.RETIRED: "#a9b2c0"}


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
    level_names: tuple[str, str, str] = ("", "", "")  # the contract's; a blank is the level's colour

    def name_of(self, state: State | Level) -> str:
        """The one word for it, in the window, on paper and in a notice."""
        level = State(state.value).level
        own_name = self.level_names[level.rank] if level else ""
        return own_name or state.label

    def colour_of(self, state: State | Level) -> str:
        """The one colour for it, in either theme and on paper."""
        state = State(state.value)
        return self.level_colours[state.level.rank] if state.level else _OTHER_COLOURS[state]
