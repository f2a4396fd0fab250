import numpy as np
import pytest

from hedgerow import ClassTarget
from hedgerow.config.splits import Split
from hedgerow.experiment.splits import imbalance, make_folds
from hedgerow.experiment.statistics import Estimate

LABELS = np.repeat([0, 1, 2], [50, 30, 20])


def masks(split, groups=None, seed=0):
    target = ClassTarget.of(LABELS, groups=groups)
    return np.array([fold.is_test for fold in make_folds(split, target, (seed,))])


def test_each_repeat_of_kfold_tests_every_example_once_with_classes_in_proportion():
    first, second = masks(Split(folds=5, repeats=2)).reshape(2, 5, 100)

    assert (first.sum(axis=0) == 1).all()
    assert (second.sum(axis=0) == 1).all()
    assert (first != second).any()
    assert all(np.bincount(LABELS[mask]).tolist() == [10, 6, 4] for mask in [*first, *second])


def test_holdout_tests_its_share_of_each_class():
    tested = masks(Split(name="holdout", test_size=0.3, repeats=3))
    assert [np.bincount(LABELS[mask]).tolist() for mask in tested] == [[15, 9, 6]] * 3


@pytest.mark.parametrize("name", ["kfold", "holdout"])
def test_a_group_stays_on_one_side(name, rng):
    groups = rng.integers(0, 25, 100)
    for mask in masks(Split(name=name, repeats=3), groups):
        assert mask.any()
        assert set(groups[mask]).isdisjoint(groups[~mask])


def test_uneven_groups_are_balanced_by_their_rows_or_said_not_to_be(rng):
    split, labels = Split(name="holdout", test_size=0.3, repeats=20), rng.integers(0, 2, 1000)
    # Two groups of 400 rows and 200 single ones: 200 and 400 rows are the nearest to 300.
    lumpy = ClassTarget.of(labels, groups=np.r_[[-1] * 400, [-2] * 400, np.arange(200)])
    folds = make_folds(split, lumpy, (0,))
    assert all(200 <= len(fold.test) <= 400 for fold in folds)
    assert "the largest has 400 of the 1,000 rows" in imbalance(split, folds, lumpy)

    uneven = ClassTarget.of(labels, groups=np.r_[np.arange(800) // 100 + 200, np.arange(200)])
    folds = make_folds(split, uneven, (0,))
    assert all(abs(len(fold.test) - 300) <= 40 for fold in folds)
    assert imbalance(split, folds, uneven) is None


def test_the_seed_fixes_the_splits():
    assert (masks(Split(), seed=1) == masks(Split(), seed=1)).all()
    assert (masks(Split(), seed=1) != masks(Split(), seed=2)).any()


def test_the_standard_error_is_nadeau_and_bengios():
    # The variance of these is 0.05 / 3, and (1/4 + 1/3) of that is 0.35 / 36. t(0.975, 3) = 3.1824.
    estimate = Estimate.of([0.1, 0.2, 0.3, 0.4], overlap=1 / 3)

    assert estimate.se == pytest.approx(0.35**0.5 / 6)
    assert estimate.interval() == pytest.approx(0.25 + 3.182446 * estimate.se * np.array([-1, 1]))
