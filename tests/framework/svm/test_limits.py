"""Limits on features, and uncertain labels."""

import numpy as np
import pytest
from scipy.stats import CensoredData, norm, truncnorm

from hedgerow import Model, RobustSVC, RobustSVR, UncertainData

pytestmark = pytest.mark.filterwarnings("error")


def value_of(model, limit, side):
    """What a model of one feature takes a limit for."""
    at_0, at_1 = model.predict([[0.0], [1.0]])
    return (model.predict(UncertainData([[limit]], limits=[[side]]))[0] - at_0) / (at_1 - at_0)


def test_a_limit_counts_as_the_mean_of_the_fitted_gaussian_beyond_it(rng):
    true = rng.normal(5, 2, 300)
    values, above = np.minimum(true, 5), true > 5
    X = UncertainData(values[:, None], limits=1 * above[:, None])
    model = Model.from_json(Model.of(RobustSVR(intervals=False).fit(X, true)).to_json())

    mean, std = norm.fit(CensoredData.right_censored(values, above))
    below_4 = truncnorm.mean(-np.inf, (4 - mean) / std, mean, std)
    above_9 = truncnorm.mean((9 - mean) / std, np.inf, mean, std)
    assert value_of(model, 4, -1) == pytest.approx(below_4, rel=1e-3)
    assert value_of(model, 9, 1) == pytest.approx(above_9, rel=1e-3)


@pytest.mark.parametrize("limits", [[0.7], [0.3, 1.0], [0.0]], ids=["one", "two", "none"])
@pytest.mark.parametrize("zero", [0, -40])
def test_a_skewed_concentration_keeps_its_slope_and_its_non_detects_stay_small(rng, limits, zero):
    true, limit = rng.lognormal(0, 0.9, (600, 1)), rng.choice(limits, (600, 1))
    X = UncertainData(zero + np.maximum(true, limit), limits=-1 * (true < limit))
    model = RobustSVR(intervals=False).fit(X, rng.normal(2 * true[:, 0], 0.3))
    assert model.coef_[0, 0] == pytest.approx(2, rel=0.03)
    assert value_of(model, zero + 0.7, -1) - zero == pytest.approx(true[true < 0.7].mean(), abs=0.2)


@pytest.mark.parametrize("values", [[1, 1, 1, 1], [1, 1, 5, 5], [1, 2, 3, 4]], ids=str)
@pytest.mark.parametrize("sides", [[0, 0, -1, -1], [-1, -1, -1, -1], [1, 1, -1, 0]], ids=str)
def test_a_feature_with_hardly_a_measurement_does_not_spoil_the_fit(values, sides):
    X = UncertainData(np.c_[[-3.0, 3, -3, 3], values], limits=np.c_[[0] * 4, sides])
    assert RobustSVC().fit(X, [0, 1, 0, 1]).predict(X).tolist() == [0, 1, 0, 1]


def test_with_limits_a_weight_is_that_many_copies(rng):
    true, weights = rng.lognormal(size=(40, 1)), rng.integers(0, 4, 40)
    X, y = UncertainData(np.maximum(true, 0.7), limits=-1 * (true < 0.7)), true[:, 0]
    rows, model = np.arange(40).repeat(weights), RobustSVR(intervals=False)
    expected = value_of(model.fit(X[rows], y[rows]), 0.7, -1)
    assert value_of(model.fit(X, y, weights), 0.7, -1) == pytest.approx(expected)


@pytest.mark.parametrize("known", ["nothing", "std", "bounds", "two sides"])
def test_a_limit_above_the_boundary_does_not_make_a_low_value_high(rng, known):
    true = rng.normal(size=(200, 2))
    below = (true < [1, -np.inf]) & (rng.random((200, 1)) < 0.3)
    values, y = np.where(below, 1, true), true[:, 0] > 0.5
    errors = {
        "std": {"std": 0.1},
        "bounds": {"lower": values - 0.1, "upper": values + 0.1},
        "two sides": {"minus": 0.05, "plus": 0.1},
    }.get(known, {})
    X = UncertainData(values, limits=-1 * below, **errors)
    labels = RobustSVC().fit(X, y).predict(X)
    assert not labels[below[:, 0]].any()
    assert np.mean(labels == y) > 0.88


@pytest.mark.parametrize("errors", [{}, {"covariance": [[0.01, 0.005], [0.005, 0.01]]}], ids=str)
def test_the_probit_loss_is_unsure_of_a_limit_that_leaves_either_class_open(rng, errors):
    x = rng.normal(size=(300, 2))
    model = RobustSVC(loss="probit").fit(UncertainData(x, **errors), x[:, 0] > 0)
    new = UncertainData([[1.0, 0], [-1.0, 0]], limits=[[-1, 0], [-1, 0]], **errors)
    chances = [1 - norm.cdf(0) / norm.cdf(1), 0]
    assert model.predict_proba(new)[:, 1] == pytest.approx(chances, abs=0.1)


def test_an_uncertain_label_is_its_example_once_for_each_class(rng):
    y = np.arange(24) % 3
    X = UncertainData(rng.normal(3 * np.eye(3)[y]), std=rng.uniform(0.1, 0.3, (24, 3)))
    chances = 0.7 * np.eye(3)[y] + 0.3 * rng.dirichlet(np.ones(3), 24)
    chances[:6] = np.eye(3)[y[:6]]
    soft = RobustSVC().fit(X, y, y_proba=chances)
    copies = X[np.arange(24).repeat(3)], np.tile(np.arange(3), 24), chances.ravel()
    assert soft.objective_ == pytest.approx(RobustSVC().fit(*copies).objective_, rel=2e-6)
