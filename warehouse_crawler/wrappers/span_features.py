"""The attributes of one span: its markup, its text, its neighbours and its place in a table.

A feature is a string, ``family:detail``. Spans share most of theirs with their row, column or
ancestors, so features come in groups, and a group is built and scored once.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property, lru_cache

from warehouse_crawler.language.text_shapes import kind, label, mask_digits, shape, words
from warehouse_crawler.wrappers.element_marks import marks
from warehouse_crawler.wrappers.nodes import LABEL_LENGTH, Cell, Node, Table
from warehouse_crawler.wrappers.tree import Span, Tree

Group = tuple[str, ...]
Ancestor = tuple[str, Group, int, bool]  # its tag, marks and position, and whether it is last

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
# Counts are capped, so that far places share a feature, and only a text's first words are used.
# Stored wrappers name the features that result, so these limits are part of the wrapper format.
MOST = {
    "ancestors": 4,
    "marked ancestors": 3,
    "ancestor position": 4,
    "inherited features": 60,
    "path length": 200,
    "inline elements": 6,
    "place in block": 6,
    "siblings before": 13,
    "siblings after": 3,
    "own words": 4,
    "neighbour words": 3,
    "caption length": 49,
    "header columns": 16,
    "stub rows": 8,
    "stub cells": 2,
    "columns": 15,
    "columns after": 6,
    "height": 4,
    "rows above": 3,
    "rows below": 2,
}

YEAR_LENGTH = 4  # a text of this length keeps its digits, since it may be a year

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "caption", "legend", "summary"})
_QUOTING_WHOLE = ("text:", "caption:", "column-beside:<", "column-beside:>")
_QUOTING_WORDS = ("word", "table-word", "heading", "banner")


def family(feature: str) -> str:
    return feature.partition(":")[0]


def quoting(values: Iterable[str], leaves: Iterable[str]) -> set[str]:
    """Return the features that repeat a value's text. They will differ on other pages."""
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


class SpanFeatures:
    """The features of a tree's spans, with caches of the groups that spans share."""

    def __init__(self, tree: Tree):
        self.tree = tree
        self._masked = mask_digits(tree.text)
        # The last, empty text stands both before the first text node and after the last.
        self._leaf_texts = [self._text(start, end) for start, end, _ in tree.leaves] + [""]
        self._marks: dict[Node, Group] = {}
        self._within: dict[Node | None, tuple[Group, str]] = {None: ((), "")}
        self._up: dict[Node | None, tuple[Group, Group]] = {None: ((), ())}
        self._blocks: dict[Node, Group] = {}
        self._levels: dict[Node, Ancestor] = {}
        self._rows: dict[tuple[Table, int], tuple[Group, Group, dict[int, Group]]] = {}
        self._columns: dict[tuple[int, int], dict[int, Group]] = {}
        self._tables: dict[tuple[Table, int], Group] = {}

    def groups(self, span: Span) -> tuple[Group, ...]:
        return (*self.setting(span), *self.details(span))

    def setting(self, span: Span) -> tuple[Group, ...]:
        """Return the features that a span shares with its block, row or column: the cheap ones."""
        block, cell = span.block, span.cell
        within, above = self._up.get(block.parent) or self._ancestors(block.parent)
        ends, headings = self._headings
        heading = headings[bisect_right(ends, span.start)]
        identity = _identity_features(block.tag, self.marks(block))
        if cell is None:
            return within, above, heading, identity, (), (), (), ()
        row, table, columns = self._rows.get((cell.table, cell.row)) or self._row(cell)
        column = columns.get(cell.column)
        if column is None:
            headers, width = cell.table.headers[cell.row], cell.table.width
            column = columns[cell.column] = _column_features(headers, cell.column, width)
        spans = ("spans:one",) if cell.column_end - cell.column == 1 else ("spans:several",)
        return within, above, heading, identity, row, column, table, spans

    def details(self, span: Span) -> tuple[Group, ...]:
        """Return a span's other features. Every span has the same number of groups."""
        start, end = span.start, span.end
        after = self._leaf_texts[bisect_right(self.tree.leaf_starts, end - 1)]
        starts, captions = self._captions
        return (
            self._own(span),
            self._blocks.get(span.block) or self._block(span.block),
            _text_features(self._text(start, end)),
            _before_features(self._text_before(span)),
            _after_features(after),
            captions[bisect_right(starts, start - 1)],
        )

    def marks(self, node: Node) -> Group:
        found = self._marks.get(node)
        if found is None:
            found = self._marks[node] = () if node.tag[0] == "@" else marks(node.element)
        return found

    def path(self, span: Span) -> str:
        """Return the tags from the root to a span's block."""
        return f"{self.within(span.block.parent)[1]}/{span.block.tag}"

    def within(self, node: Node | None) -> tuple[Group, str]:
        """Return the tags and marks of a node and all its ancestors, and its path."""
        unknown = []
        while node is not None and node not in self._within:
            unknown.append(node)
            node = node.parent
        known = self._within[node]
        for each in reversed(unknown):
            known = self._within[each] = _extended(*known, each.tag, self.marks(each))
        return known

    def _text(self, start: int, end: int) -> str:
        """Return as much of a stretch as its features depend on."""
        if end - start == YEAR_LENGTH:
            return self.tree.text[start:end]
        return self._masked[start : end if end - start < LABEL_LENGTH else start + LABEL_LENGTH]

    def _ancestors(self, parent: Node | None) -> tuple[Group, Group]:
        levels: list[Ancestor] = []
        node = parent
        while node is not None and len(levels) < MOST["ancestors"]:
            levels.append(self._levels.get(node) or self._level(node))
            node = node.parent
        within, path = self.within(parent)
        found = self._up[parent] = within, _ancestor_features(tuple(levels), path)
        return found

    def _level(self, node: Node) -> Ancestor:
        last = node.parent is None or node.parent.children[-1] is node
        # A row's place is told by the grid, which skips titles and notes.
        place = (
            (-1, False)
            if node.tag == "tr"
            else (min(node.position, MOST["ancestor position"]), last)
        )
        found = self._levels[node] = (node.tag, self.marks(node), *place)
        return found

    def _own(self, span: Span) -> Group:
        block, tree = span.block, self.tree
        if span.node is block and span.start == block.start and span.end == block.end:
            return _own_features((span.is_block, span.is_line, True, True, True), 0, 0, ())
        inline: list[tuple[str, Group]] = []
        node = span.node
        while node is not block and node.parent and len(inline) < MOST["inline elements"]:
            inline.append((node.tag, self.marks(node)))
            node = node.parent
        first, last = span.start == block.start, span.end == block.end
        leaf = line = 0
        if not first:
            leaf = min(tree.leaf_at(span.start) - tree.leaf_at(block.start), MOST["place in block"])
            line = min(tree.line_at(span.start) - tree.line_at(block.start), MOST["place in block"])
        element = span.start == span.node.start and span.end == span.node.end
        flags = (span.is_block, span.is_line, element, first, last)
        return _own_features(flags, leaf, line, tuple(inline))

    def _block(self, block: Node) -> Group:
        siblings = block.parent.children if block.parent else [block]
        at, left = block.position, len(siblings) - block.position - 1
        before = (siblings[at - 1].tag, self.marks(siblings[at - 1])) if at else ("", ())
        after = (siblings[at + 1].tag, self.marks(siblings[at + 1])) if left else ("", ())
        holds = False
        for child in block.children:
            holds = holds or (child.block is child and child.end > child.start)
        found = _block_features(
            min(at, MOST["siblings before"]),
            min(left, MOST["siblings after"]),
            before,
            after,
            holds,
        )
        self._blocks[block] = found
        return found

    def _text_before(self, span: Span) -> str:
        tree, cell = self.tree, span.cell
        if span.block.tag in _HEADINGS and span.start == span.block.start:
            return ""  # a heading has no label
        previous = bisect_right(tree.leaf_starts, span.start - 1) - 1
        if previous < 0:
            return ""
        if cell and cell.table.width > 1:
            other = tree.leaves[previous][2].cell
            if other and other.table is cell.table and other.row != cell.row:
                return ""  # the end of the row above is no label
        before = self._leaf_texts[previous]
        if len(before) == 1 and not before.isalnum():  # the colon of "<b>Price</b>: <i>3</i>"
            return self._leaf_texts[previous - 1] + before
        return before

    @cached_property
    def _captions(self) -> tuple[list[int], list[Group]]:
        """Where each text starts that ends in a colon or is a ``<dt>``; and the groups between."""
        text = self.tree.text
        found = [
            (start, label(text[start:end]))
            for start, end, node in self.tree.leaves
            if 1 < end - start <= MOST["caption length"]
            and (text[end - 1] == ":" or node.block.tag == "dt")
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

    @cached_property
    def _headings(self) -> tuple[list[int], list[Group]]:
        nodes = [node for node in self.tree.nodes if node.tag in _HEADINGS]
        nodes.sort(key=lambda node: node.end)
        texts = (self.tree.text_of(node)[:LABEL_LENGTH] for node in nodes)
        groups = [tuple(_named("heading", words(text)[: MOST["own words"]])) for text in texts]
        return [node.end for node in nodes], [(), *groups]

    def _row(self, cell: Cell) -> tuple[Group, Group, dict[int, Group]]:
        """Return the groups of a cell's row and table, and those of the columns met so far."""
        table = cell.table
        columns = self._columns.setdefault((id(table.headers[cell.row]), table.width), {})
        found = _row_features(table, cell.row), self.table(cell), columns
        self._rows[table, cell.row] = found
        return found

    def table(self, cell: Cell) -> Group:
        table = cell.table
        headers = table.headers[cell.row]
        key = (table, id(headers))
        if key not in self._tables:
            labels = [
                text for texts in list(headers.values())[: MOST["header columns"]] for text in texts
            ]
            stubs = [table.row_label(row) for row in range(min(len(table.rows), MOST["stub rows"]))]
            found = {
                word for text in labels + stubs for word in words(text)[: MOST["neighbour words"]]
            }
            self._tables[key] = (
                f"table:width={_capped(table.width, MOST['columns'])}",
                f"table:height={_capped(len(table.rows), MOST['height'])}",
                *_named("table-word", sorted(found)),
            )
        return self._tables[key]


@lru_cache(maxsize=5_000)
def _extended(group: Group, path: str, tag: str, own: Group) -> tuple[Group, str]:
    features = dict.fromkeys((*group, f"within:{tag}", *_named("within-mark", own)))
    steps = path if tag in ("tbody", "thead") else f"{path}/{tag}"
    return tuple(features)[-MOST["inherited features"] :], steps[-MOST["path length"] :]


@lru_cache(maxsize=5_000)
def _ancestor_features(levels: tuple[Ancestor, ...], path: str) -> Group:
    found = [f"path:{path}"]
    for height, (tag, own, position, last) in enumerate(levels, 1):
        found.append(f"up:{height}={tag}")
        if position >= 0:
            found.append(f"up-place:{height}={position}")
        if last:
            found.append(f"up-place:{height}=last")
        if height <= MOST["marked ancestors"]:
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
    outline = shape(text)
    return (
        f"kind:{kind(text)}",
        f"shape:{outline}",
        f"shape:^{outline[:1]}",
        f"size:{len(text).bit_length()}",
        f"text:{label(text)}",
        *_named("word", words(text)[: MOST["own words"]]),
    )


@lru_cache(maxsize=20_000)
def _before_features(text: str) -> Group:
    if not words(text):
        return (f"beside:<{kind(text)}", f"beside:<{shape(text)}")
    return (
        f"beside:<{kind(text)}",
        f"before:{label(text)}",
        *_named("before-word", words(text)[: MOST["neighbour words"]]),
    )


@lru_cache(maxsize=20_000)
def _after_features(text: str) -> Group:
    exact = f"after:{label(text)}" if words(text) else f"beside:>{shape(text)}"
    return (f"beside:>{kind(text)}", exact)


@lru_cache(maxsize=20_000)
def _label_features(axis: str, text: str) -> Group:
    found = [f"{axis}-kind:{kind(text)}"]
    if own := words(text):
        found += [f"{axis}-label:{label(text)}", *_named(f"{axis}-word", own[: MOST["own words"]])]
        found.append(f"{axis}-start:{' '.join(own[:2])}")
    return tuple(found)


def _row_features(table: Table, row: int) -> Group:
    cells, ranks = table.rows[row], table.ranks
    filled = len([cell for cell in cells if cell.text]) + len(table.carried[row])
    labels = (
        table.row_label(row),
        *[cell.text for cell in cells[: MOST["stub cells"]] if words(cell.text)],
    )
    above = min(ranks[row], MOST["rows above"] + 1)
    below = min(ranks[-1] - ranks[row + 1], MOST["rows below"] + 1)
    place = _row_place_features(above, below, table.is_header(row), filled > 1)
    return _row_group(place, labels, table.banners[row])


# Typed, since the rank of a second row is a bool, and stored wrappers weigh "first+True".
@lru_cache(maxsize=200, typed=True)
def _row_place_features(above: int, below: int, is_header: bool, several: bool) -> Group:
    return (
        f"row-place:first+{_capped(above, MOST['rows above'])}",
        f"row-place:last-{_capped(below, MOST['rows below'])}",
        f"row:{'header' if is_header else 'body'}",
        f"row:filled={'several' if several else 'one'}",
    )


@lru_cache(maxsize=5_000)
def _row_group(place: Group, labels: tuple[str, ...], banner: str) -> Group:
    found: Group = ()
    for text in labels:
        found += _label_features("row", text)
    return (
        *place,
        *dict.fromkeys(found),
        *_named("banner", words(banner)[: MOST["neighbour words"]]),
    )


def _column_features(headers: dict[int, tuple[str, ...]], column: int, width: int) -> Group:
    left, own, right = [headers.get(at, ("",)) for at in (column - 1, column, column + 1)]
    return _header_features(column, width, own, left[-1], right[-1])


@lru_cache(maxsize=5_000)
def _header_features(column: int, width: int, own: tuple[str, ...], left: str, right: str) -> Group:
    found = [
        f"column:first+{_capped(column, MOST['columns'])}",
        f"column:last-{_capped(width - 1 - column, MOST['columns after'])}",
    ]
    for text in own:
        found += _label_features("column", text)
    found += [f"column-beside:<{label(left)}", f"column-beside:>{label(right)}"]
    return tuple(dict.fromkeys(found))
