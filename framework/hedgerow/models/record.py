"""What a model keeps of its training data, to judge its own predictions by."""

from collections.abc import Sequence
from dataclasses import field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats
from hedgerow.data.state import UNSAVED, State
from hedgerow.data.target import NumericTarget, Target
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
    held_out : predictions for training examples. A file does not hold them.
    """

    novelty: Novelty | None = None
    shares: Floats | None = None
    scores: list[Floats] | None = None
    target_std: float | None = None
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
        record = cls(novelty, scores=conformal.conformity_scores(held, seed) if held else None)
        if isinstance(target, NumericTarget):
            return replace(record, target_std=np.sqrt(target.mean(target.std**2)), held_out=held)
        return replace(record, shares=assumed_shares(fitted, target, held), held_out=held)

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
        """The predictions for a number, with quantiles from held-out errors if they have none."""
        if given.has("quantiles") or not given.has("values"):
            return given
        return conformal.with_intervals(given, self._scores()[0])

    def interval(self, given: Predictions, coverage: float) -> Floats:
        """The lower and the upper ends of each number's central interval, (2, N)."""
        if not given.has("quantiles"):
            conformal.warn_if_too_few(self._scores()[0], coverage)
        return self.with_intervals(given).quantiles(np.array([1 - coverage, 1 + coverage]) / 2).T

    def _scores(self) -> list[Floats]:
        if self.scores is None:
            raise NotAvailableError(
                f"This model lacks the held-out predictions that a coverage needs. {_RETRAIN}"
            )
        return self.scores
