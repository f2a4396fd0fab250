"""The checks of data sources and transforms."""

from contextlib import suppress
from typing import Any

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import InputError, NotAvailableError
from hedgerow.interfaces.source import DataSource, load_dataset
from hedgerow.interfaces.transform import Transform, apply_transforms, fit_transform_step
from hedgerow.models.encoding import Encoder
from hedgerow.plugin.checks import checked
from hedgerow.testing.harness import Broken, blaming, built, expect, expect_close, run_cases
from hedgerow.testing.samples import samples, separating, some_rows


def check_source(plugin: Any) -> None:
    """Check that the examples and labels are usable, and that the seed fixes them.

    Parameters
    ----------
    plugin : its class, an instance, its name, or a mapping with `name`.
    """
    source = built(DataSource, plugin)
    with blaming(source):
        try:
            first, second = (load_dataset(source, seed=0).digest() for _ in range(2))
        except InputError as error:
            raise Broken(f"gives no usable data: {error}") from error
        expect(first == second, "gives other data for the same seed. Draw only from `rng`")


def check_transform(plugin: Any, data: UncertainData | None = None) -> None:
    """Check that it maps each example on its own, uncertainty included, and can be saved.

    Parameters
    ----------
    plugin : its class, an instance, its name, or a mapping with `name`.
    data : replaces the kit's own samples, for a transform that needs something special.
    """
    transform = built(Transform, plugin)

    def check(sample: UncertainData) -> None:
        labels = separating(sample, 2)[2]
        fitted, again = (fit_transform_step(transform, sample, labels) for _ in range(2))
        mapped, rows = apply_transforms([fitted], sample), some_rows(len(sample))
        _expect_same(
            apply_transforms([again], sample),
            mapped,
            "gives {} after one fit and {} after another. Seed anything random with a parameter",
        )
        _expect_same(
            apply_transforms([fitted], sample[rows]),
            mapped[rows],
            "maps one example to {} or {}, depending on the others. Take statistics in `learn`",
        )
        Encoder().encode_state(fitted)
        expect(
            mapped.knowledge or not sample.knowledge,
            "drops the uncertainty. Use `data.map_features`, or pass it on to the new data",
        )
        expect(set(sample.extras) <= set(mapped.extras), "drops the `extras`. Pass them on")
        if not sample.n_missing:
            _check_derivatives(fitted, sample, mapped)

    run_cases(transform, samples(transform, data), check)


def _expect_same(first: UncertainData, second: UncertainData, problem: str) -> None:
    one, other = (np.nan_to_num([x.mean, x.std, *x.bounds]) for x in (first, second))
    expect(
        one.shape == other.shape, problem.format(*(f"{x.shape[2]} features" for x in (one, other)))
    )
    expect_close(one, other, problem)


def _check_derivatives(fitted: Transform, data: UncertainData, mapped: UncertainData) -> None:
    """`pull_back`, and the spread, must follow what `apply` does to the means."""
    jacobians = _jacobians(fitted, data)
    with suppress(NotAvailableError):
        directions = np.random.default_rng(0).standard_normal(mapped.shape)
        pulled = checked(fitted, "directions", fitted.pull_back(data, directions), data.shape)
        expect_close(
            pulled,
            np.einsum("ikj,ik->ij", jacobians, directions),
            "has a `pull_back` that gives {} where `apply` implies {}",
            tol=1e-4,
        )

    # An estimate has an error of its own, and a transform that moves no mean is about the errors.
    if fitted.estimates or np.array_equal(mapped.mean, data.mean) or not data.spread:
        return
    spread, found = data.spread, mapped.std
    due = np.sqrt([spread.variance_along(row) for row in jacobians.swapaxes(0, 1)]).T
    inexact = due > 1e-9 * np.abs(mapped.mean).max()
    for column in np.flatnonzero(inexact.any(axis=0)) if mapped.spread else ():
        rows = inexact[:, column]
        factors = found[rows, column] / due[rows, column]
        factor = factors[np.abs(factors - 1).argmax()]
        expect(
            0.7 < factor < 1.4,  # A curved map only roughly follows its derivative.
            f"does not map the spread with the values: in feature {column} it is {factor:.3g} times"
            " what they imply. Use `data.map_features`, or map `data.covariance`; or set"
            " `estimates` if that is meant",
        )


def _jacobians(fitted: Transform, data: UncertainData) -> Floats:
    """The derivative of each mapped mean in the mean, (N, d after, d before)."""
    columns = []
    for step in np.diag(1e-6 * (1 + np.abs(data.mean).mean(axis=0))):
        up, down = (fitted.apply(data.map_features(shift=s)).mean for s in (step, -step))
        columns.append((up - down) / (2 * step.sum()))
    return np.stack(columns, axis=2)
