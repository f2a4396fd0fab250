"""Guessing the `table` source's options from a file's first rows."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.starter.namings import commonest_kind, recognise, shared_patterns
from hedgerow.tables.cells import Cells, read_cells
from hedgerow.tables.formats import open_table
from hedgerow.tables.leaks import looks_like_id
from hedgerow.tables.names import Names
from hedgerow.tables.reader import TableReader

_SUBJECT = re.compile(r"subject|patient|sample|specimen|participant|individual", re.IGNORECASE)
_COUNTER = re.compile(r"(rep(licate|eat|etition)?|recording|trial|run)(_?no)?", re.IGNORECASE)
_MOST_REPLICATES = 50
_MOST_TO_LIST = 50


@dataclass
class Guess:
    """Options to use, and options to offer that only the user can decide on."""

    options: dict[str, Any] = field(default_factory=dict)
    offers: dict[str, Any] = field(default_factory=dict)


def guess_options(given: TableReader) -> Guess:
    """The options that `given` leaves open."""
    answer = given.label or given.target or ""
    table = open_table(given.path, given, [answer])
    label = table.spelling(answer)
    said = [label, given.id, given.group, given.replicates, *given.extras, *given.exclude]
    claimed = Names(filter(None, said))
    cells = next(read_cells(table, [], filter(None, table.names)))
    numeric = [name for name in cells.arrays if cells.look_numeric(name)]
    cells.decimal = given.decimal or cells.decimal_mark(numeric)

    # The errors of the label or of an excluded feature are paired too, and so are no features.
    found = recognise(numeric)
    paired = {column for feature in found for column in feature.by_role().values()}
    features = [f for f in found if not any(n in claimed for n in [f.name, *f.by_role().values()])]
    names = [name for name in cells.arrays if name not in claimed]
    free = set(numeric) - paired
    plain = [name for name in names if name in free and not _is_key(cells, name)]
    measured = paired.union(plain)
    keys = [name for name in names if name not in measured]
    guess = _guess_keys(cells, keys, label, given, has_errors=bool(features))
    if given.features or given.columns.by_role():
        return guess

    def empty(column: str) -> bool:
        return bool(np.isnan(cells.numbers(column)).all())

    usable = commonest_kind([f for f in features if not any(map(empty, f.by_role().values()))])
    plain = [name for name in plain if not empty(name)]
    if usable:
        kept = {feature.name for feature in usable}
        others = [feature for feature in features if feature.name not in kept]
        if patterns := shared_patterns(usable):
            guess.options["columns"] = patterns
            if others or len(usable) <= _MOST_TO_LIST:
                guess.options["features"] = [feature.name for feature in usable]
        else:
            guess.options["features"] = [feature.spec() for feature in usable]
        guess.offers["exact"] = plain + [f.mean for f in others if f.mean and not empty(f.mean)]
    else:
        plain += [feature.mean for feature in features if feature.mean]
        if given.replicates or "replicates" in guess.options:
            plain = [name for name in plain if not _COUNTER.fullmatch(name)]
        used = {*plain, *guess.options.values()}
        guess.options["exclude"] = given.exclude + [name for name in names if name not in used]
    return guess


def _is_key(cells: Cells, column: str) -> bool:
    """Whether a column of numbers names things."""
    values = cells.numbers(column)
    serial = column.lower().endswith("id") and ((values % 1 == 0) & (values >= 1000)).all()
    return bool(serial or _SUBJECT.fullmatch(column)) or looks_like_id(column, values)


def _guess_keys(
    cells: Cells, columns: list[str], label: str, given: TableReader, has_errors: bool
) -> Guess:
    """The id, the replicates and the group, among the columns that name things."""
    guess = Guess()
    frame = pd.DataFrame({name: cells.texts(name) for name in [label, *columns]})
    sizes = {name: frame[name].nunique() for name in columns if (frame[name] != "").all()}
    unique = [name for name, size in sizes.items() if size == len(frame)]
    if unique and not given.id:
        guess.options["id"] = min(unique, key=cells.look_numeric)

    def decides(column: str, other: str) -> bool:
        return bool(frame.groupby(column)[other].nunique().max() == 1)

    # Rows that share a name and always their label are one subject, or related ones.
    fewest = max(len(frame) / _MOST_REPLICATES, 2 * frame[label].nunique())
    shared = [name for name, size in sizes.items() if fewest <= size < len(frame)]
    subjects = sorted((name for name in shared if decides(name, label)), key=lambda n: -sizes[n])
    stated = (given.absolute_error, given.relative_error) != (None, None)
    free = not (has_errors or stated or given.replicates or given.columns.by_role())
    if free and subjects and _are_replicates(frame[subjects[0]]):
        guess.options.pop("id", None)
        key = guess.options["replicates"] = subjects.pop(0)
        shared = [name for name in shared if sizes[name] < sizes[key] and decides(key, name)]
        subjects = [name for name in subjects if name in shared]
    subjects += [name for name in shared if _names_subjects(name)]
    if subjects and not given.group:
        guess.options["group"] = subjects[0]
    elif shared:
        guess.offers["group"] = shared[0]
    return guess


def _names_subjects(column: str) -> bool:
    return bool(_SUBJECT.search(column)) or column.lower().endswith("id")


def _are_replicates(keys: Any) -> bool:
    """Most keys repeat; and only a few times, unless the column's name says what they are."""
    counts = keys.value_counts()
    return bool(counts.median() > 1 and (_names_subjects(keys.name) or counts.max() <= 5))
