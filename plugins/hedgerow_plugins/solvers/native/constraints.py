"""Constraints on the unknowns x that belong to no single example."""

from abc import ABC, abstractmethod

import numpy as np

from hedgerow import Floats, Ints
from hedgerow_plugins.solvers.native.cones import Cone, Orthant, SecondOrder
from hedgerow_plugins.solvers.native.newton import Curvature


class Constraint(ABC):
    """A slack s = A x + constant that lies in a cone. It holds at the start, and so throughout."""

    cone: Cone

    @abstractmethod
    def add_curvature(self, system: Curvature) -> None:
        """M += A' H A."""

    @abstractmethod
    def add_force(self, force: Floats) -> None:
        """force += A' aim."""

    @abstractmethod
    def follow(self, dx: Floats) -> None:
        """Set the cone's step: ds = A dx, and dz from it."""


class Nonnegative(Constraint):
    """Every weight is at least 0."""

    def __init__(self, weights: Floats, product: float) -> None:
        self.cone = Orthant(weights, product / weights)

    def add_curvature(self, system: Curvature) -> None:
        self._stiffness = self.cone.dual / self.cone.slack
        system.diagonal[:-1] += self._stiffness

    def add_force(self, force: Floats) -> None:
        force[:-1] += self.cone.aim

    def follow(self, dx: Floats) -> None:
        cone = self.cone
        cone.slack_step[:] = dx[:-1]
        cone.dual_step[:] = cone.aim - cone.dual - self._stiffness * dx[:-1]


class Ball(Constraint):
    """|x[weights]| <= radius."""

    cone: SecondOrder

    def __init__(self, x: Floats, weights: Ints, radius: float, product: float) -> None:
        self.cone = _centred(radius, x[weights], product)
        self._weights = weights

    def add_curvature(self, system: Curvature) -> None:
        axis = np.zeros((self._weights[-1] + 1, 1))
        axis[self._weights] = self.cone.axis[1:]
        system.diagonal[self._weights] += self.cone.stiffness
        system.add_outer(axis, 2 * self.cone.stiffness)

    def add_force(self, force: Floats) -> None:
        force[self._weights] += self.cone.aim[1:, 0]

    def follow(self, dx: Floats) -> None:
        cone = self.cone
        cone.slack_step[1:, 0] = dx[self._weights]
        cone.dual_step[:] = cone.aim - cone.dual - cone.times(cone.slack_step)


class SharedNorm(Constraint):
    """|F w| <= t, for the unknowns (w, t, b). No `factor` F means the identity."""

    cone: SecondOrder

    def __init__(self, factor: Floats | None, head: float, size: int, product: float) -> None:
        self.cone = _centred(head, np.zeros(size if factor is None else len(factor)), product)
        self._factor = factor

    def add_curvature(self, system: Curvature) -> None:
        stiffness = self.cone.stiffness
        system.add_outer(self._adjoint(self.cone.axis[:, 0])[:, None], 2 * stiffness)
        system.diagonal[-2:-1] -= stiffness
        if self._factor is None:
            system.diagonal[:-2] += stiffness
        else:
            system.add_outer(self._factor.T, stiffness.repeat(len(self._factor)))

    def add_force(self, force: Floats) -> None:
        force[:-1] += self._adjoint(self.cone.aim[:, 0])

    def follow(self, dx: Floats) -> None:
        cone = self.cone
        cone.slack_step[0] = dx[-2]
        cone.slack_step[1:, 0] = dx[:-2] if self._factor is None else self._factor @ dx[:-2]
        cone.dual_step[:] = cone.aim - cone.dual - cone.times(cone.slack_step)

    def _adjoint(self, vector: Floats) -> Floats:
        """A' vector, as (w, t)."""
        tail = vector[1:] if self._factor is None else vector[1:] @ self._factor
        return np.concatenate([tail, vector[:1]])


def _centred(head: float, tail: Floats, product: float) -> SecondOrder:
    """One cone on its central path, where s o z = product."""
    dual = np.append(head, -tail) * product / (head**2 - tail @ tail)
    return SecondOrder(np.append(head, tail)[:, None], dual[:, None])
