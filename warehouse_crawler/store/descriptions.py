"""Keep what catalogues say of files, and which files hold only a part of their table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

import sqlalchemy as sa

from warehouse_crawler.core.descriptions import Description
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.store import schema
from warehouse_crawler.store.catalogue import Catalogue
from warehouse_crawler.store.versions import Version

SHOWN = ("title", "licence", "modified", "listed_in")  # with each file
_partial = schema.partial_versions.c
_BY_KEY = sa.text("SELECT * FROM descriptions WHERE key = :key")


class Descriptions:
    """The descriptions that a run reads and writes. The journal commits the new rows."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.new: dict[str, dict[str, Any]] = {}  # rows, by URL
        self.partial: dict[str, str] = {}  # reasons, by the version's id

    def put(self, url: str, description: Description, listed_in: str) -> None:
        row = {"key": key_of(url), "url": url, "listed_in": listed_in}
        self.new[url] = row | asdict(description)

    def get(self, url: str) -> Description:
        row = self._row(url)
        return Description(*(row[each.name] for each in fields(Description) if row))

    def listed_in(self, url: str) -> str | None:
        return self._row(url).get("listed_in")

    def copy(self, url: str, to: str) -> None:
        """Describe the end of a redirect as its start is described."""
        if row := self._row(url):
            self.new[to] = row | {"key": key_of(to), "url": to}

    def _row(self, url: str) -> dict[str, Any]:
        if url in self.new:
            return self.new[url]
        row = self._catalogue.first(_BY_KEY, key=key_of(url))
        return dict(row._mapping) if row else {}


def listed(
    catalogue: Catalogue, url: str, names: Sequence[str] = (*SHOWN, "description")
) -> dict[str, str | None]:
    """Return what its catalogue last said of a URL."""
    row = catalogue.first(_BY_KEY, key=key_of(url))
    return {name: getattr(row, name, None) for name in names}


def about(catalogue: Catalogue, version: Version) -> dict[str, str | None]:
    """Return what its catalogue last said of a version's URL, and why the version is partial."""
    cut = catalogue.first(sa.select(_partial.reason).where(_partial.version == version.id))
    return listed(catalogue, version.url, SHOWN) | {"partial": cut.reason if cut else None}
