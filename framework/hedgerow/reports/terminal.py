"""The comparison in the terminal. Everything is `Text`, so that no name is read as markup."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from hedgerow.reports.comparison import Comparison
from hedgerow.reports.listings import Listing, learner_listings
from hedgerow.reports.tables import NOT_AVAILABLE, Cell, Line, lines_of, notes, units_of
from hedgerow.reports.units import Unit
from hedgerow.reports.verdict import overall_verdict, ranking_verdict

_GUTTER = 2
_MANY_ROWS = 12
_STYLES = {"better": "green", "worse": "red", "baseline": "bold", "added": "dim"}


@dataclass(frozen=True)
class _Column:
    header: str
    cells: list[Text]
    width: int


def print_comparison(comparison: Comparison, console: Console) -> None:
    for ranking in comparison.rankings:
        if ranking.title:
            console.print(Text(f"\n{ranking.title}", "bold underline"))
        lines, units = lines_of(ranking, comparison), units_of(ranking)
        _print_values(console, lines, units, len(ranking.constant.splits))
        _print_differences(console, [line for line in lines if line.differences], units)
        if len(comparison.rankings) > 1:
            own = ranking_verdict(ranking, comparison.names)
            console.print(Text(f"\n{own.model}\n{own.uncertainty}"))
        elif ranking.recommended:
            for listing in learner_listings([ranking.recommended], comparison.names):
                _print_listing(console, listing)
    console.print(Text("\n" + "\n".join(notes(comparison))))
    verdict = overall_verdict(comparison)
    console.line()
    for answer in (verdict.model, verdict.uncertainty):
        console.print(
            Text.assemble((answer.claim, "bold"), " " * bool(answer.detail), answer.detail)
        )
    for warning in verdict.warnings:
        console.print(Text(f"Warning: {warning}", "yellow"))
    console.line()


def _print_values(console: Console, lines: list[Line], units: list[Unit], n_splits: int) -> None:
    source = f"over {n_splits} splits" if n_splits > 1 else "from the examples of one split"
    hint = _shared_hint(units)
    console.print(Text(f"\nMean ± standard error, {source}{hint and f' ({hint})'}", "italic"))
    flags = _words("", [Text(line.flag, "yellow") for line in lines], limit=24)
    figures = _figures(units, [line.values for line in lines])
    _print(console, lines, figures, [flags] if flags.width else [])


def _print_differences(console: Console, paired: list[Line], units: list[Unit]) -> None:
    if not paired:
        return
    if shortened := len(paired) > _MANY_ROWS:
        best = {line.model: line for line in reversed(paired)}
        paired = [line for line in paired if line is best[line.model]]
    partners = [Text(line.against) for line in paired]
    same = len({line.against for line in paired}) == 1
    title = f"\nDifference from {paired[0].against if same else 'the baseline'}"
    console.print(Text(f"{title}, with its 95% interval", "italic"))
    figures = _figures(units, [line.differences for line in paired])
    known = [c for c in figures if any(cell.plain != NOT_AVAILABLE for cell in c.cells)]
    _print(console, paired, known or figures, [] if same else [_words("against", partners, 24)])
    if shortened:
        console.print(Text("These are each model's best. The report has every row.", "dim"))


def _print_listing(console: Console, listing: Listing) -> None:
    console.print(Text(f"\n{listing.title}", "italic"))
    table = _table()
    for index, header in enumerate(listing.headers):
        table.add_column(Text(header), overflow="fold", justify="right" if index else "left")
    for line in listing.lines[:_MANY_ROWS]:
        table.add_row(*map(Text, line))
    console.print(table)
    if len(listing.lines) > _MANY_ROWS:
        console.print(Text("The report has every row.", "dim"))


def _table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)


def _print(
    console: Console, lines: list[Line], figures: list[_Column], tail: list[_Column]
) -> None:
    """One table, or several with a share of the figures each: names fold, but no figure does."""
    spare = console.width - sum(column.width + _GUTTER for column in tail)
    names = [Text(line.name, _STYLES.get(line.role, "")) for line in lines]
    widest = max(column.width for column in figures) + _GUTTER
    head = _words("model", names, limit=max(10, min(spare - widest, console.width // 2)))
    for index, share in enumerate(_shares(figures, spare - head.width)):
        columns = [head, *share, *tail]
        width = sum(column.width + _GUTTER for column in columns) - _GUTTER
        table = _table()
        table.width = width
        for column in columns:
            table.add_column(
                Text(column.header),
                width=column.width,
                overflow="fold",
                justify="right" if any(column is figure for figure in share) else "left",
            )
        for cells in zip(*(column.cells for column in columns), strict=True):
            table.add_row(*cells)
        if index:
            console.line()
        console.print(table, width=width, crop=False)


def _shares(columns: list[_Column], room: int) -> Iterator[list[_Column]]:
    share: list[_Column] = []
    for column in columns:
        if share and sum(taken.width + _GUTTER for taken in [*share, column]) > room:
            yield share
            share = []
        share.append(column)
    yield share


def _words(header: str, cells: list[Text], limit: int) -> _Column:
    width = max(cell_len(header), *(cell.cell_len for cell in cells))
    return _Column(header, cells, min(width, limit))


def _shared_hint(units: list[Unit]) -> str:
    """What holds for every column is said once, above the table."""
    return units[0].hint if len({unit.hint for unit in units}) == 1 else ""


def _figures(units: list[Unit], rows: list[list[Cell]]) -> list[_Column]:
    hints = ["" if _shared_hint(units) else unit.hint for unit in units]
    return [
        _Column(
            f"{unit.quantity}\n{hint}".rstrip(),
            [Text(cell.text, _STYLES.get(cell.side, "")) for cell in cells],
            max(min(cell_len(unit.quantity), 24), len(hint), *(len(c.text) for c in cells)),
        )
        for unit, hint, cells in zip(units, hints, zip(*rows, strict=True), strict=True)
    ]
