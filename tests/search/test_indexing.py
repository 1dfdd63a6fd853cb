"""What every derived index promises, tried on each."""

import os
import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest

from tests.search import office
from tests.store.filling import fetched
from warehouse_crawler.analysis import indexing
from warehouse_crawler.analysis.catalogue.index import CatalogueIndex
from warehouse_crawler.analysis.revisions.linking import EditionIndex
from warehouse_crawler.analysis.search.index import SearchIndex
from warehouse_crawler.core.progress import Step

CONTENTS = {
    CatalogueIndex: "SELECT * FROM records JOIN words USING (part) ORDER BY part, root",
    SearchIndex: "SELECT part, first, packed FROM chunks JOIN arrays ON id = chunk ORDER BY 1, 2",
    EditionIndex: "SELECT * FROM links JOIN partners ON old = part AND new = other ORDER BY 1, 2",
}


def publish(warehouse, year):
    body = office.wheat(north=year / 5, years=range(2020, year))
    office.publish(warehouse, f"https://a.example/{year}/wheat.xlsx", body)


@pytest.fixture(params=CONTENTS)
def index(request, warehouse):
    for year in (2023, 2024, 2025):
        publish(warehouse, year)
    return request.param(warehouse)


def contents(index):
    rows = index.read(lambda db: db.execute(CONTENTS[type(index)]).fetchall())
    assert rows
    return rows


def last_report(index, interrupt_at=None):
    reports = [None]

    def advance(step, things):
        step.done += things
        if step.name == f"Indexing ({index.name})":
            reports.append((index.name, step.done, step.total))
            if step.done == interrupt_at:
                raise KeyboardInterrupt

    with patch.object(Step, "advance", advance):
        index.update()
    return reports[-1]


def test_only_what_is_new_is_indexed(index):
    assert last_report(index) == (index.name, 3, 3)
    assert last_report(index) is None
    publish(index.warehouse, 2026)
    assert last_report(index) == (index.name, 1, 1)


@pytest.mark.parametrize("late", [2023, 2024])
def test_an_edition_that_is_read_after_later_ones_is_linked_as_if_in_its_turn(warehouse, late):
    index, files = EditionIndex(warehouse), {}
    for year in (2023, 2024, 2025):
        body = office.wheat(north=year / 5, years=range(2020, year))
        files[year] = f"https://a.example/{year}/wheat.xlsx", body
        fetched(warehouse, *files[year])
    for year in sorted(files, key=lambda year: year == late):
        office.publish(warehouse, *files[year])
        index.update()
    piecemeal = contents(index)
    index.discard()
    assert piecemeal == contents(index)


@pytest.mark.parametrize("steps", [1, 2])
def test_an_interrupted_build_resumes_to_the_same_index(index, monkeypatch, steps):
    whole = contents(index)
    index.discard()
    monkeypatch.setattr(indexing, "COMMIT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        last_report(index, interrupt_at=steps)
    assert last_report(index) == (index.name, 3 - steps, 3 - steps)
    assert contents(index) == whole


def _sql(script):
    def run(path):
        with closing(sqlite3.connect(path)) as db:
            db.executescript(script)

    return run


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"not a database" * 500),
        lambda path: path.write_bytes(path.read_bytes()[:9000]),
        _sql("UPDATE state SET value = 'earlier' WHERE name = 'version'"),
        _sql("DROP TABLE state; CREATE TABLE state (stamp)"),
        _sql("DROP TABLE IF EXISTS chunks; DROP TABLE IF EXISTS links"),
    ],
)
def test_a_lost_damaged_or_outdated_index_is_built_again(index, harm):
    whole = contents(index)
    harm(index.path)
    assert contents(index) == whole


@pytest.mark.parametrize("built", [True, False])
def test_the_index_of_a_read_only_warehouse_catches_up_in_memory(index, monkeypatch, built):
    if built:
        index.update()
    publish(index.warehouse, 2026)
    files = {path: path.read_bytes() for path in index.path.parent.glob(f"{index.name}.*")}
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda path, mode: False)  # root may write anywhere
        in_memory = contents(index)
    assert files == {path: path.read_bytes() for path in index.path.parent.glob(f"{index.name}.*")}
    assert in_memory == contents(index)
