"""Optima that ignore the data, wholly or between some classes, stated exactly.

A solver only comes near them, and what it leaves of w would decide the labels by chance.
"""

from itertools import combinations

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.svm.joint import JointProblem
from hedgerow.svm.problem import Intercept, Problem

# The share of the margin by which a heavier class leads one that it ties with.
_TIE_BREAK = 1e-12
# Classes may be tied if no centre's scores for them differ by this share of the margin.
_NEAR = 1e-3


def best_constant(problem: Problem | JointProblem) -> Intercept:
    """The b that minimizes the hinge at w = 0.

    In a joint program, only the first class's lead over the second costs anything. So one class
    leads all the others by the same amount: that of its problem against the rest, or else none.
    """
    if isinstance(problem, Problem):
        return _best_intercept(problem.signs, problem.costs, problem.margins)
    costs, margins, candidates = problem.costs, problem.margins, []
    for k in _heaviest_first(problem):
        signs = np.where(problem.labels == k, 1.0, -1.0)
        lead = max(_best_intercept(signs, costs, margins), _TIE_BREAK * margins.max())
        candidates.append((costs @ np.maximum(margins - signs * lead, 0), lead, k))
    _, lead, k = min(candidates, key=lambda candidate: candidate[0])
    return lead * np.eye(problem.n_classes)[k]


def _best_intercept(signs: Floats, costs: Floats, margins: Floats) -> float:
    """The least b that minimizes the hinge of two classes at w = 0.

    The slope in b starts at minus the positive class's cost, and each example raises it by its own
    cost at b = y_i margin_i. With unit margins this gives +-1, for the heavier class.
    """
    kinks = signs * margins
    order = np.argsort(kinks)
    needed = costs[signs > 0].sum() * (1 - 1e-12)
    return float(kinks[order[np.searchsorted(np.cumsum(costs[order]), needed)]])


def merge_tied_classes(
    problem: JointProblem, w: Floats, b: Floats, bound: float
) -> tuple[Floats, Floats]:
    """Give classes that the optimum does not tell apart one hyperplane, which the heaviest wins.

    The hyperplanes stay as they are if that would take the gap to `bound` beyond the tolerance.
    """
    scores, margin = w @ problem.sets.centres.T + b[:, None], problem.margins.max()
    leaders = np.arange(problem.n_classes)
    for heavier, lighter in combinations(_heaviest_first(problem), 2):
        if np.abs(scores[heavier] - scores[lighter]).max() < _NEAR * margin:
            leaders[lighter] = leaders[heavier]
    follows = leaders != np.arange(problem.n_classes)
    if not follows.any():
        return w, b
    averages = (leaders[:, None] == leaders) / np.bincount(leaders)[leaders]
    v, c = (averages @ w)[leaders], (averages @ b)[leaders] - _TIE_BREAK * margin * follows
    return (v, c) if problem.gap(problem.objective(v, c), bound) <= problem.tol else (w, b)


def _heaviest_first(problem: JointProblem) -> list[int]:
    return np.argsort(-np.bincount(problem.labels, problem.costs), kind="stable").tolist()  # type: ignore[no-any-return]
