"""Fill a warehouse without crawling: from local files, or again from its own archive."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import sqlalchemy as sa

from warehouse_crawler.core import clock, progress
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError, UsageError, explained
from warehouse_crawler.core.keys import hash_of
from warehouse_crawler.extraction.direct import files_in
from warehouse_crawler.extraction.intake import Intake
from warehouse_crawler.extraction.pool import cost_of, cost_of_file
from warehouse_crawler.extraction.worker import NOT_LOADED
from warehouse_crawler.formats.filetypes import sniff
from warehouse_crawler.frontier import resolve
from warehouse_crawler.store import removals, schema
from warehouse_crawler.store.journal import Fetch, Journal
from warehouse_crawler.store.readings import Reading, record_sources
from warehouse_crawler.store.tuples import TupleWriter
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

Job = tuple[Future[Reading], float]  # with its cost


@dataclass
class Report:
    """What `add` or `reextract` did."""

    documents: int = 0
    extracted: int = 0
    tuples: int = 0
    skipped: int = 0  # files of a folder that are neither pages nor data
    failures: list[str] = field(default_factory=list)  # data was lost
    remarks: list[str] = field(default_factory=list)

    def merge(self, other: Report) -> None:
        for each in fields(self):
            setattr(self, each.name, getattr(self, each.name) + getattr(other, each.name))

    def count(self, reading: Reading) -> None:
        self.extracted += bool(reading.extractors)
        self.tuples += sum(part.count for part in reading.parts)
        for problem in reading.problems:
            told = self.failures if problem.loses_data else self.remarks
            if NOT_LOADED not in problem.message:
                told.append(f"{reading.version.url}: {problem.message}")
            elif problem.message not in told:  # the same for every document
                told.append(problem.message)


def _store(
    warehouse: Warehouse,
    jobs: Iterable[Job],
    report: Report,
    step: progress.Step,
    journal: Journal | None = None,
) -> None:
    writer = TupleWriter(warehouse)

    def commit() -> None:
        if journal:
            journal.commit()
        writer.commit()

    for future, cost in jobs:
        try:
            reading = future.result()
        except KeyboardInterrupt:  # nothing is half written here, so what was read can be kept
            commit()
            raise
        record_sources(reading)
        report.count(reading)
        writer.add(reading)
        if writer.due:
            commit()
        step.advance(work=cost)
    commit()


def add(
    warehouse: Warehouse, intake: Intake | None, arguments: Sequence[str], url: str | None = None
) -> Report:
    """Store local files and folders under ``file:`` URLs; with an *intake*, extract them too.

    *url* is the address that a single file was got from, as `checked_url` gives it.
    """
    files = [(argument, named, cost_of_file(argument)) for argument, named in files_in(arguments)]
    work = sum(cost for *_, cost in files)
    report, journal = Report(), Journal(warehouse, {"add": len(arguments)})
    removed = removals.removed(warehouse)

    def submitted(step: progress.Step) -> Iterator[Job]:
        for argument, named, cost in files:
            try:
                document = Document.from_argument(argument)
                version = _keep(journal, document, named, url)
            except UnreadableError as error:
                report.failures.append(str(error))
                step.leave_out(cost)
                continue
            if version and version.url in removed:
                removed.remove(version.url)
                journal.record(Fetch(version.url, clock.now(), removals.RESTORED), None, version)
            report.documents += bool(version)
            report.skipped += not version
            if journal.due:
                journal.commit()
            if version and intake:
                yield intake.submit(version, document.content), cost
            elif version:
                step.advance(work=cost)
            else:
                step.leave_out(cost)

    try:
        with progress.step("Reading", len(files), "files", work) as step:
            jobs = intake.pool.in_order(submitted(step), work) if intake else submitted(step)
            _store(warehouse, jobs, report, step, journal)
        tally = {"files": report.documents, "tuples": report.tuples}
        journal.end("added", None, tally)
    finally:
        journal.close()
    return report


def checked_url(url: str, arguments: Sequence[str]) -> str:
    """Spell the address of a file that was got by hand as a crawl would, without any password."""
    if len(arguments) != 1 or Path(arguments[0]).is_dir():
        raise UsageError("--url is the address of one file. Add the files one at a time.")
    address = resolve(url.strip(), url.strip())
    if address is None or not address.startswith("http"):
        raise UsageError(f"{url} is not a web address. Write it as https://example.org/data.csv.")
    return address


def _keep(journal: Journal, document: Document, named: bool, url: str | None) -> Version | None:
    path = document.content
    assert isinstance(path, Path)
    try:
        kind, sha256, size = sniff(document), hash_of(path), document.size
    except OSError as error:
        raise UnreadableError(str(explained(error, path))) from error
    if kind.role not in ("page", "file"):
        if named:
            raise UnreadableError(f"{path}: not a page or a data file ({kind.reason}).")
        return None
    now, sheet = clock.now(), document.sheet or ""
    seen = Version(document.url, sha256, kind.role, kind.type, document.name, "", size, now, sheet)
    if url:  # the local file stands in for the site, as a mirror does
        seen = replace(seen, url=url, mirror=str(path))
    location = journal.write_file(seen, path)
    version, _ = journal.keep(seen, journal.history(seen.url))
    journal.record(Fetch(seen.url, now, kind.role, bytes=size), location, version)
    return version


def stale_versions(warehouse: Warehouse, intake: Intake) -> list[tuple[Version, bool]]:
    """List what today's extractors have yet to read, and whether a worker was lost on it.

    Earlier versions are included, so that `changes` compares like with like.
    """
    problems = schema.problems.c
    lost = sa.select(problems.subject).where(
        problems.kind == "crashed", problems.extractor.in_(intake.names)
    )
    crashed = {row.subject for row in warehouse.catalogue.rows(lost)}
    oldest_first = sa.select(schema.versions).order_by(schema.versions.c.serial)
    known = (Version.from_row(row) for row in warehouse.catalogue.rows(oldest_first))
    by_subject = {version.subject: version for version in known}
    return [
        (version, subject in crashed)
        for subject, version in progress.through(by_subject.items(), "Checking", "documents")
        if subject in crashed or intake.pending(version)
    ]


def reextract(
    warehouse: Warehouse,
    intake: Intake,
    stale: Sequence[tuple[Version, bool]],
    is_stopped: Callable[[], bool] = lambda: False,
) -> Report:
    report, work = Report(), sum(cost_of(version.bytes) for version, _ in stale)
    jobs = (
        (intake.submit(version, again=again), cost_of(version.bytes))
        for version, again in stale
        if not is_stopped()
    )
    with progress.step("Reading", len(stale), "documents", work) as step:
        _store(warehouse, intake.pool.in_order(jobs, work), report, step)
    report.documents = report.extracted
    return report
