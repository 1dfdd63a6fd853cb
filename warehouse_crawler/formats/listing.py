"""A table of texts with no figures: a code list, what each column stands for, or triples."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from warehouse_crawler.core.relations import Note, Place

Entry = tuple[Place, Sequence[str | None]]


@dataclass
class Listing:
    """Rows of text, each with its place. Read *entries* once."""

    name: str
    fields: tuple[str, ...]
    entries: Iterable[Entry]
    place: Place
    title: str | None = None
    notes: Sequence[Note] = ()
    is_table: bool = True  # the running text of a PDF is not
