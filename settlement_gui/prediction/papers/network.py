"""The back-propagation network of both papers: one sigmoid hidden layer and one output."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from scipy.special import expit

from settlement_gui.domain.jobs import Progress, quietly
from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.options import Design, Training

Singles = NDArray[np.float32]

_HELD_BACK_SHARE = 0.15
_LEAST_ROWS_TO_HOLD_BACK = 40
_PATIENCE_EPOCHS = {Training.LEVENBERG_MARQUARDT: 6, Training.GRADIENT_DESCENT: 40}
_IMPROVEMENT = 0.999  # an error must fall to this share of the best to count as better
_OUTPUT_REACH = (
    1.25  # a sigmoid output spans a little more than the scaled targets, which it could never reach
)

_BATCH_ROWS = 32
_LEAST_BATCHES = 24  # an epoch, so that a few rows still give many steps

# Levenberg-Marquardt takes its gradient from every row, but its curvature from this many.
_CURVATURE_ROWS = 2500
_FIRST_DAMPING = 1e-2
_LEAST_DAMPING = 1e-7
_GREATEST_DAMPING = 1e4  # beyond it no step improves the fit, and training ends
_DAMPING_STEP = 5


class Network:
    """Takes inputs and targets that are already scaled to about -1..1."""

    def __init__(self, inputs: int, design: Design) -> None:
        self._design = design
        self._rng = np.random.default_rng(design.seed)
        self._split = (inputs + 1) * design.hidden  # the hidden layer's weights come first
        self.weights = self._rng.uniform(-1, 1, self._split + design.hidden + 1).astype(np.float32)
        # The papers draw them within ±1. With many inputs that would saturate the sigmoids.
        self.weights[: self._split] *= min(1, 2 / np.sqrt(inputs + 1))

    def predict(self, x: Floats) -> Floats:
        return self._forward(self.weights, _with_bias(x))[0].astype(float)

    def fit(self, x: Floats, y: Floats, progress: Progress = quietly) -> "Network":
        """Stops at the tolerance, at the last epoch, or when rows held back have stopped improving."""
        held = used = self._rng.permutation(len(y))
        if len(y) >= _LEAST_ROWS_TO_HOLD_BACK:
            held, used = np.split(used, [int(len(y) * _HELD_BACK_SHARE)])
        best = self.weights
        best_error = np.inf
        idle_epochs = 0
        for epoch, error in enumerate(self.epochs(x[used], y[used])):
            progress(epoch / self._design.epochs)
            held_error = float(np.mean((self.predict(x[held]) - y[held]) ** 2))
            idle_epochs = 0 if held_error < best_error * _IMPROVEMENT else idle_epochs + 1
            if held_error < best_error:
                best = self.weights
                best_error = held_error
            if error <= self._design.tolerance or idle_epochs >= _PATIENCE_EPOCHS[self._design.training]:
                break
        self.weights = best
        return self

    def epochs(self, x: Floats, y: Floats) -> Iterator[float]:
        """Trains one epoch at a time, giving the mean squared error after each."""
        train = (
            self._descend if self._design.training is Training.GRADIENT_DESCENT else self._levenberg_marquardt
        )
        return train(_with_bias(x), y.astype(np.float32))

    def _forward(self, weights: Singles, x: Singles) -> tuple[Singles, Singles]:
        hidden = expit(x @ weights[: self._split].reshape(x.shape[1], -1))
        output = hidden @ weights[self._split : -1] + weights[-1]
        if self._design.sigmoid_output:
            output = _OUTPUT_REACH * (2 * expit(output) - 1)
        return output, hidden

    def _slopes(self, output: Singles, hidden: Singles) -> tuple[Singles, Singles]:
        """Of the output against each hidden neuron's sum, and against the output neuron's."""
        outer = np.ones_like(output)
        if self._design.sigmoid_output:
            outer = (_OUTPUT_REACH**2 - output**2) / (2 * _OUTPUT_REACH)
        return hidden * (1 - hidden) * self.weights[self._split : -1] * outer[:, None], outer

    def _gradient(self, x: Singles, errors: Singles, output: Singles, hidden: Singles) -> Singles:
        """Equations 8 to 12, with each weight's step proportional to its input, averaged over the rows."""
        inner, outer = self._slopes(output, hidden)
        parts = (x.T @ (inner * errors[:, None])).ravel(), (errors * outer) @ hidden, [errors @ outer]
        return np.concatenate(parts, dtype=np.float32) / np.float32(len(x))

    def _descend(self, x: Singles, y: Singles) -> Iterator[float]:
        size = min(_BATCH_ROWS, max(1, len(y) // _LEAST_BATCHES))
        for _epoch in range(self._design.epochs):
            for rows in np.array_split(self._rng.permutation(len(y)), max(1, len(y) // size)):
                output, hidden = self._forward(self.weights, x[rows])
                gradient = self._gradient(x[rows], y[rows] - output, output, hidden)
                self.weights = self.weights + self._design.learning_rate * gradient
            yield float(np.mean((y - self._forward(self.weights, x)[0]) ** 2))

    def _levenberg_marquardt(self, x: Singles, y: Singles) -> Iterator[float]:
        damping = _FIRST_DAMPING
        output, hidden = self._forward(self.weights, x)
        for _epoch in range(self._design.epochs):
            error = np.mean((y - output) ** 2)
            gradient = self._gradient(x, y - output, output, hidden)
            curvature = self._curvature(x, output, hidden)
            while True:
                if damping > _GREATEST_DAMPING:
                    return
                trial = self.weights + _damped_step(curvature, gradient, damping)
                output, hidden = self._forward(trial, x)
                if np.mean((y - output) ** 2) < error:
                    break
                damping *= _DAMPING_STEP
            self.weights = trial
            damping = max(damping / _DAMPING_STEP, _LEAST_DAMPING)
            yield float(np.mean((y - output) ** 2))

    def _curvature(self, x: Singles, output: Singles, hidden: Singles) -> Floats:
        rows = self._rng.choice(len(x), min(len(x), _CURVATURE_ROWS), replace=False)
        inner, outer = self._slopes(output[rows], hidden[rows])
        by_hidden_weight = (x[rows, :, None] * inner[:, None, :]).reshape(len(rows), -1)
        jacobian = np.hstack([by_hidden_weight, hidden[rows] * outer[:, None], outer[:, None]])
        return (jacobian.T @ jacobian).astype(float) / len(rows)


def _damped_step(curvature: Floats, gradient: Singles, damping: float) -> Singles:
    """No step at all where the damping is too slight to solve for one."""
    try:
        factor = cho_factor(curvature + damping * np.eye(len(gradient)), check_finite=False)
    except LinAlgError:
        return np.zeros_like(gradient)
    return cho_solve(factor, gradient, check_finite=False).astype(np.float32)


def _with_bias(x: Floats) -> Singles:
    return np.hstack([x, np.ones((len(x), 1))], dtype=np.float32)
