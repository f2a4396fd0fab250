import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

from hedgerow import InputError, Model, RobustSVC, UncertainData
from hedgerow_plugins.transforms import Standardize

DRAWS = 20_000


@pytest.fixture(scope="module")
def line():
    """The score is x."""
    return RobustSVC(C=100, tol=1e-10).fit([[-1.0], [1.0]], ["neg", "pos"])


def test_each_label_comes_with_its_range_of_scores_and_its_risk(line):
    table = line.explain(UncertainData([[3.0], [-0.5]], std=1))

    assert table["label"].tolist() == ["pos", "neg"]
    assert_allclose(
        table[["score", "score_min", "score_max"]], [[3, 2, 4], [-0.5, -1.5, 0.5]], atol=1e-6
    )
    assert table["holds"].tolist() == [True, False]
    assert_allclose(table["flip_risk"], [0.00134990, 0.30853754], atol=1e-6)
    assert set(table["risk_kind"]) == {"gaussian chance"}


@pytest.mark.parametrize(
    ("uncertainty", "least", "risk", "kind"),
    [
        ({"name": "chebyshev", "confidence": 0.9}, -1, 1 / 5, "chebyshev bound"),
        ("box", -2, math.exp(-1 / 8), "bernstein bound"),
    ],
)
def test_other_sets_bring_their_own_kind_of_probability(line, uncertainty, least, risk, kind):
    data = UncertainData([[2.0]], std=1, lower=[[-2]], upper=[[6]])
    row = line.explain(data, uncertainty).iloc[0]

    assert (row["score_min"], row["flip_risk"]) == pytest.approx((least, risk), abs=1e-6)
    assert row["risk_kind"] == kind


def test_a_limit_gets_no_guarantee(line):
    new = UncertainData([[2.0], [2.0]], std=0.1, limits=[[0], [-1]])
    found = line.explain(new)

    assert found.holds.tolist() == [True, None]
    assert found.risk_kind[1] == "limits"


def test_exact_data_has_no_risk(line):
    row = line.explain([[0.1]]).iloc[0]
    assert (row["holds"], row["flip_risk"], row["risk_kind"]) == (True, 0, "exact data")


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_risk_covers_the_flips_that_sampled_noise_makes(rng, n_classes):
    y = np.arange(40) % n_classes
    mean = 100 + 10 * (rng.normal(size=(40, 4)) + 3 * np.eye(4)[y])
    data = UncertainData(mean, std=rng.uniform(2, 12, (40, 4)))
    model = Model.of(make_pipeline(Standardize(), RobustSVC("none")).fit(data, y))
    table = model.explain(data)

    noisy = mean + data.std * rng.normal(size=(DRAWS, 40, 4))
    flips = (model.predict(noisy.reshape(-1, 4)).reshape(DRAWS, 40) != model.predict(data)).mean(0)
    assert flips.max() > 0.1
    assert (flips <= table["flip_risk"] + 0.015).all()
    assert n_classes > 2 or (flips >= table["flip_risk"] - 0.015).all()


def test_a_label_holds_just_if_every_corner_of_the_box_gets_it(rng):
    y = np.arange(60) % 3
    mean = rng.normal(size=(60, 2)) + 3 * np.eye(3)[y, :2]
    data = UncertainData(lower=mean - 0.6, upper=mean + 0.6)
    model = RobustSVC("none").fit(data, y)

    corners = [mean + 0.6 * np.array([i, j]) for i in (-1, 1) for j in (-1, 1)]
    agree = np.all([model.predict(corner) == model.predict(data) for corner in corners], axis=0)
    assert 0 < agree.sum() < 60
    assert model.explain(data)["holds"].tolist() == agree.tolist()


def test_an_error_needs_the_models_own_labels(line):
    assert Model.of(line).error("nominal_error", [[1.0], [2.0]], ["pos", "neg"]) == 0.5
    with pytest.raises(InputError, match="no class 'medium'"):
        Model.of(line).error("nominal_error", [[1.0]], ["medium"])
