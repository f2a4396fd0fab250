"""What `boosting`, `network` and `auto` make of limits, two-sided errors and uncertain labels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import halfnorm, norm, skew

from hedgerow import ClassTarget, NumericTarget, UncertainData, UncertainRegressor
from hedgerow_plugins.learners import Auto, Boosting, Network
from hedgerow_plugins.learners.ensemble.likelihoods import FreeGaussians
from hedgerow_plugins.learners.ensemble.noise import NoiseModel
from hedgerow_plugins.learners.ensemble.warp import choose_warp


def split_normal(rng, minus, plus):
    """Draws of the true value less the measured one."""
    is_above = rng.random(plus.shape) < plus / (plus + minus)
    return np.abs(rng.normal(size=plus.shape)) * np.where(is_above, plus, -minus)


def test_the_likelihood_of_a_limit_is_the_probability_beyond_it():
    likelihood = FreeGaussians(np.array([[1.0]]), np.array([[0.599]]))  # Plus a floor of 0.001.
    truth = likelihood.encode(np.array([0.5, 0.5]), np.array([0.8, 0.8]), np.array([-1, 1]))
    found = np.exp(-likelihood.loss(np.zeros((2, 2)), truth))
    assert_allclose(found, [norm.cdf(-0.5), norm.sf(-0.5)], atol=1e-6)


def test_the_gradient_with_limits_is_the_slope_of_the_loss(rng):
    likelihood = FreeGaussians(np.array([[-1.0], [1.0]]), np.ones((2, 1)))
    truth = likelihood.encode(rng.normal(size=9), rng.random(9), np.arange(9) % 3 - 1)
    outputs, steps = rng.normal(0, 0.3, (6, 9)), 1e-6 * np.eye(6)[:, :, None]
    rises = likelihood.loss(outputs + steps, truth) - likelihood.loss(outputs - steps, truth)
    assert_allclose(likelihood.derivatives(outputs, truth)[0], rises / 2e-6, atol=1e-4)


@pytest.mark.parametrize(("learner", "side"), [(Auto(), -1), (Boosting(), 1), (Network(), -1)])
def test_a_line_is_found_with_half_of_its_targets_censored(learner, side, rng):
    x = rng.normal(size=(400, 1))
    y = rng.normal(2 * x[:, 0], 0.5)
    target = NumericTarget.of(np.where(side * y > 0, 0, y), limits=side * (side * y > 0))
    at = side * np.array([[-1.0], [-0.5], [0]])
    found = learner.fitted(UncertainData(x), target, 0).predictions(UncertainData(at))
    assert_allclose(found.quantiles([0.05, 0.5, 0.95]), 2 * at + [-0.82, 0, 0.82], atol=0.35)


def test_a_concentration_with_limits_that_vary_gets_honest_intervals(rng):
    x = rng.normal(size=(1500, 2))
    y, limit = np.exp(rng.normal(x[:, 0], 0.5)), rng.choice([0.3, 1, 2], 1500)
    data, known = UncertainData(rng.normal(x, 0.2), std=0.2), slice(500)
    model = UncertainRegressor(random_state=0)
    model.fit(data[known], np.maximum(y, limit)[known], y_limits=-1 * (y < limit)[known])
    lower, upper = model.predict_quantiles(data[500:], [0.05, 0.95]).T
    assert lower.min() >= 0
    assert np.mean(lower == 0) < 0.05  # On a linear scale, most would be cut off at zero.
    assert np.mean((lower <= y[500:]) & (y[500:] <= upper)) == pytest.approx(0.9, abs=0.05)


def test_only_a_target_whose_scatter_grows_with_it_gets_a_logarithmic_scale(rng):
    x, noise = rng.lognormal(size=(300, 1)), rng.normal(0, 0.1, 300)
    additive, with_zeros = 1 + x[:, 0] + noise, np.maximum(x[:, 0] + noise - 0.5, 0)
    for y in (additive, with_zeros):
        assert_allclose(choose_warp(NumericTarget.of(y), x).of(y), y)
    y = np.exp(2 * np.log(x[:, 0]) + noise)
    warp = choose_warp(NumericTarget.of(y), np.log(x))
    assert np.diff(warp.of(np.array([1.0, 10.0]))) == pytest.approx(np.log(10), abs=0.01)
    assert_allclose(warp.undo(warp.of(y)), y)


def test_opposite_two_sided_errors_get_opposite_answers(rng):
    true, plus = rng.normal(0, 2, (300, 1)), rng.choice([0.1, 3.0], (300, 1))
    data = UncertainData(true - split_normal(rng, 3.1 - plus, plus), minus=3.1 - plus, plus=plus)
    fitted = Auto().fitted(data, ClassTarget.of(true[:, 0] > 0), 0)
    new = UncertainData(np.zeros((2, 1)), minus=[[0.1], [3.0]], plus=[[3.0], [0.1]])
    above, below = fitted.predictions(new).probabilities[:, 1]
    assert above > 0.8 > 0.2 > below


def test_degraded_copies_are_as_lopsided_as_their_rows(rng):
    data = UncertainData(rng.normal(size=(200, 1)), minus=0.0, plus=0.1)
    noise = NoiseModel.fit(data, np.ones(200), True, rng)
    real, (copy,) = noise.features(data), noise.degraded_copies(data, 1, rng)
    added = (copy.values - real.values) / np.sqrt(copy.errors**2 - real.errors**2)
    assert skew(added[:, 0]) == pytest.approx(-halfnorm.stats(moments="s"), abs=0.4)
    assert abs(added.mean()) < 0.2


def test_a_targets_two_sided_error_does_not_bias_the_prediction(rng):
    x, minus, plus = rng.normal(size=(300, 1)), np.full(300, 0.3), np.full(300, 0.9)
    target = NumericTarget.of(x[:, 0] - split_normal(rng, minus, plus), minus=minus, plus=plus)
    found = Boosting(rounds=20).fitted(UncertainData(x), target, 0).predictions(UncertainData(x))
    assert abs(np.mean(found.values - x[:, 0])) < 0.1  # The measurements are 0.48 too low.


def test_uncertain_labels_are_fitted_as_probabilities(rng):
    x = rng.normal(size=(150, 1))
    chances = expit(np.hstack([-x, x]))
    target = ClassTarget.of(chances.argmax(axis=1), probabilities=chances)
    found = Auto().fitted(UncertainData(x), target, 0).predictions(UncertainData(x))
    assert np.abs(found.probabilities - chances).mean() < 0.02
