"""Guessing the `table` source's options from a file's first rows."""

from hedgerow.plugin.validation import build
from hedgerow.tables.guessing.columns import guess_columns, guess_target_error, paired_columns
from hedgerow.tables.guessing.keys import counts_replicates, guess_keys, names_things
from hedgerow.tables.guessing.long_tables import guess_pivot
from hedgerow.tables.guessing.sample import Guess, Sample
from hedgerow.tables.roles.options import ReaderOptions

_MOST_CATEGORIES = 20


def guess_options(given: ReaderOptions) -> Guess:
    """The options that `given` leaves open."""
    guess = Guess()
    sample = Sample.of(given, guess)
    if not given.pivot and guess_pivot(sample, guess):
        given = build(ReaderOptions, given.get_params(deep=False) | guess.options)
        sample = Sample.of(given, guess)

    # The errors of the label or of an excluded feature are paired too, and so are no features.
    found = paired_columns(sample)
    paired = {column for feature in found for column in feature.by_role().values()}
    features = [f for f in found if all(map(sample.is_free, [f.name, *f.by_role().values()]))]
    unpaired = [name for name in sample.free if name not in paired]
    keys = [name for name in unpaired if names_things(sample, name)]
    plain = [name for name in unpaired if name not in keys and not sample.is_empty(name)]
    has_errors = any(f.by_role().keys() - {"mean", "limit"} for f in features)
    guess_keys(sample, keys, guess, has_errors or any(map(sample.cells.has_errors, plain)))
    guess_target_error(sample, found, guess)

    used = [guess.options.get(key) for key in ("id", "replicates", "group")]
    texts = [name for name in keys if name not in used and name not in sample.numeric]
    most = min(_MOST_CATEGORIES, sample.size // 4)
    guess.offers["categories"] = [
        name for name in texts if 1 < len(set(sample.texts(name))) <= most
    ]
    if not (given.features or given.columns.by_role()):
        if key := given.replicates or guess.options.get("replicates"):
            plain = [name for name in plain if not counts_replicates(sample, name, key)]
        guess_columns(sample, features, plain, guess)
    return guess
