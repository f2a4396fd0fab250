"""Guessing the columns that go with the target or the label."""

import numpy as np

from hedgerow.errors import InputError
from hedgerow.tables.guessing.sample import Guess, Sample
from hedgerow.tables.names import listed, plain
from hedgerow.tables.roles.spellings import PROBABILITY_PATTERNS, sigmas_in_name


def guess_target_error(sample: Sample, guess: Guess) -> None:
    own = next((feature for feature in sample.with_errors if feature.mean == sample.answer), None)
    if not (own and sample.given.target) or sample.given.target_error:
        return
    errors, sigmas = own.errors(), sigmas_in_name(own)
    if own.spread_role() or own.plus:
        errors = {role: name for role, name in errors.items() if role not in ("lower", "upper")}
    if "lower" in errors and not (sigmas or sample.given.of_answer("sigmas")):
        guess.offers["target_error"] = errors
        guess.notes.append(f"Not used, since their level is not known: {listed(errors.values())}.")
    elif all(map(sample.is_free, errors.values())):
        guess.options["target_error"] = errors.get("std", errors)
        if sigmas and not sample.given.sigmas:
            guess.options["sigmas"] = {sample.answer: sigmas}


def refuse_target_without_limits(sample: Sample) -> None:
    """Clinical exports give a result twice, and leave its limits out of the column of numbers."""
    if not sample.given.target or sample.has_limits(sample.answer):
        return
    target = sample.values(sample.answer)
    if not (blank := np.isnan(target)).any() or blank.all():
        return
    for name in (
        name for name in sample.numeric if sample.is_free(name) and sample.has_limits(name)
    ):
        if np.array_equal(sample.values(name)[~blank], target[~blank]):
            raise InputError(
                f"'{name}' has the values of '{sample.answer}', and also the limits that are blank"
                f" there. Name '{name}' as the target, so that those rows are kept."
            )


def guess_probabilities(sample: Sample, guess: Guess) -> bool:
    """Set `label_probabilities`, if each class has a column and those sum to 1."""
    if not sample.given.label or sample.given.label_probabilities:
        return False
    classes = {plain(text) for text in sample.texts(sample.answer) if text}
    index, names = sample.cells.table.index, sample.cells.table.names
    for pattern in PROBABILITY_PATTERNS:
        columns = [names[j] for name in classes for j in index.positions(pattern.format(name))]
        if len(columns) == len(classes) > 1 and set(columns) <= {*sample.numeric} & {*sample.free}:
            totals = np.sum([sample.values(column) for column in columns], axis=0)
            if np.mean(np.abs(totals - 1) < 0.05) > 0.5:
                guess.options["label_probabilities"] = pattern
                guess.notes.append(
                    f"Took {listed(sorted(columns), 3)} for the probabilities of the labels. If"
                    " they are another model's output, list them under `exclude` instead."
                )
                return True
    return False
