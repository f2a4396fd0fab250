"""The member of `auto` whose trees LightGBM grows."""

from types import SimpleNamespace

import lightgbm
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hedgerow import Model, UncertainClassifier, UncertainData, UncertainRegressor
from hedgerow_plugins.learners.ensemble import exact_trees, learners
from hedgerow_plugins.learners.ensemble.exact_trees import ExactTrees


@pytest.mark.parametrize("size", [2, 16, 32])
def test_copied_trees_predict_what_lightgbm_does(size, rng):
    table = rng.normal(size=(1000, 4)).astype(np.float32)
    target = np.sin(3 * table[:, 0]) * table[:, 1]
    settings = {"num_leaves": size, "min_data_in_leaf": 3, "num_threads": 1, "verbose": -1}
    booster = lightgbm.train(settings, lightgbm.Dataset(table[:500], target[:500]), 20)
    roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    found = ExactTrees.from_lightgbm(np.array([roots]), size).outputs(table)[0]
    assert_allclose(found, booster.predict(table, num_threads=1), atol=1e-5)


@pytest.fixture(scope="module")
def sharp_rule():
    """The class is set by a narrow band of the measured value, whatever its error bar."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (1400, 2))
    return UncertainData(x, std=0.2), (np.abs(x[:, 0]) < 0.1) ^ (x[:, 1] > 0.5)


def test_auto_learns_a_sharp_rule_and_saves_it_as_arrays(sharp_rule):
    data, labels = sharp_rule
    model = UncertainClassifier(random_state=0).fit(data[:1100], labels[:1100])
    assert np.mean(model.predict(data[1100:]) != labels[1100:]) < 0.02
    loaded = Model.from_json(Model.of(model).to_json())
    assert_array_equal(loaded.predict_proba(data), model.predict_proba(data))


@pytest.mark.parametrize("odd_rows", [0, 1])
def test_a_table_with_nothing_to_split_gets_the_mean(odd_rows):
    x, y = 1.0 * (np.arange(60) < odd_rows)[:, None], np.linspace(-1, 3, 60)
    model = UncertainRegressor(random_state=0).fit(x, y)
    assert model.predict(x[-1:]) == pytest.approx(1, abs=0.15)


def test_auto_fits_and_says_so_where_lightgbm_cannot_load(sharp_rule, monkeypatch):
    def import_module(name):
        raise OSError("libgomp.so.1: cannot open shared object file")

    monkeypatch.setattr(exact_trees, "importlib", SimpleNamespace(import_module=import_module))
    monkeypatch.setattr(learners, "lightgbm_loads", exact_trees.lightgbm_loads.__wrapped__)
    data, labels = sharp_rule
    with pytest.warns(UserWarning, match="libgomp"):
        model = UncertainClassifier(random_state=0).fit(data[:200], labels[:200])
    assert np.mean(model.predict(data[200:]) == labels[200:]) > 0.85
