"""A document as the classifiers see it: its spans, their features and their scores."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.language.text_shapes import LONGEST_PLACEHOLDER, is_placeholder
from warehouse_crawler.wrappers.reading import Reading
from warehouse_crawler.wrappers.sources import Source
from warehouse_crawler.wrappers.span_features import Group, SpanFeatures
from warehouse_crawler.wrappers.tree import Span, Tree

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
    """A source read into spans, with their features. Wrappers with the same reading share it."""

    def __init__(self, source: Source, reading: Reading):
        self.source = source
        self.tree = Tree(source.root, source.medium in ("html", "grid"), reading)
        self.features = SpanFeatures(self.tree)
        self.spans = self.tree.spans
        self.settings = FeatureTable(self.spans, self.features.setting)
        self.details = FeatureTable(self.spans, self.features.details)
        self._levels: dict[str, NDArray[np.bool_]] = {}

    @cached_property
    def index(self) -> dict[Span, int]:
        return {span: index for index, span in enumerate(self.spans)}

    @cached_property
    def placeholders(self) -> list[Span]:
        """The empty cells, dashes and such that may stand for a missing value."""
        short = (span for span in self.spans if span.end - span.start <= LONGEST_PLACEHOLDER)
        return [span for span in short if is_placeholder(self.tree.text_of(span))]

    def at_level(self, level: str) -> NDArray[np.bool_]:
        """Mark the spans of one of the ``LEVELS``."""
        if level not in self._levels:
            self._levels[level] = np.array(list(map(LEVELS[level], self.spans)), dtype=bool)
        return self._levels[level]


class FeatureTable:
    """The settings or the details of a page's spans, each worked out when first needed."""

    def __init__(self, spans: Sequence[Span], describe: Callable[[Span], tuple[Group, ...]]):
        self.spans, self.describe = spans, describe
        self.groups: list[Group] = []
        self._numbers: dict[int, int] = {}
        self._table = np.empty((len(spans), 0), dtype=np.intp)
        self._is_known = np.zeros(len(spans), dtype=bool)

    def of(self, indices: Sequence[int]) -> NDArray[np.intp]:
        """Return, for each of the given spans, the numbers of its groups in ``groups``."""
        wanted = np.array(indices, dtype=np.intp)
        new = wanted[~self._is_known[wanted]]
        if len(new):
            described = map(self.describe, map(self.spans.__getitem__, new.tolist()))
            rows = self._numbered(list(chain.from_iterable(described))).reshape(len(new), -1)
            if not self._table.size:
                self._table = np.empty((len(self.spans), rows.shape[1]), dtype=np.intp)
            self._table[new], self._is_known[new] = rows, True
        return self._table[wanted]

    def _numbered(self, groups: Sequence[Group]) -> NDArray[np.intp]:
        # Shared groups are one object, and identity is far quicker than a hash.
        identities, numbers = list(map(id, groups)), self._numbers
        for identity, group in dict(zip(identities, groups, strict=True)).items():
            if identity not in numbers:
                numbers[identity] = len(self.groups)
                self.groups.append(group)
        return np.fromiter(map(numbers.__getitem__, identities), np.intp, len(identities))


class Scorer:
    """The leaf classifiers of all of a wrapper's fields, applied at once."""

    CACHED_GROUPS = 50_000  # bounds memory over a long crawl

    def __init__(self, weights: Sequence[Mapping[str, float]], biases: Sequence[float]):
        self.biases = np.array(biases)
        features = dict.fromkeys(feature for each in weights for feature in each)
        self.weights = {name: [each.get(name, 0.0) for each in weights] for name in features}
        self._nothing = (0.0,) * len(biases)
        self._sums: dict[Group, tuple[float, ...]] = {}

    def of_group(self, group: Group) -> tuple[float, ...]:
        sums = self._sums.get(group)
        if sums is None:
            if len(self._sums) > self.CACHED_GROUPS:
                self._sums.clear()
            known = filter(None, map(self.weights.get, group))
            sums = self._sums[group] = tuple(map(sum, zip(*known, strict=True))) or self._nothing
        return sums

    def part(self, features: FeatureTable, indices: Sequence[int]) -> Scores:
        """Return a row for each of the given spans, and a column for each field."""
        table = features.of(indices)
        flat = chain.from_iterable(map(self.of_group, features.groups))
        sums = np.fromiter(flat, np.float64).reshape(-1, len(self.biases))
        total = np.zeros((len(indices), len(self.biases)))
        for column in table.T:
            total += sums[column]
        return total

    def scores(self, page: Page, indices: Sequence[int]) -> Scores:
        return self.biases + self.part(page.settings, indices) + self.part(page.details, indices)
