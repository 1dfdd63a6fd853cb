"""The candidates that may complete a partial tuple, and the attributes of a pair of spans.

Candidates are looked up by row, column and reading order, so their number does not grow with the
page: a table of n rows costs n look-ups, not n² pairs.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache

from warehouse_crawler.wrappers.nodes import Cell, Node
from warehouse_crawler.wrappers.tree import Span, Tree, common_ancestor

# How far each family of features can be trusted on other pages, as in span_features.TRUST.
PAIR_TRUST = {
    "same": 2.0,
    "differs": 1.0,
    "claimed": 1.8,
    "side": 0.9,
    "nearest": 0.9,
    "between": 0.8,
    "ancestor": 0.7,
    "climb": 0.5,
    "twin": 1.2,
    "rank": 0.3,
    "offset": 0.4,
    "gap": 0.3,
    "empty": 3.0,
}
# What held in every example is preferred by this much, even if no counter-example taught it.
TIE_BREAKERS = {
    "same:row": 0.8,
    "same:column": 0.8,
    "same:table": 0.6,
    "same:block": 0.6,
    "same:line": 0.4,
    "nearest:True": 0.5,
    "between:before rivals=0": 0.5,
    "between:after rivals=0": 0.5,
    "side:before": 0.6,
    "side:after": 0.6,
    "between:peers=0": 0.2,
    "rank:same": 0.2,
}
# If one of these held in every example, its opposite rules a candidate out.
REQUIRED = {"same:row": "differs:row", "same:column": "differs:column"}

REACH = 2  # candidates on each side of a value, in reading order and along each line
# Distances are capped, so that far ones share a feature. These are part of the wrapper format.
MOST = {"between": 2, "gap": 6, "climb": 6, "siblings": 6, "rows": 4, "columns": 8}

NARROW_TABLE = 2  # columns; such a table may be a list of properties, so its nesting counts too
LIST_DEPTH = 3  # ancestors whose position is compared, as lists may stand for rows and columns
FEW_SPANS = 2  # so few are all candidates, and need no index


def _keys(span: Span) -> list[Hashable]:
    """Name the lines that a span lies on: its rows, its columns and their likes outside tables."""
    keys: list[Hashable] = []
    if cell := span.cell:
        for row in range(cell.row, cell.row_end):
            keys.append((cell.table, "row", row))
        for column in range(cell.column, cell.column_end):
            keys.append((cell.table, "column", column))
        keys.append(("column", cell.column))  # the header may be a table of its own
        if cell.table.width > NARROW_TABLE:
            return keys
    node = span.block if span.is_block else span.node
    for height in range(LIST_DEPTH):
        if node.parent is None or node.parent.parent is None:
            break
        above, first = node.parent.parent, node.position
        last = first - len(node.parent.children)
        for owner in (above, above.parent):
            keys += (owner, height, first), (owner, height, last)
        node = node.parent
    return keys


class Neighbours:
    """Spans in reading order, indexed by the lines that they lie on."""

    def __init__(self, spans: Sequence[Span]):
        self.spans = spans
        self.starts = [span.start for span in spans]
        self.lines: dict[Hashable, tuple[list[int], list[Span]]] = defaultdict(lambda: ([], []))
        if len(spans) > FEW_SPANS:
            for span in spans:
                for key in _keys(span):
                    starts, members = self.lines[key]
                    starts.append(span.start)
                    members.append(span)

    def near(self, span: Span, reach: int = REACH) -> list[Span]:
        """Return the *reach* nearest on each side, in reading order and along each line."""
        if len(self.spans) <= FEW_SPANS:
            return list(self.spans)
        at = bisect_left(self.starts, span.start)
        found = list(self.spans[max(at - reach, 0) : at + reach])
        for key in _keys(span):
            if line := self.lines.get(key):
                starts, members = line
                at = bisect_left(starts, span.start)
                found += members[at - reach if at > reach else 0 : at + reach]
                found.append(members[0])  # the header, however far
        return list(dict.fromkeys(found))

    def between(self, first: Span, second: Span) -> int:
        low, high = first.start, second.start
        if low > high:
            low, high = high, low
        count = bisect_left(self.starts, high) - bisect_right(self.starts, low)
        return count if count > 0 else 0

    def any_in(self, node: Node) -> bool:
        return bisect_left(self.starts, node.end) > bisect_left(self.starts, node.start)

    def rank(self, span: Span) -> int:
        return bisect_left(self.starts, span.start)


def pair_features(
    tree: Tree, known: Span, candidates: Sequence[Span], peers: Neighbours, rivals: Neighbours
) -> list[list[str]]:
    """Describe each candidate against a value of the partial tuple.

    *peers* are the likely values of the known span's field; *rivals*, those of the candidates'.
    """
    meetings = [common_ancestor(known.block, each.block) for each in candidates]
    deepest = max([meeting[0].depth for meeting in meetings] or [0])
    rank = peers.rank(known) if len(peers.spans) == len(rivals.spans) else None
    described = []
    for span, (ancestor, towards_known, towards_span) in zip(candidates, meetings, strict=True):
        side = "before" if span.start < known.start else "after"
        others, own = rivals.between(known, span), peers.between(known, span)
        found = [*_order_features(side, others, own, ancestor.depth == deepest)]
        if rank is not None and rank == rivals.rank(span):
            found.append("rank:same")
        if known.block is span.block:
            same_line = tree.line_at(known.start) == tree.line_at(span.start)
            found += ["same:block", "same:line" if same_line else "differs:line"]
            gap = tree.leaf_at(span.start) - tree.leaf_at(known.start)
            found.append(f"gap:{_clamped(gap, 'gap')}")
        else:
            found.append("differs:block")
        same_table = False
        if known.cell and span.cell and (same_table := known.cell.table is span.cell.table):
            found += _on_grid(known.cell, span.cell)
        if known.cell is span.cell or not same_table:  # in one table, the grid says more
            step = towards_span.position - towards_known.position
            found += [
                f"ancestor:{ancestor.tag}",
                # Does the candidate lie in an element with other tuples, and without this one?
                f"claimed:{towards_span is not ancestor and peers.any_in(towards_span)}",
                f"climb:known={_clamped(known.block.depth - ancestor.depth, 'climb')}",
                f"offset:sibling={_clamped(step, 'siblings')}",
                *_position_features(known, span, ancestor),
            ]
        described.append(found)
    return described


@lru_cache(maxsize=5_000)
def _order_features(side: str, rivals: int, peers: int, is_nearest: bool) -> tuple[str, ...]:
    return (
        f"side:{side}",
        f"between:{side} rivals={_clamped(rivals, 'between')}",
        f"between:peers={_clamped(peers, 'between')}",
        f"nearest:{is_nearest}",
    )


def _clamped(distance: int, kind: str) -> int:
    return max(min(distance, MOST[kind]), -MOST[kind])


def _on_grid(ours: Cell, theirs: Cell) -> tuple[str, ...]:
    row, column = ours.shares_row(theirs), ours.shares_column(theirs)
    down, across = theirs.row - ours.row, theirs.column - ours.column
    return _grid_features(row, column, 0 if row else down, 0 if column else across)


@lru_cache(maxsize=5_000)
def _grid_features(row: bool, column: bool, down: int, across: int) -> tuple[str, ...]:
    return (
        "same:table",
        "same:row" if row else "differs:row",
        "same:column" if column else "differs:column",
        f"offset:row={_clamped(down, 'rows')}",
        f"offset:column={_clamped(across, 'columns')}",
    )


def _position_features(known: Span, span: Span, ancestor: Node) -> list[str]:
    """Compare positions among siblings: a rotated table may be made of lists or of arrays."""
    found = []
    ours, theirs = (each.block if each.is_block else each.node for each in (known, span))
    for height in range(LIST_DEPTH):
        if not ours.parent or not theirs.parent or ancestor in (ours.parent, theirs.parent):
            break
        shift = theirs.position - ours.position
        if abs(shift) <= 1:
            found.append(f"twin:{height}={shift}")
        if shift == len(theirs.parent.children) - len(ours.parent.children):
            found.append(f"twin:{height} from the end")
        ours, theirs = ours.parent, theirs.parent
    return found
