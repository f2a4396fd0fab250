"""A guarantee for any learner, by randomized smoothing with each example's own error bars.

The method is that of Cohen, Rosenfeld and Kolter, "Certified adversarial robustness via randomized
smoothing". If a learner gives one label to mean + k S^(1/2) z with probability p > 1/2, for
standard normal z, then that label wins the vote everywhere within k Phi^-1(p) error bars.
"""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hedgerow import (
    Bools,
    ClassTarget,
    DataWarning,
    Floats,
    Guarantee,
    InputError,
    Ints,
    Learner,
    NotAvailableError,
    PipelineLearner,
    Predictions,
    Target,
    Transform,
    UncertainData,
    UncertaintyModel,
    Wrapper,
    param,
    sets_of,
)
from hedgerow_plugins.learners.certified_noise import noisy_copies, radii_in_noise
from hedgerow_plugins.learners.certified_votes import Draws, count_votes

# The label is chosen by pairs of opposite draws: a few, and more where the vote is close.
_FIRST_PAIRS, _RECOUNT_PAIRS = 50, 500
_CLEAR_LEAD = 0.4

_TRAINING_ROWS, _MAX_COPIES = 16_000, 16


class Certified(Wrapper):
    """Another learner's vote over the noise, with a radius within which the vote cannot change.

    `base` is trained on noisy copies of the examples. The label is the one that it most often gives
    to noisy copies of a new example, and `certified_radius` is in that example's own error bars.
    With the defaults it is at most 4.93, and is too large for at most one example in 1,000.
    """

    name = "certified"
    gives = ("scores", "guarantee")
    targets = ("classes",)
    uses_uncertainty = True
    predicts_from_values = False
    role = None
    shared_ = True  # A model file of format 2 certifies all examples by the same draws.

    base: Learner = param(
        "The learner that votes. It sees means and spreads, but no bounds or replicates.",
        default="network",
    )
    scale: float = param(
        "The added noise, in error bars. More certifies larger radii, and blurs the boundary.",
        default=2.0,
        gt=0,
        le=1000,
    )
    draws: int = param(
        "How many noisy copies certify each label.", default=1000, ge=1, le=10_000_000
    )
    confidence: float = param(
        "The least chance that an example's radius is sound.", default=0.999, ge=0.5, lt=1
    )
    copies: int | None = param(
        "Noisy copies of each training example. Default: enough for 16,000 rows, and at most 16.",
        default=None,
        ge=1,
        le=1000,
    )

    @property
    def inner(self) -> Learner:
        return self.base

    @property
    def inner_(self) -> Learner:
        return self.base_

    @property
    def max_radius(self) -> float:
        """The largest radius that can be certified: that of a unanimous vote."""
        return float(self.radii(np.array(self.draws)))

    def radii(self, votes: Ints) -> Floats:
        """Radii in error bars, by Clopper and Pearson's lower bound on each label's chance."""
        from scipy.special import betaincinv, ndtri

        chance = betaincinv(votes, self.draws - votes + 1, 1 - self.confidence)
        radii: Floats = self.scale * ndtri(np.fmax(chance, 0.5))  # No votes give NaN.
        return radii

    def validate(self) -> None:
        if not self.max_radius:
            least = math.floor(-math.log2(1 - self.confidence)) + 1
            raise InputError(
                f"{self.draws} draws certify nothing at a confidence of {self.confidence:g}."
                f" Raise `draws` to at least {least}; 1000 is usual."
            )

    def absorb(self, transforms: Sequence[Transform]) -> Learner:
        if not transforms:
            return self
        return replace(self, base=PipelineLearner(prepare=list(transforms), learner=self.base))

    def without_uncertainty(self) -> Learner:
        return self.base.without_uncertainty()  # With no noise, every vote is the base's.

    def check(self, data: UncertainData, target: Target) -> None:
        _require_spread(data)
        self.base.verify(data.moved(0.0), target)

    def sample_predictions(self, data: UncertainData, target: Target) -> Predictions:
        assert isinstance(target, ClassTarget)
        labels, scores = np.zeros(len(data), np.intp), np.zeros((len(data), len(target.classes)))
        return Predictions(labels=labels, scores=scores, guarantee=_Trial(self, data, labels))

    def fit(self, data: UncertainData, target: Target, seed: int) -> None:
        _require_spread(data)
        copies = self.copies or min(_MAX_COPIES, math.ceil(_TRAINING_ROWS / len(data)))
        rng = np.random.default_rng(seed)
        normals = rng.standard_normal((len(data), copies, data.shape[1]))
        # Copies share their example's group, so they stay together if the base holds rows out.
        repeated = target[np.arange(len(data)).repeat(copies)]
        repeated = replace(repeated, weights=repeated.weights / copies)
        self.base_ = self.base.fitted(noisy_copies(data, self.scale * normals), repeated, seed)
        self.seed_, self.summary_ = int(rng.integers(2**32)), self.base_.summary_
        self.shared_ = False

    def predict(self, data: UncertainData) -> Predictions:
        first = Draws((self.seed_, 0), _FIRST_PAIRS, self.scale)
        votes = count_votes(self.base_, data, first, "Voting")
        runner_up, winner = np.sort(votes, axis=1)[:, -2:].T
        close = winner - runner_up < _CLEAR_LEAD * len(first)
        recount = Draws((self.seed_, 1), _RECOUNT_PAIRS, self.scale)
        votes[close] += count_votes(self.base_, data[close], recount, "Recounting close votes")
        labels, shares = votes.argmax(axis=1), votes / votes.sum(axis=1, keepdims=True)
        return Predictions(
            labels=labels, scores=shares, guarantee=VoteGuarantee(self, data, labels)
        )


@dataclass(frozen=True, eq=False)
class VoteGuarantee(Guarantee):
    """The radii of some examples' `labels`. They are computed when first needed."""

    learner: Certified
    data: UncertainData
    labels: Ints

    @cached_property
    def radii(self) -> Floats:
        """From fresh, independent draws: those that chose a label would flatter it.

        Each example has its own, or one unlucky set of draws would overstate every radius at once.
        """
        learner, seed = self.learner, (self.learner.seed_, 2)
        draws = Draws(seed, learner.draws, learner.scale, mirrored=False, shared=learner.shared_)
        votes = count_votes(learner.base_, self.data, draws, "Certifying")
        return learner.radii(votes[np.arange(len(votes)), self.labels])

    def holds(self, labels: Ints, uncertainty: UncertaintyModel | None) -> Bools:
        holds: Bools = (self._needed(uncertainty) <= self.radii) & (labels == self.labels)
        return holds

    def columns(self, labels: Ints, uncertainty: UncertaintyModel | None) -> dict[str, Any]:
        learner, holds = self.learner, np.full(len(labels), None)
        terms = f"{100 * learner.confidence:g}% confidence; radius at most {learner.max_radius:.2f}"
        try:
            holds = self.holds(labels, uncertainty)
        except NotAvailableError as error:
            warnings.warn(f"`holds` is left empty. {error}", DataWarning, stacklevel=2)
        return {"holds": holds, "certified_radius": self.radii, "certificate": terms}

    def _needed(self, uncertainty: UncertaintyModel | None) -> Floats:
        """The radius of each example's set, in its own error bars."""
        radii, learner = radii_in_noise(sets_of(self.data, uncertainty), self.data), self.learner
        if (largest := radii.max(initial=0.0)) > learner.max_radius:
            enough = math.ceil(10 * learner.scale * largest / learner.max_radius) / 10
            raise NotAvailableError(
                f"The sets have a radius of {largest:.3g}, but `certified` can certify at most"
                f" {learner.max_radius:.3g} with `scale: {learner.scale:g}` and `draws:"
                f" {learner.draws}`. Raise `scale` to {enough:g} or more. More `draws` add little."
            )
        return radii


class _Trial(VoteGuarantee):
    """Refuses the same sets as a real certificate, so that measures can be tried before a fit."""

    @cached_property
    def radii(self) -> Floats:
        return np.zeros(len(self.labels))


def _require_spread(data: UncertainData) -> None:
    if not data.spread:
        raise InputError(
            "The learner 'certified' measures its radius in error bars, so it needs standard"
            " deviations, covariances or replicates. For bounds, use `svm` with `uncertainty: box`."
        )
