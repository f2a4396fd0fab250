"""A number for each example."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hedgerow.arrays import Bools, Floats, Ints, Rows, Signs, ratio
from hedgerow.data.checks import as_floats
from hedgerow.data.noise import Noise
from hedgerow.data.split_normal import size_and_lean
from hedgerow.data.spread import AxisSpread
from hedgerow.data.target.base import Target, nonnegative, refuse_rows, weights_and_groups
from hedgerow.errors import InputError

Range = tuple[float, float]
UNBOUNDED: Range = (-math.inf, math.inf)

_MAX_STRATA = 10
#: With fewer numbers than this, their shape says nothing about a floor.
_MIN_ROWS_FOR_FLOOR = 20
_TURNBULL_STEPS = 200
#: A measurement may lie outside the range by this many of its error bars.
_MOST_ERRORS_OUTSIDE = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class NumericTarget(Target):
    """A number for each example. See `Target` for what it shares with classes.

    Attributes
    ----------
    std : (N,). The standard deviation of each number's measurement; 0 where it is exact. Of a
        two-sided error, the average of its sides.
    lean : (N,), (plus - minus) / (plus + minus); 0 for an error with equal sides.
    limits : (N,). -1 where the number is only known to be below its entry in `values`, +1 where it
        is above, and 0 where it was measured.
    stated_range : the least and the greatest possible number, if the user gave them.
    """

    kind = "numbers"
    loss_name, loss_unit = "mean absolute error", "target"

    std: Floats
    lean: Floats = None  # type: ignore[assignment]
    limits: Signs = None  # type: ignore[assignment]
    stated_range: Range | None = None

    def __post_init__(self) -> None:
        for name, kind in [("lean", np.float64), ("limits", np.int8)]:
            if getattr(self, name) is None:
                vars(self)[name] = np.zeros(len(self), kind)

    @classmethod
    def of(
        cls,
        values: ArrayLike,
        *,
        std: ArrayLike | None = None,
        minus: ArrayLike | None = None,
        plus: ArrayLike | None = None,
        limits: ArrayLike | None = None,
        range: Sequence[float | None] | None = None,
        weights: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Make a target from numbers.

        Parameters
        ----------
        values : (N,), finite.
        std : (N,) or one number: the errors of `values`. Default: 0. A limit needs none.
        minus, plus : in place of `std`, the sizes of two-sided errors.
        limits : (N,). -1 where the truth is below the value, +1 where it is above, and else 0.
        range : the least and the greatest possible number. None leaves that end open.
        weights : (N,), none below zero. Default: 1.
        groups : (N,), of any type. Default: each example is its own group.

        Returns
        -------
        The target.
        """
        numbers = _numbers(values)
        if numbers.ndim != 1:
            raise InputError(f"The target has shape {numbers.shape}; give one number per row.")
        signs = _signs(limits, len(numbers))
        lacking = ~np.isfinite(numbers)
        refuse_rows(lacking & (signs != 0), "A limit has no number", "Give the detection limit.")
        if lacking.any():
            refuse_rows(lacking, f"The target is {numbers[lacking][0]}", "Give finite numbers.")
        if (minus is None) != (plus is None) or not (minus is None or std is None):
            raise InputError("Give `y_minus` and `y_plus` together, in place of `y_std`.")
        if minus is None:
            minus = plus = _errors(std, "y_std", signs)
        size, lean = size_and_lean(_errors(minus, "y_minus", signs), _errors(plus, "y_plus", signs))
        counted = weights_and_groups(weights, groups, len(numbers))
        target = cls(values=numbers, std=size, lean=lean, limits=signs, **counted)
        return target if range is None else replace(target, stated_range=_range(range, target))

    @property
    def noise(self) -> Noise:
        """The numbers' errors, as those of data with one feature."""
        lean = self.lean[:, None] if self.lean.any() else None
        spread, limits = AxisSpread(self.std[:, None]), self.limits[:, None]
        return Noise(self.values[:, None], spread, _limits=limits, _lean=lean)

    @property
    def range(self) -> Range:
        """The stated range; or else from 0 up, for numbers that pile up against zero.

        They do if none is negative, and either a twentieth are 0, or their median is nearer to 0
        than to their 95th percentile. Where lower limits hide that percentile, it is enough that
        the 5th is nearer to 0 than to the median.
        """
        if self.stated_range:
            return self.stated_range
        is_negative = (self.values < 0) | ((self.values == 0) & (self.limits < 0))
        if len(self) < _MIN_ROWS_FOR_FLOOR or is_negative.any():
            return UNBOUNDED
        guesses = np.where(self.limits < 0, self.values / 2, self.values)
        low, median, high = np.quantile(guesses, [0.05, 0.5, 0.95])
        is_top_hidden = np.mean(self.limits > 0) > 0.05
        piles_up = low == 0 or 2 * median < high or (is_top_hidden and 2 * low < median)
        return (0.0, math.inf) if piles_up else UNBOUNDED

    @property
    def strata(self) -> Ints:
        n_bins = min(_MAX_STRATA, max(1, len(self) // _MAX_STRATA))
        edges = np.quantile(self.values, np.arange(1, n_bins) / n_bins)
        return np.unique(np.searchsorted(edges, self.values), return_inverse=True)[1]

    def decode(self, values: NDArray[Any]) -> NDArray[Any]:
        return values

    def describe(self) -> str:
        errors = ", with errors" if self.std.any() else ""
        limits = f", {count:,} of them limits" if (count := np.count_nonzero(self.limits)) else ""
        return f"a number from {self.values.min():.4g} to {self.values.max():.4g}{errors}{limits}"

    def misses(self, predicted: Floats) -> Floats:
        """Subtract the truth from predictions. Beyond a limit, any prediction may be right.

        Parameters
        ----------
        predicted : (N,), or (N, Q) for several of each example.

        Returns
        -------
        The differences, in the same shape. For a limit it is the least that is sure.
        """
        differences = predicted.T - self.values
        return np.where(differences * self.limits > 0, 0.0, differences).T

    def shares(self) -> Floats:
        """Estimate the numbers' distribution, as a share of probability at each value, (N,).

        A limit hands its weight to the values beyond it, and keeps it if there are none. This is
        the estimator of Turnbull, "The empirical distribution function with arbitrarily grouped,
        censored and truncated data".
        """
        order = np.lexsort((self.limits, self.values))
        weights, signs = self.weights[order] / self.weights.sum(), self.limits[order]
        shares = weights
        for _ in range(_TURNBULL_STEPS if signs.any() else 0):
            below = ratio(weights * (signs < 0), np.cumsum(shares))
            above = ratio(weights * (signs > 0), np.cumsum(shares[::-1])[::-1])
            received = np.cumsum(below[::-1])[::-1] + np.cumsum(above)
            shares = weights * (signs == 0) + shares * received
        unsorted: Floats = shares[np.argsort(order)]
        return unsorted

    def losses(self, predicted: NDArray[Any]) -> Floats:
        return np.abs(self.misses(predicted))

    def without_errors(self) -> Self:
        zeros = np.zeros(len(self))
        return replace(self, std=zeros, lean=zeros) if self.std.any() else self

    def lacking(self) -> str | None:
        return None if len(self) > 1 and not self.limits.all() else "The target"

    def __getitem__(self, rows: Rows) -> Self:
        own = {name: getattr(self, name)[rows] for name in ("std", "lean", "limits")}
        return replace(super().__getitem__(rows), **own)


def strata_of(y: Any) -> Ints:
    """The strata of a `Target`, or of a bare y, which is all that a scikit-learn pipeline passes.

    Many distinct numbers are a quantity, whole or not. The exception is a code for classes, which
    counts from 0 or 1 and lacks a quantity's thin tails.
    """
    if isinstance(y, Target):
        return y.strata
    values = np.ravel(y)
    distinct, indices, counts = np.unique(values, return_inverse=True, return_counts=True)
    if values.dtype.kind not in "iuf" or len(distinct) <= _MAX_STRATA:
        return indices
    is_code = distinct[0] in (0, 1) and (np.diff(distinct) == 1).all()
    is_even = counts.min() >= max(2, np.median(counts) / 3)
    return indices if is_code and is_even else NumericTarget.of(values).strata


def _numbers(values: Any) -> Floats:
    try:
        return as_floats(values, "y")
    except InputError:
        cure = "Give numbers; for a limit such as <0.5, its number and a sign in `y_limits`."
        for row, cell in enumerate(np.asarray(values, dtype=object).ravel()):
            try:
                float(cell)
            except (TypeError, ValueError):
                raise InputError(f"The target is '{cell}' at row {row}. {cure}") from None
        raise


def _signs(limits: ArrayLike | None, count: int) -> Signs:
    if limits is None:
        return np.zeros(count, np.int8)
    cure = "Give -1 where the truth is below y, +1 where it is above, and 0 where y was measured."
    if np.shape(limits) != (count,) or np.asarray(limits).dtype == bool:
        raise InputError(f"`y_limits` must be {count} numbers. {cure}")
    signs = as_floats(limits, "y_limits")
    refuse_rows(~np.isin(signs, [-1, 0, 1]), "`y_limits` has another value", cure)
    return signs.astype(np.int8)


def _errors(given: Any, name: str, limits: Signs) -> Floats:
    errors = as_floats(0.0 if given is None else given, name)
    if errors.shape in [(), limits.shape]:
        errors = np.where((limits != 0) & np.isnan(errors), 0.0, errors)
    return nonnegative(errors, name, len(limits))


def _range(ends: Sequence[float | None], target: NumericTarget) -> Range:
    """The range, if it has room for the target."""
    try:
        low, high = (
            o if end is None else float(end) for end, o in zip(ends, UNBOUNDED, strict=True)
        )
    except (TypeError, ValueError):
        low = high = math.nan
    if not low < high:
        raise InputError(f"The target's range is {ends}. Give a lower and a higher end, or None.")
    errors = target.std * (1 + np.abs(target.lean))
    outside = out_of_range(target.values, target.limits, errors, (low, high))
    fault, cure = f"is outside the range from {low:g} to {high:g}", "Correct it, or the range."
    refuse_rows(outside & (target.limits != 0), f"A limit {fault}", cure)
    refuse_rows(outside, f"The target {fault}", cure)
    return low, high


def out_of_range(values: Floats, limits: Signs, errors: Floats, ends: Range) -> Bools:
    """Which numbers the range has no room for. Noise may carry a measurement a little outside."""
    (low, high), slack = ends, np.where(limits == 0, _MOST_ERRORS_OUTSIDE * errors, 0.0)
    # A limit at an end that points outwards leaves no room for the true value.
    at_end = ((limits < 0) & (values == low)) | ((limits > 0) & (values == high))
    outside: Bools = (values + slack < low) | (values - slack > high) | at_end
    return outside
