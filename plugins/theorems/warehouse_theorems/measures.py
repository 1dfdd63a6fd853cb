"""Learn how a paper is set: its body type, its columns, its leading and its paragraphs."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from warehouse_crawler.extractors.pdf import Span
from warehouse_theorems.rows import Row

ALIGNED = 2.5  # points: edges that differ by less are in line, but for their glyphs' overhang
_SMALLER = 0.94  # of the body's size: footnotes are at least one step under it
_SECOND_COLUMN = 0.45  # of a page's width: where the right column starts, at the earliest
_COMMON = 0.2  # of the commonest count: a rarer edge is that of a list or a quotation
_ENOUGH_LINES = 8  # to learn a column's edges from
_MAX_INDENT = 3.6  # ems


@dataclass
class Measures:
    """What is usual in one paper. Distances are in points."""

    font: str
    size: float
    leading: float = 0
    indent: float = 0  # of a paragraph's first line
    paragraph_gap: float = 0

    def is_small(self, row: Row) -> bool:
        return row.main.size < _SMALLER * self.size

    def is_at_margin(self, row: Row) -> bool:
        return row.indent < _MAX_INDENT * self.size

    def is_indented(self, row: Row) -> bool:
        """Whether the line starts where a new paragraph would."""
        return abs(row.indent - self.indent) < ALIGNED

    def is_short(self, row: Row) -> bool:
        return row.slack > self.size

    def is_slanted(self, span: Span) -> bool:
        """A font without a name tells nothing of itself, except that it is not the body's."""
        return span.italic or (span.font.startswith("#") and span.font != self.font)

    def is_upright(self, span: Span) -> bool:
        """Whether it is the body's type, in any size. Names in other fonts are never in italics."""
        return not self.is_slanted(span) and _family(span.font) == _family(self.font)

    def is_in_line(self, row: Row) -> bool:
        """Whether the line starts where those of a paragraph do."""
        return abs(row.indent) < ALIGNED or self.is_indented(row)

    def slant(self, row: Row) -> float | None:
        """Return the share of italics among the words, if there are any."""
        words = [
            pair for pair in row.worded if self.is_slanted(pair[0]) or self.is_upright(pair[0])
        ]
        total = sum(count for _, count in words)
        return sum(n for span, n in words if self.is_slanted(span)) / total if total else None


def measure(rows: list[Row]) -> Measures:
    """Learn the paper's measures, and place each line in its column."""
    faces: Counter[tuple[bool, str, float]] = Counter()
    for row in rows:
        for span, letters in row.worded:
            faces[span.italic, span.font, round(span.size, 1)] += letters
    _, font, size = max(faces, key=lambda face: (not face[0], faces[face]), default=(0, "", 10))
    paper = Measures(font, size)
    prose = [
        row for row in rows if row.is_wordy and abs(row.main.size - size) < (1 - _SMALLER) * size
    ]
    _place(rows, prose or rows)
    steps = [
        (above, row, step)
        for above, row in pairwise(prose)
        if above.page is row.page
        and size < (step := row.main.baseline - above.main.baseline) < 4 * size
    ]
    running = [step for above, _, step in steps if not above.ends_sentence]
    paper.leading = _commonest(running, 0.2) if running else 1.2 * size
    # A paragraph of the body starts after a sentence that leaves its line short.
    starts = [
        (row.indent, step - paper.leading)
        for above, row, step in steps
        if above.ends_sentence and paper.is_short(above) and abs(above.indent) < ALIGNED
        and row.spans[0].font == font and row.plain[:1].isupper() and not row.is_item
        and paper.is_at_margin(row) and not paper.is_short(row)
    ]  # fmt: skip
    indented = [indent for indent, _ in starts if indent > ALIGNED]
    if len(indented) > _COMMON * len(starts):
        paper.indent = _commonest(indented, 1)
    if gaps := sorted(gap for indent, gap in starts if abs(indent - paper.indent) < ALIGNED):
        paper.paragraph_gap = max(gaps[len(gaps) // 4], 0)  # the larger ones follow theorems
    return paper


def _family(font: str) -> str:
    return re.sub(r"\d+", "", font)


def _commonest(values: list[float], step: float) -> float:
    best = Counter(round(value / step) for value in values).most_common(1)[0][0]
    return median(value for value in values if abs(value / step - best) <= 1)


def _place(rows: list[Row], prose: list[Row]) -> None:
    """Odd and even pages may have margins of their own."""
    halves: dict[int, list[Row]] = defaultdict(list)
    for row in prose:
        halves[row.box.left > _SECOND_COLUMN * row.page.width].append(row)
    narrow = sum(row.box.right < (1 - _SECOND_COLUMN) * row.page.width for row in halves[0])
    if narrow < len(halves[0]) / 2 and len(halves[1]) < _COMMON * len(halves[0]):
        del halves[1]
    edges = {}
    for parity in (0, 1):
        columns = []
        for _, lines in sorted(halves.items()):
            own = [row for row in lines if row.page.number % 2 == parity]
            if lines:
                columns.append(_edges(own if len(own) >= _ENOUGH_LINES else lines))
        edges[parity] = columns
    for row in rows:
        columns = edges[row.page.number % 2]
        row.column = int(len(columns) > 1 and row.box.left > columns[0][1])
        left, right = columns[row.column]
        row.indent, row.slack = row.box.left - left, right - row.box.right


def _edges(rows: list[Row]) -> tuple[float, float]:
    lefts = Counter(round(row.box.left) for row in rows)
    left = min(edge for edge, count in lefts.items() if count >= _COMMON * 2 * max(lefts.values()))
    rights = sorted(row.box.right for row in rows)
    right = _commonest(rights, 1)
    justified = sum(abs(edge - right) < ALIGNED for edge in rights) > _COMMON * 2 * len(rights)
    return left, right if justified else rights[len(rights) * 9 // 10]
