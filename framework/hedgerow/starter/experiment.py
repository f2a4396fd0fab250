"""The part of a first config after `data`: the models, the split and the measures."""

from importlib.resources import files
from typing import Any

import jinja2
import numpy as np
from numpy.typing import NDArray

from hedgerow.data.dataset import Dataset
from hedgerow.errors import InputError

#: Classes are uneven if the commonest is this many times the rarest.
_UNEVEN = 3
#: Effects are estimated if a table of them is short enough to read, and has the rows to rest on.
_MOST_EFFECTS, _MOST_CLASSES, _ROWS_PER_EFFECT = 12, 5, 10


def experiment_for(dataset: Dataset) -> str:
    data = dataset.data
    facts: dict[str, Any] = {"incomplete": data.n_missing > 0, "limits": data.n_limits > 0}
    if dataset.target is None:
        shares = (np.bincount(dataset.encoded()[1]) / len(data)).tolist()
        facts |= {"shares": shares, "uneven": max(shares) > _UNEVEN * min(shares)}
    else:
        scale = np.asarray(dataset.target).std()
        facts |= {"scale": _rounded(scale), "tenth": _rounded(scale / 10)}
        facts["censored"] = dataset.target_limits is not None and np.any(dataset.target_limits)
    most = min(_MOST_EFFECTS, len(data) // _ROWS_PER_EFFECT)
    is_few = data.shape[1] <= most and len(facts.get("shares", ())) <= _MOST_CLASSES
    facts["effects"] = is_few and "spread" in data.knowledge
    return experiment_text(knowledge=data.knowledge, folds=_folds(dataset), **facts)


def experiment_text(**facts: Any) -> str:
    """The template's text. A fact that is not given counts as false or empty."""
    source = files("hedgerow.starter").joinpath("experiment.yaml.jinja").read_text("utf-8")
    return str(jinja2.Template(source, trim_blocks=True, keep_trailing_newline=True).render(facts))


def _rounded(value: float) -> str:
    return np.format_float_positional(float(f"{value:.1g}"), trim="-")


def class_sizes(dataset: Dataset) -> list[int]:
    """How many examples, or groups, each class has."""
    classes, labels = dataset.encoded()
    return [len(np.unique(_units(dataset)[labels == k])) for k in range(len(classes))]


def _units(dataset: Dataset) -> NDArray[Any]:
    return np.arange(len(dataset.data)) if dataset.groups is None else np.asarray(dataset.groups)


def _folds(dataset: Dataset) -> int:
    """Five, or as many as the rarest class can be in."""
    if dataset.target is not None:
        return max(2, min(5, len(np.unique(_units(dataset))) // 2))
    classes, sizes = dataset.encoded()[0], class_sizes(dataset)
    if min(sizes) < 2:
        raise InputError(
            f"The class {classes.tolist()[np.argmin(sizes)]!r} has one example or group, too few"
            " to train and to test on. Choose the others, as in `--set 'classes=[A, B]'`."
        )
    return min(5, *sizes)
