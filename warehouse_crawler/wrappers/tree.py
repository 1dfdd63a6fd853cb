"""A document as one text that a reader sees, with the elements that cover each stretch of it."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from lxml import etree

from warehouse_crawler.wrappers.grid import Cell, lay_out

_INLINE = frozenset(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label mark "  # noqa: SIM905
    "nobr q s samp small span strike strong sub sup time tt u var wbr input".split()
)
_UNSEEN = frozenset({"script", "style", "template", "svg", "colgroup", "link"})
_ROLES = {
    "table": "table",
    "grid": "table",
    "row": "tr",
    "cell": "td",
    "gridcell": "td",
    "columnheader": "th",
    "rowheader": "th",
}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NOTE_MARK = re.compile(r"\[.{1,20}\]|\(?\w{1,2}\)|[*†‡§]+")


@dataclass(frozen=True)
class Reading:
    """What counts as a page's text. Training picks the first that holds all the examples."""

    notes: bool = False  # keep footnote marks
    hidden: bool = False  # keep inline elements that a browser hides, such as sort keys
    glued: bool = False  # a line break gives no space
    attributes: tuple[str, ...] = ()  # HTML attributes to read as text; XML's are always read
    separator: str = ""  # ends a line, where one text holds several tuples


class Node:
    """An element, or an attribute (its tag starts with ``@``), and its stretch of the text."""

    __slots__ = (
        "block",
        "cell",
        "children",
        "depth",
        "element",
        "end",
        "parent",
        "position",
        "start",
        "tag",
    )

    def __init__(self, tag: str, element: etree._Element, parent: Node | None, inline: bool):
        self.tag, self.element, self.parent = tag, element, parent
        self.children: list[Node] = []
        self.start = self.end = -1
        self.cell: Cell | None = None  # the innermost table cell around it
        self.depth: int = parent.depth + 1 if parent else 0
        self.position: int = len(parent.children) if parent else 0
        self.block: Node = parent.block if parent and inline else self
        if parent:
            parent.children.append(self)


class Span:
    """A stretch of text that may be a value: an element's, a line's or a text node's."""

    __slots__ = ("block", "cell", "end", "is_block", "is_line", "node", "start")

    def __init__(self, start: int, end: int, node: Node):
        self.start, self.end = start, end
        self.node = node  # the innermost element that holds it
        self.block = node.block
        self.cell = node.cell
        self.is_block = self.is_line = False


class Tree:
    """The text of a parsed document, and its spans in reading order."""

    def __init__(self, root: etree._Element, html: bool, reading: Reading):
        builder = _Builder(html, reading)
        builder.walk(root)
        self.text = "".join(builder.pieces)
        self.nodes, self.leaves, self.lines = builder.nodes, builder.leaves, builder.lines
        self.leaf_starts = [leaf[0] for leaf in self.leaves]
        self.line_starts = [line[0] for line in self.lines]
        lay_out(self.nodes, self.text)

    def text_of(self, stretch: Span | Node) -> str:
        return self.text[stretch.start : stretch.end]

    def leaf_at(self, offset: int) -> int:
        return bisect_right(self.leaf_starts, offset) - 1

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    @cached_property
    def spans(self) -> list[Span]:
        """One span for each distinct stretch, so that ``<td><b>1</b></td>`` gives one."""
        found = {(start, end): Span(start, end, node) for start, end, node in self.leaves}
        empty = []
        for node in reversed(self.nodes):  # children before their parents
            is_cell = node.cell is not None and node.cell.node is node
            if node.start == node.end:
                if is_cell:  # an empty cell stands for a missing value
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
                if is_cell and span.cell is node.cell:
                    span.block = node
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


class _Builder:
    """Walks the elements once, squeezing white space as a browser does."""

    def __init__(self, html: bool, reading: Reading):
        self.html, self.reading = html, reading
        self.pieces: list[str] = []
        self.nodes: list[Node] = []
        self.leaves: list[tuple[int, int, Node]] = []
        self.lines: list[tuple[int, int, Node]] = []
        self.length = 0
        self.space = False  # is a space owed before the next text?
        self.line: tuple[int, Node] | None = None
        self.unstarted: list[Node] = []
        self.preformatted = 0

    def walk(self, root: etree._Element) -> None:
        stack = [(self.open(root, None), iter(root))]
        while stack:
            node, children = stack[-1]
            for element in children:
                if element.tag == "br":
                    self.end_line()
                elif not self.is_unseen(element):
                    stack.append((self.open(element, node), iter(element)))
                    break
                if element.tail:
                    self.write(element.tail, node)
            else:
                stack.pop()
                self.close(node)
                if node.parent and (tail := node.element.tail):
                    self.write(tail, node.parent)

    def is_unseen(self, element: etree._Element) -> bool:
        tag = element.tag
        if not isinstance(tag, str):
            return True
        if not self.html:
            return False
        if tag == "sup" and not self.reading.notes and _is_note_mark(element):
            return True
        # Hidden blocks are tabs and folded sections, which a reader can open.
        if tag == "span" and not self.reading.hidden:
            style = element.get("style")
            return bool(style and _HIDDEN.search(style)) or element.get("hidden") is not None
        return tag in _UNSEEN

    def open(self, element: etree._Element, parent: Node | None) -> Node:
        tag = element.tag
        if self.html:
            if tag in ("div", "span"):
                tag = _ROLES.get(element.get("role", ""), tag)
            self.preformatted += tag == "pre"
            inline = tag in _INLINE
        else:
            tag = tag.rpartition("}")[2]
            inline = parent is not None and _is_in_prose(element, parent)
        node = self.add(tag, element, parent, inline)
        if not inline:
            self.end_line()
        if self.reading.attributes or not (self.html or inline):
            self.read_attributes(node)
        if element.text:
            self.write(element.text, node)
        return node

    def add(self, tag: str, element: etree._Element, parent: Node | None, inline: bool) -> Node:
        node = Node(tag, element, parent, inline)
        self.nodes.append(node)
        self.unstarted.append(node)
        return node

    def read_attributes(self, owner: Node) -> None:
        for name, value in owner.element.items():
            if not self.html or name in self.reading.attributes:
                self.end_line(apart=True)
                node = self.add(f"@{name!s}", owner.element, owner, inline=False)
                self.write(str(value), node)
                self.close(node)
                self.space = True

    def close(self, node: Node) -> None:
        if node.start < 0:
            node.start = self.length
            self.unstarted.pop()
        node.end = self.length
        if node.block is node:
            self.end_line(apart=node.tag in ("td", "th"))
            self.preformatted -= self.html and node.tag == "pre"

    def end_line(self, apart: bool = False) -> None:
        if self.line:
            self.lines.append((self.line[0], self.length, self.line[1]))
            self.line = None
        if apart or not self.reading.glued:
            self.space = True

    def write(self, raw: str, node: Node) -> None:
        separator = self.reading.separator
        if self.preformatted and "\n" in raw:
            for line in raw.split("\n")[:-1]:
                self.write(line + " ", node)
                self.end_line()
            raw = raw.rpartition("\n")[2]
        if separator and separator in raw:
            *parts, raw = raw.split(separator)
            for part in parts:
                self.append(part, node)
                self.break_at(separator, node)
        self.append(raw, node)

    def break_at(self, separator: str, node: Node) -> None:
        for text in (separator, ""):  # the separator is a line of its own
            space = self.space
            self.end_line()
            self.space = space
            self.append(text, node)

    def append(self, raw: str, node: Node) -> None:
        text = " ".join(raw.split())
        if not text:
            self.space = self.space or bool(raw)
            return
        if self.length and (self.space or raw[0].isspace()):
            self.pieces.append(" ")
            self.length += 1
        start = self.length
        for waiting in self.unstarted:
            waiting.start = start
        self.unstarted.clear()
        self.line = self.line or (start, node.block)
        self.pieces.append(text)
        self.length += len(text)
        self.leaves.append((start, self.length, node))
        self.space = raw[-1].isspace()


def _is_note_mark(sup: etree._Element) -> bool:
    """Tell ``[1]``, or a linked ``a``, from the superscripts of ``km²`` and ``1er``."""
    text = "".join(map(str, sup.itertext())).strip()
    return bool(_NOTE_MARK.fullmatch(text)) or sup.find(".//a") is not None


def _is_in_prose(element: etree._Element, parent: Node) -> bool:
    """XML has no list of inline tags: an element is inline if text stands beside it."""
    before = element.getprevious()
    beside = (parent.element.text if before is None else before.tail, element.tail)
    return any(text and not text.isspace() for text in beside)
