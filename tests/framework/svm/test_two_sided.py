"""Two-sided errors in the sets and the guarantees, against draws of a split normal."""

import numpy as np
import pytest
from scipy.stats import norm

from hedgerow import Boundary, RobustSVC, UncertainData, flip_risk, sets_of
from hedgerow.testing import check_uncertainty
from hedgerow_plugins.uncertainty import Chebyshev, Ellipsoid, Gaussian


def split_normal(rng, minus, plus, count=40_000):
    sizes = np.abs(rng.normal(size=(count, *minus.shape)))
    return sizes * np.where(rng.random(sizes.shape) * (minus + plus) < plus, plus, -minus)


@pytest.mark.parametrize("loss", ["worst_case_hinge", "probit"])
def test_opposite_measurements_get_opposite_guarantees(loss):
    model = RobustSVC(C=100, loss=loss).fit([[-1.0], [1.0]], ["low", "high"])
    sign = model.coef_[0, 0]
    table = model.explain(UncertainData([[1.0], [1.0]], minus=[[0.1], [3]], plus=[[3], [0.1]]))
    ends = np.sort(table[["score_min", "score_max"]] / sign)
    np.testing.assert_allclose(ends, [[0.9, 4], [-2, 1.1]], atol=1e-4)
    assert table.holds.tolist() == [True, False]
    low = np.where(table.label == "high", table.flip_risk, 1 - table.flip_risk)
    assert low == pytest.approx([0, 3 / 3.1 * 2 * norm.sf(1 / 3)], abs=0.02)
    assert set(table.risk_kind) == {"split normal chance"}


@pytest.mark.parametrize("d", [1, 2, 8])
def test_the_flip_risk_is_the_share_of_draws_that_flip(rng, d):
    minus, plus = rng.lognormal(-1, 1, (2, 12, d))
    minus[0], plus[1], minus[2] = 0, 0, plus[2]
    X, w = UncertainData(rng.normal(size=(12, d)), minus=minus, plus=plus), rng.normal(size=d)
    plane, labels = Boundary(w[None], np.zeros(1)), (X.mean @ w > 0) * 1
    flips = np.mean(((X.mean + split_normal(rng, minus, plus)) @ w > 0) != labels, axis=0)
    assert flip_risk(plane, X, labels, "gaussian") == pytest.approx(flips, abs=0.02)
    assert (flip_risk(plane, X, labels, "chebyshev") >= flips).all()


@pytest.mark.parametrize("model", [Gaussian(confidence=0.85), Gaussian(), Chebyshev()], ids=repr)
@pytest.mark.parametrize("d", [1, 12])
def test_a_confidence_holds_even_if_every_error_leans_one_way(rng, model, d):
    minus, plus = np.repeat([[0, 0.3, 1, 1, 1], [1, 1, 1, 0.3, 0]], d).reshape(2, 5, d)
    sets = sets_of(UncertainData(np.zeros((5, d)), minus=minus, plus=plus), model)
    least = sets.centres.sum(axis=1) - sets.reach(np.ones((5, d)))
    rates = np.mean(split_normal(rng, minus, plus).sum(axis=2) < least, axis=0)
    assert rates.max() <= 1 - model.confidence + 0.006


def test_with_correlations_the_set_contains_every_stretched_point_of_the_ellipsoid(rng):
    minus, plus = rng.uniform(0.1, 1, (2, 6, 3))
    minus[0] = plus[0]
    root = rng.normal(size=(3, 3))
    root /= np.linalg.norm(root, axis=0)
    sets = sets_of(UncertainData(0 * plus, covariance=root.T @ root, minus=minus, plus=plus))
    z = rng.normal(size=(20_000, 1, 3))
    z = z / np.linalg.norm(z, axis=2, keepdims=True) @ root
    for g in rng.normal(size=(5, 6, 3)):
        reached = -(z * np.where(z > 0, plus, minus) * g).sum(axis=2).min(axis=0)
        assert (reached <= sets.reach(g)).all()
        assert reached[0] == pytest.approx(sets.reach(g)[0], rel=1e-2)


def test_the_probit_loss_looks_where_the_true_value_is_likely_to_be(rng):
    true, up = rng.normal(0, 2, (300, 1)), rng.random((300, 1)) < 0.5
    minus, plus = np.where(up, 0.1, 2.0), np.where(up, 2.0, 0.1)
    X = UncertainData(true - split_normal(rng, minus, plus, 1)[0], minus=minus, plus=plus)
    model = RobustSVC(loss="probit").fit(X, true[:, 0] > 0)
    new = UncertainData([[0.0], [0.0]], minus=[[0.1], [2]], plus=[[2], [0.1]])
    high, low = model.predict_proba(new)[:, 1]
    assert low < 0.2 < 0.8 < high


def test_a_smooth_loss_without_uncertainty_ignores_which_way_the_errors_lean(rng):
    x = rng.normal(size=(40, 2))
    y, minus = x[:, 0] + rng.normal(size=40) > 0, rng.uniform(0, 1, (40, 2))
    X, model = UncertainData(x, minus=minus, plus=1 - minus), RobustSVC("none", loss="probit")
    expected = model.fit(x, y).predict_proba(x)
    np.testing.assert_allclose(model.fit(X, y).predict_proba(X), expected)


def test_the_sets_pass_the_kit(rng):
    minus, plus = rng.uniform(0, 1, (2, 9, 3))
    check_uncertainty(Ellipsoid(radius=2), UncertainData(plus, minus=minus, plus=plus))
