"""Columns that seem to be in another unit than in training."""

from collections.abc import Sequence

import numpy as np

from hedgerow.arrays import Bools, Floats, ratio
from hedgerow.shift.coordinates import MIN_ROWS
from hedgerow.shift.marginals import EDGES, Marginals
from hedgerow.shift.profile import Profile

#: The least factor that counts: where the error bars or a narrow spread bear it out, and elsewhere.
_SMALL_FACTOR, _LARGE_FACTOR = 2.0, 8.0
#: The same for error bars alone, which a fainter survey does multiply.
_ERROR_FACTOR = 50.0
_OUTSIDE_SHARE = 0.9
_MOST_NOTES = 5


def unit_factors(profile: Profile, table: Marginals) -> Floats:
    """The table's values over the training table's, (d,), where the unit seems to differ; else NaN.

    A change of unit adds one number to the logarithms of a column's values and of its error bars,
    and leaves their spread alone. A fainter survey moves the values and the errors differently.
    """
    (old, old_spread), (new, new_spread) = profile.marginals.log_moments, table.log_moments
    (moved, errors_moved), spread = np.split(new - old, 2), np.split(old_spread, 2)[0]
    counts, d = table.log_sizes[0] + 1e-9, len(moved)
    noise, errors_noise = np.split(old_spread * np.sqrt(1 / counts + 1 / profile.marginals.rows), 2)
    size = np.abs(moved)

    errors_agree = np.abs(errors_moved - moved) < 0.25 * size + errors_noise
    is_exact = np.isnan(errors_moved)
    is_small_but_sharp = (size > np.log(_SMALL_FACTOR)) & (size > 3 * spread)
    is_large = (size > np.log(_LARGE_FACTOR)) & (size > spread)
    # Magnitudes or dates can move by a factor that no survey explains, whatever their errors do.
    is_huge = is_large & (size > 3 * spread) & (size > 2 * np.log(_LARGE_FACTOR))
    is_scaled = ((errors_agree | is_exact) & (is_small_but_sharp | is_large)) | is_huge
    is_scaled &= (counts[:d] >= MIN_ROWS) & (new_spread[:d] < 2 * spread + 0.1)
    # Behind a pipeline's `Standardize`, a far smaller unit leaves one value, with tiny errors.
    has_shrunk = (errors_moved < -2 * np.log(_LARGE_FACTOR)) & _is_one_value(table)[:d]
    has_shrunk &= ~_is_one_value(profile.marginals)[:d]
    logs = np.select([is_scaled & (size > 5 * noise), has_shrunk], [moved, errors_moved], np.nan)
    factors: Floats = np.exp(np.clip(logs, -700, 700))
    return factors


def column_notes(profile: Profile, table: Marginals, names: Sequence[str]) -> list[str]:
    """A sentence for each column in another unit, or with nearly every value out of range."""
    factors, of_errors = unit_factors(profile, table), _error_factors(profile, table)
    is_out = _out_of_range(profile, table)
    suspects = np.flatnonzero((factors > 0) | is_out | (of_errors > 0))
    if not len(suspects):
        return []
    old, new = profile.coordinates.inverse(np.array([profile.marginals.means, table.means]))[0]
    notes = []
    for j in suspects[:_MOST_NOTES]:
        if factors[j] > 0:
            found = f"is about {_times(factors[j])} than in training"
        elif is_out[j]:
            found = f"lies outside its training range, at about {new[j]:.4g} against {old[j]:.4g}"
        else:
            found = f"has errors about {_times(of_errors[j])} than in training"
        notes.append(f"'{names[j]}' {found}: is it in another unit?")
    if len(suspects) > _MOST_NOTES:
        notes.append(f"{len(suspects):,} columns in all may be in other units.")
    return notes


def _times(factor: float) -> str:
    times = float(f"{max(factor, 1 / factor):.2g}")
    return f"{times:,g} times {'larger' if factor > 1 else 'smaller'}"


def _error_factors(profile: Profile, table: Marginals) -> Floats:
    """As `unit_factors`, for error bars alone, such as millimagnitudes beside magnitudes."""
    (old, spread), (new, new_spread) = profile.marginals.log_moments, table.log_moments
    is_scaled = np.abs(new - old) > np.maximum(np.log(_ERROR_FACTOR), 4 * spread)
    is_scaled &= (table.log_sizes[0] >= MIN_ROWS) & (new_spread < 2 * spread + 0.1)
    return np.split(np.where(is_scaled, np.exp(np.clip(new - old, -700, 700)), np.nan), 2)[1]


def _is_one_value(rows: Marginals) -> Bools:
    counts = rows.counts[:, 1:]
    is_one: Bools = counts.max(axis=1) > np.maximum(0.95 * counts.sum(axis=1), MIN_ROWS)
    return is_one


def _out_of_range(profile: Profile, table: Marginals) -> Bools:
    """Catches a unit with another zero, as kelvins have, or a logarithm taken or not taken."""
    d, region = profile.coordinates.n_features, profile.region
    low, high = region.low[:d, None] - 0.5, region.high[:d, None] + 0.5
    is_outside = (np.r_[EDGES, np.inf] < low) | (np.r_[-np.inf, EDGES] > high)
    counts = table.counts[:d, 1:]
    present = counts.sum(axis=1)
    shares = ratio((counts * is_outside).sum(axis=1), present)
    is_out: Bools = (shares > _OUTSIDE_SHARE) & (present >= MIN_ROWS)
    is_out &= profile.marginals.counts[:d, 1:].sum(axis=1) >= MIN_ROWS
    return is_out
