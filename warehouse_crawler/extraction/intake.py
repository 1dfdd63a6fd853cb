"""Turn stored versions into readings, several at a time. Crawls, `add` and `reextract` share it."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from warehouse_crawler import portals
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.processes import ChildLostError, Limits
from warehouse_crawler.core.relations import Extracted, Problem
from warehouse_crawler.core.text import counted
from warehouse_crawler.extraction.corrections import CorrectionFolder
from warehouse_crawler.extraction.pool import Pool
from warehouse_crawler.extraction.running import CutShortError
from warehouse_crawler.extraction.toolkit import TABLES, Toolkit
from warehouse_crawler.extraction.worker import Loaded, crash_of
from warehouse_crawler.store import versions
from warehouse_crawler.store.parts import Part, parts_of
from warehouse_crawler.store.readings import Gatherer, Reading
from warehouse_crawler.store.tuples import applied_to
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

# Listings grow and shrink, but one that keeps under this share of its tuples has a new layout.
COLLAPSED_SHARE = 0.25


class Intake:
    """Runs a toolkit's extractors on a warehouse's documents, in a pool of workers.

    It gives readings, and stores nothing. What other extractors found is left as it is.
    """

    def __init__(
        self, warehouse: Warehouse, toolkit: Toolkit, limits: Limits, workers: int | None = None
    ) -> None:
        self._warehouse, self.toolkit, self.limits = warehouse, toolkit, limits
        self.corrections = CorrectionFolder(warehouse)
        self.pool = Pool(limits, workers)
        self._loaded: list[Loaded] | None = None
        self._loading = threading.Lock()

    @property
    def plugins(self) -> list[Loaded]:
        """The toolkit's plug-ins, loaded at first use: one that fails does so once in a run."""
        with self._loading:
            if self._loaded is None:
                with self.pool.worker() as worker:
                    self._loaded = worker.load(self.toolkit.plugins)
            return self._loaded

    @property
    def names(self) -> set[str]:
        """Every name under which this run may record a problem."""
        names = {extractor.name for each in self.plugins for extractor in each.extractors}
        return names | {plugin.name for plugin in self.toolkit.plugins}

    def submit(
        self,
        version: Version,
        content: bytes | Path | None = None,
        *,
        replaces: Version | None = None,
        again: bool = False,
        link_text: str = "",
    ) -> Future[Reading]:
        """Run the extractors that have not seen this version, or all of them *again*.

        Without *content*, the bytes come from the archive. *link_text* is that of a fetch which
        the catalogue does not hold yet.
        """
        if not isinstance(content, bytes) or self._is_accepted(version, content):
            extract = partial(self._extract, version, content, link_text)
            return self.pool.submit(self._read, version, extract, replaces, again)
        # Most pages have no table. They need no worker, and do not queue behind a file.
        done: Future[Reading] = Future()
        done.set_result(self._read(version, partial(Reading, version), replaces, again))
        return done

    def _is_accepted(self, version: Version, content: bytes | Path) -> bool:
        """Whether an extractor may take a document. Only a worker can ask a plug-in."""
        texts = self.corrections.texts(self.corrections.tag(version.url))
        document = replace(version.document(content), type=version.type, corrections=texts)
        return any(
            not plugin.is_built_in or any(each.accepts(document) for each in plugin.extractors)
            for plugin in self.toolkit.plugins
        )

    def pending(self, version: Version) -> dict[str, str]:
        """Return the name and version of each extractor that has yet to see this version."""
        return self.wanted(version, applied_to(self._warehouse, version))

    def wanted(
        self, version: Version, applied: Mapping[str, str], again: bool = False
    ) -> dict[str, str]:
        """Do as `pending`, given the extractors that were *applied* to the version."""
        wanted = {}
        for each in self.plugins:
            # A failure to load is recorded under the plug-in's name. Keeping the version that
            # last read the document keeps its tuples; a later success clears the record.
            name = each.plugin.name
            if each.failure or (again and name in applied):
                wanted[name] = applied.get(name, "")
            offered = each.versions_for(version.type)
            if TABLES in offered:
                offered[TABLES] += self.corrections.tag(version.url)
            wanted |= {n: new for n, new in offered.items() if again or applied.get(n) != new}
        return wanted

    def _read(
        self,
        version: Version,
        extract: Callable[[Mapping[str, str]], Reading],
        replaces: Version | None,
        again: bool,
    ) -> Reading:
        applied = applied_to(self._warehouse, version)
        wanted = self.wanted(version, applied, again)
        reading = extract(wanted) if wanted else Reading(version)
        if applied:
            rerun = {part.origin.extractor_name for part in reading.parts}
            rerun |= {name for name, release in wanted.items() if applied.get(name) != release}
            stored = parts_of(self._warehouse, version)
            reading.stored = [part for part in stored if part.origin.extractor_name not in rerun]
        if replaces:
            reading.problems += _collapses(parts_of(self._warehouse, replaces), reading)
        return reading

    def _extract(
        self,
        version: Version,
        content: bytes | Path | None,
        link_text: str,
        wanted: Mapping[str, str],
    ) -> Reading:
        try:
            with (
                versions.opened(self._warehouse, version)
                if content is None
                else nullcontext(version.document(content))
            ) as document:
                if not self._is_accepted(version, document.content):
                    return Reading(version, wanted)
                recorded = versions.link_text(self._warehouse, version)
                link_text = link_text if recorded is None else recorded
                texts = self.corrections.texts(wanted.get(TABLES, ""))
                whole = replace(document, type=version.type, link_text=link_text, corrections=texts)
                return self._gather(version, whole, wanted)
        except UnreadableError as error:
            problem = Problem("crashed", f"not extracted: {error}", next(iter(wanted)))
            return Reading(version, wanted, problems=[problem])

    def _gather(self, version: Version, document: Document, wanted: Mapping[str, str]) -> Reading:
        gatherer, lost = Gatherer(version, wanted, self._warehouse.segments), list[str]()
        try:
            for each in self.plugins:
                names = [name for name in each.versions_for(version.type) if name in wanted]
                if each.failure:
                    gatherer.add(each.plugin.name, Problem("crashed", each.failure))
                elif names:
                    try:
                        self._run(each, names, document, gatherer)
                    except ChildLostError as error:
                        gatherer.add(names[0], crash_of(each.plugin.name, error))
                        lost += names
            reading = gatherer.finish()
        except BaseException:
            gatherer.abandon()
            raise
        # An extraction is stored once, so half of one could never be completed.
        reading.parts = [part for part in reading.parts if part.origin.extractor_name not in lost]
        return reading

    def _run(self, plugin: Loaded, names: list[str], document: Document, into: Gatherer) -> None:
        cut_off = portals.cut_of(portals.Answer(document))
        with self.pool.worker() as worker, closing(worker.run(plugin, names, document)) as results:
            for name, found in results:
                try:
                    into.add(name, _as_partial(found, cut_off.reason) if cut_off else found)
                except CutShortError as cut:
                    into.add(name, cut.problem)

    def close(self) -> None:
        """Drop what is still under way; it is not marked as read, so a later run does it."""
        self.pool.close()


def _as_partial(found: Extracted | Problem, reason: str) -> Extracted | Problem:
    """Give each figure of a partial file a doubt, since a sum of them would be short."""
    if isinstance(found, Problem):
        return found
    doubt = f"the file holds only a part of its table, so a sum may be short: {reason}"
    measures = tuple(
        replace(each, doubt=f"{each.doubt}; {doubt}" if each.doubt else doubt)
        for each in found.relation.measures
    )
    return replace(found, relation=replace(found.relation, measures=measures))


def _counts(parts: Iterable[Part]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for part in parts:
        counts[part.origin.extractor_name] += part.count * part.relation.has_view
    return counts


def _collapses(earlier: list[Part], reading: Reading) -> list[Problem]:
    """Report the extractors that find far fewer records at a URL than in its last version."""
    now, told = _counts(reading.parts), {problem.extractor for problem in reading.problems}
    return [
        Problem(
            "template",
            f"{counted(now[name], 'tuple')}, where the last version gave {before:,}. If the "
            "layout changed, train the wrapper again with this page, or mend the rules.",
            name,
        )
        for name, before in _counts(earlier).items()
        if name in reading.extractors.keys() - told and now[name] < COLLAPSED_SHARE * before
    ]
