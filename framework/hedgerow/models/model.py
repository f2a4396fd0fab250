"""`Model`: a fitted learner, with all that it needs to go from a table to predictions."""

import copy
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hedgerow.arrays import Floats
from hedgerow.data.annotated import column_names
from hedgerow.data.checks import as_floats
from hedgerow.data.target import Target
from hedgerow.data.target.arguments import class_target, numeric_target
from hedgerow.data.uncertain import UncertainData, as_data
from hedgerow.errors import CollapsedModelWarning, DataWarning, InputError
from hedgerow.files import write_atomically
from hedgerow.interfaces.distributions import density
from hedgerow.interfaces.learner import Learner
from hedgerow.interfaces.measure import Measure, score
from hedgerow.interfaces.predictions import Predictions
from hedgerow.interfaces.transform import Transform, apply_transforms
from hedgerow.interfaces.unwrapping import model_in
from hedgerow.models import explain
from hedgerow.models.effects import effects_table
from hedgerow.models.layouts import layout_from, layout_of, with_table_columns
from hedgerow.models.new_table import NewTableMethods
from hedgerow.models.pipeline import PipelineLearner
from hedgerow.models.remeasure import expected_gains, new_error_bars
from hedgerow.models.storage import dump_parts, parse_parts, reading
from hedgerow.plugin.declared import plain
from hedgerow.plugin.validation import build
from hedgerow.shift.assessment import Assessment
from hedgerow.shift.tally import Tally


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(NewTableMethods):
    """A fitted model with its transforms, as `hedgerow run` saves it.

    Get one from `Model.load` or `Model.of`. In every method, X is `UncertainData`, a plain array,
    or a DataFrame with the columns of the table that the model was trained on, in any order.

    Attributes
    ----------
    classes_ : (K,), the labels. Of two, the second is the positive class. None for a number.
    learner : the fitted learner.
    prepare : the fitted transforms before it. Uncertainty sets are built on their output.
    """

    prepare: Sequence[Transform] = ()
    learner: Learner

    @classmethod
    def of(cls, fitted: Any) -> "Model":
        """Copy the model out of a fitted estimator. Fitting that again leaves the copy alone.

        Parameters
        ----------
        fitted : one of Hedgerow's estimators, or a pipeline or search that ends in one.

        Returns
        -------
        The model.
        """
        return copy.deepcopy(fitted if isinstance(fitted, Model) else model_in(fitted))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a saved model. No code from the file is run.

        Parameters
        ----------
        path : a file that `save` or `hedgerow run` wrote, in this release or an earlier one.

        Returns
        -------
        The model.
        """
        with reading(Path(path)) as content:
            model = cls.from_json(content)
        if model.learner.summary_.status == "collapsed":
            message = f"The model {path} collapsed in training, so its labels may ignore the data."
            warnings.warn(f"{message} Choose another.", CollapsedModelWarning, stacklevel=2)
        model._warn_if_unconverged()
        return model

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON, for `Model.load` and `hedgerow predict`.

        Parameters
        ----------
        path : the file to write.
        """
        write_atomically(Path(path), self.to_json())

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Rebuild a model from the content of its file.

        Parameters
        ----------
        text : what `to_json` returned.

        Returns
        -------
        The model.
        """
        parts = parse_parts(text)
        return cls(
            inputs=replace(parts["inputs"], layout=layout_from(parts["layout"])),
            prepare=parts["prepare"],
            learner=parts["learner"],
            classes_=None if parts["classes"] is None else np.array(parts["classes"]),
            training=parts["training"],
        )

    def to_json(self) -> str:
        """Return the text that `save` writes."""
        return dump_parts(
            {
                "classes": None if self.classes_ is None else _json_labels(self.classes_),
                "inputs": self.inputs,
                "layout": self.inputs.layout and self.inputs.layout.spec(),
                "prepare": list(self.prepare),
                "learner": self.learner,
                "training": replace(self.training, summary=self.training.profile),
            }
        )

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict each example's label or number.

        Parameters
        ----------
        X : N examples.

        Returns
        -------
        An array of shape (N,).
        """
        predictions = self._point_predictions(X)
        return predictions.values if self.classes_ is None else self.classes_[predictions.labels]

    def decision_function(self, X: Any) -> Floats:
        """Score each example's mean, for a learner that has scores.

        Parameters
        ----------
        X : N examples.

        Returns
        -------
        The positive class's scores, (N,), for two classes; else those of every class, (N, K).
        """
        return explain.decision_values(self._point_predictions(X).scores)

    def predict_proba(self, X: Any) -> Floats:
        """Give each class's probability, for a learner that has probabilities.

        Parameters
        ----------
        X : N examples.

        Returns
        -------
        An array of shape (N, K), in the order of `classes_`.
        """
        return self.predictions(X).probabilities

    def predict_quantiles(self, X: Any, levels: ArrayLike) -> Floats:
        """Give quantiles of each example's number.

        Parameters
        ----------
        X : N examples.
        levels : Q numbers between 0 and 1, such as [0.05, 0.95].

        Returns
        -------
        An array of shape (N, Q).
        """
        given = self.predictions(X)
        self.training.require_intervals(given)
        return given.quantiles(explain.checked_levels(levels))

    def predict_density(self, X: Any, grid: ArrayLike) -> Floats:
        """Give the probability density of each example's number.

        Parameters
        ----------
        X : N examples.
        grid : G rising values.

        Returns
        -------
        An array of shape (N, G). Over a fine and wide enough grid, each row integrates to 1.
        """
        points, given = np.atleast_1d(as_floats(grid, "grid")), self.predictions(X)
        if points.ndim != 1 or not (np.isfinite(points).all() and (np.diff(points) > 0).all()):
            raise InputError("Give a grid of rising numbers, such as `np.linspace(0, 3, 301)`.")
        self.training.require_intervals(given)
        return density(given.quantiles, points, self.training.range)

    def explain(
        self,
        X: Any,
        uncertainty: Any = None,
        *,
        coverage: float | None = None,
        priors: Mapping[Any, float] | None = None,
        quantiles: ArrayLike | None = None,
    ) -> Any:
        """Predict each example, and say how far to trust the prediction.

        Parameters
        ----------
        X : N examples.
        uncertainty : the uncertainty model whose sets the guarantees are over, given like any
            plugin. Default: the data's own sets.
        coverage : between 0 and 1. For classes, it adds `label_set`, which has the true class this
            often. For numbers, it is how often `lower` to `upper` has the truth (default 0.9).
        priors : each class's share among these examples, by label. The probabilities are reweighted
            to those shares, and `label` is the likeliest class. It has no guarantee.
        quantiles : for numbers, levels between 0 and 1. Each adds a column, such as `q_0.16`.

        Returns
        -------
        A DataFrame of N rows, with the index of X, and those of these columns that the model can
        fill. For classes: `label`; `score`, of the positive class or, among more than two, of the
        label; `score_min` and `score_max` over the example's set; whether the label `holds` over
        all of it; `flip_risk`, the chance that noise changes the label; `risk_kind`, which says
        what kind of chance that is; the label's `probability`; and `p_<class>` for each class. For
        numbers: `value`, which is the mean; `lower`, `upper`, `median` and `mode`; and `value_min`
        and `value_max` over the example's set.
        For both: `reach`, the distance from the training rows, which is above 1 for a tenth of
        like examples; and `unusual`, which is true for a hundredth. A far example has no guarantee.
        A model that did not converge leaves `holds` and `flip_risk` blank, and adds `warning`.
        """
        frame, tally = self.explain_with_tally(X, uncertainty, coverage, priors, quantiles)
        if tally:
            self._warn_of_units(tally)
        return frame

    def explain_with_tally(
        self,
        X: Any,
        uncertainty: Any = None,
        coverage: float | None = None,
        priors: Mapping[Any, float] | None = None,
        quantiles: ArrayLike | None = None,
    ) -> tuple[Any, Tally | None]:
        """Explain one block of a large table, and sum it up for `compare` in the same pass.

        Parameters
        ----------
        X, uncertainty, coverage, priors, quantiles : as for `explain`.

        Returns
        -------
        What `explain` returns; and a tally that serves `compare`, or None unless `can_compare`.
        """
        import pandas as pd

        options = explain.Options.of(uncertainty, coverage, priors, quantiles)
        data, ids = self._read(X)
        own = self._own_predictions(apply_transforms(self.prepare, data))
        rows = self.training.assessed(own, data) if self.can_compare else None
        columns = explain.columns_of(rows or own, self.classes_, self.training, options)
        if rows:
            columns |= {"reach": rows.at.reach, "unusual": rows.at.unusual}
        elif self.training.novelty:
            columns["unusual"] = self.training.novelty.unusual(data)
        if self.learner.summary_.status == "unconverged":
            columns = explain.without_guarantees(columns)
        frame = explain.with_index(explain.with_ids(pd.DataFrame(columns), ids), X)
        return frame, Tally.for_comparing(rows.at) if rows else None

    def remeasure(self, X: Any, std: Any) -> Any:
        """Say what measuring each cell again is expected to gain.

        Parameters
        ----------
        X : N examples.
        std : the error bars that a new measurement would have: a mapping from the features that
            can be measured, such as {"u": 0.02}; or a number, or an array of shape (d,) or (N, d).

        Returns
        -------
        A DataFrame with the index of X and a column for each feature: the expected fall in the log
        loss, or for a number in the CRPS. It is NaN for a feature that `std` leaves out.
        """
        import pandas as pd

        data, names = self._read(X)[0], self.inputs.names
        errors = new_error_bars(std, names, len(data))
        gains = expected_gains(self._point_predictions, data, errors, self.training.profile)
        return explain.with_index(pd.DataFrame(gains, columns=names), X)

    def effects(self, coverage: float = 0.95) -> Any:
        """Give each true feature's effect on the target, for a learner that estimates them.

        Parameters
        ----------
        coverage : how often each interval is to hold the truth.

        Returns
        -------
        A DataFrame indexed by feature and `intercept`, in the units from before any scaling. It has
        the `estimate`, its `std_error`, and `lower` and `upper`, which are infinite for an effect
        that cannot be known; `naive`, `naive_lower` and `naive_upper`, which ignore the errors; the
        feature's `reliability`; and a `note`. For a number, the intercept's row has the intrinsic
        `scatter`, with `scatter_lower` and `scatter_upper`. For classes, there are rows for each
        `class` `against` the first. Their estimates are log odds, beside `odds_ratio`,
        `odds_lower` and `odds_upper`.
        """
        return effects_table(self, coverage)

    def predictions(self, X: Any) -> Predictions:
        """Give every output that the model has. The other methods read these.

        Parameters
        ----------
        X : N examples.

        Returns
        -------
        The predictions, with labels as indices into `classes_`.
        """
        data = self._read(X)[0]
        return self._predict(data, apply_transforms(self.prepare, data))

    def error(self, measure: Any, X: Any, y: Any, **about_y: Any) -> float:
        """Take a measure on examples whose truth is known, as a run does.

        Parameters
        ----------
        measure : a measure, given like any plugin.
        X : N examples.
        y : (N,), their labels or numbers; or a `Target`, which has its own weights and errors.
        **about_y : `sample_weight`, `y_std`, `y_minus`, `y_plus` and `y_limits`, as an estimator's
            `fit` takes them, or `y_proba`. By default they come from a table X that has the columns
            of the training table. Without errors, y has those of the training targets, on average.

        Returns
        -------
        The measure's value.
        """
        data = self._read(X)[0]
        prepared = apply_transforms(self.prepare, data)
        given, built = self._predict(data, prepared), build(Measure, measure)
        needs_errors = given.of_true_target and built.reads != ("values",)
        target = self._target(X, y, about_y, needs_errors)
        if len(target) != len(data):
            raise InputError(f"y has {len(target)} values; give one for each of {len(data)} rows.")
        return score(built, given, prepared, target)

    def can_predict(self, data: UncertainData) -> bool:
        """Say whether the model copes with the missing values of some examples.

        Parameters
        ----------
        data : N examples.

        Returns
        -------
        False if `predict` would refuse them.
        """
        return self.learner.can_predict(apply_transforms(self.prepare, data))

    def _after(self, transforms: Sequence[Transform]) -> Self:
        """The model behind a pipeline's steps. Those from the first estimate on are its own."""
        if not transforms:
            return self
        first = next((i for i, step in enumerate(transforms) if step.estimates), len(transforms))
        shared, own = transforms[:first], transforms[first:]
        learner = PipelineLearner.of_fitted(own, self.learner) if own else self.learner
        inputs, training = transforms[0].inputs_, self.training.after(transforms)
        return replace(self, inputs=inputs, prepare=shared, learner=learner, training=training)

    def _warn_if_unconverged(self) -> None:
        if self.learner.summary_.status == "unconverged":
            from sklearn.exceptions import ConvergenceWarning

            message = (
                "The model did not converge in training, so its predictions may be far from the"
                " best, or ignore the data. Train it again, with `standardize` if it had none."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=1)  # From one place, so once.

    def _predict(self, data: UncertainData, prepared: UncertainData) -> Predictions:
        """What measures read, for examples that are at hand both before and after `prepare`."""
        own = self._own_predictions(prepared)
        is_doubted = own.has("probabilities") or own.has("quantiles") or self.training.corrections
        return (
            self.training.assessed(own, data).measured if is_doubted and self.can_compare else own
        )

    def _assessed(self, data: UncertainData) -> Assessment:
        self.training.required_profile()
        own = self._own_predictions(apply_transforms(self.prepare, data))
        return self.training.assessed(own, data)

    def _own_predictions(self, prepared: UncertainData) -> Predictions:
        """The learner's, without the doubt and the corrections that the model adds."""
        given = self.training.with_intervals(self.learner.predictions(prepared))
        return self.training.within_range(given)

    def _point_predictions(self, X: Any) -> Predictions:
        """For labels, values and scores. Doubt changes none of those, so its cost is spared."""
        if self.training.corrections:
            return self.predictions(X)
        return self._own_predictions(apply_transforms(self.prepare, self._read(X)[0]))

    def _read(self, X: Any) -> tuple[UncertainData, Any]:
        """The examples in X, and their ids as a named Series if it has any."""
        self._warn_if_unconverged()
        columns = column_names(X)
        if any(isinstance(name, str) for name in columns):
            data, ids = layout_of(self.inputs, columns).examples(X)
        else:
            data, ids = as_data(X), None
        self.inputs.require(data)
        return self.inputs.checked_errors(data, not self.learner.predicts_from_values), ids

    def _target(self, X: Any, y: Any, about_y: dict[str, Any], needs_errors: bool) -> Target:
        if isinstance(y, Target):
            return y
        y, about_y = with_table_columns(self.inputs, X, y, about_y)
        if self.classes_ is not None:
            return class_target(y, classes=self.classes_, **about_y)
        has_errors = any(about_y.get(name) is not None for name in ("y_std", "y_minus"))
        if needs_errors and not has_errors and (std := self.training.target_std):
            message = (
                f"y is taken to have errors of {std:.3g}, as the training targets had on average."
                " Pass its own as `y_std`, or 0 if it is exact."
            )
            warnings.warn(message, DataWarning, stacklevel=3)
            about_y = about_y | {"y_std": std}
        return numeric_target(y, **about_y)


def _json_labels(classes: NDArray[Any]) -> list[Any]:
    """The classes; as text if JSON has no such type, as with dates."""
    labels = plain(classes.astype(str) if classes.dtype.kind in "Mm" else classes.tolist())
    return [label if isinstance(label, str | int | float) else str(label) for label in labels]
