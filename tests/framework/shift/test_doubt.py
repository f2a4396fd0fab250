import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hedgerow import (
    Model,
    NotAvailableError,
    RobustSVC,
    RobustSVR,
    UncertainData,
    UncertainRegressor,
)
from hedgerow.shift.centres import distances


def fitted(values, std=None, **options):
    data = UncertainData(values, std=std)
    return Model.of(UncertainRegressor("constant").fit(data, np.arange(len(data)) % 7, **options))


def without_doubt(model):
    return replace(model, training=replace(model.training, summary=None))


@pytest.mark.parametrize(("count", "width", "tails"), [(2000, 5, 50), (2000, 5, 2), (300, 200, 50)])
def test_a_tenth_of_like_rows_are_beyond_and_a_hundredth_unusual(rng, count, width, tails):
    shape = (count + 2000, width)
    values, errors = rng.standard_t(tails, shape), rng.lognormal(-2, 0.5, shape)
    found = fitted(values[:count], errors[:count]).compare(
        UncertainData(values[count:], std=errors[count:])
    )
    assert 0.03 < found.beyond < 0.14
    assert found.unusual < 0.025


@pytest.mark.parametrize("width", [3, 200])
def test_one_wild_value_or_error_bar_is_unusual_but_a_small_error_bar_is_not(rng, width):
    model = fitted(rng.normal(size=(300, width)), rng.lognormal(-2, 0.5, (300, width)))
    values, errors = np.zeros((4, width)), np.full((4, width), 0.13)
    errors[1, 0], values[2, 1], errors[3, 2] = 1e-6, 60, 500

    unusual = model.explain(UncertainData(values, std=errors))["unusual"]
    assert unusual.tolist() == [False, False, True, True]


def test_errors_that_are_each_in_range_are_unusual_if_they_are_all_large(rng):
    model = fitted(rng.normal(size=(500, 30)), rng.lognormal(-2, 0.5, (500, 30)))
    rows = UncertainData(np.zeros((2, 30)), std=np.exp([[-2.0], [-1.3]]))
    assert model.explain(rows)["unusual"].tolist() == [False, True]


def test_the_usual_flag_is_unusual_even_within_the_features_range(rng):
    model = fitted(rng.normal(0, 1e4, (500, 1)))
    assert model.explain([[-9998.0], [-9999.0]])["unusual"].tolist() == [False, True]


def test_values_that_are_each_usual_can_be_unusual_together(rng):
    twins = rng.normal(size=(500, 1)) + rng.normal(0, 0.1, (500, 2))
    assert fitted(twins).explain([[1.0, 1.0], [1.0, -1.0]])["unusual"].tolist() == [False, True]


def test_a_row_between_two_clusters_is_unusual(rng):
    model = fitted(rng.normal(rng.choice([10, 30], (400, 1))))
    assert model.explain([[10.0], [20.0], [30.0]])["unusual"].tolist() == [False, True, False]


def test_a_gap_is_left_out_of_the_distance():
    centres = np.array([[0.0, 9.0], [4.0, 0.0]])
    assert_allclose(distances(np.array([[1.0, np.nan], [1.0, 4.0]]), centres), [1, 5])


def test_intervals_widen_with_the_distance_and_only_then(regressor):
    rows = UncertainData([[0.0, x] for x in (0, 1, 5, 20, 1000)], std=0.1)
    wary, sure = regressor.explain(rows), without_doubt(regressor).explain(rows)
    growth = ((wary.upper - wary.lower) / (sure.upper - sure.lower)).to_numpy()

    assert_array_equal(wary[["value", "median"]], sure[["value", "median"]])
    assert_array_equal(growth[:2], 1)
    assert (np.diff(growth[1:]) > 0.1).all()


@pytest.mark.parametrize("bound", [np.inf, 3.0])
def test_a_precise_model_knows_no_more_of_a_far_row_than_the_targets_spread(rng, bound):
    values = rng.uniform(-3, 3, (400, 1))
    line = {"name": "sklearn", "estimator": "sklearn.linear_model.LinearRegression"}
    model = UncertainRegressor(line).fit(
        np.c_[values, rng.normal(size=400)], values[:, 0], y_range=(-bound, bound)
    )
    frame = model.explain([[0.0, 0], [0, 1e6]], coverage=0.95)
    assert frame.upper.tolist() == pytest.approx([0, min(1.96 * values.std(), bound)], abs=0.15)


@pytest.mark.parametrize("priors", [None, {"ill": 0.5, "well": 0.5}])
def test_a_far_row_keeps_its_label_but_has_no_certainty(classifier, priors):
    rows = UncertainData([[3.5, 0], [40, 0], [-9999, 0]], std=0.1)
    frame = classifier.explain(rows, priors=priors, coverage=0.5)
    assert frame.label[:2].tolist() == ["ill", "ill"]
    assert frame.label_set.tolist() == ["ill", "ill|well", "ill|well"]
    assert frame.probability[0] > 0.98
    assert frame.probability[1] < 0.7
    assert frame.probability[2] < 0.51


def test_a_far_row_has_no_guarantee_but_a_noisy_one_keeps_it(svm):
    rows = UncertainData([[3.0, 0], [3.0, 0], [40, 0]], std=np.array([[0.1], [0.9], [0.1]]))
    frame = svm.explain(rows, {"name": "gaussian", "confidence": 0.8})
    assert frame.unusual.tolist() == [False, True, True]
    assert frame.holds.tolist() == [True, True, None]
    assert frame.risk_kind[2] == "far from the training rows"


def test_a_far_row_has_no_bounds_but_does_not_cost_a_table_its_measure(draw, rng):
    model = Model.of(RobustSVR().fit(*draw.numbers(rng, 100)))
    rows, truth = UncertainData([[0.0, 0], [0, 1e3]], std=0.1), [0.0, 0.0]
    assert model.explain(rows).value_max.isna().tolist() == [False, True]
    measured = (each.error("worst_case_mae", rows, truth) for each in (model, without_doubt(model)))
    assert len(set(measured)) == 1


def test_measures_see_the_same_doubt(classifier):
    rows, truth = UncertainData([[9.0, 0], [-8, 5]], std=0.1), ["well", "ill"]
    own = classifier.predict_proba(rows)[[0, 1], [1, 0]]
    assert classifier.error("log_loss", rows, truth) == pytest.approx(-np.log(own).mean())


def test_a_rows_answer_does_not_depend_on_the_rows_around_it(classifier, draw, rng):
    rows = draw.classes(rng, 200, offset=3)[0]
    together = classifier.predict_proba(rows)
    assert_allclose([classifier.predict_proba(rows[[i]])[0] for i in range(5)], together[:5], 1e-12)


def test_the_reach_does_not_depend_on_the_units(rng):
    values, new = rng.normal(size=(200, 3)), rng.normal(0, 2, (20, 3))
    first, second = (
        fitted(values * unit + zero, 0.1 * unit).explain(UncertainData(new * unit + zero, std=unit))
        for unit, zero in ((1, 0), (370, 5000))
    )
    assert_allclose(first.reach, second.reach, 1e-6)


def test_the_reach_does_not_depend_on_the_order_or_the_repeats_of_training_rows(rng):
    values, new = rng.normal(size=(200, 3)), rng.normal(0, 2, (20, 3))
    weights = rng.integers(4, size=200)
    models = fitted(values, sample_weight=weights), fitted(np.repeat(values, weights, 0)[::-1])
    assert_array_equal(*(model.explain(new).reach for model in models))


@pytest.mark.parametrize("levels", [2, 4, 10])
def test_a_table_of_few_distinct_rows_is_like_another(rng, levels):
    known, new = rng.binomial(levels - 1, 0.3, (2, 1000, 2))
    found = fitted(known).compare(new)
    assert (found.verdict, found.notes) == ("like", [])
    assert found.unusual < 0.02


@pytest.mark.parametrize("copies", [1, 8])
@pytest.mark.parametrize("count", [11, 201])
def test_the_summary_holds_no_row_not_even_an_outlying_or_a_repeated_one(rng, count, copies):
    values = rng.normal(size=(count, 4))
    values[0] = 50
    values = np.vstack([values, *[values[:1]] * (copies - 1)])
    profile = fitted(values).training.profile
    z = profile.coordinates(values, np.zeros(values.shape))

    assert distances(z, profile.region.centres).min() > 0.05
    assert distances(z[:1], profile.region.centres)[0] > 1
    assert not np.isin(profile.coordinates.centre, values).any()


def test_neither_a_file_nor_a_pickle_has_a_training_cell(draw, rng):
    data, labels = draw.classes(rng, 101)
    estimator = RobustSVC().fit(data, labels)
    reloaded = Model.from_json(Model.of(estimator).to_json())
    for stored in (pickle.dumps(estimator), pickle.dumps(reloaded)):
        assert not any(cell.tobytes() in stored for cell in data.mean.ravel())
    assert_array_equal(reloaded.explain(data).reach, estimator.explain(data).reach)


def test_a_tiny_table_gets_no_summary_but_marks_rows_out_of_its_range():
    model = fitted(np.arange(100.0, 109)[:, None], 0.1)
    rows = UncertainData([[100.0], [108], [130], [104]], std=np.c_[[0.1, 0.1, 0.1, 1]])
    frame = Model.from_json(model.to_json()).explain(rows)
    assert frame.unusual.tolist() == [False, False, True, True]
    assert "reach" not in frame
    with pytest.raises(NotAvailableError, match="under 10 distinct rows"):
        model.compare(rows)
