"""The catalogue of tables, and the filters that it shares with search."""

import random
import zipfile
from datetime import date

import pytest

import warehouse_crawler as wc
from tests.helpers import Store
from tests.search import office
from tests.store.filling import extracted, fetched
from warehouse_crawler.analysis import catalogue
from warehouse_crawler.analysis.catalogue import summaries
from warehouse_crawler.core.relations import Extracted, Measure, Relation
from warehouse_crawler.language.spans import span_of
from warehouse_crawler.language.terms import words_of

TEXAS = {"id": "US-TX", "name": "Texas", "kind": "region"}
STATE = {"id": "US-GA", "name": "Georgia", "kind": "region"}
COUNTRY = {"id": "GE", "name": "Georgia", "kind": "country"}
USA = {"id": "US", "name": "United States", "kind": "country"}


def publish(store, url, title, rows):
    """Store a table with a figure for each area, period and sex."""
    measures = (Measure(0, measure=title.split()[0]),)
    relation = Relation("t", "cross", ("value",), title=title, measures=measures)
    tuples = [
        {"values": [str(n)], "numbers": [n], "place": {"cell": f"B{n}"}, "area": area}
        | {"period": period, "dimensions": {"Sex": sex}, "labels": [area["name"], sex]}
        | ({"doubt": "A scale was not applied."} if sex == "Unknown" else {})
        for n, (area, period, sex) in enumerate(rows, 1)
    ]
    extracted(store, fetched(store, url, repr(rows).encode()), Extracted.of(relation, tuples))


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    with wc.open(tmp_path_factory.mktemp("catalogue"), create=True) as w:
        rows = [
            (a, p, s) for a in (TEXAS, STATE) for p in ("2010", "2020") for s in ("Men", "Women")
        ]
        publish(w._store, "https://data.a.example/1.csv", "Arrests by state", rows)
        rows = [(USA, "2015-Q1", "Men"), (COUNTRY, "2015-Q2", "Unknown")]
        publish(w._store, "https://www.ba.example/2.csv", "Deaths after arrests", rows)
        office.publish(w._store, "https://c.example/3.xlsx", office.wheat(years=(2021, 2022)))
        yield w


def files(tables):
    return "".join(each.source.url.rpartition("/")[2][0] for each in tables)


def test_an_entry_says_what_a_table_is_about(opened):
    (table,) = opened.tables("deaths")
    assert (table.site, table.figures, table.measures) == ("ba.example", 2, ["Deaths"])
    assert [(d.name, d.members) for d in table.dimensions] == [("Sex", ["Men", "Unknown"])]
    assert table.areas == [USA, COUNTRY]
    assert (table.periods.first, table.periods.end) == ("2015-Q1", "2015-06-30")
    assert table.doubts == [{"doubt": "A scale was not applied.", "figures": 1}]
    assert opened.trace(table.id).source.url == table.source.url


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({}, "231"),
        ({"words": "arrest"}, "12"),
        ({"words": "arrests of women"}, "1"),
        ({"words": "décès"}, "2"),
        ({"words": "wheat 2022"}, "3"),
        ({"words": 'wheat" OR zebra*'}, ""),
        ({"site": "a.example"}, "1"),
        ({"site": "https://www.BA.example/data"}, "2"),
        ({"area": "texas"}, "1"),
        ({"area": "us"}, "21"),
        ({"area": "GE"}, "2"),
        ({"area": "France"}, ""),
        ({"period": 2015}, "2"),
        ({"period": "April 2020"}, "1"),
        ({"period": "2021/"}, "3"),
        ({"period": "/2014"}, "1"),
        ({"period": "2016/2021"}, "31"),
        ({"type": ".CSV", "words": "deaths"}, "2"),
        ({"type": "pdf"}, ""),
        ({"doubtful": True}, "2"),
        ({"doubtful": False, "area": "US"}, "1"),
        ({"n": 2, "page": 2}, "1"),
    ],
)
def test_words_and_filters(opened, asked, expected):
    assert files(opened.tables(**asked)) == expected


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"area": "Georgia"}, r"GE \(country\), US-GA \(region\)"),
        ({"area": "Texass"}, "Did you mean Texas"),
        *(({"period": p}, "not a period") for p in ("soon", "since 2010", "2020-13", "2020/2015")),
        ({"site": "a\udc80"}, "one short line"),
        ({"words": "of the"}, "no word"),
        ({"n": 0}, "1 or more"),
    ],
)
def test_a_bad_request_is_explained(opened, asked, message):
    with pytest.raises(wc.UsageError, match=message):
        opened.tables(**asked)


def test_search_keeps_only_the_figures_that_pass(opened):
    found = opened.search("arrests", area="Texas", period="2010")
    assert sorted(each.value for each in found) == [1, 2]
    assert files(opened.search("arrests", site="ba.example")) == "22"
    assert not opened.search("arrests", type="pdf")


def test_a_candidate_has_the_area_itself_and_says_which_words_it_lacks(opened):
    def found(**wanted):
        candidates = catalogue.candidates(opened._store, words_of("arrests of women"), **wanted)
        return [[word.text for word in each.missing] for each in candidates]

    assert found() == [[], ["women"]]
    assert found(areas=["US"]) == [["women"]]
    assert found(spans=[span_of("2010"), span_of("2020")]) == [[]]
    assert found(spans=[span_of("2010"), span_of("2015")]) == []


def test_a_table_read_in_pieces_covers_exactly_its_years(warehouse, monkeypatch):
    monkeypatch.setattr(summaries, "PIECE_FIGURES", 4)
    years = random.Random(0).sample(range(2000, 2020), 11)
    publish(warehouse, "https://a.example/1.csv", "Births", [(USA, str(y), "Men") for y in years])
    (table,) = catalogue.find_tables(warehouse, "", catalogue.Filters()).tables
    assert (table["figures"], table["periods"]["start"]) == (11, str(date(min(years), 1, 1)))
    for year in range(1999, 2021):
        kept = catalogue.select(warehouse, catalogue.Filters(period=str(year))).parts
        assert bool(kept) == (year in years)


def test_an_entry_names_its_editions(warehouse):
    for last in (2023, 2022):
        body = office.wheat(years=range(2020, last + 1))
        office.publish(warehouse, f"https://a.example/wheat-{last}.xlsx", body)
    new, old = catalogue.find_tables(warehouse, "wheat", catalogue.Filters()).tables
    assert (new["latest"], old["latest"], old["edition_count"]) == (True, False, 2)
    assert old["editions"] == [{"id": new["id"], "url": "https://a.example/wheat-2023.xlsx"}]


def test_adding_builds_every_index(store, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("wheat.xlsx", office.wheat())
    store("add", tmp_path / "a.zip")
    for name in ("search", "series", "tables", "editions"):
        assert (store.folder / f"{name}.sqlite").exists()
    for command in ("search", "tables"):
        assert "Wheat harvest" in store(command, "wheat", "--type", "xlsx").out
    store("remove", (tmp_path / "a.zip").as_uri())
    assert not store.records("tables")


def test_the_command_prints_a_page(opened):
    done = Store(opened.folder)("tables", "arrests", "-n", 1)
    assert "By Sex: Men; Women" in done.out
    assert "Periods: 2010 to 2020" in done.out
    assert "Page 1 of 2" in done.err
