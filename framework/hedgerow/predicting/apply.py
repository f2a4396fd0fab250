"""A config's `apply`: all that the commands do with a new table, in one pass over it."""

from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from hedgerow.config.apply import Apply
from hedgerow.errors import InputError, under
from hedgerow.files import csv_text, is_replaceable
from hedgerow.models.layouts import layout_of
from hedgerow.models.model import Model
from hedgerow.predicting.adapt import adapted
from hedgerow.predicting.estimate import MatchedSample, TableEstimates
from hedgerow.predicting.jobs import Count, Predict
from hedgerow.predicting.predict import predict_table
from hedgerow.predicting.sample import is_unlabelled, sample_table
from hedgerow.predicting.table import PARQUET_SUFFIXES, NewTable
from hedgerow.tables import Layout
from hedgerow.workers import Workers

FOLDER = "new_table"
_SAMPLE_SIZE = 100


@dataclass(frozen=True, eq=False)
class Application(TableEstimates):
    """What a model found in a new table.

    Attributes
    ----------
    adapted : the model as the labels corrected it. If there is one, it made the `predictions`.
    """

    config: Apply
    adapted: Model | None
    predictions: Path

    def files(self) -> dict[str, str]:
        """The text of each result but the predictions, by its path in the run's folder."""
        features = self.comparison.features.rename_axis("feature").reset_index()
        files = {"estimates.csv": csv_text(self.estimates), "comparison.csv": csv_text(features)}
        if self.by_group is not None:
            files["estimates_by_group.csv"] = csv_text(self.by_group)
        if self.adapted and self.adapted.learner.saves:
            files["adapted.json"] = self.adapted.to_json()
        return {f"{FOLDER}/{name}": text for name, text in files.items()}


def check_apply(config: Apply, layout: Layout, classes: Any) -> None:
    """Find, before any fit, what would stop a model of these columns and classes."""
    with under("apply"):
        if config.bins and classes is not None:
            raise InputError("The target is classes, and bins are for a number.", ("bins",))
        table = _opened(config, layout)
        with under("path"), closing(table.blocks(table.files[0], by=config.by)) as blocks:
            next(blocks)
        _sample(config, table, classes)


def apply_model(
    model: Model, config: Apply, folder: Path, workers: Workers, force: bool = False
) -> Application:
    """Write the predictions and, if the table needs labels and has none, a sample to label.

    The estimates come from `model` itself, so that no label is used twice in them.
    """
    with under("apply"):
        table = _opened(config, layout_of(model.inputs))
        sample = _sample(config, table, model.classes_)
    better = adapted(model, sample.examples, sample.file.labels) if sample else None
    options = {"coverage": config.coverage} if model.classes_ is None else {}
    predictor = Predict(model=better or model, options=options)
    job = Count(model=model, by=config.by, bins=config.bins, predictor=predictor)
    suffix = ".parquet" if table.path.suffix.lower() in PARQUET_SUFFIXES else ".csv"
    out = folder / FOLDER / f"predictions{'' if table.is_folder else suffix}"
    inputs = [config.labels] if config.labels else []
    summary = predict_table(table, job, out, workers, inputs=inputs, force=force)
    found = TableEstimates.of(model, summary, sample, config.coverage)
    to_label = out.with_name("to_label.csv")
    needs_labels = not sample and found.comparison.verdict == "different"
    if needs_labels and is_replaceable(to_label, partial(is_unlabelled, table)):
        sample_table(table, model, min(_SAMPLE_SIZE, summary.rows), 0, to_label, workers)
    return Application(**vars(found), config=config, adapted=better, predictions=out)


def _opened(config: Apply, layout: Layout) -> NewTable:
    with under("path"):
        return NewTable.at(config.path, layout, config.read)


def _sample(config: Apply, table: NewTable, classes: Any) -> MatchedSample | None:
    with under("labels"):
        return MatchedSample.of(config.labels, table, classes, config.by) if config.labels else None
