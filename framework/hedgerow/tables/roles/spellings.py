"""Recognising the usual names of error columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

from hedgerow.tables.names import folded, warn
from hedgerow.tables.roles.columns import SPREAD_ROLES, FeatureColumns

_ERROR = "(?:error|err|sigma|sig|unc|e)"
_UP, _DOWN = (
    r"(?:plus|pos|upper|up|high|hi|max|p|u|\+)",
    "(?:minus|neg|lower|low|lo|down|min|m|l|-)",
)
_SIGMA = r"(?:s[ed]?|sem|sigma|sig|\u03c3)"
#: A number of standard deviations, as in 2SE, 2 sigma and err2s.
_MULTIPLE = rf"(?:{_ERROR}[_. ]?|\u00b1 ?)?[123][_ -]?{_SIGMA}(?:[_. ]?(?:{_ERROR}|abs|int|prop))?"
_PERCENT = "(?:%|pct|percent|perc)"
_LEVEL = r"(?:ci[_. ]?)?(?:68|90|95|99)?[_. ]?(?:ci[_. ]?)?"
_WORDS = {
    "plus": rf"{_ERROR}[_. ]?{_UP}|{_UP}[_. ]?{_ERROR}|err(?:or)?_?1|plus|\+",
    "minus": rf"{_ERROR}[_. ]?{_DOWN}|{_DOWN}[_. ]?{_ERROR}|err(?:or)?_?2|minus|-",
    "lower": rf"{_LEVEL}(?:lower[_. ]?bound|lower|minimum|low|min|lo|lb|lwr|inf){_LEVEL}|[pq]16",
    "upper": rf"{_LEVEL}(?:upper[_. ]?bound|upper|maximum|high|max|hi|ub|upr|sup){_LEVEL}|[pq]84",
    "percent": rf"{_PERCENT}[_. ]?(?:{_MULTIPLE}|{_ERROR}|r?sd|se|cv)|rsd"
    rf"|(?:{_MULTIPLE}|{_ERROR}|r?sd|se|cv|\u00b1)[_. (]*{_PERCENT}",
    "inverse_variance": "ivar|inv[_. ]?var(?:iance)?|inverse[_. ]?variance",
    "variance": "variance|var",
    "std": rf"std[_. ]?(?:dev|error|err)|stdev|std|sem|sd|se|uncertainty|uncert|rms[_. ]?err"
    rf"|{_ERROR}|{_MULTIPLE}|\u03c3|\u00b1|\+/-",
    "limit": "lim|limit|lim(?:it)?[_. ]?flag|l|censored|qualifier",
    "mean": "mean|average|avg|value|val|median|[pq]50",
}
# A word is set apart, as in mass_se or massSE, unless it is unmistakable, as in tmax.
_APART = r"[_. -]+|(?-i:(?<=[a-z])(?=[A-Z]))"
_UNMISTAKABLE = r"(?=min|max|err|ivar|lim|[-+%\u00b1\u03c3])"
# It may end the name, start it, or be inside: mass_sd, sd_mass, mass sd (kg), MAGERR_AUTO.
_PLACES = [
    rf"(.+?)(?:{_APART}| ?[(\[]|{_UNMISTAKABLE})(?:WORD)[)\]]?",
    rf"(?:WORD)(?:{_APART}|(?<=min|max|err)|(?<=\u03c3))(.+)",
    rf"(.+?)(?:{_APART}|(?=err|ivar))(?:WORD)([_ \[].+)",
]
_PATTERNS = {
    role: [re.compile(place.replace("WORD", words), re.IGNORECASE) for place in _PLACES]
    for role, words in _WORDS.items()
}
#: The namings of single archives: the role, the column, and the name of its value's column.
_ARCHIVES = [
    (role, re.compile(column), mean)
    for role, column, mean in [
        ("plus", r"E_(.+)", r"\1"),  # VizieR and the AAS journals
        ("minus", r"e_(.+)", r"\1"),
        ("lower", r"b_(.+)", r"\1"),
        ("upper", r"B_(.+)", r"\1"),
        ("minus", r"Unc_(.+)\[0\]", r"\1"),  # Fermi
        ("plus", r"Unc_(.+)\[1\]", r"\1"),
        ("std", r"(?i)(.+_)(?:cmsig|msigcom|msig)", r"\1m"),  # 2MASS
        ("std", r"(?i)(w\d)sig(.+)", r"\1\2"),  # WISE
        ("std", r"d((?:f|mag|flux)_?\d.*)", r"\1"),  # Spitzer
    ]
]
#: The number of standard deviations in each direction that a confidence interval spans.
_LEVELS = {"16": 1.0, "68": 1.0, "90": 1.645, "95": 1.96, "99": 2.576}


def recognise(columns: Sequence[str], markers: Sequence[str] = ()) -> list[FeatureColumns]:
    """The features that have columns of errors, in the header's order.

    Those of the `markers` that are named after a feature become its `limit`.
    """
    if (pairs := _numbered_pairs(columns)) is not None:
        return pairs
    exact, stems = set(columns), {folded(column): column for column in columns}
    offers = defaultdict[str, dict[str, str]](dict)
    for column, is_marker in [*zip(columns, repeat(False)), *zip(markers, repeat(True))]:
        for role, stem in _readings(column):
            # B and b are two features only if both are columns.
            key = stem if stem in exact else stems.setdefault(folded(stem), stem)
            if (role == "limit") == is_marker and (role not in offers[key] or column == key):
                offers[key][role] = column

    found, taken = defaultdict[str, dict[str, str]](dict), set[str]()
    # In this order, so that x_err_lo and x_err_hi are not taken for the bounds of x_err.
    spreads = [(role,) for role in ("percent", "std", "inverse_variance", "variance")]
    for roles in [("plus", "minus"), ("lower", "upper"), *spreads, ("limit",)]:
        for stem, offered in offers.items():
            own = {role: offered[role] for role in roles if role in offered}
            mean = offered.get("mean")
            free = len(own) == len(roles) and taken.isdisjoint([*own.values(), mean])
            second = roles in spreads and not found[stem].keys().isdisjoint(["plus", *SPREAD_ROLES])
            if free and (mean or "lower" in own) and not second:
                found[stem] |= own | ({"mean": mean} if mean else {})
                taken.update(own.values())
    features = [FeatureColumns(name=stem, **own) for stem, own in found.items() if own]
    order = {column: j for j, column in enumerate([*columns, *markers])}
    return sorted(features, key=lambda f: min(order[column] for column in f.by_role().values()))


def warn_of_error_columns(X: Any) -> None:
    """Warn if a DataFrame that is taken for exact values has a column named like an error bar."""
    names = [name for name in getattr(X, "columns", ()) if isinstance(name, str)]
    if feature := next((f for f in recognise(names) if f.mean), None):
        errors = {role: column for role, column in feature.by_role().items() if role != "mean"}
        warn(
            f"The column '{next(iter(errors.values()))}' looks like the error of '{feature.mean}',"
            " but is taken for a feature. To use it as an error, pass"
            f" `UncertainData.from_frame(frame, features=[{feature.spec()}])`."
        )


def sigmas_in_name(feature: FeatureColumns) -> float | None:
    """How many standard deviations the error is, if its name says: 2 for mass_2SE."""
    column = getattr(feature, feature.spread_role() or ("plus" if feature.plus else "lower")) or ""
    marker = folded(column).replace(folded(feature.name), " ", 1)
    if feature.lower and column == feature.lower:
        level = re.search("|".join(_LEVELS), marker)
        return _LEVELS[level[0]] if level else None
    multiple = re.search(rf"(?<!\d)([23])[ -]?{_SIGMA}(?![a-z])", marker)
    return float(multiple[1]) if multiple else None


def shared_patterns(features: Sequence[FeatureColumns]) -> dict[str, str] | None:
    """The value for `columns`, if one serves every feature."""
    patterns = [
        {role: _pattern(column, feature.name) for role, column in feature.by_role().items()}
        for feature in features
    ]
    markers = {own.pop("limit") for own in patterns if "limit" in own}  # Not every feature has one.
    shared = patterns[0] | ({"limit": min(markers)} if markers else {})
    usable = len(markers) < 2 and all(pattern.count("{}") == 1 for pattern in shared.values())
    return shared if usable and all(own == patterns[0] for own in patterns) else None


def commonest_kind(features: Sequence[FeatureColumns]) -> list[FeatureColumns]:
    """The features with the most usual kind of error, since one data set has one kind."""
    kinds = [
        (bool(feature.spread_role() or feature.plus), bool(feature.lower)) for feature in features
    ]
    usual = Counter(kinds).most_common(1)
    return [feature for feature, kind in zip(features, kinds, strict=True) if kind == usual[0][0]]


def _readings(column: str) -> Iterator[tuple[str, str]]:
    """Each (role, feature) that the name could mean."""
    yield "mean", column
    if column == "astrometric_excess_noise_sig":  # Gaia's significance, and no sigma.
        return
    for role, patterns in _PATTERNS.items():
        for pattern in patterns:
            if match := pattern.fullmatch(column):
                yield role, "".join(match.groups())
    for role, pattern, mean in _ARCHIVES:
        if match := pattern.fullmatch(column):
            yield role, match.expand(mean)


def _numbered_pairs(columns: Sequence[str]) -> list[FeatureColumns] | None:
    """R writes a matrix of intervals as x.1 and x.2."""
    stems = [column.removesuffix(".1") for column in columns[::2]]
    if len(stems) < 2 or list(columns) != [f"{stem}.{end}" for stem in stems for end in "12"]:
        return None
    return [FeatureColumns(name=stem, lower=f"{stem}.1", upper=f"{stem}.2") for stem in stems]


def _pattern(column: str, name: str) -> str:
    if column.startswith(name):
        return "{}" + column.removeprefix(name)
    return "{}".join(column.rsplit(name, 1))
