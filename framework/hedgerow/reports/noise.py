"""How a model's errors depend on how noisy the example is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedgerow.arrays import Bools, Floats, Ints
from hedgerow.experiment.held_out import HeldOut
from hedgerow.experiment.statistics import Estimate
from hedgerow.experiment.study import Study

_PARTS, _LEAST_EXAMPLES = 5, 25


@dataclass(frozen=True, eq=False)
class NoiseLevels:
    """Held-out predictions, in fifths by their examples' noise. Equally noisy ones share a fifth.

    Attributes
    ----------
    percentiles : (N,), the share of the predictions that are less noisy than each, in percent.
    parts : (N,), from 0 for the cleanest fifth.
    """

    held_out: HeldOut
    percentiles: Floats
    parts: Ints

    @classmethod
    def of(cls, study: Study, held_out: HeldOut | None) -> Self | None:
        """None if the examples are too few, or all as noisy as each other."""
        if held_out is None or len(np.unique(held_out.rows)) < _LEAST_EXAMPLES:
            return None
        noise = study.noisiness[held_out.rows]
        rising = np.sort(noise)
        ranks = (np.searchsorted(rising, noise) + np.searchsorted(rising, noise, "right")) / 2
        shares = ranks / len(noise)
        parts = (shares * _PARTS).astype(np.intp)
        return cls(held_out, 100 * shares, parts) if np.ptp(parts) else None

    @property
    def noisiest(self) -> Bools:
        noisiest: Bools = self.parts >= self.parts.max()
        return noisiest

    def loss(self, among: Bools) -> Estimate:
        """The mean loss. An example that several splits tested counts once, with its mean."""
        examples = np.unique(self.held_out.rows[among], return_inverse=True)[1]
        means = np.bincount(examples, self.held_out.losses[among]) / np.bincount(examples)
        return Estimate.of(means.tolist(), overlap=0.0)
