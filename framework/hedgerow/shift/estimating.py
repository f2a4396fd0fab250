"""The table that `Model.estimate` returns: each group's quantities, with or without labels."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Floats, Ints
from hedgerow.errors import DataWarning, InputError
from hedgerow.shift.assessment import Assessment
from hedgerow.shift.baselines import Misses
from hedgerow.shift.doubt import with_doubt
from hedgerow.shift.intervals import Estimates
from hedgerow.shift.labelled import SampleEstimator
from hedgerow.shift.labels import LabelledSample
from hedgerow.shift.profile import Profile
from hedgerow.shift.sampling import spreads_of
from hedgerow.shift.tally import Sums, Tally
from hedgerow.shift.truths import Truths
from hedgerow.shift.unlabelled import unlabelled

COLUMNS = ["quantity", "estimate", "lower", "upper", "basis"]


@dataclass(frozen=True, eq=False)
class Evidence:
    """A labelled sample of a table, and the model's view of its rows.

    Attributes
    ----------
    groups : (n,), each row's key in the tally.
    was_adapted_to : whether the model has learned from these very labels.
    """

    sample: LabelledSample
    rows: Assessment
    groups: NDArray[Any]
    bins: Floats | None
    was_adapted_to: bool

    def estimates(self, key: str, sums: Sums, prior: Estimates, coverage: float) -> Estimates:
        """The group's quantities, and then the model's error."""
        rows, count = np.flatnonzero(self.groups == key), sums.marginals.rows
        predicted, z = sums.own / count, sums.marginals.sums / count
        found = Estimates.without_intervals(np.zeros(0), "")
        for columns, estimator in self._estimators:
            trusted = None if np.isnan(prior.lower[columns]).any() else prior.values[columns]
            found += estimator.estimates(rows, predicted[columns], z, coverage, trusted)
        return found + self._error(rows, coverage)

    @cached_property
    def _truths(self) -> Truths:
        labels, rows = self.sample.labels, self.rows
        if rows.own.has("values"):
            return Truths.of_numbers(labels, with_doubt(rows.own, rows.at.reach), rows.bounds)
        return Truths.of_classes(labels, len(rows.target.means))

    @cached_property
    def _estimators(self) -> list[tuple[slice, SampleEstimator]]:
        """Each kind of quantity's place among them all, and its estimator."""
        own, sample, truths = self.rows.own, self.sample, self._truths
        f, z = self.rows.expected(own, self.bins), np.nan_to_num(self.rows.at.z)
        if not own.has("values"):
            return [(slice(None), SampleEstimator(sample, truths, f, f * (1 - f), z, "classes"))]
        spreads = spreads_of(own) if own.has("quantiles") else np.zeros(len(f))
        mean = SampleEstimator(sample, truths, f[:, :1], spreads[:, None] ** 2, z, "number")
        if self.bins is None:
            return [(slice(1), mean)]
        f = f[:, 1:]
        bins = SampleEstimator(sample, truths.in_bins(self.bins), f, f * (1 - f), z, "shares")
        return [(slice(1), mean), (slice(1, None), bins)]

    def _error(self, rows: Ints, coverage: float) -> Estimates:
        is_number, truths = self.rows.own.has("values"), self._truths.errors(self.rows.shown)
        zeros = np.zeros(truths.guess.shape)
        kind: Any = "number" if is_number else "shares"
        estimator = SampleEstimator(self.sample, truths, zeros, zeros, zeros[:, :0], kind)
        found = estimator.estimates(rows, np.zeros(1), np.zeros(0), coverage)
        name = "the mean absolute error" if is_number else "the share of wrong labels"
        if self.was_adapted_to:
            basis = f"{name}; too low, and no interval, as the model was adapted to these labels"
            return Estimates.without_intervals(found.values, basis)
        basis = f"{name} in {found.basis[0]}"
        return replace(found, lower=np.maximum(found.lower, 0), basis=[basis])


def estimates_frame(
    tally: Tally,
    profile: Profile,
    misses: Misses | None,
    classes: NDArray[Any] | None,
    evidence: Evidence | None,
    coverage: float,
    bounds: tuple[float, float],
) -> Any:
    import pandas as pd

    if not len(tally.total.own):
        raise InputError("This tally serves only to compare. Make one with `Model.tally`.")
    names = _quantities(classes, tally.bins)
    if evidence:
        names.append("model error" if "error" in names else "error")
        _warn_of_blanks(evidence.sample)
    rows: list[tuple[Any, ...]] = []
    for key in sorted(tally.groups, key=_natural_order):
        found = unlabelled(tally.groups[key], tally.bins, profile, misses, coverage)
        if evidence:
            found = evidence.estimates(key, tally.groups[key], found, coverage)
        for column in (found.values, found.lower, found.upper):
            column[0] = np.clip(column[0], *bounds)  # The mean comes first.
        rows += [(key, *row) for row in zip(names, *vars(found).values(), strict=True)]
    by = "group" if tally.by in (None, *COLUMNS) else tally.by
    frame = pd.DataFrame(rows, columns=[by, *COLUMNS])
    return frame if tally.by else frame[COLUMNS]


def _quantities(classes: NDArray[Any] | None, bins: Floats | None) -> list[Any]:
    if classes is not None:
        return list(classes.tolist())
    pairs = () if bins is None else pairwise(bins)
    return ["mean", *(f"{low:.10g} to {high:.10g}" for low, high in pairs)]


def _natural_order(key: str) -> tuple[bool, float, str]:
    """Numbers by size, then text, then the group of gaps."""
    is_number = key.removeprefix("-").replace(".", "", 1).isdecimal()
    return not key, float(key) if is_number else np.inf, key


def _warn_of_blanks(sample: LabelledSample) -> None:
    if len(blanks := sample.rows[sample.labels.blank]):
        message = (
            f"{len(blanks):,} of the {len(sample.rows):,} sampled rows have no label, such as row"
            f" {blanks[0]}. The intervals are widened to allow for whatever those labels are."
        )
        warnings.warn(message, DataWarning, stacklevel=5)
