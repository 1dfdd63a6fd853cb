"""What the readers of sheets, CSV files and PDFs all give for a table."""

from __future__ import annotations

from typing import Any, Protocol

from warehouse_crawler.core.relations import Extracted


class Found(Protocol):
    """A table that was found in cells, and is not yet read into tuples."""

    sheet: str | None

    def record(self, cells: bool) -> dict[str, Any]:
        """Return its ``table`` record, whose source has only place keys."""

    def extracted(self, name: str, **where: Any) -> Extracted:
        """Return its relation."""
