"""The checks of kernels and losses, which are formulas on plain arrays."""

from contextlib import suppress
from typing import Any

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.errors import NotAvailableError
from hedgerow.plugin.checks import checked
from hedgerow.svm.kernel import Kernel, adapt_kernel
from hedgerow.svm.loss import Loss
from hedgerow.testing.harness import built, expect, expect_close, run_cases
from hedgerow.testing.samples import some_rows


def check_kernel(plugin: Any) -> None:
    """Check that `gram` is an inner product, and that `feature_distance` bounds its distances.

    Parameters
    ----------
    plugin : its class, an instance, its name, or a mapping with `name`.
    """
    kernel, rng = built(Kernel, plugin), np.random.default_rng(0)
    cases = {
        "positive points": rng.uniform(0.1, 1, (30, 3)),
        "points around the origin": rng.standard_normal((30, 4)),
        "points close together": 1 + 0.05 * rng.standard_normal((30, 2)),
    }
    run_cases(kernel, cases, lambda points: _check_gram(adapt_kernel(kernel, points), points))


def _check_gram(kernel: Kernel, points: Floats) -> None:
    count, rows = len(points), some_rows(len(points))
    gram = checked(kernel, "Gram matrix", kernel.gram(points, points), (count, count))
    part = checked(kernel, "Gram matrix", kernel.gram(points[rows], points), (len(rows), count))
    expect_close(gram, gram.T, "is not symmetric: k(a, b) is {}, but k(b, a) is {}", tol=1e-6)
    expect_close(
        part,
        gram[rows],
        "gives one pair of points {} or {}, depending on the others. Choose anything that depends"
        " on the data in `adapted`",
        tol=1e-6,
    )
    eigenvalues = np.linalg.eigvalsh(gram)
    expect(
        eigenvalues[0] >= -1e-6 * eigenvalues[-1] and eigenvalues[-1] > 0,
        f"is no inner product: its Gram matrix has the eigenvalue {eigenvalues[0]:.3g}",
    )
    if kernel.linear:
        expect_close(gram, points @ points.T, "sets `linear`, but gives {} where x'x is {}")

    distances = np.linalg.norm(points[:, None] - points, axis=2).ravel()
    squares = (np.diag(gram)[:, None] + np.diag(gram) - 2 * gram).ravel()
    with suppress(NotAvailableError):
        stated = kernel.feature_distance(distances)
        stated = checked(kernel, "feature distances", stated, distances.shape)
        worst = (squares - stated**2).argmax()
        expect(
            (stated >= 0) & (squares <= stated**2 + 1e-6 * gram.max()),
            f"has a `feature_distance` that is too small: {stated[worst]:.4g}, for two points that"
            f" `gram` puts {np.sqrt(abs(squares[worst])):.4g} apart",
        )


def check_loss(plugin: Any) -> None:
    """Check that a wrong score costs more than a right one, and the slopes and probabilities.

    Parameters
    ----------
    plugin : its class, an instance, its name, or a mapping with `name`.
    """
    loss, rng = built(Loss, plugin), np.random.default_rng(0)
    scores, reaches, ones = np.sort(rng.uniform(-4, 4, 40)), rng.uniform(0.1, 2, 40), np.ones(40)
    cases = {
        "uncertain examples": (scores, reaches, ones),
        "exact examples, whose reach is 0": (scores, 0 * ones, ones),
        "scores as large as 1,000": (250 * scores, reaches, ones),
    }
    run_cases(loss, cases, lambda case: _check_values(loss, *case))


def _check_values(loss: Loss, scores: Floats, reaches: Floats, margins: Floats) -> None:
    def values(at_scores: Floats, at_reaches: Floats) -> Floats:
        return checked(loss, "values", loss.values(at_scores, at_reaches, margins), scores.shape)

    found = values(scores, reaches)
    expect(
        values(-2 * margins, reaches) > values(2 * margins, reaches),
        "charges a score of -2 no more than one of +2. The sign is wrong: scores include the"
        " label, so a positive one is right",
    )
    if not loss.smooth:
        expect_close(
            found,
            np.maximum(0, margins - scores + reaches),
            "gives {} where the worst-case hinge gives {}. Solvers take any loss that is not"
            " `smooth` for that hinge: leave `smooth` true, and define `slopes`",
        )
    else:
        expect(type(loss).slopes is not Loss.slopes, "has no `slopes`, which its solver needs")
        pair = loss.slopes(scores, reaches, margins)
        slopes = checked(loss, "pair of slopes", pair, (2, len(scores)))
        step = 1e-5
        change = values(scores + step, reaches) - values(scores - step, reaches)
        problem = "has a slope of {} in the score, but its `values` change at the rate {}"
        expect_close(slopes[0], change / (2 * step), problem, tol=1e-4)
        if reaches.all():
            change = values(scores, reaches + step) - values(scores, reaches - step)
            expect_close(slopes[1], change / (2 * step), problem.replace("score", "reach"), 1e-4)

    if loss.has_probabilities():
        chances = loss.probabilities(scores, np.full_like(scores, reaches[0]))
        chances = checked(loss, "probabilities", chances, scores.shape)
        expect((chances >= 0) & (chances <= 1), "has `probabilities` outside [0, 1]")
        expect(np.diff(chances) >= -1e-12, "has `probabilities` that fall as the score rises")
