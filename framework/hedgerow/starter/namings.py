"""Recognising the usual names of error columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from hedgerow.tables.layout import FeatureColumns
from hedgerow.tables.names import folded

_ERROR = "(?:error|err|sigma|sig|unc|e)"
_UP, _DOWN = (
    r"(?:plus|pos|upper|up|high|hi|max|p|u|\+)",
    "(?:minus|neg|lower|low|lo|down|min|m|l|-)",
)
_WORDS = {
    "plus": rf"{_ERROR}[_. ]?{_UP}|{_UP}[_. ]?{_ERROR}|err(?:or)?_?1|plus|\+",
    "minus": rf"{_ERROR}[_. ]?{_DOWN}|{_DOWN}[_. ]?{_ERROR}|err(?:or)?_?2|minus|-",
    "lower": "lower[_. ]?bound|lower|minimum|low|min|lo|lb|lwr|inf",
    "upper": "upper[_. ]?bound|upper|maximum|high|max|hi|ub|upr|sup",
    "std": rf"std[_. ]?(?:dev|error|err)|stdev|std|sem|sd|se|uncertainty|{_ERROR}|\u00b1|\+/-",
    "mean": "mean|average|avg|value|val",
}
# A word is set apart, as in mass_se or massSE, unless it is unmistakable, as in tmax.
_APART = r"[_. -]+|(?-i:(?<=[a-z])(?=[A-Z]))"
# It may end the name, start it, or come before a unit: mass_sd, sd_mass, mass sd (kg).
_PLACES = [
    rf"(.+?)(?:{_APART}| ?[(\[]|(?=min|max|err|[-+\u00b1]))(?:WORD)[)\]]?",
    rf"(?:WORD)(?:{_APART}|(?<=min|max|err))(.+)",
    r"(.+?)[_. -](?:WORD)([_ ].+)",
]
_PATTERNS = {
    role: [re.compile(place.replace("WORD", words), re.IGNORECASE) for place in _PLACES]
    for role, words in _WORDS.items()
}


def recognise(columns: Sequence[str]) -> list[FeatureColumns]:
    """The features that have columns of errors, in the header's order."""
    if (pairs := _numbered_pairs(columns)) is not None:
        return pairs
    exact, stems = set(columns), {folded(column): column for column in columns}
    offers = defaultdict[str, dict[str, str]](dict)
    for column in columns:
        for role, stem in _readings(column):
            # B and b are two features only if both are columns.
            key = stem if stem in exact else stems.setdefault(folded(stem), stem)
            if role not in offers[key] or column == key:
                offers[key][role] = column

    found, taken = defaultdict[str, dict[str, str]](dict), set[str]()
    # In this order, so that x_err_lo and x_err_hi are not taken for the bounds of x_err.
    for roles in [("plus", "minus"), ("lower", "upper"), ("std",)]:
        for stem, offered in offers.items():
            own = {role: offered[role] for role in roles if role in offered}
            mean = offered.get("mean")
            free = len(own) == len(roles) and taken.isdisjoint([*own.values(), mean])
            if free and (mean or "lower" in own) and not ("std" in own and "plus" in found[stem]):
                found[stem] |= own | ({"mean": mean} if mean else {})
                taken.update(own.values())
    features = [FeatureColumns(name=stem, **own) for stem, own in found.items() if own]
    return sorted(features, key=lambda f: min(map(columns.index, f.by_role().values())))


def shared_patterns(features: Sequence[FeatureColumns]) -> dict[str, str] | None:
    """The value for `columns`, if one serves every feature."""
    patterns = [
        {role: _pattern(column, feature.name) for role, column in feature.by_role().items()}
        for feature in features
    ]
    usable = all(pattern.count("{}") == 1 for pattern in patterns[0].values())
    return patterns[0] if usable and all(own == patterns[0] for own in patterns) else None


def commonest_kind(features: Sequence[FeatureColumns]) -> list[FeatureColumns]:
    """The features with the most usual kind of error, since one data set has one kind."""
    kinds = [(bool(feature.std or feature.plus), bool(feature.lower)) for feature in features]
    usual = Counter(kinds).most_common(1)
    return [feature for feature, kind in zip(features, kinds, strict=True) if kind == usual[0][0]]


def _readings(column: str) -> Iterator[tuple[str, str]]:
    """Each (role, feature) that the name could mean."""
    yield "mean", column
    for role, patterns in _PATTERNS.items():
        for pattern in patterns:
            if match := pattern.fullmatch(column):
                yield role, "".join(match.groups())


def _numbered_pairs(columns: Sequence[str]) -> list[FeatureColumns] | None:
    """R writes a matrix of intervals as x.1 and x.2."""
    stems = [column.removesuffix(".1") for column in columns[::2]]
    if len(stems) < 2 or list(columns) != [f"{stem}.{end}" for stem in stems for end in "12"]:
        return None
    return [FeatureColumns(name=stem, lower=f"{stem}.1", upper=f"{stem}.2") for stem in stems]


def _pattern(column: str, name: str) -> str:
    if column.startswith(name):
        return "{}" + column.removeprefix(name)
    return column.removesuffix(name) + "{}" * column.endswith(name)
