"""Guessing the `table` source's options from a file's first rows."""

from hedgerow.tables.cells.numbers import has_errors
from hedgerow.tables.guessing.answers import (
    guess_probabilities,
    guess_target_error,
    refuse_target_without_limits,
)
from hedgerow.tables.guessing.columns import guess_columns
from hedgerow.tables.guessing.keys import counts_replicates, guess_keys, names_things
from hedgerow.tables.guessing.limits import adopt_companions, assume_limits, flag_negative_errors
from hedgerow.tables.guessing.long_tables import guess_pivot
from hedgerow.tables.guessing.sample import Guess, Sample
from hedgerow.tables.roles.options import ReaderOptions

_MOST_CATEGORIES = 20


def guess_options(given: ReaderOptions) -> Guess:
    """The options that `given` leaves open."""
    guess = Guess()
    sample = Sample.of(given)
    if guess_probabilities(sample, guess) or (not given.pivot and guess_pivot(sample, guess)):
        sample = Sample.of(given := guess.added_to(given))

    # The errors of the label or of an excluded feature are paired too, and so are no features.
    found = sample.with_errors
    paired = {column for feature in found for column in feature.by_role().values()}
    paired |= {companion.column for companion in sample.companions}
    features = [f for f in found if all(map(sample.is_free, [f.name, *f.by_role().values()]))]
    unpaired = [name for name in sample.free if name not in paired]
    keys = [name for name in unpaired if names_things(sample, name)]
    plain = [name for name in unpaired if name not in keys and not sample.is_empty(name)]
    guess_keys(
        sample, keys, guess, bool(features) or any(has_errors(sample.cells, n) for n in plain)
    )
    guess_target_error(sample, guess)
    refuse_target_without_limits(sample)

    used = [guess.options.get(key) for key in ("id", "replicates", "group")]
    texts = [name for name in keys if name not in used and name not in sample.numeric]
    most = min(_MOST_CATEGORIES, sample.size // 4)
    guess.offers["categories"] = [
        name for name in texts if 1 < len(set(sample.texts(name))) <= most
    ]
    if not (given.features or given.columns.mean or given.columns.errors()):
        if key := given.replicates or guess.options.get("replicates"):
            plain = [name for name in plain if not counts_replicates(sample, name, key)]
        guess_columns(sample, features, plain, guess)
    adopt_companions(sample, guess)
    flag_negative_errors(sample, guess)
    assume_limits(sample, guess)
    roles = sample.roles(guess)
    if roles.replicates and any(f.mean and sample.has_limits(f.mean) for f in roles.features):
        guess.options["average_replicates"] = True
    return guess
