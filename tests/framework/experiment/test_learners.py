"""Any learner can be a model in a config."""

import math

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from hedgerow import InputError, Measure, NotAvailableError, register
from hedgerow.config.reading import parse_value

TREE = "learner: sklearn, estimator: sklearn.tree.DecisionTreeClassifier"


def test_an_estimator_is_swept_and_measured_as_it_would_be_alone(perform):
    results = perform(f"""
data: blobs
seed: 3
models:
  tree: {{{TREE}, errors: ignore, sweep: {{params.max_depth: [1, 4]}}}}
measures: [nominal_error, robust_error]
""")
    for row, depth in zip(results.rows, [1, 4], strict=True):
        X, y = row.study.dataset.data.mean, row.study.target.values
        tree = DecisionTreeClassifier(max_depth=depth, random_state=3)
        errors = [
            1 - tree.fit(X[fold.train], y[fold.train]).score(X[fold.test], y[fold.test])
            for fold in row.study.folds
        ]
        assert row.values("nominal_error") == pytest.approx(errors)
        assert math.isnan(row.estimate("robust_error").mean)
        assert "no guarantee" in row.splits[0].unavailable["robust_error"]
        assert (row.status, row.model_file) == ("solved", None)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("learner: sklearn, estimator: sklearn.tre.Tree", "m.estimator: Cannot import"),
        ("learner: sklearn, estimator: pathlib.Path", "estimator: .* is no scikit-learn"),
        ("learner: sklearn, estimator: sklearn.decomposition.PCA", "m.estimator: .* is no sci"),
        (f"{TREE}, params: {{max_dept: 2}}", "params.max_dept: .*mean 'max_depth'"),
        (f"{TREE}, params: {{max_depth: -2}}", "m.params: .*must be an int"),
        (f"{TREE}, C: 1", "m.C: Unknown key for 'sklearn'"),
        ("learner: {name: svm, C: 1}", "m.learner.C: Write `learner: svm`, and put this beside"),
        ("learner: sklearn, estimator: sklearn.svm.SVR", "does not predict classes"),
        ("learner: forest", "m.learner: There is no learner plugin named 'forest'"),
    ],
)
def test_a_mistake_in_a_learner_is_found_before_any_fit_with_its_line(perform, model, message):
    with pytest.raises(InputError, match=f"line 4: models.*{message}"):
        perform(f"data: blobs\nmodels:\n  m: {{{model}}}")


def test_a_learner_that_is_only_named_is_pointed_to_its_key(perform):
    with pytest.raises(InputError, match=r"such as \{learner: auto}"):
        perform("data: blobs\nmodels: {m: auto}")


def test_a_model_that_is_named_after_a_learner_is_that_learner(perform):
    results = perform("data: blobs\nmodels: {Constant: {}, calibrated: {calibrate: true}}")

    learners = [row.search.candidates[0].model.learner.name for row in results.rows]
    assert learners == ["constant", "svm"]
    with pytest.raises(InputError, match="For an SVM that is named 'auto', add `learner: svm`"):
        perform("data: blobs\nmodels: {auto: {uncertainty: box}}")


def test_the_resolved_config_keeps_each_key_in_its_place_and_runs_again(perform):
    first = perform(f"data: blobs\nmodels:\n  a: {{C: 2}}\n  b: {{{TREE}}}")
    models = parse_value(first.experiment.resolved)["models"]
    again = perform(f"data: blobs\nmodels: {models}")

    assert (models["a"]["C"], models["a"]["learner"]) == (2, "svm")
    assert models["b"]["errors"] == "columns"
    assert [r.values("nominal_error") for r in again.rows] == [
        r.values("nominal_error") for r in first.rows
    ]


def test_tuning_follows_a_measure_that_rises_and_needs_both_classes(perform, registry):
    @register
    class Separation(Measure):
        name = "separation"
        reads = ("scores",)
        greater_is_better = True

        def evaluate_predictions(self, predictions, data, target):
            if len(set(target.values)) < 2:
                raise NotAvailableError("There is one class.")
            return np.diff([predictions.scores[target.values == k, 1].mean() for k in (0, 1)])[0]

    # A larger C gives a longer w, and so scores that lie further apart.
    results = perform(
        "data: blobs\nmodels: {m: {tune: {C: [0.05, 50, 0.1]}}}\nmeasures: separation"
    )
    assert [fit.tuned["C"] for fit in results.rows[0].splits] == [50] * 5
