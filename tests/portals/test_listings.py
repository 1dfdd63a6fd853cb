"""Read the answers of portals, in the guises that their servers give them."""

import copy
import json
import random
from itertools import product

import pytest

from tests.portals.stand_ins import CHANGED, sdmx_structures
from warehouse_crawler import portals
from warehouse_crawler.core.descriptions import Description
from warehouse_crawler.core.documents import Document
from warehouse_crawler.frontier import read_page, resolve
from warehouse_crawler.portals.pxweb import slices
from warehouse_crawler.portals.values import described

SITE = "https://data.example"
FILE = {"url": "/a.csv"}
GUISES = [
    ("/api/action/package_show?id=a", {"success": True, "result": {"resources": [FILE]}}, "/a.csv"),
    (
        "/api/3/action/current_package_list_with_resources",
        {"success": True, "result": [{"resources": [{"id": "r", "datastore_active": True}]}]},
        "/datastore/dump/r",
    ),
    (
        "/api/3/action/package_list",
        {"success": True, "result": ["a b"]},
        "/api/3/action/package_show?id=a%20b",
    ),
    ("/data.json", [{"distribution": [{"accessURL": "a", "format": "text/csv"}]}], "/a"),
    (
        "/catalog.jsonld",
        {
            "@context": {"dcat": "http://www.w3.org/ns/dcat#"},
            "@graph": [
                {"@type": "dcat:Dataset", "dcat:distribution": {"@id": "_:d"}},
                {"@id": "_:d", "dcat:downloadURL": {"@id": "/a"}},
            ],
        },
        "/a",
    ),
    (
        "/data.json",
        {
            "dataset": [
                {
                    "distribution": [
                        {"downloadURL": f"/api/views/ab12-cd34/rows.{kind}"}
                        for kind in ("rdf", "csv", "xml")
                    ]
                }
            ]
        },
        "/api/views/ab12-cd34/rows.csv",
    ),
    (
        "/api/views.json",
        [{"id": "ab12-cd34", "viewType": "tabular", "rowsUpdatedAt": 1709287200}],
        "/api/views/ab12-cd34/rows.csv?accessType=DOWNLOAD",
    ),
    (
        "/api/catalog/v1",
        {"results": [{"resource": {"id": "ab12-cd34", "type": "file", "blob_mime_type": "a/b"}}]},
        "/download/ab12-cd34/a%2Fb",
    ),
    (
        "/api/explore/v2.1/catalog/datasets",
        {"results": [{"dataset_id": "a", "has_records": False, "attachments": [{"id": "b"}]}]},
        "/api/explore/v2.1/catalog/datasets/a/attachments/b",
    ),
    (
        "/api/datasets/1.0/search/",
        {"nhits": 1, "datasets": [{"datasetid": "a", "metas": {"title": "A"}}]},
        "/explore/dataset/a/download/?format=csv",
    ),
    (
        "/api/search/v1/collections/dataset/items",
        {"features": [{"id": "0a_2", "properties": {"type": "CSV"}}], "links": [{"rel": "self"}]},
        "/api/download/v1/items/0a/csv?layers=2",
    ),
    ("/api/download/v1/items/0a/csv", {"status": "Completed", "resultUrl": "/a"}, "/a"),
    (
        "/sdmx/v2/structure/dataflow/*/*/~",
        {"data": {"dataflows": [{"id": "A", "agencyID": "X", "version": "1.0", "name": "A"}]}},
        "/sdmx/v2/data/dataflow/X/A/1.0/*",
    ),
    (
        "/api/v1/en/t",
        {"title": "T", "variables": [{"code": "A", "values": ["1"]}]},
        "/api/v1/en/t?select=%7B%22A%22:%5B%22*%22%5D%7D",
    ),
    (
        "/api/v2/tables/t/metadata",
        {"dimension": {"A": {"category": {"index": {"1": 0}}}}, "role": {"time": ["A"]}},
        "/api/v2/tables/t/data?outputFormat=json-stat2&valueCodes%5BA%5D=*",
    ),
    (
        "/news",
        '<rss><channel><item><title>Pay & jobs</title><enclosure url="/a?b=1&c=2"/>'
        '<enclosure url="/talk" type="audio/mpeg"/></item></channel></rss>',
        "/a?b=1&c=2",
    ),
    (
        "/atom",
        '<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/files/"><entry>'
        '<link rel="self" href="1"/><link type="text/csv" href="a"/></entry></feed>',
        "/files/a",
    ),
]
CUTS = [
    (
        "/api/3/action/datastore_search?resource_id=r",
        {"result": {"records": [{}], "total": 2}},
        "/datastore/dump/r",
    ),
    (
        "/api/explore/v2.1/catalog/datasets/a/records?limit=1&refine=year:2020",
        {"results": [{}], "total_count": 2},
        "/api/explore/v2.1/catalog/datasets/a/exports/csv?refine=year:2020",
    ),
    (
        "/api/records/1.0/search/?dataset=a&rows=1",
        {"records": [{}], "nhits": 2},
        "/api/records/1.0/download/?dataset=a",
    ),
    (
        "/resource/ab12-cd34.json?year=2020&$limit=2",
        [{}, {}],
        "/resource/ab12-cd34.json?year=2020&$order=:id&$limit=50000&$offset=0",
    ),
    (
        "/s/MapServer/3/query?f=json",
        {"features": [{}], "exceededTransferLimit": True},
        "/s/MapServer/3/query?f=json&resultOffset=1",
    ),
    (
        "/api/v2/tables/t/data",
        {"value": [1]},
        "/api/v2/tables/t/metadata?outputFormat=json-stat2",
    ),
]


def answer(path, value):
    body = value if isinstance(value, str) else json.dumps(value)
    return portals.Answer(Document(body.encode(), SITE + path))


@pytest.mark.parametrize(("path", "value", "wanted"), GUISES)
def test_a_listing_names_its_file(path, value, wanted):
    _, listing = portals.listing_of(answer(path, value))
    assert [resolve(SITE + path, item.url) for item in listing.items] == [SITE + wanted]
    assert not listing.is_data


@pytest.mark.parametrize(("path", "value", "rest"), CUTS)
def test_a_cut_table_names_its_rest(path, value, rest):
    assert portals.cut_of(answer(path, value)).rest == SITE + rest


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("/data.json", [{"area": "North", "distribution": "even", "type": "t", "value": 1}]),
        ("/types.json", [{"id": 1, "type": "t", "text": "Tram", "riders": 5}]),
        ("/a.json", {"variables": [{"code": "A", "values": [1]}], "data": [[1]]}),
        ("/api/v2/tables", {"tables": [{"id": "a", "rows": [[1]]}]}),
        ("/resource/ab12-cd34.json", [{}] * 999),
        ("/resource/ab12-cd34.csv", "a,b\n" + '1,"x\ny"\n' * 500),
        ("/structure.xml", sdmx_structures().body.decode()),
        ("/s/MapServer/3/query", {"features": [{}]}),
    ],
    ids=lambda value: str(value)[:24],
)
def test_data_is_neither_a_listing_nor_cut(path, value):
    assert portals.listing_of(answer(path, value)) is None
    assert portals.cut_of(answer(path, value)) is None


def test_data_that_describes_itself_stays_data():
    value = {"distribution": [{"downloadURL": "/a.csv"}], "rows": [[1, 2]]}
    assert portals.listing_of(answer("/a.json", value))[1].is_data
    value |= {"@type": "Dataset"}
    assert portals.listing_of(answer("/a.json", value))[1].is_data


def damaged(value, chance):
    if chance.random() < 0.12:
        return copy.deepcopy(
            chance.choice([None, 3, -1.5, True, "", "é\0\ud800", [], [[1]], {"a": {}}])
        )
    if isinstance(value, dict):
        return {k: damaged(v, chance) for k, v in value.items() if chance.random() > 0.05}
    return [damaged(each, chance) for each in value] if isinstance(value, list) else value


def test_no_shape_of_an_answer_raises_an_error():
    chance, listings = random.Random(0), 0
    for (path, value, _), _ in product(GUISES + CUTS, range(150)):
        given = value[: chance.randrange(len(value))] if isinstance(value, str) else value
        given = answer(path, json.dumps(damaged(given, chance)) if given is value else given)
        portals.cut_of(given)
        if found := portals.listing_of(given):
            listings += 1
            assert all(repr(item).encode() and isinstance(item.url, str) for item in found[1].items)
    assert listings > 1000


def test_slices_cover_each_cell_once_and_keep_to_the_limit():
    chance = random.Random(0)
    for _ in range(100):
        codes = {name: list(map(str, range(chance.randint(1, 7)))) for name in "abc"}
        most, cells = chance.randint(1, 200), []
        for chosen in slices(codes, most):
            part = list(product(*(codes[n] if chosen[n] == ["*"] else chosen[n] for n in codes)))
            assert len(part) <= most
            cells += part
        assert sorted(cells) == sorted(product(*codes.values()))


@pytest.mark.parametrize(
    "written",
    [
        CHANGED,
        f"{CHANGED}.123456",
        "2024-03-01T11:00:00+01:00",
        "Fri, 01 Mar 2024 10:00:00 GMT",
        1709287200,
        1709287200000,
    ],
)
def test_dates_of_change(written):
    assert described(" A\n b", "", written, "2020-01-01") == Description("A b", None, f"{CHANGED}Z")


@pytest.mark.parametrize("written", ["2024", "2024-03", "R/P1Y", "0001-01-01T00:00:00+05:00", None])
def test_a_vague_date_is_none(written):
    assert described("", "", written).modified is None


@pytest.mark.parametrize(
    ("markup", "wanted"),
    [
        ('<body data-site-root="/open/">Powered by CKAN', "/open/api/3/action/package_search"),
        ('<a href="/de/dataset/a">A</a> DKAN', "/api/3/action/package_search"),
        ('<a href="/PxWeb/pxweb/fi/Db/">A</a>', "/PxWeb/api/v1/fi/"),
        (
            '<a href="/dissemination/sdmx/2.1/data/A">A</a>',
            "/dissemination/sdmx/2.1/dataflow/all/all/latest",
        ),
        ('<a href="/a">Förra veckan</a>', None),
        ('<a href="/a">A</a><link rel="alternate" type="text/turtle" href="/a.ttl">', None),
    ],
)
def test_a_page_shows_its_catalogue(markup, wanted):
    found = portals.entrances(read_page(f"{SITE}/", markup.encode()), is_start=False)
    assert [url.partition("?")[0] for url in found] == ([SITE + wanted] if wanted else [])
