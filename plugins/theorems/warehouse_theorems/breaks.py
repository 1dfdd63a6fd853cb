"""Find where a block without an end mark gives way to the text: by its italics, or its spacing."""

from __future__ import annotations

import re
from collections import defaultdict
from enum import Enum, auto
from statistics import median

from warehouse_theorems import words
from warehouse_theorems.heads import PROOF, UNPROVED, Head
from warehouse_theorems.measures import ALIGNED, Measures
from warehouse_theorems.rows import Row, is_mathematical

_ITALIC = 0.6  # of its letters: with more, a statement is set in italics
_UPRIGHT = 0.35  # with fewer, a line is not
_CLEAR_GAP = 1.8  # points more than between paragraphs: the least that parts a theorem from text
_SOME = 0.4  # of the space round a block: glue stretches, so one gap may be so much of the usual
_MOST = 0.8  # of that space: with less under a list or a display, the block goes on
_FLUSH = 0.4  # of the lines after blocks: if so many have no indent, its lack tells nothing
_ENOUGH = 3  # gaps under statements; with fewer, those over heads must stand in
_LOOK_AHEAD = 30  # lines from a likely end, within which a sure one overrules it
_STEP = re.compile(words.STEP)


class _Break(Enum):
    """What the spacing over a line says of a block's end."""

    NONE = auto()
    LIKELY = auto()  # under a list or a display, or atop a column: the space there tells little
    SURE = auto()
    TITLE = auto()  # a paragraph with a title, which has space over it in any case


class Breaks:
    """The spacing round a paper's blocks. An end is the index of the first line after one."""

    def __init__(self, rows: list[Row], heads: dict[int, Head], paper: Measures) -> None:
        self._rows, self._heads, self._paper = rows, heads, paper
        self._space = paper.paragraph_gap + paper.size / 2
        self._flush = not paper.indent
        self._italic_kinds: set[str] = set()

    def learn(self, limits: dict[int, int]) -> None:
        """Measure the space under the statements whose italics show where they end."""
        rows = self._rows
        heads = [head for head in self._heads.values() if head.kind != PROOF]
        slants = defaultdict(list)
        for head in heads:
            slants[head.kind].append(self._slant(head, limits[head.at]))
        self._italic_kinds = {kind for kind, each in slants.items() if median(each) > _ITALIC}
        italic = [head for head in heads if self.is_italic(head, limits[head.at])]
        ends = [end for h in italic if (end := self.end_of_italics(h, limits[h.at])) < limits[h.at]]
        ends += [at for at, row in enumerate(rows[1:], 1) if rows[at - 1].mark and row.is_wordy]
        ends = [at for at in ends if at not in self._heads and not rows[at].heading]
        self._flush |= sum(rows[at].indent < ALIGNED for at in ends) > _FLUSH * len(ends)
        gaps = self._gaps([at for at in ends if not rows[at - 1].mark])
        if len(gaps) < _ENOUGH:
            gaps += self._gaps([head.at for head in heads])
        if gaps:
            self._space = median(sorted(gaps)[: len(gaps) * 2 // 3 + 1])

    def _gaps(self, lines: list[int]) -> list[float]:
        pairs = ((self._rows[at - 1], self._rows[at].gap) for at in lines)
        return [gap for above, gap in pairs if not (gap is None or above.heading or above.inset)]

    def is_italic(self, head: Head, limit: int) -> bool:
        """Where others of its kind are, a statement full of upright names is still in italics."""
        return self._slant(head, limit) > (_UPRIGHT if head.kind in self._italic_kinds else _ITALIC)

    def _slant(self, head: Head, limit: int) -> float:
        """Return the share of italics in the first paragraph, without the head."""
        paper, slanted, upright, skip = self._paper, 0, 0, head.length
        for at in range(head.at, limit):
            row = self._rows[at]
            if slanted + upright and self._begins_paragraph(at):
                break
            counts, position = dict(row.worded), 0
            for span in row.spans:
                position += len(span.text)
                letters = min(counts.get(span, 0), max(position - skip - 1, 0))
                slanted += letters * paper.is_slanted(span)
                upright += letters * paper.is_upright(span)
            skip -= position + 1
        return slanted / (slanted + upright or 1)

    def end_of_italics(self, head: Head, limit: int) -> int:
        paper = self._paper
        for at in range(self._second_line(head), limit):
            row = self._rows[at]
            if not self._begins_paragraph(at) or (slant := paper.slant(row)) is None:
                continue
            opens_upright = paper.is_upright(row.spans[0]) and row.plain[:1].isupper()
            if slant < _UPRIGHT and (row.is_wordy or opens_upright):
                return at
            titled = row.spans[0].bold and not row.spans[0].italic
            if (row.gap or 0) > _CLEAR_GAP and (titled or slant < _ITALIC):
                return at
            if (
                self._break(at, head) is _Break.SURE
                and self._rows[at - 1].ends_sentence
                and slant < 1
            ):
                return at
        return limit

    def end_of_spacing(self, head: Head, limit: int) -> int:
        likely = None
        for at in range(self._second_line(head), limit):
            found = self._break(at, head)
            if found is _Break.SURE:
                return likely if likely and at - likely > _LOOK_AHEAD else at
            if found is _Break.TITLE:
                return likely or at
            if found is _Break.LIKELY and not (head.kind == PROOF and self._rows[at].gap is None):
                likely = likely or at
        following = self._heads.get(limit)
        proved = following and following.kind == PROOF and not following.name
        if proved and head.kind not in (PROOF, *UNPROVED):
            return limit
        return likely or limit

    def _second_line(self, head: Head) -> int:
        """The text may begin under a head that fills its own line."""
        at, skip = head.at, head.length
        while at < len(self._rows) and skip >= len(self._rows[at].plain):
            skip -= len(self._rows[at].plain) + 1
            at += 1
        return at + 1

    def _begins_paragraph(self, at: int) -> bool:
        row, above = self._rows[at], self._rows[at - 1]
        spaced = not above.is_wordy if row.gap is None else row.gap > ALIGNED
        parted = above.ends_sentence or self._paper.is_short(above) or spaced
        return parted and not row.inset and row.letters > 0

    def _break(self, at: int, head: Head) -> _Break:
        paper, row, above = self._paper, self._rows[at], self._rows[at - 1]
        first = row.spans[0]
        if not self._begins_paragraph(at) or (
            row.plain[:1].islower() and not is_mathematical(first)
        ):
            return _Break.NONE
        if paper.is_short(row) and not (row.is_wordy or first.bold):
            return _Break.NONE
        indented = row.indent > ALIGNED
        ended = above.ends_sentence or (not above.is_wordy and above.plain[-1:] not in ",:;")
        new = indented or (self._flush and ended)
        extra = self._space - paper.paragraph_gap
        if row.gap is None:
            parted = paper.is_short(above) or (indented and above.ends_sentence)
            new = indented or (self._flush and above.ends_sentence)
            return _Break.LIKELY if parted and (new or first.bold) else _Break.NONE
        if extra < _CLEAR_GAP:  # blocks are spaced like any paragraph
            spaced = paper.paragraph_gap > _CLEAR_GAP
            if above.inset:  # with neither indents nor spaces, nothing says that a block has ended
                return _Break.LIKELY if indented or (new and spaced) else _Break.NONE
            parted = spaced and row.gap > paper.paragraph_gap / 2
            return _Break.TITLE if indented or parted or row.gap > ALIGNED else _Break.NONE
        if head.kind != PROOF and self._rows[head.at].spans[0].italic:
            extra /= 2  # as in amsthm's style for remarks
        if row.gap < paper.paragraph_gap + max(_CLEAR_GAP, _SOME * min(extra, paper.size)):
            return _Break.NONE
        if _STEP.match(row.plain):
            return _Break.NONE
        if first.bold and not indented and row.plain[:1].isalpha():
            return _Break.TITLE
        if above.inset:
            enough = row.gap > _MOST * (paper.paragraph_gap + extra) or (
                indented and not above.is_wordy
            )
            return _Break.LIKELY if new and enough else _Break.NONE
        if not (indented or above.ends_sentence or paper.is_short(above)):
            return _Break.NONE
        return _Break.SURE if indented or self._flush else _Break.LIKELY
