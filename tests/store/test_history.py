from collections import Counter

import pytest

from tests.store.filling import ask, extracted, fetched, flat, read, texts
from warehouse_crawler.core import clock
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.relations import Extracted, Problem, Relation, batched
from warehouse_crawler.store import listings, readings, upkeep
from warehouse_crawler.store.locks import is_locked, try_lock
from warehouse_crawler.store.trace import trace
from warehouse_crawler.store.tuples import TupleWriter, applied_to
from warehouse_crawler.store.verify import verify

A, B = "http://example.org/a.csv", "http://example.org/" + "long/" * 700 + "b.csv"


def faults(warehouse):
    return list(verify(warehouse, Counter()))


def test_the_views_show_the_latest_document_by_fetch_time(warehouse):
    extracted(warehouse, fetched(warehouse, A, b"new", "2024-03-01T00:00:00Z"), flat("new"))
    extracted(warehouse, fetched(warehouse, A, b"old", "2024-01-01T00:00:00Z"), flat("old"))
    assert texts(warehouse) == ["new"]
    assert texts(warehouse, "2024-02-01T00:00:00Z") == ["old"]
    assert texts(warehouse, "2023-01-01T00:00:00Z") == []
    assert listings.totals(warehouse)["tuples"] == listings.totals(warehouse)["files"] == 1


def test_a_file_added_by_hand_can_go_back_to_earlier_bytes_within_a_second(
    store, tmp_path, monkeypatch
):
    monkeypatch.setattr(clock, "now", lambda: "2024-01-01T00:00:00Z")
    for body in ("port\nAvel\n", "port\nIssel\n", "port\nAvel\n"):
        (tmp_path / "a.csv").write_text(body)
        store("add", tmp_path / "a.csv", "--url", A, "--no-extract")
    assert [file["bytes"] for file in store.records("files")] == [
        (tmp_path / "a.csv").stat().st_size
    ]


def test_two_urls_with_the_same_bytes_each_have_their_tuples(warehouse):
    for url in (A, B):
        extracted(warehouse, fetched(warehouse, url), flat("same"))
    found = ask(warehouse, "select id, source.url from tuples order by 2")
    assert [row["url"] for row in found] == [A, B]
    assert found[0]["id"] != found[1]["id"]
    checked = Counter()
    assert not list(verify(warehouse, checked))
    assert checked == {"documents": 1, "tuples": 2}


def test_a_new_extractor_version_replaces_only_its_own_tuples_and_problems(warehouse):
    version = fetched(warehouse, A)
    first = extracted(warehouse, version, flat("first"), Problem("doubt", "odd"))
    extracted(warehouse, version, flat("other"), extractor="wrapper")
    extracted(warehouse, version, release="2")
    assert texts(warehouse) == ["other"]
    assert ask(warehouse, "select * from problems") == []
    assert applied_to(warehouse, version) == {"tables": "2", "wrapper": "1"}
    old = trace(warehouse, next(first.parts[0].tuples())["id"])
    assert (old["fields"], old["current"]) == ({"text": "first"}, False)
    extracted(warehouse, version, flat("first"))
    assert texts(warehouse) == ["first", "other"]


def test_two_runs_that_extract_one_document_store_it_once(warehouse):
    version, writers = fetched(warehouse, A), [TupleWriter(warehouse), TupleWriter(warehouse)]
    for writer in writers:
        writer.add(read(warehouse, version, flat("once")))
    for writer in writers:
        writer.commit()
    assert texts(warehouse) == ["once"]
    assert not faults(warehouse)


def test_sheets_added_one_by_one_give_way_to_the_whole_workbook(warehouse):
    for sheet in "xy":
        extracted(warehouse, fetched(warehouse, A, sheet=sheet), flat(sheet))
    assert texts(warehouse) == ["x", "y"]
    assert len(ask(warehouse, "select * from files")) == 1
    extracted(warehouse, fetched(warehouse, A), flat("x"), flat("y"), flat("z"))
    assert texts(warehouse) == ["x", "y", "z"]


def test_a_tuple_without_a_place_is_refused_with_its_relation(warehouse):
    rows = [{"values": ["placed"], "place": {"xpath": "/a"}}, {"values": ["adrift"]}]
    adrift = Extracted(Relation("adrift", "wrapper", ("text",)), batched(rows))
    extracted(warehouse, fetched(warehouse, A), adrift, flat("kept"))
    assert texts(warehouse) == ["kept"]
    assert "has no source" in ask(warehouse, "select message from problems")[0]["message"]


def test_ids_resolve_after_a_spill_and_after_a_merge(warehouse, monkeypatch):
    monkeypatch.setattr(readings, "SPILL_BYTES", 10_000)
    many = [f"row {n}" for n in range(70_000)]
    large = extracted(warehouse, fetched(warehouse, A), flat("before"), flat(*many), flat("after"))
    extracted(warehouse, fetched(warehouse, B), flat("small"))
    assert large.segment
    key = large.parts[0].origin.key
    for segments in (2, 1):
        assert len(upkeep.live_segments(warehouse)) == segments
        found = [trace(warehouse, f"{key}-{n}")["fields"]["text"] for n in (0, 1, 65_001, 70_001)]
        assert found == ["before", "row 0", "row 65000", "after"]
        assert len(texts(warehouse)) == 70_003
        assert not faults(warehouse)
        upkeep.tidy(warehouse)
    monkeypatch.setattr(upkeep, "RETIRED_SECONDS", -1)
    upkeep.tidy(warehouse)
    assert len(list(warehouse.segments.iterdir())) == 1
    with pytest.raises(WarehouseError, match="holds no tuple"):
        trace(warehouse, f"{key}-70002")


@pytest.mark.parametrize("folder", ["archive", "segments"])
def test_verify_notices_one_flipped_bit(warehouse, folder):
    extracted(warehouse, fetched(warehouse, A, bytes(range(256))), flat("a"))
    (path,) = (warehouse.folder / folder).iterdir()
    damaged = bytearray(path.read_bytes())
    damaged[-60] ^= 1
    path.write_bytes(damaged)
    assert path.name in faults(warehouse)[0]


def test_a_lock_has_one_holder(warehouse):
    lock = try_lock(warehouse, "example.org")
    assert lock.is_held()
    assert is_locked(warehouse, "example.org")
    assert not is_locked(warehouse, "other.example")
    lock.release()
    assert not is_locked(warehouse, "example.org")
