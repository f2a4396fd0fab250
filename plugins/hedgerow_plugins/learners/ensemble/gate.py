"""Telling rows like the training rows from noisier ones, which call for other members."""

from typing import Self

import numpy as np

from hedgerow import Floats, State
from hedgerow_plugins.learners.ensemble.columns import SmoothColumns
from hedgerow_plugins.learners.ensemble.likelihoods import Classes
from hedgerow_plugins.learners.ensemble.linear import LinearModel, fit_ridge
from hedgerow_plugins.learners.ensemble.noise import Features
from hedgerow_plugins.learners.ensemble.training import Examples

_EVEN = Classes(np.log([0.5, 0.5]))
_MAX_ROWS = 4000


class Gate(State):
    """A logistic regression of degraded copies against real rows."""

    columns: SmoothColumns
    model: LinearModel

    @classmethod
    def fit(cls, real: Features, copies: list[Features]) -> Self:
        rows = slice(None, None, 1 + len(real) // _MAX_ROWS)
        columns = SmoothColumns.fit([real[rows], copies[0][rows]])
        table = np.vstack([columns.of(block[rows]) for block in [real, *copies]], dtype=np.float32)
        degraded = np.arange(len(table)) >= len(real[rows])
        examples = Examples(
            table=table,
            truth=np.array([~degraded, degraded]),
            weights=np.where(degraded, 1 / len(copies), 1).astype(np.float32),
            held_out=np.zeros((1, len(table)), dtype=bool),
            likelihood=_EVEN,
        )
        start = np.zeros((1, 1, table.shape[1] + 1))
        return cls(columns, LinearModel(fit_ridge(examples, table.shape[1] / 10, start)[0]))

    def noisier(self, features: Features) -> Floats:
        """The chance that each row is a degraded one, (N,)."""
        outputs = self.model.outputs(self.columns.of(features))
        chances: Floats = _EVEN.summary(outputs[None])[1]
        return chances
