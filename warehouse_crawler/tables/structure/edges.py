"""Mend the edges of the ranges that the model found, by what a table cannot do without.

A table has labels beside its figures and headings over them, and leaves no line of like numbers
just outside. Its title is no part of it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.language.notes import NAVIGATION, kind_of_note, opens_as
from warehouse_crawler.language.periods import find_periods, is_period
from warehouse_crawler.language.words import plain
from warehouse_crawler.tables.structure.detect import Found
from warehouse_crawler.tables.structure.sheet import BLANK, DATE, FLAG, NUMBER, TEXT, YEAR, Sheet

_HEADER_REACH = 12  # rows above a range in which the rest of its header is sought
_WIDEST_GAP = 2  # blank lines inside a table
_SECTION_ROWS = 4  # rows without figures between two parts of a table
_LONGEST_CORNER = 30  # characters; a longer text, alone in its row, is a title
_PROSE = 60  # characters; a longer text, alone in its row, may be a title or a note
_WRITTEN_OUT = re.compile(r"^\d\d? ?[-.)] |\.$")  # a numbered title, or a sentence
_WIDEST_HEADING = 12  # columns, on average, under each heading of a row
_MOST = 0.5  # of a table's rows or columns
_MANY_TABLES = 200  # on a sheet with more, they are left as they were found


def mended(sheet: Sheet, found: list[Found]) -> list[Found]:
    """Return the tables of a sheet, each grown as far as it can without cutting into another."""
    found, at = list(found), 0
    while at < len(found) <= _MANY_TABLES:
        for mend in (_leftwards, _to_outer_labels, _over_marks, _rightwards, _downwards, _upwards):
            for area in mend(sheet, found[at].area):
                own = found[at]
                met = [each for each in found if each is not own and each.area.overlaps(area)]
                if len(met) == 1 and _is_rest(met[0].area, area, mend):
                    area = area.around(met[0].area)
                    if sum(each.area.overlaps(area) for each in found) > 2:
                        break
                    found.remove(met[0])
                    found[at := found.index(own)] = Found(area, own.confidence)
                    break
                elif met:
                    break
                found[at] = Found(area, own.confidence)
        found[at] = Found(_without_title(sheet, found[at].area), found[at].confidence)
        at += 1
    return found


def _is_rest(other: Range, grown: Range, mend: object) -> bool:
    """Whether a table that another has grown into is only its stub, or more of its rows."""
    if mend is _downwards:
        return other.left == grown.left and grown.right - 2 <= other.right <= grown.right
    shared = min(other.bottom, grown.bottom) - max(other.top, grown.top) + 1
    return mend is _leftwards and shared > _MOST * max(other.height, grown.height)


def _figures(sheet: Sheet, area: Range) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the rows and the columns of the sheet in which a range has its numbers."""
    kind = sheet.kinds[sheet.own[area.slices]]
    numbers = kind == NUMBER
    cols = numbers.sum(0) > (kind >= DATE).sum(0) / 2
    cols[0] &= area.width == 1
    rows = numbers[:, cols].sum(1) > np.isin(kind[:, cols], (YEAR, DATE, TEXT)).sum(1)
    return area.top + np.flatnonzero(rows), area.left + np.flatnonzero(cols)


def _leftwards(sheet: Sheet, area: Range) -> Iterator[Range]:
    """A range that begins with amounts has its labels further left."""
    rows, _ = _figures(sheet, area)
    while area.left and len(rows):
        cells = sheet.own[rows, area.left]
        kind = sheet.kinds[cells]
        are_amounts = NUMBER in kind and np.isin(kind, (NUMBER, FLAG)).mean() > _MOST
        if not are_amounts or _ascend(sheet, cells):
            return
        kinds = sheet.kinds[sheet.spread[rows, : area.left]]
        # Flags count in a column that has more than flags, where they stand for figures.
        is_filled = ((kinds != BLANK).mean(0) > _MOST) & ~np.isin(kinds, (BLANK, FLAG)).all(0)
        before = np.flatnonzero(is_filled)
        if not len(before) or sheet.cols[area.left] - sheet.cols[before[-1]] > _WIDEST_GAP + 2:
            return
        area = area._replace(left=int(before[-1]))
        yield area


def _to_outer_labels(sheet: Sheet, area: Range) -> Iterator[Range]:
    """Rows that have no label inside the range have theirs further left, as an outline's do."""
    rows, cols = _figures(sheet, area)
    if not len(cols) or cols[0] == area.left:
        return
    bare = rows[(sheet.spread[rows, area.left : cols[0]] < 0).all(1)]
    named = (sheet.kinds[sheet.own[bare, : area.left]] == TEXT).sum(0) > max(2, _MOST * len(bare))
    if named.any():
        yield area._replace(left=int(named.argmax()))


def _ascend(sheet: Sheet, cells: NDArray[np.int32]) -> bool:
    """Whether cells hold whole numbers in order, as ages and codes are."""
    values = [
        int(text) for cell in cells.tolist() if (text := sheet.text(cell).strip()).isdecimal()
    ]
    return len(values) > _MOST * len(cells) and values == sorted(values)


def _over_marks(sheet: Sheet, area: Range) -> Iterator[Range]:
    """Take in the sparse columns, as of footnote marks, that a table's last heading spans."""
    edge = sheet.spread[area.top : area.top + 6, area.right].tolist()
    ends = [sheet.from_grid(sheet.merges[cell]).right for cell in edge if cell in sheet.merges]
    if area.right < max(ends, default=0) <= area.right + 2:
        yield area._replace(right=max(ends))


def _rightwards(sheet: Sheet, area: Range) -> Iterator[Range]:
    """Take in further columns that have a heading, and numbers in the table's rows."""
    rows, _ = _figures(sheet, area)
    for col in range(area.right + 1, len(sheet.cols) if len(rows) else 0):
        if sheet.cols[col] - sheet.cols[area.right] > _WIDEST_GAP:
            return
        kind = sheet.kinds[sheet.own[rows, col]]
        numbers, words = np.isin(kind, (NUMBER, YEAR)).sum(), (kind >= DATE).sum()
        if words > numbers:
            return
        if numbers and (sheet.spread[area.top : rows[0], col] >= 0).any():
            area = area._replace(right=col)
            yield area


def _downwards(sheet: Sheet, area: Range) -> Iterator[Range]:
    """Take in further rows that have a label, and numbers in most of the table's columns."""
    _, cols = _figures(sheet, area)
    for row in range(area.bottom + 1, len(sheet.rows) if len(cols) else 0):
        gap = sheet.rows[row] - sheet.rows[row - 1] - 1
        kind = sheet.kinds[sheet.own[row, cols]]
        if row - area.bottom > _SECTION_ROWS or gap > _WIDEST_GAP:
            return
        cells = [cell for cell in sheet.own[row, area.left : cols[-1] + 1].tolist() if cell >= 0]
        if (kind == NUMBER).any() and not (kind >= DATE).any():
            is_named = (sheet.own[row, area.left : cols[0]] >= 0).any()
            if is_named and np.isin(kind, (NUMBER, YEAR, FLAG)).mean() > _MOST:
                area = area._replace(bottom=row)
                yield area
        elif (kind != BLANK).sum() > min(1, len(cols) - 1) or any(_ends(sheet, c) for c in cells):
            return  # a new header, a title or a note; anything else opens a section


def _ends(sheet: Sheet, cell: int) -> bool:
    return _kind(sheet, cell) not in (None, "unit") or sheet.text(cell).strip().endswith(":")


def _kind(sheet: Sheet, cell: int) -> str | None:
    return kind_of_note(squeeze(sheet.text(cell)), True, sheet.language)


def _upwards(sheet: Sheet, area: Range) -> Iterator[Range]:
    """Take in the rows above that have several headings over the columns of figures."""
    rows, cols = _figures(sheet, area)
    if not len(rows):
        return
    is_headed = area.top < rows[0]
    for row in range(area.top - 1, max(area.top - _HEADER_REACH, 0) - 1, -1):
        gap = sheet.rows[row + 1] - sheet.rows[row] - 1
        stub = [cell for cell in sheet.own[row, area.left : cols[0]].tolist() if cell >= 0]
        over = [cell for cell in sheet.own[row, cols[0] : area.right + 1].tolist() if cell >= 0]
        if gap > _WIDEST_GAP or any(_kind(sheet, cell) == "title" for cell in stub + over):
            return
        numbers = [sheet.text(cell) for cell in over if sheet.kinds[cell] == NUMBER]
        others = sum(not is_period(text, sheet.language) for text in numbers)
        if others > _MOST * len(over) and not _numbers_weeks(sheet, stub, numbers):
            return
        headings = [cell for cell in over if _kind(sheet, cell) is None]
        from_first = bool(headings) and headings[0] in sheet.spread[row, cols[0] - 1 : cols[0] + 2]
        least = max(2, len(cols) / _WIDEST_HEADING) if is_headed else min(2, len(cols))
        if len(headings) >= least and (from_first or not is_headed):
            area, is_headed = area._replace(top=row), True
            yield area
        elif is_headed and stub and not over and area.top - row > 1:
            return


def _numbers_weeks(sheet: Sheet, stub: list[int], numbers: list[str]) -> bool:
    """Whether a row is named as one of weeks, and counts them."""
    weeks = [int(text) for text in numbers if text.strip().isdecimal()]
    counts = len(weeks) > 2 and all(after in (week + 1, 1) for week, after in pairwise(weeks))
    return counts and any(sheet.language.has("periods.week", plain(sheet.text(c))) for c in stub)


def _without_title(sheet: Sheet, area: Range) -> Range:
    """Leave out first rows that hold a title, above a header that is whole without them."""
    rows, cols = _figures(sheet, area)
    for row in range(rows[0] - 2 if len(cols) > 1 and len(rows) else -1, area.top - 1, -1):
        header = area._replace(top=row, bottom=rows[0] - 1)
        if _is_prose_row(sheet, header, cols) or _ends_notes(sheet, header, area.top, cols):
            area = area._replace(top=row + 1)
            break
    while area.height > 2 and len(cols) > 1 and _is_title_row(sheet, area, int(cols[-1])):
        area = area._replace(top=area.top + 1)
    return area


def _ends_notes(sheet: Sheet, header: Range, top: int, cols: NDArray[np.intp]) -> bool:
    """Whether a header's first row ends a block of sentences, above a gap and a whole header."""
    if sheet.rows[header.top + 1] - sheet.rows[header.top] == 1:
        return False
    below = sheet.spread[header.top + 1 : header.bottom + 1]
    if sheet.own[header.top + 1, header.left] < 0 or (below[:, cols] < 0).all(0).any():
        return False
    cells = sheet.own[top : header.top + 1, header.left : header.right + 1].ravel().tolist()
    return any(len(text) > _PROSE and text.rstrip()[-1] == "." for text in map(sheet.text, cells))


def _is_prose_row(sheet: Sheet, header: Range, cols: NDArray[np.intp]) -> bool:
    """Whether a header's first row is one long text, above rows that name every column."""
    cells = set(sheet.spread[header.top, header.left : header.right + 1].tolist()) - {-1}
    if len(cells) != 1 or len(text := squeeze(sheet.text(cell := cells.pop()))) < _PROSE:
        return False
    below = sheet.spread[header.top + 1 : header.bottom + 1, cols].T.tolist()
    paths = {tuple(map(sheet.text, each)) for each in below}
    is_note = _kind(sheet, cell) not in (None, "unit") or _WRITTEN_OUT.search(text) is not None
    # A heading may be as long, but then it stands over some of the columns only.
    heads_some = sheet.col_at[cell] > cols[0] or 1 < (
        sheet.spread[header.top, cols] == cell
    ).sum() < len(cols)
    return len(paths) > _MOST * len(cols) and (is_note or not heads_some)


def _is_title_row(sheet: Sheet, area: Range, last: int) -> bool:
    """A title is long or spans the table, or has only a unit or a date far to its right."""
    row, below = sheet.own[area.slices][:2]
    cells = [c for c in row[row >= 0].tolist() if not opens_as(NAVIGATION, sheet.text(c))]
    if not cells or cells[0] in sheet.spread[area.top + 1]:
        return not cells
    first, *others = cells
    # A text over the figures alone heads them, unless the sheet has no other title.
    if first != row[0] and (area.top or sheet.col_at[first] > area.left + 1):
        return False
    if others:
        text = squeeze(sheet.text(others[0]))
        says_more = _kind(sheet, others[0]) == "unit" or bool(
            find_periods(text, "", sheet.language)[0]
        )
        is_far = area.width > _WIDEST_GAP + 2 and others == [row[-1]]
        return is_far and says_more and (below >= 0).mean() > _MOST and below[-1] >= 0
    spans = sheet.spread[area.top, last] == first
    is_long = len(squeeze(sheet.text(first))) > _LONGEST_CORNER / (2 if spans else 1)
    return bool(is_long or _kind(sheet, first))
