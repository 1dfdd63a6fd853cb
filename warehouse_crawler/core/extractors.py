"""The contract that every extractor keeps: the table reader, each wrapper, and any plug-in."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Extracted, Problem


class Extractor(Protocol):
    """Reads tuples out of one document at a time, with no network, database or clock.

    It may also have ``types``, a collection such as ``{"pdf"}``. Documents of other types are
    then never offered to it, which saves unpacking them from the archive.
    """

    @property
    def name(self) -> str:
        """Letters, digits, ``_`` and ``-``. It is part of each tuple's id and provenance."""

    @property
    def version(self) -> str:
        """Change it whenever a document would give other tuples: `reextract` then reads again."""

    def accepts(self, document: Document) -> bool:
        """Tell whether to call :meth:`extract`. The answer is kept until the version changes."""

    def extract(self, document: Document) -> Iterable[Extracted | Problem]:
        """Yield each relation found, in the same order every time, and what the user must know.

        Raise UnreadableError for a damaged document. Relations already yielded are kept.
        """
