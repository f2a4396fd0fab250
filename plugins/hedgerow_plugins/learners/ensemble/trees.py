"""Gradient boosting of oblivious trees, with a vector in each leaf.

An oblivious tree asks the same question of every node at one depth, so a leaf's number is its
answers as bits (Prokhorenkova et al., "CatBoost: unbiased boosting with categorical features").
Each tree picks from a few random questions (Geurts, Ernst and Wehenkel, "Extremely randomized
trees"), which smooths the sum and makes the search one matrix product.

They are written here because one tree has to serve all the outputs of a distribution, which
LightGBM's and scikit-learn's do not. They also need no system library, and save as three arrays.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hedgerow import Bools, Floats, Ints, progress
from hedgerow_plugins.learners.ensemble.likelihoods import Reals
from hedgerow_plugins.learners.ensemble.training import EarlyStopping, Examples, FoldModel

#: The penalty on a leaf's values, in units of the loss's curvature.
_PENALTY = 1.0
_MAX_STEP = 4.0
_ROUNDS_PER_CHECK = 10
_SKETCHED_OUTPUTS = 3
#: A tree is grown on a sample of the rows, which grows as the root of their number.
_MIN_SAMPLE = 1500
_ROWS_PER_BLOCK = 256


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
        count, depth = self.columns.shape
        # The sparse product does not check its indices, so a file's shapes are checked here.
        leaves = self.leaves.reshape(count << depth, self.leaves.shape[-1]).astype(float)
        firsts = np.arange(count, dtype=np.int32)[:, None] << depth
        outputs = np.empty((len(table), leaves.shape[1]))
        for start in range(0, len(table), _ROWS_PER_BLOCK):
            block = np.ascontiguousarray(table[start : start + _ROWS_PER_BLOCK].T, np.float32)
            answers = block[self.columns] > self.thresholds.reshape(count, depth, 1)
            reached = (_leaf_numbers(answers) + firsts).T.ravel()
            starts = np.arange(block.shape[1] + 1, dtype=np.int32) * count
            shape = block.shape[1], len(leaves)
            indicator = csr_array((np.ones(len(reached)), reached, starts), shape)
            outputs[start : start + _ROWS_PER_BLOCK] = indicator @ leaves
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
    trees: list[tuple[Ints, Reals, Reals]] = []
    stopping, best = EarlyStopping(patience=3), 0
    for _ in progress(range(math.ceil(rounds / _ROUNDS_PER_CHECK)), "Growing trees"):
        for _ in range(_ROUNDS_PER_CHECK):
            rows = np.sort(rng.choice(count, sampled, replace=False, shuffle=False))
            weights = examples.training_weights.take(rows, axis=1)[:, None] * (count / sampled)
            derivatives = likelihood.derivatives(
                outputs.take(rows, 2), examples.truth.take(rows, 1)
            )
            gradient, curvature = (weights * own for own in derivatives)

            columns, thresholds = _random_questions(table, rng)
            answers = examples.table.take(rows, axis=0).T[columns] > thresholds[:, None]
            chosen = _best_questions(answers, _sketch(gradient, curvature, rng), depth)
            columns, thresholds = columns[chosen], thresholds[chosen]
            leaves = rate * _newton_steps(answers[chosen], gradient, curvature)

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


def _random_questions(table: Reals, rng: np.random.Generator) -> tuple[Ints, Reals]:
    """Columns, each with a threshold at the value of a random row."""
    d, count = table.shape
    columns = rng.integers(d, size=int(np.clip(1.5 * d, 48, 256)))
    return columns, table[columns, rng.integers(count, size=len(columns))]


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


def _best_questions(answers: Bools, sketch: Reals, depth: int) -> Ints:
    """Each fit's questions, (F, D): at each depth, the one that lowers the loss most."""
    yes = answers.astype(np.float32)
    asked = np.vstack([yes, np.ones_like(yes[:1])]).T  # The last column gives each node's totals.
    nodes = np.empty((1 << (depth - 1), *sketch.shape), dtype=np.float32)  # Zero outside the node.
    nodes[0], chosen = sketch, []
    for level in range(depth):
        own, children = nodes[: 1 << level], nodes[1 << level : 2 << level]
        sums = (own.reshape(-1, len(asked)) @ asked).reshape(*own.shape[:3], -1)
        sides = np.concatenate([sums[..., :-1], sums[..., -1:] - sums[..., :-1]])
        gains = (sides[:, :, :-1] ** 2).sum(axis=2) / (np.abs(sides[:, :, -1]) + _PENALTY)
        chosen.append(gains.sum(axis=0).argmax(axis=1))
        if len(children):
            np.multiply(own, yes[chosen[-1]][:, None], out=children)
            own -= children
    return np.transpose(chosen)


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
