"""Which rows are trained on, in what order, and which of them each fit holds out."""

from dataclasses import replace

import numpy as np

from hedgerow import (
    Bools,
    ClassTarget,
    Floats,
    InputError,
    Ints,
    NumericTarget,
    Target,
    UncertainData,
)

_FOLDS = 4
# Past this many rows, two fits that each hold out a tenth are enough.
_MANY_ROWS = 6000
_MOSTLY_REPEATS = 5


def canonical(data: UncertainData, target: Target) -> tuple[UncertainData, Target, Ints]:
    """Drop rows of no weight, sort the rest, and merge those that are the same.

    So the order of the rows does not matter, and a weight of 2 is the same as a repeated row. The
    weights then average 1. A table that is mostly repeats is one of a few discrete values, and is
    not merged: holding out a merged row would hide all that is known about its values.

    Also returns where each row went, or -1 if it was dropped.
    """
    counted, places = np.flatnonzero(target.weights), np.full(len(target), -1)
    data, target = data[counted], target[counted]
    lower, upper = data.bounds
    features = _ranks(data.mean, data.std, upper - lower, data.limits, data.lean)
    grouped = len(np.unique(target.groups)) < len(target)
    ranks = _ranks(features, target.values, *_details(target), target.groups if grouped else None)

    if len(ranks) > _MOSTLY_REPEATS * (ranks.max() + 1):
        rows = np.argsort(ranks, kind="stable")
        weights, groups = target.weights[rows], np.arange(len(rows))
        places[counted[rows]] = np.arange(len(rows))
    else:
        rows = np.unique(ranks, return_index=True)[1]
        weights, groups = np.bincount(ranks, target.weights).astype(float), features[rows]
        places[counted] = ranks
    if len(rows) < 2:
        raise InputError("There is only 1 sample to learn from. Give two or more that differ.")
    if grouped:
        groups = _numbered_as_met(target.groups[rows])
    target = replace(target[rows], weights=weights / weights.mean(), groups=groups)
    return data[rows], target, places


def without_skew(target: NumericTarget) -> NumericTarget:
    """Replace each two-sided error by a Gaussian with the same mean and variance."""
    noise, lean = target.noise, np.zeros(len(target))
    values, std = target.values + noise.shift[:, 0] * (target.limits == 0), noise.std[:, 0]
    return replace(target, values=values, std=std, lean=lean, stated_range=target.range)


def held_out_rows(target: Target, seed: int) -> Bools:
    """The rows that each of F fits holds out, (F, N). Too few groups to deal are ignored."""
    if target.groups.max() + 1 < _FOLDS:
        target = replace(target, groups=np.arange(len(target)))
    many = len(target) > _MANY_ROWS
    folds = [fold for fold in target.folds(10 if many else _FOLDS, seed) if fold.any()]
    return np.array(folds[:2] if many else folds)


def _details(target: Target) -> list[np.ndarray | None]:
    """What else can tell two targets of one value apart."""
    if isinstance(target, NumericTarget):
        return [target.std, target.lean, target.limits]
    assert isinstance(target, ClassTarget)
    return [target.probabilities]


def _ranks(*keys: Floats | Ints | np.ndarray | None) -> Ints:
    """Each row's place among the distinct rows of the keys, in the order of their values."""
    table = np.nan_to_num(np.column_stack([key for key in keys if key is not None]), nan=np.inf)
    order = np.lexsort(table.T[::-1])
    table = table[order]
    ranks = np.zeros(len(table), dtype=np.intp)
    ranks[order[1:]] = np.cumsum((table[1:] != table[:-1]).any(axis=1))
    return ranks


def _numbered_as_met(groups: Ints) -> Ints:
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    numbers: Ints = np.argsort(np.argsort(first))[inverse]
    return numbers
