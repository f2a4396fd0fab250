"""The Newton system of a joint program.

An example's constraints share its slack, so their compliance is a diagonal plus `shared` in every
entry. With stiffness d = 1 / diagonal and total = sum(d) + 1 / shared, its inverse is

    diag(d) - d d' / total.

The diagonal of that goes into each pair's block of M. The rest joins the pairs that have a class
in common, at the cost of one symmetric product for each class.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dpotrs

from hedgerow import Floats, Ints
from hedgerow_plugins.solvers.native.newton import Curvature, Dense, System, cholesky, gram
from hedgerow_plugins.solvers.native.slacks import SharedSlacks
from hedgerow_plugins.solvers.native.stacks import Placed


class ClassPairs(NamedTuple):
    """The K - 1 pairs that one class is in.

    Attributes
    ----------
    members : the class's examples.
    parts : the pairs' indices.
    leading : for each, whether the class is its positive one, whose examples come first.
    fold, columns : the basis's rows for these pairs, transposed and cut to the columns they use.
    """

    members: Ints
    parts: Ints
    leading: NDArray[np.bool_]
    fold: Any
    columns: Ints


class Coupled(System):
    """Cholesky's factorization of T'(M + G compliance^-1 G')T, for steps in the span of T."""

    def __init__(
        self,
        diagonal: Floats,
        parts: Sequence[Placed],
        basis: Any,
        groups: Sequence[ClassPairs],
        slacks: SharedSlacks,
    ) -> None:
        super().__init__(diagonal)
        self._parts, self._basis, self._groups, self._slacks = parts, basis, groups, slacks
        self._blocks = [Dense(np.zeros(len(part.program.start))) for part in parts]
        self._matrix = np.zeros((basis.shape[1], basis.shape[1]))
        self._others = 1 - np.eye(len(slacks.positions))

    def blocks(self) -> Sequence[Curvature]:
        return self._blocks

    def add_outer(self, columns: Floats, weights: Floats, sign: int = 1) -> None:
        self._matrix += sign * gram(self._basis[: len(columns)].T @ columns, weights)

    def factor(self, compliance: Floats) -> None:
        positions = self._slacks.positions
        stiffness = self._stiffness = 1 / compliance[positions]
        self._stiffest = positions[stiffness.argmax(axis=0), np.arange(positions.shape[1])]
        # Summed afresh: one stiffness may dwarf the others, which the total less it would lose.
        self._rest = self._others @ stiffness + 1 / self._slacks.shared
        total = self._rest[0] + stiffness[0]
        self._shares = stiffness / total

        weights = self._flat(self._shares * self._rest)
        for part, block in zip(self._parts, self._blocks, strict=True):
            block.add_outer(part.program.hinges.gradients, weights[part.rows])
            block.matrix += np.diag(block.diagonal + self.diagonal[part.unknowns])
        for group in self._groups:
            matrix = self._of_group(group, stiffness[:, group.members], total[group.members])
            self._matrix[np.ix_(group.columns, group.columns)] += (
                group.fold @ (group.fold @ matrix).T
            )
        self._factor = cholesky(self._matrix)

    def solve(self, force: Floats, offsets: Floats) -> tuple[Floats, Floats]:
        pulls, right = self._divided(offsets), force.copy()
        for part in self._parts:
            right[part.unknowns] -= part.program.hinges.gradients @ pulls[part.rows]
        dx = self._basis @ dpotrs(self._factor, right @ self._basis, lower=True)[0]
        rises = [dx[part.unknowns] @ part.program.hinges.gradients for part in self._parts]
        return dx, self._divided(np.concatenate(rises) + offsets)

    def _of_group(self, group: ClassPairs, stiffness: Floats, total: Floats) -> Floats:
        """What one class's examples add between its pairs, and the blocks of those it leads."""
        count, stacked = len(group.members), []
        for index, leading, scales in zip(group.parts, group.leading, stiffness, strict=True):
            gradients = self._parts[index].program.hinges.gradients
            stacked.append(scales * (gradients[:, :count] if leading else gradients[:, -count:]))
        matrix, own = -gram(np.vstack(stacked), 1 / total), slice(0, 0)
        for index, leading in zip(group.parts, group.leading, strict=True):
            block = self._blocks[index].matrix
            own = slice(own.stop, own.stop + len(block))
            matrix[own, own] = block if leading else 0
        return matrix

    def _divided(self, rises: Floats) -> Floats:
        """compliance^-1 times a vector.

        Where several rivals tie, their stiffnesses are huge and their rises nearly equal. Taking
        out what the rises have in common keeps those products from cancelling.
        """
        common = rises[self._stiffest]
        rises = rises[self._slacks.positions] - common
        others = self._others @ (self._stiffness * rises)
        forces = self._rest * rises - others + common / self._slacks.shared
        return self._flat(self._shares * forces)

    def _flat(self, by_example: Floats) -> Floats:
        flat = np.empty(by_example.size)
        flat[self._slacks.positions] = by_example
        return flat
