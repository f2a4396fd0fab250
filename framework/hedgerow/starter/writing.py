"""The text of a first config."""

import json
import os
import warnings
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from hedgerow.data.dataset import Dataset
from hedgerow.plugin.validation import build
from hedgerow.starter.experiment import experiment_for, experiment_text
from hedgerow.starter.mending import read_and_mend
from hedgerow.tables import ROLES, TableReader, guess_options

_COMMENTS = {
    "path": "absolute, or relative to this file",
    "columns": '"{}" is the feature\'s name',
    "id": "names each example in predictions",
    "replicates": "rows that share this are one example",
    "average_replicates": "some are limits, so only their mean and its error are kept",
    "group": "examples that share this stay on one side of a split",
    "exclude": "not features",
    "pivot": "a long table: each of the names becomes a feature",
    "sigmas": "the errors are divided by this, to give one standard deviation",
    "flags": "these stand for a missing cell",
    "detection_limits": "for cells such as ND, which give no number",
    "target_limit": "marks the targets that are limits",
    "target_detection_limit": "a blank or 0 target is below this",
    "missing": "refuse, drop the rows, or keep them for `denoise` or `impute`",
}
_OFFERS = {
    "flags": "These numbers are far from all others. If they stand for missing cells:",
    "sigmas": "`lower` and `upper` are taken for hard bounds. If they are one-sigma limits:",
    "target_error": "If these are confidence limits, also give their level under `sigmas`:",
    "pivot": "If this is a long table, with a row for each thing that was measured:",
    "positive": "The class with positive scores:",
    "classes": "To use only some classes, list them:",
    "group": "If rows that share this column are related, keep them on one side of a split:",
    "exact": "These have no error columns. Add any that are features and do not reveal the answer:",
    "categories": "Columns of text. Add any that are features and do not reveal the answer:",
    "relative_error": "No errors were recognised. Name their `columns`, or state them:",
}
_PLAIN_KEYS = ("name", "names", "values", "correlation", *ROLES)


def example_config() -> str:
    data = "data: wdbc  # built in; for your own file, run: hedgerow init TABLE --label COLUMN"
    rest = experiment_text(knowledge={"spread", "bounds"}, shares=[0.63, 0.37], folds=5)
    return f"{data}\n\n{rest}"


def table_config(settings: Mapping[str, Any], folder: Path | None = None) -> tuple[str, list[str]]:
    """A config for the table that these options of the source begin to describe, and notes.

    The table's path is relative to the `folder` that the config is for, and absolute without one.
    """
    given = build(TableReader, settings)
    with warnings.catch_warnings():  # The reading gives them again.
        warnings.simplefilter("ignore")
        guess = guess_options(given)
    dataset = read_and_mend(given, guess, settings)
    guessed = {key: value for key, value in guess.options.items() if value}
    options, offers = {**settings, **guessed, "path": str(given.path)}, guess.offers
    if folder:
        options["path"] = Path(os.path.relpath(given.path, folder.resolve())).as_posix()

    classes = np.empty(0) if given.target else dataset.encoded()[0]
    if not given.target and given.threshold is None:
        offers |= (
            {"positive": classes.tolist()[1]}
            if len(classes) == 2
            else {"classes": classes.tolist()}
        )
    if not dataset.data.knowledge:
        offers["relative_error"] = 0.05
    order = ["path", "label", "target", *(field.name for field in fields(TableReader))]
    lines = ["data:", "  name: table"]
    for key in sorted(options, key=order.index):
        lines += _entry(key, options[key])
    for key, comment in _OFFERS.items():
        if offers.get(key) not in (None, []) and (key not in options or key in ("exact", "flags")):
            lines += [
                f"  # {comment}",
                f"  # {key}: {_flow(_joined(options.get(key), offers[key]))}",
            ]

    notes = [*guess.notes, *dataset.notes, *_target_limits(dataset)]
    return "\n".join([*lines, "", experiment_for(dataset)]), notes


def _target_limits(dataset: Dataset) -> list[str]:
    signs = np.asarray(0 if dataset.target_limits is None else dataset.target_limits)
    counts = {"upper": np.sum(signs < 0), "lower": np.sum(signs > 0)}
    found = " and ".join(f"{count:,} {side}" for side, count in counts.items() if count)
    return [f"Limits among the {signs.size:,} targets: {found}."] if found else []


def _joined(own: Any, offered: Any) -> Any:
    """An offer that can take the place of an option, since it includes that."""
    if isinstance(own, dict):
        return own | {name: [*own.get(name, []), *more] for name, more in offered.items()}
    return [*own, *offered] if isinstance(own, list) and isinstance(offered, list) else offered


def _entry(key: str, value: Any) -> list[str]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return [f"  {key}:", *(f"    - {_flow(item)}" for item in value)]
    return [f"  {key}: {_flow(value)}" + (f"  # {_COMMENTS[key]}" if key in _COMMENTS else "")]


def _flow(value: Any) -> str:
    """YAML on one line, in which all text is quoted and so stays text."""
    match value:
        case str():
            return yaml.dump(value, default_style='"', allow_unicode=True, width=1 << 30).strip()
        case list() | tuple():
            return f"[{', '.join(map(_flow, value))}]"
        case dict():
            keys = [key if key in _PLAIN_KEYS else _flow(key) for key in value]
            pairs = map("{}: {}".format, keys, map(_flow, value.values()))
            return f"{{{', '.join(pairs)}}}"
        case float() if value.is_integer() and abs(value) < 1e15:
            return str(int(value))
        case float():  # YAML takes 1e-05, which has no point, for text.
            return yaml.dump(value).split()[0]
    return json.dumps(value)
