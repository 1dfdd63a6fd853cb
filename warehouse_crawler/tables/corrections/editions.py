"""Find a corrected table in another edition, by its title and header without their dates."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from urllib.parse import unquote, urlsplit

from warehouse_crawler.core.keys import key_of
from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.language.editions import ANY_DATE, spelling, undated
from warehouse_crawler.language.numbers import is_number
from warehouse_crawler.language.periods import is_period
from warehouse_crawler.tables.corrections.cells import Cells
from warehouse_crawler.tables.corrections.model import Anchor, Correction, Statement

_DEEPEST_HEADER = 6  # rows; if no figure comes by then, the table is text under one header row
_LINES_ABOVE = 3  # a title, a subtitle and a unit
_CELLS_IN_TITLE = 2  # a fuller row belongs to another table
_OPENING_WORDS = 3  # of the row below a table: the rest of a note is often reworded
_ENDLESS = 10**11  # the last row of a file whose end is not in sight


def concerns(table: Anchor, url: str) -> bool:
    """Whether an address is the table's own, or differs from it by dates alone."""
    one, other = (urlsplit(each) for each in (url, table.url))
    if one.netloc != other.netloc or url.count("/") != table.url.count("/"):
        return False
    return is_alike(unquote(url), unquote(table.url))


def stood_at(table: Anchor, area: Range) -> bool:
    """Whether an area of another edition begins about where this table did."""
    return table.cells.overlaps(area) and abs(table.cells.top - area.top) <= _DEEPEST_HEADER


def is_alike(one: str | None, other: str | None) -> bool:
    return one == other or bool(one and other and undated(one) == undated(other))


def anchored(table: Anchor, cells: Cells, area: Range, height: int | None, last: int) -> Anchor:
    """Note the texts in and around an *area*. *last* is the last row of the table that was read."""
    top = next((row for row in cells.rows if row >= area.top and cells.texts(row, area)), area.top)
    height = max(1, area.top + height - top) if height else _header_height(cells, area, top)
    area = area._replace(top=top)
    below = next((text for row, text in _openings(cells, area) if row > area.bottom), "")
    return replace(
        table,
        cells=area,
        sheet=cells.sheet,
        place=cells.place,
        above=tuple(_above(cells, area)),
        header=tuple(_header(cells, area, height)),
        header_height=height,
        beside=cells.heading(area.right + 1, range(top, top + height)),
        below=below if cells.is_whole or below else "" if area.bottom >= last else None,
    )


def _is_figure(text: str) -> bool:
    return is_number(text) and not is_period(text)


def _header_height(cells: Cells, area: Range, top: int) -> int:
    def is_data(row: int) -> bool:  # a row that opens with a period, too, as figures may be masked
        texts = cells.texts(row, area)
        return any(map(_is_figure, texts)) or (len(texts) > 1 and is_period(texts[0]))

    return next((n for n in range(1, _DEEPEST_HEADER + 1) if is_data(top + n)), 1)


def _header(cells: Cells, area: Range, height: int) -> Iterator[str]:
    rows = range(area.top, area.top + height)
    return (text for row in rows for text in cells.texts(row, area))


def _above(cells: Cells, area: Range) -> list[str]:
    lines = [note["text"] for note in cells.grid.notes if note["kind"] in ("title", "unit")]
    for row in reversed(cells.rows_before(area.top, _LINES_ABOVE)):
        texts = cells.rows[row].values()
        if len(texts) > _CELLS_IN_TITLE or any(map(_is_figure, texts)):
            break
        lines.insert(0, " ".join(texts))
    return list(filter(None, lines))


def _openings(cells: Cells, area: Range) -> Iterator[tuple[int, str]]:
    for row in cells.rows:
        if row > area.top and (texts := cells.texts(row, area)):
            yield row, " ".join(texts[0].split()[:_OPENING_WORDS])


def _wording(texts: Iterable[str]) -> list[str]:
    """What stays of some texts when a table gains a year, and its headings come once more."""
    return list(dict.fromkeys("" if _is_figure(text) else undated(text) for text in texts))


def _name(text: str) -> str:
    """Write a heading without its date, unless the date is all that it has."""
    return spelling(text) if undated(text) == ANY_DATE else undated(text)


def matches(table: Anchor, cells: Cells) -> Iterator[Range]:
    """Yield the header of each table that has this one's header, under the same title."""
    header, above = _wording(table.header), _wording(table.above)
    for top in cells.rows:
        if _wording(cells.texts(top, table.cells)[:1]) == header[:1]:
            area = _widened(table, cells, top)
            if area and _wording(_header(cells, area, table.header_height)) == header:
                yield from [area] * (_wording(_above(cells, area)) == above)


def _widened(table: Anchor, cells: Cells, top: int) -> Range | None:
    """Reach to the column that came after the table, however many were added before it."""
    rows, old = range(top, top + table.header_height), table.cells
    if table.beside:
        columns = {col for row in rows for col in cells.rows.get(row, ()) if col > old.left}
        ends = [col for col in columns if _name(cells.heading(col, rows)) == _name(table.beside)]
    else:
        ends = [next(col for col in count(old.right + 1) if not cells.heading(col, rows))]
    end = min(ends, key=lambda col: abs(col - 1 - old.right), default=None)
    return None if end is None else Range(top, old.left, rows.stop - 1, end - 1)


def _lengthened(table: Anchor, cells: Cells, header: Range) -> Range | None:
    """Reach down to the row that came after the table."""
    if not table.below:
        last = max(cells.rows) if cells.is_whole else _ENDLESS
        return None if table.below is None else header._replace(bottom=last)
    expected = header.top + table.cells.height
    rows = (row for row, text in _openings(cells, header) if _name(text) == _name(table.below))
    end = min(rows, key=lambda row: abs(row - expected), default=None)
    return None if end is None else header._replace(bottom=end - 1)


def headings(statement: Statement, table: Anchor, cells: Cells) -> str | None:
    """Hash what heads a statement's rows and columns, to tell later if they are the same ones."""
    if not (statement.rows or statement.columns):
        return None
    area = table.cells
    header = range(area.top, area.top + table.header_height)
    texts = [cells.heading(col, header) for col in statement.columns or ()]
    rows = (row for row in cells.rows if row in (statement.rows or ()))
    texts += [text for row in rows for text in cells.texts(row, area)[:1]]
    return key_of(*map(_name, texts))


def carried(
    correction: Correction, cells: Cells, header: Range
) -> tuple[Correction, Sequence[Statement]] | None:
    """Return a correction as it reads in another edition, and the statements that do not hold.

    A period is a fact about one edition, and is never carried.
    """
    old = correction.table
    by, area = header.top - old.cells.top, _lengthened(old, cells, header)
    if correction.range and not area:
        return None
    table = replace(old, cells=area or header)
    kept, lost = [], []
    for each in correction.figures:
        moved = replace(each, period=None, rows=each.rows and each.rows.moved(by))
        if headings(moved, table, cells) != each.headings:
            lost.append(each)
            continue
        lost += [replace(each, scale=None, unit=None, area=None)] if each.period else []
        kept += [moved] if each.scale or each.unit or each.area else []
    moved_range = None
    if correction.range and area:
        moved_range = area._replace(top=max(0, correction.range.top + by))
    return replace(correction, table=table, range=moved_range, figures=tuple(kept)), lost
