"""The usual names of the columns that go with a value. The reader and `init` both go by them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any

from hedgerow.data.annotated import column_names
from hedgerow.tables.cells.units import is_unit, split_unit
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
_MARGIN = r"(?:moe|error[_. ]?margin|margin[_. ]?(?:of[_. ]?)?error)(?: ?\((?:\+/?-|\u00b1)\))?"
_UNCERTAINTY = "(?:expanded[_. ]?)?unc(?:ert(?:ainty)?)?"
#: Half the width of an interval, with its level or coverage factor: moe95, 95% CI, unc (k=2).
_HALF_WIDTH = (
    rf"(?:{_MARGIN}|{_UNCERTAINTY}|ci|u)[_. (]*(?:9[059] ?%?|k ?=? ?[123])\)?"
    rf"|9[059]%?[_. ]?(?:{_MARGIN}|ci)"
)
_MARKS_LIMIT = (
    "l|lt|less[_. ]?than|(?:u(?:p|pper)?[_. ]?)?lim(?:it)?"
    "|(?:left[_. ]?)?cen(?:s|sored|soring|sor)?"
    "|ul|nd|bdl|bl(?:o?[dq]|loq)|no[nt][_. -]?detect(?:s|ed)?|undetected"
    "|(?:(?:below|under|lt|<)[_. ]?)?(?:l?lo[dq]|m?dl)|below[_. ]?det(?:ection)?(?:[_. ]?limit)?"
)
_DETECTION_LIMIT = (
    "l?lo[dq]|mdl|[ep]ql|(?:method[_. ]?)?(?:det(?:ection)?|report(?:ing)?"
    "|quant(?:ification|itation)?)[_. -]?(?:limit|lim|level)|limit[_. ]of[_. ](?:det|quant)[a-z]+"
)
#: What pandas and R call a column with no heading, and headings that are only signs.
NO_NAME = r"unnamed: \d+|\.{3}\d+|[<>=/ ]+"
_WORDS = {
    "plus": rf"{_ERROR}[_. ]?{_UP}|{_UP}[_. ]?{_ERROR}|err(?:or)?_?1|plus|\+",
    "minus": rf"{_ERROR}[_. ]?{_DOWN}|{_DOWN}[_. ]?{_ERROR}|err(?:or)?_?2|minus|-",
    "lower": rf"{_LEVEL}(?:lower[_. ]?bound|lower|minimum|low|min|lo|lb|lwr|inf){_LEVEL}|[pq]16",
    "upper": rf"{_LEVEL}(?:upper[_. ]?bound|upper|maximum|high|max|hi|ub|upr|sup){_LEVEL}|[pq]84",
    "percent": rf"{_PERCENT}[_. ]?(?:{_MULTIPLE}|{_ERROR}|r?sd|se|cv)|rsd"
    rf"|(?:{_MULTIPLE}|{_ERROR}|r?sd|se|cv|\u00b1)[_. (]*{_PERCENT}",
    "inverse_variance": "ivar|inv[_. ]?var(?:iance)?|inverse[_. ]?variance",
    "variance": "variance|var",
    "std": rf"std[_. ]?(?:dev|error|err)|stdev|std|sem|sd|se|{_UNCERTAINTY}|rms[_. ]?err"
    rf"|{_ERROR}|{_MULTIPLE}|{_MARGIN}|{_HALF_WIDTH}|\u03c3|\u00b1|\+/-",
    "mean": "mean|average|avg|value|val|median|[pq]50|estimate|est|result|conc(?:entration)?",
    # In the first of these three kinds of markers a 1 or a yes is a limit, in the second a 0 is.
    "limit": f"(?:is[_. ]?)?(?:{_MARKS_LIMIT})(?:[_. ]?(?:flag|ind|indicator))?[?]?",
    "detected": "(?:is[_. ]?)?det(?:ect(?:ed|ion)?)?(?:[_. ]?flag)?[?]?",
    "qualifier": "(?:qualifiers?|qual|flags?|remarks?|rmk)(?:[_. ]?co?de?)?"
    "|v?q|[fru]|code|comments?|notes?|status|sign|symbol|operator|op|relation|mod(?:ifier)?|prefix"
    rf"|{NO_NAME}",
    "detection_limit": f"{_DETECTION_LIMIT}|lor|i?[dq]l|m?rl|mda|lim(?:it)?",
    "unit": "u|units?|uom|unit[_. ]?of[_. ]?measure(?:ment)?",
}
#: These words tell a column's kind from anywhere in its name, as in ResultMeasure/MeasureUnitCode.
_TELLING = {
    kind: re.compile(rf"(?:^|[\W_]|(?-i:(?=[A-Z][a-z])))(?:{words})(?-i:(?![a-z]))", re.IGNORECASE)
    for kind, words in [
        (
            "qualifier",
            "qual(?:ifiers?)?|flags?|remarks?|relation|censor(?:ed|ing)?|detection.?condition",
        ),
        ("detection_limit", _DETECTION_LIMIT),
        ("unit", "units?|uom"),
    ]
}
# A word is set apart, as in mass_se or massSE, unless it is unmistakable, as in tmax.
_APART = r"[_. -]+|(?-i:(?<=[a-z])(?=[A-Z]))"
_UNMISTAKABLE = r"(?=min|max|err|ivar|lim|moe|flag|qual|cen|[-+%\u00b1\u03c3])"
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
        ("margin", r"(?!log)(.{2,}[a-z\d]_?|.*\dP)M", r"\1E"),  # The US Census, and tidycensus
        ("margin", r"([a-z]+\d\w*_\d{3,4}p?)m", r"\1e"),  # The same in lower case
        ("margin", r"([A-Z]\d{5}[A-Z]?)m(\d+)", r"\1e\2"),  # Its geodatabases
        ("margin", r"([A-Z]\d{5}[A-Z]*_)M(\d{3})", r"\1E\2"),  # Its summary files
        ("margin", r"HD02(_VD\d+)", r"HD01\1"),  # American FactFinder
        ("margin", r"([A-Z]\d{5}\w+), Error", r"\1"),  # Census Reporter
        ("margin", r"([A-Z][A-Z\d]{3})M(\d{3})", r"\1E\2"),  # NHGIS
        ("margin", r"M(P?_[A-Z\d]{3,})", r"E\1"),  # The CDC's Social Vulnerability Index
        ("margin", r"(?i)(.*!!)?Margin of Error((?:!!|;).+)?|moe", r"\1Estimate\2"),
        ("margin", r"Percent Margin of Error(!!.+)", r"Percent\1"),
        ("limit", r"(LB|UR|SS)D(\w+)LC", r"\1X\2"),  # NHANES
        ("qualifier", r"r(\d{5})", r"p\1"),  # The US Geological Survey
        ("detected", r"D_(.+)", r"\1"),  # ProUCL
    ]
]
#: The column in which 2MASS and WISE grade each band by a letter, and their bands in that order.
BAND_GRADES, BANDS = "ph_qual", [("j_m", "h_m", "k_m"), ("w1mpro", "w2mpro", "w3mpro", "w4mpro")]
#: The column of a correlation, for two names; and that of a class's probability.
CORRELATION_WORDS = ("corr", "cor", "correlation", "rho", "r")
CORRELATION_PATTERNS = [
    pattern.replace("WORD", word)
    for word in CORRELATION_WORDS
    for pattern in ("{}_{}_WORD", "WORD_{}_{}", "{}{}WORD", "{}{}_WORD", "WORD_{}{}", "WORD{}{}")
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
_INVERTED = re.compile(
    r"(?i)(?:^|[\W_\d]|(?-i:(?<=[a-z])(?=[A-Z])))"
    r"(?:c[tqp](?:val(?:ue)?)?|cycle[_. ]?threshold|threshold[_. ]?cycle"
    r"|(?:\w{0,3}|model|petro|fiber|kron)mag|magnitude|w\dmpro|^[jhk]_m$)"
    r"(?:$|[\W_\d]|(?-i:(?<=[a-z])(?=[A-Z])))"
)
#: Gaia's positions and their errors, whose units a text file does not state.
_GAIA_UNITS = {
    **dict.fromkeys(["ra", "dec", "ra icrs", "de icrs"], "deg"),
    **dict.fromkeys(["ra error", "dec error", "e ra icrs", "e de icrs"], "mas"),
}
_GAIA_COLUMNS = re.compile(r"(?i)source(_id)?|designation|parallax|plx|pmra|phot_g_.*")


def recognise(columns: Sequence[str]) -> list[FeatureColumns]:
    """The features that have columns of errors, in the header's order."""
    if (pairs := _numbered_pairs(columns)) is not None:
        return pairs
    offers = _offers(_meanings(columns))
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

    A column that is not named for a value, such as Lab Qualifier, has "" for the value's column.
    One that is a value's name and any other word is of the kind "unknown".
    """
    kinds, paired = ("limit", "detected", "qualifier", "detection_limit", "unit"), set()
    offers = _offers(readings := list(_meanings(columns)))
    for column, kind, stem in readings:
        if kind in kinds and (mean := offers[stem].get("mean")):
            paired.add(column)
            yield mean, kind, column
    for column, kind in product([column for column in columns if column not in paired], kinds):
        name = split_unit(column)[0]
        if re.fullmatch(_WORDS[kind], name, re.IGNORECASE) or is_telling(name, kind):
            paired.add(column)
            yield "", kind, column
    for column in (column for column in columns if column not in paired):
        if mean := offers.get(column.replace(" ", "_").rpartition("_")[0], {}).get("mean"):
            yield mean, "unknown", column


def own_companions(columns: Sequence[str]) -> dict[tuple[str | None, str], str]:
    """The columns that are plainly named as a value's units or markers, by (its column, role)."""
    roles = {"unit": "unit", "qualifier": "limit"}
    if not any(is_telling(column, kind) for column in columns for kind in roles):
        return {}
    return {
        (mean, roles[kind]): column
        for mean, kind, column in named_companions(columns)
        if mean and kind in roles and is_telling(column, kind) and columns.count(column) == 1
    }


def is_telling(column: str, kind: str) -> bool:
    """Whether the name leaves little doubt that the column is of that kind."""
    return kind in _TELLING and bool(_TELLING[kind].search(column))


def is_own_quantity(column: str) -> bool:
    return bool(_NO_ERRORS.fullmatch(column))


def is_inverted(name: str) -> bool:
    return bool(_INVERTED.search(name))


def units_in_names(columns: Sequence[str]) -> dict[str, str]:
    """The unit of each column whose name states or implies one."""
    units = {column: unit for column in columns if is_unit(unit := split_unit(column)[1] or "")}
    if any(map(_GAIA_COLUMNS.fullmatch, columns)):
        units |= {c: _GAIA_UNITS[folded(c)] for c in columns if folded(c) in _GAIA_UNITS}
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
    if width := re.search(rf"(?<![a-z\d])(?:{_HALF_WIDTH})(?!\d)", marker):
        number = re.sub(r"\D", "", width[0])
        return _LEVELS.get(number) or float(number)
    if re.search(rf"(?<![a-z])(?:{_MARGIN})", marker) or any(
        role == "margin" and pattern.fullmatch(column) for role, pattern, _ in _ARCHIVES
    ):
        return _LEVELS["90"]
    multiple = re.search(rf"(?<!\d)([23])[ -]?{_SIGMA}(?![a-z])", marker)
    return float(multiple[1]) if multiple else 2.0 if "expanded" in marker else None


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


def _offers(meanings: Iterable[tuple[str, str, str]]) -> dict[str, dict[str, str]]:
    """For each name that a feature could have, the column that could fill each of its roles."""
    offers = defaultdict[str, dict[str, str]](dict)
    for column, role, name in meanings:
        if role not in offers[name] or column == name:
            offers[name][role] = column
    return offers


def _meanings(columns: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Each (column, role, feature) that the names could mean, with one spelling for a feature."""
    exact, stems = set(columns), {folded(column): column for column in columns}
    measured = {folded(split_unit(column)[0]): column for column in columns}
    for column in columns:
        for role, stem in _readings(column):
            own = measured.get(folded(split_unit(stem)[0]))
            # An error "(%)" beside a value "(%)" is in the value's unit, and no share of it.
            if own and folded(stem) not in stems and not (role == "percent" and "%" in own):
                stem = own
            # B and b are two features only if both are columns.
            yield column, role, stem if stem in exact else stems.setdefault(folded(stem), stem)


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
