"""The catalogue's index: a summary of each current table, and the ways to find it."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from warehouse_crawler.analysis.catalogue.filters import site_of
from warehouse_crawler.analysis.catalogue.ids import id_of
from warehouse_crawler.analysis.catalogue.summaries import Summary
from warehouse_crawler.analysis.catalogue.words import IN_MEASURE, IN_MEMBER, IN_TEXT, IN_TITLE
from warehouse_crawler.analysis.catalogue.words import roots_in as roots
from warehouse_crawler.analysis.indexing import DerivedIndex, language_version
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.core.text import fold
from warehouse_crawler.language import areas
from warehouse_crawler.language.terms import spaced_name
from warehouse_crawler.store import descriptions, parts, schema, versions
from warehouse_crawler.store.catalogue import Row
from warehouse_crawler.store.links import Links
from warehouse_crawler.store.parts import Part
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

FORMAT = 3  # raised whenever the same parts would give another index


def update_index(warehouse: Warehouse) -> None:
    """Describe the tables that are new, and forget those that are no longer current."""
    CatalogueIndex(warehouse).update()


class CatalogueIndex(DerivedIndex):
    """Holds a summary of each current part, with its words, its areas and the days it covers."""

    name = "tables"
    tables = """
    CREATE TABLE tables (
        part INTEGER PRIMARY KEY, id TEXT, url TEXT, first INTEGER, site TEXT, type TEXT,
        doubtful INTEGER, prose INTEGER, last_day TEXT
    );
    CREATE TABLE records (part INTEGER PRIMARY KEY, record TEXT);
    CREATE TABLE words (root TEXT, part INT, worth REAL, PRIMARY KEY (root, part)) WITHOUT ROWID;
    CREATE INDEX words_by_part ON words (part);
    CREATE TABLE spans (part INT, start TEXT, end TEXT, PRIMARY KEY (part, start)) WITHOUT ROWID;
    CREATE TABLE table_areas (area TEXT, part INTEGER, PRIMARY KEY (area, part)) WITHOUT ROWID;
    CREATE INDEX areas_by_part ON table_areas (part);
    CREATE TABLE areas (id TEXT PRIMARY KEY, name TEXT, folded TEXT, kind TEXT) WITHOUT ROWID;
    CREATE INDEX areas_by_name ON areas (folded);
    -- An area is also within itself.
    CREATE TABLE within (outer TEXT, inner TEXT, PRIMARY KEY (outer, inner)) WITHOUT ROWID;
    """

    def version(self) -> str:
        return key_of(FORMAT, language_version())

    def covered(self) -> Iterable[Row]:
        query, said = parts.without_relations(parts.select_current()), schema.descriptions.c
        query = query.outerjoin(schema.descriptions, said.url == query.selected_columns.url)
        return self.warehouse.catalogue.stream(query.add_columns(said.title, said.modified))

    def stamp(self, row: Row) -> str:
        """A part's summary also rests on its dictionaries, and on what its site says of it."""
        return key_of(Links(row.links or "").key, row.fetched_at, row.title, row.modified)

    def add(self, db: sqlite3.Connection, rows: list[Row]) -> Iterator[Row]:
        for row in sorted(rows, key=lambda row: (row.segment, row.position)):  # as on the disk
            if part := parts.part_at(self.warehouse, row):
                self._describe(db, part, Version.from_row(row))
            yield row

    def _describe(self, db: sqlite3.Connection, part: Part, version: Version) -> None:
        said = descriptions.listed(self.warehouse.catalogue, version.url)
        said["link_text"] = versions.link_text(self.warehouse, version) or None
        summary = Summary(part)
        _add_table(db, part, version, summary, said)
        if not part.relation.is_prose:
            _add_words(db, part, summary, said)
        _add_areas(db, part, summary)

    def forget(self, db: sqlite3.Connection, part: int) -> None:
        for table in ("tables", "records", "words", "spans", "table_areas"):
            db.execute(f"DELETE FROM {table} WHERE part = ?", (part,))


def _add_table(
    db: sqlite3.Connection,
    part: Part,
    version: Version,
    summary: Summary,
    said: dict[str, str | None],
) -> None:
    relation, id, site = part.relation, id_of(part), site_of(version.url)
    # A table in an archive is of its own file's type.
    type = PurePosixPath(relation.member or "").suffix[1:].lower() or version.type
    record = {
        "id": id,
        "title": relation.title,
        "relation": relation.name,
        "site": site or None,
        "type": type,
        "tuples": part.count,
        **summary.record(),
        "listing": {"link_text": said["link_text"]},
        "source": version.source() | {"member": relation.member, "sheet": relation.sheet},
    }
    spans = [(part.id, str(start), str(end)) for start, end in summary.spans()]
    last_day = spans[-1][-1] if spans else ""
    row = part.id, id, version.url, part.origin.first, site, type, bool(summary.doubts)
    db.execute("INSERT INTO tables VALUES (?,?,?,?,?,?,?,?,?)", (*row, relation.is_prose, last_day))
    db.execute("INSERT INTO records VALUES (?, ?)", (part.id, json.dumps(record)))
    db.executemany("INSERT INTO spans VALUES (?, ?, ?)", spans)


def _add_words(
    db: sqlite3.Connection, part: Part, summary: Summary, said: dict[str, str | None]
) -> None:
    relation = part.relation
    file = unquote(part.origin.url).rpartition("/")[2]
    names = [spaced_name(name or "") for name in (file, relation.member, relation.name)]
    notes = [note["text"] for note in relation.notes if note["kind"] != "legend"]
    members = [text for each in summary.dimensions.values() for text in (*each, *each.values())]
    years = {str(y) for start, end in summary.spans() for y in range(start.year, end.year + 1)}
    texts: dict[float, list[str | None]] = {  # from the least worth, as the last one counts
        IN_TEXT: [*names, *notes, *summary.units, said["description"]],
        IN_MEMBER: [*members, *summary.dimensions, *years, *(a.name for a in summary.areas)],
        IN_MEASURE: [
            *summary.measures,
            *summary.meanings,
            relation.sheet,
            said["title"],
            said["link_text"],
        ],
        IN_TITLE: [relation.title],
    }
    if not relation.measures:
        texts[IN_MEMBER] += relation.fields
    worths = {root: worth for worth, held in texts.items() for t in held if t for root in roots(t)}
    db.executemany(
        "INSERT INTO words VALUES (?, ?, ?)", [(r, part.id, worths[r]) for r in sorted(worths)]
    )


def _add_areas(db: sqlite3.Connection, part: Part, summary: Summary) -> None:
    for area in summary.areas:
        db.execute("INSERT OR IGNORE INTO table_areas VALUES (?, ?)", (area.id, part.id))
        row = area.id, area.name, fold(area.name), area.kind
        if db.execute("INSERT OR IGNORE INTO areas VALUES (?, ?, ?, ?)", row).rowcount:
            pairs = [(outer, area.id) for outer in (area.id, *areas.parents(area.id))]
            db.executemany("INSERT OR IGNORE INTO within VALUES (?, ?)", pairs)
