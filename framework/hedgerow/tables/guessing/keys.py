"""Guessing the id, the replicates and the group, among the columns that name things."""

import re

import numpy as np
import pandas as pd

from hedgerow.tables.examples.leaks import looks_like_id
from hedgerow.tables.examples.subjects import numbers_subjects
from hedgerow.tables.guessing.sample import Guess, Sample
from hedgerow.tables.names import folded

_SUBJECT = re.compile(
    r"subject|patient|sample|specimen|participant|individual|example", re.IGNORECASE
)
COUNTER = re.compile(r"(rep(licate|eat|etition)?|recording|trial|run)(_?no)?", re.IGNORECASE)
#: A number among which some are like 17B.
_NAME = re.compile(r"[\w-]+")
_MOST_REPLICATES = 50
_FEWEST_GROUPS = 5


def names_things(sample: Sample, column: str) -> bool:
    """Whether a column holds text, or numbers that are names."""
    if column not in sample.numeric:
        return True
    if sample.has_limits(column):
        return False
    values = sample.values(column)
    serial = column.lower().endswith("id") and ((values % 1 == 0) & (values >= 1000)).all()
    named = serial or _SUBJECT.fullmatch(column) or looks_like_id(column, values)
    return bool(named) or _is_named_group(sample, column) or _numbers_subjects(sample, column)


def counts_replicates(sample: Sample, column: str, key: str) -> bool:
    """Whether a column numbers the rows of each value of `key`."""
    values = sample.values(column)
    if COUNTER.fullmatch(column):
        return True
    if not (values % 1 == 0).all():
        return False
    keys = sample.texts(sample.cells.table.spelling(key))
    return bool(values.max() > 1 and not np.ptp(values - pd.Series(keys).groupby(keys).cumcount()))


def guess_keys(sample: Sample, columns: list[str], guess: Guess, has_errors: bool) -> None:
    given = sample.given
    sizes = {name: len(set(sample.texts(name))) for name in columns if all(sample.texts(name))}
    unique = [name for name, size in sizes.items() if size == sample.size]
    if unique and not given.id:
        guess.options["id"] = min(unique, key=sample.numeric.__contains__)

    # Rows that share a name and always their label are one subject, or related ones.
    classes = 2 if given.target else len(set(sample.texts(sample.answer)))
    fewest = max(sample.size / _MOST_REPLICATES, 2 * classes)
    repeated = [name for name, size in sizes.items() if size < sample.size]
    shared = [name for name in repeated if fewest <= sizes[name]]
    deciding = (name for name in shared if sample.decides(name, sample.answer))
    subjects = sorted(deciding, key=lambda name: -sizes[name])
    named = [name for name in repeated if _is_named_group(sample, name)]
    stated = (given.absolute_error, given.relative_error) != (None, None)
    free = not (has_errors or stated or given.replicates or given.columns.errors() or given.pivot)
    if free and subjects and subjects[0] not in named and _are_replicates(sample, subjects[0]):
        guess.options.pop("id", None)
        key = guess.options["replicates"] = subjects.pop(0)
        coarser = [
            name for name in repeated if sizes[name] < sizes[key] and sample.decides(key, name)
        ]
        shared, subjects, named = (
            [name for name in names if name in coarser] for names in (shared, subjects, named)
        )
    subjects += [n for n in shared if _names_subjects(n) or _numbers_subjects(sample, n)]
    if (named or subjects) and not given.group:
        guess.options["group"] = (named or subjects)[0]
    elif shared:
        guess.offers["group"] = shared[0]


def _is_named_group(sample: Sample, column: str) -> bool:
    """Whether it is called a group, and has enough of them to split by. Treatments have not."""
    if folded(column) not in ("group", "groups"):
        return False
    groups = pd.Series(sample.texts(column))
    if column in sample.numeric and not (sample.values(column) % 1 == 0).all():
        return False
    fewest = 2 if sample.given.target else groups.groupby(sample.answers).nunique().min()
    return bool(groups.nunique() >= _FEWEST_GROUPS and fewest > 1)


def _numbers_subjects(sample: Sample, column: str) -> bool:
    if column not in sample.numeric:
        return False
    values = sample.values(column)
    if np.isnan(values).all() and all(map(_NAME.fullmatch, sample.texts(column))):
        values = pd.factorize(sample.texts(column))[0].astype(float)
    if not (values % 1 == 0).all():
        return False
    others = [name for name in sample.numeric[:21] if name not in (column, sample.answer)]
    table = np.array(list(map(sample.values, others))).reshape(-1, sample.size).T
    return numbers_subjects(values, sample.answers, table)


def _names_subjects(column: str) -> bool:
    return bool(_SUBJECT.search(column)) or column.lower().endswith("id")


def _are_replicates(sample: Sample, column: str) -> bool:
    """Most keys repeat; and only a few times, unless the column's name says what they are."""
    counts = pd.Series(sample.texts(column)).value_counts()
    return bool(counts.median() > 1 and (_names_subjects(column) or counts.max() <= 5))
