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
from hedgerow.tables import ROLES, MissingCellsError, SentinelWarning, TableReader, guess_options

_COMMENTS = {
    "path": "absolute, or relative to this file",
    "columns": '"{}" is the feature\'s name',
    "id": "names each example in predictions",
    "replicates": "rows that share this are one example",
    "group": "examples that share this stay on one side of a split",
    "exclude": "not features",
    "pivot": "a long table: each of the names becomes a feature",
    "sigmas": "the errors are divided by this, to give one standard deviation",
    "flags": "these stand for a missing cell",
    "missing": "refuse, drop the rows, or keep them for `denoise` or `impute`",
}
_OFFERS = {
    "flags": "These numbers are far from all others. If they stand for missing cells:",
    "sigmas": "`lower` and `upper` are taken for hard bounds. If they are one-sigma limits:",
    "pivot": "If this is a long table, with a row for each thing that was measured:",
    "positive": "The class with positive scores:",
    "classes": "To use only some classes, list them:",
    "group": "If rows that share this column are related, keep them on one side of a split:",
    "exact": "These have no error columns. Add any that are features and do not reveal the answer:",
    "categories": "Columns of text. Add any that are features and do not reveal the answer:",
    "relative_error": "No errors were recognised. Name their `columns`, or state them:",
}
_PLAIN_KEYS = ("name", "names", "values", "correlation", *ROLES)
_MOST_ROWS_TO_DROP = 0.1


def example_config() -> str:
    data = "data: wdbc  # built in; for your own file, run: hedgerow init TABLE --label COLUMN"
    rest = experiment_text(knowledge={"spread", "bounds"}, shares=[0.63, 0.37], folds=5)
    return f"{data}\n\n{rest}"


def table_config(settings: Mapping[str, Any], folder: Path | None = None) -> tuple[str, list[str]]:
    """A config for the table that these options of the source begin to describe, and notes.

    The table's path is relative to the `folder` that the config is for, and absolute without one.
    """
    given = build(TableReader, settings)
    guess = guess_options(given)
    guessed = {key: value for key, value in guess.options.items() if value}
    options = {**settings, **guessed, "path": str(given.path)}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        dataset = _read(options)
    offers = dict(guess.offers)
    for warning in {str(each.message): each.message for each in caught}.values():
        offers |= {"flags": warning.flags} if isinstance(warning, SentinelWarning) else {}
        warnings.warn(warning, stacklevel=2)
    if folder:
        options["path"] = Path(os.path.relpath(given.path, folder.resolve())).as_posix()

    classes = np.empty(0) if given.target else dataset.encoded()[0]
    if given.label and given.threshold is None:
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
        if offers.get(key) not in (None, []) and key not in options:
            lines += [f"  # {comment}", f"  # {key}: {_flow(offers[key])}"]

    return "\n".join([*lines, "", experiment_for(dataset)]), [*guess.notes, *dataset.notes]


def _read(options: dict[str, Any]) -> Dataset:
    """The data. If cells are missing and the user has not chosen, `options` gets a choice."""
    try:
        return build(TableReader, options).read()
    except MissingCellsError as error:
        if "missing" in options:
            raise
        many = error.gaps.incomplete().mean() > _MOST_ROWS_TO_DROP
        options["missing"] = "keep" if many and not error.gaps.others else "drop"
    return build(TableReader, options).read()


def _entry(key: str, value: Any) -> list[str]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return [f"  {key}:", *(f"    - {_flow(item)}" for item in value)]
    return [f"  {key}: {_flow(value)}" + (f"  # {_COMMENTS[key]}" if key in _COMMENTS else "")]


def _flow(value: Any) -> str:
    """YAML on one line, in which all text is quoted and so stays text."""
    match value:
        case str():
            return yaml.dump(value, default_style='"', allow_unicode=True, width=1 << 30).strip()
        case list():
            return f"[{', '.join(map(_flow, value))}]"
        case dict():
            keys = [key if key in _PLAIN_KEYS else _flow(key) for key in value]
            pairs = map("{}: {}".format, keys, map(_flow, value.values()))
            return f"{{{', '.join(pairs)}}}"
    return json.dumps(value)
