import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

from hedgerow import DataWarning, InputError, UncertainClassifier, UncertainData, UncertainRegressor
from hedgerow.models.encoding import Encoder, decode
from hedgerow.shift.sampling import draw_sample


def labelled(model, table, truth, size=100, seed=0):
    chosen = model.sample(table, size, seed)
    return chosen.assign(truth=truth[chosen["row"]])


def holds(frame, truths):
    rows = frame[: len(truths)]
    return ((rows.lower <= truths) & (truths <= rows.upper)).to_numpy()


@pytest.fixture(scope="module")
def shifted(classifier, draw):
    """A table on which the classifier is biased, its truth, and the labels of a sample."""
    table, truth = draw.classes(np.random.default_rng(2), 1000, ill=0.3, offset=1)
    return table, truth, labelled(classifier, table, truth)


@pytest.mark.parametrize("size", [3, 9])
def test_each_row_is_drawn_as_often_as_its_chance_says(rng, size):
    doubt = np.array([0, 0, 1, 1, 1, 2, 2, 3, 5, 30.0])
    samples = [draw_sample(doubt, size, rng) for _ in range(300)]
    drawn = pd.concat(samples).groupby("row").chance

    assert all(sample.row.nunique() == size for sample in samples)
    assert drawn.first().sum() == pytest.approx(size)
    assert drawn.first().is_monotonic_increasing
    assert_allclose(drawn.size() / 300, drawn.first(), atol=0.08)


def test_with_labels_intervals_hold_though_the_model_is_biased(regressor, draw, rng):
    table, truth = draw.numbers(rng, 1000, centre=1, bias=0.7)
    bins = [-np.inf, 1, 2, np.inf]
    truths = [truth.mean(), *np.histogram(truth, bins)[0] / 1000]
    truths.append(np.abs(regressor.predict(table) - truth).mean())
    tally, doubt, frames = regressor.tally(table, bins=bins), regressor.doubt(table), []
    for _ in range(40):
        chosen = draw_sample(doubt, 60, rng)
        rows = chosen.row.to_numpy()
        frames.append(regressor.estimate_from(tally, chosen.assign(truth=truth[rows]), table[rows]))

    assert list(frames[0].quantity) == ["mean", "-inf to 1", "1 to 2", "2 to inf", "error"]
    assert frames[0].estimate[1:4].sum() == pytest.approx(1)
    assert np.mean([holds(frame, truths) for frame in frames], axis=0).min() >= 0.8
    width = np.mean([frame.upper[0] - frame.lower[0] for frame in frames])
    assert width == pytest.approx(2 * 1.67 * 0.5 / np.sqrt(60), rel=0.2)


def test_labelling_every_row_gives_the_truth(svm, draw, rng):
    table, truth = draw.classes(rng, 50)
    frame = svm.estimate(table, labelled(svm, table, truth, 50))
    truths = [
        np.mean(truth == "ill"),
        np.mean(truth == "well"),
        np.mean(svm.predict(table) != truth),
    ]
    assert_allclose(frame[["estimate", "lower", "upper"]].T, [truths] * 3)


@pytest.mark.parametrize(
    ("name", "ill", "basis"),
    [
        ("classifier", 0.5, "misses on held-out"),
        ("classifier", 0.1, "only the classes' shares differ"),
        ("svm", 0.5, "the training targets"),
    ],
)
def test_without_labels_a_like_table_gets_intervals(request, draw, rng, name, ill, basis):
    table, truth = draw.classes(rng, 3000, ill)
    frame = request.getfixturevalue(name).estimate(table, coverage=0.99)
    assert holds(frame, [np.mean(truth == "ill")])
    assert frame.upper[0] - frame.lower[0] < 0.15
    assert basis in frame.basis[0]


def test_without_labels_a_numbers_histogram_gets_intervals(regressor, draw, rng):
    table, truth = draw.numbers(rng, 3000)
    frame = regressor.estimate(table, coverage=0.99, bins=[-1, 0, 3])
    assert holds(frame, [truth.mean(), *np.histogram(truth, [-1, 0, 3])[0] / 3000]).all()


def test_without_labels_a_different_table_gets_no_interval(classifier, shifted):
    frame = classifier.estimate(shifted[0])
    assert_allclose(frame.estimate, classifier.predict_proba(shifted[0]).mean(axis=0))
    assert frame[["lower", "upper"]].isna().all(axis=None)
    assert "unlike the training rows" in frame.basis[0]


def test_without_labels_a_table_too_small_to_compare_gets_no_interval(classifier, draw, rng):
    frame = classifier.estimate(draw.classes(rng, 8)[0])
    assert frame.lower.isna().all()
    assert "too few to compare" in frame.basis[0]


def test_a_means_interval_stays_in_the_targets_range(rng):
    values, truth = rng.normal(size=(400, 1)), 9.0 * (np.arange(400) % 100 == 0)
    model = UncertainRegressor("constant").fit(values[:100], truth[:100], y_range=(0, None))
    labels = pd.DataFrame({"row": range(20), "chance": 0.05, "truth": truth[:20]})
    assert [model.estimate(values, given).lower[0] for given in (None, labels)] == [0, 0]


def test_each_group_gets_estimates_and_intervals_if_it_has_labels_enough(classifier, shifted):
    table, truth, labels = shifted
    field = pd.Series(np.where(table.mean[:, 0] > 1.5, 10, 9), name="field")
    field[:20] = 7
    frame = classifier.estimate(table, labels, by=field, coverage=0.99)
    ill = frame[frame.quantity == "ill"].set_index("field")

    assert list(ill.index) == [7, 9, 10]
    assert holds(ill[1:], [np.mean(truth[field == value] == "ill") for value in (9, 10)]).all()
    assert np.isnan(ill.lower[7])
    assert "no interval under 10 labels" in ill.basis[7]


def test_saved_tallies_of_blocks_give_the_whole_tables_estimates(classifier, shifted):
    table, _, labels = shifted
    by, rows = np.where(np.arange(1000) < 300, "north", "south"), labels.row.to_numpy()
    first, second = (classifier.tally(table[block], by[block]) for block in np.s_[:500, 500:])
    tally = decode(Encoder().encode(first)) + second
    pd.testing.assert_frame_equal(
        classifier.estimate_from(tally, labels, table[rows], by=by[rows]),
        classifier.estimate(table, labels, by=by),
    )


def test_groups_may_be_a_column_and_labels_may_be_spelled_as_a_spreadsheet_does(rng):
    frame = pd.DataFrame({"x": rng.normal(size=300), "site": rng.choice(["a", "b"], 300)})
    truth = frame.x.to_numpy() + rng.normal(size=300) > 0
    model = UncertainClassifier("svm").fit(frame[["x"]], truth)
    labels = labelled(model, frame, truth)
    saved = labels.sort_values("chance").round(3).to_csv().upper().replace("TRUE", " TRUE")
    reread = pd.read_csv(io.StringIO(saved), dtype=str).rename(columns=str.lower)

    ours, theirs = (model.estimate(frame, given, by="site") for given in (labels, reread))
    pd.testing.assert_frame_equal(ours, theirs, atol=2e-3)
    pd.testing.assert_frame_equal(
        ours, model.estimate(pa.table(frame), pa.table(labels), by="site")
    )
    with pytest.raises(InputError, match="Did you mean 'site'"):
        model.estimate(frame, by="sight")


def test_blanks_are_said_and_allowed_for_even_if_they_are_all_of_one_class(classifier, shifted):
    table, truth, labels = shifted
    hidden = labels.index[labels.truth == "ill"][:20]
    with pytest.warns(DataWarning, match="20 of the 100 sampled rows have no label"):
        frame = classifier.estimate(table, labels.assign(truth=labels.truth.drop(hidden)))
    assert frame.estimate[0] < np.mean(truth == "ill") < frame.upper[0]
    assert frame.basis[0] == "80 sampled labels, allowing for 20 blanks"


def test_limits_are_allowed_for(regressor, draw, rng):
    table, truth = draw.numbers(rng, 2000, bias=-1)
    labels = labelled(regressor, table, truth, 300)
    censored = labels.assign(truth=labels.truth.clip(-1), limit=-1 * (labels.truth < -1))
    exact, frame = (
        regressor.estimate(table, given, bins=[-np.inf, -1, 9]) for given in (labels, censored)
    )

    assert holds(frame, [truth.mean()])
    assert "limits" in frame.basis[0]
    assert_allclose(
        frame[["estimate", "lower", "upper"]][1:3], exact[["estimate", "lower", "upper"]][1:3]
    )


def test_labels_are_not_counted_twice_by_a_model_that_was_adapted_to_them(classifier, shifted):
    table, _, labels = shifted
    better = classifier.adapt(table[labels.row.to_numpy()], labels.truth)
    before, after = (model.estimate(table, labels) for model in (classifier, better))
    pd.testing.assert_frame_equal(after[:2], before[:2])
    assert np.isnan(after.lower[2])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: f.assign(row=f.row + 1000), "not in the table"),
        (lambda f: f.assign(row=f.row - 0.5), "not in the table"),
        (lambda f: f.assign(row=np.arange(100)), "not the rows that were sampled"),
        (lambda f: f[5:], "a sample of 100 rows, but the labels have 95"),
        (lambda f: pd.concat([f, f[:1]]), "twice"),
        (lambda f: f.assign(chance=f.chance[1:]), "was not sampled"),
        (lambda f: f.drop(columns="chance"), "lack the column 'chance'"),
        (lambda f: f.assign(truth="dead"), "never saw this class"),
        (lambda f: f.assign(truth=""), "Every label is blank"),
    ],
)
def test_labels_that_cannot_stand_for_the_table_are_refused(classifier, shifted, spoil, message):
    with pytest.raises(InputError, match=message):
        classifier.estimate(shifted[0], spoil(shifted[2]))


def test_an_even_sample_of_the_users_own_is_taken(classifier, shifted):
    table, truth, _ = shifted
    labels = pd.DataFrame({"row": range(200), "chance": 0.2, "truth": truth[:200]})
    assert holds(classifier.estimate(table, labels, coverage=0.99), [np.mean(truth == "ill")])


def test_bad_options_are_refused(classifier, regressor):
    table = UncertainData(np.zeros((1200, 2)), std=0.1)
    for call, message in (
        (lambda: classifier.sample(table, 1201), "from 1 to the table's 1,200 rows"),
        (lambda: classifier.estimate(table, bins=[0, 1]), "bins are for a number"),
        (lambda: regressor.estimate(table, bins=[1, 0]), "rising edges"),
        (lambda: regressor.estimate(table, coverage=90), "between 0 and 1"),
        (lambda: regressor.estimate(table, by=np.arange(1200)), "more than 1,000 values"),
        (lambda: regressor.estimate(table, by=[1, 2]), "each of its 1,200 examples"),
    ):
        with pytest.raises(InputError, match=message):
            call()
