"""Least squares with no negative coefficient, by block principal pivoting.

SciPy's `nnls` gives the same answers, but importing it takes a quarter of a cold forecast command's time.
"""

import numpy as np

from settlement_gui.domain.readings import Floats
from settlement_gui.prediction.panel import Flags

_BLOCK_STEPS = 8  # swapping every wrong coefficient at once is quick, but may cycle; one at a time cannot
_MOST_STEPS = 2000
_ROUNDING = 1e-12  # of the largest target


def nonnegative_fits(xx: Floats, xy: Floats, likely_positive: Flags) -> Floats:
    """For a stack of normal equations, each positive definite. A good guess at the signs saves steps."""
    is_free = likely_positive.copy()
    identity = np.eye(xy.shape[1])
    slack = _ROUNDING * np.abs(xy).max(axis=1, keepdims=True)
    for step in range(_MOST_STEPS):
        among_free = np.where(is_free[:, :, None] & is_free[:, None, :], xx, identity)
        fits = np.linalg.solve(among_free, (xy * is_free)[:, :, None])
        slopes = (xx @ fits)[:, :, 0] - xy
        is_wrong = np.where(is_free, fits[:, :, 0] < 0, slopes < -slack)
        if not is_wrong.any():
            break
        if step >= _BLOCK_STEPS:
            is_wrong &= is_wrong.cumsum(axis=1) == 1
        is_free ^= is_wrong
    return fits[:, :, 0].clip(min=0)
