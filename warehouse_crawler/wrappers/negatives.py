"""Choose counter-examples: the paper's ``Neg`` on complete pages, and ``Negp`` on the others."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

from warehouse_crawler.wrappers.labelled import Labelled
from warehouse_crawler.wrappers.nodes import Cell
from warehouse_crawler.wrappers.page import Page
from warehouse_crawler.wrappers.tree import Span

SHORTEST_TITLE = 4  # a lone value this long may be written twice; a shorter one recurs by chance
HEADER_LABELS = 3  # after the stub, by which two tables are known to have the same header


def _signature(page: Page, span: Span) -> Hashable:
    wide = span.cell is not None and span.cell.table.is_banner(span.cell.row)
    return page.features.path(span), span.is_block or span.node.tag, wide


def similar_spans(page: Page, spans: Sequence[Span]) -> set[Span]:
    """Return the spans with the same path and marks as given ones, in the same column or row."""
    signatures = {(_signature(page, span), page.features.marks(span.block)) for span in spans}
    cells = [span.cell for span in spans if span.cell]
    tables = {cell.table for cell in cells}
    columns, rows = {cell.column for cell in cells}, {cell.row for cell in cells}
    marks = {page.features.marks(span.node) for span in spans}

    def is_in_line(span: Span) -> bool:
        if span.cell is None:
            return page.features.marks(span.node) in marks
        if span.cell.table not in tables:
            return False
        return span.cell.column in columns if len(columns) <= len(rows) else span.cell.row in rows

    return {
        span
        for span in filter(is_in_line, page.spans)
        if (_signature(page, span), page.features.marks(span.block)) in signatures
    }


def undecided(example: Labelled, field: int, specific: bool, is_seed: bool) -> set[Span]:
    """Return the spans that are neither values of a field nor counter-examples."""
    page, spans = example.page, example.spans(field)
    text_of = page.tree.text_of
    unknown = {span for span in page.placeholders if not is_seed or span.start == span.end}
    if len(spans) == 1 and len(text := text_of(spans[0])) >= SHORTEST_TITLE:
        same_size = (span for span in page.spans if span.end - span.start == len(text))
        unknown.update(span for span in same_size if text_of(span) == text)
    if field in example.partial:
        unknown |= guesses(example, field)
    elif len(spans) > 1 and not specific:  # the label of a row without values is still a label
        unknown |= similar_spans(page, spans) - _taken(example)
    return unknown - _rejected(example, field)


def guesses(example: Labelled, field: int) -> set[Span]:
    """Return the spans of a partly labelled page that may be further values of a field.

    The paper spares every leaf on the path of a known value. In a table that is every cell, so
    the known values narrow it to their column or row, in tables with the same header.
    """
    page, spans = example.page, example.spans(field)
    signatures = {_signature(page, span) for span in spans}
    cells = [span.cell for span in spans if span.cell]
    headers = set(map(_header, cells))
    columns, rows = {cell.column for cell in cells}, {cell.row for cell in cells}
    marks = {page.features.marks(span.node) for span in spans}
    line = example.lines[field]

    def is_in_line(span: Span) -> bool:
        cell = span.cell
        if cell is None or not span.is_block:
            if len(marks) == 1 and page.features.marks(span.node) not in marks:
                return False
            if cell is None:
                return True
        if _header(cell) not in headers:
            return False
        return {"column": cell.column in columns, "row": cell.row in rows}.get(line, True)

    tags = {span.block.tag for span in spans}
    alike = (span for span in page.spans if span.block.tag in tags and is_in_line(span))
    found = {span for span in alike if _signature(page, span) in signatures}
    return found - _taken(example) - _rejected(example, field)


def _header(cell: Cell) -> Hashable:
    return cell.table.labels[1 : 1 + HEADER_LABELS] if cell.table.has_header else cell.table.width


def with_lines(examples: Sequence[Labelled], width: int) -> list[Labelled]:
    """Note in each example whether each field runs down a column or along a row."""
    lines = tuple(
        _line_of(max(examples, key=lambda each: len(each.spans(field))), field)
        for field in range(width)
    )
    return [replace(each, lines=lines) for each in examples]


def _line_of(example: Labelled, field: int) -> str:
    """Say whether a field's values seem to lie down a ``column`` or along a ``row``."""
    cells = [span.cell for span in example.spans(field) if span.cell]
    if len(cells) > 1:
        down, along = (
            len({getattr(cell, axis) for cell in cells}) == 1 for axis in ("column", "row")
        )
    else:
        others = [
            value.span.cell
            for row in example.tuples
            if row[field]
            for value in row
            if value and value.span.cell and [value.span.cell] != cells
        ]
        down = any(cell.shares_row(other) for cell in cells for other in others)
        along = any(cell.shares_column(other) for cell in cells for other in others)
    return "" if down == along else "column" if down else "row"


def are_guesses_sound(example: Labelled, field: int) -> bool:
    """Whether the guesses rest on more than the path of one value."""
    return len(example.spans(field)) > 1 or bool(example.lines[field])


def _taken(example: Labelled) -> set[Span]:
    return {value.span for row in example.tuples for value in row if value}


def _rejected(example: Labelled, field: int) -> set[Span]:
    values = (value for each, value in example.wrong if each == field)
    around = example.page.tree.spans_around
    return {span for value in values for span in around(value.start, value.end)}
