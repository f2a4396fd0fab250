import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from hedgerow import (
    DataWarning,
    InputError,
    Learner,
    Model,
    Predictions,
    UncertainClassifier,
    UncertainData,
    UncertainRegressor,
)


@pytest.mark.parametrize("name", ["classifier", "svm"])
def test_labels_undo_an_offset_of_the_instrument(request, name, draw, rng):
    model, (table, truth) = request.getfixturevalue(name), draw.classes(rng, 3000, offset=1.5)
    better = model.adapt(table[:100], truth[:100])

    assert np.mean(model.predict(table) != truth) > 0.3
    assert np.mean(better.predict(table) != truth) < norm.cdf(-1) + 0.03
    frame = better.explain(table, coverage=0.9)
    assert "holds" not in frame
    assert frame.probability.mean() == pytest.approx(np.mean(frame.label == truth), abs=0.05)
    assert np.mean([t in s for t, s in zip(truth, frame.label_set, strict=True)]) > 0.85


def test_a_plugin_that_gives_only_labels_is_sampled_counted_and_adapted(draw, rng):
    class Threshold(Learner):
        def fit(self, data, target, seed):
            self.cut_ = data.mean[:, 0].mean()

        def predict(self, data):
            return Predictions(labels=1 * (data.mean[:, 0] < self.cut_))

    model = UncertainClassifier(Threshold()).fit(*draw.classes(rng, 300))
    table, truth = draw.classes(rng, 1000, offset=1.5)
    rows = (chosen := model.sample(table, 100, 0)).row.to_numpy()
    found = model.estimate(table, chosen.assign(truth=truth[rows]), coverage=0.99)

    assert found.lower[0] < np.mean(truth == "ill") < found.upper[0]
    assert np.mean(model.adapt(table[rows], truth[rows]).predict(table) != truth) < 0.22


def test_labels_move_and_widen_a_numbers_intervals(regressor, draw, rng):
    table, truth = draw.numbers(rng, 3000, bias=2, scatter=1.5)
    frame = regressor.adapt(table[:200], truth[:200]).explain(table)
    assert np.mean(frame.value - truth) == pytest.approx(0, abs=0.3)
    assert np.mean((frame.lower < truth) & (truth < frame.upper)) == pytest.approx(0.9, abs=0.05)


def test_labels_that_are_limits_are_not_taken_for_values(regressor, draw, rng):
    table, truth = draw.numbers(rng, 400, bias=-1)
    reported = [f"<{-1}" if value < -1 else value for value in truth]
    by_text = regressor.adapt(table, reported)
    by_signs = regressor.adapt(table, np.maximum(truth, -1), y_limits=-1 * (truth < -1))

    assert np.mean(by_text.predict(table) - truth) == pytest.approx(0, abs=0.1)
    assert_allclose(by_signs.predict(table), by_text.predict(table))


def test_a_few_labels_from_a_like_table_change_next_to_nothing(classifier, regressor, draw, rng):
    for model, population, measure in (
        (classifier, draw.classes, "log_loss"),
        (regressor, draw.numbers, "crps"),
    ):
        table = population(rng, 1000)
        losses = [model.adapt(*population(rng, 30)).error(measure, *table) for _ in range(6)]
        assert np.mean(losses) < 1.02 * model.error(measure, *table)


def test_an_adapted_model_is_saved_and_can_be_adapted_again(svm, draw, rng):
    table, truth = draw.classes(rng, 120, offset=1)
    twice = svm.adapt(table[:60], truth[:60]).adapt(table[60:], truth[60:])
    assert_allclose(
        Model.from_json(twice.to_json()).predict_proba(table), twice.predict_proba(table)
    )
    assert twice.explain(UncertainData([[-9999.0, 0]], std=0.1)).probability[0] < 0.51


def test_an_adapted_number_stays_in_its_range(rng):
    values = rng.normal(size=(200, 1))
    estimator = UncertainRegressor("constant").fit(values, rng.uniform(2, 9, 200), y_range=(0, 10))
    frame = estimator.adapt(values[:50], rng.exponential(0.5, 50)).explain(values)
    assert frame.value.max() < 1
    assert frame.lower.min() == 0


def test_blank_labels_are_said_and_bad_ones_refused(classifier, draw, rng):
    table, truth = draw.classes(rng, 20)
    with pytest.warns(DataWarning, match="2 of the 20 rows have no label"):
        classifier.adapt(table, [None, " ", *truth[2:]])
    with pytest.raises(InputError, match=r"Row 1: the model never saw this class.*'dead'"):
        classifier.adapt(table, ["ill", "dead", *truth[2:]])
    with pytest.raises(InputError, match="one for each of 20 rows"):
        classifier.adapt(table, truth[:19])
    with pytest.raises(InputError, match="5 labels at least"):
        classifier.adapt(table[:4], truth[:4])
