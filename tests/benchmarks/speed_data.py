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


def _two_classes(rng, n, d):
    """Unit Gaussians, 3 apart."""
    labels = rng.choice([-1, 1], n)
    direction = rng.normal(size=d)
    mean = rng.normal(size=(n, d)) + 1.5 * labels[:, None] * direction / np.linalg.norm(direction)
    return mean, labels


def _five_classes(rng, n, d):
    """Unit Gaussians in random directions from the origin, so about 3 apart."""
    labels, centres = rng.permutation(n) % 5, rng.normal(size=(5, d))
    centres *= 3 / np.sqrt(2) / np.linalg.norm(centres, axis=1, keepdims=True)
    return rng.normal(size=(n, d)) + centres[labels], labels


def _numbers(rng, n, d):
    """A linear function of variance 1, plus noise of standard deviation 0.3."""
    mean, slopes = rng.normal(size=(n, d)), rng.normal(size=d)
    return mean, mean @ slopes / np.linalg.norm(slopes) + 0.3 * rng.normal(size=n)


TARGETS = {"two classes": _two_classes, "five classes": _five_classes, "numbers": _numbers}


def arrays(kind, n, d, target="two classes"):
    """The arrays that this kind of set needs, by their names in `UncertainData`, and the target.

    Each cell has an interval of its own around its mean.
    """
    rng = np.random.default_rng(0)
    mean, labels = TARGETS[target](rng, n, d)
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


def dataset(kind, n, d, target="two classes"):
    fields, labels = arrays(kind, n, d, target)
    return UncertainData(**fields), labels
