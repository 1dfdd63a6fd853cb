"""Rebuild a lost, damaged or outdated catalogue from the archive and the segments' manifests.

Every step only adds what is missing, so a repair that was interrupted can simply be run again.
"""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import sqlalchemy as sa

from warehouse_crawler import archive
from warehouse_crawler.core.errors import BusyError, UnreadableError, WarehouseError
from warehouse_crawler.core.system import sqlite_uri
from warehouse_crawler.core.text import counted
from warehouse_crawler.store import journal, manifests, recovery, schema, upkeep
from warehouse_crawler.store.catalogue import upsert
from warehouse_crawler.store.inference import Archived, Inference
from warehouse_crawler.store.journal import Entry
from warehouse_crawler.store.recovery import WarcFile
from warehouse_crawler.store.warehouse import SQLITE_FILE, Warehouse, has_archive, is_warehouse

Tell = Callable[[str], None]
_Records = list[tuple[archive.Location, Archived]]
# Tables that make sense only together: they are kept all, or none.
_GROUPS = (
    ("sites", "links", "arms"),
    ("crawls", "warcs", "fetches", "documents", "versions"),
    ("readings", "toolkits", "extractions", "parts", "segments", "problems"),
    ("dictionary_links", "dictionary_codes", "dictionary_index", "dictionary_state"),
)
_crawls, _fetches = schema.crawls.c, schema.fetches.c


@dataclass
class Rebuilt:
    """How much a repair entered in the catalogue."""

    fetches: int = 0
    tuples: int = 0


def rebuild(folder: Path, catalogue: str, tell: Tell) -> Rebuilt:
    """Make the catalogue list all that the folder holds. It deletes no file."""
    if not (has_archive(folder) or is_warehouse(folder)):
        raise WarehouseError(f"{folder}: no warehouse there. Name one with --warehouse.")
    with recovery.no_run_starting(folder):
        if recovery.any_run_alive(folder):
            raise BusyError(f"{folder} is being written to. Wait for that run to end, or stop it.")
        with _opened(folder, catalogue, tell) as warehouse:
            recovery.put_back(warehouse)
            fetches = _Replay(warehouse, tell).run()
            if damaged := upkeep.forget_damaged(warehouse):
                tell(f"Rebuilding {counted(damaged, 'damaged segment')}.")
            tuples = manifests.restore(warehouse)
            _set_aside_unlisted_segments(warehouse, tell)
            return Rebuilt(fetches, tuples)


def _opened(folder: Path, catalogue: str, tell: Tell) -> Warehouse:
    path = folder / SQLITE_FILE
    old = _set_aside_catalogue(path) if _is_unusable(path) else None
    warehouse = Warehouse(folder, create=True, catalogue=catalogue, repairing=True)
    if old:
        tell(f"The damaged catalogue is set aside as {old}.")
        _salvage(old, path)
    with warehouse.catalogue.writing() as connection:
        present = set(sa.inspect(connection).get_table_names())
        schema.metadata.create_all(connection)
        for group in _GROUPS[0], *_GROUPS[2:]:  # the archive fills the gaps of the other one
            for name in () if present.issuperset(group) else group:
                connection.execute(schema.metadata.tables[name].delete())
    return warehouse


def _is_unusable(path: Path) -> bool:
    if not path.exists() or not path.stat().st_size:
        return any(path.parent.glob(f"{path.name}-*"))  # a log must not meet another database
    try:
        with closing(sqlite3.connect(path)) as database:
            return database.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",)
    except sqlite3.OperationalError as error:  # locked or out of reach, which is not damage
        raise WarehouseError(f"{path}: {error}. Check its rights, then try again.") from None
    except (sqlite3.DatabaseError, UnicodeError):
        return True


def _set_aside_catalogue(path: Path) -> Path:
    folder = recovery.free_name(path.parent / "set-aside", "catalogue")
    folder.mkdir()
    for each in path.parent.glob(f"{path.name}*"):
        each.rename(folder / each.name)
    return folder / path.name


def _salvage(old: Path, new: Path) -> None:
    """Copy the tables that are still sound. Frontiers, schedules and choices are nowhere else."""
    alone = [(name,) for name in schema.metadata.tables if not any(name in g for g in _GROUPS)]
    failure = (sqlite3.DatabaseError, UnicodeError)
    with closing(sqlite3.connect(sqlite_uri(new), uri=True)) as database, suppress(*failure):
        database.execute("PRAGMA writable_schema = ON")  # lets SQLite open a file that is cut
        database.execute("ATTACH ? AS old", [sqlite_uri(old) + "?mode=ro"])
        for group in (*_GROUPS[:-1], *alone):
            with suppress(*failure), database:
                for name in group:
                    check = database.execute(f"PRAGMA old.integrity_check({name})").fetchone()
                    if check != ("ok",):
                        raise sqlite3.DatabaseError(check)
                    columns = ", ".join(f'"{c.name}"' for c in schema.metadata.tables[name].c)
                    database.execute(
                        f"INSERT INTO main.{name} ({columns}) SELECT {columns} FROM old.{name}"
                    )


def _set_aside_unlisted_segments(warehouse: Warehouse, tell: Tell) -> None:
    """Keep them from the upkeep, which would take them for the leftovers of a crash."""
    listed = {row.name for row in warehouse.catalogue.rows(sa.select(schema.segments.c.name))}
    unlisted = [each for each in warehouse.segments.glob("*.parquet") if each.name not in listed]
    unlisted = [each for each in unlisted if not manifests.path_of(warehouse, each.name).exists()]
    for path in unlisted:
        path.rename(recovery.free_name(warehouse.set_aside, path.name))
    if unlisted:
        tell(f"{counted(len(unlisted), 'unusable segment')} set aside in {warehouse.set_aside}.")


class _Replay:
    """Enters the archive's runs in the catalogue, oldest first."""

    def __init__(self, warehouse: Warehouse, tell: Tell) -> None:
        self._warehouse, self._catalogue, self._tell = warehouse, warehouse.catalogue, tell
        self._inference = Inference(warehouse)
        self._files = sorted(recovery.warc_files(warehouse), key=lambda f: (f.run, f.path))
        self._listed = {row.name for row in self._catalogue.rows(sa.select(schema.warcs.c.name))}
        self._fetches = 0

    def run(self) -> int:
        """Return how many fetches were entered."""
        runs = sorted(list(files) for _, files in groupby(self._files, lambda file: file.run))
        waiting = []
        for files in runs:
            crawl, is_new = self._crawl_of(files)
            has_journal, unexplained, lengths = self._replay(files, crawl, is_new)
            waiting.append((files[0], crawl, unexplained, lengths))
            # What a crash left unjournalled was fetched again later: it must make no new version.
            if not has_journal:
                self._finish(*waiting.pop())
        for each in waiting:
            self._finish(*each)
        return self._fetches

    def _crawl_of(self, files: list[WarcFile]) -> tuple[int, bool]:
        """Find or make the row of a run. It keeps its number, unless another run has taken it."""
        first, options = files[0], {"repaired": files[0].run}
        rows = self._catalogue.rows(sa.select(_crawls.id, _crawls.options, _crawls.started_at))
        if made := [row.id for row in rows if row.options == options]:
            return made[0], True
        holder = next((row for row in rows if row.id == first.crawl), None)
        if holder and "repaired" not in holder.options:
            renumbered = {row.options.get("repaired") for row in rows}
            rivals = [f for f in self._files if f.crawl == first.crawl and f.run not in renumbered]
            # The row is that of the run whose files are listed, else of the first after it began.
            owners = [file.run for file in rivals if file.path.name in self._listed]
            owners += [file.run for file in rivals if file.opened_at >= holder.started_at]
            if owners[:1] == [first.run]:
                return holder.id, False
        taken = [row.id for row in rows] + [file.crawl for file in self._files]
        crawl = max(taken) + 1 if holder else first.crawl
        row = {"id": crawl, "round": 0, "options": options, "outcome": "repaired"}
        row |= dict.fromkeys(("started_at", "finished_at"), first.opened_at)
        with self._catalogue.writing() as connection:
            connection.execute(schema.crawls.insert().values(row))
            if not self._catalogue.on_sqlite:
                sequence = sa.func.pg_get_serial_sequence("crawls", "id")
                connection.execute(sa.select(sa.func.setval(sequence, sa.func.max(_crawls.id))))
        return crawl, True

    def _replay(
        self, files: list[WarcFile], crawl: int, is_new: bool
    ) -> tuple[bool, _Records, dict[str, int]]:
        """Apply a run's entries. Return whether it has any, the records left, and its lengths."""
        key = ("url", "fetched_at", "warc", "offset")
        query = sa.select(*(_fetches[name] for name in key)).where(_fetches.crawl == crawl)
        entered = Counter(map(tuple, self._catalogue.rows(query)))
        explained = {each[2:] for each in entered}
        has_journal, records, lengths = False, [], {}
        for file in files:
            for location, found in self._whole_records(file):
                lengths[location.file] = location.offset + location.length
                if isinstance(found, Archived):
                    self._inference.notice(location, found)
                    records.append((location, found))
                elif found:
                    has_journal, missing = True, []
                    for row in found["fetches"]:
                        explained.add((row["warc"], row["offset"]))
                        entered[name := tuple(row[each] for each in key)] -= 1
                        missing += [row] if entered[name] < 0 else []
                    found["fetches"], found["run"] = missing, found["run"] if is_new else {}
                    self._apply(crawl, found)
                    records = [r for r in records if (r[0].file, r[0].offset) not in explained]
        records = [each for each in records if (each[0].file, each[0].offset) not in explained]
        return has_journal, records, lengths

    def _whole_records(
        self, file: WarcFile
    ) -> Iterator[tuple[archive.Location, Archived | Entry | None]]:
        path, size = file.path, file.path.stat().st_size
        cut = None if size else 0
        for found in archive.scan(path, _read):
            if not found.damage:
                yield archive.Location(path.name, found.offset, found.length), found.value
            elif found.offset + found.length == size:
                cut = found.offset
            else:
                message = f"{path}, at byte {found.offset:,}: {found.damage}. It is passed over."
                self._warehouse.set_aside.mkdir(exist_ok=True)
                note = recovery.damage_note(self._warehouse, path.name, found.offset)
                note.write_text(message, "utf-8")
                self._tell(message)
        if cut is not None:  # after the scan, since Windows moves no file that is open
            self._tell(recovery.set_aside(self._warehouse, path, cut))

    def _finish(
        self, first: WarcFile, crawl: int, unexplained: _Records, lengths: dict[str, int]
    ) -> None:
        if unexplained:
            self._apply(crawl, self._inference.entry(first.opened_at, unexplained))
        with self._catalogue.writing() as connection:
            upsert(connection, schema.warcs, [{"name": n, "length": v} for n, v in lengths.items()])

    def _apply(self, crawl: int, entry: Entry) -> None:
        with self._catalogue.writing() as connection:
            journal.apply_entry(connection, crawl, entry)
        self._fetches += len(entry["fetches"])


def _read(record: archive.Record) -> Archived | Entry | None:
    if not recovery.is_entry(record):
        return Archived.read(record)
    try:
        entry: Entry = json.loads(b"".join(record.block.rest()))
    except ValueError:
        raise UnreadableError("the journal entry is damaged") from None
    if entry["format"] > journal.ENTRY_FORMAT:
        raise WarehouseError("a later release wrote this archive. Upgrade warehouse-crawler.")
    return entry
