"""The joint program, as a two-class program for each pair of classes.

With sum_k w_k = 0, as at the optimum, sum_k |w_k|^2 is the sum over the pairs of |w_k - w_j|^2 / K.
So each pair keeps the formulation of its shape of set, in the difference of its hyperplanes. Two
things couple the pairs: an example has one slack for all its rivals, and the differences must be
those of K hyperplanes.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from hedgerow import Floats, JointProblem, SolverError
from hedgerow_plugins.solvers.native.certificate import Certificate
from hedgerow_plugins.solvers.native.coupled import ClassPairs, Coupled
from hedgerow_plugins.solvers.native.formulations import formulate
from hedgerow_plugins.solvers.native.newton import System
from hedgerow_plugins.solvers.native.programs import Program
from hedgerow_plugins.solvers.native.slacks import SharedSlacks
from hedgerow_plugins.solvers.native.stacks import Stack

#: The Newton system is dense, and at this size takes 0.8 GB.
_MAX_UNKNOWNS = 10_000


def joint_stacks(problem: JointProblem) -> Iterator[Stack]:
    """Every pair's quickest program, and then, if one of those is provisional, its surest."""
    choices = [formulate(pair.problem) for pair in problem.pairs]
    quickest = JointStack(problem, [next(choice) for choice in choices])
    yield quickest
    if quickest.provisional:
        yield JointStack(problem, [list(formulate(pair.problem))[-1] for pair in problem.pairs])


class JointStack(Stack):
    """K hyperplanes. The stacked unknowns stay in the span of `basis`.

    Its columns are the hyperplanes of every class but the first, less the first's, and then
    whatever else the programs solve for.
    """

    slacks: SharedSlacks
    _provisional_patience = 7  # Near-ties among rivals make for short steps, even without a kink.

    def __init__(self, problem: JointProblem, programs: Sequence[Program]) -> None:
        super().__init__(programs, problem.norm_bound, share=1 / problem.n_classes)
        self._problem, pairs = problem, problem.pairs
        self._owners = np.concatenate([pair.rows for pair in pairs])
        self._rivals = np.concatenate([pair.rivals for pair in pairs])
        self.slacks = SharedSlacks(
            self._first_duals(), problem.costs, problem.margins, self._owners
        )

        self._incidence = np.zeros((len(pairs), problem.n_classes))
        for row, pair in zip(self._incidence, pairs, strict=True):
            row[[pair.positive, pair.negative]] = 1, -1
        planes, others = zip(*(program.embedding() for program in programs), strict=True)
        embedded, identity = sparse.block_diag(planes), sparse.eye_array(planes[0].shape[1])
        differences = embedded @ sparse.kron(self._incidence[:, 1:], identity)
        self._basis = sparse.csr_array(sparse.hstack([differences, sparse.block_diag(others)]))
        self._basis.eliminate_zeros()
        if (size := self._basis.shape[1]) > _MAX_UNKNOWNS:
            raise SolverError(
                f"The solver 'native' takes a joint program of at most {_MAX_UNKNOWNS:,} unknowns,"
                f" and this one has {size:,}. Use fewer features, or `multiclass: one_vs_rest`."
            )
        self._groups = [self._group(k) for k in range(problem.n_classes)]

        # Each pair chose its start alone. Take the nearest that agree, within the norm bound. Only
        # provisional programs have a kink at w = 0, and the others are safely inside their cones.
        chosen = self._differences(self.start)
        agreed = self._incidence @ self._hyperplanes(chosen) * self.provisional
        self.start += embedded @ (agreed - chosen).ravel()
        if self.radius and (norm := np.linalg.norm(self.start[self.weights])) > self.radius / 2:
            self.start[self.weights] *= self.radius / 2 / norm

    def system(self) -> System:
        return Coupled(self.penalty, self.parts, self._basis, self._groups, self.slacks)

    def offer(self, certificate: Certificate, x: Floats, objective: float) -> None:
        planes = self._hyperplanes(self._differences(x))
        certificate.offer_hyperplane(planes[:, :-1], planes[:, -1], objective)

        problem, penalty_gradient = self._problem, self.penalty * x
        parts = {pair[:2]: part for pair, part in zip(problem.pairs, self.parts, strict=True)}

        def pull(pair: Any, alpha: Floats) -> Floats:
            part = parts[pair[:2]]
            return part.program.pull(alpha, penalty_gradient[part.unknowns])

        duals = np.zeros((len(problem.labels), problem.n_classes))
        duals[self._owners, self._rivals] = self.slacks.alpha
        certificate.offer_duals(duals, pull)

    def _differences(self, x: Floats) -> Floats:
        """Each pair's (w, b)."""
        return np.array([np.append(*p.program.hyperplane(x[p.unknowns])) for p in self.parts])

    def _hyperplanes(self, differences: Floats) -> Floats:
        """Each class's (w, b): those of sum 0 whose differences are nearest to these."""
        planes: Floats = self._incidence.T @ differences / self._problem.n_classes
        return planes

    def _first_duals(self) -> Floats:
        """Well within the costs, and with each two classes holding as much against each other."""
        problem = self._problem
        totals = np.bincount(problem.labels, problem.costs)
        own, rival = totals[problem.labels[self._owners]], totals[self._rivals]
        shares = np.minimum(own, rival) / own / problem.n_classes
        duals: Floats = problem.costs[self._owners] * shares
        return duals

    def _group(self, k: int) -> ClassPairs:
        members = np.flatnonzero(self._problem.labels == k)
        indices = np.flatnonzero(self._incidence[:, k])
        leading = self._incidence[indices, k] > 0
        rows = self._basis[np.r_[tuple(self.parts[index].unknowns for index in indices)]]
        used = np.unique(rows.indices)
        return ClassPairs(members, indices, leading, sparse.csr_array(rows[:, used].T), used)
