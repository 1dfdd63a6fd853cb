"""Find a table's columns, from its vertical rules and from the gaps that its lines share."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, pairwise

from warehouse_crawler.tables.pdf.geometry import Box, Rule, around
from warehouse_crawler.tables.pdf.lines import Line, Phrase, is_figure, is_number

Span = tuple[int, int]  # the first and last column


@dataclass
class Gap:
    left: float
    right: float
    rules: list[Rule]  # the vertical rules in it

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    def is_ruled_at(self, y: float) -> bool:
        return any(rule.start < y < rule.end for rule in self.rules)


class Columns:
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
        self.lefts = [self.box.left, *(gap.right for gap in self.gaps)]
        self.rights = [*(gap.left for gap in self.gaps), self.box.right]
        self._cuts = [gap.x for gap in self.gaps]

    def __len__(self) -> int:
        return len(self.gaps) + 1

    def _prune(self, rows: list[Line], walls: int) -> None:
        """Drop the blank gaps that part fewer lines than run over them, the worst first."""
        while True:
            cuts = [gap.x for gap in self.gaps]
            parted, numbers, crossed = Counter[int](), Counter[int](), Counter[int]()
            for row in rows:
                spans = [
                    (bisect_left(cuts, p.left), bisect_left(cuts, p.right)) for p in row.phrases
                ]
                crossed.update(at for first, last in spans for at in range(first, last))
                for (a, (_, end)), (b, (start, _)) in pairwise(
                    zip(row.phrases, spans, strict=True)
                ):
                    if start == end + 1:
                        parted[end] += 1
                        numbers[end] += is_number(b.text) and (not end or is_figure(a.text))
            weak = [
                (parted[at] - crossed[at], gap.right - gap.left, at)
                for at, gap in enumerate(self.gaps)
                if not gap.rules
                and (
                    parted[at] <= 0.7 * crossed[at]
                    or (parted[at] < 2 and len(rows) > 3 and gap.right - gap.left < 8)
                    # Where rules part the columns, only figures side by side make one more.
                    or (walls and numbers[at] < 2 and (walls > 1 or parted[at] < 0.6 * len(rows)))
                )
            ]
            if not weak:
                return
            del self.gaps[min(weak)[2]]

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

    def cut(self, phrase: Phrase) -> list[Phrase]:
        """Part a phrase at the gaps that fall between its words: the columns were too tight."""
        first, last = self.span(phrase)
        if first == last:
            return [phrase]
        parts = [[phrase.words[0]]]
        for before, word in pairwise(phrase.words):
            if self.span(before)[1] < self.span(word)[0]:
                parts.append([])
            parts[-1].append(word)
        phrases = [Phrase.of(words) for words in parts]
        return phrases if all(len(set(self.span(each))) == 1 for each in phrases) else [phrase]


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
            steps[phrase.left] += 1
            steps[phrase.right] -= 1
    xs = sorted(x for x, step in steps.items() if step)
    depths = list(accumulate(steps[x] for x in xs))
    return [
        Gap(xs[at], xs[at + 1], [])
        for at in range(1, len(xs) - 1)
        if depths[at - 1] > depths[at] < depths[at + 1] and xs[at + 1] - xs[at] > 1
    ]
