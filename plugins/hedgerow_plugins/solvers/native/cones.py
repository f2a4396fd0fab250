"""Slacks s and their duals z, kept inside a cone while their product is driven to a target.

Linearized, that reads `new z = aim - H ds`, with H = W^-2 for the Nesterov-Todd scaling W.
"""

from abc import ABC, abstractmethod

import numpy as np

from hedgerow import Floats
from hedgerow_plugins.solvers.native.columns import dots


class Cone(ABC):
    """`pair` stacks s and z, `step` stacks ds and dz, and `degree` counts the products."""

    degree: int
    aim: Floats

    def __init__(self, slack: Floats, dual: Floats) -> None:
        self.pair = np.array([slack, dual])
        self.step = np.zeros_like(self.pair)
        self.slack, self.dual = self.pair
        self.slack_step, self.dual_step = self.step
        self._zero = np.zeros(slack.shape)

    def scale(self) -> None:
        """Linearize at the current pair, and aim at a product of zero."""
        self.aim = self._zero

    @abstractmethod
    def correct(self, target: float) -> None:
        """Aim at a product of `target`, less the present step's own product."""

    @abstractmethod
    def exit_rate(self) -> float:
        """The reciprocal of the step length at which the pair leaves the cone."""

    def product(self) -> float:
        return float(np.vdot(self.slack, self.dual))

    def advance(self, length: float) -> None:
        self.step *= length
        self.pair += self.step


class Orthant(Cone):
    """Nonnegative numbers, for which H = z / s."""

    def __init__(self, slack: Floats, dual: Floats) -> None:
        super().__init__(slack, dual)
        self.degree = slack.size

    def correct(self, target: float) -> None:
        self.aim = (target - self.slack_step * self.dual_step) / self.slack

    def exit_rate(self) -> float:
        return -float((self.step / self.pair).min())


class SecondOrder(Cone):
    """Columns (head, tail) with head >= |tail|.

    H = stiffness (2 axis axis' - J), where J = diag(1, -1, ..., -1) and axis' J axis = 1.
    """

    def __init__(self, slack: Floats, dual: Floats) -> None:
        super().__init__(slack, dual)
        self.degree = slack.shape[1]
        self._signature = np.append(1.0, -np.ones(len(slack) - 1))

    def scale(self) -> None:
        super().scale()
        self._determinants = self._signature @ self.pair**2
        slack_size, dual_size = np.sqrt(self._determinants)
        self._size = slack_size * dual_size
        self.stiffness = dual_size / slack_size
        self.axis = self.dual / dual_size + self._signature[:, None] * self.slack / slack_size
        self.axis /= np.sqrt(2 + 2 * dots(self.slack, self.dual) / self._size)

    def times(self, columns: Floats) -> Floats:
        """H columns."""
        reflected = 2 * dots(self.axis, columns) * self.axis - self._signature[:, None] * columns
        product: Floats = self.stiffness * reflected
        return product

    def correct(self, target: float) -> None:
        """aim = W^-1 u, where u solves (W z) o u = target - (W^-1 ds) o (W dz)."""
        point = self._boost(self.slack, 1)
        first, second = self._boost(self.slack_step, 1), self._boost(self.dual_step, -1)
        wanted = first * -second[0] - second * first[0]
        wanted[0] = target - dots(first, second)
        head = self._signature @ (point * wanted) * self.stiffness / self._size
        quotient = (wanted - head * point) / point[0]
        quotient[0] = head
        self.aim = self._boost(quotient, 1)

    def _boost(self, columns: Floats, sign: int) -> Floats:
        """W^-1 columns for the sign 1, and W columns for -1, without W's scalar factor."""
        head, tail = self.axis[0], self.axis[1:]
        along = dots(tail, columns[1:])
        boosted: Floats = columns + self.axis * (sign * columns[0] + along / (1 + head))
        boosted[0] = head * columns[0] + sign * along
        return boosted

    def exit_rate(self) -> float:
        """The larger root of det(rate pair + step) = 0."""
        linear = self._signature @ (self.pair * self.step) / self._determinants
        constant = self._signature @ self.step**2 / self._determinants
        return float((np.sqrt(np.abs(linear**2 - constant)) - linear).max())
