"""The usual names of the columns that go with a value. The reader and `init` both go by them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from hedgerow.data.annotated import column_names
from hedgerow.tables.cells.units import split_unit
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
_MARGIN = "moe(?:_?9[05])?|margin[_. ]?of[_. ]?error"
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
    rf"|{_ERROR}|{_MULTIPLE}|{_MARGIN}|\u03c3|\u00b1|\+/-",
    "mean": "mean|average|avg|value|val|median|[pq]50|estimate|est|result|conc(?:entration)?",
    "limit": "l|lim(?:it)?(?:[_. ]?flag)?|(?:left[_. ]?)?cen(?:s|sored|soring|sor)?|nd|bdl|blq"
    "|non[_. -]?detect(?:ed)?|below[_. ]?(?:lod|loq|dl)",
    # Names for a column of markers in which a 1 or a yes need not mean a limit.
    "detected": "detect(?:ed|ion)?(?:[_. ]?flag)?",
    "qualifier": "(?:lab[_. ]?|result[_. ]?)?(?:qualifiers?|qual|flags?|remarks?|rmk)(?:[_."
    " ]?co?de?)?"
    "|q|r|code|comments?|notes?|status|sign|symbol|operator|op|relation|modifier|prefix",
    "detection_limit": "(?:l?lo[dqr]|[imp]?[dq]l|m?rl|mda|(?:method[_. ]?)?(?:det(?:ection)?"
    "|report(?:ing)?|quant(?:ification|itation)?)[_. -]?(?:limit|lim|level))"
    "|limit[_. ]of[_. ](?:detection|quanti[a-z]+)",
    "unit": "units?|uom|unit[_. ]?of[_. ]?measure(?:ment)?",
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
        ("margin", r"(.{3,}[a-z\d]|.*\dP)M", r"\1E"),  # The US Census, and tidycensus
        ("margin", r"([A-Z]\d{5}[A-Z]?)m(\d+)", r"\1e\2"),  # Its geodatabases
        ("margin", r"([A-Z][A-Z\d]{3})M(\d{3})", r"\1E\2"),  # NHGIS
        ("margin", r"M(P?_[A-Z\d]{3,})", r"E\1"),  # The CDC's Social Vulnerability Index
        ("margin", r"(?i)(.*!!)?Margin of Error(!!.+)?|moe", r"\1Estimate\2"),
        ("margin", r"Percent Margin of Error(!!.+)", r"Percent\1"),
    ]
]
#: The column of a correlation, for two names; and that of a class's probability.
CORRELATION_WORDS = ("corr", "cor", "correlation", "rho")
CORRELATION_PATTERNS = [
    pattern.replace("WORD", word)
    for word in CORRELATION_WORDS
    for pattern in ("{}_{}_WORD", "WORD_{}_{}", "{}{}WORD", "{}{}_WORD", "WORD_{}{}")
]
PROBABILITY_PATTERNS = [
    pattern.replace("WORD", word)
    for word in ("p", "prob", "proba", "probability", "frac")
    for pattern in ("WORD_{}", "{}_WORD", "WORD({})", "WORD{}")
]
#: The number of standard deviations in each direction that a confidence interval spans.
_LEVELS = {"16": 1.0, "68": 1.0, "90": 1.645, "95": 1.96, "99": 2.576}
#: Quantities of their own, though named like errors: Gaia's significance, and colour excesses.
_NO_ERRORS = re.compile(
    r"astrometric_excess_noise_sig|E[_ ]?\(?(?:[A-Za-z]{1,2}-[A-Za-z]{1,2}|B_?V|(?i:bp_rp))\)?"
)
#: Scales on which less signal is a higher number: cycle thresholds and magnitudes.
_INVERTED = re.compile(r"(?i)(?:^|[\W_\d])(?:c[tqp]|\w{0,3}mag|magnitude)(?:$|[\W_\d])")
#: Gaia's positions and their errors, whose units a text file does not state.
_GAIA_UNITS = [
    {ra: "deg", dec: "deg", error.format(ra): "mas", error.format(dec): "mas"}
    for ra, dec, error in [("ra", "dec", "{}_error"), ("RA_ICRS", "DE_ICRS", "e_{}")]
]
_GAIA_COLUMNS = re.compile(r"(?i)source(_id)?|designation|parallax|plx|pmra|phot_g_.*")


def recognise(columns: Sequence[str]) -> list[FeatureColumns]:
    """The features that have columns of errors, in the header's order."""
    if (pairs := _numbered_pairs(columns)) is not None:
        return pairs
    offers = _offers(columns)
    found, taken = defaultdict[str, dict[str, str]](dict), set[str]()
    # In this order, so that x_err_lo and x_err_hi are not taken for the bounds of x_err.
    spreads = [(role,) for role in ("percent", "std", "inverse_variance", "variance")]
    for roles in [("plus", "minus"), ("lower", "upper"), *spreads]:
        for stem, offered in offers.items():
            own = {role: offered[role] for role in roles if role in offered}
            mean = offered.get("mean")
            free = len(own) == len(roles) and taken.isdisjoint([*own.values(), mean])
            second = roles in spreads and not found[stem].keys().isdisjoint(["plus", *SPREAD_ROLES])
            if free and (mean or "lower" in own) and not second:
                found[stem] |= own | ({"mean": mean} if mean else {})
                taken.update(own.values())
    features = [FeatureColumns(name=stem, **own) for stem, own in found.items() if own]
    order = {column: j for j, column in enumerate(columns)}
    return sorted(features, key=lambda f: min(order[column] for column in f.by_role().values()))


def named_companions(columns: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Each (value's column, kind, column) for markers, detection limits and units, by name.

    A column that is named only for its kind, such as Qualifier, has "" for the value's column.
    """
    kinds = ("limit", "detected", "qualifier", "detection_limit", "unit")
    for offered in _offers(columns).values():
        if mean := offered.get("mean"):
            yield from ((mean, kind, offered[kind]) for kind in kinds if kind in offered)
    for kind in kinds:
        bare = re.compile(_WORDS[kind], re.IGNORECASE)
        yield from (("", kind, c) for c in columns if bare.fullmatch(split_unit(c)[0]))


def is_own_quantity(column: str) -> bool:
    return bool(_NO_ERRORS.fullmatch(column))


def is_inverted(name: str) -> bool:
    return bool(_INVERTED.search(name))


def units_in_names(columns: Sequence[str]) -> dict[str, str]:
    """The unit of each column whose name states or implies one."""
    units = {column: unit for column in columns if (unit := split_unit(column)[1])}
    if any(map(_GAIA_COLUMNS.fullmatch, columns)):
        implied = {folded(name): unit for known in _GAIA_UNITS for name, unit in known.items()}
        units |= {
            column: implied[folded(column)] for column in columns if folded(column) in implied
        }
    return units


def warn_of_error_columns(X: Any) -> None:
    """Warn if a DataFrame that is taken for exact values has a column named like an error bar."""
    names = [name for name in column_names(X) if isinstance(name, str)]
    if feature := next((f for f in recognise(names) if f.mean), None):
        error, *_ = feature.errors().values()
        warn(
            f"The column '{error}' looks like the error of '{feature.mean}',"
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
    if re.search(rf"(?<![a-z])(?:{_MARGIN})", marker) or any(
        role == "margin" and pattern.fullmatch(column) for role, pattern, _ in _ARCHIVES
    ):
        return _LEVELS["95" if re.search("moe ?95", marker) else "90"]
    multiple = re.search(rf"(?<!\d)([23])[ -]?{_SIGMA}(?![a-z])", marker)
    return float(multiple[1]) if multiple else None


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
    kinds = [
        (bool(feature.spread_role() or feature.plus), bool(feature.lower)) for feature in features
    ]
    usual = Counter(kinds).most_common(1)
    return [feature for feature, kind in zip(features, kinds, strict=True) if kind == usual[0][0]]


def _offers(columns: Sequence[str]) -> dict[str, dict[str, str]]:
    """For each name that a feature could have, the column that could fill each of its roles."""
    exact, stems = set(columns), {folded(column): column for column in columns}
    measured = {folded(name): c for c in columns for name, unit in [split_unit(c)] if unit}
    offers = defaultdict[str, dict[str, str]](dict)
    for column in columns:
        for role, stem in _readings(column):
            own = measured.get(folded(split_unit(stem)[0]))
            # An error "(%)" beside a value "(%)" is in the value's unit, and no share of it.
            if own and folded(stem) not in stems and not (role == "percent" and "%" in own):
                stem = own
            # B and b are two features only if both are columns.
            key = stem if stem in exact else stems.setdefault(folded(stem), stem)
            if role not in offers[key] or column == key:
                offers[key][role] = column
    return offers


def _readings(column: str) -> Iterator[tuple[str, str]]:
    """Each (role, feature) that the name could mean."""
    yield "mean", column
    if is_own_quantity(column):
        return
    for role, patterns in _PATTERNS.items():
        for pattern in patterns:
            if match := pattern.fullmatch(column):
                yield role, "".join(match.groups())
    for role, pattern, mean in _ARCHIVES:
        if match := pattern.fullmatch(column):
            yield role.replace("margin", "std"), match.expand(mean)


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
