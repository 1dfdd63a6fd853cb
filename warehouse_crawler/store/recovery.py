"""Deal with archived bytes that the catalogue does not list.

The catalogue's silence never proves that bytes were not committed: it may be an old backup, or a
new one in place of a lost one. So nothing here deletes. What a dead run left unfinished is moved to
``set-aside/``, and anything else stays where it is, and is reported, until a repair lists it.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from warehouse_crawler import archive
from warehouse_crawler.core import clock
from warehouse_crawler.core.system import sync_file, sync_folder
from warehouse_crawler.core.text import sized
from warehouse_crawler.store import schema
from warehouse_crawler.store.warehouse import Warehouse

JOURNAL_URI = "metadata://warehouse-crawler/journal"
_WARC_NAME = re.compile(r"(crawl-(\d+)-(\d{8})(\d{6})-\w+)-\d+\.warc\.gz")
_TAIL_NAME = re.compile(r"(.+\.warc\.gz)\.from-(\d+)")
UNFINISHED = (None, "failed", "interrupted")  # outcomes of a run; a killed one has none


def warc_prefix(crawl: int) -> str:
    return f"crawl-{crawl:06}"


@dataclass(frozen=True, order=True)
class WarcFile:
    """A file of the archive, with what its name says."""

    opened_at: str
    crawl: int  # as the catalogue of the time numbered it
    path: Path
    run: str  # the same for all the files of one run
    listed: int = 0  # how many of its bytes the catalogue lists

    def complaint(self) -> str:
        return (
            f"{self.path} holds {sized(self.path.stat().st_size - self.listed)} that the catalogue "
            "does not list, so the catalogue is incomplete. Run `warehouse repair`."
        )


class RunLock:
    """Held for as long as a run may write to its WARC files. It dies with its process."""

    def __init__(self, warehouse: Warehouse, crawl: int) -> None:
        self._path = _lock_path(warehouse, crawl)
        self._lock = FileLock(self._path, thread_local=False)
        self._lock.acquire()

    def release(self) -> None:
        self._lock.release()
        with suppress(OSError):
            self._path.unlink()


def _lock_path(warehouse: Warehouse, crawl: int) -> Path:
    return warehouse.locks / f"{warc_prefix(crawl)}.lock"


def _is_held(path: Path) -> bool:
    try:
        if path.exists():
            with FileLock(path, timeout=0):
                pass
    except Timeout:
        return True
    return False


def any_run_alive(folder: Path) -> bool:
    return any(map(_is_held, folder.glob("locks/crawl-*.lock")))


def no_run_starting(folder: Path) -> FileLock:
    """Return the lock that a run holds as it starts, and a repair until its catalogue is whole."""
    (folder / "locks").mkdir(exist_ok=True)
    return FileLock(folder / "locks" / "starting.lock")


def warc_files(warehouse: Warehouse) -> Iterator[WarcFile]:
    for path in warehouse.archive.glob("crawl-*"):
        if name := _WARC_NAME.fullmatch(path.name):
            yield WarcFile(
                clock.stamp(datetime.fromisoformat(f"{name[3]}T{name[4]}Z")),
                int(name[2]),
                path,
                name[1],
            )


def unlisted(warehouse: Warehouse) -> list[WarcFile]:
    """List the files with unlisted bytes, oldest first, but not those of runs under way."""
    # The lengths are read afterwards, so that they hold the last commit of a run that just ended.
    ended = [f for f in warc_files(warehouse) if not _is_held(_lock_path(warehouse, f.crawl))]
    lengths = {row.name: row.length for row in warehouse.catalogue.rows(sa.select(schema.warcs))}
    return [
        replace(file, listed=lengths.get(file.path.name, 0))
        for file in sorted(ended)
        if file.path.stat().st_size > lengths.get(file.path.name, -1)
    ]


def is_entry(record: archive.Record) -> bool:
    return record.type == "metadata" and record.uri() == JOURNAL_URI


def is_crash_remnant(warehouse: Warehouse, file: WarcFile) -> bool:
    """Tell whether the unlisted bytes are just what a run leaves that dies before a commit."""
    crawls, catalogue = schema.crawls.c, warehouse.catalogue
    crawl = catalogue.first(sa.select(schema.crawls).where(crawls.id == file.crawl))
    if not crawl or crawl.outcome not in UNFINISHED or crawl.started_at > file.opened_at:
        return False
    for table in (schema.fetches, schema.documents):
        cited = sa.select(1).where(table.c.warc == file.path.name, table.c.offset >= file.listed)
        if catalogue.first(cited.limit(1)):
            return False
    # A run that dies as it commits leaves that entry last. Any other entry was committed.
    entries = [each.value for each in archive.scan(file.path, is_entry, file.listed)]
    return not any(entries[:-1])


def clear_up(warehouse: Warehouse) -> Iterator[str]:
    """Set aside what dead runs left, so that any tool can read the WARCs. Say what was found."""
    unexplained = []
    for file in unlisted(warehouse):
        if is_crash_remnant(warehouse, file):
            yield set_aside(warehouse, file.path, file.listed)
        else:
            unexplained.append(file.complaint())
    yield from unexplained[:1]  # `verify` lists them all


def set_aside(warehouse: Warehouse, path: Path, offset: int) -> str:
    """Move the end of a WARC file out of the archive. It is cut only once the copy is durable."""
    size = path.stat().st_size - offset
    target = free_name(warehouse.set_aside, f"{path.name}.from-{offset}")
    if offset:
        partial = target.with_name(target.name + ".part")
        _copy(path, offset, partial, "wb")
        partial.rename(target)
        sync_folder(target.parent)
        os.truncate(path, offset)
    else:
        path.rename(target)
        sync_folder(target.parent)
    return f"the unfinished end of a WARC file ({sized(size)}) is set aside as {target}."


def put_back(warehouse: Warehouse) -> None:
    """Return to the archive each part that was set aside, if its file still ends where it began."""
    tails = ((_TAIL_NAME.fullmatch(each.name), each) for each in warehouse.set_aside.glob("*"))
    for name, offset, tail in sorted((m[1], int(m[2]), tail) for m, tail in tails if m):
        path = warehouse.archive / name
        if not offset and not path.exists():
            tail.rename(path)
        elif path.exists() and path.stat().st_size == offset:
            _copy(tail, 0, path, "ab")
            tail.unlink()  # its bytes are durable in the archive


def damage_note(warehouse: Warehouse, warc: str, offset: int) -> Path:
    """Return the file by which a repair says that it has dealt with a damaged record."""
    return warehouse.set_aside / f"{warc}.damaged-at-{offset}.txt"


def free_name(folder: Path, name: str) -> Path:
    """Return a path in *folder* that nothing has taken."""
    folder.mkdir(exist_ok=True)
    path = folder / name
    while path.exists():
        path = path.with_name(path.name + "+")
    return path


def _copy(source: Path, offset: int, target: Path, mode: str) -> None:
    with source.open("rb") as stream, target.open(mode) as out:
        stream.seek(offset)
        shutil.copyfileobj(stream, out)
        sync_file(out)
