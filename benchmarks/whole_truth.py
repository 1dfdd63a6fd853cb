"""The site of `whole_scale.py`, and the checks of a warehouse against what that site served."""

from __future__ import annotations

import hashlib
import json
import multiprocessing
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from generated_files import File, suffix_of
from generated_site import FILE_EVERY, page, path_of

import warehouse_crawler
from warehouse_crawler.store.warehouse import Warehouse as Store

# In the order in which they are built, each with a query for a row of every table that it holds.
INDEXES = {
    "search": "SELECT part FROM chunks AS c WHERE first = (SELECT min(first) FROM chunks "
    "WHERE part = c.part)",
    "series": "SELECT part FROM tables",
    "tables": "SELECT part FROM tables",
    "editions": "SELECT part FROM tables",
}
Check = tuple[str, str | None]  # what was checked, and what is wrong


class Site:
    """What is served, and how much of it has been. The server's process shares the counts."""

    def __init__(self, pages: int, seed: int) -> None:
        self.pages, self.files, self.seed = pages, -(-pages // FILE_EVERY), seed
        self.size = self.pages + self.files
        forks = multiprocessing.get_context("fork")
        self.revised, self.requests, self.reached = (forks.RawValue("q") for _ in range(3))
        self._seen = forks.RawArray("b", self.size)

    def revise(self) -> None:
        self.revised.value, self.requests.value, self.reached.value = 1, 0, 0
        self._seen[:] = bytes(self.size)

    def path(self, index: int) -> str:
        """Documents are numbered with the pages first."""
        number = index - self.pages
        if number < 0:
            return path_of(index)
        return f"/files/{number * FILE_EVERY}.{suffix_of(number)}"

    def body(self, index: int, revised: bool) -> bytes:
        if index < self.pages:
            return page(index, self.pages, suffix_of(index // FILE_EVERY))
        return File(index - self.pages, self.seed, revised).body()

    def answer(self, path: str, etag: str | None) -> tuple[int, dict[str, str], bytes]:
        if path.startswith("/files/"):
            index = self.pages + int(Path(path).stem) // FILE_EVERY
            body = self.body(index, bool(self.revised.value))
            headers = {"Content-Type": "application/octet-stream", "ETag": f'"{zlib.crc32(body)}"'}
        elif path == "/" or "/publications/" in path:
            index = 0 if path == "/" else int(path.rpartition("-")[2])
            headers = {"Content-Type": "text/html; charset=utf-8", "ETag": '"1"'}
            body = b"" if etag == headers["ETag"] else self.body(index, revised=False)
        else:
            return 404, {}, b""
        self.requests.value += 1
        self.reached.value += not self._seen[index]
        self._seen[index] = 1
        return (304, headers, b"") if etag == headers["ETag"] else (200, headers, body)

    def handler(self) -> type[BaseHTTPRequestHandler]:
        answer = self.answer

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self) -> None:
                status, headers, body = answer(self.path, self.headers["If-None-Match"])
                self.send_response(status)
                for name, value in (*headers.items(), ("Content-Length", str(len(body)))):
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: Any) -> None:
                pass

        return Handler


def _same(what: str, wanted: Iterable[Any], found: Iterable[Any]) -> Check:
    truth, held = Counter(wanted), Counter(found)
    faults = [
        f"{some.total():,} {word}, such as {next(iter(some))}"
        for word, some in (("missing", truth - held), ("too many", held - truth))
        if some
    ]
    return f"{truth.total():,} {what}", "; ".join(faults) or None


def checks(site: Site, url: str, folder: Path) -> Iterator[Check]:
    """Check a warehouse that has just crawled the site, before or after its revision."""
    revised = bool(site.revised.value)
    urls = [url.rstrip("/") + site.path(index) for index in range(site.size)]
    versions, tables, digests, changes, figures = set(), set(), [], [], 0
    for index, address in enumerate(urls):
        for state in {False, revised and index >= site.pages}:
            versions.add((address, _sha256(site, index, state)))
    for number, address in enumerate(urls[site.pages :]):
        first = File(number, site.seed, revised=False)
        old, new = first.figures(), File(number, site.seed, revised).figures()
        figures += len(new)
        digests.append((address, len(new), sum(hash((*at, *new[at])) for at in new)))
        tables |= {(address, sheet, is_old) for sheet, _ in new for is_old in (False, old != new)}
        changes += [
            ("revised", address, *at, *at, old[at].value, new[at].value)
            for at in new
            if old[at] != new[at]
        ]
        if first.subject.follows_an_edition and not revised:  # it adds a year to the one before
            latest = [at for at in new if new[at].year == first.subject.years[-1]]
            changes += [("added", address, None, None, *at, None, new[at].value) for at in latest]
    # First, since a reader would bring an index that is behind up to date.
    indexed = {name: _indexed(folder, name) for name in INDEXES}
    with warehouse_crawler.open(folder) as warehouse:
        held = _catalogue(folder, "SELECT url, sha256 FROM versions")
        yield _same("versions of pages and files, each held once", versions, held)
        what = f"files with {figures:,} figures, each once, with its cell, value and year"
        yield _same(what, digests, _digests(warehouse))
        parts = _parts(folder)
        for name, found in indexed.items():
            wanted = [each[:2] for each in tables if not each[2] or name in ("series", "editions")]
            yield _same(f"tables in the index {name}", wanted, map(parts.get, found))
        kind = "revisions" if revised else "additions by later editions"
        what = f"{kind} ({len(changes) / figures:.1%} of the figures), and no other change"
        yield _same(what, changes, map(_change, warehouse.changes()))
        if revised:  # once is enough, since the recrawl adds to what the crawl stored
            yield "verify", "; ".join(warehouse.verify().faults[:3]) or None


@cache
def _sha256(site: Site, index: int, revised: bool) -> str:
    return hashlib.sha256(site.body(index, revised)).hexdigest()


def _digests(warehouse: warehouse_crawler.Warehouse) -> list[tuple[str, int, int]]:
    counts, sums = Counter[str](), Counter[str]()
    query = "SELECT source.url, source.sheet, source.cell, value, period FROM figures"
    for row in warehouse.sql(query):
        url, sheet, cell, value, period = row.values()
        counts[url] += 1
        sums[url] += hash((sheet, cell, value, int(period) if str(period).isdigit() else period))
    return [(url, count, sums[url]) for url, count in counts.items()]


def _change(change: Any) -> tuple[Any, ...]:
    old, new = (change[side] or {"source": {}, "value": None} for side in ("old", "new"))
    places = [each["source"].get(key) for each in (old, new) for key in ("sheet", "cell")]
    url = (new["source"] or old["source"])["url"]
    return change["change"], url, *places, old["value"], new["value"]


def _catalogue(folder: Path, query: str) -> list[tuple[Any, ...]]:
    with Store(folder) as store:
        return [tuple(row) for row in store.catalogue.rows(sa.text(query))]


def _parts(folder: Path) -> dict[int, tuple[str, str | None]]:
    query = """SELECT parts.id, url, relation FROM parts
        JOIN extractions ON extraction = key JOIN versions USING (subject)"""
    return {id: (url, json.loads(of).get("sheet")) for id, url, of in _catalogue(folder, query)}


def _indexed(folder: Path, name: str) -> list[int]:
    if not (path := folder / f"{name}.sqlite").exists():
        return []
    with closing(sqlite3.connect(path)) as db:
        return [part for (part,) in db.execute(INDEXES[name])]
