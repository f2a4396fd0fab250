"""`boosting`, `network` and `auto`, as users meet them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from scipy.stats import norm
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from hedgerow import (
    ClassTarget,
    InputError,
    Model,
    NumericTarget,
    UncertainClassifier,
    UncertainData,
    UncertainRegressor,
)
from hedgerow_plugins.learners import Auto, Boosting, Network
from hedgerow_plugins.learners.ensemble.noise import NoiseModel

CHEAP = [Boosting(rounds=20), Network(width=8, effort=0.5)]


def by_name(learner):
    return learner.name


def classify(learner, data, labels, **options):
    return learner.fitted(data, ClassTarget.of(labels, **options), seed=0)


def regress(learner, data, values, **options):
    return learner.fitted(data, NumericTarget.of(values, **options), seed=0)


def weights_of(fitted):
    table = fitted.summary_.tables["The members' weights"]
    return {member: weights for member, *weights in zip(*table.values(), strict=True)}


def blobs(rng, counts, d=3):
    """Classes that lie 6 standard deviations from the origin, each along its own axis."""
    labels = np.repeat(np.arange(len(counts)), counts)
    return rng.normal(size=(len(labels), d)) + 6 * np.eye(d)[labels], labels


def with_gaps(x, rng):
    return UncertainData(np.where(np.eye(*x.shape), np.nan, x), std=0.3)


KINDS = {
    "exact": lambda x, rng: UncertainData(x),
    "some exact": lambda x, rng: UncertainData(x, std=np.tile([0, 0.3, 0.3], (len(x), 1))),
    "covariance": lambda x, rng: UncertainData(
        x, covariance=np.tile(0.1 * np.eye(3) + 0.05, (len(x), 1, 1))
    ),
    "bounds": lambda x, rng: UncertainData(lower=x - rng.random(x.shape), upper=x + 0.5),
    "replicates": lambda x, rng: UncertainData.from_replicates(
        rng.normal(row, 0.5, (2 + i % 2, 3)) for i, row in enumerate(x)
    ),
    "gaps": with_gaps,
    "limits": lambda x, rng: UncertainData(np.maximum(x, -1), std=0.3, limits=-1 * (x < -1)),
}


@pytest.fixture(scope="module")
def noisy():
    """Two Gaussian classes 2 apart, with error bars that differ from row to row."""
    rng = np.random.default_rng(0)
    labels, std = np.arange(600) % 2, rng.uniform(0.2, 1, (600, 1))
    data = UncertainData(rng.normal(rng.normal(2 * labels[:, None] - 1.0), std), std=std)
    return data, labels, UncertainClassifier(random_state=0).fit(data, labels)


def test_probabilities_follow_bayes_rule_also_for_noisier_rows(noisy):
    x, std = np.array([[1.0], [-1.0], [1.5], [-1.5]]), np.array([[0.3], [0.3], [3.0], [3.0]])
    found = noisy[2].predict_proba(UncertainData(x, std=std))[:, 1:]
    assert_allclose(found, expit(2 * x / (1 + std**2)), atol=0.08)


def test_a_row_gets_the_same_answer_alone_and_from_a_file(noisy):
    data, _, model = noisy
    loaded = Model.from_json(Model.of(model).to_json())
    assert_array_equal(loaded.predict_proba(data), model.predict_proba(data))
    assert_allclose(model.predict_proba(data[7:8]), model.predict_proba(data)[7:8], rtol=1e-9)


def test_the_report_has_a_weight_for_each_member(noisy):
    weights = weights_of(noisy[2].learner_)
    assert {"linear", "boosting", "exact splits", "network", "mixture"} <= set(weights)
    assert_allclose(np.sum(list(weights.values()), axis=0), 1, atol=0.01)


def test_held_out_probabilities_belong_to_the_rows_as_given(noisy):
    data, labels, _ = noisy
    fitted = classify(CHEAP[0], data, labels, weights=np.arange(600) > 0)
    assert np.isnan(fitted.held_out_[0]).all()
    refitted = fitted.predictions(data).probabilities
    assert np.abs(fitted.held_out_ - refitted)[1:].mean() < 0.05


def test_held_out_values_belong_to_the_rows_as_given(rng):
    x = rng.normal(size=(80, 1))
    fitted = regress(CHEAP[0], UncertainData(x), rng.normal(3 * x[:, 0], 0.1))
    assert_allclose(fitted.held_out_, 3 * x[:, 0], atol=0.2)


@pytest.mark.parametrize(("rounds", "depth"), [(1, 2), (3, 4), (12, 1)])
def test_boosting_grows_as_many_trees_as_asked_and_as_deep(rounds, depth, rng):
    x, labels = blobs(rng, [30, 30])
    fitted = classify(Boosting(rounds=rounds, depth=depth), UncertainData(x), labels)
    assert {trees.columns.shape for trees in fitted.members_[0].models} == {(rounds, depth)}


@pytest.mark.parametrize(
    ("less", "more"),
    [
        (Boosting(rounds=1, rate=0.1), Boosting(rounds=1, rate=0.2)),
        (Network(effort=0.02), Network(effort=0.05)),
    ],
)
def test_a_little_more_training_gives_surer_probabilities(less, more, rng):
    x, labels = blobs(rng, [30, 30])
    data = UncertainData(x)
    before, after = (
        classify(learner, data, labels).predictions(data).probabilities[np.arange(60), labels]
        for learner in (less, more)
    )
    assert after.mean() > before.mean()


def test_a_groups_rows_are_held_out_together(rng):
    """The labels are random, so only a row's near twins could give it away."""
    x, labels = rng.normal(size=(40, 4)).repeat(5, axis=0), (np.arange(40) % 2).repeat(5)
    data = UncertainData(rng.normal(x, 0.01))
    apart, together = (
        classify(Boosting(rounds=60), data, labels, groups=groups).held_out_.argmax(axis=1)
        for groups in (None, np.arange(200) // 5)
    )
    assert np.mean(apart == labels) > 0.95
    assert np.mean(together == labels) < 0.75


def test_the_fit_depends_on_the_seed_and_not_on_threads_or_the_rows_order(rng):
    x, labels = blobs(rng, [30, 30])
    data, order = UncertainData(x, std=0.5), rng.permutation(60)

    def fit(rows, seed):
        fitted = Auto().fitted(data[rows], ClassTarget.of(labels[rows]), seed)
        return fitted.predictions(data).probabilities

    with threadpool_limits(2):
        shuffled = fit(order, seed=0)
    assert_array_equal(shuffled, fit(slice(None), seed=0))
    assert not np.allclose(shuffled, fit(order, seed=1))


@pytest.mark.parametrize("kind", KINDS)
def test_classes_and_numbers_are_learned_from_each_kind_of_data(kind, rng):
    (x, labels), (new_x, _) = blobs(rng, [20, 20, 20]), blobs(rng, [20, 20, 20])
    old, new = KINDS[kind](x, rng), KINDS[kind](new_x, rng)
    assert np.mean(classify(Auto(), old, labels).predictions(new).labels == labels) > 0.9
    values = regress(CHEAP[0], old, x[:, 0] - x[:, 1]).predictions(new).values
    assert np.median(np.abs(values - (new_x[:, 0] - new_x[:, 1]))) < 0.6


@pytest.mark.parametrize("learner", [Boosting(), Network(), Auto()], ids=by_name)
def test_thirty_rows_with_a_class_of_three_and_a_constant_feature(learner, rng):
    (old, labels), (new, _) = blobs(rng, [14, 13, 3]), blobs(rng, [14, 13, 3])
    old, new = (UncertainData(np.column_stack([x, np.full(30, 7)]), std=0.3) for x in (old, new))
    predictions = classify(learner, old, labels).predictions(new)
    assert np.mean(predictions.labels == labels) >= 0.9
    assert predictions.probabilities[-3:, 2].mean() > 0.2  # Twice its share.


def test_wide_data_leaves_out_the_members_that_do_not_suit_it(rng):
    labels = np.arange(60) % 2
    old, new = rng.normal(size=(2, 60, 200)) + 0.6 * labels[:, None]
    fitted = classify(Auto(), UncertainData(old, std=0.3), labels)
    assert not {"network", "mixture"} & set(weights_of(fitted))
    assert np.mean(fitted.predictions(UncertainData(new, std=0.3)).labels == labels) > 0.9


def test_a_poor_measurement_far_from_the_training_data_is_believed(rng):
    twins = UncertainData(rng.normal(size=(500, 1)) + rng.normal(0, 0.1, (500, 2)), std=0.05)
    noise = NoiseModel.fit(twins, np.ones(500), True, rng)
    new = UncertainData([[0.8, 0.0], [5.0, 0.0]], std=[[0.8, 0.05]])

    near, far = noise.features(new).denoised[:, 0]
    assert abs(near) < 0.2  # One error bar from its twin is noise, but six are not.
    assert far > 3


def test_error_bars_that_tell_the_class_are_used(rng):
    labels = np.arange(200) % 2
    std = np.where(labels[:, None], 0.2, 0.1) * rng.lognormal(0, 0.1, (200, 2))
    data = UncertainData(rng.normal(size=(200, 2)), std=std)
    fitted = classify(Auto(), data[:100], labels[:100])
    assert np.mean(fitted.predictions(data[100:]).labels == labels[100:]) > 0.9


@pytest.mark.parametrize("learner", CHEAP, ids=by_name)
def test_weights_set_the_classes_shares(learner, rng):
    data, labels = UncertainData(rng.normal(size=(200, 1)), std=0.1), np.arange(200) % 2
    fitted = classify(learner, data, labels, weights=1 + 3 * labels)
    assert fitted.predictions(data).probabilities[:, 1].mean() == pytest.approx(0.8, abs=0.03)


def test_one_example_is_refused_before_the_fit():
    with pytest.raises(InputError, match="only 1 sample"):
        Auto().verify(UncertainData([[1.0], [2.0]]), ClassTarget.of([0, 1], weights=[1, 0]))


@pytest.mark.parametrize("learner", [Boosting(), Network(), Auto()], ids=by_name)
def test_a_distribution_can_have_two_peaks(learner, rng):
    """The number is 2 or -2 with equal odds, give or take 0.2, where x > 0; and 0 elsewhere."""
    x = rng.uniform(-1, 1, (400, 1))
    y = rng.normal(np.where(x[:, 0] > 0, rng.choice([-2, 2], 400), 0), 0.2)
    predictions = regress(learner, UncertainData(x), y).predictions(UncertainData([[0.5], [-0.5]]))
    two, one = predictions.quantiles(np.arange(0.005, 1, 0.01))
    assert np.mean(np.abs(two) < 1) < 0.15  # One Gaussian would put 38% there.
    assert np.mean(two > 1) == pytest.approx(0.5, abs=0.15)
    assert np.mean(np.abs(one) < 1) > 0.9


@pytest.fixture(scope="module")
def line():
    """y = 3 x + 1, with an intrinsic scatter of 0.5, and errors on both sides."""
    rng = np.random.default_rng(0)
    x, std = rng.normal(size=(500, 1)), rng.uniform(0.02, 0.3, (500, 1))
    y = rng.normal(rng.normal(3 * x[:, 0] + 1, 0.5), 0.5)
    data = UncertainData(rng.normal(x, std), std=std)
    return UncertainRegressor(random_state=0).fit(data, y, y_std=0.5)


def test_auto_follows_a_line_beyond_the_training_data(line):
    assert_allclose(line.predict(UncertainData([[-10.0], [10.0]], std=0.05)), [-29, 31], rtol=0.05)


def test_intervals_are_for_the_true_number_and_widen_with_the_error_bars(line):
    std = np.array([0.05, 0.3, 1.0])
    new = UncertainData(np.zeros((3, 1)), std=std[:, None])
    ends = line.learner_.predictions(new).quantiles([0.05, 0.95])
    expected = 2 * norm.ppf(0.95) * np.sqrt(0.5**2 + 3**2 * std**2 / (1 + std**2))
    assert_allclose(ends[:, 1] - ends[:, 0], expected, rtol=0.2)


def test_one_error_bar_for_all_rows_is_told_from_a_wider_one(rng):
    x = rng.normal(size=(300, 1))
    fitted = regress(CHEAP[1], UncertainData(rng.normal(x, 0.2), std=0.2), x[:, 0])
    new = UncertainData(np.zeros((2, 1)), std=[[0.2], [0.6]])
    widths = np.diff(fitted.predictions(new).quantiles(norm.cdf([-0.5, 0.5])))[:, 0]
    assert_allclose(widths, new.std[:, 0] / np.hypot(1, new.std[:, 0]), rtol=0.25)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [UncertainClassifier, UncertainRegressor])
def test_the_defaults_pass_scikit_learns_checks(estimator):
    check_estimator(estimator())
