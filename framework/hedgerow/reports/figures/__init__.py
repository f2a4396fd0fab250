"""The figures, in modules by subject. One that does not apply to the results yields nothing."""

from hedgerow.reports.comparison import Comparison
from hedgerow.reports.figures import classes, geometry, inputs, numbers, ranking, sweeps, trade
from hedgerow.reports.figures.focus import Focus
from hedgerow.reports.figures.sheet import Picture, house_style


def draw_figures(comparison: Comparison) -> list[Picture]:
    with house_style():
        pictures = [*ranking.draw(comparison), *sweeps.draw(comparison)]
        if focus := Focus.of(comparison):
            pictures += [p for kind in (classes, numbers, inputs) for p in kind.draw(focus)]
        return [*pictures, *trade.draw(comparison), *geometry.draw(comparison)]
