"""Turning a caller's arrays into the checked fields of `UncertainData`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hedgerow.arrays import Bools, Floats, Signs, ratio
from hedgerow.data.annotated import mask_of
from hedgerow.data.split_normal import size_and_lean
from hedgerow.data.spread import AxisSpread, FactorSpread, Spread
from hedgerow.errors import InputError

# Relative slack for rounding in a covariance, wide enough for one computed in single precision.
_ROUNDING = 1e-6
_SIGNS = "Give -1 where the true value is below `mean`, 1 where it is above, and 0 elsewhere."


def as_floats(values: ArrayLike, name: str) -> Floats:
    """A read-only view of the values, so that nothing downstream can change the caller's array."""
    try:
        array = np.asarray(values)
        if np.iscomplexobj(array):
            raise TypeError("they are complex")
        view = array.astype(np.float64, copy=False).view()
        if (mask := mask_of(values)) is not None:
            view = np.where(mask, np.nan, view)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` must be an array of real numbers: {error}") from None
    view.flags.writeable = False
    return view


def as_matrix(values: ArrayLike, name: str) -> Floats:
    matrix = as_floats(values, name)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(
            f"`{name}` has shape {matrix.shape}, but must have a row per example and a column per"
            " feature, at least one of each. For a single feature, use `values.reshape(-1, 1)`."
        )
    return matrix


@dataclass(frozen=True)
class Checker:
    """Checks the fields of one data set, and names the first cell at fault."""

    shape: tuple[int, ...]
    feature_names: Sequence[str] | None

    def refuse(self, bad: Bools, fault: str, cure: str) -> None:
        if bad.any():
            row, column = divmod(int(bad.argmax()), bad.shape[1])
            feature = f"'{self.feature_names[column]}'" if self.feature_names else column
            others = f" and {bad.sum() - 1} more" if bad.sum() > 1 else ""
            raise InputError(f"{fault} at row {row}, feature {feature}{others}. {cure}")

    def cells(self, values: ArrayLike, name: str) -> Floats:
        matrix = as_matrix(values, name)
        if matrix.shape != self.shape:
            raise InputError(f"`{name}` has shape {matrix.shape}; give it the shape {self.shape}.")
        self.refuse(np.isinf(matrix), f"`{name}` is infinite", "Give a finite value.")
        return matrix

    def bounds(self, mean: Floats, lower: Floats, upper: Floats) -> None:
        self.refuse(lower > upper, "`lower` is above `upper`", "Swap or correct them.")
        self.refuse(
            (np.isnan(lower) | np.isnan(upper)) & ~np.isnan(mean),
            "A bound is NaN beside a known mean",
            "Give the bound, or make the mean NaN to mark the value as missing.",
        )
        self.refuse(
            (mean < lower) | (mean > upper),
            "`mean` is outside its bounds",
            "Correct the mean, or widen the bounds.",
        )

    def limits(self, values: ArrayLike, mean: Floats) -> Signs:
        signs = np.asarray(values)
        if signs.dtype == bool:
            raise InputError(f"`limits` is true or false, which has no direction. {_SIGNS}")
        if signs.dtype != np.int8 or mask_of(values) is not None or signs.shape != self.shape:
            signs = self.cells(values, "limits")
        missing = np.isnan(mean)
        known = (signs == 0) | (np.abs(signs) == 1) | missing
        self.refuse(~known, "`limits` has another value", _SIGNS)
        return np.where(missing, 0, signs).astype(np.int8, copy=False)

    def std(self, values: ArrayLike, missing: Bools, limits: Signs | None) -> AxisSpread:
        return AxisSpread(self._error_bars(values, "std", missing, limits)).compact()

    def two_sided(
        self, sides: Sequence[Any], missing: Bools, limits: Signs | None, correlated: Spread | None
    ) -> tuple[Spread, Floats | None]:
        """The spread of the average of minus and plus; and their lean, unless they are equal."""
        minus, plus = (
            np.broadcast_to(self._error_bars(side, name, missing, limits), self.shape)
            for side, name in zip(sides, ["minus", "plus"], strict=True)
        )
        size, lean = size_and_lean(minus, plus)
        spread: Spread = AxisSpread(size).compact()
        if isinstance(correlated, FactorSpread):
            stretch = ratio(size, correlated.diagonal().std)
            spread = FactorSpread(correlated.factors * stretch[:, None, :])
        return spread, lean if lean.any() else None

    def target_correlations(self, values: ArrayLike, missing: Bools) -> Floats:
        given = self._broadcastable(as_floats(values, "target_correlations"), "target_correlations")
        cells = np.where(missing, 0.0, given)
        cure = "Give a number from -1 to 1, or 0 for none."
        self.refuse(~(np.abs(cells) <= 1), "A correlation with the target is impossible", cure)
        return cells

    def _error_bars(self, values: Any, name: str, missing: Bools, limits: Signs | None) -> Floats:
        std = self._broadcastable(as_floats(values, name), name)
        if limits is not None:
            missing = missing | ((limits != 0) & np.isnan(std))
        if missing.any():
            std = np.where(missing, 0.0, std)
        self.refuse(~np.isfinite(std), f"`{name}` is NaN or infinite", "Give 0 for an exact value.")
        self.refuse(std < 0, f"`{name}` is negative", "Give its absolute value.")
        return std

    def _broadcastable(self, std: Floats, name: str) -> Floats:
        n, d = self.shape
        if std.shape == (n,) == (d,) and n > 1:
            raise InputError(
                f"`{name}` has {n} values, which could be per example or per feature. Pass"
                f" `{name}[:, None]` for the first, or `{name}[None, :]` for the second."
            )
        shaped = std[:, None] if std.shape == (n,) else np.atleast_2d(std)
        if shaped.shape not in {(n, d), (n, 1), (1, d), (1, 1)}:
            raise InputError(
                f"`{name}` has shape {std.shape}. Give it the shape {(n, d)}, or {(n, 1)} for one"
                f" value per example, or {(1, d)} for one per feature."
            )
        return shaped

    def factors(self, values: ArrayLike) -> Spread:
        (n, d), factors = self.shape, as_floats(values, "factors")
        if factors.ndim != 3 or factors.shape[::2] != (n, d) or not np.isfinite(factors).all():
            raise InputError(f"`factors` must be finite numbers of the shape ({n}, k, {d}).")
        return FactorSpread(factors)

    def covariance(self, values: ArrayLike) -> Spread:
        n, d = self.shape
        given = as_floats(values, "covariance")
        if given.shape not in {(n, d, d), (d, d)}:
            raise InputError(
                f"`covariance` has shape {given.shape}. Give it the shape {(n, d, d)}, or"
                f" {(d, d)} for one that all examples share."
            )
        stack = given.reshape(-1, d, d)

        def refuse(bad: Bools | np.bool, fault: str) -> None:
            if bad.any():
                which = "The covariance" if given.ndim == 2 else f"Row {bad.argmax()}'s covariance"
                raise InputError(f"{which} {fault}")

        not_psd = "is not positive semidefinite. Check it, or clip its negative eigenvalues to 0."
        refuse(~np.isfinite(stack).all(axis=(1, 2)), "is NaN or infinite. Give finite values.")
        variances = np.diagonal(stack, axis1=1, axis2=2)
        refuse((variances < 0).any(axis=1), not_psd)
        std = np.sqrt(variances)
        if np.count_nonzero(stack) == np.count_nonzero(variances):
            return AxisSpread(std).compact()

        # Correlations, so that a feature in small units is not lost in another's rounding.
        inverse = ratio(1.0, std, otherwise=1.0)
        correlation = stack * inverse[:, :, None] * inverse[:, None, :]
        asymmetry = np.abs(correlation - correlation.mT).max(axis=(1, 2))
        refuse(asymmetry > _ROUNDING, "is not symmetric. Pass the whole matrix, not a factor.")
        try:
            roots = np.linalg.cholesky(correlation).mT
        except np.linalg.LinAlgError:  # Singular, which is allowed, or indefinite, which is not.
            eigenvalues, vectors = np.linalg.eigh(correlation)
            refuse(eigenvalues[:, 0] < -_ROUNDING * d, not_psd)
            eigenvalues[eigenvalues < 1e-14 * d] = 0
            rank = max(1, np.count_nonzero(eigenvalues, axis=1).max())
            roots = np.sqrt(eigenvalues[:, -rank:, None]) * vectors.mT[:, -rank:]
        return FactorSpread(roots * std[:, None, :])
