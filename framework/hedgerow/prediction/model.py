"""`Model`: the public face of a fitted model."""

from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Floats
from hedgerow.errors import InputError
from hedgerow.files import write_atomically
from hedgerow.plugin.calls import take_measure
from hedgerow.plugin.kinds import ErrorMeasure, UncertaintyModel
from hedgerow.plugin.validation import build
from hedgerow.prediction.guarantees import guarantees, with_ids
from hedgerow.prediction.predictor import Predictor
from hedgerow.prediction.storage import dump_predictor, load_predictor


class Model:
    """A fitted model with its transforms, as `hedgerow run` saves it.

    Get one from `Model.load` or `Model.of`. X is `UncertainData`, a plain array, or a DataFrame
    with the columns of the table that the model was trained on, in any order.
    """

    def __init__(self, _predictor: Predictor) -> None:
        self._predictor = _predictor

    @classmethod
    def of(cls, fitted: Any) -> Self:
        """The model in a fitted `RobustSVC`, or in a pipeline or search that ends in one."""
        from hedgerow.prediction.pipelines import predictor_in

        return cls(fitted._predictor if isinstance(fitted, Model) else predictor_in(fitted))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a saved model. No code from the file is run."""
        return cls(load_predictor(Path(path)))

    def save(self, path: str | PathLike[str]) -> None:
        write_atomically(Path(path), dump_predictor(self._predictor))

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels. Of two, the second is the positive class."""
        return self._predictor.classes

    def predict(self, X: Any) -> NDArray[Any]:
        data, _ = self._predictor.examples(X)
        return self.classes_[self._predictor.labels(data)]

    def decision_function(self, X: Any) -> Floats:
        """The score of each mean: (N,) for two classes, else (N, K)."""
        data, _ = self._predictor.examples(X)
        scores = self._predictor.boundary.scores(data)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability, (N, K), if the loss has them."""
        data, _ = self._predictor.examples(X)
        return self._predictor.probabilities(data)

    def explain(self, X: Any, uncertainty: Any = None) -> Any:
        """A DataFrame that gives each example's label, and how far to trust it.

        Columns: `label`; `score`, of the positive class or, among more than two, of the label;
        `score_min` and `score_max` over the example's set; whether the label `holds` over all of
        it; `flip_risk`, the chance that noise changes the label, and `risk_kind`, which says what
        kind of probability that is. The sets are the data's own, unless `uncertainty` names others.
        """
        import pandas as pd

        model = None if uncertainty is None else build(UncertaintyModel, uncertainty)
        data, ids = self._predictor.examples(X)
        return with_ids(pd.DataFrame(guarantees(self._predictor, data, model)), ids)

    def error(self, measure: Any, X: Any, y: Any) -> float:
        """An error measure, given like any plugin, on labelled examples."""
        predictor, given = self._predictor, np.asarray(y).tolist()
        data, _ = predictor.examples(X)
        classes = self.classes_.tolist()
        if len(given) != len(data) or not set(given) <= set(classes):
            raise InputError(f"Give one label for each of {len(data)} rows, from {classes}.")
        truth = np.array([classes.index(label) for label in given])
        built = build(ErrorMeasure, measure)
        return take_measure(built, predictor.boundary, data, truth, predictor.labels(data))
