"""The rows whose held-out predictions are drawn."""

from dataclasses import dataclass
from typing import Any

from hedgerow.experiment.held_out import CVPredictions
from hedgerow.reports.comparison import Comparison, Ranking
from hedgerow.reports.figures.selection import colours
from hedgerow.reports.figures.sheet import Legend

_MAX_MODELS = 5


@dataclass(frozen=True, eq=False)
class Series:
    """A row's predictions, with the name and the line style that it has in every figure."""

    name: str
    style: dict[str, Any]
    held_out: CVPredictions


def leading_series(comparison: Comparison, ranking: Ranking) -> list[Series]:
    """The best row, the best rows of the other leading models, and a twin that the run added."""
    best, colour_of, series = ranking.recommendation.best, colours(comparison), []
    assert best
    others = [row for row in ranking.best_rows if row.search.name != best.search.name]
    rows = [best, *(row for row in others if row.status == "solved")][:_MAX_MODELS]
    for row in [*rows, *ranking.added_twins]:
        dashes = "--" if row.search.role == "twin" else "-"
        style = {"color": colour_of[row.search.name], "linestyle": dashes}
        if row.held_out:
            series.append(Series(comparison.names.row(row), style, row.held_out))
    return series


def legend_of(series: list[Series]) -> Legend:
    return {one.name: one.style for one in series}
