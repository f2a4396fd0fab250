"""Every built-in plugin passes the conformance kit, with no exceptions made."""

import pytest

from hedgerow import testing
from hedgerow.config.kinds import KINDS
from hedgerow.plugin.registry import default_registry

BUILT_IN = [e.plugin for e in default_registry().entries() if e.origin.name == "hedgerow"]

#: The options of the plugins that require some.
OPTIONS = {
    "boosting": {"rounds": 1, "depth": 2},
    "calibrated": {"base": "constant", "folds": 2},
    "network": {"width": 4, "effort": 0.1},
    "mixture": {"components": 2, "restarts": 1, "steps": 2},
    "certified": {"base": "svm", "draws": 100, "copies": 1},
    "pipeline": {"prepare": "standardize", "learner": "constant"},
    "sklearn": {"estimator": "sklearn.tree.DecisionTreeClassifier"},
    "cost": {"matrix": {0: {1: 5}}},
    "select": {"keep": 2},
    "table": {"path": "table.csv", "label": "kind", "columns": {"mean": "{}", "std": "{}_se"}},
}


@pytest.mark.parametrize("plugin", BUILT_IN, ids=lambda plugin: f"{plugin.kind}-{plugin.name}")
def test_a_built_in_passes(plugin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_text("x,x_se,kind\n1,0.1,a\n2,0.2,b\n3,0.1,b\n")
    check = getattr(testing, f"check_{plugin.kind}")
    check({"name": plugin.name, **OPTIONS.get(plugin.name, {})})


def test_every_kind_has_a_check_and_a_built_in():
    assert sorted(testing.__all__) == sorted(f"check_{kind}" for kind in KINDS)
    assert {plugin.kind for plugin in BUILT_IN} == set(KINDS)
