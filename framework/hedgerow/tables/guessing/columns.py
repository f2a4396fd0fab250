"""Guessing the features, and what their other columns mean."""

from collections.abc import Sequence

from hedgerow.tables.examples.features import MARKERS
from hedgerow.tables.examples.pairings import errors_per_unit
from hedgerow.tables.guessing.sample import Guess, Sample
from hedgerow.tables.names import NameIndex, listed, plain
from hedgerow.tables.roles.columns import FeatureColumns
from hedgerow.tables.roles.matching import pairs_in
from hedgerow.tables.roles.spellings import (
    commonest_kind,
    recognise,
    shared_patterns,
    sigmas_in_name,
)

_MOST_TO_LIST = 50
_CORRELATIONS = [
    pattern.replace("WORD", word)
    for word in ("corr", "cor", "correlation", "rho")
    for pattern in ("{}_{}_WORD", "WORD_{}_{}", "{}{}WORD")
]
#: As the NASA Exoplanet Archive marks limits.
_NUMBERED = {"1": "upper_limits", "true": "upper_limits", "-1": "lower_limits"}


def paired_columns(sample: Sample) -> list[FeatureColumns]:
    """The values that have columns of errors or of markers."""
    known = {*MARKERS, *_NUMBERED}
    markers = [
        name
        for name in sample.cells.arrays
        if name not in sample.numeric or not (sample.values(name) % 1 > 0).any()
        if sample.cells.is_flat(name) and _said(sample, name) <= known
    ]
    return recognise(sample.numeric, markers)


def guess_target_error(sample: Sample, found: list[FeatureColumns], guess: Guess) -> None:
    own = next((feature for feature in found if feature.mean == sample.answer), None)
    if not (own and sample.given.target) or sample.given.target_error:
        return
    if own.std and sample.is_free(own.std):
        guess.options["target_error"] = own.std
        if (sigmas := _sigmas(sample, own)) and not sample.given.sigmas:
            guess.options["sigmas"] = {sample.answer: sigmas}
    else:
        others = listed(column for role, column in own.by_role().items() if role != "mean")
        guess.notes.append(f"`target_error` takes one standard deviation, so not used: {others}.")


def guess_columns(
    sample: Sample, found: list[FeatureColumns], plain: list[str], guess: Guess
) -> None:
    """`plain` are the columns of numbers that have no others to go with them."""

    def filled(feature: FeatureColumns) -> bool:
        return not any(sample.is_empty(c) for r, c in feature.by_role().items() if r != "limit")

    def inline(name: str) -> FeatureColumns:
        return FeatureColumns(name=name, mean=name, plus=name, minus=name)

    uncertain = [f for f in found if f.by_role().keys() - {"mean", "limit"} and filled(f)]
    if uncertain:
        uncertain += map(inline, filter(sample.cells.has_errors, plain))
    usable = commonest_kind(uncertain)
    kept = {feature.name for feature in usable}
    others = [f for f in found if f.name not in kept and f.mean and not sample.is_empty(f.mean)]
    exact = [name for name in [*plain, *(f.mean for f in others)] if name and name not in kept]
    marked = [FeatureColumns(name=f.name, limit=f.limit) for f in [*usable, *others] if f.limit]
    columns = (marked and shared_patterns(marked)) or {}

    if usable:
        patterns = shared_patterns(usable)
        if patterns:
            columns = patterns | columns
        if not patterns or len(usable) < len(found) or len(usable) <= _MOST_TO_LIST:
            guess.options["features"] = [
                f.name if patterns else {"name": f.name} | f.spec() for f in usable
            ]
        pattern, correlations = _correlations(usable, exact)
        columns |= {"correlation": pattern} if pattern else {}
        guess.offers["exact"] = [
            name for name in exact if name not in correlations and name in sample.cells.seen
        ]
        _guess_sigmas(sample, usable, guess)
    else:
        keys = [guess.options.get(key) for key in ("id", "replicates", "group", "target_error")]
        used = {*exact, *keys, *(feature.limit for feature in marked if columns)}
        unused = [name for name in sample.free if name not in used]
        guess.options["exclude"] = sample.given.exclude + unused
    guess.options["columns"] = columns
    _guess_markers(sample, [f for f in marked if columns.get("limit") or f.name in kept], guess)


def _correlations(features: list[FeatureColumns], columns: list[str]) -> tuple[str, list[str]]:
    """The pattern of the correlations between these features' errors, and its columns."""
    names = NameIndex(f.name for f in features if f.spread_role() or f.plus)
    for pattern in _CORRELATIONS:
        pairs = ((column, pair) for column in columns for pair in pairs_in(column, pattern))
        if matching := [column for column, (a, b) in pairs if a in names and b in names]:
            return pattern, matching
    return "", []


def _sigmas(sample: Sample, feature: FeatureColumns) -> float | None:
    """What turns its errors into standard deviations in the value's unit, if anything need."""
    stated, factor = sigmas_in_name(feature), errors_per_unit(sample.cells.table, feature) or 1
    sigmas = stated if factor == 1 else (stated or 1) * factor
    return sigmas and (int(sigmas) if sigmas % 1 == 0 else sigmas)


def _guess_sigmas(sample: Sample, features: Sequence[FeatureColumns], guess: Guess) -> None:
    if sample.given.sigmas or sample.given.plus_minus == "bounds":
        return
    first, each = features[0], {feature.name: _sigmas(sample, feature) for feature in features}
    known = {name: sigmas for name, sigmas in each.items() if sigmas}
    has_both = first.lower and (first.spread_role() or first.plus)
    if known and not has_both and (not first.lower or len(known) == len(each)):
        one = len(set(each.values())) == 1 and "target_error" not in guess.options
        guess.options["sigmas"] = (
            each[first.name] if one else guess.options.get("sigmas", {}) | known
        )
        guess.notes.append(
            f"By their names or units, the errors of {listed(known, 3)} are not one standard"
            " deviation in the value's unit. They are divided by `sigmas`."
        )
    elif first.lower:
        cure = "remove them" if has_both else "set `sigmas`: 1 for one-sigma limits, 1.96 for 95%"
        guess.notes.append(
            f"Assumed that '{first.lower}', '{first.upper}' and the like are hard bounds, which the"
            " true value never passes. Guarantees rest on that. If they are confidence limits,"
            f" {cure}."
        )
        guess.offers["sigmas"] = None if has_both else 1


def _guess_markers(sample: Sample, features: list[FeatureColumns], guess: Guess) -> None:
    said = {text for f in features if f.limit for text in _said(sample, f.limit)} & _NUMBERED.keys()
    if said and not (sample.given.upper_limits or sample.given.lower_limits):
        guess.options |= {"upper_limits": ["1", "true"], "lower_limits": ["-1"]}
        guess.notes.append(
            f"Assumed that in '{features[0].limit}' and the like, 1 or true marks an upper limit"
            " and -1 a lower one. If not, change `upper_limits` and `lower_limits`."
        )


def _said(sample: Sample, column: str) -> set[str]:
    return {plain(text.lower()) for text in set(sample.texts(column))}
