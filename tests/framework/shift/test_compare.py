import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from hedgerow import DataWarning, InputError, Model, RobustSVC, UncertainData, UncertainRegressor
from hedgerow_plugins.transforms import Standardize


def survey(rng, count, unit=1.0, kelvins=0.0, faintness=1.0):
    flux, heat = rng.lognormal(3, 1, count) / faintness, rng.normal(20, 8, count)
    values = np.column_stack([flux * unit, heat + kelvins])
    errors = np.column_stack([(1 + 0.02 * flux) * unit, np.full(count, 0.5)])
    return UncertainData(values, std=errors, feature_names=["flux", "heat"])


@pytest.fixture(scope="module")
def surveyor():
    rng = np.random.default_rng(1)
    return UncertainRegressor("constant").fit(survey(rng, 600), rng.random(600))


@pytest.mark.parametrize("count", [1, 20, 300, 20_000])
def test_a_table_from_the_same_population_is_like_at_any_size(classifier, draw, rng, count):
    found = classifier.compare(draw.classes(rng, count)[0])
    assert (found.verdict, found.rows, found.shares, found.notes) == ("like", count, None, [])
    assert ("too few rows" in found.summary) == (count < 30)


def test_other_shares_of_the_same_classes_are_told_from_a_real_change(classifier, draw, rng):
    found = classifier.compare(draw.classes(rng, 3000, ill=0.15)[0])
    assert found.verdict == "shares"
    assert found.shares == pytest.approx({"ill": 0.15, "well": 0.85}, abs=0.04)
    assert classifier.compare(draw.classes(rng, 3000, offset=-0.7)[0]).verdict == "different"


def test_it_says_which_values_and_error_bars_moved_and_how_far(regressor, rng):
    table = UncertainData(rng.normal([0, 0.5], size=(4000, 2)), std=np.array([0.3, 0.1]))
    found = regressor.compare(table)
    features = found.features.sort_index()

    assert features.values_moved.tolist() == [False, True]
    assert features.errors_moved.tolist() == [True, False]
    assert features["shift"].tolist() == pytest.approx([0, 0.5], abs=0.1)
    assert features.error_ratio.tolist() == pytest.approx([3, 1])
    assert "the values of x1 moved; the error bars of x0 moved" in str(found)


def test_a_change_between_columns_or_in_the_gaps_is_a_difference(rng):
    twins = rng.normal(size=(1200, 1)) + rng.normal(0, 0.1, (1200, 2))
    model = UncertainRegressor("constant").fit(twins[:600], rng.random(600))
    gappy = np.where(rng.random((600, 2)) < [0.2, 0], np.nan, twins[600:])

    assert model.compare(twins[600:]).verdict == "like"
    assert model.compare(twins[600:] * [1, -1]).verdict == "different"
    assert model.compare(gappy).verdict == "different"
    assert model.compare(gappy).features.missing_table["x0"] == np.isnan(gappy[:, 0]).mean()


def test_groups_are_not_taken_for_independent_rows(rng):
    def sites():
        return np.repeat(rng.normal(size=(30, 3)), 30, axis=0) + rng.normal(0, 0.3, (900, 3))

    model = UncertainRegressor("constant").fit(
        sites(), rng.random(900), groups=np.arange(900) // 30
    )
    assert [model.compare(sites()).verdict for _ in range(5)] == ["like"] * 5


@pytest.mark.parametrize("unit", [1e-3, 1e3, 60])
def test_a_column_in_another_unit_is_named(surveyor, rng, unit):
    table = survey(rng, 300, unit)
    factors = surveyor.compare(table).features.unit_factor
    assert factors["flux"] == pytest.approx(unit, rel=0.2)
    assert np.isnan(factors["heat"])
    with pytest.warns(DataWarning, match="'flux' is about .* times .* another unit"):
        surveyor.explain(table)


def test_a_unit_with_another_zero_is_named_but_a_fainter_survey_is_not(surveyor, rng):
    [note] = surveyor.compare(survey(rng, 300, kelvins=273)).notes
    assert note.startswith("'heat' lies outside its training range, at about 29")
    assert surveyor.compare(survey(rng, 300, faintness=10)).notes == []


def test_error_bars_in_another_unit_than_their_values_are_named(surveyor, rng):
    table = survey(rng, 300)
    found = surveyor.compare(UncertainData(table.mean, std=table.std * [1, 1000]))
    assert str(found).endswith(
        "Check its units before you use its predictions. 'heat' has errors about 1,000 times larger"
        " than in training: is it in another unit?"
    )


def test_another_unit_is_named_behind_a_pipelines_steps(rng):
    pipeline = make_pipeline(Standardize(), RobustSVC())
    data = survey(rng, 300)
    model = Model.of(pipeline.fit(data, data.mean[:, 1] > 20))
    [note] = model.compare(survey(rng, 300, 1e-3)).notes
    assert note.startswith("'flux' is about")


@pytest.mark.parametrize("errors", [False, True])
def test_the_histograms_count_the_rows_between_their_edges(surveyor, rng, errors):
    table = survey(rng, 500, faintness=3)
    bins = surveyor.compare(table).histogram("flux", errors)
    cells = (table.std if errors else table.mean)[:, 0]

    counts = np.histogram(cells, [*bins.lower, bins.upper.iloc[-1]])[0]
    assert bins.table.tolist() == pytest.approx(counts / 500)
    assert bins.training.sum() == pytest.approx(1)
    with pytest.raises(InputError, match="Did you mean 'flux'"):
        surveyor.compare(table).histogram("flix")


def test_the_tallies_of_blocks_add_up_to_the_whole_tables(regressor, draw, rng):
    table = draw.numbers(rng, 400, centre=0.5)[0]
    blocks = [regressor.explain_with_tally(table[rows])[1] for rows in np.s_[:150, 150:]]
    whole, summed = regressor.compare(table), regressor.compare(blocks[0] + blocks[1])
    assert summed.summary == whole.summary
    pd.testing.assert_frame_equal(summed.features, whole.features)
