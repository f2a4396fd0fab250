"""Solver backends: problem -> hyperplane, status, lower bound and duals."""

from hedgerow_plugins.solvers.auto import Auto
from hedgerow_plugins.solvers.conic import SCS, Clarabel, Cvxpy
from hedgerow_plugins.solvers.lbfgs import LBFGS
from hedgerow_plugins.solvers.native import Native

__all__ = ["LBFGS", "SCS", "Auto", "Clarabel", "Cvxpy", "Native"]
