"""Compare two local files, without a warehouse."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from warehouse_crawler.analysis.revisions.records import Comparison
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.system import scratch_folder
from warehouse_crawler.extraction.builtin import TableReader
from warehouse_crawler.extraction.direct import LocalFile
from warehouse_crawler.extraction.running import CutShortError, run
from warehouse_crawler.store.parts import Part
from warehouse_crawler.store.readings import Gatherer, record_sources
from warehouse_crawler.store.versions import Version


@contextmanager
def compare_files(old: str, new: str, tell: Callable[[str], None]) -> Iterator[Comparison]:
    """Compare two files as typed. *tell* gets each doubt about how one was read."""
    with scratch_folder() as folder:  # for large tables
        yield Comparison(*(_read(argument, Path(folder), tell) for argument in (old, new)))


def _read(argument: str, folder: Path, tell: Callable[[str], None]) -> list[Part]:
    file, reader = LocalFile(argument), TableReader()
    document = file.document
    about = ("file", file.type, document.name, "", document.size, file.dated, document.sheet or "")
    version = Version(document.url, file.sha256, *about)
    gatherer = Gatherer(version, {reader.name: reader.version}, folder)
    try:
        for name, found in run(reader, document):
            gatherer.add(name, found)
    except CutShortError as cut:
        gatherer.abandon()
        raise UnreadableError(f"{argument}: {cut.problem.message}") from cut
    reading = gatherer.finish()
    record_sources(reading)
    for problem in reading.problems:
        # What could not be read would pass for removed or added.
        if problem.loses_data or problem.kind == "unsupported":
            raise UnreadableError(f"{argument}: {problem.message}")
        if problem.kind == "doubt":
            tell(f"{argument}: {problem.message}")
    if not any(part.relation.measures for part in reading.parts):
        raise UnreadableError(
            f"{argument}: no figures found. See what it holds with `warehouse extract`."
        )
    return reading.parts
