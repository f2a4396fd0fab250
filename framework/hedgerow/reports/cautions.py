"""What a row's measures can hide: a class that it misses, or examples on which it fails."""

import math
from collections.abc import Iterator

import numpy as np

from hedgerow.arrays import Bools, Floats
from hedgerow.experiment.results import CVResult
from hedgerow.reports.contrasts import Contrast
from hedgerow.reports.names import RowNames, listing, printable
from hedgerow.reports.units import Unit

#: The noisiest rows are much worse if their loss is so many times the others', and not by chance.
_MUCH_WORSE, _STANDARD_ERRORS = 1.5, 2.5
#: Smaller differences in recall and in coverage are not worth a word.
_RECALL_GAP, _COVERAGE_GAP = 0.1, 0.05
_MANY_LIMITS = 0.1


def no_better_than_constant(contrast: Contrast, names: RowNames) -> Iterator[str]:
    if contrast.is_no_better:
        unit = Unit.of(contrast.row.study, contrast.measure)
        floor = unit.text(contrast.other.estimate(contrast.measure).mean)
        yield (
            f"{names.row(contrast.row)} is not measurably better than the constant model, which"
            f" ignores the features and has {unit.quantity} {floor}."
        )


def worse_than_constant(floors: list[Contrast], names: RowNames) -> Iterator[str]:
    for floor in (one for one in floors if one.side == "worse"):
        unit = Unit.of(floor.row.study, floor.measure)
        mine, theirs = (row.estimate(floor.measure).mean for row in (floor.row, floor.other))
        yield (
            f"{names.row(floor.row)} is worse than the constant model on {unit.quantity}"
            f" ({unit.text(mine)} against {unit.text(theirs, mine)})."
        )


def missed_classes(row: CVResult, rivals: list[CVResult], names: RowNames) -> Iterator[str]:
    """Also names the rival with the best recall over all classes, if it finds more of these."""
    recall = _recall(row)
    if not (missed := recall < 0.5).any():
        return
    said = f"{names.row(row)} misses most of {_shares(row, missed, 'it finds')}."
    rival = max(rivals, key=lambda other: np.nanmean(_recall(other)))
    if (_recall(rival) - recall)[missed].mean() > _RECALL_GAP:
        found = listing(f"{share:.0%}" for share in _recall(rival)[missed])
        said += (
            f" {names.row(rival)} finds {found}. If every class matters, put `balanced_error`"
            " first under `measures`."
        )
    yield said


def classes_lost(row: CVResult, twin: CVResult, names: RowNames) -> Iterator[str]:
    """The classes that a row mostly misses, and of which its twin finds more."""
    recall, theirs = _recall(row), _recall(twin)
    if len(theirs) and (lost := (recall < 0.5) & (theirs - recall > _RECALL_GAP)).any():
        found = listing(f"{share:.0%}" for share in theirs[lost])
        shares = _shares(row, lost, f"{names.row(row)} finds")
        yield f"Using the uncertainty costs much of {shares}, and its twin {found}."


def worse_when_noisy(row: CVResult, names: RowNames) -> Iterator[str]:
    if not (row.held_out and row.held_out.fifths):
        return
    noisiest = row.held_out.fifths[-1]
    noisy, rest = row.held_out.loss(noisiest), row.held_out.loss(~noisiest)
    is_clear = noisy.mean - rest.mean > _STANDARD_ERRORS * math.hypot(noisy.se, rest.se)
    if is_clear and noisy.mean > _MUCH_WORSE * rest.mean:
        unit = Unit.of_loss(row.study.target)
        yield (
            f"{names.row(row)} does much worse on the noisiest {noisiest.mean():.0%} of the"
            f" test rows: its {unit.quantity} is {unit.text(noisy.mean)} there, and"
            f" {unit.text(rest.mean, noisy.mean)} on the rest."
        )


def overconfident(row: CVResult, names: RowNames) -> Iterator[str]:
    if row.held_out and row.held_out.intervals is not None:
        covered = row.held_out.coverage(0.9)
        if 0.9 - covered.mean > max(_COVERAGE_GAP, _STANDARD_ERRORS * covered.se):
            share = f"{covered.mean:.0%} of the targets"
            yield f"The 90% intervals of {names.row(row)} hold only {share}."


def blind_to_limits(row: CVResult, measure: str) -> Iterator[str]:
    share = np.mean(row.held_out.limits != 0) if row.held_out else 0
    if share > _MANY_LIMITS and row.study.measures[measure].reads == ("values",):
        yield (
            f"{share:.0%} of the targets are limits, so {printable(measure)} counts only the misses"
            " that are certain, and can favour a biased model. Put `crps` first under `measures`."
        )


def _recall(row: CVResult) -> Floats:
    """Of each class; empty if the target has none."""
    return row.held_out.recall if row.held_out else np.empty(0)


def _shares(row: CVResult, which: Bools, verb: str) -> str:
    """As in "the class a: it finds 20%"."""
    classes = row.study.target.decode(np.flatnonzero(which))
    named = listing(f"'{printable(str(label))}'" for label in classes)
    found = listing(f"{share:.0%}" for share in _recall(row)[which])
    return f"the class{'es' * (len(classes) > 1)} {named}: {verb} {found}"
