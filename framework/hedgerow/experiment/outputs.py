"""The results as files for programs to read."""

from collections.abc import Iterable
from typing import Any

from hedgerow.config.grids import Point
from hedgerow.config.loading import FIT_COLUMNS
from hedgerow.config.reading import to_yaml
from hedgerow.experiment.results import Results
from hedgerow.files import csv_text


def result_files(results: Results) -> dict[str, str]:
    """The text of each file, by its path in the output folder."""
    return {
        "summary.csv": csv_text(summary_table(results)),
        "splits.csv": csv_text(_splits_table(results)),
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


def _table(records: Iterable[tuple[str, Point, dict[str, Any]]]) -> Any:
    """The model, then every varied key, then the rest."""
    import pandas as pd

    models, points, figures = zip(*records, strict=True)
    varied = pd.DataFrame(
        [{k: cell(v) for k, v in point.items()} for point in points], dtype=object
    )
    parts = [pd.DataFrame({"model": models}), varied, pd.DataFrame(figures)]
    return pd.concat(parts, axis=1)
