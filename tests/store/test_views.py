import random

import pytest

from tests.store.filling import ask, extracted, fetched, flat, texts
from warehouse_crawler.errors import UsageError, WarehouseError
from warehouse_crawler.relations import Extracted, Measure, Relation, batched
from warehouse_crawler.store.parts import current_parts
from warehouse_crawler.store.queries import Queries
from warehouse_crawler.store.warehouse import Warehouse

URL = "http://example.org/a.csv"
WORDS = ["001", "é'\"", "=1+1", "a\nb", "\U0001f4c8"]


def random_relation(chance, number):
    def maybe(*choices):
        return chance.choice([None, *choices])

    def note():
        return {"kind": "note", "text": chance.choice(WORDS), "place": maybe("A9")}

    def place():
        return chance.choice([{"cell": "B2"}, {"xpath": "/a"}, {"page": 2, "box": [1, 2, 3, 4.5]}])

    def about():
        kinds = {"unit": maybe("%"), "scale": maybe(1e3), "period": maybe("2023")}
        return kinds | {"aggregate": maybe("total"), "doubt": maybe("odd")}

    def row(line):
        own = about() | {"labels": maybe([], ["x"]), "notes": maybe([note()])}
        where = {"row": line} if in_sheet else {"place": place(), "places": maybe(places)}
        return {
            "values": [maybe(*WORDS) for _ in range(3)],
            "numbers": [maybe(0.0, 1.5) for _ in measures],
            "flags": maybe([maybe("s", "nd") for _ in measures]),
            "confidence": maybe(0.5),
            **own,
            **where,
        }

    in_sheet, places = chance.random() < 0.5, [place(), None, place()]
    measures = tuple(
        Measure(field, tuple(WORDS[:field]), notes=(note(),) * field, **about())
        for field in range(chance.randrange(3))
    )
    relation = Relation(
        f"r{number}", "flat", ("a", "b", "c"), maybe("m.csv"), maybe("Sheet"), {"cell": "A1:C9"},
        ("A", "B", "D") if in_sheet else (), 0.9, maybe("Title"), (note(),),
        chance.choice([(), (2,), (1, 2)]), measures, chance.choice([{}, {"s": "secret"}]),
    )  # fmt: skip
    return Extracted(relation, batched([row(line) for line in range(2, 8)]))


def test_sql_and_python_unfold_the_same_records(warehouse):
    chance = random.Random(3)
    extracted(warehouse, fetched(warehouse, URL), *(random_relation(chance, n) for n in range(40)))
    parts = list(current_parts(warehouse))
    with Queries(warehouse) as queries:
        assert list(queries.records(queries.listing())) == [t for p in parts for t in p.tuples()]
        figures = list(queries.records(queries.listing(figures=True)))
    assert figures == [figure for part in parts for figure in part.figures()]
    assert len(figures) > 100


def test_a_wrapper_has_a_view_whatever_its_names(warehouse):
    fields = ("id", 'the "best"; --', "it's")
    rows = [{"values": ["1", "2", None], "place": {"xpath": "/a"}}]
    found = Extracted(Relation("select", "wrapper", fields), batched(rows))
    extracted(warehouse, fetched(warehouse, URL), found, extractor="select")
    (row,) = ask(warehouse, 'select * from "select"')
    assert [row[field] for field in fields] == ["1", "2", None]
    assert row["source"]["url"] == URL
    assert row["_id"].endswith("-0")


def test_an_empty_warehouse_answers(warehouse):
    for view in ("tuples", "figures", "relations", "files", "fetches", "crawls", "problems"):
        assert ask(warehouse, f"select * from {view}") == []


def test_sql_reads_and_writes_no_file(warehouse, tmp_path):
    extracted(warehouse, fetched(warehouse, URL), flat("a"))
    (tmp_path / "own.csv").write_text("a\n1\n")
    (segment,) = warehouse.segments.iterdir()
    for query in (
        f"select * from '{tmp_path}/own.csv'",
        f"select * from glob('{tmp_path}/*')",
        f"copy (select 1) to '{segment}'",
        f"explain analyze copy (select 1) to '{segment}'",
        f"explain /**/ analyze copy (select 1) to '{segment}'",
        f"select 1; attach '{tmp_path}/new.db'",
        "set enable_external_access = true",
    ):
        with pytest.raises(UsageError):
            ask(warehouse, query)
    assert texts(warehouse) == ["a"]


def test_a_query_can_be_given_a_time_limit(warehouse):
    with Queries(warehouse) as queries, pytest.raises(WarehouseError, match="too long"):
        list(queries.records("select sum(hash(range)) from range(1000000000000)", seconds=0.1))


def test_a_folder_may_have_any_name_and_be_moved(tmp_path):
    with Warehouse(tmp_path / "first", create=True) as warehouse:
        extracted(warehouse, fetched(warehouse, URL), flat("a"))
    with Warehouse((tmp_path / "first").rename(tmp_path / "l'été [2024]? part=1%")) as moved:
        assert texts(moved) == ["a"]
