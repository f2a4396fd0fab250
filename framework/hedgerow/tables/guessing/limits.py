"""Guessing which values are limits or codes, at which numbers, and in which units."""

import re
from typing import Any

import numpy as np

from hedgerow.tables.cells.grammar import ABOVE, BELOW
from hedgerow.tables.cells.numbers import NotANumberError
from hedgerow.tables.cells.units import is_mixed
from hedgerow.tables.examples.sentinels import is_conventional
from hedgerow.tables.examples.values import unit_factors, values_and_limits
from hedgerow.tables.guessing.sample import Guess, Sample
from hedgerow.tables.names import listed, plain
from hedgerow.tables.roles.columns import COMPANION_ROLES, ColumnRoles, Feature, FeatureColumns
from hedgerow.tables.roles.companions import NO, Companion
from hedgerow.tables.roles.spellings import BAND_GRADES, BANDS, shared_patterns

#: A censored duration is a lower limit.
_DURATION = re.compile("time|duration|surviv|follow|days|weeks|months|years", re.IGNORECASE)
_SIGN_ALONE = r"^[<>≤≥]=?$"


def adopt_companions(sample: Sample, guess: Guess) -> None:
    """Give the features and the target their columns of markers, detection limits and units."""
    roles = sample.roles(guess)
    measured = {feature.mean: feature for feature in roles.measured()}
    adopted: dict[str, dict[str, str]] = {role: {} for role in COMPANION_ROLES}
    settled = set[tuple[str, str]]()
    for own in (own for own in sample.companions if own.mean in measured):
        feature = measured[own.mean]
        is_used = own.column in feature.by_role().values()
        if (own.mean, own.role) in settled and not is_used:
            guess.options["exclude"] = sorted({*guess.added_to(sample.given).exclude, own.column})
            continue
        settled.add((own.mean, own.role))
        if own.codes:
            _read_codes(sample, feature, own, guess)
        if getattr(feature, own.role) or (own.role == "unit" and not is_mixed(own.said)):
            continue
        if feature is roles.target:
            guess.options[f"target_{own.role}"] = own.column
        else:
            adopted[own.role][feature.name] = own.column
        if own.mean not in own.column:
            guess.notes.append(f"Took '{own.column}' to be about '{own.mean}'.")
        guess.options["exclude"] = [n for n in guess.options.get("exclude", []) if n != own.column]

    _read_band_grades(sample, roles, adopted["limit"], guess)
    for role, columns in adopted.items():
        if columns:
            _name_columns(sample, roles.features, role, columns, guess)


def _name_columns(
    sample: Sample, features: list[Feature], role: str, columns: dict[str, str], guess: Guess
) -> None:
    """Name these features' columns by a pattern that fits no other, or else one by one."""
    options, index = guess.added_to(sample.given), sample.cells.table.index
    shared = shared_patterns([FeatureColumns(name=n, **{role: c}) for n, c in columns.items()])
    others = [feature.name for feature in features if feature.name not in columns]
    if shared and not any(shared[role].replace("{}", name) in index for name in others):
        guess.options["columns"] = options.columns.spec() | shared
        return
    entries = {feature.name: {"name": feature.name} for feature in features}
    entries |= {
        feature.name: {"name": feature.name} | feature.spec() for feature in options.features
    }
    for name, column in columns.items():
        entries[name][role] = column
    guess.options["features"] = [own if len(own) > 1 else name for name, own in entries.items()]


def _read_codes(sample: Sample, feature: Feature, own: Companion, guess: Guess) -> None:
    """Say what yes and no mean. The NASA Exoplanet Archive also has -1, for the other side."""
    assert own.codes
    if sample.given.upper_limits or sample.given.lower_limits:
        return
    texts = np.array([plain(text).lower() for text in sample.texts(own.column)])
    values, is_marked = sample.values(own.mean), np.isin(texts, own.codes)
    usual = values[~is_marked & (texts != "-1") & ~np.isnan(values)]
    is_lower = feature.inverted if own.codes == NO else bool(_DURATION.search(own.mean))
    # Marked values that are all at one end of the others show their side.
    for rows, sign in [(texts == "-1", -1), (is_marked, 1)]:
        if len(usual) and (marked := values[rows & ~np.isnan(values)]).size:
            end = int(marked.min() >= usual.max()) - int(marked.max() <= usual.min())
            is_lower = sign * end > 0 if end else is_lower
    side, other = ("lower", "upper") if is_lower else ("upper", "lower")
    guess.options.setdefault(f"{side}_limits", {})[feature.name] = own.codes
    if own.codes != NO:
        guess.options.setdefault(f"{other}_limits", {})[feature.name] = ["-1"]
    if not any(f"its {side} limit" in note for note in guess.notes):
        guess.notes.append(
            f"Assumed that in '{own.column}' and the like, {' or '.join(own.codes[:3])} marks the"
            f" value as its {side} limit. If not, change `upper_limits` and `lower_limits`."
        )


def _read_band_grades(
    sample: Sample, roles: ColumnRoles, adopted: dict[str, str], guess: Guess
) -> None:
    """A U among the grades limits that band's flux from above, and so its magnitude from below."""
    if BAND_GRADES not in sample.free or sample.given.lower_limits:
        return
    width = max(map(len, sample.texts(BAND_GRADES)))
    bands = next((own for own in BANDS if len(own) == width), ())
    for feature in (feature for feature in roles.measured() if feature.mean in bands):
        pattern = "".join("U" if band == feature.mean else "?" for band in bands)
        guess.options.setdefault("lower_limits", {})[feature.name] = pattern
        if feature is roles.target:
            guess.options["target_limit"] = BAND_GRADES
        else:
            adopted[feature.name] = BAND_GRADES
        guess.options["exclude"] = [n for n in guess.options.get("exclude", []) if n != BAND_GRADES]


def flag_negative_errors(sample: Sample, guess: Guess) -> None:
    """A standard deviation such as -9999 stands for a missing cell."""
    for feature in sample.roles(guess).measured():
        if role := feature.spread_role():
            errors = sample.values(getattr(feature, role))
            codes = [code for code in np.unique(errors[errors < 0]).tolist() if code != -1]
            if codes and all(map(is_conventional, codes)):
                guess.add_flags(sample.given, {feature.name: [float(f"{c:.10g}") for c in codes]})


def assume_limits(sample: Sample, guess: Guess) -> None:
    """Give a number to each non-detect that has none: the nearest that the column does have."""
    assumed: dict[str, Any] = {}
    for feature in sample.roles(guess).measured():
        if feature.mean and not feature.stated_limits and (pair := _nearest(sample, feature)):
            assumed[feature.name] = pair if len(pair) > 1 else pair[0]
    if assumed:
        given = sample.given.detection_limits
        guess.options["detection_limits"] = (given if isinstance(given, dict) else {}) | assumed
        guess.notes.append(
            "Some cells are limits with no number, such as ND. Assumed that the limit is the"
            f" nearest value that was measured: {listed(f'{n} {v}' for n, v in assumed.items())}."
            " Write the real ones under `detection_limits`."
        )


def _nearest(sample: Sample, feature: Feature) -> list[float]:
    """The limit to assume below, above, or both, for the sides on which cells lack one."""
    cells = sample.cells
    try:
        values, limits = values_and_limits(cells, feature)
    except NotANumberError:  # The real reading reports it.
        return []
    if limits is None:
        return []
    if feature.unit:
        values = values * unit_factors(cells, feature, ~np.isnan(values))
    unknown = np.isnan(values) & (limits != 0)
    for column in filter(None, [feature.mean, feature.limit]):
        unknown &= ~cells.matches(column, _SIGN_ALONE)  # That is a slip, and no non-detect.
    measured, pair = values[(limits == 0) & ~np.isnan(values)], []
    if (measured >= 0).all():
        measured = measured[measured > 0]
    for side in (BELOW, ABOVE):
        stated = values[(limits == side) & ~np.isnan(values)]
        # The loosest limit that other cells state, or else the most extreme measurement.
        nearest = side * np.min(side * stated) if len(stated) else None
        if nearest is None and len(measured):
            nearest = side * np.max(side * measured)
        if nearest is not None and (limits[unknown] == side).any():
            pair.append(float(f"{nearest:.12g}"))
    return pair
