"""Seeded, stratified splits that keep each group on one side.

What is dealt out is the group, stratified by its commonest class. Without groups, each example
is one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hedgerow.arrays import Bools, Ints
from hedgerow.config.schema import Split


@dataclass(frozen=True, eq=False)
class Fold:
    """One split: which examples are tested. The rest are trained on."""

    is_test: Bools

    @property
    def train(self) -> Ints:
        return np.flatnonzero(~self.is_test)

    @property
    def test(self) -> Ints:
        return np.flatnonzero(self.is_test)


def make_folds(split: Split, labels: Ints, groups: Ints, seed: Sequence[int]) -> list[Fold]:
    """The splits. A fold for which there are too few groups comes out with nothing to test."""
    _, units = np.unique(groups, return_inverse=True)
    counts = np.zeros((units.max() + 1, labels.max() + 1))
    np.add.at(counts, (units, labels), 1)
    strata = counts.argmax(axis=1)
    deal = _kfold if split.name == "kfold" else _holdout
    folds = []
    for repeat in range(split.repeats):
        shuffled = np.random.default_rng([*seed, repeat]).permutation(len(strata))
        order = shuffled[np.argsort(strata[shuffled], kind="stable")]
        position = np.argsort(order)
        folds += [Fold(tested[units]) for tested in deal(split, position, strata)]
    return folds


def _kfold(split: Split, position: Ints, strata: Ints) -> Iterator[Bools]:
    """Deal the units out in turn, class after class, as cards are."""
    folds = split.folds or 5
    return (position % folds == fold for fold in range(folds))


def _holdout(split: Split, position: Ints, strata: Ints) -> Iterator[Bools]:
    """Test the first units of each class, leaving at least one on each side where there are two."""
    sizes = np.bincount(strata)
    quota = np.minimum(np.maximum(np.round(sizes * (split.test_size or 0.3)), 1), sizes - 1)
    yield position - (np.cumsum(sizes) - sizes)[strata] < quota[strata]
