"""BP-SVM: a structure's response from the same day's equivalent variables."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import nnls

from settlement_gui.domain.jobs import Progress, quietly
from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.options import Estimator, IndirectSettings, Kernel, Scaling
from settlement_gui.prediction.papers.network import Network
from settlement_gui.prediction.papers.scaling import MinMax, Unscaled

LEAST_PAIRS = 15
_FOLDS = 4
_PENALTIES = (0.25, 2, 16, 128)
_GAMMAS = (0.03, 0.125, 0.5, 2)
_EPSILON = 0.01  # the SVM's tube, in scaled units
_EARLY_SHARE = 0.8  # of the pairs; the rest give the combination's weights and the band
_BAND_SHARE = 0.9


def kernel_matrix(kernel: Kernel, a: Floats, b: Floats, gamma: float) -> Floats:
    """The kernel between each row of `a` and each of `b`, as in the paper's Table 1."""
    from sklearn.metrics import pairwise  # slow to import

    match kernel:
        case Kernel.RBF:
            return pairwise.rbf_kernel(a, b, gamma=gamma)
        case Kernel.LINEAR:
            return pairwise.linear_kernel(a, b)
        case Kernel.POLYNOMIAL:  # the table's b < 0 would break the Mercer condition that the paper requires
            return pairwise.polynomial_kernel(a, b, degree=3, gamma=gamma, coef0=1)
        case Kernel.LAPLACIAN:  # scikit-learn's own takes the city-block distance
            return np.exp(-gamma * pairwise.euclidean_distances(a, b))
        case Kernel.SIGMOID:
            return pairwise.sigmoid_kernel(a, b, gamma=gamma, coef0=-1)


def combination_weights(errors: Floats) -> Floats:
    """Equation 13: the non-negative weights, summing to one, that give the least squared error. Models by cases."""
    # Adding a row of ones makes this a plain non-negative least-squares problem, whose answer is then rescaled.
    weights = nnls(np.vstack([errors.T, np.ones(len(errors))]), np.append(np.zeros(errors.shape[1]), 1))[0]
    return weights / weights.sum()


class IndirectModel:
    """BP, SVM and their combination, fitted to pairs in time order."""

    def __init__(
        self, x: Floats, y: Floats, settings: IndirectSettings, progress: Progress = quietly
    ) -> None:
        from sklearn.base import clone

        self._kernel = settings.kernel
        self._scaling = Unscaled() if settings.scaling is Scaling.CONTROL_VALUES else MinMax(x, y)
        self._x = self._scaling.inputs(x)
        target = self._scaling.target(y)
        self.gamma, self._svm = self._searched(target, progress)
        self._network = Network(x.shape[1], settings.design).fit(self._x, target, progress)

        # The weights and the band come from the latest pairs, predicted by models that had not seen them.
        split = int(np.ceil(_EARLY_SHARE * len(y)))
        gram = kernel_matrix(self._kernel, self._x, self._x[:split], self.gamma)
        early_network = Network(x.shape[1], replace(settings.design, seed=1))
        early_network.fit(self._x[:split], target[:split], progress)
        early_svm = clone(self._svm).fit(gram[:split], target[:split])
        late = np.array([early_network.predict(self._x[split:]), early_svm.predict(gram[split:])])
        self.weights = combination_weights(late - target[split:])
        self._half_bands = {
            estimator: float(np.quantile(np.abs(values - y[split:]), _BAND_SHARE))
            for estimator, values in self._by_estimator(late).items()
        }

    @property
    def penalty(self) -> float:
        return float(self._svm.C)

    def predict(self, x: Floats) -> dict[Estimator, Floats]:
        scaled = self._scaling.inputs(x)
        gram = kernel_matrix(self._kernel, scaled, self._x, self.gamma)
        return self._by_estimator(np.array([self._network.predict(scaled), self._svm.predict(gram)]))

    def half_band(self, estimator: Estimator) -> float:
        return self._half_bands[estimator]

    def _by_estimator(self, scaled: Floats) -> dict[Estimator, Floats]:
        """From the network's row and the SVM's."""
        both = self._scaling.restored(scaled)
        return {Estimator.BP: both[0], Estimator.SVM: both[1], Estimator.BP_SVM: self.weights @ both}

    def _searched(self, target: Floats, progress: Progress) -> tuple[float, Any]:
        """The gamma, and the SVM fitted with its penalty, that cross-validate best."""
        from sklearn.model_selection import GridSearchCV, KFold
        from sklearn.svm import SVR

        searches = {}
        for gamma in _GAMMAS[:1] if self._kernel is Kernel.LINEAR else _GAMMAS:
            progress(0)
            search = GridSearchCV(
                SVR(kernel="precomputed", epsilon=_EPSILON),
                {"C": _PENALTIES},
                scoring="neg_mean_squared_error",
                cv=KFold(_FOLDS, shuffle=True, random_state=0),
            )
            searches[gamma] = search.fit(kernel_matrix(self._kernel, self._x, self._x, gamma), target)
        best = max(searches, key=lambda gamma: searches[gamma].best_score_)
        return best, searches[best].best_estimator_
