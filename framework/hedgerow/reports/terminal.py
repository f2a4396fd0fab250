"""The comparison in the terminal. Everything is `Text`, so that no name is read as markup."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from hedgerow.reports.comparison import Comparison
from hedgerow.reports.names import printable
from hedgerow.reports.tables import Cell, Line, lines_of, notes
from hedgerow.reports.verdict import verdict

_GUTTER = 2
_MANY_ROWS = 12
_STYLES = {"better": "green", "worse": "red", "baseline": "bold", "floor": "dim"}


@dataclass(frozen=True)
class _Column:
    header: str
    cells: list[Text]
    width: int


def print_comparison(comparison: Comparison, console: Console) -> None:
    measures = [printable(measure) for measure in comparison.results.measures]
    for ranking in comparison.rankings:
        lines, count = lines_of(ranking, comparison), len(ranking.constant.splits)
        if ranking.title:
            console.print(Text(f"\n{ranking.title}", "bold underline"))
        spread = f"± standard error, over {count} splits" if count > 1 else "on a single split"
        console.print(Text(f"\nError in % {spread}", "italic"))
        flags = _words("", [Text(line.flag, "yellow") for line in lines], limit=24)
        figures = _figures(measures, [line.errors for line in lines])
        _print(console, lines, figures, [flags] if flags.width else [])

        if paired := [line for line in lines if line.differences]:
            if shortened := len(paired) > _MANY_ROWS:
                best = {line.model: line for line in reversed(paired)}
                paired = [line for line in paired if line is best[line.model]]
            partners = [Text(line.against) for line in paired]
            same = len({line.against for line in paired}) == 1
            interval = ", with its 95% interval" if count > 1 else ""
            title = f"\nDifference from {paired[0].against if same else 'the baseline'} in points"
            console.print(Text(f"{title}{interval}; below 0 is better", "italic"))
            figures = _figures(measures, [line.differences for line in paired])
            _print(console, paired, figures, [] if same else [_words("against", partners, 24)])
            if shortened:
                console.print(Text("These are each model's best. The report has every row.", "dim"))
    console.print(Text("\n" + "\n".join(notes(comparison))))
    console.print(Text(f"\n{verdict(comparison)}\n", "bold"))


def _print(
    console: Console, lines: list[Line], figures: list[_Column], tail: list[_Column]
) -> None:
    """One table, or several with a share of the figures each: names fold, but no figure does."""
    spare = console.width - sum(column.width + _GUTTER for column in tail)
    names = [Text(line.name, _STYLES.get(line.role, "")) for line in lines]
    widest = max(column.width for column in figures) + _GUTTER
    head = _words("model", names, limit=max(8, min(spare - widest, console.width // 2)))
    for index, share in enumerate(_shares(figures, spare - head.width)):
        columns = [head, *share, *tail]
        width = sum(column.width + _GUTTER for column in columns) - _GUTTER
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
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


def _figures(headers: Sequence[str], rows: list[list[Cell]]) -> list[_Column]:
    return [
        _Column(
            header,
            [Text(cell.text, _STYLES.get(cell.side, "")) for cell in cells],
            max(min(cell_len(header), 24), *(len(cell.text) for cell in cells)),
        )
        for header, cells in zip(headers, zip(*rows, strict=True), strict=True)
    ]
