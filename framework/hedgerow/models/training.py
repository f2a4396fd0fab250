"""What a model keeps of its training data, to judge its own predictions by."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats, ratio
from hedgerow.data.target import ClassTarget, Target, class_index
from hedgerow.errors import InputError, NotAvailableError, under
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.predictions import Predictions
from hedgerow.interfaces.transform import Transform
from hedgerow.models import conformal
from hedgerow.models.novelty import Novelty

_RETRAIN = "Train it again with `hedgerow run`, UncertainClassifier or UncertainRegressor."


@dataclass(frozen=True, eq=False)
class TrainingRecord:
    """Each part is None for a model that lacks it. A file of format 1 lacks all three.

    Attributes
    ----------
    novelty : marks unusual examples.
    shares : (K,), the classes' shares that the learner's probabilities assume.
    scores : see `conformal.held_out_scores`.
    """

    novelty: Novelty | None = None
    shares: Floats | None = None
    scores: list[Floats] | None = None

    @classmethod
    def of(
        cls, fitted: Learner, target: Target, novelty: Novelty, scores: list[Floats] | None
    ) -> Self:
        if not isinstance(target, ClassTarget):
            return cls(novelty, None, scores)
        totals = np.bincount(target.values, fitted._weights(target), len(target.classes))
        return cls(novelty, totals / totals.sum(), scores)

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        novelty = Novelty.from_state(state["novelty"]) if state.get("novelty") else None
        return cls(novelty, state.get("shares"), state.get("scores"))

    def state(self) -> dict[str, Any]:
        return vars(self) | {"novelty": self.novelty and self.novelty.state()}

    def after(self, transforms: Sequence[Transform]) -> Self:
        """The record for data that has yet to pass through a pipeline's steps."""
        return replace(self, novelty=self.novelty and replace(self.novelty, prepare=transforms))

    def reweighted(self, given: Predictions, priors: Any, classes: NDArray[Any]) -> Predictions:
        """The predictions for a population with other shares of the classes, by Bayes' rule."""
        probabilities = given.probabilities
        if self.shares is None:
            raise NotAvailableError(f"This model lacks its classes' shares, for priors. {_RETRAIN}")
        with under("priors"):
            wanted = _shares(priors, classes)
        table = probabilities * ratio(wanted, self.shares)
        table = np.where(table.any(axis=1, keepdims=True), table, wanted)
        table /= table.sum(axis=1, keepdims=True)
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


def _shares(priors: Any, classes: NDArray[Any]) -> Floats:
    if not isinstance(priors, Mapping):
        example = ", ".join(f"{label}: {1 / len(classes):.2g}" for label in classes)
        raise InputError(f"Give each class's share, as in {{{example}}}.")
    shares = np.full(len(classes), np.nan)
    for label, share in priors.items():
        if not isinstance(share, Real) or not 0 <= float(share) < np.inf:
            raise InputError(f"'{label}' has the share {share!r}. Give a number, 0 or more.")
        shares[class_index(classes, label)] = share
    if (absent := np.isnan(shares)).any():
        raise InputError(f"The class '{classes[absent.argmax()]}' has no share. Give every one.")
    if not shares.any():
        raise InputError("Every share is 0. Give some class a share above 0.")
    shares /= shares.sum()
    return shares
