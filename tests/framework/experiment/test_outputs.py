"""What a user can recompute from the result files."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from hedgerow.experiment.follow_up import follow_up
from hedgerow.experiment.outputs import result_files
from hedgerow.experiment.trials import TrialRunner

CONFIG = """
data: {name: table, path: HERE/cells.csv, id: name, columns: {std: "{}_err"}, TRUTH}
split: {folds: 3}
"""
CLASSES = (
    CONFIG.replace("TRUTH", "label: kind")
    + """
models: {m: {calibrate: true}}
measures: [nominal_error, balanced_error, auc, log_loss]
"""
)


@pytest.fixture
def tables(perform, tmp_path, rng):
    """A config's text -> its CSV files. Only the feature `signal` tells the truth."""
    size = rng.normal(size=240)
    cells = pd.DataFrame({"name": [f"c{i}" for i in range(240)], "size": size})
    cells = cells.assign(kind=np.where(size > 0.5, "ill", "ok"), noise=rng.normal(size=240))
    cells = cells.assign(signal=rng.normal(size, 0.5), signal_err=0.5, noise_err=0.5)
    cells = cells.assign(seen=rng.normal(size), seen_err=1)
    cells.to_csv(tmp_path / "cells.csv", index=False)

    def run(plan):
        return {trial: TrialRunner(plan)(trial) for trial in plan.trials()}

    def read(text):
        text = text.replace("id: name", "id: name, features: [noise, signal]")
        files = result_files(follow_up(perform(text), run))
        return {n: pd.read_csv(io.StringIO(t)) for n, t in files.items() if n.endswith(".csv")}

    return read


def test_the_held_out_predictions_give_every_measure_for_classes(tables):
    found = tables(CLASSES)
    held, summary = found["predictions/m.csv"], found["summary.csv"].set_index("model")

    def measures(rows):
        return {
            "nominal_error": 1 - metrics.accuracy_score(rows.truth, rows.label),
            "balanced_error": 1 - metrics.balanced_accuracy_score(rows.truth, rows.label),
            "auc": metrics.roc_auc_score(rows.truth == "ok", rows.p_ok),
            "log_loss": metrics.log_loss(rows.truth, rows[["p_ill", "p_ok"]]),
        }

    expected = pd.DataFrame(measures(rows) for _, rows in held.groupby("split")).mean()
    np.testing.assert_allclose(summary.loc["m", expected.index].astype(float), expected)
    assert sorted(held.id) == sorted(f"c{i}" for i in range(240))

    precision, recall, _, count = metrics.precision_recall_fscore_support(held.truth, held.label)
    by_class = found["classes.csv"].query("model == 'm'")[["precision", "recall", "count"]]
    np.testing.assert_allclose(by_class.T, [precision, recall, count])


def test_the_figures_by_class_are_weighted(tables, tmp_path):
    cells = pd.read_csv(tmp_path / "cells.csv")
    cells.assign(w=np.exp(cells.signal)).to_csv(tmp_path / "cells.csv", index=False)
    found = tables(CLASSES.replace("label: kind", "label: kind, weight: w"))
    held = found["predictions/m.csv"]
    weights = np.exp(cells.set_index("name").signal[held.id])

    expected = metrics.precision_recall_fscore_support(
        held.truth, held.label, sample_weight=weights
    )
    np.testing.assert_allclose(found["classes.csv"][["precision", "recall"]].T, expected[:2])


def test_the_held_out_predictions_give_the_measures_for_numbers(tables):
    models = "models: {m: {learner: mixture, components: 1}}\nmeasures: [rmse, coverage]"
    found = tables(CONFIG.replace("TRUTH", "target: size") + models)
    held, row = found["predictions/m.csv"], found["summary.csv"].iloc[0]

    squares = ((held.truth - held.value) ** 2).groupby(held.split).mean()
    covered = held.truth.between(held.lower, held.upper).groupby(held.split).mean()
    assert (row.rmse, row.coverage) == pytest.approx((np.sqrt(squares).mean(), covered.mean()))


def test_intervals_for_the_true_target_are_judged_with_the_targets_errors_added(tables):
    # The truth is N(0.8 signal, 0.2), and a measurement of it adds a variance of 1.
    models = "models: {m: {learner: mixture, components: 1}}\nmeasures: [crps, coverage]"
    found = tables(CONFIG.replace("TRUTH", "target: seen, target_error: seen_err") + models)
    held = found["predictions/m.csv"]

    assert (held.upper - held.lower).mean() == pytest.approx(2 * 1.645 * 1.2**0.5, rel=0.1)
    assert found["summary.csv"].coverage[0] == pytest.approx(0.9, abs=0.05)


def test_only_the_feature_that_tells_the_class_is_important(tables):
    importance = tables(CLASSES)["importance.csv"].set_index("feature").importance

    assert importance["signal"] > 0.15
    assert abs(importance["noise"]) < 0.03
