"""Solvers."""

from abc import abstractmethod

from hedgerow.interfaces.problem import Problem, Solution
from hedgerow.plugin.base import Plugin


class Solver(Plugin):
    """A plugin that solves the SVM's optimization problem."""

    kind = "solver"
    noun = "solver"

    @abstractmethod
    def solve(self, problem: Problem) -> Solution:
        """Find the best hyperplane, or raise `SolverError` if there is none.

        Parameters
        ----------
        problem : one that `refusal` has accepted.

        Returns
        -------
        The hyperplane, with a lower bound and duals if they are known.
        """

    def refusal(self, problem: Problem) -> str | None:
        """Say what the solver cannot handle in a problem.

        Parameters
        ----------
        problem : the problem that it is about to be given.

        Returns
        -------
        Words that complete "it cannot take ...", or None if it can solve the problem.
        """
        return f"the loss '{problem.loss.name}'" if problem.loss.smooth else None
