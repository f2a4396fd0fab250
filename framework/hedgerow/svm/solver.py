"""Solvers."""

from abc import abstractmethod

from hedgerow.errors import NotAvailableError
from hedgerow.plugin.base import Plugin
from hedgerow.svm.joint import JointProblem
from hedgerow.svm.problem import Problem, Solution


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

    def solve_joint(self, problem: JointProblem) -> Solution:
        """Find every class's hyperplane at once. A solver with this takes `multiclass: joint`.

        Parameters
        ----------
        problem : one whose every pair of classes `refusal` has accepted.

        Returns
        -------
        The hyperplanes, with a lower bound and duals if they are known.
        """
        raise NotAvailableError(f"The solver '{self.name}' cannot take `multiclass: joint`.")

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


def refusal_of(solver: Solver, problem: Problem | JointProblem) -> str | None:
    """`Solver.refusal`, for either kind of problem."""
    if isinstance(problem, Problem):
        return solver.refusal(problem)
    if type(solver).solve_joint is Solver.solve_joint:
        return "`multiclass: joint`"
    return next(filter(None, (solver.refusal(pair.problem) for pair in problem.pairs)), None)
