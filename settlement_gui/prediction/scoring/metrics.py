"""The papers' measures of error. Each takes the measured values first, as scikit-learn's do."""

import numpy as np
from sklearn import metrics

from settlement_gui.domain.readings import Floats

_NO_SPREAD = 1e-12  # a variance below which there is nothing to explain


def rmse(measured: Floats, predicted: Floats) -> float:
    return float(metrics.root_mean_squared_error(measured, predicted))


def mean_absolute_error(measured: Floats, predicted: Floats) -> float:
    """The mean of Ea."""
    return float(metrics.mean_absolute_error(measured, predicted))


def percentage_errors(measured: Floats, predicted: Floats) -> Floats:
    """Ep. Readings of exactly zero have none."""
    has_one = measured != 0
    return 100 * np.abs((predicted - measured)[has_one] / measured[has_one])


def mape(measured: Floats, predicted: Floats) -> float:
    """The mean of Ep."""
    errors = percentage_errors(measured, predicted)
    return float(errors.mean()) if len(errors) else np.nan


def squared_correlation(measured: Floats, predicted: Floats) -> float:
    """The R2 of BP-SVM's equation 10. It ignores bias."""
    if min(measured.var(), predicted.var()) <= _NO_SPREAD:
        return np.nan
    return float(np.corrcoef(measured, predicted)[0, 1] ** 2)


def r_squared(measured: Floats, predicted: Floats) -> float:
    """The usual R2: the share of the variance that is explained."""
    return float(metrics.r2_score(measured, predicted)) if measured.var() > _NO_SPREAD else np.nan
