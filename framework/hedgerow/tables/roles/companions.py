"""Finding the columns that say what a value is: its markers, detection limits and units."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from hedgerow.tables.cells.grammar import MISSING, Markers
from hedgerow.tables.cells.numbers import look_numeric
from hedgerow.tables.cells.parsing import Cells, read_cells
from hedgerow.tables.cells.table import RawTable
from hedgerow.tables.cells.units import is_unit
from hedgerow.tables.names import plain
from hedgerow.tables.roles.spellings import named_companions

_MOST_TEXTS = 100
#: Other names, such as code or flag, are taken for markers only on the evidence of the cells.
_SURE_NAME = re.compile("qual|remark|rmk|cens", re.IGNORECASE)
YES, NO = ["1", "true", "yes", "y"], ["0", "false", "no", "n"]


class Companion(NamedTuple):
    """A column that has the `role` for the values in `mean`.

    `said` has its different cells. `codes` is for markers that are only yes and no:
    those of the two that mean a non-detect.
    """

    mean: str
    role: str
    column: str
    said: set[str]
    codes: list[str] | None = None


def find_companions(
    table: RawTable, means: Collection[str], candidates: Collection[str]
) -> list[Companion]:
    """Those of the candidates whose names and cells make them companions of these values."""
    found, named = dict[tuple[str, str], Companion](), list(_named(table, means, candidates))
    if not named:
        return []
    said: dict[str, set[str]] = {column: set() for _, _, column, _ in named}
    for cells in read_cells(table, [], list(said)):
        open_ones = [name for name in said if cells.is_flat(name) and len(said[name]) < _MOST_TEXTS]
        for column in open_ones:
            said[column].update(map(plain, cells.coded(column)[1][:_MOST_TEXTS]))
        if all(len(said[column]) >= _MOST_TEXTS for column in open_ones):
            break
    for mean, kind, column, is_bare in named:
        filled = {text for text in said[column] if text.lower() not in MISSING}
        own = _judged(Companion(mean, kind, column, filled), cells, is_bare)
        if own and all(other.column != column for other in found.values()):
            found.setdefault((mean, own.role), own)
    return list(found.values())


def _named(
    table: RawTable, means: Collection[str], candidates: Collection[str]
) -> Iterator[tuple[str, str, str, bool]]:
    """A column that is named for no value, as Qualifier is, goes with the nearest on its left."""
    named = list(named_companions(table.names)) if candidates else []
    others = {column for _, kind, column in named if kind != "qualifier"}
    for mean, kind, column in named:
        if column in candidates and table.names.count(column) == 1:
            j = table.names.index(column)
            beside = [*table.names[:j][::-1], *table.names[j + 1 :]]
            own = mean or next(
                (name for name in beside if name in means and name not in others), ""
            )
            if own in means:
                yield own, kind, column, not mean


def _judged(named: Companion, cells: Cells, is_bare: bool) -> Companion | None:
    """The companion, if its cells suit its name."""
    said = named.said
    if named.role == "detection_limit":
        recurs = not is_bare or 2 * len(said) <= len(cells.places)  # MDA is also a molecule.
        return named if said and recurs and look_numeric(cells, named.column) else None
    if named.role == "unit":
        are_units = all(map(is_unit, said)) or not (is_bare or look_numeric(cells, named.column))
        return named if said and are_units else None
    signs, marker = [Markers().in_column(text) for text in said], named._replace(role="limit")
    is_sure = _SURE_NAME.search(named.column)
    if is_bare and not is_sure:
        return marker if any(signs) and None not in signs else None
    if any(signs) or ((named.role == "limit" or is_sure) and None not in signs):
        return marker
    is_coded = named.role != "qualifier" and said and set(map(str.lower, said)) <= {*YES, *NO, "-1"}
    return marker._replace(codes=YES if named.role == "limit" else NO) if is_coded else None
