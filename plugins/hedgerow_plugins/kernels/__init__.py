"""Kernels: inner products under which the boundary is no longer straight."""

from hedgerow_plugins.kernels.mercer import RBF, Linear, Polynomial

__all__ = ["RBF", "Linear", "Polynomial"]
