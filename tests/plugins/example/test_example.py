"""The example distribution: its mathematics, and that it works once installed."""

import importlib
import itertools
import site
import subprocess
import venv
from pathlib import Path

import numpy as np
import pytest
from uv import find_uv_bin

from hedgerow import Boundary, RobustSVC, UncertainData, sets_of
from hedgerow.testing import check_measure, check_uncertainty

EXAMPLE = Path(__file__).parents[3] / "plugins" / "example"


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE / "src")
    return importlib.import_module("hedgerow_example")


def test_both_plugins_pass_the_kit(example):
    check_uncertainty(example.Budget(features=1.5))
    check_measure(example.BudgetError)


def test_the_reach_is_that_of_the_worst_two_features_at_their_bounds(example, rng):
    below, above = rng.random((2, 6, 4))
    data = UncertainData(np.zeros((6, 4)), lower=-below, upper=above)
    directions = rng.standard_normal((6, 4))
    corners = [
        (directions * np.where(sides, above, -below))[:, pair].sum(axis=1)
        for pair in itertools.combinations(range(4), 2)
        for sides in itertools.product([False, True], repeat=4)
    ]
    reach = sets_of(data, example.Budget(features=2)).reach(directions)
    assert reach == pytest.approx(-np.min(corners, axis=0))


@pytest.mark.parametrize(("features", "same"), [(0, "none"), (3, "box")])
def test_the_budget_runs_from_the_mean_to_the_box(example, rng, features, same):
    labels = np.arange(30) % 2
    mean = rng.normal(2 * labels[:, None], size=(30, 3))
    below, above = rng.uniform(0, 0.5, (2, 30, 3))
    data = UncertainData(mean, lower=mean - below, upper=mean + above)
    budget = RobustSVC(example.Budget(features=features)).fit(data, labels)
    assert budget.coef_.any()
    assert budget.objective_ == pytest.approx(RobustSVC(same).fit(data, labels).objective_, 1e-5)


def test_the_measure_matches_a_case_worked_by_hand(example):
    # The score is x + y, and each feature can lower it by 1. Of the budgets 0, 1 and 2, these
    # positive examples fail under none, the last, the last two, and all three.
    mean = np.array([[3.0, 0], [1.5, 0], [0.5, 0], [-1, 0]])
    data, truth = UncertainData(mean, lower=mean - 1, upper=mean + 5), np.ones(4, dtype=int)
    boundary = Boundary(np.ones((1, 2)), np.zeros(1))
    assert example.BudgetError().evaluate(boundary, data, truth, truth) == (0 + 1 + 2 + 3) / 12


def test_installed_in_a_new_environment_it_is_found(tmp_path):
    # The new environment borrows this one's packages, so that only the example is installed.
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env" / "bin" / "python"
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    borrowed = [f"import site; site.addsitedir({folder!r})" for folder in site.getsitepackages()]
    (packages / "borrowed.pth").write_text("\n".join(borrowed))
    install = [find_uv_bin(), "pip", "install", "--no-deps", "--no-cache", "--python", python]
    subprocess.run([*install, EXAMPLE], check=True)

    # `.ci/installs` goes on to run the config.
    command = [python, "-m", "hedgerow", "check", EXAMPLE / "budget.yaml"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "is ready to run" in done.stdout, done.stderr
