"""The back-propagation network of both papers: one sigmoid hidden layer and one output."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from scipy.special import expit

from settlement_gui.domain.jobs import Progress, quietly
from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.options import Design, Training

Singles = NDArray[np.float32]
_CURVATURE_ROWS = (
    2500  # Levenberg-Marquardt takes its gradient from every row, but its curvature from this many
)
_BATCH_ROWS = 32
_HELD_BACK_SHARE = 0.15
_LEAST_ROWS_TO_HOLD_BACK = 40


@dataclass(frozen=True, eq=False)
class MinMax:
    """Maps each column's range in the training data to -1..1. A constant column becomes zero."""

    middle: Floats
    half_range: Floats

    @classmethod
    def of(cls, values: Floats) -> "MinMax":
        low, high = values.min(axis=0), values.max(axis=0)
        return cls((high + low) / 2, (high - low) / 2)

    def scaled(self, values: Floats) -> Floats:
        return (values - self.middle) / np.where(self.half_range > 0, self.half_range, np.inf)

    def restored(self, scaled: Floats) -> Floats:
        return scaled * self.half_range + self.middle


class Network:
    """Takes inputs and targets that are already scaled to about -1..1."""

    def __init__(self, inputs: int, design: Design) -> None:
        self._design, self._rng = design, np.random.default_rng(design.seed)
        self._split = (inputs + 1) * design.hidden
        self.weights = self._rng.uniform(-1, 1, self._split + design.hidden + 1).astype(np.float32)
        self.weights[: self._split] *= min(
            1, 2 / np.sqrt(inputs + 1)
        )  # many inputs would saturate the sigmoids

    def predict(self, x: Floats) -> Floats:
        return self._forward(self.weights, _with_bias(x))[0].astype(float)

    def fit(self, x: Floats, y: Floats, progress: Progress = quietly) -> "Network":
        """Stops at the tolerance, at the last epoch, or when rows held back have stopped improving."""
        order = self._rng.permutation(len(y))
        held = order[: int(len(y) * _HELD_BACK_SHARE)] if len(y) >= _LEAST_ROWS_TO_HOLD_BACK else order
        used = order[len(held) :] if len(held) < len(y) else order
        patience = 6 if self._design.training is Training.LEVENBERG_MARQUARDT else 40
        best, best_error, since = self.weights, np.inf, 0
        for epoch, error in enumerate(self.epochs(x[used], y[used])):
            progress(epoch / self._design.epochs)
            held_error = float(np.mean((self.predict(x[held]) - y[held]) ** 2))
            since = 0 if held_error < best_error * 0.999 else since + 1
            if held_error < best_error:
                best, best_error = self.weights, held_error
            if error <= self._design.tolerance or since >= patience:
                break
        self.weights = best
        return self

    def epochs(self, x: Floats, y: Floats) -> Iterator[float]:
        """Trains one epoch at a time, giving the mean squared error after each."""
        is_descent = self._design.training is Training.GRADIENT_DESCENT
        return (self._descend if is_descent else self._levenberg_marquardt)(
            _with_bias(x), y.astype(np.float32)
        )

    def _forward(self, weights: Singles, x: Singles) -> tuple[Singles, Singles]:
        hidden = expit(x @ weights[: self._split].reshape(x.shape[1], -1))
        output = hidden @ weights[self._split : -1] + weights[-1]
        return (2.5 * expit(output) - 1.25 if self._design.sigmoid_output else output), hidden

    def _slopes(self, output: Singles, hidden: Singles) -> tuple[Singles, Singles]:
        """Of the output against each hidden neuron's sum, and against the output neuron's."""
        outer = (1.25**2 - output**2) / 2.5 if self._design.sigmoid_output else np.ones_like(output)
        return hidden * (1 - hidden) * self.weights[self._split : -1] * outer[:, None], outer

    def _gradient(self, x: Singles, errors: Singles, output: Singles, hidden: Singles) -> Singles:
        """Equations 8 to 12, with each weight's step proportional to its input, averaged over the rows."""
        inner, outer = self._slopes(output, hidden)
        parts = (x.T @ (inner * errors[:, None])).ravel(), (errors * outer) @ hidden, [errors @ outer]
        return np.concatenate(parts, dtype=np.float32) / np.float32(len(x))

    def _descend(self, x: Singles, y: Singles) -> Iterator[float]:
        size = min(_BATCH_ROWS, max(1, len(y) // 24))
        for _epoch in range(self._design.epochs):
            for rows in np.array_split(self._rng.permutation(len(y)), max(1, len(y) // size)):
                output, hidden = self._forward(self.weights, x[rows])
                self.weights = self.weights + self._design.learning_rate * self._gradient(
                    x[rows], y[rows] - output, output, hidden
                )
            yield float(np.mean((y - self._forward(self.weights, x)[0]) ** 2))

    def _levenberg_marquardt(self, x: Singles, y: Singles) -> Iterator[float]:
        damping, (output, hidden) = 1e-2, self._forward(self.weights, x)
        for _epoch in range(self._design.epochs):
            error, gradient = np.mean((y - output) ** 2), self._gradient(x, y - output, output, hidden)
            rows = self._rng.choice(len(y), min(len(y), _CURVATURE_ROWS), replace=False)
            inner, outer = self._slopes(output[rows], hidden[rows])
            jacobian = np.hstack(
                [
                    (x[rows, :, None] * inner[:, None, :]).reshape(len(rows), -1),
                    hidden[rows] * outer[:, None],
                    outer[:, None],
                ]
            )
            curvature = (jacobian.T @ jacobian).astype(float) / len(rows)
            while True:
                if damping > 1e4:
                    return
                try:
                    factor = cho_factor(curvature + damping * np.eye(len(gradient)), check_finite=False)
                    trial = self.weights + cho_solve(factor, gradient, check_finite=False).astype(np.float32)
                    output, hidden = self._forward(trial, x)
                    if np.mean((y - output) ** 2) < error:
                        break
                except LinAlgError:
                    pass
                damping *= 5
            self.weights, damping = trial, max(damping / 5, 1e-7)
            yield float(np.mean((y - output) ** 2))


def _with_bias(x: Floats) -> Singles:
    return np.hstack([x, np.ones((len(x), 1))], dtype=np.float32)
