"""Keep lessons in the warehouse's folder, and turn a finished one into a wrapper at work."""

from __future__ import annotations

import json
import re
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from warehouse_crawler.analysis import derived
from warehouse_crawler.api.warehouse import Warehouse
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import NotFoundError, UsageError
from warehouse_crawler.core.processes import Limits
from warehouse_crawler.core.text import fold
from warehouse_crawler.extraction import offline
from warehouse_crawler.extraction.intake import Intake, usual_workers
from warehouse_crawler.extraction.toolkit import Toolkit
from warehouse_crawler.store import schema, versions
from warehouse_crawler.store.parts import select_current
from warehouse_crawler.store.saving import replacing
from warehouse_crawler.store.versions import Version
from warehouse_crawler.wrappers import Wrapper

if TYPE_CHECKING:
    from warehouse_crawler.wrappers.teaching import Lesson

POOL = 12  # pages of a lesson: each correction is tried on all of them
OPEN_LESSONS = 4  # kept in memory; another is read from its file again


@dataclass
class OpenLesson:
    """A lesson with its pages."""

    id: str
    lesson: Lesson
    pages: list[Version]
    documents: list[Document]
    saved: bool = False  # whether its wrapper's file is this lesson's to replace
    lock: threading.Lock = field(default_factory=threading.Lock)


def _likeness(url: str, other: str) -> tuple[int, bool]:
    """Pages of one template tend to share a folder and a depth."""
    steps = zip(url.split("/"), other.split("/"), strict=False)
    shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], steps))
    return shared, url.count("/") == other.count("/")


class Lessons:
    """The lessons on a warehouse's archived pages, and the wrappers that are being applied."""

    def __init__(self, warehouse: Warehouse, wrappers_folder: Callable[[], Path]) -> None:
        self._store, self._wrappers_folder = warehouse._store, wrappers_folder
        self._folder = warehouse.folder / "lessons"
        self._open: dict[str, OpenLesson] = {}
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._thread = ThreadPoolExecutor(1, "apply")
        self._applying: dict[str, Future[offline.Report]] = {}

    def listing(self) -> list[dict[str, str]]:
        paths = sorted(self._folder.glob("*.json"), key=lambda path: -path.stat().st_mtime)
        return [{"id": p.stem, "name": json.loads(p.read_bytes())["lesson"]["name"]} for p in paths]

    def _documents(self, pages: Sequence[Version]) -> list[Document]:
        return [page.document(versions.read_document(self._store, page.sha256)) for page in pages]

    def begin(self, version_id: str, name: str, fields: Sequence[str]) -> OpenLesson:
        """Begin on one page, and on the pages whose URLs are most like its own."""
        from warehouse_crawler.wrappers.teaching import Lesson

        first = versions.by_id(self._store, version_id)
        if first.role != "page":
            raise UsageError("choose a page. For data files, use `warehouse teach`.")
        name = "_".join(fold(name).split())
        others = [page for page in versions.pages(self._store) if page.url != first.url]
        best = max((_likeness(first.url, page.url) for page in others), default=None)
        alike = [page for page in others if _likeness(first.url, page.url) == best]
        pages = [first, *alike[:: max(1, len(alike) // (POOL - 1))]][:POOL]
        documents = self._documents(pages)
        lesson = Lesson(name, fields, [(each, "html") for each in documents])
        begun = OpenLesson(secrets.token_hex(6), lesson, pages, documents)
        self._write(begun)
        return begun

    def _path(self, id: str) -> Path:
        return self._folder / f"{id}.json"

    def _write(self, taught: OpenLesson) -> None:
        data: dict[str, Any] = {"lesson": taught.lesson.to_json(), "saved": taught.saved}
        self._folder.mkdir(exist_ok=True)
        with self._lock, replacing(self._path(taught.id)) as out:
            out.write(json.dumps(data | {"pages": [page.id for page in taught.pages]}).encode())

    def _read(self, id: str) -> OpenLesson:
        from warehouse_crawler.wrappers.teaching import Lesson

        if not re.fullmatch(r"[0-9a-f]{12}", id) or not self._path(id).exists():
            raise NotFoundError("there is no such lesson.")
        data = json.loads(self._path(id).read_bytes())
        pages = [versions.by_id(self._store, each) for each in data["pages"]]
        documents = self._documents(pages)
        lesson = Lesson.from_json(data["lesson"], [(each, "html") for each in documents])
        return OpenLesson(id, lesson, pages, documents, data["saved"])

    @contextmanager
    def using(self, id: str) -> Iterator[OpenLesson]:
        """Lend a lesson to one request at a time, and keep what it does."""
        with self._lock:
            taught = self._open.pop(id) if id in self._open else self._read(id)
            self._open[id] = taught  # last, as the most recently used
            if len(self._open) > OPEN_LESSONS:
                del self._open[next(iter(self._open))]
        with taught.lock:
            before = taught.lesson.steps, taught.saved
            yield taught
            if (taught.lesson.steps, taught.saved) != before:
                self._write(taught)

    def save_and_apply(self, taught: OpenLesson) -> None:
        wrapper = taught.lesson.wrapper()
        path = self._wrappers_folder() / f"{wrapper.name}.json"
        if path.exists() and not taught.saved:
            raise UsageError(f"{path} exists already. Move it away, then save again.")
        path.parent.mkdir(exist_ok=True)
        wrapper.save(path)
        taught.saved = True
        self._applying[taught.id] = self._thread.submit(self._apply, wrapper)

    def applied(self, taught: OpenLesson) -> dict[str, Any] | None:
        """Say how far the saved wrapper has got through the archive, and what it found."""
        if (job := self._applying.get(taught.id)) is None:
            return None
        if not job.done() or job.exception():
            return {"done": job.done(), "error": str(job.exception()) if job.done() else None}
        parts = (
            select_current(None, schema.parts.c.name == taught.lesson.name)
            .order_by(None)
            .subquery()
        )
        totals = sa.select(sa.func.count(), sa.func.sum(parts.c.tuples))
        pages, tuples = self._store.catalogue.rows(totals)[0]
        return {"done": True, "error": None, "pages": pages, "tuples": int(tuples or 0)}

    def _apply(self, wrapper: Wrapper) -> offline.Report:
        warehouse = self._store
        with closing(Intake(warehouse, Toolkit([wrapper]), Limits(), usual_workers(1))) as intake:
            stale = offline.stale_versions(warehouse, intake)
            until_closing = takewhile(lambda _: not self._closing.is_set(), stale)
            report = offline.reextract(warehouse, intake, until_closing)
        derived.finish(warehouse)
        return report

    def close(self) -> None:
        self._closing.set()
        self._thread.shutdown(cancel_futures=True)
