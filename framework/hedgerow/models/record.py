"""What a model keeps of its training data, to judge its own predictions by."""

from collections.abc import Sequence
from dataclasses import field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats
from hedgerow.data.state import UNSAVED, State
from hedgerow.data.target import ClassTarget, NumericTarget, Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError, NotAvailableError, under
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.predictions import Predictions
from hedgerow.interfaces.transform import Transform
from hedgerow.models import conformal
from hedgerow.models.held_out import HeldOutPredictions
from hedgerow.models.novelty import Novelty
from hedgerow.models.priors import assumed_shares, reweighted, stated_shares
from hedgerow.shift.assessment import Assessment
from hedgerow.shift.baselines import Misses
from hedgerow.shift.class_correction import ClassCorrection
from hedgerow.shift.coordinates import MIN_ROWS
from hedgerow.shift.corrections import Correction
from hedgerow.shift.doubt import with_doubt
from hedgerow.shift.labels import Labels
from hedgerow.shift.number_correction import NumberCorrection
from hedgerow.shift.profile import MIN_TRAINING_ROWS, PendingProfile, Profile

_RETRAIN = "Train it again with `hedgerow run`, UncertainClassifier or UncertainRegressor."


class TrainingRecord(State):
    """Each part is None for a model that lacks it. A file of format 1 lacks them all.

    Attributes
    ----------
    summary : of the training rows. Read it as `profile`.
    novelty : what a file of format 2, or a model of a tiny table, has in its place.
    misses : how far off the held-out predictions were.
    corrections : those that `Model.adapt` has added, in order.
    shares : (K,), the classes' shares that the learner's probabilities assume.
    scores : see `conformal.conformity_scores`.
    target_std : the root mean square of the training targets' error bars.
    target_range : the least and the greatest number to predict, if either is finite.
    had_limits : whether any training target was a limit. A file does not hold it.
    held_out : predictions for training examples. A file does not hold them.
    """

    summary: Profile | PendingProfile | None = None
    novelty: Novelty | None = None
    misses: Misses | None = None
    corrections: tuple[Correction, ...] = ()
    shares: Floats | None = None
    scores: list[Floats] | None = None
    target_std: float | None = None
    target_range: tuple[float, float] | None = None
    had_limits: bool = field(default=False, metadata=UNSAVED)
    held_out: HeldOutPredictions | None = field(default=None, metadata=UNSAVED)

    @classmethod
    def of(
        cls,
        fitted: Learner,
        target: Target,
        summary: PendingProfile | None,
        held: HeldOutPredictions | None,
        seed: int,
    ) -> Self:
        has_intervals = isinstance(target, NumericTarget) and "quantiles" in fitted.gives
        scores = conformal.conformity_scores(held, seed) if held and not has_intervals else None
        misses = Misses.of(held.predictions, held.target) if held and summary else None
        record = cls(summary, misses=misses, scores=scores, held_out=held)
        if isinstance(target, ClassTarget):
            return replace(record, shares=assumed_shares(fitted, target, held))
        assert isinstance(target, NumericTarget)
        record = replace(record, had_limits=bool(target.limits.any()))
        ends = target.range if np.isfinite(target.range).any() else None
        return replace(record, target_std=np.sqrt(target.mean(target.std**2)), target_range=ends)

    @property
    def profile(self) -> Profile | None:
        return self.summary.profile if isinstance(self.summary, PendingProfile) else self.summary

    @property
    def range(self) -> tuple[float, float]:
        return self.target_range or (-np.inf, np.inf)

    def required_profile(self) -> Profile:
        if self.profile is None:
            raise NotAvailableError(
                "This model has no summary of its training rows, which this needs: it is from an"
                f" earlier release, or had under {MIN_TRAINING_ROWS} distinct rows. {_RETRAIN}"
            )
        return self.profile

    def after(self, transforms: Sequence[Transform]) -> Self:
        """The record for data that has yet to pass through a pipeline's steps."""
        summary = self.profile and replace(self.profile, prepare=transforms)
        novelty = self.novelty and replace(self.novelty, prepare=transforms)
        return replace(self, summary=summary, novelty=novelty)

    def assessed(self, own: Predictions, data: UncertainData) -> Assessment:
        """The learner's predictions for the examples, with doubt and any corrections added."""
        profile = self.required_profile()
        at = profile.locate(data)
        corrected = with_doubt(own, at.reach)
        for correction in self.corrections:
            corrected = correction.apply(corrected, at)
        if corrected is not own:
            corrected = self.within_range(corrected)
        tolerance = max((correction.tolerance for correction in self.corrections), default=1.0)
        return Assessment(own, corrected, at, at.remoteness / tolerance, profile.target, self.range)

    def adapted(self, rows: Assessment, labels: Labels, weights: Floats) -> Self:
        """The record with one more correction, which is fitted to the rows' labels."""
        if len(labels) < MIN_ROWS:
            raise InputError(f"Give {MIN_ROWS} labels at least, not {len(labels)}; 100 do well.")
        given, at = rows.corrected, rows.at
        if given.has("values"):
            shift = NumberCorrection.fit(given, at, labels, weights)
            return replace(self, corrections=(*self.corrections, shift))
        truth, n_classes = labels.values.astype(np.intp), len(rows.target.means)
        correction, held_out = ClassCorrection.fit(given, at, truth, n_classes)
        record = replace(self, corrections=(*self.corrections, correction))
        if held_out is None:
            return record
        # Priors and label sets now start from the labelled rows.
        shares = np.average(correction.apply(given, at).probabilities, axis=0, weights=weights)
        return replace(record, shares=shares, scores=conformal.class_scores(held_out, truth, 0))

    def reweighted(self, given: Predictions, priors: Any, classes: NDArray[Any]) -> Predictions:
        """The predictions for a population with other shares of the classes, by Bayes' rule."""
        probabilities = given.probabilities
        if self.shares is None:
            raise NotAvailableError(f"This model lacks its classes' shares, for priors. {_RETRAIN}")
        with under("priors"):
            table = reweighted(probabilities, self.shares, stated_shares(priors, classes))
        return given.replace(probabilities=table, labels=table.argmax(axis=1), guarantee=None)

    def label_sets(self, given: Predictions, classes: NDArray[Any], coverage: float) -> Bools:
        """Which classes each example's set has, (N, K)."""
        return conformal.label_sets(given.probabilities, self._scores(), classes, coverage)

    def with_intervals(self, given: Predictions) -> Predictions:
        """The predictions, with quantiles from held-out errors for a number that has none."""
        if given.has("quantiles") or not (given.has("values") and self.scores):
            return given
        return conformal.with_intervals(given, self.scores[0])

    def within_range(self, given: Predictions) -> Predictions:
        return given.within(*self.target_range) if self.target_range else given

    def require_intervals(self, given: Predictions, coverage: float | None = None) -> None:
        """Refuse a number that has no quantiles, and warn if too few errors lie behind them."""
        if given.has("values") and not given.has("quantiles"):
            self._scores()
        if coverage and self.scores and not self.corrections:
            conformal.warn_if_too_few(self.scores[0], coverage)

    def _scores(self) -> list[Floats]:
        if self.scores is None:
            raise NotAvailableError(
                f"This model lacks the held-out predictions that a coverage needs. {_RETRAIN}"
            )
        return self.scores
