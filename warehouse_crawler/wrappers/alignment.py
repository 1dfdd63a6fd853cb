"""Decide which of its occurrences each typed value means.

A value such as ``3`` stands in many places. Whole tuples are placed at once, by a beam search
that favours values that lie together (in a row, a column or a small element), that look like the
field's other values, and that follow the previous tuple. What "together" and "alike" mean for
these pages is then counted from the result, and the tuples are placed again.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, islice
from statistics import fmean

from warehouse_crawler.wrappers.labelled import Value, Values
from warehouse_crawler.wrappers.page import Page
from warehouse_crawler.wrappers.pair_features import Neighbours
from warehouse_crawler.wrappers.text_features import label, shape, words
from warehouse_crawler.wrappers.tree import Span, common_ancestor

ROUNDS = 2  # on a sample, before the round that places everything
SAMPLE = 60  # tuples of each page
BEAM = (12, 200)  # its least and greatest width
EFFORT = 4_000  # the beam's width, times the tuples of a page
FEW = 10  # occurrences, which are then all tried
_NAMING = {
    "tag",
    "mark",
    "inline-mark",
    "before",
    "caption",
    "captions",
    "column-label",
    "row-label",
}

Typed = Sequence[str]  # a tuple's texts, empty where a value is missing


@dataclass
class Unplaced:
    page: Page
    rows: Sequence[Typed]
    occurrences: Mapping[str, list[Value]]  # of each text, in reading order


def align(examples: Sequence[Unplaced], fields: Sequence[str]) -> list[list[Values]]:
    """Return the tuples of each page, placed."""
    aligner = _Aligner(examples, fields)
    for _ in range(ROUNDS):
        aligner.learn([aligner.place(each, min(len(each.rows), SAMPLE)) for each in examples])
    return [aligner.place(each, len(each.rows)) for each in examples]


def _traits(page: Page, span: Span) -> list[Hashable]:
    """Say what a span looks like, in several ways, the loosest first."""
    tree, describer = page.tree, page.describer
    base = span.block.tag if span.cell else (span.block.tag, span.block.depth)
    start, end, _ = tree.leaves[max(tree.leaf_at(span.start - 1), 0)]
    found: list[Hashable] = [
        describer.path(span),
        (base, "marks", describer.marks(span.node), span.node.tag, span.start == span.block.start),
        (base, "before", label(tree.text[start : min(end, start + 40)])),
    ]
    if cell := span.cell:
        table = cell.table
        like = (base, table.labels[:2], table.labels[-1:])
        found += [
            like,
            (like, "column", cell.column),
            (like, "row", cell.row),
            (like, "row from the end", len(table.rows) - cell.row),
            (base, "header", table.headers[cell.row].get(cell.column)),
            (base, "stub", table.row_label(cell.row)),
        ]
    else:
        parent = span.block.parent or span.block
        found += [
            (base, "position", span.block.position),
            (base, "parent", parent.position),
            (base, "parent's marks", describer.marks(parent)),
        ]
    return found


def _context(page: Page, value: Value) -> Hashable:
    """Say how a value lies in its span."""
    before = page.tree.text[max(value.span.start, value.start - 2) : value.start]
    return "context", shape(before), value.end == value.span.end


def _is_named(page: Page, span: Span, name: set[str]) -> bool:
    """People call a field after its label, or its tag: that settles which of two is meant."""
    features = (
        feature.partition(":") for group in page.describer.groups(span) for feature in group
    )
    return any(kind in _NAMING and not name.isdisjoint(words(text)) for kind, _, text in features)


def _prior(value: Value) -> float:
    span = value.span
    whole = value[:2] == (span.start, span.end)
    tag = span.block.tag
    return (
        (1.0 if whole else -0.1 * math.log1p(span.end - span.start - value.end + value.start))
        + 0.2 * (whole and span.is_block)
        + {"h1": 0.3, "h2": 0.1, "title": -0.2, "option": -0.5}.get(tag, 0.0)
    )


def relation(first: Value, second: Value) -> tuple[Hashable, float]:
    """Name how two values lie to each other, and say how close that is."""
    if first.start < second.end and second.start < first.end:
        return "overlap", -8.0 if first[:2] == second[:2] else -2.0
    ours, theirs, forward = first.span, second.span, first.start < second.start
    if ours.block is theirs.block:
        gap = max(first.start, second.start) - min(first.end, second.end)
        return ("block", forward, gap < 8), 2.6 - 0.15 * math.log1p(gap)
    if ours.cell and theirs.cell and ours.cell.table is theirs.cell.table:
        # Two labels of one header, or of the first column, seldom belong to one tuple.
        if ours.cell.shares_row(theirs.cell):
            header = ours.cell.table.has_header and ours.cell.table.is_header(ours.cell.row)
            return ("row", theirs.cell.column - ours.cell.column), 1.0 if header else 2.0
        if ours.cell.shares_column(theirs.cell):
            return ("column", forward), 1.9 if ours.cell.column or theirs.cell.column else 1.2
        apart = abs(ours.cell.row - theirs.cell.row)
        return ("table", forward), 0.6 + 0.4 / apart
    ancestor, one, other = common_ancestor(ours.block, theirs.block)
    size = math.log1p(ancestor.end - ancestor.start)
    distance = math.log1p(abs(first.start - second.start))
    adjacent = abs(one.position - other.position) == 1
    twins = ours.block.position == theirs.block.position
    climb = min(max(ours.block.depth, theirs.block.depth) - ancestor.depth, 8)
    closeness = 2.4 - 0.15 * size - 0.05 * distance - 0.1 * climb + 0.1 * twins + 0.05 * adjacent
    return ("tree", ancestor.tag, ours.block.depth - ancestor.depth, forward), closeness


class _Options:
    """The occurrences of one text as one field, less those that are far from the best."""

    def __init__(self, scores: dict[Value, float]):
        floor = max(scores.values()) - 2.5
        self.scores = {value: score for value, score in scores.items() if score > floor}
        self.values = list(self.scores)
        self.starts = [value.start for value in self.values]
        self.by_span: dict[Span, list[Value]] = {}
        if len(self.values) > FEW:
            for value in self.values:
                self.by_span.setdefault(value.span, []).append(value)
        self.neighbours = Neighbours(list(self.by_span))

    def likely(self, position: int, used: set[Value], width: int) -> list[Value]:
        """Return the best of the unused occurrences that come next."""
        if len(self.values) <= FEW:
            return self.values
        at, count = bisect_left(self.starts, position), len(self.values)
        onwards = (self.values[(at + step) % count] for step in range(count))
        unused = list(islice((value for value in onwards if value not in used), 3 * width))
        unused.sort(key=lambda value: -round(self.scores[value], 1))
        return [*unused[:width], self.values[at % count]]

    def near(self, value: Value) -> list[Value]:
        return [each for span in self.neighbours.near(value.span) for each in self.by_span[span]]


class _Aligner:
    def __init__(self, examples: Sequence[Unplaced], fields: Sequence[str]):
        self.width = len(fields)
        self.names = [{word for word in words(name) if len(word) > 2} for name in fields]
        self.traits: dict[Value, list[Hashable]] = {}
        self.sizes: dict[Page, Counter[Hashable]] = {}  # how many spans have each trait
        for each in examples:
            traits = {span: _traits(each.page, span) for span in each.page.spans}
            self.sizes[each.page] = Counter(chain.from_iterable(traits.values()))
            for value in chain.from_iterable(each.occurrences.values()):
                self.traits[value] = [_context(each.page, value), *traits[value.span]]
        self.fits = [
            {each.page: self._possible_traits(each, field) for each in examples}
            for field in range(self.width)
        ]
        self.shares: list[dict[Hashable, float]] = [{} for _ in range(self.width)]
        self.relations: dict[tuple[int, int], dict[Hashable, float]] = {}
        self.specific = [self._could_be_specific(examples, field) for field in range(self.width)]

    def _possible_traits(self, example: Unplaced, field: int) -> dict[Hashable, float]:
        """Score each trait: can it hold all of a field's texts, and does it hold little else?"""
        texts = Counter(row[field] for row in example.rows if row[field])
        covered, used = Counter[Hashable](), Counter[Hashable]()
        for text, times in texts.items():
            counts = Counter(t for value in example.occurrences[text] for t in self.traits[value])
            covered.update(counts.keys())
            used.update({trait: min(count, times) for trait, count in counts.items()})
        return {
            trait: (count / len(texts)) ** 2 * (1 + (used[trait] / size) ** 0.5) / 2
            for trait, count in covered.items()
            if (size := self.sizes[example.page][trait])
        }

    def _could_be_specific(self, examples: Sequence[Unplaced], field: int) -> bool:
        for each in examples:
            counts = Counter(row[field] for row in each.rows if row[field])
            if any(len(each.occurrences[text]) < count for text, count in counts.items()):
                return False
        return any(len({row[field] for row in each.rows}) > 1 for each in examples)

    def learn(self, placed: Sequence[Sequence[Values]]) -> None:
        rows = [row for page in placed for row in page]
        for field in range(self.width):
            values = [value for row in rows if (value := row[field])]
            counts = Counter(trait for value in set(values) for trait in self.traits[value])
            distinct = len(set(values))
            self.shares[field] = {trait: count / distinct for trait, count in counts.items()}
            self.specific[field] &= distinct > 0.7 * len(values)
        for first, second in combinations(range(self.width), 2):
            pairs = [(a, b) for row in rows if (a := row[first]) and (b := row[second])]
            names = Counter(relation(*pair)[0] for pair in pairs)
            self.relations[first, second] = {name: n / len(pairs) for name, n in names.items()}

    def place(self, example: Unplaced, count: int) -> list[Values]:
        options: dict[tuple[int, str], _Options] = {}
        used: list[set[Value]] = [set() for _ in range(self.width)]
        positions = [0] * self.width
        placed: dict[Values, None] = {}
        result = []
        width = min(max(EFFORT // max(count, 1), BEAM[0]), BEAM[1])
        for row in example.rows[:count]:
            own = {}
            for field, text in enumerate(row):
                if text:
                    if (field, text) not in options:
                        options[field, text] = self._options(example, field, text)
                    own[field] = options[field, text]
            beam = self._search(own, used, positions, width)
            best = next((values for values in beam if values not in placed), beam[0])
            placed[best] = None
            result.append(best)
            for field, value in enumerate(best):
                if value:
                    positions[field] = value.start
                    if self.specific[field]:
                        used[field].add(value)
        return result

    def _options(self, example: Unplaced, field: int, text: str) -> _Options:
        shares, scores = self.shares[field], {}
        for value in example.occurrences[text]:
            traits = self.traits[value]
            fits = {
                page: max(own.get(trait, 0.0) for trait in traits)
                for page, own in self.fits[field].items()
            }
            usual = sum(shares.get(trait, 0.0) for trait in traits[:3]) / 3
            scores[value] = (
                _prior(value) + 2 * fits[example.page] + 1.5 * fmean(fits.values()) + usual
            )
            if 1 < len(example.occurrences[text]) <= FEW:
                scores[value] += 0.6 * _is_named(example.page, value.span, self.names[field])
        return _Options(scores)

    def _search(
        self,
        options: Mapping[int, _Options],
        used: Sequence[set[Value]],
        positions: Sequence[int],
        width: int,
    ) -> list[Values]:
        beam: list[tuple[float, dict[int, Value]]] = [(0.0, {})]
        for field in sorted(options, key=lambda field: len(options[field].values)):
            own, longer = options[field], []
            likely = own.likely(positions[field], used[field], width)
            following = bisect_left(own.starts, positions[field])
            for rank, (score, chosen) in enumerate(beam):
                near = [each for value in chosen.values() for each in own.near(value)]
                # Only the best partial tuples may reach across the page.
                far = likely if rank < 3 or not near else ()
                for value in dict.fromkeys([*far, *near]):
                    skipped = bisect_left(own.starts, value.start) - following
                    gain = own.scores[value] - 1.5 * (value in used[field])
                    gain += 0.25 / (1 + skipped) if skipped >= 0 else 0.0
                    gain += sum(self._bond(field, value, *other) for other in chosen.items())
                    longer.append((score + gain, {**chosen, field: value}))
            longer.sort(key=lambda each: -each[0])
            beam = [each for each in longer[:width] if each[0] > longer[0][0] - 3.5]
        return [tuple(map(chosen.get, range(self.width))) for _, chosen in beam]

    def _bond(self, field: int, value: Value, other_field: int, other: Value) -> float:
        if field > other_field:
            field, value, other_field, other = other_field, other, field, value
        name, closeness = relation(value, other)
        return closeness + self.relations.get((field, other_field), {}).get(name, 0.0)
