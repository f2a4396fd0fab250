"""How far a label's score is above a rival's: at an example's mean, and at its worst point."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hedgerow.arrays import Bools, Floats, Ints, row_dots
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import NotAvailableError
from hedgerow.interfaces.learner import require_complete
from hedgerow.interfaces.sets import Sets, owners_of
from hedgerow.interfaces.transform import Transform, apply_transforms
from hedgerow.plugin.checks import checked
from hedgerow.svm.expected import Expectation
from hedgerow.svm.features import Expansion
from hedgerow.svm.kernel import feature_radii


class Scored:
    """Some data under the fields of a `Boundary`. Past the K classes, one more always scores 0.

    Transforms are affine for each example, so rather than push sets of any shape forward through
    them, this pulls the hyperplanes back.
    """

    def __init__(
        self,
        data: UncertainData,
        w: Floats,
        b: Floats,
        expansion: Expansion | None,
        transforms: Sequence[Transform],
        feature_radii: Floats | None,
        expectation: Expectation | None,
    ) -> None:
        self._w, self._b, self._transforms = w, b, transforms
        self.data, self.expansion, self.feature_radii = data, expansion, feature_radii
        self._stages = [data]
        for transform in transforms:
            self._stages.append(apply_transforms([transform], self._stages[-1]))
        self._smooth = expectation and expectation.smooth
        if expectation:
            self._stages[-1] = replace(expectation, smooth=False)(self._stages[-1])
        if not w.any():  # A constant model has no use for the values.
            self._stages[-1] = self._stages[-1].filled(0.0)
        require_complete(self._stages[-1])
        self.w, self.scores = _per_class(w.T).T, self._score(self._stages[-1].mean)

    def expected_scores(self) -> Floats:
        """The scores that give the labels. A smooth loss takes them at a two-sided error's mean.

        Sets and risks start from `scores`, at the measured values, or the lean would count twice.
        """
        last = self._stages[-1]
        shifted = self._smooth and last.lean is not None
        return self._score(last.mean + last.noise.shift) if shifted else self.scores

    def _score(self, points: Floats) -> Floats:
        expansion = self.expansion
        raw = expansion(points, _product) if expansion else _product(points, self._w.T)
        return _per_class(raw + self._b)

    def offsets(self, sets: Sets) -> Floats:
        """From each mean to the centres of its sets; 0 where the value is missing."""
        return np.nan_to_num(sets.centres - self.data.mean[owners_of(sets)])

    def scores_at(self, sets: Sets) -> Floats:
        owners, offsets = owners_of(sets), self.offsets(sets)
        means = self._stages[-1].mean[owners]
        if not self._transforms:
            return self._score(sets.centres + np.nan_to_num(means - self.data.mean[owners]))
        if self.expansion:
            return self._score(means + np.einsum("ikj,ij->ik", self._jacobians[owners], offsets))
        gradients = (self.pull_back(np.tile(row, (len(self.data), 1))) for row in self.w)
        changes = [row_dots(gradient[owners], offsets) for gradient in gradients]
        return self.scores[owners] + np.transpose(changes)

    def pull_back(self, directions: Floats) -> Floats:
        for transform, data in reversed([*zip(self._transforms, self._stages, strict=False)]):
            pulled = transform.pull_back(data, directions)
            directions = checked(transform, "directions", pulled, data.shape)
        return directions

    def radii(self, sets: Sets) -> Floats:
        """How far each set extends from its centre, after the transforms."""
        return sets.radii(self._jacobians[owners_of(sets)] if self._transforms else None)

    @cached_property
    def _jacobians(self) -> Floats:
        count, d = self._stages[-1].shape
        return np.stack([self.pull_back(np.tile(axis, (count, 1))) for axis in np.eye(d)], axis=1)


@dataclass(frozen=True, eq=False)
class Lead:
    """Per example, the score of `labels` minus the score of `rivals`, as a function of x."""

    _scored: Scored
    labels: Ints
    rivals: Ints

    @property
    def at_mean(self) -> Floats:
        return self._of(self._scored.scores, np.arange(len(self.labels)))

    @cached_property
    def gradient(self) -> Floats:
        scored = self._scored
        if scored.expansion:
            raise NotAvailableError("This needs a straight boundary, and the model has a kernel.")
        return scored.pull_back(scored.w[self.labels] - scored.w[self.rivals])

    @property
    def unbounded(self) -> Bools:
        """The examples whose lead has no known least value, as their sets have no known extent."""
        rows: Bools = np.any([*self._scored.data.noise.unbounded().values()], axis=0)
        return rows & (self._norms() > 0)

    def lowest(self, sets: Sets) -> Floats:
        """The least lead over each example's sets, (N,); under a kernel, a lower bound on it."""
        return np.where(self.unbounded, -np.inf, self.lowest_as_stated(sets))

    def lowest_as_stated(self, sets: Sets) -> Floats:
        """The same, but for an unbounded example over the part of its set that is stated."""
        scored, owners = self._scored, owners_of(sets)
        if scored.expansion:
            radii = feature_radii(scored.expansion.kernel, scored.radii(sets))
            lows = self._of(scored.scores_at(sets), owners) - self._norms()[owners] * radii
        else:
            gradient = self.gradient[owners]
            at_centres = self.at_mean[owners] + row_dots(gradient, scored.offsets(sets))
            lows = at_centres - sets.reach(gradient)
        lowest = np.full(len(self.labels), np.inf)
        np.minimum.at(lowest, owners, lows)
        stated = scored.feature_radii
        return lowest if stated is None else lowest - self._norms() * stated

    def wins(self, leads: Floats) -> Bools:
        """Whether leads of this size give the label rather than the rival."""
        wins: Bools = (leads > 0) | ((leads == 0) & (self.labels < self.rivals))
        return wins

    def _norms(self) -> Floats:
        """The length of each lead's gradient, in the space where the boundary is straight."""
        w = self._scored.w
        norms = np.array([np.linalg.norm(w - row, axis=1) for row in w])
        return norms[self.labels, self.rivals]

    def _of(self, scores: Floats, owners: Ints) -> Floats:
        rows = np.arange(len(owners))
        return scores[rows, self.labels[owners]] - scores[rows, self.rivals[owners]]


def _per_class(per_hyperplane: Floats) -> Floats:
    """Add columns of 0: for the negative one of two classes, and for the class past the last."""
    return np.pad(per_hyperplane, [(0, 0), (int(per_hyperplane.shape[1] == 1), 1)])


def _product(a: Floats, b: Floats) -> Floats:
    """a @ b. Unlike BLAS, this rounds a row in the same way whatever batch it comes in."""
    product: Floats = np.einsum("ij,kj->ik", np.ascontiguousarray(a), np.ascontiguousarray(b.T))
    return product
