"""The verdict on real fits, of data that is made to mislead it."""

import json

import numpy as np
import pandas as pd
import pytest

from hedgerow import Dataset, DataSource, UncertainData, register
from hedgerow.reports.verdict import verdict
from hedgerow.reports.verdict_file import verdict_json

DATA = 'data: {name: table, path: cells.csv, label: kind, columns: {std: "{}_err"}}\n'


def write(folder, values, errors, labels):
    cells = pd.DataFrame({"x": values, "x_err": errors, "kind": np.where(labels, "rare", "common")})
    cells.to_csv(folder / "cells.csv", index=False)


class Idle(DataSource):
    """Error bars that have nothing to do with the values."""

    name = "idle"

    def load(self, rng):
        labels = np.arange(120) % 2
        values, errors = rng.normal(1.5 * labels), rng.uniform(0.05, 0.6, 120)
        return Dataset(UncertainData(values[:, None], std=errors[:, None]), labels)


def test_error_bars_that_say_nothing_help_in_at_most_one_run_in_twenty(
    compare, registry, monkeypatch
):
    monkeypatch.setattr("hedgerow.experiment.follow_up.MAX_SPLITS", 0)  # No importances.
    register(Idle)
    config = f"data: idle\nsplit: {{folds: 4}}\nsweep: {{seed: {[*range(40)]}}}\n"
    found = compare(config + "models: {m: {uncertainty: ellipsoid, C: 0.3}}")
    answers = [setting["uncertainty"] for setting in json.loads(verdict_json(found))]

    assert len(answers) == 40
    assert answers.count("helped") <= 2


@pytest.mark.parametrize("folds", [2, 3])
def test_with_few_splits_the_examples_are_the_evidence(compare, tmp_path, rng, folds):
    labels = np.arange(60) % 2
    write(tmp_path, rng.normal(20.0 * labels), 0.1, labels)
    found = compare(DATA + f"split: {{folds: {folds}}}\nmodels: {{m: {{}}}}")
    [ranking] = found.rankings

    assert verdict(found).startswith("Use m ")
    assert "0.0% ± 1.7%" in verdict(found)  # One example in 60.
    # Every split has exactly 50%, but 60 tosses of a coin vary by this much.
    assert ranking.constant.estimate("nominal_error").se == pytest.approx(0.5 / 60**0.5, rel=0.3)


def test_the_twin_of_a_certified_model_is_its_base(compare, tmp_path, rng):
    labels = np.arange(80) % 2
    write(tmp_path, rng.normal(3 * labels), 0.2, labels)
    models = "{svm: {uncertainty: none}, m: {learner: certified, base: svm, draws: 50, copies: 1}}"
    [found] = json.loads(verdict_json(compare(f"{DATA}split: {{folds: 3}}\nmodels: {models}")))

    assert (found["twin"]["of"], found["twin"]["row"]) == ("m", "svm")


def test_a_class_that_is_mostly_missed_is_named_with_the_model_that_finds_it(
    compare, tmp_path, rng
):
    labels = np.arange(900) % 15 == 0
    write(tmp_path, rng.normal(2.0 * labels), 0.1, labels)
    said = verdict(
        compare(
            DATA + "split: {folds: 3}\nmodels: {a: {loss: probit}, b: {class_weight: balanced}}"
        )
    )

    assert "a misses most of the class 'rare'" in said
    assert "b finds" in said


def test_failing_on_the_noisiest_rows_is_said_and_only_then(compare, tmp_path, rng):
    labels, errors = np.arange(900) % 2, rng.lognormal(0, 0.8, 900)
    config = DATA + "split: {folds: 3}\nmodels: {m: {}}"

    write(tmp_path, rng.normal(3 * labels, errors), errors, labels)
    assert "much worse on the noisiest 20%" in verdict(compare(config))
    write(tmp_path, rng.normal(3 * labels), errors, labels)
    assert "noisiest" not in verdict(compare(config))
