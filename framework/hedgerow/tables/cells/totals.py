"""Leaving out the rows of totals and means with which a spreadsheet often ends."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import pyarrow as pa
import pyarrow.compute as pc

from hedgerow.tables.cells.table import Batch, RawTable
from hedgerow.tables.names import listed

_MOST_ROWS = 6
_SURE = (
    r"((grand|overall|column|county|state|national) |sub-?)?totals?( (of |for )?all\b.*)?"
    r"|sum|(mean|average|avg)( ?(±|\+/-) ?s[de]m?)?"
    r"|all (samples|sites|patients|subjects|counties|states|tracts|areas|regions)"
    r"|summe|(ins)?gesamt|mittelwert|totale|totaal|moyenne|promedio"
)
#: These could be names too, so they count only below one of the others.
_FURTHER = r"overall|all|median|sd|se|sem|std|st\.? ?dev|min(imum)?|max(imum)?|n|count"
_FOOTNOTE = r"(sources?|notes?) ?:.*|[*†].*"
_END = r"\s*(:|\(.*\))?"


def without_totals(table: RawTable) -> RawTable:
    """The table without its last rows, if their first cell or a used one says Total or the like."""
    notes, summaries = list(table.notes), list[str]()

    def batches(positions: Sequence[int]) -> Iterator[Batch]:
        parts = table.batches([*positions, *([] if 0 in positions else [0])])
        for batch, following in pairwise(chain(parts, [None])):
            assert batch
            if following is None and not summaries:
                summaries.extend(next(filter(None, map(_totals, batch.arrays)), []))
                if summaries:
                    names = listed(map(repr, summaries))
                    notes.append(f"Left out the last rows, which sum up the others: {names}.")
            end = len(batch.places) - (0 if following else len(summaries))
            yield Batch(batch.places[:end], [own[:end] for own in batch.arrays[: len(positions)]])

    return replace(table, batches=batches, notes=notes)


def _totals(column: pa.Array) -> list[str]:
    """The names of the summaries that end a column. A word that is also above them is a value."""
    last = [str(cell).strip() for cell in column[-_MOST_ROWS:].to_pylist()]
    for start, first in enumerate(last):
        if re.fullmatch(f"({_SURE}){_END}", first, re.IGNORECASE):
            names = last[start:]
            above = pc.utf8_trim_whitespace(pc.cast(column[: -len(names)], pa.string()))
            recurs = pc.any(pc.is_in(above, pa.array(names))).as_py() or first in names[1:]
            pattern = re.compile(f"({_SURE}|{_FURTHER}){_END}|{_FOOTNOTE}", re.IGNORECASE)
            return names if all(map(pattern.fullmatch, names)) and not recurs else []
    return []
