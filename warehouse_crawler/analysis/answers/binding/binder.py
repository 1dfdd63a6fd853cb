"""Bind subjects to a warehouse's observations."""

from __future__ import annotations

from warehouse_crawler.analysis.answers.binding.results import Bound, Line, Unbound
from warehouse_crawler.language.plans import Subject
from warehouse_crawler.store.warehouse import Warehouse


class Binder:
    """Binds the subjects of one question or article. It keeps what it finds, so make it anew."""

    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse

    def bind(self, subject: Subject, language: str = "en") -> Bound | Unbound:
        """Return the figure that a subject names."""
        return Unbound("no-subject", tuple(subject.words.split()))

    def bind_each(self, subject: Subject, over: str, language: str = "en") -> Line | Unbound:
        """Return the figure for each "state", "industry" or "week"; with no word, each period."""
        return Unbound("no-subject", tuple(subject.words.split()))

    def bind_pair(
        self, a: Subject, b: Subject, language: str = "en"
    ) -> tuple[Bound, Bound] | Unbound:
        """Bind two subjects alike. A period that is counted back counts from the other's."""
        return Unbound("no-subject", tuple(a.words.split()))

    def whole_of(self, bound: Bound) -> Bound | Unbound:
        """Return the total that a figure is a part of."""
        return Unbound("no-subject")
