"""A source read in one way, with the features of its spans. Wrappers that read alike share it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.wrappers.leaves import Describer, Group
from warehouse_crawler.wrappers.sources import Source
from warehouse_crawler.wrappers.tree import Reading, Span, Tree
from warehouse_crawler.wrappers.words import is_placeholder

Scores = NDArray[np.float64]


class Page:
    def __init__(self, source: Source, reading: Reading):
        self.source = source
        self.tree = Tree(source.root, source.medium in ("html", "grid"), reading)
        self.describer = Describer(self.tree)
        self.spans = self.tree.spans
        self.groups: list[Group] = []
        self._numbers: dict[Group, int] = {}
        self._levels: dict[str, NDArray[np.bool_]] = {}
        self._rows: dict[int, list[int]] = {}

    @cached_property
    def index(self) -> dict[Span, int]:
        return {span: index for index, span in enumerate(self.spans)}

    @cached_property
    def placeholders(self) -> list[Span]:
        """The empty cells, dashes and such that may stand for a missing value."""
        short = (span for span in self.spans if span.end - span.start < 6)
        return [span for span in short if is_placeholder(self.tree.text_of(span))]

    def at_level(self, level: str) -> NDArray[np.bool_]:
        """Mark the spans that are whole blocks, whole lines, or of ``any`` kind."""
        if level not in self._levels:
            marks = [level == "any" or getattr(span, f"is_{level}") for span in self.spans]
            self._levels[level] = np.array(marks, dtype=bool)
        return self._levels[level]

    def described(self, indices: Sequence[int]) -> NDArray[np.intp]:
        """Return, for each of the given spans, the numbers of its groups in ``groups``."""
        rows, numbers = self._rows, self._numbers
        for index in indices:
            if index not in rows:
                groups = self.describer.groups(self.spans[index])
                rows[index] = [numbers.setdefault(group, len(numbers)) for group in groups]
        if len(numbers) > len(self.groups):
            self.groups = list(numbers)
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

    def scores(self, page: Page, indices: Sequence[int]) -> Scores:
        """Return a row for each of the given spans, and a column for each field."""
        table = page.described(indices)
        sums = np.array([self.of_group(group) for group in page.groups] or [self._nothing])
        total = np.tile(self.biases, (len(indices), 1))
        for column in table.T:
            total += sums[column]
        return total
