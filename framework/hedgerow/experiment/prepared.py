"""One training set and one test set, on which models are fitted and measured."""

import math
from collections.abc import Iterable
from functools import cached_property

from hedgerow.arrays import Ints
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import NotAvailableError
from hedgerow.experiment.predicted import Predicted
from hedgerow.experiment.study import Study
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.measure import score
from hedgerow.interfaces.transform import apply_transforms
from hedgerow.models.model import Model
from hedgerow.models.training import Training


class PreparedSplit:
    """The top-level transforms are fitted on the training rows alone, and once for all models.

    An inner split is one of tuning's. It lies within a training side, and so is never degraded.
    A split without test rows is the final fit, whose model is saved.
    """

    def __init__(self, study: Study, train: Ints, test: Ints, is_inner: bool = False) -> None:
        self.study, self.train_rows, self.test_rows = study, train, test
        data, layout = study.dataset.data, study.dataset.layout
        self.training = Training(data[train], study.target[train], study.config.prepare, layout)
        self.test_data = (data if is_inner else study.test_data)[test]
        self.test_target = study.target[test]

    @cached_property
    def test_prepared(self) -> UncertainData:
        return apply_transforms(self.training.prepare, self.test_data)

    @property
    def feature_names(self) -> tuple[str, ...]:
        """Of the prepared features. Those without names keep the numbers that they had before."""
        data = self.study.dataset.data[:1]
        names = data.feature_names or tuple(f"x{j}" for j in range(data.shape[1]))
        mapped = apply_transforms(self.training.prepare, data._with(feature_names=names))
        return mapped.feature_names or tuple(f"x{j}" for j in range(mapped.shape[1]))

    def fit(self, learner: Learner) -> Model:
        is_saved = not len(self.test_rows) and learner.saves
        return self.training.fit(learner, self.study.config.seed, hold_out=is_saved)

    def predicted(self, model: Model, side: str = "test") -> Predicted:
        if side == "test":
            return Predicted.of(model, self.test_data, self.test_prepared, self.test_target)
        return Predicted.of(model, self.training.data, self.training.prepared, self.training.target)

    def measure(
        self, model: Model, labels: Iterable[str], tested: Predicted | None = None
    ) -> tuple[dict[str, float], dict[str, str]]:
        """The labelled measures, NaN where not available; and the reason for each of those.

        `tested` is the test side, if it has been predicted already.
        """
        sides = {"test": tested} if tested else {}
        values, reasons = {}, {}
        for label in labels:
            measure = self.study.measures[label]
            if measure.data not in sides:
                sides[measure.data] = self.predicted(model, measure.data)
            try:
                values[label] = score(measure, *sides[measure.data])
            except NotAvailableError as error:
                values[label], reasons[label] = math.nan, str(error)
        return values, reasons
