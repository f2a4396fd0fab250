"""Predicted distributions in the report, with targets that are measured or only limits."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import hedgerow
from hedgerow import Dataset, DataSource, InputError, Learner, Predictions, UncertainData, param
from hedgerow.experiment.outputs import result_files
from hedgerow.reports.figures import draw_figures
from hedgerow.reports.verdict import verdict
from hedgerow.reports.verdict_file import verdict_json


class Assays(DataSource):
    """y = x + N(0, 1), and the values below 0 are only known to be so."""

    name = "assays"
    target_kind = "numbers"

    def load(self, rng):
        x = rng.normal(size=1200)
        y = x + rng.normal(size=1200)
        return Dataset(UncertainData(x[:, None]), target=y.clip(0), target_limits=-1 * (y < 0))


class Told(Learner):
    """Knows the line, and takes the scatter that it is told."""

    name = "told"
    targets, gives = ("numbers",), ("quantiles",)
    accepts_target_limits, uses_uncertainty = True, False

    scatter: float = param("The standard deviation.", default=1.0)

    def fit(self, data, target, seed):
        pass

    def predict(self, data):
        return Predictions(
            values=data.mean[:, 0], quantiles=lambda q: data.mean + self.scatter * norm.ppf(q)
        )


@pytest.fixture
def assays(compare, registry):
    for plugin in (Assays, Told):
        hedgerow.register(plugin)
    return lambda text: compare(f"data: assays\nsplit: {{folds: 4}}\n{text}")


def test_limits_stay_limits_in_the_files_and_leave_a_right_models_pit_flat(assays):
    found = assays("models: {m: {learner: told}}")
    held = found.results.rows[0].held_out
    table = pd.read_csv(io.StringIO(result_files(found.results)["predictions/m.csv"]))
    pictures = {picture.name: picture.svg.decode() for picture in draw_figures(found)}

    assert table.limit.tolist() == np.where(table.truth == 0, -1, 0).tolist()
    levels = np.array([0.1, 0.3, 0.5, 0.9])
    np.testing.assert_allclose(held.pit_below(levels).mean(axis=0), levels, atol=0.035)
    assert "of the targets are limits, so rmse counts only" in verdict(found)
    assert "a limit" in pictures["predicted"]
    assert "predicted chance" in pictures["pit"]


def test_neither_coverage_nor_width_ranks_and_narrow_intervals_are_called_out(assays):
    models = "models: {narrow: {learner: told, scatter: 0.4}, right: {learner: told}}\n"
    found = assays(models + "measures: [interval_width, coverage]")
    [said] = json.loads(verdict_json(found))
    narrow = found.results.rows[0]

    assert (said["recommended"], said["measure"], said["warnings"]) == ("right", "crps", [])
    assert narrow.held_out.coverage(0.9).mean == pytest.approx(narrow.estimate("coverage").mean)
    alone = assays("models: {m: {learner: told, scatter: 0.4}}")
    assert "The 90% intervals of m hold only" in verdict(alone)


def test_a_learner_that_would_take_limits_for_values_is_refused_by_name(assays, monkeypatch):
    monkeypatch.setattr(Told, "accepts_target_limits", False)
    with pytest.raises(InputError, match=r"models\.m: The learner 'told' would take"):
        assays("models: {m: {learner: told}}")
