"""The config's `split`, applied to the data."""

import warnings
from dataclasses import dataclass

import numpy as np

from hedgerow.arrays import Bools, Ints
from hedgerow.config.splits import Split
from hedgerow.data.dataset import Dataset
from hedgerow.data.target import Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError, under
from hedgerow.interfaces.source import DataSource, checked_dataset, load_dataset
from hedgerow.plugin.validation import as_list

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


def load_for(split: Split, source: DataSource, seed: int) -> Dataset:
    """The source's examples, with any test examples that the split names."""
    if not split.path and not split.column:
        with under("data"):
            return load_dataset(source, seed)
    rng, values = np.random.default_rng(seed), [str(value) for value in as_list(split.test)]
    try:
        return checked_dataset(source, source.load_given(rng, split.path, split.column, values))
    except InputError as error:
        try:  # The split is at fault if the source loads without it.
            with warnings.catch_warnings(action="ignore"):
                load_dataset(source, seed)
        except InputError:
            raise error.under("data") from None
        raise InputError(error.message, ("split", "path" if split.path else "column")) from None


def outer_folds(split: Split, dataset: Dataset, target: Target, seed: int) -> list[Fold]:
    """The splits on which models are measured."""
    if split.is_random:
        return make_folds(split, target, (seed, 1))
    if split.name == "noisiest":
        return [Fold(_noisiest(dataset.data, target.groups, split.test_share, seed))]
    if dataset.is_test is None:
        raise InputError("Give the test table's `path`, or a `column` and its `test` values.")
    return [Fold(np.asarray(dataset.is_test, dtype=bool))]


def as_tested(split: Split, data: UncertainData, seed: int) -> UncertainData:
    """Every example as it is on a test side: degraded, if the split says so."""
    if split.degrade in (None, 1):
        return data
    if not (data.noise.std > 0).any():
        message = "The source's data has no error bars to multiply. Supply them, or remove this."
        raise InputError(message, ("degrade",))
    return data.degraded(split.degrade or 1, np.random.default_rng([seed, 3]))


def _noisiest(data: UncertainData, groups: Ints, share: float, seed: int) -> Bools:
    """The groups of the highest mean noisiness that come nearest to that share of the examples."""
    sizes = np.bincount(groups)
    levels = np.bincount(groups, data.noise.levels()) / sizes
    if np.allclose(levels, levels[0], rtol=1e-9, atol=0):
        raise InputError(
            "No example of the source's data has larger error bars than another. Use `holdout`,"
            " perhaps with `degrade`."
        )
    order = np.lexsort((np.random.default_rng([seed, 1]).random(len(sizes)), -levels))
    count = 1 + np.abs(np.cumsum(sizes[order])[:-1] - share * len(groups)).argmin()
    return np.isin(groups, order[:count])


def make_folds(split: Split, target: Target, seed: tuple[int, ...]) -> list[Fold]:
    """Random splits. A fold for which there are too few groups comes out with nothing to test."""
    seeds = [[*seed, repeat] for repeat in range(split.repeats)]
    if split.name == "kfold":
        return [Fold(mask) for one in seeds for mask in target.folds(split.n_folds, one)]
    return [Fold(target.holdout(split.test_share, one)) for one in seeds]


def imbalance(split: Split, folds: list[Fold], target: Target) -> str | None:
    """A note for the user, if whole groups could not give the test sides their size."""
    shares = np.array([fold.is_test.mean() for fold in folds])
    largest = np.bincount(target.groups).max()
    if split.name == "given" or largest == 1:
        return None
    if np.abs(shares / split.test_share - 1).max() <= _TOLERANCE:
        return None
    extent = " to ".join(dict.fromkeys(f"{share:.0%}" for share in (shares.min(), shares.max())))
    return (
        f"The splits cannot be balanced: they test on {extent} of the rows, not"
        f" {split.test_share:.0%}, because groups stay whole and the largest has {largest:,} of"
        f" the {len(target):,} rows."
    )
