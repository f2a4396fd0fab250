import io

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from hedgerow import InputError, Model
from hedgerow.experiment.outputs import result_files


def table(results, name):
    return pd.read_csv(io.StringIO(result_files(results)[name]))


def test_the_errors_and_the_refit_are_scikit_learns_on_the_same_splits(perform, wdbc, tmp_path):
    results = perform("""
data: wdbc
prepare: [standardize]
models: {svm: {uncertainty: none}}
measures: [nominal_error, {name: nominal_error, data: train}]
""")
    (data, labels), folds = wdbc, results.plan.studies[0].folds
    svm = make_pipeline(StandardScaler(), SVC(kernel="linear", tol=1e-8))
    splits = [(fold.train, fold.test) for fold in folds]
    scores = cross_validate(svm, data.mean, labels, cv=splits, return_train_score=True)
    errors = 1 - scores["test_score"]

    ours, summary = table(results, "splits.csv"), table(results, "summary.csv").iloc[0]
    assert ours["nominal_error"].tolist() == pytest.approx(errors)
    assert ours["nominal_error_train"].tolist() == pytest.approx(1 - scores["train_score"])
    assert summary["nominal_error"] == pytest.approx(errors.mean())
    assert summary["nominal_error_se"] == pytest.approx(errors.std(ddof=1) * (1 / 5 + 1 / 4) ** 0.5)

    (tmp_path / "svm.json").write_text(result_files(results)[summary["model_file"]])
    expected = svm.fit(data.mean, labels).decision_function(data.mean)
    assert Model.load(tmp_path / "svm.json").decision_function(data) == pytest.approx(
        expected, abs=0.02
    )


def test_a_collapsed_model_is_flagged_and_no_better_than_the_floor(perform):
    results = perform("data: blobs\nmodels: {wide: {uncertainty: {name: ellipsoid, radius: 99}}}")
    (floor,) = results.constants.values()

    assert set(table(results, "splits.csv")["status"]) == {"collapsed"}
    assert table(results, "summary.csv").loc[0, ["status", "collapsed"]].tolist() == [
        "collapsed",
        1,
    ]
    assert results.rows[0].values("nominal_error") == floor.values("nominal_error")
    assert floor.estimate("nominal_error").mean == pytest.approx(1 / 3, abs=0.01)


def test_the_floor_gives_every_row_the_same_probabilities_however_far_out(perform):
    results = perform("data: blobs\nmodels: {m: {}}\nmeasures: auc\nsplit: {folds: 2, degrade: 9}")
    (floor,) = results.constants.values()
    assert floor.values("auc") == [0.5, 0.5]


def test_every_sweep_point_has_its_row_its_values_and_its_own_model_file(perform):
    results = perform("""
data: blobs
models: {m: {sweep: {C: [1, 2]}}, M: , ../m-1: }
split: {folds: 2}
sweep: {data.count: [24, 30]}
""")
    summary = table(results, "summary.csv")

    assert summary["data.count"].tolist() == [24] * 4 + [30] * 4
    assert summary["C"].tolist() == pytest.approx([1, 2, np.nan, np.nan] * 2, nan_ok=True)
    assert summary["model_file"].str.lower().is_unique
    assert (summary["model_file"].str.count("/") == 1).all()


def test_a_name_that_looks_like_a_formula_stays_text(perform):
    results = perform("data: blobs\nmodels: {=1+1: }\nsplit: holdout")
    assert table(results, "summary.csv")["model"].tolist() == ["'=1+1"]


def test_a_measure_that_cannot_pass_through_a_model_is_not_available(perform):
    results = perform("""
data: blobs
models: {m: {prepare: [{name: spy, folder: HERE}]}}
measures: [nominal_error, robust_error]
""")
    row = table(results, "summary.csv").iloc[0]

    assert row["status"] == "solved"
    assert np.isnan(row["robust_error"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("  b: {uncertainty: box}", "line 5: models.b: .*needs lower and upper bounds"),
        ("  b: {tune: {rule: [mean, support]}}", r"line 5: models.b: .*\(At rule=support"),
        ("measures: [opt_error]", "line 5: measures.0: .*needs lower and upper bounds"),
        ("measures: [log_loss, brier]", "line 5: measures: Every measure would be n/a.*brier"),
        ("split: {folds: 60}", "line 5: split: .*Use fewer folds"),
        ("sweep: {data.count: [48, 3]}", "class 1 has too few"),
        ("sweep: {data.count: [48, 1]}", "only one class"),
        (
            "  b: {prepare: {name: spy, folder: HERE}, tune: {C: [1, 2]}}\nmeasures: robust_error",
            "Cannot tune on 'robust_error'",
        ),
    ],
)
def test_what_would_stop_a_fit_is_refused_before_any(perform, fits, text, message):
    with pytest.raises(InputError, match=message):
        perform(f"data: blobs\nmodels:\n  a: {{solver: {{name: watched, folder: HERE}}}}\n{text}")
    assert not fits()
