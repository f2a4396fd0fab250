"""The rows whose held-out predictions are drawn."""

from dataclasses import dataclass
from typing import Any, Self

from hedgerow.experiment.held_out import HeldOut
from hedgerow.experiment.importance import Importance
from hedgerow.experiment.results import CVResult
from hedgerow.experiment.study import Study
from hedgerow.reports.comparison import Comparison
from hedgerow.reports.figures.selection import best_rows, colours
from hedgerow.reports.figures.sheet import Legend

_MAX_MODELS = 5


@dataclass(frozen=True, eq=False)
class Series:
    """A row's predictions, with the name and the line style that it has in every figure."""

    name: str
    style: dict[str, Any]
    held_out: HeldOut


@dataclass(frozen=True, eq=False)
class Focus:
    """The first setting that has a recommended row.

    Attributes
    ----------
    series : that row, the best rows of the other leading models, and a twin that the run added.
    where : a sentence that names the setting, if there are several.
    """

    study: Study
    series: list[Series]
    importance: Importance | None
    where: str

    @classmethod
    def of(cls, comparison: Comparison) -> Self | None:
        ranking = next((ranking for ranking in comparison.rankings if ranking.recommended), None)
        if not (ranking and (best := ranking.recommended) and best.held_out):
            return None
        others = [row for row in best_rows(ranking) if row.search.name != best.search.name]
        rows = [best, *(row for row in others if row.status == "solved")][:_MAX_MODELS]
        colour_of = colours(comparison)

        def style(row: CVResult) -> dict[str, Any]:
            dashes = "--" if row.search.role == "twin" else "-"
            return {"color": colour_of[row.search.name], "linestyle": dashes}

        series = [
            Series(comparison.names.row(row), style(row), row.held_out)
            for row in [*rows, *ranking.added_twins]
            if row.held_out
        ]
        where = f" The setting is {ranking.title}." if len(comparison.rankings) > 1 else ""
        return cls(best.study, series, comparison.results.importances.get(best), where)

    @property
    def best(self) -> Series:
        return self.series[0]


def legend_of(series: list[Series]) -> Legend:
    return {one.name: one.style for one in series}
