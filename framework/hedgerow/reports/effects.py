"""The rows' effects as tables of text."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from hedgerow.experiment.results import CVResult
from hedgerow.reports.names import RowNames, listing, printable
from hedgerow.reports.tables import Cell, Listing
from hedgerow.reports.units import NumberFormat, decimals

UNKNOWN = "cannot be known"
_LOPSIDED = 3


def effect_listings(rows: Iterable[CVResult], names: RowNames) -> Iterator[Listing]:
    """A table for each row; of more than two classes, one for each class."""
    for row in rows:
        table, name = row.effects, names.in_full(row)
        if "odds_ratio" not in table:
            target = printable(row.study.target_name)
            yield _slopes(f"{name}: the change in {target} for one unit of each feature", table)
            continue
        for (label, against), own in table.groupby(["class", "against"], sort=False):
            odds = printable(f"the odds of '{label}' against '{against}'")
            yield _odds_ratios(f"{name}: {odds}, for one unit of each feature", own)


def effect_notes(rows: Iterable[CVResult]) -> list[str]:
    """Each remark on the effects, once, after the features that it concerns."""
    concerned: dict[str, dict[str, None]] = {}
    for table in (row.effects for row in rows):
        for feature, note in table.loc[table["note"] != "", ["feature", "note"]].to_numpy():
            concerned.setdefault(printable(note), {})[f"'{printable(feature)}'"] = None
    return [f"The effect of {listing(features)}: {note}" for note, features in concerned.items()]


def _slopes(title: str, table: Any) -> Listing:
    found = _listing(title, "effect", ["95% interval"])
    for one in table.itertuples():
        interval = _interval(one.estimate, one.lower, one.upper)
        naive = _naive(one.naive, one.naive_lower, one.naive_upper)
        found.lines.append(_line(one, [_with_error(one), interval, naive]))
    if "scatter" in (last := table.iloc[-1]):
        ends = last.scatter, last.scatter_lower, last.scatter_upper
        cells = [_value(*ends), _interval(*ends), "", ""]
        found.lines.append([Cell("intrinsic scatter", "added"), *map(Cell, cells)])
    return found


def _odds_ratios(title: str, table: Any) -> Listing:
    found = _listing(title, "log odds", ["odds ratio", "95% interval"])
    *slopes, intercept = table.itertuples()
    for one in slopes:
        odds = one.odds_ratio, one.odds_lower, one.odds_upper
        # In extreme units the odds ratio overflows, and the log odds have to do.
        is_finite = 0 < one.odds_lower <= one.odds_upper < math.inf
        cells = [_value(*odds), _interval(*odds)] if is_finite else ["", ""]
        with np.errstate(over="ignore"):
            naive = _naive(*np.exp([one.naive, one.naive_lower, one.naive_upper]))
        found.lines.append(_line(one, [_with_error(one), *cells, naive]))
    found.lines.append(_line(intercept, [_with_error(intercept), "", "", ""]))
    return found


def _listing(title: str, effect: str, others: list[str]) -> Listing:
    first = [Cell("feature"), Cell(effect, aside="± standard error")]
    return Listing(title, [*first, *map(Cell, [*others, "naive", "reliability"])])


def _line(one: Any, cells: list[str]) -> list[Cell]:
    reliability = NumberFormat(2)(getattr(one, "reliability", math.nan))
    return list(map(Cell, [printable(one.feature), *cells, reliability]))


def _with_error(one: Any) -> str:
    if one.lower == one.upper == 0:
        return "0 (reference)"
    show = NumberFormat.of(one.estimate, one.lower, one.upper)
    is_bounded = math.isfinite(one.upper - one.lower)
    return f"{show(one.estimate)} ± {show(one.std_error)}" if is_bounded else UNKNOWN


def _value(value: float, lower: float, upper: float) -> str:
    return NumberFormat.of(value, lower, upper)(value) if math.isfinite(upper - lower) else UNKNOWN


def _interval(value: float, lower: float, upper: float) -> str:
    if lower > 0 and upper - value > _LOPSIDED * (value - lower):  # As odds ratios can be.
        return " to ".join(NumberFormat(decimals(end, 2))(end) for end in (lower, upper))
    return NumberFormat.of(value, lower, upper).interval(lower, upper) if lower < upper else ""


def _naive(value: float, lower: float, upper: float) -> str:
    is_known = 0 < upper - lower < math.inf
    return f"{_value(value, lower, upper)} ({_interval(value, lower, upper)})" if is_known else ""
