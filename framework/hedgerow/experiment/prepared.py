"""One training set and one test set, on which models are fitted and measured."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from hedgerow.arrays import Ints
from hedgerow.data.inputs import Inputs
from hedgerow.data.target import Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import NotAvailableError
from hedgerow.experiment.predicted import Predicted
from hedgerow.experiment.study import Study
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.measure import take_measure
from hedgerow.interfaces.transform import apply_transforms, fit_transforms
from hedgerow.models.conformal import held_out_scores
from hedgerow.models.model import Model
from hedgerow.models.novelty import Novelty
from hedgerow.models.training import TrainingRecord


class Side(NamedTuple):
    """Examples after the top-level transforms."""

    data: UncertainData
    target: Target


class PreparedSplit:
    """The top-level transforms are fitted on the training rows alone, and once for all models.

    An inner split is one of tuning's. It lies within a training side, and so is never degraded.
    """

    def __init__(self, study: Study, train: Ints, test: Ints, is_inner: bool = False) -> None:
        self.study, self.train_rows, self.test_rows = study, train, test
        self._tested = study.dataset.data if is_inner else study.test_data
        target = study.target[train]
        self._prepare, data = fit_transforms(
            study.config.prepare, study.dataset.data[train], target.strata
        )
        self.train = Side(data, target)

    @cached_property
    def test(self) -> Side:
        data = apply_transforms(self._prepare, self._tested[self.test_rows])
        return Side(data, self.study.target[self.test_rows])

    def fit(self, learner: Learner) -> Learner:
        return learner.fitted(*self.train, self.study.config.seed)

    def model(self, fitted: Learner) -> Model:
        """A fitted learner, with all that it needs to read the study's table. It may cost fits."""
        dataset = self.study.dataset
        scores = held_out_scores(fitted, *self.train, self.study.config.seed)
        novelty = Novelty.of(dataset.data[self.train_rows])
        return Model(
            inputs=Inputs.of(dataset.data, dataset.layout),
            prepare=self._prepare,
            learner=fitted,
            classes_=getattr(self.study.target, "classes", None),
            training=TrainingRecord.of(fitted, self.train.target, novelty, scores),
        )

    @property
    def feature_names(self) -> tuple[str, ...]:
        """Of the prepared features. Those without names keep the numbers that they had before."""
        data = self.study.dataset.data[:1]
        names = data.feature_names or tuple(f"x{j}" for j in range(data.shape[1]))
        mapped = apply_transforms(self._prepare, data._with(feature_names=names))
        return mapped.feature_names or tuple(f"x{j}" for j in range(mapped.shape[1]))

    def predicted(self, fitted: Learner, side: str = "test") -> Predicted:
        data, target = self.test if side == "test" else self.train
        if fitted.role == "constant":  # Its floor must not depend on a model to fill the gaps.
            data = data.filled(0.0)
        return Predicted.of(fitted, data, target)

    def measure(
        self, fitted: Learner, labels: Iterable[str], tested: Predicted | None = None
    ) -> tuple[dict[str, float], dict[str, str]]:
        """The labelled measures, NaN where not available; and the reason for each of those.

        `tested` is the test side, if it has been predicted already.
        """
        sides = {"test": tested} if tested else {}
        values, reasons = {}, {}
        for label in labels:
            measure = self.study.measures[label]
            if measure.data not in sides:
                sides[measure.data] = self.predicted(fitted, measure.data)
            side = sides[measure.data]
            try:
                values[label] = take_measure(measure, side.predictions, side.data, side.target)
            except NotAvailableError as error:
                values[label], reasons[label] = math.nan, str(error)
        return values, reasons
