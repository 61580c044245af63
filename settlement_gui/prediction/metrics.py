"""The papers' measures of error."""

import numpy as np

from settlement_gui.domain.readings import Floats


def rmse(predicted: Floats, measured: Floats) -> float:
    return float(np.sqrt(np.mean((predicted - measured) ** 2)))


def mean_absolute_error(predicted: Floats, measured: Floats) -> float:
    """The first paper's mean Ea."""
    return float(np.mean(np.abs(predicted - measured)))


def percentage_errors(predicted: Floats, measured: Floats) -> Floats:
    """The first paper's Ep. Readings of exactly zero have none."""
    return np.abs(predicted - measured)[measured != 0] / np.abs(measured[measured != 0]) * 100


def mape(predicted: Floats, measured: Floats) -> float:
    errors = percentage_errors(predicted, measured)
    return float(errors.mean()) if len(errors) else np.nan


def squared_correlation(predicted: Floats, measured: Floats) -> float:
    """The second paper's R2, equation 10. It ignores bias."""
    spread = predicted.var() * measured.var()
    return (
        float(np.mean((predicted - predicted.mean()) * (measured - measured.mean())) ** 2 / spread)
        if spread > 1e-18
        else np.nan
    )


def r_squared(predicted: Floats, measured: Floats) -> float:
    """The usual R2: the share of the variance that is explained."""
    return (
        float(1 - np.mean((predicted - measured) ** 2) / measured.var()) if measured.var() > 1e-12 else np.nan
    )
