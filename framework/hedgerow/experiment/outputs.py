"""The results as files for programs to read."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.config.grids import Point
from hedgerow.config.loading import FIT_COLUMNS
from hedgerow.config.reading import to_yaml
from hedgerow.experiment.held_out import CVPredictions
from hedgerow.experiment.results import Results
from hedgerow.files import csv_text


def result_files(results: Results) -> dict[str, str]:
    """The text of each file, by its path in the output folder."""
    tables = {
        "summary.csv": summary_table(results),
        "splits.csv": _splits_table(results),
        "classes.csv": _classes_table(results),
        "importance.csv": _importance_table(results),
        "effects.csv": _effects_table(results),
    }
    for row in results.rows:
        if row.held_out:
            tables[f"predictions/{row.stem}.csv"] = _predictions_table(row.held_out)
    return {
        **{name: csv_text(table) for name, table in tables.items() if len(table)},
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
        records.append(({"model": row.search.name}, row.swept, figures))
    return _table(records)


def _splits_table(results: Results) -> Any:
    return _table(
        (
            {"model": row.search.name},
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


def _predictions_table(held: CVPredictions) -> Any:
    ids, target = held.study.dataset.ids, held.target
    columns = {
        "split": held.splits,
        "id": held.rows if ids is None else np.asarray(ids)[held.rows],
        "truth": target.decode(target.values),
        **({"limit": held.limits} if held.limits.any() else {}),
        "label" if target.kind == "classes" else "value": target.decode(held.predicted),
    }
    for prefix, by_class in [("p", held.probabilities), ("score", held.scores)]:
        if by_class is not None:
            labels = target.decode(np.arange(by_class.shape[1]))
            columns |= {f"{prefix}_{label}": by_class[:, k] for k, label in enumerate(labels)}
    if held.intervals is not None:
        columns["lower"], columns["upper"] = held.interval.T
    return pd.DataFrame(columns)


def _classes_table(results: Results) -> Any:
    return _table(
        ({"model": row.search.name} | figures, row.swept, {})
        for row in results.rows
        for figures in (row.held_out.by_class() if row.held_out else [])
    )


def _importance_table(results: Results) -> Any:
    return _table(
        ({"feature": name, "importance": one.mean, "importance_se": one.se}, row.study.swept, {})
        for row, importance in results.importances.items()
        for name, one in importance.features.items()
    )


def _effects_table(results: Results) -> Any:
    return _table(
        ({"model": row.search.name}, row.swept, effect)
        for row in results.rows
        for effect in (row.effects.to_dict("records") if row.refit.effects else [])
    )


def _table(records: Iterable[tuple[dict[str, Any], Point, dict[str, Any]]]) -> Any:
    """Each record is its leading columns, its swept or tuned values, and its other columns."""
    first, points, last = list(zip(*records, strict=True)) or [(), (), ()]
    varied = pd.DataFrame([{k: cell(v) for k, v in one.items()} for one in points], dtype=object)
    return pd.concat([pd.DataFrame(first), varied, pd.DataFrame(last)], axis=1)
