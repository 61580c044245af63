"""The Python interface: a project's tables as DataFrames. docs/python.md is its manual.

Each table is the one that the command of the same name prints. Nothing here changes the project file.
"""

import warnings
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from os import PathLike
from pathlib import Path

import pandas as pd

from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.options import Model
from settlement_gui.storage.project import Project
from settlement_gui.workflows import export, forecasting, status
from settlement_gui.workflows.monitor import Monitor, days_or_now

__all__ = ["MonitoredProject", "Refusal", "open_project"]

Days = date | str | Iterable[date | str] | None

_TIME_COLUMNS = {"as_of", "date", "expected_date", "last_read", "origin", "time"}
_NUMBER_COLUMNS = {"depth_m", "lower", "p_exceed", "rate_per_day", "total", "upper", "value"}


def open_project(path: str | PathLike[str]) -> "MonitoredProject":
    return MonitoredProject(Project(Path(path), upgrades=False))


class MonitoredProject:
    """Each call sees what the file holds at that moment, and does only the work that is new since the last."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._monitor = Monitor()

    def __repr__(self) -> str:
        return f"open_project({str(self._project.path)!r})"

    def _site(self) -> Snapshot:
        site = self._project.snapshot()
        if caution := status.newer_records_note(site):
            warnings.warn(caution, stacklevel=3)
        return site

    def readings(self) -> pd.DataFrame:
        """A row for each reading, with any corrections applied."""
        return _typed(pd.DataFrame(export.reading_columns(self._site())))

    def status(self, as_of: Days = None) -> pd.DataFrame:
        """A row for each point, now or on each day given."""
        site = self._site()
        reviews = (self._monitor.measure(site, day) for day in days_or_now(_days(as_of)))
        rows = (row for review in reviews for row in status.status_rows(review.assessment))
        return _frame(status.STATUS_COLUMNS, rows)

    def forecast(
        self, as_of: Days = None, days: int = 7, items: str | Iterable[str] = (), model: str = "auto"
    ) -> pd.DataFrame:
        """A row for each point and day ahead. `items` may be "all"; without it, the settlement points."""
        site = self._site()
        if model not in list(Model):
            raise _none_of(model, Model)
        forecasts = forecasting.forecasts(site, _days(as_of), days, model, items=_items(items))
        rows = (row for forecast in forecasts for row in export.forecast_rows(site, forecast))
        return _frame(export.FORECAST_COLUMNS, rows)

    def alerts(self, as_of: Days = None) -> pd.DataFrame:
        """The conditions that hold, whatever has been done about them."""
        rows: list[status.Row] = []
        for review in self._monitor.reviews(self._site(), _days(as_of)):
            rows += status.alert_rows(review.assessment)
            if review.assessment.failure:
                warnings.warn(review.assessment.failure, stacklevel=2)
        return _frame(status.ALERT_COLUMNS, rows)

    def open_alarms(self, as_of: Days = None) -> pd.DataFrame:
        """The alarms that wait to be closed, eased ones too."""
        site = self._site()
        reviews = (self._monitor.measure(site, day) for day in days_or_now(_days(as_of)))
        return _frame(
            status.ALERT_COLUMNS, (row for review in reviews for row in status.open_alarm_rows(review))
        )


def _days(given: Days) -> list[date]:
    if given is None:
        return []
    several = list(given) if pd.api.types.is_list_like(given) else [given]  # type: ignore[arg-type]
    try:
        return [datetime.fromisoformat(str(day)).date() for day in several]
    except ValueError:
        raise Refusal(_("Give each day in the form 2021-07-20.")) from None


def _items(given: str | Iterable[str]) -> list[Item]:
    names = [given] if isinstance(given, str) else list(given)
    if "all" in names:
        return list(Item)
    for name in names:
        if name not in list(Item):
            raise _none_of(name, Item)
    return list(map(Item, names))


def _none_of(name: str, choices: Iterable[str]) -> Refusal:
    return Refusal(_("{name} is not one of: {choices}").format(name=name, choices=", ".join(choices)))


def _frame(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> pd.DataFrame:
    return _typed(pd.DataFrame(list(rows), columns=list(columns)))


def _typed(frame: pd.DataFrame) -> pd.DataFrame:
    """So that a column has its type even where it is empty."""
    for name in _TIME_COLUMNS.intersection(frame.columns):
        frame[name] = pd.to_datetime(frame[name], format="ISO8601").astype("datetime64[s]")
    return frame.astype(dict.fromkeys(_NUMBER_COLUMNS.intersection(frame.columns), float))
