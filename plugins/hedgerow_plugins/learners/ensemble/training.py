"""What the trees, the network and the linear model have in common."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hedgerow import Bools, Floats, Ints, State
from hedgerow_plugins.learners.ensemble.likelihoods import Likelihood, Reals

_MAX_CHECKED_ROWS = 2500
#: In the log likelihood of all the held-out rows together.
_LEAST_GAIN = 0.5


class FoldModel(State, ABC):
    """The model of one fold."""

    @abstractmethod
    def outputs(self, table: Floats) -> Reals:
        """The likelihood's outputs (K, N) for a table (N, columns)."""


@dataclass(frozen=True, eq=False)
class Examples:
    """Training rows, degraded copies included, for F fits that are run side by side.

    Attributes
    ----------
    table : (N, columns).
    truth : (T, N), the targets as the likelihood encodes them.
    weights : (N,). A row and its copies share one example's weight.
    held_out : (F, N). A copy is held out with its row.
    """

    table: Reals
    truth: Reals
    weights: Reals
    held_out: Bools
    likelihood: Likelihood

    @property
    def size(self) -> float:
        """How many examples the rows stand for."""
        return float(self.weights.sum())

    @cached_property
    def training_weights(self) -> Reals:
        """Each fit's weights, (F, N): zero for the rows that it holds out."""
        return self.weights * ~self.held_out

    @cached_property
    def checked_rows(self) -> list[Ints]:
        """The held-out rows on which each fit is checked, thinned evenly if they are many."""
        rows = [np.flatnonzero(fold) for fold in self.held_out]
        return [own[:: math.ceil(len(own) / _MAX_CHECKED_ROWS)] for own in rows]

    def held_out_loss(self, outputs: list[Reals]) -> float:
        """The loss over all the fits, given each one's outputs for its `checked_rows`."""
        return sum(
            float(self.likelihood.loss(own, self.truth[:, rows]) @ self.weights[rows])
            for own, rows in zip(outputs, self.checked_rows, strict=True)
        )


@dataclass
class EarlyStopping:
    """Follows the held-out loss. All the fits stop at one step, so that none overfits its fold."""

    patience: int
    losses: list[float] = field(default_factory=list)

    def improved(self, loss: float) -> bool:
        """Record a check, and say whether it is the best so far."""
        better = loss < min(self.losses, default=math.inf)
        self.losses.append(loss)
        return better

    @property
    def exhausted(self) -> bool:
        """Whether the last checks, `patience` of them, have gained next to nothing."""
        earlier, recent = self.losses[: -self.patience], self.losses[-self.patience :]
        return min(recent) > min(earlier, default=math.inf) - _LEAST_GAIN
