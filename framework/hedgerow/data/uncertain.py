"""`UncertainData`: examples together with what is known of their error."""

import copy
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, Literal, NoReturn, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from hedgerow.arrays import Bools, Floats, Ints, Rows, Signs
from hedgerow.data.annotated import column_names, in_unit_of, require_aligned, require_same_columns
from hedgerow.data.checks import Checker, as_floats, as_matrix
from hedgerow.data.noise import Noise
from hedgerow.data.replicates import Replicates
from hedgerow.data.spread import Spread
from hedgerow.errors import DataWarning, InputError, suggest

#: What data can have, as a plugin's `needs` names it, and how a user supplies it.
KNOWLEDGE = {
    "spread": "standard deviations, covariances or replicates",
    "bounds": "lower and upper bounds, or replicates",
    "replicates": "replicates",
}


#: The fields of shape (N, d) that do not change with a feature's unit.
UNITLESS = ("limits", "lean", "target_correlations")


class TableLayout(Protocol):
    """How a table's columns became `UncertainData`, so that more such tables can be read."""

    def spec(self) -> dict[str, Any]:
        """The layout as plain data."""

    def columns(self) -> dict[str, Literal["number", "text"]]:
        """The columns that it reads."""

    def examples(self, frame: Any) -> tuple["UncertainData", Any]:
        """A DataFrame's examples, and their ids as a named Series if it has any."""


class FrameReader:
    """What `UncertainData.from_frame` calls. The layer above, `hedgerow.tables`, sets it."""

    read: ClassVar[Callable[[Any, Mapping[str, Any]], "UncertainData"]]


class UncertainData:
    """N examples of d features, each known up to a spread, bounds or replicates.

    It is indexed by row like an array, so scikit-learn can split it, but it refuses to become one.
    The arrays are viewed, not copied, and never written to. A masked cell is missing, errors and
    bounds with astropy's units are converted to the mean's, and DataFrames must be in one order.

    Parameters
    ----------
    mean : (N, d). NaN marks a missing value. Default: the midpoint of the bounds.
    std : (N, d); or (N, 1) for spheres, (1, d) for one per feature, or a number.
    covariance : (N, d, d), or (d, d) if shared. It may be singular.
    factors : (N, k, d). In place of `covariance`, each example's F such that it is F'F.
    minus, plus : shaped like `std`, and in its place. Two-sided error bars, value +plus -minus,
        both given as sizes. With them, `covariance` or `factors` supplies only the correlations.
    lower, upper : (N, d). Hard bounds on the true value.
    limits : (N, d). -1 where the true value is below the number in `mean`, +1 where it is above,
        and 0 for a measured cell. A limit needs no `std`.
    target_correlations : shaped like `std`. The correlation of each error with the target's error.
    feature_names : d names.
    extras : named columns of N numbers that travel with the rows, such as a radius per example.

    Attributes
    ----------
    lean : (N, d), (plus - minus) / (plus + minus), or None if no error has two sides. `std` is
        then their average.
    index : the row index of the DataFrame that the data came from, or None.
    """

    mean: Floats
    spread: Spread | None = None
    lower: Floats | None = None
    upper: Floats | None = None
    replicates: Replicates | None = None
    limits: Signs | None = None
    lean: Floats | None = None
    target_correlations: Floats | None = None
    feature_names: tuple[str, ...] | None
    extras: Mapping[str, Floats]
    layout: TableLayout | None = None
    index: Any = None
    #: Cells that look measured but whose error is not known, such as filled gaps, by the reason.
    _unknown: Mapping[str, Bools] = {}

    def __init__(
        self,
        mean: ArrayLike | None = None,
        *,
        std: ArrayLike | None = None,
        covariance: ArrayLike | None = None,
        factors: ArrayLike | None = None,
        minus: ArrayLike | None = None,
        plus: ArrayLike | None = None,
        lower: ArrayLike | None = None,
        upper: ArrayLike | None = None,
        limits: ArrayLike | None = None,
        target_correlations: ArrayLike | None = None,
        feature_names: Iterable[str] | None = None,
        extras: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        if (lower is None) != (upper is None):
            raise InputError("Give `lower` and `upper` together.")
        if (minus is None) != (plus is None) or not (minus is None or std is None):
            raise InputError("Give `minus` and `plus` together, in place of `std`.")
        if std is not None and covariance is not None:
            raise InputError("Give `std` or `covariance`, not both.")
        if factors is not None and (std is not None or covariance is not None):
            raise InputError("Give `factors` in place of `std` or `covariance`.")
        first, name = (mean, "mean") if mean is not None else (lower, "lower")
        if first is None:
            raise InputError("Give `mean`, or `lower` and `upper`.")
        shape = as_matrix(first, name).shape
        sized = {"std": std, "minus": minus, "plus": plus, "lower": lower, "upper": upper}
        require_aligned(first, **sized, limits=limits, target_correlations=target_correlations)
        require_aligned(first, **{f"extras['{key}']": own for key, own in (extras or {}).items()})
        require_same_columns(first, covariance, "covariance")
        std, minus, plus, lower, upper = (in_unit_of(first, sized[key], key) for key in sized)

        self.feature_names = _names(feature_names, first, shape[1])
        self.index = first.index if hasattr(first, "columns") and hasattr(first, "index") else None
        self.extras = {key: _extra(key, values, shape[0]) for key, values in (extras or {}).items()}
        check = Checker(shape, self.feature_names)
        if mean is not None:
            self.mean = check.cells(mean, "mean")
        if lower is not None and upper is not None:
            self.lower, self.upper = check.cells(lower, "lower"), check.cells(upper, "upper")
            if mean is None:
                self.mean = (self.lower + self.upper) / 2
            check.bounds(self.mean, self.lower, self.upper)
        if limits is not None:
            self.limits = check.limits(limits, self.mean)
        if std is not None:
            self.spread = check.std(std, np.isnan(self.mean), self.limits)
        if covariance is not None:
            self.spread = check.covariance(in_unit_of(first, covariance, "covariance", power=2))
        if factors is not None:
            self.spread = check.factors(in_unit_of(first, factors, "factors"))
        if minus is not None:
            gaps = np.isnan(self.mean)
            self.spread, self.lean = check.two_sided([minus, plus], gaps, self.limits, self.spread)
        if target_correlations is not None:
            gaps = np.isnan(self.mean)
            self.target_correlations = check.target_correlations(target_correlations, gaps)

    @classmethod
    def from_replicates(
        cls,
        arrays: Iterable[ArrayLike],
        *,
        feature_names: Iterable[str] | None = None,
        extras: Mapping[str, ArrayLike] | None = None,
    ) -> Self:
        """Make data from repeated measurements.

        Parameters
        ----------
        arrays : N arrays of shape (r_i, d), one for each example.
        feature_names, extras : as for the constructor.

        Returns
        -------
        N examples, with their replicates' means, ranges and sample covariances.
        """
        given: list[Any] = list(arrays)
        if not given:
            raise InputError("Give the replicates of at least one example.")
        stacks = []
        for i, array in enumerate(given):
            name = f"arrays[{i}]"
            stacks.append(as_matrix(in_unit_of(given[0], array, name), name))
            require_same_columns(given[0], array, name)
        for i, stack in enumerate(stacks):
            if stack.shape[1] != stacks[0].shape[1]:
                raise InputError(
                    f"`arrays[{i}]` has {stack.shape[1]} features, but `arrays[0]` has"
                    f" {stacks[0].shape[1]}. Give each example the shape (replicates, features)."
                )
            if np.isinf(stack).any():
                raise InputError(f"`arrays[{i}]` has an infinite value. Give finite ones.")
        replicates = Replicates(np.concatenate(stacks), np.array([len(s) for s in stacks]))
        if single := np.count_nonzero(replicates.counts == 1):
            message = f"{single} of {len(stacks)} examples have a single replicate, so no spread."
            warnings.warn(f"{message} They get no guarantee.", DataWarning, stacklevel=2)
        lower, upper = replicates.bounds()
        data = cls(
            replicates.mean(), lower=lower, upper=upper, feature_names=feature_names, extras=extras
        )
        return data._with(spread=replicates.spread(), replicates=replicates)

    @classmethod
    def from_frame(cls, frame: Any, **layout: Any) -> "UncertainData":
        """Make data from a table.

        Parameters
        ----------
        frame : a pandas DataFrame.
        **layout : the `table` source's options, such as `columns` and `features`.

        Returns
        -------
        The table's examples.
        """
        return FrameReader.read(frame, layout)

    @property
    def shape(self) -> tuple[int, int]:
        return self.mean.shape[0], self.mean.shape[1]

    @property
    def std(self) -> Floats:
        """The standard deviation of each cell, (N, d); zero where no spread is known."""
        return np.broadcast_to(self.spread.diagonal().std if self.spread else 0.0, self.shape)

    @property
    def covariance(self) -> Floats:
        """Each example's covariance, (N, d, d); zero where no spread is known."""
        count, d = self.shape
        factors = self.spread.as_factors(d) if self.spread else np.zeros((1, 1, d))
        return np.broadcast_to(factors.mT @ factors, (count, d, d))

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        """`lower` and `upper`; the mean twice where no bounds are known."""
        if self.lower is None or self.upper is None:
            return self.mean, self.mean
        return self.lower, self.upper

    @property
    def knowledge(self) -> frozenset[str]:
        """Which of "spread", "bounds" and "replicates" the data has."""
        fields = {"spread": self.spread, "bounds": self.lower, "replicates": self.replicates}
        return frozenset(name for name, value in fields.items() if value is not None)

    @property
    def noise(self) -> Noise:
        """The errors of the means, as one object whichever way they were given."""
        bounds = None if self.lower is None else self.bounds
        known = self.mean, self.spread, bounds, self.replicates, self.limits
        return Noise(*known, self._unknown, self.lean)

    @property
    def n_missing(self) -> int:
        """How many cells are missing; for replicates, over all of them."""
        return int(np.isnan(self.replicates.values if self.replicates else self.mean).sum())

    @property
    def n_limits(self) -> int:
        """How many cells are upper or lower limits."""
        return 0 if self.limits is None else int(np.count_nonzero(self.limits))

    def per_example(self, value: float | str) -> Floats:
        """Give one number for each example.

        Parameters
        ----------
        value : a number, or the name of an extra column.

        Returns
        -------
        (N,), that number repeated, or that column.
        """
        if not isinstance(value, str):
            return np.full(len(self), float(value))
        if value not in self.extras:
            cure = suggest(value, self.extras) if self.extras else "List it under `extras`."
            raise InputError(f"The data has no extra column '{value}'. {cure}")
        return self.extras[value]

    def map_features(
        self, *, keep: Ints | None = None, shift: Floats | float = 0.0, scale: Floats | float = 1.0
    ) -> Self:
        """Select, shift and scale the features, with their uncertainty.

        Parameters
        ----------
        keep : the indices of the features to keep. Default: all.
        shift, scale : a number, or one for each kept feature. `scale` is positive.

        Returns
        -------
        The data of `(x[keep] + shift) * scale`.
        """
        columns = slice(None) if keep is None else keep
        scales = np.atleast_1d(scale)
        if not (scales > 0).all():
            raise InputError("`scale` must be positive, or lower and upper would change places.")

        def mapped(values: Floats) -> Floats:
            moved: Floats = (values[:, columns] + shift) * scales
            return moved

        names, replicates = self.feature_names, self.replicates
        return self._with(
            **self._marks(np.s_[:, columns]),
            mean=mapped(self.mean),
            lower=None if self.lower is None else mapped(self.lower),
            upper=None if self.upper is None else mapped(self.upper),
            spread=self.spread and self.spread.map_features(columns, scales),
            replicates=replicates and Replicates(mapped(replicates.values), replicates.counts),
            feature_names=names if keep is None or not names else tuple(names[j] for j in keep),
        )

    def moved(self, offsets: Floats | float) -> Self:
        """Move the means and keep the spread. Bounds and replicates are dropped.

        Parameters
        ----------
        offsets : (N, d) or a number, added to the means.

        Returns
        -------
        The moved examples.
        """
        return self._with(mean=self.mean + offsets, lower=None, upper=None, replicates=None)

    def degraded(self, factor: float, rng: np.random.Generator) -> Self:
        """Measure the examples again, with a worse instrument.

        Each mean moves by fresh noise, and its spread, bounds and replicates widen around it. Exact
        and missing values stay as they are, and so do the values of limits.

        Parameters
        ----------
        factor : how many times larger the errors become; at least 1.
        rng : the source of randomness.

        Returns
        -------
        The degraded examples.
        """
        # Variances add. Bounds alone move anywhere that leaves the old ones inside the new.
        added = np.sqrt(factor**2 - 1) if self.spread else factor - 1
        noise = self.noise
        shift = noise.shift if self.limits is None else np.where(self.limits, 0.0, noise.shift)
        mean = self.mean + added * (noise.draw(rng) + shift) - (factor - 1) * shift

        def widened(values: Floats, rows: Rows = slice(None)) -> Floats:
            moved: Floats = mean[rows] + factor * (values - self.mean[rows])
            return moved

        replicates = self.replicates
        lower, upper = (None if end is None else widened(end) for end in (self.lower, self.upper))
        if replicates:
            values = widened(replicates.values, replicates.owners)
            replicates = Replicates(values, replicates.counts)
        elif lower is not None and upper is not None:  # The true value must stay within them.
            lower, upper = np.minimum(lower, self.bounds[0]), np.maximum(upper, self.bounds[1])
        spread = self.spread and self.spread.map_features(slice(None), np.array([factor]))
        return self._with(mean=mean, spread=spread, lower=lower, upper=upper, replicates=replicates)

    def filled(self, values: Floats | float) -> Self:
        """Replace the missing values by ones that count as exact, but get no guarantee.

        Parameters
        ----------
        values : a number, or one for each feature.

        Returns
        -------
        The data, with no value missing.
        """
        if not self.n_missing:
            return self
        missing = np.isnan(self.mean)
        mean = np.where(missing, values, self.mean)
        replicates = self.replicates
        if replicates:
            own = np.where(np.isnan(replicates.values), mean[replicates.owners], replicates.values)
            replicates = Replicates(own, replicates.counts)
        return self._with(
            mean=mean,
            lower=None if self.lower is None else np.where(missing, mean, self.lower),
            upper=None if self.upper is None else np.where(missing, mean, self.upper),
            replicates=replicates,
            _unknown={**self._unknown, "missing values": missing},
        )

    def _with(self, **fields: object) -> Self:
        """A copy with other fields, which are not checked, and without the table's layout."""
        other = copy.copy(self)
        vars(other).update({"layout": None} | fields)
        return other

    def _marks(self, cells: Any) -> dict[str, Any]:
        """Some cells of the fields that have no unit, and so only ever need selecting."""
        marks = {name: getattr(self, name) for name in UNITLESS}
        unknown = {reason: found[cells] for reason, found in self._unknown.items()}
        return {k: v[cells] for k, v in marks.items() if v is not None} | {"_unknown": unknown}

    def _derived_from(self, source: "UncertainData", is_estimate: bool) -> Self:
        """This output of a transform, with the source's index and its rows without a guarantee."""
        lost = {} if self._unknown else dict(source._unknown)
        if source.limits is not None and self.limits is None and not is_estimate:
            lost["limits"] = source.limits != 0
        if source.replicates and not self.replicates and not is_estimate:
            lost["single replicate"] = source.replicates.present() == 1
        unknown = {
            reason: np.broadcast_to(cells.any(axis=1, keepdims=True), self.shape)
            for reason, cells in lost.items()
        }
        index = source.index if self.index is None else self.index
        return self._with(index=index, layout=self.layout, _unknown=unknown | dict(self._unknown))

    def __len__(self) -> int:
        return len(self.mean)

    def __getitem__(self, key: Any) -> Self:
        if isinstance(key, tuple):  # scikit-learn asks for `X[rows, ...]`.
            key, *rest = key
            if any(part is not Ellipsis and part != slice(None) for part in rest):
                raise TypeError("UncertainData is indexed by row. Use `map_features(keep=...)`.")
        rows = key if isinstance(key, slice) else np.atleast_1d(key)
        return self._with(
            **self._marks(rows),
            mean=self.mean[rows],
            lower=None if self.lower is None else self.lower[rows],
            upper=None if self.upper is None else self.upper[rows],
            spread=self.spread and self.spread.take(rows),
            replicates=self.replicates and self.replicates.take(rows),
            extras={name: values[rows] for name, values in self.extras.items()},
            layout=self.layout,
            index=None if self.index is None else self.index[rows],
        )

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError(
            "This step would turn UncertainData into a plain array and lose the uncertainty."
            " Use one of Hedgerow's transforms, or pass `X.mean` to drop it on purpose."
        )

    def __repr__(self) -> str:
        known = ", ".join(name for name in KNOWLEDGE if name in self.knowledge) or "exact"
        return f"<UncertainData: {len(self)} examples x {self.shape[1]} features; {known}>"


def as_data(values: Any) -> UncertainData:
    """`values` itself if it is uncertain; a plain array or DataFrame is exact data."""
    return values if isinstance(values, UncertainData) else UncertainData(values)


def _names(given: Iterable[str] | None, values: Any, count: int) -> tuple[str, ...] | None:
    if given is None:
        columns = tuple(column_names(values))
        return columns if columns and all(isinstance(name, str) for name in columns) else None
    names = tuple(map(str, given))
    if len(names) != count or len(set(names)) != count:
        raise InputError(f"`feature_names` must be {count} different names, one per feature.")
    return names


def _extra(name: str, values: ArrayLike, count: int) -> Floats:
    column = as_floats(values, f"extras['{name}']")
    if column.shape != (count,) or not np.isfinite(column).all():
        raise InputError(f"`extras['{name}']` must be {count} finite numbers, one per example.")
    return column
