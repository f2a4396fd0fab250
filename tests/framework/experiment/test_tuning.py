import json

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from hedgerow import RobustSVC
from hedgerow.experiment.tuning import inner_rows
from hedgerow_plugins.transforms import Standardize


def test_the_choice_is_a_grid_searchs_on_the_same_inner_folds(perform):
    grid = [0.05, 0.3, 3]
    results = perform(f"""
data: {{name: blobs, count: 90}}
prepare: [standardize]
models: {{svm: {{uncertainty: none, tune: {{C: {grid}}}}}}}
split: {{folds: 3}}
""")
    (row,) = results.rows
    svm = make_pipeline(Standardize(), RobustSVC("none"))

    chosen = []
    for fold in row.study.folds:
        inner = inner_rows(row.search, row.study, fold.train)
        search = GridSearchCV(svm, {"robustsvc__C": grid}, cv=inner, refit=False)
        scores = search.fit(row.study.dataset.data, row.study.target.values).cv_results_
        chosen.append(grid[np.argmax(scores["mean_test_score"].round(9))])
    assert [outcome.tuned["C"] for outcome in row.splits] == chosen
    assert len(set(chosen)) > 1


def test_transforms_learn_from_whole_groups_inside_the_training_set_alone(perform, tmp_path):
    results = perform("""
data: {name: blobs, count: 72, group_size: 4}
prepare: [{name: spy, folder: HERE}]
models: {m: {tune: {C: [1, 2]}}}
split: holdout
""")
    learned = [set(json.loads(line)) for line in (tmp_path / "learned").read_text().splitlines()]
    _check, outer, *inner, _refit = learned[:6]

    assert outer == set(results.plan.studies[0].folds[0].train)
    assert all(rows < outer for rows in inner)
    assert set.union(*(outer - rows for rows in inner)) == outer
    assert all(len(rows) == 4 * len({row // 4 for row in rows}) for rows in learned)


def test_a_collapsed_model_is_chosen_only_when_no_other_is_on_offer(perform):
    # Over sets this wide any real hyperplane errs on nearly all, and a constant on a third.
    results = perform("""
data: blobs
models:
  some: {uncertainty: ellipsoid, tune: [{uncertainty.radius: 99}, {C: 1e-6}, {C: 1}]}
  all: {uncertainty: ellipsoid, tune: [{uncertainty.radius: 99}, {C: 1e-6}]}
split: {folds: 2}
measures: [{name: robust_error, uncertainty: {name: ellipsoid, radius: 30}}]
""")
    some, every = results.rows

    assert [outcome.tuned for outcome in [*some.splits, some.refit]] == [{"C": 1}] * 3
    assert every.status == "collapsed"
    assert every.estimate("robust_error").mean < some.estimate("robust_error").mean


def test_the_count_of_fits_is_how_many_are_made(perform, fits):
    results = perform("""
data: blobs
models:
  m: {solver: {name: watched, folder: HERE}, tune: {C: [1, 2]}, sweep: {tol: [1e-3, 1e-4]}}
split: {folds: 2}
""")
    assert results.plan.count_fits() == len(fits()) == 2 * (2 + 1) * (2 * 3 + 1)
