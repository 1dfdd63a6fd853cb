"""Find the stretches of a page where text stands in columns."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from warehouse_crawler.formats.pdf.geometry import FULL_WIDTH, Box, Rule, View, around
from warehouse_crawler.formats.pdf.lines import BULLET, Line, Phrase, is_figure, is_value, lines_of
from warehouse_crawler.formats.pdf.prose import is_caption, is_justified, is_note, paragraphs

_MARKER = re.compile(r"[-–—*†‡o§]{1,3}|\(?[a-zA-Z][.)]|\(?[ivx]+[.)]|\(?\d\d?[.)]|[^\x00-\x7f]")
_MAX_GAP = 3.2  # of the font's size, between two lines of a table
_MAX_LONE = 5  # lines of one phrase between two rows
_HEAD_ROOM = 60  # points above a run of rows, in which its header may stand
_FOOT_ROOM = 40  # points below it, in which its last row may wrap
_PROSE_WIDTH = 0.7  # of a table's width: two unbroken lines this long are a paragraph
_BLANK_LINE = 0.8  # of the font's size: a gap after which another table may start
_HEADER_GAP = 1.6  # of the font's size: a line further above is a title, not a heading
_WRAP_GAP = 0.5  # of the font's size: the lines of one cell stand closer than this
_SHARED_GAPS = 0.6  # of the gaps of two rows of one table; spanning cells cover the rest
_TOO_LONG_FOR_MARK = 3  # characters: a footnote's mark has one or two


class Regions:
    """Iterates over the runs of lines on a page that may be tables with no frame."""

    def __init__(self, view: View, phrases: list[Phrase]) -> None:
        self._rules = view.drawing.across
        blocks = paragraphs(phrases, view.box)
        self._prose = [phrase for block in blocks for phrase in block]
        self._blocks = [around(block) for block in blocks]
        taken = set(self._prose)
        self._free = [phrase for phrase in phrases if phrase not in taken]

    def __iter__(self) -> Iterator[list[Line]]:
        return self._search(self._free)

    def _search(self, phrases: list[Phrase]) -> Iterator[list[Line]]:
        lines = lines_of(phrases)
        floor = 0
        runs = list(self._runs(lines))
        for at, (first, last) in enumerate(runs):
            box = around(lines[first : last + 1])
            if (gutter := self._gutter(lines[first : last + 1], box)) is not None:
                near = [p for p in phrases if box.top - _HEAD_ROOM < p.y < box.bottom + _FOOT_ROOM]
                for side in ([p for p in near if p.x < gutter], [p for p in near if p.x >= gutter]):
                    if len(side) < len(phrases):
                        yield from (
                            each for each in self._search(side) if around(each).overlaps(box)
                        )
                continue
            ceiling = runs[at + 1][0] if at + 1 < len(runs) else len(lines)
            above = self._head(_within(lines[floor:first], box), lines[first : last + 1], box)
            below = self._foot(_within(lines[last + 1 : ceiling], box), lines[last], box)
            floor = last + 1
            yield above + _within(lines[first : last + 1], box) + below

    def _runs(self, lines: list[Line]) -> Iterator[tuple[int, int]]:
        """Yield the first and last index of each series of lines that share their gaps."""
        rows: list[int] = []
        for at, line in enumerate(lines):
            if not _is_row(line):
                continue
            if rows and not self._follows([lines[r] for r in rows], lines[rows[-1] + 1 : at], line):
                yield rows[0], rows[-1]
                rows = []
            rows.append(at)
        if rows:
            yield rows[0], rows[-1]

    def _follows(self, rows: list[Line], between: list[Line], line: Line) -> bool:
        last = rows[-1]
        if last.shared_width(line) <= 0 and not any(r.shared_width(line) > 0 for r in rows[-4:]):
            return False
        span = around([*rows[-3:], line])
        between = _within(between, span)
        gaps = [b.top - a.bottom for a, b in pairwise([last, *between, line])]
        if len(between) > _MAX_LONE or max(gaps) > _MAX_GAP * max(last.size, line.size):
            return False
        shared = Box(max(last.left, line.left), last.y, min(last.right, line.right), line.y)
        if any(
            shared.top < p.y < shared.bottom and p.shared_width(shared) > 0 for p in self._prose
        ):
            return False
        if any(_is_apart(each) for each in between):
            return False
        if sum(each.width > _PROSE_WIDTH * span.width for each in between) > 1:
            return False
        if len(rows) > 2 and max(gaps) > _BLANK_LINE * line.size and _starts_again(rows, line):
            return False
        return any(_agree(row, line) for row in rows[-3:])

    def _gutter(self, lines: list[Line], box: Box) -> float | None:
        """Return the x that parts the page's columns, if these lines run over it."""
        phrases = [phrase for line in lines for phrase in line.phrases]
        options = [
            x
            for block in self._blocks
            if block.shared_height(box) > min(25, box.height / 2)
            for x in (block.left - 3, block.right + 3)
        ]
        for left, right in pairwise(self._rules):  # two tables side by side, each with its rules
            if left.at == right.at and box.top - 20 < left.at < box.bottom + 20:
                x = (left.end + right.start) / 2
                if self._parts_tables(x, lines, box):
                    options.append(x)
        return next(
            (
                x
                for x in options
                if min(p.x for p in phrases) < x < max(p.x for p in phrases)
                and not any(p.left + 3 < x < p.right - 3 for p in phrases)
            ),
            None,
        )

    def _parts_tables(self, x: float, lines: list[Line], box: Box) -> bool:
        if any(r.start < x < r.end and box.top - 15 < r.at < box.bottom + 15 for r in self._rules):
            return False
        rights = [[p for p in line.phrases if p.left > x] for line in lines]
        labelled = sum(len(row) > 1 and not is_value(row[0].text) for row in rights)
        lefts = sum(len(line.phrases) - len(r) > 1 for line, r in zip(lines, rights, strict=True))
        return min(labelled, lefts) > max(2, len(lines) / 3)

    def _long_rules(self, box: Box, top: float, bottom: float) -> list[Rule]:
        return [
            rule
            for rule in self._rules
            if top < rule.at < bottom and rule.shared(box.left, box.right) > FULL_WIDTH * box.width
        ]

    def _head(self, above: list[Line], rows: list[Line], box: Box) -> list[Line]:
        """Take the lone lines over the first row that head columns, and not the whole table."""
        stub = max(rows, key=lambda row: len(row.phrases)).phrases[0].right
        taken: list[Line] = []
        lower = rows[0]
        for line in reversed(above[-4:]):
            if lower.top - line.bottom > _HEADER_GAP * line.size or _is_apart(line):
                break
            under_rule = self._long_rules(box, line.top - 2.5 * line.size, line.y)
            over_rule = self._long_rules(box, line.y, lower.y)
            over_figures = line.left > stub and line.width < 0.8 * box.width
            if over_rule and not (under_rule and over_figures):
                break
            centred = abs(line.x - box.x) < line.size and line.size >= lower.size
            if not (over_figures and (under_rule or not centred)) and not (
                under_rule and line.right < box.x
            ):
                break
            taken.insert(0, lower := line)
        return taken

    def _foot(self, below: list[Line], last: Line, box: Box) -> list[Line]:
        """Take the rest of the last row's wrapped cells."""
        taken: list[Line] = []
        for line in below[:3]:
            upper = taken[-1] if taken else last
            if line.top - upper.bottom > _WRAP_GAP * line.size or self._long_rules(
                box, upper.y, line.y
            ):
                break
            closed = self._long_rules(box, line.y, line.bottom + 2 * line.size)
            crosses = sum(line.shared_width(phrase) > 0 for phrase in last.phrases) > 1
            goes_on = line.text[0].islower() or line.shared_height(upper) > 1
            if crosses or _is_apart(line) or not (closed or goes_on):
                break
            taken.append(line)
        return taken


def _within(lines: list[Line], box: Box) -> list[Line]:
    kept = ([p for p in line.phrases if p.shared_width(box) > 0] for line in lines)
    return [Line.of(phrases) for phrases in kept if phrases]


def _is_apart(line: Line) -> bool:
    return is_caption(line.text) or is_note(line.text)


def _is_row(line: Line) -> bool:
    if len(line.phrases) < 2 or _is_apart(line):
        return False
    first, second = line.phrases[:2]
    raised = len(first.text) < _TOO_LONG_FOR_MARK and first.size < 0.9 * second.size
    marked = raised or _MARKER.fullmatch(first.text) or BULLET.fullmatch(first.text)
    if marked and len(line.phrases) == 2 and not is_value(second.text):
        return False
    return not is_justified(line)


def _agree(upper: Line, lower: Line) -> bool:
    """Whether two lines can be of one table: they have a gap in common, and few clashes."""
    gaps = [[(a.right, b.left) for a, b in pairwise(line.phrases)] for line in (upper, lower)]
    few, many = sorted(gaps, key=len)
    spans = (upper, lower) if few is gaps[1] else (lower, upper)
    many = [(float("-inf"), spans[0].left), *many, (spans[0].right, float("inf"))]
    met = sum(any(min(b, d) > max(a, c) for c, d in many) for a, b in few)
    return met >= _SHARED_GAPS * len(few)


def _starts_again(rows: list[Line], line: Line) -> bool:
    """Whether a line is the header of another table, set right under the first."""
    if line.phrases[0].text == rows[0].phrases[0].text and not is_value(line.phrases[0].text):
        return not all(is_figure(phrase.text) for phrase in rows[0].phrases[1:]) or all(
            is_value(row.phrases[0].text) for row in rows[1:3]
        )
    figures = any(is_figure(phrase.text) for phrase in rows[-1].phrases[1:])
    worded = not any(is_figure(phrase.text) for phrase in line.phrases)
    return figures and worded and len(line.phrases) > max(len(row.phrases) for row in rows)
