"""The second paper's models: a structure's settlement from the same day's equivalent variables."""

from dataclasses import replace
from itertools import product

import numpy as np
from scipy.optimize import nnls
from scipy.spatial.distance import cdist

from settlement_gui.domain.jobs import Progress, quietly
from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.network import MinMax, Network
from settlement_gui.prediction.options import Estimator, IndirectSettings, Kernel, Scaling

LEAST_PAIRS = 15
_FOLDS = 4
_PENALTIES = (0.25, 2, 16, 128)
_GAMMAS = (0.03, 0.125, 0.5, 2)


def kernel_matrix(kernel: Kernel, a: Floats, b: Floats, gamma: float) -> Floats:
    """The kernel between each row of `a` and each of `b`."""
    if kernel in (Kernel.RBF, Kernel.LAPLACIAN):
        return np.exp(-gamma * cdist(a, b, "sqeuclidean" if kernel is Kernel.RBF else "euclidean"))
    if (
        kernel is Kernel.POLYNOMIAL
    ):  # the table's b < 0 would break the Mercer condition that the paper requires
        return (gamma * a @ b.T + 1) ** 3
    return np.tanh(gamma * a @ b.T - 1) if kernel is Kernel.SIGMOID else a @ b.T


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
        self._kernel = settings.kernel
        is_scaled = settings.scaling is Scaling.CONTROL_VALUES  # the caller has divided by them
        self._inputs, self._target = (
            MinMax(np.zeros(1), np.ones(1)) if is_scaled else MinMax.of(each) for each in (x, y)
        )
        self._x, y = self._inputs.scaled(x), self._target.scaled(y)
        fold = np.random.default_rng(0).permutation(len(y)) % _FOLDS
        gammas = _GAMMAS[:1] if settings.kernel is Kernel.LINEAR else _GAMMAS
        grams = {gamma: kernel_matrix(self._kernel, self._x, self._x, gamma) for gamma in gammas}

        def cross_validated_error(setting: tuple[float, float]) -> float:
            progress(0)
            gram = grams[setting[1]]
            return sum(
                np.sum(
                    (
                        _svm(gram, y, fold != k, setting[0]).predict(gram[fold == k][:, fold != k])
                        - y[fold == k]
                    )
                    ** 2
                )
                for k in range(_FOLDS)
            )

        self.penalty, self.gamma = min(product(_PENALTIES, gammas), key=cross_validated_error)
        # The weights and the band come from the latest pairs, predicted by models that had not seen them.
        is_early, gram = np.arange(len(y)) < 0.8 * len(y), grams[self.gamma]
        early_network = Network(x.shape[1], replace(settings.design, seed=1)).fit(
            self._x[is_early], y[is_early], progress
        )
        late = (
            early_network.predict(self._x[~is_early]),
            _svm(gram, y, is_early, self.penalty).predict(gram[~is_early][:, is_early]),
        )
        errors = np.array(late) - y[~is_early]
        self.weights = combination_weights(errors)
        self._half_bands = (
            np.quantile(np.abs([*errors, self.weights @ errors]), 0.9, axis=1) * self._target.half_range
        )
        self._network = Network(x.shape[1], settings.design).fit(self._x, y, progress)
        self._svm = _svm(gram, y, fold >= 0, self.penalty)

    def predict(self, x: Floats) -> dict[Estimator, Floats]:
        scaled = self._inputs.scaled(x)
        both = self._target.restored(
            np.array(
                [
                    self._network.predict(scaled),
                    self._svm.predict(kernel_matrix(self._kernel, scaled, self._x, self.gamma)),
                ]
            )
        )
        return {Estimator.BP: both[0], Estimator.SVM: both[1], Estimator.BP_SVM: self.weights @ both}

    def half_band(self, estimator: Estimator) -> float:
        return float(self._half_bands[estimator.rank - 1])


def _svm(gram: Floats, y: Floats, chosen: np.ndarray, penalty: float):  # type: ignore[no-untyped-def]
    from sklearn.svm import SVR  # slow to import

    return SVR(kernel="precomputed", C=penalty, epsilon=0.01, tol=1e-3, max_iter=-1).fit(
        gram[chosen][:, chosen], y[chosen]
    )
