"""The figures, in modules by subject. One that does not apply to the results yields nothing."""

from collections.abc import Iterator
from dataclasses import replace

from hedgerow.reports.comparison import Comparison
from hedgerow.reports.figures import (
    classes,
    effects,
    geometry,
    inputs,
    new_table,
    numbers,
    ranking,
    sweeps,
    trade,
)
from hedgerow.reports.figures.focus import leading_series
from hedgerow.reports.figures.sheet import Picture, house_style


def draw_figures(comparison: Comparison) -> list[Picture]:
    with house_style():
        kinds = (ranking.draw, sweeps.draw, _held_out, trade.draw, geometry.draw)
        return [
            *(picture for draw in kinds for picture in draw(comparison)),
            *(replace(picture, section="effects") for picture in effects.draw(comparison)),
            *(replace(picture, section="new_table") for picture in new_table.draw(comparison)),
        ]


def _held_out(comparison: Comparison) -> Iterator[Picture]:
    setting = comparison.leading
    best = setting.recommendation.best
    if not (best and (series := leading_series(comparison, setting))):
        return
    by_kind = classes if setting.study.target.kind == "classes" else numbers
    importance = comparison.results.importances.get(best)
    where = f" The setting is {setting.title}." * (len(comparison.rankings) > 1)
    for picture in [*by_kind.draw(series), *inputs.draw(series, importance)]:
        yield replace(picture, caption=picture.caption + where)
