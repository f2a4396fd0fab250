"""What a model gives of a number's whole distribution, and of uncertain targets."""

import numpy as np
import pytest
from scipy import stats

from hedgerow import (
    InputError,
    Learner,
    Model,
    Predictions,
    UncertainClassifier,
    UncertainData,
    UncertainRegressor,
)
from hedgerow.models.conformal import nested

LAW = stats.gamma(4)


class Shifted(Learner):
    """The feature plus a gamma variable."""

    name, targets, gives = "shifted", ("numbers",), ("quantiles",)

    def fit(self, data, target, seed):
        pass

    def predict(self, data):
        x = data.mean[:, :1]
        return Predictions(values=x[:, 0] + LAW.mean(), quantiles=lambda q: x + LAW.ppf(q))


def fitted(**about_y):
    x = np.linspace(-10, 10, 60)[:, None]
    return UncertainRegressor(Shifted()).fit(x, np.linspace(1, 9, 60), **about_y)


def test_quantiles_median_mode_and_density_are_those_of_the_law():
    model, grid = fitted(y_range=[None, None]), np.linspace(-2, 25, 271)
    [row] = model.explain([[1.0]], quantiles=[0.16]).to_dict("records")

    assert (row["q_0.16"], row["median"]) == pytest.approx(1 + LAW.ppf([0.16, 0.5]))
    assert row["mode"] == pytest.approx(1 + 3, abs=0.1)
    assert model.predict_density([[1.0]], grid)[0] == pytest.approx(LAW.pdf(grid - 1), abs=3e-3)
    assert model.predict_density([[1.0]], [4.0])[0] == pytest.approx(LAW.pdf(3), rel=0.02)


def test_nothing_leaves_the_range_and_no_probability_is_lost():
    model, grid = fitted(y_range=[0, 10]), np.linspace(-1, 11, 241)
    X = [[-6.0], [-3.0], [8.0]]
    numbers = model.explain(X, quantiles=[0.001, 0.999]).select_dtypes(float)

    assert (numbers.min().min(), numbers.max().max()) == (0, 10)
    assert np.trapezoid(model.predict_density(X, grid), grid) == pytest.approx(1, abs=0.01)


def test_a_concentration_gets_no_negative_end_even_from_a_file(rng):
    x = rng.normal(size=(200, 1))
    estimator = UncertainRegressor("svm").fit(UncertainData(x, std=0.1), np.exp(1.5 * x[:, 0]))
    table = Model.from_json(Model.of(estimator).to_json()).explain(UncertainData(x, std=0.1))

    assert table[["value", "lower", "value_min"]].min().tolist() == [0, 0, 0]


def test_a_learner_never_takes_a_targets_limit_for_its_value():
    with pytest.raises(InputError, match=r"'shifted' would take the target's limits.* row 2"):
        fitted(y_limits=-1 * (np.arange(60) == 2))
    with pytest.raises(InputError, match="Every target is a limit"):
        fitted(y_limits=np.ones(60))


def test_any_learner_fits_uncertain_labels_as_probabilities(rng):
    x = rng.normal(size=(100, 1))
    chance = 1 / (1 + np.exp(-x))
    learner = {"name": "sklearn", "estimator": "sklearn.linear_model.LogisticRegression"}
    model = UncertainClassifier(learner | {"params": {"C": 1e6}})
    model.fit(x, None, y_proba=np.hstack([1 - chance, chance]))

    assert model.predict_proba([[0.5]])[0, 1] == pytest.approx(1 / (1 + np.exp(-0.5)), abs=1e-3)


def test_a_label_set_has_its_label_and_every_class_likelier_than_a_member():
    probabilities = np.array([[0.5, 0.3, 0.2]] * 3)
    members = np.array([[0, 0, 0], [0, 1, 0], [0, 0, 1]], dtype=bool)

    sets = nested(members, probabilities, np.zeros(3, int))
    assert sets.astype(int).tolist() == [[1, 0, 0], [1, 1, 0], [1, 1, 1]]


@pytest.mark.parametrize("ends", [(0, 10), (-1.03, 11), (0.01, 9.99)])
def test_a_lump_at_the_end_of_a_range_counts_whole_and_stays_inside(ends):
    model, grid = fitted(y_range=[0, 10]), np.linspace(*ends, 201)
    X = np.array([[-LAW.ppf(0.3)], [-LAW.ppf(0.745)], [10 - LAW.ppf(0.5)]])
    densities = model.predict_density(X, grid)

    assert np.trapezoid(densities, grid) == pytest.approx(1, abs=0.01)
    assert not densities[:, (grid < 0) | (grid > 10)].any()


class Given(Learner):
    """The features are the probabilities."""

    name, gives = "given", ("probabilities",)

    def fit(self, data, target, seed):
        pass

    def predict(self, data):
        return Predictions(probabilities=data.mean)


def test_label_sets_cover_the_true_class_behind_uncertain_labels(rng):
    chances = rng.dirichlet([1, 1], 1500) * rng.uniform(0.7, 1, (1500, 1))
    chances = np.c_[chances, 1 - chances.sum(axis=1)]  # The last is never the likeliest.
    model = UncertainClassifier(Given(), random_state=0).fit(chances, None, y_proba=chances)
    sets = model.explain(chances, coverage=0.9)["label_set"]

    for k in range(3):
        assert np.average(sets.str.contains(str(k)), weights=chances[:, k]) > 0.89


def test_label_sets_cover_the_weighted_population(rng):
    p = rng.random(1500)
    X, y = np.c_[1 - p, p], rng.random(1500) < p
    weights = np.where((p > 0.5) == y, 1, 5)
    model = UncertainClassifier(Given(), random_state=0).fit(X, y, sample_weight=weights)
    sets = model.explain(X, coverage=0.9)["label_set"]

    assert np.average(sets[y].str.contains("True"), weights=weights[y]) > 0.89


def test_a_tables_shares_follow_the_probabilities_of_uncertain_labels(rng):
    chances = np.c_[0.8 * rng.dirichlet([1, 1], 800), np.full(800, 0.2)]
    model = UncertainClassifier(Given(), random_state=0)
    found = model.fit(chances[:400], None, y_proba=chances[:400]).estimate(chances[400:])

    assert found["estimate"].tolist() == pytest.approx([0.4, 0.4, 0.2], abs=0.03)
    assert found["upper"].iloc[2] - found["lower"].iloc[2] > 2 * 1.6 * np.sqrt(0.16 / 400)
