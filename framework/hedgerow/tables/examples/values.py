"""One measured quantity's cells -> its values, errors and limits; for a feature or the target."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hedgerow.arrays import Bools, Floats, Signs, ratio
from hedgerow.errors import InputError
from hedgerow.tables.cells import units
from hedgerow.tables.cells.grammar import ABOVE, BELOW, MISSING
from hedgerow.tables.cells.numbers import Readings, readings
from hedgerow.tables.cells.parsing import Cells
from hedgerow.tables.roles.columns import SPREAD_ROLES, Feature, PlusMinus

Arrays = dict[str, NDArray[Any]]

#: The power of the value's unit that each role's numbers are in, if it is not 1.
_POWERS = {"variance": 2, "inverse_variance": -2, "percent": 0}
#: Laboratories write these multiples of the detection limit for a non-detect.
_SUBSTITUTES = (-1, 0.5, 0.5**0.5)
_FLAG_CURE = "Correct it, or list it under `flags` if it stands for a missing cell."


class InlineErrorsError(InputError):
    """A cell such as 1.2 ± 0.3, in a column that was not expected to have one."""


def read_values(
    cells: Cells, feature: Feature, plus_minus: PlusMinus = "std"
) -> tuple[Floats, dict[str, Floats], Signs | None]:
    """The values; what the columns give of std, minus, plus, lower and upper; and any limits."""
    parts = {
        column: readings(cells, column, feature.flags, feature.markers)
        for column in dict.fromkeys(filter(None, [feature.mean, *feature.errors().values()]))
    }
    read, limits = {}, None
    if feature.mean:
        read["mean"], limits = values_and_limits(cells, feature, parts)
    read |= _error_columns(cells, feature, parts, read.get("mean"))
    if feature.unit:
        factors = unit_factors(cells, feature, ~np.isnan(next(iter(read.values()))))
        for column in parts:  # In another unit, an ordinary value can look like a sentinel.
            cells.seen[column] = np.where(factors == 1, cells.seen[column], np.nan)
        read = {role: own * factors ** _POWERS.get(role, 1) for role, own in read.items()}
    if limits is not None:
        read["mean"] = _with_stated_limit(cells, feature, read["mean"], limits)
        limits = limits * ~np.isnan(read["mean"])
    _check(cells, feature, read)
    mean = read["mean"] if "mean" in read else (read["lower"] + read["upper"]) / 2
    return mean, _errors(read, mean, feature, plus_minus), limits


def values_and_limits(
    cells: Cells, feature: Feature, parts: dict[str, Readings] | None = None
) -> tuple[Floats, Signs | None]:
    """The values, with NaN for a limit that has no number. `parts` are its columns, if read."""
    assert feature.mean
    parts = parts or {feature.mean: readings(cells, feature.mean, feature.flags, feature.markers)}
    own = parts[feature.mean]
    values = own.fractions()
    codes = [part.open_ended for part in parts.values() if part.open_ended is not None]
    if own.percent is not None:
        problem = "has no %, but others in its column have. Write them alike."
        cells.refuse(~own.percent & (np.abs(values) > 1), feature.mean, problem)
    if own.limits is None and not (feature.limit or feature.blank_is_limit or codes):
        return values, None

    limits = np.zeros(len(values), np.int8) if own.limits is None else own.limits
    missing = np.zeros(len(values), bool) if own.flagged is None else own.flagged
    if feature.limit:
        marked, rejected = _marked(cells, feature.limit, feature)
        limits, missing = np.where(limits, limits, marked), missing | rejected
    for open_ended in codes:  # The Census writes 250,000+ as 250001, and 2,500- as 2499.
        limits = np.where(open_ended, np.where(values % 10 == 1, ABOVE, BELOW), limits)
    if feature.blank_is_limit:
        stated = np.full(len(values), np.nan)
        if feature.detection_limit:
            stated = readings(cells, feature.detection_limit, feature.flags).fractions()
        side, has_limit = ABOVE if feature.inverted else BELOW, ~np.isnan(stated)
        has_limit |= bool(feature.stated_limits)
        has_no_marks = not (feature.limit or feature.inverted) and limits == 0
        filled_in = [np.isclose(values, share * stated, 0.005, 0) for share in _SUBSTITUTES]
        blank = np.isnan(values) | (values == 0) | (np.any(filled_in, axis=0) & has_no_marks)
        blank &= has_limit & (limits != -side)
        limits, values = np.where(blank, side, limits), np.where(blank, stated, values)
    cells.seen[feature.mean] = np.where(limits, np.nan, own.values)
    return np.where(missing, np.nan, values), (limits * ~missing).astype(np.int8)


def _with_stated_limit(cells: Cells, feature: Feature, values: Floats, limits: Signs) -> Floats:
    """Infinity is a gap unless a limit is stated. Any other limit needs its number."""
    assert feature.mean
    for side, stated in zip((BELOW, ABOVE), feature.stated_limits or (), strict=False):
        if stated is not None:
            values = np.where(np.isnan(values) & (limits == side), stated, values)
    if not (unknown := np.isnan(values) & (limits != 0)).any():
        return values
    cells.refuse(
        unknown & ~cells.matches(feature.mean, "(?i)^[-+]?inf"),
        feature.mean,
        f"is a limit with no number. Write one, as in <0.5, or state it with `detection_limits:"
        f' {{"{feature.name}": NUMBER}}`, or a pair of numbers for below and above. If it is no'
        " limit, list it under `flags`.",
    )
    return values


def _marked(cells: Cells, column: str, feature: Feature) -> tuple[Signs, Bools]:
    """The limits in a column of markers, and the rows whose marker is one of the `flags`."""
    codes, written = cells.coded(column)
    words = {flag.lower() for flag in feature.flags if isinstance(flag, str)} - set(MISSING)
    rejected = np.array([text.lower() in words for text in written])[codes]
    signs = np.array(list(map(feature.markers.in_column, written)), dtype=float)[codes]
    cells.refuse(
        np.isnan(signs) & ~rejected,
        column,
        'is not a known marker of a limit, such as < or U. List the markers that mean "the true'
        ' value is below" under `upper_limits`, those for "above" under `lower_limits`, and any'
        " that rejects the value under `flags`.",
    )
    return np.nan_to_num(signs).astype(np.int8), rejected


def _error_columns(
    cells: Cells, feature: Feature, parts: dict[str, Readings], mean: Floats | None
) -> dict[str, Floats]:
    """The numbers in each role but the mean's. An error that is a limit, such as ND, is missing."""
    read, is_percent = {}, parts[feature.mean].percent if feature.mean else None
    for column, own in parts.items():
        is_inline = column == feature.mean and column in feature.errors().values()
        if own.errors is not None and not is_inline:
            problem = "holds an error, but it has none or has it in another column. Write it alone."
            cells.refuse(~np.isnan(own.errors), column, problem, InlineErrorsError)
    for role, column in feature.errors().items():
        own = parts[column]
        if column == feature.mean:
            read[role] = np.full(len(own.values), np.nan) if own.errors is None else own.errors
            continue
        values = own.values if role == "percent" else own.fractions()
        if role in ("std", "plus", "minus") and mean is not None:
            if own.percent is not None:  # 5% beside 12 is a share of it; beside 12%, it is 0.05.
                relative = own.percent & (True if is_percent is None else ~is_percent)
                values = np.where(relative, values * np.abs(mean), values)
            values = values / feature.errors_per_unit if feature.errors_per_unit else values
        read[role] = values if own.limits is None else np.where(own.limits, np.nan, values)
    return read


def unit_factors(cells: Cells, feature: Feature, filled: Bools) -> Floats:
    """What brings each row to the feature's common unit."""
    assert feature.unit
    codes, written = cells.coded(feature.unit)
    factors = np.array([units.factor(unit, feature.common_unit) for unit in written], float)[codes]
    cells.refuse(
        np.isnan(factors) & filled,
        feature.unit,
        f"cannot be converted to '{feature.common_unit}', the unit of other rows. Write"
        f" '{feature.name}' in one unit.",
    )
    return np.asarray(factors)


def _check(cells: Cells, feature: Feature, read: dict[str, Floats]) -> None:
    columns = feature.by_role()
    for role, noun in SPREAD_ROLES.items():
        if role in read:
            cells.refuse(read[role] < 0, columns[role], f"is a negative {noun}. {_FLAG_CURE}")
    for low, high in [("lower", "upper"), ("lower", "mean"), ("mean", "upper")]:
        if low in read and high in read and (bad := read[low] > read[high]).any():
            other = f"{cells.shown(int(bad.argmax()), columns[high])} in '{columns[high]}'"
            problem = f"is above the {other}, but `{low}` cannot exceed `{high}`. {_FLAG_CURE}"
            cells.refuse(bad, columns[low], problem)


def _errors(
    read: dict[str, Floats], mean: Floats, feature: Feature, plus_minus: PlusMinus
) -> dict[str, Floats]:
    """The errors as `UncertainData` names them, before any division by `sigmas`."""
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
            given |= {"std": (plus + minus) / 2, "minus": minus, "plus": plus}
        else:
            given |= {"lower": mean - minus, "upper": mean + plus}
    if feature.sigmas and "lower" in given:
        lower, upper = given["lower"], given["upper"]
        return {"std": (upper - lower) / 2, "minus": mean - lower, "plus": upper - mean}
    return given
