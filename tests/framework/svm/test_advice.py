import re

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning

from hedgerow import CollapsedModelWarning, DataWarning, Model, RobustSVC, RobustSVR, UncertainData

pytestmark = pytest.mark.filterwarnings("error")


def blobs(rng, counts, std=0.1):
    y = np.repeat(np.arange(len(counts)), counts)
    return UncertainData(rng.normal(0, 0.3, (len(y), 2)) + 2 * y[:, None], std=std), y


def named_cures(model, X, y):
    with pytest.warns(CollapsedModelWarning) as caught:
        model.fit(X, y)
    return set(re.findall(r"`([^`]+)`", str(caught[0].message)))


@pytest.mark.parametrize(
    ("counts", "std", "params", "cures"),
    [
        ([10, 10], 9, {"uncertainty": "gaussian"}, {"confidence", "worst_case_share"}),
        ([10, 30], 9, {}, {"uncertainty", "worst_case_share", "class_weight: balanced"}),
        ([10, 30], 9, {"class_weight": "balanced"}, {"uncertainty", "worst_case_share"}),
        ([9, 9, 9], 30, {}, {"uncertainty", "worst_case_share", "multiclass: joint"}),
        ([9, 9, 9], 30, {"multiclass": "joint"}, {"uncertainty", "worst_case_share"}),
        ([10, 30], 0, {"uncertainty": "none", "C": 1e-4}, {"C", "class_weight: balanced"}),
    ],
)
def test_a_collapse_names_only_the_settings_that_could_help(rng, counts, std, params, cures):
    assert named_cures(RobustSVC(**params), *blobs(rng, counts, std)) == cures


def test_exact_data_that_no_line_separates_is_told_of_kernels():
    assert named_cures(RobustSVC(), [[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1]) == {"kernel"}


def test_small_features_are_told_of_nothing_but_their_scale(rng):
    X, y = blobs(rng, [10, 30])
    assert named_cures(RobustSVC(), X.map_features(scale=1e-7), y) == {"standardize"}


@pytest.mark.parametrize(("unit", "cure"), [(1e-2, "epsilon"), (1e6, "C")])
def test_a_flat_regression_is_told_what_does_not_suit_its_units(rng, unit, cure):
    X = rng.normal(size=(30, 1))
    assert named_cures(RobustSVR(), X, unit * X[:, 0]) == {cure}


def test_a_model_that_separates_some_classes_is_solved_and_names_the_class_it_misses(rng):
    X, y = blobs(rng, [20, 20])
    labels = np.array(["low", "high", "rare"])[np.where(np.arange(40) % 20, y, 2)]
    model = RobustSVC().fit(X, labels)
    assert model.status_ == "solved"
    assert model.note_ == "On its training examples, the model never predicts 'rare'."


@pytest.fixture
def spoiled(rng):
    """Only `u` tells the classes apart, and two of its 40 error bars are huge."""
    y, std = np.arange(40) % 2, np.full((40, 2), 0.05)
    std[[7, 12], 0] = 900, 9000
    values = {"u": y + rng.normal(0, 0.1, 40), "g": 0.5 * y + rng.normal(0, 0.5, 40)}
    return pd.DataFrame(values, index=[f"S{i}" for i in range(40)]), std, y


@pytest.mark.parametrize("known", ["spread", "bounds"])
def test_the_rows_whose_huge_error_bars_dominate_are_named(spoiled, known):
    frame, std, y = spoiled
    fields = {"std": std} if known == "spread" else {"lower": frame - std, "upper": frame + std}
    X = UncertainData(frame, **fields)
    with pytest.warns(DataWarning, match=r"bars in 'u' .* 2 of 40 training rows \(S12, S7\)"):
        assert RobustSVC().fit(X, y).score(X, y) < 0.85
    assert RobustSVC().fit(X, y, sample_weight=std[:, 0] < 1).score(X, y) == 1


@pytest.mark.parametrize("params", [{"uncertainty": "none"}, {"loss": "probit"}], ids=str)
def test_a_model_that_huge_error_bars_do_not_harm_says_nothing_of_them(spoiled, params):
    frame, std, y = spoiled
    assert RobustSVC(**params).fit(UncertainData(frame, std=std), y).note_ == ""


@pytest.mark.parametrize(("scale", "size"), [(1e42, r"3e\+42"), (1e-30, "3e-30")])
def test_an_extreme_scale_is_named_before_any_fit(scale, size):
    X = pd.DataFrame({"mass": [0.0, 1, 2, 3], "light": np.array([0, 1, 2, 3]) * scale})
    with pytest.raises(DataWarning, match=f"'light' has values of size {size}.*`standardize`"):
        RobustSVC().fit(X, [0, 0, 1, 1])
    with pytest.raises(DataWarning, match=f"target has values of size {size}"):
        RobustSVR().fit(X[["mass"]], X["light"])


@pytest.mark.parametrize("params", [{"C": 1e60}, {"kernel": "rbf"}], ids=str)
def test_a_scale_that_the_settings_make_up_for_is_no_fault(params):
    X = np.array([[0.0], [1], [2], [3]]) * 1e-30
    assert RobustSVC(**params).fit(X, [0, 0, 1, 1]).score(X, [0, 0, 1, 1]) == 1


def test_a_model_that_did_not_converge_warns_at_each_use_and_promises_nothing(rng, tmp_path):
    X, y = blobs(rng, [10, 10])
    with pytest.warns(ConvergenceWarning, match="a larger `max_iter`"):
        RobustSVC(solver={"name": "native", "max_iter": 1}).fit(X, y).save(tmp_path / "m.json")
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        model = Model.load(tmp_path / "m.json")
    with pytest.warns(ConvergenceWarning):
        model.predict(X)
    with pytest.warns(ConvergenceWarning):
        table = model.explain(X)
    assert table[["holds", "flip_risk"]].isna().all(axis=None)
    assert set(table["warning"]) == {"the model did not converge"}
