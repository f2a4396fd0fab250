"""The decision boundary, as prediction rules and error measures see it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from hedgerow.arrays import Bools, Floats, Ints, row_dots
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import NotAvailableError
from hedgerow.interfaces.guarantee import Guarantee
from hedgerow.interfaces.learner import require_complete
from hedgerow.interfaces.transform import Transform, apply_transforms
from hedgerow.plugin.checks import checked
from hedgerow.svm.kernel import Kernel, expand, feature_radii
from hedgerow.svm.sets import Sets


@dataclass(frozen=True, eq=False)
class Expansion:
    """w'phi(x) written as k(x, landmarks) @ coefficients, with a column per hyperplane."""

    kernel: Kernel
    landmarks: Floats
    coefficients: Floats


@dataclass(frozen=True, eq=False)
class Boundary:
    """An SVM's decision boundary. The class of highest score wins; in a tie, the earlier class.

    Two classes have one hyperplane: the negative class scores 0, and the positive w'x + b. More
    classes have one each. For a numeric target, the positive class's score is the prediction. A
    model's own transforms and kernel come first, so every method takes the data as it is before
    them.

    Parameters
    ----------
    w, b : (1, d) and (1,) for two classes, else (K, d) and (K,).
    expansion : the same hyperplanes in terms of a kernel, if there is one.
    transforms : the model's own transforms, fitted.
    feature_radii : (N,). Widens each example's sets by a sphere, where the boundary is straight.
    """

    w: Floats
    b: Floats
    expansion: Expansion | None = None
    transforms: Sequence[Transform] = ()
    feature_radii: Floats | None = field(default=None, kw_only=True)

    @property
    def n_classes(self) -> int:
        """How many classes it tells apart: K."""
        return max(2, len(self.b))

    def behind(self, transforms: Sequence[Transform]) -> Self:
        """Put more transforms in front of the boundary.

        Parameters
        ----------
        transforms : fitted transforms.

        Returns
        -------
        The boundary for the data as it is before them.
        """
        return replace(self, transforms=[*transforms, *self.transforms])

    def take(self, rows: Ints) -> Self:
        """Keep the `feature_radii` of some examples.

        Parameters
        ----------
        rows : their indices.

        Returns
        -------
        The boundary for those examples.
        """
        radii = self.feature_radii
        return self if radii is None else replace(self, feature_radii=radii[rows])

    def guarantee(self, data: UncertainData) -> Guarantee:
        """Say what the boundary promises over the examples' sets.

        Parameters
        ----------
        data : N examples.

        Returns
        -------
        Their guarantee.
        """
        from hedgerow.svm.guarantee import BoundaryGuarantee

        return BoundaryGuarantee(self, data)

    def scores(self, data: UncertainData, at: Sets | None = None) -> Floats:
        """Score every class.

        Parameters
        ----------
        data : N examples.
        at : M sets of those examples, at whose centres to score. Default: at the means.

        Returns
        -------
        The scores, of shape (N, K) or (M, K).
        """
        view = _View(self, data)
        return (view.scores if at is None else view.scores_at(at))[:, : self.n_classes]

    def labels(self, data: UncertainData, at: Sets | None = None) -> Ints:
        """Find the class of highest score.

        Parameters
        ----------
        data, at : as for `scores`.

        Returns
        -------
        Indices of classes, of shape (N,) or (M,).
        """
        labels: Ints = self.scores(data, at).argmax(axis=1)
        return labels

    def leads(self, data: UncertainData, labels: Ints) -> Iterator["Lead"]:
        """Compare each example's label with its rivals.

        Parameters
        ----------
        data : N examples.
        labels : (N,), indices of classes.

        Returns
        -------
        K - 1 leads, one for each rival. A lead is the label's score minus the rival's, with
        `at_mean` (N,), `gradient` (N, d), and `lowest(sets)` (N,).
        """
        view = _View(self, data)
        for step in range(1, self.n_classes):
            yield Lead(view, labels, (labels + step) % self.n_classes)

    def holds(self, data: UncertainData, labels: Ints, sets: Sets) -> Bools:
        """Say whether every point of each example's sets gets that example's label.

        Parameters
        ----------
        data : N examples.
        labels : (N,), indices of classes.
        sets : the examples' sets.

        Returns
        -------
        Booleans of shape (N,).
        """
        return self.worst_labels(data, labels, sets) == labels  # type: ignore[no-any-return]

    def worst_labels(self, data: UncertainData, labels: Ints, sets: Sets) -> Ints:
        """Find the rival that beats each label by most, anywhere in the example's sets.

        Parameters
        ----------
        data, labels, sets : as for `holds`.

        Returns
        -------
        Indices of classes, of shape (N,): the label itself where no rival beats it.
        """
        worst, least = labels.copy(), np.full(len(labels), np.inf)
        for lead in self.leads(data, labels):
            lowest = lead.lowest(sets)
            worse = ~lead.wins(lowest) & (lowest < least)
            worst[worse], least[worse] = lead.rivals[worse], lowest[worse]
        return worst

    def score_range(self, data: UncertainData, classes: Ints, sets: Sets) -> tuple[Floats, Floats]:
        """Bound one class's score over each example's sets.

        Parameters
        ----------
        data : N examples.
        classes : (N,), the class to score for each.
        sets : the examples' sets.

        Returns
        -------
        The least and the greatest score, each of shape (N,).
        """
        view, zero = _View(self, data), np.full(len(data), self.n_classes)
        return Lead(view, classes, zero).lowest(sets), -Lead(view, zero, classes).lowest(sets)


@dataclass(frozen=True, eq=False)
class Lead:
    """Per example, the score of `labels` minus the score of `rivals`, as a function of x."""

    _view: "_View"
    labels: Ints
    rivals: Ints

    @property
    def at_mean(self) -> Floats:
        """(N,)."""
        return self._of(self._view.scores, np.arange(len(self.labels)))

    @cached_property
    def gradient(self) -> Floats:
        """(N, d). Under a kernel the lead is not linear, and this is not available."""
        view = self._view
        if view.boundary.expansion:
            raise NotAvailableError("This needs a straight boundary, and the model has a kernel.")
        return view.pull_back(view.w[self.labels] - view.w[self.rivals])

    def lowest(self, sets: Sets) -> Floats:
        """The least lead over each example's sets, (N,); under a kernel, a lower bound on it."""
        view, owners = self._view, _owners(sets)
        if expansion := view.boundary.expansion:
            radii = feature_radii(expansion.kernel, sets.radii(view.maps(owners)))
            at_centres = self._of(view.scores_at(sets), owners)
            lows = at_centres - self._norms()[owners] * radii
        else:
            gradient = self.gradient[owners]
            at_centres = self.at_mean[owners] + row_dots(gradient, view.offsets(sets))
            lows = at_centres - sets.reach(gradient)
        lowest = np.full(len(self.labels), np.inf)
        np.minimum.at(lowest, owners, lows)
        stated = view.boundary.feature_radii
        return lowest if stated is None else lowest - self._norms() * stated

    def wins(self, leads: Floats) -> Bools:
        """Whether leads of this size give the label rather than the rival."""
        wins: Bools = (leads > 0) | ((leads == 0) & (self.labels < self.rivals))
        return wins

    def _norms(self) -> Floats:
        """The length of each lead's gradient, in the space where the boundary is straight."""
        w = self._view.w
        norms = np.array([np.linalg.norm(w - row, axis=1) for row in w])
        return norms[self.labels, self.rivals]

    def _of(self, scores: Floats, owners: Ints) -> Floats:
        rows = np.arange(len(owners))
        return scores[rows, self.labels[owners]] - scores[rows, self.rivals[owners]]


class _View:
    """A boundary applied to some data. Past the K classes comes one more, that always scores 0.

    Transforms are affine for each example, so rather than push sets of any shape forward through
    them, it pulls the hyperplanes back.
    """

    def __init__(self, boundary: Boundary, data: UncertainData) -> None:
        self.boundary = boundary
        self.stages = [data]
        for transform in boundary.transforms:
            self.stages.append(apply_transforms([transform], self.stages[-1]))
        if not boundary.w.any():  # A constant model has no use for the values.
            self.stages[-1] = self.stages[-1].filled(0.0)
        require_complete(self.stages[-1])
        self.w = self._padded(boundary.w.T).T
        self.scores = self._score(self.stages[-1].mean)

    def _padded(self, per_hyperplane: Floats) -> Floats:
        """Columns per hyperplane -> columns per class."""
        count = per_hyperplane.shape[1]
        padded = np.zeros((len(per_hyperplane), self.boundary.n_classes + 1))
        padded[:, -1 - count : -1] = per_hyperplane
        return padded

    def _score(self, points: Floats) -> Floats:
        if expansion := self.boundary.expansion:
            raw = expand(expansion.kernel, points, expansion.landmarks, expansion.coefficients)
        else:
            # Unlike BLAS, this rounds a row in the same way whatever batch it comes in.
            raw = np.einsum("ij,kj->ik", np.ascontiguousarray(points), self.boundary.w)
        return self._padded(raw + self.boundary.b)

    def offsets(self, sets: Sets) -> Floats:
        """From each mean to the centres of its sets; 0 where the value is missing."""
        return np.nan_to_num(sets.centres - self.stages[0].mean[_owners(sets)])

    def scores_at(self, sets: Sets) -> Floats:
        owners = _owners(sets)
        if not self.boundary.transforms:
            return self._score(sets.centres)
        offsets, means = self.offsets(sets), self.stages[-1].mean[owners]
        if self.boundary.expansion:
            return self._score(means + np.einsum("ikj,ij->ik", self._jacobians[owners], offsets))
        gradients = (self.pull_back(np.tile(row, (len(self.scores), 1))) for row in self.w)
        changes = [row_dots(gradient[owners], offsets) for gradient in gradients]
        return self.scores[owners] + np.transpose(changes)

    def pull_back(self, directions: Floats) -> Floats:
        steps = list(zip(self.boundary.transforms, self.stages, strict=False))
        for transform, data in reversed(steps):
            pulled = transform.pull_back(data, directions)
            directions = checked(transform, "directions", pulled, data.shape)
        return directions

    def maps(self, owners: Ints) -> Floats | None:
        """The transforms' linear part for each of `owners`, (M, d after, d before), if any."""
        return self._jacobians[owners] if self.boundary.transforms else None

    @cached_property
    def _jacobians(self) -> Floats:
        count, d = self.stages[-1].shape
        return np.stack([self.pull_back(np.tile(axis, (count, 1))) for axis in np.eye(d)], axis=1)


def _owners(sets: Sets) -> Ints:
    return np.arange(len(sets)) if sets.owners is None else sets.owners
