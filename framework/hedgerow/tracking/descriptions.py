"""The runs' descriptions, in Markdown: what the report says, in its words and its tables."""

from collections.abc import Iterable

from hedgerow.experiment.results import CVResult
from hedgerow.reports.comparison import Comparison, Ranking
from hedgerow.reports.effects import effect_listings, effect_notes
from hedgerow.reports.new_table import estimate_listings, table_notes
from hedgerow.reports.tables import Cell, Listing, cause, flag, notes
from hedgerow.reports.verdict import verdict
from hedgerow.tracking.keys import markdown


def of_parent(comparison: Comparison) -> str:
    """The verdict and the data's warnings come first, since a long description is folded."""
    parts: list[str | Listing] = [*verdict(comparison).splitlines()]
    parts += [f"Warning: {warning}" for warning in comparison.data_warnings]
    if (applied := comparison.new_table) and applied.found and applied.row:
        parts += [*estimate_listings(applied.found, applied.row), *table_notes(applied.found)]
    parts += _effects(comparison.rows_with_effects[:1], comparison)
    return _joined([*parts, *comparison.data_notes, *notes(comparison)[:-1]])


def of_child(row: CVResult, ranking: Ranking, comparison: Comparison) -> str:
    parts: list[str | Listing] = [cause(row)] if flag(row) else []
    parts += ["This is the recommended model."] if row is ranking.recommended else []
    return _joined(parts + _effects([row] if row.refit.effects else [], comparison))


def _effects(rows: list[CVResult], comparison: Comparison) -> list[str | Listing]:
    return [*effect_listings(rows, comparison.names), *effect_notes(rows)]


def _joined(parts: Iterable[str | Listing]) -> str:
    return "\n\n".join(markdown(part) if isinstance(part, str) else _table(part) for part in parts)


def _table(listing: Listing) -> str:
    header, *lines = map(_line, [listing.headers, *listing.lines])
    rule = "|:---" * len(listing.headers) + "|"
    return "\n".join([f"**{markdown(listing.title)}**", "", header, rule, *lines])


def _line(cells: list[Cell]) -> str:
    texts = (markdown(f"{cell.text} {cell.aside}".strip()) for cell in cells)
    return f"| {' &emsp;| '.join(texts)} |"  # MLflow leaves no space between columns.
