"""List, save, rename and remove the wrappers of a folder, and keep the warehouse in step."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from warehouse_crawler.analysis import derived
from warehouse_crawler.core.edited import read_json
from warehouse_crawler.core.errors import NotFoundError, UsageError
from warehouse_crawler.core.processes import Limits
from warehouse_crawler.extraction import offline
from warehouse_crawler.extraction.intake import Intake
from warehouse_crawler.extraction.pool import usable_workers
from warehouse_crawler.extraction.toolkit import Toolkit
from warehouse_crawler.store import manifests, schema
from warehouse_crawler.store.part_rows import select_current
from warehouse_crawler.store.readings import Reading
from warehouse_crawler.store.tuples import TupleWriter
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse
from warehouse_crawler.wrappers import Wrapper, load_wrappers
from warehouse_crawler.wrappers.model import check_format, write_json

FORMAT, FORMAT_VERSION = "warehouse-wrapper-job", 1
_REMOVED = "removed"  # in place of a version: no tuple has it, so all are superseded


class SavedWrappers:
    """The wrappers of a folder. Each change is a job, noted on disk until the archive is read."""

    def __init__(self, warehouse: Warehouse, folder: Callable[[], Path]) -> None:
        self._store, self._folder = warehouse, folder
        self._notes = warehouse.folder / "lessons" / "pending"
        self._closing, self._thread = threading.Event(), ThreadPoolExecutor(1, "apply")
        self._jobs: dict[str, Future[None]] = {}
        for note in sorted(self._notes.glob("[!.]*.json")):
            self._submit(note)

    def all(self) -> dict[Path, Wrapper]:
        files = sorted(self._folder().glob("[!.]*.json"))
        return {file: wrapper for file in files for wrapper in load_wrappers(file)}

    def named(self, name: str) -> tuple[Path, Wrapper] | None:
        return next((e for e in self.all().items() if e[1].name.lower() == name.lower()), None)

    def _existing(self, name: str) -> tuple[Path, Wrapper]:
        if found := self.named(name):
            return found
        raise NotFoundError(f"there is no wrapper called {name}.")

    def save(self, wrapper: Wrapper, *, may_replace: bool) -> None:
        known = self.named(wrapper.name)
        file = known[0] if known else self._folder() / f"{wrapper.name}.json"
        if file.exists() and not (known and may_replace):
            raise UsageError(f"{file} exists already. Rename or remove that wrapper first.")
        wrapper.save(file)
        self._begin(wrapper.name, file)

    def rename(self, name: str, new: str) -> None:
        self.save(replace(self._existing(name)[1], name=new), may_replace=False)
        self.remove(name)

    def remove(self, name: str) -> None:
        """Move a wrapper to the folder ``removed``, and take its tuples out of the views."""
        file, wrapper = self._existing(name)
        aside = file.parent / "removed"
        aside.mkdir(exist_ok=True)
        file.replace(aside / f"{wrapper.name}-{wrapper.version}.json")
        self._begin(wrapper.name, None)

    def progress(self, name: str) -> dict[str, Any]:
        """Say whether a wrapper has got through the archive, and what it found."""
        job = self._jobs.get(name)
        if job and not job.done():
            return {"done": False, "error": None}
        if job and job.exception():
            return {"done": True, "error": str(job.exception())}
        parts = select_current(None, schema.parts.c.name == name).order_by(None).subquery()
        totals = sa.select(sa.func.count(), sa.func.sum(parts.c.tuples))
        pages, tuples = self._store.catalogue.rows(totals)[0]
        return {"done": True, "error": None, "pages": pages, "tuples": int(tuples or 0)}

    def _begin(self, name: str, file: Path | None) -> None:
        note = self._notes / f"{time.time_ns()}.{name}.json"
        job = {"name": name, "file": file and str(file.absolute())}
        write_json(note, {"format": FORMAT, "format_version": FORMAT_VERSION, **job})
        self._submit(note)

    def _submit(self, note: Path) -> None:
        self._jobs[note.stem.partition(".")[2]] = self._thread.submit(self._run, note)

    def _run(self, note: Path) -> None:
        try:
            check_format(job := read_json(note), FORMAT, FORMAT_VERSION, note)
            if job["file"] is None:
                self._retire(job["name"])
            elif Path(job["file"]).exists():  # or else a later job removes it
                self._apply(load_wrappers(job["file"]))
            self._note_for_repair(job["name"])
            derived.finish(self._store)
        finally:
            if not self._closing.is_set():
                note.unlink(missing_ok=True)

    def _apply(self, wrappers: list[Wrapper]) -> None:
        warehouse = self._store
        workers = usable_workers(reserved=1)
        with closing(Intake(warehouse, Toolkit(wrappers), Limits(), workers)) as intake:
            stale = offline.stale_versions(warehouse, intake)
            offline.reextract(warehouse, intake, stale, self._closing.is_set)

    def _retire(self, name: str) -> None:
        tables = (schema.extractions.c, schema.problems.c)
        read = sa.union(*(sa.select(t.subject).where(t.extractor == name) for t in tables))
        query = sa.select(schema.versions).where(schema.versions.c.subject.in_(read))
        writer = TupleWriter(self._store)
        for row in self._store.catalogue.rows(query):
            writer.add(Reading(Version.from_row(row), {name: _REMOVED}))
        writer.commit()

    def _note_for_repair(self, name: str) -> None:
        """Manifests say which tuples are superseded, and a repair would go by the old ones."""
        held = sa.select(schema.parts.c.segment).where(schema.parts.c.name == name).distinct()
        for (segment,) in self._store.catalogue.rows(held):
            manifests.write(self._store, segment)

    def close(self) -> None:
        self._closing.set()
        self._thread.shutdown(cancel_futures=True)
