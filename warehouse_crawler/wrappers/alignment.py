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

from warehouse_crawler.language.text_shapes import label, shape, words
from warehouse_crawler.wrappers.labelled import Value, Values
from warehouse_crawler.wrappers.page import Page
from warehouse_crawler.wrappers.pair_features import Neighbours
from warehouse_crawler.wrappers.tree import Span, common_ancestor

ROUNDS = 2  # on a sample, before the round that places everything
SAMPLE = 60  # tuples of each page
BEAM = (12, 200)  # the least and greatest width of the beam
EFFORT = 4_000  # the beam's width, times the tuples of a page
FEW = 10  # occurrences, which are then all tried

# The weights below were chosen on the tasks of docs/wrappers.md.
# How likely an occurrence is to be a value, whatever its field:
WHOLE_SPAN = 1.0
WHOLE_BLOCK = 0.2  # on top of that
PER_LEFTOVER = -0.1  # times the logarithm of the characters of the span that are not the value
BY_TAG = {"h1": 0.3, "h2": 0.1, "title": -0.2, "option": -0.5}
# How likely two values are to belong to one tuple, by where they lie:
CLOSENESS = {
    "same text": -8.0,
    "overlap": -2.0,
    "block": 2.6,
    "per gap": -0.15,  # times the logarithm of the characters between them
    "row": 2.0,
    "header row": 1.0,
    "column": 1.9,
    "first column": 1.2,
    "table": 0.6,
    "near rows": 0.4,  # divided by the rows between them
    "tree": 2.4,
    "per size": -0.15,  # times the logarithm of the length of their common ancestor
    "per distance": -0.05,  # times the logarithm of the characters between them
    "per level": -0.1,  # up to their common ancestor
    "same position": 0.1,
    "adjacent": 0.05,
}

SMALL_GAP = 8  # characters: punctuation and a short word at most
MOST_LEVELS = 8  # further up the tree is all equally far
LABEL_LENGTH = 40  # characters of the text before a span that are compared
CONTEXT_LENGTH = 2  # characters before a value inside its span: a mark and a space
# An occurrence so far below the best is not tried: closeness seldom makes that up.
OPTION_MARGIN = 2.5
LOOKAHEAD = 3  # times the beam's width: the next occurrences among which the best are tried
LONGEST_PARTICLE = 2  # words of a field's name that are no longer than this match by chance
SPECIFIC_SHARE = 0.7  # of distinct values, above which each tuple is taken to have its own
LOOSE_DESCRIPTORS = 3  # the first ones, which all spans have
PAGE_FIT = 2  # the weight of resembling the field's other values on this page
ALL_PAGES_FIT = 1.5  # and on all pages
NAMED = 0.6  # for an occurrence whose label or tag has a word of the field's name
FAR_REACHING = 3  # the best partial tuples, which alone try distant occurrences, to save time
REUSED = 1.5  # the penalty for an occurrence that an earlier tuple has taken
IN_ORDER = 0.25  # for the next occurrence in reading order, since people mostly type in that order
BEAM_MARGIN = 3.5  # a partial tuple so far below the best leaves the beam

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
    """A page with its typed tuples, before it is known which occurrence each value means."""

    page: Page
    rows: Sequence[Typed]
    occurrences: Mapping[str, list[Value]]  # of each text, in reading order


def align(examples: Sequence[Unplaced], fields: Sequence[str]) -> list[list[Values]]:
    """Return the tuples of each page, placed."""
    aligner = _Aligner(examples, fields)
    for _ in range(ROUNDS):
        aligner.learn([aligner.place(each, min(len(each.rows), SAMPLE)) for each in examples])
    return [aligner.place(each, len(each.rows)) for each in examples]


def _descriptors(page: Page, span: Span) -> list[Hashable]:
    """Say what a span looks like, in several ways, the loosest first."""
    tree, features = page.tree, page.features
    base = span.block.tag if span.cell else (span.block.tag, span.block.depth)
    start, end, _ = tree.leaves[max(tree.leaf_at(span.start - 1), 0)]
    found: list[Hashable] = [
        features.path(span),
        (base, "marks", features.marks(span.node), span.node.tag, span.start == span.block.start),
        (base, "before", label(tree.text[start : min(end, start + LABEL_LENGTH)])),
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
            (base, "parent's marks", features.marks(parent)),
        ]
    return found


def _context(page: Page, value: Value) -> Hashable:
    """Say how a value lies in its span."""
    before = page.tree.text[max(value.span.start, value.start - CONTEXT_LENGTH) : value.start]
    return "context", shape(before), value.end == value.span.end


def _is_named(page: Page, span: Span, name: set[str]) -> bool:
    """Whether a span's label or tag has a word of the field's name, as people's names often do."""
    features = (feature.partition(":") for group in page.features.groups(span) for feature in group)
    return any(kind in _NAMING and not name.isdisjoint(words(text)) for kind, _, text in features)


def _prior(value: Value) -> float:
    span = value.span
    whole = value[:2] == (span.start, span.end)
    tag = span.block.tag
    return (
        (
            WHOLE_SPAN
            if whole
            else PER_LEFTOVER * math.log1p(span.end - span.start - value.end + value.start)
        )
        + WHOLE_BLOCK * (whole and span.is_block)
        + BY_TAG.get(tag, 0.0)
    )


def relation(first: Value, second: Value) -> tuple[Hashable, float]:
    """Name how two values lie to each other, and say how close that is."""
    if first.start < second.end and second.start < first.end:
        return "overlap", CLOSENESS["same text" if first[:2] == second[:2] else "overlap"]
    ours, theirs, forward = first.span, second.span, first.start < second.start
    if ours.block is theirs.block:
        gap = max(first.start, second.start) - min(first.end, second.end)
        closeness = CLOSENESS["block"] + CLOSENESS["per gap"] * math.log1p(gap)
        return ("block", forward, gap < SMALL_GAP), closeness
    if ours.cell and theirs.cell and ours.cell.table is theirs.cell.table:
        # Two labels of one header, or of the first column, seldom belong to one tuple.
        if ours.cell.shares_row(theirs.cell):
            header = ours.cell.table.has_header and ours.cell.table.is_header(ours.cell.row)
            offset = theirs.cell.column - ours.cell.column
            return ("row", offset), CLOSENESS["header row" if header else "row"]
        if ours.cell.shares_column(theirs.cell):
            is_first = not (ours.cell.column or theirs.cell.column)
            return ("column", forward), CLOSENESS["first column" if is_first else "column"]
        apart = abs(ours.cell.row - theirs.cell.row)
        return ("table", forward), CLOSENESS["table"] + CLOSENESS["near rows"] / apart
    ancestor, one, other = common_ancestor(ours.block, theirs.block)
    size = math.log1p(ancestor.end - ancestor.start)
    distance = math.log1p(abs(first.start - second.start))
    adjacent = abs(one.position - other.position) == 1
    same_position = ours.block.position == theirs.block.position
    climb = min(max(ours.block.depth, theirs.block.depth) - ancestor.depth, MOST_LEVELS)
    closeness = (
        CLOSENESS["tree"]
        + CLOSENESS["per size"] * size
        + CLOSENESS["per distance"] * distance
        + CLOSENESS["per level"] * climb
        + CLOSENESS["same position"] * same_position
        + CLOSENESS["adjacent"] * adjacent
    )
    return ("tree", ancestor.tag, ours.block.depth - ancestor.depth, forward), closeness


class _Options:
    """The occurrences of one text as one field, less those that are far from the best."""

    def __init__(self, scores: dict[Value, float]):
        floor = max(scores.values()) - OPTION_MARGIN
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
        unused = list(islice((value for value in onwards if value not in used), LOOKAHEAD * width))
        unused.sort(key=lambda value: -round(self.scores[value], 1))
        return [*unused[:width], self.values[at % count]]

    def near(self, value: Value) -> list[Value]:
        return [each for span in self.neighbours.near(value.span) for each in self.by_span[span]]


class _Aligner:
    """The beam search, with the counts that it has learned from earlier rounds."""

    def __init__(self, examples: Sequence[Unplaced], fields: Sequence[str]):
        self.width = len(fields)
        self.names = [
            {word for word in words(name) if len(word) > LONGEST_PARTICLE} for name in fields
        ]
        self.descriptors: dict[Value, list[Hashable]] = {}
        self.sizes: dict[Page, Counter[Hashable]] = {}  # how many spans have each descriptor
        for each in examples:
            descriptors = {span: _descriptors(each.page, span) for span in each.page.spans}
            self.sizes[each.page] = Counter(chain.from_iterable(descriptors.values()))
            for value in chain.from_iterable(each.occurrences.values()):
                self.descriptors[value] = [_context(each.page, value), *descriptors[value.span]]
        self.fits = [
            {each.page: self._possible_descriptors(each, field) for each in examples}
            for field in range(self.width)
        ]
        self.shares: list[dict[Hashable, float]] = [{} for _ in range(self.width)]
        self.relations: dict[tuple[int, int], dict[Hashable, float]] = {}
        self.specific = [self._could_be_specific(examples, field) for field in range(self.width)]

    def _possible_descriptors(self, example: Unplaced, field: int) -> dict[Hashable, float]:
        """Score each descriptor by how well it covers a field's texts, and little else."""
        texts = Counter(row[field] for row in example.rows if row[field])
        covered, used = Counter[Hashable](), Counter[Hashable]()
        for text, times in texts.items():
            counts = Counter(
                t for value in example.occurrences[text] for t in self.descriptors[value]
            )
            covered.update(counts.keys())
            used.update({descriptor: min(count, times) for descriptor, count in counts.items()})
        return {
            descriptor: (count / len(texts)) ** 2 * (1 + (used[descriptor] / size) ** 0.5) / 2
            for descriptor, count in covered.items()
            if (size := self.sizes[example.page][descriptor])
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
            counts = Counter(
                descriptor for value in set(values) for descriptor in self.descriptors[value]
            )
            distinct = len(set(values))
            self.shares[field] = {
                descriptor: count / distinct for descriptor, count in counts.items()
            }
            self.specific[field] &= distinct > SPECIFIC_SHARE * len(values)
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
            descriptors = self.descriptors[value]
            fits = {
                page: max(own.get(descriptor, 0.0) for descriptor in descriptors)
                for page, own in self.fits[field].items()
            }
            usual = (
                sum(shares.get(descriptor, 0.0) for descriptor in descriptors[:LOOSE_DESCRIPTORS])
                / LOOSE_DESCRIPTORS
            )
            scores[value] = (
                _prior(value)
                + PAGE_FIT * fits[example.page]
                + ALL_PAGES_FIT * fmean(fits.values())
                + usual
            )
            if 1 < len(example.occurrences[text]) <= FEW:
                scores[value] += NAMED * _is_named(example.page, value.span, self.names[field])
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
                far = likely if rank < FAR_REACHING or not near else ()
                for value in dict.fromkeys([*far, *near]):
                    skipped = bisect_left(own.starts, value.start) - following
                    gain = own.scores[value] - REUSED * (value in used[field])
                    gain += IN_ORDER / (1 + skipped) if skipped >= 0 else 0.0
                    gain += sum(self._pair_score(field, value, *other) for other in chosen.items())
                    longer.append((score + gain, {**chosen, field: value}))
            longer.sort(key=lambda each: -each[0])
            beam = [each for each in longer[:width] if each[0] > longer[0][0] - BEAM_MARGIN]
        return [tuple(map(chosen.get, range(self.width))) for _, chosen in beam]

    def _pair_score(self, field: int, value: Value, other_field: int, other: Value) -> float:
        if field > other_field:
            field, value, other_field, other = other_field, other, field, value
        name, closeness = relation(value, other)
        return closeness + self.relations.get((field, other_field), {}).get(name, 0.0)
