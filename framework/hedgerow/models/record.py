"""What a model keeps of its training data, to judge its own predictions by."""

from collections.abc import Sequence
from dataclasses import field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats
from hedgerow.data.state import UNSAVED, State
from hedgerow.data.target import ClassTarget, NumericTarget, Target
from hedgerow.errors import NotAvailableError, under
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.predictions import Predictions
from hedgerow.interfaces.transform import Transform
from hedgerow.models import conformal
from hedgerow.models.held_out import HeldOutPredictions
from hedgerow.models.novelty import Novelty
from hedgerow.models.priors import assumed_shares, reweighted, stated_shares

_RETRAIN = "Train it again with `hedgerow run`, UncertainClassifier or UncertainRegressor."


class TrainingRecord(State):
    """Each part is None for a model that lacks it. A file of format 1 lacks them all.

    Attributes
    ----------
    novelty : marks unusual examples.
    shares : (K,), the classes' shares that the learner's probabilities assume.
    scores : see `conformal.conformity_scores`.
    target_std : the root mean square of the training targets' error bars.
    target_range : the least and the greatest number to predict, if either is finite.
    held_out : predictions for training examples. A file does not hold them.
    """

    novelty: Novelty | None = None
    shares: Floats | None = None
    scores: list[Floats] | None = None
    target_std: float | None = None
    target_range: tuple[float, float] | None = None
    held_out: HeldOutPredictions | None = field(default=None, metadata=UNSAVED)

    @classmethod
    def of(
        cls,
        fitted: Learner,
        target: Target,
        novelty: Novelty,
        held: HeldOutPredictions | None,
        seed: int,
    ) -> Self:
        has_intervals = isinstance(target, NumericTarget) and "quantiles" in fitted.gives
        scores = conformal.conformity_scores(held, seed) if held and not has_intervals else None
        record = cls(novelty, scores=scores, held_out=held)
        if isinstance(target, ClassTarget):
            return replace(record, shares=assumed_shares(fitted, target, held))
        assert isinstance(target, NumericTarget)
        ends = target.range if np.isfinite(target.range).any() else None
        return replace(record, target_std=np.sqrt(target.mean(target.std**2)), target_range=ends)

    def after(self, transforms: Sequence[Transform]) -> Self:
        """The record for data that has yet to pass through a pipeline's steps."""
        return replace(self, novelty=self.novelty and replace(self.novelty, prepare=transforms))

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
        if coverage and self.scores:
            conformal.warn_if_too_few(self.scores[0], coverage)

    def _scores(self) -> list[Floats]:
        if self.scores is None:
            raise NotAvailableError(
                f"This model lacks the held-out predictions that a coverage needs. {_RETRAIN}"
            )
        return self.scores
