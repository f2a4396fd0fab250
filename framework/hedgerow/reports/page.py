"""`report.html`, which needs no other file and no network, and the files beside it."""

import base64
from importlib.metadata import version
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from hedgerow.reports.comparison import Comparison
from hedgerow.reports.figures import draw_figures
from hedgerow.reports.tables import class_listings, learner_listings, measure_listings, notes
from hedgerow.reports.verdict import overall_verdict, ranking_verdict
from hedgerow.reports.verdict_file import verdict_json


def report_files(comparison: Comparison) -> dict[str, str | bytes]:
    """The page, the verdict and each figure, by its path in the output folder."""
    results, names, pictures = comparison.results, comparison.names, draw_figures(comparison)
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    template = files("hedgerow.reports").joinpath("page.html.jinja").read_text("utf-8")
    settings = [
        {
            "ranking": ranking,
            "verdict": ranking_verdict(ranking, names),
            "measures": measure_listings(ranking, names),
            "listings": [
                *class_listings(ranking.recommended, names),
                *learner_listings(ranking.best_rows, names),
            ],
        }
        for ranking in comparison.rankings
    ]
    page = environment.from_string(template).render(
        experiment=results.experiment,
        verdict=overall_verdict(comparison),
        settings=settings,
        notes=notes(comparison),
        data_notes=dict.fromkeys(note for study in results.constants for note in study.notes),
        pictures=pictures,
        version=version("hedgerow"),
    )
    return {
        "report.html": page,
        "verdict.json": verdict_json(comparison),
        **{f"figures/{picture.name}.png": picture.png for picture in pictures},
        **{f"figures/{picture.name}.svg": picture.svg for picture in pictures},
    }
