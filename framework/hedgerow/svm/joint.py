"""The program that fits all classes at once, after Crammer and Singer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from hedgerow.arrays import Floats, Ints
from hedgerow.svm.problem import BaseProblem, Problem


class Pair(NamedTuple):
    """Two classes of a joint program, as a problem in the difference of their hyperplanes.

    Attributes
    ----------
    positive, negative : the classes.
    rows : the indices of their sets, those of the positive class first.
    rivals : for each of those sets, the class that it does not belong to.
    problem : those sets, with their costs and margins.
    """

    positive: int
    negative: int
    rows: Ints
    rivals: Ints
    problem: Problem


@dataclass(frozen=True, eq=False, kw_only=True)
class JointProblem(BaseProblem):
    """Find a hyperplane w_k'x + b_k for each of K classes, so that each example's class leads.

    It is `Problem` with `w` of shape (K, d), |w|^2 as the sum of all its squares, and `b` of shape
    (K,). A set of class k pays for its worst rival, at the worst point:

        loss_i = max(0, max over j != k and x in U_i of margins_i - (w_k - w_j)'x - b_k + b_j)

    Attributes
    ----------
    labels : (M,), each set's class as an index from 0. Every class occurs.
    sets, costs, margins, norm_bound, tol : as for `Problem`. The margins are nonnegative.
    """

    labels: Ints

    @cached_property
    def n_classes(self) -> int:
        """How many classes there are: K."""
        return int(self.labels.max()) + 1

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every two classes. Together they hold each constraint of the program once."""
        members = [np.flatnonzero(self.labels == k) for k in range(self.n_classes)]
        pairs = []
        for k, j in combinations(range(self.n_classes), 2):
            rows = np.concatenate([members[k], members[j]])
            positive = self.labels[rows] == k
            problem = Problem(
                sets=self.sets.take(rows),
                signs=np.where(positive, 1.0, -1.0),
                costs=self.costs[rows],
                margins=self.margins[rows],
                loss=self.loss,
                tol=self.tol,
            )
            pairs.append(Pair(k, j, rows, np.where(positive, j, k), problem))
        return pairs

    def losses(self, w: Floats, b: Floats) -> Floats:
        scores = self.worst_scores(w, b)
        return self.loss.values(scores, np.zeros_like(scores), self.margins)

    def worst_scores(self, w: Floats, b: Floats) -> Floats:
        scores = np.full(len(self.labels), np.inf)
        for k, j, rows, _, pair in self.pairs:
            scores[rows] = np.minimum(scores[rows], pair.worst_scores(w[k] - w[j], b[k] - b[j]))
        return scores

    def lower_bound(self, duals: Floats, resultant: Callable[[Pair, Floats], Floats]) -> float:
        """Bound the optimum from below, from any duals and any points of the sets.

        Parameters
        ----------
        duals : (M, K), a multiplier for each set and rival, and 0 for the set's own class. They
            are first made feasible: no set's sum exceeds its cost, and each class's sets hold as
            much as is held against that class.
        resultant : takes a pair and its sets' duals alpha, and returns sum_i alpha_i y_i x_i for
            some points x_i in U_i, of shape (d,).
        """
        alpha: Floats = np.maximum(duals, 0)
        alpha *= (self.costs / np.maximum(alpha.sum(axis=1), self.costs))[:, None]
        flows = np.array([np.bincount(self.labels, column) for column in alpha.T], float).T
        alpha *= _balancing_factors(flows)[self.labels]
        totals = alpha.sum(axis=1)
        shrink = 1 / max(1.0, (totals / self.costs).max())

        w = np.zeros((self.n_classes, self.sets.centres.shape[1]))
        for pair in self.pairs:
            pull = resultant(pair, shrink * alpha[pair.rows, pair.rivals])
            w[pair.positive] += pull
            w[pair.negative] -= pull
        return self._dual_objective(shrink * totals, w)


def _balancing_factors(flows: Floats) -> Floats:
    """Factors near 1 for the flows between classes, after which each takes in what it sends out.

    The least change, weighted by the flows, is 1 - p_k + p_j for the potentials p that solve a
    Laplacian system. A flow that this would reverse is dropped, and the rest are balanced again.
    """
    kept = flows > 0
    while True:
        live = flows * kept
        links = live + live.T
        laplacian = np.diag(links.sum(axis=1)) - links
        potentials = np.linalg.lstsq(laplacian, live.sum(axis=1) - live.sum(axis=0))[0]
        factors: Floats = (1 - potentials[:, None] + potentials) * kept
        if (factors >= 0).all():
            return factors
        kept &= factors > 0
