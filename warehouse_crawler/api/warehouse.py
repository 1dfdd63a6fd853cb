"""Open a warehouse. To add a command's method, put it in the group of its subject."""

from __future__ import annotations

from pathlib import Path
from typing import Self

from warehouse_crawler.api.asking import Asking
from warehouse_crawler.api.auditing import Auditing
from warehouse_crawler.api.base import PathLike
from warehouse_crawler.api.cataloguing import Cataloguing
from warehouse_crawler.api.citing import Citing
from warehouse_crawler.api.correcting import Correcting
from warehouse_crawler.api.crawling import Crawling
from warehouse_crawler.api.dictionaries import Dictionaries
from warehouse_crawler.api.querying import Querying
from warehouse_crawler.api.revisions import Revisions
from warehouse_crawler.api.searching import Searching
from warehouse_crawler.api.series import Series
from warehouse_crawler.api.upkeep import Upkeep
from warehouse_crawler.api.watching import Watching


class Warehouse(
    Crawling,
    Correcting,
    Querying,
    Searching,
    Citing,
    Asking,
    Cataloguing,
    Series,
    Revisions,
    Dictionaries,
    Auditing,
    Upkeep,
    Watching,
):
    """An open warehouse, with a method for each command that reads or fills one.

    Make one with :func:`open`. Threads may share it, and each call sees the latest commit.
    """

    def __init__(self, folder: PathLike, *, create: bool = False, catalogue: str = "") -> None:
        from warehouse_crawler.store.warehouse import Warehouse as Store

        self._store = Store(folder, create=create, catalogue=catalogue)

    @property
    def folder(self) -> Path:
        """The warehouse's folder, as an absolute path."""
        return self._store.folder

    def close(self) -> None:
        """Let go of the catalogue."""
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Warehouse({str(self.folder)!r})"


def open(folder: PathLike | None = None, *, create: bool = False, catalogue: str = "") -> Warehouse:
    """Open a warehouse: by default the one that warehouse.toml names, or else ./warehouse.

    With *create*, one is made if there is none. *catalogue* is a new warehouse's PostgreSQL URL.
    """
    from warehouse_crawler.core.config import default_warehouse

    return Warehouse(folder or default_warehouse(), create=create, catalogue=catalogue)
