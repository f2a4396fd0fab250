"""The config's `split`, applied to a target."""

from dataclasses import dataclass

import numpy as np

from hedgerow.arrays import Bools, Ints
from hedgerow.config.schema import Split
from hedgerow.data.target import Target

#: Groups count as unbalanced when a split's test side is further than this share from its size.
_TOLERANCE = 0.25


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


def make_folds(split: Split, target: Target, seed: tuple[int, ...]) -> list[Fold]:
    """The splits. A fold for which there are too few groups comes out with nothing to test."""
    seeds = [[*seed, repeat] for repeat in range(split.repeats)]
    if split.name == "kfold":
        return [Fold(mask) for one in seeds for mask in target.folds(split.n_folds, one)]
    return [Fold(target.holdout(split.test_share, one)) for one in seeds]


def imbalance(split: Split, folds: list[Fold], target: Target) -> str | None:
    """A note for the user, if whole groups could not give the test sides their size."""
    shares = np.array([fold.is_test.mean() for fold in folds])
    largest = np.bincount(target.groups).max()
    if largest == 1 or np.abs(shares / split.test_share - 1).max() <= _TOLERANCE:
        return None
    extent = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (shares.min(), shares.max())))
    return (
        f"The splits cannot be balanced: they test on {extent} of the rows, not"
        f" {split.test_share:.0%}, because groups stay whole and the largest has {largest:,} of"
        f" the {len(target):,} rows."
    )
