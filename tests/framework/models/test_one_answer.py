"""Each quantity has one value, by whichever route it is asked for."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from hedgerow import (
    ClassTarget,
    DataSource,
    DataWarning,
    InputError,
    Learner,
    Measure,
    Model,
    NumericTarget,
    RobustSVC,
    RobustSVR,
    Transform,
    UncertainClassifier,
    UncertainData,
    UncertainRegressor,
)
from hedgerow.models.training import Training
from hedgerow.plugin.registry import default_registry
from hedgerow.plugin.validation import build
from hedgerow_plugins.measures import R2, Coverage
from hedgerow_plugins.transforms import Denoise


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60, 2))
    data = UncertainData(x, std=0.3, lower=x - 0.5, upper=x + 0.5)
    return data, x.sum(axis=1) + rng.normal(size=60), rng.integers(0, 4, 60)


@pytest.fixture(scope="module")
def models(table):
    X, y, _ = table
    return {
        "classes": Model.of(UncertainClassifier("svm", calibrate=True).fit(X, y > 0)),
        "numbers": Model.of(UncertainRegressor("svm", calibrate=True).fit(X, y)),
    }


class Unweighted(Measure):
    """A third party's, which never heard of weights."""

    name = "unweighted"

    def evaluate_predictions(self, predictions, data, target):
        return np.mean(predictions.probabilities[:, 0] * target.values)


def built_in_measures():
    entries = default_registry().entries("measure")
    return [e.plugin for e in entries if e.origin.built_in and e.plugin.name != "cost"]


@pytest.mark.parametrize("cls", [*built_in_measures(), Unweighted], ids=lambda cls: cls.name)
def test_a_weight_counts_as_that_many_copies_of_a_row(cls, table, models):
    (X, y, weights), kind = table, cls.targets[0]
    y, rows = y > 0 if kind == "classes" else y, np.arange(60).repeat(weights)

    weighted = models[kind].error(cls(), X, y, sample_weight=weights)
    assert weighted == pytest.approx(models[kind].error(cls(), X[rows], y[rows]))


def test_fractional_weights_reach_a_measure_that_ignores_them(table, models):
    X, y, weights = table
    exact = models["classes"].error(Unweighted(), X, y > 0, sample_weight=weights)

    near = models["classes"].error(Unweighted(), X, y > 0, sample_weight=weights / 7)
    assert near == pytest.approx(exact, rel=0.03)


def test_an_interval_for_the_true_value_is_judged_with_the_targets_errors(rng):
    x = rng.normal(size=(1000, 1))
    true = rng.normal(x[:, 0], 0.3)
    X, y = UncertainData(x, std=0.01), rng.normal(true, 0.6)
    estimator = UncertainRegressor({"name": "mixture", "components": 1}).fit(X, y, y_std=0.6)
    model = Model.of(estimator)

    stated = model.error("coverage", X, y, y_std=0.6)
    assert stated == pytest.approx(0.9, abs=0.03)
    assert model.error("coverage", X, NumericTarget.of(y, std=0.6)) == stated
    assert model.error("coverage", X, true, y_std=0) == pytest.approx(0.9, abs=0.08)
    with pytest.warns(DataWarning, match="errors of 0.6"):
        assert Coverage()(estimator, X, y) == pytest.approx(-abs(stated - 0.9))


def test_bare_values_are_not_taken_for_perfect_measurements(table):
    X, y, _ = table
    model = Model.of(UncertainClassifier("mixture").fit(X, y > 0))
    svm = RobustSVC().fit(X, y > 0)

    with pytest.raises(InputError, match=r"trained on error bars.*`std=0`"):
        Model.from_json(model.to_json()).predict(X.mean)
    assert len(model.predict(UncertainData(X.mean, std=0.0))) == 60
    with pytest.raises(InputError, match="trained on error bars"):
        make_pipeline(Denoise(), RobustSVC()).fit(X, y > 0).predict(X.mean)
    assert (svm.predict(X.mean) == svm.predict(X)).all()
    assert set(svm.explain(X.mean)["risk_kind"]) == {"no error bars"}


def test_a_filled_gap_gets_no_guarantee():
    data = UncertainData([[1.0, np.nan], [1.0, 2.0]], std=0.1).filled(0.0)

    assert data[[1, 0]].noise.unbounded()["missing values"].tolist() == [False, True]
    assert not data.map_features(keep=np.array([0])).noise.unbounded()


@pytest.mark.parametrize(
    ("estimator", "params"),
    [
        ("sklearn.linear_model.LogisticRegression", {}),
        ("sklearn.linear_model.LogisticRegression", {"class_weight": {0: 1, 1: 9}}),
        ("sklearn.naive_bayes.GaussianNB", {"priors": [0.3, 0.7]}),
    ],
)
def test_priors_replace_the_shares_that_an_estimator_really_assumes(estimator, params, rng):
    rare = rng.random(5000) < 0.15
    learner = {"name": "sklearn", "estimator": estimator, "params": params}
    model = UncertainClassifier(learner, random_state=0).fit(rng.normal(2.0 * rare)[:, None], rare)

    halfway = model.explain([[1.0]], priors={True: 0.4, False: 0.6})
    assert halfway["p_True"].item() == pytest.approx(0.4, abs=0.04)


class Strata(Transform):
    """Counts the strata that it is given."""

    name = "strata"

    def learn(self, data, labels):
        self.count_ = len(np.unique(labels))

    def apply(self, data):
        return data


def test_a_pipeline_tells_whole_numbers_from_classes(rng):
    X, codes = rng.normal(size=(600, 1)), np.arange(600) % 30
    for quantity in (codes + 1970, rng.poisson(12, 600)):
        pipeline = make_pipeline(Strata(), UncertainRegressor("constant")).fit(X, quantity)
        assert pipeline[0].count_ <= 10

    for labels in (codes, (codes + 1970).astype(str), ClassTarget.of(codes + 1970)):
        assert Strata().fit(X, labels).count_ == 30


@pytest.mark.parametrize("inline", [False, True])
def test_a_table_brings_its_own_limits_errors_and_weights(table, inline, tmp_path):
    (X, y, weights), path = table, tmp_path / "t.csv"
    seen, below, std = y.clip(0).round(3), y < 0, np.linspace(0.1, 1, 60).round(3)
    frame = pd.DataFrame({"x": X.mean[:, 0], "y": seen, "err": std, "w": weights})
    marks = np.where(below, "<", "")
    frame = (
        frame.assign(y=np.char.add(marks, seen.astype(str))) if inline else frame.assign(mark=marks)
    )
    frame.to_csv(path, index=False)
    options = {"target": "y", "target_error": "err", "weight": "w", "exact": ["x"]}
    options |= {} if inline else {"target_limit": "mark"}
    read = build(DataSource, {"name": "table", "path": path, **options}).load(None)
    learner = build(Learner, {"name": "mixture", "components": 1})
    model = Training(read.data, read.as_target(), layout=read.layout).fit(learner, 0)

    stated = {"y_limits": -1 * below, "y_std": std, "sample_weight": weights}
    assert model.error("crps", frame, frame["y"]) == pytest.approx(
        model.error("crps", X.mean[:, :1], seen, **stated)
    )
    assert model.error("mae", frame, y) == pytest.approx(
        np.average(np.abs(model.predict(frame) - y), weights=weights)
    )


@pytest.mark.parametrize("scoring", [R2(), None])
def test_a_search_scores_limits_as_limits_or_says_that_it_cannot(table, scoring):
    X, y, _ = table
    seen, limits, rows = y.clip(0), -1 * (y < 0), np.arange(60)
    estimator, options = RobustSVR(intervals=False), {"scoring": scoring, "cv": [(rows, rows)]}
    model = Model.of(estimator.fit(X, seen, y_limits=limits))

    with pytest.warns(DataWarning, match="metadata routing"):
        cross_val_score(estimator, X, seen, params={"y_limits": limits}, **options)
    with config_context(enable_metadata_routing=True):
        estimator.set_fit_request(y_limits=True).set_score_request(y_limits=True)
        [routed] = cross_val_score(estimator, X, seen, params={"y_limits": limits}, **options)
    assert routed == pytest.approx(model.error("r2", X, seen, y_limits=limits))


def test_probabilities_are_scored_against_those_of_uncertain_labels():
    chances, X = [[0.8, 0.2], [0.8, 0.2]], [[0.0], [1.0]]
    model = Model.of(UncertainClassifier("constant").fit(X, None, y_proba=chances))

    entropy = -0.8 * np.log(0.8) - 0.2 * np.log(0.2)
    assert model.error("log_loss", X, None, y_proba=chances) == pytest.approx(entropy)
    assert model.error("calibration_error", X, None, y_proba=chances) == pytest.approx(0)


@pytest.mark.parametrize("labels", [(1, 2), ("ill", "well")])
def test_an_estimators_class_weight_names_the_users_labels(labels):
    params = {"class_weight": {labels[0]: 3}}
    learner = {"name": "sklearn", "estimator": "sklearn.tree.DecisionTreeClassifier"}
    model = UncertainClassifier(learner | {"params": params}).fit(np.zeros((8, 1)), labels * 4)

    assert model.predict_proba([[0.0]])[0] == pytest.approx([0.75, 0.25])


def test_an_estimator_gets_both_sides_of_an_error():
    up = np.arange(8) % 2
    X = UncertainData(np.zeros((8, 1)), minus=2.0 - up, plus=1.0 + up)
    learner = {"name": "sklearn", "estimator": "sklearn.tree.DecisionTreeClassifier"}

    assert (UncertainClassifier(learner).fit(X, up).predict(X) == up).all()


class Rebuilt(Strata):
    """A third party's, which knows of nothing but means and standard deviations."""

    def apply(self, data):
        return UncertainData(data.mean, std=data.std)


@pytest.mark.filterwarnings("ignore::hedgerow.DataWarning")
def test_no_transform_gives_a_guarantee_to_a_limit_or_a_single_replicate(table):
    X, y, _ = table
    model = Model.of(make_pipeline(Rebuilt(), RobustSVC()).fit(X, y > 0))
    limited = UncertainData(np.ones((2, 2)), std=0.1, limits=[[-1, 0], [0, 0]])
    repeated = UncertainData.from_replicates([[[1, 1]], [[1, 1], [1.1, 1.1]]])

    for data in (limited, repeated):
        assert model.explain(data)["holds"].tolist() == [None, True]


def test_limits_in_another_order_than_y_are_refused():
    y, limits = pd.Series([1.0, 2.0, 3.0]), pd.Series([0, 0, -1], index=[2, 1, 0])

    with pytest.raises(InputError, match=r"y_limits.loc\[y.index\]"):
        RobustSVR().fit(np.eye(3), y, y_limits=limits)
