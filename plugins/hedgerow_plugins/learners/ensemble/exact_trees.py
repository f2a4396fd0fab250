"""Boosted trees with exact splits, for targets that follow sharp rules.

LightGBM grows them, from the derivatives of any likelihood. They are then copied into arrays, so a
saved model holds nothing else, and predicts without LightGBM.
"""

import importlib
import warnings
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow import Floats, Ints, progress
from hedgerow_plugins.learners.ensemble.likelihoods import Classes, Reals
from hedgerow_plugins.learners.ensemble.training import EarlyStopping, Examples, FoldModel

_ROUNDS, _ROUNDS_PER_CHECK = 300, 5
#: Past this many rows the trees are larger, and their thresholds finer.
_MANY_ROWS = 6000
_CELLS_PER_BLOCK = 1 << 15
_SETTINGS = {
    "objective": "none",
    "learning_rate": 0.15,
    "feature_fraction_bynode": 0.5,
    "max_delta_step": 4.0,
    "use_missing": False,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


class ExactTrees(FoldModel):
    """T trees for each of K outputs. A tree has up to L leaves, numbered from left to right.

    A value above a split's threshold rules out the leaves on the split's left, and a row's leaf is
    the first that no split rules out (Lucchese et al., "QuickScorer"). So one look-up for each
    column serves all the trees.

    Attributes
    ----------
    columns, thresholds : (K, T, L - 1), each split's question.
    left_leaves : (K, T, L - 1), with a bit set for each leaf on the split's left.
    values : (K, T, L).
    """

    columns: Ints
    thresholds: Reals
    left_leaves: NDArray[np.unsignedinteger]
    values: Floats

    @classmethod
    def from_lightgbm(cls, roots: NDArray[Any], size: int) -> Self:
        """From (K, T) trees of up to `size` leaves, each as `Booster.dump_model` gives it."""
        splits, values = np.zeros((*roots.shape, size - 1, 3)), np.zeros((*roots.shape, size))

        def visit(node: dict[str, Any], tree: tuple[int, ...], first: int) -> int:
            """Copy a branch whose leaves start at `first`, and return where they end."""
            if "leaf_value" in node:
                values[tree][first] = node["leaf_value"]
                return first + 1
            middle = visit(node["left_child"], tree, first)
            bits = (1 << middle) - (1 << first)
            splits[tree][middle - 1] = node["split_feature"], node["threshold"], bits
            return visit(node["right_child"], tree, middle)

        for tree, root in np.ndenumerate(roots):
            visit(root, tree, 0)
        columns, thresholds, bits = np.moveaxis(splits, -1, 0)
        masks = bits.astype(np.min_scalar_type((1 << size) - 1))
        return cls(columns.astype(np.int32), thresholds.astype(np.float32), masks, values)

    def outputs(self, table: Floats) -> Reals:
        width, count, size = self.values.shape
        columns = np.ascontiguousarray(table.T, np.float32)
        lookups = [(edges.searchsorted(columns[j]), masks) for j, edges, masks in self._lookups]
        firsts = size * np.arange(width * count).reshape(width, count)
        outputs, step = np.empty((len(table), width)), 1 + _CELLS_PER_BLOCK // firsts.size
        for start in range(0, len(table), step):
            rows = slice(start, start + step)
            ruled_out = np.zeros((*outputs[rows].shape, count), self.left_leaves.dtype)
            for bins, masks in lookups:
                ruled_out |= masks.take(bins[rows], axis=0, mode="clip")
            reached = firsts + np.bitwise_count(ruled_out & ~(ruled_out + 1))
            outputs[rows] = self.values.take(reached, mode="clip").sum(axis=2)
        return outputs.T

    @cached_property
    def _lookups(self) -> list[tuple[int, Reals, Reals]]:
        """Each column's E thresholds, and what a value above none to all of them rules out."""
        lookups, is_split = [], self.left_leaves > 0
        for column in np.unique(self.columns[is_split]):
            splits = np.nonzero(is_split & (self.columns == column))
            edges, places = np.unique(self.thresholds[splits], return_inverse=True)
            masks = np.zeros((len(edges) + 1, *self.values.shape[:2]), self.left_leaves.dtype)
            np.bitwise_or.at(masks, (places + 1, *splits[:2]), self.left_leaves[splits])
            lookups.append((column, edges, np.bitwise_or.accumulate(masks)))
        return lookups


@cache
def lightgbm_loads() -> bool:
    """LightGBM needs the system's OpenMP library, which `pip` does not install."""
    try:
        importlib.import_module("lightgbm")
    except OSError:
        warnings.warn(
            "LightGBM cannot load, so `auto` does without exact splits, and may miss a sharp rule."
            " To have them, install OpenMP: `apt install libgomp1`, or `brew install libomp`.",
            stacklevel=1,
        )
        return False
    return True


def train_exact_trees(examples: Examples, rng: np.random.Generator) -> list[FoldModel]:
    """One booster grows the trees of every fold and output. Held-out rows have no weight."""
    import lightgbm

    (folds, count), outputs = examples.held_out.shape, examples.likelihood.n_outputs
    width = folds * outputs
    size, bins = (32, 1023) if examples.size > _MANY_ROWS else (16, 255)
    settings = _SETTINGS | {
        "num_class": width,
        "num_leaves": size,
        "max_bin": bins,
        # Under a penalty, LightGBM grows no tree where every row asks for the same step, as the
        # widths of a number's distribution do.
        "lambda_l2": float(isinstance(examples.likelihood, Classes)),
        "min_data_in_leaf": int(np.clip(examples.size / 10, 2, 10)),
        "seed": int(rng.integers(2**31)),
    }
    dataset = lightgbm.Dataset(examples.table.clip(-1e31), np.zeros(count), params=settings)
    if not any(map(dataset.construct().feature_num_bin, range(examples.table.shape[1]))):
        # LightGBM fails where no column varies enough to be split.
        return [ExactTrees.from_lightgbm(np.full((outputs, 1), {"leaf_value": 0.0}), size)] * folds
    booster = lightgbm.Booster(settings, dataset)
    latest = np.zeros((folds, outputs, count), np.float32)

    def derivatives(scores: Reals, _: object) -> tuple[Reals, Reals]:
        latest[:] = scores.T.reshape(latest.shape)
        weights = examples.training_weights[:, None]
        gradient, curvature = examples.likelihood.derivatives(latest, examples.truth)
        return (weights * gradient).reshape(width, -1).T, (weights * curvature).reshape(width, -1).T

    stopping, best = EarlyStopping(patience=3), 0
    for _ in progress(range(_ROUNDS // _ROUNDS_PER_CHECK), "Growing exact trees"):
        for _ in range(_ROUNDS_PER_CHECK):
            booster.update(fobj=derivatives)
        held_out = [own[:, rows] for own, rows in zip(latest, examples.checked_rows, strict=True)]
        if stopping.improved(examples.held_out_loss(held_out)):
            best = booster.current_iteration()
        if stopping.exhausted:
            break
    dumped = [tree["tree_structure"] for tree in booster.dump_model(best)["tree_info"]]
    roots = np.array(dumped).reshape(-1, folds, outputs)
    return [ExactTrees.from_lightgbm(roots[:, fold].T, size) for fold in range(folds)]
