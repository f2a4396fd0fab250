"""A learner with a known formula, so that each gain can be worked out another way."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import entr, ndtr, ndtri
from scipy.stats import truncnorm

from hedgerow import (
    InputError,
    Learner,
    Model,
    NotAvailableError,
    Predictions,
    UncertainClassifier,
    UncertainData,
    UncertainRegressor,
)
from hedgerow.models.remeasure import _posterior

NAMES = ["a", "b", "idle"]
SLOPES = np.array([1.0, 2.0, 0.0])


def make_line():
    class Line(Learner):
        """The truth is a + 2 b, with a scatter of 1; the class is its sign."""

        name = "known_line"
        targets = ("classes", "numbers")
        gives = ("probabilities", "quantiles")
        accepts_missing = uses_limits = True

        def fit(self, data, target, seed):
            self.is_number_ = not hasattr(target, "classes")

        def predict(self, data):
            centre = np.nan_to_num(data.mean) @ SLOPES
            variances, factors = data.noise.covariance_parts(np.zeros(3))
            width = np.sqrt(1 + variances @ SLOPES**2 + ((factors @ SLOPES) ** 2).sum(axis=1))
            if self.is_number_:
                return Predictions(
                    values=centre, quantiles=lambda q: centre[:, None] + np.outer(width, ndtri(q))
                )
            return Predictions(probabilities=ndtr(np.outer(centre / width, [-1, 1])))

    return Line()


@pytest.fixture
def fit(registry, rng):
    def fit(estimator, rows=9):
        """Of so few rows a model keeps no summary, so each measurement speaks for itself."""
        true = np.linspace(-17, 17, rows)[:, None] + rng.normal(0, 1, (rows, 3))
        y = true @ SLOPES if estimator is UncertainRegressor else true @ SLOPES > 0
        X = UncertainData(true, std=0.5, feature_names=NAMES)
        return Model.of(estimator(make_line()).fit(X, y))

    return fit


def examples(mean, **errors):
    return UncertainData(mean, feature_names=NAMES, **errors)


def test_the_gain_for_a_class_is_the_mutual_information(fit, rng):
    gains = fit(UncertainClassifier).remeasure(examples([[0.5, 0, 0], [9, 9, 9]], std=1), std=0.5)

    for name, slope in ("a", 1), ("b", 2):
        # Pooling errors of 1 and 0.5 leaves a variance of 0.2, so the mean moves with one of 0.8.
        centres = 0.5 + slope * rng.normal(0, np.sqrt(0.8), 100_000)
        p = ndtr(centres / np.sqrt(6 - 0.8 * slope**2))
        information = entr([p.mean(), 1 - p.mean()]).sum() - entr([p, 1 - p]).sum(axis=0).mean()
        assert gains.loc[0, name] == pytest.approx(information, rel=0.15)  # Of five outcomes.
    assert gains.loc[0, "idle"] == pytest.approx(0, abs=1e-12)
    assert gains.loc[1].max() < 1e-9  # Its class is beyond doubt.


@pytest.mark.parametrize(
    "data",
    [
        examples([[1.0, 1, 1]], std=0.3),
        examples([[1.0, 1, 1]], covariance=0.09 * np.eye(3)),
        examples([[1.0, 1, 1]], minus=0.3, plus=0.3),
        examples(None, lower=[[1 - 0.27**0.5] * 3], upper=[[1 + 0.27**0.5] * 3]),
        UncertainData.from_replicates([[[0.7, 1, 1], [1.3, 1, 1]]], feature_names=NAMES),
    ],
    ids=["std", "covariance", "two sides", "bounds", "replicates"],
)
def test_the_gain_for_a_number_is_the_fall_in_crps_for_every_kind_of_error(fit, data):
    gain = fit(UncertainRegressor).remeasure(data, std={"a": 0})["a"].item()
    variance = 1 + data.noise.std[0] ** 2 @ SLOPES**2
    assert gain == pytest.approx((variance**0.5 - (variance - 0.09) ** 0.5) / np.pi**0.5, rel=0.06)


def test_an_exact_cell_gains_nothing_and_one_not_named_is_blank(fit):
    frame = pd.DataFrame({"a": 0, "b": 0, "idle": 0, "a_std": [0, 1], "b_std": 1, "idle_std": 1})
    gains = fit(UncertainRegressor).remeasure(frame.set_axis(["x", "y"]), std={"a": 0.1})

    assert gains.loc["x", "a"] == 0 < gains.loc["y", "a"]
    assert gains[["b", "idle"]].isna().all(axis=None)


def test_a_gap_is_judged_by_the_other_features_and_a_limit_by_what_it_leaves_open(fit):
    limits = [[0, 0, 0], [-1, 0, 0], [-1, 0, 0]]
    data = examples([[np.nan, 0, 0], [40, 0, 0], [0, 0, 0]], std=0.5, limits=limits)
    means, variances = _posterior(data, fit(UncertainRegressor, 400).training.profile)
    gap, loose, tight = zip(means[:, 0], np.sqrt(variances[:, 0]), strict=True)

    assert abs(gap[0]) < 1 < gap[1] < 3  # The feature's whole spread is 10.
    assert loose == pytest.approx(gap)
    cut = truncnorm(-np.inf, -gap[0] / gap[1], *gap)
    assert tight == pytest.approx((cut.mean(), cut.std()))


def test_a_cell_that_the_others_pin_down_gains_less_unless_its_row_is_far(fit):
    data = examples([[0.0, 0, 0], [200, 200, 200]], std=[5, 0.1, 0.1])
    alone = fit(UncertainRegressor).remeasure(data, std={"a": 0})["a"]
    near, far = fit(UncertainRegressor, 400).remeasure(data, std={"a": 0})["a"] / alone

    assert near < 0.3
    assert far == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("std", "message"),
    [
        ({"idel": 1}, "Did you mean 'idle'"),
        (-1, "0 or more"),
        ([1, 2], "Give"),
        ({"a": "x"}, "Give"),
    ],
)
def test_bad_error_bars_are_refused(fit, std, message):
    with pytest.raises(InputError, match=message):
        fit(UncertainRegressor).remeasure(examples([[0, 0, 0]], std=1), std=std)


def test_a_model_without_probabilities_says_how_to_get_them(rng):
    X = examples(rng.normal(size=(20, 3)), std=0.1)
    model = Model.of(UncertainClassifier("svm").fit(X, X.mean[:, 0] > 0))
    with pytest.raises(NotAvailableError, match="calibrate"):
        model.remeasure(X, std=0.01)
