import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from hedgerow import (
    DataWarning,
    InputError,
    Model,
    NotAvailableError,
    RobustSVC,
    UncertainClassifier,
    UncertainData,
)
from hedgerow_plugins.kernels import RBF
from hedgerow_plugins.measures import NominalError, RobustError
from hedgerow_plugins.transforms import Select, Standardize

FOREST = {
    "name": "sklearn",
    "estimator": "sklearn.ensemble.RandomForestClassifier",
    "params": {"n_estimators": 5},
}


@pytest.fixture
def frame(rng):
    """Two features with errors, under an index that is not the rows' positions."""
    values = rng.normal(size=(40, 2)) + 2 * (np.arange(40) % 2)[:, None]
    columns = {"a": values[:, 0], "b": values[:, 1], "a_err": 0.2, "b_err": 0.1}
    return pd.DataFrame(columns, index=rng.permutation(40) + 100)


Y = np.arange(40) % 2


def read(frame):
    return UncertainData.from_frame(frame, columns={"std": "{}_err"})


@pytest.mark.filterwarnings("ignore")
def test_the_classifier_passes_scikit_learns_checks_with_another_librarys_learner():
    learner = {"name": "sklearn", "estimator": "sklearn.naive_bayes.GaussianNB"}
    # Gaussian naive Bayes smooths by the unweighted variance, which is no fault of the wrapper's.
    skipped = {"check_sample_weight_equivalence_on_dense_data": "not GaussianNB's"}
    check_estimator(UncertainClassifier(learner), expected_failed_checks=skipped)


def test_the_svm_learner_is_robust_svc(frame):
    general = UncertainClassifier({"name": "svm", "C": 3}).fit(read(frame), Y)
    assert general.explain(frame).equals(RobustSVC(C=3).fit(read(frame), Y).explain(frame))
    assert not hasattr(general, "predict_proba")


def test_a_forest_gets_the_errors_as_columns_and_the_seed(frame):
    ours = UncertainClassifier(FOREST, random_state=7).fit(read(frame), Y)
    theirs = RandomForestClassifier(5, random_state=7).fit(frame.to_numpy(), Y)

    near = frame[ours.explain(frame).reach <= 1]
    assert_array_equal(ours.predict_proba(near), theirs.predict_proba(near.to_numpy()))
    assert list(ours.explain(frame)) == ["label", "probability", "p_0", "p_1", "reach", "unusual"]
    assert_array_equal(pickle.loads(pickle.dumps(ours)).predict(frame), ours.predict(frame))
    with pytest.raises(NotAvailableError, match="no guarantee"):
        RobustError()(ours, frame, Y)


def test_a_forest_is_not_saved(frame, tmp_path):
    with pytest.raises(InputError, match="would need a pickle"):
        UncertainClassifier(FOREST).fit(read(frame), Y).save(tmp_path / "model.json")


def test_nested_parameters_reach_any_depth_and_leave_the_original_alone():
    first = UncertainClassifier({"name": "pipeline", "learner": {"name": "svm", "kernel": "rbf"}})
    second = clone(first).set_params(learner__learner__kernel__gamma=2.0)

    assert second.get_params()["learner__learner__kernel__gamma"] == 2.0
    assert first.learner["learner"]["kernel"] == "rbf"
    deeper = UncertainClassifier(FOREST).set_params(learner__params__max_depth=2)
    assert deeper.learner["params"] == {"n_estimators": 5, "max_depth": 2}
    with pytest.raises(InputError, match="Did you mean 'gamma'"):
        second.set_params(learner__learner__kernel__gama=1)


def test_a_model_is_not_changed_by_refitting_its_pipeline(frame):
    data = read(frame)
    pipeline = make_pipeline(Standardize(), RobustSVC()).fit(data, Y)
    model, before = Model.of(pipeline), pipeline.decision_function(data)
    pipeline.fit(data.map_features(shift=50.0), Y)

    assert_array_equal(model.decision_function(data), before)


def test_a_plugin_that_would_load_as_its_parent_is_not_saved(frame, tmp_path, registry):
    class Squared(RBF):
        def gram(self, a, b):
            return super().gram(a, b) ** 2

    fitted = RobustSVC("none", kernel=Squared()).fit(read(frame), Y)
    with pytest.raises(InputError, match="Squared has the name of another kernel, 'rbf'"):
        fitted.save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("distance", [1, 100])
def test_the_most_probable_of_several_classes_is_the_label(rng, distance):
    y = np.arange(400) % 4
    centres = rng.normal(size=(4, 3)) * [3, 1, 0.3]
    data = UncertainData(centres[y] + rng.normal(size=(400, 3)), std=rng.lognormal(0, 1, (400, 3)))
    model = RobustSVC(loss="probit").fit(data, y)
    new = UncertainData(distance * data.mean, std=data.std)

    assert_array_equal(model.predict(new), model.decision_function(new).argmax(axis=1))
    assert_array_equal(model.predict_proba(new).argmax(axis=1), model.predict(new))
    assert_allclose(model.predict_proba(new).sum(axis=1), 1)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_explain_allows_for_a_radius_in_feature_space(frame, kernel):
    X = frame[["a", "b"]]
    model = RobustSVC(kernel={"name": kernel, "feature_radius": 0.2}, C=10).fit(X, Y)
    table, reach = model.explain(X), 0.2 * np.linalg.norm(model.coef_)

    assert_allclose(table.score_max - table.score, reach)
    assert_array_equal(table.holds, table.score.abs() > reach)
    assert not table.holds.all()
    assert "exact data" not in set(table.risk_kind)


def test_explain_keeps_the_index(frame):
    exact = frame[["a", "b"]]
    assert RobustSVC().fit(exact, Y).explain(exact).index.equals(frame.index)
    fitted = RobustSVC().fit(read(frame), Y)
    for explained in (fitted.explain(frame), fitted.explain(read(frame))):
        assert explained.index.equals(frame.index)


def test_a_model_reads_the_frame_that_it_was_fitted_on(frame, tmp_path):
    pipeline = make_pipeline(Standardize(), RobustSVC()).fit(read(frame), Y)
    Model.of(pipeline).save(tmp_path / "model.json")
    loaded, expected = Model.load(tmp_path / "model.json"), Model.of(pipeline).explain(read(frame))

    assert loaded.explain(frame).equals(expected)
    assert loaded.explain(frame.rename(columns=lambda c: c.replace("err", "std"))).equals(expected)
    assert_array_equal(pipeline.predict(frame), expected.label)


@pytest.mark.parametrize("step", [RobustSVC(), Standardize()])
def test_an_error_column_that_is_taken_for_a_feature_is_named(frame, step):
    with pytest.warns(DataWarning, match="'a_err' looks like the error of 'a'"):
        step.fit(frame, Y)


def test_transforms_name_their_features_in_a_pipeline(frame):
    X = frame[["a", "b"]].assign(b=lambda table: table.b + 9 * Y)
    steps = make_pipeline(Standardize(), Select(keep=1)).set_output(transform="pandas").fit(X, Y)

    assert (steps.n_features_in_, list(steps.get_feature_names_out())) == (2, ["b"])
    assert_allclose(steps.transform(X).b, (X.b - X.b.mean()) / X.b.std(ddof=0))
    assert steps.transform(X).index.equals(X.index)


@pytest.mark.filterwarnings("ignore:The scoring")
def test_a_search_takes_several_measures_and_weights(frame):
    scoring = {"nominal": NominalError(), "robust": RobustError(), "accuracy": "accuracy"}
    search = GridSearchCV(RobustSVC(), {"C": [1]}, scoring=scoring, refit="nominal", cv=2)
    scores = search.fit(read(frame), Y, sample_weight=np.ones(40)).cv_results_

    assert_allclose(scores["mean_test_nominal"], scores["mean_test_accuracy"] - 1)
