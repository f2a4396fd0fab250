"""The test of whether a table could have come from the training table's population.

At every edge of every histogram, a likelihood-ratio test compares the two tables' shares of rows
below it. Two more compare their shares of outlying rows, which see changes between the columns.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Floats, ratio
from hedgerow.shift.coordinates import MIN_ROWS
from hedgerow.shift.groups import effective_rows
from hedgerow.shift.marginals import Marginals
from hedgerow.shift.profile import Profile

Verdict = Literal["like", "shares", "different"]

#: A table of fewer rows can pass as like only for want of evidence.
FEW_ROWS = 30
#: The share of like tables that are called otherwise, by Bonferroni's bound.
_FALSE_ALARMS = 0.02
#: A histogram's edges are worth about this many independent tests.
_TESTS_PER_COLUMN = 8
#: A smaller difference between shares of rows does not matter, however sure it is.
_NEGLIGIBLE = 0.02


@dataclass(frozen=True, eq=False)
class Judgement:
    """A verdict, with its grounds.

    Attributes
    ----------
    evidence : (D + 2,), against the training table as it is. Above 1, it is beyond chance.
    shares : (K,), for the verdict "shares".
    """

    verdict: Verdict
    evidence: Floats
    shares: Floats | None = None


def judge(profile: Profile, table: Marginals) -> Judgement:
    sizes = profile.pool_counts[:, 0].sum(axis=1)
    pools = _cumulative(profile.pool_counts, profile.pool_outliers) / sizes[:, None, None]
    observed = _cumulative(table.counts, table.outliers) / table.rows
    table_sizes = effective_rows(table.rows, sizes.sum(), profile.design_effects)

    def evidence_against(mixture: Floats) -> Floats:
        size = 1 / (mixture**2 / sizes).sum()
        expected = np.tensordot(mixture, pools, 1)
        clipped = (MIN_ROWS - 1) * (mixture / sizes).max()
        return _evidence(expected, size / profile.design_effects, observed, table_sizes, clipped)

    evidence = evidence_against(sizes / sizes.sum())
    if table.outliers[1] > table.rows / 2:  # Plain even where the rows are too few for a test.
        return Judgement("different", evidence)
    if evidence.max() <= 1:
        return Judgement("like", evidence)
    mixture = _best_mixture(pools[:, :-2], observed[:-2])
    if len(sizes) == 1 or evidence_against(mixture).max() > 1:
        return Judgement("different", evidence)
    shares = profile.target.means
    within = shares / np.bincount(profile.pools, shares)[profile.pools]
    return Judgement("shares", evidence, mixture[profile.pools] * within)


def _cumulative(counts: NDArray[Any], outliers: NDArray[Any]) -> Floats:
    """The rows up to each bin, (..., D + 2, B). The outliers fill the last two columns."""
    spread = np.repeat(outliers[..., None], counts.shape[-1], axis=-1)
    return np.concatenate([counts.cumsum(axis=-1, dtype=float), spread], axis=-2)


def _evidence(
    expected: Floats, sizes: Floats, observed: Floats, table_sizes: Floats, clipped: float
) -> Floats:
    """Each column's greatest deviance, over the least that is significant."""
    from scipy.special import chdtri, rel_entr

    # The most extreme training cells were clipped, and may have lain beyond any outer edge.
    gaps = expected[:, :1]
    is_outer = (expected < gaps + 1e-9) | (expected > 1 - 1e-9)
    is_outer[:, 0] = is_outer[-2:] = False
    expected = np.clip(expected + is_outer * np.clip(observed - expected, -clipped, clipped), 0, 1)
    expected[-2:] = np.minimum(expected[-2:], observed[-2:])  # Too few outliers is no fault.

    n, m = sizes[:, None], table_sizes[:, None]
    pooled = np.clip((n * expected + m * observed) / (n + m), 1e-12, 1 - 1e-12)
    deviances = sum(
        2 * size * (rel_entr(share, pooled) + rel_entr(1 - share, 1 - pooled))
        for size, share in ((n, expected), (m, observed))
    )
    greatest: Floats = np.where(np.abs(observed - expected) > _NEGLIGIBLE, deviances, 0).max(axis=1)
    return greatest / float(chdtri(1, _FALSE_ALARMS / _TESTS_PER_COLUMN / len(expected)))


def _best_mixture(pools: Floats, observed: Floats) -> Floats:
    """The shares of the pools whose mixture has the least chi-square distance from the table."""
    from scipy.optimize import nnls

    middle = (pools.mean(axis=0) + observed) / 2
    weights = 1 / np.sqrt(np.abs(middle * (1 - middle)) + 0.01)
    offsets = ((pools - observed) * weights).reshape(len(pools), -1).T
    # The last equation fixes only the sum, so the solution is the best mixture times a number.
    system = np.vstack([offsets, np.ones(len(pools))])
    mixture = nnls(system, np.append(np.zeros(len(offsets)), 1.0))[0]
    return ratio(mixture, mixture.sum())
