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
HABITS = {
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
RULES = {"same:row": "differs:row", "same:column": "differs:column"}  # and these are required


def _keys(span: Span) -> list[Hashable]:
    """Name the lines that a span lies on: its rows, its columns and their likes outside tables."""
    keys: list[Hashable] = []
    if cell := span.cell:
        for row in range(cell.row, cell.row_end):
            keys.append((cell.table, "row", row))
        for column in range(cell.column, cell.column_end):
            keys.append((cell.table, "column", column))
        keys.append(("column", cell.column))  # the header may be a table of its own
        if cell.table.width > 2:
            return keys
    node = span.block if span.is_block else span.node
    for height in range(3):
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
        if len(spans) > 2:
            for span in spans:
                for key in _keys(span):
                    starts, members = self.lines[key]
                    starts.append(span.start)
                    members.append(span)

    def near(self, span: Span, reach: int = 2) -> list[Span]:
        """Return the *reach* nearest on each side, in reading order and along each line."""
        if len(self.spans) <= 2:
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
            found.append(f"gap:{max(min(gap, 6), -6)}")
        else:
            found.append("differs:block")
        same_table = False
        if known.cell and span.cell and (same_table := known.cell.table is span.cell.table):
            found += _on_grid(known.cell, span.cell)
        if known.cell is span.cell or not same_table:  # spans defy the tree's view
            step = towards_span.position - towards_known.position
            found += [
                f"ancestor:{ancestor.tag}",
                # Does the candidate lie in an element with other tuples, and without this one?
                f"claimed:{towards_span is not ancestor and peers.any_in(towards_span)}",
                f"climb:known={min(known.block.depth - ancestor.depth, 6)}",
                f"offset:sibling={max(min(step, 6), -6)}",
                *_twins(known, span, ancestor),
            ]
        described.append(found)
    return described


@lru_cache(maxsize=5_000)
def _order_features(side: str, rivals: int, peers: int, is_nearest: bool) -> tuple[str, ...]:
    return (
        f"side:{side}",
        f"between:{side} rivals={min(rivals, 2)}",
        f"between:peers={min(peers, 2)}",
        f"nearest:{is_nearest}",
    )


def _on_grid(ours: Cell, theirs: Cell) -> tuple[str, ...]:
    row = ours.row < theirs.row_end and theirs.row < ours.row_end
    column = ours.column < theirs.column_end and theirs.column < ours.column_end
    down, across = theirs.row - ours.row, theirs.column - ours.column
    return _grid_features(row, column, 0 if row else down, 0 if column else across)


@lru_cache(maxsize=5_000)
def _grid_features(row: bool, column: bool, down: int, across: int) -> tuple[str, ...]:
    return (
        "same:table",
        "same:row" if row else "differs:row",
        "same:column" if column else "differs:column",
        f"offset:row={max(min(down, 4), -4)}",
        f"offset:column={max(min(across, 8), -8)}",
    )


def _twins(known: Span, span: Span, ancestor: Node) -> list[str]:
    """Compare positions among siblings: a rotated table may be made of lists or of arrays."""
    found = []
    ours, theirs = (each.block if each.is_block else each.node for each in (known, span))
    for height in range(3):
        if not ours.parent or not theirs.parent or ancestor in (ours.parent, theirs.parent):
            break
        shift = theirs.position - ours.position
        if abs(shift) <= 1:
            found.append(f"twin:{height}={shift}")
        if shift == len(theirs.parent.children) - len(ours.parent.children):
            found.append(f"twin:{height} from the end")
        ours, theirs = ours.parent, theirs.parent
    return found
