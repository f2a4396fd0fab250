"""A batch's cells -> the features' means, standard deviations, bounds and limits."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow.arrays import Floats, Signs, ratio
from hedgerow.errors import InputError
from hedgerow.tables.cells.parsing import MISSING, Cells
from hedgerow.tables.examples.correlations import read_correlations
from hedgerow.tables.names import NameIndex, listed, plain, warn
from hedgerow.tables.roles.columns import SPREAD_ROLES, ColumnRoles, Feature, PlusMinus

Arrays = dict[str, NDArray[Any]]

#: What a cell in a column of markers says, in lower case: -1 if the true value is below.
MARKERS = {
    **dict.fromkeys(["<", "<=", "≤", "upper", "ul", "upper limit"], -1),
    **dict.fromkeys([">", ">=", "≥", "lower", "ll", "lower limit"], 1),
    **dict.fromkeys([*MISSING, "=", "0", "false"], 0),
}
_FLAG_CURE = "Correct it, or list it under `flags` if it stands for a missing cell."


class InlineErrorsError(InputError):
    """A cell such as 1.2 ± 0.3, in a feature that was not expected to have one."""


def read_fields(cells: Cells, roles: ColumnRoles) -> Arrays:
    """The mean, and any of std, lower, upper and limits, each (rows, features).

    Beside those, "bare" marks the missing values that were known but had no error, and any
    "correlations" are (rows, pairs).
    """
    kinds, count = roles.knowledge(), len(cells.places)
    parts = [_feature_fields(cells, feature, roles.plus_minus, kinds) for feature in roles.features]
    for column, categories in roles.categories.items():
        for values in _indicators(cells, column, categories).T:
            exact = {"mean": values, "std": 0 * values, "lower": values, "upper": values}
            parts.append({role: exact[role] for role in parts[0] if role in exact})
    absent = {"bare": np.zeros(count, dtype=bool), "limits": np.zeros(count, dtype=np.int8)}
    fields = {
        role: np.array([part.get(role, absent.get(role)) for part in parts]).T.copy()
        for role in dict.fromkeys(role for part in parts for role in part)
    }
    return fields | (
        {"correlations": read_correlations(cells, roles)} if roles.correlations else {}
    )


def target_fields(cells: Cells, target: Feature) -> Arrays:
    """The target and any error of it, (rows,), by their names in `Dataset`."""
    read, limits = _read(cells, target)
    if limits is not None:
        cells.refuse(limits != 0, target.name, "is a limit. Give the target as a plain number.")
    error = {"target_error": read["std"] / (target.sigmas or 1)} if target.std else {}
    return {"target": read["mean"]} | error


def _feature_fields(
    cells: Cells, feature: Feature, plus_minus: PlusMinus, kinds: Collection[str]
) -> Arrays:
    """One feature's fields, for these `kinds` of error.

    A value that lacks its error is made missing, since an unknown error is not a zero one.
    A limit needs none.
    """
    read, limits = _read(cells, feature)
    mean = read["mean"] if "mean" in read else (read["lower"] + read["upper"]) / 2
    given = _errors(read, mean, feature, plus_minus)

    fields, bare = {"mean": mean}, np.zeros(len(mean), dtype=bool)
    absolute, relative = feature.error or (0.0, 0.0)
    for role in ["std"] * ("std" in kinds) + ["lower", "upper"] * ("bounds" in kinds):
        values = given.get(role)
        if values is None or feature.error or limits is not None:
            error = absolute + relative * np.abs(mean)
            stated = error if role == "std" else mean + error if role == "upper" else mean - error
            if values is not None:
                open_cells = np.isnan(values) & (bool(feature.error) or limits != 0)
                stated = np.where(open_cells, stated, values)
            values = stated
        fields[role] = values / feature.sigmas if role == "std" and feature.sigmas else values
        bare |= np.isnan(values)
    absent = np.isnan(mean)
    if (missing := bare | absent).any():
        fields = {role: np.where(missing, np.nan, values) for role, values in fields.items()}
    return fields | {"bare": bare & ~absent} | ({} if limits is None else {"limits": limits})


def _indicators(cells: Cells, column: str, categories: list[str]) -> Floats:
    """(rows, categories): 1 where the cell names the category, else 0; NaN for an empty cell."""
    codes, written = pd.factorize(cells.texts(column))
    known, table = NameIndex(categories), np.zeros((len(written), len(categories)))
    for row, text in zip(table, written, strict=True):
        row[known.positions(plain(text))[:1]] = 1
    table[written == ""] = np.nan
    if unknown := list(written[~table.any(axis=1)]):
        warn(
            f"'{column}' has categories that the training table lacked ({listed(unknown, 3)})."
            " Their rows count as being of no category."
        )
    return np.asarray(table[codes])


def _read(cells: Cells, feature: Feature) -> tuple[dict[str, Floats], Signs | None]:
    """The numbers in each role, and the limits if there are any."""
    columns = {role: name for role, name in feature.by_role().items() if role != "limit"}
    read, limits = {}, None
    if feature.mean:
        read["mean"], errors, limits = cells.measurements(feature.mean, feature.flags)
        inline = [role for role, name in columns.items() if name == feature.mean and role != "mean"]
        if errors is not None and not inline:
            problem = (
                "holds an error, but the feature has none or has it in another column. Write the"
                " value alone."
            )
            cells.refuse(~np.isnan(errors), feature.mean, problem, InlineErrorsError)
        read |= dict.fromkeys(inline, read["mean"] * np.nan if errors is None else errors)
    read |= {r: cells.numbers(name, feature.flags) for r, name in columns.items() if r not in read}
    _check(cells, columns, read)
    if feature.limit:
        marked = _marked(cells, feature.limit, feature)
        limits = marked if limits is None else np.where(limits, limits, marked)
    return read, limits


def _errors(
    read: dict[str, Floats], mean: Floats, feature: Feature, plus_minus: PlusMinus
) -> dict[str, Floats]:
    """What the columns give of std, lower and upper."""
    given: dict[str, Floats] = {
        role: read[role] for role in ("std", "lower", "upper") if role in read
    }
    if "variance" in read:
        given["std"] = np.sqrt(read["variance"])
    elif "inverse_variance" in read:  # Surveys write 0 for a cell that was not measured.
        given["std"] = ratio(1.0, np.sqrt(read["inverse_variance"]), otherwise=np.nan)
    elif "percent" in read:
        given["std"] = np.abs(mean) * read["percent"] / 100
    if "plus" in read:
        plus, minus = np.abs(read["plus"]), np.abs(read["minus"])
        if plus_minus == "std":
            given["std"] = (plus + minus) / 2
        else:
            given |= {"lower": mean - minus, "upper": mean + plus}
    if feature.sigmas and "lower" in given:
        return {"std": (given["upper"] - given["lower"]) / 2}
    return given


def _marked(cells: Cells, column: str, feature: Feature) -> Signs:
    """The limits in a column of markers."""
    codes, written = pd.factorize(cells.texts(column))
    own = [(m, -1) for m in feature.upper_limits] + [(m, 1) for m in feature.lower_limits]

    def sign(text: str) -> int | None:
        if not own:
            return MARKERS.get(text)
        matching = (sign for marker, sign in own if fnmatchcase(text, plain(marker.lower())))
        return next(matching, MARKERS.get(text, 0))

    signs = [sign(plain(text.lower())) for text in written]
    cells.refuse(
        np.array([sign is None for sign in signs])[codes],
        column,
        'is not a known marker of a limit, such as < or >. List the markers that mean "the true'
        ' value is below" under `upper_limits`, and those for "above" under `lower_limits`.',
    )
    return np.asarray(np.array(signs)[codes], dtype=np.int8)


def _check(cells: Cells, columns: dict[str, str], read: dict[str, Floats]) -> None:
    for role, noun in SPREAD_ROLES.items():
        if role in read:
            cells.refuse(read[role] < 0, columns[role], f"is a negative {noun}. {_FLAG_CURE}")
    for low, high in [("lower", "upper"), ("lower", "mean"), ("mean", "upper")]:
        if low in read and high in read and (bad := read[low] > read[high]).any():
            other = f"{cells.shown(int(bad.argmax()), columns[high])} in '{columns[high]}'"
            problem = f"is above the {other}, but `{low}` cannot exceed `{high}`. {_FLAG_CURE}"
            cells.refuse(bad, columns[low], problem)
