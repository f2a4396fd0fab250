"""The methods of `Model` that are about a whole new table. `hedgerow.shift` has the statistics."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hedgerow.arrays import Floats
from hedgerow.data.annotated import column_names
from hedgerow.data.inputs import Inputs
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import DataWarning, InputError, suggest
from hedgerow.models.explain import checked_coverage
from hedgerow.models.record import TrainingRecord
from hedgerow.shift.assessment import Assessment
from hedgerow.shift.comparison import TableComparison
from hedgerow.shift.corrections import fingerprint_of
from hedgerow.shift.estimating import Evidence, estimates_frame
from hedgerow.shift.labels import LabelledSample, Labels
from hedgerow.shift.marginals import Marginals
from hedgerow.shift.sampling import draw_sample, require_drawn
from hedgerow.shift.tally import Tally, group_keys


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NewTableMethods(ABC):
    """Comparing a table with the training table, sampling it, adapting to it and counting in it."""

    inputs: Inputs
    classes_: NDArray[Any] | None
    training: TrainingRecord = field(default_factory=TrainingRecord)

    @property
    def can_compare(self) -> bool:
        """Whether the model has the summary of its training rows that `compare` and others need."""
        return self.training.profile is not None

    def compare(self, X: Any) -> TableComparison:
        """Say whether a table is like the training table, and what moved if it is not.

        Parameters
        ----------
        X : N examples, or their `tally`.

        Returns
        -------
        The comparison. Its `verdict` is "like", "shares" or "different"; print it for a summary.
        """
        profile = self.training.required_profile()
        tally = X if isinstance(X, Tally) else Tally.for_comparing(profile.locate(self._read(X)[0]))
        return self._comparison(tally.total.marginals)

    def sample(self, X: Any, size: int = 100, random_state: Any = None) -> Any:
        """Draw rows to label, for `estimate` and `adapt`. Doubtful rows are the likelier.

        Parameters
        ----------
        X : N examples.
        size : how many to draw.
        random_state : a seed, or a NumPy generator.

        Returns
        -------
        A DataFrame with each drawn `row`, as its position in X, and its `chance` of being drawn.
        """
        return draw_sample(self.doubt(X), size, random_state)

    def estimate(
        self,
        X: Any,
        labels: Any = None,
        *,
        coverage: float = 0.9,
        by: Any = None,
        bins: ArrayLike | None = None,
    ) -> Any:
        """Estimate each class's share of a table, or the mean of its number.

        Parameters
        ----------
        X : N examples.
        labels : the DataFrame from `sample`, in any order, with a column `truth`. Leave a label
            blank if it is not known. A number may be a limit, written as "<0.5" or marked -1 or +1
            in a column `limit`. Without labels, only a table like the training table, or one that
            differs in its classes' shares alone, gets intervals.
        coverage : how often an interval has the truth.
        by : a column's name, or a value for each example. Each value gets its own estimates.
        bins : for a number, the edges of a histogram whose shares are estimated too.

        Returns
        -------
        A DataFrame of `quantity`, `estimate`, `lower`, `upper` and `basis`, which says what those
        rest on. With labels, the quantity `error` is the model's on these rows: the share of wrong
        labels, or the mean absolute error.
        """
        checked_coverage(coverage)
        data, groups = self._read(X)[0], _groups(X, by)
        assessed = self._assessed(data)
        tally, keys = Tally.of(assessed, groups, bins), group_keys(groups, len(data))
        evidence = None
        if labels is not None:
            sample = LabelledSample.read(labels, len(data), self.classes_)
            evidence = self._evidence(tally, sample, data[sample.rows], keys[sample.rows], True)
        frame = self._estimates(tally, evidence, coverage)
        self._warn_of_units(tally)
        if groups is not None:  # A tally holds the groups as text.
            originals = dict(zip(keys, groups, strict=True))
            frame[frame.columns[0]] = [originals[key] for key in frame.iloc[:, 0]]
        return frame

    def adapt(self, X: Any, y: Any, *, y_limits: Any = None, chance: Any = None) -> Self:
        """Correct the model for a new table, by the labels of some of its rows.

        The correction is as large as the labels show that it must be, so it does next to nothing
        on a table like the training table. The new model has probabilities or intervals, even if
        this one has none, and it has no guarantees.

        Parameters
        ----------
        X : n examples, drawn at random from the table, as by `sample`. About 100 are enough.
        y : (n,), their labels or numbers, in any form that `estimate` takes.
        y_limits : (n,), -1 where the truth is below y, +1 where it is above, and else 0.
        chance : (n,), each row's chance of being drawn. Default: the same for all.

        Returns
        -------
        A new model. This one does not change.
        """
        self.training.required_profile()
        data, labels = self._read(X)[0], Labels.read(y, y_limits, self.classes_)
        chances = np.ones(len(data)) if chance is None else np.asarray(chance, dtype=float)
        if len(labels) != len(data):
            raise InputError(f"y has {len(labels)} values; give one for each of {len(data)} rows.")
        if chances.shape != (len(data),) or not (chances > 0).all():
            raise InputError(f"Give a number above 0 for each of {len(data)} rows.", ("chance",))
        if blanks := labels.blank.sum():
            message = f"{blanks:,} of the {len(data):,} rows have no label. The others are used."
            warnings.warn(message, DataWarning, stacklevel=2)
        known = np.flatnonzero(~labels.blank)
        assessed = self._assessed(data[known])
        training = self.training.adapted(assessed, labels[known], 1 / chances[known])
        return replace(self, training=training)

    def doubt(self, X: Any) -> Floats:
        """Give the doubt by which `sample` draws: the predicted standard deviation, or a proxy.

        Parameters
        ----------
        X : N examples.

        Returns
        -------
        An array of shape (N,).
        """
        return self._assessed(self._read(X)[0]).doubt

    def tally(self, X: Any, by: Any = None, bins: ArrayLike | None = None) -> Tally:
        """Sum up one block of a table that is too large to hold. Add the blocks' tallies with `+`.

        Parameters
        ----------
        X : N examples.
        by, bins : as for `estimate`, and the same for every block.

        Returns
        -------
        A small object, for `compare` and `estimate_from`.
        """
        return Tally.of(self._assessed(self._read(X)[0]), _groups(X, by), bins)

    def estimate_from(
        self,
        tally: Tally,
        labels: Any = None,
        examples: Any = None,
        *,
        by: Any = None,
        coverage: float = 0.9,
        check_chances: bool = True,
    ) -> Any:
        """Do what `estimate` does, from a table's `tally`.

        Parameters
        ----------
        tally : of the whole table.
        labels, coverage : as for `estimate`.
        examples : the labelled rows, in the order of `labels`.
        by : their groups, if the tally has groups. Default: the column of that name in `examples`.
        check_chances : whether to refuse chances that this model would not have given those rows.
            Turn it off for a sample that another model drew.

        Returns
        -------
        The DataFrame that `estimate` returns, with any groups as text.
        """
        checked_coverage(coverage)
        if labels is None:
            return self._estimates(tally, None, coverage)
        sample = LabelledSample.read(labels, tally.rows, self.classes_)
        if examples is None or len(data := self._read(examples)[0]) != len(sample.rows):
            raise InputError("Give one example for each label, in their order.", ("examples",))
        groups = None if tally.by is None else _groups(examples, tally.by if by is None else by)
        evidence = self._evidence(tally, sample, data, group_keys(groups, len(data)), check_chances)
        return self._estimates(tally, evidence, coverage)

    @abstractmethod
    def _read(self, X: Any) -> tuple[UncertainData, Any]:
        """The examples in X, and their ids as a named Series if it has any."""

    @abstractmethod
    def _assessed(self, data: UncertainData) -> Assessment:
        """Raises `NotAvailableError` if the model has no summary of its training rows."""

    def _comparison(self, table: Marginals) -> TableComparison:
        classes = () if self.classes_ is None else self.classes_.tolist()
        profile, is_adapted = self.training.required_profile(), bool(self.training.corrections)
        names = profile.feature_names or [f"x{j}" for j in range(profile.coordinates.n_features)]
        return TableComparison(profile, table, names, classes, is_adapted)

    def _warn_of_units(self, tally: Tally) -> None:
        if tally.rows and (notes := self.compare(tally).notes):
            warnings.warn(" ".join(notes), DataWarning, stacklevel=3)

    def _evidence(
        self, tally: Tally, sample: LabelledSample, data: UncertainData, groups: Any, check: bool
    ) -> Evidence:
        rows, training = self._assessed(data), self.training
        if check:
            mean = tally.total.doubt / tally.rows
            require_drawn(sample, rows.doubt, tally.rows, mean, tally.greatest_doubt)
        fingerprint = fingerprint_of(rows.at[np.flatnonzero(~sample.labels.blank)])
        is_known = any(step.fingerprint == fingerprint for step in training.corrections)
        return Evidence(sample, rows, groups, tally.bins, is_known)

    def _estimates(self, tally: Tally, evidence: Evidence | None, coverage: float) -> Any:
        record = self.training
        profile = record.required_profile()
        return estimates_frame(
            tally, profile, record.misses, self.classes_, evidence, coverage, record.range
        )


def _groups(X: Any, by: Any) -> Any:
    import pandas as pd

    if not isinstance(by, str):
        return by
    if by not in (columns := column_names(X)):
        cure = suggest(by, map(str, columns)) if columns else "Give a group for each example."
        raise InputError(f"The table has no column '{by}'. {cure}", ("by",))
    return pd.Series(np.asarray(X[by]), name=by)
