"""Finding the columns that say what a value is: its markers, detection limits and units."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hedgerow.tables.cells.grammar import MISSING, Markers
from hedgerow.tables.cells.numbers import NotANumberError, look_numeric, readings
from hedgerow.tables.cells.parsing import Cells, read_cells
from hedgerow.tables.cells.table import RawTable
from hedgerow.tables.cells.units import is_mixed, is_unit
from hedgerow.tables.names import NameIndex, plain
from hedgerow.tables.roles.columns import ColumnRoles
from hedgerow.tables.roles.spellings import NO_NAME, is_telling, named_companions, own_companions

_MOST_TEXTS = 100
#: Other names, such as code or flag, are taken for markers only on the evidence of the cells.
_SURE = re.compile("qual|remark|rmk|cens|detect", re.IGNORECASE)
#: These stand in front of their values, and other columns behind.
_IN_FRONT = re.compile("sign|operator|relation|prefix", re.IGNORECASE)
_SIGNS = {"<", "<=", "≤", "=", "≥", ">=", ">"}
#: In a laboratory's qualifiers, these reject a value or make it a limit. The reader asks which.
_DOUBTFUL = {"R", "K", "L", "REJECTED"}
#: A limit of quantitation is above that of detection, so it bounds both kinds of non-detect.
_QUANTITATION = re.compile("lo[qr]|[qr]l|quant|report", re.IGNORECASE)
YES, NO = ["1", "true", "yes", "y", "t", "x"], ["0", "false", "no", "n", "f"]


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
    table: RawTable, means: Collection[str], candidates: Collection[str], between: Collection[str]
) -> list[Companion]:
    """Those of the candidates whose names and cells make them companions of these values.

    One that is named for no value goes with its neighbour, past any of the columns `between`.
    Of several for one role, the best comes first.
    """
    if not (named := list(_named(table, means, candidates, between))):
        return []
    said: dict[str, set[str]] = {column: set() for _, _, column, _ in named}
    kinds = {column: kind for _, kind, column, _ in reversed(named)}
    for cells in read_cells(table, [], list(said)):
        for column in [n for n in said if cells.is_flat(n) and len(said[n]) < _MOST_TEXTS]:
            said[column].update(map(plain, cells.coded(column)[1][:_MOST_TEXTS]))
        if not any(_may_change(kinds[column], texts) for column, texts in said.items()):
            break
    found = dict[str, Companion]()
    for mean, kind, column, is_bare in named:
        filled = {text for text in said[column] if text.lower() not in MISSING}
        if own := _judged(Companion(mean, kind, column, filled), cells, is_bare):
            found.setdefault(column, own)
    return sorted(found.values(), key=_rank)


def with_new_companions(table: RawTable, roles: ColumnRoles) -> ColumnRoles:
    """The roles, with a new table's columns of units and markers that training had no use for."""
    named, used = own_companions(table.names), NameIndex(roles.columns())
    named = {key: column for key, column in named.items() if column not in used}
    features = []
    for feature in roles.features:
        mean = next((table.names[j] for j in table.index.positions(feature.mean or "\0")), None)
        unit, limit = named.get((mean, "unit")), named.get((mean, "limit"))
        changes: dict[str, Any] = {}
        if unit and feature.common_unit and not feature.unit:
            said = _said(table, unit)
            changes |= {"unit": unit} if is_mixed({feature.common_unit, *said} - {""}) else {}
        if limit and feature.finds_markers and any(map(Markers().in_column, _said(table, limit))):
            changes["limit"] = limit
        features.append(replace(feature, **changes) if changes else feature)
    return replace(roles, features=features)


def unnamed_markers(table: RawTable) -> list[int]:
    """The positions of the columns that have no heading, and mark limits in their first rows."""
    if not (blank := [j for j, name in enumerate(table.names) if not name]):
        return []
    arrays = next(table.batches(blank)).arrays
    said = ({str(cell or "").strip() for cell in array.unique().to_pylist()} for array in arrays)
    signs = (set(map(Markers().in_column, texts)) for texts in said)
    return [j for j, own in zip(blank, signs, strict=True) if any(own) and None not in own]


def _said(table: RawTable, column: str) -> set[str]:
    """A column's different cells, as far as they can be markers or units."""
    said = set[str]()
    for cells in read_cells(table, [], [column]):
        said.update(cells.coded(column)[1][:_MOST_TEXTS] if cells.is_flat(column) else [])
        if not _may_change("qualifier", said):
            break
    return said


def _may_change(kind: str, said: set[str]) -> bool:
    """Whether later rows are worth reading. A survey's numbered flags never become markers."""
    is_numbered = kind == "qualifier" and any(map(str.isdigit, said))
    return len(said) < _MOST_TEXTS and kind != "unknown" and not is_numbered


def _rank(companion: Companion) -> tuple[bool, bool]:
    name = companion.column.replace(companion.mean, "")
    return not any(map(Markers().in_column, companion.said)), not _QUANTITATION.search(name)


def _named(
    table: RawTable, means: Collection[str], candidates: Collection[str], between: Collection[str]
) -> Iterator[tuple[str, str, str, bool]]:
    named = list(named_companions(table.names)) if candidates else []
    # A column of numbers that is only named like a qualifier, as the band r is, is a value.
    named = [n for n in named if n[1] not in ("qualifier", "unknown") or n[2] not in means]
    skipped = {*between, *(column for _, kind, column in named if kind != "unknown"), ""}
    for mean, kind, column in named:
        if column in candidates and table.names.count(column) == 1:
            j = table.names.index(column)
            left, right = table.names[:j][::-1], table.names[j + 1 :]
            beside = [*right[:1], *left] if _IN_FRONT.search(column) else [*left, *right]
            if re.fullmatch(NO_NAME, column, re.IGNORECASE) and {*right[:1]} & {*means}:
                yield right[0], "sign", column, True
            own = mean or next((name for name in beside if name not in skipped), "")
            if own in means:
                yield own, kind, column, not mean


def _judged(named: Companion, cells: Cells, is_bare: bool) -> Companion | None:
    """The companion, if its cells suit its name."""
    _, kind, column, said, _ = named
    is_sure = is_telling(column, kind)
    if kind == "detection_limit":
        is_numeric = said and look_numeric(cells, column)
        return named if is_numeric and (is_sure or _is_floor(cells.table, named)) else None
    if kind == "sign":
        return named._replace(role="limit") if said - {"="} and said <= _SIGNS else None
    if kind == "unit":
        known = [is_unit(text) or (is_sure and "/" in text) for text in said]
        is_named = is_sure and not (is_bare or look_numeric(cells, column))
        return named if said and (all(known) or is_named) else None
    signs, marker = [Markers().in_column(text) for text in said], named._replace(role="limit")
    is_plain = kind != "qualifier" or any(Markers().in_cell(text, False) for text in said)
    if kind == "unknown" or (is_bare and not (_SURE.search(column) and is_plain)):
        return marker if any(signs) and None not in signs else None
    is_coded = kind != "qualifier" and said and set(map(str.lower, said)) <= {*YES, *NO, "-1"}
    if is_coded and (kind == "detected" or None in signs):
        return marker._replace(codes=YES if kind == "limit" else NO)
    is_named = bool(_SURE.search(column)) or kind == "limit"
    is_unused = is_named and None not in signs and not is_telling(column, "detection_limit")
    is_doubtful = is_named and not _DOUBTFUL.isdisjoint(map(str.upper, said))
    return marker if any(signs) or is_unused or is_doubtful else None


def _is_floor(table: RawTable, named: Companion) -> bool:
    """Whether its numbers recur, and the values stay above them. A speed limit's do not."""
    cells = next(read_cells(table, [named.mean, named.column], []))
    try:
        values, limits = (readings(cells, name).values for name in (named.mean, named.column))
    except NotANumberError:
        return False
    recurs = 2 * len(named.said) <= len(values) or named.mean in named.column
    return bool(recurs and np.sum(values >= limits) >= 0.8 * np.sum(values > 0))
