import json

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.pipeline import make_pipeline

from hedgerow import CollapsedModelWarning, InputError, Model, RobustSVC, UncertainData
from hedgerow_plugins.transforms import Standardize


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "model.json"
    RobustSVC().fit([[-1.0], [1.0]], [0, 1]).save(path)
    return path


@pytest.mark.parametrize("labels", [["b", "a"], [False, True], [3, 1, 2], [0.5, 1.5]])
@pytest.mark.parametrize(
    "params", [{"uncertainty": "gaussian"}, {"uncertainty": "replicates", "rule": "replicates"}]
)
def test_a_loaded_model_predicts_exactly_as_the_fitted_one(tmp_path, rng, labels, params):
    y = np.arange(30) % len(labels)
    data = UncertainData.from_replicates(rng.normal(size=(30, 3, 3)) + 4 * np.eye(3)[y, None])
    estimator = RobustSVC(class_weight={labels[0]: 2}, **params)
    fitted = Model.of(make_pipeline(Standardize(), estimator).fit(data, np.array(labels)[y]))
    fitted.save(tmp_path / "model.json")

    loaded = Model.load(tmp_path / "model.json")
    assert_frame_equal(loaded.explain(data), fitted.explain(data), check_exact=True)
    assert [path.name for path in tmp_path.iterdir()] == ["model.json"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: text.replace('"classes": [0, 1]', '"classes": [1, 0]'), "checksum"),
        (lambda text: text.replace('"format_version": ', '"format_version": 1'), "Upgrade"),
        (lambda text: "[1, 2]", "not a Hedgerow model"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(saved, damage, message):
    saved.write_text(damage(saved.read_text()))
    with pytest.raises(InputError, match=message):
        Model.load(saved)


def test_reformatting_the_json_is_no_damage(saved):
    saved.write_text(json.dumps(json.loads(saved.read_text()), indent=4, sort_keys=True))
    assert Model.load(saved).predict([[-3.0], [3.0]]).tolist() == [0, 1]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.json: No such file"):
        Model.load(tmp_path / "absent.json")


def test_a_collapsed_model_says_so_when_it_is_loaded(tmp_path):
    with pytest.warns(CollapsedModelWarning):
        RobustSVC().fit(UncertainData([[-1.0], [1.0]], std=5), [0, 1]).save(tmp_path / "m.json")
    with pytest.warns(CollapsedModelWarning, match="collapsed in training"):
        Model.load(tmp_path / "m.json")
