import numpy as np
import pytest
from scipy.optimize import nnls

from settlement_gui.prediction.forecast.nonnegative import nonnegative_fits


@pytest.mark.parametrize("likeness", [0, 0.9, 0.999])
def test_the_fits_are_scipys_from_any_guess(likeness):
    random = np.random.default_rng(1)
    x = likeness * random.normal(size=(60, 40, 1)) + (1 - likeness) * random.normal(size=(60, 40, 18))
    y = np.einsum("snd,sd->sn", x, random.normal(0.3, 1, (60, 18)))
    y[0] = 0
    guesses = random.random((60, 18)) < 0.5
    fits = nonnegative_fits(x.transpose(0, 2, 1) @ x, np.einsum("snd,sn->sd", x, y), guesses)
    expected = [nnls(*problem, maxiter=1000)[0] for problem in zip(x, y, strict=True)]
    assert fits == pytest.approx(np.array(expected), abs=1e-6)
