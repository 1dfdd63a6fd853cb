"""A warehouse's folder of corrections.

It is inside the warehouse, and not with the wrappers in ./models: a crawl or a `reextract` that is
started from another folder would otherwise undo every correction without a word.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from warehouse_crawler.core.edited import files_in, read_text
from warehouse_crawler.core.errors import NotFoundError, UsageError
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.core.system import replacing
from warehouse_crawler.core.text import suggestion
from warehouse_crawler.extraction.toolkit import TABLES
from warehouse_crawler.store import schema
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

if TYPE_CHECKING:
    from warehouse_crawler.tables.corrections.model import Correction

Texts = tuple[tuple[str, str], ...]  # as in Document.corrections
_TAG_LENGTH = 10


def tag_in(release: str) -> str:
    """Return ``+1a2b`` of the table reader's version ``2+1a2b``."""
    return "".join(release.partition("+")[1:])


class CorrectionFolder:
    """The corrections of a warehouse. A malformed one is refused as soon as this is made.

    Those that concern a document give it a tag, which ends the table reader's version there. So a
    corrected reading has ids of its own, and is stale exactly when its corrections have changed.
    """

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse, self.path = warehouse, folder_of(warehouse)
        self._lock, self._texts = threading.Lock(), dict[str, Texts]()
        self._seen = self._changed_at()
        self.corrections = self._load()

    def _changed_at(self) -> int:
        return self.path.stat().st_mtime_ns if self.path.is_dir() else 0

    def _load(self) -> Mapping[str, Correction]:
        if not (files := _files(self.path)):
            return {}
        from warehouse_crawler.tables.corrections.text import parse

        return {name: parse(name, read_text(file), file) for name, file in files.items()}

    def concerning(self, url: str) -> list[Correction]:
        with self._lock, suppress(UsageError, OSError):  # a crawl goes on with those that it has
            if (changed := self._changed_at()) != self._seen:
                self._seen = changed
                self.corrections = self._load()
        if not self.corrections:
            return []
        from warehouse_crawler.tables.corrections.editions import concerns

        return [each for each in self.corrections.values() if concerns(each.table, url)]

    def tag(self, url: str) -> str:
        if not (found := self.concerning(url)):
            return ""
        texts = texts_of(found)
        self._texts[tag := f"+{key_of(*texts)[:_TAG_LENGTH]}"] = texts
        return tag

    def texts(self, release: str) -> Texts:
        """Return the corrections behind a version that ends with a tag of :meth:`tag`."""
        return self._texts.get(tag_in(release), ())

    def save(self, correction: Correction) -> None:
        ((name, text),) = texts_of([correction])
        self.path.mkdir(exist_ok=True)
        with replacing(self.file(name)) as out:
            out.write(text.encode())

    def file(self, name: str) -> Path:
        return _files(self.path).get(name) or self.path / f"{name}.toml"

    def stale(self) -> Iterator[Version]:
        """Yield the documents whose tables were read with other corrections than today's."""
        versions, readings, toolkits = schema.versions.c, schema.readings.c, schema.toolkits.c
        query = (
            sa.select(schema.versions, toolkits.extractors)
            .join(schema.readings, readings.subject == versions.subject)
            .join(schema.toolkits, toolkits.id == readings.toolkit)
            .order_by(versions.serial)
        )
        for row in {row.subject: row for row in self._warehouse.catalogue.rows(query)}.values():
            if TABLES in row.extractors and tag_in(row.extractors[TABLES]) != self.tag(row.url):
                yield Version.from_row(row)


def texts_of(corrections: list[Correction]) -> Texts:
    from warehouse_crawler.tables.corrections.text import written

    return tuple((each.name, written(each)) for each in corrections)


def folder_of(warehouse: Warehouse) -> Path:
    return warehouse.folder / "corrections"


def _files(folder: Path) -> dict[str, Path]:
    found = files_in(folder, ".toml", ".toml.txt")  # Notepad adds .txt to a name
    return {each.name[: each.name.lower().rindex(".toml")]: each for each in found}


def withdraw(warehouse: Warehouse, name: str) -> Path:
    """Move a correction, even a malformed one, to where it has no effect. Return its new path."""
    files = _files(folder_of(warehouse))
    if (file := files.get(name) or files.get(Path(name).stem)) is None:
        hint = suggestion(name, files) if files else "This warehouse has none."
        raise NotFoundError(f"there is no correction {name}. {hint}")
    aside = file.parent / "withdrawn"
    aside.mkdir(exist_ok=True)
    return file.replace(aside / file.name)
