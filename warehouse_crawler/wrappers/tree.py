"""The spans of a document: the stretches of its text that may be values."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property

from lxml import etree

from warehouse_crawler.wrappers.nodes import LABEL_LENGTH, Node, lay_out
from warehouse_crawler.wrappers.reading import Reader, Reading


class Span:
    """A stretch of text that may be a value: an element's, a line's or a text node's."""

    __slots__ = ("block", "cell", "end", "is_block", "is_line", "node", "start")

    def __init__(self, start: int, end: int, node: Node):
        self.start, self.end = start, end
        self.node = node  # the innermost element that holds it
        self.block = block = node.block
        self.cell = cell = node.cell
        if cell and cell.node.start == block.start and cell.node.end == block.end:
            self.block = cell.node  # <td><div>1</div></td> is as good as <td>1</td>
        self.is_block = self.is_line = False


class Tree:
    """The text of a parsed document, with its nodes and its spans in reading order.

    As in the paper, a *leaf* is a text node.
    """

    def __init__(self, root: etree._Element, html: bool, reading: Reading):
        reader = Reader(html, reading)
        reader.walk(root)
        self.text = "".join(reader.pieces)
        self.nodes, self.leaves, self.lines = reader.nodes, reader.leaves, reader.lines
        self.leaf_starts = [leaf[0] for leaf in self.leaves]
        self.line_starts = [line[0] for line in self.lines]
        lay_out(self.nodes, self.text)

    def text_of(self, stretch: Span | Node) -> str:
        return self.text[stretch.start : stretch.end]

    def leaf_at(self, offset: int) -> int:
        return bisect_right(self.leaf_starts, offset) - 1

    def leaf_text(self, index: int) -> str:
        """Return the start of a text node; nothing if there is none of that number."""
        if not 0 <= index < len(self.leaves):
            return ""
        start, end, _ = self.leaves[index]
        return self.text[start : end if end - start < LABEL_LENGTH else start + LABEL_LENGTH]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    @cached_property
    def spans(self) -> list[Span]:
        """One span for each distinct stretch, so that ``<td><b>1</b></td>`` gives one."""
        found = {(start, end): Span(start, end, node) for start, end, node in self.leaves}
        empty = []
        for node in reversed(self.nodes):  # children before their parents
            if node.start == node.end:
                if node.cell and node.cell.node is node:  # an empty cell stands for a missing value
                    empty.append(Span(node.start, node.end, node))
                    empty[-1].is_block = empty[-1].is_line = True
                continue
            span = found.get((node.start, node.end))
            if span is None:
                if node.tag in ("tr", "tbody", "table", "body", "html"):
                    continue
                span = found[node.start, node.end] = Span(node.start, node.end, node)
            if node.block is node:
                span.is_block = True
        for start, end, node in self.lines:
            if (start, end) not in found:
                found[start, end] = Span(start, end, node)
            found[start, end].is_line = True
        spans = [*reversed(empty), *found.values()]
        spans.sort(key=lambda span: (span.start, span.start != span.end, -span.end))
        return spans

    @cached_property
    def by_extent(self) -> dict[tuple[int, int], Span]:
        return {(span.start, span.end): span for span in self.spans}

    def element_around(self, start: int, end: int) -> Node:
        """Return the innermost element that holds a stretch."""
        node = self.leaves[self.leaf_at(start)][2]
        while node.end < end and node.parent:
            node = node.parent
        return node

    def spans_around(self, start: int, end: int) -> list[Span]:
        """Return the spans that hold a stretch, up to its block, the smallest first."""
        node = self.element_around(start, end)
        extents = {self.leaves[self.leaf_at(start)][:2], self.lines[self.line_at(start)][:2]}
        extents.add((node.start, node.end))
        while node.parent and (node is not node.block or not self._is_span(node)):
            node = node.parent
            extents.add((node.start, node.end))
        spans = (self.by_extent.get(extent) for extent in extents if extent[1] >= end)
        return sorted(filter(None, spans), key=lambda span: span.end - span.start)

    def _is_span(self, node: Node) -> bool:
        return (node.start, node.end) in self.by_extent


def common_ancestor(first: Node, second: Node) -> tuple[Node, Node, Node]:
    """Return the nearest common ancestor, and its child (or itself) on the way to each node."""
    below_first, below_second = first, second
    while first is not second:
        if first.depth >= second.depth and first.parent:
            below_first, first = first, first.parent
        elif second.parent:
            below_second, second = second, second.parent
    return first, below_first, below_second
