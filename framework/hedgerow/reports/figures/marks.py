"""Marks that several figures share: values that may be limits."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from hedgerow.arrays import Floats
from hedgerow.reports.figures.sheet import GREY, Legend

_OPEN: dict[str, Any] = {"linestyle": "", "markerfacecolor": "none", "markeredgewidth": 0.8}


def limit_caption(*limits: NDArray[Any]) -> str:
    return " A triangle is a limit, and points to where the truth is." * bool(np.any(limits))


def limit_legend(*limits: NDArray[Any]) -> Legend:
    style = _OPEN | {"marker": "<", "color": GREY}
    return {"a limit": style} if np.any(limits) else {}


def plot_points(
    axes: Axes, xs: Floats, ys: Floats, colour: str, across: Any = 0, up: Any = 0
) -> None:
    """Dots, but open triangles where `across` or `up` is -1 or +1, for a limit on that axis."""
    size, alpha = (2.5, 0.45) if len(xs) > 300 else (4, 0.7)
    across, up = np.broadcast_to(across, len(xs)), np.broadcast_to(up, len(xs))
    measured = (across == 0) & (up == 0)
    dots: dict[str, Any] = {"marker": "o", "linestyle": "", "markeredgewidth": 0}
    axes.plot(xs[measured], ys[measured], color=colour, markersize=size, alpha=alpha, **dots)
    for marker, rows in {"<": across < 0, ">": across > 0, "v": up < 0, "^": up > 0}.items():
        if rows.any():
            axes.plot(xs[rows], ys[rows], color=GREY, marker=marker, markersize=size + 1.5, **_OPEN)
