"""Gradient boosting of oblivious trees, with a vector in each leaf.

An oblivious tree asks the same question of every node at one depth, so a leaf's number is its
answers as bits (Prokhorenkova et al., "CatBoost: unbiased boosting with categorical features").
Each tree picks from a few random questions (Geurts, Ernst and Wehenkel, "Extremely randomized
trees"), which smooths the sum and makes the search one matrix product.

They are written here because one tree has to serve all the outputs of a distribution, which
LightGBM's and scikit-learn's do not. They also need no system library. On the same degraded copies,
LightGBM's trees took three to six times as long for classes, and for a redshift with several peaks
they had a CRPS a quarter higher.
"""

import math

import numpy as np
from numpy.typing import NDArray

from hedgerow import Bools, Floats, Ints, progress
from hedgerow_plugins.learners.ensemble.likelihoods import Reals
from hedgerow_plugins.learners.ensemble.training import EarlyStopping, Examples, FoldModel

#: The penalty on a leaf's values, in units of the loss's curvature.
_PENALTY = 1.0
_MIN_QUESTIONS, _MAX_QUESTIONS = 32, 96
_MAX_STEP = 4.0
_ROUNDS_PER_CHECK = 10
_SKETCHED_OUTPUTS = 3
#: A tree is grown on a sample of the rows, which grows as the root of their number.
_MIN_SAMPLE = 1500
_CELLS_PER_BLOCK = 1 << 14


class Trees(FoldModel):
    """T trees of depth D. Bit j of a leaf's number says if `columns[j]` is above `thresholds[j]`.

    Attributes
    ----------
    columns, thresholds : (T, D).
    leaves : (T, 2^D, K), what each leaf adds to the outputs.
    """

    columns: Ints
    thresholds: Reals
    leaves: Reals

    def outputs(self, table: Floats) -> Reals:
        count, size, width = self.leaves.shape
        columns = np.ascontiguousarray(table.T, np.float32)
        leaves = self.leaves.reshape(-1, width).astype(float)
        firsts = size * np.arange(count)[:, None]
        outputs, step = np.zeros((len(table), width)), 1 + _CELLS_PER_BLOCK // max(1, len(table))
        for start in range(0, count, step):
            trees = slice(start, start + step)
            answers = columns[self.columns[trees]] > self.thresholds[trees, :, None]
            reached = firsts[trees] + _leaf_numbers(answers)
            outputs += leaves.take(reached, axis=0, mode="clip").sum(axis=0)
        return outputs.T


def train_trees(
    examples: Examples,
    rng: np.random.Generator,
    *,
    rate: float = 0.15,
    rounds: int = 400,
    depth: int = 5,
) -> list[FoldModel]:
    """A sum of trees for each fold, cut back to the round with the least held-out loss."""
    table, likelihood = np.ascontiguousarray(examples.table.T), examples.likelihood
    count, folds = table.shape[1], len(examples.held_out)
    outputs = np.zeros((folds, likelihood.n_outputs, count), dtype=np.float32)
    sampled = min(count, int(max(_MIN_SAMPLE, 45 * math.sqrt(examples.size))))
    usefulness, each = np.full((folds, len(table)), 1e-9), np.arange(folds)[:, None]
    trees: list[tuple[Ints, Reals, Reals]] = []
    stopping, best = EarlyStopping(patience=3), 0
    for done in progress(range(0, rounds, _ROUNDS_PER_CHECK), "Growing trees"):
        for _ in range(min(_ROUNDS_PER_CHECK, rounds - done)):
            rows = np.sort(rng.choice(count, sampled, replace=False, shuffle=False))
            weights = examples.training_weights.take(rows, axis=1)[:, None] * (count / sampled)
            derivatives = likelihood.derivatives(
                outputs.take(rows, 2), examples.truth.take(rows, 1)
            )
            gradient, curvature = (weights * own for own in derivatives)

            sample = np.ascontiguousarray(examples.table.take(rows, axis=0).T)
            columns, thresholds = _random_questions(sample, usefulness, rng)
            answers = sample[columns] > thresholds[..., None]
            chosen, gains = _best_questions(answers, _sketch(gradient, curvature, rng), depth)
            columns, thresholds = columns[each, chosen], thresholds[each, chosen]
            np.add.at(usefulness, (each, columns), gains)
            leaves = rate * _newton_steps(answers[each, chosen], gradient, curvature)

            reached = _leaf_numbers(table[columns] > thresholds[..., None])
            for fold in range(folds):
                outputs[fold] += leaves[fold].take(reached[fold], axis=0).T
            trees.append((columns, thresholds, leaves))
        held_out = [own[:, rows] for own, rows in zip(outputs, examples.checked_rows, strict=True)]
        if stopping.improved(examples.held_out_loss(held_out)):
            best = len(trees)
        if stopping.exhausted:
            break
    by_fold = (np.stack(part, axis=1) for part in zip(*trees[:best], strict=True))
    return [Trees(*parts) for parts in zip(*by_fold, strict=True)]


def _random_questions(
    table: Reals, usefulness: Floats, rng: np.random.Generator
) -> tuple[Ints, Reals]:
    """Each fit's columns, (F, C), with thresholds at the values of random rows.

    Of many columns, up to half are drawn by how much they have helped so far, so that a few useful
    ones are not lost among the rest.
    """
    d, count = table.shape
    even = np.clip(1.5 * _MIN_QUESTIONS / d, 0.5, 1)
    shares = even / d + (1 - even) * usefulness / usefulness.sum(axis=1, keepdims=True)
    draws = rng.random((len(shares), int(np.clip(d, _MIN_QUESTIONS, _MAX_QUESTIONS))))
    columns = np.array(
        [np.searchsorted(own[:-1].cumsum(), at) for own, at in zip(shares, draws, strict=True)]
    )
    return columns, table[columns, rng.integers(count, size=columns.shape)]


def _sketch(gradient: Reals, curvature: Reals, rng: np.random.Generator) -> Reals:
    """A few mixes of the outputs' gradients, and then their mean curvature, (F, mixes + 1, N).

    The mixes are random, and lean toward the directions in which the gradient varies most
    (Iosipoi and Vakhrushev, "SketchBoost").
    """
    if gradient.shape[1] > _SKETCHED_OUTPUTS:
        random = rng.standard_normal((_SKETCHED_OUTPUTS, gradient.shape[1]), dtype=np.float32)
        mixes = random @ (gradient @ gradient.mT)
        gradient = mixes / (np.linalg.norm(mixes, axis=2, keepdims=True) + 1e-20) @ gradient
    return np.concatenate([gradient, curvature.mean(axis=1, keepdims=True)], axis=1)


def _best_questions(answers: Bools, sketch: Reals, depth: int) -> tuple[Ints, Reals]:
    """At each depth the question that lowers the loss most, (F, D), and its lead on the mean."""
    folds, _, count = answers.shape
    yes = np.concatenate([answers, np.ones((folds, 1, count), bool)], axis=1).astype(np.float32)
    # Each node has a copy of the sketch, which is zero for the rows outside it.
    nodes = np.empty((folds, 1 << (depth - 1), *sketch.shape[1:]), dtype=np.float32)
    nodes[:, 0], chosen, leads = sketch, [], []
    for level in range(depth):
        own, children = nodes[:, : 1 << level], nodes[:, 1 << level : 2 << level]
        sums = (own.reshape(folds, -1, count) @ yes.mT).reshape(*own.shape[:3], -1)
        sides = np.concatenate([sums[..., :-1], sums[..., -1:] - sums[..., :-1]], axis=1)
        gains = (sides[:, :, :-1] ** 2).sum(axis=2) / (np.abs(sides[:, :, -1]) + _PENALTY)
        gains = gains.sum(axis=1)
        chosen.append(gains.argmax(axis=1))
        leads.append(gains.max(axis=1) - gains.mean(axis=1))
        if children.size:
            np.multiply(own, yes[np.arange(folds), chosen[-1]][:, None, None], out=children)
            own -= children
    return np.transpose(chosen), np.transpose(leads).clip(0)


def _newton_steps(answers: Bools, gradient: Reals, curvature: Reals) -> Reals:
    """The step in each leaf, (F, 2^D, K)."""
    numbers = np.arange(1 << answers.shape[1], dtype=np.uint8)[:, None]
    inside = (_leaf_numbers(answers)[:, None] == numbers).astype(np.float32)
    steps: Reals = -(inside @ gradient.mT) / (inside @ curvature.mT + _PENALTY)
    return steps.clip(-_MAX_STEP, _MAX_STEP)


def _leaf_numbers(answers: Bools) -> NDArray[np.uint8]:
    """From answers (..., D, N) to leaves (..., N)."""
    bits = (1 << np.arange(answers.shape[-2])).astype(np.uint8)[:, None]
    numbers: NDArray[np.uint8] = (answers.view(np.uint8) * bits).sum(axis=-2, dtype=np.uint8)
    return numbers
