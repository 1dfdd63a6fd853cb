"""What a table's title, sheet and address say: its subject, and the date of its edition."""

from __future__ import annotations

import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from warehouse_crawler.core.relations import Relation
from warehouse_crawler.language.editions import Name, read_name, release_dates
from warehouse_crawler.language.spans import Moment

_EXTENSION = re.compile(r"(?:\.[a-z][a-z0-9]{1,4}){1,2}$")
_OPAQUE = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12,}")


@dataclass(frozen=True)
class Caption:
    """The texts that name a table, and the date of its release."""

    title: Name
    sheet: Name
    address: Name
    released: Moment | None  # from a note

    @property
    def names(self) -> tuple[Name, Name, Name]:
        return self.title, self.sheet, self.address

    def redated(self, other: Caption) -> bool:
        both = zip(self.names, other.names, strict=True)
        return any(a.dates and b.dates and a.dates != b.dates for a, b in both)


def caption_of(relation: Relation, url: str) -> Caption:
    parts = urlsplit(url)
    paths = (unquote(parts.path), relation.member or "", unquote(parts.query))
    address = " ".join(_EXTENSION.sub("", path.lower()) for path in paths)
    released = [date for note in relation.notes for date in release_dates(note["text"])]
    return Caption(
        read_name(relation.title or ""),
        read_name(relation.sheet or ""),
        read_name(_OPAQUE.sub(" ", address)),
        max(released, default=None),
    )
