"""Carry each heading that is not merged over the blank cells of the columns that it heads."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from warehouse_crawler.language.labels import aggregate_of
from warehouse_crawler.tables.paths.extents import extents
from warehouse_crawler.tables.paths.wrapping import is_unfinished
from warehouse_crawler.tables.structure.layout import Layout
from warehouse_crawler.tables.structure.sheet import YEAR

_SPARSE = 0.5  # of a header row's cells; in a row no fuller, each heading spans its blanks
_WIDEST_CELL = 40  # characters; a longer text that is alone in its row runs over its border
_BLOCK = 8  # columns; a heading with so many blanks after it is that of a block
Line = list[int]  # for each column of figures, its cell in one header row, or -1


def spread_headings(layout: Layout, lines: list[Line]) -> None:
    """Fill the header rows in place, from the top. A heading stays within the one above it."""
    count, drawn = len(layout.measures), _drawn_breaks(layout, lines)
    cuts = {0, count}
    for at, line in enumerate(lines):
        under = [[layout.text(cell) for cell in each] for each in lines[at + 1 :]]
        for start, stop in pairwise(sorted(cuts)) if -1 in line else ():
            below = [each[start:stop] for each in under if any(each[start:stop])]
            breaks = [[col - start for col in each if start < col < stop] for each in drawn]
            line[start:stop] = _spread(layout, line[start:stop], below, breaks)
        cuts |= {col for col in range(1, count) if line[col] != line[col - 1]}
    # The figures under one heading may be set in two columns, some in each.
    filled = layout.own[layout.has_data][:, layout.measures] >= 0
    for col in range(1, count):
        if all(line[col] < 0 for line in lines) and not filled[:, col - 1 : col + 1].all(1).any():
            for line in lines:
                line[col] = line[col - 1]


def _drawn_breaks(layout: Layout, lines: list[Line]) -> list[list[int]]:
    """Return the columns that follow an empty column, and those that follow a border."""
    cols = layout.sheet.cols[layout.area.left : layout.area.right + 1]
    gaps = np.concatenate([[0], np.cumsum(np.diff(cols) > 1)])[layout.measures]
    sides = [layout.sheet.style(cell).borders for line in lines[-1:] for cell in line]
    return [
        (np.flatnonzero(np.diff(gaps)) + 1).tolist(),
        [at for at, (a, b) in enumerate(pairwise(sides), 1) if "r" in a or "l" in b],
    ]


def _spread(layout: Layout, cells: Line, below: list[list[str]], breaks: list[list[int]]) -> Line:
    heads = [at for at, cell in enumerate(cells) if cell >= 0]
    # A heading that is typed again over the next column is not one that spans.
    repeated = any(
        a >= 0 and a != b and layout.text(a) == layout.text(b) for a, b in pairwise(cells)
    )
    if not heads or len(heads) == len(cells) or repeated:
        return cells
    groups = None
    wrapped = all(is_unfinished(layout.text(cells[at]), layout.sheet.language) for at in heads)
    if below and not wrapped and not any(cells[at] in layout.sheet.merges for at in heads):
        middles = (
            [] if aggregate_of(below[0][0]) or not all(below[0]) else _around(heads, len(cells))
        )
        groups = extents(heads, below[0], (*breaks, middles)) or extents(
            heads, list(map(" ".join, zip(*below, strict=True))), ()
        )
    if groups is None:
        # Empty columns between the groups also show where the last of them ends.
        ends = breaks[0] if len(heads) > 1 and set(heads) <= {0, *breaks[0]} else []
        ends = ends if len(ends) < len(cells) / 2 else []
        groups = [
            range(head, min(end for end in (stop, *ends) if end > head))
            if _may_span(layout, cells, range(head, stop), below)
            else range(head, head + 1)
            for head, stop in pairwise([*heads, len(cells)])
        ]
    spread = [-1] * len(cells)
    for head, group in zip(heads, groups, strict=True):
        spread[group.start : group.stop] = [cells[head]] * len(group)
    return spread


def _around(heads: list[int], count: int) -> list[int]:
    """Return the cuts that put each heading in the middle of its group, if that uses them all."""
    cuts = [0]
    for head in heads:
        cuts.append(2 * head - cuts[-1] + 1)
    if heads[0] and cuts[-1] == count:
        return cuts[1:-1] if all(a < b for a, b in pairwise(cuts)) else []
    width, rest = divmod(count, len(heads))
    is_even = not rest and 0 < heads[0] == width / 2 - 1  # no column is the middle one
    return list(range(width, count, width)) if is_even else []


def _may_span(layout: Layout, cells: Line, span: range, lines: list[list[str]]) -> bool:
    """Whether a heading reaches to the next one, or is only a line of one column's heading."""
    sheet, at, cell = layout.sheet, span.start, cells[span.start]
    style, text = sheet.style(cell), layout.text(cell)
    if style.align == "across":
        return True
    is_alone = cells.count(-1) == len(cells) - 1
    overflows = is_alone and len(text) > _WIDEST_CELL
    if cell in sheet.merges or ("r" in style.borders and not overflows):
        return False
    if not lines or not lines[0][at] or is_unfinished(text, sheet.language):
        return False
    if len(span) >= _BLOCK and all(lines[-1][at : span.stop]) and len(lines) > 1:
        # A second line of the heading, as in another language, does not tie it to one column.
        lines = [each for each in lines if any(each[at + 1 : span.stop])]
    below = lines[0]
    if below.count(below[at]) > 1:
        return True
    if below[at][0].islower() and at:
        return False
    # Where the headings of the labels are typed line by line, so are those of the figures.
    stacked = (layout.own[: layout.depth, layout.labels] >= 0).sum(0) > 1
    is_line = style.align == "center" and stacked.sum() > 1
    if sheet.kinds[cell] == YEAR or (is_alone and not at and not is_line):
        return True
    # Where headings are wrapped, only the longer ones reach the upper rows.
    over = [each for each, under in zip(cells, below, strict=True) if under]
    are_single = any(a != b and min(a, b) >= 0 and a not in sheet.merges for a, b in pairwise(over))
    is_ragged = len(lines) > 1 and not all(below[at : span.stop]) and all(lines[-1][at : span.stop])
    is_ragged = is_ragged and len(set(lines[-1])) > _SPARSE * len(cells)
    if are_single or is_ragged or (style.align in ("center", "right") and not overflows):
        return False
    return any(each.count(-1) >= (1 - _SPARSE) * len(each) for each in (cells, over))
