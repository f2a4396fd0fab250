"""Class probabilities from an SVM's scores, for a loss that has them."""

import numpy as np

from hedgerow.arrays import Floats, ratio
from hedgerow.data.uncertain import UncertainData
from hedgerow.errors import NotAvailableError
from hedgerow.interfaces.uncertainty import UncertaintyModel
from hedgerow.models.calibration import led_by
from hedgerow.plugin.checks import checked
from hedgerow.svm.boundary import Boundary
from hedgerow.svm.leads import Lead, Scored
from hedgerow.svm.loss import Loss
from hedgerow.svm.uncertainty import sets_of


def class_probabilities(
    loss: Loss,
    boundary: Boundary,
    data: UncertainData,
    scores: Floats,
    uncertainty: UncertaintyModel | None,
) -> Floats | None:
    """(N, K), or None if the loss has none or the sets cannot pass through the kernel.

    With more than two classes, these are the chances against the rest, made to sum to 1.
    """
    if not loss.has_probabilities():
        return None
    count, n_classes = scores.shape
    data = boundary.expectation(data) if boundary.expectation else data
    classes = [1] if n_classes == 2 else range(n_classes)
    usable = uncertainty and data.knowledge and data.knowledge >= set(uncertainty.needs)
    sets = sets_of(data, uncertainty if usable else None)
    scored, zero, chances = Scored(data, **vars(boundary)), np.full(count, n_classes), []
    for k in classes:
        sides = Lead(scored, np.full(count, k), zero), Lead(scored, zero, np.full(count, k))
        try:
            down, up = (-side.lowest_as_stated(sets) for side in sides)
        except NotAvailableError:
            return None
        chance = loss.probabilities(scores[:, k], (down + up) / 2 * (sets.owners is None))
        chances.append(checked(loss, "probabilities", chance, (count,)))
    table = np.column_stack([1 - chances[0], *chances] if n_classes == 2 else chances)
    table = ratio(table, table.sum(axis=1, keepdims=True), 1 / n_classes)

    # Each class's chance has its own scale, so the likeliest need not have the highest score.
    best = scores.argmax(axis=1)
    rows = np.flatnonzero(table.argmax(axis=1) != best)
    table[rows] = led_by(table[rows], best[rows])
    return table
