"""Guessing the features, and what their other columns mean."""

from collections.abc import Sequence

import numpy as np

from hedgerow.tables.cells.numbers import has_errors
from hedgerow.tables.guessing.sample import Guess, Sample
from hedgerow.tables.names import NameIndex, listed
from hedgerow.tables.roles.columns import FeatureColumns
from hedgerow.tables.roles.matching import pairs_in
from hedgerow.tables.roles.spellings import (
    CORRELATION_PATTERNS,
    CORRELATION_WORDS,
    commonest_kind,
    shared_patterns,
    sigmas_in_name,
)

_MOST_TO_LIST = 50
_MARGINS = " That is 1.645 for a 90% margin, as the Census gives, and 1.96 for a 95% one."


def guess_columns(
    sample: Sample, found: list[FeatureColumns], plain: list[str], guess: Guess
) -> None:
    """`plain` are the columns of numbers that have no others to go with them."""

    def inline(name: str) -> FeatureColumns:
        return FeatureColumns(name=name, mean=name, plus=name, minus=name)

    uncertain = [f for f in found if not any(map(sample.is_empty, f.by_role().values()))]
    if uncertain:
        uncertain += [inline(name) for name in plain if has_errors(sample.cells, name)]
    usable = commonest_kind(uncertain)
    kept = {feature.name for feature in usable}
    others = [f for f in found if f.name not in kept and f.mean and not sample.is_empty(f.mean)]
    exact = [name for name in [*plain, *(f.mean for f in others)] if name and name not in kept]
    empty = [name for name in sample.numeric if sample.is_free(name) and sample.is_empty(name)]
    if unread := listed(filter(sample.has_limits, empty)):
        guess.notes.append(f"Not used, since every cell is a limit with no number: {unread}.")

    if not usable:
        keys = [guess.options.get(key) for key in ("id", "replicates", "group")]
        used = {*exact, *keys, *guess.added_to(sample.given).reserved()}
        guess.options["exclude"] = sample.given.exclude + [n for n in sample.free if n not in used]
        return
    patterns = shared_patterns(usable)
    guess.options["columns"] = sample.given.columns.spec() | (patterns or {})
    if not patterns or len(usable) < len(found) or len(usable) <= _MOST_TO_LIST:
        guess.options["features"] = [
            f.name if patterns else {"name": f.name} | f.spec() for f in usable
        ]
    correlations = _guess_correlations(sample, usable, exact, guess)
    exact = [name for name in exact if name not in correlations and sample.is_readable(name)]
    # A column with non-detects is surely a measurement. Any other may reveal the answer.
    guess.options["exact"] = sample.given.exact + [
        name for name in exact if sample.has_limits(name) and name not in sample.given.exact
    ]
    guess.offers["exact"] = [name for name in exact if not sample.has_limits(name)]
    _guess_sigmas(sample, usable, guess)


def _guess_correlations(
    sample: Sample, features: list[FeatureColumns], columns: list[str], guess: Guess
) -> list[str]:
    """Name the columns of correlations between the errors, the target's too, and return them."""
    names = [f.name for f in features if f.spread_role() or f.plus]
    if names and (sample.given.target_error or "target_error" in guess.options):
        names.append(sample.answer)
    index = NameIndex(names)
    small = [name for name in columns if np.mean(np.abs(sample.values(name)) > 1) < 0.1]
    for pattern in CORRELATION_PATTERNS:
        pairs = ((column, pair) for column in small for pair in pairs_in(column, pattern))
        if matching := [column for column, (a, b) in pairs if a in index and b in index]:
            guess.options["columns"]["correlation"] = pattern
            return matching
    bare = [name for name in small if name.lower() in set(CORRELATION_WORDS) - {"r"}]
    if len(names) == 2 and len(bare) == 1 and not sample.given.correlations:
        guess.options["correlations"] = {bare[0]: names}
        guess.notes.append(
            f"Took '{bare[0]}' for the correlation of the errors of {listed(names)}."
        )
        return bare
    return []


def _guess_sigmas(sample: Sample, features: Sequence[FeatureColumns], guess: Guess) -> None:
    if sample.given.sigmas or sample.given.plus_minus == "bounds":
        return
    first, each = features[0], {feature.name: sigmas_in_name(feature) for feature in features}
    known = {name: sigmas for name, sigmas in each.items() if sigmas}
    has_both = first.lower and (first.spread_role() or first.plus)
    if known and not has_both and (not first.lower or len(known) == len(each)):
        one = len(set(each.values())) == 1 and "target_error" not in guess.options
        guess.options["sigmas"] = (
            each[first.name] if one else guess.options.get("sigmas", {}) | known
        )
        guess.notes.append(
            f"By their names, the errors of {listed(known, 3)} are not one standard deviation, so"
            f" they are divided by `sigmas`.{_MARGINS if 1.645 in known.values() else ''}"
        )
    elif first.lower:
        cure = "remove them" if has_both else "set `sigmas`: 1 for one-sigma limits, 1.96 for 95%"
        guess.notes.append(
            f"Assumed that '{first.lower}', '{first.upper}' and the like are hard bounds, which the"
            " true value never passes. Guarantees rest on that. If they are confidence limits,"
            f" {cure}."
        )
        guess.offers["sigmas"] = None if has_both else 1
