"""The part of a first config after `data`: the models, the split and the measures."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Self

import jinja2
import numpy as np

from hedgerow.data.dataset import Dataset
from hedgerow.errors import InputError

#: Classes are uneven if the commonest is this many times the rarest.
_UNEVEN = 3


@dataclass(frozen=True)
class Experiment:
    """What the choices depend on.

    Attributes
    ----------
    knowledge : the kinds of uncertainty that the data has.
    shares : of each class; none for a numeric target.
    scale : the standard deviation of a numeric target.
    incomplete, limits : whether any cell is missing, and whether any is a limit.
    """

    knowledge: Collection[str]
    shares: Sequence[float] = ()
    scale: float = 1.0
    incomplete: bool = False
    limits: bool = False
    folds: int = 5

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        data, target = dataset.data, dataset.target
        return cls(
            knowledge=data.knowledge,
            shares=(np.bincount(dataset.encoded()[1]) / len(data)).tolist()
            if target is None
            else (),
            scale=1.0 if target is None else float(np.asarray(target).std()),
            incomplete=data.n_missing > 0,
            limits=data.n_limits > 0,
            folds=_folds(dataset),
        )

    def text(self) -> str:
        source = files("hedgerow.starter").joinpath("experiment.yaml.jinja").read_text("utf-8")
        template = jinja2.Template(source, trim_blocks=True, keep_trailing_newline=True)
        uneven = bool(self.shares) and max(self.shares) > _UNEVEN * min(self.shares)
        scales = {"scale": _rounded(self.scale), "tenth": _rounded(self.scale / 10)}
        return str(template.render(vars(self) | scales, uneven=uneven))


def _rounded(value: float) -> str:
    return np.format_float_positional(float(f"{value:.1g}"), trim="-")


def _folds(dataset: Dataset) -> int:
    """Five, or as many as the rarest class can be in."""
    units = np.arange(len(dataset.data)) if dataset.groups is None else np.asarray(dataset.groups)
    if dataset.target is not None:
        return max(2, min(5, len(np.unique(units)) // 2))
    classes, labels = dataset.encoded()
    sizes = [len(np.unique(units[labels == k])) for k in range(len(classes))]
    if min(sizes) < 2:
        raise InputError(
            f"The class {classes.tolist()[np.argmin(sizes)]!r} has one example or group, too few"
            " to train and to test on. Choose the others, as in `--set 'classes=[A, B]'`."
        )
    return min(5, *sizes)
