import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import norm

from hedgerow import InputError, RobustSVC, UncertainData
from hedgerow_plugins.losses import ExpectedHinge, Probit

SCORES, REACHES, MARGINS = np.array([-2, 0.3, 1, 2.5]), np.array([0.5, 2, 1, 0.7]), np.ones(4)


@pytest.fixture
def examples(rng):
    y = np.where(np.arange(60) % 2, 1, -1)
    std = rng.uniform(0, 1.5, (60, 3))
    return UncertainData(rng.normal(0.7 * y[:, None], np.hypot(1, std)), std=std), y


def test_the_expected_hinge_is_the_hinges_integral_over_the_noise():
    integrals = [
        norm(score, reach).expect(lambda s: 1 - s, ub=1)
        for score, reach in zip(SCORES, REACHES, strict=True)
    ]
    assert ExpectedHinge().values(SCORES, REACHES, MARGINS) == pytest.approx(integrals)


def test_the_probit_chance_is_the_links_integral_over_the_noise():
    integrals = [norm(s, r).expect(norm.cdf) for s, r in zip(SCORES, REACHES, strict=True)]
    assert Probit().probabilities(SCORES, REACHES) == pytest.approx(integrals)
    assert Probit().values(SCORES, REACHES, MARGINS) == pytest.approx(-np.log(integrals))


@pytest.mark.parametrize("loss", [ExpectedHinge(), Probit()], ids=lambda loss: loss.name)
def test_the_fit_is_that_of_a_search_without_derivatives(examples, loss):
    X, y = examples

    def objective(plane):
        w, b = plane[:-1], plane[-1]
        reaches = np.linalg.norm(X.std * w, axis=1)
        return w @ w / 2 + 2 * loss.values(y * (X.mean @ w + b), reaches, np.ones(60)).sum()

    best = minimize(objective, np.full(4, 0.3), method="Nelder-Mead", tol=1e-9)
    model = RobustSVC(loss=loss, C=2).fit(X, y)
    assert model.objective_ == pytest.approx(best.fun, rel=1e-6)
    np.testing.assert_allclose(model.coef_[0], best.x[:-1], atol=2e-3)


def test_on_exact_data_the_expected_hinge_is_the_plain_svm(examples):
    X, y = examples
    smooth, plain = RobustSVC(loss="expected_hinge").fit(X.mean, y), RobustSVC().fit(X.mean, y)
    assert smooth.objective_ == pytest.approx(plain.objective_, rel=1e-5)


def test_a_probability_moves_toward_one_half_as_the_error_bars_grow(examples):
    model = RobustSVC(loss="probit").fit(*examples)
    wider = UncertainData(np.ones((4, 3)), std=np.array([[0], [1], [5], [1e6]]))
    chances = model.predict_proba(wider)[:, 1]

    assert chances[0] == pytest.approx(norm.cdf(model.decision_function(wider)[0]))
    assert (np.diff(chances) < 0).all()
    assert chances[-1] == pytest.approx(0.5, abs=1e-5)


def test_only_probit_has_probabilities():
    assert not hasattr(RobustSVC(), "predict_proba")


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"uncertainty": "box"}, "needs ellipsoids"),
        ({"norm_bound": 1}, "takes `C`"),
        ({"solver": "native"}, "Use 'auto'"),
    ],
)
def test_what_a_smooth_loss_cannot_take_is_refused(examples, params, message):
    X, y = examples
    bounded = UncertainData(X.mean, std=X.std, lower=X.mean - 1, upper=X.mean + 1)
    with pytest.raises(InputError, match=message):
        RobustSVC(loss="probit", **params).fit(bounded, y)
