"""The SVM's programs written out in cvxpy, with none of Hedgerow's own code."""

import cvxpy as cp
import numpy as np

from hedgerow import Sets, UncertainData, UncertaintyModel


class Diamonds(Sets):
    size: np.ndarray

    def worst_shifts(self, directions):
        axes = np.eye(directions.shape[1])[np.abs(directions).argmax(axis=1)]
        return -self.size[:, None] * axes * np.sign(directions)

    def constraints(self, w, signs, room):
        return [self.size * cp.norm_inf(w) <= room]


class Diamond(UncertaintyModel):
    """A third party's shape."""

    name = "diamond"

    def sets(self, data):
        return Diamonds(data.mean, data.std[:, 0])


MODELS = {
    "points": "none",
    "spheres": {"name": "ellipsoid", "radius": 1.5},
    "axes": {"name": "ellipsoid", "radius": 1.5},
    "tilted": {"name": "ellipsoid", "radius": 1.5},
    "two-sided": {"name": "ellipsoid", "radius": 1.5},
    "box": "box",
    "bernstein": {"name": "bernstein", "epsilon": 0.6},
    "bennett": {"name": "bernstein", "epsilon": 0.1, "variance": True},
    "diamond": Diamond(),
}


def uncertain(shape, mean, rng):
    widths = rng.uniform(0.05, 0.3, mean.shape)
    if shape == "tilted":
        roots = rng.normal(size=(len(mean), 1, mean.shape[1])) * widths[:, None]
        return UncertainData(mean, covariance=roots.mT @ roots)
    if shape == "two-sided":
        return UncertainData(mean, minus=widths, plus=widths[::-1] / 2)
    if shape in ("box", "bernstein", "bennett"):
        std = np.roll(widths, 1) / 3 if shape == "bennett" else None
        return UncertainData(mean, std=std, lower=mean - widths, upper=mean + widths[::-1] / 2)
    return UncertainData(
        mean, std=widths[:, :1] * np.ones_like(mean) if shape == "spheres" else widths
    )


def two_sided_norms(down, up, rows):
    return cp.norm(cp.multiply(down, cp.pos(rows)) + cp.multiply(up, cp.neg(rows)), axis=1)


def bennett_scale(b, v):
    return np.sqrt(np.where(b**2 > v, (b**4 - v**2) / (2 * b**2 * np.log(b**2 / v)), v))


def lowest(shape, X, g):
    """The least g'x over each example's set, as a concave expression of shape (N,)."""
    at_mean, row = X.mean @ g, cp.reshape(g, (1, g.size), order="C")
    if shape == "points":
        return at_mean
    if shape == "diamond":
        return at_mean - X.std[:, 0] * cp.norm_inf(g)
    if shape == "tilted":
        variances, axes = np.linalg.eigh(X.covariance)
        return at_mean - 1.5 * cp.abs((axes[:, :, -1] * np.sqrt(variances[:, -1:])) @ g)
    if shape == "two-sided":
        return at_mean - 1.5 * two_sided_norms(X.std * (1 - X.lean), X.std * (1 + X.lean), row)
    if shape in ("spheres", "axes"):
        return at_mean - 1.5 * cp.norm(cp.multiply(X.std, row), axis=1)

    def in_box(rows):
        return cp.sum(cp.minimum(cp.multiply(X.lower, rows), cp.multiply(X.upper, rows)), axis=1)

    if shape == "box":
        return in_box(row)
    # Over an intersection, the direction is split between the two sets at best.
    half = (X.upper - X.lower) / 2
    u = (X.mean - X.lower) / half - 1
    scales, part = half * np.sqrt(u / np.arctanh(u)), cp.Variable(X.shape)
    reach = np.sqrt(-2 * np.log(0.6)) * cp.norm(cp.multiply(scales, part), axis=1)
    if shape == "bennett":
        sides = X.mean - X.lower, X.upper - X.mean
        down, up = (bennett_scale(b, np.minimum(X.std**2, sides[0] * sides[1])) for b in sides)
        reach = np.sqrt(-2 * np.log(0.1)) * two_sided_norms(down, up, part)
    return in_box(row - part) + cp.sum(cp.multiply(X.mean, part), axis=1) - reach


def optimum(w, loss, C=None, norm_bound=None):
    if norm_bound:
        bound = [cp.norm(cp.vec(w, order="C")) <= norm_bound]
        return cp.Problem(cp.Minimize(loss), bound).solve("CLARABEL")
    return cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + C * loss)).solve("CLARABEL")


def joint_optimum(shape, X, y, weights, share=1.0, **form):
    classes = np.unique(y)
    w, b, loss = cp.Variable((len(classes), X.shape[1])), cp.Variable(len(classes)), 0
    for kind, part in {"points": 1 - share, shape: share if shape != "points" else 1}.items():
        for k in classes if part else ():
            leads = [lowest(kind, X[y == k], w[k] - w[j]) + b[k] - b[j] for j in classes if j != k]
            loss += part * weights[y == k] @ cp.pos(1 - cp.minimum(*leads))
    return optimum(w, loss, **form)


def tube_optimum(shape, X, y, minus, plus, limits, epsilon, **form):
    w, b = cp.Variable(X.shape[1]), cp.Variable()
    under, over = y + plus - lowest(shape, X, w) - b, b - lowest(shape, X, -w) - y + minus
    loss = (limits >= 0) @ cp.pos(under - epsilon) + (limits <= 0) @ cp.pos(over - epsilon)
    return optimum(w, loss, **form)
