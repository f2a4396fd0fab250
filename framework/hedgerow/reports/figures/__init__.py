"""The figures, a module each. One that does not apply to the results yields nothing."""

from hedgerow.reports.comparison import Comparison
from hedgerow.reports.figures import geometry, ranking, sweeps, trade
from hedgerow.reports.figures.sheet import Picture, house_style


def draw_figures(comparison: Comparison) -> list[Picture]:
    with house_style():
        kinds = (ranking, sweeps, trade, geometry)
        return [picture for kind in kinds for picture in kind.draw(comparison)]
