"""Find a table's columns, from its vertical rules and from the gaps that its lines share."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, pairwise

from warehouse_crawler.formats.pdf.geometry import Box, Rule, around
from warehouse_crawler.formats.pdf.lines import Line, Phrase, is_value

Span = tuple[int, int]  # the first and last column
_PARTED_PER_CROSSED = 0.7  # spanning headings cross a true gap, but not much more often
_NARROW_GAP = 8  # points: one line alone does not make a column of a gap this narrow
_WIDE_GAP = 15  # points: more than any space between words
_FEW_ROWS = 3  # in a table of more, a narrow gap that parts only one row is chance


@dataclass
class Gap:
    """The blank space or the rule between two columns."""

    left: float
    right: float
    rules: list[Rule]  # the vertical rules in it

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    def is_ruled_at(self, y: float) -> bool:
        return any(rule.start < y < rule.end for rule in self.rules)


@dataclass
class _Tally:
    """What the lines of a table say of one gap."""

    parted: int = 0  # lines with a phrase in the column on each side
    numbers: int = 0  # those of them with a value on its right
    crossed: int = 0

    def bears_out(self, gap: Gap, rows: int, walls: int) -> bool:
        width = gap.right - gap.left
        if self.parted <= _PARTED_PER_CROSSED * self.crossed or (
            self.parted < 2 and rows > _FEW_ROWS and width < _NARROW_GAP
        ):
            return False
        if not walls or self.numbers >= max(2, self.parted / 2, rows / 5):
            return True
        # Where rules part the columns, words must stand well apart to make one more.
        return (
            self.parted >= max(3, 0.6 * rows)
            and (walls == 1 or width > _WIDE_GAP)
            and self.crossed < 2
        )


class Columns:
    """The columns of a table on a page: the left and right edge of each, and the gaps between."""

    def __init__(self, lines: list[Line], down: list[Rule]) -> None:
        self.box = around(lines)
        rows = [line for line in lines if len(line.phrases) > 1]
        walls = _walls(lines, down)
        blanks = [
            gap
            for gap in _valleys(rows)
            if not any(gap.left - 1 <= wall.x <= gap.right + 1 for wall in walls)
        ]
        self.gaps = sorted(walls + blanks, key=lambda gap: gap.x)
        self._prune(rows, len(walls))
        self._cuts = [gap.x for gap in self.gaps]
        self._widen_gaps(rows)
        self.lefts = [self.box.left, *(gap.right for gap in self.gaps)]
        self.rights = [*(gap.left for gap in self.gaps), self.box.right]

    def __len__(self) -> int:
        return len(self.gaps) + 1

    def _prune(self, rows: list[Line], walls: int) -> None:
        """Drop the blank gaps that too few lines bear out, the worst first."""
        while True:
            weak = [
                (tally.parted - tally.crossed, gap.right - gap.left, at)
                for at, (gap, tally) in enumerate(zip(self.gaps, self._tally(rows), strict=True))
                if not gap.rules and not tally.bears_out(gap, len(rows), walls)
            ]
            if not weak:
                return
            del self.gaps[min(weak)[2]]

    def _tally(self, rows: list[Line]) -> list[_Tally]:
        cuts = [gap.x for gap in self.gaps]
        tallies = [_Tally() for _ in cuts]
        for row in rows:
            end = -2
            for phrase in row.phrases:
                first, last = bisect_left(cuts, phrase.left), bisect_left(cuts, phrase.right)
                for tally in tallies[first:last]:
                    tally.crossed += 1
                if first == end + 1:
                    tallies[end].parted += 1
                    tallies[end].numbers += is_value(phrase.text)
                end = last
        return tallies

    def _widen_gaps(self, rows: list[Line]) -> None:
        """Let each blank gap reach the phrases that keep to the columns on its two sides."""
        kept: dict[int, list[Phrase]] = {}
        for phrase in (phrase for row in rows for phrase in row.phrases):
            if (col := bisect_left(self._cuts, phrase.left)) == bisect_left(
                self._cuts, phrase.right
            ):
                kept.setdefault(col, []).append(phrase)
        for at, gap in enumerate(self.gaps):
            if not gap.rules:
                gap.left = max((phrase.right for phrase in kept.get(at, ())), default=gap.left)
                gap.right = min((phrase.left for phrase in kept.get(at + 1, ())), default=gap.right)

    def span(self, box: Box) -> Span:
        """Return the columns that a box reaches into."""
        slack = min(2.0, box.width / 3)
        first = bisect_left(self.rights, box.left + slack)
        last = bisect_left(self.lefts, box.right - slack) - 1
        if first > last:
            first = last = bisect_left(self._cuts, box.x)
        return first, last

    def centre(self, span: Span) -> float:
        return (self.lefts[span[0]] + self.rights[span[1]]) / 2

    def walled(self, span: Span, y: float) -> Span:
        """Widen a span over the rules that stop short of it, as they do at a merged cell."""
        first, last = span
        if not any(gap.rules for gap in self.gaps):
            return span
        while first and not self.gaps[first - 1].is_ruled_at(y):
            first -= 1
        while last < len(self.gaps) and not self.gaps[last].is_ruled_at(y):
            last += 1
        return first, last

    def covered(self, rule: Rule) -> list[int]:
        return [
            col
            for col, (left, right) in enumerate(zip(self.lefts, self.rights, strict=True))
            if rule.shared(left, right) > 0.5 * (right - left)
        ]

    def fits(self, box: Box, slack: float) -> bool:
        """Whether a box is set in one column: flush with its right edge, or centred."""
        first, last = span = self.span(box)
        off = min(abs(box.right - self.rights[last]), abs(box.x - self.centre(span)))
        return first == last and off < slack

    def cut(self, phrase: Phrase) -> list[Phrase]:
        """Part a phrase at the gaps that fall between its words: the columns were too tight."""
        first, last = self.span(phrase)
        if first == last:
            return [phrase]
        parts = [[phrase.words[0]]]
        for before, word in pairwise(phrase.words):
            if self._home(before) < self._home(word):
                parts.append([])
            parts[-1].append(word)
        phrases = [Phrase.of(words) for words in parts]
        return phrases if all(len(set(self.span(each))) == 1 for each in phrases) else [phrase]

    def _home(self, box: Box) -> int:
        return bisect_left(self._cuts, box.x)


def _walls(lines: list[Line], down: list[Rule]) -> list[Gap]:
    """Return the vertical rules that have text on both sides; those with none between are one."""
    xs = sorted(phrase.x for line in lines for phrase in line.phrases)
    ys = [line.y for line in lines]
    walls: dict[int, list[Rule]] = {}
    for rule in down:
        if 0 < (at := bisect_left(xs, rule.at)) < len(xs) and any(
            rule.start < y < rule.end for y in ys
        ):
            walls.setdefault(at, []).append(rule)
    longest = (max(rules, key=lambda rule: rule.end - rule.start).at for rules in walls.values())
    return [Gap(x, x, rules) for x, rules in zip(longest, walls.values(), strict=True)]


def _valleys(rows: list[Line]) -> list[Gap]:
    """Return the stretches of x that fewer phrases cover than cover those on either side."""
    steps = Counter[float]()
    for row in rows:
        for phrase in row.phrases:
            steps[round(phrase.left, 1)] += 1
            steps[round(phrase.right, 1)] -= 1
    xs = sorted(x for x, step in steps.items() if step)
    depths = list(accumulate(steps[x] for x in xs))
    return [
        Gap(xs[at], xs[at + 1], [])
        for at in range(1, len(xs) - 1)
        if depths[at - 1] > depths[at] < depths[at + 1]
    ]
