"""What a fitted SVM does with its own training examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hedgerow.arrays import Bools, Floats
from hedgerow.data.target import ClassTarget, Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.svm.settings import SVMSettings
from hedgerow.svm.solve import Judged
from hedgerow.svm.terms import Terms

# Predicted numbers count as constant if they vary by less than this share of the true ones.
_FLAT = 0.01


@dataclass(frozen=True, eq=False)
class Fit:
    """A fit and its inputs. `scores` is (M, hyperplanes), at the centres of the terms' sets."""

    svm: SVMSettings
    data: UncertainData
    target: Target
    terms: Terms
    solutions: Sequence[Judged]
    scores: Floats

    @property
    def converged(self) -> bool:
        return all(solution.converged for solution in self.solutions)

    @property
    def note(self) -> str:
        """What the solver had to say."""
        return "; ".join(dict.fromkeys(each.note for each in self.solutions if each.note))

    @property
    def has_slope(self) -> bool:
        return any(solution.w.any() for solution in self.solutions)

    @property
    def has_wide_sets(self) -> bool:
        """Whether any set is more than a point."""
        sets = self.terms.sets
        direction = np.random.default_rng(0).standard_normal(sets.centres.shape[1:2])
        return any(sets.reach_along(direction, np.full(len(sets), y)).any() for y in (1.0, -1.0))

    @cached_property
    def std(self) -> Floats:
        """The data's standard deviations, which take a while to find from covariances."""
        return self.data.std

    @cached_property
    def predicted(self) -> Bools:
        """For each class, whether any training example gets it."""
        count = self.scores.shape[1]
        labels = self.scores.argmax(axis=1) if count > 1 else self.scores[:, 0] > 0
        return np.bincount(labels, minlength=max(count, 2)) > 0

    @property
    def is_constant(self) -> bool:
        """Whether the model gives every training example the same answer."""
        if isinstance(self.target, ClassTarget):
            return bool(self.predicted.sum() == 1)
        return mean_deviation(self.scores[:, 0]) < _FLAT * mean_deviation(self.terms.values)

    @property
    def collapsed(self) -> Bools:
        """For each hyperplane, whether it has every training example on one side."""
        if self.scores.shape[1] == 1:
            return np.array([self.converged and self.is_constant])
        if len(self.solutions) == 1:  # In a joint program, a class's side is where it leads.
            return self.converged & (~self.predicted | self.is_constant)
        one_sided = np.isin((self.scores > 0).sum(axis=0), [0, len(self.scores)])
        collapsed: Bools = one_sided & np.array([solution.converged for solution in self.solutions])
        return collapsed


def mean_deviation(values: Floats) -> float:
    """The mean distance from the median."""
    return float(np.abs(values - np.median(values)).mean())
