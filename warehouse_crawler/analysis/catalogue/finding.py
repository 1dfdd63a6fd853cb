"""Find tables: a page of them for a person, or candidates for a question."""

from __future__ import annotations

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import NamedTuple, TypeVar

from warehouse_crawler.analysis.catalogue.editions import editions_of
from warehouse_crawler.analysis.catalogue.filters import Filters, Selection
from warehouse_crawler.analysis.catalogue.index import CatalogueIndex
from warehouse_crawler.analysis.catalogue.words import tables_with
from warehouse_crawler.analysis.indexing import PATIENCE
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.language.sentences import sentence_language, words_in
from warehouse_crawler.language.spans import Span
from warehouse_crawler.language.terms import Word
from warehouse_crawler.store import descriptions
from warehouse_crawler.store.warehouse import Warehouse

LONGEST_WORDS = 1000  # characters
_Result = TypeVar("_Result")


class Candidate(NamedTuple):
    """A table that may answer a question. ``table_of(warehouse, id)`` gives its part."""

    part: int
    id: str
    score: float  # from 0 to 1: the share of the words that it has, rare ones counting more
    missing: tuple[Word, ...]


class Page(NamedTuple):
    """Some of the tables that were asked for, and how many there are in all."""

    tables: list[Record]
    total: int


def candidates(
    warehouse: Warehouse,
    words: Sequence[Word],
    *,
    areas: Iterable[str] = (),
    spans: Iterable[Span] = (),
    most: int = 20,
) -> list[Candidate]:
    """Return the tables that have most of the words; of equals, the one that runs further.

    Each has figures for every one of the *areas* (ids) itself, since a region does not stand for
    its country, and for some day of every one of the *spans*.
    """
    dated = "SELECT part FROM spans WHERE end >= ? AND start <= ?"
    conditions: list[tuple[str, tuple[str, ...]]] = [
        *(("SELECT part FROM table_areas WHERE area = ?", (id,)) for id in areas),
        *((dated, (span.start.isoformat(), span.end.isoformat())) for span in spans),
    ]

    def job(db: sqlite3.Connection) -> list[Candidate]:
        sets = [{part for (part,) in db.execute(*each)} for each in conditions]
        fitting = (c for c in _ranked(db, words) if all(c.part in each for each in sets))
        return list(islice(fitting, most))

    return _read(warehouse, job)


def find_tables(
    warehouse: Warehouse, text: str, filters: Filters, start: int = 0, count: int | None = None
) -> Page:
    """List the tables that have every word and pass the filters: best first, or else by address."""
    if len(text) > LONGEST_WORDS:
        raise UsageError(f"These words are longer than {LONGEST_WORDS:,} characters. Give a few.")
    text = text.encode(errors="replace").decode().strip()
    words = words_in(text, sentence_language(text), dated=False, phrased=True) if text else []
    if text and not words:
        raise UsageError(f"{text!r} has no word to look for. Name a subject, or give no words.")

    def job(db: sqlite3.Connection) -> tuple[dict[int, Record], int]:
        passing = filters.select(db).parts
        found = [c.part for c in _ranked(db, words) if not c.missing and c.part in passing]
        return _records(db, found[start:][:count]), len(found)

    shown, total = _read(warehouse, job)
    return Page(_completed(warehouse, shown), total)


def entry_of(warehouse: Warehouse, part: int) -> Record | None:
    """Return one table as the catalogue lists it, unless it is no longer current."""
    shown = _read(warehouse, lambda db: _records(db, [part]))
    return next(iter(_completed(warehouse, shown)), None)


def newest_tables(warehouse: Warehouse, most: int) -> list[Record]:
    """Return the first table of each file, for those that run latest. No title comes twice."""

    def job(db: sqlite3.Connection) -> dict[int, Record]:
        found: dict[int, Record] = {}
        titles = set()
        query = """
        SELECT part, min(first) FROM tables WHERE NOT prose GROUP BY url ORDER BY last_day DESC, url
        """
        for part, _ in db.execute(query).fetchall():
            table = _records(db, [part])[part]
            if (title := table["title"] or table["relation"]) not in titles:
                titles.add(title)
                found[part] = table
            if len(found) == most:
                break
        return found

    return _completed(warehouse, _read(warehouse, job))


def _records(db: sqlite3.Connection, parts: list[int]) -> dict[int, Record]:
    query = "SELECT record FROM records WHERE part = ?"
    return {part: json.loads(text) for part in parts for (text,) in db.execute(query, (part,))}


def _completed(warehouse: Warehouse, shown: dict[int, Record]) -> list[Record]:
    """Add what other indexes, and the tables' sites, say of them."""
    listed = cache(partial(descriptions.listed, warehouse.catalogue))
    for table, editions in zip(shown.values(), editions_of(warehouse, list(shown)), strict=True):
        table |= editions
        # A licence may change while its file does not.
        said = table["listing"] = table["listing"] | listed(table["source"]["url"])
        table["title"] = table["title"] or said["title"] or said["link_text"]
    return list(shown.values())


def tables_by_file(warehouse: Warehouse) -> dict[str, tuple[int, int]]:
    """Count the tables of each address, and those of them that have a doubt."""
    query = "SELECT url, count(*), sum(doubtful) FROM tables WHERE NOT prose GROUP BY url"
    return _read(warehouse, lambda db: {url: (n, bad) for url, n, bad in db.execute(query)})


def select(warehouse: Warehouse, filters: Filters) -> Selection:
    """Return what passes the filters."""
    return _read(warehouse, filters.select)


def _read(warehouse: Warehouse, job: Callable[[sqlite3.Connection], _Result]) -> _Result:
    return CatalogueIndex(warehouse).read(job, PATIENCE)


def _ranked(db: sqlite3.Connection, words: Sequence[Word]) -> Iterator[Candidate]:
    """Yield the tables that have any of the words, best first; or all, if there are no words."""
    order = "last_day DESC, url, first" if words else "site, url, first"
    ids = dict(db.execute(f"SELECT part, id FROM tables WHERE NOT prose ORDER BY {order}, id"))
    worths = {word: tables_with(db, word) for word in words}
    rarity = {word: 1 + math.log((len(ids) + 1) / (len(held) + 1)) for word, held in worths.items()}
    scores: dict[int, float] = defaultdict(float)
    for word, held in worths.items():
        weight = rarity[word] / sum(rarity.values())
        for part, worth in held.items():
            scores[part] += weight * worth
    found = [part for part in ids if part in scores or not words]
    for part in sorted(found, key=lambda part: -scores[part]):
        missing = tuple(word for word, held in worths.items() if part not in held)
        yield Candidate(part, ids[part], round(scores[part], 3), missing)
