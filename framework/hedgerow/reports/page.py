"""`report.html`, which needs no other file and no network, and the figures beside it."""

import base64
from importlib.metadata import version
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from hedgerow.reports.comparison import Comparison
from hedgerow.reports.figures import draw_figures
from hedgerow.reports.tables import lines_of, notes
from hedgerow.reports.verdict import ranking_verdict, verdict


def report_files(comparison: Comparison) -> dict[str, str | bytes]:
    """The page and each figure, by its path in the output folder."""
    results, pictures = comparison.results, draw_figures(comparison)
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    template = files("hedgerow.reports").joinpath("page.html.jinja").read_text("utf-8")
    page = environment.from_string(template).render(
        experiment=results.experiment,
        measures=results.measures,
        verdict=verdict(comparison),
        rankings=[
            (ranking, lines_of(ranking, comparison), ranking_verdict(ranking, comparison.names))
            for ranking in comparison.rankings
        ],
        notes=notes(comparison),
        data_notes=dict.fromkeys(note for study in results.constants for note in study.notes),
        pictures=pictures,
        version=version("hedgerow"),
    )
    return {"report.html": page, **{f"figures/{p.name}.png": p.png for p in pictures}}
