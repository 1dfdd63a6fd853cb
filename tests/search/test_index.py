import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from filelock import FileLock

from tests.search import office
from tests.servers import new_database
from tests.store.filling import extracted, fetched, flat
from warehouse_crawler.analysis.answers import check
from warehouse_crawler.analysis.search import Searcher, index, update_index
from warehouse_crawler.store.warehouse import Warehouse

URL = "https://a.example/birds.csv"


def add(warehouse, text, url=URL, at="2024-01-01T00:00:00Z", **by):
    extracted(warehouse, fetched(warehouse, url, text.encode(), at), flat(text), **by)


def texts(warehouse, question):
    return [found["fields"]["text"] for found in Searcher(warehouse).search(question)]


def test_an_empty_warehouse(warehouse):
    assert texts(warehouse, "puffins") == []
    assert check(warehouse, "There are 300 puffins.")["reason"] == "no-subject"


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_only_current_parts_are_found(store, database):
    catalogue = new_database() if database == "postgresql" else ""
    with Warehouse(store.folder, create=True, catalogue=catalogue) as warehouse:
        add(warehouse, "puffins")
        assert texts(warehouse, "puffins") == ["puffins"]
        add(warehouse, "gannets", at="2024-02-01T00:00:00Z")
        assert texts(warehouse, "puffins gannets") == ["gannets"]
        version = fetched(warehouse, URL, b"puffins", "2024-03-01T00:00:00Z")  # put back
        assert texts(warehouse, "puffins gannets") == ["puffins"]
        extracted(warehouse, version, release="2")  # a new reader finds nothing there
        assert texts(warehouse, "puffins gannets") == []


def test_each_part_is_indexed_once_whoever_asks(warehouse, monkeypatch):
    built, build = [], index.build
    monkeypatch.setattr(index, "build", lambda part: built.append(part.id) or build(part))
    for bird in ("puffins", "gannets"):
        add(warehouse, bird, f"https://a.example/{bird}.csv")
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(update_index, [warehouse] * 3))
    assert len(built) == len(set(built)) == 2


def test_a_search_does_not_wait_for_a_crawl_that_is_indexing(warehouse, monkeypatch):
    monkeypatch.setattr("warehouse_crawler.analysis.search.searcher.PATIENCE", 0)
    add(warehouse, "puffins")
    update_index(warehouse)
    add(warehouse, "more puffins", "https://a.example/more.csv")
    with FileLock(warehouse.locks / "search.lock"):
        assert texts(warehouse, "puffins") == ["puffins"]
    assert len(texts(warehouse, "puffins")) == 2


def test_damage_that_a_search_meets_is_repaired(warehouse):
    add(warehouse, "puffins")
    update_index(warehouse)
    with closing(sqlite3.connect(warehouse.folder / "search.sqlite")) as db, db:
        db.execute("UPDATE arrays SET packed = x'00'")
    assert texts(warehouse, "puffins") == ["puffins"]


def test_the_commands(store, warehouse):
    office.publish(warehouse, "https://a.example/wheat.xlsx", office.wheat())
    shown = store("search", "wheat", "in", "Lakeland", "-n", 1).out
    assert "131.7 thousand tonnes, 2022" in shown
    assert "https://a.example/wheat.xlsx Sheet!D5" in shown
    assert "Nothing found" in store("search", "zebras").err
    claim = "Lakeland harvested 150,000 tonnes of wheat in 2022."
    assert store("check", claim).out.startswith("contradicted: ")
    (verdict,) = store.records("check", claim)
    assert (verdict["claimed"]["value"], verdict["found"]) == (150_000, 131_700)


def test_csv_keeps_both_figures_and_tuples(store, warehouse):
    office.publish(warehouse, "https://a.example/wheat.xlsx", office.wheat())
    add(warehouse, "Lakeland wheat fair")
    shown = store("search", "Lakeland wheat", "-n", 4, "--format", "csv").out
    assert "131.7" in shown
    assert "Lakeland wheat fair" in shown
