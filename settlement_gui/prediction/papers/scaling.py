"""The papers' min-max scaling."""

import numpy as np

from settlement_gui.domain.readings import Floats


class MinMax:
    """Maps each input's range in the training data, and the target's, to -1..1."""

    def __init__(self, x: Floats, y: Floats) -> None:
        from sklearn.preprocessing import MinMaxScaler  # slow to import

        self._inputs = MinMaxScaler((-1, 1)).fit(x)
        self._target = MinMaxScaler((-1, 1)).fit(y[:, None])

    def inputs(self, x: Floats) -> Floats:
        """An input that never varied in training stays at zero, since nothing was learned of it."""
        scaled = x * self._inputs.scale_ + self._inputs.min_  # `transform` would check every day's rows again
        return np.where(self._inputs.data_range_ > 0, scaled, 0)

    def target(self, y: Floats) -> Floats:
        return y * self._target.scale_ + self._target.min_

    def restored(self, scaled: Floats) -> Floats:
        return (scaled - self._target.min_) / self._target.scale_


class Unscaled:
    """For data that has already been divided by its control values."""

    def inputs(self, x: Floats) -> Floats:
        return x

    target = restored = inputs
