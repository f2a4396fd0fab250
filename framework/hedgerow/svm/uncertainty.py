"""Each example's uncertainty set: the data's own, or an uncertainty model's."""

import numpy as np

from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.uncertainty import UncertaintyModel
from hedgerow.plugin.blame import blamed
from hedgerow.plugin.checks import checked, fault, require
from hedgerow.svm.sets import Boxes, Ellipsoids, Points, Sets, TwoSidedEllipsoids

_PROBED_SETS = 8


def sets_of(data: UncertainData, uncertainty: UncertaintyModel | None = None) -> Sets:
    """Build the examples' uncertainty sets, and check them.

    Parameters
    ----------
    data : N examples. A missing value counts as an exact 0, since no fitted model's score depends
        on it.
    uncertainty : the uncertainty model. Default: the data's own sets, which are the ellipsoid of
        radius 1 if a spread is known, else the box, else the point.

    Returns
    -------
    One set per example, or several with `owners`.
    """
    data = data.filled(0.0)
    if uncertainty is None:
        if data.spread and data.lean is not None:
            sides = data.noise.minus, data.noise.plus
            return TwoSidedEllipsoids(data.mean, *sides, np.ones(len(data))).correlated(data.spread)
        if data.spread:
            return Ellipsoids(data.mean, data.spread, np.ones(len(data)))
        return Points(data.mean) if data.lower is None else Boxes.between(*data.bounds)

    require(uncertainty, data)
    sets = uncertainty.sets(data)
    if not isinstance(sets, Sets):
        raise fault(uncertainty, f"returned {type(sets).__name__}, not Sets")
    count = len(data) if sets.owners is None else len(sets.owners)
    checked(uncertainty, "centres", sets.centres, (count, data.shape[1]))
    if sets.owners is not None and not np.array_equal(np.unique(sets.owners), range(len(data))):
        raise fault(uncertainty, "returned `owners` that do not give every example a set")
    for name, value in vars(sets).items():
        if isinstance(value, float | np.ndarray) and np.isnan(np.sum(value)):
            raise fault(uncertainty, f"returned NaN in its sets' `{name}`")
    rows = np.arange(max(0, count - _PROBED_SETS), count)  # The last: a short field lacks those.
    shape = (len(rows), data.shape[1])
    try:
        shifts = sets.take(rows).worst_shifts(np.ones(shape))
    except (IndexError, ValueError) as error:
        raise blamed(error) or fault(
            uncertainty,
            f"returned sets whose rows cannot be selected ({str(error).strip()}). Give each array"
            " field a row per set, or override `take`",
        ) from error
    checked(uncertainty, "worst shifts", shifts, shape)
    return sets
