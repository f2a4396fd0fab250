"""Colours, ratios and logarithms, with the errors and the correlations that they create."""

from collections import Counter
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from hedgerow import (
    Floats,
    InputError,
    Ints,
    NotAvailableError,
    Transform,
    UncertainData,
    Units,
    param,
)
from hedgerow_plugins.transforms.derive_expressions import Expression, parse, position_of
from hedgerow_plugins.transforms.replicates import with_replicates

_MAX_COVARIANCE_CELLS = 1 << 27


class Derive(Transform):
    """Add features that are computed from others, such as `u - g` or `log10(mass)`.

    With J the derivatives at an example's mean, its covariance S becomes J S J'. That is exact for
    sums and differences, and otherwise holds while the errors are small. Bounds follow by interval
    arithmetic, and replicates are mapped one by one. A limit stays one, in the direction that J
    gives; a feature that two limits push in opposite directions is missing. Two-sided errors
    combine into the two-sided error that has their sum's mean and variance.
    """

    name = "derive"

    features: dict[str, str] = param("Each new feature's name, and its expression.", default={})
    keep: bool | list[str] = param(
        "Which of the old features stay, before the new: all, none, or those listed.", default=True
    )
    covariance: Literal["full", "diagonal"] = param(
        "Whether to keep the correlations, which take N x d x d numbers.", default="full"
    )

    def validate(self) -> None:
        self._parsed(lambda name: Expression(feature=0))
        if not (self.features or self.keep):
            raise InputError("No feature would be left. Give `features`.", ("keep",))

    def learn(self, data: UncertainData, labels: Ints | None) -> None:
        self.names_ = list(data.feature_names or (f"x{j}" for j in range(data.shape[1])))
        self._outputs()

    def apply(self, data: UncertainData) -> UncertainData:
        outputs = self._outputs()
        with np.errstate(all="ignore"):
            return (self._of_replicates if data.replicates else self._of_means)(data, outputs)

    def map_units(self, units: Units) -> Units:
        """A new feature is one that the user asked for, so its units are its expression's."""
        outputs, is_scaled = self._outputs(), (units.shift != 0) | (units.scale != 1)
        shift, scale = np.zeros(len(outputs)), np.ones(len(outputs))
        for k, (name, expression) in enumerate(outputs.items()):
            if (j := expression.feature) is not None:
                shift[k], scale[k] = units.shift[j], units.scale[j]
            elif is_scaled[list(expression.features())].any():
                raise NotAvailableError(
                    f"'{name}' is derived from rescaled features, so its effect would not be in"
                    " your units. Put `derive` first."
                )
        return Units(list(outputs), shift, scale)

    def pull_back(self, data: UncertainData, directions: Floats) -> Floats:
        outputs, pulled = self._outputs().values(), np.zeros(data.shape)
        if not all(expression.is_linear() for expression in outputs):
            raise NotAvailableError(
                "Sets cannot pass through a 'derive' that is not linear. Move it to the top-level"
                " `prepare`."
            )
        for direction, expression in zip(directions.T, outputs, strict=True):
            with np.errstate(all="ignore"):
                for j, slope in expression.at(np.nan_to_num(data.mean))[1].items():
                    pulled[:, j] += slope * direction
        return pulled

    def _parsed(self, find: Callable[[str], Expression]) -> dict[str, Expression]:
        parsed = {}
        for name, text in self.features.items():
            try:
                parsed[name] = parse(text, find)
            except InputError as error:
                raise error.under("features", name) from None
            if not parsed[name].features():
                raise InputError("It uses no feature. Name one.", ("features", name))
        return parsed

    def _outputs(self) -> dict[str, Expression]:
        """Each feature of the result. A new one that has an old one's name takes its place."""
        positions = {name: j for j, name in enumerate(self.names_)}

        def find(name: str) -> Expression:
            if (j := position_of(name, positions)) is None:
                known = ", ".join(self.names_[:30]) + ", ..." * (len(self.names_) > 30)
                raise InputError(f"There is no feature '{name}'. Choose from: {known}.")
            return Expression(feature=j)

        kept = self.keep if isinstance(self.keep, list) else self.names_ * self.keep
        return {name: find(name) for name in kept} | self._parsed(find)

    def _of_replicates(self, data: UncertainData, outputs: dict[str, Expression]) -> UncertainData:
        assert data.replicates
        points = data.replicates.values
        columns = [expression.at(points)[0] for expression in outputs.values()]
        for (name, expression), values in zip(outputs.items(), columns, strict=True):
            self._require_finite(name, expression, points, values, "value")
        return with_replicates(data, np.column_stack(columns), outputs)

    def _of_means(self, data: UncertainData, outputs: dict[str, Expression]) -> UncertainData:
        fields: dict[str, Any] = {"mean": np.empty((len(data), len(outputs)))}
        mean, std, gradients = fields["mean"], data.std, []
        for k, (name, expression) in enumerate(outputs.items()):
            mean[:, k], gradient = expression.at(data.mean)
            self._require_finite(name, expression, data.mean, mean[:, k], "value")
            errors = [np.where(std[:, j] > 0, slope, 0) for j, slope in gradient.items()]
            self._require_finite(name, expression, data.mean, np.sum(errors, axis=0), "error")
            gradients.append(gradient)
        if data.limits is not None:
            fields["limits"] = np.column_stack([_limits(data, own) for own in gradients])
            mean[np.isnan(fields["limits"])] = np.nan
        slopes = [
            {j: np.where(np.isfinite(s * values), s, 0) for j, s in gradient.items()}
            for gradient, values in zip(gradients, mean.T, strict=True)
        ]
        if data.spread:
            fields |= self._spread(data, slopes)
            sizes = fields["std"] if "std" in fields else np.linalg.norm(fields["factors"], axis=1)
            if data.target_correlations is not None:
                shared = _summed(slopes, data.target_correlations * data.noise.std)
                fields["target_correlations"] = (shared / np.where(sizes, sizes, 1)).clip(-1, 1)
            if data.lean is not None:
                differences = _summed(slopes, data.noise.plus - data.noise.minus)
                fields |= {"std": None} | _two_sided(mean, sizes, differences)
        if data.lower is not None:
            fields |= self._bounds(data, outputs, fields["mean"])
        return UncertainData(**fields, feature_names=outputs, extras=data.extras)

    def _bounds(
        self, data: UncertainData, outputs: dict[str, Expression], mean: Floats
    ) -> dict[str, Floats]:
        lower, upper = np.empty(mean.shape), np.empty(mean.shape)
        for k, (name, expression) in enumerate(outputs.items()):
            lower[:, k], upper[:, k] = expression.bounds(*data.bounds)
            self._require_finite(name, expression, data.mean, upper[:, k] - lower[:, k], "bounds")
        return {"lower": np.minimum(lower, mean), "upper": np.maximum(upper, mean)}

    def _spread(self, data: UncertainData, slopes: list[dict[int, Floats]]) -> dict[str, Floats]:
        """J S J' as `std` where that is all of it or all that is wanted, and else as `factors`."""
        assert data.spread
        (count, d), std = data.shape, data.noise.std
        independent = data.spread.diagonal() is data.spread
        uses = Counter(j for own in slopes for j in own)
        shared = any(std[:, j].any() for j, times in uses.items() if times > 1)
        if independent and (self.covariance == "diagonal" or not shared):
            variances = [sum((s * std[:, j]) ** 2 for j, s in own.items()) for own in slopes]
            return {"std": np.sqrt(np.column_stack(variances))}
        if self.covariance == "full" and count * d * len(slopes) > _MAX_COVARIANCE_CELLS:
            raise InputError(
                f"The covariances of {count:,} examples with {len(slopes):,} features pass the"
                f" limit of {_MAX_COVARIANCE_CELLS >> 27} GiB. Set `covariance: diagonal`."
            )
        roots = std[:, None] * np.eye(d) if independent else data.noise.covariance_parts()[1]
        columns = (sum(s[:, None] * roots[:, :, j] for j, s in own.items()) for own in slopes)
        if self.covariance == "diagonal":
            return {"std": np.column_stack([np.linalg.norm(own, axis=1) for own in columns])}
        return {"factors": np.stack(list(columns), axis=2)}

    def _require_finite(
        self, name: str, expression: Expression, points: Floats, values: Floats, noun: str
    ) -> None:
        used = sorted(expression.features())
        if (bad := ~np.isfinite(values) & ~np.isnan(points[:, used]).any(axis=1)).any():
            where = " and ".join(f"{self.names_[j]} is {points[bad.argmax(), j]:g}" for j in used)
            raise InputError(
                f"'{name}: {self.features[name]}' has no finite {noun} for {bad.sum():,} of"
                f" {len(bad):,} rows, as where {where}. Correct or flag those cells, or change the"
                " expression: asinh(x / SCALE) is like a logarithm, and takes any x."
            )


def _limits(data: UncertainData, gradient: dict[int, Floats]) -> Floats:
    """-1 or 1 where the limits among the features all push the result that way; else 0 or NaN."""
    assert data.limits is not None
    pushes = np.array([np.sign(slope) * data.limits[:, j] for j, slope in gradient.items()])
    up, down = (pushes > 0).any(axis=0), (pushes < 0).any(axis=0)
    return np.where(up & down, np.nan, 1.0 * up - down)


def _summed(slopes: list[dict[int, Floats]], cells: Floats) -> Floats:
    """J times each example's cells."""
    return np.column_stack([sum(s * cells[:, j] for j, s in own.items()) for own in slopes])


def _two_sided(mean: Floats, std: Floats, differences: Floats) -> dict[str, Floats]:
    """The split normal errors of this `std`, whose plus - minus are these `differences`.

    Their mean is sqrt(2 / pi) (plus - minus), and their variance (1 - 2 / pi) (plus - minus)^2 +
    plus minus. A sum can lean further than any such error, and the value then moves by the rest.
    """
    most = std / np.sqrt(1 - 2 / np.pi)
    kept = differences.clip(-most, most)
    total = np.sqrt(kept**2 + 4 * (1 - 2 / np.pi) * (most**2 - kept**2))
    moved = mean + np.sqrt(2 / np.pi) * (differences - kept)
    return {"mean": moved, "minus": (total - kept) / 2, "plus": (total + kept) / 2}
