"""The measures for numbers, against scikit-learn's and closed forms."""

import numpy as np
import pytest
from scipy.stats import norm
from sklearn import metrics

from hedgerow import Boundary, Measure, NotAvailableError, NumericTarget, Predictions, UncertainData
from hedgerow.interfaces.measure import score
from hedgerow.plugin.validation import build

Y, VALUES = np.random.default_rng(0).normal(size=(2, 100))
NORMAL = Predictions(values=VALUES, quantiles=lambda levels: VALUES[:, None] + norm.ppf(levels))


def measured(spec, predictions=NORMAL, y=Y):
    data = UncertainData(np.zeros((len(y), 1)))
    return score(build(Measure, spec), predictions, data, NumericTarget.of(y))


def test_they_agree_with_scikit_learn():
    assert measured("rmse") == pytest.approx(metrics.root_mean_squared_error(Y, VALUES))
    assert measured("mae") == pytest.approx(metrics.mean_absolute_error(Y, VALUES))
    assert measured("r2") == pytest.approx(metrics.r2_score(Y, VALUES))


def test_crps_matches_the_closed_form_for_a_normal():
    z = Y - VALUES
    exact = z * (2 * norm.cdf(z) - 1) + 2 * norm.pdf(z) - 1 / np.sqrt(np.pi)
    assert measured("crps") == pytest.approx(exact.mean(), rel=1e-3)


def test_coverage_is_best_at_its_level():
    assert measured({"name": "coverage", "level": 0.5}) == np.mean(abs(Y - VALUES) < 0.6745)
    assert sorted([1.0, 0.91, 0.85], key=build(Measure, "coverage").as_loss) == [0.91, 0.85, 1.0]


def test_worst_case_mae_takes_the_farther_end():
    data = UncertainData(lower=[[0.0], [1.0]], upper=[[1.0], [3.0]])
    guarantee = Boundary(np.array([[2.0]]), np.array([0.0])).guarantee(data)
    predictions = Predictions(values=np.array([1.0, 4.0]), guarantee=guarantee)
    spec = {"name": "worst_case_mae", "uncertainty": "box"}
    assert measured(spec, predictions, [0.5, 7.0]) == pytest.approx((1.5 + 5) / 2)


def test_an_undefined_measure_says_why():
    with pytest.raises(NotAvailableError, match="same target"):
        measured("r2", y=np.ones(100))
    with pytest.raises(NotAvailableError, match="no distribution"):
        measured("crps", Predictions(values=VALUES))
