"""Read the data tables of a page, or of HTML saved under the name of a workbook."""

from __future__ import annotations

import email
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.markup import may_have_table, parse_html
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.core.xpaths import Element, XPaths
from warehouse_crawler.formats.allowance import CHARACTER, Allowance
from warehouse_crawler.formats.grid import Grid, Style
from warehouse_crawler.formats.html.text import (
    HEADINGS,
    apply_style_sheets,
    is_undisplayed,
    text_of,
)
from warehouse_crawler.formats.html.titles import Surroundings
from warehouse_crawler.formats.masks import is_mask
from warehouse_crawler.formats.ranges import Range

_ROW_GROUPS = ("thead", "tbody", "tfoot", "table")
_PAGE_PARTS = ("form", "nav", "iframe", "article", "section", "ul", *HEADINGS)
_NUMBER = re.compile(r"[-+−–<>(△▲]? ?[$€£¥]? ?\d[\d\s.,'’]*[^\d:/]{0,6}")
_PADDING = re.compile(
    r"(?:padding-left|margin-left|text-indent)\s*:\s*(\d{1,3}(?:\.\d+)?)\s*(r?em)?"
)
_INDENT_CLASS = re.compile(r"(?:indent|level|niveau|sub|ind)[-_]?(\d)\b", re.IGNORECASE)
_BOLD = re.compile(r"font-weight\s*:\s*(bold|[6-9]00)")
_JUDGED_ROWS = 60  # enough to tell data from layout
_BULKY = 400  # characters: a longer cell holds a part of the page
_REGULAR = 0.7  # of the rows of a table of words have the same number of cells
_LINKED = 0.8  # of a cell's text: with more in a link, it belongs to a menu or a list of files
_MAX_COLSPAN = 1000  # the limit in the HTML standard
_CALENDAR_ROWS = 8  # at most: the month's name, the weekdays and six weeks
_WEEKDAYS = 7  # a calendar has a column for each


def read_page(document: Document) -> Iterator[Grid]:
    body = document.read()
    if may_have_table(body):
        root = parse_html(body, document.content_type)
        yield from _grids(root, Allowance(len(body)), exported=False)


def read_export(document: Document) -> Iterator[Grid]:
    """Read HTML, or a web archive of it, that stands for a workbook."""
    body, allowance = document.read(), Allowance(document.size)
    if not body.lstrip()[:13].lower().startswith(b"mime-version:"):
        yield from _grids(parse_html(body, document.content_type), allowance, exported=True)
        return
    for part in email.message_from_bytes(body.lstrip()).walk():
        payload = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(payload, bytes):
            name = str(part.get("Content-Location", "")).rpartition("/")[2]
            if document.sheet in (None, name):
                root = parse_html(payload, str(part["Content-Type"]))
                for grid in _grids(root, allowance, exported=True):
                    grid.sheet = name
                    yield grid


def _grids(root: Element, allowance: Allowance, exported: bool) -> list[Grid]:
    """Give all the tables or none, so that a page of too many is refused before any is read."""
    apply_style_sheets(root)
    paths = XPaths(short=True)
    surroundings = Surroundings(root, paths)
    grids = []
    for table, rows in _innermost_tables(root):
        if table.get("role") in ("presentation", "none"):
            continue
        if exported or _holds_data(table, rows):
            allowance.table()
            grid = _grid(table, rows, paths, allowance)
            grid.notes = surroundings.notes(table)
            grid.language = root.get("lang") or root.get("xml:lang")
            # Excel saves a whole sheet as one table, with its titles and blank space.
            grid.bounded = not exported or grid.header_rows is not None
            grids.append(grid)
    return grids


def _innermost_tables(root: Element) -> Iterator[tuple[Element, list[Element]]]:
    """Yield each table of several rows, with them, unless it frames another such table."""
    rows: dict[Element, list[Element]] = {table: [] for table in root.iter("table")}
    for row in root.iter("tr", "thead"):
        # A browser also makes a row of the cells that stand directly in a thead.
        if (table := _table_around(row)) is not None and (row.tag == "tr" or _cells(row)):
            rows[table].append(row)
    frames: set[Element | None] = set()
    for table in reversed(rows):
        if len(rows[table]) > 1 or table in frames:
            frames.add(_table_around(table))
    for table, own in rows.items():
        if len(own) > 1 and table not in frames:
            # Old pages write the foot before the body.
            yield table, sorted(own, key=lambda row: next(row.iterancestors()).tag == "tfoot")


def _table_around(element: Element) -> Element | None:
    return next(element.iterancestors("table"), None)


def _cells(row: Element) -> list[Element]:
    return [cell for cell in row if cell.tag in ("td", "th") and not is_undisplayed(cell)]


def _holds_data(table: Element, rows: list[Element]) -> bool:
    """Tell a table of data from one that lays out a page, a menu, a form or a calendar."""
    sample = [
        [(cell, squeeze(text_of(cell))) for cell in _cells(row)] for row in rows[:_JUDGED_ROWS]
    ]
    full = [row for row in sample if sum(bool(text) for _, text in row) > 1]
    if len(full) < 2:
        return False
    cells = [(cell, text) for row in full for cell, text in row if text]
    links = [_is_link(cell, text) for cell, text in cells]
    numbers = [
        text
        for (_, text), link in zip(cells, links, strict=True)
        if not link and _NUMBER.fullmatch(text)
    ]
    bulky = sum(
        len(text) > _BULKY or next(cell.iter(*_PAGE_PARTS), None) is not None
        for cell, text in cells
    )
    if bulky > len(cells) / 5 or _is_calendar(full, [text for _, text in cells]):
        return False
    headed = all(cell.tag == "th" for cell, _ in full[0]) or table.find("thead") is not None
    if len(numbers) >= max(2 - headed, (len(full) - 1) / 2):
        return headed or sum(links) < len(cells) / 2
    regular = Counter(map(len, full)).most_common(1)[0][1] > _REGULAR * len(full)
    return headed and regular and len(full) > 2 and sum(links) < (len(full) - 1) / 2


def _is_link(cell: Element, text: str) -> bool:
    link = cell.find(".//a[@href]")
    return link is not None and len(squeeze(text_of(link))) > _LINKED * len(text)


def _is_calendar(rows: list[list[tuple[Element, str]]], texts: list[str]) -> bool:
    days = " ".join(text.lstrip("0") for text in texts)
    return (
        len(rows) <= _CALENDAR_ROWS
        and max(map(len, rows)) == _WEEKDAYS
        and " ".join(map(str, range(2, 28))) in days
    )


def _grid(table: Element, rows: list[Element], paths: XPaths, allowance: Allowance) -> Grid:
    grid = Grid(place={"xpath": paths[table]})
    places = len(rows) + sum(map(len, rows))
    allowance.spend(CHARACTER * len(paths[table]) * places, "the XPaths of its cells")
    ends = _group_ends(rows)
    busy_until: dict[int, int] = {}  # for each column, the last row that a span covers
    for row, element in enumerate(rows):
        col = 0
        for cell in _cells(element):
            while busy_until.get(col, -1) >= row:
                col += 1
            width = min(_span(cell, "colspan") or 1, _MAX_COLSPAN)
            height = min(_span(cell, "rowspan") or len(rows), ends[row] - row)
            if width > 1 or height > 1:
                grid.merges.append(Range(row, col, row + height - 1, col + width - 1))
            if height > 1:
                allowance.spend(width * height, "its merged cells")
                busy_until.update(dict.fromkeys(range(col, col + width), row + height - 1))
            text = text_of(cell).strip(" \t\r\n")
            grid.add(row, col, text, _stored_number(cell), _style(cell, element, text))
            grid.places[row, col] = {"xpath": paths[cell]}
            col += width
        allowance.grown(grid)
    grid.header_rows = _header_rows(rows)
    return grid


def _group_ends(rows: list[Element]) -> list[int]:
    """No cell spans past the end of its ``thead``, ``tbody`` or ``tfoot``."""
    ends: list[int] = []
    for _, group in groupby(rows, lambda row: next(row.iterancestors(*_ROW_GROUPS))):
        count = len(list(group))
        ends += [len(ends) + count] * count
    return ends


def _span(cell: Element, name: str) -> int:
    found = re.match(r"\s*\+?(\d{1,6})", cell.get(name, "1"), re.ASCII)
    return int(found[1]) if found else 1


def _in_head(row: Element) -> bool:
    return "thead" in (row.tag, next(row.iterancestors()).tag)


def _header_rows(rows: list[Element]) -> int | None:
    for count, row in enumerate(rows):
        cells = [cell for cell in _cells(row) if cell.tag == "th" or text_of(cell).strip()]
        in_head = _in_head(row)
        after_head = count and _in_head(rows[0]) and not in_head
        if after_head or not (in_head or all(cell.tag == "th" for cell in cells)):
            return count or None
    return None


def _stored_number(cell: Element) -> float:
    """Excel and LibreOffice keep the exact number in an attribute."""
    try:
        number = float(cell.get("x:num") or cell.get("sdval") or "nan")
    except ValueError:
        return math.nan
    if not math.isfinite(number):
        return math.nan
    text = text_of(cell).strip()
    is_date = re.search(r"\d[-/:]\d|[A-Za-z]{3}", text)
    return math.nan if is_date or is_mask(text, number) else number


def _style(cell: Element, row: Element, text: str) -> Style:
    if not len(cell) and not cell.keys() and not row.keys():
        return Style(bold=cell.tag == "th")
    parts = [row, cell, *islice(cell, 1)]
    css = ";".join(part.get("style", "") for part in parts).lower()
    whole = {
        each.tag for each in cell.iter("b", "strong", "i", "em") if text_of(each).strip() == text
    }
    indent = 0
    if padding := _PADDING.search(css):
        indent = round(float(padding[1]) / (1 if padding[2] else 10))
    elif named := _INDENT_CLASS.search(" ".join(part.get("class", "") for part in parts)):
        indent = int(named[1])
    bold = cell.tag == "th" or bool(whole & {"b", "strong"} or _BOLD.search(css))
    return Style(
        bold, bool(whole & {"i", "em"}), indent=indent, align=cell.get("align", "").lower()
    )
