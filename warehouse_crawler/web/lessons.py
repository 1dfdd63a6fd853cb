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

from warehouse_crawler.analysis import derived
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import NotFoundError, UsageError
from warehouse_crawler.core.markup import parse_html
from warehouse_crawler.extraction import offline
from warehouse_crawler.extraction.intake import Intake, usual_workers
from warehouse_crawler.extraction.toolkit import Toolkit
from warehouse_crawler.extraction.worker import Limits
from warehouse_crawler.store import versions
from warehouse_crawler.store.saving import replacing
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse
from warehouse_crawler.web.inert import Numbered
from warehouse_crawler.wrappers import Wrapper

if TYPE_CHECKING:
    from warehouse_crawler.wrappers.teaching import Lesson

POOL = 12  # pages of a lesson
OPEN_LESSONS = 4


@dataclass
class Course:
    """A lesson with its pages."""

    id: str
    lesson: Lesson
    pages: list[Version]
    documents: list[Document]
    saved: bool = False  # whether its wrapper's file is this lesson's to replace
    lock: threading.Lock = field(default_factory=threading.Lock)
    _trees: dict[int, Numbered] = field(default_factory=dict)

    def tree(self, page: int) -> Numbered:
        if page not in self._trees:
            document = self.documents[page]
            self._trees[page] = Numbered(parse_html(document.read(), document.content_type))
        return self._trees[page]


def _likeness(url: str, other: str) -> tuple[int, bool]:
    """Pages of one template tend to share a folder and a depth."""
    steps = zip(url.split("/"), other.split("/"), strict=False)
    shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], steps))
    return shared, url.count("/") == other.count("/")


class Lessons:
    def __init__(self, warehouse: Warehouse, wrappers_folder: Callable[[], Path]) -> None:
        self._warehouse, self._wrappers_folder = warehouse, wrappers_folder
        self._folder = warehouse.folder / "lessons"
        self._open: dict[str, Course] = {}
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._thread = ThreadPoolExecutor(1, "apply")
        self.applying: dict[str, Future[offline.Report]] = {}

    def listing(self) -> list[dict[str, str]]:
        paths = sorted(self._folder.glob("*.json"), key=lambda path: -path.stat().st_mtime)
        return [{"id": p.stem, "name": json.loads(p.read_bytes())["lesson"]["name"]} for p in paths]

    def _documents(self, pages: Sequence[Version]) -> list[Document]:
        return [
            page.document(versions.read_document(self._warehouse, page.sha256)) for page in pages
        ]

    def begin(self, first: Version, name: str, fields: Sequence[str]) -> Course:
        from warehouse_crawler.wrappers.teaching import Lesson

        others = [page for page in versions.pages(self._warehouse) if page.url != first.url]
        best = max((_likeness(first.url, page.url) for page in others), default=None)
        alike = [page for page in others if _likeness(first.url, page.url) == best]
        pages = [first, *alike[:: max(1, len(alike) // (POOL - 1))]][:POOL]
        documents = self._documents(pages)
        lesson = Lesson(name, fields, [(each, "html") for each in documents])
        begun = Course(secrets.token_hex(6), lesson, pages, documents)
        self._write(begun)
        return begun

    def _path(self, id: str) -> Path:
        return self._folder / f"{id}.json"

    def _write(self, taught: Course) -> None:
        data: dict[str, Any] = {"lesson": taught.lesson.to_json(), "saved": taught.saved}
        self._folder.mkdir(exist_ok=True)
        with self._lock, replacing(self._path(taught.id)) as out:
            out.write(json.dumps(data | {"pages": [page.id for page in taught.pages]}).encode())

    def _read(self, id: str) -> Course:
        from warehouse_crawler.wrappers.teaching import Lesson

        if not re.fullmatch(r"[0-9a-f]{12}", id) or not self._path(id).exists():
            raise NotFoundError("there is no such lesson.")
        data = json.loads(self._path(id).read_bytes())
        pages = [versions.by_id(self._warehouse, each) for each in data["pages"]]
        documents = self._documents(pages)
        lesson = Lesson.from_json(data["lesson"], [(each, "html") for each in documents])
        return Course(id, lesson, pages, documents, data["saved"])

    @contextmanager
    def using(self, id: str) -> Iterator[Course]:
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

    def save_and_apply(self, taught: Course) -> None:
        wrapper = taught.lesson.wrapper()
        path = self._wrappers_folder() / f"{wrapper.name}.json"
        if path.exists() and not taught.saved:
            raise UsageError(f"{path} exists already. Move it away, then save again.")
        path.parent.mkdir(exist_ok=True)
        wrapper.save(path)
        taught.saved = True
        self.applying[taught.id] = self._thread.submit(self._apply, wrapper)

    def _apply(self, wrapper: Wrapper) -> offline.Report:
        warehouse = self._warehouse
        with closing(Intake(warehouse, Toolkit([wrapper]), Limits(), usual_workers(1))) as intake:
            stale = offline.stale_versions(warehouse, intake)
            until_closing = takewhile(lambda _: not self._closing.is_set(), stale)
            report = offline.reextract(warehouse, intake, until_closing)
        derived.finish(warehouse)
        return report

    def close(self) -> None:
        self._closing.set()
        self._thread.shutdown(cancel_futures=True)
