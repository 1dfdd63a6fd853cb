"""Choose counter-examples: the paper's ``Neg`` on complete pages, and ``Negp`` on the others."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from warehouse_crawler.wrappers.labelled import Labelled
from warehouse_crawler.wrappers.page import Page
from warehouse_crawler.wrappers.tree import Span
from warehouse_crawler.wrappers.words import is_placeholder


def _signature(page: Page, span: Span) -> Hashable:
    wide = span.cell is not None and span.cell.table.is_banner(span.cell.row)
    return page.describer.path(span), span.is_block or span.node.tag, wide


def look_alikes(page: Page, spans: Sequence[Span]) -> set[Span]:
    """Return the spans with the same path and marks as given ones, in the same column or row."""
    signatures = {(_signature(page, span), page.describer.marks(span.block)) for span in spans}
    cells = [span.cell for span in spans if span.cell]
    tables = {cell.table for cell in cells}
    columns, rows = {cell.column for cell in cells}, {cell.row for cell in cells}
    marks = {page.describer.marks(span.node) for span in spans}

    def is_in_line(span: Span) -> bool:
        if span.cell is None:
            return page.describer.marks(span.node) in marks
        if span.cell.table not in tables:
            return False
        return span.cell.column in columns if len(columns) <= len(rows) else span.cell.row in rows

    return {
        span
        for span in filter(is_in_line, page.spans)
        if (_signature(page, span), page.describer.marks(span.block)) in signatures
    }


def leaf_examples(
    example: Labelled, field: int, specific: bool, is_seed: bool
) -> tuple[set[Span], set[Span]]:
    """Return the spans to learn a field from, and those to leave out; the rest are negative."""
    page, spans = example.page, example.spans(field)
    text_of = page.tree.text_of
    unknown = {span for span in page.spans if span.start == span.end}
    if not is_seed:
        short = (span for span in page.spans if span.end - span.start < 6)
        unknown.update(span for span in short if is_placeholder(text_of(span)))
    if len(spans) == 1:  # a title may be written twice; either would do
        text = text_of(spans[0])
        if len(text) > 3:
            same_size = (span for span in page.spans if span.end - span.start == len(text))
            unknown.update(span for span in same_size if text_of(span) == text)
    elif not specific:  # the label of a row that holds no value is still a label
        taken = {value.span for row in example.tuples for value in row if value}
        unknown |= look_alikes(page, spans) - taken
    return set(spans), unknown
