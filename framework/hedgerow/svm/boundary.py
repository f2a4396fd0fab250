"""The decision boundary, as prediction rules and error measures see it, and its guarantee."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from hedgerow.arrays import Bools, Floats, Ints
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError, NotAvailableError, suggest
from hedgerow.interfaces.guarantee import Guarantee
from hedgerow.interfaces.transform import Transform, apply_transforms
from hedgerow.interfaces.uncertainty import RiskKind, UncertaintyModel
from hedgerow.svm.expected import Expectation
from hedgerow.svm.features import Expansion
from hedgerow.svm.leads import Lead, Scored
from hedgerow.svm.risk import RISKS, risk_kind, risk_names
from hedgerow.svm.sets import Sets
from hedgerow.svm.uncertainty import sets_of

_NO_GUARANTEE: dict[str, Any] = {
    "score_min": np.nan,
    "score_max": np.nan,
    "holds": None,
    "flip_risk": np.nan,
    "risk_kind": "not available",
}


@dataclass(frozen=True, eq=False)
class Boundary:
    """An SVM's decision boundary. The class of highest score wins; in a tie, the earlier class.

    Two classes have one hyperplane: the negative class scores 0, and the positive w'x + b. More
    classes have one each. For a numeric target, the positive class's score is the prediction. A
    model's own transforms and kernel come first, so every method takes the data as it is before
    them. No label holds, and no score is bounded, for an example with a gap, a limit or a single
    replicate.

    Parameters
    ----------
    w, b : (1, d) and (1,) for two classes, else (K, d) and (K,).
    expansion : the same hyperplanes in terms of a kernel, if there is one.
    transforms : the model's own transforms, fitted.
    feature_radii : (N,). Widens each example's sets by a sphere, where the boundary is straight.
    expectation : where to score a limit or a two-sided error, after the transforms.
    """

    w: Floats
    b: Floats
    expansion: Expansion | None = None
    transforms: Sequence[Transform] = ()
    feature_radii: Floats | None = field(default=None, kw_only=True)
    expectation: Expectation | None = field(default=None, kw_only=True)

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
        """
        radii = self.feature_radii
        return self if radii is None else replace(self, feature_radii=radii[rows])

    def guarantee(self, data: UncertainData) -> Guarantee:
        """Say what the boundary promises over the examples' sets.

        Parameters
        ----------
        data : N examples.
        """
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
        scored = Scored(data, **vars(self))
        scores = scored.expected_scores() if at is None else scored.scores_at(at)
        return scores[:, : self.n_classes]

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

    def leads(self, data: UncertainData, labels: Ints) -> Iterator[Lead]:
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
        scored = Scored(data, **vars(self))
        for step in range(1, self.n_classes):
            yield Lead(scored, labels, (labels + step) % self.n_classes)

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
        wins = [lead.wins(lead.lowest(sets)) for lead in self.leads(data, labels)]
        return np.asarray(np.all(wins, axis=0))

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
            lowest = lead.lowest_as_stated(sets)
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
        scored, zero = Scored(data, **vars(self)), np.full(len(data), self.n_classes)
        return Lead(scored, classes, zero).lowest(sets), -Lead(scored, zero, classes).lowest(sets)


def flip_risk(boundary: Boundary, data: UncertainData, labels: Ints, kind: RiskKind) -> Floats:
    """Compute the chance that noise gives each example another class than its label.

    With more than two classes the rivals' chances are added, which makes each a bound.

    Parameters
    ----------
    boundary : a straight decision boundary.
    data : N examples.
    labels : (N,), indices of classes.
    kind : "gaussian" for the chance under Gaussian or split normal noise with the data's spread;
        "chebyshev" for a bound under any noise with that spread; "bernstein" for a bound under
        any noise with the data's mean and bounds, and independent features; or "bennett" for the
        same with the data's variances too.

    Returns
    -------
    The chances, of shape (N,). They are 1 for an example with a gap, a limit or one replicate.
    """
    if kind not in RISKS:
        raise InputError(f"There is no kind of risk '{kind}'. {suggest(kind, RISKS)}")
    known, leads = data.filled(0.0), boundary.leads(data, labels)
    risks: Floats = np.sum([RISKS[kind](lead, known) + lead.unbounded for lead in leads], axis=0)
    return np.minimum(risks, 1.0)


@dataclass(frozen=True, eq=False)
class BoundaryGuarantee(Guarantee):
    """The guarantee of a decision boundary. `feature_radius` is that of its kernel."""

    boundary: Boundary
    data: UncertainData
    feature_radius: float | str = 0.0

    def holds(self, labels: Ints, uncertainty: UncertaintyModel | None) -> Bools:
        return self.boundary.holds(self.data, labels, sets_of(self.data, uncertainty))

    def value_range(self, uncertainty: UncertaintyModel | None) -> tuple[Floats, Floats]:
        positive = np.ones(len(self.data), dtype=np.intp)
        return self._widened().score_range(self.data, positive, sets_of(self.data, uncertainty))

    def columns(self, labels: Ints, uncertainty: UncertaintyModel | None) -> dict[str, Any]:
        data, sets, columns = self.data, sets_of(self.data, uncertainty), dict(_NO_GUARANTEE)
        with suppress(NotAvailableError):  # The columns that were not reached say so.
            boundary = self._widened()
            scored = np.ones_like(labels) if boundary.n_classes == 2 else labels
            columns["score_min"], columns["score_max"] = boundary.score_range(data, scored, sets)
            columns["holds"] = boundary.holds(data, labels, sets)
            if boundary.feature_radii is None:  # Such a radius says nothing of probabilities.
                kind = risk_kind(data, uncertainty)
                columns["flip_risk"] = flip_risk(boundary, data, labels, kind)
                columns["risk_kind"] = risk_names(data, kind, boundary.n_classes)
        return columns

    def behind(self, transforms: Sequence[Transform], data: UncertainData) -> Guarantee:
        return replace(self, boundary=self.boundary.behind(transforms), data=data)

    def _widened(self) -> Boundary:
        """The boundary, with every set widened by the radius that the kernel states."""
        if not self.feature_radius:
            return self.boundary
        data = apply_transforms(self.boundary.transforms, self.data)
        if isinstance(self.feature_radius, str) and self.feature_radius not in data.extras:
            raise NotAvailableError(f"The data has no extra column '{self.feature_radius}'.")
        return replace(self.boundary, feature_radii=data.per_example(self.feature_radius))
