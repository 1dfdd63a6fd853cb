"""No archived byte is ever deleted, and the catalogue can be rebuilt from the files."""

import gzip
import hashlib
import random
import shutil
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from datetime import datetime

import pytest
import sqlalchemy as sa

from tests.store.filling import extracted, fetched, flat, texts
from tests.web import Reply, page, table
from warehouse_crawler import api
from warehouse_crawler.archive import Response
from warehouse_crawler.core.errors import BusyError, WarehouseError
from warehouse_crawler.store import schema, upkeep, versions
from warehouse_crawler.store.journal import Fetch, Journal
from warehouse_crawler.store.rebuilding import rebuild
from warehouse_crawler.store.trace import trace
from warehouse_crawler.store.verify import verify
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

A, B = "https://stats.example/a.csv", "https://stats.example/b.csv"
AT = "2024-01-01T00:00:00Z"


def faults(warehouse):
    return list(verify(warehouse, Counter()))


def repaired(warehouse):
    warehouse.close()
    told = []
    rebuild(warehouse.folder, "", told.append)
    return " ".join(told)


def rows(warehouse, *names):
    tables = (schema.metadata.tables[name] for name in names)
    return [sorted(map(repr, warehouse.catalogue.rows(sa.select(each)))) for each in tables]


def lose_catalogue(warehouse):
    if not warehouse.catalogue.on_sqlite:
        with warehouse.catalogue.writing() as connection:
            connection.execute(sa.text("drop schema public cascade; create schema public"))
    warehouse.close()
    for path in warehouse.folder.glob("catalogue.sqlite*"):
        path.unlink()


def fetch(journal, url, body):
    sha256 = hashlib.sha256(body).hexdigest()
    location = journal.write(Response(url, 200, (), body, datetime.fromisoformat(AT)), sha256)
    seen = Version(url, sha256, "file", "csv", "a.csv", "", len(body), AT)
    journal.record(Fetch(url, AT, "file", 200), location, journal.keep(seen, [])[0])
    return sha256


class Accidents:
    """Runs, crashes and mishaps to the catalogue, in any order."""

    def __init__(self, folder, draw):
        self.folder, self.draw = folder, draw
        self.catalogue, self.backup = folder / "catalogue.sqlite", None
        self.committed = set()

    def run(self):
        """Fetch some documents, and die at any point: in a record, or in a commit."""
        draw = self.draw
        with suppress(WarehouseError), Warehouse(self.folder, create=True) as warehouse:
            journal, pending = Journal(warehouse, {}), set()
            before = set(warehouse.archive.iterdir())
            for _ in range(draw.randrange(6)):
                pending.add(fetch(journal, f"{A}?{draw.random()}", draw.randbytes(30)))
                if draw.random() < 0.5:
                    journal.commit()
                    self.committed |= pending
                    if draw.random() < 0.3:
                        self.back_up()
            ending = draw.choice(["ends", "dies", "dies in a record", "dies in a commit"])
            if ending == "ends":
                journal.commit()
                journal.end("added", None, {})
                self.committed |= pending
            elif ending == "dies in a commit":
                with pytest.raises(ZeroDivisionError):
                    journal.commit(lambda _: 1 / 0)
            journal.close()
            for path in set(warehouse.archive.iterdir()) - before:
                if ending == "dies in a record":
                    path.write_bytes(path.read_bytes() + gzip.compress(b"WARC/1.1\r\n")[:-9])

    def back_up(self):
        self.backup = self.folder.parent / "backup"
        self.backup.unlink(missing_ok=True)
        with closing(sqlite3.connect(self.catalogue)) as database:
            database.execute("vacuum into ?", [str(self.backup)])

    def lose(self):
        for path in self.folder.glob("catalogue.sqlite*"):
            path.unlink()

    def restore(self):
        if self.backup:
            self.lose()
            shutil.copy(self.backup, self.catalogue)

    def begin_again(self):
        """The released version makes a new catalogue, which numbers its crawls from 1 again."""
        self.lose()
        Warehouse(self.folder, create=True, repairing=True).close()

    def repair(self):
        rebuild(self.folder, "", str)

    def archived(self):
        """Give each WARC file's bytes, with those that were set aside from its end."""
        found = {path.name: path.read_bytes() for path in self.folder.glob("archive/*")}
        tails = [(*p.name.split(".from-"), p) for p in self.folder.glob("set-aside/*.from-*")]
        for name, offset, path in sorted(tails, key=lambda tail: int(tail[1])):
            assert len(found.get(name, b"")) == int(offset)
            found[name] = found.get(name, b"") + path.read_bytes()
        return found


@pytest.mark.parametrize("seed", range(12))
def test_no_accident_loses_an_archived_byte_or_a_committed_document(tmp_path, seed):
    draw = random.Random(seed)
    it = Accidents(tmp_path / "warehouse", draw)
    steps = [it.lose, it.restore, it.restore, it.begin_again, it.repair, *[it.run] * 6]
    it.begin_again()
    fetched(warehouse := Warehouse(it.folder), A)
    warehouse.close()
    for step in [*draw.choices(steps, k=14), it.repair]:
        before = it.archived()
        step()
        assert before.items() <= it.archived().items()
    with Warehouse(it.folder) as warehouse:
        assert not faults(warehouse)
        known = {row.sha256 for row in warehouse.catalogue.rows(sa.select(schema.versions))}
        assert it.committed <= known
        once = rows(warehouse, "crawls", "fetches", "versions", "documents", "warcs")
        repaired(warehouse)
        assert rows(warehouse, "crawls", "fetches", "versions", "documents", "warcs") == once


def test_a_dead_runs_file_is_set_aside_and_a_live_runs_is_not(warehouse, capsys):
    live, dead = Journal(warehouse, {}), Journal(warehouse, {})
    fetch(live, A, b"a,b")
    fetch(dead, B, b"c,d")
    dead.close()
    assert not faults(warehouse)
    Journal(warehouse, {}).close()
    assert "set aside" in capsys.readouterr().err
    assert [path.name[:12] for path in warehouse.archive.iterdir()] == ["crawl-000001"]
    with pytest.raises(BusyError):
        repaired(warehouse)
    live.close()


def test_a_lost_catalogue_comes_back_row_for_row(warehouse):
    first = extracted(warehouse, fetched(warehouse, A, b"1"), flat("old"))
    revised = fetched(warehouse, A, b"2", "2024-02-01T00:00:00Z")
    extracted(warehouse, revised, flat("misread"))
    extracted(warehouse, revised, flat("new"), release="2")
    upkeep.tidy(warehouse)
    extracted(warehouse, fetched(warehouse, B, b"2", sheet="Two"), flat("sheet"))
    tables = ("fetches", "versions", "documents", "warcs", "extractions", "parts", "readings")
    before = rows(warehouse, *tables)
    lose_catalogue(warehouse)
    with pytest.raises(WarehouseError, match="warehouse repair"):
        Warehouse(warehouse.folder, create=True)
    repaired(warehouse)
    assert rows(warehouse, *tables) == before
    assert texts(warehouse) == ["new", "sheet"]
    assert trace(warehouse, f"{first.parts[0].origin.key}-0")["fields"] == {"text": "old"}
    fetched(warehouse, B, b"3")
    assert not faults(warehouse)


def test_verify_notices_emptied_tables(warehouse):
    extracted(warehouse, fetched(warehouse, A), flat("a"))
    with warehouse.catalogue.writing() as connection:
        for each in schema.metadata.tables.values():
            connection.execute(each.delete())
    assert "warehouse repair" in faults(warehouse)[0]
    repaired(warehouse)
    assert (texts(warehouse), faults(warehouse)) == (["a"], [])


def test_what_is_sound_in_a_damaged_catalogue_is_kept(tmp_path):
    warehouse = Warehouse(tmp_path, create=True)
    extracted(warehouse, fetched(warehouse, A), flat("a"))
    with warehouse.catalogue.writing() as connection:
        connection.execute(schema.dictionary_choices.insert().values(key="k", choice={}))
    root = "select rootpage - 1 from sqlite_master where name = 'versions'"
    offset = 4096 * warehouse.catalogue.first(sa.text(root))[0]
    warehouse.close()
    with (tmp_path / "catalogue.sqlite").open("r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * 4096)
    assert "set aside" in repaired(warehouse)
    assert (texts(warehouse), faults(warehouse)) == (["a"], [])
    assert len(rows(warehouse, "dictionary_choices")[0]) == 1
    warehouse.close()


def test_a_damaged_journal_entry_costs_no_document(warehouse):
    journal = Journal(warehouse, {})
    fetch(journal, A, b"area,people\nNorth,1\nSouth,2\n")
    journal.commit()
    (path,) = warehouse.archive.iterdir()
    middle = path.stat().st_size - 40
    fetch(journal, B, b"area,people\nEast,3\n")
    journal.commit()
    journal.close()
    damaged = bytearray(path.read_bytes())
    damaged[middle] ^= 1
    path.write_bytes(damaged)
    lose_catalogue(warehouse)
    assert "passed over" in repaired(warehouse)
    assert [len(versions.history(warehouse, url)) for url in (A, B)] == [1, 1]
    assert not faults(warehouse)


@pytest.mark.parametrize("harm", [lambda p: p.unlink(), lambda p: p.write_bytes(b"\0" * 9999)])
def test_adding_a_file_again_restores_its_bytes(tmp_path, harm):
    (tmp_path / "a.csv").write_bytes(body := table().body)
    with api.open(tmp_path / "warehouse", create=True) as opened:
        opened.add(tmp_path / "a.csv", extract=False)
        harm(*opened.folder.glob("archive/*"))
        assert opened.verify().faults
        opened.add(tmp_path / "a.csv", extract=False)
        assert not opened.repair().faults
    with Warehouse(tmp_path / "warehouse") as warehouse:
        assert versions.read_document(warehouse, hashlib.sha256(body).hexdigest()) == body


def test_a_crawl_asks_for_the_whole_of_a_file_that_the_archive_lost(web, store):
    def conditional(hit):
        return Reply(status=304) if "if-none-match" in hit.headers else table(ETag='"1"')

    web.routes |= {"/": page("a.csv"), "/a.csv": conditional}
    store.crawl(web.url, "--no-extract")
    shutil.rmtree(store.folder / "archive")
    for _ in range(2):
        store.crawl(web.url, "--no-extract")
    assert [hit.status for hit in web.hits("/a.csv")] == [200, 200, 304]
    store("verify")


def test_repair_gives_the_same_records_with_or_without_the_segments(web, store):
    web.routes |= {"/": page("a.csv", "lost"), "/a.csv": table()}
    store.crawl(web.url)
    queries = [f"select * from {view}" for view in ("tuples", "files", "fetches")]
    before = [store.sql(query) for query in queries]
    for lost in ("catalogue.sqlite*", "segments/*"):
        for path in [*store.folder.glob("catalogue.sqlite*"), *store.folder.glob(lost)]:
            path.unlink(missing_ok=True)
        assert "warehouse repair" in store("verify", status=1).err
        assert "is sound" in store("repair").err
        assert [store.sql(query) for query in queries] == before
        assert store.records("search", "North people")
    store.crawl(web.url)
    assert store.sql(queries[0]) == before[0]
