"""A warehouse's folder, and the way to its catalogue."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Self

import sqlalchemy as sa

from warehouse_crawler.core.errors import UsageError, WarehouseError, explained
from warehouse_crawler.store import schema
from warehouse_crawler.store.catalogue import Catalogue

SQLITE_FILE = "catalogue.sqlite"
_POINTER = "catalogue.url"  # in place of the SQLite file: the URL of a PostgreSQL database


def is_warehouse(folder: Path) -> bool:
    return (folder / SQLITE_FILE).is_file() or (folder / _POINTER).is_file()


def has_archive(folder: Path) -> bool:
    return any(folder.glob("archive/crawl-*.warc.gz"))


class Warehouse:
    """An open warehouse. *catalogue* is the URL of a PostgreSQL database, given once.

    An archive without its catalogue is refused, unless it is opened for *repairing*.
    """

    def __init__(
        self,
        folder: Path | str,
        *,
        create: bool = False,
        catalogue: str = "",
        repairing: bool = False,
    ) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self.archive = self.folder / "archive"
        self.segments = self.folder / "segments"
        self.locks = self.folder / "locks"
        self.manifests = self.folder / "manifests"
        self.set_aside = self.folder / "set-aside"
        self._repairing = repairing
        if not (catalogue or is_warehouse(self.folder)):
            self._refuse_lost_catalogue()
        if not create and not is_warehouse(self.folder):
            raise WarehouseError(
                f"{folder}: no warehouse there. Name one with --warehouse, or make one with "
                "`warehouse crawl URL` or `warehouse add FILE`."
            )
        try:
            self._open(create, catalogue)
        except OSError as error:
            raise explained(error, self.folder) from error

    def _open(self, create: bool, catalogue: str) -> None:
        url = self._catalogue_url(catalogue)
        if create:
            for folder in (self.archive, self.segments, self.locks):
                folder.mkdir(parents=True, exist_ok=True)
        self.catalogue = Catalogue(url)
        if create or self.catalogue.revision() != schema.REVISION:
            from filelock import FileLock

            self.locks.mkdir(exist_ok=True)
            with FileLock(self.locks / "format.lock"):  # first crawls may start side by side
                if (revision := self.catalogue.revision()) is None:
                    self._refuse_lost_catalogue()
                if revision != schema.REVISION:
                    self.catalogue.upgrade()
        if catalogue and not (self.folder / _POINTER).exists():
            (self.folder / _POINTER).write_text(_without_password(url) + "\n", encoding="utf-8")

    def _refuse_lost_catalogue(self) -> None:
        if not self._repairing and has_archive(self.folder):
            raise WarehouseError(
                f"{self.folder}: the archive is there, but its catalogue is missing or empty. "
                "Restore the catalogue from a backup, or rebuild it with `warehouse repair`."
            )

    def _catalogue_url(self, given: str) -> sa.URL:
        pointer = self.folder / _POINTER
        noted = pointer.read_text(encoding="utf-8").strip() if pointer.exists() else ""
        if not given and not noted:
            return sa.URL.create("sqlite", database=str(self.folder / SQLITE_FILE))
        url = _postgresql_url(given or noted)
        if (self.folder / SQLITE_FILE).exists() or (noted and noted != _without_password(url)):
            raise UsageError(
                f"{self.folder} already has another catalogue. Leave out `catalogue`, or choose "
                "a new folder."
            )
        if url.password and given:  # for the processes that this one starts
            os.environ["PGPASSWORD"] = url.password
        return url

    def close(self) -> None:
        self.catalogue.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _postgresql_url(text: str) -> sa.URL:
    if text.startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
        try:
            return sa.make_url(text).set(drivername="postgresql+psycopg")
        except (sa.exc.ArgumentError, ValueError):
            pass
    raise UsageError("catalogue: write the URL as postgresql://USER@HOST/DATABASE.")


def _without_password(url: sa.URL) -> str:
    query = {name: value for name, value in url.query.items() if name != "password"}
    bare = sa.URL.create("postgresql", url.username, None, url.host, url.port, url.database, query)
    return bare.render_as_string()
