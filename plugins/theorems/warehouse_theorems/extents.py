"""Find where each statement and proof ends."""

from __future__ import annotations

from collections import Counter

from warehouse_crawler.extractors.pdf import Box
from warehouse_theorems.breaks import Breaks
from warehouse_theorems.heads import PROOF, Head
from warehouse_theorems.measures import Measures
from warehouse_theorems.rows import Row

_MARKED = 0.5  # of a paper's proofs: if so many have an end mark, the mark is what ends them
_FRAME = 3  # ems from a frame to its text, at most
_ASIDES = ("remark", "example", "definition")  # these may have an end mark of their own


class Extents:
    """The ends of a paper's blocks, each as the index of the first line after it."""

    def __init__(self, rows: list[Row], heads: dict[int, Head], paper: Measures) -> None:
        self._rows, self._heads, self._paper = rows, heads, paper
        self._breaks = Breaks(rows, heads, paper)
        self._breaks.learn({at: self._limit(at) for at in heads})
        proofs = [at for at, head in heads.items() if head.kind == PROOF and not head.section]
        marks = Counter(rows[self._limit(at) - 1].mark for at in proofs)
        self._marked = marks[None] <= (1 - _MARKED) * len(proofs)

    def end(self, head: Head) -> int:
        limit = self._limit(head.at)
        if head.kind == PROOF:
            return self._end_of_proof(head, limit)
        rows = self._rows
        if frame := self._frame(rows[head.at]):
            page = rows[head.at].page
            for at in range(head.at + 1, limit):
                if rows[at].page is not page or rows[at].column != rows[head.at].column:
                    break
                if rows[at].main.baseline > frame.bottom:
                    return at
            else:
                return limit
        if self._breaks.is_italic(head, limit):
            return self._breaks.end_of_italics(head, limit)
        if rows[limit - 1].mark and self._ends_asides(head):
            return limit
        return self._breaks.end_of_spacing(head, limit)

    def _limit(self, start: int) -> int:
        """Only a proof with others in it runs past an end mark, a heading or the next head."""
        for at in range(start + 1, len(self._rows)):
            if self._rows[at - 1].mark or self._rows[at].heading or at in self._heads:
                return at
        return len(self._rows)

    def _ends_asides(self, head: Head) -> bool:
        """Whether most statements of this kind have an end mark."""
        alike = [at for at, other in self._heads.items() if other.kind == head.kind]
        marked = sum(bool(self._rows[self._limit(at) - 1].mark) for at in alike)
        return head.kind in _ASIDES and marked > _MARKED * len(alike)

    def _end_of_proof(self, head: Head, limit: int) -> int:
        if self._rows[limit - 1].mark or head.section:
            return limit
        if self._marked and (end := self._end_of_nesting(limit)):
            return end
        if self._breaks.is_italic(head, limit):
            return self._breaks.end_of_italics(head, limit)
        return self._breaks.end_of_spacing(head, limit)

    def _end_of_nesting(self, start: int) -> int | None:
        """Return the end of a proof that has claims in it: at the first mark that is not theirs."""
        depth, aside, titled = 1, 0, False
        for at in range(start, len(self._rows)):
            row, head = self._rows[at], self._heads.get(at)
            titled |= row.heading and not head  # a step of this proof, if its mark comes next
            if head and (titled or head.section or head.kind == "theorem"):
                return None
            if head and head.kind == PROOF:
                depth += 1
            elif head and head.kind in _ASIDES and self._ends_asides(head):
                aside = self._limit(at)
            if row.mark and at >= aside and not (depth := depth - 1):
                return at + 1
        return None

    def _frame(self, row: Row) -> Box | None:
        """Return the shading behind a head, or the rule down its left."""
        reach = _FRAME * self._paper.size
        left = max(row.box.left - reach, row.box.left - row.indent - reach / 2)  # in its column
        frames = [
            shape
            for shape in row.page.shapes
            if left < shape.left < row.box.left
            and row.box.top - reach < shape.top < row.main.baseline
            and shape.bottom > row.box.bottom + self._paper.leading
            and (shape.right > row.box.right or shape.right < row.box.left)
        ]
        return max(frames, key=lambda shape: shape.bottom, default=None)
