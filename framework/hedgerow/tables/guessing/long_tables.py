"""Recognising a long table, in which one column says what the row measures."""

import re
from itertools import permutations

import numpy as np
import pandas as pd

from hedgerow.tables.guessing.keys import COUNTER, names_things
from hedgerow.tables.guessing.sample import Guess, Sample
from hedgerow.tables.roles.companions import find_companions
from hedgerow.tables.roles.spellings import recognise

#: A table with more columns of numbers than this is wide already.
_MOST_NUMERIC = 12
_MOST_KEYS = 12
_COUNTS = re.compile(r"(r|rep|replicate|repeat|run|trial)?[ _#-]*(\d{1,2})(\.0)?", re.IGNORECASE)


def guess_pivot(sample: Sample, guess: Guess) -> bool:
    """Set `pivot` and the options that go with it, if the table needs that."""
    if sample.given.features or len(sample.numeric) > _MOST_NUMERIC:
        return False
    if not (crossed := _crossed(sample)):
        return False
    key, names = crossed
    others = [name for name in sample.free if name not in crossed]
    varying = [name for name in others if not sample.decides(key, name)]
    accompanying = {companion.column for companion in sample.companions}
    measured = [n for n in varying if not names_things(sample, n) and not _counts(sample, n)]
    measured = [name for name in measured if name not in accompanying]
    if not measured:
        return False
    values = max(measured, key=lambda name: _explained(sample, key, names, name))
    beside = set(sample.cells.table.names) - {values}
    columns = _errors(sample, values, varying) | {
        own.role: own.column.replace(values, "{}", 1)
        for own in reversed(find_companions(sample.cells.table, [values], others, beside))
    }
    pivot = {"names": names, "values": values}
    if set(measured) - {values, *(column.replace("{}", values) for column in columns.values())}:
        if np.median([_explained(sample, key, names, name) for name in measured]) > 0.5:
            guess.offers["pivot"] = pivot
            guess.notes.append(
                f"Each '{key}' has a row for each '{names}', and the numbers differ by it. If it"
                " says what a row measures, set `pivot`, or different things are pooled."
            )
        return False

    repeats = pd.Series(0, range(sample.size)).groupby([sample.texts(key), sample.texts(names)])
    role = "replicates" if repeats.size().max() > 1 else "id"
    used = {values, *(column.replace("{}", values) for column in columns.values())}
    guess.options |= {
        "pivot": pivot,
        role: key,
        "exclude": sample.given.exclude + [name for name in varying if name not in used],
    }
    if columns and not sample.given.columns.by_role():
        guess.options["columns"] = columns
    guess.notes.append(f"Read it as a long table, with a feature for each value of '{names}'.")
    return True


def _crossed(sample: Sample) -> tuple[str, str] | None:
    """A column of examples and one of features, such that most pairs of them have a row."""
    stated = sample.given.replicates or sample.given.id
    keys = [sample.cells.table.spelling(stated)] if stated else []
    sizes = {
        name: size
        for name in [*keys, *sample.free]
        if sample.cells.is_flat(name) and all(sample.texts(name))
        if 1 < (size := len(set(sample.texts(name)))) <= sample.size / 2
    }
    # The finest column of examples first, and of columns of features those of text.
    order = sorted(sizes, key=lambda name: -sizes[name])[:_MOST_KEYS]
    pairs = sorted(permutations(order, 2), key=lambda pair: pair[1] in sample.numeric)
    fewest = 4 if sample.given.target else 2 * len(set(sample.answers))
    for key, names in pairs:
        together = set(zip(sample.texts(key), sample.texts(names), strict=True))
        if (
            len(together) >= 0.7 * sizes[key] * sizes[names]
            and (key in keys if keys else sizes[key] >= fewest)
            and sample.decides(key, sample.answer)
            and not _counts(sample, names)
        ):
            return key, names
    return None


def _counts(sample: Sample, column: str) -> bool:
    """Whether it numbers replicates, as 1, 2, 3 or r1, r2, r3 do."""
    matches = [_COUNTS.fullmatch(text) for text in set(sample.texts(column))]
    numbers = sorted(int(match[2]) for match in matches if match)
    consecutive = len(numbers) == len(matches) and numbers[-1] - numbers[0] == len(numbers) - 1
    return bool(COUNTER.fullmatch(column)) or (consecutive and numbers[0] <= 1)


def _explained(sample: Sample, key: str, names: str, column: str) -> float:
    """The share of a column's variance within examples that is between the features."""
    values = pd.Series(sample.values(column))
    within = values - values.groupby(sample.texts(key)).transform("mean")
    between = within.groupby(sample.texts(names)).transform("mean")
    share = float(between.var() / within.var()) if within.var() > 0 else 0.0
    return share * (not recognise(["x", f"x {column}"]))  # A column such as SD is not the values.


def _errors(sample: Sample, values: str, columns: list[str]) -> dict[str, str]:
    """The option `columns`, for the errors of the values: named after them, or just like SD."""
    own = next((f for f in sample.with_errors if f.mean == values), None)
    if own and all(values in column for column in own.by_role().values()):
        roles = {role: column for role, column in own.by_role().items() if role != "mean"}
        return {role: column.replace(values, "{}", 1) for role, column in roles.items()}
    bare = recognise(["x", *(f"x {name}" for name in columns if name in sample.numeric)])
    roles = bare[0].by_role() if bare and bare[0].mean == "x" else {}
    return {role: column.removeprefix("x ") for role, column in roles.items() if role != "mean"}
