"""Dealing examples into stratified parts, with each group whole in one part."""

from collections.abc import Sequence

import numpy as np

from hedgerow.arrays import Bools, Floats, Ints

Seed = int | Sequence[int]


def k_folds(strata: Ints, groups: Ints, n_folds: int, seed: Seed) -> list[Bools]:
    """Each fold's test rows. A fold for which there are too few groups has none."""
    units, counts = _count(strata, groups)
    rng = np.random.default_rng(seed)
    if _same_size(counts):
        parts = _positions(counts.argmax(axis=1), rng) % n_folds  # In turn, as cards are dealt.
    else:
        parts = _balance(counts, np.full(n_folds, 1 / n_folds), np.ones(n_folds, dtype=bool), rng)
    return [parts[units] == fold for fold in range(n_folds)]


def holdout(strata: Ints, groups: Ints, share: float, seed: Seed) -> Bools:
    """The test rows. A stratum with two groups or more keeps at least one for training."""
    units, counts = _count(strata, groups)
    rng = np.random.default_rng(seed)
    if _same_size(counts):
        commonest = counts.argmax(axis=1)
        sizes = np.bincount(commonest)
        quota = np.minimum(np.maximum(np.round(sizes * share), 1), sizes - 1)
        starts = np.cumsum(sizes) - sizes
        tested = _positions(commonest, rng) - starts[commonest] < quota[commonest]
    else:
        tested = _balance(counts, np.array([1 - share, share]), np.array([False, True]), rng) == 1
        if not tested.any() and len(tested) > 1:
            tested[counts.sum(axis=1).argmin()] = True
    rows: Bools = tested[units]
    return rows


def _count(strata: Ints, groups: Ints) -> tuple[Ints, Floats]:
    """Each row's group, numbered from 0, and each group's number of rows in each stratum."""
    units = np.unique(groups, return_inverse=True)[1]
    counts = np.zeros((units.max() + 1, strata.max() + 1))
    np.add.at(counts, (units, strata), 1)
    return units, counts


def _same_size(counts: Floats) -> bool:
    return not np.ptp(counts.sum(axis=1))


def _positions(strata: Ints, rng: np.random.Generator) -> Ints:
    """Each group's place in a line that is sorted by stratum, and shuffled within each."""
    shuffled = rng.permutation(len(strata))
    return np.argsort(shuffled[np.argsort(strata[shuffled], kind="stable")])


def _balance(counts: Floats, shares: Floats, tested: Bools, rng: np.random.Generator) -> Ints:
    """Each group's part, so that the parts get their `shares` of the rows of every stratum.

    Groups go one by one where they add least to the chi-squared distance from those shares. Large
    ones go first, so that small ones can even things out; the order is jittered, so that repeats
    differ. A part that is `tested` takes all of a stratum only if there is no other way.
    """
    sizes = counts.sum(axis=1)
    counts = np.column_stack([counts[:, counts.any(axis=0)], sizes])
    totals = counts.sum(axis=0)
    loads, parts = np.zeros((len(shares), len(totals))), np.empty(len(counts), dtype=np.intp)
    for group in np.argsort(-sizes * rng.lognormal(0, 0.4, len(sizes))):
        added = counts[group]
        costs = (2 * loads + added) @ (added / totals) / shares
        takes_all = tested & ((loads + added == totals) & (added > 0)).any(axis=1)
        parts[group] = np.lexsort((costs, takes_all))[0]
        loads[parts[group]] += added
    return parts
