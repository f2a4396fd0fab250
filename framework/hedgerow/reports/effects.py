"""The rows' effects as tables of text."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from hedgerow.experiment.results import CVResult
from hedgerow.reports.names import RowNames, listing, printable
from hedgerow.reports.tables import Cell, Listing
from hedgerow.reports.units import Precision

UNKNOWN = "cannot be known"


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
    headers = ["feature", "effect ± standard error", "95% interval", "naive", "reliability"]
    found = Listing(title, list(map(Cell, headers)))
    for one in table.itertuples():
        show = Precision.of(one.estimate, one.lower, one.upper)
        cells = [_with_error(one, show), show.interval(one.lower, one.upper), _naive(one, show)]
        found.lines.append(_line(one, cells))
    if "scatter" in (last := table.iloc[-1]):
        show = Precision.of(last.scatter, last.scatter_lower, last.scatter_upper)
        interval = show.interval(last.scatter_lower, last.scatter_upper)
        size = show(last.scatter) if math.isfinite(last.scatter_upper) else UNKNOWN
        found.lines.append(
            [Cell("intrinsic scatter", "added"), *map(Cell, [size, interval, "", ""])]
        )
    return found


def _odds_ratios(title: str, table: Any) -> Listing:
    headers = ["feature", "odds ratio", "95% interval", "naive", "log odds", "reliability"]
    found = Listing(title, list(map(Cell, headers)))
    for one in table.itertuples():
        log_odds = _with_error(one, Precision.of(one.estimate, one.lower, one.upper))
        show = Precision.of(one.odds_ratio, one.odds_lower, one.odds_upper)
        odds = [show(one.odds_ratio), show.interval(one.odds_lower, one.odds_upper)]
        odds = [UNKNOWN, "unbounded"] if log_odds == UNKNOWN else odds
        odds.append(show(math.exp(min(one.naive, 700))))
        is_intercept = one.Index == table.index[-1]
        found.lines.append(
            _line(one, ["", "", "", log_odds] if is_intercept else [*odds, log_odds])
        )
    return found


def _line(one: Any, cells: list[str]) -> list[Cell]:
    reliability = getattr(one, "reliability", math.nan)
    last = "" if math.isnan(reliability) else f"{reliability:.2f}"
    return list(map(Cell, [printable(one.feature), *cells, last]))


def _with_error(one: Any, show: Precision) -> str:
    if one.lower == one.upper == 0:
        return "0 (reference)"
    is_bounded = math.isfinite(one.upper - one.lower)
    return f"{show(one.estimate)} ± {show(one.std_error)}" if is_bounded else UNKNOWN


def _naive(one: Any, show: Precision) -> str:
    is_bounded = math.isfinite(one.upper - one.lower)
    return (show if is_bounded else Precision.of(one.naive))(one.naive)
