"""The text of a first config."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import yaml

from hedgerow.data.dataset import Dataset
from hedgerow.errors import InputError
from hedgerow.plugin.validation import build
from hedgerow.starter.guess import guess_options
from hedgerow.tables import TableReader
from hedgerow.tables.layout import ROLES
from hedgerow.tables.missing import MissingCellsError

_COMMENTS = {
    "path": "or relative to this file",
    "columns": '"{}" is the feature\'s name',
    "id": "names each example in predictions",
    "replicates": "rows that share this are one example",
    "group": "examples that share this stay on one side of a split",
    "exclude": "not features",
    "missing": "refuse, drop the rows, or keep them for `denoise` or `impute`",
}
_OFFERS = {
    "positive": "The class with positive scores:",
    "classes": "To use only some classes, list them:",
    "group": "If rows that share this column are related, keep them on one side of a split:",
    "exact": "These have no error columns. Add any that are features and do not reveal the label:",
    "relative_error": "No errors were recognised. Name their `columns`, or state them:",
}
# Tuning costs ten times the fits, and needs enough of each class for its inner folds.
_MOST_CELLS_TO_TUNE = 50_000
_FEWEST_TO_TUNE = 10
_MOST_ROWS_TO_DROP = 0.1


def example_config() -> str:
    data = "data: wdbc  # built in; for your own file, run: hedgerow init TABLE --label COLUMN"
    return "\n".join([data, *_experiment({"spread", "bounds"}, False, True, 5), ""])


def table_config(settings: Mapping[str, Any]) -> tuple[str, Dataset]:
    """A config for the table that these options of the source begin to describe, and its data."""
    given = build(TableReader, settings)
    guess = guess_options(given)
    guessed = {key: value for key, value in guess.options.items() if value}
    options = {**settings, **guessed, "path": str(given.path)}
    dataset = _read(options)
    classes, labels = dataset.encoded()

    offers = dict(guess.offers)
    if given.threshold is None:
        offers |= (
            {"positive": classes.tolist()[1]}
            if len(classes) == 2
            else {"classes": classes.tolist()}
        )
    if not dataset.data.knowledge:
        offers["relative_error"] = 0.05
    order = ["path", "label", *(field.name for field in fields(TableReader))]
    lines = ["data:", "  name: table"]
    for key in sorted(options, key=order.index):
        lines += _entry(key, options[key])
    for key, comment in _OFFERS.items():
        if offers.get(key) not in (None, []) and key not in options:
            lines += [f"  # {comment}", f"  # {key}: {_flow(offers[key])}"]

    units = np.arange(len(labels)) if dataset.groups is None else np.asarray(dataset.groups)
    sizes = [len(np.unique(units[labels == k])) for k in range(len(classes))]
    if min(sizes) < 2:
        raise InputError(
            f"The class {classes.tolist()[np.argmin(sizes)]!r} has one example or group, so it cannot be"
            " both trained on and tested. List the others with `--set 'classes=[A, B]'`."
        )
    data = dataset.data
    tune = min(sizes) >= _FEWEST_TO_TUNE and data.mean.size <= _MOST_CELLS_TO_TUNE
    lines += _experiment(data.knowledge, bool(data.n_missing), tune, min(5, *sizes))
    return "\n".join([*lines, ""]), dataset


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


def _experiment(
    knowledge: Collection[str], incomplete: bool, tune: bool, folds: int
) -> Iterator[str]:
    filled = ["prepare: [impute]"] if incomplete else []
    models = {"svm:  # ignores the errors": ["uncertainty: none", *filled]}
    if "spread" in knowledge:
        title = "gaussian:  # each margin holds with this confidence under Gaussian noise"
        models[title] = ["uncertainty: {name: gaussian, confidence: 0.9}", *filled]
    if "replicates" in knowledge:
        models["replicates:  # trains on every replicate"] = ["uncertainty: replicates", *filled]
    if "bounds" in knowledge:
        title = "bernstein:  # each margin fails with at most this chance, under any bounded noise"
        models[title] = ["uncertainty: {name: bernstein, epsilon: 0.5}", *filled]
    if "spread" in knowledge or (incomplete and not knowledge):
        title = "denoised:  # estimates the true values first, then averages over what is unknown"
        models[title] = ["prepare: [denoise]", "loss: probit"]

    yield from ["", "prepare: [standardize]", "", "models:"]
    for title, keys in models.items():
        yield f"  {title}"
        yield from (f"    {key}" for key in keys)
        yield f"    {'' if tune else '# '}tune: {{C: [0.1, 1, 10]}}"
    yield from ["", f"split: {{name: kfold, folds: {folds}}}", ""]
    yield "measures:  # the first ranks the table, and is the one to tune on"
    yield "  - nominal_error  # the share of wrong labels"
    if knowledge and not incomplete:
        yield "  - robust_error  # also counts those that could be wrong within their errors"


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
            pairs = (
                f"{key if key in ('name', *ROLES) else _flow(key)}: {_flow(item)}"
                for key, item in value.items()
            )
            return f"{{{', '.join(pairs)}}}"
    return json.dumps(value)
