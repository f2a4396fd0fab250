import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

from hedgerow import (
    Effects,
    InputError,
    Learner,
    Model,
    NotAvailableError,
    Predictions,
    UncertainData,
    UncertainRegressor,
)
from hedgerow.models.effects import has_effects, line_of
from hedgerow_plugins.transforms import Derive, RobustScale, Select, Standardize

LEARNER = "errors_in_variables"


@pytest.fixture
def table(rng):
    truth = rng.normal([100, 5, -3], [20, 1, 0.01], (200, 3))
    std = np.array([[8, 0, 0.004]])
    X = UncertainData(rng.normal(truth, std), std=std, feature_names=["mass", "age", "tilt"])
    return X, rng.normal(truth @ [0.5, 0, 900], 2)


def fitted(X, y, *prepare, **options):
    learner = {"name": "pipeline", "prepare": list(prepare), "learner": LEARNER}
    return UncertainRegressor(learner, **options).fit(X, y)


def test_effects_are_in_the_users_units_wherever_the_scaling_is(table):
    plain = fitted(*table).effects()
    pipeline = make_pipeline(Standardize(), RobustScale(), UncertainRegressor(LEARNER)).fit(*table)
    pd.testing.assert_frame_equal(Model.of(pipeline).effects(), plain)
    own = fitted(*table, "robust_scale", "impute", "standardize", calibrate=True)
    pd.testing.assert_frame_equal(own.effects(), plain)


def test_selected_and_derived_features_keep_their_names(table):
    X, y = table
    selected = fitted(X, y, "standardize", Select(keep=2)).effects()
    pd.testing.assert_frame_equal(selected, fitted(X.map_features(keep=[0, 2]), y).effects())

    derive = Derive(features={"tonnes": "mass / 1000"}, keep=["tilt"])
    derived = fitted(X, y, derive, "standardize").effects().estimate
    assert_allclose(derived[["tonnes", "tilt"]], selected.estimate[["mass", "tilt"]] * [1000, 1])


@pytest.mark.parametrize(
    ("prepare", "reason"),
    [
        (["denoise"], "twice"),
        (["impute"], "takes gaps"),
        ([RobustScale(compress_above=0)], "compresses 'mass'"),
        (["standardize", Derive(features={"age": "age + mass"})], "Put `derive` first"),
    ],
)
def test_transforms_that_would_bend_the_effects_withhold_them(table, prepare, reason):
    X, y = table
    if prepare == ["impute"]:
        X = X.moved(np.where(np.eye(*X.shape), np.nan, 0))
    with pytest.raises(NotAvailableError, match=reason):
        fitted(X, y, *prepare).effects()


def test_the_line_is_drawn_in_the_users_units(table):
    X, y = table[0].map_features(keep=[0]), table[1]
    model = Model.of(fitted(X, y, "standardize"))
    line, effects = line_of(model, X), model.effects()

    assert_allclose([line.points.mean, line.points.std], [X.mean, X.std])
    assert_allclose(line.estimate, np.polyval(effects.estimate, line.x))
    assert_allclose(line.naive, np.polyval(np.polyfit(X.mean[:, 0], y, 1), line.x))
    assert 30 < np.argmin(line.upper - line.lower) < 70


def test_fiellers_interval_is_where_the_t_statistic_is_small():
    fieller = np.array([[[0.1, 0.0]], [[0.05, 0.3]]])
    effects = Effects(estimates=np.ones((1, 2)), covariance=np.eye(2)[None] / 4, fieller=fieller)
    misses, unbounded = effects.ends(0.95)[:, 0].T - 1
    assert_allclose(misses**2 / (0.25 + 0.2 * misses + 0.05 * misses**2), 1.959964**2)
    assert list(unbounded) == [-np.inf, np.inf]


class Doubling(Learner):
    name = "doubling"
    targets = ("numbers",)

    def fit(self, data, target, seed):
        self.effects_ = Effects(estimates=np.array([[2.0, 1.0]]), covariance=np.eye(2)[None])

    def predict(self, data):
        return Predictions(values=2 * data.mean[:, 0] + 1)


def test_any_learner_can_give_effects():
    x = np.array([[1.0], [5.0]] * 5)  # Standardized, x is (x - 3) / 2.
    model = Model.of(make_pipeline(Standardize(), UncertainRegressor(Doubling())).fit(x, x[:, 0]))
    effects = model.effects(0.6827)
    assert_allclose(effects[["estimate", "std_error"]], [[1, 0.5], [-2, np.hypot(1, 1.5)]])
    assert_allclose(effects.upper - effects.estimate, effects.std_error, rtol=1e-4)
    with pytest.raises(InputError, match="between 0 and 1"):
        model.effects(95)


def test_other_learners_say_that_they_have_none(table):
    model = Model.of(UncertainRegressor("constant").fit(*table))
    assert not has_effects(model)
    with pytest.raises(NotAvailableError, match="Use `errors_in_variables`"):
        model.effects()
