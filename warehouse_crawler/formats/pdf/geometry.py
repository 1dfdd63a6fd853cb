"""Boxes, words and rules. All are in points, with y growing down the page."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

SNAP = 2.5  # points: rules this close are one rule, as the two strokes of a double line are
FULL_WIDTH = 0.85  # of a table's width: a rule this long runs across it, but for its margins
NEARLY_WHITE = 250  # of 255: paint that is brighter in every channel does not show on paper
SAME_SIZE = 0.5  # points: type that differs by less is of one size
SIMILAR_SIZE = 0.6  # points: the lines of one paragraph or note differ no more in size


@dataclass(slots=True, eq=False)
class Box:
    """A rectangle on a page."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def edges(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.right, self.bottom

    def holds(self, other: Box) -> bool:
        """Whether the other's centre is inside."""
        return self.left <= other.x <= self.right and self.top <= other.y <= self.bottom

    def shared_width(self, other: Box) -> float:
        """Negative for the gap between boxes that share none."""
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: Box) -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def overlaps(self, other: Box) -> bool:
        return self.shared_width(other) > 0 and self.shared_height(other) > 0

    def grown(self, across: float, down: float) -> Box:
        return Box(self.left - across, self.top - down, self.right + across, self.bottom + down)


def around(boxes: Iterable[Box]) -> Box:
    left, top, right, bottom = zip(*(box.edges for box in boxes), strict=True)
    return Box(min(left), min(top), max(right), max(bottom))


@dataclass(slots=True, eq=False)
class Word(Box):
    """A run of characters with no space, with its box and its font's look."""

    text: str
    size: float
    bold: bool = False
    italic: bool = False
    fixed: bool = False  # in a typewriter font, whose spaces are wide
    white: bool = False
    spaced: bool = False  # a typed space comes before it, and not only a gap
    turned: bool = False  # a whole line that runs up or down the page
    certainty: float = 1.0  # less than 1 if read by OCR


class Matrix(NamedTuple):
    """An affine map, in the order of the PDF specification."""

    a: float = 1
    b: float = 0
    c: float = 0
    d: float = 1
    e: float = 0
    f: float = 0

    def point(self, x: float, y: float) -> tuple[float, float]:
        a, b, c, d, e, f = self
        return a * x + c * y + e, b * x + d * y + f

    def box(self, left: float, top: float, right: float, bottom: float) -> Box:
        a, b, c, d, e, f = self
        (ax, ax2), (cy, cy2) = sorted((a * left, a * right)), sorted((c * top, c * bottom))
        (bx, bx2), (dy, dy2) = sorted((b * left, b * right)), sorted((d * top, d * bottom))
        return Box(ax + cy + e, bx + dy + f, ax2 + cy2 + e, bx2 + dy2 + f)

    def then(self, other: Matrix) -> Matrix:
        turn = other._replace(e=0, f=0)
        return Matrix(
            *turn.point(self.a, self.b), *turn.point(self.c, self.d), *other.point(self.e, self.f)
        )

    def inverse(self) -> Matrix:
        a, b, c, d, e, f = self
        det = a * d - b * c
        return Matrix(
            d / det, -b / det, -c / det, a / det, (c * f - d * e) / det, (b * e - a * f) / det
        )


def quarter_turns(count: int, width: float, height: float) -> Matrix:
    """Turn a page of this size clockwise, keeping its top left corner at the origin."""
    return (
        Matrix(),
        Matrix(0, 1, -1, 0, height, 0),
        Matrix(-1, 0, 0, -1, width, height),
        Matrix(0, -1, 1, 0, 0, width),
    )[count % 4]


class Rule(NamedTuple):
    """A straight line: *at* is the y of a horizontal one, and the x of a vertical one."""

    at: float
    start: float
    end: float

    def shared(self, start: float, end: float) -> float:
        return min(self.end, end) - max(self.start, start)


def joined_rules(rules: Iterable[Rule]) -> list[Rule]:
    """Make one rule of the pieces that lie on a line and touch. The result is sorted."""
    levels: list[Rule] = []
    level = last = float("-inf")
    for rule in sorted(rules):
        if rule.at - last > SNAP or rule.at - level > 2 * SNAP:
            level = rule.at
        last = rule.at
        levels.append(Rule(level, rule.start, rule.end))
    joined: list[Rule] = []
    for at, pieces in groupby(sorted(levels), lambda rule: rule.at):
        (_, start, end), *rest = pieces
        for piece in rest:
            if piece.start > end + SNAP:
                joined.append(Rule(at, start, end))
                start = piece.start
            end = max(end, piece.end)
        joined.append(Rule(at, start, end))
    return [rule for rule in joined if rule.end - rule.start > 2 * SNAP]


@dataclass
class Drawing:
    """The rules, shapes and pictures of a page, or of a part of one."""

    across: list[Rule] = field(default_factory=list)
    down: list[Rule] = field(default_factory=list)
    art: list[Box] = field(default_factory=list)  # curves and slants, of which charts are made
    fills: list[Box] = field(default_factory=list)
    images: list[Box] = field(default_factory=list)
    tinted: list[Box] = field(default_factory=list)  # wherever there is paint of any shape

    def within(self, box: Box) -> Drawing:
        return Drawing(
            _inside(self.across, box.top, box.bottom, box.left, box.right),
            _inside(self.down, box.left, box.right, box.top, box.bottom),
            *(
                [each for each in boxes if box.holds(each)]
                for boxes in (self.art, self.fills, self.images)
            ),
        )


def _inside(rules: list[Rule], low: float, high: float, start: float, end: float) -> list[Rule]:
    return [rule for rule in rules if low <= rule.at <= high and rule.shared(start, end) > SNAP]


@dataclass
class View:
    """A page, turned so that its text is upright."""

    number: int  # from 1
    box: Box
    words: list[Word]
    drawing: Drawing
    to_display: Matrix = field(default_factory=Matrix)
    recognised: bool = False  # its text comes from OCR, ours or the publisher's
