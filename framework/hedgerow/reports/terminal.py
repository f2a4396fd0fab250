"""The comparison in the terminal. Everything is `Text`, so that no name is read as markup."""

from collections.abc import Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from hedgerow.reports.comparison import Comparison
from hedgerow.reports.effects import effect_listings, effect_notes
from hedgerow.reports.new_table import estimate_listings, table_notes
from hedgerow.reports.tables import Listing, learner_listings, measure_listings, notes
from hedgerow.reports.verdict import overall_verdict, ranking_verdict

_GUTTER, _MAX_LINES, _MAX_WIDTH = 2, 12, 24
_STYLES = {"better": "green", "worse": "red", "baseline": "bold", "added": "dim"}


def print_comparison(comparison: Comparison, console: Console) -> None:
    names, is_swept = comparison.names, len(comparison.rankings) > 1
    for ranking in comparison.rankings:
        if ranking.title:
            console.print(Text(f"\n{ranking.title}", "bold underline"))
        values, *others = measure_listings(ranking, names)
        _print(console, values)
        if ranking.recommended and not is_swept:
            others += learner_listings([ranking.recommended], names)
        for listing in others:
            _print_head(console, listing)
        if is_swept:
            own = ranking_verdict(ranking, names)
            console.print(Text(f"\n{own.model}\n{own.uncertainty}"))
    with_effects = [] if is_swept else comparison.rows_with_effects
    for listing in effect_listings(with_effects, names):
        _print_head(console, listing)
    if (applied := comparison.new_table) and applied.row and applied.found:
        _print_head(console, next(estimate_listings(applied.found, applied.row)))
    remarks = [*effect_notes(with_effects), *notes(comparison)]
    remarks += table_notes(applied.found) if applied and applied.found else []
    console.print(Text("\n" + "\n".join(remarks) + "\n"))
    verdict = overall_verdict(comparison)
    for answer in verdict.answers:
        console.print(Text.assemble((answer.claim, "bold"), f" {answer.detail}".rstrip()))
    for warning in verdict.warnings:
        console.print(Text(f"Warning: {warning}", "yellow"))
    console.line()


def _print_head(console: Console, listing: Listing) -> None:
    """The first lines, without the columns of sentences."""
    kept = [i for i, cell in enumerate(listing.headers) if cell.style != "words"]
    headers, *lines = ([line[i] for i in kept] for line in [listing.headers, *listing.lines])
    _print(console, Listing(listing.title, headers, lines[:_MAX_LINES]))
    if len(lines) > _MAX_LINES:
        console.print(Text("The report has every row.", "dim"))


def _print(console: Console, listing: Listing) -> None:
    """One table, or several with a share of the figures each: names fold, but no figure does."""
    console.print(Text(f"\n{listing.title}", "italic"))
    headers = [f"{header.text}\n{header.aside}".strip() for header in listing.headers] + [""]
    lines = [
        [*(Text(c.text, _STYLES.get(c.style, "")) for c in line), Text(line[0].aside, "yellow")]
        for line in listing.lines
    ]
    widths = [min(max(map(cell_len, header.split("\n"))), _MAX_WIDTH) for header in headers]
    for line in lines:
        widths = [max(width, cell.cell_len) for width, cell in zip(widths, line, strict=True)]
    last = len(headers) - 1
    widths[last] = min(widths[last], _MAX_WIDTH)
    flags = [last] if widths[last] else []
    room = console.width - (widths[last] + _GUTTER) * len(flags)
    beside_widest = room - max(widths[1:last], default=0) - _GUTTER
    widths[0] = min(widths[0], max(10, min(beside_widest, console.width // 2)))
    for number, share in enumerate(_shares(widths, room - widths[0])):
        shown = [0, *share, *flags]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
        table.width = sum(widths[index] + _GUTTER for index in shown) - _GUTTER
        for index in shown:
            table.add_column(Text(headers[index]), width=widths[index], overflow="fold")
            table.columns[-1].justify = "right" if index in share else "left"
        for line in (line for line in lines if any(line[index] for index in share) or not number):
            table.add_row(*(line[index] for index in shown))
        console.line(int(number > 0))
        console.print(table, width=table.width, crop=False)


def _shares(widths: list[int], room: int) -> Iterator[list[int]]:
    """The columns between the first and the last, in runs that each fit the room."""
    share: list[int] = []
    for index in range(1, len(widths) - 1):
        if share and sum(widths[taken] + _GUTTER for taken in [*share, index]) > room:
            yield share
            share = []
        share.append(index)
    yield share
