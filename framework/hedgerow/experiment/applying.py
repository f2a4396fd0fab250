"""A config's `apply`: one row's model on a new table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from hedgerow.config.apply import Apply
from hedgerow.experiment.prepared import PreparedSplit
from hedgerow.experiment.results import CVResult
from hedgerow.models.model import Model
from hedgerow.predicting.apply import Application, apply_model
from hedgerow.workers import Workers


@dataclass(frozen=True, eq=False)
class Applied:
    """What the `row` has `found` in the new table. That is None without a row, or on an `error`."""

    config: Apply
    row: CVResult | None
    found: Application | None = None
    error: Exception | None = None

    @classmethod
    def of(
        cls, config: Apply, row: CVResult | None, folder: Path, workers: Workers, force: bool
    ) -> Self:
        if row is None:
            return cls(config, row)
        try:
            return cls(config, row, apply_model(_final_model(row), config, folder, workers, force))
        except Exception as error:  # A fault in the new table must not cost the run's results.
            return cls(config, row, error=error)


def _final_model(row: CVResult) -> Model:
    """A model that could not be saved is fitted again."""
    if row.refit.model:
        return Model.from_json(row.refit.model)
    study = row.study
    chosen = next(one for one in row.search.candidates if one.tuned == row.refit.tuned)
    training = PreparedSplit(study, study.final_rows, study.final_rows[:0]).training
    return training.fit(chosen.model.whole, study.config.seed, hold_out=True)
