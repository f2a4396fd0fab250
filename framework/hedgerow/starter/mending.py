"""Reading the whole table with the guessed options, and mending what that reading finds."""

import warnings
from collections.abc import Collection
from itertools import compress

import numpy as np

from hedgerow.data.dataset import Dataset
from hedgerow.plugin.validation import build
from hedgerow.starter.experiment import class_sizes
from hedgerow.tables import Guess, MissingCellsError, TableReader, TableWarning, listed

_MOST_ROWS_TO_DROP = 0.1
_MOST_READINGS = 8


def read_and_mend(given: TableReader, guess: Guess, chosen: Collection[str]) -> Dataset:
    """The data, once `guess` has the options that it needs. The user's `chosen` keys are kept."""
    for remaining in reversed(range(_MOST_READINGS)):
        found: Dataset | MissingCellsError
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                found = build(TableReader, guess.added_to(given).get_params(deep=False)).read()
            except MissingCellsError as error:
                found = error
        said = list({str(each.message): each.message for each in caught}.values())
        misreadings = [warning for warning in said if isinstance(warning, TableWarning)]
        if not remaining:
            break
        if _cure(given, guess, misreadings):
            continue
        if not (
            _settle(guess, found, chosen)
            if isinstance(found, MissingCellsError)
            else _drop_rare(given, guess, found)
        ):
            break
    if isinstance(found, MissingCellsError):
        raise found
    for warning in said:
        guess.offers |= getattr(warning, "offer", {})
        warnings.warn(warning, stacklevel=2)
    return found


def _cure(given: TableReader, guess: Guess, found: list[TableWarning]) -> bool:
    """Flag the sure sentinels, and leave out the features that repeat the answer."""
    flags = {name: own for w in found for name, own in w.cure.get("flags", {}).items()}
    named = [*given.exact, *(feature.name for feature in given.features)]
    leaks = [name for w in found for name in w.cure.get("exclude", []) if name not in named]
    options = guess.added_to(given)
    if not set(guess.names) - {*leaks, *options.exclude, *options.reserved()}:
        leaks = []  # Nothing would be left to learn from.
    if flags:
        guess.add_flags(given, flags)
    if leaks:
        guess.options["exclude"] = [*options.exclude, *leaks]
        for key in {"features", "exact"} & guess.options.keys():
            names = [own if isinstance(own, str) else own["name"] for own in guess.options[key]]
            guess.options[key] = list(compress(guess.options[key], [n not in leaks for n in names]))
        guess.notes.append(
            f"Left out {listed(map(repr, leaks))}, which gives the answer away: see `exclude`."
        )
    if flags or leaks:
        guess.options.pop("missing", None)  # Other cells are missing now.
    return bool(flags or leaks)


def _settle(guess: Guess, error: MissingCellsError, chosen: Collection[str]) -> bool:
    """Drop the incomplete rows if that costs few, and no whole class."""
    if "missing" in chosen or "missing" in guess.options:
        return False
    gaps = error.gaps
    is_costly = gaps.incomplete().mean() > _MOST_ROWS_TO_DROP or gaps.lost_classes()
    label = gaps.rows.roles.label
    if is_costly and label and label.threshold is None and list(gaps.others) == [label.name]:
        # Listing the classes leaves out only the rows with no label.
        guess.options["classes"] = sorted(set(gaps.rows.columns[label.name]) - {""})
    else:
        guess.options["missing"] = "keep" if is_costly and not gaps.others else "drop"
    return True


def _drop_rare(given: TableReader, guess: Guess, dataset: Dataset) -> bool:
    """Leave out a class with one example or group, since it cannot be both trained and tested."""
    if dataset.target is not None or given.classes or given.threshold is not None:
        return False
    classes, sizes = dataset.encoded()[0], np.array(class_sizes(dataset))
    if sizes.min() > 1 or np.sum(sizes > 1) < 2:
        return False
    guess.options["classes"] = classes[sizes > 1].astype(str).tolist()
    rare = listed(map(repr, classes[sizes < 2].tolist()))
    guess.notes.append(
        f"Left out the class {rare}: one example or group is too few to train and to test on."
    )
    return True
