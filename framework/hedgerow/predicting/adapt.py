"""Correcting a model with a file of labelled rows."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from hedgerow.data.uncertain import UncertainData
from hedgerow.models.layouts import layout_of
from hedgerow.models.model import Model
from hedgerow.predicting import tickets
from hedgerow.predicting.labels import LabelsFile, truth_column
from hedgerow.predicting.table import examples_in
from hedgerow.tables import read_labelled, read_records
from hedgerow.tables.names import NameIndex


def adapt_to_file(model: Model, path: Path, settings: Mapping[str, Any]) -> tuple[Model, int]:
    """The corrected model, and the number of labels. The file is a sample, or any other table."""
    layout, classes = layout_of(model.inputs), model.classes_
    if tickets.COLUMN not in NameIndex(read_records(path, layout, settings, [0])):
        known = None if classes is None else list(classes)
        read = read_labelled(path, layout, settings, known, truth_column(layout))
        better = model.adapt(read.data, read.truth, y_limits=read.limits)
        return better, int(pd.notna(read.truth).sum())
    file = LabelsFile.read(path, layout, classes, settings)
    # A spreadsheet may have rounded two long ids to one.
    cells = file.cells.assign(**{layout.key: file.cells.index} if layout.key else {})
    examples = examples_in(cells, layout, settings)[0]
    return adapted(model, examples, file.labels), int(file.labels["truth"].count())


def adapted(model: Model, examples: UncertainData, labels: Any) -> Model:
    return model.adapt(examples, labels["truth"], y_limits=labels["limit"], chance=labels["chance"])


def is_adapted(path: Path) -> bool:
    return bool(Model.load(path).training.corrections)
