"""What the benchmarks of accuracy share: whole real sites, and scoring any forecaster on the same cases."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from settlement_gui.prediction.forecast.forecaster import ModelRun
from settlement_gui.prediction.options import Model
from settlement_gui.prediction.panel import Panel
from settlement_gui.storage.project import Project
from tests.benchmarks.common import auto_ets, timed_command

FIRST_ORIGIN = 20  # reading days are left for a model to learn from
WORKS_LOG = "log.csv"


class Errors(NamedTuple):
    """Each is by lead."""

    mean: np.ndarray  # absolute
    in_band: np.ndarray
    interval: np.ndarray  # Winkler's score: the 90% band's width, plus 20 times any miss


class Replay:
    """Some points of a site, forecast from some days. A case needs a reading on its origin and on its day."""

    def __init__(self, site, points, leads, choose_origins):
        self.panel = Panel.of(site, points, site.last_day)
        self.leads = np.array(leads)
        values = self.panel.values
        read_days = self.panel.days[~np.isnan(values).all(axis=0)].tolist()
        self.origins = choose_origins(read_days[FIRST_ORIGIN:])
        self._columns = np.array([self.panel.column_of(origin) for origin in self.origins], int)
        self._last = values[:, self._columns].T[:, :, None]  # origins by points by one
        padded = np.pad(values, ((0, 0), (0, max(leads))), constant_values=np.nan)
        later = padded[:, self._columns[:, None] + self.leads].transpose(1, 0, 2)
        self._actual = np.where(np.isnan(self._last), np.nan, later)

    def of_no_change(self):
        return self._errors(self._still())

    def of_model(self, site, model=Model.AUTO):
        return self.of_forecasts(forecasts_by_origin(site, self.origins, int(self.leads.max()), model))

    def of_forecasts(self, by_origin):
        """A missing forecast counts as "no change"."""
        bands = self._still()
        for place, origin in enumerate(self.origins):
            for row, point in enumerate(self.panel.points):
                if own := by_origin[origin].points.get(point.id):
                    bands[:, place, row] = np.array([own.value, own.lower, own.upper])[:, self.leads - 1]
        return self._errors(bands)

    def of_auto_ets(self):
        bands = self._still()
        for place, row in np.argwhere(~np.isnan(self._actual).all(axis=2)):
            history = self.panel.values[row, : self._columns[place] + 1]
            bands[:, place, row] = auto_ets(history, int(self.leads.max()))[:, self.leads - 1]
        return self._errors(bands)

    def _still(self):
        """(value, lower, upper) by origins by points by leads."""
        return np.broadcast_to(self._last, (3, *self._actual.shape)).copy()

    def _errors(self, bands):
        value, lower, upper = bands
        actual = self._actual
        miss = np.maximum(np.maximum(lower - actual, actual - upper), 0)
        is_inside = np.where(np.isnan(actual), np.nan, miss == 0)
        cases = [np.abs(value - actual), is_inside, upper - lower + 20 * miss]
        return Errors(*np.nanmean(cases, axis=(1, 2)))


def forecasts_by_origin(site, origins, days, model=Model.AUTO):
    return {forecast.origin: forecast for forecast in ModelRun(model).forecasts(site, origins, days)}


def whole_sites(records):
    """Each folder among the records is one site: files that `settlement import` reads, and perhaps a log.csv."""
    with tempfile.TemporaryDirectory() as scratch:
        for folder in sorted(path for path in records.iterdir() if path.is_dir()):
            project = Path(scratch) / f"{folder.name}.pitproj"
            timed_command("import", project, *sorted(set(folder.iterdir()) - {folder / WORKS_LOG}))
            if (folder / WORKS_LOG).exists():
                timed_command("import", project, folder / WORKS_LOG)
            yield folder.name, Project(project).snapshot()


def without_log(site):
    return replace(site, log={})


def geometric_mean(values):
    return np.exp(np.mean(np.log(list(values)), axis=0))


def in_a_cell(figures, places=2):
    return " ".join(f"{figure:.{places}f}" for figure in figures)
