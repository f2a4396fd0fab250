"""`TableComparison`: how a table differs from the training table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from hedgerow.errors import InputError, suggest
from hedgerow.shift.marginals import EDGES, Marginals
from hedgerow.shift.profile import Profile
from hedgerow.shift.units import column_notes, unit_factors
from hedgerow.shift.verdicts import FEW_ROWS, Judgement, Verdict, judge

_MOST_NAMED = 3
_ADVICE = {
    "like": "Expect the errors, probabilities and intervals that were measured in training.",
    "shares": "Its probabilities are off until you give those shares as `priors`.",
    "different": (
        "Expect larger errors than were measured in training. Label a `sample` of its rows to"
        " measure them, and to `adapt` the model."
    ),
}


@dataclass(frozen=True, eq=False, repr=False)
class TableComparison:
    """How a table differs from a model's training table. `Model.compare` makes one.

    Attributes
    ----------
    verdict : "like" if chance explains the differences; "shares" if other shares of the same
        classes do; else "different".
    rows : how many examples the table has.
    has_few_rows : whether they are so few that "like" may only be for want of evidence.
    beyond : the share of them with a reach above 1. In a like table it is 0.1 or less.
    unusual : the share of them that are marked `unusual`. In a like table it is about 0.01.
    shares : if the verdict is "shares", those that account for the table, by class; else None.
    finding : how the table compares, in a sentence.
    summary : that, and then how far to trust its predictions.
    notes : a sentence for each column that may be in another unit.
    features : a DataFrame by feature, the most moved first. `training` and `table` are typical
        values, and `shift` is their difference in units of the training values' spread.
        `error_ratio` is the table's typical error bar over the training table's.
        `missing_training` and `missing_table` are shares of gaps. `values_moved` and
        `errors_moved` say whether a difference is beyond chance. `unit_factor` is the factor
        between the units, where they seem to differ.
    """

    _profile: Profile
    _table: Marginals
    _names: Sequence[str]
    _classes: Sequence[Any] = field(default=())
    _is_adapted: bool = False

    @property
    def verdict(self) -> Verdict:
        return self._judgement.verdict

    @property
    def rows(self) -> int:
        return self._table.rows

    @property
    def beyond(self) -> float:
        return float(self._table.outliers[0] / self.rows)

    @property
    def unusual(self) -> float:
        return float(self._table.outliers[1] / self.rows)

    @property
    def shares(self) -> dict[Any, float] | None:
        shares = self._judgement.shares
        return None if shares is None else dict(zip(self._classes, shares.tolist(), strict=True))

    @property
    def notes(self) -> list[str]:
        return column_notes(self._profile, self._table, self._names)

    @cached_property
    def features(self) -> Any:
        import pandas as pd

        coordinates, d = self._profile.coordinates, len(self._names)
        training, table = self._profile.marginals, self._table
        values, errors = coordinates.inverse(np.array([training.means, table.means]))
        evidence = self._judgement.evidence[: 2 * d].reshape(2, d)
        columns = {
            "training": values[0],
            "table": values[1],
            "shift": (values[1] - values[0]) / coordinates.scale[:d],
            "error_ratio": errors[1] / np.where(errors[0] > 0, errors[0], np.nan),
            "missing_training": training.missing[:d],
            "missing_table": table.missing[:d],
            "values_moved": evidence[0] > 1,
            "errors_moved": evidence[1] > 1,
            "unit_factor": unit_factors(self._profile, table),
        }
        frame = pd.DataFrame(columns, index=pd.Index(self._names, name="feature"))
        return frame.iloc[np.argsort(-evidence.max(axis=0), kind="stable")]

    @property
    def has_few_rows(self) -> bool:
        return self.rows < FEW_ROWS

    @property
    def finding(self) -> str:
        if self.verdict == "like" and self.has_few_rows:
            return "The table has too few rows to compare."
        if self.verdict == "like":
            return "The table is like the training table."
        if shares := self.shares:
            largest = sorted(shares, key=lambda label: -shares[label])[:_MOST_NAMED]
            listed = ", ".join(f"{label} {shares[label]:.0%}" for label in largest)
            return f"The table differs from the training table only in its shares ({listed})."
        return f"The table is different from the training table: {self._differences()}."

    @property
    def summary(self) -> str:
        return f"{self.finding} {self._advice()}"

    def histogram(self, feature: str, errors: bool = False) -> Any:
        """Give a feature's distribution in both tables.

        Parameters
        ----------
        feature : its name.
        errors : whether to describe its error bars rather than its values.

        Returns
        -------
        A DataFrame of bins, from `lower` to `upper`, with the shares of the `training` rows and of
        the `table`'s rows, among those that have a value. The bins widen away from the median.
        """
        import pandas as pd

        if feature not in self._names:
            raise InputError(f"There is no feature '{feature}'. {suggest(feature, self._names)}")
        j = list(self._names).index(feature)
        edges = np.r_[-np.inf, self._profile.coordinates.inverse(EDGES[:, None])[errors][:, j]]
        column = j + errors * len(self._names)
        counts = np.array(
            [rows.counts[column, 1:] for rows in (self._profile.marginals, self._table)]
        )
        training, table = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        bins = {"lower": edges, "upper": np.r_[edges[1:], np.inf]}
        frame = pd.DataFrame(bins | {"training": training, "table": table})
        used = np.flatnonzero(counts.any(axis=0))
        return frame[used[0] : used[-1] + 1].reset_index(drop=True) if len(used) else frame[:0]

    def __str__(self) -> str:
        return " ".join([self.summary, *self.notes])

    def __repr__(self) -> str:
        return f"TableComparison({self.verdict!r}, rows={self.rows}, beyond={self.beyond:.2f})"

    @cached_property
    def _judgement(self) -> Judgement:
        return judge(self._profile, self._table)

    def _advice(self) -> str:
        if self.verdict == "like" and self.has_few_rows:
            return "Go by each row's `reach` and `unusual`."
        if self.notes:
            return "Check its units before you use its predictions."
        if self._is_adapted:
            return "The model was adapted to other rows, which helps if those were like these."
        return _ADVICE[self.verdict]

    def _differences(self) -> str:
        parts = []
        for column, noun in (("values_moved", "values"), ("errors_moved", "error bars")):
            if names := list(self.features.index[self.features[column]]):
                more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
                parts.append(f"the {noun} of {', '.join(names[:_MOST_NAMED])}{more} moved")
        return "; ".join([*parts, f"{self.beyond:.0%} of its rows have a reach above 1"])
