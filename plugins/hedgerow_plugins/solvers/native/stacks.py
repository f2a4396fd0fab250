"""What the iteration runs on: one program, or several side by side that share their slacks."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hedgerow import Floats, Ints, Problem
from hedgerow_plugins.solvers.native.certificate import Certificate
from hedgerow_plugins.solvers.native.newton import System, Tall, Wide
from hedgerow_plugins.solvers.native.programs import Program
from hedgerow_plugins.solvers.native.slacks import Slacks


class Placed(NamedTuple):
    """A program, with where its unknowns and its examples' constraints are among all of them."""

    program: Program
    unknowns: slice
    rows: slice


class Stack(ABC):
    """The parts' unknowns, stacked. The problem's |w|^2 is `share` times that of their weights.

    Attributes
    ----------
    start : the first x.
    weights : the indices in x of the weights.
    penalty : the objective's curvature in each unknown.
    radius : the bound on the weights' norm, if there is one.
    provisional : whether a slower and surer stack can take over.
    patience : it has stalled when this many iterations have not halved the products.
    """

    slacks: Slacks
    _provisional_patience = 3

    def __init__(self, programs: Sequence[Program], norm_bound: float | None, share: float) -> None:
        self.parts: list[Placed] = []
        weights, unknowns, rows = [], slice(0, 0), slice(0, 0)
        for program in programs:
            unknowns = slice(unknowns.stop, unknowns.stop + len(program.start))
            rows = slice(rows.stop, rows.stop + len(program.hinges.signs))
            self.parts.append(Placed(program, unknowns, rows))
            weights.append(unknowns.start + np.arange(program.size))
        self.weights: Ints = np.concatenate(weights)
        self.start = np.concatenate([program.start for program in programs])
        self.penalty = np.zeros(len(self.start))
        self.penalty[self.weights] = share if norm_bound is None else 0
        self.radius = None if norm_bound is None else norm_bound / np.sqrt(share)
        self.provisional = any(program.provisional for program in programs)
        self.patience = self._provisional_patience if self.provisional else 20

    @abstractmethod
    def system(self) -> System:
        """A Newton system that so far holds only the penalty."""

    @abstractmethod
    def offer(self, certificate: Certificate, x: Floats, objective: float) -> None:
        """Give the certificate the hyperplanes of x, and the present duals."""


class SingleStack(Stack):
    """One hyperplane."""

    def __init__(self, problem: Problem, program: Program) -> None:
        super().__init__([program], problem.norm_bound, share=1.0)
        self._program = program
        # Start halfway to the costs, and with sum_i alpha_i y_i = 0, which every step preserves.
        costs, positive = problem.costs, problem.signs > 0
        totals = np.where(positive, costs @ positive, costs @ ~positive)
        self.slacks = Slacks(costs * totals.min() / totals / 2, costs, problem.margins)

    def system(self) -> System:
        return (Wide if self._program.wide else Tall)(self.penalty, self._program.hinges.gradients)

    def offer(self, certificate: Certificate, x: Floats, objective: float) -> None:
        certificate.offer_hyperplane(*self._program.hyperplane(x), objective)
        certificate.offer_duals(self.slacks.alpha, self._program.resultant)
