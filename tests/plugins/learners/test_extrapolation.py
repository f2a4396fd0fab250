"""No wild prediction: what `boosting`, `network` and `auto` do at the edges of the data."""

import numpy as np
import pytest

from hedgerow import NumericTarget, UncertainData
from hedgerow_plugins.learners import Auto, Boosting, Network

LEARNERS = [Auto(), Boosting(rounds=20), Network(width=8, effort=0.5)]


@pytest.mark.parametrize("seed", range(9))
def test_a_row_within_the_training_ranges_gets_a_value_within_reach_of_the_targets(seed):
    """The features have heavy tails and are nearly collinear. Error bars span twelve decades."""
    rng = np.random.default_rng(seed)
    count, d = rng.integers(30, 120), rng.integers(2, 7)
    x = rng.standard_t(rng.choice([1, 3, 30]), (count, 1)) + rng.normal(0, 0.05, (count, d))
    y = rng.normal(x[:, 0] - x[:, 1], 0.01) if seed % 2 else rng.standard_t(2, count) + x[:, 0]
    std = 10 ** rng.uniform(-4, -2, x.shape) * np.where(rng.random(x.shape) < 0.02, 1e6, 1)
    fitted = LEARNERS[seed % 3].fitted(UncertainData(x, std=std), NumericTarget.of(y), seed)

    corners = np.where(rng.random((200, d)) < 0.5, x.min(axis=0), x.max(axis=0))
    new = np.vstack([corners, rng.permuted(x, axis=0)])
    found = fitted.predictions(UncertainData(new, std=10 ** rng.uniform(-6, 6, new.shape)))
    reach = 0.4 * np.ptp(y)
    assert y.min() - reach <= found.values.min() <= found.values.max() <= y.max() + reach


def fit_curve(curve, rng):
    x = rng.uniform(-1, 1, (300, 1))
    target = NumericTarget.of(rng.normal(curve(x[:, 0]), 0.2))
    return LEARNERS[1].fitted(UncertainData(x, std=0.01), target, 0)


def test_a_line_is_followed_with_an_interval_that_widens(rng):
    x = np.array([[0.0], [3], [10], [100]])
    found = fit_curve(lambda x: 2 * x, rng).predictions(UncertainData(x, std=0.01))
    lower, upper = found.quantiles([0.05, 0.95]).T
    assert found.values == pytest.approx(2 * x[:, 0], rel=0.05, abs=0.1)
    assert ((lower < 2 * x[:, 0]) & (2 * x[:, 0] < upper)).all()
    assert (np.diff(upper - lower) > 0).all()


def test_a_curve_that_levels_off_is_not_followed(rng):
    found = fit_curve(lambda x: np.tanh(3 * x), rng).predictions(UncertainData([[50.0]], std=0.01))
    assert found.values[0] == pytest.approx(1, abs=0.6)
