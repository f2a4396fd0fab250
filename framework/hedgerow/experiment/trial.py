"""One training set and one test set, on which models are fitted and measured."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hedgerow.arrays import Ints
from hedgerow.config.schema import ModelConfig
from hedgerow.data.inputs import Inputs
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import NotAvailableError
from hedgerow.experiment.plan import Setting
from hedgerow.plugin.calls import apply_transforms, fit_transforms, take_measure
from hedgerow.plugin.kinds import Transform
from hedgerow.prediction.boundary import Boundary
from hedgerow.prediction.predictor import Predictor
from hedgerow.training.recipe import Training


@dataclass(frozen=True, eq=False)
class Side:
    """Examples after the top-level transforms."""

    data: UncertainData
    labels: Ints


class Trial:
    """Every transform is fitted on the training rows alone, and once for all models that use it."""

    def __init__(self, setting: Setting, train: Ints, test: Ints) -> None:
        self.setting, self.train_rows, self._test_rows = setting, train, test
        examples = setting.examples
        labels = examples.labels[train]
        self._prepare, data = fit_transforms(
            setting.variant.config.prepare, examples.dataset.data[train], labels
        )
        self.train = Side(data, labels)
        self._own: dict[str, tuple[list[Transform], UncertainData]] = {}

    @cached_property
    def test(self) -> Side:
        examples, rows = self.setting.examples, self._test_rows
        data = apply_transforms(self._prepare, examples.dataset.data[rows])
        return Side(data, examples.labels[rows])

    def own_transforms(self, model: ModelConfig) -> tuple[list[Transform], UncertainData]:
        """The model's own transforms, fitted, and the training data after them."""
        key = repr([step.spec() for step in model.prepare])
        if key not in self._own:
            self._own[key] = fit_transforms(model.prepare, self.train.data, self.train.labels)
        return self._own[key]

    def fit(self, model: ModelConfig) -> tuple[Predictor, Training]:
        examples, (own, data) = self.setting.examples, self.own_transforms(model)
        training = model.train(data, examples.classes, self.train.labels)
        predictor = Predictor(
            inputs=Inputs.of(examples.dataset.data),
            layout=examples.dataset.layout,
            prepare=self._prepare,
            boundary=replace(training.boundary, transforms=own),
            recipe=model.recipe(),
            classes=examples.classes,
            status=training.status,
        )
        return predictor, training

    def measure(self, predictor: Predictor | None, labels: Iterable[str]) -> dict[str, float]:
        """The labelled measures; NaN where one is not available. No predictor: the constant."""
        measures = self.setting.variant.config.labelled_measures
        boundary = predictor.boundary if predictor else self.constant()
        predicted: dict[str, Ints] = {}
        values = {}
        for label in labels:
            measure = measures[label]
            side = self.test if measure.data == "test" else self.train
            data = side.data if predictor else side.data.filled(0.0)
            if measure.data not in predicted:
                predicted[measure.data] = (predictor or boundary).labels(data)
            try:
                values[label] = take_measure(
                    measure, boundary, data, side.labels, predicted[measure.data]
                )
            except NotAvailableError:
                values[label] = math.nan
        return values

    def constant(self) -> Boundary:
        """Gives every example the commonest class of the training side."""
        counts = np.bincount(self.train.labels)
        b = np.where(np.arange(len(counts)) == counts.argmax(), 1.0, -1.0)
        b = b[1:] if len(b) == 2 else b
        return Boundary(np.zeros((len(b), self.train.data.shape[1])), b)
