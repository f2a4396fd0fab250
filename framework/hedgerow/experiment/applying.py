"""A config's `apply`: one row's model on a new table."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from hedgerow.config.apply import Apply
from hedgerow.config.reading import Document
from hedgerow.data.inputs import Inputs
from hedgerow.data.target import ClassTarget
from hedgerow.errors import DataWarning, InputError
from hedgerow.experiment.preflight import recorded_warnings
from hedgerow.experiment.prepared import PreparedSplit
from hedgerow.experiment.results import CVResult
from hedgerow.experiment.study import Study
from hedgerow.models.layouts import layout_of
from hedgerow.models.model import Model
from hedgerow.predicting.apply import Application, apply_model, check_apply
from hedgerow.workers import Workers


@dataclass(frozen=True, eq=False)
class Applied:
    """What the `row` has `found` in the new table. That is None without a row, or on an `error`."""

    config: Apply
    row: CVResult | None
    found: Application | None = None
    warnings: Sequence[str] = ()
    error: Exception | None = None

    @classmethod
    def of(
        cls, config: Apply, row: CVResult | None, folder: Path, workers: Workers, force: bool
    ) -> Self:
        if row is None:
            return cls(config, row)
        try:
            # The verdict gives these warnings, and the run has already given the training table's.
            with warnings.catch_warnings(action="ignore", category=DataWarning):
                model = _final_model(row)
                with recorded_warnings() as texts:
                    found = apply_model(model, config, folder, workers, force)
        except Exception as error:  # A fault in the new table must not cost the run's results.
            return cls(config, row, error=error)
        return cls(config, row, found, list(dict.fromkeys([*found.comparison.notes, *texts])))


def check_new_table(study: Study, document: Document) -> None:
    """Find, before any fit, what would stop the config's `apply`, if it has one."""
    if config := study.config.apply:
        layout = layout_of(Inputs.of(study.dataset.data, study.dataset.layout))
        classes = study.target.classes if isinstance(study.target, ClassTarget) else None
        try:
            check_apply(config, layout, classes)
        except InputError as error:
            raise document.locate(error) from None


def _final_model(row: CVResult) -> Model:
    """A model that could not be saved is fitted again."""
    if row.refit.model:
        return Model.from_json(row.refit.model)
    study = row.study
    chosen = next(one for one in row.search.candidates if one.tuned == row.refit.tuned)
    training = PreparedSplit(study, study.final_rows, study.final_rows[:0]).training
    return training.fit(chosen.model.whole, study.config.seed, hold_out=True)
