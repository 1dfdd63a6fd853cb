"""Keep lessons in the warehouse's folder, and turn a finished one into a wrapper at work."""

from __future__ import annotations

import json
import re
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from warehouse_crawler.api.saved_wrappers import SavedWrappers
from warehouse_crawler.api.warehouse import Warehouse
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import NotFoundError, UsageError
from warehouse_crawler.core.system import replacing
from warehouse_crawler.core.text import fold
from warehouse_crawler.store import versions
from warehouse_crawler.store.versions import Version
from warehouse_crawler.wrappers.model import check_name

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

    @property
    def state(self) -> tuple[str, int, bool]:
        return self.lesson.name, self.lesson.steps, self.saved


def _as_name(words: str) -> str:
    return "_".join(fold(words).split())


def _likeness(url: str, other: str) -> tuple[int, bool]:
    """Pages of one template tend to share a folder and a depth."""
    steps = zip(url.split("/"), other.split("/"), strict=False)
    shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], steps))
    return shared, url.count("/") == other.count("/")


class Lessons:
    """The lessons on a warehouse's archived pages, and the wrappers that they have made."""

    def __init__(self, warehouse: Warehouse, wrappers_folder: Callable[[], Path]) -> None:
        self._store = warehouse._store
        self.wrappers = SavedWrappers(self._store, wrappers_folder)
        self._folder = warehouse.folder / "lessons"
        self._open: dict[str, OpenLesson] = {}
        self._lock = threading.Lock()

    def listing(self) -> list[dict[str, Any]]:
        """List the lessons, the latest first."""
        paths = sorted(self._folder.glob("*.json"), key=lambda path: -path.stat().st_mtime)
        kept = {path.stem: json.loads(path.read_bytes()) for path in paths}
        return [
            {"id": i, "name": d["lesson"]["name"], "saved": d["saved"]} for i, d in kept.items()
        ]

    def saved(self) -> list[dict[str, Any]]:
        """List the saved wrappers, each with the lesson that made it, if one did."""
        lessons = {each["name"]: each["id"] for each in reversed(self.listing()) if each["saved"]}
        return [
            {"name": each.name, "fields": each.fields, "lesson": lessons.get(each.name)}
            | self.wrappers.progress(each.name)
            for each in self.wrappers.all().values()
        ]

    def is_free(self, name: str) -> bool:
        """Whether no wrapper has this name. Raise UsageError if none could have it."""
        check_name(name := _as_name(name))
        return not self.wrappers.named(name)

    def rename(self, name: str, new: str) -> None:
        """Rename a saved wrapper, its view and its lesson."""
        self.wrappers.rename(name, new := _as_name(new))
        for taught in self._lessons_of(name):
            taught.lesson.rename(new)

    def remove(self, name: str) -> None:
        """Remove a saved wrapper. Its lesson stays, and can save it again."""
        self.wrappers.remove(name)
        for taught in self._lessons_of(name):
            taught.saved = False

    def _lessons_of(self, name: str) -> Iterator[OpenLesson]:
        for each in self.listing():
            if each["saved"] and each["name"].lower() == name.lower():
                with self.using(each["id"]) as taught:
                    yield taught

    def _documents(self, pages: Sequence[Version]) -> list[Document]:
        return [page.document(versions.read_document(self._store, page.sha256)) for page in pages]

    def begin(self, version_id: str, name: str, fields: Sequence[str]) -> OpenLesson:
        """Begin on one page, and on the pages whose URLs are most like its own."""
        from warehouse_crawler.wrappers.teaching import Lesson

        first = versions.by_id(self._store, version_id)
        if first.role != "page":
            raise UsageError("choose a page. For data files, use `warehouse teach`.")
        others = [page for page in versions.pages(self._store) if page.url != first.url]
        best = max((_likeness(first.url, page.url) for page in others), default=None)
        alike = [page for page in others if _likeness(first.url, page.url) == best]
        pages = [first, *alike[:: max(1, len(alike) // (POOL - 1))]][:POOL]
        documents = self._documents(pages)
        lesson = Lesson(_as_name(name), fields, [(each, "html") for each in documents])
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
            before = taught.state
            yield taught
            if taught.state != before:
                self._write(taught)

    def save_and_apply(self, taught: OpenLesson) -> None:
        self.wrappers.save(taught.lesson.wrapper(), may_replace=taught.saved)
        taught.saved = True

    def applied(self, taught: OpenLesson) -> dict[str, Any] | None:
        """Say how far the wrapper has got through the archive, if it is saved as it stands."""
        known = self.wrappers.named(taught.lesson.name) if taught.saved else None
        with suppress(UsageError):  # all that was taught has been undone
            if known and known[1].version == taught.lesson.wrapper().version:
                return self.wrappers.progress(taught.lesson.name)
        return None

    def close(self) -> None:
        self.wrappers.close()
