import random

import pytest

from tests.store.filling import ask, extracted, fetched, flat, texts
from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.core.relations import Extracted, Measure, Relation, batched
from warehouse_crawler.store.links import Link, LinkWriter
from warehouse_crawler.store.parts import current_parts
from warehouse_crawler.store.queries import VIEWS, Queries
from warehouse_crawler.store.rewriting import narrowed, with_texts
from warehouse_crawler.store.syntax import literal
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
        own = about() | {
            "labels": maybe([], ["x"], ["001", "x", "001", "=1+1"]),
            "notes": maybe([note()]),
        }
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


def link_at_random(warehouse, chance):
    writer = LinkWriter()
    columns = [(None, "", 0), (1, "", 0)] + [
        (at, s, n) for at, s in ((0, "+"), (2, "0")) for n in range(3)
    ]
    for part in current_parts(warehouse):
        chosen = chance.sample(columns, chance.choice([0, 1, 2, 3, 8]))
        links = []
        for field, separator, component in chosen:
            codes = {code: f"{field} {code}" for code in [*WORDS[:3], "a", "b", "1", "=1"]}
            kind, key = chance.choice(["inferred"] * 9 + ["doubtful"]), writer.keep_codes(codes)
            rest = key, separator, component, chance.random() < 0.1
            links.append(Link("c", field, {"url": URL}, "list", kind, 0.9, ["why"], *rest))
        writer.replace(part.id, links)
    with warehouse.catalogue.writing() as connection:
        writer.write(connection)


def test_sql_and_python_unfold_the_same_records(warehouse):
    chance = random.Random(3)
    extracted(warehouse, fetched(warehouse, URL), *(random_relation(chance, n) for n in range(40)))
    link_at_random(warehouse, chance)
    parts = list(current_parts(warehouse))
    with Queries(warehouse) as queries:
        assert list(queries.records(queries.listing())) == [t for p in parts for t in p.tuples()]
        figures = list(queries.records(queries.listing(figures=True)))
    assert figures == [figure for part in parts for figure in part.figures()]
    assert len(figures) > 100
    bare = [figure for part in parts for figure in part.figures(labelled=False)]
    assert 20 < sum(a != b for a, b in zip(figures, bare, strict=True)) < len(figures)


def test_a_query_made_quicker_gives_the_same_rows(warehouse):
    chance = random.Random(4)
    for url in (URL, URL + "x"):
        found = (random_relation(chance, n) for n in range(6))
        extracted(warehouse, fetched(warehouse, url), *found)
    link_at_random(warehouse, chance)
    with Queries(warehouse) as queries:
        for query in (
            "select id, value * 1.5, 'it''s' from {figures} where value > 0 order by id",
            "select * from {figures} where source.url like '%x' and value > 0 order by id",
            "select id from {figures} where source.url like '%x' or value > 0 order by id",
            "select id from {figures} where source.sheet is null and source.cell > 'B' order by 1",
            "select f from {figures} f where f.source.member is null order by id",
            "select count(distinct f), max(labels.len()) from {figures} f",
            "select count(*) from (select distinct columns('lab.*') from {figures})",
            "select * from {figures} f where f.value between 1 and 2 order by id limit 30",
            "select * from {figures} where value < 1 and list_contains(labels, 'x') order by id",
            "select * from {tuples} where lower(source.url) not like '%x' order by id",
        ):
            quick = query.format(figures="figures", tuples="tuples")
            plain = query.format(figures="main.figures", tuples="main.tuples")
            assert list(queries.records(quick)) == list(queries.records(plain)) != [], query


def keyed_relation(chance, number):
    """Each key comes from the tuple, a field, the measure, several of these or none."""

    def keys(places):
        return {
            "area": chance.choice([None, *({"id": p, "name": p, "kind": "town"} for p in places)]),
            "period_start": chance.choice([None, "2019-01-01", "2020-01-01"]),
            "period": chance.choice([None, "2019", "2020-Q1"]),
            "dimensions": {
                name: chance.choice("xy") for name in chance.sample("abc", chance.randrange(3))
            },
        }

    measures = (Measure(1, **keys("AB")), Measure(2, **keys("AB")))
    fields = chance.choice([{}, {"a": 0}, {"b": 0}, None])
    relation = Relation(
        f"r{number}", "flat", ("k", "l", "m"), measures=measures, dimension_fields=fields
    )
    rows = (
        {"values": [chance.choice(["x", "y", "", None]), "1", "2"], "numbers": [1, 2], "row": line}
        | keys("BC")
        for line in range(2, 12)
    )
    return Extracted(relation, batched(rows))


def test_a_key_is_found_wherever_it_comes_from(warehouse):
    chance = random.Random(5)
    extracted(warehouse, fetched(warehouse, URL), *(keyed_relation(chance, n) for n in range(20)))

    def conditions(query):
        return narrowed(queries._duck, query).partition("WHERE")[2]

    with Queries(warehouse) as queries:
        for where in (
            *(f"area.name = '{place}'" for place in "ABC"),
            "f.area.id in ('A', 'C') and period_start::date >= date '2020-01-01'",
            "area.id = 'C' or area.name = 'A'",
            "area is null and period not like '%Q1'",
            "period_start is distinct from '2019-01-01'",
            *(f"dimensions['{name}'] = 'x'" for name in "abc"),
            "f.dimensions['a'] is null and dimensions['b'] <> dimensions['c']",
        ):
            query = f"select id from figures f where {where} order by id"
            assert "_own_" in conditions(query)
            plain = list(queries.records(query.replace("figures", "main.figures")))
            assert list(queries.records(query)) == plain != [], where
        for where in ("period = 2019", "period::int > 2000", "dimensions['a'] = period"):
            assert "_own_" not in conditions(f"from figures where {where}")


def test_only_texts_in_filters_are_written_into_a_query(warehouse):
    with Queries(warehouse) as queries:
        duck = queries._duck
        for mark, given in (("?", ["it's"]), ("$name", {"name": "it's"})):
            assert "'it''s'" in with_texts(duck, f"from figures where area.name = {mark}", given)
        for given in ([1], [None], ["a\0"], ["a", "b"], {"name": "a"}):
            assert with_texts(duck, "from figures where area.name = ?", given) is None
        assert with_texts(duck, "select ? from figures", ["a"]) is None


def test_a_label_is_found_wherever_it_comes_from(warehouse):
    chance = random.Random(3)
    extracted(warehouse, fetched(warehouse, URL), *(random_relation(chance, n) for n in range(40)))
    link_at_random(warehouse, chance)
    figures = [figure for part in current_parts(warehouse) for figure in part.figures()]
    labels = {label for figure in figures for label in figure["labels"]}
    assert {"x", "1 001", "2 1", "None a"} <= labels  # own, decoded, packed, of a column's name
    with Queries(warehouse) as queries:
        for label in labels:
            query = f"select id from figures where list_contains(labels, {literal(label)})"
            found = sorted(row["id"] for row in queries.records(query))
            assert "_raw" in narrowed(queries._duck, query)
            assert found == sorted(each["id"] for each in figures if label in each["labels"])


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
    for view in VIEWS:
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
