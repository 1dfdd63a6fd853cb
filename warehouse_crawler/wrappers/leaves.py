"""The attributes of one span: its markup, its text, its neighbours and its place in a table.

A feature is a string, ``family:detail``. Spans share most of theirs with their row, column or
ancestors, so features come in groups, and a group is built and scored once.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property, lru_cache

from warehouse_crawler.wrappers.grid import LABEL_LENGTH, Cell, Table
from warehouse_crawler.wrappers.reading import Node
from warehouse_crawler.wrappers.tree import Span, Tree
from warehouse_crawler.wrappers.words import kind, label, marks, shape, words

Group = tuple[str, ...]

# How far each family can be trusted to hold on pages that were not seen. It scales the feature
# before a regularised fit, so where several explain the examples, the trusted ones get the weight.
TRUST = {
    "is": 1.0,  # whole cell, first in its block...
    "is-not": 0.4,  # which depends on what else the block holds
    "tag": 1.0,
    "mark": 0.9,
    "inline": 0.7,
    "inline-mark": 0.8,
    "place": 0.4,
    "sibling": 0.4,
    "up": 0.6,
    "up-mark": 0.6,
    "up-place": 0.3,
    "path": 0.6,
    "within": 0.4,
    "within-mark": 0.5,
    "kind": 0.9,
    "shape": 0.6,
    "size": 0.3,
    "text": 0.5,
    "word": 0.6,
    "before": 1.1,
    "before-word": 0.5,
    "after": 0.6,
    "beside": 0.4,
    "caption": 0.9,
    "captions": 0.6,
    "heading": 0.5,
    "column": 0.5,
    "column-label": 1.1,
    "column-start": 1.2,
    "column-word": 1.0,
    "column-kind": 0.6,
    "column-beside": 0.5,
    "row": 0.6,
    "row-label": 0.9,
    "row-start": 1.1,
    "row-word": 0.9,
    "row-place": 0.45,
    "row-kind": 0.5,
    "spans": 0.7,
    "table": 0.4,
    "table-word": 0.5,
    "banner": 0.4,
}
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "caption", "legend", "summary"})
_QUOTING_WHOLE = ("text:", "caption:", "column-beside:<", "column-beside:>")
_QUOTING_WORDS = ("word", "table-word", "heading", "banner")
_NO_CELL: tuple[Group, ...] = ((), (), (), ())


def family(feature: str) -> str:
    return feature.partition(":")[0]


def quoting(values: Iterable[str], leaves: Iterable[str]) -> set[str]:
    """Return the features that quote a value, or that take its text node for a fixed neighbour."""
    found: set[str] = set()
    for text in (value[:LABEL_LENGTH] for value in values if any(map(str.isalpha, value))):
        found.update(_label_features("row", text)[1:], _label_features("column", text)[1:])
        found.update(f"{name}{label(text)}" for name in _QUOTING_WHOLE)
        found.update(f"{name}:{word}" for name in _QUOTING_WORDS for word in words(text))
    for text in (leaf[:LABEL_LENGTH] for leaf in leaves):
        found.update(_before_features(text)[1:], _after_features(text)[1:])
    return found


def _capped(number: int, most: int) -> str:
    return str(number) if number <= most else "more"


def _named(name: str, details: Iterable[str]) -> list[str]:
    return [f"{name}:{detail}" for detail in details]


class Describer:
    """Gives the features of a tree's spans, and remembers what they share."""

    def __init__(self, tree: Tree):
        self.tree = tree
        self._marks: dict[Node, Group] = {}
        self._within: dict[Node | None, tuple[Group, str]] = {None: ((), "")}
        self._up: dict[Node | None, tuple[Group, Group]] = {None: ((), ())}
        self._blocks: dict[Node, Group] = {}
        self._rows: dict[tuple[Table, int], Group] = {}
        self._columns: dict[tuple[int, int, int], Group] = {}
        self._tables: dict[tuple[Table, int], Group] = {}

    def groups(self, span: Span) -> tuple[Group, ...]:
        return (*self.setting(span), *self.details(span))

    def setting(self, span: Span) -> tuple[Group, ...]:
        """Return the features that a span shares with its block, row or column: the cheap ones."""
        block = span.block
        return (
            *self._ancestors(block.parent),
            self._heading(span.start),
            _identity_features(block.tag, self.marks(block)),
            *(self._grid(span.cell) if span.cell else _NO_CELL),
        )

    def details(self, span: Span) -> tuple[Group, ...]:
        """Return the rest. Like the setting, it is always the same number of groups."""
        text = self.tree.text[span.start : min(span.end, span.start + LABEL_LENGTH)]
        return (
            self._own(span),
            self._block(span.block),
            _text_features(text),
            *self._neighbours(span),
        )

    def marks(self, node: Node) -> Group:
        if node not in self._marks:
            self._marks[node] = () if node.tag[0] == "@" else marks(node.element)
        return self._marks[node]

    def path(self, span: Span) -> str:
        """Return the tags from the root to a span's block."""
        return f"{self.within(span.block.parent)[1]}/{span.block.tag}"

    def within(self, node: Node | None) -> tuple[Group, str]:
        """Return all that a node and its ancestors are, at any depth, and its path."""
        unknown = []
        while node is not None and node not in self._within:
            unknown.append(node)
            node = node.parent
        known = self._within[node]
        for each in reversed(unknown):
            known = self._within[each] = _extended(*known, each.tag, self.marks(each))
        return known

    def _ancestors(self, parent: Node | None) -> tuple[Group, Group]:
        if parent not in self._up:
            levels: list[tuple[str, Group, int, bool]] = []
            node = parent
            while node is not None and len(levels) < 4:
                last = node.parent is None or node.parent.children[-1] is node
                # A row's place is told by the grid, which skips titles and notes.
                place = (-1, False) if node.tag == "tr" else (min(node.position, 4), last)
                levels.append((node.tag, self.marks(node), *place))
                node = node.parent
            within, path = self.within(parent)
            self._up[parent] = within, _ancestor_features(tuple(levels), path)
        return self._up[parent]

    def _own(self, span: Span) -> Group:
        block, tree = span.block, self.tree
        inline: list[tuple[str, Group]] = []
        node = span.node
        while node is not block and node.parent and len(inline) < 6:
            inline.append((node.tag, self.marks(node)))
            node = node.parent
        first, last = span.start == block.start, span.end == block.end
        leaf = line = 0
        if not first:
            leaf = min(tree.leaf_at(span.start) - tree.leaf_at(block.start), 6)
            line = min(tree.line_at(span.start) - tree.line_at(block.start), 6)
        element = span.start == span.node.start and span.end == span.node.end
        flags = (span.is_block, span.is_line, element, first, last)
        return _own_features(flags, leaf, line, tuple(inline))

    def _block(self, block: Node) -> Group:
        if block not in self._blocks:
            siblings = block.parent.children if block.parent else [block]
            at, left = block.position, len(siblings) - block.position - 1
            before = (siblings[at - 1].tag, self.marks(siblings[at - 1])) if at else ("", ())
            after = (siblings[at + 1].tag, self.marks(siblings[at + 1])) if left else ("", ())
            holds = any(
                child.block is child and child.end > child.start for child in block.children
            )
            self._blocks[block] = _block_features(min(at, 13), min(left, 3), before, after, holds)
        return self._blocks[block]

    def _neighbours(self, span: Span) -> tuple[Group, Group, Group]:
        previous = self.tree.leaf_at(span.start - 1)
        before = self.tree.leaf_text(previous)
        if len(before) == 1 and not before.isalnum():  # the colon of "<b>Price</b>: <i>3</i>"
            before = self.tree.leaf_text(previous - 1) + before
        cell = span.cell
        if cell and previous >= 0 and cell.table.width > 1:
            other = self.tree.leaves[previous][2].cell
            if other and other.table is cell.table and other.row != cell.row:
                before = ""  # the end of the row above is no label
        if span.block.tag in _HEADINGS and span.start == span.block.start:
            before = ""  # a heading has no label
        after = self.tree.leaf_text(self.tree.leaf_at(span.end - 1) + 1)
        return _before_features(before), _after_features(after), self._caption(span)

    def _caption(self, span: Span) -> Group:
        """Name the nearest text before the span that ends in a colon or is a ``<dt>``."""
        starts, captions = self._captions
        return captions[bisect_right(starts, span.start - 1)]

    @cached_property
    def _captions(self) -> tuple[list[int], list[Group]]:
        text = self.tree.text
        found = [
            (start, label(text[start:end]))
            for start, end, node in self.tree.leaves
            if 1 < end - start < 50 and (text[end - 1] == ":" or node.block.tag == "dt")
        ]
        names = ["", "", *(name for _, name in found)]
        # "total:" says little without the "Area:" before it.
        groups = [
            (
                f"caption:{name}",
                f"captions:{previous}/{name}",
                f"captions:{previous}",
                f"captions:{first}",
            )
            for first, previous, name in zip(names, names[1:], names[2:], strict=False)
        ]
        return [start for start, _ in found], [(), *groups]

    def _heading(self, offset: int) -> Group:
        ends, headings = self._headings
        return headings[bisect_right(ends, offset)]

    @cached_property
    def _headings(self) -> tuple[list[int], list[Group]]:
        nodes = [node for node in self.tree.nodes if node.tag in _HEADINGS]
        nodes.sort(key=lambda node: node.end)
        texts = (self.tree.text_of(node)[:LABEL_LENGTH] for node in nodes)
        groups = [tuple(_named("heading", words(text)[:4])) for text in texts]
        return [node.end for node in nodes], [(), *groups]

    def _grid(self, cell: Cell) -> tuple[Group, ...]:
        table = cell.table
        headers = table.headers[cell.row]
        row, column = (table, cell.row), (id(headers), cell.column, table.width)
        if row not in self._rows:
            self._rows[row] = _row_features(table, cell.row)
        if column not in self._columns:
            self._columns[column] = _column_features(headers, cell.column, table.width)
        wide = cell.column_end - cell.column
        spans = ("spans:one",) if wide == 1 else ("spans:several",)
        return self._rows[row], self._columns[column], self.table(cell), spans

    def table(self, cell: Cell) -> Group:
        table = cell.table
        headers = table.headers[cell.row]
        key = (table, id(headers))
        if key not in self._tables:
            labels = [text for texts in list(headers.values())[:16] for text in texts]
            stubs = [table.row_label(row) for row in range(min(len(table.rows), 8))]
            found = {word for text in labels + stubs for word in words(text)[:3]}
            self._tables[key] = (
                f"table:width={_capped(table.width, 15)}",
                f"table:height={_capped(len(table.rows), 4)}",
                *_named("table-word", sorted(found)),
            )
        return self._tables[key]


@lru_cache(maxsize=5_000)
def _extended(group: Group, path: str, tag: str, own: Group) -> tuple[Group, str]:
    features = dict.fromkeys((*group, f"within:{tag}", *_named("within-mark", own)))
    steps = path if tag in ("tbody", "thead") else f"{path}/{tag}"
    return tuple(features)[-60:], steps[-200:]


@lru_cache(maxsize=5_000)
def _ancestor_features(levels: tuple[tuple[str, Group, int, bool], ...], path: str) -> Group:
    found = [f"path:{path}"]
    for height, (tag, own, position, last) in enumerate(levels, 1):
        found.append(f"up:{height}={tag}")
        if position >= 0:
            found.append(f"up-place:{height}={position}")
        if last:
            found.append(f"up-place:{height}=last")
        if height <= 3:
            found += _named("up-mark", (f"{height}{mark}" for mark in own))
    return tuple(found)


@lru_cache(maxsize=5_000)
def _own_features(
    flags: tuple[bool, ...], leaf: int, line: int, inline: tuple[tuple[str, Group], ...]
) -> Group:
    names = ("block", "line", "element", "first", "last")
    found = [
        f"{'is' if flag else 'is-not'}:{name}" for name, flag in zip(names, flags, strict=True)
    ]
    found += [f"place:leaf={leaf}", f"place:line={line}"]
    for tag, own in inline:
        found += [f"inline:{tag}", *_named("inline-mark", own)]
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=5_000)
def _identity_features(tag: str, own: Group) -> Group:
    return f"tag:{tag}", *_named("mark", own)


@lru_cache(maxsize=5_000)
def _block_features(
    position: int,
    left: int,
    before: tuple[str, Group],
    after: tuple[str, Group],
    holds_blocks: bool,
) -> Group:
    return (
        f"place:first+{position}",
        f"place:last-{left}",
        f"place:{'container' if holds_blocks else 'innermost'}",
        *_named("sibling", (f"<{detail}" for detail in (before[0], *before[1]))),
        *_named("sibling", (f">{detail}" for detail in (after[0], *after[1]))),
    )


@lru_cache(maxsize=20_000)
def _text_features(text: str) -> Group:
    return (
        f"kind:{kind(text)}",
        f"shape:{shape(text)}",
        f"shape:^{shape(text)[:1]}",
        f"size:{len(text).bit_length()}",
        f"text:{label(text)}",
        *_named("word", words(text)[:4]),
    )


@lru_cache(maxsize=20_000)
def _before_features(text: str) -> Group:
    if not words(text):
        return (f"beside:<{kind(text)}", f"beside:<{shape(text)}")
    return (
        f"beside:<{kind(text)}",
        f"before:{label(text)}",
        *_named("before-word", words(text)[:3]),
    )


@lru_cache(maxsize=20_000)
def _after_features(text: str) -> Group:
    exact = f"after:{label(text)}" if words(text) else f"beside:>{shape(text)}"
    return (f"beside:>{kind(text)}", exact)


def _label_features(axis: str, text: str) -> list[str]:
    found = [f"{axis}-kind:{kind(text)}"]
    if words(text):
        found += [f"{axis}-label:{label(text)}", *_named(f"{axis}-word", words(text)[:4])]
        found.append(f"{axis}-start:{' '.join(words(text)[:2])}")
    return found


def _row_features(table: Table, row: int) -> Group:
    cells = table.rows[row]
    filled = sum(bool(cell.text) for cell in cells) + len(table.carried[row])
    labels = [table.row_label(row), *(cell.text for cell in cells[:2] if words(cell.text))]
    return (
        f"row-place:first+{_capped(table.ranks[row], 3)}",
        f"row-place:last-{_capped(table.ranks[-1] - table.ranks[row + 1], 2)}",
        f"row:{'header' if table.is_header(row) else 'body'}",
        f"row:filled={'one' if filled < 2 else 'several'}",
        *dict.fromkeys(name for text in labels[:3] for name in _label_features("row", text)),
        *_named("banner", words(table.banners[row])[:3]),
    )


def _column_features(headers: dict[int, tuple[str, ...]], column: int, width: int) -> Group:
    found = [f"column:first+{_capped(column, 15)}", f"column:last-{_capped(width - 1 - column, 6)}"]
    for text in headers.get(column, ("",)):
        found += _label_features("column", text)
    for side, other in (("<", column - 1), (">", column + 1)):
        found.append(f"column-beside:{side}{label(headers.get(other, ('',))[-1])}")
    return tuple(dict.fromkeys(found))
