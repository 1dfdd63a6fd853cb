"""Other ways to lay a table out, to be tried when its first reading fails a check."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from warehouse_crawler.formats.ranges import Range, column_letters
from warehouse_crawler.tables.structure.layout import Layout, lay_out
from warehouse_crawler.tables.structure.plan import Plan
from warehouse_crawler.tables.structure.sheet import NUMBER, TEXT

# Handicaps are in the unit of a reading's cost: failed checks for each figure.
_LINE = 0.2  # for moving an edge of the range or of the header by one line
_PER_ODDS = 0.1  # for overruling the classifier of columns, for each unit of its log-odds
_DOUBTFUL = 3.0  # log-odds; a column beyond these is not tried the other way
_ROWS_ABOVE = 2

_BAD_COLUMNS = frozenset(("same-columns", "no-column-label"))
_BAD_ROWS = frozenset(("same-rows", "same-records", "no-row-label"))


class Variant(NamedTuple):
    """A layout, by how much it must beat the first, and how it differs, in words."""

    layout: Layout
    handicap: float
    change: str


def variants(
    layout: Layout, failed: Collection[str], others: Collection[Range]
) -> Iterator[Variant]:
    """Yield the layouts that might pass the *failed* checks. *others* are the sheet's tables."""
    sheet, area = layout.sheet, layout.area
    given = layout.plan or Plan(sheet.to_grid(area))
    body = int(sheet.rows[area.top + layout.depth])

    def laid_out(area: Range, body: int, labels: Collection[int] | None = None) -> Layout:
        where = sheet.to_grid(area)
        return lay_out(layout.detector, area, Plan(where, body - where.top, labels))

    def is_free(line: Range) -> bool:
        return layout.plan is None and min(line) >= 0 and not any(map(line.overlaps, others))

    if _BAD_COLUMNS & set(failed) and given.header_rows is None:
        for top in range(area.top - 1, area.top - _ROWS_ABOVE - 1, -1):
            if not is_free(area._replace(top=top, bottom=area.top - 1)):
                break
            # One text at the start of a row would head all columns, and tell none apart.
            if (sheet.own[top, area.left + np.array(layout.measures)][1:] >= 0).any():
                change = f"row {sheet.rows[top] + 1} may be part of the header"
                yield Variant(laid_out(area._replace(top=top), body), _LINE, change)
        if _may_be_header(layout):
            change = f"row {body + 1} may be part of the header"
            yield Variant(laid_out(area, body + 1), _LINE, change)
    if "figure-as-label" in failed and given.header_rows is None and layout.depth > 1:
        last = int(sheet.rows[area.top + layout.depth - 1])
        yield Variant(laid_out(area, last), _LINE, f"row {last + 1} may hold figures")
    if given.label_columns is not None:
        return
    cols = sheet.cols[area.slices[1]].tolist()
    beside = area._replace(left=area.left - 1, right=area.left - 1)
    if (
        _BAD_ROWS & set(failed)
        and is_free(beside)
        and (sheet.kind[beside.slices] == TEXT).sum() > 1
    ):
        change = f"column {column_letters(int(sheet.cols[beside.left]))} may hold labels"
        yield Variant(laid_out(area.around(beside), body), _LINE, change)
    for among, checks, what in (
        (layout.measures[:-1], {*_BAD_ROWS, "serial-numbers"}, "labels"),
        (layout.labels, {"figure-as-label"}, "figures"),
    ):
        col = min(among, key=lambda col: abs(layout.odds[col]), default=None)
        if col is not None and checks & set(failed) and abs(layout.odds[col]) < _DOUBTFUL:
            labels = {cols[each] for each in {*layout.labels} ^ {col}}
            other = replace(laid_out(area, body, labels), odds=layout.odds)
            change = f"column {column_letters(cols[col])} may hold {what}"
            yield Variant(other, _PER_ODDS * abs(layout.odds[col]), change)


def _may_be_header(layout: Layout) -> bool:
    """Any row of figures would tell the columns apart, so only one without a name is tried."""
    sheet, row = layout.sheet, layout.own[layout.depth]
    cells = row[layout.measures]
    texts = [layout.text(cell) for cell in cells[sheet.kinds[cells] == NUMBER].tolist()]
    is_named = (row[layout.labels] >= 0).any() or not layout.labels
    recur = len(set(texts)) <= len(texts) / 2
    return layout.area.height > layout.depth + 2 and (not texts or (recur and not is_named))
