"""Limits on features, and uncertain labels."""

import numpy as np
import pytest
from scipy.stats import CensoredData, norm, truncnorm

from hedgerow import Model, RobustSVC, RobustSVR, UncertainData

pytestmark = pytest.mark.filterwarnings("error")


def test_a_limit_counts_as_the_mean_of_the_fitted_gaussian_beyond_it(rng):
    true = rng.normal(5, 2, 300)
    values, below = np.maximum(true, 5), true < 5
    X = UncertainData(values[:, None], limits=-1 * below[:, None])
    model = Model.from_json(Model.of(RobustSVR().fit(X, true)).to_json())

    mean, std = norm.fit(CensoredData.left_censored(values, below))
    ends = [(-np.inf, (4 - mean) / std), ((9 - mean) / std, np.inf)]
    expected = [[truncnorm.mean(*end, mean, std)] for end in ends]
    limited = model.predict(UncertainData([[4.0], [9.0]], limits=[[-1], [1]]))
    np.testing.assert_allclose(limited, model.predict(expected), rtol=1e-3)
    np.testing.assert_allclose(model.predict([[5.0], [9.0]]), [5, 9], atol=0.3)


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
