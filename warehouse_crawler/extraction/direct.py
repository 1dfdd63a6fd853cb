"""Read local files without a warehouse: for `extract`, `diff` and the tests of extractors."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pyarrow as pa

from warehouse_crawler import tables
from warehouse_crawler.core import clock, unfold
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError, UsageError
from warehouse_crawler.core.keys import extraction_key, hash_of, subject_of
from warehouse_crawler.core.relations import Problem, Relation
from warehouse_crawler.extraction.builtin import TableReader
from warehouse_crawler.extraction.running import CutShortError, Result, problem_from, run
from warehouse_crawler.extraction.toolkit import Plugin, Toolkit
from warehouse_crawler.formats.filetypes import sniff

if TYPE_CHECKING:
    from warehouse_crawler.extraction.worker import Worker

Shape = Literal["tuples", "figures", "tables"]
Tell = Callable[[Problem], None]


def files_in(arguments: Iterable[str]) -> Iterator[tuple[str | Path, bool]]:
    """Yield each file, and whether it was named or only found in a folder."""
    from warehouse_crawler.store.warehouse import is_warehouse  # slow, and `extract` has no need

    for argument in arguments:
        if not Path(argument).is_dir():
            yield argument, True
            continue
        for folder, folders, names in os.walk(argument):
            folders[:] = sorted(
                name for name in folders if name[0] != "." and not is_warehouse(Path(folder, name))
            )
            # `~$` marks the lock file of a workbook that is open in Excel.
            paths = (
                Path(folder, name) for name in sorted(names) if not name.startswith((".", "~$"))
            )
            yield from ((path, False) for path in paths if path.is_file())


class LocalFile:
    """A file as typed. Its tuples get the ids that `warehouse add` would give them."""

    def __init__(self, argument: str) -> None:
        document = Document.from_argument(argument)
        path = document.content
        assert isinstance(path, Path)
        kind = sniff(document)
        if kind.role not in ("page", "file"):
            raise UnreadableError(f"{argument}: not a page or a data file ({kind.reason}).")
        self.document = replace(document, type=kind.type)
        self.type, self.sha256 = kind.type, hash_of(path)
        self.dated = clock.stamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))

    def records(
        self, toolkit: Toolkit, shape: Shape, tell: Tell, cells: bool = False
    ) -> Iterator[dict[str, Any]]:
        """Yield what the toolkit's extractors find. *tell* gets each problem."""
        if shape == "tables":
            if not all(plugin.is_built_in for plugin in toolkit.plugins):
                raise UsageError("--as tables lists what the table reader finds, and no other.")
            yield from self._tables(tell, cells)
            return
        for plugin in toolkit.plugins:
            if not plugin.is_built_in:
                yield from self._from_worker(plugin, shape, tell)
                continue
            for extractor in plugin.extractors:
                results = run(extractor, self.document)
                yield from self.unfolded(results, {extractor.name: extractor.version}, shape, tell)

    def relations(
        self, worker: Worker | None = None
    ) -> Iterator[tuple[unfold.Origin, Relation] | Problem]:
        """Yield what the table reader finds, here or in a *worker*, without the tuples."""
        reader, first = TableReader(), 0
        if worker:
            (loaded,) = worker.load(Toolkit(extractors=reader.name).plugins)
            results: Iterable[Result] = worker.run(loaded, [reader.name], self.document)
        else:
            results = run(reader, self.document)
        for _, found in results:
            if isinstance(found, Problem):
                yield found
                continue
            origin = self._origin(reader.name, reader.version, first)
            try:
                first += sum(map(len, found.batches))
                yield origin, found.relation
            except CutShortError as cut:
                yield cut.problem

    def _from_worker(self, plugin: Plugin, shape: Shape, tell: Tell) -> Iterator[dict[str, Any]]:
        from warehouse_crawler.core.processes import ChildLostError, Limits
        from warehouse_crawler.extraction.worker import Worker, crash_of

        with closing(Worker(Limits())) as worker:
            (loaded,) = worker.load([plugin])
            if loaded.failure:
                tell(Problem("crashed", loaded.failure, plugin.name))
            elif versions := loaded.versions_for(self.type):
                try:
                    results = worker.run(loaded, list(versions), self.document)
                    yield from self.unfolded(results, versions, shape, tell)
                except ChildLostError as error:
                    tell(crash_of(plugin.name, error))

    def unfolded(
        self, results: Iterable[Result], versions: dict[str, str], shape: Shape, tell: Tell
    ) -> Iterator[dict[str, Any]]:
        """Turn the results of extractors, which have these *versions*, into records."""
        ordinals: Counter[str] = Counter()

        def counting(name: str, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in batches:
                ordinals[name] += batch.num_rows
                yield batch

        for name, found in results:
            if isinstance(found, Problem):
                tell(found)
                continue
            origin = self._origin(name, versions[name], ordinals[name])
            batches = counting(name, found.batches)
            try:
                yield from getattr(unfold, shape)(origin, found.relation, batches)
                for _ in batches:  # a relation without figures still takes its ordinals
                    pass
            except CutShortError as cut:
                tell(cut.problem)

    def _origin(self, extractor: str, version: str, first: int) -> unfold.Origin:
        url = self.document.url
        subject = subject_of(url, self.sha256, self.document.sheet or "")
        key = extraction_key(subject, extractor, version)
        return unfold.Origin(
            key, url, self.sha256, self.dated, f"{extractor}@{version}", None, first
        )

    def _tables(self, tell: Tell, cells: bool) -> Iterator[dict[str, Any]]:
        origin = self._origin(TableReader.name, TableReader.version, 0)
        try:
            for table in tables.find_tables(self.document, self.type, cells):
                if isinstance(table, Problem):
                    tell(table)
                    continue
                source = unfold.source_of(origin, Relation("", "flat", ()), table["source"])
                yield table | {"source": source}
        except Exception as error:
            tell(problem_from(error))
