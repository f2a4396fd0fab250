import numpy as np
import pytest
from sklearn.feature_selection import SelectKBest

from hedgerow import Boundary, InputError, UncertainData, sets_of
from hedgerow_plugins.transforms import Select
from hedgerow_plugins.uncertainty import Bernstein

LABELS = [0, 0, 0, 1, 1, 1]
FAIR = [0, 1, 2, 1, 2, 3]


def kept(*columns, keep=1):
    return Select(keep=keep).fit(np.transpose(columns), LABELS).kept_.tolist()


@pytest.mark.parametrize("n_classes", [2, 4])
def test_it_keeps_what_an_analysis_of_variance_keeps(n_classes, rng):
    values = rng.normal(size=(50, 40)) * rng.uniform(0.1, 100, 40) + 1e4
    labels = rng.integers(n_classes, size=50)
    expected = SelectKBest(k=7).fit(values, labels).get_support(indices=True)
    assert Select(keep=7).fit(values, labels).kept_.tolist() == expected.tolist()


def test_a_feature_that_is_constant_within_each_class_comes_first():
    assert kept(FAIR, LABELS) == [1]


@pytest.mark.parametrize("useless", [[0.1] * 6, [np.nan] * 6])
def test_a_constant_or_absent_feature_comes_last(useless):
    assert kept(useless, FAIR) == [1]


def test_a_missing_value_does_not_hide_a_good_feature():
    assert kept(FAIR, [0, np.nan, 0.1, 5, 5.1, 5]) == [1]


def test_two_measured_values_do_not_make_a_feature_perfect():
    assert kept([0, np.nan, np.nan, 9, np.nan, np.nan], [0, 1, 2, 3, 4, 5]) == [1]


def test_asking_for_more_features_than_there_are_keeps_them_all():
    assert kept(FAIR, LABELS, keep=5) == [0, 1]


def test_uncertainty_and_names_follow_the_features(rng):
    stacks = rng.normal(size=(6, 3, 4)) + 10 * np.outer(LABELS, [0, 1, 0, 1])[:, None]
    data = UncertainData.from_replicates(stacks, feature_names="abcd")
    selected = Select(keep=2).fit_transform(data, LABELS)
    assert selected.feature_names == ("b", "d")
    assert selected.upper == pytest.approx(stacks[:, :, 1::2].max(axis=1))
    assert selected.std == pytest.approx(stacks[:, :, 1::2].std(axis=1, ddof=1))


def test_sets_pass_through_as_if_the_other_weights_were_zero(standardized_wdbc):
    data, labels = standardized_wdbc
    select = Select(keep=3).fit(data, labels)
    w, padded, b = np.array([[1.0, -2, 3]]), np.zeros((1, 10)), np.array([0.5])
    padded[:, select.kept_] = w
    arguments = data, np.ones(len(data), dtype=int), sets_of(data, Bernstein(epsilon=0.5))
    through = Boundary(w, b, transforms=[select]).score_range(*arguments)
    np.testing.assert_allclose(through, Boundary(padded, b).score_range(*arguments), atol=1e-10)


def test_it_needs_labels():
    with pytest.raises(InputError, match="needs the labels"):
        Select(keep=1).fit(np.eye(2))
