"""Solver backends: problem -> hyperplane, status, lower bound and duals."""

from hedgerow_plugins.solvers.auto import Auto
from hedgerow_plugins.solvers.conic import SCS, Clarabel, Cvxpy

__all__ = ["SCS", "Auto", "Clarabel", "Cvxpy"]
