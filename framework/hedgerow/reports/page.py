"""`report.html`, which needs no other file and no network, and the files beside it."""

import base64
import re
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from hedgerow.experiment.applying import Applied
from hedgerow.reports import new_table, tables
from hedgerow.reports.comparison import Comparison, Ranking
from hedgerow.reports.effects import effect_listings, effect_notes
from hedgerow.reports.figures import draw_figures
from hedgerow.reports.names import RowNames
from hedgerow.reports.terms import terms_in
from hedgerow.reports.verdict import overall_verdict, ranking_verdict
from hedgerow.reports.verdict_file import verdict_json


def report_files(comparison: Comparison) -> dict[str, str | bytes]:
    """The page, the verdict and each figure, by its path in the output folder."""
    pictures = draw_figures(comparison)
    content = {
        "verdict": overall_verdict(comparison),
        "settings": [_setting(ranking, comparison.names) for ranking in comparison.rankings],
        "notes": tables.notes(comparison),
        "effects": list(effect_listings(comparison.rows_with_effects, comparison.names)),
        "effect_notes": effect_notes(comparison.rows_with_effects),
        "new_table": _new_table(comparison.new_table),
    }
    page = _TEMPLATES.get_template("page.html.jinja").render(
        **content,
        comparison=comparison,
        pictures=pictures,
        terms=terms_in(str([content, pictures]), comparison.rankings[0].study),
        version=version("hedgerow"),
    )
    return {
        "report.html": page,
        "verdict.json": verdict_json(comparison),
        **{f"figures/{picture.name}.png": picture.png for picture in pictures},
        **{f"figures/{picture.name}.svg": picture.svg for picture in pictures},
    }


def _setting(ranking: Ranking, names: RowNames) -> dict[str, Any]:
    return {
        "title": ranking.title,
        "size": ranking.study.describe(),
        "verdict": ranking_verdict(ranking, names),
        "measures": list(tables.measure_listings(ranking, names)),
        "listings": [
            *tables.class_listings(ranking.recommendation.best, names),
            *tables.interval_listings(ranking, names),
            *tables.learner_listings(ranking.best_rows, names),
        ],
    }


def _new_table(applied: Applied | None) -> dict[str, Any] | None:
    if not (applied and applied.row and (found := applied.found)):
        return None
    return {
        "notes": new_table.table_notes(found),
        "features": new_table.feature_listing(found),
        "estimates": list(new_table.estimate_listings(found, applied.row)),
    }


_TEMPLATES = Environment(
    loader=PackageLoader("hedgerow.reports", "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["base64"] = lambda content: base64.b64encode(content).decode()
_TEMPLATES.filters["split_at_backticks"] = re.compile(r"`([^`]+)`").split
