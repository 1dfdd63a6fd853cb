"""Fill a warehouse from local files, or again from its own archive; and remove files."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse_crawler.api.base import Methods, PathLike, Tell, ignore, local, warn
from warehouse_crawler.api.records import Record
from warehouse_crawler.core.text import counted

if TYPE_CHECKING:
    from warehouse_crawler.extraction import offline
    from warehouse_crawler.extraction.intake import Intake
    from warehouse_crawler.extraction.toolkit import Names, Toolkit


class Report(Record):
    """What ``add`` or ``reextract`` did. Each of the *failures* names a document that lost data."""

    documents: int
    extracted: int
    tuples: int
    skipped: int
    failures: list[str]
    remarks: list[str]


class Filling(Methods):
    """The methods that store documents and run the extractors."""

    def add(
        self,
        *paths: PathLike,
        url: str | None = None,
        wrappers: PathLike | None = None,
        extractors: Names = None,
        extract: bool = True,
        max_seconds: float | None = None,
        max_memory: int | None = None,
        workers: int | None = None,
        on_failure: Tell = warn,
    ) -> Report:
        """Store local files, folders or ``FILE#sheet=NAME``, under ``file:`` URLs.

        *url* is the address that a single file was got from, which it is then cited by.
        *wrappers* is a wrapper's file or a folder of them, by default ./models. *max_seconds* and
        *max_memory* (in MB) limit each extractor on one document. *extractors* names those to
        run, by default ``tables`` and ``wrappers``. *workers* is the most documents to read at
        once, by default one for each core. *on_failure* is told of each loss of data.
        """
        from warehouse_crawler.extraction import offline

        named = list(map(local, paths))
        url = None if url is None else offline.checked_url(url, named)
        toolkit = _toolkit(wrappers, extractors)
        with self._workers(toolkit, max_seconds, max_memory, workers) as intake:
            report = offline.add(self._store, intake if extract else None, named, url)
        return reported(report, on_failure)

    def remove(self, *urls: PathLike, undo: bool = False) -> list[str]:
        """Take URLs, or added files by their paths, out of the views and indexes.

        The archive keeps them, and a crawl does not bring them back: *undo* or ``add`` does.
        Return the URLs that this changed.
        """
        from warehouse_crawler.analysis import derived
        from warehouse_crawler.extraction.removing import remove

        changed = remove(self._store, list(map(local, urls)), undo)
        derived.finish(self._store)
        return changed

    def reextract(
        self,
        *,
        wrappers: PathLike | None = None,
        extractors: Names = None,
        repair: bool = False,
        max_seconds: float | None = None,
        max_memory: int | None = None,
        workers: int | None = None,
        cluster: str | None = None,
        tell: Tell = ignore,
        on_failure: Tell = warn,
    ) -> Report:
        """Run today's extractors over the archived documents that they have not read.

        With *repair*, damaged segments are rebuilt. *cluster* is a Dask scheduler's address.
        """
        from warehouse_crawler.extraction import offline
        from warehouse_crawler.recurring import spread
        from warehouse_crawler.store.upkeep import forget_damaged

        toolkit, store = _toolkit(wrappers, extractors), self._store
        with self._workers(toolkit, max_seconds, max_memory, workers) as intake:
            if repair:
                tell(f"Rebuilding {counted(forget_damaged(store), 'damaged segment')}.")
            stale = offline.stale_versions(store, intake)
            if cluster:
                report = spread.reextract(cluster, store, toolkit, intake.limits, stale)
            else:
                report = offline.reextract(store, intake, stale)
        return reported(report, on_failure)

    @contextmanager
    def _workers(
        self,
        toolkit: Toolkit,
        seconds: float | None,
        megabytes: int | None,
        most: int | None = None,
    ) -> Iterator[Intake]:
        from warehouse_crawler.analysis import derived
        from warehouse_crawler.core import progress
        from warehouse_crawler.core.processes import Limits
        from warehouse_crawler.extraction.intake import Intake

        limits = Limits(seconds or Limits.seconds, megabytes or Limits.megabytes)
        with progress.step("Preparing"):
            with closing(Intake(self._store, toolkit, limits, most)) as intake:
                yield intake
            derived.finish_soon(self._store, intake.pool.size)


def reported(report: offline.Report, on_failure: Tell) -> Report:
    for failure in report.failures:
        on_failure(failure)
    return Report(asdict(report))


def _toolkit(wrappers: PathLike | None, extractors: Names) -> Toolkit:
    from warehouse_crawler.extraction.toolkit import Toolkit, wrappers_in

    return Toolkit(wrappers_in(Path(local(wrappers)) if wrappers else None), extractors)
