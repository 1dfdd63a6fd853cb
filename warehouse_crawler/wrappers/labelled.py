"""A page with the tuples that are known to be on it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from warehouse_crawler.wrappers.page import Page
from warehouse_crawler.wrappers.tree import Span


class Value(NamedTuple):
    """A stretch of a page's text, and the span that holds it."""

    start: int
    end: int
    span: Span


Values = tuple[Value | None, ...]  # one for each field


@dataclass
class Labelled:
    """A page with the tuples that are known to be on it: an example for the learner."""

    page: Page
    tuples: list[Values]
    # While teaching, a page is partly labelled: it may hold more values of these fields.
    partial: frozenset[int] = frozenset()
    wrong: frozenset[tuple[int, Value]] = frozenset()  # never a value of that field
    absent: frozenset[tuple[int, int]] = frozenset()  # that tuple has no value of that field
    lines: tuple[str, ...] = ()  # does each field lie down a "column", or along a "row"?

    def spans(self, field: int) -> list[Span]:
        """Return the distinct spans of one field's values."""
        return list(dict.fromkeys(value.span for row in self.tuples if (value := row[field])))

    def settled(self, field: int) -> list[Values]:
        """Return the tuples that have a value of a field, or are known to have none."""
        return [
            row
            for index, row in enumerate(self.tuples)
            if row[field] or field not in self.partial or (index, field) in self.absent
        ]
