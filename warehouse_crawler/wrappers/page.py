"""A source read in one way, with the features of its spans. Wrappers that read alike share it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.wrappers.leaves import Describer, Group
from warehouse_crawler.wrappers.reading import Reading
from warehouse_crawler.wrappers.sources import Source
from warehouse_crawler.wrappers.tree import Span, Tree
from warehouse_crawler.wrappers.words import is_placeholder

Scores = NDArray[np.float64]

# The kinds of span that can hold a field's values, the narrowest first. Only those are scored.
LEVELS: dict[str, Callable[[Span], bool]] = {
    "cell": lambda span: span.is_block and span.cell is not None and span.block is span.cell.node,
    "block": lambda span: span.is_block,
    "line in a cell": lambda span: span.is_line and span.cell is not None,
    "line": lambda span: span.is_line,
    "part of a cell": lambda span: span.cell is not None,
    "any": lambda span: True,
}


class Page:
    def __init__(self, source: Source, reading: Reading):
        self.source = source
        self.tree = Tree(source.root, source.medium in ("html", "grid"), reading)
        self.describer = Describer(self.tree)
        self.spans = self.tree.spans
        self.settings = Features(self.spans, self.describer.setting)
        self.details = Features(self.spans, self.describer.details)
        self._levels: dict[str, NDArray[np.bool_]] = {}

    @cached_property
    def index(self) -> dict[Span, int]:
        return {span: index for index, span in enumerate(self.spans)}

    @cached_property
    def placeholders(self) -> list[Span]:
        """The empty cells, dashes and such that may stand for a missing value."""
        short = (span for span in self.spans if span.end - span.start < 6)
        return [span for span in short if is_placeholder(self.tree.text_of(span))]

    def at_level(self, level: str) -> NDArray[np.bool_]:
        """Mark the spans of one of the ``LEVELS``."""
        if level not in self._levels:
            self._levels[level] = np.array(list(map(LEVELS[level], self.spans)), dtype=bool)
        return self._levels[level]


class Features:
    """One part of the features of a page's spans, each worked out when it is first needed."""

    def __init__(self, spans: Sequence[Span], describe: Callable[[Span], tuple[Group, ...]]):
        self.spans, self.describe = spans, describe
        self.groups: list[Group] = []
        self._numbers: dict[int, int] = {}
        self._rows: dict[int, list[int]] = {}

    def of(self, indices: Sequence[int]) -> NDArray[np.intp]:
        """Return, for each of the given spans, the numbers of its groups in ``groups``."""
        rows, numbers, known = self._rows, self._numbers, self.groups
        for index in indices:
            if index not in rows:
                rows[index] = row = []
                for group in self.describe(self.spans[index]):
                    # Shared groups are one object, and identity is far quicker than a hash.
                    number = numbers.get(id(group))
                    if number is None:
                        number = numbers[id(group)] = len(known)
                        known.append(group)
                    row.append(number)
        table = np.array([rows[index] for index in indices], dtype=np.intp)
        return table.reshape(len(indices), -1 if len(indices) else 0)


class Scorer:
    """Applies the leaf classifiers of all of a wrapper's fields at once."""

    CACHED_GROUPS = 50_000

    def __init__(self, weights: Sequence[Mapping[str, float]], biases: Sequence[float]):
        self.biases = np.array(biases)
        features = dict.fromkeys(feature for each in weights for feature in each)
        self.weights = {name: [each.get(name, 0.0) for each in weights] for name in features}
        self._nothing = (0.0,) * len(biases)
        self._sums: dict[Group, tuple[float, ...]] = {}

    def of_group(self, group: Group) -> tuple[float, ...]:
        if group not in self._sums:
            if len(self._sums) > self.CACHED_GROUPS:
                self._sums.clear()
            known = [self.weights[name] for name in group if name in self.weights]
            self._sums[group] = tuple(map(sum, zip(*known, strict=True))) or self._nothing
        return self._sums[group]

    def part(self, features: Features, indices: Sequence[int]) -> Scores:
        """Return a row for each of the given spans, and a column for each field."""
        table = features.of(indices)
        sums = np.array([self.of_group(group) for group in features.groups] or [self._nothing])
        total = np.zeros((len(indices), len(self.biases)))
        for column in table.T:
            total += sums[column]
        return total

    def scores(self, page: Page, indices: Sequence[int]) -> Scores:
        return self.biases + self.part(page.settings, indices) + self.part(page.details, indices)
