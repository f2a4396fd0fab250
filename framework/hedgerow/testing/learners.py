"""The check of learners."""

import json
from typing import Any

import numpy as np

from hedgerow.arrays import Floats
from hedgerow.data.target import Target
from hedgerow.data.uncertain import UncertainData
from hedgerow.interfaces.learner import Learner
from hedgerow.models.encoding import Encoder, decode
from hedgerow.plugin.validation import build
from hedgerow.testing.harness import built, expect, expect_close, run_cases
from hedgerow.testing.samples import large_cases, some_rows, targeted

_LEVELS = np.array([0.05, 0.5, 0.95])
_OF_ONE_KIND = {"classes": {"scores", "probabilities"}, "numbers": {"quantiles"}}
_OF_BOTH = {"boundary", "guarantee"}


def check_learner(plugin: Any, data: UncertainData | None = None) -> None:
    """Check that a learner gives what it declares, is reproducible, and survives being saved.

    Parameters
    ----------
    plugin : the learner's class, an instance, its name, or a mapping with `name`.
    data : replaces the kit's own samples, for a learner that needs something special.
    """
    learner = built(Learner, plugin)

    def check(case: tuple[UncertainData, Target]) -> None:
        sample, target = case
        learner.verify(sample, target)
        fitted, again = (learner.fitted(sample, target, seed=1) for _ in range(2))
        outputs, rows = _outputs(fitted, sample), some_rows(len(sample))
        _check_declared(fitted, sample, target)
        expect_close(
            _outputs(again, sample),
            outputs,
            "gives {} after one fit and {} after another. Draw anything random from `seed`",
        )
        expect_close(
            _outputs(fitted, sample[rows]),
            outputs[rows],
            "predicts {} or {} for one example, depending on the others or on chance",
            tol=1e-6,
        )
        if learner.saves:
            expect_close(
                _outputs(_reloaded(fitted), sample),
                outputs,
                "gives {} once saved and loaded, in place of {}. See `get_state`",
            )
        if learner.accepts_missing and not sample.knowledge:
            gaps = UncertainData(np.where(np.eye(*sample.shape), np.nan, sample.mean))
            _outputs(learner.fitted(gaps, target, seed=1), gaps)

    run_cases(learner, targeted(learner, data) | ({} if data else large_cases(learner)), check)


def _check_declared(fitted: Learner, data: UncertainData, target: Target) -> None:
    given = vars(fitted.predictions(data)).keys()
    for output in sorted(_OF_ONE_KIND[target.kind] | _OF_BOTH):
        if output in fitted.gives:
            expect(output in given, f"lists '{output}' in `gives`, but does not predict it")
        elif output not in _OF_BOTH:
            expect(output not in given, f"predicts '{output}'. List that in `gives`")


def _outputs(fitted: Learner, data: UncertainData) -> Floats:
    """All the numbers that it predicts, with a row for each example."""
    predictions = fitted.predictions(data)
    columns = [*predictions.arrays().values()]
    if predictions.has("quantiles"):
        columns.append(predictions.quantiles(_LEVELS))
        expect(np.diff(columns[-1]) >= 0, "gives quantiles that fall as the level rises")
    return np.column_stack(columns).astype(float)


def _reloaded(fitted: Learner) -> Learner:
    """As from a file, except that the class itself need not be registered."""
    state = json.loads(json.dumps(Encoder().encode_state(fitted)))
    learner = build(type(fitted), fitted)
    learner.set_state(decode(state))
    return learner
