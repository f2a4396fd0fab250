import numpy as np
import pytest
from scipy.stats import norm

from hedgerow import InputError, Model, UncertainClassifier, UncertainData, UncertainRegressor

LINE = {"name": "mixture", "components": 1}


def classifier(learner="mixture"):
    return UncertainClassifier(learner, random_state=0)


def regressor(learner="mixture"):
    return UncertainRegressor(learner, random_state=0)


def own(estimator, X):
    """The learner's predictions, before the model doubts any row that is far from its training."""
    return estimator.learner_.predictions(X)


def test_probabilities_are_those_of_bayes_rule_under_each_examples_noise(rng):
    y = rng.random(4000) < 0.25
    std = rng.uniform(0.1, 2, (4000, 1))
    X = UncertainData(rng.normal(rng.normal(2.0 * y)[:, None], std), std=std)
    new = UncertainData(
        [[2.0], [2.0], [np.nan], [0.0]], std=[[0], [3], [0], [0]], limits=[[0], [0], [0], [1]]
    )
    ratios = [np.exp(2), np.exp(2 / 10), 1, norm.cdf(2) / 0.5]
    expected = [ratio / (3 + ratio) for ratio in ratios]
    np.testing.assert_allclose(
        own(classifier(LINE).fit(X, y), new).probabilities[:, 1], expected, atol=0.03
    )


def test_it_learns_a_curved_boundary_and_survives_a_file(rng):
    truth = rng.normal(2 * rng.choice([-1, 1], (400, 2)), 0.5)
    X, y = UncertainData(rng.normal(truth, 0.5), std=0.5), truth.prod(axis=1) > 0
    model = classifier().fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.95
    loaded = Model.from_json(Model.of(model).to_json())
    np.testing.assert_array_equal(loaded.predict_proba(X[:1]), model.predict_proba(X)[:1])


def test_thirty_rows_with_a_class_of_three_and_a_constant_feature(rng):
    y = np.repeat([0, 1, 2], [14, 13, 3])
    values = rng.normal(size=(2, 30, 10)) + 6 * np.eye(10)[y]
    padded = np.pad(values, [(0, 0), (0, 0), (0, 1)], constant_values=7)
    plain, constant = (
        own(classifier().fit(UncertainData(old, std=0.3), y), UncertainData(new, std=0.3))
        for old, new in (values, padded)
    )
    np.testing.assert_allclose(constant.probabilities, plain.probabilities)
    assert np.mean(plain.labels == y) > 0.9
    assert (plain.labels[-3:] == 2).all()


def test_weights_set_the_classes_shares(rng):
    y = np.arange(90) % 3
    model = classifier().fit(rng.normal(size=(90, 1)), y, sample_weight=np.array([1, 3, 0])[y])
    shares = own(model, UncertainData([[np.nan]])).probabilities
    np.testing.assert_allclose(shares, [[0.25, 0.75, 0]])


@pytest.mark.parametrize(
    ("values", "cure"),
    [
        (np.eye(5, 2650) + np.arange(5)[:, None], "`select`"),
        (np.ones((5, 2)), "constant"),
    ],
)
def test_what_it_cannot_fit_is_refused_with_the_cure(values, cure):
    with pytest.raises(InputError, match=cure):
        regressor(LINE).fit(values, np.arange(5.0))


def test_one_gaussian_predicts_exact_examples_by_the_true_line(rng):
    truth = rng.normal(5, 1, 4000)
    x, y = rng.normal(truth, 1), rng.normal(rng.normal(truth + 2, 0.8), 0.5)
    model = regressor(LINE).fit(UncertainData(x[:, None], std=1.0), y, y_std=0.5)
    predicted = model.predict(UncertainData([[4.0], [6.0]], std=0.0))
    np.testing.assert_allclose(predicted, [6, 8], atol=0.1)
    assert not model.learner_.summary_.tables


def test_intervals_are_for_the_true_target_and_widen_with_the_error_bars(rng):
    truth = rng.normal(size=(2000, 1))
    y = rng.normal(rng.normal(2 * truth[:, 0], 0.5), 0.5)
    model = regressor(LINE).fit(UncertainData(rng.normal(truth, 0.2), std=0.2), y, y_std=0.5)
    std = np.array([0.0, 0.5, 2.0])
    quantiles = own(model, UncertainData(np.ones((3, 1)), std=std[:, None])).quantiles([0.05, 0.95])

    trust = 1 / (1 + std[:, None] ** 2)
    expected = norm.ppf([0.05, 0.95], 2 * trust, np.sqrt(0.25 + 4 * (1 - trust)))
    np.testing.assert_allclose(quantiles, expected, atol=0.15)


def test_a_target_may_have_two_peaks(rng):
    x = rng.normal(size=(600, 1))
    y = rng.normal(np.where(rng.random(600) < 0.3, -5, 5) + x[:, 0], 0.3)
    model = regressor({"name": "mixture", "components": 2}).fit(UncertainData(x, std=0.1), y)
    new = UncertainData([[1.0]], std=0.1)
    np.testing.assert_allclose(model.predict_quantiles(new, [0.15, 0.65]), [[-4, 6]], atol=0.3)
    assert model.predict(new)[0] == pytest.approx(3, abs=0.8)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_line_with_half_its_targets_censored_keeps_its_slope_and_scatter(rng, side):
    truth = rng.normal(size=(4000, 1))
    y = rng.normal(2 * truth[:, 0], 1)
    beyond = side * y > 0
    X = UncertainData(rng.normal(truth, 0.3), std=0.3)
    model = regressor(LINE).fit(X, np.where(beyond, 0, y), y_limits=side * beyond)
    quantiles = model.predict_quantiles(UncertainData([[-1.0], [1.0]], std=0.0), [0.16, 0.5])
    np.testing.assert_allclose(quantiles, [[-3, -2], [1, 2]], atol=0.12)


def test_the_targets_error_may_have_two_sides_and_go_with_a_features(rng):
    truth, shared = rng.normal(size=(2, 4000))
    X = UncertainData((truth + 0.6 * shared)[:, None], std=0.6, target_correlations=1.0)
    new = UncertainData([[0.0], [1.0]], std=0.0)
    y = rng.normal(truth / 2, 0.2)
    correlated = regressor(LINE).fit(X, y + 0.6 * shared, y_std=0.6)
    np.testing.assert_allclose(correlated.predict(new), [0, 0.5], atol=0.06)
    lopsided = regressor(LINE).fit(truth[:, None], y - np.abs(shared), y_minus=0.0, y_plus=1.0)
    np.testing.assert_allclose(lopsided.predict(new), [0, 0.5], atol=0.06)


@pytest.mark.parametrize("scale", [np.positive, np.exp])
def test_intervals_hold_the_targets_that_a_detection_limit_hides(rng, scale):
    x = rng.normal(size=(1000, 1))
    y, limit = scale(rng.normal(x[:, 0], 0.5)), scale(0.0)
    model = regressor({"name": "mixture", "restarts": 1})
    model.fit(x, np.maximum(y, limit), y_limits=-1 * (y < limit))
    lower, upper = model.predict_quantiles(x, [0.05, 0.95]).T
    assert 0.83 < np.mean((lower < y) & (y < upper)) < 0.94
    assert (lower < upper).all()
