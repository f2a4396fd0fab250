"""The `calibrated` learner: probabilities, or intervals, for any other."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from hedgerow.arrays import Floats, Ints
from hedgerow.data.target import ClassTarget, Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.predictions import Output, Predictions, placeholder_predictions
from hedgerow.interfaces.transform import Transform
from hedgerow.interfaces.wrapper import Wrapper
from hedgerow.models.conformal import kept_scores, with_intervals
from hedgerow.models.held_out import HeldOutPredictions
from hedgerow.models.pipeline import PipelineLearner
from hedgerow.plugin.declared import param

_LEAST_PROBABILITY = 1e-6
#: Probabilities are made to agree with the labels only if that moves them this little, on average.
_SLIGHT_SHIFT = 0.02
_DISAGREEMENT = (
    "Its label is often not the likeliest class, as happens with `class_weight`, or among several"
    " classes without `multiclass: joint`. Each `p_<class>` is calibrated all the same."
)


class CalibratedLearner(Wrapper):
    """Another learner, with probabilities fitted to its held-out predictions.

    A model with `calibrate: true` is one. If the base has a guarantee, its labels stay as they
    are; otherwise the label is the likeliest class. For a number, it adds intervals from held-out
    errors.
    """

    name = "calibrated"

    base: Learner = param("The learner whose scores, or probabilities, are calibrated.")
    folds: int = param("How many further fits hold examples out.", default=5, ge=2, le=100)

    @property
    def inner(self) -> Learner:
        return self.base

    @property
    def inner_(self) -> Learner:
        return self.base_

    @property
    def gives(self) -> Collection[str]:
        return {*self.base.gives, "probabilities", "quantiles"}

    def absorb(self, transforms: Sequence[Transform]) -> Learner:
        """Transforms are fitted anew in each fold, or `select` would see the held-out labels."""
        if not transforms:
            return self
        return replace(self, base=PipelineLearner(prepare=list(transforms), learner=self.base))

    def sample_predictions(self, data: UncertainData, target: Target) -> Predictions | None:
        sample = self.base.sample_predictions(data, target)
        return sample and placeholder_predictions(target, len(data)).replace(
            **{"scores": None} | vars(sample)
        )

    def fit(self, data: UncertainData, target: Target, seed: int) -> None:
        self.base_ = self.base.fitted(data, target, seed)
        self.summary_, given = self.base_.summary_, self.base_.predictions(data[:1])
        if isinstance(target, ClassTarget):
            outputs: list[Output] = ["probabilities", "scores", "labels"]
            self.reads_ = next(filter(given.has, outputs))
            self.keeps_labels_ = given.has("guarantee")
            self._fit_classes(data, target, seed)
        elif given.has("quantiles"):  # The base's own intervals vary by example, so they are kept.
            self.residuals_, self.held_out_ = None, self.base_.held_out_
        else:
            held = self._held_out(data, target, seed)
            self.residuals_ = kept_scores(held.residuals, seed)
            self.held_out_ = held.scattered(held.predictions.values, len(target))

    def predict(self, data: UncertainData) -> Predictions:
        given = self.base_.predictions(data)
        if self.n_classes_ is None:
            return given if self.residuals_ is None else with_intervals(given, self.residuals_)
        probabilities = self._probabilities(given)
        if self.follows_labels_:
            probabilities = led_by(probabilities, given.labels)
        labels = given.labels if self.keeps_labels_ else None
        return given.replace(probabilities=probabilities, labels=labels)

    def training_weights(self, target: Target) -> Floats:
        return target.weights  # The calibration undoes any weights of the base's own.

    def _fit_classes(self, data: UncertainData, target: ClassTarget, seed: int) -> None:
        held = self._held_out(data, target, seed)
        assert isinstance(held.target, ClassTarget)
        self.slopes_, self.intercepts_ = _fit_scaling(self._evidence(held.predictions), held.target)
        free = self._probabilities(held.predictions)
        agreeing = led_by(free, held.predictions.labels)
        is_slight = np.abs(agreeing - free).sum(axis=1).mean() / 2 <= _SLIGHT_SHIFT
        self.follows_labels_ = self.keeps_labels_ and bool(is_slight)
        self.held_out_ = held.scattered(agreeing if self.follows_labels_ else free, len(target))
        if self.keeps_labels_ and not is_slight:
            advice = f"{self.summary_.advice} {_DISAGREEMENT}".strip()
            self.summary_ = replace(self.summary_, advice=advice)

    def _held_out(self, data: UncertainData, target: Target, seed: int) -> HeldOutPredictions:
        if held := HeldOutPredictions.of(self.base_, data, target, seed, self.folds):
            return held
        raise InputError(
            "There are too few examples or groups to hold any out for `calibrate`. Add some, or"
            " remove it."
        )

    def _evidence(self, given: Predictions) -> Floats:
        """(N, K), centred in each row, on a scale where log odds are about linear."""
        if self.reads_ == "probabilities":
            evidence = np.log(np.maximum(given.probabilities, _LEAST_PROBABILITY))
        elif self.reads_ == "scores":
            evidence = given.scores
        else:
            evidence = np.eye(self.n_classes_ or 0)[given.labels]
        centred: Floats = evidence - evidence.mean(axis=1, keepdims=True)
        return centred

    def _probabilities(self, given: Predictions) -> Floats:
        from scipy.special import softmax

        table: Floats = softmax(self._evidence(given) * self.slopes_ + self.intercepts_, axis=1)
        return table


def _fit_scaling(evidence: Floats, target: ClassTarget) -> tuple[Floats, Floats]:
    """The slopes a >= 0 and intercepts c for which softmax(a e + c) has the least log loss.

    With two classes this is the method of Platt, "Probabilistic outputs for support vector
    machines". His softened targets keep the fit finite when the classes do not overlap.
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    n_classes, weights = evidence.shape[1], target.weights / target.weights.mean()
    doubt = 1 / (target.counts[target.values, None] + 2)
    is_true = target.values[:, None] == np.arange(n_classes)
    truth = is_true if target.probabilities is None else target.probabilities
    wanted = truth * (1 - doubt) + (1 - truth) * doubt / (n_classes - 1)
    scale = float(np.sqrt(np.mean(evidence**2))) or 1.0
    evidence = evidence / scale

    def loss(parameters: Floats) -> tuple[float, Floats]:
        slopes, intercepts = parameters.reshape(2, -1)
        logs = log_softmax(evidence * slopes + intercepts, axis=1)
        errors = weights[:, None] * (np.exp(logs) - wanted)
        apart = slopes - slopes.mean()  # A rare class borrows its slope from the others.
        value = apart @ apart / 2 - weights @ (wanted * logs).sum(axis=1)
        gradient = np.concatenate([(errors * evidence).sum(axis=0) + apart, errors.sum(axis=0)])
        return value / len(target), gradient / len(target)

    bounds = [(0, None)] * n_classes + [(None, None)] * n_classes
    start = np.repeat([1.0, 0.0], n_classes)
    slopes, intercepts = minimize(loss, start, jac=True, bounds=bounds).x.reshape(2, -1)
    return slopes / scale, intercepts


def led_by(table: Floats, labels: Ints) -> Floats:
    """The nearest probabilities in which each row's label leads.

    The label and the classes above it share their probability equally, as in isotonic regression.
    """
    is_label = np.arange(table.shape[1]) == labels[:, None]
    label_first = np.argsort(np.where(is_label, -np.inf, -table), axis=1)
    totals = np.take_along_axis(table, label_first, axis=1).cumsum(axis=1)
    level = (totals / np.arange(1, table.shape[1] + 1)).max(axis=1, keepdims=True)
    pooled: Floats = np.where(is_label, np.nextafter(level, 1), np.minimum(table, level))
    return pooled
