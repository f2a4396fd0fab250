"""Calibration, label sets, intervals from held-out errors, and priors."""

import numpy as np
import pytest
from scipy.special import expit

from hedgerow import InputError, Model, UncertainClassifier, UncertainData, UncertainRegressor
from hedgerow.errors import DataWarning
from hedgerow.models.conformal import label_sets

LOGISTIC = {"name": "sklearn", "estimator": "sklearn.linear_model.LogisticRegression"}


def classifier(learner):
    return UncertainClassifier(learner, random_state=0)


def sample(rng, count, share=0.5):
    """Unit normals about -1 and 1, for which the log odds are 2x plus those of the shares."""
    is_rare = rng.random(count) < share
    x = rng.normal(2.0 * is_rare - 1)
    return UncertainData(x[:, None], std=0.1), np.where(is_rare, "rare", "common")


def test_calibration_turns_an_svms_scores_into_bayes_probabilities(rng):
    model = classifier({"name": "calibrated", "base": "svm"}).fit(*sample(rng, 4000, 0.2))
    x = np.linspace(-2, 2, 9)

    found = model.predict_proba(UncertainData(x[:, None], std=0.1))[:, 1]
    np.testing.assert_allclose(found, expit(2 * x + np.log(0.2 / 0.8)), atol=0.04)


def test_calibration_is_not_fooled_by_a_learner_that_memorizes(rng):
    neighbour = {
        "name": "sklearn",
        "estimator": "sklearn.neighbors.KNeighborsClassifier",
        "params": {"n_neighbors": 1},
    }
    noise = UncertainData(rng.normal(size=(600, 2)), std=0.1)
    model = classifier({"name": "calibrated", "base": neighbour})

    assert model.fit(noise, np.arange(600) % 2).predict_proba(noise).max() < 0.6


def test_a_class_is_in_the_set_unless_its_probability_is_among_the_lowest_held_out():
    # With 9 scores, a coverage of 0.8 puts the threshold at the second lowest.
    scores = [np.arange(1, 10) / 10, np.arange(11, 20) / 20]
    first = np.array([0.19, 0.2, 0.4, 0.41])

    sets = label_sets(np.column_stack([first, 1 - first]), scores, np.array(["a", "b"]), 0.8)
    assert sets.tolist() == [[False, True], [True, True], [True, True], [True, False]]


def test_label_sets_cover_each_class_however_rare_also_from_a_file(rng, tmp_path):
    fitted = classifier({"name": "calibrated", "base": "svm"}).fit(*sample(rng, 5000, 0.1))
    Model.of(fitted).save(tmp_path / "model.json")
    new, truth = sample(rng, 20_000, 0.1)

    sets = Model.load(tmp_path / "model.json").explain(new, coverage=0.9).label_set
    # The common class is also in a set wherever it is the likelier, so it is covered more often.
    assert sets[truth == "rare"].str.contains("rare").mean() == pytest.approx(0.9, abs=0.04)
    assert sets[truth == "common"].str.contains("common").mean() > 0.9


def test_a_class_too_small_for_the_coverage_is_in_every_set(rng):
    data, _ = sample(rng, 200)
    model = classifier(LOGISTIC).fit(data, ["rare"] * 6 + ["common"] * 194)

    with pytest.warns(DataWarning, match="takes 9 held-out examples.* has 'rare'"):
        assert model.explain(data, coverage=0.9).label_set.str.contains("rare").all()


def test_any_regressor_gets_intervals_from_its_held_out_errors(rng):
    x = rng.normal(size=(3000, 1))
    line = {"name": "sklearn", "estimator": "sklearn.linear_model.LinearRegression"}
    model = UncertainRegressor(line, random_state=0).fit(
        UncertainData(x, std=0.1), rng.normal(x[:, 0])
    )

    found = model.explain(UncertainData([[0.0]], std=0.1), coverage=0.9)
    np.testing.assert_allclose(found[["lower", "upper"]], [[-1.645, 1.645]], atol=0.2)


def test_priors_multiply_the_odds_by_bayes_rule(rng):
    data, _ = sample(rng, 300)
    labels = np.where(data.mean[:, 0] + rng.normal(size=300) > 0, "rare", "common")
    model = classifier(LOGISTIC).fit(data, labels)
    trained = (labels == "rare").sum() / (labels == "common").sum()

    data = data[np.flatnonzero(~model.explain(data).unusual)]
    before, after = model.explain(data), model.explain(data, priors={"rare": 1, "common": 9})
    odds = before.p_rare / before.p_common / trained / 9
    np.testing.assert_allclose(after.p_rare / after.p_common, odds)
    assert after.label.tolist() == np.where(odds > 1, "rare", "common").tolist()


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        ({"rare": 0.1}, "'common' has no share"),
        ({"rare": -1, "common": 2}, "0 or more"),
        ({"rare": 0, "common": 0}, "Every share is 0"),
        ({"rear": 0.1, "common": 0.9}, "rear"),
        ([0.1, 0.9], "Give each class's share"),
    ],
)
def test_priors_that_are_no_shares_are_refused(rng, priors, message):
    data, labels = sample(rng, 60)
    with pytest.raises(InputError, match=message):
        classifier(LOGISTIC).fit(data, labels).explain(data, priors=priors)
