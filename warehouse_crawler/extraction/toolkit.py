"""The extractors of one run: the built-in table readers, and the user's wrappers."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from warehouse_crawler import tables
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.core.relations import Extracted, Problem
from warehouse_crawler.core.text import shorten
from warehouse_crawler.wrappers import Wrapper, WrapperSet, load_wrappers

TABLES = "tables"  # the built-in extractor; no wrapper may take this name
DEFAULT_WRAPPERS = Path("models")


def wrappers_in(path: Path | None) -> list[Wrapper]:
    """Load a wrapper or a folder of them. With no path, the default folder need not exist."""
    if path is None:
        return load_wrappers(DEFAULT_WRAPPERS) if DEFAULT_WRAPPERS.is_dir() else []
    if not path.exists():
        raise UsageError(f"{path}: no wrapper there. Make one with `warehouse train`.")
    return load_wrappers(path)


class Toolkit:
    def __init__(self, wrappers: Sequence[Wrapper]) -> None:
        self.wrappers = wrappers
        self._together = WrapperSet(list(wrappers))

    def extractors(self, type: str) -> dict[str, str]:
        """Return the name and version of each extractor to apply to a type of document."""
        found = {TABLES: tables.VERSION}
        if self._together.applies_to(type):
            found |= {wrapper.name: wrapper.version for wrapper in self.wrappers}
        return found

    def read_tables(self, document: Document, type: str) -> Iterator[Extracted | Problem]:
        if tables.reads(type):
            yield from tables.extract(document, type)
        elif type != "html":
            yield Problem("unsupported", f"no reader for {type} files; it is archived as it is.")

    def apply_wrappers(
        self, document: Document, type: str, names: Collection[str]
    ) -> Iterator[Extracted | Problem]:
        for found in self._together.extract(document, type):
            if wrapper_of(found) in names:
                yield found


def wrapper_of(found: Extracted | Problem) -> str | None:
    return found.relation.name if isinstance(found, Extracted) else found.extractor


def problem_from(error: Exception) -> Problem:
    """Word an extractor's failure. Whatever it is, it costs this one document."""
    if isinstance(error, WarehouseError):
        return Problem("unreadable", str(error))
    cause = shorten(f"{type(error).__name__}: {error}", 200)
    return Problem("unreadable", f"the reader failed ({cause}). Please report it, with this file.")
