"""The results as files for programs to read."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from hedgerow.config.grids import Point
from hedgerow.config.loading import FIT_COLUMNS
from hedgerow.config.reading import to_yaml
from hedgerow.experiment.held_out import COVERAGES
from hedgerow.experiment.results import CVResult, Results
from hedgerow.files import csv_text


def result_files(results: Results) -> dict[str, str]:
    """The text of each file, by its path in the output folder."""
    tables = {
        "summary.csv": summary_table(results),
        "splits.csv": _splits_table(results),
        "classes.csv": _classes_table(results),
        "importance.csv": _importance_table(results),
        **{f"predictions/{row.stem}.csv": _predictions_table(row) for row in results.rows},
    }
    return {
        **{name: csv_text(table) for name, table in tables.items() if table is not None},
        "config.yaml": results.experiment.resolved,
        **{r.model_file: r.refit.model for r in results.rows if r.model_file and r.refit.model},
    }


def cell(value: Any) -> Any:
    """A swept or tuned value for a table: numbers and text as they are, the rest as YAML."""
    plain = isinstance(value, int | float | str) and not isinstance(value, bool)
    return value if plain else to_yaml(value, inline=True)


def summary_table(results: Results) -> Any:
    """A DataFrame with a row per model and sweep point."""
    records = []
    for row in results.rows:
        figures: dict[str, Any] = {}
        for measure in results.measures:
            estimate = row.estimate(measure)
            figures |= {measure: estimate.mean, f"{measure}_se": estimate.se}
        figures |= {
            "status": row.status,
            "collapsed": row.count("collapsed") / len(row.splits),
            "model_file": row.model_file,
            "note": row.worst.note,
        }
        records.append((row.search.name, row.swept, figures))
    return _table(records)


def _splits_table(results: Results) -> Any:
    return _table(
        (
            row.search.name,
            row.swept | fit.tuned,
            {
                "split": split,
                **{measure: fit.measures.get(measure) for measure in results.measures},
                **{key: getattr(fit, key) for key in FIT_COLUMNS},
            },
        )
        for row in results.rows
        for split, fit in enumerate(row.splits)
    )


def _predictions_table(row: CVResult) -> Any:
    import pandas as pd

    if (held := row.held_out) is None:
        return None
    ids, target = row.study.dataset.ids, held.target
    columns = {
        "split": held.splits,
        "id": held.rows if ids is None else np.asarray(ids)[held.rows],
        "truth": target.decode(target.values),
        "label" if held.confusion else "value": target.decode(held.predicted),
    }
    for prefix, by_class in [("p", held.probabilities), ("score", held.scores)]:
        if by_class is not None:
            labels = target.decode(np.arange(by_class.shape[1]))
            columns |= {f"{prefix}_{label}": by_class[:, k] for k, label in enumerate(labels)}
    if held.intervals is not None:
        columns["lower"], columns["upper"] = held.intervals[:, COVERAGES.index(0.9)].T
    return pd.DataFrame(columns)


def _classes_table(results: Results) -> Any:
    records = []
    for row in results.rows:
        if found := row.held_out and row.held_out.confusion:
            figures = zip(found.classes, found.counts, found.precision, found.recall, strict=True)
            records += [(row.swept, (row.search.name, *own)) for own in figures]
    return _swept_last(("model", "class", "count", "precision", "recall"), records)


def _importance_table(results: Results) -> Any:
    records = [
        (row.study.swept, (feature, estimate.mean, estimate.se))
        for row, importance in results.importances.items()
        for feature, estimate in importance.features.items()
    ]
    return _swept_last(("feature", "importance", "importance_se"), records)


def _swept_last(columns: Sequence[str], records: Sequence[tuple[Point, tuple[Any, ...]]]) -> Any:
    """The columns, and then every varied key. None if there are no records."""
    import pandas as pd

    if not records:
        return None
    points, figures = zip(*records, strict=True)
    return pd.concat([pd.DataFrame(figures, columns=columns), _varied(points)], axis=1)


def _varied(points: Iterable[Point]) -> Any:
    import pandas as pd

    return pd.DataFrame([{k: cell(v) for k, v in point.items()} for point in points], dtype=object)


def _table(records: Iterable[tuple[str, Point, dict[str, Any]]]) -> Any:
    """The model, then every varied key, then the rest."""
    import pandas as pd

    models, points, figures = zip(*records, strict=True)
    parts = [pd.DataFrame({"model": models}), _varied(points), pd.DataFrame(figures)]
    return pd.concat(parts, axis=1)
