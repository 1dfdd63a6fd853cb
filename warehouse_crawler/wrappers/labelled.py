"""A page with the tuples that are known to be on it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from warehouse_crawler.wrappers.page import Page
from warehouse_crawler.wrappers.tree import Span


class Value(NamedTuple):
    """A stretch of a page's text, and the span that it is cut from."""

    start: int
    end: int
    span: Span


Values = tuple[Value | None, ...]  # one for each field


@dataclass
class Labelled:
    page: Page
    tuples: list[Values]
    complete: bool = True  # otherwise the page may hold more tuples, and a tuple more values
    # The rest is for a page that is not complete.
    wrong_values: list[tuple[int, Value]] = field(default_factory=list)  # with their field
    wrong_pairs: list[tuple[Values, int, Value]] = field(default_factory=list)  # not in that tuple
    absent: list[tuple[Values, int]] = field(default_factory=list)  # that tuple lacks that field

    def spans(self, field: int) -> list[Span]:
        """Return the distinct spans of one field's values."""
        return list(dict.fromkeys(value.span for row in self.tuples if (value := row[field])))

    def lacks(self, field: int, row: Values | None = None) -> bool:
        """Is a field known to be missing from a tuple (by default, from any)?"""
        rows = self.tuples if row is None else [row]
        return any(each[field] is None and self.complete for each in rows)
