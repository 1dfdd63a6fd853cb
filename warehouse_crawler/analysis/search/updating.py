"""Keep the index in step with the current parts."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from warehouse_crawler.analysis.search import index, times
from warehouse_crawler.analysis.search.index import DamagedError, Index
from warehouse_crawler.analysis.search.words import root_of
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.store import parts, schema
from warehouse_crawler.store.links import Links
from warehouse_crawler.store.parts import Part
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

COMMIT_SECONDS = 5.0  # an interrupted build loses no more than this


def path_of(warehouse: Warehouse) -> Path:
    return warehouse.folder / index.NAME


def update_index(warehouse: Warehouse, patience: float | None = None) -> None:
    """Index the parts that are new, and forget those that are no longer current.

    If another process is at it, wait for it; but no longer than *patience* seconds once there is
    an index to search meanwhile.
    """
    path = path_of(warehouse)
    state: dict[str, str] = {}
    with suppress(DamagedError), index.opened(path) as found:
        state = found.state()
    usable = state.get("version") == index.version() and "catalogue" in state
    if usable and state["catalogue"] == _fingerprint(warehouse):
        return
    with suppress(Timeout), _lock(warehouse, patience if usable else None):
        index.repairing(lambda: _update(warehouse), lambda: _remove(path), path)


def rebuild_index(warehouse: Warehouse) -> None:
    with _lock(warehouse):
        _remove(path_of(warehouse))
    update_index(warehouse)


def _lock(warehouse: Warehouse, patience: float | None = None) -> FileLock:
    return FileLock(warehouse.locks / "search.lock", timeout=-1 if patience is None else patience)


def _remove(path: Path) -> None:
    for suffix in ("-wal", "-shm", "-journal", ""):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def _fingerprint(warehouse: Warehouse) -> str:
    """A glance at the catalogue, which differs whenever the current parts or their labels may."""
    extractions, count = schema.extractions, sa.func.count()
    glances = (
        sa.select(count).select_from(schema.parts),
        sa.select(sa.func.max(schema.parts.c.id)),
        sa.select(count).select_from(schema.versions),
        sa.select(sa.func.max(extractions.c.key)).where(extractions.c.superseded),
        sa.select(count).select_from(extractions).where(extractions.c.superseded),
        sa.select(count).select_from(schema.dictionary_links),
        sa.select(sa.func.max(schema.dictionary_state.c.fingerprint)),
    )
    row = warehouse.catalogue.first(sa.select(*(each.scalar_subquery() for each in glances)))
    return key_of(*(row or ()))


def _update(warehouse: Warehouse) -> None:
    # Taken before the work: what is committed meanwhile is left for the next call.
    fingerprint = _fingerprint(warehouse)
    with index.opened(path_of(warehouse)) as found:
        state = found.state()
        if not state:
            first = f"INSERT INTO state VALUES ('version', '{index.version()}')"
            # WAL needs shared memory, which the machines that share a folder do not have.
            if warehouse.catalogue.on_sqlite:
                found.sql("PRAGMA journal_mode = WAL").fetchall()
            found.script(f"BEGIN; {index.SCHEMA} {first}; COMMIT")
        elif state.get("version") != index.version():
            raise DamagedError
        if state.get("catalogue") == fingerprint:
            return
        found.script("PRAGMA synchronous = NORMAL; BEGIN")
        committed = time.monotonic()
        known: set[str] = set()
        for part in _news(warehouse, found):
            _add(found, part, known)
            if time.monotonic() - committed > COMMIT_SECONDS:
                found.sql("COMMIT")
                found.sql("BEGIN")
                committed = time.monotonic()
        found.sql("REPLACE INTO state VALUES ('catalogue', ?)", (fingerprint,))
        found.sql("COMMIT")


def _news(warehouse: Warehouse, found: Index) -> Iterator[Part]:
    """Drop what is out of date; yield what is missing, in the order of its storage."""
    held = dict(found.sql("SELECT id, stamp FROM parts"))
    new = []
    for row in warehouse.catalogue.stream(parts.select_current()):
        if held.get(row.part) == Links(row.links or "").key:
            del held[row.part]
        else:
            new.append(row)
    for part in held:
        for table, column in (("terms", "rowid"), ("arrays", "block"), ("blocks", "id")):
            of_part = "SELECT id FROM blocks WHERE part = ?"
            found.sql(f"DELETE FROM {table} WHERE {column} IN ({of_part})", (part,))
        found.sql("DELETE FROM parts WHERE id = ?", (part,))
    for row in sorted(new, key=lambda row: (row.segment, row.position)):
        yield parts.part_from(warehouse, Version.from_row(row), row)


def _add(found: Index, part: Part, known: set[str]) -> None:
    from warehouse_crawler.analysis.search.building import build

    last = ""
    for built in build(part):
        row = (part.id, part.origin.key, built.first)
        block = found.sql("INSERT INTO blocks VALUES (NULL, ?, ?, ?, '')", row).lastrowid
        found.sql("INSERT INTO arrays VALUES (?, ?)", (block, built.block.pack()))
        columns = built.head, built.labels, built.notes
        found.sql(
            "INSERT INTO terms (rowid, head, labels, notes) VALUES (?, ?, ?, ?)",
            (block, *(" ".join(map(index.term, keys)) for keys in columns)),
        )
        new = set().union(*columns) - known
        found.sql_many("INSERT OR IGNORE INTO words VALUES (?, ?)", [(root_of(k), k) for k in new])
        known.update(new if len(known) < 1_000_000 else ())
        last = max(last, built.block.periods[-1], key=times.order)
    last_day = times.order(last)[0].isoformat()
    found.sql("UPDATE blocks SET last_day = ? WHERE part = ?", (last_day, part.id))
    found.sql("INSERT INTO parts VALUES (?, ?)", (part.id, part.links.key))
