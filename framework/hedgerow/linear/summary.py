"""How an SVM's fit went, from the state of its hyperplanes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hedgerow.data.target import ClassTarget
from hedgerow.interfaces.learner import FitSummary
from hedgerow.linear.solve import Hyperplane


def summarize(planes: Sequence[Hyperplane], target: ClassTarget) -> FitSummary:
    summary = FitSummary(
        solver="+".join(dict.fromkeys(plane.solver for plane in planes)),
        objective=sum(plane.objective for plane in planes),
        gap=float(np.max([plane.gap for plane in planes])),
        note="; ".join(dict.fromkeys(plane.note for plane in planes if plane.note)),
    )
    if not all(plane.converged for plane in planes):
        advice = (
            f"The solver '{summary.solver}' did not converge: {summary.note}. Standardize the"
            " features, raise `tol`, or try another solver."
        )
        return replace(summary, status="unconverged", advice=advice)
    if any(plane.collapsed for plane in planes):
        return replace(summary, status="collapsed", advice=_collapse_advice(planes, target))
    return summary


def _collapse_advice(planes: Sequence[Hyperplane], target: ClassTarget) -> str:
    collapsed = [plane.collapsed for plane in planes]
    which = f" for {target.classes[collapsed].tolist()}" if len(planes) > 1 else ""
    cure = (
        "Raise `C` or `norm_bound`, or set `class_weight` to `balanced`"
        if any(plane.w.any() for plane in planes if plane.collapsed)
        else "No hyperplane beats a constant over these sets: use narrower ones (a smaller radius"
        " or confidence, a larger epsilon), standardize the features, or set `class_weight` to"
        " `balanced`"
    )
    return f"The fit collapsed{which}: every training example is on one side. {cure}."
