"""The data and the models that the speed benchmark times."""

import numpy as np

from hedgerow import UncertainData

ELLIPSOID = {"name": "ellipsoid", "radius": 2.146}
MODELS = {
    "ellipsoid": ELLIPSOID,
    "box": {"name": "box"},
    "bernstein": {"name": "bernstein", "epsilon": 0.1},
    "covariance": ELLIPSOID,
}


def arrays(kind, n, d):
    """The arrays that this kind of set needs, by their names in `UncertainData`, and the labels.

    The classes are unit Gaussians, 3 apart. Each cell has an interval of its own around its mean.
    """
    rng = np.random.default_rng(0)
    labels = rng.choice([-1, 1], n)
    direction = rng.normal(size=d)
    mean = rng.normal(size=(n, d)) + 1.5 * labels[:, None] * direction / np.linalg.norm(direction)
    half_width = rng.uniform(0.06, 0.6, (n, d))
    if kind == "ellipsoid":
        return {"mean": mean, "std": half_width / 2}, labels
    if kind == "covariance":
        # Random correlations, and the same variances as the diagonal ellipsoids.
        roots = rng.normal(size=(n, d, 2 * d))
        roots *= (half_width / 2 / np.linalg.norm(roots, axis=2))[:, :, None]
        return {"mean": mean, "covariance": roots @ roots.mT}, labels
    midpoint = mean - rng.uniform(-0.8, 0.8, (n, d)) * half_width
    return {"mean": mean, "lower": midpoint - half_width, "upper": midpoint + half_width}, labels


def dataset(kind, n, d):
    fields, labels = arrays(kind, n, d)
    return UncertainData(**fields), labels
